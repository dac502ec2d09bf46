"""A sweep of the Odds tab's parameters."""

from ...analysis.sources import ParametricSource, create_notation_source, create_program_source
from ...analysis.statistic import parse_statistic
from ...analysis.sweep import evaluate_grid
from ...core.budget import run_request
from ...core.errors import DiceError
from ...notation.template import find_parameters
from ...render.analysis.export import format_sweep_csv, serialize_sweep
from ..request import RequestFields
from ..source_fields import is_program_request, map_expressions, split_expressions


def handle_request(fields: RequestFields) -> dict[str, object]:
    """Return the JSON of the `sweep` command and each cell's "series" index; or the CSV, if that flag is set."""
    bands, exact = fields.get_optional_text("bands"), fields.get_flag("exact")
    statistic = parse_statistic(fields.get_optional_text("statistic") or "mean", bands)
    sweep = run_request(lambda: evaluate_grid(create_request_source(fields), statistic), exact=exact)
    if fields.get_flag("csv"):
        return {"csv": format_sweep_csv(sweep, exact)}
    document = serialize_sweep(sweep)
    series = sweep.group_by_output()
    indices = {id(cell): index for index, (_, cells) in enumerate(series) for cell in cells}
    for entry, cell in zip(document["cells"], sweep.cells):
        entry["series"] = indices[id(cell)] if cell.output or not cell.error else None
    return document | {"series": [name for name, _ in series], "bands": statistic.band_names}


def create_request_source(fields: RequestFields) -> ParametricSource:
    """Return the source that `fields` describe."""
    text, parameters = fields.get_text("text"), fields.get_text_mapping("parameters")
    if is_program_request(fields):
        return create_program_source(text, parameters)
    dialect = fields.get_optional_text("dialect")
    try:
        return create_notation_source(list(split_expressions(text).values()), parameters, dialect)
    except DiceError:
        # If it is a syntax error, this raises it again with its line number.
        map_expressions(lambda line: find_parameters(line, dialect, parameters), text)
        raise
