"""The storage of a distribution: integer weights over one total.

Rounding only removes weight. Sums, mixtures and pools are all built from products of weights, so every stored
probability stays at or below the true one, and the weight missing from the total is a proven bound on the error.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate, compress, count
from math import ceil, floor, gcd, inf

from flint import fmpz, fmpz_poly

from ... import limits
from ..budget import Budget, get_current_budget
from ..errors import PrecisionError
from .ordering import Outcome as Outcome
from .ordering import is_number as is_number
from .ordering import sort_outcomes as sort_outcomes
from .rational import normalize_outcome, normalize_weights
from .support import EMPTY_SUPPORT, EXACT, KNOWN_BOUNDS, KNOWN_MAX, KNOWN_MIN, UNKNOWN_SUPPORT, Support

type Groups = Sequence[tuple[Distribution, int]]  # each distinct die of a pool, with its count

SMALL_SIZE_THRESHOLD = 100  # outcomes, up to which a mapping is faster than a polynomial
_INTEGER_TYPES = {int}
# A die with few outcomes keeps up to this precision, which resolves every probability that a float can hold.
# Listing it then needs no recomputation.
_SMALL_DIE_BITS = 1280
_SHORT_WEIGHT_BITS = 128
_FLINT_GCD_BITS = 1500  # beyond this, flint's gcd is faster than Python's


class Distribution:
    """The probability of each outcome of one roll. Immutable, and equal only to itself.

    It is stored as a mapping, as a polynomial whose i-th coefficient is the weight of `low + i * step`, or both.
    A large exact die of numbers may instead start as `columns`: its ascending outcomes, and their weights.
    `support` is None if the weights are exact. Otherwise it contains every possible outcome, with one exception:
    if the outcomes are finitely many and not all integers, it is empty and the rare ones are stored at weight 0.
    """

    __slots__ = (
        "_complete_weights",
        "_cumulative",
        "_missing_weight",
        "_polynomial",
        "_weights",
        "columns",
        "is_integer",
        "low",
        "prefix_query_count",
        "size",
        "step",
        "support",
        "total",
    )

    def __init__(
        self,
        weights: dict[Outcome, int] | None,
        total: int,
        support: Support | None = None,
        is_integer: bool = True,
        polynomial: fmpz_poly | None = None,
        low: int = 0,
        step: int = 0,
    ) -> None:
        """Store the arguments unchecked. `from_weights` and `from_polynomial` establish the invariants."""
        self._weights = weights
        self.columns: tuple[Sequence[Outcome], list[int]] | None = None
        # The number of stored outcomes, including any gaps in a polynomial; 0 for the empty die.
        self.size = len(polynomial or ()) if weights is None else len(weights)
        self.total = total
        self.support = support
        self.is_integer = is_integer
        self._polynomial = polynomial
        self.low = low
        self.step = step
        self._complete_weights: dict[Outcome, int] | None = None
        self._cumulative: tuple[list[Outcome], list[int]] | None = None
        self._missing_weight: int | None = None
        self.prefix_query_count = 0  # see `comparison.compute_prefix_weights`
        if support is not None and support.certainty != EXACT and is_integer and self.size:
            self.support = self._confirm_support(support)

    @staticmethod
    def from_weights(
        weights: Mapping[Outcome, int],
        total: int | None = None,
        support: Support | None = None,
        *,
        may_round: bool = True,
    ) -> Distribution:
        """Return the distribution with these `weights`, in any order. Every key must be a possible outcome.

        A `total` above their sum makes it a rounded one. Then a weight may be 0, and `support` contains any
        possible outcomes that are not keys.
        """
        is_integer = set(map(type, weights)) <= _INTEGER_TYPES
        if not is_integer:
            weights = normalize_weights(weights)
            is_integer = set(map(type, weights)) <= _INTEGER_TYPES
        if len(weights) > limits.MAX_OUTCOME_COUNT:
            get_current_budget().check_allocation(len(weights), 0)
        outcomes = sorted(weights) if is_integer else sort_outcomes(weights)
        stored_weight = sum(weights.values())
        if total is not None and total != stored_weight:
            distribution = _create_rounded(weights, outcomes, total, support or EMPTY_SUPPORT, is_integer)
        elif (divisor := _compute_common_divisor(weights.values(), stored_weight)) > 1:
            reduced_weights = {outcome: weights[outcome] // divisor for outcome in outcomes}
            distribution = Distribution(reduced_weights, stored_weight // divisor, None, is_integer)
        else:
            sorted_weights = {outcome: weights[outcome] for outcome in outcomes}
            distribution = Distribution(sorted_weights, stored_weight, None, is_integer)
        return distribution.round_if_large() if may_round else distribution

    @staticmethod
    def from_polynomial(
        polynomial: fmpz_poly,
        low: int,
        step: int,
        total: int,
        support: Support | None = None,
        *,
        may_round: bool = True,
    ) -> Distribution:
        """Return the distribution of a polynomial. Pass `support` exactly when weight is missing from `total`."""
        if not polynomial[0] and polynomial:
            first_index = next(index for index in range(len(polynomial)) if polynomial[index])
            polynomial, low = polynomial.right_shift(first_index), low + first_index * step
        distribution = Distribution(None, total, support, True, polynomial, low, step)
        return distribution.round_if_large() if may_round else distribution

    @staticmethod
    def from_columns(
        outcomes: Sequence[Outcome], weights: list[int], total: int, is_integer: bool = True
    ) -> Distribution:
        """Return the exact die of ascending numbers `outcomes` with positive `weights`, without hashing them."""
        distribution = Distribution(None, total, None, is_integer)
        distribution.columns, distribution.size = (outcomes, weights), len(weights)
        return distribution.round_if_large()

    @staticmethod
    def constant(outcome: Outcome) -> Distribution:
        """Return the distribution that always shows `outcome`."""
        return (
            Distribution({outcome: 1}, 1) if type(outcome) is int else Distribution.from_weights({outcome: 1})
        )

    @staticmethod
    def uniform(low: int, high: int) -> Distribution:
        """Return the uniform distribution on the integers from `low` to `high`."""
        side_count = high - low + 1
        if side_count <= SMALL_SIZE_THRESHOLD:
            return Distribution(dict.fromkeys(range(low, high + 1), 1), side_count)
        get_current_budget().check_allocation(side_count, 0)
        return Distribution(None, side_count, None, True, fmpz_poly([1] * side_count), low, 1)

    @property
    def weights(self) -> dict[Outcome, int]:
        """The weight of each stored outcome, ascending. Do not modify it."""
        if self._weights is None:
            self._weights = dict(self.iterate_weights())
        return self._weights

    def iterate_weights(self) -> Iterable[tuple[Outcome, int]]:
        """Return the items of `weights` for a single pass, without building the mapping."""
        if self._weights is not None:
            return self._weights.items()
        if self.columns:
            return zip(*self.columns)
        assert self._polynomial is not None
        weights = list(map(int, self._polynomial.coeffs()))
        return compress(zip(count(self.low, self.step), weights), weights)

    @property
    def is_packed(self) -> bool:
        """Whether the polynomial is the faster form to compute with."""
        return self._polynomial is not None and (self._weights is None or self.size > SMALL_SIZE_THRESHOLD)

    def compute_span(self) -> int:
        """Return the highest stored integer outcome minus the lowest, and set `low` and `step`."""
        if self._polynomial is not None:
            return (len(self._polynomial) - 1) * self.step
        weights = self.weights
        low = next(iter(weights))
        if not self.step:
            self.low = low
            self.step = gcd(*[outcome - low for outcome in weights]) or 1
        span: int = next(reversed(weights)) - low
        return span

    def get_polynomial(self, step: int) -> fmpz_poly:
        """Return the weights as a polynomial from `low`. `step` must divide the one that `compute_span` sets."""
        if self._polynomial is None:
            coefficients = [0] * (self.compute_span() // self.step + 1)
            for outcome, weight in self.weights.items():
                coefficients[(outcome - self.low) // self.step] = weight
            self._polynomial = fmpz_poly(coefficients)
        return self._polynomial if step == self.step else self._polynomial.inflate(self.step // step)

    def get_cumulative_weights(self) -> tuple[list[Outcome], list[int]]:
        """Return the stored outcomes and the prefix sums of their weights, starting with 0."""
        if self._cumulative is None:
            weights = self._weights or dict(self.iterate_weights())
            self._cumulative = list(weights), list(accumulate(weights.values(), initial=0))
        return self._cumulative

    @property
    def missing_weight(self) -> int:
        """The weight that rounding removed."""
        if self.support is None:
            return 0
        if self._missing_weight is None:
            stored_weight = (
                sum(self.weights.values()) if self._polynomial is None else int(self._polynomial(1))
            )
            self._missing_weight = self.total - stored_weight
        return self._missing_weight

    def get_stored_bounds(self) -> tuple[Outcome, Outcome]:
        """Return the first and the last stored outcome."""
        if self.columns:
            return self.columns[0][0], self.columns[0][-1]
        if self._weights is None:
            return self.low, self.low + self.compute_span()
        return next(iter(self._weights)), next(reversed(self._weights))

    @property
    def min(self) -> Outcome:
        """The lowest possible outcome, however rare. Unless `has_known_min`, it is only a lower bound."""
        if self.support is not None and self.support.runs:
            return self.support.min
        return self.get_stored_bounds()[0] if self._weights is None else next(iter(self._weights))

    @property
    def max(self) -> Outcome:
        """The highest possible outcome, however rare. Unless `has_known_max`, it is only an upper bound."""
        if self.support is not None and self.support.runs:
            return self.support.max
        return self.get_stored_bounds()[1] if self._weights is None else next(reversed(self._weights))

    @property
    def has_known_min(self) -> bool:
        return self.support is None or bool(self.support.certainty & KNOWN_MIN)

    @property
    def has_known_max(self) -> bool:
        return self.support is None or bool(self.support.certainty & KNOWN_MAX)

    @property
    def has_exact_support(self) -> bool:
        """Whether it is known of every outcome whether it is possible."""
        return self.support is None or self.support.is_exact

    @property
    def is_unbounded(self) -> bool:
        """Whether the possible outcomes cannot be listed, because they are infinitely many or not all known."""
        support = self.support
        return (
            support is not None
            and self._complete_weights is None
            and (not support.is_exact or support.size == inf)
        )

    @property
    def has_few_outcomes(self) -> bool:
        """Whether a die of integers has at most SMALL_SIZE_THRESHOLD possible outcomes, all of them known."""
        if self.support is None or self._complete_weights:
            return len(self._complete_weights or ()) <= SMALL_SIZE_THRESHOLD >= self.size
        return self.support.is_exact and self.support.size <= SMALL_SIZE_THRESHOLD

    @property
    def is_numeric(self) -> bool:
        if self.is_integer or self.columns:
            return True
        return all(
            map(is_number, dict(zip(map(type, self.weights), self.weights)).values())
        )  # one of each type

    def check_membership(self, outcome: Outcome) -> bool | None:
        """Return whether `outcome` is possible, or None if that is not known."""
        support = self.support
        if outcome in self.weights:
            return True
        if support is None:
            return False
        if not is_number(outcome):
            return None if (support.min, support.max, support.certainty) == (-inf, inf, 0) else False
        if support.is_exact:
            return outcome in support
        if (outcome == support.min and self.has_known_min) or (outcome == support.max and self.has_known_max):
            return True
        if self.is_integer and (support.min, support.max, support.certainty) != (-inf, inf, 0):
            return None if outcome in support else False
        return None if support.min <= outcome <= support.max else False

    def get_support(self) -> Support:
        """Return the support of a die of integers, also if its weights are exact."""
        if self.support is not None:
            return self.support
        if self._polynomial is not None and all(self._polynomial.coeffs()):
            return Support.from_range(self.low, self.max, self.step)
        return Support.from_outcomes(self.weights)

    def get_interval(self) -> Support:
        """Return the smallest known interval that contains the outcomes of a die of numbers."""
        return Support.from_bounds(
            self.min, self.max, self.support.certainty if self.support else KNOWN_BOUNDS
        )

    def get_complete_weights(self) -> dict[Outcome, int]:
        """Return `weights` with the outcomes too rare to store at weight 0, unless `is_unbounded`."""
        if self._complete_weights is not None:
            return self._complete_weights
        if self.support is None or not self.is_integer or self.is_unbounded:
            return self.weights
        self._complete_weights = dict.fromkeys(self.support, 0) | self.weights
        return self._complete_weights

    def round_weights(self, bits: int) -> Distribution:
        """Return this distribution over a total of 2^bits, with each weight rounded down."""
        total = 1 << bits
        if self._polynomial is None:
            old_weights = self._complete_weights or self.weights
            weights = dict(zip(old_weights, _rescale_weights(old_weights.values(), self.total, bits)))
            if self._complete_weights and self.support:
                return _create_from_complete_weights(weights, total, self.support)
            return Distribution.from_weights(weights, total, self.support, may_round=False)
        if self.total & (self.total - 1) or self.total < total:
            polynomial = self._polynomial * total // fmpz(self.total)
        else:
            polynomial = self._polynomial // fmpz(self.total >> bits)
        return Distribution.from_polynomial(
            polynomial, self.low, self.step, total, self.get_support(), may_round=False
        )

    def round_if_large(self) -> Distribution:
        """Return this distribution, rounded if that makes it much smaller. Enforces the error bound."""
        bits = self.total.bit_length()
        if self.support is None and bits <= 128:
            return self
        budget = get_current_budget()
        if self.support is None and stays_exact(self.size, bits, budget):
            return self
        precision = budget.bits
        if bits > precision + 64 and self.is_integer and self.has_few_outcomes:
            accurate_bits = bits - self.missing_weight.bit_length()
            precision = max(precision, min(_SMALL_DIE_BITS, accurate_bits + 32))
        distribution = self if self.support and bits <= precision + 64 else self.round_weights(precision)
        if distribution.missing_weight * limits.INVERSE_ERROR_BOUND >= distribution.total:
            raise PrecisionError
        return distribution

    def _confirm_support(self, support: Support) -> Support:
        """Return an inexact `support` with the certainty that the stored integer outcomes add: each is possible."""
        low, high = self.get_stored_bounds()
        certainty = support.certainty | (low == support.min) * KNOWN_MIN | (high == support.max) * KNOWN_MAX
        if support.size <= self.size and support.size == len(self.weights):
            certainty = EXACT
        return support if certainty == support.certainty else support.replace_certainty(certainty)


EMPTY_DISTRIBUTION = Distribution({}, 0)


def _rescale_weights(weights: Iterable[int], total: int, bits: int) -> list[int]:
    """Return lower bounds of `weights`, which are over `total`, as weights over 2^bits."""
    shift = total.bit_length() - 1 - bits
    if shift >= 0 and total.bit_count() == 1:
        return [weight >> shift for weight in weights]
    return [(weight << bits) // total for weight in weights]


def _compute_common_divisor(weights: Collection[int], total: int) -> int:
    if total.bit_length() <= _SHORT_WEIGHT_BITS:
        return gcd(*weights)
    # Only the first step is long, and it is a mere division if the least weight is short.
    least_weight = min(weights)
    if least_weight.bit_length() > _FLINT_GCD_BITS:
        least_weight = int(fmpz(least_weight).gcd(total))
    return gcd(least_weight, *weights)


def _create_from_complete_weights(weights: dict[Outcome, int], total: int, support: Support) -> Distribution:
    """Return the rounded die of integers whose `support` is the keys of the sorted `weights`, which may be 0."""
    distribution = Distribution(dict(compress(weights.items(), weights.values())), total, support)
    distribution._complete_weights = weights
    return distribution


def _create_rounded(
    weights: Mapping[Outcome, int], outcomes: list[Outcome], total: int, support: Support, is_integer: bool
) -> Distribution:
    """Return the rounded distribution whose possible outcomes are the sorted keys `outcomes` and `support`."""
    if is_integer and not support.runs:
        complete_weights = {outcome: weights[outcome] for outcome in outcomes}
        return _create_from_complete_weights(complete_weights, total, Support.from_outcomes(outcomes))
    if len(outcomes) == 1 and (not support.runs or support.min == support.max == outcomes[0]):
        return Distribution.constant(outcomes[0])  # the missing weight has nowhere else to go
    is_interval = not support.is_exact and support.step == 1 and len(support.runs) == 1
    if is_integer and not is_interval:
        support |= Support.from_outcomes(outcomes)
    elif support.is_exact and support.size != inf:
        weights = {**dict.fromkeys(support, 0), **weights}
        outcomes, support = sort_outcomes(weights) if support.runs else outcomes, EMPTY_SUPPORT
    elif not is_integer and not all(map(is_number, outcomes)):
        support = UNKNOWN_SUPPORT
    elif outcomes:
        support = support.get_interval() | Support.from_bounds(outcomes[0], outcomes[-1], KNOWN_BOUNDS)
        low, high = [
            end if type(end) is float else normalize_outcome(end) for end in (support.min, support.max)
        ]
        known_bounds = [end for end, bit in ((low, KNOWN_MIN), (high, KNOWN_MAX)) if support.certainty & bit]
        if is_integer and (fractions := [end for end in known_bounds if type(end) not in (int, float)]):
            return Distribution.from_weights({**dict.fromkeys(fractions, 0), **weights}, total, support)
        if is_integer:
            low, high = (low if low == -inf else floor(low)), (high if high == inf else ceil(high))
        support = Support.from_bounds(low, high, support.certainty)
    if is_integer:
        outcomes = [outcome for outcome in outcomes if weights[outcome]]
    return Distribution({outcome: weights[outcome] for outcome in outcomes}, total, support, is_integer)


def stays_exact(outcome_count: int, total_bits: int, budget: Budget) -> bool:
    """Return whether an exact die of `outcome_count` outcomes and a total of `total_bits` bits is left exact."""
    return (
        budget.exact
        or total_bits <= budget.bits + 64
        or (total_bits <= limits.EXACT_BITS_THRESHOLD and outcome_count < limits.EXACT_OUTCOME_THRESHOLD)
    )
