"""Interval arithmetic: sound bounds on the result of an operator whose operands' outcomes cannot be listed.

The operands are independent, so a corner of their intervals is a possible result if both of its bounds are known.
"""

from collections.abc import Callable
from fractions import Fraction
from math import inf

from .support import KNOWN_MAX, KNOWN_MIN, Bound, Support

type Corner = tuple[Bound, bool]  # a value, and whether it is known to be possible


def _get_corners(interval: Support) -> list[Corner]:
    return [
        (interval.min, bool(interval.certainty & KNOWN_MIN)),
        (interval.max, bool(interval.certainty & KNOWN_MAX)),
    ]


def _enclose_corners(corners: list[Corner]) -> Support:
    low, high = min(value for value, _ in corners), max(value for value, _ in corners)
    return Support.from_bounds(
        low, high, ((low, True) in corners) * KNOWN_MIN | ((high, True) in corners) * KNOWN_MAX
    )


def _multiply_bounds(a: Bound, b: Bound) -> Bound:
    if not a or not b:
        return 0
    return (inf if (a > 0) == (b > 0) else -inf) if float in (type(a), type(b)) else a * b


def multiply_intervals(a: Support, b: Support) -> Support:
    return _enclose_corners(
        [
            (_multiply_bounds(left, right), is_left_known and is_right_known)
            for left, is_left_known in _get_corners(a)
            for right, is_right_known in _get_corners(b)
        ]
    )


def invert_support(divisors: Support, is_integer: bool) -> Support:
    """Return an interval that contains the reciprocal of every member of `divisors` but 0."""
    if is_integer:
        parts = [divisors.clip_outcomes(-inf, -1), divisors.clip_outcomes(1, inf)]
    elif divisors.min < 0 < divisors.max:
        return Support.from_bounds(-inf, inf)
    else:
        parts = [divisors]
    corners: list[Corner] = []
    for part in parts:
        for value, is_known in _get_corners(part) if part.runs else ():
            if type(value) is float:
                corners.append((0, False))
            else:
                corners.append(
                    (1 / Fraction(value), is_known) if value else (inf if part.max else -inf, False)
                )
    return _enclose_corners(corners)


def map_interval(function: Callable[[Bound], Bound], interval: Support) -> Support:
    """Return the image of `interval` under a nondecreasing `function` that is unbounded wherever its argument is."""
    low, high = [end if type(end) is float else function(end) for end in (interval.min, interval.max)]
    return Support.from_bounds(low, high, interval.certainty)


def bound_absolute(interval: Support) -> Support:
    corners = [(abs(value), is_known) for value, is_known in _get_corners(interval)]
    return _enclose_corners([*corners, (0, False)] if interval.min < 0 < interval.max else corners)


def bound_remainder(dividends: Support, divisors: Support, is_integer: bool) -> Support:
    """Return an interval that contains each remainder, which lies from 0 up to but excluding its divisor."""
    low, high = min(0, divisors.min + is_integer), max(0, divisors.max - is_integer)
    return Support.from_bounds(low, min(high, dividends.max) if dividends.min >= 0 else high)
