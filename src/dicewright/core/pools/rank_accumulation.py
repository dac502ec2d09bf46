"""The dynamic program behind every sum over ranks: visit the faces in order and accumulate the kept ones.

It is parameterised by its steps, which give the transition weights of dice or of any fold source, and by an
accumulator, which represents the weighted sums so far as a polynomial or as a mixture of distributions.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache, partial
from itertools import groupby, product
from math import prod
from operator import length_hint
from typing import Any, NamedTuple

from flint import fmpz, fmpz_poly

from ..budget import get_current_budget
from ..distribution.mixture import mix_distributions
from ..distribution.ordering import sort_outcomes
from ..distribution.weights import Distribution, Groups, Outcome
from ..ops.convolution import convolve_distributions, extract_sparse_weights, get_sparse_ring
from .fixed_point_powers import PowerFunction
from .packing import get_coefficient_width, unpack_coefficients
from .sources import FoldSource, SourceState, get_face_order

# The transitions (next state, count, weight) whose count is below a limit, and the weight of all other rolls.
type LimitedTransitions = tuple[list[tuple[SourceState, int, int]], int]
type TransitionFunction = Callable[[SourceState, int], LimitedTransitions]  # of a state and a limit
type RankStep = tuple[Any, TransitionFunction]  # the score of a face, and the transitions on it
# The score of one or more adjacent faces, and their weight in each group of dice, by the index of the group.
type ScoreBand = tuple[Any, Mapping[int, int]]

_MAX_PACKED_BITS = 1 << 24  # of a polynomial; a longer one saves memory by storing its zeros apart


class Accumulator(NamedTuple):
    """A representation of weighted sums, which must support `+=`."""

    initial_sums: Any
    add_score: Callable[[Any, int, Any, int], Any]  # (sums, weight, score, multiplicity) -> new sums
    normalize: Callable[[Any], Any] = lambda sums: sums  # before the sums of a state are used
    finalize: Callable[[Any], Any] = lambda sums: sums


def create_polynomial_accumulator(is_sparse: bool, length: int, weight_bits: int | None) -> Accumulator:
    """Return the accumulator for scores that are exponents, whose sums are a polynomial of about `length` terms.

    `weight_bits` bounds every coefficient, if none is negative. A short polynomial is then packed in one integer.
    """
    if is_sparse:
        ring = get_sparse_ring()
        return Accumulator(
            ring.constant(1), lambda sums, weight, score, count: sums * ring.term(weight, (score * count,))
        )
    if weight_bits is None or length * weight_bits > _MAX_PACKED_BITS:
        return Accumulator(
            fmpz_poly([1]), lambda sums, weight, score, count: (sums * weight).left_shift(score * count)
        )
    width = get_coefficient_width(1 << weight_bits)

    def unpack_polynomial(sums: Any) -> fmpz_poly:
        weights = unpack_coefficients(int(sums), width)
        return fmpz_poly([weights.get(exponent, 0) for exponent in range(sums.bit_length() // width + 1)])

    return Accumulator(
        fmpz(1),
        lambda sums, weight, score, count: sums * weight << width * score * count,
        finalize=unpack_polynomial,
    )


def extract_weights(sums: Any, low: int, step: int) -> dict[int, int]:
    """Return the nonzero weights of a dense or sparse polynomial whose exponent e stands for `low + e * step`."""
    terms = (
        enumerate(sums.coeffs()) if isinstance(sums, fmpz_poly) else extract_sparse_weights(sums, 0).items()
    )
    return {low + exponent * step: int(weight) for exponent, weight in terms if weight}


def create_mixture_accumulator(zero: Distribution) -> Accumulator:
    """Return the accumulator for scores that are distributions. Its sums are lists of (distribution, weight)."""

    multiples: dict[Distribution, list[Distribution]] = {}

    def add_score(sums: Any, weight: int, score: Distribution, count: int) -> Any:
        ((distribution, previous_weight),) = sums
        score_sums = multiples.setdefault(score, [zero])
        while len(score_sums) <= count:
            score_sums.append(convolve_distributions(score_sums[-1], score))
        get_current_budget().check()
        return [(convolve_distributions(distribution, score_sums[count]), previous_weight * weight)]

    def mix_parts(parts: list[tuple[Distribution, int]]) -> Any:
        return [(mix_distributions(parts), sum(weight for _, weight in parts))]

    return Accumulator([(zero, 1)], add_score, mix_parts)


def accumulate_ranks(
    initial_state: SourceState,
    steps: Iterator[RankStep],
    get_offset: Callable[[int], int],
    rank_count: Any,
    accumulator: Accumulator,
) -> Any:
    """Return the weighted sums of the scores of the first `rank_count` ranks, in the order of `steps`.

    Rank r is added `get_offset(r + 1) - get_offset(r)` times. `rank_count` may be math.inf.
    """
    budget = get_current_budget()
    initial_sums, add_score, normalize, finalize = accumulator
    result = initial_sums * 0
    layer = {(initial_state, 0): initial_sums}
    for score, get_transitions in steps:
        next_layer: dict[tuple[SourceState, int], Any] = {}
        for (state, rank), sums in layer.items():
            sums, offset = normalize(sums), get_offset(rank)
            transitions, finishing_weight = get_transitions(state, rank_count - rank)
            for next_state, count, weight in transitions:
                next_sums = add_score(sums, weight, score, get_offset(rank + count) - offset)
                if (key := (next_state, rank + count)) in next_layer:
                    next_layer[key] += next_sums
                else:
                    next_layer[key] = next_sums
            if finishing_weight:
                result += add_score(sums, finishing_weight, score, get_offset(rank_count) - offset)
            budget.check_allocation(max(length_hint(result), len(next_layer)), 0)
        layer = next_layer
    for sums in layer.values():  # the rolls with fewer ranks
        result += sums
        budget.check()
    return finalize(result)


def create_score_bands(
    group_weights: Sequence[Mapping[Outcome, int]], score: Callable[[Outcome], Any]
) -> list[ScoreBand]:
    """Return the maximal runs of faces with equal scores, in descending order of the faces."""
    bands: list[ScoreBand] = []
    for band_score, faces in groupby(reversed(sort_outcomes(set().union(*group_weights))), score):
        bands.append((band_score, band_weights := dict[int, int]()))
        for face, (index, weights) in product(faces, enumerate(group_weights)):
            if face in weights:
                band_weights[index] = band_weights.get(index, 0) + weights[face]
    return bands


def create_dice_steps(
    groups: Groups, bands: Sequence[ScoreBand], powers: Sequence[PowerFunction]
) -> tuple[SourceState, Iterator[RankStep]]:
    """Return the initial state and the steps of a pool. A state is the number of unassigned dice in each group.

    Each group takes its own step on a band, so that the transition counts add instead of multiplying. Groups
    whose remaining bands are equal are merged, unless their `powers` are in fixed point.
    """
    later_weights = [sum(distribution.weights.values()) for distribution, _ in groups]
    cached_powers = [lru_cache(maxsize=1024)(power) for power in powers]

    def get_transitions(
        index: int, face_weight: int, state: tuple[int, ...], limit: int
    ) -> LimitedTransitions:
        die_count, power, later_weight = state[index], cached_powers[index], later_weights[index]
        finishing_weight = power(later_weight + face_weight, die_count)
        transitions, weight = [], 1
        for count in range(min(limit, die_count + 1)):
            finishing_weight -= weight * power(later_weight, die_count - count)
            if later_weight or count == die_count:
                transitions.append(((*state[:index], die_count - count, *state[index + 1 :]), count, weight))
            weight = weight * face_weight * (die_count - count) // (count + 1)
        other_indices = (other for other in range(len(state)) if other != index)
        other_weights = (powers[other](later_weights[other], state[other]) for other in other_indices)
        return transitions, finishing_weight and finishing_weight * prod(other_weights)

    def merge_group(index: int, target_index: int, state: tuple[int, ...], _: int) -> LimitedTransitions:
        counts = list(state)
        counts[index], counts[target_index] = 0, state[target_index] + state[index]
        return [(tuple(counts), 0, 1)], 0

    def generate_steps() -> Iterator[RankStep]:
        later_bands = [
            {band_index: weights[index] for band_index, (_, weights) in enumerate(bands) if index in weights}
            for index in range(len(groups))
        ]
        can_merge = all(power is pow for power in powers)
        for band_index, (score, weights) in enumerate(bands):
            for index in weights:
                if (
                    can_merge
                    and later_bands[index]
                    and (target := later_bands.index(later_bands[index])) < index
                ):
                    later_bands[index] = {}
                    yield score, partial(merge_group, index, target)
            for index in weights:
                if face_weight := later_bands[index].pop(band_index, 0):
                    later_weights[index] -= face_weight
                    yield score, partial(get_transitions, index, face_weight)

    return tuple([count for _, count in groups]), generate_steps()


def create_source_steps(
    source: FoldSource, scores: Mapping[Outcome, Any], descending: bool
) -> tuple[SourceState, Iterator[RankStep]]:
    """Return the initial state and the steps of a source with one channel."""
    order = get_face_order(source, descending)

    def generate_steps() -> Iterator[RankStep]:
        for index, face in enumerate(order):
            get_remaining_weight = cache(partial(source.get_remaining_weight, index))
            yield scores[face], partial(get_transitions, index, get_remaining_weight)

    def get_transitions(
        index: int, get_remaining_weight: Callable[[SourceState], int], state: SourceState, limit: int
    ) -> LimitedTransitions:
        transitions, finishing_weight = [], 0
        for next_state, (count,), weight in source.get_transitions(index, state):
            if count < limit:
                transitions.append((next_state, count, weight))
            else:
                finishing_weight += weight * get_remaining_weight(next_state)
        return transitions, finishing_weight

    return source.start_traversal(order, descending), generate_steps()
