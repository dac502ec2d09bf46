"""The order of outcomes.

Numbers rank by value, Enum members and ordered labels as declared, and tuples component by component. Plain
strings have no rank, since "crit" < "hit" < "miss" is never what a rule means. They are sorted for storage only.
"""

import operator
from collections.abc import Callable, Collection, Iterable, Sequence
from enum import Enum
from fractions import Fraction
from itertools import chain, pairwise
from typing import Any, Self

from ..errors import DiceError, truncate_repr

type Outcome = Any  # any hashable value

_NATIVELY_SORTED_TYPES = {int, bool, str}
_ORDER_HINT = (
    "Use numbers, or the members of an Enum, which rank in declaration order: "
    '`Result = enum.Enum("Result", "MISS HIT CRIT")`. To select faces by name, use `chance` or `count`.'
)


class UnorderedError(DiceError):
    """An operation needs the ranks of two outcomes, and neither is the higher."""

    def __init__(self, first: Outcome, second: Outcome) -> None:
        super().__init__(
            f"Neither of {truncate_repr(first)} and {truncate_repr(second)} is the higher.", _ORDER_HINT
        )


def _create_label_comparison(compare: Callable[[int, int], bool]) -> Callable[[OrderedLabel, str], bool]:
    def compare_ranks(label: OrderedLabel, other: str) -> bool:
        if other not in label.scale:
            raise UnorderedError(label, other)
        return compare(label.rank, label.scale.index(other))

    return compare_ranks


class OrderedLabel(str):
    """A string that ranks by its index in `scale`. It equals, hashes and prints as the plain string."""

    scale: tuple[str, ...]
    rank: int

    def __new__(cls, name: str, scale: Sequence[str]) -> Self:
        label = super().__new__(cls, name)
        label.scale, label.rank = tuple(scale), scale.index(name)
        return label

    def __reduce__(self) -> tuple[object, ...]:
        return OrderedLabel, (str(self), self.scale)

    __lt__ = _create_label_comparison(operator.lt)
    __le__ = _create_label_comparison(operator.le)
    __gt__ = _create_label_comparison(operator.gt)
    __ge__ = _create_label_comparison(operator.ge)


def is_number(outcome: Outcome) -> bool:
    return isinstance(outcome, (int, float, Fraction))


def get_sort_key(outcome: Outcome, use_repr: bool = False) -> tuple[Any, ...]:
    """Return a (kind, position) pair that sorts `outcome` among outcomes of any type, numbers first.

    With `use_repr`, an object of a user's class is positioned by its repr, so that it needs no `<`.
    """
    if is_number(outcome):
        return "", outcome
    if isinstance(outcome, Enum):
        members = list(type(outcome))
        # A combination of flags is not a declared member.
        position = members.index(outcome) if outcome in members else len(members) + outcome.value
        return f"enum {type(outcome).__qualname__}", position
    if isinstance(outcome, OrderedLabel):
        return f"label {outcome.scale}", outcome.rank
    if isinstance(outcome, tuple):
        return "tuple", tuple([get_sort_key(component, use_repr) for component in outcome])
    return type(outcome).__name__, repr(outcome) if use_repr else outcome


def sort_outcomes(outcomes: Collection[Outcome]) -> list[Outcome]:
    """Return any outcomes in storage order, which is ascending rank wherever ranks exist."""
    types = set(map(type, outcomes))
    if all(issubclass(outcome_type, tuple) for outcome_type in types):
        types = set(map(type, chain.from_iterable(outcomes)))
    elif all(issubclass(outcome_type, (int, Fraction)) for outcome_type in types - {int}) and types != {int}:
        # Comparing fractions is slow. Unequal ones differ by at least 1 / `scale`.
        scale = max([outcome.denominator for outcome in outcomes]) ** 2
        return sorted(outcomes, key=lambda outcome: outcome.numerator * scale // outcome.denominator)
    try:
        return sorted(outcomes, key=None if types <= _NATIVELY_SORTED_TYPES else get_sort_key)
    except TypeError:
        return sorted(outcomes, key=lambda outcome: get_sort_key(outcome, use_repr=True))


def rank_outcomes(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """Return the distinct `outcomes` from the lowest to the highest, or raise UnorderedError."""
    ranked = sort_outcomes(dict.fromkeys(outcomes))
    if not all(map(is_number, ranked)):
        for lower, higher in pairwise(ranked):
            if not _is_ranked_below(lower, higher):
                raise UnorderedError(lower, higher)
    return ranked


def _is_ranked_below(lower: Outcome, higher: Outcome) -> bool:
    if isinstance(lower, tuple) and isinstance(higher, tuple):
        return next((_is_ranked_below(a, b) for a, b in zip(lower, higher) if a != b), True)
    if isinstance(lower, Enum | OrderedLabel) or isinstance(higher, Enum | OrderedLabel):
        return bool(get_sort_key(lower)[0] == get_sort_key(higher)[0])
    try:
        return not isinstance(lower, str | bytes) and bool(lower < higher)
    except TypeError:
        return False


def resolve_label(value: Outcome, sample: Outcome) -> Outcome:
    """Return a plain string `value` as a label or StrEnum member of the same scale as `sample`, if it is one."""
    if type(value) is str:
        if isinstance(sample, OrderedLabel) and value in sample.scale:
            return OrderedLabel(value, sample.scale)
        if isinstance(sample, Enum):
            return next((member for member in type(sample) if str.__eq__(value, member) is True), value)
    return value
