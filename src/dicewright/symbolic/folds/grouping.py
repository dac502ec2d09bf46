"""Streams that combine several items into one, or reorder them: counts, groups, zips and sorts."""

from collections.abc import Callable, Hashable
from math import inf
from typing import Any

from ..executor import SKIPPED
from ..merge_keys import create_merge_key
from ..work import StrategyError
from .context import Counts, Failure, QueryContext
from .streams import (
    EXHAUSTED,
    ORDER_VOTE,
    ConstantStream,
    DiceStream,
    Runs,
    Stream,
    Transducer,
    advance_transducer,
    append_stage,
    create_ordered_transducer,
    create_runs,
    expand_runs,
    finish_transducer,
    reverse_output,
)


class UnknownOrderError(StrategyError):
    def __init__(self) -> None:
        super().__init__("depends on the order of a set, which is arbitrary; sort it first")


class CountStream(Stream):
    """The pair (`keys[face]`, `get_count(face, counts)`) for each face where that count is positive."""

    is_stateless = True

    def __init__(
        self,
        keys: tuple[Any, ...],
        get_count: Callable[[int, Counts], int],
        inputs: tuple[Stream, ...],
        is_descending: bool | None,
    ) -> None:
        super().__init__(*inputs)
        self.keys, self.get_count, self.is_descending = keys, get_count, is_descending
        self.max_length = len(keys)

    def get_face_class(self, face: int) -> Hashable:
        return None if self.keys[face] is SKIPPED else face

    def create_transducer(self, descending: bool) -> Transducer:
        def advance(state: None, face: int, counts: Counts) -> tuple[None, Runs]:
            key = self.keys[face]
            count = 0 if key is SKIPPED else self.get_count(face, counts)
            return None, (((key, count), 1),) if count > 0 else ()

        return Transducer(None, advance)


class GroupedStream(Stream):
    """The pair (item, length) for each maximal run of equal items of `source`."""

    def __init__(self, source: Stream) -> None:
        super().__init__(source)
        self.source, self.is_descending = source, source.is_descending

    def create_transducer(self, descending: bool) -> Transducer:
        def push_runs(group: tuple[Any, ...], runs: Runs) -> tuple[Any, Runs]:
            closed_groups = []
            for item, count in runs:
                if group and group[0] == item:
                    # The first item of a group represents it, and a reversed sweep meets that one last.
                    group = group[0] if descending == self.is_descending else item, group[1] + count
                else:
                    closed_groups += [(group, 1)] * bool(group)
                    group = item, count
            return group, tuple(closed_groups)

        source = self.source
        transducer = append_stage(source.create_transducer(descending), (), push_runs, _flush_group)
        if not isinstance(source, DiceStream) or source.may_fail:
            return transducer
        items = source.items

        def advance(states: tuple[Any, Any], face: int, counts: Counts) -> tuple[Any, Runs]:
            """Close a group on its last face, where code can still read the counts of its faces."""
            (_, group), runs = transducer.advance(states, face, counts)
            if group and group[0] not in (items[:face] if descending else items[face + 1 :]):
                return (None, ()), runs + _flush_group(group)
            return (None, group), runs

        return transducer._replace(advance=advance)


def _flush_group(group: tuple[Any, ...]) -> Runs:
    return ((group, 1),) if group else ()


class TallyStream(Stream):
    """The pair (key, count) for each of `keys` that occurs in `source`, in an unknown order."""

    def __init__(self, source: Stream, keys: tuple[Any, ...]) -> None:
        super().__init__(source)
        self.source, self.keys, self.max_length = source, keys, len(keys)

    def create_transducer(self, descending: bool) -> Transducer:
        def push_runs(counts: tuple[int, ...], runs: Runs) -> tuple[Any, Runs]:
            next_counts = list(counts)
            for item, count in runs:
                next_counts[self.keys.index(item)] += count
            return tuple(next_counts), ()

        def flush_counts(counts: tuple[int, ...]) -> Runs:
            return create_runs([pair for pair in zip(self.keys, counts) if pair[1]])

        return append_stage(
            self.source.create_transducer(descending), (0,) * len(self.keys), push_runs, flush_counts
        )


class RepeatedStream(Stream):
    """Each key of the (key, count) pairs of `source`, repeated `count` times."""

    def __init__(self, source: Stream) -> None:
        super().__init__(source)
        self.source, self.is_descending, self.max_length = source, source.is_descending, inf

    def create_transducer(self, descending: bool) -> Transducer:
        source = self.source.create_transducer(descending)
        return append_stage(source, None, lambda _, runs: (None, expand_runs(runs)), lambda _: ())


class RemovalStream(Stream):
    """The sorted stream `source` without one item that equals `removed_item`."""

    def __init__(self, source: Stream, removed_item: Any) -> None:
        super().__init__(source)
        self.source, self.removed_item = source, removed_item
        self.is_descending, self.possible_items = source.is_descending, source.possible_items

    def create_transducer(self, descending: bool) -> Transducer:
        def push_runs(pending_count: int, runs: Runs) -> tuple[int, Runs]:
            kept_runs = []
            for item, count in runs:
                if pending_count and item == self.removed_item:
                    pending_count, count = 0, count - 1
                kept_runs += [(item, count)] * (count > 0)
            return pending_count, tuple(kept_runs)

        return append_stage(self.source.create_transducer(descending), 1, push_runs, lambda _: ())


class ZippedStream(Stream):
    """Tuples of the items of `inputs` at equal indices. Items wait in a queue for their partners."""

    def __init__(self, inputs: tuple[Stream, ...]) -> None:
        super().__init__(*inputs)
        self.max_length = min(stream.max_length for stream in inputs)
        if all(stream.length is not None for stream in inputs):
            self.length = int(self.max_length)
            self.slot_count = self.length if all(stream.slot_count is not None for stream in inputs) else None
        self._dependent_inputs = [stream for stream in inputs if type(stream) is not ConstantStream]
        self.is_descending = (self._dependent_inputs or inputs)[0].is_descending
        self.reads_face = any(stream.reads_face for stream in self._dependent_inputs)
        self.direction_vote += ORDER_VOTE if self.is_descending else -ORDER_VOTE

    def get_face_class(self, face: int) -> Hashable:
        return tuple([stream.get_face_class(face) for stream in self._dependent_inputs])

    def create_transducer(self, descending: bool) -> Transducer:
        parts = [create_ordered_transducer(stream, descending) for stream in self.inputs]
        # The state of each input: its transducer's state, and its queue. A constant input is queued at once.
        initial_state = tuple(
            (EXHAUSTED, stream.items) if type(stream) is ConstantStream else (part.initial_state, ())
            for stream, part in zip(self.inputs, parts)
        )

        def advance(states: tuple[Any, ...], face: int, counts: Counts) -> tuple[Any, Runs]:
            steps = [advance_transducer(part, state, face, counts) for part, (state, _) in zip(parts, states)]
            queues = [queue + expand_runs(runs) for (_, queue), (_, runs) in zip(states, steps)]
            tuples = list(zip(*queues))
            max_length = min(
                (len(queue) for queue, step in zip(queues, steps) if step[0] is EXHAUSTED), default=None
            )
            if max_length == len(tuples):
                return EXHAUSTED, create_runs(tuples)
            next_states = [(step[0], queue[len(tuples) : max_length]) for step, queue in zip(steps, queues)]
            return tuple(next_states), create_runs(tuples)

        def finish(states: tuple[Any, ...]) -> Runs:
            queues = [
                queue + expand_runs(finish_transducer(part, state))
                for part, (state, queue) in zip(parts, states)
            ]
            return create_runs(list(zip(*queues)))

        transducer = Transducer(initial_state, advance, finish)
        return transducer if descending == self.is_descending else reverse_output(transducer)


class ComparedStream(Stream):
    """For the first `length` pairs of two streams of `dice`, one of `items`: the first is lower, equal or higher.

    A pair is decided by whichever of its dice a sweep visits first. So a state is only the number of dice visited
    in each channel, and no faces wait in a queue.
    """

    reads_face = False

    def __init__(self, dice: tuple[DiceStream, DiceStream], length: int, items: tuple[Any, ...]) -> None:
        super().__init__(*dice)
        self.dice, self.is_descending = dice, dice[0].is_descending
        self.items = self.possible_items = items
        self.length = self.max_length = length
        self.may_fail = Failure in map(type, items)
        self.direction_vote = 1 if self.is_descending else -1

    def replace_items(self, items: tuple[Any, ...], context: QueryContext) -> ComparedStream:
        """Return the interned stream of the same pairs with other `items`."""
        return context.get_interned(ComparedStream, self.dice, self.length, items)

    def create_transducer(self, descending: bool) -> Transducer:
        (first, second), length = self.dice, int(self.max_length)
        second_leads, tie, first_leads = self.items[:: 1 if descending else -1]

        def advance(indices: tuple[int, int], face: int, counts: Counts) -> tuple[Any, Runs]:
            first_index = min(indices[0] + counts[first.channel], length)
            second_index = min(indices[1] + counts[second.channel], length)
            start = max(*indices, 0)
            tie_stop, stop = max(start, min(first_index, second_index)), max(first_index, second_index)
            runs = (
                (tie, tie_stop - start),
                (first_leads if first_index > second_index else second_leads, stop - tie_stop),
            )
            state = EXHAUSTED if stop == length else (first_index, second_index)
            return state, tuple([run for run in runs if run[1] > 0])

        # A sweep in the other direction first visits the dice that have no partner.
        is_reversed = descending != self.is_descending
        return Transducer(tuple([(length - dice.sizes[0]) * is_reversed for dice in self.dice]), advance)


class SortedStream(Stream):
    """The items of `source`, which are (key, value) pairs, stably sorted by key.

    Only the first `limit` are kept, or the last if `limit` is negative, which keeps the states few.
    """

    is_descending = True

    def __init__(self, source: Stream, reverse: bool, limit: float = inf) -> None:
        super().__init__(source)
        self.source, self.reverse, self.limit = source, reverse, limit
        self.max_length = min(source.max_length, abs(limit))
        self.length = None if source.length is None else int(self.max_length)

    def create_transducer(self, descending: bool) -> Transducer:
        is_unordered = self.source.is_descending is None

        def truncate_pairs(pairs: list[Any]) -> list[Any]:
            count = abs(self.limit)
            return (
                pairs
                if len(pairs) <= count
                else pairs[: int(count)]
                if self.limit > 0
                else pairs[-int(count) :]
            )

        def push_runs(buffer: tuple[Any, ...], runs: Runs) -> tuple[Any, Runs]:
            if not runs:
                return buffer, ()
            added = expand_runs(runs)
            pairs = [*buffer, *added] if descending == self.source.is_descending else [*added[::-1], *buffer]
            pairs.sort(key=lambda pair: pair[0], reverse=self.reverse)
            if is_unordered:  # keep a witness of each tie between different values
                boundary = truncate_pairs(pairs)[-1 if self.limit > 0 else 0]
                rivals = [pair for pair in pairs if _is_ambiguous_tie(pair, boundary)][:1]
                pairs = truncate_pairs(pairs)
                return tuple(pairs + rivals if self.limit > 0 else rivals + pairs), ()
            return tuple(truncate_pairs(pairs)), ()

        def flush_buffer(buffer: tuple[Any, ...]) -> Runs:
            if is_unordered and any(map(_is_ambiguous_tie, buffer, buffer[1:])):
                raise UnknownOrderError
            return create_runs(buffer if descending else buffer[::-1])

        return append_stage(self.source.create_transducer(descending), (), push_runs, flush_buffer)


def _is_ambiguous_tie(first: tuple[Any, Any], second: tuple[Any, Any]) -> bool:
    is_tie = not (first[0] < second[0] or second[0] < first[0])
    return is_tie and create_merge_key(first[1]) != create_merge_key(second[1])
