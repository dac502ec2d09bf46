"""Sums of the first ranks of any multiset whose generating function is known, by conditioning on the last one.

A face above the threshold has the term y * x^score, and any other face the term 1. Only the powers of y below the
number of ranks matter, so the generating function is a short exact series even if the multiset has no size limit.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import groupby
from math import gcd

from flint import fmpq_poly

from ..budget import get_current_budget
from ..distribution.weights import Distribution, Groups, Outcome

# Of the exponent of each face and a length: that many probabilities of the sum of the exponents.
type SeriesFunction = Callable[[Mapping[Outcome, int], int], fmpq_poly]


def sum_first_ranks(
    compute_series: SeriesFunction, scores: Mapping[Outcome, int], rank_count: int, is_last_only: bool
) -> Distribution:
    """Return the sum of `scores` over `rank_count` ranks in the order of its keys, or else the last of those terms.

    A rank that a roll does not have adds nothing.
    """
    bands = [(score, list(faces)) for score, faces in groupby(scores, scores.__getitem__)]
    min_score, step = min(scores.values()), gcd(*scores.values()) or 1
    low = min(min_score, 0)
    stride = get_series_length(scores.values(), rank_count, is_last_only) // rank_count  # the exponent of y
    term_count = 1 if is_last_only else rank_count
    exponents, sums, series = dict.fromkeys(scores, 0), fmpq_poly(), fmpq_poly([1])
    for score, faces in [*bands, (0, [])]:
        exponents |= dict.fromkeys(faces, stride + (0 if is_last_only else (score - min_score) // step))
        # The rolls with too few faces down to this band are subtracted from those with too few above it.
        next_series = compute_series(exponents, stride * rank_count) if faces and series else fmpq_poly()
        difference, series = series - next_series, next_series
        for count in range(rank_count):
            if term := difference.right_shift(count * stride).truncate(stride):
                min_sum = score if is_last_only else count * min_score + (rank_count - count) * score
                sums += term.left_shift((min_sum - low * term_count) // step)
        get_current_budget().check()
    return Distribution.from_polynomial(sums.numer(), low * term_count, step, int(sums.denom()))


def get_series_length(scores: Collection[int], rank_count: int, is_last_only: bool) -> int:
    """Return the number of terms in each series of `sum_first_ranks`."""
    span = (max(scores) - min(scores)) // (gcd(*scores) or 1)
    return rank_count * (1 if is_last_only else (rank_count - 1) * span + 1)


def compute_explosion_series(
    groups: Groups,
    explosions: Sequence[Sequence[Collection[Outcome]]],
    exponents: Mapping[Outcome, int],
    length: int,
) -> fmpq_poly:
    """Return the series of exact dice after `explosions`, which list the exploding faces of each group, last first."""
    series = fmpq_poly([1])
    for index, (die, count) in enumerate(groups):
        get_current_budget().check_allocation(length, (count + length.bit_length()) * die.total.bit_length())
        terms = {
            face: fmpq_poly([weight], die.total).left_shift(exponents[face]).truncate(length)
            for face, weight in die.weights.items()
        }
        for faces in [explosion[index] for explosion in explosions]:
            # A new die is a geometric run of exploding faces, and then another face.
            ratio = sum([terms[face] for face in faces], fmpq_poly())
            scale = 1 - ratio[0]
            new_die, ratio = (sum(terms.values(), fmpq_poly()) - ratio) / scale, (ratio - ratio[0]) / scale
            while ratio:
                new_die, ratio = new_die + new_die.mul_low(ratio, length), ratio.mul_low(ratio, length)
            terms |= {face: terms[face].mul_low(new_die, length) for face in faces}
        series = series.mul_low(sum(terms.values(), fmpq_poly()).pow_trunc(count, length), length)
    return series
