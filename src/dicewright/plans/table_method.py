"""The table method: rejection sampling, with one throw of several dice read as one number."""

from fractions import Fraction
from heapq import nlargest
from itertools import count
from math import prod

from ..core.budget import get_current_budget
from .labels import assign_labels
from .plan import Branch, Step
from .target import PlanTarget

_BEAM_WIDTH = 300  # the six standard dice have fewer distinct products than this, up to six at a time


def build_rejection_step(
    target: PlanTarget, throw: tuple[int, ...], case_count: int = 1, step_index: int = 0
) -> Step:
    """Return a step that repeats `throw` until it has decided all that `case_count` cases left undecided.

    `step_index` is the step's own index in its plan.
    """
    carries = target.count_undecided_cases(case_count)
    multiplier = prod(throw) // target.denominator
    branches, start = [], 0
    for first_index, size, weight in target.runs:
        if group := multiplier * (weight * case_count % target.denominator):
            branches.append(Branch(start, start + size * group, size, group, first=first_index))
            start += size * group
    if start < carries * prod(throw):
        branches.append(Branch(start, carries * prod(throw), carries, goto=step_index))
    return Step(carries, throw, tuple(branches), assign_labels(throw))


def find_uniform_throw(denominator: int, dice: tuple[int, ...]) -> tuple[int, ...]:
    """Return the cheapest throw of one kind of `dice`, with just enough dice for `denominator` cases."""
    throws = [(sides,) * next(length for length in count() if sides**length >= denominator) for sides in dice]
    return min(throws, key=lambda throw: _compute_cost(denominator, len(throw), prod(throw)))


def find_best_throw(denominator: int, dice: tuple[int, ...]) -> tuple[int, ...]:
    """Return the throw of `dice` with the fewest expected rolls for `denominator` cases, by beam search."""
    best_throw = find_uniform_throw(denominator, dice)
    best_cost = _compute_cost(denominator, len(best_throw), prod(best_throw))
    throws: dict[int, tuple[int, ...]] = {1: ()}  # keyed by the product of their sides
    die_count = 0
    while (die_count := die_count + 1) <= best_cost[0]:
        get_current_budget().check()
        throws = {
            number_count * sides: (*throws[number_count], sides)
            for number_count in nlargest(_BEAM_WIDTH, throws)
            for sides in dice
        }
        for number_count, throw in throws.items():
            if (
                number_count >= denominator
                and (cost := _compute_cost(denominator, die_count, number_count)) < best_cost
            ):
                best_throw, best_cost = throw, cost
    return tuple(sorted(best_throw, reverse=True))


def _compute_cost(denominator: int, die_count: int, number_count: int) -> tuple[Fraction, int]:
    """Return the expected rolls of a throw, rerolls included, and the size of its table to break ties."""
    return Fraction(die_count * number_count, number_count - number_count % denominator), number_count
