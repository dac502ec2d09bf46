"""The distribution of what one die contributes to a pool, under modifiers that treat each die by itself."""

from collections.abc import Callable
from functools import reduce

from ..core.budget import get_current_budget
from ..core.distribution.comparison import (
    COMPARISONS,
    compare_distributions,
    compute_maximum,
    compute_minimum,
)
from ..core.distribution.weights import Distribution
from ..core.errors import DiceError
from ..core.ops import arithmetic
from ..core.ops.conditioning import Predicate
from ..core.ops.convolution import convolve_distributions, negate_outcomes
from ..core.ops.explode import explode_distribution
from ..core.ops.random_sums import sum_random_count
from ..core.pools.partition import branch_on_predicate, compute_run_length, split_distribution
from . import nodes
from .modifiers import (
    ENDLESS_EXPLOSION_MESSAGE,
    ENDLESS_REROLL_MESSAGE,
    create_predicate,
    get_inherited_modifiers,
)
from .nodes import Condition, Modifier, PoolScoring

type DieFunction = Callable[[Distribution], Distribution]


class DieEvaluator:
    """Applies `modifiers` and `scoring` to one die. `index` is always that of the next modifier to apply.

    `base_die` is the die that a reroll or an explosion rolls.
    """

    def __init__(self, modifiers: tuple[Modifier, ...], scoring: PoolScoring, base_die: Distribution) -> None:
        self.modifiers, self.scoring, self.base_die = modifiers, scoring, base_die
        self.extra_dice: dict[int, Distribution] = {}  # by the index of the explosion, before any penetration

    def evaluate_die(self, die: Distribution, index: int = 0) -> Distribution:
        """Return the score of `die` plus the scores of the extra dice that it explodes into."""
        get_current_budget().check()
        if index == len(self.modifiers):
            return self._score_die(die)

        def apply_later_modifiers(die: Distribution) -> Distribution:
            return self.evaluate_die(die, index + 1)

        match modifier := self.modifiers[index]:
            case nodes.KeepByFace(is_keep, condition):
                branches = [apply_later_modifiers, lambda _: Distribution.constant(0)]
                return branch_on_predicate(
                    die, self.create_predicate(condition), *branches[:: 1 if is_keep else -1]
                )
            case nodes.Explode(compound=False):
                is_summed = index + 1 == len(self.modifiers) and not self.scoring
                return self._sum_explosion(
                    die, modifier, index, _identity if is_summed else apply_later_modifiers
                )
        return apply_later_modifiers(self.transform_die(die, modifier, index))

    def create_predicate(self, condition: Condition) -> Predicate:
        return create_predicate(condition, (self.base_die.min, self.base_die.max))

    def transform_die(self, die: Distribution, modifier: Modifier, index: int) -> Distribution:
        """Return `die` after a modifier that leaves one die: a clamp, a reroll or a compounding explosion."""
        if isinstance(modifier, nodes.Clamp):
            clamp = compute_maximum if modifier.is_minimum else compute_minimum
            return clamp(die, Distribution.constant(modifier.bound))
        if isinstance(modifier, nodes.Explode):
            return self._sum_explosion(die, modifier, index, _identity)
        assert isinstance(modifier, nodes.Reroll)
        predicate = self.create_predicate(modifier.condition)
        replacement = self.base_die if modifier.once else split_distribution(self.base_die, predicate)[1][0]
        if not replacement.total:
            raise DiceError(ENDLESS_REROLL_MESSAGE)
        if die is self.base_die and not modifier.once:
            return replacement
        return branch_on_predicate(die, predicate, lambda _: replacement, _identity)

    def get_extra_die(self, explosion: nodes.Explode, index: int) -> tuple[Distribution, Predicate]:
        """Return the value of an extra die of `explosion`, and the predicate for such a value to explode again."""
        if index not in self.extra_dice:
            self.extra_dice[index] = reduce(
                lambda die, modifier: self.transform_die(die, modifier, index),
                get_inherited_modifiers(self.modifiers, index),
                self.base_die,
            )
        die, predicate = self.extra_dice[index], self.create_predicate(explosion.condition)
        if not explosion.once and explosion.max_extra_dice is None and all(map(predicate, die.weights)):
            raise DiceError(ENDLESS_EXPLOSION_MESSAGE)
        if explosion.penetrate:
            return arithmetic.add(die, Distribution.constant(-1)), lambda value: predicate(value + 1)
        return die, predicate

    def _sum_explosion(
        self, die: Distribution, explosion: nodes.Explode, index: int, score: DieFunction
    ) -> Distribution:
        """Return the sum of `score` over `die` and each extra die that it explodes into."""
        extra_die, explodes_again = self.get_extra_die(explosion, index)
        if explosion.once:
            extra_sum = score(extra_die)
        elif score is _identity:
            extra_sum = explode_distribution(extra_die, explodes_again)
        else:
            (exploding, exploding_weight), (final, final_weight) = split_distribution(
                extra_die, explodes_again
            )
            extra_sum = score(final)
            if exploding.total:
                run_lengths, exploding_score = (
                    compute_run_length(exploding_weight, final_weight),
                    score(exploding),
                )
                sum_run = arithmetic.multiply if exploding_score.total == 1 else sum_random_count
                extra_sum = convolve_distributions(extra_sum, sum_run(run_lengths, exploding_score))
        if die is self.extra_dice[index] and not explosion.once and not explosion.penetrate:
            return extra_sum
        predicate = self.create_predicate(explosion.condition)
        if die.total == 1 and not predicate(die.min):
            return score(die)
        return branch_on_predicate(
            die, predicate, lambda first: convolve_distributions(score(first), extra_sum), score
        )

    def clamp_to_thresholds(self, die: Distribution) -> Distribution:
        """Return an unbounded `die` clamped to the range in which a success count can tell its faces apart."""
        scoring = self.scoring
        if not (die.is_unbounded and isinstance(scoring, nodes.Scoring) and scoring.success):
            return die
        tests = scoring.success + scoring.failure
        if scoring.negates_failures or any(test.operator in ("even", "odd") for test in tests):
            return die
        thresholds = [test.threshold for test in tests]
        if not self.base_die.is_unbounded:
            thresholds += self.base_die.min, self.base_die.max
        die = compute_maximum(die, Distribution.constant(min(thresholds) - 1))
        return compute_minimum(die, Distribution.constant(max(thresholds) + 1))

    def _score_die(self, die: Distribution) -> Distribution:
        if not isinstance(scoring := self.scoring, nodes.Scoring):
            return die
        success, failure, negates_failures = scoring
        if not failure and len(success) == 1 and success[0].operator in COMPARISONS:
            return compare_distributions(
                die, success[0].operator, Distribution.constant(success[0].threshold)
            )

        def count_successes(die: Distribution, score: int = 0, test_index: int = 0) -> Distribution:
            if test_index == len(success):
                return Distribution.constant(score)
            return branch_on_predicate(
                die,
                self.create_predicate((success[test_index],)),
                lambda passing: count_successes(passing, score + 1, test_index + 1),
                lambda failing: count_successes(failing, score, test_index + 1),
            )

        return branch_on_predicate(
            self.clamp_to_thresholds(die),
            self.create_predicate(failure),
            negate_outcomes if negates_failures else lambda failing: count_successes(failing, -1),
            count_successes if success else _identity,
        )


def _identity(die: Distribution) -> Distribution:
    return die
