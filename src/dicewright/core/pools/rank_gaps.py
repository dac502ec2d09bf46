"""Rank sums of identical dice that skip the ranks that add nothing: those before the first, or between two ends.

Faces are the exponents of a polynomial. `face_weights` pairs each with its weight, in descending order.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate
from math import comb
from typing import TYPE_CHECKING

from flint import fmpz, fmpz_poly

from ..budget import get_current_budget
from .fixed_point_powers import PowerFunction

if TYPE_CHECKING:
    from .rank_accumulation import LimitedTransitions, RankStep, TransitionFunction
    from .sources import SourceState

type FaceWeights = Sequence[tuple[int, int]]

_FLINT_BITS = 2000


def compute_binomial_cdf(
    max_count: int, die_count: int, pass_weight: int, fail_weight: int, power: PowerFunction
) -> int:
    """Return the weight with which at most `max_count` of `die_count` dice pass, where `max_count < die_count`."""
    if not fail_weight:
        return 0
    # Horner's rule needs no division of weights, and flint multiplies long ones several times faster.
    number_type = fmpz if die_count * fail_weight.bit_length() > _FLINT_BITS else int
    pass_factor, fail_factor = number_type(pass_weight), number_type(fail_weight)
    term = term_sum = number_type(1)
    for count in range(max_count):
        term = term * pass_factor * (die_count - count) // (count + 1)
        term_sum = term_sum * fail_factor + term
        if not count & 255:
            get_current_budget().check()
    rest_count = die_count - max_count
    return int(term_sum * (fail_factor**rest_count if power is pow else power(fail_weight, rest_count)))


def skip_leading_ranks(
    steps: Iterator[RankStep],
    face_weights: FaceWeights,
    die_count: int,
    first_rank: int,
    power: PowerFunction,
) -> Iterator[RankStep]:
    """Yield the `steps` of one group of dice, with the states before `first_rank` merged into the initial state.

    Those states hold no sum yet, so the weight of leaving them has a closed form. The cost then depends on the
    number of ranks that are kept, and hardly on their depth.
    """
    total = sum(weight for _, weight in face_weights)

    def get_transitions(
        get_later_transitions: TransitionFunction,
        weight_above: int,
        weight: int,
        state: SourceState,
        limit: int,
    ) -> LimitedTransitions:
        if state != (die_count,):
            return get_later_transitions(state, limit)
        weight_below = total - weight_above - weight
        finishing_weight = get_cdf(weight_above) - get_cdf(weight_above + weight)
        if not weight_below:
            return [], finishing_weight
        transitions = [(state, 0, 1)]
        # Of `count` dice that show this face or more, at most `first_rank` show more.
        entry_weight, excluded_weight = (
            (weight_above + weight) ** first_rank,
            weight_above ** (first_rank + 1),
        )
        binomial = comb(die_count, first_rank)
        for count in range(first_rank + 1, limit):
            entry_weight = entry_weight * (weight_above + weight) - excluded_weight
            excluded_weight = excluded_weight * weight * count // (count - first_rank)
            binomial = binomial * (die_count - count + 1) // count
            transitions.append(((die_count - count,), count, binomial * entry_weight))
            finishing_weight -= binomial * entry_weight * power(weight_below, die_count - count)
        return transitions, finishing_weight

    @lru_cache(maxsize=2)
    def get_cdf(weight_above: int) -> int:
        return compute_binomial_cdf(first_rank, die_count, weight_above, total - weight_above, power)

    weights = [weight for _, weight in face_weights]
    for (score, get_later_transitions), weight_above, weight in zip(
        steps, accumulate(weights, initial=0), weights
    ):
        yield score, partial(get_transitions, get_later_transitions, weight_above, weight)


def sum_both_ends(
    face_weights: FaceWeights, die_count: int, top_multiplicities: list[int], bottom_multiplicities: list[int]
) -> fmpz_poly:
    """Return the polynomial of a weighted sum of some highest and some lowest ranks, each listed from its end.

    Each end is a signed sum over the cuts between faces, of terms that constrain only the dice beyond the cut.
    For a pair of cuts, all the other dice lie between them, which is one power.
    """
    top_terms = _expand_end(face_weights, top_multiplicities)
    bottom_terms = _expand_end(face_weights[::-1], bottom_multiplicities)
    weights_above = list(accumulate([weight for _, weight in face_weights], initial=0))
    get_power = cache(lambda weight, exponent: fmpz(weight) ** exponent)
    sums = fmpz_poly()
    for top_cut, terms in enumerate(top_terms):
        for top_count, top_term in terms:
            free_count, bottom_sums = die_count - top_count, fmpz_poly()
            for bottom_cut in range(len(face_weights) - top_cut):
                middle_weight = weights_above[-1 - bottom_cut] - weights_above[top_cut]
                for count, term in bottom_terms[bottom_cut]:
                    bottom_sums += term * (
                        get_power(middle_weight, free_count - count) * comb(free_count, count)
                    )
            sums += top_term * comb(die_count, top_count) * bottom_sums
            get_current_budget().check()
    return sums


def _expand_end(face_weights: FaceWeights, multiplicities: list[int]) -> list[list[tuple[int, fmpz_poly]]]:
    """Return, for the cut before each face, the pairs (number of dice before the cut, their polynomial).

    The last rank shows a face if too few dice come before that face, less the rolls with too few before the next.
    """
    offsets = list(accumulate(multiplicities, initial=0))
    prefix_sums = [fmpz_poly([1])] + [fmpz_poly()] * (len(multiplicities) - 1)  # by the number of dice
    terms: list[list[tuple[int, fmpz_poly]]] = []
    previous_face = None
    for face, weight in face_weights:
        terms.append([])
        for count, sums in enumerate(prefix_sums):
            missing_count = offsets[-1] - offsets[count]
            if sums:
                excluded = 0 if previous_face is None else sums.left_shift(previous_face * missing_count)
                terms[-1].append((count, sums.left_shift(face * missing_count) - excluded))
        for count in reversed(range(len(prefix_sums))):
            for earlier_count in range(count):
                factor = comb(count, earlier_count) * weight ** (count - earlier_count)
                shift = face * (offsets[count] - offsets[earlier_count])
                prefix_sums[count] += (prefix_sums[earlier_count] * factor).left_shift(shift)
            get_current_budget().check()
        previous_face = face
    return terms
