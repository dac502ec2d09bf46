"""Dice with other faces but the same distribution of totals, such as the Sicherman dice.

A die is the polynomial with a power of x for each face, and a sum of dice is their product. A standard die,
1 + x + ... + x^(s-1), is the product of the cyclotomic polynomials of the divisors of s other than 1. These
are irreducible, so every relabelling is another partition of the same factors.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import chain, count, islice, product, repeat
from math import prod
from typing import NamedTuple

from flint import fmpz_poly

from .. import limits
from ..api.usage_errors import explain_wrong_calls
from ..core.budget import get_current_budget, run_request
from ..core.errors import DiceError, LimitError
from ..inputs.text import coerce_text

type Faces = list[int]

# A multiset of factors is packed into an integer, with a bit field for each factor's exponent. The top bit
# of each field is a guard, so that one subtraction shows whether any exponent went below 0.
_FIELD_BITS = limits.MAX_RELABEL_DICE.bit_length() + 1


class _Factor(NamedTuple):
    polynomial: fmpz_poly
    multiplicity: int
    bit_offset: int  # of its field in a packed multiset


@explain_wrong_calls
def relabel(dice: str, *, any_sizes: bool = False) -> list[list[Faces]]:
    """Return every set of dice with the same odds of each total as `dice`, such as "2d6" or "d4+d6".

    The standard set is among them, and each die's lowest face is 1. The dice keep their numbers of faces
    unless `any_sizes` is set.
    """
    die_sizes = _parse_die_sizes(coerce_text(dice))
    return run_request(lambda: _find_relabellings(die_sizes, any_sizes))


def _parse_die_sizes(text: str) -> list[int]:
    """Return the number of sides of each die in the sum `text`, ascending."""
    die_sizes: list[int] = []
    start = 0
    for term in text.split("+"):
        location = text, start, start + len(term)
        match = re.fullmatch(r"(\d{0,99}) ?d ?(\d{1,99})", term.strip().lower().replace("d%", "d100"))
        if not match or not (die_count := int(match[1] or 1)):
            raise DiceError(
                "Only a sum of plain dice can be relabelled.", "Try 2d6, 3d6 or d4+d6."
            ).set_location(*location)
        if len(die_sizes) + die_count > limits.MAX_RELABEL_DICE:
            raise LimitError(f"Up to {limits.MAX_RELABEL_DICE} dice can be relabelled.").set_location(
                *location
            )
        if (sides := int(match[2])) < 2:
            raise DiceError(f"A die needs at least 2 sides, not {sides}.").set_location(*location)
        if sides > limits.MAX_DICE_SET_SIDES:
            raise LimitError(f"A die may have up to {limits.MAX_DICE_SET_SIDES:,} sides.").set_location(
                *location
            )
        die_sizes += [sides] * die_count
        start += len(term) + 1
    return sorted(die_sizes)


def _find_relabellings(die_sizes: list[int], any_sizes: bool) -> list[list[Faces]]:
    if len(die_sizes) == 1:
        return [[list(range(1, die_sizes[0] + 1))]]
    if len(die_sizes) > 3:
        # Each set for half of the dice extends to one for them all, so this detects a far exceeded limit early.
        _find_relabellings(die_sizes[len(die_sizes) // 2 :], any_sizes)
    get_current_budget().activity = "Partitioning the factors"
    orders = Counter(order for sides in die_sizes for order in range(2, sides + 1) if sides % order == 0)
    factors = [
        _Factor(fmpz_poly.cyclotomic(order), orders[order], _FIELD_BITS * index)
        for index, order in enumerate(sorted(orders))
    ]
    valid_dice = _find_valid_dice(factors, None if any_sizes else set(die_sizes))
    side_counts = {multiset: int(polynomial(1)) for multiset, polynomial in valid_dice.items()}
    required_sizes = [0] * len(die_sizes) if any_sizes else die_sizes
    partitions = list(
        islice(_generate_partitions(side_counts, factors, required_sizes), limits.MAX_RELABEL_SETS + 1)
    )
    if len(partitions) > limits.MAX_RELABEL_SETS:
        raise LimitError(
            f"There are more such sets than the limit of {limits.MAX_RELABEL_SETS:,}.", "Use fewer dice."
        )
    use_counts = Counter(multiset for partition in partitions for multiset in partition)
    if (
        sum(side_counts[multiset] * use_count for multiset, use_count in use_counts.items())
        > limits.MAX_RELABEL_FACES
    ):
        raise LimitError(
            f"These sets have more faces than the limit of {limits.MAX_RELABEL_FACES:,}.", "Use fewer dice."
        )
    faces = {multiset: _list_faces(valid_dice[multiset]) for multiset in use_counts}
    return sorted(
        sorted((faces[multiset].copy() for multiset in partition), key=lambda die: (len(die), die))
        for partition in partitions
    )


def _find_valid_dice(factors: list[_Factor], die_sizes: set[int] | None) -> dict[int, fmpz_poly]:
    """Return the product of each packed multiset of `factors` that has no negative coefficient.

    Its number of faces must be in `die_sizes` or, if that is None, above 1.
    """
    # A factor whose value at 1 is 1 does not change the number of faces, so it may be part of any die.
    sizing_factors = [factor for factor in factors if factor.polynomial(1) > 1]
    neutral_factors = [factor for factor in factors if factor.polynomial(1) == 1]
    max_count = limits.MAX_FACTOR_COMBINATIONS // prod(factor.multiplicity + 1 for factor in neutral_factors)
    sizing_exponents = list(islice(_generate_sizing_exponents(sizing_factors, die_sizes), max_count + 1))
    if len(sizing_exponents) > max_count:
        raise LimitError(
            f"These dice have more combinations of factors than the limit of {limits.MAX_FACTOR_COMBINATIONS:,}.",
            "Use fewer dice, or dice whose number of sides has fewer divisors.",
        )
    # A factor does not change the coefficients below its own lowest positive power. In this order, a negative
    # coefficient of a low power is final before the later factors are tried.
    neutral_factors.sort(key=_find_lowest_power)
    final_lengths = list(map(_find_lowest_power, neutral_factors))
    check_budget = get_current_budget().check
    valid_dice = {}
    powers = [
        [factor.polynomial**exponent for exponent in range(factor.multiplicity + 1)]
        for factor in neutral_factors
    ]
    prefix_length = max(final_lengths, default=1)

    def extend_product(multiset: int, polynomial: fmpz_poly, cofactor: fmpz_poly, index: int) -> None:
        """`cofactor` has the low terms of the product of the other dice, which cannot be negative either."""
        if index == len(neutral_factors):
            if not _has_negative_coefficient(polynomial):
                valid_dice[multiset] = polynomial
            return
        if _has_negative_coefficient(polynomial.truncate(final_lengths[index])):
            return
        check_budget()
        cofactor_length = final_lengths[min(index + 1, len(final_lengths) - 1)]
        for exponent, power in enumerate(powers[index]):
            next_cofactor = cofactor.mul_low(powers[index][-1 - exponent], prefix_length)
            if not _has_negative_coefficient(next_cofactor.truncate(cofactor_length)):
                next_multiset = multiset + (exponent << neutral_factors[index].bit_offset)
                extend_product(
                    next_multiset, polynomial * power if exponent else polynomial, next_cofactor, index + 1
                )

    for exponents in sizing_exponents:
        check_budget()
        multiset, polynomial, cofactor = 0, fmpz_poly([1]), fmpz_poly([1])
        for factor, exponent in zip(sizing_factors, exponents):
            multiset += exponent << factor.bit_offset
            polynomial *= factor.polynomial**exponent
            cofactor *= factor.polynomial.pow_trunc(factor.multiplicity - exponent, prefix_length)
        extend_product(multiset, polynomial, cofactor, 0)
    return valid_dice


def _has_negative_coefficient(polynomial: fmpz_poly) -> bool:
    return polynomial.height_bits(signed=True) < 0


def _find_lowest_power(factor: _Factor) -> int:
    """Return the lowest positive power of x that has a nonzero coefficient in `factor`."""
    return next(power for power in range(1, len(factor.polynomial)) if factor.polynomial[power])


def _generate_sizing_exponents(
    factors: list[_Factor], die_sizes: set[int] | None
) -> Iterator[tuple[int, ...]]:
    """Yield the exponents of `factors` that give a number of faces in `die_sizes`, or above 1 if it is None."""
    if die_sizes is None:
        return islice(product(*(range(factor.multiplicity + 1) for factor in factors)), 1, None)
    prefixes: list[tuple[tuple[int, ...], int]] = [
        ((), size) for size in die_sizes
    ]  # with the size's cofactor
    for factor in factors:
        prime = int(factor.polynomial(1))
        prefixes = [
            ((*exponents, exponent), cofactor // prime**exponent)
            for exponents, cofactor in prefixes
            for exponent in range(min(factor.multiplicity, cofactor.bit_length()) + 1)
            if cofactor % prime**exponent == 0
        ]
    return (exponents for exponents, cofactor in prefixes if cofactor == 1)


def _generate_partitions(
    side_counts: dict[int, int], factors: list[_Factor], die_sizes: list[int]
) -> Iterator[tuple[int, ...]]:
    """Yield once each partition of `factors` into keys of `side_counts` of `die_sizes`; 0 allows any size."""
    guard_bits = sum(1 << factor.bit_offset + _FIELD_BITS - 1 for factor in factors)
    multisets_by_size = {
        size: sorted(multiset for multiset, side_count in side_counts.items() if size in (0, side_count))
        for size in set(die_sizes)
    }
    infeasible_states: set[tuple[int, int, int]] = set()
    check_budget = get_current_budget().check

    def generate_suffixes(die_index: int, remaining: int, multisets: list[int]) -> Iterator[tuple[int, ...]]:
        """Dice of one size take their multisets in descending order, here from the ascending `multisets`."""
        if not multisets or (state := (die_index, remaining, multisets[-1])) in infeasible_states:
            return
        check_budget()
        size, next_size = die_sizes[die_index : die_index + 2]
        min_multiset = -(-remaining // (len(die_sizes) - die_index)) if size == die_sizes[-1] else 0
        is_feasible = False
        if die_index == len(die_sizes) - 2:
            for multiset in multisets[bisect_left(multisets, min_multiset) :]:
                if remaining - multiset in side_counts:
                    is_feasible = True
                    yield multiset, remaining - multiset
        else:
            guarded = remaining + guard_bits
            subsets = [multiset for multiset in multisets if guarded - multiset & guard_bits == guard_bits]
            for index in reversed(range(bisect_left(subsets, min_multiset), len(subsets))):
                next_multisets = subsets[: index + 1] if next_size == size else multisets_by_size[next_size]
                for suffix in generate_suffixes(die_index + 1, remaining - subsets[index], next_multisets):
                    is_feasible = True
                    yield subsets[index], *suffix
        if not is_feasible:
            infeasible_states.add(state)

    all_factors = sum(factor.multiplicity << factor.bit_offset for factor in factors)
    return generate_suffixes(0, all_factors, multisets_by_size[die_sizes[0]])


def _list_faces(polynomial: fmpz_poly) -> Faces:
    return list(chain.from_iterable(map(repeat, count(1), map(int, polynomial.coeffs()))))
