"""The base of all operations on symbolic Python values: forcing them, and transforming and reducing streams."""

from collections.abc import Callable, Hashable, ItemsView, Iterable, Iterator, KeysView, Sequence, ValuesView
from math import inf
from typing import Any, NamedTuple

from ...core.distribution.ordering import sort_outcomes
from ...core.pools.enumeration import count_rolls
from ...symbolic.executor import SKIPPED
from ...symbolic.folds import reducers
from ...symbolic.folds.analysis import (
    can_sweep,
    compute_trend,
    get_base_channels,
    is_dice_window,
)
from ...symbolic.folds.context import Failure, Fork, QueryContext
from ...symbolic.folds.grouping import (
    ComparedStream,
    CountStream,
    SortedStream,
    UnknownOrderError,
    ZippedStream,
)
from ...symbolic.folds.item_functions import NativeFunction, get_constant, get_first
from ...symbolic.folds.streams import (
    ChainedStream,
    ConstantStream,
    DiceStream,
    ItemFunction,
    MappedStream,
    ReorderedStream,
    SlicedStream,
    Stream,
)
from ...symbolic.merge_keys import Interner, create_merge_key
from ...symbolic.queries import QueryEvaluator
from ...symbolic.state import combine_roll_masks
from ...symbolic.work import StrategyError, UnsupportedOperationError
from .purity import DataChecker
from .values import (
    BoundMethod,
    Closure,
    CountsView,
    DieQuery,
    DrainedIterator,
    LazyFace,
    Pending,
    SequenceView,
    UnrolledQuery,
    UserFunction,
    is_iterator,
)

_MAX_CACHED_RESULTS = 100_000
_MAX_COLLECTED_SEQUENCES = 300_000
_FORCED_TYPES = {LazyFace, SequenceView, CountsView}
_SEQUENCE_CONSTRUCTORS: dict[object, Callable[[tuple[Any, ...]], Any]] = {
    tuple: tuple,
    list: list,
    Iterator: lambda items: DrainedIterator(list(items)),
    KeysView: lambda keys: dict.fromkeys(keys).keys(),
    ValuesView: lambda values: dict(enumerate(values)).values(),
    ItemsView: lambda pairs: dict(pairs).items(),
}
# CPython iterates a set of these in ascending order, since each has its own slot in the smallest table.
_ORDERED_SET_ELEMENTS = frozenset(range(8))


class Strategy(NamedTuple):
    """How one attempt answers queries."""

    uses_sweeps: bool  # sweeps over the faces of any multiset, or else constraints on identical dice
    is_last_resort: bool  # unroll every loop that can be unrolled, and make sets concrete for sweeps
    packs_accumulators: bool = True

    @property
    def materializes_sets(self) -> bool:
        return self.uses_sweeps and self.is_last_resort


class Runtime(QueryContext):
    """The state of one attempt at a rule. The executor sets `call_function` and `lower_function`."""

    call_function: Callable[[Any, tuple[Any, ...], dict[str, Any]], Any]
    lower_function: Callable[[Any], Closure]

    def __init__(
        self, queries: QueryEvaluator, faces: list[Any], strategy: Strategy, data: DataChecker
    ) -> None:
        super().__init__(queries, faces)
        self.strategy, self.data = strategy, data
        self.is_in_loop = False
        self.has_one_deal = False  # whether all channels are hands of one deal
        self.locations: list[Any] = [None]  # the source line of each location in the IR
        self.loop_plans: dict[object, Any] = {}
        self.pure_functions: dict[int, Any] = {}  # by id
        self._results: dict[Hashable, Any] = {}

    def apply_cached(self, operation: Callable[..., Any], values: tuple[Any, ...]) -> Any:
        """Return `operation(self, *values)`, which is cached if it used no answer."""
        key = operation, self.is_in_fold, self.is_in_loop, create_merge_key(values)
        if key in self._results:
            return self._results[key]
        answer_count = self.answer_count
        result = operation(self, *values)
        self.work.add_work(20)
        if self.answer_count == answer_count:
            if len(self._results) > _MAX_CACHED_RESULTS:
                self._results.clear()
            self._results[key] = result
        return result

    def resolve_pending(self, result: Any) -> Any:
        if type(result) is not Pending:
            return result
        answer = self.get_answer(result.query)
        return result.finish(answer) if result.finish else answer

    def force_value(self, value: Any) -> Any:
        """Return the concrete Python object for `value` on the current path."""
        return self.resolve_pending(self.defer_value(value)) if type(value) in _FORCED_TYPES else value

    def force_item(self, value: Any) -> Any:
        """Force a value that is to be stored in a concrete container."""
        if is_iterator(value) or (type(value) in (Closure, BoundMethod) and value.roll_mask):
            raise UnsupportedOperationError(
                "stores an iterator, or a function that reads the roll, in a collection"
            )
        return self.force_value(value)

    def defer_value(self, value: Any) -> Any:
        """Return the concrete Python object for `value`, or a Pending one."""
        if type(value) is LazyFace:
            return self.get_interned(_create_face_query, self, value)
        if type(value) is CountsView:
            if issubclass(value.kind, dict):
                return self.collect_items(value.pairs, lambda pairs: value.kind(dict(pairs)))
            return self.reduce_stream(self.get_stream(value), reducers.DistinctReducer, finish=value.kind)
        if type(value) is not SequenceView:
            return value
        return self.collect_items(value.stream, _SEQUENCE_CONSTRUCTORS[value.kind])

    def collect_items(self, stream: Stream, finish: Callable[[tuple[Any, ...]], Any]) -> Any:
        """Return `finish` of the tuple of the items of `stream`, or that result as a Pending."""
        if type(stream) is ConstantStream:
            return finish(tuple(map(self.force_item, stream.items)))
        if type(stream) is ChainedStream:
            return finish(
                sum([self.resolve_pending(self.collect_items(each, tuple)) for each in stream.inputs], ())
            )
        if stream.is_descending is None:
            raise UnknownOrderError
        if is_dice_window(stream) and stream.max_length < inf:
            item_count = len(set(map(create_merge_key, stream.possible_items or ()))) + (
                stream.length is None
            )
            if count_rolls(item_count, int(stream.max_length)) > _MAX_COLLECTED_SEQUENCES:
                raise UnsupportedOperationError("needs a whole roll at once")
        return self.reduce_stream(stream, reducers.CollectReducer, True, finish=finish)

    def create_sequence(self, kind: type, items: Sequence[Any]) -> Any:
        """Return the tuple or list of `items`, some of which may be symbolic."""
        if self.is_in_fold or not combine_roll_masks(items) or any(map(is_iterator, items)):
            return kind(map(self.force_item, items))
        return self.create_view(kind, self.get_interned(ConstantStream, tuple(items), self))

    def create_view(self, kind: type, stream: Stream) -> Any:
        view = self.get_interned(SequenceView, kind, stream)
        return view if view.roll_mask else self.force_value(view)

    def iterate_concrete(self, value: Iterable[Any], is_order_free: bool = False) -> Iterator[Any]:
        """Return an iterator over `value`, which is concrete. A set is accepted only if its order is defined."""
        if isinstance(value, (set, frozenset)) and not is_order_free:
            self.check_set_order(value)
        return iter(value)

    def check_set_order(self, value: set[Any] | frozenset[Any]) -> None:
        if len(value) > 1 and not value <= _ORDERED_SET_ELEMENTS and id(value) not in self.data.checked:
            raise UnknownOrderError

    def get_stream(self, value: Any) -> Stream:
        """Return the stream of the items that iterating over `value` yields."""
        if type(value) is SequenceView:
            return value.stream
        if type(value) is CountsView:
            keys = self.map_native(value.pairs, get_first)
            if issubclass(value.kind, dict):
                return keys
            all_keys = value.pairs.keys if type(value.pairs) is CountStream else [None]
            is_ordered = _ORDERED_SET_ELEMENTS.issuperset(key for key in all_keys if key is not SKIPPED)
            return self.reorder_stream(keys, False if is_ordered and compute_trend(keys) == 1 else None)
        value = self.force_value(value)
        if isinstance(value, (set, frozenset)) and not value <= _ORDERED_SET_ELEMENTS:
            return self.reorder_stream(
                self.get_interned(ConstantStream, tuple(sort_outcomes(list(value))), self), None
            )
        self.work.add_work(4 * len(value) if type(value) is range else 0)
        return self.get_interned(ConstantStream, tuple(value), self)

    def get_ordered_stream(self, value: Any) -> Stream:
        """Return the stream of `value` for a consumer that depends on its order and may stop early."""
        stream = self.get_stream(value)
        if stream.is_descending is None:
            return self.force_stream(stream)
        self.check_failures(stream)
        return stream

    def force_stream(self, stream: Stream) -> Stream:
        """Return the constant stream of the items that `stream` has on the current path."""
        return self.get_stream(self.resolve_pending(self.collect_items(stream, tuple)))

    def check_failures(self, stream: Stream) -> None:
        """Raise the exception of any item of `stream` that fails on the current path."""
        if stream.may_fail:
            self.resolve_pending(self.sum_stream(self.map_native(stream, get_constant, 0)))

    def map_native(self, stream: Stream, function: Callable[..., Any], *arguments: Any) -> Stream:
        return self.map_stream(stream, self.get_interned(NativeFunction, function, *arguments))

    def map_user(
        self, stream: Stream, function: Any, combine: Callable[[Any, Any], Any] | None = None
    ) -> Stream:
        return self.map_stream(stream, self.get_interned(UserFunction, self, function, combine))

    def map_stream(self, stream: Stream, function: ItemFunction) -> Stream:
        """Return `stream` with `function` applied, tabulated for each face where that is possible."""
        if type(stream) is DiceStream and (items := self._tabulate_function(stream, function)):
            return stream.replace_items(items, self)
        if type(stream) is ComparedStream and not function.is_filter and not function.roll_mask:
            return stream.replace_items(self._tabulate_function(stream, function) or (), self)
        if type(stream) is ChainedStream:
            return self.get_interned(
                ChainedStream, tuple([self.map_stream(each, function) for each in stream.inputs])
            )
        if type(stream) is ReorderedStream and type(stream.source) is ChainedStream:
            return self.reorder_stream(self.map_stream(stream.source, function), stream.is_descending)
        if type(stream) is SlicedStream and not function.is_filter and not function.roll_mask:
            return self.get_interned(
                SlicedStream, self.map_stream(stream.source, function), stream.start, stream.stop
            )
        if type(stream) is ConstantStream and not stream.roll_mask and not function.may_fail:
            mapped = [item for item in map(function.apply, stream.items) if item is not SKIPPED]
            return self.get_interned(ConstantStream, tuple(mapped), self)
        return self.get_interned(MappedStream, stream, function, self)

    def _tabulate_function(
        self, stream: DiceStream | ComparedStream, function: ItemFunction
    ) -> tuple[Any, ...] | None:
        """Return the result of `function` for each face, or None if it reads the count of its own face."""
        items = list(stream.items)
        self.work.add_work(4 * len(items))
        was_in_fold, self.is_in_fold = self.is_in_fold, True
        try:
            for face, item in enumerate(stream.items):
                if item is not SKIPPED and type(item) is not Failure:
                    items[face] = self.call_guarded(function.apply, item)
        except Fork as fork:
            faces = fork.query.local_faces or ()
            if face in faces and len(set(map(stream.get_face_class, faces))) == 1:
                return None
            raise
        finally:
            self.is_in_fold = was_in_fold
        return tuple(items)

    def reorder_stream(self, stream: Stream, is_descending: bool | None) -> Stream:
        if stream.is_descending is is_descending:
            return stream
        if type(stream) is DiceStream and is_descending is not None:
            return stream.replace_items(stream.items, self, reverse=True)
        if type(stream) is ReorderedStream:
            return self.reorder_stream(stream.source, is_descending)
        return self.get_interned(ReorderedStream, stream, is_descending)

    def reverse_stream(self, stream: Stream) -> Stream:
        if type(stream) is ConstantStream:
            return self.get_interned(ConstantStream, stream.items[::-1], self)
        return self.reorder_stream(stream, not stream.is_descending)

    def slice_stream(self, stream: Stream, start: int, stop: float = inf) -> Stream:
        """Return the items of the ordered `stream` from the nonnegative index `start` to before `stop`."""
        if start == 0 and stop >= stream.max_length:
            return stream
        if start >= min(stop, stream.max_length):
            return self.get_stream(())
        if type(stream) is ConstantStream:
            return self.get_interned(
                ConstantStream, stream.items[start : int(min(stop, stream.max_length))], self
            )
        if type(stream) is SlicedStream:
            return self.slice_stream(
                stream.source, stream.start + start, min(stream.stop, stream.start + stop)
            )
        # Only the ends of a sorted stream need to be kept.
        is_reversed = type(stream) is ReorderedStream
        mapped = stream.source if isinstance(stream, ReorderedStream) else stream
        if (
            type(mapped) is MappedStream
            and type(ordered := mapped.source) is SortedStream
            and ordered.limit == inf > stop
            and not (mapped.function.is_filter or mapped.function.may_fail)
        ):
            ordered = self.get_interned(
                SortedStream, ordered.source, ordered.reverse, -stop if is_reversed else stop
            )
            stream = self.reorder_stream(self.map_stream(ordered, mapped.function), stream.is_descending)
        return self.get_interned(SlicedStream, stream, start, stop)

    def should_unroll(self, stream: Stream, captured_streams: Sequence[Stream] = ()) -> bool:
        """Return whether a loop over `stream`, which may read `captured_streams`, is unrolled or is one query."""
        if stream.has_symbolic_items or not (stream.channel_mask or any(map(can_sweep, captured_streams))):
            return True
        if stream.slot_count is None:
            return False
        if self.strategy.uses_sweeps:
            return not get_base_channels(stream) and (self.strategy.is_last_resort or stream.max_length < 3)
        return self.strategy.is_last_resort or get_base_channels(stream).bit_count() != 1

    def reduce_stream(
        self, stream: Stream, reducer_type: type[reducers.Reducer], *arguments: Any, finish: Any = None
    ) -> Any:
        """Return `finish` of the result of the reducer `reducer_type(*arguments)` on `stream`, as a Pending."""
        reducer = self.get_interned(reducer_type, *arguments)
        query = self.get_interned(reducers.FoldQuery, stream, reducer, ())
        if query.linear_terms and not query.local_faces:  # no die contributes
            result = query.convert_linear_sum(query.linear_terms[1])
            return finish(result) if finish else result
        if (
            not query.linear_terms
            and not (is_dice_window(stream) and stream.max_length == 1)
            and self.should_unroll(stream)
        ):
            return Pending(self.get_interned(UnrolledQuery, stream, reducer), finish)
        return Pending(query, finish)

    def sum_stream(self, stream: Stream, finish: Callable[[Any], Any] | None = None) -> Any:
        return self.reduce_stream(stream, reducers.SumReducer, finish=finish)

    def test_any(self, stream: Stream, finish: Callable[[Any], Any] | None = None) -> Any:
        """Return whether any item of `stream`, which holds booleans, is true."""
        stops_early = stream.is_descending is not None or not stream.may_fail
        return self.reduce_stream(stream, reducers.AnyReducer, stops_early, finish=finish)

    def get_length(self, stream: Stream) -> Any:
        return (
            self.sum_stream(self.map_native(stream, get_constant, 1))
            if stream.length is None
            else stream.length
        )

    def get_slot(self, stream: Stream, index: int) -> Any:
        """Return the item at `index` of a stream that has a `slot_count`. It is SKIPPED if a filter removed it."""
        if type(stream) is ConstantStream:
            return stream.items[index]
        if type(stream) is DiceStream:
            if not self.is_in_fold and not self.is_in_loop and stream.length and not stream.may_fail:
                return self.get_interned(LazyFace, stream, index, stream.items)
            # Filtered dice keep their ranks, so the query is for the face.
            faces = [face if face in stream.possible_faces else SKIPPED for face in range(len(stream.items))]
            origin = stream.replace_items(tuple(faces), self)
            return self.check_value(
                stream.items[self.force_value(self.get_interned(LazyFace, origin, index, origin.items))]
            )
        if type(stream) is ZippedStream:
            return self.create_sequence(tuple, [self.get_slot(each, index) for each in stream.inputs])
        if type(stream) is SlicedStream:
            return self.get_slot(stream.source, stream.start + index)
        if type(stream) is ReorderedStream:
            is_reversed = stream.is_descending is not None
            return self.get_slot(
                stream.source, (stream.slot_count or 0) - 1 - index if is_reversed else index
            )
        if type(stream) is not MappedStream:
            raise StrategyError("uses a sequence that cannot be read by index")
        item = self.get_slot(stream.source, index)
        if item is SKIPPED:
            return item
        return stream.function.apply(item if type(stream.function) is UserFunction else self.force_item(item))


def _create_face_query(runtime: Runtime, face: LazyFace) -> Any:
    """Return the query for the value of `face`. Lazy faces that partition the faces alike share a query."""
    classes = Interner()
    numbers = tuple([value if value is SKIPPED else classes.get_number(value) for value in face.values])
    if len(classes.values) == 1:
        return classes.values[0]
    if not isinstance(face.origin, DiceStream):
        return Pending(runtime.get_interned(DieQuery, face.origin, numbers), classes.values.__getitem__)
    stream = runtime.get_interned(
        SlicedStream, face.origin.replace_items(numbers, runtime), face.index, face.index + 1
    )
    return runtime.reduce_stream(
        stream, reducers.CollectReducer, False, finish=lambda items: classes.values[items[0]]
    )
