"""Probabilities, moments and quantiles. One that rounding could make wrong raises PrecisionError."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from fractions import Fraction
from itertools import batched
from math import ceil, inf, isqrt, sumprod, ulp
from operator import mul
from types import SimpleNamespace

from flint import fmpq

from ... import limits
from ..budget import get_current_budget
from ..errors import DiceError, LimitError, PrecisionError
from .rational import Ratios
from .weights import SMALL_SIZE_THRESHOLD, Distribution, Outcome

MIN_POSITIVE_FLOAT = ulp(0.0)  # represents a probability too small for a float, since 0 would mean impossible
_INVERSE_TOLERANCE = 10**13  # a statistic of a rounded die has a relative error of at most 1 in this
_NEGLIGIBLE_ERROR = Fraction(1, 1 << 1100)  # less than any float


class DivergenceError(LimitError):
    """The rarest outcomes dominate a moment at every precision."""

    def __init__(self, moment_name: str) -> None:
        super().__init__(
            f"The {moment_name} does not converge: the outcomes grow as fast as they become rare.",
            "Bound the die with `clamp` or with the `depth` of `explode`, or use `median`.",
        )
        self.moment_name = moment_name


def compute_probability(distribution: Distribution, outcome: Outcome) -> Fraction:
    """Return the probability of `outcome`. If it is not known to be possible, that is 0 and inconclusive."""
    weight = distribution.weights.get(outcome, 0)
    if distribution.support is not None and not is_precise_weight(distribution, weight):
        if is_possible := distribution.check_membership(outcome):
            raise PrecisionError
        get_current_budget().is_inconclusive |= is_possible is None
    return Fraction(weight, distribution.total or 1)


def get_accuracy_threshold(distribution: Distribution) -> float:
    """Return the least probability of `distribution` that is precise; 0 if every float is."""
    return distribution.missing_weight * _INVERSE_TOLERANCE / (distribution.total or 1)


def is_precise_weight(distribution: Distribution, weight: int) -> bool:
    """Return whether the missing weight of `distribution` is negligible beside `weight`."""
    return weight >= distribution.missing_weight * _INVERSE_TOLERANCE


def get_listed_weights(distribution: Distribution) -> dict[Outcome, int]:
    """Return the weights to display, including the outcomes too rare to store unless they are very many."""
    is_short = (
        distribution.support is not None and distribution.support.size <= limits.EXACT_OUTCOME_THRESHOLD
    )
    return distribution.get_complete_weights() if is_short else distribution.weights


def check_listing_precision(
    distribution: Distribution, max_outcome_count: int = SMALL_SIZE_THRESHOLD
) -> None:
    """Raise PrecisionError if a die of up to `max_outcome_count` outcomes has an inaccurate float probability."""
    if (
        distribution.support is not None
        and not distribution.is_unbounded
        and max(distribution.support.size, distribution.size) <= max_outcome_count
        and not is_precise_weight(distribution, min(distribution.get_complete_weights().values()))
        and Fraction(distribution.missing_weight, distribution.total) > _NEGLIGIBLE_ERROR
    ):
        raise PrecisionError


def compute_float_probabilities(distribution: Distribution) -> dict[Outcome, float]:
    total = distribution.total
    is_exact = distribution.support is None
    weights = distribution.iterate_weights() if is_exact else get_listed_weights(distribution).items()
    return {outcome: weight / total or MIN_POSITIVE_FLOAT for outcome, weight in weights}


def compute_quantile(distribution: Distribution, probability: Fraction) -> Outcome:
    """Return the lowest outcome whose cumulative probability is at least `probability`, strictly from 0 to 1."""
    missing_weight = distribution.missing_weight
    if missing_weight * limits.INVERSE_ERROR_BOUND > min(probability, 1 - probability) * distribution.total:
        raise PrecisionError
    outcomes, cumulative_weights = distribution.get_cumulative_weights()
    # Exact ties are common (half of an exploding d6 is 3 or less), so the missing weight counts toward them.
    return outcomes[
        bisect_left(cumulative_weights, ceil(probability * distribution.total) - missing_weight) - 1
    ]


def compute_mean(distribution: Distribution) -> Fraction:
    mean = _compute_stored_moments(distribution, 1)[0]
    if distribution.support is not None:
        error = _estimate_moment_error(distribution, 1)
        # A mean near 0 from outcomes of both signs is judged against the mean of their absolute values.
        if error * _INVERSE_TOLERANCE > abs(mean):
            absolute_sum = sum([abs(outcome) * weight for outcome, weight in distribution.weights.items()])
            _check_moment_error(distribution, "mean", error, Fraction(absolute_sum, distribution.total))
    return mean


def compute_variance(distribution: Distribution) -> Fraction:
    variance = _compute_stored_moments(distribution, 2)[1]
    if distribution.support is not None:
        _check_moment_error(distribution, "variance", _estimate_moment_error(distribution, 2), variance)
    return variance


def compute_moments(distribution: Distribution) -> tuple[Fraction, Fraction]:
    """Return the mean and the variance, each with an error under 1e-13 of 1 plus its magnitude.

    `compute_mean` and `compute_variance` bound the relative error instead, which can take more bits.
    """
    mean, variance = _compute_stored_moments(distribution, 2)
    if distribution.support is not None:
        for order, name, value in (1, "mean", mean), (2, "variance", variance):
            _check_moment_error(
                distribution, name, _estimate_moment_error(distribution, order), 1 + abs(value)
            )
    return mean, variance


def check_moment_precision(distribution: Distribution) -> None:
    """Raise PrecisionError now, while the request can still retry, if `compute_moments` would."""
    if distribution.support is None or not distribution.is_numeric:
        return
    # The tolerance is never below that of a moment of 0, so most dice pass without their moments.
    if (
        not (distribution.is_integer and distribution.size)
        or _estimate_moment_error(distribution, 2) * _INVERSE_TOLERANCE > 1
    ):
        with suppress(DivergenceError):
            compute_moments(distribution)


def _get_columns(distribution: Distribution) -> tuple[Collection[Outcome], Collection[int]]:
    """Return the stored outcomes, and their weights."""
    return distribution.columns or (distribution.weights, distribution.weights.values())


def _compute_stored_moments(distribution: Distribution, order: int) -> tuple[Fraction, Fraction]:
    """Return the mean of the stored outcomes and, if `order` is 2, their variance."""
    if not distribution.size:
        raise DiceError("A die with no outcomes has no mean.")
    if not distribution.is_integer:
        return _compute_rational_moments(distribution, order)
    if distribution.is_packed:
        polynomial, step, offset = (
            distribution.get_polynomial(distribution.step),
            distribution.step,
            distribution.low,
        )
        derivative = polynomial.derivative()
        stored_weight, first_sum = int(polynomial(1)), int(derivative(1))
        square_sum = first_sum + int(derivative.derivative()(1)) if order == 2 else 0
    else:
        (outcomes, weights), step, offset = _get_columns(distribution), 1, 0
        stored_weight, first_sum = sum(weights), int(sumprod(outcomes, weights))
        square_sum = int(sumprod(map(mul, outcomes, outcomes), weights)) if order == 2 else 0
    mean = Fraction(offset * stored_weight + first_sum * step, stored_weight)
    if order == 1:
        return mean, mean
    return mean, Fraction((square_sum * stored_weight - first_sum**2) * step**2, stored_weight**2)


def _compute_rational_moments(distribution: Distribution, order: int) -> tuple[Fraction, Fraction]:
    if not distribution.is_numeric:
        raise DiceError(
            "Only a die of numbers has a mean.",
            "Turn its outcomes into numbers with `map`, or select one component with `get_marginal`.",
        )
    outcomes, weights = _get_columns(distribution)
    budget, stored_weight = get_current_budget(), sum(weights)
    if not isinstance(outcomes, Ratios):
        outcomes = Ratios([each.numerator for each in outcomes], [each.denominator for each in outcomes])
    moments = []
    for power in range(1, order + 1):
        numerators: defaultdict[int, int] = defaultdict(int)
        for numerator, denominator, weight in zip(outcomes.numerators, outcomes.denominators, weights):
            numerators[denominator] += numerator**power * weight
        terms = [fmpq(numerator, denominator**power) for denominator, numerator in numerators.items()]
        # Adding in a balanced tree keeps the cost near linear in the length of the common denominator.
        while len(terms) > 1:
            terms = [budget.check() or sum(batch, fmpq()) for batch in batched(terms, 4, strict=False)]  # type: ignore[func-returns-value]
        moments.append(terms[0] / stored_weight)
    mean, variance = moments[0], moments[-1] - moments[0] ** 2 if order == 2 else moments[0]
    return _convert_fmpq(mean), _convert_fmpq(variance)


def _convert_fmpq(number: fmpq) -> Fraction:
    # Given a reduced ratio, Fraction skips its gcd, which is quadratic in the length.
    ratio = int(number.numerator), int(number.denominator)
    return Fraction(SimpleNamespace(as_integer_ratio=lambda: ratio))


def _estimate_moment_error(distribution: Distribution, order: int) -> Fraction:
    """Return the missing probability times the range of the outcomes to the power `order`.

    Where the range is infinite, the stored range stands in: the tail of an explosion decays geometrically, so
    its weight lies near the last stored outcome.
    """
    stored_low, stored_high = distribution.get_stored_bounds()
    low, high = distribution.min, distribution.max
    outcome_range = (stored_high if high == inf else high) - (stored_low if low == -inf else low)
    if stored_low == stored_high and not distribution.has_exact_support:
        get_current_budget().is_inconclusive = True
        return Fraction(0)
    if not outcome_range and low != high:  # the other outcomes are too rare to be stored
        outcome_range = 1
    return Fraction(distribution.missing_weight, distribution.total) * outcome_range**order  # type: ignore[no-any-return]


def _check_moment_error(
    distribution: Distribution, moment_name: str, error: Fraction, scale: Fraction
) -> None:
    if error * _INVERSE_TOLERANCE <= scale or error < _NEGLIGIBLE_ERROR:
        return
    is_infinite = distribution.min == -inf or distribution.max == inf
    if is_infinite and distribution.total.bit_length() >= limits.MAX_SEARCH_BITS and error * 1000 > scale:
        raise DivergenceError(moment_name)
    raise PrecisionError


def compute_square_root(variance: Fraction) -> float:
    """Return the square root as a float, also of a fraction that is itself too large for one."""
    scale_bits = max(0, 128 + variance.denominator.bit_length() - variance.numerator.bit_length())
    root = isqrt((variance.numerator << 2 * scale_bits) // variance.denominator)
    return convert_to_float(Fraction(root, 1 << scale_bits))


def convert_to_float(number: Fraction) -> float:
    """Return `number` as a float; infinity if it is too large."""
    try:
        return float(number)
    except OverflowError:
        return inf if number > 0 else -inf
