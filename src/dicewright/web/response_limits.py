"""Outputs as the command's JSON, reduced to the size that a page can display."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from .. import limits
from ..api.output import Output
from ..core.distribution.statistics import get_listed_weights
from ..core.distribution.weights import Distribution
from ..core.errors import LimitError
from ..render.distribution.export import check_export_size, estimate_fraction_bytes, serialize_output
from ..render.distribution.precision import refine_output, refine_summary
from ..render.distribution.text import MAX_ROW_COUNT
from ..render.distribution.views import compute_probabilities

Rows = list[Sequence[Any]]  # outcome, float probability and, if exact, the fraction
_MIN_CSV_ROW_BYTES = 16
_CLI_HINT = "The command line has a higher limit."


def serialize_within_limits(outputs: Sequence[Output], view: str, exact: bool) -> dict[str, object]:
    notes = []
    if not outputs:
        notes.append("There is no output yet. A program shows odds with a line such as: output 3d6")
    if len(outputs) > limits.MAX_DISPLAYED_OUTPUTS:
        notes.append(
            f"The first {limits.MAX_DISPLAYED_OUTPUTS} of {len(outputs):,} outputs are shown. The CSV leaves none out."
        )
        outputs = outputs[: limits.MAX_DISPLAYED_OUTPUTS]
    if view == "summary":
        entries = [serialize_output(refine_summary(output), None, exact) for output in outputs]
    else:
        check_response_size(outputs, view, exact)
        outputs = [refine_output(output, MAX_ROW_COUNT) for output in outputs]
        row_limit = _compute_row_limit(
            [len(get_listed_weights(output.die.distribution)) for output in outputs]
        )
        entries = [_serialize_entry(output, view, exact, row_limit) for output in outputs]
    return {"view": view, "outputs": entries, "notes": notes}


def check_response_size(outputs: Sequence[Output], view: str, exact: bool, csv: bool = False) -> None:
    """Raise LimitError, before serializing, if the rows of `outputs` are too many or too large."""
    if view == "summary":
        return
    check_export_size(outputs, exact=False)
    distributions = [output.die.distribution for output in outputs]
    outcome_count = sum(distribution.size for distribution in distributions)
    fraction_bytes = sum(map(estimate_fraction_bytes, distributions)) if exact else 0
    check_response_bytes(csv * _MIN_CSV_ROW_BYTES * outcome_count + fraction_bytes)


def check_response_bytes(size: float) -> None:
    if size > limits.MAX_RESPONSE_BYTES:
        raise LimitError(
            f"The answer is larger than the page's limit of {limits.MAX_RESPONSE_BYTES >> 20} MB.", _CLI_HINT
        )


def _serialize_entry(output: Output, view: str, exact: bool, row_limit: int) -> dict[str, Any]:
    """Serialize `output` in at most `row_limit` rows. "partial" says that possible outcomes are omitted."""
    entry: dict[str, Any] = serialize_output(output, view, exact)
    distribution, rows = output.die.distribution, entry["odds"]
    if exact and not output.die.error:
        floats = compute_probabilities(distribution, view).values()
        rows = [
            (outcome, approximation, fraction) for (outcome, fraction), approximation in zip(rows, floats)
        ]
    elif exact:
        entry["notes"].append("It has no last outcome, so it has no exact fractions.")
    if len(rows) > row_limit or _omits_rare_outcomes(distribution, rows):
        entry["partial"] = True
    if len(rows) > row_limit:
        step = -(-len(rows) // row_limit)
        entry["notes"].append(
            f"Of its {len(rows):,} outcomes, one in {step:,} is shown. The CSV leaves none out."
        )
        # Keep the maximum of each bin, so that every row is a true value and no peak is lost.
        rows = [max(rows[start : start + step], key=itemgetter(1)) for start in range(0, len(rows), step)]
    return entry | {"odds": rows}


def _omits_rare_outcomes(distribution: Distribution, rows: Rows) -> bool:
    if distribution.support is None or not rows:
        return False
    return not distribution.is_integer or distribution.support.clip_outcomes(
        rows[0][0], rows[-1][0]
    ).size > len(rows)


def _compute_row_limit(row_counts: list[int]) -> int:
    """Return the row limit per output, by max-min fair division of MAX_DISPLAYED_ROWS."""
    remaining_rows = limits.MAX_DISPLAYED_ROWS
    for index, row_count in enumerate(sorted(row_counts)):
        if row_count > (row_limit := remaining_rows // (len(row_counts) - index)):
            return row_limit
        remaining_rows -= row_count
    return limits.MAX_DISPLAYED_ROWS
