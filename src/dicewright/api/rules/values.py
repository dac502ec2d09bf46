"""The values that stand in for Python objects which depend on a roll."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ...symbolic import ir
from ...symbolic.folds.context import Query
from ...symbolic.folds.reducers import Reducer
from ...symbolic.folds.streams import ConstantStream, DiceStream, ItemFunction, Stream
from ...symbolic.roll import SymbolicRoll
from ...symbolic.state import SymbolicValue, Variables, combine_roll_masks, get_roll_mask
from ...symbolic.work import UnsupportedOperationError


class Pending(NamedTuple):
    """The result of an operation whose last step is a query: the answer, passed through `finish` if given."""

    query: Query
    finish: Callable[[Any], Any] | None = None


class SequenceView(SymbolicValue):
    """A tuple, a list or a one-shot iterator of the items of `stream`, or a view of a Counter's values or items."""

    __slots__ = ("kind", "stream")

    def __init__(self, kind: type, stream: Stream) -> None:
        self.kind, self.stream, self.roll_mask = kind, stream, stream.roll_mask


class CountsView(SymbolicValue):
    """A set or a dict of `kind`, as the stream of its (key, value) `pairs`; `items` is what was counted, if known."""

    __slots__ = ("items", "kind", "pairs")

    def __init__(self, kind: type, pairs: Stream, items: Stream | None) -> None:
        self.kind, self.pairs, self.items, self.roll_mask = kind, pairs, items, pairs.roll_mask


class ZeroDefaultDict(dict[Any, int]):
    """Stands in for `defaultdict(int)`, except for reading a missing key, which would be a mutation."""

    def __missing__(self, key: object) -> int:
        raise UnsupportedOperationError("reads a missing key of a defaultdict; use a Counter")


class LazyFace(SymbolicValue):
    """`values[face]` for one die: the single die `origin`, or the one at `index` of the stream `origin`."""

    __slots__ = ("index", "origin", "values")

    def __init__(self, origin: SymbolicRoll | DiceStream, index: int, values: tuple[Any, ...]) -> None:
        self.origin, self.index, self.values, self.roll_mask = origin, index, values, origin.roll_mask


class DeferredSum(SymbolicValue):
    """The sum of the items of `stream`. It exists only as a term of a linear expression, which is one query."""

    __slots__ = ("stream",)

    def __init__(self, stream: Stream) -> None:
        self.stream, self.roll_mask = stream, stream.roll_mask


class BoundMethod(SymbolicValue):
    __slots__ = ("name", "receiver")

    def __init__(self, receiver: SymbolicValue, name: str) -> None:
        self.receiver, self.name, self.roll_mask = receiver, name, receiver.roll_mask


class DrainedIterator(SymbolicValue):
    """A concrete iterator, read in advance so that several paths can share it. `error` follows its `items`."""

    __slots__ = ("error", "items")

    def __init__(self, items: list[Any], error: Exception | None = None) -> None:
        self.items, self.error, self.roll_mask = items, error, 0

    def __iter__(self) -> Iterator[Any]:
        return self._iterate_until_error(self.error) if self.error else iter(self.items)

    def _iterate_until_error(self, error: Exception) -> Iterator[Any]:
        yield from self.items
        raise error


class LoweredFunction(SymbolicValue):
    """A function or the element of a comprehension, in the IR."""

    roll_mask = 0
    name: str
    body: ir.Block
    runtime: object  # which the operations of `body` refer to
    lower_again: Callable[[Any], LoweredFunction]  # for another runtime
    parameters: tuple[str, ...]  # the positional ones
    positional_only_count = 0
    keyword_parameters: tuple[str, ...] = ()
    variadic_parameter: str | None = None
    single_use_names: frozenset[str] = frozenset()  # the variables that may hold an iterator
    is_filter = False  # whether it may return SKIPPED
    is_selection = False  # whether it returns only SKIPPED or its argument


class Closure(SymbolicValue):
    """A `function` with the values of the variables that it captured, and its parameters' defaults."""

    __slots__ = ("captured", "defaults", "function")

    def __init__(self, function: LoweredFunction, captured: Variables, defaults: Variables) -> None:
        self.function, self.captured, self.defaults = function, captured, defaults
        self.roll_mask = combine_roll_masks([*captured.values(), *defaults.values()])


class DieQuery(Query):
    """`class_numbers[face]` for a single die."""

    __slots__ = ("class_numbers", "roll")

    def __init__(self, roll: SymbolicRoll, class_numbers: tuple[int, ...]) -> None:
        self.roll, self.class_numbers, self.roll_mask = roll, class_numbers, roll.roll_mask


class CallQuery(Query):
    """The result of `function` on `variables`, which the executor runs on many paths."""

    __slots__ = ("function", "variables")

    def __init__(self, function: LoweredFunction, variables: Variables) -> None:
        self.function, self.variables = function, variables
        self.roll_mask = combine_roll_masks(variables.values())


class UnrolledQuery(Query):
    """The result of `reducer` on `stream`, which the executor runs as a loop over the indices."""

    __slots__ = ("reducer", "stream")

    def __init__(self, stream: Stream, reducer: Reducer) -> None:
        self.stream, self.reducer, self.roll_mask = stream, reducer, stream.roll_mask


def is_iterator(value: object) -> bool:
    return type(value) is DrainedIterator or (type(value) is SequenceView and value.kind is Iterator)


def list_streams(value: object) -> list[Stream]:
    """Return the streams that code could query through `value`."""
    if isinstance(value, SequenceView) and isinstance(value.stream, ConstantStream):
        return [stream for item in value.stream.items for stream in list_streams(item)]
    if isinstance(value, (SequenceView, CountsView)):
        return [value.stream if isinstance(value, SequenceView) else value.pairs]
    if isinstance(value, Closure):
        return [
            stream
            for each in (*value.captured.values(), *value.defaults.values())
            for stream in list_streams(each)
        ]
    return list_streams(value.receiver) if isinstance(value, BoundMethod) else []


class UserFunction(ItemFunction):
    """A `function` of the rule. With `combine`, the result is `combine(item, function(item))`."""

    may_fail = True

    def __init__(self, runtime: Any, function: Any, combine: Callable[[Any, Any], Any] | None) -> None:
        self._runtime, self._function, self._combine = runtime, function, combine
        self.roll_mask, self.captured_streams = get_roll_mask(function), tuple(list_streams(function))
        if combine:
            self.is_filter = self.is_monotonic = combine.__name__.startswith("select_")
        elif type(function) is Closure:
            self.is_filter, self.is_monotonic = function.function.is_filter, function.function.is_selection

    def apply(self, item: Any) -> Any:
        runtime = self._runtime
        result = runtime.resolve_pending(runtime.call_function(self._function, (item,), {}))
        if isinstance(result, SymbolicValue) and (runtime.is_in_fold or self._combine or is_iterator(result)):
            result = runtime.force_item(result)
        return self._combine(item, result) if self._combine else result
