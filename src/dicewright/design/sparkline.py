"""A formula's distribution, sampled for a sparkline."""

from math import exp

from .formula import DiceFormula, Term

_COLUMN_COUNT = 21  # odd, so that a narrow peak in the middle is sampled
_EXACT_SPAN_THRESHOLD = 200
_MAX_SAMPLED_SIDES = 201


def compute_sparkline(formula: DiceFormula) -> list[float]:
    """Return the relative probabilities of evenly spaced outcomes of `formula`, ascending, with a maximum of 1.

    A short range has one for each outcome. They are for display only: large sums are approximated.
    """
    span = formula.max - formula.min
    if span > _EXACT_SPAN_THRESHOLD and all(term.kept_count == term.die_count for term in formula.terms):
        sd, largest_term = formula.sd, max(formula.terms, key=lambda term: term.sides)
        # A dozen dice are nearly normal, and any peak that is narrower than a column looks the same.
        if sd * sd >= largest_term.sides**2 - 1 or span > 4 * _COLUMN_COUNT * sd:
            z_step = span / (_COLUMN_COUNT - 1) / sd
            return [
                exp(-((z_step * (column - _COLUMN_COUNT // 2)) ** 2) / 2) for column in range(_COLUMN_COUNT)
            ]
        if len(formula.terms) == 1 and largest_term.sides > _MAX_SAMPLED_SIDES:
            return compute_sparkline(DiceFormula((Term(largest_term.die_count, _MAX_SAMPLED_SIDES),), 0))
    weights, minimum = formula.compute_distribution().weights, formula.min
    last_column = min(span, _COLUMN_COUNT - 1)
    heights = [
        weights.get(minimum + _get_offset(span, column, last_column), 0) for column in range(last_column + 1)
    ]
    max_height = max(heights)
    return [height / max_height for height in heights]


def _get_offset(span: int, column: int, last_column: int) -> int:
    """Return the offset of the outcome in `column`, rounded toward the middle to preserve symmetry."""
    if 2 * column > last_column:
        return span - _get_offset(span, last_column - column, last_column)
    return -(-span * column // last_column) if last_column else 0
