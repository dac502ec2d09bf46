"""Errors for a wrong call or attribute, which are both a DiceError and the exception that Python expects."""

from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any

from ..core.errors import DiceError


class DiceTypeError(DiceError, TypeError):
    """A call does not fit its signature, or an object does not support an operation."""


class DiceAttributeError(DiceError, AttributeError):
    """An attribute belongs to another class."""


def explain_wrong_calls[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Return `function` such that arguments that do not fit raise DiceTypeError, with its usage as the hint."""

    @wraps(function)
    def call_function(*arguments: P.args, **keywords: P.kwargs) -> R:
        try:
            return function(*arguments, **keywords)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:  # the body was entered
                raise
            raise _create_call_error(function, arguments, keywords) from None

    return call_function


def explain_wrong_method_calls[T: type](cls: T) -> T:
    """Apply `explain_wrong_calls` to the constructor and the public methods of `cls` and of its bases."""
    for base in cls.__mro__:
        for name, member in list(vars(base).items()):
            is_public = name == "__init__" or not name.startswith("_")
            if is_public and type(member) is FunctionType and not hasattr(member, "__wrapped__"):
                setattr(base, name, explain_wrong_calls(member))
    return cls


def _create_call_error(
    function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> DiceTypeError:
    import inspect  # slow to import
    from annotationlib import Format

    name, documented = function.__name__, function
    if name == "__init__":
        documented = type(arguments[0])
        name = documented.__name__
    signature = inspect.signature(function, annotation_format=Format.STRING)
    usage = signature.replace(
        parameters=[
            parameter.replace(annotation=parameter.empty)
            for parameter in signature.parameters.values()
            if parameter.name != "self"
        ],
        return_annotation=signature.empty,
    )
    cause = ""
    try:
        signature.bind(*arguments, **keywords)
    except TypeError as error:
        cause = f": {error}"
    description = " ".join((inspect.getdoc(documented) or "").split())
    return DiceTypeError(f"The arguments do not fit `{name}{usage}`{cause}.", description or None)
