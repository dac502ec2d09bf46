"""Sequences derived from rolls, as transducers that emit their items while a sweep visits the faces.

A transducer emits runs, (item, repeat count). It emits them in the stream's own order if the sweep goes in the
direction `is_descending`, and in exactly the opposite order otherwise.
"""

from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple

from ..executor import SKIPPED
from ..merge_keys import create_merge_key
from ..state import SymbolicValue, combine_roll_masks
from .context import Counts, Failure, QueryContext

type Runs = tuple[tuple[Any, int], ...]

EXHAUSTED = object()  # the state of a transducer that emits nothing more
ORDER_VOTE = 100  # the vote of a consumer that must buffer every item if the sweep goes the other way


class Transducer(NamedTuple):
    initial_state: Any
    advance: Callable[[Any, int, Counts], tuple[Any, Runs]]  # (state, face, counts) -> (state, runs)
    finish: Callable[[Any], Runs] = lambda _: ()


class Stream(SymbolicValue):
    """An interned sequence that depends on the channels in `channel_mask`.

    The defaults are those of a stream that only transforms its `inputs`.
    """

    is_descending: bool | None = None  # None if the order of its items is not known
    length: int | None = None  # if it is the same for every roll
    slot_count: int | None = None  # the length including filtered items, if they can be queried by index
    possible_items: Sequence[Any] | None = None
    is_stateless = False  # whether its transducer has a single state
    reads_face = True  # whether its transducer depends on the face, and not only on the counts

    def __init__(self, *inputs: Stream) -> None:
        self.inputs = inputs
        self.roll_mask = combine_roll_masks(inputs)
        self.channel_mask = 0
        for stream in inputs:
            self.channel_mask |= stream.channel_mask
        self.max_length: float = sum(stream.max_length for stream in inputs)
        self.direction_vote: int = sum(stream.direction_vote for stream in inputs)  # positive to descend
        self.may_fail: bool = any(stream.may_fail for stream in inputs)  # whether an item may be a Failure
        self.has_symbolic_items: bool = any(stream.has_symbolic_items for stream in inputs)
        self.has_symbolic_code: bool = any(stream.has_symbolic_code for stream in inputs)

    def get_face_class(self, face: int) -> Hashable:
        """Return a key that is equal for adjacent faces only if this stream treats them as one face."""
        return tuple([stream.get_face_class(face) for stream in self.inputs])

    def create_transducer(self, descending: bool) -> Transducer:
        raise NotImplementedError


class DiceStream(Stream):
    """`items[face]` for each die of one channel, except where that is SKIPPED."""

    is_stateless = True

    def __init__(
        self,
        channel: int,
        roll_mask: int,
        sizes: tuple[int, float],
        possible_faces: tuple[int, ...],
        items: tuple[Any, ...],
        is_descending: bool,
    ) -> None:
        super().__init__()
        self.channel, self.roll_mask, self.channel_mask = channel, roll_mask, 1 << channel
        self.sizes, self.possible_faces, self.items, self.is_descending = (
            sizes,
            possible_faces,
            items,
            is_descending,
        )
        self.possible_items = [items[face] for face in possible_faces if items[face] is not SKIPPED]
        self.max_length = sizes[1]
        self.slot_count = sizes[0] if sizes[0] == sizes[1] else None
        self.length = self.slot_count if len(self.possible_items) == len(possible_faces) else None
        self.may_fail = Failure in map(type, self.possible_items)

    def replace_items(
        self, items: tuple[Any, ...], context: QueryContext, reverse: bool = False
    ) -> DiceStream:
        """Return the interned stream of the same dice with other `items`; if `reverse`, in the opposite order."""
        is_descending = self.is_descending != reverse
        return context.get_interned(
            DiceStream, self.channel, self.roll_mask, self.sizes, self.possible_faces, items, is_descending
        )

    def get_face_class(self, face: int) -> Any:
        return create_merge_key(self.items[face])

    def create_transducer(self, descending: bool) -> Transducer:
        def advance(state: None, face: int, counts: Counts) -> tuple[None, Runs]:
            item, count = self.items[face], counts[self.channel]
            return None, ((item, count),) if count and item is not SKIPPED else ()

        return Transducer(None, advance)


class ConstantStream(Stream):
    """A fixed number of `items`, which may be symbolic.

    Items that name faces in order are emitted on those faces, where code can read their counts.
    """

    def __init__(self, items: tuple[Any, ...], context: QueryContext) -> None:
        super().__init__()
        self.items = self.possible_items = items
        self.length = self.slot_count = self.max_length = len(items)
        self.roll_mask = combine_roll_masks(items)
        self.has_symbolic_items = bool(self.roll_mask)
        face_indices = context.face_indices
        faces = [
            face_indices.get(create_merge_key(item), face_indices.get(create_merge_key(item[0])))
            if type(item) is tuple and item
            else face_indices.get(create_merge_key(item))
            for item in items
        ]
        named_faces = [face for face in faces if face is not None]
        self.is_descending = all(first > second for first, second in pairwise(named_faces))
        is_aligned = self.is_descending or all(first < second for first, second in pairwise(named_faces))
        self.item_faces = faces if is_aligned else [None] * len(items)
        self.named_faces = set(named_faces) if is_aligned else set()

    def get_face_class(self, face: int) -> Hashable:
        return face if face in self.named_faces else None

    def create_transducer(self, descending: bool) -> Transducer:
        step = 1 if descending == self.is_descending else -1
        runs = tuple([(item, 1) for item in self.items[::step]])
        stops = {face: index + 1 for index, face in enumerate(self.item_faces[::step])}

        def advance(start: int, face: int, counts: Counts) -> tuple[Any, Runs]:
            stop = stops.get(face, start)
            return EXHAUSTED if stop == len(runs) else stop, runs[start:stop]

        return Transducer(0, advance, lambda start: runs[start:])


class ItemFunction(SymbolicValue):
    """A pure function of one item, which may query `captured_streams` and the other rolls in `roll_mask`."""

    roll_mask = 0
    captured_streams: tuple[Stream, ...] = ()
    is_filter = False  # whether it may return SKIPPED
    is_monotonic = False  # whether it keeps sorted items sorted
    may_fail = False

    def apply(self, item: Any) -> Any:
        raise NotImplementedError


class MappedStream(Stream):
    """`function(item)` for each item of `source`, except where that is SKIPPED."""

    def __init__(self, source: Stream, function: ItemFunction, context: QueryContext) -> None:
        super().__init__(source, *function.captured_streams)
        self.source, self.function, self._context = source, function, context
        self.roll_mask |= function.roll_mask
        self.is_descending, self.slot_count = source.is_descending, source.slot_count
        self.max_length, self.direction_vote = source.max_length, source.direction_vote
        self.length = None if function.is_filter else source.length
        self.may_fail = function.may_fail or source.may_fail
        self.has_symbolic_code = source.has_symbolic_code or bool(function.roll_mask)
        self.has_symbolic_items, self.is_stateless = source.has_symbolic_items, source.is_stateless

    def create_transducer(self, descending: bool) -> Transducer:
        source, context = self.source.create_transducer(descending), self._context
        cache: dict[Hashable, Any] = {}

        def map_runs(runs: Runs) -> Runs:
            mapped_runs = []
            for item, count in runs:
                if (key := create_merge_key(item)) in cache:
                    item = cache[key]
                elif type(item) is not Failure:
                    local_query_count = len(context.local_queries)
                    item = context.call_guarded(self.function.apply, item)
                    if len(context.local_queries) == local_query_count:
                        cache[key] = item
                if item is not SKIPPED:
                    mapped_runs.append((item, count))
            return tuple(mapped_runs)

        def advance(state: Any, face: int, counts: Counts) -> tuple[Any, Runs]:
            state, runs = source.advance(state, face, counts)
            return state, map_runs(runs)

        return Transducer(source.initial_state, advance, lambda state: map_runs(source.finish(state)))


class ReorderedStream(Stream):
    """The items of `source` in the order of a sweep in the direction `is_descending`, or in an unknown order."""

    def __init__(self, source: Stream, is_descending: bool | None) -> None:
        super().__init__(source)
        self.source, self.is_descending = source, is_descending
        self.length, self.possible_items = source.length, source.possible_items
        self.is_stateless = source.is_stateless
        self.slot_count = None if source.is_descending is None else source.slot_count

    def create_transducer(self, descending: bool) -> Transducer:
        return self.source.create_transducer(descending)


class ChainedStream(Stream):
    """The concatenation of `inputs`. A sweep interleaves their items, so it counts as unordered."""

    def __init__(self, inputs: tuple[Stream, ...]) -> None:
        super().__init__(*inputs)
        self.is_stateless = all(stream.is_stateless for stream in inputs)
        if all(stream.length is not None for stream in inputs):
            self.length = sum(stream.length or 0 for stream in inputs)
        if all(stream.possible_items is not None for stream in inputs):
            self.possible_items = [item for stream in inputs for item in stream.possible_items or ()]

    def create_transducer(self, descending: bool) -> Transducer:
        parts = [stream.create_transducer(descending) for stream in self.inputs]

        def advance(states: tuple[Any, ...], face: int, counts: Counts) -> tuple[Any, Runs]:
            steps = [advance_transducer(part, state, face, counts) for part, state in zip(parts, states)]
            return tuple([state for state, _ in steps]), sum([runs for _, runs in steps], ())

        def finish(states: tuple[Any, ...]) -> Runs:
            return sum(map(finish_transducer, parts, states), ())

        return Transducer(tuple([part.initial_state for part in parts]), advance, finish)


class SlicedStream(Stream):
    """The items of `source` from index `start` to before `stop`, which may be infinite."""

    def __init__(self, source: Stream, start: int, stop: float) -> None:
        super().__init__(source)
        self.source, self.start, self.stop = source, start, stop
        self.is_descending, self.possible_items = source.is_descending, source.possible_items
        self.max_length = max(0, min(stop, source.max_length) - start)
        if source.length is not None:
            self.length = int(self.max_length)
            self.slot_count = None if source.slot_count is None else self.length
        # Counting from the nearer end finishes sooner; without a length, the other direction needs a buffer.
        vote = 10 if source.length is None else 1 if start <= source.length - min(stop, source.length) else -1
        self.direction_vote += vote if source.is_descending else -vote

    def create_transducer(self, descending: bool) -> Transducer:
        source, length = self.source.create_transducer(descending), self.source.length
        if descending == self.is_descending:
            return _select_window(source, self.start, self.stop)
        if length is not None:
            return _select_window(source, int(max(0, length - self.stop)), length - self.start)
        buffer_size = int(self.start if self.stop == inf else self.stop)

        def push_runs(buffer: tuple[Any, ...], runs: Runs) -> tuple[tuple[Any, ...], Runs]:
            items = buffer + expand_runs(runs)
            overflow_count = max(0, len(items) - buffer_size)
            return items[overflow_count:], create_runs(items[:overflow_count]) if self.stop == inf else ()

        return append_stage(
            source, (), push_runs, lambda buffer: create_runs(buffer[: max(0, len(buffer) - self.start)])
        )


def _select_window(source: Transducer, start: int, stop: float) -> Transducer:
    def select_runs(index: int, runs: Runs) -> tuple[Any, Runs]:
        selected_runs = []
        for item, count in runs:
            if (selected_count := min(index + count, stop) - max(index, start)) > 0:
                selected_runs.append((item, int(selected_count)))
            index += count
        return EXHAUSTED if index >= stop else min(index, start) if stop == inf else index, tuple(
            selected_runs
        )

    return append_stage(source, 0, select_runs, lambda _: ())


def append_stage(
    source: Transducer,
    initial_state: Any,
    push_runs: Callable[[Any, Runs], tuple[Any, Runs]],
    flush_state: Callable[[Any], Runs],
) -> Transducer:
    """Return a transducer that passes the output of `source` through a stage with its own state."""

    def finish_stage(state: Any, runs: Runs) -> Runs:
        state, runs = push_runs(state, runs)
        return runs if state is EXHAUSTED else runs + flush_state(state)

    def advance(states: tuple[Any, Any], face: int, counts: Counts) -> tuple[Any, Runs]:
        source_state, runs = source.advance(states[0], face, counts)
        if source_state is EXHAUSTED:
            return EXHAUSTED, finish_stage(states[1], runs)
        state, runs = push_runs(states[1], runs)
        return EXHAUSTED if state is EXHAUSTED else (source_state, state), runs

    return Transducer(
        (source.initial_state, initial_state),
        advance,
        lambda states: finish_stage(states[1], source.finish(states[0])),
    )


def reverse_output(source: Transducer) -> Transducer:
    """Return a transducer that buffers all output of `source`, and emits it in reverse at the end."""
    return append_stage(source, (), lambda buffer, runs: (buffer + runs, ()), lambda buffer: buffer[::-1])


def create_ordered_transducer(stream: Stream, descending: bool) -> Transducer:
    """Return a transducer that emits the items of `stream` in its own order, whichever way the sweep goes."""
    transducer = stream.create_transducer(descending)
    return transducer if stream.is_descending in (descending, None) else reverse_output(transducer)


def advance_transducer(transducer: Transducer, state: Any, face: int, counts: Counts) -> tuple[Any, Runs]:
    return (state, ()) if state is EXHAUSTED else transducer.advance(state, face, counts)


def finish_transducer(transducer: Transducer, state: Any) -> Runs:
    return () if state is EXHAUSTED else transducer.finish(state)


def expand_runs(runs: Runs) -> tuple[Any, ...]:
    return tuple([item for item, count in runs for _ in range(count)])


def create_runs(items: Sequence[Any]) -> Runs:
    return tuple([(item, 1) for item in items])
