"""Patterns in the faces of one pool or hand: sorted rolls, matching sets and straights."""

from collections import Counter
from math import comb, factorial
from operator import itemgetter, mul
from typing import Any

from flint import fmpq_poly, fmpz_poly

from ..budget import get_current_budget
from ..distribution.weights import Distribution, Outcome
from ..errors import DiceError
from ..ops.pushforward import OutcomeWeights, map_outcomes
from .enumeration import enumerate_rolls
from .fold import Done, fold_source
from .sources import DealSource, FoldSource, get_single_group

_MAX_STRAIGHT_DEGREE = 2000  # the total weight of a die or deck, for straights by inclusion-exclusion
_FREE_TUPLE_LENGTH = 16  # faces in a roll that the budget counts as one ordinary outcome


def compute_sorted_rolls(source: FoldSource, kept_count: Any) -> Distribution:
    """Return the distribution of the `kept_count` highest faces, as a tuple in descending order.

    `kept_count` may be math.inf.
    """
    if group := get_single_group(source):
        weights, size = group
        is_hand = isinstance(source, DealSource)
        # A lower bound for a hand, which counts only the rolls of distinct cards.
        choice_count = max(0, len(weights) - size + kept_count if is_hand else len(weights) + kept_count - 1)
        roll_count = comb(choice_count, min(kept_count, max(choice_count - kept_count, 0), 100))
        get_current_budget().check_allocation(roll_count, 64 * max(0, kept_count - _FREE_TUPLE_LENGTH))
        if not is_hand and kept_count == size:
            die = Distribution.from_weights(weights, may_round=False)
            return Distribution.from_weights(dict(zip(*enumerate_rolls(die, size, descending=True))))

    def append_faces(roll: tuple[Outcome, ...], face: Outcome, count: int) -> Any:
        roll += (face,) * count
        return roll if len(roll) < kept_count else Done(roll[:kept_count])

    return fold_source(append_faces, (), source)


def compute_set_widths(source: FoldSource, min_width: int) -> Distribution:
    """Return the distribution of the widths of the sets of at least `min_width` equal faces, widest first."""
    if (group := get_single_group(source)) and len(distinct_weights := set(group[0].values())) == 1:
        copy_count = distinct_weights.pop() if isinstance(source, DealSource) else None
        return _compute_uniform_set_widths(len(group[0]), group[1], min_width, copy_count)

    def insert_width(widths: tuple[int, ...], _: Outcome, count: int) -> tuple[int, ...]:
        return tuple(sorted((*widths, count), reverse=True)) if count >= min_width else widths

    return fold_source(insert_width, (), source)


def _compute_uniform_set_widths(
    face_count: int, size: int, min_width: int, copy_count: int | None
) -> Distribution:
    """Enumerate the integer partitions of `size`: for equally likely faces, only the widths matter.

    `copy_count` is the number of copies of each card, or None for dice.
    """
    budget = get_current_budget()
    weights: OutcomeWeights = {}
    stack: list[tuple[tuple[int, ...], int, int, int, int]] = [((), size, face_count, copy_count or size, 1)]
    while stack:
        widths, remaining_size, unused_face_count, max_width, weight = stack.pop()
        if not remaining_size:
            weights[widths] = weights.get(widths, 0) + weight
            budget.check_allocation(len(weights), 0)
            continue
        for width in range(-(-remaining_size // unused_face_count), min(max_width, remaining_size) + 1):
            next_weight, next_size = weight, remaining_size
            for set_count in range(1, min(unused_face_count, remaining_size // width) + 1):
                next_weight *= comb(copy_count or next_size, width) * (unused_face_count - set_count + 1)
                next_weight, next_size = next_weight // set_count, next_size - width
                if next_size <= (unused_face_count - set_count) * (width - 1):
                    next_widths = widths + (width,) * set_count if width >= min_width else widths
                    stack.append(
                        (next_widths, next_size, unused_face_count - set_count, width - 1, next_weight)
                    )
    return Distribution.from_weights(weights)


def compute_largest_set(source: FoldSource) -> Distribution:
    """Return the distribution of the largest count of any one face.

    For one group, the rolls with no count above a bound are one coefficient of a product of truncated
    generating functions: ordinary for cards, exponential for dice.
    """
    if not (group := get_single_group(source)):
        return fold_source(lambda max_count, _, count: max(max_count, count), 0, source)
    weights, size = group
    total_weight, face_counts = sum(weights.values()), Counter(weights.values())
    series = {weight: fmpq_poly([1]) for weight in face_counts}
    is_hand = isinstance(source, DealSource)
    count_draws = comb if is_hand else pow
    results: OutcomeWeights = {}
    previous_cumulative = 0
    for width in range(1, min(size, max(face_counts) if is_hand else size) + 1):
        if 2 * width > size:  # only one face can have this count
            cumulative = previous_cumulative + (1 if is_hand else comb(size, width)) * sum(
                face_count * count_draws(weight, width) * count_draws(total_weight - weight, size - width)
                for weight, face_count in face_counts.items()
            )
        else:
            product = fmpq_poly([1])
            for weight, face_count in face_counts.items():
                term = fmpq_poly([count_draws(weight, width)], 1 if is_hand else factorial(width))
                series[weight] += term.left_shift(width)
                product = product.mul_low(series[weight].pow_trunc(face_count, size + 1), size + 1)
                get_current_budget().check()
            cumulative = int(product[size] * (1 if is_hand else factorial(size)))
        if cumulative != previous_cumulative:
            results[width], previous_cumulative = cumulative - previous_cumulative, cumulative
    return Distribution.from_weights(results)


def compute_longest_straight(source: FoldSource) -> Distribution:
    """Return the distribution of the length of the longest run of consecutive integers that all show."""
    faces = set(source.get_faces())
    if invalid_faces := [face for face in faces if type(face) is not int]:
        raise DiceError(f"A straight needs integer faces; got {invalid_faces[0]!r}.", "Use `map` first.")

    def extend_run(state: tuple[int, int], face: int, count: int) -> tuple[int, int]:
        run_length = state[0] + 1 if count else 0
        return run_length if face - 1 in faces else 0, max(run_length, state[1])

    group = get_single_group(source)
    if not group or sum(group[0].values()) > _MAX_STRAIGHT_DEGREE:
        return map_outcomes(itemgetter(1), fold_source(extend_run, (0, 0), source))
    # Inclusion-exclusion: y^n stands for the rolls that use only a set of faces of total weight n.
    weights, size = group
    layer = {(0, 0): fmpz_poly([1])}
    for face, weight in reversed(weights.items()):
        next_layer: dict[tuple[int, int], fmpz_poly] = {}
        for state, polynomial in layer.items():
            for count, term in (0, polynomial), (1, polynomial.left_shift(weight) - polynomial):
                if (next_state := extend_run(state, face, count))[1] <= size:
                    next_layer[next_state] = (
                        next_layer[next_state] + term if next_state in next_layer else term
                    )
        layer = next_layer
        get_current_budget().check()
    count_draws = comb if isinstance(source, DealSource) else pow
    roll_counts = [count_draws(weight, size) for weight in range(sum(weights.values()) + 1)]
    results = {
        length: int(sum(map(mul, polynomial.coeffs(), roll_counts)))
        for (_, length), polynomial in layer.items()
    }
    return Distribution.from_weights({length: weight for length, weight in results.items() if weight})
