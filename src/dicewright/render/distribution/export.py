"""Outputs as JSON and CSV, for other programs to read."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import log10

from ... import limits
from ...api.output import Output
from ...core.distribution.statistics import get_accuracy_threshold
from ...core.distribution.weights import Distribution, Outcome
from ...core.errors import LimitError
from ..escaping import format_csv
from ..iteration import iterate_in_budget
from ..outcomes import format_outcome, serialize_outcome
from .precision import refine_output, refine_summary
from .views import Probability, compute_probabilities, compute_summary


def check_export_size(outputs: Sequence[Output], exact: bool) -> None:
    """Raise LimitError, before any row is built, if a row for each outcome of `outputs` is too much."""
    distributions = [output.die.distribution for output in outputs]
    hint = "Ask for fewer or smaller dice, or only for their summary."
    if (row_count := sum(distribution.size for distribution in distributions)) > limits.MAX_EXPORTED_ROWS:
        message = (
            f"The outputs have {row_count:,} outcomes, and the limit is {limits.MAX_EXPORTED_ROWS:,} rows."
        )
        raise LimitError(message, hint)
    if exact and sum(map(estimate_fraction_bytes, distributions)) > limits.MAX_EXPORTED_BYTES:
        raise LimitError(
            f"The fractions are longer than the limit of {limits.MAX_EXPORTED_BYTES >> 20} MB.", hint
        )


def estimate_fraction_bytes(distribution: Distribution) -> float:
    """Return the digits of the denominator times the outcome count: half to all of the fractions' length."""
    return log10(distribution.total or 1) * distribution.size


def serialize_outputs(
    outputs: Sequence[Output], view: str = "normal", exact: bool = False
) -> dict[str, object]:
    """Return the JSON document of `outputs`. Rows that rounding makes inaccurate are omitted."""
    return {"view": view, "outputs": [serialize_output(output, view, exact) for output in outputs]}


def serialize_output(output: Output, view: str | None, exact: bool) -> dict[str, object]:
    """Return one entry of the document, with no rows if `view` is None."""
    distribution = output.die.distribution
    rows: Iterable[object] = () if view is None else _list_accurate_rows(distribution, view, exact)
    if exact or not distribution.is_integer:
        rows = map(serialize_outcome, iterate_in_budget(rows))
    summary = compute_summary(distribution, exact)
    return {
        "name": output.name,
        **dict(zip(summary._fields, map(serialize_outcome, summary))),
        "error": output.die.error,
        "odds": list(rows),
        "notes": list(output.notes),
    }


def _list_accurate_rows(
    distribution: Distribution, view: str, exact: bool
) -> Iterable[tuple[Outcome, Probability]]:
    rows = compute_probabilities(distribution, view, exact).items()
    threshold = get_accuracy_threshold(distribution)
    return [row for row in rows if row[1] >= threshold] if threshold else rows


def format_outputs_csv(outputs: Sequence[Output], view: str = "normal", exact: bool = False) -> str:
    return format_csv(iterate_in_budget(_generate_csv_rows(outputs, view, exact)))


def _generate_csv_rows(outputs: Sequence[Output], view: str, exact: bool) -> Iterator[Sequence[object]]:
    if view == "summary":
        yield "output", "mean", "sd", "min", "max", "error"
        for output in map(refine_summary, outputs):
            summary = compute_summary(output.die.distribution, exact)
            yield output.name, *map(_convert_cell, summary), output.die.error
        return
    yield "output", "outcome", "probability" if view == "normal" else view.replace("-", " ")
    for output in map(refine_output, outputs):
        for outcome, probability in _list_accurate_rows(output.die.distribution, view, exact):
            yield output.name, _convert_cell(outcome), probability


def _convert_cell(outcome: Outcome) -> object:
    """Return a number as it is, and any other outcome as a string, which `format_csv` escapes."""
    return (
        outcome
        if outcome is None or type(outcome) is int or isinstance(outcome, float | Fraction)
        else format_outcome(outcome)
    )
