"""The arithmetic of table notation on single values, and the checks that the evaluator and the sampler share."""

import operator
from collections.abc import Callable
from fractions import Fraction
from math import ceil, floor, trunc
from typing import Any

from .. import limits
from ..core.errors import DiceError, LimitError, truncate_repr
from .nodes import Value

_MAGNITUDE_LIMIT = 10**limits.MAX_NOTATION_RESULT_DIGITS
_MAX_FLOAT_MAGNITUDE = 10**300


def round_to_float(value: Value) -> Value:
    """Return the IEEE 754 double nearest to `value`, in which the rollers hold a fraction."""
    return Fraction(float(value)) if -_MAX_FLOAT_MAGNITUDE < value < _MAX_FLOAT_MAGNITUDE else value


def _round_half_away(value: Value) -> int:
    return (2 * value + 1) // 2 if value > 0 else -((1 - 2 * value) // 2)


PRODUCT_OPERATORS: dict[str, Callable[[Any, Any], Value]] = {
    "*": operator.mul,
    "/": Fraction,
    "//": operator.floordiv,
    "%": operator.mod,
    "rem": lambda dividend, divisor: dividend - divisor * trunc(Fraction(dividend, divisor)),
}
FUNCTIONS: dict[str, Callable[[Value], Value]] = {
    "floor": floor,
    "ceil": ceil,
    "trunc": trunc,
    "abs": lambda value: max(value, -value),
    "sign": lambda value: (value > 0) - (value < 0),
    "halfup": lambda value: (2 * value + 1) // 2,
    "halfaway": _round_half_away,
    # As JavaScript's toFixed: 1.005 is stored just below the tie, so it rounds down.
    "hundredths": lambda value: Fraction(_round_half_away(100 * round_to_float(value)), 100),
    "double": round_to_float,
}


def compute_power(base: Value, exponent: Value) -> Value:
    """Return `base` to the power of `exponent`, which must be an integer."""
    if not isinstance(exponent, int):
        raise DiceError(f"An exponent must be an integer; got {exponent}.", "Round it with floor(...).")
    if exponent < 0 and not base:
        raise create_zero_division_error()
    bit_count = max(base.numerator, -base.numerator, base.denominator).bit_length() - 1
    if bit_count * abs(exponent) > _MAGNITUDE_LIMIT.bit_length():
        raise _create_magnitude_error()
    power: Value = base**exponent if exponent >= 0 else Fraction(base) ** exponent
    check_magnitude(power)
    return power


def create_zero_division_error() -> DiceError:
    return DiceError("This can divide by zero.", "Use max(1, ...) to keep the divisor above 0.")


def check_magnitude(value: Value) -> None:
    """Raise LimitError if the numerator or the denominator of `value` has too many digits."""
    if max(value.numerator, -value.numerator, value.denominator) >= _MAGNITUDE_LIMIT:
        raise _create_magnitude_error()


def check_count(noun: str, minimum: Value, is_integer: bool, lower_bound: int = 0) -> None:
    """Raise DiceError unless the number of `noun` is an integer whose `minimum` is at least `lower_bound`."""
    if not is_integer:
        raise DiceError(f"The number of {noun} must be an integer.", "Round it with floor(...).")
    if minimum < lower_bound:
        hint = f"Use max({lower_bound}, ...) to keep it from falling below {lower_bound}."
        raise DiceError(
            f"The number of {noun} must be {lower_bound} or more; got {truncate_repr(minimum)}.",
            "For other faces, list them: d{0,1,2}." if noun == "sides" else hint,
        )


def create_fractional_operand_error() -> DiceError:
    return DiceError(
        "A number in a modifier or a range of faces must be an integer.", "Round it with floor(...)."
    )


def _create_magnitude_error() -> LimitError:
    return LimitError(f"This gives a number of more than {limits.MAX_NOTATION_RESULT_DIGITS:,} digits.")
