"""Pools in which equal dice matter: counts of matching sets, and rerolled duplicates."""

from collections import defaultdict
from collections.abc import Mapping
from math import comb, lcm

from flint import fmpz, fmpz_poly

from ..core.budget import get_current_budget
from ..core.distribution.weights import Distribution, Groups
from ..core.ops.convolution import ZERO_DISTRIBUTION
from ..core.pools.enumeration import count_rolls
from ..core.pools.fold import Done, fold_source
from ..core.pools.multisets import Deal, HandExpression
from ..core.pools.sources import PoolSource
from .kept_dice import SortedRoll, check_case_count, count_dice, require_bounded_dice
from .nodes import Value

_MAX_BINOMIAL_INDEX = 200  # comb(n, k) is past every limit by then


def count_sets(groups: Groups, start: int, stop: int, min_size: int) -> Distribution:
    """Return the number of faces that at least `min_size` of the dice of ranks `start` to `stop - 1` show."""
    if stop - start < min_size:
        return ZERO_DISTRIBUTION
    require_bounded_dice(groups)
    if stop - start == count_dice(groups):
        (die, dice_count), *other_groups = groups
        if not other_groups and is_fair_die(die):
            return _count_fair_sets(die.total, dice_count, min_size)
        return fold_source(lambda set_count, _, count: set_count + (count >= min_size), 0, PoolSource(groups))

    def add_face(state: tuple[int, int], _: Value, count: int) -> tuple[int, int] | Done:
        rank, set_count = state
        set_count += min(rank + count, stop) - max(rank, start) >= min_size
        return (rank + count, set_count) if rank + count < stop else Done(set_count)

    return fold_source(add_face, (0, 0), PoolSource(groups))


def is_fair_die(die: Distribution) -> bool:
    return die.total == die.size and die.total == len(die.weights)


def _count_fair_sets(face_count: int, dice_count: int, min_size: int) -> Distribution:
    """Count sets by inclusion-exclusion: a roll with n sets is counted comb(n, k) times in the k-th moment below."""
    budget, max_set_count = get_current_budget(), min(face_count, dice_count // min_size)
    budget.check_allocation(dice_count, dice_count * face_count.bit_length(), max_set_count)
    # partitions[n] is the number of ways to divide n dice into `set_count` sets of at least `min_size`.
    partitions = [fmpz(1), *[fmpz(0)] * dice_count]
    binomials = fmpz_poly([1, 1]) ** dice_count
    moments, face_choice_count = [fmpz(face_count) ** dice_count], 1
    for set_count in range(1, max_set_count + 1):
        budget.check()
        previous, partitions, roll_count = partitions, [fmpz(0)] * (dice_count + 1), fmpz(0)
        for n in range(set_count * min_size, dice_count + 1):
            partitions[n] = set_count * partitions[n - 1] + comb(n - 1, min_size - 1) * previous[n - min_size]
            roll_count = roll_count * (face_count - set_count) + binomials[n] * partitions[n]
        face_choice_count *= face_count - set_count + 1
        moments.append(face_choice_count * roll_count)
    weights = fmpz_poly(moments)(fmpz_poly([-1, 1])).coeffs()
    return Distribution.from_weights({count: int(weight) for count, weight in enumerate(weights) if weight})


def sum_distinct_ranks(scores: Mapping[Value, Value], dice_count: int, start: int, stop: int) -> Distribution:
    """Return the sum of `scores` over ranks `start` to `stop - 1` of `dice_count` distinct rolls of a fair die."""
    # They are cards dealt from a deck with one card for each face.
    hand = HandExpression(Deal(dict.fromkeys(sorted(scores), 1), (dice_count,)))
    is_face_value = all(face == score for face, score in scores.items())
    return hand.sum_ranks(start, stop, None if is_face_value else scores.__getitem__)


def enumerate_distinct_rolls(
    die: Distribution, dice_count: int, base_die: Distribution, once: bool
) -> dict[SortedRoll, int]:
    """Return the weight of each descending roll of `dice_count` copies of the exact distribution `die`.

    A die that equals an earlier one is replaced by a roll of `base_die`, once or until it differs from all of them.
    """
    faces = die.weights.keys() | base_die.weights.keys()
    largest_size = min(dice_count, len(faces) // 2, _MAX_BINOMIAL_INDEX)
    check_case_count(count_rolls(len(faces), dice_count) if once else comb(len(faces), largest_size))
    rolls: dict[SortedRoll, int] = {(): 1}
    for _ in range(dice_count):
        # The probability of a reroll's face is its weight over that of the faces on which a reroll can end.
        totals = {
            roll: base_die.total - (0 if once else sum(base_die.weights.get(face, 0) for face in roll))
            for roll in rolls
        }
        denominator = lcm(*totals.values())
        next_rolls = defaultdict[SortedRoll, int](int)
        for roll, roll_weight in rolls.items():
            get_current_budget().check()
            seen_faces = set(roll)
            reroll_weight = sum(die.weights.get(face, 0) for face in seen_faces) * denominator // totals[roll]
            for face in faces if once else faces - seen_faces:
                weight = reroll_weight * base_die.weights.get(face, 0)
                weight += 0 if face in seen_faces else die.weights.get(face, 0) * denominator
                if weight:
                    next_rolls[tuple(sorted((*roll, face), reverse=True))] += roll_weight * weight
        rolls = next_rolls
    return rolls
