"""The source of the Odds tab: a program, or table notation with one expression a line."""

from collections.abc import Callable

from ..core.errors import DiceError, LimitError
from ..limits import MAX_OUTPUT_COUNT, MAX_SOURCE_LENGTH
from .request import RequestFields


def is_program_request(fields: RequestFields) -> bool:
    """Return whether the field `text` is an AnyDice program, and not table notation."""
    return fields.get_choice("language", ("anydice", "notation")) == "anydice"


def map_expressions[T](function: Callable[[str], T], text: str) -> list[T]:
    """Return `function(line)` for each expression of `text`. An error gets the number of its line."""
    results = []
    for line_number, line in split_expressions(text).items():
        try:
            results.append(function(line))
        except DiceError as error:
            error.set_location(line, 0, len(line)).line = line_number
            raise
    return results


def split_expressions(text: str) -> dict[int, str]:
    """Return the lines of `text` by line number, without blank lines and # comments."""
    if len(text) > MAX_SOURCE_LENGTH:
        raise LimitError(f"The text is longer than the limit of {MAX_SOURCE_LENGTH:,} characters.")
    lines = {
        line_number: line
        for line_number, line in enumerate(text.split("\n"), 1)
        if line.strip()[:1] not in ("", "#")
    }
    if len(lines) > MAX_OUTPUT_COUNT:
        raise LimitError(f"The text has more than {MAX_OUTPUT_COUNT:,} expressions.")
    return lines
