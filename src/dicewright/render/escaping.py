"""Escaping of user text for terminals and spreadsheets."""

import io
import re
from collections.abc import Iterable
from functools import lru_cache

# Includes surrogates, U+FFFE and U+FFFF, which XML forbids.
_CONTROL_CHARACTERS = "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
_NUMBER_PATTERN = r"[-+]?[0-9]+(\.[0-9]+)?"


def escape_for_terminal(text: str) -> str:
    """Return `text` with each control character replaced by one space or question mark."""
    if text.isprintable():
        return text
    return re.sub(_CONTROL_CHARACTERS, lambda match: " " if match[0].isspace() else "?", text)


@lru_cache(maxsize=16)  # a name is repeated on every row
def escape_for_spreadsheet(text: str) -> str:
    """Return `text`, prefixed with an apostrophe if a spreadsheet would evaluate it as a formula."""
    text = escape_for_terminal(text)
    return (
        "'" + text
        if text.lstrip().startswith(("=", "+", "-", "@")) and not re.fullmatch(_NUMBER_PATTERN, text)
        else text
    )


def format_csv(rows: Iterable[Iterable[object]]) -> str:
    """Return `rows` as CSV, with every string cell escaped for spreadsheets."""
    import csv

    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(
        [escape_for_spreadsheet(cell) if type(cell) is str else cell for cell in row] for row in rows
    )
    return buffer.getvalue()
