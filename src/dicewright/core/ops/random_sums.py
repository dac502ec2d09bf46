"""The sum of a random number of rolls: the generating function of the count, evaluated at that of the die.

Halving the range of counts keeps the polynomial products few and balanced. Intermediate results are bare
polynomials, so they are neither reduced nor checked; in a rounded sum each product is rounded down and trimmed.
"""

from bisect import bisect_left
from math import gcd, log2

from flint import fmpz, fmpz_poly

from ... import limits
from ..budget import get_current_budget
from ..distribution.intervals import multiply_intervals
from ..distribution.mixture import mix_distributions
from ..distribution.support import UNKNOWN_SUPPORT, Support
from ..distribution.weights import EMPTY_DISTRIBUTION, Distribution, stays_exact
from .convolution import ZERO_DISTRIBUTION, compute_convolution_power, convolve_distributions, negate_outcomes

type _CountWeights = list[tuple[int, int]]  # nonnegative counts, ascending, with their weights
type _Term = tuple[fmpz_poly, int]  # a polynomial, and the exponent of its first coefficient

_COMPOSITION_THRESHOLD = (
    1 << 15
)  # bits in all the weights of a result, up to which flint composes it directly
_UNCHECKED_LENGTH = 500  # a product this short needs no budget


def sum_random_count(counts: Distribution, die: Distribution) -> Distribution:
    """Roll `counts`, then sum that many rolls of `die`. A negative count negates the sum."""
    if not counts.total or not die.total:
        return EMPTY_DISTRIBUTION
    if _is_cheap_to_compose(counts, die):
        return _compose_polynomials(counts, die)
    weights = counts.get_complete_weights().items()
    branches = [(die, [(count, weight) for count, weight in weights if count >= 0])]
    if negative_weights := [(-count, weight) for count, weight in reversed(weights) if count < 0]:
        branches.append((negate_outcomes(die), negative_weights))
    branches = [branch for branch in branches if branch[1]]
    support = None
    if counts.is_unbounded:
        support = (
            multiply_intervals(counts.get_interval(), die.get_interval())
            if die.is_numeric
            else UNKNOWN_SUPPORT
        )
    if die.is_integer and (result := _sum_dense(branches, counts, support)):
        return result
    components = []
    for signed_die, count_weights in branches:
        sums, weight = _mix_power_range(count_weights, signed_die, {})
        components.append(
            (convolve_distributions(compute_convolution_power(signed_die, count_weights[0][0]), sums), weight)
        )
    return mix_distributions(components, counts.total, support)


def _sum_dense(
    branches: list[tuple[Distribution, _CountWeights]], counts: Distribution, tail_support: Support | None
) -> Distribution | None:
    """Return the sum for dice of integers, or None if one polynomial for it would be mostly gaps."""
    die = branches[0][0]
    die.compute_span()
    step = gcd(die.step, die.low)
    ends = [
        count * face
        for signed_die, count_weights in branches
        for count, _ in (count_weights[0], count_weights[-1])
        for face in signed_die.get_stored_bounds()
    ]
    length = (max(ends) - min(ends)) // step + 1
    min_sum_count = sum(
        [count * (die.size - 1) + 1 for _, count_weights in branches for count, _ in count_weights]
    )
    if length > min(4 * min_sum_count + 64, limits.MAX_OUTCOME_COUNT) or die.size == 1:
        return None
    budget = get_current_budget()
    max_count = max([count_weights[-1][0] for _, count_weights in branches])
    exact_bits = int(log2(die.total) * max_count) + counts.total.bit_length()
    is_exact = counts.support is die.support is None and stays_exact(length, exact_bits, budget)
    if is_exact:
        budget.check_allocation(length, exact_bits)
    result: _Term = fmpz_poly(), 0
    for signed_die, count_weights in branches:
        composer = _Composer(signed_die, step, 0 if is_exact else budget.bits)
        if not is_exact:
            count_weights = [
                (count, (weight << budget.bits) // counts.total) for count, weight in count_weights
            ]
        polynomial, exponent = composer.multiply_by_power(
            composer.sum_range(count_weights), count_weights[0][0]
        )
        result = _add_terms(
            result, (composer.scale_to_count(polynomial, max_count - count_weights[-1][0]), exponent)
        )
    polynomial, low = result[0], result[1] * step
    if is_exact:
        divisor = polynomial.content()
        total = counts.total * die.total**max_count // int(divisor)
        return Distribution.from_polynomial(polynomial // divisor, low, step, total)
    supports = [support for branch in branches for support in _list_power_supports(*branch)]
    support = Support.union([*supports, tail_support] if tail_support else supports)
    return Distribution.from_polynomial(polynomial, low, step, 1 << budget.bits, support)


class _Composer:
    """Powers of `die` as polynomials in units of `step`: exact if `bits` is 0, or else in fixed point."""

    def __init__(self, die: Distribution, step: int, bits: int) -> None:
        die.compute_span()
        self._die_total = fmpz(die.total)
        self._bits = bits
        self._unit = fmpz(1 << bits)
        polynomial = die.get_polynomial(step)
        self._powers = {
            1: (polynomial * self._unit // self._die_total if bits else polynomial, die.low // step)
        }

    def sum_range(self, count_weights: _CountWeights) -> _Term:
        """Return the weighted sum of the powers `count - first count`. If exact, it is scaled to the last count."""
        if len(count_weights) == 1:
            return fmpz_poly([count_weights[0][1]]), 0
        middle = len(count_weights) // 2
        lower, lower_exponent = self.sum_range(count_weights[:middle])
        lower = self.scale_to_count(lower, count_weights[-1][0] - count_weights[middle - 1][0])
        upper = self.sum_range(count_weights[middle:])
        return _add_terms(
            (lower, lower_exponent),
            self.multiply_by_power(upper, count_weights[middle][0] - count_weights[0][0]),
        )

    def scale_to_count(self, polynomial: fmpz_poly, extra_count: int) -> fmpz_poly:
        """Return exact weights over the denominator of `extra_count` more dice."""
        return polynomial if self._bits else polynomial * self._die_total**extra_count

    def multiply_by_power(self, term: _Term, count: int) -> _Term:
        if not count or not term[0]:
            return term
        power = self._get_power(count)
        if (length := len(term[0]) + len(power[0])) > _UNCHECKED_LENGTH:
            get_current_budget().check_allocation(length // 2, self._bits)
        product, exponent = term[0] * power[0], term[1] + power[1]
        if not self._bits:
            return product, exponent
        product //= self._unit
        if product[0]:
            return product, exponent
        zero_count = bisect_left(
            range(len(product)), True, key=lambda index: bool(product.truncate(index + 1))
        )
        return product.right_shift(zero_count), exponent + zero_count

    def _get_power(self, count: int) -> _Term:
        if count not in self._powers:
            half = count // 2
            self._powers[count] = self.multiply_by_power(self._get_power(count - half), half)
        return self._powers[count]


def _add_terms(first: _Term, second: _Term) -> _Term:
    if not first[0] or not second[0]:
        return first if first[0] else second
    (lower, exponent), (upper, upper_exponent) = (first, second) if first[1] <= second[1] else (second, first)
    return lower + upper.left_shift(upper_exponent - exponent), exponent


def _list_power_supports(die: Distribution, count_weights: _CountWeights) -> list[Support]:
    """Return the possible sums of each of the counts of `die`."""
    die_support = die.get_support() if die.has_exact_support else die.get_interval()
    supports, support, previous_count = [], Support.from_outcomes([0]), 0
    for count, _ in count_weights:
        support += die_support.add_repeatedly(count - previous_count)
        supports.append(support)
        previous_count = count
    return supports


def _mix_power_range(
    count_weights: _CountWeights, distribution: Distribution, powers: dict[int, Distribution]
) -> tuple[Distribution, int]:
    """Return the mixture of the sums of `count - first count` rolls over `count_weights`, and its weight.

    This is `_Composer.sum_range` for sparse or non-integer dice. `powers` caches the sums by count.
    """
    if len(count_weights) == 1:
        return ZERO_DISTRIBUTION, count_weights[0][1]
    middle = len(count_weights) // 2
    lower, lower_weight = _mix_power_range(count_weights[:middle], distribution, powers)
    upper, upper_weight = _mix_power_range(count_weights[middle:], distribution, powers)
    gap = count_weights[middle][0] - count_weights[0][0]
    if gap not in powers:
        powers[gap] = compute_convolution_power(distribution, gap)
    upper = convolve_distributions(powers[gap], upper)
    if lower_weight and upper_weight:
        return mix_distributions([(lower, lower_weight), (upper, upper_weight)]), lower_weight + upper_weight
    # Counts too rare to store still determine the possible sums, which takes one unit of missing weight.
    total = 1 << get_current_budget().bits
    stored, rare = (upper, lower) if upper_weight else (lower, upper)
    return mix_distributions([(stored, total - 1), (rare, 0)], total), lower_weight + upper_weight


def _is_cheap_to_compose(counts: Distribution, distribution: Distribution) -> bool:
    if counts.support or distribution.support or not distribution.is_integer or counts.min < 0:
        return False
    bits = counts.max * distribution.total.bit_length() + counts.total.bit_length()
    size = max(counts.max, 1) * max(distribution.max, 1) * bits
    return bool(distribution.min >= 0 and size <= _COMPOSITION_THRESHOLD)


def _compose_polynomials(counts: Distribution, distribution: Distribution) -> Distribution:
    max_count = counts.max
    outer = fmpz_poly(
        [counts.weights.get(n, 0) * distribution.total ** (max_count - n) for n in range(max_count + 1)]
    )
    sums = outer(fmpz_poly([distribution.weights.get(face, 0) for face in range(distribution.max + 1)]))
    return Distribution.from_weights(
        {outcome: int(weight) for outcome, weight in enumerate(sums.coeffs()) if weight}
    )
