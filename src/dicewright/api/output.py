"""One named answer."""

from typing import NamedTuple

from .dice import Die


class Output(NamedTuple):
    """A die, its name, and anything that the reader should know about how it came to be."""

    name: str
    die: Die
    notes: tuple[str, ...] = ()
