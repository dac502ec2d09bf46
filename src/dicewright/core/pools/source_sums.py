"""Sums over the ranks of any fold source with one channel."""

from collections.abc import Mapping
from itertools import chain
from math import gcd, inf
from typing import Any

from ..budget import get_current_budget
from ..distribution.vector import Vector
from ..distribution.weights import Distribution, Outcome
from .fold import Done, fold_source
from .order_statistics import is_sparse_sum
from .rank_accumulation import (
    accumulate_ranks,
    create_polynomial_accumulator,
    create_source_steps,
    extract_weights,
)
from .sources import FoldSource, get_face_order

type Size = Any  # an int, or math.inf

_MAX_OPTIONAL_RANKS = 256  # beyond those that every roll has, to estimate the length of a polynomial


def get_zero(values: Any) -> Outcome:
    """Return the sum of none of `values`: the zero vector if they are vectors, and otherwise 0."""
    value = next(iter(values), 0)
    return value * 0 if isinstance(value, Vector) else 0


def sum_source_ranks(
    source: FoldSource, start: int, stop: Size, scores: Mapping[Outcome, Any], descending: bool, min_size: int
) -> Distribution:
    """Return the sum of `scores[face]` over ranks `start` to `stop - 1` in the direction `descending`.

    Every roll has at least `min_size` faces. A rank that a roll does not have adds nothing.
    """
    values = {*scores.values(), *([0] if min_size < stop else [])}
    term_count = max(1, min(stop, min_size + _MAX_OPTIONAL_RANKS) - start)
    if not scores or set(map(type, values)) != {int} or (term_count < stop - start and min(values) < 0):
        return _fold_ranks(source, start, stop, scores, descending)
    low = min(values)
    step = gcd(*[value - low for value in values]) or 1
    span = (max(values) - low) // step
    is_sparse = is_sparse_sum(span, len(values), term_count)
    get_current_budget().check_allocation(
        term_count if is_sparse else span * term_count, source.total.bit_length()
    )
    exponents = {face: (score - low) // step for face, score in scores.items()}
    state, steps = create_source_steps(source, exponents, descending)
    if low:  # a last step scores each missing rank as 0
        steps = chain(steps, [(-low // step, lambda *_: ([], 1))])
    accumulator = create_polynomial_accumulator(is_sparse, span * term_count, source.total.bit_length())
    sums = accumulate_ranks(state, steps, lambda rank: max(0, rank - start), stop, accumulator)
    if source.support_depth == inf and (sums(1) != source.total):
        return _fold_ranks(source, start, stop, scores, descending)  # which also lists the sums of weight 0
    return source.create_distribution(extract_weights(sums, low * term_count, step), stop)


def _fold_ranks(
    source: FoldSource, start: int, stop: Size, scores: Mapping[Outcome, Any], descending: bool
) -> Distribution:
    """Return the same sum for scores of any type that supports `+`."""
    zero = get_zero(scores.values())
    if not scores:
        return Distribution.constant(zero)
    last_face = get_face_order(source, descending)[-1]

    def add_scores(state: tuple[int, Any], face: Outcome, count: int) -> Any:
        rank, total = state
        score = scores[face]
        if (term_count := min(rank + count, stop) - max(rank, start)) > 0:
            term = score * term_count if term_count > 1 else score
            total = term if total is None else total + term
        if rank + count >= stop or face == last_face:
            return Done(zero if total is None else total)
        return min(rank + count, start) if stop == inf else rank + count, total

    return fold_source(add_scores, (0, None), source, lowest_first=not descending)
