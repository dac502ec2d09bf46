"""Functions whose effect on infinitely many outcomes follows from finitely many calls."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, pairwise
from math import ceil, floor, inf

from ... import limits
from ..budget import get_current_budget
from ..distribution.comparison import compute_prefix_weights
from ..distribution.support import Support
from ..distribution.weights import Distribution, Outcome, is_number

type Predicate = Callable[[Outcome], object]

_MIN_MEAN_PIECE_SIZE = 6


class PiecewiseFunction:
    """A `function` of one outcome that is constant or affine on the integers between its `breakpoints`.

    A breakpoint is a number, or a range, which stands for its ends. Other values are ignored.
    `breakpoints` is None for a function of which nothing is known.
    """

    __slots__ = ("breakpoints", "function")

    def __init__(self, function: Callable[[Outcome], Outcome], breakpoints: Iterable[Outcome] | None) -> None:
        self.function, self.breakpoints = function, breakpoints

    def __call__(self, outcome: Outcome) -> Outcome:
        return self.function(outcome)


class Indicator(PiecewiseFunction):
    """A function that returns only 0 and 1."""

    __slots__ = ()


def get_breakpoints(*functions: object) -> list[Outcome] | None:
    """Return the breakpoints of any function of the results of `functions`, or None if one is not piecewise."""
    lists = [
        function.breakpoints if isinstance(function, PiecewiseFunction) else None for function in functions
    ]
    return None if None in lists else list(chain.from_iterable(filter(None, lists)))


def create_indicator(test: Predicate) -> Indicator:
    """Return the function that is 1 where `test` holds and 0 elsewhere."""
    holds = test.function if isinstance(test, PiecewiseFunction) else test
    return Indicator(lambda outcome: 1 if holds(outcome) else 0, getattr(test, "breakpoints", None))


def negate_predicate(test: Predicate) -> Predicate:
    return PiecewiseFunction(lambda outcome: not test(outcome), getattr(test, "breakpoints", None))


def split_support(function: object, support: Support) -> list[tuple[Support, list[int]]] | None:
    """Return the pieces of `support` on which `function` is affine, each with two members, or its only one.

    Return None if `function` is not known to be piecewise.
    """
    if (cuts := _list_cuts(function, limits.EXACT_OUTCOME_THRESHOLD)) is None:
        return None
    pieces = []
    for start, stop in pairwise([-inf, *cuts, inf]):
        if (piece := support.clip_outcomes(start, stop - 1)).runs:
            member = next((end for end in (piece.min, piece.max) if type(end) is int), None)
            if member is None:
                member = piece.clip_outcomes(0, inf).min
            neighbors = piece.clip_outcomes(member + 1, inf).min, piece.clip_outcomes(-inf, member - 1).max
            pieces.append((piece, [member, *[each for each in neighbors if type(each) is int][:1]]))
        get_current_budget().check()
    return pieces


def merge_constant_pieces(
    function: Callable[[Outcome], Outcome], die: Distribution
) -> dict[Outcome, int] | None:
    """Return the weight of each piece of an exact, packed `die`, keyed by its lowest outcome.

    Return None unless `function` is known to be constant on each, and the pieces are far fewer than the outcomes.
    """
    if (cuts := _list_cuts(function, die.size // _MIN_MEAN_PIECE_SIZE)) is None:
        return None
    polynomial, low, step = die.get_polynomial(die.step), die.low, die.step
    cuts = [cut for cut in cuts if low < cut <= die.max]
    indices = [0, *[-((low - cut) // step) for cut in cuts], len(polynomial)]
    sums = [0, *[below for below, _ in compute_prefix_weights(die, cuts)], die.total]
    weights = {}
    for (start, stop), (weight_before, weight_after) in zip(pairwise(indices), pairwise(sums)):
        if members := [
            low + index * step for index in islice(filter(polynomial.__getitem__, range(start, stop)), 2)
        ]:
            first, second = function(members[0]), function(members[-1])
            if first is not second and not (type(first) is int is type(second) and first == second):
                return None
            weights[members[0]] = weight_after - weight_before
    return weights


def _list_cuts(function: object, max_count: int) -> list[int] | None:
    """Return the ascending starts of the pieces of `function`, or None if they are unknown or more than `max_count`."""
    if not isinstance(function, PiecewiseFunction) or function.breakpoints is None:
        return None
    cuts = list(islice(_iterate_cuts(function.breakpoints), max_count + 1))
    return sorted(set(cuts)) if len(cuts) <= max_count else None


def _iterate_cuts(breakpoints: Iterable[Outcome]) -> Iterator[int]:
    """Yield the integers at which a new piece starts. An integer breakpoint is a piece of its own."""
    for point in breakpoints:
        if isinstance(point, range):
            yield from _iterate_cuts((*point[:1], *point[-1:]) if abs(point.step) == 1 else point)
        elif is_number(point) and abs(point) != inf:
            yield from (ceil(point), floor(point) + 1)
