"""Calls a function on every combination of outcomes of independent dice, and adds up the weight of each result."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import product, repeat
from math import isqrt, prod
from operator import itemgetter, length_hint
from sys import getsizeof
from typing import Any

from flint import fmpz_poly

from ... import limits
from ..budget import get_current_budget
from ..distribution.weights import Outcome
from ..errors import LimitError
from .piecewise import PiecewiseFunction
from .validation import create_unhashable_error, raise_function_error

type OutcomeFunction = Callable[..., Any]
type OutcomeWeights = dict[Outcome, int]

_CALLS_PER_CHECK = 512
_CALLS_PER_SECOND = 2e7  # faster than any Python loop, so that only infeasible enumerations are refused
_PRUNING_THRESHOLD = 5000  # combinations, up to which all are visited
_MAX_CACHED_WEIGHT_COUNT = 20_000


def get_pruning_bits() -> int:
    """Return n such that an enumeration of an infinite space may skip a total probability of 2^-n.

    The cost is polynomial in n, so n starts just inside the error bound, and doubles at each precision retry.
    """
    return isqrt(25 * max(get_current_budget().bits, 128))


def accumulate_results(
    function: OutcomeFunction, dice: Sequence[OutcomeWeights], *, may_prune: bool = False
) -> OutcomeWeights:
    """Return the weight of each value of `function(*outcomes)`, for one outcome of each of `dice`.

    With `may_prune`, the least likely combinations are skipped, as far as `get_pruning_bits` allows.
    """
    budget = get_current_budget()
    call_count, min_weight = prod(map(len, dice)), 0
    if call_count > _PRUNING_THRESHOLD:
        if may_prune and len(dice) > 1:
            dice, min_weight, call_count = prune_dice(dice)
        budget.check_duration(call_count, _CALLS_PER_SECOND)
        if budget.is_speculative and call_count > limits.MAX_SEARCH_CALLS:
            raise LimitError("The search for rarer outcomes takes too many calls.")

    # The wrappers are bypassed in the inner loop, which runs over the largest die.
    function = function.function if isinstance(function, PiecewiseFunction) else function
    user_function = getattr(function, "user_function", None)
    outer_dice = list(dice)
    inner_index = outer_dice.index(max(dice, key=len))
    inner_die = outer_dice.pop(inner_index)
    faces, face_weights = list(inner_die), list(inner_die.values())
    negated_weights = [-weight for weight in face_weights] if min_weight else []
    results: defaultdict[Outcome, int] = defaultdict(int)
    unchecked_count = 0
    # By the weight of the outer dice: the inner die's faces in batches, with their weights in the whole roll.
    batches_by_weight: dict[int, list[tuple[list[Outcome], list[int]]]] = {}
    for roll, roll_weight in zip(
        product(*outer_dice), map(prod, product(*[die.values() for die in outer_dice]))
    ):
        if (batches := batches_by_weight.get(roll_weight)) is None:
            if len(batches_by_weight) * len(faces) > _MAX_CACHED_WEIGHT_COUNT:
                batches_by_weight.clear()
            stop = bisect_right(negated_weights, -(min_weight // roll_weight)) if min_weight else len(faces)
            weights = [roll_weight * weight for weight in face_weights[:stop]]
            batches = batches_by_weight[roll_weight] = [
                (
                    faces[start : min(start + _CALLS_PER_CHECK, stop)],
                    weights[start : start + _CALLS_PER_CHECK],
                )
                for start in range(0, stop, _CALLS_PER_CHECK)
            ]
        for batch, weights in batches:
            columns: list[Iterable[Outcome]] = list(map(repeat, roll))
            columns.insert(inner_index, pending_faces := iter(batch))
            try:
                values = list(map(user_function or function, *columns))
                if len(values) < len(batch):
                    raise StopIteration  # `map` takes the function's own StopIteration for the end
            except Exception as error:
                if user_function is None:
                    raise
                face = batch[-1 - length_hint(pending_faces)]
                raise_function_error(user_function, [*roll[:inner_index], face, *roll[inner_index:]], error)
            try:
                for value, weight in zip(values, weights):
                    results[value] += weight
            except TypeError:
                raise create_unhashable_error(value) from None
            if (unchecked_count := unchecked_count + len(batch)) >= _CALLS_PER_CHECK:
                unchecked_count = 0
                budget.check_allocation(len(results), 8 * getsizeof(value) if type(value) is int else 0)
    return dict(results)


def prune_dice(dice: Sequence[OutcomeWeights]) -> tuple[list[OutcomeWeights], int, int]:
    """Return `dice` with their likeliest outcomes first, the least weight of a combination to visit, and their count.

    The level of a weight is its base-2 logarithm, rounded down. Multiplying histograms of the levels gives the
    total weight of the combinations at each sum of levels, without visiting them.
    """
    level_weights, level_counts, top_levels = fmpz_poly([1]), fmpz_poly([1]), []
    for die in dice:
        top_levels.append(max(die.values()).bit_length())
        weights, counts = [0] * (top_levels[-1] + 1), [0] * (top_levels[-1] + 1)
        for weight in filter(None, die.values()):
            weights[weight.bit_length() - 1] += weight
            counts[weight.bit_length() - 1] += 1
        level_weights, level_counts = level_weights * fmpz_poly(weights), level_counts * fmpz_poly(counts)
    allowance, level = int(level_weights(1)) >> get_pruning_bits(), 0
    while (allowance := allowance - int(level_weights[level])) >= 0:
        level += 1
    pruned_dice = []
    for die, top_level in zip(dice, top_levels):
        least_weight = 1 << max(0, level - (sum(top_levels) - top_level))
        items = [item for item in die.items() if item[1] >= least_weight]
        pruned_dice.append(dict(sorted(items, key=itemgetter(1), reverse=True)))
    return pruned_dice, 1 << level, int(level_counts.right_shift(level)(1))
