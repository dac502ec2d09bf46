"""Which values and native functions a rule may use: those that run no unseen code and change nothing."""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from enum import Enum
from fractions import Fraction
from functools import partial
from operator import attrgetter, itemgetter
from types import (
    BuiltinFunctionType,
    FunctionType,
    MappingProxyType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    NoneType,
)
from typing import Any

from ...symbolic.work import UnsupportedOperationError

MUTABLE_TYPES = list, set, dict
MUTATING_METHODS = frozenset(
    name for cls in (list, set, dict, Counter) for name in vars(cls) if not name.startswith("_")
).difference(
    dir(tuple), dir(frozenset), dir(MappingProxyType), ["elements", "fromkeys", "most_common", "total"]
)

_SCALAR_TYPES = {int, bool, float, str, bytes, NoneType, Fraction, range}
_CONTAINER_TYPES = {tuple, list, set, frozenset, dict, Counter, MappingProxyType}
_PURE_FUNCTION_NAMES = {
    module: frozenset(names.split())
    for modules, names in {
        "builtins": "abs all any ascii bin bool chr dict divmod enumerate filter float format frozenset hex int "
        "isinstance iter len list map max min next oct ord pow range repr reversed round set slice sorted str sum "
        "tuple type zip",
        "collections": "Counter",
        "fractions": "Fraction",
        "functools _functools": "reduce",
        "itertools": "accumulate batched chain combinations combinations_with_replacement compress dropwhile "
        "filterfalse islice pairwise permutations product starmap takewhile zip_longest",
        "operator _operator": "abs add and_ attrgetter contains countOf eq floordiv ge getitem gt itemgetter le lt mod "
        "mul ne neg not_ or_ pow sub truediv truth xor",
        "heapq": "nlargest nsmallest",
        "bisect _bisect": "bisect_left bisect_right",
        "statistics": "fmean mean median median_high median_low mode multimode",
    }.items()
    for module in modules.split()
}
_TRUSTED_MODULES = {"abc", "collections", "dataclasses", "enum", "fractions", "typing"}
_PURE_OWN_FUNCTIONS = {"d", "Die", "Pool", "Deck", "apply", "fold", "odds", "repeat", "symbols"}
_IMPURE_OWN_METHODS = {"plot", "roll", "sample_outcomes"}
# Special methods that no operator, iteration or attribute read invokes.
_INERT_SPECIAL_METHODS = re.compile(
    r"__(annotate(_func)?|call|delattr|[gs]etstate|init|new|post_init|reduce|repr|setattr|str)__"
)


def is_own(value: Any) -> bool:
    return str(getattr(value, "__module__", "")).startswith("dicewright.")


def is_library_code(value: Any) -> bool:
    """Return whether `value`, a function or class, belongs to dicewright or to the trusted standard modules."""
    return is_own(value) or getattr(value, "__module__", None) in _TRUSTED_MODULES


def is_user_code(function: Any) -> bool:
    """Return whether `function` is outside dicewright and the standard library, so that it is to be lowered."""
    package = str(getattr(function, "__module__", "")).partition(".")[0]
    return not is_own(function) and package not in sys.stdlib_module_names


def is_pure_native(function: Any) -> bool:
    """Return whether `function` has no side effects, given that its callable arguments have none."""
    name = getattr(function, "__name__", "")
    receiver = getattr(function, "__self__", None)
    if isinstance(function, (BuiltinFunctionType, MethodType)) and not isinstance(
        receiver, (ModuleType, NoneType)
    ):
        if isinstance(function, MethodType):
            is_trusted = is_library_code(function.__func__) and name not in _IMPURE_OWN_METHODS
        else:
            owner = receiver if isinstance(receiver, type) else type(receiver)
            is_trusted = issubclass(owner, (*_SCALAR_TYPES, *_CONTAINER_TYPES)) or name == "from_iterable"
        return is_trusted and name not in MUTATING_METHODS
    if isinstance(function, MethodDescriptorType):
        return function.__objclass__ in _SCALAR_TYPES | _CONTAINER_TYPES and name not in MUTATING_METHODS
    if not isinstance(function, (type, FunctionType, BuiltinFunctionType)):
        return type(function) is itemgetter or is_own(type(function))
    if is_own(function):
        return name in _PURE_OWN_FUNCTIONS or (isinstance(function, type) and issubclass(function, tuple))
    module = function.__module__ or ""
    if name in _PURE_FUNCTION_NAMES.get(module, ()) or module.partition(".")[0] in ("math", "_math_integer"):
        return True
    return isinstance(function, type) and _is_record_class(function)


def _is_record_class(cls: type) -> bool:
    """Return whether calling `cls` only stores its arguments."""
    if issubclass(cls, BaseException):
        return cls.__module__ == "builtins"
    if issubclass(cls, Enum):
        return True
    if fields := getattr(cls, "__dataclass_fields__", None):
        has_hooks = hasattr(cls, "__post_init__") or any(
            callable(each.default_factory) for each in fields.values()
        )
        return not has_hooks and _is_generated(cls.__init__) and _has_inert_operators(cls)
    return issubclass(cls, tuple) and _is_generated(cls.__new__) and _has_inert_operators(cls)


def _is_generated(method: Any) -> bool:
    return type(method) is FunctionType and method.__code__.co_filename == "<string>"


def _has_inert_operators(cls: type) -> bool:
    """Return whether the operators of `cls` are all built in, or generated by `dataclass`."""
    for base in cls.__mro__:
        is_enum_base = issubclass(cls, Enum) and base.__module__ == "enum"
        if base is object or base in _SCALAR_TYPES | _CONTAINER_TYPES or is_enum_base or is_own(base):
            continue
        for name, member in vars(base).items():
            if name.startswith("__") and not _INERT_SPECIAL_METHODS.fullmatch(name) and callable(member):
                is_generated = _is_generated(member) and hasattr(base, "__dataclass_fields__")
                is_inherited = issubclass(cls, Enum) and name == "__format__"
                if not (is_generated or is_inherited or is_library_code(member)):
                    return False
    return True


class DataChecker:
    """Checks that values from outside a rule are plain data, at every depth."""

    def __init__(self) -> None:
        self.checked: dict[int, Any] = {}  # by id; holding the values keeps the ids unique

    def check_data[T](self, value: T) -> T:
        """Return `value`, or raise UnsupportedOperationError if an operator on it could have side effects."""
        pending: list[Any] = [value]
        visited: dict[int, Any] = {}
        while pending:
            item = pending.pop()
            if type(item) not in _SCALAR_TYPES and id(item) not in self.checked and id(item) not in visited:
                pending += _list_members(item)
                visited[id(item)] = item
        self.checked |= visited
        return value


def _list_members(value: Any) -> Iterable[Any]:
    """Return the values that can be reached from `value` without attribute access, which is checked separately."""
    value_type = type(value)
    if isinstance(
        value,
        (type, ModuleType, FunctionType, BuiltinFunctionType, MethodDescriptorType, attrgetter, itemgetter),
    ):
        return ()
    if isinstance(value, MethodType):
        return (value.__self__,)
    if value_type is partial:
        return value.func, value.args, value.keywords
    if (
        value_type not in _CONTAINER_TYPES
        and not is_cached_function(value)
        and not _has_inert_operators(value_type)
    ):
        raise UnsupportedOperationError(
            f"uses an object of type {value_type.__name__}, which may have side effects"
        )
    if isinstance(value, (dict, MappingProxyType)):
        return [*value, *value.values()]
    return value if isinstance(value, (tuple, list, set, frozenset)) else ()


def is_cached_function(value: Any) -> bool:
    """Return whether `value` is a function wrapped by `functools.cache` or `functools.lru_cache`."""
    return type(value).__module__ == "functools" and hasattr(value, "cache_info")
