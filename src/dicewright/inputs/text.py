"""Conversion of arguments to text, so that one parser serves Python values and typed input."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from .. import limits
from ..core.errors import LimitError


def coerce_text(value: object) -> str:
    """Return `value` as it would be typed. The items of an iterable are joined with commas."""
    try:
        if isinstance(value, Iterable) and not isinstance(value, str | bytes):
            text = ",".join(map(str, islice(value, limits.MAX_ARGUMENT_LENGTH + 1)))
        else:
            text = str(value)
    except ValueError:
        raise LimitError("This number has more digits than Python will print.") from None
    if len(text) > limits.MAX_ARGUMENT_LENGTH:
        raise LimitError(f"The text is longer than the limit of {limits.MAX_ARGUMENT_LENGTH:,} characters.")
    return text


def find_list_items(text: str, item_pattern: str = r"[^\s,;]+") -> Iterator[re.Match[str]]:
    """Yield each match of `item_pattern` in `text`, except for the word "and"."""
    return (item for item in re.finditer(item_pattern, text) if item[0].lower() != "and")
