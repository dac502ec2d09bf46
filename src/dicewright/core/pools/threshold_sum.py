"""The sum of the highest dice of a pool, by conditioning on the threshold: the face of the last kept die."""

from collections.abc import Iterable, Iterator
from itertools import batched
from math import comb, isqrt
from typing import Any

from flint import fmpz, fmpz_poly

from ..budget import get_current_budget
from .fixed_point_powers import FixedPointPowers, PowerFunction

_GUARD_BITS = 16
_MIN_BLOCKED_FACE_COUNT = 32


# A face that the last kept die may show: its exponent, its weight, and for each number of dice above it the weight
# of the other dice.
type _Threshold = tuple[int, int, list[int]]


def sum_highest_identical(powers: FixedPointPowers, kept_count: int) -> tuple[fmpz_poly, int]:
    """Return the polynomial of the sum of the `kept_count` highest dice of one group, and its total weight.

    The dice above the threshold are a power of one polynomial, so each threshold costs one composition.
    On a die with many faces, a block of consecutive thresholds shares one.
    """
    budget = get_current_budget()
    ((distribution, die_count),), (power,) = powers.groups, powers.functions
    polynomial = distribution.get_polynomial(distribution.step)
    # Rounded dice are composed in fixed point, where negligible tails round to zero.
    bits = budget.bits + _GUARD_BITS if distribution.support else 0
    negligible_weight = (distribution.total**kept_count >> bits) // comb(die_count, kept_count) if bits else 0
    weights = list(map(int, polynomial.coeffs()))
    tail_weight = 0
    while (
        negligible_weight
        and weights
        and (tail_weight := tail_weight + weights[-1]) ** kept_count < negligible_weight
    ):
        weights.pop()
    block_length = (
        max(1, 4 * isqrt(len(polynomial)) // kept_count) if len(polynomial) > _MIN_BLOCKED_FACE_COUNT else 1
    )
    sums = fmpz_poly()
    for block in batched(
        _generate_thresholds(weights, die_count, kept_count, power), block_length, strict=False
    ):
        first, last = block[0][0], block[-1][0]
        higher_faces = polynomial.right_shift(last + 1).left_shift(last + 1 - first)
        if bits:
            factors = [
                factor * (1 << bits) // power(distribution.total, die_count - above_count)
                for above_count, factor in enumerate(_merge_thresholds(block))
            ]
            block_sums = _compose_polynomials(factors, higher_faces, distribution.total)
        elif block_length > 1:
            block_sums = _compose_polynomials(_merge_thresholds(block), higher_faces, 1)
        else:
            budget.check_allocation(
                len(higher_faces) * kept_count, powers.total_bits, kept_count.bit_length()
            )
            block_sums = fmpz_poly(block[0][2])(higher_faces)
        sums += block_sums.left_shift(first * kept_count)
    return sums, 1 << bits if bits else powers.total


def _generate_thresholds(
    weights: Iterable[int], die_count: int, kept_count: int, power: PowerFunction
) -> Iterator[_Threshold]:
    """Yield each possible threshold, given the ascending coefficients `weights` of the die's polynomial."""
    dropped_count = die_count - kept_count
    binomials = [comb(die_count, above_count) for above_count in range(kept_count)]
    weight_below = 0
    for exponent, weight in enumerate(weights):
        # Of `dropped_count + tied_count` dice, all show this face or less, and at least `tied_count` show it.
        if weight and (tied_weight := power(weight_below + weight, dropped_count)):
            excluded_weight = power(weight_below, dropped_count + 1)
            factors = [0] * kept_count
            for tied_count in range(1, kept_count + 1):
                tied_weight = tied_weight * (weight_below + weight) - excluded_weight
                excluded_weight = excluded_weight * weight * (dropped_count + tied_count) // tied_count
                factors[-tied_count] = tied_weight * binomials[-tied_count] if tied_weight > 0 else 0
            yield exponent, weight, factors
        weight_below += weight


def _merge_thresholds(block: tuple[_Threshold, ...]) -> list[fmpz_poly]:
    """Return the factors of `block` as one polynomial in the faces above it, by one Taylor shift for each face."""
    first_exponent, _, factors = block[0]
    kept_count = len(factors)
    merged = [fmpz_poly([factor]) for factor in factors]
    for exponent, weight, factors in block[1:]:
        offset = exponent - first_exponent
        for start in range(kept_count):
            for above_count in range(kept_count - 2, start - 1, -1):
                merged[above_count] += (merged[above_count + 1] * weight).left_shift(offset)
        for above_count, factor in enumerate(factors):
            merged[above_count][offset * (kept_count - above_count)] += factor
        get_current_budget().check()
    return merged


def _compose_polynomials(factors: list[fmpz_poly], faces: fmpz_poly, total: int) -> fmpz_poly:
    """Return the sum of `factors[n] * (faces / total) ** n`, rounded down, by Horner's method."""
    excess_bits = total.bit_length() - max(factor.height_bits() for factor in factors) - _GUARD_BITS
    if excess_bits > 0:
        faces, total = faces // fmpz(1 << excess_bits), -(-total >> excess_bits)
    sums = fmpz_poly()
    for factor in reversed(factors):
        sums = (sums * faces // fmpz(total) if total > 1 else sums * faces) + factor
        get_current_budget().check()
    return sums


def sum_highest_mixed(powers: FixedPointPowers, kept_count: int, low: int, step: int) -> fmpz_poly:
    """Return the polynomial of the sum of the `kept_count` highest dice, with face `low + e * step` at exponent e.

    `sums_above[n]` holds the sums of the rolls with exactly n dice above a face; the other kept dice show that
    face. Subtracting the same list for the previous face removes the rolls whose threshold is lower.
    """
    budget = get_current_budget()
    groups = powers.groups
    higher_faces = [
        fmpz_poly(distribution.get_polynomial(step)).left_shift((distribution.low - low) // step)
        for distribution, _ in groups
    ]
    cumulative_weights = [0] * len(groups)
    sums = fmpz_poly()
    previous_sums_above = [sums] * kept_count
    for face in sorted({face for distribution, _ in groups for face in distribution.weights}):
        exponent = (face - low) // step
        sums_above: list[Any] = [1]
        for index, (distribution, die_count) in enumerate(groups):
            if weight := distribution.weights.get(face, 0):
                cumulative_weights[index] += weight
                higher_faces[index][exponent] = 0
            max_above_count = min(die_count, kept_count - 1) if higher_faces[index] else 0
            products: list[Any] = [0] * min(kept_count, len(sums_above) + max_above_count)
            for above_count in range(max_above_count + 1):
                others_weight = powers.functions[index](cumulative_weights[index], die_count - above_count)
                if factor := comb(die_count, above_count) * others_weight:
                    group_sums = higher_faces[index] ** above_count * factor if above_count else factor
                    for earlier_count, earlier_sums in enumerate(sums_above[: kept_count - above_count]):
                        products[earlier_count + above_count] += earlier_sums * group_sums
            sums_above = products
            budget.check()
        sums_above = list(map(fmpz_poly, sums_above + [0] * (kept_count - len(sums_above))))
        for above_count, (current, previous) in enumerate(zip(sums_above, previous_sums_above)):
            sums += (current - previous).left_shift(exponent * (kept_count - above_count))
        previous_sums_above = sums_above
    return sums
