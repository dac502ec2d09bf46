"""The distribution of a pool under modifiers that relate its dice to each other."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce
from itertools import takewhile

from ..core import pools
from ..core.budget import get_current_budget
from ..core.distribution.comparison import compute_maximum, compute_minimum
from ..core.distribution.mixture import mix_distributions
from ..core.distribution.weights import Distribution, Groups
from ..core.errors import DiceError, LimitError
from ..core.ops import arithmetic
from ..core.ops.convolution import (
    ZERO_DISTRIBUTION,
    compute_convolution_power,
    convolve_distributions,
    negate_outcomes,
)
from ..core.pools.order_statistics import merge_groups, sum_ranks
from ..core.pools.partition import (
    PoolContinuation,
    explode_pool,
    explode_pool_with_cap,
    partition_pool,
    sum_distributions,
    sum_ranks_by_tier,
    sum_scored_ranks,
)
from . import nodes
from .die_evaluator import DieEvaluator
from .kept_dice import (
    SortedRoll,
    check_case_count,
    convert_roll_to_groups,
    count_dice,
    enumerate_kept_rolls,
    mix_over_kept_dice,
    require_bounded_dice,
    sum_joint_selection,
)
from .matching_dice import count_sets, enumerate_distinct_rolls, is_fair_die, sum_distinct_ranks
from .modifiers import compute_kept_ranks, create_too_few_faces_error, find_selected_indices, relates_dice
from .nodes import Modifier, PoolScoring, Value


class PoolEvaluator(DieEvaluator):
    """Applies `modifiers` and `scoring` to groups of independent dice.

    With a `continuation`, the remaining pool is passed to it instead of being scored, and `outer` is the evaluator
    that the pool meets there.
    """

    def __init__(
        self,
        modifiers: tuple[Modifier, ...],
        scoring: PoolScoring,
        base_die: Distribution = ZERO_DISTRIBUTION,
        continuation: PoolContinuation | None = None,
        outer: PoolEvaluator | None = None,
    ) -> None:
        super().__init__(modifiers, scoring, base_die)
        self.continuation = continuation
        self._all_modifiers = modifiers + (outer.modifiers if outer else ())
        self._final_scoring = outer.scoring if outer else scoring
        self._sum_tier_ranks: Callable[..., Distribution] = sum_ranks
        # From this modifier on, the dice do not affect each other.
        self.independent_index = (
            len(modifiers) + 1 if continuation or isinstance(scoring, nodes.SetCount) else 0
        )
        self._selected_count = 0
        for next_index, modifier in enumerate(self._all_modifiers, 1):
            if relates_dice(modifier):
                self.independent_index = max(self.independent_index, next_index)
            if isinstance(modifier, nodes.KeepByRank | nodes.RerollByRank):
                self._selected_count += modifier.dice_count
            elif isinstance(modifier, nodes.Explode):
                self._selected_count += modifier.max_extra_dice or 0

    def get_saturation_count(self, face_count: int) -> int:
        """Return how many dice with `face_count` faces the modifiers and the scoring can tell apart."""
        scoring = self._final_scoring
        return self._selected_count + (
            scoring.min_size * face_count if isinstance(scoring, nodes.SetCount) else 0
        )

    def evaluate_pool(self, groups: Groups, index: int = 0) -> Distribution:
        """Return the score of the pool `groups`, from the modifier at `index` on."""
        groups = [group for group in groups if group[1]]
        if index >= self.independent_index:
            return sum_distributions(
                [compute_convolution_power(self.evaluate_die(die, index), count) for die, count in groups]
            )
        if index == len(self.modifiers):
            return self._evaluate_ranks(groups, 0, count_dice(groups), index)
        match modifier := self.modifiers[index]:
            case nodes.KeepByRank():
                return self._evaluate_ranks(groups, *self._apply_rank_filters(count_dice(groups), index))
            case nodes.KeepByFace(is_keep, condition):
                return partition_pool(
                    groups,
                    self.create_predicate(condition),
                    lambda passing, failing: self.evaluate_pool(passing if is_keep else failing, index + 1),
                )
            case nodes.Explode(compound=False):
                return self._explode_pool(groups, modifier, index)
            case nodes.RerollByRank():
                return self._reroll_ranks(groups, modifier, index)
            case nodes.JointSelection():
                return self._select_jointly(groups, modifier, index)
            case nodes.RerollDuplicates(once):
                return self._reroll_duplicates(groups, once, index)
        return self.evaluate_pool(
            [(self.transform_die(die, modifier, index), count) for die, count in groups], index + 1
        )

    def _apply_rank_filters(self, dice_count: int, index: int) -> tuple[int, int, int]:
        """Return the ranks `start, stop` that the keeps and drops from `index` leave, and the index after them."""
        filters = _get_leading_filters(self.modifiers[index:])
        return *compute_kept_ranks(filters, dice_count), index + len(filters)

    def _explode_pool(self, groups: Groups, explosion: nodes.Explode, index: int) -> Distribution:
        """Return the score after `explosion`, whose extra dice join the pool."""
        extra_die, explodes_again = self.get_extra_die(explosion, index)
        if extra_die.missing_weight and not explosion.once:
            message = "Totals that are unbounded or rounded cannot explode into extra dice before a keep, drop or mt."
            raise LimitError(
                message, "Compound them with !!, or give them a maximum, as in repeat(3,min(d6!,30))!kh2."
            )
        later_modifiers = self._all_modifiers[index + 1 :]
        filters = _get_leading_filters(later_modifiers)
        has_only_filters = len(filters) == len(later_modifiers)
        saturates = any(rank_filter.is_keep for rank_filter in filters) or (
            has_only_filters and isinstance(self._final_scoring, nodes.SetCount)
        )
        saturation_count = self.get_saturation_count(len([*filter(explodes_again, extra_die.weights)]))
        if self._sum_tier_ranks is sum_ranks:
            self._sum_tier_ranks = cache(sum_ranks)  # the dice that do not explode recur in every branch

        def add_extra_dice(present: Groups, count: int, max_extra_dice: int | None) -> Distribution:
            def continuation(added: Groups) -> Distribution:
                return self.evaluate_pool([*present, *added], index + 1)

            if explosion.once:
                return continuation([(extra_die, count)])
            if max_extra_dice is not None:
                return explode_pool_with_cap(extra_die, count, explodes_again, max_extra_dice, continuation)
            if has_only_filters and not saturates and not self._final_scoring:
                shortcut = _skip_surplus_dice(continuation, saturation_count)
                return explode_pool(extra_die, count, explodes_again, shortcut, saturation_count)
            return explode_pool(
                extra_die, count, explodes_again, continuation, saturation_count, saturates=saturates
            )

        if (
            len(groups) == 1
            and groups[0][0] is self.extra_dice[index]
            and not (explosion.once or explosion.penetrate)
        ):
            return add_extra_dice([], groups[0][1], explosion.max_extra_dice)

        def explode_passing_dice(passing: Groups, failing: Groups) -> Distribution:
            count, max_extra_dice = count_dice(passing), explosion.max_extra_dice
            if max_extra_dice is not None:
                count, max_extra_dice = min(count, max_extra_dice), max(max_extra_dice - count, 0)
            return add_extra_dice([*passing, *failing], count, max_extra_dice)

        return partition_pool(groups, self.create_predicate(explosion.condition), explode_passing_dice)

    def _reroll_ranks(self, groups: Groups, reroll: nodes.RerollByRank, index: int) -> Distribution:
        """Return the score after `reroll`, which drops dice by rank and adds as many new ones."""
        dice_count = count_dice(groups)
        start, stop = compute_kept_ranks([nodes.KeepByRank(False, *reroll)], dice_count)
        new_groups = [(self.base_die, dice_count - (stop - start))]
        if index + 1 >= self.independent_index:
            kept_score = self._evaluate_ranks(groups, start, stop, index + 1)
            return convolve_distributions(kept_score, self.evaluate_pool(new_groups, index + 1))
        first_rank, last_rank, next_index = self._apply_rank_filters(dice_count, index + 1)
        if start <= first_rank and last_rank <= stop:
            # The discarded dice would rank beyond all those that are kept, so they may as well stay.
            all_groups = merge_groups([*groups, *new_groups])
            return self._evaluate_ranks(all_groups, start + first_rank, start + last_rank, next_index)
        is_summed = next_index == len(self.modifiers) and not self.scoring and not self.continuation
        if (
            is_summed
            and groups == [(die := self.base_die, dice_count)]
            and die.is_integer
            and not die.support
        ):
            return _sum_rerolled_ranks(die, dice_count, reroll, first_rank, last_rank)
        if (filters := _get_leading_filters(self.modifiers[index + 1 :])) and filters[0].is_keep:
            # A die that this keep would drop among the old dice alone is dropped with the new dice too.
            first_rank, last_rank = compute_kept_ranks(filters[:1], stop - start)
            start, stop = start + first_rank, start + last_rank
        return mix_over_kept_dice(
            groups, start, stop, lambda kept: self.evaluate_pool([*kept, *new_groups], index + 1)
        )

    def _select_jointly(self, groups: Groups, selection: nodes.JointSelection, index: int) -> Distribution:
        dice_count = count_dice(groups)
        if not any(die.support for die, _ in groups) and (
            scores := self._get_constant_scores(
                [face for die, _ in groups for face in die.weights], index + 1
            )
        ):
            return self._mix_over_sums(sum_joint_selection(groups, selection, scores).weights, index + 1)
        rolls = enumerate_kept_rolls(groups, 0, dice_count)
        weights = defaultdict[SortedRoll, int](int)
        for roll, weight in rolls.weights.items():
            selected_indices = find_selected_indices(selection, roll)
            is_keep = selection.operation == "k"
            weights[
                tuple(face for rank, face in enumerate(roll) if (rank in selected_indices) == is_keep)
            ] += weight
        pool_size = dice_count if selection.operation == "ro" else 0
        return self._mix_over_rolls(Distribution.from_weights(weights, rolls.total), index + 1, pool_size)

    def _reroll_duplicates(self, groups: Groups, once: bool, index: int) -> Distribution:
        dice_count, base_die = count_dice(groups), self.base_die
        if dice_count < 2:
            return self.evaluate_pool(groups, index + 1)
        (die, _), *other_groups = merge_groups(groups)
        if other_groups or die.missing_weight or base_die.missing_weight:
            message = (
                'The odds of "u" need dice of one bounded kind, with no explosion, keep or drop before it.'
            )
            raise DiceError(message, "As in 4d6ukh3.")
        if not once and dice_count > len(base_die.weights):
            raise create_too_few_faces_error(dice_count, len(base_die.weights))
        start, stop, next_index = self._apply_rank_filters(dice_count, index + 1)
        if start < stop and not once and die is base_die and is_fair_die(die):
            check_case_count(die.size * dice_count)
            if scores := self._get_constant_scores([*die.weights], next_index):
                return sum_distinct_ranks(scores, dice_count, start, stop)
        weights = defaultdict[SortedRoll, int](int)
        for roll, weight in enumerate_distinct_rolls(die, dice_count, base_die, once).items():
            weights[roll[start:stop]] += weight
        return self._mix_over_rolls(Distribution.from_weights(weights), next_index)

    def _get_constant_scores(self, faces: Sequence[Value], index: int) -> Mapping[Value, Value] | None:
        """Return the score of each of `faces` from the modifier at `index` on, if it depends on nothing else."""
        if index < self.independent_index:
            return None
        scores = {face: self.evaluate_die(Distribution.constant(face), index) for face in set(faces)}
        if any(score.total > 1 for score in scores.values()):
            return None
        return {face: score.min for face, score in scores.items()}

    def _evaluate_ranks(self, groups: Groups, start: int, stop: int, index: int) -> Distribution:
        """Return the score of the dice of ranks `start` to `stop - 1`, from the modifier at `index` on."""
        dice_count, is_last = count_dice(groups), index == len(self.modifiers)
        if is_last and isinstance(self.scoring, nodes.SetCount):
            return count_sets(groups, start, stop, self.scoring.min_size)
        if stop - start in (0, dice_count):
            groups = groups if stop > start else []
            return (
                self.continuation(groups)
                if is_last and self.continuation
                else self.evaluate_pool(groups, index)
            )
        is_integer = all(die.is_integer for die, _ in groups)
        if is_integer and (stop - start == 1 or (is_last and not self.scoring and not self.continuation)):
            if len(groups) == 1:
                kept_sum = sum_ranks(groups, start, stop)
            else:
                kept_sum = sum_ranks_by_tier(groups, start, stop, self._sum_tier_ranks)
            return self.evaluate_pool([(kept_sum, 1)], index) if stop - start == 1 else kept_sum
        if not is_integer and (stop == 1 or start == dice_count - 1):
            dice = [die for die, count in groups for _ in range(count)]
            return self.evaluate_pool(
                [(reduce(compute_maximum if stop == 1 else compute_minimum, dice), 1)], index
            )
        if is_last:
            groups = merge_groups([(self.clamp_to_thresholds(die), count) for die, count in groups])
        if index < self.independent_index:
            return mix_over_kept_dice(groups, start, stop, lambda kept: self.evaluate_pool(kept, index))
        require_bounded_dice(groups)
        return sum_scored_ranks(
            groups, start, stop, lambda face: self.evaluate_die(Distribution.constant(face), index)
        )

    def _mix_over_rolls(self, rolls: Distribution, index: int, pool_size: int = 0) -> Distribution:
        """Return the mixture of the scores of `rolls`, tuples of faces, each filled to `pool_size` with new dice."""
        scores = self._get_constant_scores([*{face for roll in rolls.weights for face in roll}], index)
        if scores is not None and not rolls.missing_weight:
            weights = defaultdict[tuple[int, Value], int](int)
            for roll, weight in rolls.weights.items():
                weights[max(0, pool_size - len(roll)), sum([scores[face] for face in roll])] += weight
            return self._mix_over_sums(weights, index)
        parts = []
        for roll, weight in rolls.weights.items():
            get_current_budget().check()
            groups = [*convert_roll_to_groups(roll), (self.base_die, max(0, pool_size - len(roll)))]
            parts.append((self.evaluate_pool(groups, index), weight))
        return mix_distributions(parts, rolls.total)

    def _mix_over_sums(self, weights: Mapping[tuple[int, Value], int], index: int) -> Distribution:
        """Return the score of a pool from the `weights` of (the number of new dice, the score of the others)."""
        sums = defaultdict[int, dict[Value, int]](dict)
        for (new_count, total), weight in weights.items():
            sums[new_count][total] = weight
        parts = []
        for new_count, sum_weights in sums.items():
            new_score = self.evaluate_pool([(self.base_die, new_count)], index)
            parts.append(
                (arithmetic.add(Distribution.from_weights(sum_weights), new_score), sum(sum_weights.values()))
            )
        return mix_distributions(parts)


def _sum_rerolled_ranks(
    die: Distribution, dice_count: int, reroll: nodes.RerollByRank, start: int, stop: int
) -> Distribution:
    """Return the sum of ranks `start` to `stop - 1` of `dice_count` exact integer dice after `reroll`."""
    is_highest, reroll_count = reroll
    pool = pools.multisets.DiceExpression([(negate_outcomes(die) if is_highest else die, dice_count)])
    rerolled = pools.transformations.reroll_lowest(pool, reroll_count, lambda _: True)
    sums = rerolled.sum_ranks(start, stop, descending=not is_highest)
    return negate_outcomes(sums) if is_highest else sums


def _get_leading_filters(modifiers: Sequence[Modifier]) -> list[nodes.KeepByRank]:
    """Return the consecutive keeps and drops by rank at the start of `modifiers`."""
    leading = takewhile(lambda modifier: isinstance(modifier, nodes.KeepByRank), modifiers)
    return [modifier for modifier in leading if isinstance(modifier, nodes.KeepByRank)]


def _skip_surplus_dice(continuation: PoolContinuation, dropped_count: int) -> PoolContinuation:
    """Return a faster `continuation` for an exploded pool that is summed after `dropped_count` dice are dropped.

    If one face explodes, each die beyond `dropped_count` that shows it only adds that face to the sum.
    """
    evaluate_saturated = cache(lambda final_group, die: continuation([final_group, (die, dropped_count)]))

    def evaluate_groups(groups: Groups) -> Distribution:
        exploding_die, count = groups[-1]
        if len(groups) == 1 or exploding_die.total > 1 or count < dropped_count:
            return continuation(groups)
        surplus = Distribution.constant((count - dropped_count) * exploding_die.min)
        return arithmetic.add(evaluate_saturated(groups[0], exploding_die), surplus)

    return evaluate_groups
