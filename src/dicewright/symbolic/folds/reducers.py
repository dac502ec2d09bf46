"""Reducers, which consume a stream, and the query that pairs a stream with a reducer."""

from collections.abc import Callable, Hashable
from fractions import Fraction
from itertools import count, repeat
from operator import add
from typing import Any

from ...core.distribution.vector import Vector
from ..executor import SKIPPED
from ..merge_keys import Interner
from ..state import SymbolicValue
from ..work import UnsupportedOperationError
from .context import Counts, Query
from .streams import (
    ORDER_VOTE,
    ChainedStream,
    ConstantStream,
    DiceStream,
    Stream,
)

AMOUNT_BITS = 64  # an amount holds several signed sums, each in a digit of this many bits
MAX_ADDEND = 1 << 40
_EXACT_FLOAT_SCALE = 1 << 16  # sums of small multiples of its reciprocal are exact in any order

_serial_numbers = count()

type LinearTerms = tuple[
    list[tuple[int, list[int]]], int
]  # (channel, score of each face) pairs, and an offset


class Reducer(SymbolicValue):
    """A left fold. Its state is (value, is_final); integer amounts are added up beside it, and never read."""

    roll_mask = 0
    initial_value: Any = None
    is_ordered = False  # whether it needs the items in the stream's own order
    is_additive = False  # whether it returns amounts
    captured_streams: tuple[Stream, ...] = ()

    def reduce_item(self, value: Any, item: Any) -> tuple[Any, bool, int]:
        """Return the next value, whether that is final, and an amount."""
        raise NotImplementedError

    def get_result(self, value: Any, amount: int) -> Any:
        return value


class SumReducer(Reducer):
    """Adds up numbers whose sum does not depend on their order."""

    initial_value = 0
    is_additive = True

    def reduce_item(self, value: Any, item: Any) -> tuple[Any, bool, int]:
        if type(item) in (int, bool) and -MAX_ADDEND < item < MAX_ADDEND:
            return value, False, +item
        if not is_exact_addend(item) or (
            value
            and float in (type(value), type(item))
            and Fraction in (*type(value).__mro__, *type(item).__mro__)
        ):
            raise UnsupportedOperationError(
                f"adds up values such as {item!r}, whose sum may depend on their order"
            )
        return value + item, False, 0

    def get_result(self, value: Any, amount: int) -> Any:
        return value + amount


class AmountReducer(Reducer):
    """Adds up items that are amounts."""

    is_additive = True

    def reduce_item(self, value: Any, item: Any) -> tuple[Any, bool, int]:
        return None, False, item

    def get_result(self, value: Any, amount: int) -> Any:
        return amount


def is_exact_addend(item: Any) -> bool:
    if type(item) is float:
        return abs(item) < _EXACT_FLOAT_SCALE and (item * _EXACT_FLOAT_SCALE).is_integer()
    return type(item) in (int, bool) or isinstance(item, (Fraction, Vector))


class AnyReducer(Reducer):
    """Whether any item is true. It stops at the first only if `stops_early`: later items may be failures."""

    initial_value = False

    def __init__(self, stops_early: bool) -> None:
        self._stops_early = stops_early

    def reduce_item(self, value: Any, item: Any) -> tuple[Any, bool, int]:
        value = value or bool(item)
        return value, value and self._stops_early, 0


class CollectReducer(Reducer):
    """The tuple of all items: in the stream's order if `is_ordered`, and otherwise in the order of the sweep."""

    initial_value = ()

    def __init__(self, is_ordered: bool) -> None:
        self.is_ordered = is_ordered

    def reduce_item(self, value: Any, item: Any) -> tuple[Any, bool, int]:
        return (*value, item), False, 0


class FirstReducer(Reducer):
    """A tuple of the first item, which is empty if there is none."""

    initial_value = ()
    is_ordered = True

    def reduce_item(self, value: Any, item: Any) -> tuple[Any, bool, int]:
        return (item,), True, 0


class ExtremumReducer(Reducer):
    """A tuple of `select(items)`, where `select` is `min` or `max`. It is empty if there are no items."""

    initial_value = ()

    def __init__(self, select: Callable[..., Any]) -> None:
        self.select = select

    def reduce_item(self, value: Any, item: Any) -> tuple[Any, bool, int]:
        return (self.select(value[0], item) if value else item,), False, 0


class DistinctReducer(Reducer):
    """The set of all items."""

    initial_value = frozenset[Any]()

    def reduce_item(self, value: Any, item: Any) -> tuple[Any, bool, int]:
        return value | {item}, False, 0


class CounterReducer(Reducer):
    """The (item, count) pairs in the order of each item's first occurrence."""

    initial_value = ()
    is_ordered = True

    def reduce_item(self, value: Any, item: Any) -> tuple[Any, bool, int]:
        counts = dict(value)
        counts[item] = counts.get(item, 0) + 1
        return tuple(counts.items()), False, 0


class FoldQuery(Query):
    """The result of `reducer` on `stream`. Code in either sees the `known_answers`, as (query, answer) pairs."""

    def __init__(
        self, stream: Stream, reducer: Reducer, known_answers: tuple[tuple[Query, Any], ...]
    ) -> None:
        self.stream, self.reducer, self.known_answers = stream, reducer, dict(known_answers)
        self.roll_mask = stream.roll_mask | reducer.roll_mask
        self.channel_mask = Stream(stream, *reducer.captured_streams).channel_mask
        self.direction_vote = stream.direction_vote
        self.is_ordered = reducer.is_ordered or (type(reducer) is AnyReducer and stream.may_fail)
        if self.is_ordered:
            self.direction_vote += ORDER_VOTE if stream.is_descending else -ORDER_VOTE
        self.results = Interner()
        self.serial_number = next(_serial_numbers)  # orders queries reproducibly
        self.linear_terms = (
            _find_linear_terms(stream) if isinstance(reducer, (SumReducer, AnyReducer)) else None
        )
        if self.linear_terms:
            faces = [face for _, scores in self.linear_terms[0] for face, score in enumerate(scores) if score]
            self.local_faces = range(min(faces), max(faces) + 1) if faces else None

    def convert_linear_sum(self, total: int) -> Any:
        """Return the answer, given the sum of the `linear_terms`."""
        return total if type(self.reducer) is SumReducer else total > 0

    def compute_local_answer(self, counts: Counts) -> Any:
        assert self.linear_terms and self.local_faces
        (terms, offset), face = self.linear_terms, self.local_faces.start
        return self.convert_linear_sum(
            offset + sum([scores[face] * counts[channel] for channel, scores in terms])
        )

    def get_face_class(self, face: int) -> Hashable:
        return tuple(
            [stream.get_face_class(face) for stream in (self.stream, *self.reducer.captured_streams)]
        )


def _find_linear_terms(stream: Stream) -> LinearTerms | None:
    """Return the terms of the sum of `stream`, if each die contributes an integer that depends on its face only."""
    if stream.possible_items is None or not {int, bool}.issuperset(map(type, stream.possible_items)):
        return None
    if isinstance(stream, DiceStream):
        return [(stream.channel, [0 if item is SKIPPED else +item for item in stream.items])], 0
    if isinstance(stream, ConstantStream):
        return [], sum(stream.items)
    if not isinstance(stream, ChainedStream):
        return None
    channel_scores: dict[int, list[int]] = {}
    total_offset = 0
    for part in map(_find_linear_terms, stream.inputs):
        if part is None:
            return None
        total_offset += part[1]
        for channel, scores in part[0]:
            channel_scores[channel] = list(map(add, channel_scores.get(channel, repeat(0)), scores))
    return list(channel_scores.items()), total_offset
