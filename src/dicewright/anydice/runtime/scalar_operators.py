"""The operators on numbers and sequences."""

import operator
from collections import Counter, deque
from collections.abc import Callable

from ...core.distribution.comparison import COMPARISONS
from ...core.errors import DiceError
from ..syntax.lexer import create_digit_limit_error
from .values import MAGNITUDE_LIMIT, Sequence, format_integer


def multiply_integers(left: int, right: int) -> int:
    product = left * right
    if abs(product) >= MAGNITUDE_LIMIT:
        raise create_digit_limit_error()
    return product


def divide_integers(dividend: int, divisor: int) -> int:
    """Return the quotient rounded toward zero, or 0 if `divisor` is 0."""
    if not divisor:
        return 0
    return dividend // divisor if (dividend < 0) == (divisor < 0) else -(-dividend // divisor)


def compute_power(base: int, exponent: int) -> int:
    """Return the power rounded toward zero."""
    if -1 <= base <= 1:
        if not base and exponent < 0:
            raise DiceError("0 cannot be raised to a negative power.")
        return base if exponent % 2 else abs(base) if exponent else 1
    if exponent < 0:
        return 0
    if (base.bit_length() - 1) * exponent > MAGNITUDE_LIMIT.bit_length():
        raise create_digit_limit_error()
    return multiply_integers(base**exponent, 1)


SWAPPED_COMPARISONS = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

# A comparison returns a bool. Apply unary plus to each result, because the runtime dispatches on exact types.
INTEGER_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": multiply_integers,
    "/": divide_integers,
    "^": compute_power,
    "&": lambda left, right: 1 if left and right else 0,
    "|": lambda left, right: 1 if left or right else 0,
    **COMPARISONS,
}


def count_matches(sequence: Sequence, symbol: str, number: int) -> int:
    """Return how many elements of `sequence` satisfy the comparison `element symbol number`."""
    if symbol == "=":
        return sequence.count(number)
    compare = COMPARISONS[symbol]
    return len([element for element in sequence if compare(element, number)])


def count_equal_pairs(targets: Sequence, sequence: Sequence) -> int:
    """Return how many pairs of an element of `targets` and an element of `sequence` are equal."""
    if len(targets) <= 12:
        return sum(map(sequence.count, targets))
    return sum(map(Counter(targets).__getitem__, sequence))


def get_element(position: int, sequence: Sequence | deque[int]) -> int:
    """Return the element at the 1-based `position`, or 0 if there is none."""
    return sequence[position - 1] if 0 < position <= len(sequence) else 0


def sum_elements(positions: Sequence, sequence: Sequence) -> int:
    length = len(sequence)
    return sum([sequence[position - 1] for position in positions if 0 < position <= length])


def sum_position_range(first: int, last: int, sequence: Sequence) -> int:
    """Return `{first..last} @ sequence`."""
    return sum(sequence[first - 1 if first > 0 else 0 : last]) if last > 0 else 0


def split_digits(number: int, highest_first: bool) -> Sequence:
    """Return the decimal digits of `number` in position order, negated if `number` is negative."""
    sign = -1 if number < 0 else 1
    return tuple([sign * int(digit) for digit in format_integer(abs(number))[:: 1 if highest_first else -1]])
