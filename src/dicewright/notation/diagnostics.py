"""Messages for unexpected tokens, with a hint at what was probably meant."""

import re
import unicodedata
from collections.abc import Container

from ..core.errors import DiceError, truncate_text
from .scanner import ParseFailure
from .source import NUMBER_SEPARATOR, Source

_REPEAT_HINT = "For a pool of 6 totals, write repeat(6,4d6kh3)."
_HINTS = {
    "output function loop result set": "For an AnyDice program, use `dicewright run`.",
    "adv advantage": "For advantage, write 2d20kh1.",
    "dis disadv disadvantage": "For disadvantage, write 2d20kl1.",
    "keep best highest high top": "To keep the highest 3 of 4d6, write 4d6kh3.",
    "drop worst lowest low": "To drop the lowest of 4d6, write 4d6dl1.",
    "reroll rerolling": "To reroll 1s once, write 4d6ro1; until clear, 4d6rr1.",
    "explode exploding": "For exploding dice, write 3d6!.",
    "plus minus times and": "Write + to add, - to subtract and * to multiply.",
    "vs versus against": 'To compare two rolls, give each as its own expression, or write "2d6 > 1d12".',
    "repeat x": f"Write * to multiply. {_REPEAT_HINT}",
    "w t": "Dice are written with a d, as in 3d6.",
    "@ $": "Write a number, or a parameter in upper case, as in 1d20+BONUS.",
    ",": "Write numbers without commas. For the best of several rolls, write {2d6,1d12}kh1.",
    "[": "A label needs its closing bracket, as in 2d6[fire].",
    "=> =<": "Write >= or <=.",
    ".": "Only plain numbers may have decimals: dice and their modifiers take integers.",
}
_HINTS_BY_TOKEN = {token: hint for tokens, hint in _HINTS.items() for token in tokens.split()}
_DEFAULT_HINT = (
    "Notation looks like 4d6kh3+2. A parameter is in upper case, as in Nd6, "
    "and a label is in square brackets, as in 2d6[fire]."
)
_LETTERS = re.compile(r"[^\W\d]*")
_OPERATOR_CHARACTERS = tuple("+-*/%^<>=({,")


def create_syntax_error(source: Source, failure: ParseFailure, parameter_names: Container[str]) -> DiceError:
    """Return the error for `failure`, located in the text of `source`."""
    if failure.error:
        return source.locate_error(failure.error, failure.start, failure.end)
    code, position = source.code, failure.start
    previous_character = code[position - 1 : position]
    if position == len(code):
        error = DiceError("The text ends where a number or dice should come.", "As in 2d6+3.")
    elif (name := source.get_upper_case_run(position)) in parameter_names:
        error = DiceError(f'An operator is missing before "{name}".', "Write + to add or * to multiply.")
        return source.locate_error(error, position, position + len(name))
    elif code[position].isalpha() or code[position] == "_":
        return _create_word_error(source, position)
    elif code[position] in "0123456789({" and position and previous_character not in _OPERATOR_CHARACTERS:
        hint = "Write + to add or * to multiply, and no spaces inside a number."
        is_after_count = code[:position].rstrip(NUMBER_SEPARATOR).isdigit()
        message = f'An operator is missing before "{source.get_original_text(position, failure.end)}".'
        error = DiceError(message, f"{hint} {_REPEAT_HINT}" if is_after_count else hint)
    else:
        error = _create_symbol_error(
            code[position], previous_character, source.get_original_text(position, position + 1)
        )
    return source.locate_error(error, position, failure.end)


def _create_word_error(source: Source, position: int) -> DiceError:
    """Return the error for the word of the text that contains `source.code[position]`."""
    index = source.get_text_span(position, position + 1)[0]
    prefix, suffix = _LETTERS.match(source.text[:index][::-1]), _LETTERS.match(source.text, index)
    assert prefix and suffix
    start, end = index - prefix.end(), suffix.end()
    word = truncate_text(source.text[start:end])
    if word.lower() in ("d", "df"):
        error = DiceError("An operator is missing before these dice.", "Write + to add them.")
    elif word.lower() in ("kh", "kl", "dh", "dl", "k", "r", "rr", "ro"):
        error = DiceError(
            f'"{word}" must come directly after dice.', "As in 4d6kh3+2, or sum(2d6+1)ro<=5 for a total."
        )
    else:
        error = DiceError(f'"{word}" is not dice notation.', _HINTS_BY_TOKEN.get(word.lower(), _DEFAULT_HINT))
    return error.set_location(source.text, start, end)


def _create_symbol_error(symbol: str, previous_character: str, original_text: str) -> DiceError:
    if hint := _HINTS_BY_TOKEN.get(previous_character + symbol) or _HINTS_BY_TOKEN.get(symbol):
        return DiceError(f'"{original_text}" does not belong here.', hint)
    if symbol in ")}]" and previous_character not in _OPERATOR_CHARACTERS:
        return DiceError(f'This "{original_text}" closes nothing.')
    if symbol == "!":
        return DiceError('"!" must come directly after dice.', "As in 3d6!+2, or sum(2d6+1)! for a total.")
    if symbol in "+*/%^<>=)}":
        return DiceError(f'A number or dice should come before "{original_text}".')
    if symbol.isascii() and symbol.isprintable():
        return DiceError(f'"{original_text}" is not dice notation.')
    name = unicodedata.name(symbol, "").lower() or "unnamed"
    return DiceError(f"The character U+{ord(symbol):04X} ({name}) is not dice notation.")
