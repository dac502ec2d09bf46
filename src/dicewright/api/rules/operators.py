"""Python's operators on symbolic values. Each function returns a value or a Pending, and may raise Fork."""

import operator
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from fractions import Fraction
from math import inf
from types import NoneType
from typing import Any

from ...symbolic.executor import SKIPPED
from ...symbolic.folds import reducers
from ...symbolic.folds.analysis import can_sweep, is_dice_window
from ...symbolic.folds.grouping import ZippedStream
from ...symbolic.folds.item_functions import get_constant
from ...symbolic.folds.streams import ChainedStream, ConstantStream, Stream
from ...symbolic.merge_keys import create_merge_key
from ...symbolic.state import get_roll_mask
from ...symbolic.work import UnsupportedOperationError
from . import counters
from .runtime import Runtime
from .values import CountsView, DrainedIterator, LazyFace, Pending, SequenceView

COMPARISONS = operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge
_CHEAP_TYPES = int, str, float, Fraction, NoneType, Enum, tuple, list, dict, set, frozenset, range
_MAX_SET_SIZE = 13


def apply_function(runtime: Runtime, function: Callable[..., Any], *operands: Any) -> Any:
    """Apply a pure native `function`. The result stays lazy while it depends on a single die."""
    lazy_indices = [index for index, operand in enumerate(operands) if type(operand) is LazyFace]
    if runtime.is_in_fold or not lazy_indices or function in (operator.pow, operator.lshift, operator.matmul):
        return _apply_to_forced(runtime, function, operands)
    # The die with the most values stays lazy; the others are forced.
    face = max(
        reversed([operands[index] for index in lazy_indices]),
        key=lambda each: len({*map(create_merge_key, each.values)}),
    )
    columns = [
        operand.values
        if type(operand) is LazyFace and (operand.origin, operand.index) == (face.origin, face.index)
        else [runtime.force_value(operand)] * len(face.values)
        for operand in operands
    ]
    runtime.work.add_work(2 * len(face.values))
    rows = [row if value is not SKIPPED else None for value, row in zip(face.values, zip(*columns))]
    if all(isinstance(value, _CHEAP_TYPES) for value in next(filter(None, rows))):
        try:
            values = tuple([function(*row) if row else SKIPPED for row in rows])
            if DrainedIterator not in map(type, values):
                return runtime.get_interned(LazyFace, face.origin, face.index, values)
        except Exception:
            pass  # the face that fails may be impossible on this path
    return _apply_to_forced(runtime, function, operands)


def _apply_to_forced(runtime: Runtime, function: Callable[..., Any], operands: Sequence[Any]) -> Any:
    """Force the operands and apply `function`. The last symbolic operand is left as the Pending query."""
    index = max((index for index, operand in enumerate(operands) if get_roll_mask(operand)), default=0)
    before, after = list(map(runtime.force_value, operands[:index])), operands[index + 1 :]
    if type(last := runtime.defer_value(operands[index])) is not Pending:
        return function(*before, last, *after)
    return Pending(
        last.query, lambda answer: function(*before, last.finish(answer) if last.finish else answer, *after)
    )


def _get_sequence_kind(value: Any) -> type | None:
    kind = value.kind if type(value) is SequenceView else type(value)
    return kind if kind in (tuple, list) else None


def apply_binary(runtime: Runtime, function: Callable[..., Any], left: Any, right: Any) -> Any:
    types = type(left), type(right)
    if (
        CountsView in types
        and (result := counters.apply_counts_operator(runtime, function, left, right)) is not NotImplemented
    ):
        return result
    if SequenceView in types and (kind := _get_sequence_kind(left)) and kind is _get_sequence_kind(right):
        if function is operator.add:
            return concatenate_sequences(runtime, kind, left, right)
        if function in COMPARISONS:
            return _compare_sequences(runtime, function, left, right)
    return apply_function(runtime, function, left, right)


def concatenate_sequences(runtime: Runtime, kind: type, *operands: Any) -> Any:
    streams = [stream for stream in map(runtime.get_stream, operands) if stream.max_length]
    if all(type(stream) is ConstantStream for stream in streams):
        return runtime.create_sequence(
            kind, [item for stream in streams for item in stream.possible_items or ()]
        )
    streams = [runtime.force_stream(stream) if stream.has_symbolic_items else stream for stream in streams]
    return runtime.create_view(
        kind, streams[0] if len(streams) == 1 else runtime.get_interned(ChainedStream, tuple(streams))
    )


def select_unequal_pair(pair: tuple[Any, Any], compare: Callable[[Any, Any], Any]) -> Any:
    if counters.is_equal(*pair):
        return SKIPPED
    return compare is operator.ne if compare in (operator.eq, operator.ne) else compare(*pair)


def _compare_sequences(runtime: Runtime, compare: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """Compare lexicographically: by the first pair of unequal items, or else by length."""
    streams = runtime.get_ordered_stream(left), runtime.get_ordered_stream(right)
    lengths = {stream.length for stream in streams}
    if compare in (operator.eq, operator.ne) and None not in lengths and len(lengths) > 1:
        return compare is operator.ne
    if (result := counters.compare_rolls(runtime, compare, streams)) is not NotImplemented:
        return result
    # Against a fixed length, one more item than that decides the comparison.
    stop = min(stream.max_length for stream in streams) + 1
    streams = runtime.slice_stream(streams[0], 0, stop), runtime.slice_stream(streams[1], 0, stop)
    verdicts = runtime.map_native(runtime.get_interned(ZippedStream, streams), select_unequal_pair, compare)
    if verdict := runtime.resolve_pending(runtime.reduce_stream(verdicts, reducers.FirstReducer)):
        return verdict[0]
    return compare(*[runtime.resolve_pending(runtime.get_length(stream)) for stream in streams])


def test_truth(runtime: Runtime, value: Any) -> Any:
    if type(value) is CountsView or (type(value) is SequenceView and value.kind is not Iterator):
        stream = runtime.get_stream(value)
        if stream.length is not None:
            return stream.length > 0
        return runtime.test_any(runtime.map_native(stream, get_constant, True))
    return runtime.defer_value(apply_function(runtime, bool, value))


def test_identity(left: Any, right: Any) -> bool:
    if not any(isinstance(operand, (NoneType, bool, Enum, type)) for operand in (left, right)):
        raise UnsupportedOperationError("compares objects with `is`; use `==`")
    return left is right


def apply_identity(runtime: Runtime, left: Any, right: Any) -> Any:
    if LazyFace in (type(left), type(right)):
        return apply_function(runtime, test_identity, left, right)
    return test_identity(left, right)


def test_membership(item: Any, container: Any) -> bool:
    return item in container


def apply_membership(runtime: Runtime, item: Any, container: Any) -> Any:
    if type(container) not in (SequenceView, CountsView):
        return apply_function(runtime, test_membership, item, container)
    item = runtime.force_value(item)
    stream = runtime.get_stream(container)
    if type(container) is CountsView:
        item = frozenset(item) if type(item) is set and container.kind in counters.SET_TYPES else item
        hash(item)
        stream = container.items or stream
    if (
        runtime.strategy.materializes_sets
        and runtime.is_in_loop
        and 0 < len(stream.possible_items or ()) <= _MAX_SET_SIZE
    ):
        # One query for the set of faces answers all the membership tests of a loop.
        return runtime.reduce_stream(
            stream, reducers.DistinctReducer, finish=lambda items: item in tuple(items)
        )
    return runtime.test_any(match_items(runtime, stream, item))


def match_items(runtime: Runtime, stream: Stream, target: Any) -> Stream:
    """Return the stream of whether each item of `stream` equals `target`."""
    if type(stream) is ConstantStream:
        matches = [apply_function(runtime, counters.is_equal, item, target) for item in stream.items]
        return runtime.get_interned(ConstantStream, tuple(map(runtime.resolve_pending, matches)), runtime)
    return runtime.map_native(stream, counters.is_equal, target)


def get_item(runtime: Runtime, container: Any, key: Any) -> Any:
    if type(container) is CountsView and issubclass(container.kind, dict):
        key = runtime.force_value(key)
        return counters.look_up_key(runtime, container, key, lambda: container.kind()[key])
    if type(container) is not SequenceView or not _get_sequence_kind(container):
        return apply_function(runtime, operator.getitem, container, key)
    key = runtime.force_value(key)
    stream = runtime.get_stream(container)
    if stream.is_descending is None:
        stream = runtime.get_ordered_stream(container)
    if type(key) is not slice:
        return get_element(runtime, stream, range(key, key + 1)[0], IndexError("sequence index out of range"))
    if key.step not in (None, 1, -1) or type(stream) is ConstantStream:
        if stream.length is None:
            return runtime.collect_items(stream, lambda items: container.kind(items[key]))
        return runtime.create_sequence(
            container.kind, list_elements(runtime, stream, range(stream.length)[key])
        )
    start, stop = (bound if bound is None else operator.index(bound) for bound in (key.start, key.stop))
    if key.step == -1:
        stream = runtime.reverse_stream(stream)
        start, stop = (bound if bound is None else ~bound for bound in (start, stop))
    return runtime.create_view(container.kind, _slice_stream(runtime, stream, start or 0, stop))


def _slice_stream(runtime: Runtime, stream: Stream, start: int, stop: int | None) -> Stream:
    """Return `stream[start:stop]`, where a negative index counts from the end."""
    counts_from_end = stop is None or stop < 0
    if start < 0 and counts_from_end and not (stream.length and is_dice_window(stream)):
        return runtime.reverse_stream(
            runtime.slice_stream(runtime.reverse_stream(stream), -(stop or 0), -start)
        )
    if start >= 0 and stop is not None and stop < 0 and stream.length is None:
        tail = runtime.reverse_stream(runtime.slice_stream(stream, start))
        return runtime.reverse_stream(runtime.slice_stream(tail, -stop))
    if start < 0 or (stop or 0) < 0:
        start, stop, _ = slice(start, stop).indices(runtime.resolve_pending(runtime.get_length(stream)))
    return runtime.slice_stream(stream, start, inf if stop is None else stop)


def get_element(
    runtime: Runtime, stream: Stream, index: int, error: Exception | None, default: Any = None
) -> Any:
    """Return the item of the ordered `stream` at `index`. If there is none, raise `error` or return `default`."""

    def get_only_item(items: Sequence[Any]) -> Any:
        if not items and error:
            raise error
        return items[0] if items else default

    length = stream.length
    if (
        length is not None
        and stream.slot_count == length
        and (is_dice_window(stream) or runtime.should_unroll(stream))
    ):
        return runtime.get_slot(stream, index % length) if -length <= index < length else get_only_item(())
    if not can_sweep(stream) or (not runtime.strategy.uses_sweeps and runtime.should_unroll(stream)):
        return runtime.collect_items(
            stream, lambda items: get_only_item(items[index:][:1] if -len(items) <= index else ())
        )
    if index < 0:
        stream, index = runtime.reverse_stream(stream), ~index
    return runtime.reduce_stream(
        runtime.slice_stream(stream, index, index + 1), reducers.CollectReducer, False, finish=get_only_item
    )


def list_elements(runtime: Runtime, stream: Stream, indices: range) -> list[Any]:
    return [runtime.resolve_pending(get_element(runtime, stream, index, None)) for index in indices]


def unpack_concrete(runtime: Runtime, target_count: int, has_star: bool, value: Any) -> tuple[Any, ...]:
    items = tuple(runtime.iterate_concrete(value))
    _check_unpacked_length(target_count, has_star, len(items))
    return items


def _check_unpacked_length(target_count: int, has_star: bool, length: int) -> None:
    if length < target_count - 1 if has_star else length != target_count:
        raise ValueError(f"cannot unpack {length} values into {target_count} targets")


def unpack_value(runtime: Runtime, target_count: int, has_star: bool, value: Any) -> Any:
    """Return `value` as a tuple or a view of one, after checking that its length fits the targets."""
    if type(value) is LazyFace:
        return apply_function(
            runtime, lambda each: unpack_concrete(runtime, target_count, has_star, each), value
        )
    if type(value) not in (SequenceView, CountsView):
        return unpack_concrete(runtime, target_count, has_star, value)
    stream = runtime.get_ordered_stream(value)
    prefix = stream if stream.length is not None else runtime.slice_stream(stream, 0, target_count + 1)
    _check_unpacked_length(target_count, has_star, runtime.resolve_pending(runtime.get_length(prefix)))
    return runtime.create_view(tuple, stream)
