"""Queries that `core.pools` answers without a sweep, while nothing else is known of the roll."""

from collections.abc import Sequence
from contextlib import suppress
from math import inf
from typing import Any

from ...core.budget import Budget
from ...core.distribution.ordering import UnorderedError
from ...core.distribution.weights import Distribution
from ...core.ops.pushforward import map_outcomes
from ...core.ops.sums import add
from ...core.pools.multisets import MultisetExpression, create_joint_source
from ...core.pools.opposed import compare_pairs
from ...core.pools.patterns import compute_largest_set
from ..executor import SKIPPED
from .grouping import ComparedStream, CountStream
from .item_functions import NativeFunction, get_second
from .reducers import AmountReducer, ExtremumReducer, FoldQuery, SumReducer
from .streams import DiceStream, MappedStream, SlicedStream, Stream
from .sweep import JointWeights, merge_hands


def compute_closed_form(
    query: FoldQuery, expressions: Sequence[MultisetExpression | None], faces: Sequence[Any]
) -> JointWeights | None:
    """Return what `compute_joint_weights` would for `query` alone, or None if it needs a sweep."""
    multisets = [expression for expression in expressions if expression]
    if any(each.max_size == inf or any(die.support is not None for die in each.dice) for each in multisets):
        return None
    stream, reducer, results = query.stream, query.reducer, None
    # A rule receives plain strings in alphabetical order, whereas the algorithms for pools refuse to rank them.
    with Budget(exact=True), suppress(UnorderedError):
        if type(reducer) is ExtremumReducer and reducer.select is max:
            results = _compute_largest_count(stream, expressions)
        elif type(reducer) is SumReducer and query.linear_terms:
            results = _sum_linear_terms(query, expressions, faces)
        elif type(reducer) in (SumReducer, AmountReducer) and _has_integer_items(stream):
            results = _sum_pairs(stream, expressions) or _sum_window(stream, expressions, faces)
    if results is None or results.support is not None:
        return None
    total = create_joint_source(multisets).total
    return {
        (query.results.get_number(result),): weight * total // results.total
        for result, weight in results.weights.items()
    }


def _has_integer_items(stream: Stream) -> bool:
    return bool(stream.possible_items) and {int, bool}.issuperset(map(type, stream.possible_items or ()))


def _sum_linear_terms(
    query: FoldQuery, expressions: Sequence[Any], faces: Sequence[Any]
) -> Distribution | None:
    """Return the sum of a score for each face of one channel, or of hands that score alike."""
    assert query.linear_terms
    terms, offset = query.linear_terms
    multisets = [expressions[channel] for channel, _ in terms]
    if not (multiset := multisets[0] if len(terms) == 1 else merge_hands([query], multisets)):
        return None
    scores = dict(zip(faces, terms[0][1]))
    return add(multiset.sum_ranks(score=lambda face: scores.get(face, 0)), Distribution.constant(offset))


def _sum_window(stream: Stream, expressions: Sequence[Any], faces: Sequence[Any]) -> Distribution | None:
    """Return the sum over consecutive ranks of one channel."""
    if type(stream) is not SlicedStream or type(dice := stream.source) is not DiceStream or not dice.length:
        return None
    scores = {face: +item for face, item in zip(faces, dice.items) if item is not SKIPPED}
    multiset: MultisetExpression = expressions[dice.channel]
    return multiset.sum_ranks(
        stream.start, stream.stop, lambda face: scores.get(face, 0), bool(dice.is_descending)
    )


def _sum_pairs(stream: Stream, expressions: Sequence[Any]) -> Distribution | None:
    """Return the sum over the compared pairs of two channels, from the numbers of pairs won and lost."""
    if type(stream) is not ComparedStream or not stream.is_descending:
        return None
    first, second = [dice.channel for dice in stream.dice]
    if first == second:
        return None
    pair_count, (loss, tie, win) = int(stream.max_length), stream.items
    source = create_joint_source([expressions[first], expressions[second]])
    counts = compare_pairs(source, pair_count, "lose" if tie == loss else "win" if tie == win else None)
    return map_outcomes(
        lambda pair: pair[0] * (win - tie) + pair[1] * (loss - tie) + pair_count * tie, counts
    )


def _compute_largest_count(stream: Stream, expressions: Sequence[Any]) -> Distribution | None:
    """Return the result of an ExtremumReducer on `Counter(roll).values()`."""
    match stream:
        case MappedStream(
            source=CountStream(inputs=[DiceStream() as dice]), function=NativeFunction() as function
        ) if function.function is get_second and dice.length:
            widths = compute_largest_set(create_joint_source([expressions[dice.channel]]))
            return map_outcomes(lambda width: (width,), widths)
    return None
