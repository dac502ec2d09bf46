"""The exceptions that users see, and the truncation of the values that their messages quote."""

from typing import Self


class DiceError(Exception):
    """An error in the input. `message` states it, and `hint` is the likely fix or None.

    For an error in source text, `line` and `column` count from 1, and `length` is the number of characters of
    `source_line` at fault.
    """

    line: int | None = None
    column: int | None = None
    length = 1
    source_line = ""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def set_location(self, text: str, start: int, end: int | None = None) -> Self:
        """Locate this error at `text[start:end]`, unless it has a location already, and return it."""
        if self.line is None:
            line_start = text.rfind("\n", 0, start) + 1
            self.line = text.count("\n", 0, start) + 1
            self.column = start - line_start + 1
            self.source_line = text[line_start:].partition("\n")[0].rstrip("\r")
            remaining_length = len(self.source_line) - self.column + 1
            self.length = max(1, min((end or start) - start, remaining_length))
        return self

    def __str__(self) -> str:
        location = f"line {self.line}, column {self.column}: " if self.line else ""
        return location + self.message + (f" {self.hint}" if self.hint else "")


class LimitError(DiceError):
    """The input is valid, but exceeds a stated limit of size, time or precision."""


class PrecisionError(LimitError):
    """The result depends on outcomes lost to rounding. `run_request` catches this and retries with more bits."""

    def __init__(self) -> None:
        super().__init__(
            "The answer depends on outcomes too rare for the precision in use.",
            "In Python, build the dice inside `with dicewright.Budget(bits=2048):`.",
        )


def truncate_text(text: str, max_length: int = 40) -> str:
    """Return `text` for use in a message, with "..." in place of any characters past `max_length`."""
    return text if len(text) <= max_length else text[:max_length] + "..."


def truncate_repr(value: object) -> str:
    """Return the repr of `value` for use in a message, truncated to 80 characters."""
    try:
        return truncate_text(repr(value), 80)
    except ValueError:  # Python refuses to convert very long integers to text
        return "..."
