"""Built-in functions and list methods on symbolic sequences.

Each takes the runtime and the arguments of the call. It returns a value, a Pending, or NotImplemented, in which
case the arguments are forced and Python's own function is called.
"""

import heapq
import itertools
import operator
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from math import inf
from typing import Any

from ...symbolic.executor import SKIPPED, UNSET
from ...symbolic.folds import reducers
from ...symbolic.folds.analysis import (
    can_sweep,
    compute_trend,
    merge_face_tables,
)
from ...symbolic.folds.grouping import (
    ComparedStream,
    GroupedStream,
    RemovalStream,
    SortedStream,
    ZippedStream,
)
from ...symbolic.folds.item_functions import get_second
from ...symbolic.folds.streams import DiceStream, SlicedStream, Stream
from . import counters, operators
from .runtime import Runtime
from .values import CountsView, DrainedIterator, LazyFace, SequenceView, is_iterator

_MAX_UNROLLED_PAIRS = 2  # so few are cheaper to query by rank


def _is_view(value: object) -> bool:
    return type(value) in (SequenceView, CountsView)


def _compute_length(runtime: Runtime, value: Any, /) -> Any:
    return (
        runtime.get_length(runtime.get_stream(value))
        if _is_view(value) and not is_iterator(value)
        else NotImplemented
    )


def _compute_sum(runtime: Runtime, value: Any, /, start: Any = 0) -> Any:
    stream = runtime.get_stream(value)
    items = stream.possible_items if not stream.may_fail and not stream.has_symbolic_items else None
    if type(start := runtime.force_value(start)) is not int or not all(
        map(reducers.is_exact_addend, items or ())
    ):
        return NotImplemented
    return runtime.sum_stream(stream, partial(operator.add, start) if start else None)


def _get_truth(item: Any, is_negated: bool) -> bool:
    return bool(item) != is_negated


def _test_items(is_negated: bool, runtime: Runtime, value: Any, /) -> Any:
    """Return `any(value)`, or `all(value)` if `is_negated`."""
    truths = runtime.map_native(runtime.get_stream(value), _get_truth, is_negated)
    return runtime.test_any(truths, operator.not_ if is_negated else None)


def _pair_with_key(item: Any, key: Any) -> tuple[Any, Any]:
    return key, item


def _pair_with_itself(item: Any) -> tuple[Any, Any]:
    return item, item


def _sort_stream(runtime: Runtime, stream: Stream, key: Any, reverse: bool) -> Stream:
    if key is None and (trend := compute_trend(stream)):
        return runtime.reorder_stream(stream, reverse == (trend > 0))
    if key is None:
        pairs = runtime.map_native(stream, _pair_with_itself)
    else:
        pairs = runtime.map_user(stream, key, _pair_with_key)
    runtime.check_failures(pairs)
    return runtime.map_native(runtime.get_interned(SortedStream, pairs, reverse), get_second)


def _sort_items(runtime: Runtime, value: Any, /, *, key: Any = None, reverse: Any = False) -> Any:
    stream = runtime.get_stream(value)
    if not can_sweep(stream if key is None else runtime.map_user(stream, key, _pair_with_key)):
        return NotImplemented
    runtime.check_failures(stream)
    return runtime.create_view(list, _sort_stream(runtime, stream, key, bool(runtime.force_value(reverse))))


def _select_sorted(reverse: bool, runtime: Runtime, count: Any, value: Any, key: Any = None) -> Any:
    """Return `heapq.nlargest(count, value, key)`, or `nsmallest` unless `reverse`."""
    items = _sort_items(runtime, value, key=key, reverse=reverse)
    if type(items) is not SequenceView:
        return NotImplemented
    return operators.get_item(runtime, items, slice(max(0, runtime.force_value(count))))


def _find_extremum(
    select: Callable[..., Any], runtime: Runtime, *values: Any, key: Any = None, default: Any = UNSET
) -> Any:
    """Return `select(*values)`, where `select` is `min` or `max`."""
    if len(values) != 1 and (
        default is not UNSET or key is not None or sum(type(each) is LazyFace for each in values) < 3
    ):
        return NotImplemented
    stream = runtime.get_stream(values[0] if len(values) == 1 else runtime.create_sequence(tuple, values))
    error = ValueError(f"{select.__name__}() iterable argument is empty") if default is UNSET else None
    default = runtime.force_item(default)
    if key is None and (stream.may_fail or not compute_trend(stream)):
        finish = partial(select, default=default) if error is None else select
        return runtime.reduce_stream(stream, reducers.ExtremumReducer, select, finish=finish)
    if key is not None and not can_sweep(runtime.map_user(stream, key, _pair_with_key)):
        return NotImplemented
    return operators.get_element(
        runtime, _sort_stream(runtime, stream, key, select is max), 0, error, default
    )


def _convert_sequence(kind: type, runtime: Runtime, value: Any, /) -> Any:
    if not _is_view(value):
        return NotImplemented
    stream = runtime.get_stream(value)
    if kind is not Iterator and is_iterator(value):
        return create_list(runtime, stream, kind)
    return runtime.create_view(kind, stream)


def create_list(runtime: Runtime, stream: Stream, kind: type = list) -> Any:
    """Return the list or tuple of the items of `stream`, after raising the exception of any that fails."""
    if runtime.should_unroll(stream) and stream.may_fail:
        return runtime.collect_items(stream, kind)
    runtime.check_failures(stream)
    return runtime.create_view(kind, stream)


def _collect_distinct(kind: type, runtime: Runtime, value: Any, /) -> Any:
    result = counters.count_items(runtime, kind, value)
    if result is NotImplemented and kind is not Counter:
        return runtime.reduce_stream(runtime.get_stream(value), reducers.DistinctReducer, finish=kind)
    if result is NotImplemented and (stream := runtime.get_stream(value)).is_descending is not None:
        return runtime.reduce_stream(
            stream, reducers.CounterReducer, finish=lambda pairs: Counter(dict(pairs))
        )
    return result


def _count_items(runtime: Runtime, value: Any, /) -> Any:
    is_mapping = type(value) is CountsView and value.kind not in (Counter, *counters.SET_TYPES)
    return (
        _collect_distinct(Counter, runtime, value) if _is_view(value) and not is_mapping else NotImplemented
    )


def _reverse_items(runtime: Runtime, value: Any, /) -> Any:
    if type(value) is not SequenceView or is_iterator(value):
        return NotImplemented
    return runtime.create_view(Iterator, runtime.reverse_stream(runtime.get_ordered_stream(value)))


def _zip_items(runtime: Runtime, *values: Any, strict: Any = False) -> Any:
    streams = tuple(map(runtime.get_ordered_stream, values))
    if (
        runtime.force_value(strict)
        and len({runtime.resolve_pending(runtime.get_length(each)) for each in streams}) > 1
    ):
        raise ValueError("zip() arguments have different lengths")
    return runtime.create_view(Iterator, runtime.get_interned(ZippedStream, streams))


def abstract_pairs(runtime: Runtime, value: Any) -> Any:
    """Return the `zip` in `value`, whose pairs are only compared, with each replaced by a pair in the same order."""
    if type(value) is not SequenceView or type(zipped := value.stream) is not ZippedStream:
        return value
    dice: Any = tuple(
        [each.source if type(each) is SlicedStream and not each.start else each for each in zipped.inputs]
    )
    if (
        list(map(type, dice)) != [DiceStream, DiceStream]
        or zipped.max_length <= _MAX_UNROLLED_PAIRS
        or None in (dice[0].length, dice[1].length)
        or dice[0].is_descending != dice[1].is_descending
    ):
        return value
    faces = [face for face in merge_face_tables([each.items for each in dice]) or () if face is not SKIPPED]
    if set(map(type, faces)) != {int} or faces != sorted(set(faces)):
        return value
    stream = runtime.get_interned(ComparedStream, dice, zipped.length, ((0, 1), (0, 0), (1, 0)))
    return runtime.create_view(Iterator, stream)


def _enumerate_items(runtime: Runtime, value: Any, /, start: Any = 0) -> Any:
    stream, start = runtime.get_ordered_stream(value), runtime.force_value(start)
    length = (
        stream.max_length if stream.max_length < inf else runtime.resolve_pending(runtime.get_length(stream))
    )
    indices = runtime.get_stream(range(start, start + int(length)))
    return runtime.create_view(Iterator, runtime.get_interned(ZippedStream, (indices, stream)))


def _pair_neighbors(runtime: Runtime, value: Any, /) -> Any:
    stream = runtime.get_ordered_stream(value)
    return runtime.create_view(
        Iterator, runtime.get_interned(ZippedStream, (stream, runtime.slice_stream(stream, 1)))
    )


def _map_items(runtime: Runtime, function: Any, value: Any, /, *others: Any, **keywords: Any) -> Any:
    if others or keywords:
        return NotImplemented
    return runtime.create_view(Iterator, runtime.map_user(runtime.get_stream(value), function))


def select_if_true(item: Any, truth: Any) -> Any:
    return item if truth else SKIPPED


def _filter_items(runtime: Runtime, function: Any, value: Any, /) -> Any:
    stream = runtime.map_user(
        runtime.get_stream(value), bool if function is None else function, select_if_true
    )
    return runtime.create_view(Iterator, stream)


def _get_next(runtime: Runtime, value: Any, default: Any = UNSET, /) -> Any:
    if not is_iterator(value) or (stream := runtime.get_stream(value)).is_descending is None:
        return NotImplemented
    defaults = () if default is UNSET else (runtime.force_item(default),)
    return runtime.reduce_stream(
        stream, reducers.FirstReducer, finish=lambda items: next(iter(items), *defaults)
    )


def _expand_group(pair: tuple[Any, int]) -> tuple[Any, DrainedIterator]:
    return pair[0], DrainedIterator([pair[0]] * pair[1])


def group_items(runtime: Runtime, value: Any, key: Any = None) -> Any:
    """Return `itertools.groupby(value, key)` for a loop that is done with each group before it takes the next."""
    if key is None and _is_view(value) and compute_trend(stream := runtime.get_ordered_stream(value)):
        return runtime.create_view(
            Iterator, runtime.map_native(runtime.get_interned(GroupedStream, stream), _expand_group)
        )
    get_key = (
        None
        if key is None
        else lambda item: runtime.force_item(runtime.resolve_pending(runtime.call_function(key, (item,), {})))
    )
    groups = itertools.groupby(runtime.iterate_concrete(runtime.force_value(value)), get_key)
    return DrainedIterator([(group_key, DrainedIterator(list(group))) for group_key, group in groups])


SYMBOLIC_FUNCTIONS: dict[object, Callable[..., Any]] = {
    len: _compute_length,
    sum: _compute_sum,
    any: partial(_test_items, False),
    all: partial(_test_items, True),
    bool: operators.test_truth,
    min: partial(_find_extremum, min),
    max: partial(_find_extremum, max),
    sorted: _sort_items,
    heapq.nlargest: partial(_select_sorted, True),
    heapq.nsmallest: partial(_select_sorted, False),
    list: partial(_convert_sequence, list),
    tuple: partial(_convert_sequence, tuple),
    iter: partial(_convert_sequence, Iterator),
    set: partial(_collect_distinct, set),
    frozenset: partial(_collect_distinct, frozenset),
    Counter: _count_items,
    reversed: _reverse_items,
    zip: _zip_items,
    enumerate: _enumerate_items,
    itertools.pairwise: _pair_neighbors,
    map: _map_items,
    filter: _filter_items,
    next: _get_next,
}
_SET_METHODS = {
    "difference": operator.sub,
    "intersection": operator.and_,
    "issubset": operator.le,
    "issuperset": operator.ge,
    "symmetric_difference": operator.xor,
    "union": operator.or_,
}


def select_index(pair: tuple[int, bool]) -> Any:
    return pair[0] if pair[1] else SKIPPED


def _find_index(runtime: Runtime, view: SequenceView, item: Any) -> Any:
    matches = runtime.create_view(
        tuple, operators.match_items(runtime, runtime.get_ordered_stream(view), item)
    )
    indices = runtime.map_native(runtime.get_stream(_enumerate_items(runtime, matches)), select_index)
    return runtime.reduce_stream(
        indices, reducers.FirstReducer, finish=lambda found: found[0] if found else ().index(item)
    )


def _list_most_common(runtime: Runtime, counter: CountsView, count: Any = None) -> Any:
    if counter.pairs.is_descending is None:
        return NotImplemented
    ranking = runtime.create_view(list, _sort_stream(runtime, counter.pairs, _GET_COUNT, True))
    return (
        ranking
        if (count := runtime.force_value(count)) is None
        else operators.get_item(runtime, ranking, slice(max(0, count)))
    )


_GET_COUNT = operator.itemgetter(1)


def call_method(runtime: Runtime, receiver: Any, name: str, *arguments: Any) -> Any:
    """Call a method that does not mutate `receiver`, where it or one of `arguments` is a view."""
    kind = receiver.kind if _is_view(receiver) else type(receiver)
    if kind in counters.SET_TYPES and name in _SET_METHODS and len(arguments) == 1:
        other = runtime.resolve_pending(runtime.call_function(set, arguments, {}))
        return operators.apply_binary(runtime, _SET_METHODS[name], receiver, other)
    if type(receiver) is CountsView and issubclass(kind, dict):
        if name == "most_common" and kind is Counter and len(arguments) < 2:
            return _list_most_common(runtime, receiver, *arguments)
        return counters.call_dict_method(runtime, receiver, name, *arguments)
    if type(receiver) is SequenceView and kind in (tuple, list):
        match name, arguments:
            case "count", [item]:
                return runtime.sum_stream(
                    operators.match_items(runtime, receiver.stream, runtime.force_value(item))
                )
            case "index", [item]:
                return _find_index(runtime, receiver, runtime.force_value(item))
            case "copy", [] if kind is list:
                return receiver
    return NotImplemented


def mutate_list(runtime: Runtime, items: Any, name: str, *arguments: Any, **keywords: Any) -> Any:
    """Return (the list `items` after a call of its mutating method `name`, the result), or NotImplemented."""
    match name, arguments:
        case "sort", [] if _is_view(items):
            sorted_items = _sort_items(runtime, items, **keywords)
            return NotImplemented if sorted_items is NotImplemented else (sorted_items, None)
        case _ if keywords:
            return NotImplemented
        case "extend", [added]:
            if is_iterator(added):
                added = runtime.resolve_pending(runtime.call_function(list, (added,), {}))
            return operators.concatenate_sequences(runtime, list, items, added), None
        case _ if not _is_view(items):
            return NotImplemented
        case "append", [added]:
            return operators.concatenate_sequences(
                runtime, list, items, runtime.create_sequence(list, [added])
            ), None
        case "reverse", []:
            return operators.get_item(runtime, items, slice(None, None, -1)), None
        case "pop", [] | [0] | [-1]:
            index = arguments[0] if arguments else -1
            item = runtime.resolve_pending(operators.get_item(runtime, items, index))
            return runtime.resolve_pending(
                operators.get_item(runtime, items, slice(-1) if index else slice(1, None))
            ), item
        case "remove", [item] if compute_trend(items.stream):
            item = runtime.force_value(item)
            if not runtime.resolve_pending(operators.apply_membership(runtime, item, items)):
                raise ValueError("list.remove(x): x not in list")
            return runtime.create_view(list, runtime.get_interned(RemovalStream, items.stream, item)), None
    return NotImplemented
