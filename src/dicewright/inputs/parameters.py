"""Named integer parameters of an expression or a program: `N=3`, `N=1..12`, `K=1,3,5`."""

import re
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from itertools import islice
from typing import SupportsIndex

from .. import limits
from ..core.errors import DiceError, LimitError, truncate_repr, truncate_text
from ..core.ops.validation import DistributionProvider

_NAME = r"[A-Z_]+"
_ASSIGNMENT = r"(?s)\s*([A-Z_]+)\s*=(?!=)(.*)"
_INTEGER = rf"\s*([-+]?(?:0|[1-9][0-9]{{0,{limits.MAX_PARAMETER_DIGITS - 1}}}))\s*"
_RANGE = rf"{_INTEGER}(?:(?:\.\.|[-–]){_INTEGER}(?:\.\.{_INTEGER})?)?"


def split_assignments(arguments: Iterable[str]) -> tuple[list[str], dict[str, str]]:
    """Return the `arguments` that are not of the form NAME=VALUE, and the VALUE of each NAME."""
    other_arguments, assignments = [], dict[str, str]()
    for argument in arguments:
        if "=" not in argument or not (match := re.fullmatch(_ASSIGNMENT, argument)):
            other_arguments.append(argument)
        elif match[1] in assignments:
            raise DiceError(f"The parameter {match[1]} is given twice.")
        else:
            assignments[match[1]] = match[2]
    return other_arguments, assignments


def validate_parameters(parameters: Mapping[str, object] | None) -> dict[str, int]:
    """Return `parameters` with one integer for each name. A value is an integer or its text."""
    return (
        {}
        if parameters is None
        else {
            validate_parameter_name(name): _parse_single_value(name, value)
            for name, value in require_parameter_mapping(parameters).items()
        }
    )


def require_parameter_mapping[T](parameters: Mapping[str, T]) -> Mapping[str, T]:
    """Return `parameters`, or raise DiceError if it does not map strings to values."""
    if not isinstance(parameters, Mapping) or not all(isinstance(name, str) for name in parameters):
        raise DiceError('`parameters` must map names to values, as in {"N": 3}.')
    return parameters


def validate_parameter_name(name: str) -> str:
    """Return `name`, or raise DiceError if an expression or a program cannot refer to it."""
    if not re.fullmatch(_NAME, name):
        raise DiceError(f"A parameter name consists of upper-case letters and underscores; got {name!r}.")
    return name


def parse_parameter_values(name: str, values: object) -> list[int]:
    """Return the distinct integers in `values`: an integer, an iterable, or text such as "1..5, 10..50..10"."""
    if isinstance(values, str):
        values = (value for item in values.replace("−", "-").split(",") for value in _parse_range(name, item))
    integers = [_coerce_integer(name, value) for value in collect_parameter_values(name, values)]
    return list(dict.fromkeys(integers))


def collect_parameter_values(name: str, values: object) -> list[object]:
    """Return the items of `values`, or `values` alone if it is a string, a die or not iterable."""
    if isinstance(values, str | DistributionProvider) or not isinstance(values, Iterable):
        return [values]
    items = list(islice(values, limits.MAX_SWEEP_CELLS + 1))
    if len(items) > limits.MAX_SWEEP_CELLS:
        raise LimitError(
            f"The parameter {name} has more than the limit of {limits.MAX_SWEEP_CELLS:,} values."
        )
    if not items:
        raise DiceError(f"The parameter {name} has no values.")
    return items


def check_parameters_are_read(given_names: Iterable[str], read_names: Collection[str]) -> None:
    """Raise DiceError for the first of `given_names` that is not in `read_names`."""
    for name in given_names:
        if name not in read_names:
            hint = f"The parameters that are read: {', '.join(read_names)}." if read_names else None
            raise DiceError(f"The parameter {name} is given but never read.", hint)


def create_missing_parameter_error(name: str) -> DiceError:
    """Return the error for the parameter `name`, which is read but has no value."""
    return DiceError(f"The parameter {name} has no value.", f"Give it one, as in {name}=3.")


def _parse_single_value(name: str, value: object) -> int:
    first_value, *other_values = parse_parameter_values(name, value)
    if other_values:
        raise DiceError(
            f"The parameter {name} takes one value here; got {len(other_values) + 1:,}.",
            "Use a sweep to try several values.",
        )
    return first_value


def _parse_range(name: str, text: str) -> range:
    if not (match := re.fullmatch(_RANGE, text)):
        raise DiceError(
            f"The parameter {name} takes integers of up to {limits.MAX_PARAMETER_DIGITS} digits; "
            f'got "{truncate_text(text.strip())}".',
            f"Write {name}=3, a list {name}=1,3,5, a range {name}=1..12, or one with a step {name}=0..100..10.",
        )
    first, last, step = int(match[1]), int(match[2] or match[1]), abs(int(match[3] or 1))
    if not step:
        raise DiceError(f"The range of the parameter {name} has a step of 0.")
    return range(first, last + 1, step) if first <= last else range(first, last - 1, -step)


def _coerce_integer(name: str, value: object) -> int:
    if isinstance(value, float | Fraction) and value.is_integer():
        value = int(value)
    if not isinstance(value, SupportsIndex):
        raise DiceError(f"The parameter {name} takes integers; got {truncate_repr(value)}.")
    if abs(integer := int(value)) >= 10**limits.MAX_PARAMETER_DIGITS:
        raise LimitError(f"The parameter {name} has more than {limits.MAX_PARAMETER_DIGITS} digits.")
    return integer
