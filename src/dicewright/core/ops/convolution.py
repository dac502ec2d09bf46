"""Sums of dice. With integer outcomes a sum is a product of polynomials, and NdX is a power."""

import operator
from math import comb, gcd, isqrt, log2

from flint import fmpz_mpoly, fmpz_mpoly_ctx, fmpz_poly

from ... import limits
from ..budget import Budget, get_current_budget
from ..distribution.intervals import multiply_intervals
from ..distribution.support import Support, repeat_operation
from ..distribution.weights import EMPTY_DISTRIBUTION, Distribution, stays_exact
from .pushforward import map_outcomes

ZERO_DISTRIBUTION = Distribution.constant(0)
_UNCHECKED_PRODUCT_BITS = 1 << 18  # a product this small needs no budget
_SQUARING_BITS_PER_TERM = 24
_MAX_PAIRS_PER_SUM = 5


def shift_outcomes(distribution: Distribution, offset: int) -> Distribution:
    """Return a die of integers with `offset` added to each outcome."""
    support = distribution.support and distribution.support.scale_outcomes(1, offset)
    total, step = distribution.total, distribution.step
    if distribution.is_packed:
        polynomial = distribution.get_polynomial(step)
        return Distribution(None, total, support, True, polynomial, distribution.low + offset, step)
    weights = distribution.weights.items()
    return Distribution({outcome + offset: weight for outcome, weight in weights}, total, support)


def scale_outcomes(distribution: Distribution, factor: int) -> Distribution:
    """Return a die of integers with each outcome multiplied by `factor`."""
    if not distribution.size or factor == 1:
        return distribution
    if factor == 0:
        return ZERO_DISTRIBUTION
    support = distribution.support and distribution.support.scale_outcomes(factor)
    total, step = distribution.total, distribution.step
    if distribution.is_packed:
        polynomial, low = distribution.get_polynomial(step), distribution.low
        if factor < 0:
            polynomial, low = fmpz_poly(polynomial.coeffs()[::-1]), low + distribution.compute_span()
        return Distribution(None, total, support, True, polynomial, low * factor, step * abs(factor))
    items = distribution.weights.items() if factor > 0 else reversed(distribution.weights.items())
    return Distribution({outcome * factor: weight for outcome, weight in items}, total, support)


def negate_outcomes(distribution: Distribution) -> Distribution:
    if distribution.is_integer:
        return scale_outcomes(distribution, -1)
    support = None
    if distribution.is_unbounded:
        support = multiply_intervals(distribution.get_interval(), Support.from_outcomes([-1]))
    return map_outcomes(operator.neg, distribution, support=support)


def convolve_distributions(a: Distribution, b: Distribution) -> Distribution:
    """Return the distribution of the sum of one roll of each."""
    if not a.total or not b.total:
        return EMPTY_DISTRIBUTION
    if not (a.is_integer and b.is_integer):
        has_bounds = (a.is_unbounded or b.is_unbounded) and a.is_numeric and b.is_numeric
        return map_outcomes(
            operator.add, a, b, support=a.get_interval() + b.get_interval() if has_bounds else None
        )
    if b.total == 1:
        return shift_outcomes(a, b.min)
    if a.total == 1:
        return shift_outcomes(b, a.min)
    total = a.total * b.total
    span = a.compute_span() + b.compute_span()
    step = gcd(a.step, b.step)
    length = span // step + 1
    support = None if a.support is None and b.support is None else _add_supports(a, b)
    if length > 64 and length > 1.5 * a.size * b.size:
        get_current_budget().check_allocation(a.size * b.size, total.bit_length())
        weights = _sum_pairs(a, b)
        if weights is None and length > 4 * a.size * b.size:
            weights = extract_sparse_weights(
                _create_sparse_polynomial(a) * _create_sparse_polynomial(b), a.low + b.low
            )
        if weights is not None:
            return Distribution.from_weights(weights, total, support)
    if length * (total.bit_length() + 64) > _UNCHECKED_PRODUCT_BITS:
        get_current_budget().check_allocation(length, total.bit_length())
    product = a.get_polynomial(step) * b.get_polynomial(step)
    return Distribution.from_polynomial(product, a.low + b.low, step, total, support)


def _sum_pairs(a: Distribution, b: Distribution) -> dict[int, int] | None:
    """Return the weight of each sum, or None once so many pairs have equal sums that a polynomial is faster."""
    shorter, longer = sorted((a.weights, b.weights), key=len)
    budget = get_current_budget()
    weights: dict[int, int] = {}
    for index, (offset, factor) in enumerate(shorter.items()):
        if index * len(longer) > _MAX_PAIRS_PER_SUM * len(weights):
            return None
        for outcome, weight in longer.items():
            outcome_sum = outcome + offset
            weights[outcome_sum] = weights.get(outcome_sum, 0) + weight * factor
        budget.check()
    return weights


def _add_supports(a: Distribution, b: Distribution) -> Support:
    if a.has_exact_support and b.has_exact_support:
        return a.get_support() + b.get_support()
    return a.get_interval() + b.get_interval()


def compute_convolution_power(distribution: Distribution, count: int) -> Distribution:
    """Return the distribution of the sum of `count` rolls."""
    if count == 1 or not distribution.total:
        return distribution
    if count == 0:
        return ZERO_DISTRIBUTION
    if not distribution.is_integer:
        return repeat_operation(convolve_distributions, distribution, count)
    if distribution.total == 1:
        return Distribution.constant(distribution.min * count)
    budget = get_current_budget()
    if count > limits.MAX_OUTCOME_COUNT**2:
        budget.check_allocation(count, 0)
    degree = distribution.compute_span() // distribution.step
    outcome_count = length = degree * count + 1
    bits = int(log2(distribution.total) * count) + 1
    if degree > 4 * distribution.size:
        # There are no more sums than multisets. The cap keeps `comb` fast and still leaves it huge.
        outcome_count = min(
            length, comb(count + distribution.size - 1, min(count, distribution.size - 1, 1000))
        )
    if distribution.support is not None or not stays_exact(outcome_count, bits, budget):
        if length == outcome_count > limits.MAX_OUTCOME_COUNT:
            _check_rounded_power_allocation(distribution, count, length, budget)
        return repeat_operation(_convolve_and_round, distribution, count)
    if outcome_count * (bits + 64) > _UNCHECKED_PRODUCT_BITS:
        budget.check_allocation(outcome_count, bits)
    total, low = distribution.total**count, distribution.low * count
    if 4 * outcome_count < length:
        return Distribution.from_weights(
            extract_sparse_weights(_create_sparse_polynomial(distribution) ** count, low)
        )
    power = compute_polynomial_power(distribution.get_polynomial(distribution.step), count, bits)
    return Distribution(None, total, None, True, power, low, distribution.step)


def compute_polynomial_power(polynomial: fmpz_poly, exponent: int, result_bits: int) -> fmpz_poly:
    """Return `polynomial ** exponent`, whose coefficients have about `result_bits` bits.

    flint prefers a recurrence that is quadratic in the length, and up to nine times slower on short coefficients.
    """
    if exponent > 4 and result_bits < _SQUARING_BITS_PER_TERM * len(polynomial):
        return repeat_operation(operator.mul, polynomial, exponent)
    return polynomial**exponent


def _convolve_and_round(a: Distribution, b: Distribution) -> Distribution:
    result, bits = convolve_distributions(a, b), get_current_budget().bits
    return result.round_weights(bits) if result.total.bit_length() > bits + 64 else result


def _check_rounded_power_allocation(
    distribution: Distribution, count: int, length: int, budget: Budget
) -> None:
    """Raise LimitError at once for a rounded power that would exceed the limit at its last squaring."""
    stored_weight = first_sum = square_sum = 0
    for outcome, weight in distribution.weights.items():
        index = (outcome - distribution.low) // distribution.step
        stored_weight += weight
        first_sum += weight * index
        square_sum += weight * index * index
    # A bell curve stays above 2^-bits for about sqrt(bits) standard deviations on each side.
    width = 2 * isqrt(budget.bits * count * (square_sum * stored_weight - first_sum**2)) // stored_weight
    budget.check_allocation(min(length, width), budget.bits)


def _create_sparse_polynomial(distribution: Distribution) -> fmpz_mpoly:
    """Return the weights as a polynomial from `low` that stores no gaps. Call `compute_span` first."""
    terms: dict[tuple[int, ...], int] = {
        (outcome - distribution.low,): weight for outcome, weight in distribution.weights.items()
    }
    return get_sparse_ring().from_dict(terms)


def get_sparse_ring() -> fmpz_mpoly_ctx:
    return fmpz_mpoly_ctx.get(("x",))


def extract_sparse_weights(polynomial: fmpz_mpoly, low: int) -> dict[int, int]:
    """Return the weight of each outcome, ascending, where the exponent 0 is the outcome `low`."""
    # flint lists terms by descending exponent, and lists them several times faster than it iterates over them.
    outcomes = [int(exponent) + low for (exponent,) in reversed(polynomial.monoms())]
    return dict(zip(outcomes, map(int, reversed(polynomial.coeffs()))))
