"""Outputs as text: a bar chart for each, or one table that compares several."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, compress, pairwise
from math import inf, isfinite

from ...api.output import Output
from ...core.distribution.statistics import MIN_POSITIVE_FLOAT, convert_to_float, get_accuracy_threshold
from ...core.distribution.weights import Distribution, Outcome, sort_outcomes
from ...core.ops.validation import convert_to_fraction
from ..escaping import escape_for_terminal
from ..iteration import iterate_in_budget
from ..outcomes import format_outcome
from ..tables import TextTable, format_text_table
from .views import (
    Probability,
    Summary,
    compute_probabilities,
    compute_summary,
    format_one_in,
    format_percentage,
    list_weights,
)

MAX_ROW_COUNT = 1000  # beyond this, neighbouring outcomes share a row
_BIN_COUNT = 60
_MAX_SHORT_FRACTION = 10**13  # numerator times denominator
_MAX_BAR_WIDTH = 60
_MIN_LISTED_PROBABILITY = 1e-9
_NEGLIGIBLE_PROBABILITY = 0.00005  # shown as "<0.01%", so a tail of this probability is one row


def format_bar_charts(
    outputs: Sequence[Output],
    view: str = "normal",
    exact: bool = False,
    width: int = 80,
    bar_character: str = "█",
) -> str:
    """Return each output's name, summary and bar chart, in lines of up to `width` characters."""
    if view == "summary":
        return _format_summary_table(outputs, exact)
    return "\n\n".join(_format_bar_chart(output, view, exact, width, bar_character) for output in outputs)


def _format_bar_chart(output: Output, view: str, exact: bool, width: int, bar_character: str) -> str:
    distribution = output.die.distribution
    name = escape_for_terminal(output.name)
    if not distribution.total:
        return f"{name}\nno outcomes"
    summary = ", ".join(f"{key} {text}" for key, text in format_summary(distribution, exact).items() if text)
    rows = build_labeled_rows(distribution, view, exact)
    cells = [
        (label, *_format_probability_cells(probability, is_certain))
        for label, probability, is_certain in iterate_in_budget(rows)
    ]
    lines = align_columns(cells)
    threshold = get_accuracy_threshold(distribution)
    suffixes = [format_one_in(probability, threshold) for _, probability, _ in rows]
    max_probability = max(probability for _, probability, _ in rows) if view == "normal" else 1
    ratios = [float(probability) / float(max_probability) for _, probability, _ in rows]
    free_width = width - len(lines[0]) - 3
    bar_width: float = min(_MAX_BAR_WIDTH, free_width)
    # The suffixes are aligned after the longest of their own bars, which is usually short.
    if suffix_ratio := max(compress(ratios, suffixes), default=0):
        bar_width = min(bar_width, max(1, free_width - 2 - max(map(len, suffixes))) / suffix_ratio)
    suffix_indent = round(bar_width * suffix_ratio)
    bars = [(bar_character * round(bar_width * ratio)).ljust(suffix_indent) for ratio in ratios]
    chart = ("  ".join(filter(None, row)).rstrip() for row in zip(lines, bars, suffixes))
    return "\n".join([name, *filter(None, [summary]), *chart])


def _format_probability_cells(probability: Probability, is_certain: bool) -> tuple[str, ...]:
    percentage = format_percentage(probability, is_certain)
    return (percentage, str(probability)) if isinstance(probability, Fraction) else (percentage,)


def build_labeled_rows(
    distribution: Distribution, view: str, exact: bool
) -> list[tuple[str, Probability, bool]]:
    """Return (label, probability, whether it is exactly 1) for each row of a bar chart."""
    if not (is_binned(distribution, exact) or (distribution.is_unbounded and distribution.is_numeric)):
        probabilities = compute_probabilities(distribution, view, exact)
        if distribution.is_unbounded:  # outcomes that are not numbers have no tail to merge
            probabilities = {
                key: value for key, value in probabilities.items() if value >= _MIN_LISTED_PROBABILITY
            }
        return [
            (format_label(outcome), probability, _is_certain(distribution, view, outcome))
            for outcome, probability in iterate_in_budget(probabilities.items())
        ]
    weights = list_weights(distribution, view)
    outcomes, cumulative = list(weights), list(accumulate(weights.values(), initial=0))
    rows: list[tuple[str, Probability, bool]] = []
    for start, stop in _compute_bins(distribution, cumulative):
        low, high = outcomes[start], outcomes[stop - 1]
        if view == "at-least":
            label, weight = format_label(low), cumulative[-1] - cumulative[start]
        elif view == "at-most":
            label, weight = format_label(high), cumulative[stop]
        else:
            is_merged = stop - start > 1
            if start == 0 and (distribution.has_known_min or is_merged):
                low = distribution.min if distribution.has_known_min else -inf
            if stop == len(outcomes) and (distribution.has_known_max or is_merged):
                high = distribution.max if distribution.has_known_max else inf
            label, weight = _format_interval(low, high), cumulative[stop] - cumulative[start]
        is_certain = _is_certain(distribution, view, low if view == "at-least" else high)
        rows.append((label, weight / distribution.total or MIN_POSITIVE_FLOAT, is_certain))
    return rows


def format_label(outcome: Outcome) -> str:
    """Return `outcome` for a terminal. A long fraction that stands for a float is shown as that float."""
    if type(outcome) is int:
        return str(outcome)
    if isinstance(outcome, Fraction) and abs(outcome.numerator) * outcome.denominator > _MAX_SHORT_FRACTION:
        approximation = convert_to_float(outcome)
        if (
            outcome.numerator not in (1, -1)
            and isfinite(approximation)
            and convert_to_fraction(approximation) == outcome
        ):
            return repr(approximation)
    return escape_for_terminal(format_outcome(outcome))


def _format_interval(low: Outcome, high: Outcome) -> str:
    if low == high:
        return format_label(low)
    if high == inf:
        return f"{format_label(low)} or more"
    return f"{format_label(high)} or less" if low == -inf else f"{format_label(low)} to {format_label(high)}"


def is_binned(distribution: Distribution, exact: bool) -> bool:
    """Return whether a bar chart merges outcomes into bins, apart from an unbounded tail."""
    if (
        exact
        or distribution.is_unbounded
        or distribution.size <= MAX_ROW_COUNT
        or not distribution.is_numeric
    ):
        return False
    # `size` includes the gaps of a polynomial, but a very long one is not worth expanding to count them.
    return distribution.size > 10 * MAX_ROW_COUNT or len(distribution.weights) > MAX_ROW_COUNT


def _find_significant_range(cumulative: list[int]) -> tuple[int, int]:
    """Return the (start, stop) indices of the outcomes that are in neither negligible tail."""
    tail_weight = Fraction(_NEGLIGIBLE_PROBABILITY) * cumulative[-1]
    return bisect_left(cumulative, tail_weight) - 1, bisect_right(cumulative, cumulative[-1] - tail_weight)


def _compute_bins(distribution: Distribution, cumulative: list[int]) -> list[tuple[int, int]]:
    """Return (start, stop) indices: one bin per negligible tail, and one per outcome unless there are many."""
    row_count, (start, stop) = len(cumulative) - 1, _find_significant_range(cumulative)
    if row_count <= MAX_ROW_COUNT:
        start = 0 if distribution.has_known_min and distribution.min != -inf else start
        stop = row_count if distribution.has_known_max and distribution.max != inf else stop
    bin_size = 1 if stop - start <= MAX_ROW_COUNT else -(-(stop - start) // _BIN_COUNT)
    return list(pairwise(sorted({0, *range(start, stop, bin_size), stop, row_count})))


def _is_certain(distribution: Distribution, view: str, outcome: Outcome) -> bool:
    certainty_by_view = {"at-least": outcome == distribution.min, "at-most": outcome == distribution.max}
    return bool(certainty_by_view.get(view, distribution.min == distribution.max))


def build_comparison_table(outputs: Sequence[Output], view: str = "normal", exact: bool = False) -> TextTable:
    """Return a table with a column per output: the summary statistics, then a row per outcome."""
    distributions = [output.die.distribution for output in outputs]
    summaries = [format_summary(distribution, exact) for distribution in distributions]
    header = ["", *(output.name for output in outputs)]
    cells = [[key, *(summary[key] for summary in summaries)] for key in summaries[0]]
    cells.append([""] * len(header))
    outcomes = sort_outcomes(
        list(
            {
                outcome
                for distribution in distributions
                for outcome in _list_table_outcomes(distribution, view)
            }
        )
    )
    columns = [_format_column(distribution, outcomes, view, exact) for distribution in distributions]
    cells += [[format_label(outcome), *row] for outcome, *row in zip(outcomes, *columns)]
    if any(distribution.is_unbounded for distribution in distributions):
        has_tail = (distribution.is_unbounded and view == "normal" for distribution in distributions)
        cells.append(["...", *("<0.01%" * flag for flag in has_tail)])
    return TextTable("", header, cells)


def _list_table_outcomes(distribution: Distribution, view: str) -> list[Outcome]:
    """Return the outcomes that have a row in `view`, except the negligible tails of an unbounded die."""
    weights = list_weights(distribution, view)
    if not distribution.is_unbounded:
        return list(weights)
    return list(weights)[slice(*_find_significant_range(list(accumulate(weights.values(), initial=0))))]


def _format_column(distribution: Distribution, outcomes: list[Outcome], view: str, exact: bool) -> list[str]:
    """Return a cell for each of `outcomes`. Cumulative views are defined for impossible outcomes too."""
    probabilities = compute_probabilities(distribution, view, exact)
    cells = []
    cell = ""
    for outcome in iterate_in_budget(reversed(outcomes) if view == "at-least" else outcomes):
        if outcome in probabilities:
            cell = _format_probability_cells(
                probabilities[outcome], _is_certain(distribution, view, outcome)
            )[-1]
            # Every tail would widen the table, so this is only for a comparison, whose chance is the answer.
            if len(probabilities) == 2 and (
                one_in := format_one_in(probabilities[outcome], get_accuracy_threshold(distribution))
            ):
                cell += f" ({one_in})"
        elif view == "normal":
            cell = "<0.01%" if distribution.check_membership(outcome) else ""
        cells.append(cell)
    return cells[::-1] if view == "at-least" else cells


def _format_summary_table(outputs: Sequence[Output], exact: bool) -> str:
    rows = [
        [output.name, *format_summary(output.die.distribution, exact).values()]
        for output in iterate_in_budget(outputs)
    ]
    return format_text_table(TextTable("", ["", *Summary._fields], rows, label_count=1))


def format_summary(distribution: Distribution, exact: bool) -> dict[str, str]:
    mean, sd, low, high = compute_summary(distribution, exact)

    def format_bound(bound: Outcome, is_known: bool) -> str:
        if bound is not None:
            return format_label(bound)
        return (
            ("unbounded" if is_known else "unknown") if distribution.total and distribution.is_numeric else ""
        )

    def format_moment(moment: Probability | None) -> str:
        if not isinstance(moment, float):
            return "" if moment is None else str(moment)
        # A tiny moment is real unless outcomes of both signs cancel, when it may be rounding error.
        is_tiny = 0 < abs(moment) < 0.1 and not distribution.min < 0 < distribution.max
        return f"{moment:.2g}" if is_tiny else format_decimal(moment)

    return {
        "mean": format_moment(mean),
        "sd": format_moment(sd),
        "min": format_bound(low, distribution.has_known_min),
        "max": format_bound(high, distribution.has_known_max),
    }


def format_decimal(number: float) -> str:
    return f"{number:.2g}" if 1e-13 < abs(number) < 0.1 else f"{number:z.2f}"


def align_columns(cells: Sequence[Sequence[str]]) -> list[str]:
    """Return a line for each row of `cells`, with the columns right-aligned."""
    widths = [max(map(len, column)) for column in zip(*cells)]
    return ["  ".join(map(str.rjust, row, widths)) for row in cells]
