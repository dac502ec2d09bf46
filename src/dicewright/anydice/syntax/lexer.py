"""The tokenizer. A token is its text; its position is computed only when an error needs it."""

import re
from itertools import islice

from ... import limits
from ...core.errors import DiceError, LimitError

END_TOKEN = ""
QUOTE_CHARACTERS = '"“”„'

# Word processors and web pages substitute these. Each maps to one character, so columns do not move.
_SPACE_TRANSLATION = str.maketrans("\ufeff\u200b\xa0\u202f", "    ")
_UNICODE_MINUS_SIGNS = "\u2212", "\u2013"
_TOKEN_PATTERN = re.compile(
    r"""
    \s*+ (?: \\[^\\]*+\\ \s*+ )*+                 # whitespace and comments
    ( [][{}():+,=*@#-] | [A-Z_]++ | [a-z]++ | [0-9]++ | [<>!]= | \.\s*+\.
    | "[^"\n]*+" | ["“”„][^"“”\n]*+["“”] | "[^"]*+"
    | . | \Z )
    """,
    re.VERBOSE,
)


class ProgramSource:
    """A program's normalized text and its tokens."""

    __slots__ = ("text", "tokens")

    def __init__(self, text: str) -> None:
        if not isinstance(text, str):
            raise DiceError(f"A program must be text, not {type(text).__name__}.")
        if len(text) > limits.MAX_SOURCE_LENGTH:
            raise LimitError(
                f"The program has {len(text):,} characters; the limit is {limits.MAX_SOURCE_LENGTH:,}."
            )
        if not text.isascii():
            text = text.removeprefix("\ufeff").translate(_SPACE_TRANSLATION)
        self.text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
        self.tokens: list[str] = _TOKEN_PATTERN.findall(self.text)
        if not text.isascii():
            self.tokens = ["-" if token in _UNICODE_MINUS_SIGNS else token for token in self.tokens]

    def get_span(self, token_index: int) -> tuple[int, int]:
        """Return the start and end offsets of a token. END_TOKEN is located just after the last token."""
        match = next(islice(_TOKEN_PATTERN.finditer(self.text), token_index, None))
        return match.span(1) if match[1] else (match.start(), match.start())

    def get_line_number(self, token_index: int) -> int:
        return self.text.count("\n", 0, self.get_span(token_index)[0]) + 1

    def locate_error(self, error: DiceError, token_index: int) -> DiceError:
        """Return `error`, located at the token unless it already has a location."""
        return error if error.line else error.set_location(self.text, *self.get_span(token_index))


def create_digit_limit_error() -> LimitError:
    return LimitError(f"This number has more than the limit of {limits.MAX_ANYDICE_DIGITS:,} digits.")
