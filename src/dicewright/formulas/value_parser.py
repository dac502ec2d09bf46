"""Parsing of variable values: `6`, `1..10`, `4,6,8`."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from math import prod
from typing import Any

from .. import limits
from ..core.errors import DiceError, LimitError, truncate_text
from ..core.ops.validation import validate_integer
from .symbols import Expr

type VariableInput = int | str | Iterable[int] | None
type VariableValues = int | list[int]  # a list makes a table, even of one row

_INTEGER_PATTERN = r"\s*([-+]?[0-9]+)\s*"
_RANGE_PATTERN = re.compile(rf"{_INTEGER_PATTERN}(?:\.\.{_INTEGER_PATTERN})?")
_HINT = "Write a whole number, a range such as 1..10, or a list such as 4,6,8."


def parse_assignments(text: str) -> dict[str, str]:
    """Return the unparsed value of each name in `text`, such as `n=3 s=4,6`."""
    names = list(re.finditer(r"([^\W\d]\w*)\s*=", text))
    if unexpected := re.search(r"\S+", text[: names[0].start()] if names else text):
        error = DiceError(
            f'"{truncate_text(unexpected[0])}" does not give a variable a value.', "Write it as in n=3."
        )
        raise error.set_location(text, *unexpected.span())
    values = {}
    for name, bound in zip(names, [*(name.start() for name in names[1:]), len(text)]):
        if name[1] in values:
            raise DiceError(f"{name[1]} is given twice.", _HINT).set_location(text, *name.span(1))
        values[name[1]] = text[name.end() : bound].strip().rstrip(",;")
    return values


def parse_variable_values(
    variables: Mapping[Expr, str], inputs: Mapping[str, VariableInput]
) -> dict[Expr, VariableValues]:
    """Return the values in `inputs`, in the order of `variables`. A None or blank input is omitted."""
    variables_by_name = {variable.name.lower(): variable for variable in variables}
    parsed_values = {}
    for name, value in inputs.items():
        if (variable := variables_by_name.get(name.lower())) is None:
            variable_list = ", ".join(
                f"{symbol} ({meaning.partition(':')[0]})" for symbol, meaning in variables.items()
            )
            raise DiceError(
                f'This formula has no variable "{truncate_text(name)}".', f"It has {variable_list}."
            )
        if variable in parsed_values:
            raise DiceError(f"{variable} is given twice.", _HINT)
        if value is not None and not (isinstance(value, str) and not value.strip()):
            parsed_values[variable] = _parse_values(variable.name, value)
    max_rows = limits.MAX_VALUE_ROWS if len(parsed_values) == len(variables) else limits.MAX_FORMULA_ROWS
    if prod(len(values) for values in parsed_values.values() if isinstance(values, list)) > max_rows:
        kind = "values" if max_rows == limits.MAX_VALUE_ROWS else "formulas"
        raise LimitError(
            f"A table of {kind} may have at most {max_rows:,} rows.",
            "Use a shorter range"
            + ("." if max_rows == limits.MAX_VALUE_ROWS else ", or give every variable a value."),
        )
    return {variable: parsed_values[variable] for variable in variables if variable in parsed_values}


def _parse_values(name: str, value: Any) -> VariableValues:
    if isinstance(value, str):
        if "," not in value and ".." not in value:
            return _parse_range(name, value)[0]
        value = (number for item in value.split(",") for number in _parse_range(name, item))
    if not isinstance(value, Iterable):
        return _validate_value(name, value)
    numbers = [_validate_value(name, number) for number in islice(value, limits.MAX_VALUE_ROWS + 1)]
    if not numbers:
        raise DiceError(f"There are no values for {name}.", _HINT)
    return numbers


def _parse_range(name: str, text: str) -> range:
    if not (match := _RANGE_PATTERN.fullmatch(text.replace("−", "-"))):
        raise DiceError(f'{name} must be a whole number, not "{truncate_text(text.strip())}".', _HINT)
    if re.match(r"0[0-9]{2}$", match[1]):
        raise DiceError(
            f'"{match[1]}" in the value of {name} looks like thousands.', "Write 1000, not 1,000."
        )
    # Two characters more than the limit are enough to be refused, and Python will not read very long numbers.
    first, last = (
        _validate_value(name, int(bound[: limits.MAX_VARIABLE_DIGITS + 2]))
        for bound in (match[1], match[2] or match[1])
    )
    if first > last:
        raise DiceError(f"The range {first}..{last} for {name} is empty.", f"Write {last}..{first}.")
    return range(first, last + 1)


def _validate_value(name: str, value: Any) -> int:
    number = validate_integer(value, name, None)
    if abs(number) >= 10**limits.MAX_VARIABLE_DIGITS:
        raise LimitError(f"The value of {name} may have at most {limits.MAX_VARIABLE_DIGITS} digits.")
    return number
