"""Sets and Counters of a roll's faces."""

import operator
from collections import Counter
from collections.abc import Callable, ItemsView, Iterator, KeysView, ValuesView
from itertools import groupby
from typing import Any

from ...symbolic.executor import SKIPPED
from ...symbolic.folds.analysis import (
    can_sweep,
    compute_trend,
    get_face_table,
    merge_face_tables,
)
from ...symbolic.folds.context import Counts
from ...symbolic.folds.grouping import CountStream, GroupedStream, RepeatedStream, TallyStream
from ...symbolic.folds.item_functions import get_constant, get_second
from ...symbolic.folds.reducers import FirstReducer
from ...symbolic.folds.streams import DiceStream, ReorderedStream, Stream
from ...symbolic.merge_keys import create_merge_key
from .runtime import Runtime
from .values import CountsView

type CountOperator = Callable[[int, int], int]

SET_TYPES = set, frozenset
_COUNTER_OPERATORS: dict[object, CountOperator] = {
    operator.add: operator.add,
    operator.sub: operator.sub,
    operator.and_: min,
    operator.or_: max,
}
_SET_OPERATORS: dict[object, CountOperator] = {
    operator.sub: lambda left, right: left > 0 and not right,
    operator.and_: lambda left, right: left > 0 and right > 0,
    operator.or_: lambda left, right: left > 0 or right > 0,
    operator.xor: lambda left, right: (left > 0) != (right > 0),
}
# For each comparison: what no face may satisfy, and whether the result is negated.
_VIOLATIONS: dict[object, tuple[CountOperator, bool]] = {
    operator.le: (operator.gt, False),
    operator.ge: (operator.lt, False),
    operator.eq: (operator.ne, False),
    operator.ne: (operator.ne, True),
}


def count_items(runtime: Runtime, kind: type, value: Any) -> Any:
    """Return `kind(value)` for a set type or Counter, or NotImplemented if it cannot stay symbolic."""
    if type(value) is CountsView and (value.kind is Counter if kind is Counter else value.kind in SET_TYPES):
        return runtime.get_interned(CountsView, kind, value.pairs, value.items)
    stream = runtime.get_stream(value)
    if not can_sweep(stream) or (kind is not Counter and runtime.strategy.materializes_sets):
        return NotImplemented
    runtime.check_failures(stream)
    table = None if stream.may_fail else get_face_table(stream)
    keys = [key for key in table or () if key is not SKIPPED]
    if table and len(set(keys)) == len(keys):
        pairs: Stream = runtime.get_interned(_create_count_stream, stream, table)
    elif compute_trend(stream) or (table and len(list(groupby(keys, create_merge_key))) == len(set(keys))):
        pairs = runtime.get_interned(GroupedStream, stream)
    elif table and kind is Counter and not runtime.strategy.materializes_sets:
        pairs = runtime.get_interned(TallyStream, stream, tuple(dict.fromkeys(keys)))
    else:
        return NotImplemented
    return runtime.get_interned(CountsView, kind, pairs, stream)


def _list_dice_streams(stream: Stream) -> list[DiceStream]:
    if type(stream) is DiceStream:
        return [stream]
    inputs = [stream.source] if type(stream) is ReorderedStream else stream.inputs
    return [dice for each in inputs for dice in _list_dice_streams(each)]


def _create_count_stream(stream: Stream, keys: tuple[Any, ...]) -> CountStream:
    dice_streams = _list_dice_streams(stream)
    channels = [
        [dice.channel for dice in dice_streams if dice.items[face] is not SKIPPED]
        for face in range(len(keys))
    ]
    return CountStream(
        keys,
        lambda face, counts: sum(map(counts.__getitem__, channels[face])),
        (stream,),
        stream.is_descending,
    )


def _combine_counts(
    combine: CountOperator, left: Any, right: Any, keeps_order: bool, are_sets: bool
) -> CountStream | None:
    """Return the stream of `combine` on the counts of each face, if both operands have one key for each face."""
    streams = [each.pairs for each in (left, right) if type(each) is CountsView]
    if not all(type(stream) is CountStream for stream in streams):
        return None
    keys = merge_face_tables([stream.keys for stream in streams])  # type: ignore[attr-defined]
    present_keys = [key for key in keys or () if key is not SKIPPED]
    if keys is None or len(set(present_keys)) < len(present_keys):
        return None

    def create_count_getter(operand: Any) -> Callable[[int, Counts], int]:
        if type(operand) is not CountsView:
            return lambda face, _: int(keys[face] in operand) if are_sets else operand[keys[face]]
        pairs: Any = operand.pairs
        limit = 1 if are_sets else 1 << 62
        return lambda face, counts: (
            0 if pairs.keys[face] is SKIPPED else max(0, min(pairs.get_count(face, counts), limit))
        )

    get_left, get_right = create_count_getter(left), create_count_getter(right)
    is_descending = left.pairs.is_descending if keeps_order and type(left) is CountsView else None
    return CountStream(
        keys,
        lambda face, counts: +combine(get_left(face, counts), get_right(face, counts)),
        tuple(streams),
        is_descending,
    )


def _rank_counts(left_count: int, right_count: int) -> int:
    return 0 if left_count == right_count else 1 + (left_count > right_count)


def compare_rolls(
    runtime: Runtime, compare: Callable[[int, int], bool], streams: tuple[Stream, Stream]
) -> Any:
    """Compare two sequences that are sorted in descending order, by the highest face whose counts differ."""
    if not all(
        type(stream) is DiceStream and stream.is_descending and compute_trend(stream) == 1
        for stream in streams
    ):
        return NotImplemented
    left, right = [count_items(runtime, Counter, runtime.create_view(tuple, stream)) for stream in streams]
    pairs = runtime.get_interned(_combine_counts, _rank_counts, left, right, True, False)
    if not pairs or compute_trend(pairs) != 1:
        return NotImplemented
    verdicts = runtime.map_native(pairs, get_second)
    return runtime.reduce_stream(
        verdicts, FirstReducer, finish=lambda found: compare(2 * found[0] if found else 3, 3)
    )


def _get_kind(value: Any) -> type:
    return value.kind if type(value) is CountsView else type(value)


def apply_counts_operator(runtime: Runtime, function: Callable[..., Any], left: Any, right: Any) -> Any:
    """Apply a binary operator or comparison to two sets or two Counters, or return NotImplemented."""
    kinds = {_get_kind(left), _get_kind(right)}
    are_sets = kinds <= {*SET_TYPES}
    constants = [each for each in (left, right) if type(each) is not CountsView]
    if not are_sets and (
        kinds != {Counter} or any(type(n) is not int or n < 0 for each in constants for n in each.values())
    ):
        return NotImplemented
    combine, is_negated = _VIOLATIONS.get(function) or (
        (_SET_OPERATORS if are_sets else _COUNTER_OPERATORS).get(function),
        None,
    )
    keeps_order = function in (operator.sub, operator.and_)
    pairs = combine and runtime.get_interned(_combine_counts, combine, left, right, keeps_order, are_sets)
    if not pairs:
        return NotImplemented
    # A key of a constant operand that no face has.
    foreign_counts = [
        1 if are_sets else each[key] for each in constants for key in each if key not in pairs.keys
    ]
    if combine and any(
        combine(0, n) > 0 if constants[0] is right else combine(n, 0) > 0 for n in foreign_counts
    ):
        return NotImplemented if is_negated is None else is_negated
    if is_negated is None:
        return runtime.get_interned(CountsView, _get_kind(left), pairs, None)
    return runtime.test_any(
        runtime.map_native(pairs, get_constant, True), None if is_negated else operator.not_
    )


def is_equal(item: Any, target: Any) -> bool:
    return item is target or bool(item == target)


def select_value(pair: tuple[Any, Any], key: Any) -> Any:
    return pair[1] if is_equal(pair[0], key) else SKIPPED


def look_up_key(runtime: Runtime, mapping: CountsView, key: Any, get_default: Callable[[], Any]) -> Any:
    """Return the value of `key` in `mapping`, or `get_default()` if it is absent."""
    hash(key)
    if mapping.items:
        return runtime.sum_stream(
            runtime.map_native(mapping.items, is_equal, key), lambda count: count or get_default()
        )
    values = runtime.map_native(mapping.pairs, select_value, key)
    return runtime.reduce_stream(
        values, FirstReducer, finish=lambda found: found[0] if found else get_default()
    )


def call_dict_method(runtime: Runtime, counter: CountsView, name: str, *arguments: Any) -> Any:
    """Call a method of a symbolic dict or Counter, or return NotImplemented."""
    match name, arguments:
        case "get", [key, *default] if len(default) < 2:
            value = runtime.force_item(*default or [None])
            return look_up_key(runtime, counter, runtime.force_value(key), lambda: value)
        case "keys", []:
            return runtime.create_view(KeysView, runtime.get_stream(counter))
        case "values", []:
            return runtime.create_view(ValuesView, runtime.map_native(counter.pairs, get_second))
        case "items", []:
            return runtime.create_view(ItemsView, counter.pairs)
        case "total", [] if counter.kind is Counter:
            return runtime.sum_stream(runtime.map_native(counter.pairs, get_second))
        case "elements", [] if counter.kind is Counter:
            return runtime.create_view(Iterator, runtime.get_interned(RepeatedStream, counter.pairs))
        case "copy", []:
            return counter
    return NotImplemented
