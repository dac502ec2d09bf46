"""Creates the outcome types of symbol dice."""

from collections import namedtuple
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

from ..core.distribution.vector import Vector, create_vector_type
from ..core.errors import DiceError, truncate_repr
from ..core.ops.validation import validate_integer
from .dice import Die
from .usage_errors import explain_wrong_calls


class Symbols(Vector):
    """A count of each symbol: the base class of the types that `symbols` returns."""

    __slots__ = ()
    _fields: ClassVar[tuple[str, ...]]

    def __new__(cls, /, *counts: Any, **named_counts: Any) -> Self:
        remaining_names = cls._fields[len(counts) :]
        if len(counts) > len(cls._fields) or not named_counts.keys() <= set(remaining_names):
            raise DiceError(f"Give at most one count for each of {', '.join(cls._fields)}.")
        counts = *counts, *[named_counts.get(name, 0) for name in remaining_names]
        return cls._make(
            validate_integer(int(count) if type(count) is bool else count, f"The count of {name}", None)
            for name, count in zip(cls._fields, counts)
        )

    @classmethod
    def die(cls, *faces: str) -> Die:
        """Return a die of equally likely `faces`: names separated by spaces, or one-letter names run together."""
        return Die([cls._parse_face(face) for face in faces])

    @classmethod
    def _parse_face(cls, face: str) -> Self:
        if not isinstance(face, str):
            raise DiceError(
                f"A face must be a string of symbols; got {truncate_repr(face)}.",
                "Give each face as one argument.",
            )
        counts = dict.fromkeys(cls._fields, 0)
        for word in face.replace(",", " ").split():
            if word not in counts and not set(word) <= counts.keys():
                raise DiceError(f"There is no symbol {word!r}.", f"The symbols are {', '.join(counts)}.")
            for name in [word] if word in counts else word:
                counts[name] += 1
        return cls._make(counts.values())

    def __repr__(self) -> str:
        return "(" + ", ".join(f"{name}={count}" for name, count in zip(self._fields, self) if count) + ")"


@explain_wrong_calls
def symbols(names: str | Sequence[str], cancel: Mapping[str, str] | None = None) -> Any:
    """Return an outcome type that counts the symbols in `names`, a list or a string such as "hit surge".

    Each key of `cancel` and its value cancel each other. `marks.die("hit", "hit surge", "")` creates a die of the
    type, and `marks(hit=2)` one outcome. Outcomes add symbol by symbol.
    """
    try:
        fields: tuple[str, ...] = namedtuple("Symbols", names)._fields  # type: ignore[attr-defined]
        pairs = list(dict(cancel or {}).items())
    except (ValueError, TypeError) as error:
        raise DiceError(f"These symbols cannot be used. {error}.") from None
    paired_names = [name for pair in pairs for name in pair]
    if not fields or "die" in fields:
        raise DiceError("`names` must have at least one symbol, and none named 'die'.")
    if len(set(paired_names)) < len(paired_names) or not set(paired_names) <= set(fields):
        raise DiceError(f"`cancel` must pair names from {', '.join(fields)}, each at most once.")
    return create_vector_type(fields, [(fields.index(a), fields.index(b)) for a, b in pairs], Symbols)
