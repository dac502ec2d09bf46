"""The result of a search as a table, JSON and CSV."""

from typing import Any

from ...analysis.tuning import Candidates
from ..escaping import format_csv
from ..outcomes import format_outcome
from ..tables import TextTable
from .export import convert_value, serialize_value
from .sweep_tables import format_value


def build_candidates_table(candidates: Candidates, exact: bool = False) -> TextTable:
    """Return a row for each candidate. The output and the bands are shown only if they were searched."""
    is_probability = candidates.is_probability
    columns = []
    if len({candidate.output for candidate in candidates}) > 1:
        columns.append(["output", *(candidate.output for candidate in candidates)])
    target_text = ", ".join(
        f"{name} {format_value(value, is_probability)}" for name, value in candidates.target.items()
    )
    title = f"Closest to {target_text}"
    if candidates.searched_count > 1:
        title += f", of {candidates.searched_count:,} candidates"
    if candidates.has_fitted_bands:
        columns.append(["bands", *(candidate.bands or "" for candidate in candidates)])
    label_count = len(columns)
    for name in candidates[0].parameters:
        columns.append([name, *(format_outcome(candidate.parameters[name]) for candidate in candidates)])
    for name in candidates[0].probabilities:
        columns.append(
            [name, *(format_value(each.probabilities[name], is_probability, exact) for each in candidates)]
        )
    columns.append(["distance", *(format_value(each.distance, is_probability, exact) for each in candidates)])
    header, *rows = zip(*columns)
    return TextTable(title, header, rows, label_count)


def serialize_candidates(candidates: Candidates, exact: bool = False) -> dict[str, Any]:
    """Return the JSON document of a search."""
    return {
        "target": serialize_value(candidates.target, exact),
        "is_probability": candidates.is_probability,
        "searched": candidates.searched_count,
        "candidates": [
            candidate._asdict()
            | {
                "probabilities": serialize_value(candidate.probabilities, exact),
                "distance": float(candidate.distance),
            }
            for candidate in candidates
        ],
        "notes": candidates.notes,
    }


def format_candidates_csv(candidates: Candidates, exact: bool = False) -> str:
    """Return a row for each candidate."""
    header = [*candidates[0].parameters, "output", "bands", *candidates[0].probabilities, "distance"]
    rows = [
        [
            *parameters.values(),
            output,
            bands,
            *(convert_value(value, exact) for value in (*values.values(), distance)),
        ]
        for parameters, output, bands, values, distance in candidates
    ]
    return format_csv([header, *rows])
