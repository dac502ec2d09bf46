"""Functions of one item, which a stream applies to the items of another."""

from collections.abc import Callable
from typing import Any

from .streams import ItemFunction


class NativeFunction(ItemFunction):
    """`function(item, *arguments)`, for an internal function that cannot fail.

    The name of a function that may return SKIPPED starts with `select_`.
    """

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self.function, self._arguments = function, arguments
        self.is_filter = function.__name__.startswith("select_")
        self.is_monotonic = function is get_first

    def apply(self, item: Any) -> Any:
        return self.function(item, *self._arguments)


def get_first(pair: tuple[Any, ...]) -> Any:
    return pair[0]


def get_second(pair: tuple[Any, ...]) -> Any:
    return pair[1]


def get_constant(_: object, constant: Any) -> Any:
    return constant
