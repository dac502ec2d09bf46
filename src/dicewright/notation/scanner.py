"""The parser's position in the code, the dialect that applies, and the tokens: numbers, keywords and parameters."""

import re
from collections.abc import Mapping
from typing import NamedTuple, NoReturn

from .. import limits
from ..core.errors import DiceError, LimitError
from . import nodes
from .dialects import DIALECTS, Dialect
from .source import NUMBER_SEPARATOR, Source

_KEYWORDS = {keyword for dialect in DIALECTS.values() for keyword in dialect.keywords}
KEYWORD = re.compile(f"(?:{'|'.join(sorted(_KEYWORDS, key=len, reverse=True))})(?<!o(?=dd))")
_UNSIGNED_INTEGER = re.compile("[0-9]+")
_SIGNED_INTEGER = re.compile("-?[0-9]+")
_TOKEN = re.compile("[a-z]+|[0-9]+|.", re.DOTALL)


class ParameterScope(NamedTuple):
    """The declared parameters. A value is None if it is not known when the text is parsed.

    `free_name` is the variable of a formula, which never has a single value and may be typed in lower case.
    """

    values: Mapping[str, int | None]
    free_name: str | None = None


class AmbiguityError(DiceError):
    """The text has several readings. The message gives an unambiguous spelling of each."""


class DialectRequired(Exception):
    """The parser has reached a spelling that the dialects read differently."""


class ParseFailure(Exception):
    """A syntax error in one reading. Most readings are discarded, so it is located in the text only later.

    If `error` is None, the token at `start` is unexpected, and `diagnostics` writes the message.
    """

    def __init__(self, error: DiceError | None, start: int, end: int) -> None:
        self.error, self.start, self.end = error, start, end


class Scanner:
    """Reads tokens from `source.code`. With no `dialect`, a spelling that needs one raises DialectRequired."""

    def __init__(
        self, source: Source, dialect: Dialect | None, is_named: bool, scope: ParameterScope
    ) -> None:
        """`is_named` tells that the user chose `dialect`; otherwise it is one of the readings being compared."""
        self.source = source
        self.code = source.code
        self.position = 0
        self.optional_dialect = dialect
        self.named_dialect = dialect if is_named else None
        self.scope = scope
        self.warnings = list(source.warnings)

    @property
    def dialect(self) -> Dialect:
        if self.optional_dialect is None:
            raise DialectRequired
        return self.optional_dialect

    @property
    def next_character(self) -> str:
        return self.code[self.position : self.position + 1]

    def is_at(self, prefix: str | tuple[str, ...]) -> bool:
        return self.code.startswith(prefix, self.position)

    def consume_text(self, expected: str) -> bool:
        """Advance past `expected` if it comes next, and return whether it did."""
        if is_present := self.code.startswith(expected, self.position):
            self.position += len(expected)
        return is_present

    def consume_pattern(self, pattern: re.Pattern[str]) -> str:
        """Advance past the match of `pattern` and return it, or return "" if there is none."""
        if match := pattern.match(self.code, self.position):
            self.position = match.end()
            return match[0]
        return ""

    def consume_integer(self, is_signed: bool = False) -> int | None:
        digits = self.consume_pattern(_SIGNED_INTEGER if is_signed else _UNSIGNED_INTEGER)
        self.check_digit_count(len(digits), self.position - len(digits))
        return int(digits) if digits else None

    def check_digit_count(self, digit_count: int, start: int) -> None:
        if digit_count > limits.MAX_NOTATION_LITERAL_DIGITS:
            self.raise_limit_error(
                f"A number may have at most {limits.MAX_NOTATION_LITERAL_DIGITS:,} digits.", start
            )

    def consume_keyword(self) -> str:
        """Advance past a modifier keyword and return it. It stops before a parameter, as in `3d6!PUSH`."""
        start = self.position
        keyword = self.consume_pattern(KEYWORD)
        if len(keyword) > 1 and self.source.has_upper_case and not self.source.get_upper_case_run(start):
            for end in range(start + 1, self.position):
                if run := self.source.get_upper_case_run(end):
                    if keyword[: end - start] in _KEYWORDS and not self._is_notation(run, end, self.position):
                        self.position = end
                    break
        return self.code[start : self.position]

    def consume_parameter(self, notation_pattern: re.Pattern[str] | None = None) -> nodes.Parameter | None:
        """Advance past a parameter and return it, if one comes next.

        `notation_pattern` matches the letters that notation can have here instead of a number.
        """
        start, free_name = self.position, self.scope.free_name
        name = self.source.get_upper_case_run(start)
        if (
            free_name
            and name not in self.scope.values
            and self.is_at(("d" + free_name.lower(), free_name.lower()))
        ):
            name = "" if self.is_at("d") else free_name
        elif name:
            match = notation_pattern and notation_pattern.match(self.code, start)
            if match and self._is_notation(name, start, match.end(), notation_pattern is KEYWORD):
                return None
            if name not in self.scope.values:
                name = self._split_undeclared_name(name, start)
        if not name:
            return None
        self.position += len(name)
        return nodes.Parameter(name, (start, self.position))

    def _is_notation(
        self, run: str, start: int, keyword_end: int, is_modifier_argument: bool = False
    ) -> bool:
        """Return whether the upper-case `run` at `start` is notation, whose first word ends at `keyword_end`.

        Raise AmbiguityError if it is also the name of a declared parameter.
        """
        end = start + len(run)
        while keyword_end < end:
            if not (keyword := KEYWORD.match(self.code, keyword_end)):
                return False
            keyword_end = keyword.end()
        following_character = self.code[end : end + 1]
        if keyword_end > end or following_character.isdigit() or following_character in ("(", "{"):
            return True
        if (
            is_modifier_argument
            and len(run) == 1
            and self.source.get_original_text(start - 1, start).islower()
        ):
            return False  # the change of case in `4d6khK` ends the modifier
        if run not in self.scope.values:
            return True
        if self.code[start - 1 : start] + following_character == "()":
            return False
        text_start, text_end = self.source.get_text_span(start, end)
        prefix, suffix = (
            self.source.text[:text_start][-40:].lstrip(),
            self.source.text[text_end:][:40].rstrip(),
        )
        error = AmbiguityError(
            f'"{run}" is both a parameter and dice notation here.',
            f"Write {prefix}({run}){suffix} for the parameter, or {prefix}{run.lower()}{suffix} for the notation.",
        )
        raise self.source.locate_error(error, start, end)

    def is_notation_letter(self, position: int) -> bool:
        """Return whether the letter at `position`, such as the L of `4d6-L`, is notation and not a parameter."""
        run = self.source.get_upper_case_run(position)
        return not run or (len(run) == 1 and self._is_notation(run, position, position + 1))

    def _split_undeclared_name(self, run: str, start: int) -> str:
        """Return the parameter that begins `run`, which may continue as upper-case notation: `ND6`, `3DNKH1`."""
        if not self.source.has_lower_case:
            names = sorted(self.scope.values, key=len, reverse=True)
            suffix_pattern = f"(?i:{'|'.join(['d', *names, KEYWORD.pattern])})*+"
            for name in names:
                if re.fullmatch(f"D?{name}{suffix_pattern}", run):
                    return name if run.startswith(name) else ""
        if start and self.source.get_upper_case_run(start - 1)[1:] == run:
            return ""  # the rest of a word, as in `1d20+5 DEX`
        return run.removesuffix("D") if self.code[start + len(run) : start + len(run) + 1].isdigit() else run

    def fail(self, message: str, hint: str | None = None, start: int | None = None) -> NoReturn:
        """End this reading with an error at the code from `start` to here, or else at the next token."""
        span = self._get_next_token_span() if start is None else (start, self.position)
        raise ParseFailure(DiceError(message, hint), *span)

    def reject_token(self, position: int | None = None) -> NoReturn:
        """End this reading because the token at `position`, by default the next one, is unexpected."""
        self.position = self.position if position is None else position
        raise ParseFailure(None, *self._get_next_token_span())

    def raise_limit_error(self, message: str, start: int) -> NoReturn:
        raise self.source.locate_error(LimitError(message), start, self.position)

    def _get_next_token_span(self) -> tuple[int, int]:
        match = _TOKEN.match(self.code, self.position + self.is_at(NUMBER_SEPARATOR))
        return match.span() if match else (self.position, self.position)
