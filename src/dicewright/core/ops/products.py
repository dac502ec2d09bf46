"""Products and quotients of two exact dice of integers, without a function call for each pair of outcomes."""

from collections.abc import Iterator
from functools import cache
from itertools import batched
from math import exp2, gcd, log2, prod
from operator import mod

from flint import fmpz, fmpz_mpoly

from ... import limits
from ..budget import get_current_budget
from ..distribution.rational import Ratios
from ..distribution.weights import Distribution
from .convolution import get_sparse_ring

_DENSE_PAIR_THRESHOLD = 200
_SPARSE_PAIR_THRESHOLD = 50_000
_SPARSE_ROW_LENGTH = 50_000
_SPARSE_CHUNK_PAIRS = 4_000_000
_LOGARITHM_SCALE = 2.0**50
_MAX_SPARSE_PRODUCT = 1 << 40  # its logarithm has an error below 2^-44, so rounding recovers it
_MAX_SLOTS_PER_PAIR = 12  # an empty slot costs about a twentieth of a dictionary update
_MAX_SLOT_COUNT = 20_000_000
_PAIRS_PER_SECOND = 1e8


def _check_result_count(a: Distribution, b: Distribution, distinct_percentage: int) -> None:
    """Raise LimitError at once if two runs of consecutive integers must give too many distinct results.

    `distinct_percentage` is a lower bound on the share of the pairs of positive operands with distinct results.
    """
    if a.size * b.size > limits.MAX_OUTCOME_COUNT and all(
        len(die.weights) > die.max - die.min for die in (a, b)
    ):
        sign_count = prod(2 if die.min < 0 < die.max else 1 for die in (a, b))
        get_current_budget().check_allocation(a.size * b.size * distinct_percentage // (100 * sign_count), 0)


def multiply_integers(a: Distribution, b: Distribution) -> Distribution | None:
    """Return the distribution of the product, or None if visiting each pair of outcomes is faster."""
    pair_count = a.size * b.size
    if pair_count < _DENSE_PAIR_THRESHOLD:
        return None
    get_current_budget().check_duration(pair_count, _PAIRS_PER_SECOND)
    _check_result_count(a, b, 15)  # a multiplication table of 10,000 by 10,000 has 23%
    return _multiply_dense(a, b) or (_multiply_sparse(a, b) if pair_count > _SPARSE_PAIR_THRESHOLD else None)


def _multiply_dense(a: Distribution, b: Distribution) -> Distribution | None:
    """Return the distribution of the product, or None if a list with a slot for each product would be too empty.

    The multiples of one outcome by consecutive outcomes of the other die are one strided slice of that list.
    """
    pair_count = a.size * b.size
    corners = [left * right for left in (a.min, a.max) for right in (b.min, b.max)]
    low, slot_count = min(corners), max(corners) - min(corners) + 1
    # The die with the fewest slice elements in all is laid out as the row.
    a, b = min((a, b), (b, a), key=lambda dice: dice[0].size * (dice[1].compute_span() // dice[1].step + 8))
    row_length = b.compute_span() // b.step + 1
    if slot_count > min(_MAX_SLOTS_PER_PAIR * pair_count, _MAX_SLOT_COUNT) or row_length > 3 * b.size:
        return None
    budget, total = get_current_budget(), a.total * b.total
    budget.check_allocation(min(pair_count, slot_count) // 4, total.bit_length())
    row = list(map(int, b.get_polynomial(b.step).coeffs()))
    slots, marks, row_marks = [0] * slot_count, bytearray(slot_count), b"\1" * row_length
    is_uniform, row_low, row_high = len(set(row)) == 1, b.min, b.max
    for index, (factor, weight) in enumerate(a.weights.items()):
        if not factor:
            slots[-low], marks[-low] = slots[-low] + weight * b.total, 1
            continue
        start, stop = factor * row_low - low, factor * row_high - low
        if factor < 0:
            start, stop = stop, start
        multiples = slice(start, stop + 1, abs(factor) * b.step)
        if is_uniform:
            weight *= row[0]
            slots[multiples] = [slot + weight for slot in slots[multiples]]
        else:
            pairs = zip(slots[multiples], row if factor > 0 else reversed(row))
            slots[multiples] = [slot + weight * row_weight for slot, row_weight in pairs]
        marks[multiples] = row_marks
        if row_length > 1000 or not index & 63:
            budget.check()
    # Searching the marks finds the used slots without a step of the interpreter for each empty one.
    outcomes, weights, index = [], [], -1
    while (index := marks.find(1, index + 1)) >= 0:
        if weight := slots[index]:  # a gap in the row leaves a marked 0
            outcomes.append(low + index)
            weights.append(weight)
    budget.check_allocation(len(weights), total.bit_length())
    return Distribution.from_columns(outcomes, weights, total)


def _multiply_sparse(a: Distribution, b: Distribution) -> Distribution | None:
    """Return the distribution of the product as a product of sparse polynomials, or None if an outcome is too large.

    The exponent of an outcome is the sum of the fixed-point logarithms of its prime factors. That is exactly
    additive, so equal products meet in one term, and precise enough to recover the product by rounding.
    """
    if max(-a.min, a.max) * max(-b.min, b.max) >= _MAX_SPARSE_PRODUCT:
        return None
    budget, ring, total = get_current_budget(), get_sparse_ring(), a.total * b.total
    unit = 1 / _LOGARITHM_SCALE

    @cache
    def compute_exponent(magnitude: int) -> int:
        for prime in 2, 3, 5, 7:  # the quotient is usually cached, which saves factoring
            if magnitude > prime and not magnitude % prime:
                return compute_exponent(prime) + compute_exponent(magnitude // prime)
        factors = fmpz(magnitude).factor()
        return sum([round(log2(int(prime)) * _LOGARITHM_SCALE) * power for prime, power in factors])

    def encode_outcomes(die: Distribution, sign: int, chunk_size: int) -> Iterator[fmpz_mpoly]:
        items = [(outcome * sign, weight) for outcome, weight in die.weights.items() if outcome * sign > 0]
        for chunk in batched(items, chunk_size, strict=False):
            budget.check()
            yield ring.from_dict({(compute_exponent(magnitude),): weight for magnitude, weight in chunk})

    def decode_outcomes(sign: int) -> None:
        # flint orders terms by descending exponent.
        polynomial = products.pop(sign)
        outcomes.extend(
            [sign * round(exp2(int(exponent) * unit)) for (exponent,) in polynomial.monoms()[::-sign]]
        )
        weights.extend(map(int, polynomial.coeffs()[::-sign]))

    # Chunks keep each call of flint short, since it cannot be interrupted.
    a, b = (a, b) if len(a.weights) >= len(b.weights) else (b, a)
    rows = {sign: list(encode_outcomes(a, sign, _SPARSE_ROW_LENGTH)) for sign in (1, -1)}
    products = dict.fromkeys((1, -1), ring.constant(0))
    for b_sign in 1, -1:
        for column in encode_outcomes(
            b, b_sign, _SPARSE_CHUNK_PAIRS // min(len(a.weights), _SPARSE_ROW_LENGTH)
        ):
            for a_sign, row in [(sign, row) for sign in rows for row in rows[sign]]:
                earlier_products = products[a_sign * b_sign]
                products[a_sign * b_sign] = (
                    earlier_products + row * column if earlier_products else row * column
                )
                budget.check_allocation(sum(map(len, products.values())), total.bit_length())
    outcomes: list[int] = []
    weights: list[int] = []
    decode_outcomes(-1)
    if zero_weight := total - (a.total - a.weights.get(0, 0)) * (b.total - b.weights.get(0, 0)):
        outcomes.append(0)
        weights.append(zero_weight)
    decode_outcomes(1)
    return Distribution.from_columns(outcomes, weights, total)


def divide_integers(a: Distribution, b: Distribution) -> Distribution:
    """Return the distribution of the exact quotient.

    Fractions are slow to hash and to sort, so each has an integer key: unequal ones differ by at least 1 / `scale`.
    """
    budget, total = get_current_budget(), a.total * b.total
    budget.check_duration(a.size * b.size, _PAIRS_PER_SECOND)
    _check_result_count(a, b, 60)  # 6 / pi^2 of all pairs are coprime
    scale = max(-b.min, b.max) ** 2
    key_weights: dict[int, int] = {}
    key_divisors: dict[int, int] = {}
    scaled_dividends = [(dividend * scale, weight) for dividend, weight in a.weights.items()]
    for index, (divisor, divisor_weight) in enumerate(b.weights.items()):
        for scaled_dividend, weight in scaled_dividends:
            if (key := scaled_dividend // divisor) in key_weights:
                key_weights[key] += weight * divisor_weight
            else:
                key_weights[key], key_divisors[key] = weight * divisor_weight, divisor
        if a.size > 100 or not index & 63:
            budget.check_allocation(len(key_weights), total.bit_length())
    keys, common_factor = sorted(key_weights), gcd(*key_weights.values())
    denominators = [abs(key_divisors[key]) for key in keys]
    # A key is the quotient times `scale`, rounded down, so rounding up recovers the numerator.
    numerators = [-(-key * denominator // scale) for key, denominator in zip(keys, denominators)]
    weights = [key_weights[key] // common_factor for key in keys]
    is_integer = not any(map(mod, numerators, denominators))
    return Distribution.from_columns(
        Ratios(numerators, denominators), weights, total // common_factor, is_integer
    )
