"""The terminal's encoding and width."""

import os
import sys
from contextlib import suppress


def is_encodable(text: str) -> bool:
    """Return whether the encoding of standard output can represent `text`."""
    encoding = sys.stdout.encoding or "ascii"
    return text.encode(encoding, "ignore").decode(encoding) == text


def get_terminal_width() -> int:
    """Return the columns that `shutil.get_terminal_size` gives. Importing shutil costs a tenth of start-up."""
    if (columns := os.environ.get("COLUMNS", "")).isdecimal() and int(columns):
        return int(columns)
    with suppress(OSError):
        return os.get_terminal_size().columns or 80
    return 80


def get_paragraph_width() -> int:
    """Return the column at which to wrap prose: the terminal width, clamped to 20..80."""
    return min(80, max(20, get_terminal_width()))
