"""Entries for sums and averages."""

from sympy import floor

from ..entry import Quantity, define_mean, define_probability, define_variance
from ..symbols import Expr, SumAtMost, SumEquals, n, s, t
from .counts import CERTAIN_CASE, POOL

_TOTAL = POOL.add_variable(t, "total")
_TARGET = POOL.add_variable(t, "target")


def _compute_sum_tail(total: Expr) -> Expr:
    return SumAtMost(n * (s + 1) - total, n, s)


def _define_average_tail(total: Expr) -> Quantity:
    return define_probability(_compute_sum_tail(total), CERTAIN_CASE, (t > s, 0))


TOTAL_ENTRIES = [
    _TOTAL.define_entry(
        "sum-equals",
        "The dice add up to exactly t",
        define_probability(SumEquals(t, n, s), ((t < n) | (t > n * s), 0)),
        example=(3, 6, 10),
        explanation="""If dice had no top face, there would be C(t - 1, n - 1) ways to cut t into n pieces. Take away
        the ways where one chosen die exceeds s, put back those where two do, and so on; making i dice
        exceed s uses up i times s of the total. The totals t and n(s + 1) - t are equally likely.""",
    ),
    _TOTAL.define_entry(
        "sum-at-most",
        "The dice add up to t or less",
        define_probability(SumAtMost(t, n, s), (t < n, 0), (t >= n * s, 1)),
        example=(3, 6, 10),
        explanation="""Count as for an exact total, with one more piece that takes up whatever is left of t. That piece
        has no top face, so only the n real dice are corrected for.""",
    ),
    _TOTAL.define_entry(
        "sum-at-least",
        "The dice add up to t or more",
        define_probability(_compute_sum_tail(t), (t <= n, 1), (t > n * s, 0)),
        example=(3, 6, 15),
        explanation="Reading each face f as s + 1 - f turns a total of at least t into one of at most n(s + 1) - t.",
    ),
    POOL.define_entry(
        "sum-mean",
        "Mean of the sum",
        define_mean(n * (s + 1) / 2),
        example=(3, 6),
        explanation="The faces pair off, 1 with s, 2 with s - 1, so one die has the mean (s + 1)/2. Means add up.",
    ),
    POOL.define_entry(
        "sum-variance",
        "Variance of the sum",
        define_variance(n * (s**2 - 1) / 12),
        example=(3, 6),
        explanation="""The squares of the faces average (s + 1)(2s + 1)/6. Less the square of the mean, that leaves
        (s^2 - 1)/12 for one die, and the variances of independent dice add up. The standard deviation is
        the square root, so four times the dice give twice the spread.""",
    ),
    _TARGET.define_entry(
        "average-at-least",
        "The average die, exact or rounded down, is t or more",
        _define_average_tail(n * t),
        example=(3, 6, 5),
        explanation="""The average reaches t when the sum reaches n times t, and rounding down does not change that. If
        by the average die you mean the middle one, see middle-at-least.""",
    ),
    _TARGET.define_entry(
        "average-rounded-at-least",
        "The average die, rounded (halves up), is t or more",
        _define_average_tail(n * t - floor(n / 2)),
        example=(3, 6, 5),
        explanation="An average of t - 1/2 is enough, so the sum may fall short of n times t by up to half of n.",
    ),
    _TARGET.define_entry(
        "average-rounded-up-at-least",
        "The average die, rounded up, is t or more",
        _define_average_tail(n * (t - 1) + 1),
        example=(3, 6, 5),
        explanation="Any average above t - 1 is enough, so the sum must reach n(t - 1) + 1.",
    ),
]
