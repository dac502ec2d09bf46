"""Normalization of pasted text, and the mapping from normalized positions back to the text."""

import re
from functools import cached_property

from .. import limits
from ..core.errors import DiceError, LimitError, truncate_text

NUMBER_SEPARATOR = "\x00"  # replaces the space or the label between two numbers

_INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\ufe0f"
_SPACES = " \t\n\r\v\f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
_HOMOGLYPHS = {
    "": _SPACES + _INVISIBLE,
    "-": "−‐‑‒–—﹣➖",
    "+": "➕",
    "*": "×✕✖⨯∗⋅·",
    "/": "÷∕⁄",
    ">=": "≥⩾≧",
    "<=": "≤⩽≦",
    "<>": "≠",
    "..": "…",
}
_TRANSLATION_TABLE = (
    {code_point: chr(code_point - 0xFEE0).lower() for code_point in range(0xFF01, 0xFF5F)}  # full-width forms
    | {code: chr(code).lower() for code in range(ord("A"), ord("Z") + 1)}
    | {
        ord(character): ascii_form
        for ascii_form, characters in _HOMOGLYPHS.items()
        for character in characters
    }
)
_BLANK = f"[{_SPACES}{_INVISIBLE}]"
_CHAT_COMMAND = r"[/!](?:(?:gm|g|blind|b|self|s|public|p)?r(?:oll)?)\b"
_MARKUP = "|".join(
    [
        rf"\A{_BLANK}*{_CHAT_COMMAND}",
        rf"\[\[(?:{_BLANK}*{_CHAT_COMMAND})?|\]\](?:\{{[^{{}}]*\}})?",  # an inline roll, and its label
        r"\[[^\[\]]*\]",  # a label
        r"[#\\].*|/\*(?s:.*?)(?:\*/|(?P<unclosed>\Z))",  # comments
        r"[&?]\{[^{}]*\}",  # a Roll20 option or query
    ]
)
_QUERY_DEFAULT = r"\?\{[^|]*\|(?:[^|,]*,(?=[^|]*\|))?([^|}]+)"
_NUMBER_GAP = rf"(?<=\d){_BLANK}(?={_BLANK}*\d)"
# A text of only these has no markup and no blank. Compiling those patterns is 2% of start-up.
_PLAIN_CHARACTERS = "0123456789abcdefghijklmnopqrstuvwxyz+-*<>=(){},"
_NO_MATCH = "(?!)"
_UPPER_CASE_RUN = re.compile("[A-Z_]*")


class Source:
    """A notation text. `code` is `text` in lower case and ASCII, without spaces, labels and comments."""

    def __init__(self, text: str, comment_pattern: str = _NO_MATCH, end: int | None = None) -> None:
        """Whatever matches `comment_pattern`, and everything from index `end`, is also a comment."""
        if not isinstance(text, str):
            raise DiceError(f'Dice notation is text, such as "4d6kh3"; got {type(text).__name__}.')
        if len(text) > limits.MAX_SOURCE_LENGTH:
            raise LimitError(f"The text is longer than the limit of {limits.MAX_SOURCE_LENGTH:,} characters.")
        self.text = text
        self.warnings: list[str] = []
        self._query_values: dict[str, str] = {}
        self._masked_text = text[:end]  # masking keeps the length
        if comment_pattern != _NO_MATCH or text.strip(_PLAIN_CHARACTERS):
            masked_text = re.sub(f"(?i){_MARKUP}|{comment_pattern}", self._mask_markup, self._masked_text)
            self._masked_text = re.sub(_NUMBER_GAP, NUMBER_SEPARATOR, masked_text)
        self.code = self._masked_text.translate(_TRANSLATION_TABLE)
        self.has_upper_case = self._masked_text != self._masked_text.lower() or "_" in self.code
        self.has_lower_case = self._masked_text != self._masked_text.upper()

    def _mask_markup(self, match: re.Match[str]) -> str:
        """Return the replacement for the markup `match`, which has the same length."""
        markup = match[0]
        preceding_text = self.text[max(match.start() - 80, 0) : match.start()].strip()
        if markup.startswith(("[[", "]]")):
            return ("(" if markup[0] == "[" else " )").ljust(len(markup))
        if markup.startswith("?{"):
            name, default = markup[2:-1].partition("|")[0], re.match(_QUERY_DEFAULT, markup)
            # Roll20 asks for each name once.
            if default and self._query_values.setdefault(name, default[1]) == default[1]:
                self.warnings.append(
                    f'The query {truncate_text(markup)} takes its default, "{default[1].strip()}".'
                )
                return (" " * default.start(1) + default[1]).ljust(len(markup))
            if 0 < len(self._query_values.get(name, "")) <= len(markup):
                return self._query_values[name].ljust(len(markup))
            error = DiceError(
                "This query has no default value.", "Give it one, as in ?{Bonus|2}, or use a parameter."
            )
        elif match["unclosed"] is not None:
            error = DiceError("This comment is never closed.", 'It needs a "*/".')
        elif markup[0] == "[" and preceding_text[-1:] in "+-*/(,":
            error = DiceError(
                "Square brackets hold a label, which goes after dice or a number, as in 2d6[fire].",
                "To group, use round brackets. For an AnyDice program, use `dicewright run`.",
            )
        elif markup[0] == "#" and re.fullmatch(rf"({_CHAT_COMMAND}|)\s*\d+", preceding_text, re.IGNORECASE):
            error = DiceError(
                'A number before "#" repeats a roll in some chat bots, and here "#" starts a comment.',
                "For a pool of 6 totals, write repeat(6,4d6kh3). For separate rolls, use `dicewright roll -n 6`.",
            )
        else:
            return " " * len(markup)
        raise error.set_location(self.text, *match.span())

    @cached_property
    def _text_indices(self) -> list[int]:
        """The index in `text` of each character of `code`, and of the end of `code`."""
        indices = [
            index
            for index, character in enumerate(self._masked_text)
            for _ in _TRANSLATION_TABLE.get(ord(character), character)
        ]
        return [*indices, indices[-1] + 1 if indices else 0]

    def get_text_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the span in `text` of `code[start:end]`."""
        indices = self._text_indices
        return indices[start], indices[min(max(end, start + 1), len(indices)) - 1] + 1

    def get_original_text(self, start: int, end: int) -> str:
        """Return `code[start:end]` as it was typed, truncated for use in a message."""
        return truncate_text(self.text[slice(*self.get_text_span(start, end))])

    def get_upper_case_run(self, position: int) -> str:
        """Return the consecutive upper-case letters and underscores that were typed at `code[position]`."""
        match = self.has_upper_case and _UPPER_CASE_RUN.match(self._masked_text, self._text_indices[position])
        return match[0] if match else ""

    def is_inline_roll(self, position: int) -> bool:
        """Return whether `code[position]` was typed as the `[[` of an inline roll."""
        return self.code.startswith("(", position) and self.text.startswith(
            "[[", self._text_indices[position]
        )

    def is_after_space(self, position: int) -> bool:
        """Return whether a space, a label or a comment was removed directly before `code[position]`."""
        if len(self.code) == len(self.text) or not position:
            return False
        return self._text_indices[position] > self._text_indices[position - 1] + 1

    def locate_error[E: DiceError](self, error: E, start: int, end: int) -> E:
        """Return `error`, located at `code[start:end]` unless it has a location already."""
        return error if error.line else error.set_location(self.text, *self.get_text_span(start, end))
