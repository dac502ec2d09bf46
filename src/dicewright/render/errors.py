"""A DiceError as terminal text with a caret, and as JSON."""

from ..core.errors import DiceError, LimitError
from .escaping import escape_for_terminal

_CONTEXT_LENGTH = 50  # characters shown on each side of the error column


def format_error(error: DiceError) -> str:
    location = f" at line {error.line}, column {error.column}" if error.line else ""
    headline, *details = error.message.split("\n")
    lines = [f"Error{location}: {headline}"]
    if error.column and error.source_line.strip():
        start = max(0, error.column - 1 - _CONTEXT_LENGTH)
        prefix = "  ..." if start else "  "
        lines.append(prefix + error.source_line[start : error.column + _CONTEXT_LENGTH])
        lines.append(
            " " * (len(prefix) + error.column - 1 - start) + "^" * min(error.length, _CONTEXT_LENGTH)
        )
    lines += details
    if error.hint:
        lines.append(f"Hint: {error.hint}")
    return "\n".join(map(escape_for_terminal, lines))


def serialize_error(error: DiceError) -> dict[str, object]:
    return {
        "message": error.message,
        "hint": error.hint,
        "line": error.line,
        "column": error.column,
        "length": error.length,
        "limit": isinstance(error, LimitError),
    }
