"""Parsers of numeric arguments. Each accepts text or a Python number."""

import re
from collections.abc import Iterable
from fractions import Fraction
from math import isfinite

from .. import limits
from ..core.errors import DiceError, LimitError, truncate_text
from ..core.ops.validation import convert_to_fraction, validate_integer
from .text import coerce_text

type Number = str | int | float | Fraction

_NUMBER = re.compile(
    r"(?P<sign>[-+]?)(?:10\^(?P<power>\d{1,3})"
    r"|(?P<digits>[1-9]\d{0,2}(?:,\d{3}){1,40}|\d{1,99}/[1-9]\d{0,99}"
    r"|(?:\d{1,99}\.?\d{0,99}|\.\d{1,99})(?:e[-+]?\d{1,3})?))"
)


def parse_number(value: Number, subject: str) -> Fraction:
    """Return the number in "12.5", "25/2", "1,000", "1e6" or "10^6". `subject` begins an error message."""
    if isinstance(value, int | Fraction):
        number = Fraction(value)
    elif isinstance(value, float) and isfinite(value):
        number = convert_to_fraction(value)
    elif isinstance(value, Iterable) and not isinstance(value, str):
        raise DiceError(f"{subject} must be one number, not a {type(value).__name__}.")
    elif match := _NUMBER.fullmatch(coerce_text(value).strip().lower().replace("−", "-")):
        magnitude = (
            10 ** int(match["power"]) if match["power"] else Fraction(match["digits"].replace(",", ""))
        )
        number = Fraction(-magnitude if match["sign"] == "-" else magnitude)
    else:
        hint = "Write decimals with a point, as in 12.5." if "," in coerce_text(value) else None
        raise DiceError(f'{subject} must be a number, not "{truncate_text(coerce_text(value))}".', hint)
    if abs(number) > limits.MAX_DESIGN_MAGNITUDE:
        raise LimitError(f"{subject} is past the limit of ±10^{len(str(limits.MAX_DESIGN_MAGNITUDE)) - 1}.")
    return number


def parse_integer(value: Number, subject: str, minimum: int | None = None, maximum: int | None = None) -> int:
    """Return `value` as an integer from `minimum` to `maximum`. `subject` begins an error message."""
    number = parse_number(value, subject)
    if not number.is_integer():
        raise DiceError(f"{subject} must be an integer, not {truncate_text(coerce_text(value))}.")
    if maximum is not None and number > maximum:
        raise LimitError(f"{subject} is {number.numerator:,}; the limit is {maximum:,}.")
    return validate_integer(number.numerator, subject, minimum)
