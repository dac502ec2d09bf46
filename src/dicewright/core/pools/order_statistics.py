"""Order statistics of a pool of integer dice, and their sums, without enumeration. Rank 0 is the highest die."""

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import accumulate, pairwise, repeat
from math import comb, gcd, prod
from operator import and_, sub
from typing import Any

from flint import fmpz_poly

from ... import limits
from ..budget import format_count, get_current_budget
from ..distribution.support import Support
from ..distribution.weights import Distribution, Groups, Outcome
from ..errors import LimitError
from ..ops.convolution import ZERO_DISTRIBUTION, negate_outcomes, scale_outcomes
from ..ops.sums import sum_groups
from .fixed_point_powers import GUARD_BITS, FixedPointPowers, PowerFunction, round_weights_down
from .rank_gaps import compute_binomial_cdf, skip_leading_ranks, sum_both_ends
from .threshold_sum import sum_highest_identical, sum_highest_mixed

type RankMultiplicities = Mapping[int, int]  # how many times each rank is added; at least once

_MAX_DEPTH_RATIO = 8  # of the ranks to visit from one end to those from the other


def sum_ranks(groups: Groups, start: int, stop: int) -> Distribution:
    """Return the sum of ranks `start` to `stop - 1` of the dice in `groups`. Missing ranks add nothing."""
    groups = merge_groups(groups)
    die_count = sum([count for _, count in groups])
    start, stop = max(start, 0), min(stop, die_count)
    if stop <= start:
        return ZERO_DISTRIBUTION
    if stop - start == die_count or not all(distribution.total for distribution, _ in groups):
        return sum_groups(groups)
    if len(groups) == 1 == groups[0][0].total:
        return scale_outcomes(groups[0][0], stop - start)
    if _is_ascending_cheaper(groups, start, stop, die_count):
        return negate_outcomes(sum_ranks(_negate_groups(groups), die_count - stop, die_count - start))
    if stop - start == 1:
        return _compute_order_statistic(groups, start)
    layout = _PolynomialLayout(groups, stop, stop - start)
    multiplicities, powers = dict.fromkeys(range(start, stop), 1), layout.powers
    if start == 0 and not layout.is_sparse:
        if len(groups) == 1:
            return layout.decode_sums(*sum_highest_identical(powers, stop), multiplicities)
        if powers.is_rounded or not _are_nested(groups):
            return layout.decode_sums(
                sum_highest_mixed(powers, stop, layout.low, layout.step), powers.total, multiplicities
            )
    return layout.decode_sums(_sum_ranks_by_face(multiplicities, layout), powers.total, multiplicities)


def sum_weighted_ranks(groups: Groups, multiplicities: RankMultiplicities) -> Distribution:
    """Return the sum over the ranks of the dice in `groups` of the face at each rank times its multiplicity."""
    if not multiplicities:
        return ZERO_DISTRIBUTION
    first_rank, last_rank = min(multiplicities), max(multiplicities)
    if last_rank - first_rank + 1 == len(multiplicities) and len(set(multiplicities.values())) == 1:
        return scale_outcomes(sum_ranks(groups, first_rank, last_rank + 1), multiplicities[first_rank])
    if len(groups) == 1 >= groups[0][0].total:
        return scale_outcomes(groups[0][0], sum(multiplicities.values()))
    lowest_rank = sum(count for _, count in groups) - 1
    if first_rank > lowest_rank - last_rank:
        reflected = {lowest_rank - rank: multiplicity for rank, multiplicity in multiplicities.items()}
        return negate_outcomes(sum_weighted_ranks(_negate_groups(groups), reflected))
    layout = _PolynomialLayout(groups, last_rank + 1, sum(multiplicities.values()))
    return layout.decode_sums(_sum_ranks_by_face(multiplicities, layout), layout.powers.total, multiplicities)


def _negate_groups(groups: Groups) -> Groups:
    return [(negate_outcomes(distribution), count) for distribution, count in groups]


def _is_ascending_cheaper(groups: Groups, start: int, stop: int, die_count: int) -> bool:
    """Return whether to visit the faces from the lowest up.

    Groups merge when their remaining faces are equal, so ending where the dice agree is worth some more ranks.
    """
    depths = stop, die_count - start
    if not start or stop == die_count or stop - start == 1 or max(depths) > _MAX_DEPTH_RATIO * min(depths):
        return depths[0] > depths[1]
    minima, maxima = zip(*[(distribution.min, distribution.max) for distribution, _ in groups])
    return (len(set(minima)), start) > (len(set(maxima)), die_count - stop)


def _are_nested(groups: Groups) -> bool:
    """Return whether each die is the lowest faces of the largest, as a d6 is of a d8."""
    *others, largest = sorted([list(distribution.weights.items()) for distribution, _ in groups], key=len)
    return all(faces == largest[: len(faces)] for faces in others)


def merge_groups(groups: Groups) -> list[tuple[Distribution, int]]:
    """Return the same pool with equal dice in one group, and without empty groups."""
    if len(groups) == 1 and groups[0][1]:
        return list(groups)
    merged: dict[object, tuple[Distribution, int]] = {}
    for distribution, count in groups:
        if count:
            key = distribution if distribution.support else tuple(distribution.weights.items())
            merged[key] = distribution, count + merged.get(key, (distribution, 0))[1]
    return list(merged.values())


def _compute_order_statistic(groups: Groups, rank: int) -> Distribution:
    """Return the face at `rank`. It is below a face if at most `rank` dice show that face or a higher one."""
    budget = get_current_budget()
    faces = sorted({face for distribution, _ in groups for face in distribution.weights}, reverse=True)
    powers = FixedPointPowers(groups, rank + 1, len(faces))
    _check_rank_allocation(len(faces), rank, powers.total_bits)
    negligible_weight = powers.total >> budget.bits + GUARD_BITS if powers.is_rounded else 0
    # For each group: its whole weight, and then the weight below each face.
    columns = [
        list(accumulate(map(die.weights.get, faces, repeat(0)), sub, initial=sum(die.weights.values())))
        for die, _ in groups
    ]
    cumulative_weights = _generate_rank_cdf(columns, rank, powers)
    weights: dict[Outcome, int] = {}
    for face, (at_most_weight, below_weight) in zip(faces, pairwise(cumulative_weights)):
        if at_most_weight <= negligible_weight:
            break
        if at_most_weight != below_weight:
            weights[face] = at_most_weight - below_weight
        budget.check()
    support = _derive_support(groups, {rank: 1})
    if support and not powers.is_rounded and faces[0] - faces[-1] < 2 * len(faces):
        # A polynomial is rounded without merging its outcomes into the support.
        sums = fmpz_poly(list(map(weights.get, range(faces[-1], faces[0] + 1), repeat(0))))
        return Distribution.from_polynomial(sums, faces[-1], 1, powers.total, support)
    return _create_distribution(weights, powers.total, {rank: 1}, powers)


def _generate_rank_cdf(columns: list[list[int]], rank: int, powers: FixedPointPowers) -> Iterator[int]:
    """Yield, for each row of `columns`, the weight with which at most `rank` dice are outside those weights."""
    counts = [count for _, count in powers.groups]
    if not rank:
        factors = [
            map(power, column, repeat(count))
            for power, column, count in zip(powers.functions, columns, counts)
        ]
        yield from map(prod, zip(*factors))
        return
    for row in zip(*columns):
        binomials = list(
            zip(counts, [column[0] - weight for column, weight in zip(columns, row)], row, powers.functions)
        )
        yield (
            compute_binomial_cdf(rank, *binomials[0])
            if len(row) == 1
            else _compute_mixed_cdf(rank, binomials)
        )


def _compute_mixed_cdf(max_count: int, binomials: Sequence[tuple[int, int, int, PowerFunction]]) -> int:
    """Return the weight of at most `max_count` passing dice, in groups (count, pass weight, fail weight, power)."""
    series = fmpz_poly([1])
    for count, pass_weight, fail_weight, power in binomials:
        if power is pow:
            factor = fmpz_poly([fail_weight, pass_weight]).pow_trunc(count, max_count + 1)
        else:
            factor = fmpz_poly(
                [
                    comb(count, n) * pass_weight**n * power(fail_weight, count - n)
                    for n in range(max_count + 1)
                ]
            )
        series = series.mul_low(factor, max_count + 1)
    return int(series(1))


class _PolynomialLayout:
    """The encoding of sums of `term_count` faces from the top `rank_count` ranks as a polynomial.

    The face `low + e * step` has the exponent e. The constructor raises LimitError if the sums are too large.
    """

    def __init__(self, groups: Groups, rank_count: int, term_count: int) -> None:
        high = max(distribution.compute_span() + distribution.low for distribution, _ in groups)
        self.low = min(distribution.low for distribution, _ in groups)
        step = gcd(*[gcd(distribution.step, distribution.low - self.low) for distribution, _ in groups])
        span = (high - self.low) // step
        self.is_sparse = is_sparse_sum(span, sum(distribution.size for distribution, _ in groups), term_count)
        self.step, self.length = (1, term_count) if self.is_sparse else (step, span * term_count + 1)
        self.powers = FixedPointPowers(groups, rank_count, self.length)
        _check_rank_allocation(self.length, rank_count, self.powers.total_bits)

    def decode_sums(self, sums: Any, total: int, multiplicities: RankMultiplicities) -> Distribution:
        """Return the distribution that the polynomial `sums` encodes."""
        low, powers = self.low * sum(multiplicities.values()), self.powers
        if self.is_sparse or powers.is_rounded:
            from .rank_accumulation import extract_weights

            return _create_distribution(extract_weights(sums, low, self.step), total, multiplicities, powers)
        return Distribution.from_polynomial(
            sums, low, self.step, total, _derive_support(powers.groups, multiplicities)
        )


def _sum_ranks_by_face(multiplicities: RankMultiplicities, layout: _PolynomialLayout) -> Any:
    """Return the polynomial of a weighted sum of ranks, by dynamic programming over the descending faces."""
    # Imported here because the common queries, one rank or the highest few, do not need it.
    from .rank_accumulation import (
        accumulate_ranks,
        create_dice_steps,
        create_polynomial_accumulator,
        create_score_bands,
    )

    groups, powers = layout.powers.groups, layout.powers
    bands = create_score_bands(
        [die.weights for die, _ in groups], lambda face: (face - layout.low) // layout.step
    )
    factors = [multiplicities.get(rank, 0) for rank in range(max(multiplicities) + 1)]
    state, steps = create_dice_steps(groups, bands, powers.functions)
    if len(groups) == 1:
        die_count, face_weights = groups[0][1], [(face, weights[0]) for face, weights in bands]
        end_ranks = _find_end_ranks(sorted(multiplicities), die_count, len(bands))
        if end_ranks and not (layout.is_sparse or powers.is_rounded):
            bottom_factors = [
                multiplicities.get(rank, 0) for rank in reversed(range(end_ranks[1], die_count))
            ]
            return sum_both_ends(face_weights, die_count, factors[: end_ranks[0] + 1], bottom_factors)
        if first_rank := min(multiplicities):
            steps = skip_leading_ranks(steps, face_weights, die_count, first_rank, powers.functions[0])
    weight_bits = None if powers.is_rounded else powers.total.bit_length()
    accumulator = create_polynomial_accumulator(layout.is_sparse, layout.length, weight_bits)
    return accumulate_ranks(
        state, steps, list(accumulate(factors, initial=0)).__getitem__, len(factors), accumulator
    )


def _find_end_ranks(ranks: list[int], die_count: int, face_count: int) -> tuple[int, int] | None:
    """Return the two `ranks` around the gap at which `sum_both_ends` is cheaper than visiting it, if there is one."""
    term_count, top_rank, bottom_rank = min(
        (face_count * (top + 1) * (die_count - bottom), top, bottom) for top, bottom in pairwise(ranks)
    )
    return (top_rank, bottom_rank) if term_count < (ranks[-1] - ranks[0] + 1) ** 2 else None


def _create_distribution(
    weights: dict[int, int], total: int, multiplicities: RankMultiplicities, powers: FixedPointPowers
) -> Distribution:
    """Return the distribution of `weights`, with the support that rounding would otherwise lose."""
    if not powers.is_rounded:
        return Distribution.from_weights(weights, total, _derive_support(powers.groups, multiplicities))
    # Dice of one group beyond the last rank add no new sums, so a smaller pool has the same support.
    small_groups = [
        (distribution, min(count, max(multiplicities) + 1)) for distribution, count in powers.groups
    ]
    small_result = sum_weighted_ranks(small_groups, multiplicities)
    if small_result.total == 1:
        return small_result
    weights, total = round_weights_down(weights, total)
    weights = {outcome: weight for outcome, weight in weights.items() if weight}
    return Distribution.from_weights(weights, total, small_result.get_support())


def _derive_support(groups: Groups, multiplicities: RankMultiplicities) -> Support | None:
    """Return a superset of the possible sums of rounded dice, with the true extremes; None for exact dice."""
    if not any(distribution.support for distribution, _ in groups):
        return None
    extremes = []
    for roll in (
        sorted([(distribution.min, count) for distribution, count in groups], reverse=True),
        sorted([(distribution.max, count) for distribution, count in groups], reverse=True),
    ):
        stops = list(accumulate(count for _, count in roll))
        extremes.append(sum(roll[bisect(stops, rank)][0] * factor for rank, factor in multiplicities.items()))
    divisor = gcd(*multiplicities.values())
    faces = Support.union([distribution.get_support() for distribution, _ in groups])
    sums = faces.add_repeatedly(sum(multiplicities.values()) // divisor)
    sums = sums.scale_outcomes(divisor).clip_outcomes(*extremes)
    # Like dice reach every sum of equally weighted ranks. Otherwise, only the extremes are sure.
    is_exact = faces.is_exact and len(groups) == len(set(multiplicities.values())) == 1
    if is_exact or not any(distribution.is_unbounded for distribution, _ in groups):
        return sums
    return sums.replace_certainty(reduce(and_, [die.get_interval().certainty for die, _ in groups]))


def _check_rank_allocation(outcome_count: int, rank_count: int, weight_bits: int) -> None:
    """Raise LimitError if `outcome_count` or `rank_count` weights of `weight_bits` bits exceed the limit."""
    if rank_count > outcome_count and (bit_count := rank_count * weight_bits) > limits.MAX_DIE_BITS:
        raise LimitError(
            f"Evaluating {format_count(rank_count)} ranks requires {format_count(bit_count)} bits; "
            f"the limit is {limits.MAX_DIE_BITS:,}.",
            "Reduce the number of dice.",
        )
    get_current_budget().check_allocation(outcome_count, weight_bits)


def is_sparse_sum(span: int, face_count: int, term_count: int) -> bool:
    """Return whether sums of `term_count` of `face_count` faces, over `span` exponents, are mostly gaps."""
    return span > 16 * face_count and span * term_count > 16 * comb(
        face_count + term_count, min(face_count, term_count, 64)
    )
