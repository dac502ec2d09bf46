"""Exact outcomes from inexact numbers. A float stands for the simplest rational that rounds to it."""

import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from typing import Any

from ..errors import DiceError
from .ordering import Outcome


def find_simplest_rational(number: Any) -> tuple[int, int]:
    """Return the (numerator, denominator) with the least denominator that rounds to a finite float.

    `number` may be a NumPy float of any width. The search expands the continued fractions of the two rounding
    boundaries until they differ.
    """
    if number.is_integer():
        return int(Fraction(str(number))), 1  # 1e23 means 10**23, though the float is 99999999999999991611392
    find_neighbor = math.nextafter if isinstance(number, float) else sys.modules["numpy"].nextafter
    numerator, denominator = abs(number).as_integer_ratio()
    neighbors = [find_neighbor(abs(number), type(number)(end)).as_integer_ratio() for end in (0, math.inf)]
    (low, low_denominator), (high, high_denominator) = [
        (numerator * bottom + top * denominator, 2 * denominator * bottom) for top, bottom in neighbors
    ]
    numerator, denominator, previous_numerator, previous_denominator = 1, 0, 0, 1
    while True:
        term = low // low_denominator
        is_last = (term + 1) * high_denominator < high
        term += is_last
        numerator, previous_numerator = term * numerator + previous_numerator, numerator
        denominator, previous_denominator = term * denominator + previous_denominator, denominator
        if is_last:
            return numerator if number > 0 else -numerator, denominator
        low, low_denominator, high, high_denominator = (
            high_denominator,
            high - term * high_denominator,
            low_denominator,
            low - term * low_denominator,
        )


@lru_cache(maxsize=4096)
def _invert_denominator(denominator: int) -> int:
    """Return the inverse of `denominator` modulo the prime of Python's numeric hash, or 0 if there is none."""
    return pow(denominator, -1, sys.hash_info.modulus) if denominator % sys.hash_info.modulus else 0


def _create_exact_operator(name: str) -> Callable[[Fraction, Any], Any]:
    inherited_operator = getattr(Fraction, name)

    def apply_operator(self: Fraction, other: Any) -> Any:
        if isinstance(other, float) and math.isfinite(other):
            other = Fraction(*find_simplest_rational(other))
        result = inherited_operator(self, other)
        return RationalOutcome(result.numerator, result.denominator) if type(result) is Fraction else result

    return apply_operator


class RationalOutcome(Fraction):
    """A Fraction that reads a float operand as its simplest rational.

    A user's function receives these, so `face >= 0.8` holds for 4/5. For a plain Fraction it does not.
    """

    __slots__ = ()

    def __hash__(self) -> int:  # type: ignore[override]
        # Python's hash of a rational, with the modular inverse shared among outcomes of one denominator.
        numerator, denominator = self.as_integer_ratio()
        inverse = _invert_denominator(denominator)
        return hash(numerator * inverse) if inverse else Fraction.__hash__(self)

    def __repr__(self) -> str:
        return f"Fraction({self.numerator}, {self.denominator})"

    def __neg__(self) -> Fraction:
        return RationalOutcome(-self.numerator, self.denominator)

    def __abs__(self) -> Fraction:
        return RationalOutcome(abs(self.numerator), self.denominator)


_ARITHMETIC_NAMES = "add", "sub", "mul", "truediv", "floordiv", "mod", "pow"
for _name in "eq", "lt", "le", "gt", "ge", *_ARITHMETIC_NAMES, *[f"r{name}" for name in _ARITHMETIC_NAMES]:
    setattr(RationalOutcome, f"__{_name}__", _create_exact_operator(f"__{_name}__"))


def create_ratio(numerator: int, denominator: int) -> Outcome:
    """Return the quotient as an outcome: an int where it is one."""
    return RationalOutcome(numerator, denominator) if numerator % denominator else numerator // denominator


class Ratios(Sequence[Outcome]):
    """Quotients of integers that become outcomes only when read, since a Fraction is slow to create and to hash."""

    def __init__(self, numerators: list[int], denominators: list[int]) -> None:
        self.numerators, self.denominators = numerators, denominators

    def __len__(self) -> int:
        return len(self.numerators)

    def __getitem__(self, index: Any) -> Outcome:
        return create_ratio(self.numerators[index], self.denominators[index])

    def __iter__(self) -> Iterator[Outcome]:
        return map(create_ratio, self.numerators, self.denominators)


def normalize_outcome(outcome: Outcome) -> Outcome:
    """Return `outcome` as it is stored: a number of any type as an int or RationalOutcome, also in a tuple."""
    outcome_type = type(outcome)
    if outcome_type is int or outcome_type is str:
        return outcome
    if outcome_type is bool:
        return int(outcome)
    if outcome_type is RationalOutcome:
        return outcome if outcome.denominator > 1 else outcome.numerator
    if isinstance(outcome, tuple):
        components = [part if type(part) is bool else normalize_outcome(part) for part in outcome]
        return getattr(outcome, "_make", tuple)(components)
    if outcome_type.__module__ == "numpy" and not isinstance(outcome, sys.modules["numpy"].floating):
        return normalize_outcome(outcome.item())
    if isinstance(outcome, Enum) or not (
        isinstance(outcome, float | Fraction) or outcome_type.__module__ in ("numpy", "decimal")
    ):
        return outcome
    if isinstance(outcome, Fraction):
        return create_ratio(int(outcome.numerator), int(outcome.denominator))
    if not math.isfinite(outcome):
        raise DiceError(f"{outcome} cannot be an outcome.")
    return create_ratio(
        *(
            outcome.as_integer_ratio()
            if outcome_type.__module__ == "decimal"
            else find_simplest_rational(outcome)
        )
    )


def normalize_weights(weights: Mapping[Outcome, int]) -> Mapping[Outcome, int]:
    """Return `weights` with each outcome normalized, adding the weights of outcomes that become equal."""
    types = set(map(type, weights))
    if types <= {int, str} or (
        all(issubclass(outcome_type, tuple) for outcome_type in types)
        and set(map(type, chain.from_iterable(weights))) <= {int, bool, str}
    ):
        return weights
    normalized = dict(zip(map(normalize_outcome, weights), weights.values()))
    if len(normalized) < len(weights):
        normalized = dict.fromkeys(normalized, 0)
        for outcome, weight in weights.items():
            normalized[normalize_outcome(outcome)] += weight
    return normalized
