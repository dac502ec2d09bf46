"""The sum of a pool after its lowest dice are rerolled, by conditioning on the last die that is rerolled."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, reduce
from math import comb, prod

from flint import fmpz_poly

from ..budget import get_current_budget
from ..distribution.weights import Groups, Outcome


def compute_reroll_polynomial(
    groups: Groups,
    trigger_faces: Sequence[Outcome],
    reroll_count: int,
    scores: Mapping[Outcome, int],
    length: int,
) -> tuple[fmpz_poly, int]:
    """Return `length` weights of the sum of `scores`, which are not negative, and their total.

    Up to `reroll_count` of the lowest dice on `trigger_faces` are rerolled. Those faces are visited in ascending
    order, and on each the groups in turn. A state is the number of dice rerolled so far in each group. When no
    reroll is left, the other dice are powers of the faces not yet visited.
    """
    budget = get_current_budget()
    power_length = length + max(scores.values()) * reroll_count  # before the rerolled dice are removed
    # A die that is not rerolled is scaled as if it had been, so that all the terms have one total.
    max_counts = [min(count, reroll_count) for _, count in groups]
    exponents = [count + max_count for (_, count), max_count in zip(groups, max_counts)]
    total_bits = sum([die.total.bit_length() * exponent for (die, _), exponent in zip(groups, exponents)])
    budget.check_allocation(length, total_bits, sum(max_counts))
    total = prod([die.total**exponent for (die, _), exponent in zip(groups, exponents)])
    face_terms = [
        {face: fmpz_poly([weight]).left_shift(scores[face]) for face, weight in die.weights.items()}
        for die, _ in groups
    ]
    # For each group, the polynomial of the whole die, and then that of the faces left after each step.
    unvisited = [[sum(terms.values(), fmpz_poly())] for terms in face_terms]
    get_power = cache(
        lambda index, version, exponent: _compute_power(unvisited[index][version], exponent, power_length)
    )

    def get_kept_sums(index: int, rerolled_count: int) -> fmpz_poly:
        return get_power(index, len(unvisited[index]) - 1, groups[index][1] - rerolled_count)

    def multiply_all(factors: Iterable[fmpz_poly]) -> fmpz_poly:
        return reduce(lambda left, right: left.mul_low(right, length), factors)

    @cache
    def get_finishing_sums(index: int, version: int, free_count: int, limit: int, face: Outcome) -> fmpz_poly:
        """Return the rolls of `free_count` dice with at least `limit` on `face`, without `limit` of those."""
        sums = get_power(index, version - 1, free_count)
        for tied_count in range(min(limit, free_count + 1)):
            weight = comb(free_count, tied_count) * groups[index][0].weights[face] ** tied_count
            sums -= (get_power(index, version, free_count - tied_count) * weight).left_shift(
                scores[face] * tied_count
            )
        return sums.right_shift(scores[face] * limit).truncate(length)

    kept_sums: dict[tuple[int, ...], fmpz_poly] = {}  # by the final state
    layer = {(0,) * len(groups): 1}
    for face in trigger_faces:
        for index, (die, count) in enumerate(groups):
            if (term := face_terms[index].get(face)) is None:
                continue
            unvisited[index].append(unvisited[index][-1] - term)
            next_layer: dict[tuple[int, ...], int] = {}
            for state, weight in layer.items():
                limit, free_count = reroll_count - sum(state), count - state[index]
                for tied_count in range(min(limit, free_count + 1)):
                    key = (*state[:index], state[index] + tied_count, *state[index + 1 :])
                    if unvisited[index][-1] or tied_count == free_count:
                        factor = comb(free_count, tied_count) * die.weights[face] ** tied_count
                        next_layer[key] = next_layer.get(key, 0) + weight * factor
                if sums := get_finishing_sums(index, len(unvisited[index]) - 1, free_count, limit, face):
                    other_sums = [
                        get_kept_sums(other, state[other]) for other in range(len(groups)) if other != index
                    ]
                    sums = multiply_all([sums * weight, *other_sums])
                    key = (*state[:index], state[index] + limit, *state[index + 1 :])
                    kept_sums[key] = kept_sums.get(key, 0) + sums
                budget.check_allocation(len(next_layer), 0)
            layer = next_layer
    for state, weight in layer.items():  # fewer dice trigger than may be rerolled
        kept_sums[state] = multiply_all([fmpz_poly([weight]), *map(get_kept_sums, range(len(groups)), state)])
    result = fmpz_poly()
    for state, sums in kept_sums.items():
        for index, (die, _) in enumerate(groups):
            sums = sums.mul_low(get_power(index, 0, state[index]), length) * die.total ** (
                max_counts[index] - state[index]
            )
        result += sums
        budget.check()
    return result, total


def _compute_power(polynomial: fmpz_poly, exponent: int, length: int) -> fmpz_poly:
    """Return at least `length` terms of the power. flint's full power is the faster where little is cut off."""
    if len(polynomial) * exponent < 2 * length:
        return polynomial**exponent
    return polynomial.pow_trunc(exponent, length)
