"""Hashable keys for Python values, equal only if the values are interchangeable.

Equality is too coarse for merging paths: `1 == True == 1.0`, yet they print and divide differently.
"""

from collections.abc import Hashable
from enum import Enum
from fractions import Fraction
from types import BuiltinFunctionType, FunctionType, NoneType
from typing import Any

from .state import SymbolicValue

_SELF_KEYED_TYPES = {int, str, NoneType, object, FunctionType, BuiltinFunctionType}
_BOOL_KEYS = (bool, False), (bool, True)


class _IdentityKey:
    __slots__ = ("value",)

    def __init__(self, value: object) -> None:
        self.value = value

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return type(other) is _IdentityKey and other.value is self.value


def create_merge_key(value: Any) -> Any:
    """Return the key of `value`. Containers are keyed by content, and unknown objects by identity."""
    value_type = type(value)
    if value_type is tuple:
        if _SELF_KEYED_TYPES.issuperset(map(type, value)):
            return value
        return tuple([item if type(item) is int else create_merge_key(item) for item in value])
    if value_type in _SELF_KEYED_TYPES or isinstance(value, SymbolicValue):
        return value
    if value_type is bool:
        return _BOOL_KEYS[value]
    if isinstance(value, (list, tuple)):
        return value_type, create_merge_key(tuple(value))
    if isinstance(value, dict):
        return value_type, create_merge_key(
            (getattr(value, "default_factory", None), *value, *value.values())
        )
    if isinstance(value, (set, frozenset)):
        return value_type, frozenset(map(create_merge_key, value))
    if value_type is float:
        return float, value.hex()
    if value_type is range or value_type is slice:
        return value_type, create_merge_key((value.start, value.stop, value.step))
    return (value_type, value) if isinstance(value, (Fraction, Enum, type)) else _IdentityKey(value)


class Interner:
    """Numbers values from 0, giving interchangeable values the same number."""

    __slots__ = ("_numbers", "values")

    def __init__(self) -> None:
        self.values: list[Any] = []
        self._numbers: dict[Hashable, int] = {}

    def get_number(self, value: Any) -> int:
        number = self._numbers.setdefault(create_merge_key(value), len(self.values))
        if number == len(self.values):
            self.values.append(value)
        return number
