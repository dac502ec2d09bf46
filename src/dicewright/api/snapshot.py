"""Copies a function together with the variables that it reads, so that a later call means what this one does.

A rounded die recomputes itself when a question needs more bits. By then a loop variable or a list that the
user's function reads may have changed.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import partial
from types import BuiltinMethodType, CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from ..core.errors import LimitError
from ..core.ops.piecewise import PiecewiseFunction

_MAX_COPIED_ITEMS = 20_000  # beyond this, items are shared with the original
_CONTAINER_TYPES = list, tuple, dict, set
_PACKAGE_NAME = __name__.partition(".")[0]


def create_changed_function_error() -> LimitError:
    return LimitError(
        "This needs more precision, but the function that made the die no longer gives the same results.",
        "Build the die inside `with dicewright.Budget(bits=2048):`.",
    )


def snapshot_function[T](function: Callable[..., T]) -> Callable[..., T]:
    """Return `function` bound to copies of the variables and containers that it reads, at any depth.

    Other objects keep their identity. If an attribute of one is reassigned, the result raises LimitError.
    """
    copier = _Copier()
    try:
        copied_function: Callable[..., T] = copier.copy_value(function)
    except RecursionError:
        copied_function = function
    attributes = [
        (namespace, name, namespace[name])
        for namespace in copier.namespaces
        for name in copier.names & namespace.keys()
    ]

    def call_if_unchanged(*arguments: Any) -> T:
        if any(namespace.get(name) is not value for namespace, name, value in attributes):
            raise create_changed_function_error()
        return copied_function(*arguments)

    return call_if_unchanged if attributes else copied_function


class _Copier:
    def __init__(self) -> None:
        self.names: set[str] = set()  # the globals and attributes that the user's code mentions
        self.namespaces: list[Mapping[str, Any]] = []  # of the user's instances, classes and modules
        self._copies: dict[int, Any] = {}
        self._item_count = 0

    def copy_value(self, value: Any) -> Any:
        if id(value) not in self._copies:
            self._copies[id(value)] = value  # a container that holds itself holds the original
            self._copies[id(value)] = self._create_copy(value)
        return self._copies[id(value)]

    def _create_copy(self, value: Any) -> Any:
        value_type = type(value)
        if value_type is FunctionType:
            return self._copy_function(value)
        if value_type in _CONTAINER_TYPES:
            self._item_count += len(value)
            if value_type is set or self._item_count > _MAX_COPIED_ITEMS:
                return value_type(value)
            if value_type is dict:
                return {key: self.copy_value(item) for key, item in value.items()}
            return value_type(map(self.copy_value, value))
        if value_type is MethodType:
            return MethodType(self.copy_value(value.__func__), self.copy_value(value.__self__))
        if value_type is BuiltinMethodType and type(value.__self__) in _CONTAINER_TYPES:
            return getattr(self.copy_value(value.__self__), value.__name__)
        if value_type is partial:
            return partial(
                self.copy_value(value.func), *self.copy_value(value.args), **self.copy_value(value.keywords)
            )
        if isinstance(value, PiecewiseFunction):
            return value_type(self.copy_value(value.function), value.breakpoints)
        owner = value.__name__ if value_type is ModuleType else getattr(value, "__module__", "builtins")
        if not isinstance(value, Enum) and not _is_library(owner):
            self.namespaces += [getattr(value, "__dict__", {}), vars(value_type)]
            # The copies are not called; making them records the attributes that the methods read.
            for member in vars(value_type).values():
                if type(member) is FunctionType:
                    self.copy_value(member)
        return value

    def _copy_function(self, function: FunctionType) -> FunctionType:
        is_library = _is_library(function.__globals__.get("__name__"))
        if is_library and not function.__closure__:
            return function
        cells = tuple(CellType() for _ in function.__closure__ or ())
        namespace = function.__globals__ if is_library else {"__name__": function.__globals__.get("__name__")}
        copied = FunctionType(function.__code__, namespace, function.__name__, None, cells)
        self._copies[id(function)] = copied
        for cell, original_cell in zip(cells, function.__closure__ or ()):
            with suppress(ValueError):  # the variable has no value yet
                cell.cell_contents = self.copy_value(original_cell.cell_contents)
        if not is_library:
            names = set(_iterate_names(function.__code__))
            self.names |= names
            for name in names & function.__globals__.keys():
                namespace[name] = self.copy_value(function.__globals__[name])
        copied.__defaults__ = self.copy_value(function.__defaults__)
        copied.__kwdefaults__ = self.copy_value(function.__kwdefaults__)
        copied.__dict__ = self.copy_value(function.__dict__)
        return copied


def _iterate_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iterate_names(constant)


def _is_library(module_name: object) -> bool:
    """Return whether the module is this package, the standard library or an installed one. Their state is shared."""
    package_name = str(module_name).partition(".")[0]
    if package_name == _PACKAGE_NAME or package_name in sys.stdlib_module_names:
        return True
    return package_name != "__main__" and "-packages" in str(
        getattr(sys.modules.get(package_name), "__file__", "")
    )
