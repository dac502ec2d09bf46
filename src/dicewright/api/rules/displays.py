"""Displays and comprehensions: the expressions that build a tuple, list, set, dict or generator."""

import itertools
from collections.abc import Iterator, KeysView, Sequence
from typing import Any

from ...symbolic.executor import SKIPPED
from ...symbolic.folds.context import Failure
from ...symbolic.state import SymbolicValue
from . import builtin_functions, calls, operators
from .runtime import Runtime
from .values import Closure, CountsView, DrainedIterator, LazyFace, SequenceView


def expand_stars(runtime: Runtime, stars: tuple[bool, ...], values: Sequence[Any]) -> Sequence[Any]:
    if not stars:
        return values
    items: list[Any] = []
    for is_starred, value in zip(stars, values):
        if not is_starred:
            items.append(value)
        elif type(value) is SequenceView and (stream := runtime.get_ordered_stream(value)).length is not None:
            items += operators.list_elements(runtime, stream, range(stream.length))
        else:
            items += runtime.iterate_concrete(runtime.force_value(value))
    return items


def build_collection(runtime: Runtime, kind: type, stars: tuple[bool, ...], *values: Any) -> Any:
    if kind is set:
        return set(map(runtime.force_item, expand_stars(runtime, stars, values)))
    if stars and any(is_starred and type(value) is SequenceView for is_starred, value in zip(stars, values)):
        parts = [
            runtime.resolve_pending(calls.call_function(runtime, list, (value,), {}))
            if is_starred
            else runtime.create_sequence(list, [value])
            for is_starred, value in zip(stars, values)
        ]
        return operators.concatenate_sequences(runtime, kind, *parts)
    return runtime.create_sequence(kind, expand_stars(runtime, stars, values))


def build_dict(runtime: Runtime, *values: Any) -> dict[Any, Any]:
    return dict(itertools.batched(map(runtime.force_item, values), 2, strict=True))


def flatten_rows(runtime: Runtime, kind: type, rows: Any) -> Any:
    items = [item for row in runtime.force_value(rows) for item in row]
    return calls.call_function(runtime, iter if kind is Iterator else kind, (items,), {})


def build_comprehension(
    runtime: Runtime, kind: type, is_order_free: bool, iterable: Any, element: Closure
) -> Any:
    """Return the `kind` (list, set, dict or Iterator) of the results of `element` on the items of `iterable`.

    The kind KeysView means a dict whose keys are those items.
    """
    iterable = runtime.force_value(iterable) if type(iterable) is LazyFace else iterable
    if type(iterable) in (SequenceView, CountsView) or (element.roll_mask and not runtime.is_in_fold):
        stream = runtime.map_user(runtime.get_stream(iterable), element)
        if kind is list:
            return builtin_functions.create_list(runtime, stream)
        has_distinct_keys = kind is KeysView and (type(iterable) in (CountsView, range, set, dict))
        if has_distinct_keys and not runtime.should_unroll(stream):
            runtime.check_failures(stream)
            return runtime.get_interned(CountsView, dict, stream, None)
        if kind in (dict, KeysView):
            return runtime.collect_items(stream, dict)
        view = runtime.create_view(Iterator, stream)
        return view if kind is Iterator else calls.call_function(runtime, set, (view,), {})
    items: list[Any] = []

    def append_items() -> None:
        for item in runtime.iterate_concrete(iterable, is_order_free):
            if (result := calls.call_function(runtime, element, (item,), {})) is not SKIPPED:
                items.append(runtime.force_item(result) if isinstance(result, SymbolicValue) else result)

    if kind is not Iterator or isinstance(iterable, (set, frozenset)):
        append_items()
        return (
            DrainedIterator(items) if kind is Iterator else dict(items) if kind is KeysView else kind(items)
        )
    iter(iterable)  # a generator expression fails at once if this does
    failure: Failure | None = runtime.call_guarded(append_items)
    return DrainedIterator(items, failure.error if failure else None)
