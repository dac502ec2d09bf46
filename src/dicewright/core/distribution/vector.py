"""Outcomes that are several counts, such as hits and ones. They add component by component."""

from collections.abc import Iterable, Sequence
from operator import add, itemgetter
from typing import Any, ClassVar, Self
from weakref import WeakValueDictionary

from ..errors import DiceError

type ComponentNames = tuple[str | None, ...]

# One type per definition, so that the outcomes of two calls with the same names add up.
_vector_types: WeakValueDictionary[object, Any] = WeakValueDictionary()


class Vector(tuple[int, ...]):
    """A tuple of integers that adds component by component. It equals and hashes as the plain tuple."""

    __slots__ = ()
    _fields: ClassVar[ComponentNames]  # underscored as in namedtuple, to leave every name to the components
    _opposed: ClassVar[tuple[tuple[int, int], ...]]  # the indices of components that cancel each other

    @classmethod
    def _make(cls, counts: Iterable[int]) -> Self:
        """Return the vector of `counts`, with opposed components cancelled."""
        if cls._opposed:
            counts = list(counts)
            for index, opposed_index in cls._opposed:
                net = counts[index] - counts[opposed_index]
                counts[index], counts[opposed_index] = (net, 0) if net > 0 else (0, -net)
        return tuple.__new__(cls, counts)

    def __add__(self, other: Any) -> Self:
        if type(other) is type(self):
            return self._make(map(add, self, other))
        if not isinstance(other, tuple):
            return self if type(other) is int and not other else NotImplemented
        other_names = getattr(other, "_fields", ())
        if len(other) == len(self) and all(type(count) is int for count in other):
            if not any(other_names):
                return self._make(map(add, self, other))
            if not any(self._fields) and isinstance(other, Vector):
                return other + self
        raise DiceError(
            f"{self!r} and {other!r} cannot be added, because their components differ.",
            "Give both the same components in the same order, or select one with `get_marginal`.",
        )

    __radd__ = __add__

    def __mul__(self, factor: Any) -> Self:
        return self._make([count * factor for count in self]) if isinstance(factor, int) else NotImplemented

    __rmul__ = __mul__

    def __neg__(self) -> Self:
        return self * -1

    def __sub__(self, other: Any) -> Self:
        return -(-self + other) if isinstance(other, tuple | int) else NotImplemented

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_vector, (self._fields, self._opposed, type(self).__base__, tuple(self))

    def __repr__(self) -> str:
        components = [f"{name}={count}" if name else str(count) for name, count in zip(self._fields, self)]
        return f"({', '.join(components)})" if any(self._fields) else tuple.__repr__(self)


def create_vector_type(
    names: Sequence[str | None], opposed: Sequence[tuple[int, int]] = (), base: type[Vector] = Vector
) -> Any:
    """Return the subclass of `base` with a component for each of `names`. None is an unnamed component.

    Each pair of indices in `opposed` cancels. `vector_type(counts)` creates an outcome from an iterable.
    """
    if reserved := [name for name in names if name and name.startswith("_")]:
        raise DiceError(f"The name of a component cannot start with an underscore; got {reserved[0]!r}.")
    key = tuple(names), tuple(opposed), base
    if (vector_type := _vector_types.get(key)) is None:
        members = {name: property(itemgetter(index)) for index, name in enumerate(names) if name}
        attributes = {"__slots__": (), "_fields": key[0], "_opposed": key[1], **members}
        vector_type = _vector_types.setdefault(key, type(base.__name__, (base,), attributes))
    return vector_type


def _restore_vector(
    names: ComponentNames, opposed: Sequence[tuple[int, int]], base: type[Vector], counts: tuple[int, ...]
) -> Any:
    return create_vector_type(names, opposed, base)._make(counts)
