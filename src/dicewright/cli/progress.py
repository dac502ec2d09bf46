"""A progress line on standard error, shown on a terminal once a command has run for a second."""

import sys
from typing import Self

from ..core.budget import get_current_budget
from ..render.escaping import escape_for_terminal


class ProgressLine:
    def __init__(self) -> None:
        self._next_update_seconds = 1.0
        self._line_width = 0

    def update_line(self, elapsed_seconds: float, activity: str) -> None:
        if elapsed_seconds >= self._next_update_seconds:
            self._next_update_seconds = elapsed_seconds + 0.2
            if sys.stderr.isatty():
                self._write_line(
                    escape_for_terminal(f"{activity or 'Working'}: {elapsed_seconds:.0f} s")[:70]
                )

    def clear_line(self) -> None:
        if self._line_width:
            self._write_line("")

    def _write_line(self, line: str) -> None:
        print(line.ljust(self._line_width), end="\r", file=sys.stderr, flush=True)
        self._line_width = len(line)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear_line()


def clear_progress() -> None:
    """Erase the current budget's progress line, so that the next output starts on a blank line."""
    progress = getattr(get_current_budget().progress, "__self__", None)
    if isinstance(progress, ProgressLine):
        progress.clear_line()
