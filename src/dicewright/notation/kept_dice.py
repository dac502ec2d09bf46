"""The joint distribution of the dice that a keep or a drop leaves, for modifiers that need them together."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from math import comb, prod

from flint import fmpz_poly

from .. import limits
from ..core.budget import format_count, get_current_budget
from ..core.distribution.mixture import mix_distributions
from ..core.distribution.weights import Distribution, Groups
from ..core.errors import LimitError
from ..core.ops.pushforward import map_outcomes
from ..core.pools.enumeration import count_rolls
from ..core.pools.fold import fold_source
from ..core.pools.order_statistics import merge_groups
from ..core.pools.partition import PoolContinuation, sum_scored_ranks
from ..core.pools.sources import PoolSource
from .modifiers import create_predicate
from .nodes import JointSelection, KeepByRank, Value

type SortedRoll = tuple[Value, ...]

_FOLD_STEPS_PER_SECOND = 3e6


def count_dice(groups: Groups) -> int:
    return sum([count for _, count in groups])


def check_case_count(case_count: int) -> None:
    """Raise LimitError if `case_count` rolls or pools are too many to evaluate one by one."""
    if case_count > limits.MAX_ENUMERATED_ROLLS:
        raise LimitError(
            f"These modifiers need each of {format_count(case_count)} rolls to be evaluated separately, "
            f"and the limit is {limits.MAX_ENUMERATED_ROLLS:,}.",
            "Use fewer dice or fewer sides.",
        )


def require_bounded_dice(groups: Groups) -> None:
    if any(die.is_unbounded for die, _ in groups):
        raise LimitError(
            "Several kept dice that are unbounded can only be added as integers, or counted against a number.",
            "Give them a maximum first, as in 5d6!!max60.",
        )


def convert_roll_to_groups(roll: SortedRoll) -> Groups:
    return [(Distribution.constant(face), count) for face, count in Counter(roll).items()]


def enumerate_kept_rolls(groups: Groups, start: int, stop: int) -> Distribution:
    """Return the distribution of the descending tuple of the faces of ranks `start` to `stop - 1`."""
    empty_roll = Distribution.constant(())
    if start == stop:
        return empty_roll
    require_bounded_dice(groups)
    check_case_count(max(count_rolls(die.size, min(count, stop - start)) for die, count in groups))
    return sum_scored_ranks(groups, start, stop, lambda face: Distribution.constant((face,)), empty_roll)


def sum_joint_selection(
    groups: Groups, selection: JointSelection, scores: Mapping[Value, Value]
) -> Distribution:
    """Return the pair (number of dice rerolled, sum of `scores` over the dice left) of exact dice after `selection`.

    Among equal dice every selector takes the earliest, so on each face they select as many as the one that takes most.
    """
    dice_count, operation = count_dice(groups), selection.operation
    by_rank = [selector for selector in selection.selectors if isinstance(selector, KeepByRank)]
    high_count, low_count = [
        max([selector.dice_count for selector in by_rank if selector.is_highest == is_highest], default=0)
        for is_highest in (True, False)
    ]
    selected_faces = {
        face
        for selector in selection.selectors
        if not isinstance(selector, KeepByRank)
        for face in filter(create_predicate(selector.condition), scores)
    }
    # For each face and rank there are at least this many sums, unless the kept dice are few.
    sum_count = len(set(scores.values())) * (1 if operation == "k" else dice_count // 4)
    get_current_budget().check_duration(len(scores) * dice_count**2 * sum_count // 4, _FOLD_STEPS_PER_SECOND)

    def add_face(state: tuple[int, int, Value], face: Value, count: int) -> tuple[int, int, Value]:
        rank, reroll_count, total = state
        selected_count = count
        if face not in selected_faces:
            selected_count = min(count, max(0, high_count - rank, rank + count + low_count - dice_count))
        total += scores[face] * (selected_count if operation == "k" else count - selected_count)
        return rank + count, reroll_count + selected_count * (operation == "ro"), total

    return map_outcomes(lambda state: state[1:], fold_source(add_face, (0, 0, 0), PoolSource(groups)))


def mix_over_kept_dice(groups: Groups, start: int, stop: int, continuation: PoolContinuation) -> Distribution:
    """Return the mixture of `continuation` over the pools that the dice of ranks `start` to `stop - 1` can form.

    Given the face of the last kept die and the number of dice beyond it, those dice are independent again.
    """
    dice_count = count_dice(groups)
    if stop - start in (0, dice_count):
        return continuation(groups if stop > start else [])
    require_bounded_dice(groups)
    if any(die.missing_weight for die, _ in groups):
        rolls = enumerate_kept_rolls(groups, start, stop)
        parts = [
            (continuation(convert_roll_to_groups(roll)), weight) for roll, weight in rolls.weights.items()
        ]
        return mix_distributions(parts, rolls.total)
    if stop < dice_count:
        pools = _iterate_kept_pools(merge_groups(groups), stop, True)
        return mix_distributions(
            [(mix_over_kept_dice(pool, start, stop, continuation), w) for pool, w in pools]
        )
    pools = _iterate_kept_pools(merge_groups(groups), stop - start, False)
    return mix_distributions([(continuation(pool), weight) for pool, weight in pools])


def _iterate_kept_pools(groups: Groups, kept_count: int, is_highest: bool) -> Iterator[tuple[Groups, int]]:
    """Yield each pool that the `kept_count` highest or lowest of these exact dice can form, and its weight."""
    faces = sorted({face for die, _ in groups for face in die.weights}, reverse=is_highest)
    check_case_count(len(faces) * prod(min(count + 1, kept_count) for die, count in groups if die.total > 1))
    passed_weights: list[dict[Value, int]] = [{} for _ in groups]  # of the faces beyond the threshold
    for threshold in faces:
        choices = []
        for (die, count), weights in zip(groups, passed_weights):
            passed_die = Distribution.from_weights(weights) if weights else die
            passed_weight, tied_weight = sum(weights.values()), die.weights.get(threshold, 0)
            # The coefficient of x^n is the weight with which n of the other dice show the threshold.
            ties = fmpz_poly([die.total - passed_weight - tied_weight, tied_weight])
            passed_counts = range(0 if ties else count, min(count + 1, kept_count) if weights else 1)
            choices.append(
                [
                    ((passed_die, n), comb(count, n) * passed_weight**n, ties ** (count - n))
                    for n in passed_counts
                ]
            )
            if tied_weight:
                weights[threshold] = tied_weight
        for choice in product(*choices):
            get_current_budget().check()
            pool = [group for group, _, _ in choice if group[1]]
            if (tied_count := kept_count - count_dice(pool)) > 0:
                tie_weights = prod((ties for _, _, ties in choice), start=fmpz_poly([1])).coeffs()[
                    tied_count:
                ]
                if weight := int(sum(tie_weights)) * prod(weight for _, weight, _ in choice):
                    yield [*pool, (Distribution.constant(threshold), tied_count)], weight
