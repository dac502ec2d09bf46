"""Validation of the values that users pass as arguments or return as outcomes."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, ClassVar, NoReturn

from ..distribution.rational import normalize_outcome
from ..distribution.weights import Distribution, Outcome
from ..errors import DiceError, truncate_repr
from .dependence import DealTags


class DistributionProvider:
    """A value that is rolled wherever an outcome is expected: the engine's view of a die."""

    __slots__ = ()
    deal_tags: DealTags

    def refine_distribution(self) -> Distribution:
        """Return the distribution at the precision of the current budget."""
        raise NotImplementedError


class NotAnOutcome:
    """An object of this package that a user could mistake for an outcome."""

    __slots__ = ()
    _mistake: ClassVar[tuple[str, str]]  # the message and the hint

    def refuse(self, *_: object) -> NoReturn:
        raise DiceError(*self._mistake)


def validate_integer(value: Any, subject: str, minimum: int | None = 0) -> int:
    """Return `value` as an int of at least `minimum`, or raise a DiceError that names it as `subject`."""
    if type(value) is not int:
        if isinstance(value, Fraction | float) and value.is_integer():
            value = normalize_outcome(value)
        elif isinstance(value, bool) or not hasattr(value, "__index__"):
            is_die = isinstance(value, DistributionProvider)
            hint = "To roll for it, use `die.map(lambda n: ...)`." if is_die else None
            raise DiceError(f"{subject} must be a whole number, not {truncate_repr(value)}.", hint)
        value = value.__index__()
    if minimum is not None and value < minimum:
        raise DiceError(f"{subject} must be at least {minimum}, not {truncate_repr(value)}.")
    return int(value)


def require_hashable[T](value: T) -> T:
    try:
        hash(value)
    except TypeError:
        raise create_unhashable_error(value) from None
    return value


def create_unhashable_error(value: object) -> DiceError:
    return DiceError(
        f"{truncate_repr(value)} cannot be an outcome, because it can change.", "Use a tuple or a frozenset."
    )


def raise_function_error(
    function: Callable[..., Any], arguments: Iterable[Outcome], error: Exception
) -> NoReturn:
    """Raise a DiceError that shows the call of a user's `function` that raised `error`, which is its cause."""
    if isinstance(error, DiceError | MemoryError):
        raise error
    call = f"{getattr(function, '__name__', 'function')}({', '.join(map(truncate_repr, arguments))})"
    raise DiceError(f"{call} raised {type(error).__name__}: {str(error).rstrip('.')}.") from error


def convert_to_fraction(number: Any) -> Fraction:
    """Return a finite number of any type as a Fraction. A float is the simplest rational that rounds to it."""
    number = normalize_outcome(number)
    return Fraction(int(number.numerator), int(number.denominator))
