"""The probabilities and statistics of a die, recomputed with more bits where rounding would make them wrong."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import inf
from typing import NoReturn, Self

from .. import limits
from ..core.budget import Budget, get_current_budget, run_request
from ..core.distribution import statistics
from ..core.distribution.comparison import compare_distributions
from ..core.distribution.ordering import rank_outcomes, resolve_label
from ..core.distribution.weights import SMALL_SIZE_THRESHOLD, Distribution, Outcome, is_number
from ..core.errors import DiceError, LimitError, PrecisionError, truncate_repr
from ..core.ops.dependence import NO_TAGS, DealTags, call_with_tags, combine_tags
from ..core.ops.pushforward import resolve_value
from ..core.ops.validation import DistributionProvider, convert_to_fraction
from . import callbacks
from .snapshot import create_changed_function_error, snapshot_function
from .usage_errors import DiceTypeError

_MAX_RECOMPUTATION_DEPTH = 100  # nested operations, which is well within Python's recursion limit
_UNKNOWN_OUTCOMES_HINT = (
    "Not every outcome of an endless die can be tried. Its chances are still available. To bound it first, "
    "use `clamp` or the `depth` of `explode`."
)


class DieBase(DistributionProvider):
    """The methods of `Die` that return probabilities and statistics."""

    __slots__ = ("_bits", "_depth", "_recompute", "_refinements", "_search_bits", "deal_tags", "distribution")
    distribution: Distribution
    _recompute: Callable[[], Distribution] | None
    # The rest are set only with `_recompute`.
    _bits: int  # the precision of `distribution`
    _depth: int  # the number of nested operations that `_recompute` repeats
    _refinements: dict[int, Distribution]  # by precision
    _search_bits: int  # the precision beyond which a search for unknown outcomes is too expensive

    @classmethod
    def from_distribution(
        cls, distribution: Distribution, recompute: Callable[[], Distribution] | None = None
    ) -> Self:
        """Return the die of `distribution`. `recompute` returns it at the precision of the current budget."""
        die = object.__new__(cls)
        die.distribution, die.deal_tags = distribution, NO_TAGS
        die._recompute = recompute if distribution.support is not None else None
        if die._recompute:
            die._bits, die._depth, die._refinements = get_current_budget().bits, 0, {}
            die._search_bits = limits.MAX_SEARCH_BITS
        return die

    @classmethod
    def from_operation(
        cls, operation: Callable[..., Distribution], *dice: DieBase, hand_tags: DealTags = NO_TAGS
    ) -> Self:
        """Return the die of `operation`, which receives the distribution of each of `dice`.

        `hand_tags` has a new tag for each deal that `operation` reads itself.
        """
        tags = argument_tags = combine_tags([hand_tags, *[die.deal_tags for die in dice]])

        def compute_distribution() -> Distribution:
            nonlocal tags
            distributions = [die.refine_distribution() for die in dice]
            distribution, tags = call_with_tags(lambda: operation(*distributions), argument_tags)
            return distribution

        distribution = run_request(compute_distribution)
        result = cls.from_distribution(distribution)
        if distribution.support is not None:
            rounded_dice = [die for die in dice if die.distribution.support]
            depth = max([die._depth + 1 if die._recompute else inf for die in rounded_dice], default=0)
            if depth < _MAX_RECOMPUTATION_DEPTH:
                operation = snapshot_function(operation)
                result = cls.from_distribution(distribution, compute_distribution)
                result._depth = int(depth)
        result.deal_tags = tags
        return result

    def refine_distribution(self) -> Distribution:
        """Return the distribution at the precision of the current budget, if it can be recomputed."""
        if self._recompute is None or (bits := get_current_budget().bits) <= self._bits:
            return self.distribution
        if (refined := self._refinements.get(bits)) is None:
            refined = self._recompute()
            if not _are_consistent(self.distribution, refined):
                raise create_changed_function_error()
            self._refinements[bits] = refined
        return refined

    def compute_statistic[T](self, statistic: Callable[[Distribution], T]) -> T:
        """Return `statistic(distribution)` within the time limit, with more bits after each PrecisionError.

        A result that is only inconclusive is retried while that is cheap, and then stands.
        """
        if self._recompute is None and self.distribution.size <= SMALL_SIZE_THRESHOLD:
            return statistic(self.distribution)

        def compute_until_conclusive() -> T:
            budget = get_current_budget()
            while True:
                distribution = self.refine_distribution()
                budget.is_inconclusive = False
                result = statistic(distribution)
                if not (budget.is_inconclusive and self._search_further(budget)):
                    return result

        return run_request(compute_until_conclusive)

    def _search_further(self, budget: Budget) -> bool:
        """Raise the precision of `budget` and return True, if this die can be recomputed at it cheaply."""
        if self._recompute is None or (bits := 4 * budget.bits) > self._search_bits:
            return False
        try:
            with Budget(limits.MAX_SEARCH_SECONDS, bits=bits) as search_budget:
                search_budget.is_speculative = True
                self.refine_distribution()
        except DiceError:
            budget.check()
            self._search_bits = budget.bits
            return False
        budget.bits = bits
        return True

    def __getitem__(self, outcome: Outcome) -> Fraction:
        """Return the probability of `outcome`."""
        outcome = _coerce_outcome(outcome)
        if not (type(outcome) is int and self.distribution.is_integer) and (
            outcome not in self.distribution.weights
        ):
            callbacks.require_plausible_outcome(outcome, callbacks.get_sample_outcomes(self.distribution))
        return self.compute_statistic(
            lambda distribution: statistics.compute_probability(distribution, outcome)
        )

    def __contains__(self, outcome: Outcome) -> bool:
        """Return whether `outcome` is possible, however rare. Raise LimitError if that cannot be determined."""
        outcome = _coerce_outcome(outcome)
        return self._require_known(
            lambda distribution: distribution.check_membership(outcome),
            f"It is not known whether {truncate_repr(outcome)} is possible.",
        )

    def _require_known[T](self, statistic: Callable[[Distribution], T | None], message: str) -> T:
        """Return `statistic`, with None as an inconclusive result. If it stays None, raise `message`."""

        def compute_or_flag(distribution: Distribution) -> T | None:
            result = statistic(distribution)
            get_current_budget().is_inconclusive |= result is None
            return result

        if (result := self.compute_statistic(compute_or_flag)) is None:
            raise LimitError(message, _UNKNOWN_OUTCOMES_HINT)
        return result

    def at_least(self, outcome: Outcome) -> Fraction:
        """Return the probability of `outcome` or a higher one."""
        return self._compute_tail_probability(">=", outcome)

    def at_most(self, outcome: Outcome) -> Fraction:
        """Return the probability of `outcome` or a lower one."""
        return self._compute_tail_probability("<=", outcome)

    def _compute_tail_probability(self, symbol: str, outcome: Outcome) -> Fraction:
        if isinstance(outcome, DieBase):
            raise DiceError("This needs an outcome, not a die.", f"Use `(a {symbol} b).chance()`.")
        if isinstance(outcome, float) and outcome in (inf, -inf) and self.distribution.is_numeric:
            return Fraction((outcome > 0) == (symbol == "<="))
        threshold = self._coerce_constant(_coerce_outcome(outcome))
        return self.compute_statistic(
            lambda distribution: statistics.compute_probability(
                compare_distributions(distribution, symbol, threshold), 1
            )
        )

    def _coerce_constant(self, outcome: Outcome) -> Distribution:
        """Return the constant distribution of `outcome`. A name becomes a label like this die's outcomes."""
        if type(outcome) is str and self.distribution.total:
            outcome = resolve_label(outcome, self.distribution.get_stored_bounds()[0])
        return Distribution.constant(outcome)

    def quantile(self, share: float | Fraction) -> Outcome:
        """Return the lowest outcome that at least `share` of the rolls do not exceed: 0.9 for the 90th percentile."""
        probability = _coerce_outcome(share)
        if not is_number(probability) or not 0 <= probability <= 1:
            raise DiceError(f"`share` must be from 0 to 1; got {truncate_repr(share)}.")
        if probability in (0, 1) or not self.distribution.total:
            return self.max if probability else self.min
        self._require_order()
        return self.compute_statistic(
            lambda distribution: statistics.compute_quantile(distribution, convert_to_fraction(probability))
        )

    def _require_order(self) -> None:
        if not self.distribution.is_numeric:
            rank_outcomes(self.distribution.weights)

    @property
    def median(self) -> Outcome:
        """The middle outcome; the lower one if there are two."""
        return self.quantile(Fraction(1, 2))

    @property
    def mode(self) -> Outcome:
        """The likeliest outcome; the first one if there are several."""
        weights = self.distribution.weights
        min_weight = max(weights.values(), default=0) - self.distribution.missing_weight
        return next((outcome for outcome, weight in weights.items() if weight >= min_weight), None)

    def floats(self) -> dict[Outcome, float]:
        """Return the probability of each outcome as a float, ascending. An endless die omits the rarest."""
        if self._recompute is None:
            return statistics.compute_float_probabilities(self.distribution)

        def compute_floats(distribution: Distribution) -> dict[Outcome, float]:
            statistics.check_listing_precision(distribution)
            return statistics.compute_float_probabilities(distribution)

        return self.compute_statistic(compute_floats)

    def items(self) -> list[tuple[Outcome, Fraction]]:
        """Return each outcome with its probability, ascending. For a rounded die, each is right to 13 digits."""
        outcomes = self.keys()

        def compute_items(distribution: Distribution) -> list[tuple[Outcome, Fraction]]:
            weights = [distribution.weights.get(outcome, 0) for outcome in outcomes]
            if distribution.support and not statistics.is_precise_weight(distribution, min(weights)):
                raise PrecisionError
            return [
                (outcome, Fraction(weight, distribution.total)) for outcome, weight in zip(outcomes, weights)
            ]

        return self.compute_statistic(compute_items)

    def keys(self) -> list[Outcome]:
        """Return the possible outcomes, ascending. With this method, `dict(die)` gives their probabilities.

        For a function of an endless die, these are the results found, once rarer rolls bring no new ones.
        """
        distribution = self.distribution
        if not distribution.is_unbounded:
            return list(distribution.get_complete_weights())
        if (distribution.has_known_min and distribution.min == -inf) or (
            distribution.has_known_max and distribution.max == inf
        ):
            raise LimitError("This die has no end to its outcomes.", "`floats()` lists all but the rarest.")
        return self._require_known(
            lambda refined: (
                list(refined.weights)
                if statistics.is_precise_weight(refined, min(refined.weights.values()))
                else None
            ),
            "The outcomes of this die cannot all be listed; `floats()` lists all but the rarest.",
        )

    def __iter__(self) -> Iterator[Outcome]:
        return iter(self.keys())

    def __len__(self) -> NoReturn:
        # `list` and `dict` try the length first, and ignore a TypeError.
        raise DiceTypeError(
            "A die has no length.",
            "For the number of outcomes, use `len(die.keys())`; for random rolls, `die.sample_outcomes(count)`; "
            "for pandas, `Series(die.floats())`.",
        )

    def __reduce__(self) -> tuple[object, ...]:
        # Neither flint's polynomials nor `_recompute` can be pickled.
        source = self.distribution
        return self.from_distribution, (
            Distribution(source.weights, source.total, source.support, source.is_integer),
        )

    @property
    def mean(self) -> Fraction:
        """The expected value. Raises LimitError if it does not converge."""
        return self.compute_statistic(statistics.compute_mean)

    @property
    def variance(self) -> Fraction:
        """The variance. Raises LimitError if it does not converge."""
        return self.compute_statistic(statistics.compute_variance)

    @property
    def sd(self) -> float:
        """The standard deviation."""
        return statistics.compute_square_root(self.variance)

    @property
    def min(self) -> Outcome:
        """The lowest possible outcome, which may be -math.inf; None for a die with no outcomes.

        Raises LimitError if it cannot be derived, as for most functions of an endless die.
        """
        return self._find_bound("lowest", lambda distribution: (distribution.min, distribution.has_known_min))

    @property
    def max(self) -> Outcome:
        """The highest possible outcome, which may be math.inf; None for a die with no outcomes.

        Raises LimitError if it cannot be derived, as for most functions of an endless die.
        """
        return self._find_bound(
            "highest", lambda distribution: (distribution.max, distribution.has_known_max)
        )

    def _find_bound(
        self, description: str, get_bound: Callable[[Distribution], tuple[Outcome, bool]]
    ) -> Outcome:
        if not self.distribution.total:
            return None
        self._require_order()
        bound, is_known = get_bound(self.distribution)
        if is_known:
            return bound
        message = f"The {description} possible outcome is not known."
        if type(bound) is not int:  # no stored outcome can confirm it, at any precision
            raise LimitError(message, _UNKNOWN_OUTCOMES_HINT)
        return self._require_known(
            lambda refined: found[0] if (found := get_bound(refined))[1] else None, message
        )

    @property
    def error(self) -> float:
        """A bound on the total error of all the probabilities; 0 if they are exact."""
        missing_weight = self.distribution.missing_weight
        return (
            missing_weight / self.distribution.total or statistics.MIN_POSITIVE_FLOAT
            if missing_weight
            else 0.0
        )

    def same_odds(self, other: DieBase) -> bool:
        """Return whether `other` has the same probabilities, within both errors, and the same known bounds."""
        if not isinstance(other, DieBase):
            raise DiceError(f"`other` must be a die; got {truncate_repr(other)}.")
        a, b = self.distribution, other.distribution
        if not a.total or not b.total:
            return a.total == b.total
        differs_in_min = a.has_known_min and b.has_known_min and a.min != b.min
        if differs_in_min or (a.has_known_max and b.has_known_max and a.max != b.max):
            return False
        distance = sum(
            abs(a.weights.get(outcome, 0) * b.total - b.weights.get(outcome, 0) * a.total)
            for outcome in a.weights.keys() | b.weights.keys()
        )
        return distance <= a.missing_weight * b.total + b.missing_weight * a.total


def _coerce_outcome(value: object) -> Outcome:
    if isinstance(value, float) and value in (inf, -inf):
        return value
    is_collection = isinstance(value, DieBase | slice | list | set | range)
    if is_collection or type(outcome := resolve_value(value)) is Distribution:
        raise DiceError("This needs one outcome.", "For the chance of several, use `chance` or `at_least`.")
    return outcome


def _are_consistent(coarse: Distribution, refined: Distribution) -> bool:
    """Return whether both can be roundings of one distribution, whose probabilities bound theirs from above."""
    refined_weights = refined.weights
    excess = sum(
        max(0, weight * refined.total - refined_weights.get(outcome, 0) * coarse.total)
        for outcome, weight in coarse.iterate_weights()
    )
    return excess <= refined.missing_weight * coarse.total
