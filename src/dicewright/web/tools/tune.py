"""A search of the Odds tab's parameters and cut points."""

from ...analysis.tuning import DEFAULT_CANDIDATE_COUNT, search_grid
from ...core.budget import run_request
from ...render.analysis.candidates import serialize_candidates
from ..request import RequestFields
from .sweep import create_request_source


def handle_request(fields: RequestFields) -> dict[str, object]:
    """Return the JSON of the `tune` command."""
    target, bands = fields.get_text("target"), fields.get_optional_text("bands")
    statistic = fields.get_optional_text("statistic")
    candidates = run_request(
        lambda: search_grid(create_request_source(fields), target, bands, statistic, DEFAULT_CANDIDATE_COUNT)
    )
    return serialize_candidates(candidates)
