"""Calls, attribute reads and mutations: the operations through which a rule could reach impure code."""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import islice
from types import FunctionType, MethodType, NoneType
from typing import Any

from ...symbolic.state import SymbolicValue, Variables, combine_roll_masks
from ...symbolic.work import UnsupportedOperationError
from . import builtin_functions, counters, library, operators, purity
from .interpreter import run_block
from .runtime import Runtime
from .values import (
    BoundMethod,
    CallQuery,
    Closure,
    CountsView,
    DrainedIterator,
    LazyFace,
    Pending,
    SequenceView,
    ZeroDefaultDict,
    is_iterator,
)

ORDER_FREE_FUNCTIONS = frozenset([all, any, bool, frozenset, isinstance, len, max, min, set, sorted, sum])
_PLAIN_TYPES = {int, bool, float, str, NoneType, Fraction, tuple, list, dict, range, Counter}
_DRAIN_BATCH_SIZE = 1000


class Callback:
    """A callable that a rule passes to a native function. Calling it applies the same checks as a call in the rule."""

    def __init__(self, runtime: Runtime, function: Any) -> None:
        self._runtime, self.function = runtime, function
        self.__name__ = getattr(function, "__name__", "function")
        # `callbacks.unpack_arguments` counts the parameters of the wrapped function.
        parameters = (
            [name for name in function.function.parameters if name not in function.defaults]
            if type(function) is Closure
            else None
        )
        self.__wrapped__ = function if parameters is None else _create_signature_stub(len(parameters))

    def __call__(self, *arguments: Any) -> Any:
        runtime = self._runtime
        return runtime.force_item(
            runtime.resolve_pending(call_function(runtime, self.function, arguments, {}))
        )


def _create_signature_stub(parameter_count: int) -> Callable[..., None]:
    return (lambda first, second: None) if parameter_count > 1 else (lambda first: None)


def call_function(
    runtime: Runtime, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    """Return the result of a call, or a Pending."""
    function = runtime.force_value(function)
    if type(function) is Closure:
        if function.function.runtime is not runtime:  # an enclosing rule passed it to `map` or `apply`
            function = Closure(function.function.lower_again(runtime), function.captured, function.defaults)
        variables = _bind_arguments(runtime, function, arguments, keywords)
        if not runtime.is_in_fold and combine_roll_masks(variables.values()):
            return Pending(runtime.get_interned(CallQuery, function.function, variables))
        runtime.work.add_work(8 + 6 * len(function.function.body))
        location = runtime.queries.location
        signal = run_block(runtime, function.function.body, variables)
        runtime.queries.location = location
        return signal[0] if signal else None
    if type(function) is BoundMethod:
        result = (
            NotImplemented
            if keywords
            else builtin_functions.call_method(runtime, function.receiver, function.name, *arguments)
        )
        if result is not NotImplemented:
            return result
        function = getattr(runtime.force_value(function.receiver), function.name)
    if function is defaultdict and arguments == (int,) and not keywords:
        return ZeroDefaultDict()
    if _is_pure_native(runtime, function):
        return _call_native(runtime, function, arguments, keywords)
    if type(function) is partial:
        return call_function(runtime, function.func, function.args + arguments, function.keywords | keywords)
    if type(function) is MethodType and purity.is_user_code(function.__func__):
        return call_function(
            runtime, function.__func__, (runtime.data.check_data(function.__self__), *arguments), keywords
        )
    if type(function) is Callback or purity.is_cached_function(function):
        return call_function(
            runtime, getattr(function, "function", function.__wrapped__), arguments, keywords
        )
    if type(function) is FunctionType and purity.is_user_code(function):
        return call_function(runtime, runtime.lower_function(function), arguments, keywords)
    if (
        callable(function)
        and type(method := type(function).__call__) is FunctionType
        and purity.is_user_code(method)
    ):
        return call_function(runtime, method, (function, *arguments), keywords)
    if not callable(function):
        raise TypeError(f"{type(function).__name__!r} object is not callable")
    raise UnsupportedOperationError(
        f"calls {getattr(function, '__name__', 'a function')}, which may have side effects"
    )


def _is_pure_native(runtime: Runtime, function: Any) -> bool:
    if id(function) in runtime.pure_functions:
        return True
    is_pure = purity.is_pure_native(function)
    if (
        is_pure and type(getattr(function, "__self__", None)) not in _PLAIN_TYPES
    ):  # those methods are transient
        runtime.pure_functions[id(function)] = function
    return is_pure


def _bind_arguments(
    runtime: Runtime, closure: Closure, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Variables:
    function = closure.function
    bound = dict(zip(function.parameters, arguments))
    is_valid = True
    if (
        keywords
        or len(arguments) != len(function.parameters)
        or function.variadic_parameter
        or function.keyword_parameters
    ):
        named = (
            function.parameters[max(len(arguments), function.positional_only_count) :]
            + function.keyword_parameters
        )
        bound = closure.defaults | bound | keywords
        is_valid = keywords.keys() <= {*named} and len(bound) == len(
            function.parameters + function.keyword_parameters
        )
        if function.variadic_parameter:
            bound[function.variadic_parameter] = runtime.create_sequence(
                tuple, arguments[len(function.parameters) :]
            )
        elif len(arguments) > len(function.parameters):
            is_valid = False
    if not is_valid:
        raise TypeError(f"the arguments do not match the parameters of {function.name}()")
    for name, value in bound.items():
        if isinstance(value, SymbolicValue) and name not in function.single_use_names:
            check_reusable(value)
    return closure.captured | bound


def check_reusable(value: Any) -> Any:
    if is_iterator(value):
        raise UnsupportedOperationError("may read an iterator more than once; make it a list")
    return value


def _call_native(
    runtime: Runtime, function: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    if not keywords and _PLAIN_TYPES.issuperset(map(type, arguments)):
        result = function(*arguments)
        return result if type(result) in _PLAIN_TYPES else _drain_iterator(runtime, result)
    values = *arguments, *keywords.values()

    def invoke(*values: Any) -> Any:
        values = _convert_arguments(runtime, function, values, "key" in keywords)
        return _drain_iterator(
            runtime, function(*values[: len(arguments)], **dict(zip(keywords, values[len(arguments) :])))
        )

    if not combine_roll_masks(values):
        return invoke(*values)
    result, receiver = NotImplemented, getattr(function, "__self__", None)
    if equivalent := library.EQUIVALENT_FUNCTIONS.get(
        (getattr(function, "__module__", None), getattr(function, "__name__", None))
    ):
        return call_function(runtime, runtime.lower_function(equivalent), arguments, keywords)
    if type(receiver) in (set, frozenset) and not keywords:
        result = builtin_functions.call_method(runtime, receiver, function.__name__, *arguments)
    elif type(receiver) not in _PLAIN_TYPES - {NoneType} and function in builtin_functions.SYMBOLIC_FUNCTIONS:
        result = builtin_functions.SYMBOLIC_FUNCTIONS[function](runtime, *arguments, **keywords)
    if result is not NotImplemented:
        return result
    if any(
        type(value) in (Closure, BoundMethod) for value in values
    ):  # they may query the roll during the call
        return invoke(*map(runtime.force_value, values))
    return operators.apply_function(runtime, invoke, *values)


def _convert_arguments(
    runtime: Runtime, function: Any, values: tuple[Any, ...], has_key: bool
) -> tuple[Any, ...]:
    """Return concrete `values` as a native function can safely receive them."""
    converted = []
    for value in values:
        if type(value) is DrainedIterator:
            value = iter(value)
        elif isinstance(value, (set, frozenset)):
            receiver = getattr(function, "__self__", None)
            is_order_free = (
                purity.is_own(function)
                or isinstance(receiver, (set, frozenset))
                or any(function is each for each in ORDER_FREE_FUNCTIONS)
            )
            if has_key or not is_order_free:
                runtime.check_set_order(value)
        elif (callable(value) or type(value) in (Closure, BoundMethod)) and function not in (
            isinstance,
            type,
        ):
            value = (
                value
                if purity.is_pure_native(value) and not isinstance(value, SymbolicValue)
                else Callback(runtime, value)
            )
        converted.append(value)
    return tuple(converted)


def _drain_iterator(runtime: Runtime, result: Any) -> Any:
    if not isinstance(result, Iterator):
        return result
    items: list[Any] = []
    while True:
        length = len(items)
        failure = runtime.call_guarded(items.extend, islice(result, _DRAIN_BATCH_SIZE))
        runtime.work.add_work(4 + len(items) - length)
        if failure or len(items) < length + _DRAIN_BATCH_SIZE:
            return DrainedIterator(items, failure and failure.error)


def get_attribute(runtime: Runtime, name: str, value: Any) -> Any:
    if type(value) is LazyFace:
        return operators.apply_function(runtime, partial(get_attribute, runtime, name), value)
    if type(value) in (SequenceView, CountsView) and not is_iterator(value):
        return runtime.get_interned(BoundMethod, value, name)
    if type(value) in _PLAIN_TYPES:
        return getattr(value, name)
    if isinstance(value, SymbolicValue):
        raise UnsupportedOperationError(f"reads the attribute {name} of a function or an iterator")
    descriptor = next((vars(base)[name] for base in type(value).__mro__ if name in vars(base)), None)
    getter = getattr(descriptor, "fget", None)
    if getter and not purity.is_library_code(getter):
        return runtime.resolve_pending(call_function(runtime, getter, (value,), {}))
    if (
        type(getattr(type(descriptor), "__get__", None)) is FunctionType
        and not getter
        and not purity.is_own(type(value))
    ):
        raise UnsupportedOperationError(f"reads the attribute {name}, which may have side effects")
    result = getattr(value, name)
    return result if type(result) is MethodType else runtime.data.check_data(result)


def _copy_for_mutation(runtime: Runtime, value: Any, is_unshared: bool) -> Any:
    """Return a concrete copy of `value` if it is mutable, and otherwise `value`."""
    value = runtime.force_value(value)
    if not isinstance(value, purity.MUTABLE_TYPES):
        return value
    _check_unshared(is_unshared)
    runtime.work.add_work(len(value) >> 2)
    return type(value)(value)


def _check_unshared(is_unshared: bool) -> None:
    if not is_unshared:
        raise UnsupportedOperationError(
            "changes a list, set or dict that another name may refer to; copy it first"
        )


def call_mutating_method(
    runtime: Runtime,
    name: str,
    keyword_names: tuple[str, ...],
    receiver: Any,
    is_unshared: bool,
    *values: Any,
) -> Any:
    """Return the pair of `receiver` after the call, as a new value, and the result of the call."""
    arguments = values[: len(values) - len(keyword_names)]
    keywords = dict(zip(keyword_names, values[len(arguments) :]))
    if getattr(receiver, "kind", type(receiver)) is list and combine_roll_masks((receiver, *values)):
        _check_unshared(is_unshared)
        if (
            pair := builtin_functions.mutate_list(runtime, receiver, name, *arguments, **keywords)
        ) is not NotImplemented:
            return runtime.create_sequence(tuple, pair)
    copy = _copy_for_mutation(runtime, receiver, is_unshared)
    if not isinstance(copy, purity.MUTABLE_TYPES):
        result = runtime.resolve_pending(
            call_function(runtime, get_attribute(runtime, name, copy), arguments, keywords)
        )
        return runtime.create_sequence(tuple, (copy, result))
    method = getattr(copy, name)
    if isinstance(copy, set) and name == "pop":
        runtime.check_set_order(copy)
    if name in ("append", "insert", "add", "setdefault"):  # these store their arguments
        values = tuple(map(runtime.force_item, values))
    else:
        values = _convert_arguments(runtime, method, tuple(map(runtime.force_value, values)), False)
    return copy, method(*values[: len(arguments)], **dict(zip(keyword_names, values[len(arguments) :])))


def increment_counts(runtime: Runtime, has_default: bool, counts: Any, is_unshared: bool, keys: Any) -> Any:
    """Return a copy of `counts` with 1 added for each of `keys`. With `has_default`, a missing key counts from 0."""
    counts = _copy_for_mutation(runtime, counts, is_unshared)
    has_default = has_default or type(counts) in (Counter, ZeroDefaultDict)
    if type(keys) is SequenceView and isinstance(counts, dict) and not counts and has_default:
        if (view := counters.count_items(runtime, Counter, keys)) is not NotImplemented:
            return runtime.get_interned(CountsView, type(counts), view.pairs, view.items)
    elif type(keys) is SequenceView and type(counts) is list and not has_default:
        indices = keys.stream.possible_items or [None]
        if {*map(type, counts), *map(type, indices)} == {int} and 0 <= min(indices) <= max(indices) < len(
            counts
        ):
            return call_function(runtime, runtime.lower_function(library.add_to_list), (counts, keys), {})
    for key in runtime.force_value(keys):
        counts[key] = (counts.get(key, 0) if has_default else counts[key]) + 1
    return counts


def update_item(runtime: Runtime, container: Any, is_unshared: bool, key: Any, *new_value: Any) -> Any:
    """Return a copy of `container` with `new_value` at `key`, or without that key if no value is given."""
    copy = _copy_for_mutation(runtime, container, is_unshared)
    if not isinstance(copy, purity.MUTABLE_TYPES):
        raise TypeError(f"{type(copy).__name__!r} object does not support item assignment")
    update: Any = operator.setitem if new_value else operator.delitem
    update(copy, *map(runtime.force_item, (key, *new_value)))
    return copy


def apply_in_place(
    runtime: Runtime, functions: tuple[Any, Any], left: Any, is_unshared: bool, right: Any
) -> Any:
    """Return the value of `left` after an augmented assignment. `functions` are its plain and in-place operators."""
    kind = left.kind if type(left) in (SequenceView, CountsView) else type(left)
    if type(left) is LazyFace or not issubclass(kind, purity.MUTABLE_TYPES):
        if type(left) is LazyFace and any(isinstance(each, purity.MUTABLE_TYPES) for each in left.values):
            _check_unshared(False)
        return operators.apply_binary(runtime, functions[0], left, right)
    _check_unshared(is_unshared)
    if type(left) is CountsView:
        return operators.apply_binary(runtime, functions[0], left, right)
    if kind is list and functions[0] is operator.add and combine_roll_masks((left, right)):
        return builtin_functions.mutate_list(runtime, left, "extend", right)[0]
    right = runtime.force_value(right)
    if kind is list and isinstance(right, (set, frozenset)):
        runtime.check_set_order(right)
    return functions[1](_copy_for_mutation(runtime, left, is_unshared), right)
