"""Syntax error messages, each with the likely fix. Imported only when an error occurs."""

import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches

from ...core.errors import DiceError, truncate_text
from .lexer import END_TOKEN, QUOTE_CHARACTERS, ProgramSource
from .nodes import ARGUMENT_PLACEHOLDER, Signature

_KEYWORDS = "output", "function", "result", "named", "loop", "over", "else", "set", "if", "to"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_OPERATORS = {*"+-*/^&|=<>@#!d,:", "!=", "<=", ">=", ".."}
BUILTIN_SYNONYMS = {
    **dict.fromkeys(("max", "best", "top", "higher", "high", "keep", "advantage", "drop"), "highest"),
    **dict.fromkeys(("min", "minimum", "worst", "lower", "low", "disadvantage"), "lowest"),
    **dict.fromkeys(("mid", "median"), "middle"),
    **dict.fromkeys(("exploding", "explodes"), "explode"),
    "abs": "absolute",
}
# Operators of other languages, with their AnyDice equivalents.
_FOREIGN_OPERATOR_HINTS = {
    "==": "Compare with a single `=`.",
    "=>": "Write `>=`.",
    "=<": "Write `<=`.",
    "<>": "Write `!=`.",
    "&&": "Write a single `&`.",
    "||": "Write a single `|`.",
    "**": "Write a power with `^`.",
    "//": r"A comment goes between backslashes: \ like this \ ",
    "/*": r"A comment goes between backslashes: \ like this \ ",
    "≥": "Write `>=`.",
    "≤": "Write `<=`.",
    "≠": "Write `!=`.",
    "×": "Multiply with `*`.",
    "÷": "Divide with `/`.",
    "…": "A range has two dots: {1..6}",
    ";": "Remove it: a statement needs nothing at its end.",
    "%": "Write d100 for d%. The remainder of A by B is A - A / B * B.",
    "'": 'Text goes between double quotes: named "like this"',
}
_EXPECTATION_MESSAGES = {
    "variable": ("A loop needs a variable in capitals here.", "For example: loop N over {1..6} { ... }"),
    "over": ("A loop needs the word `over` here.", "For example: loop N over {1..6} { ... }"),
    "to": ("A setting needs the word `to` here.", 'For example: set "explode depth" to 5'),
    "string": ("Text in double quotes should come here.", 'For example: output 3d6 named "strength"'),
    ":": ("A colon is missing here.", "For example: function: double N:n { result: 2 * N }"),
    "parameter type": (
        "A parameter's type is n, s or d.",
        "Write N:n for a number, ROLL:s for a sequence, DICE:d for dice.",
    ),
    "function name": (
        "A function's name holds only lower-case words and PARAMETERS, and then comes its body in braces.",
        "For example: function: add A:n to B:n { result: A + B }",
    ),
    "{": ("A block in braces should start here.", "For example: if N > 3 { result: 1 }"),
    "end of result": (
        "`result` ends the function, so nothing can follow it in its block.",
        "Close the block with `}`.",
    ),
}
type Diagnosis = tuple[str, str | None] | None  # message and hint, or None if the rule does not apply
type DisplayNames = Mapping[Signature, str]


class _ErrorContext:
    """The text around the token at which parsing failed. `start` and `end` delimit the span to underline."""

    def __init__(
        self, source: ProgramSource, token_index: int, expected: str, builtin_names: DisplayNames
    ) -> None:
        self.source = source
        self.builtin_names = builtin_names
        self.builtin_words = collect_distinctive_words(builtin_names)
        self.token_index = token_index
        self.expected = expected
        self.token = source.tokens[token_index]
        self.previous_token = source.tokens[token_index - 1] if token_index else END_TOKEN
        self.start, self.end = source.get_span(token_index)
        line_start = source.text.rfind("\n", 0, self.start) + 1
        self.text_before = source.text[max(line_start, self.start - 200) : self.start]
        self.text_after = source.text[self.start : self.start + 200].partition("\n")[0]
        self.expects_statement = expected.startswith("statement")
        self.starts_line = not self.text_before.strip()
        self.open_bracket_indices: list[int] = []
        for index, token in enumerate(source.tokens[:token_index]):
            if token in _CLOSERS:
                self.open_bracket_indices.append(index)
            elif token in _CLOSERS.values() and self.open_bracket_indices:
                self.open_bracket_indices.pop()

    def select_token(self, token_index: int) -> None:
        self.start, self.end = self.source.get_span(token_index)

    def extend_span(self, pattern: str) -> str:
        """Extend the span over the adjacent characters that match `pattern`, and return its text."""
        left = re.search(f"{pattern}*$", self.text_before)
        right = re.match(f"{pattern}*", self.text_after)
        assert left and right
        self.start, self.end = self.start - len(left[0]), self.start + len(right[0])
        return left[0] + right[0]


def collect_distinctive_words(builtin_names: DisplayNames) -> set[str]:
    return {word for signature in builtin_names for word in signature} - {
        ARGUMENT_PLACEHOLDER,
        "of",
        "and",
        "in",
    }


def create_syntax_error(
    source: ProgramSource, token_index: int, expected: str, builtin_names: DisplayNames
) -> DiceError:
    """Return the error for an unexpected token. `expected` is the construct that the parser required."""
    context = _ErrorContext(source, token_index, expected, builtin_names)
    rules: list[Callable[[_ErrorContext], Diagnosis]] = [
        _diagnose_unclosed_string,
        _diagnose_letter_case,
        _diagnose_decimal,
        _diagnose_foreign_operator,
        _diagnose_misplaced_keyword,
        _diagnose_table_notation,
        _diagnose_unbracketed_call,
        _diagnose_brackets,
        _diagnose_missing_value,
        _diagnose_assignment,
        _diagnose_unexpected_token,
    ]
    message, hint = next(filter(None, (diagnose(context) for diagnose in rules)))
    return DiceError(message, hint and hint.strip()).set_location(source.text, context.start, context.end)


def _diagnose_unclosed_string(context: _ErrorContext) -> Diagnosis:
    if context.token == "\\":
        return "This comment is never closed.", "End it with another backslash."
    if len(context.token) == 1 and context.token in QUOTE_CHARACTERS:
        return "This text is never closed.", 'End it with another ".'
    for token_index in range(context.token_index - 1, max(context.token_index - 4, -1), -1):
        if context.source.tokens[token_index][:1] == '"' and "\n" in context.source.tokens[token_index]:
            context.select_token(token_index)
            return "This text is not closed on its line.", 'End it with another ".'
    return None


def _diagnose_letter_case(context: _ErrorContext) -> Diagnosis:
    adjacent_matches = re.search("[A-Za-z]*$", context.text_before), re.match("[A-Za-z]*", context.text_after)
    word = "".join(match[0] for match in adjacent_matches if match)
    if word.lower() in (*_KEYWORDS, *context.builtin_words) and not word.islower():
        context.extend_span("[A-Za-z]")
        return f"`{word}` must be in lower case.", f"Write `{word.lower()}`. Capitals are for variables."
    if re.match(r"D\s*[0-9{(]", context.text_after) or (
        context.previous_token == "D" and context.token.isdigit()
    ):
        context.select_token(context.token_index - (context.token != "D"))
        return "Dice are written with a lower-case `d`.", "Write 1d6, not 1D6. Capitals are for variables."
    return None


def _diagnose_decimal(context: _ErrorContext) -> Diagnosis:
    if context.token != ".":
        return None
    if context.previous_token == "..":
        return "A range has two dots.", "For example: {1..6}"
    if not re.match(r"\.[0-9]", context.text_after) or (context.starts_line and context.expects_statement):
        return None
    integer_digits, _, decimals = context.extend_span("[0-9.]").partition(".")
    decimals = decimals.partition(".")[0][:9]
    fraction = f"{int(integer_digits + decimals)} / {10 ** len(decimals)}"
    return (
        "Only integers can be used.",
        f"Multiply first and divide last: for X * {integer_digits}.{decimals}, write X * {fraction}.",
    )


def _diagnose_foreign_operator(context: _ErrorContext) -> Diagnosis:
    for symbol, hint in _FOREIGN_OPERATOR_HINTS.items():
        for offset in 0, 1:
            if (context.text_before[-1:] * offset + context.text_after).startswith(symbol) and len(
                symbol
            ) > offset:
                context.start -= offset
                context.end = context.start + len(symbol)
                return f"`{symbol}` is not node of the language.", hint
    if context.token in ("and", "or", "not") and context.expected in ("{", ")"):
        return f"`{context.token}` is not an operator.", "Write `&` for and, `|` for or, and `!` for not."
    if context.token == "x" and not context.starts_line and context.expected != "parameter type":
        return "`x` is not an operator.", "Multiply with `*`."
    return None


def _diagnose_misplaced_keyword(context: _ErrorContext) -> Diagnosis:
    token = context.token
    if token == "legacy":
        return (
            "The older `legacy` syntax is not supported.",
            "Write the roll with `output`, as in: output 3d6",
        )
    if context.expected == "statement in function" and token in ("output", "set", "function"):
        hints = {"output": "Return the value with `result:`, and output the call."}
        return f"`{token}` cannot be used inside a function.", hints.get(
            token, "Move it out, or close the function with `}`."
        )
    if context.expected == "statement" and token == "result":
        return "`result` can only be used inside a function.", "Use `output` here."
    if context.expects_statement and token == "else":
        return "This `else` has no `if` just before it.", "Write: if ... { ... } else { ... }"
    if context.previous_token == "output" and token == ":":
        return "`output` takes no colon.", "For example: output 3d6"
    return None


def _diagnose_table_notation(context: _ErrorContext) -> Diagnosis:
    dice_match = re.search(r"([0-9]*)d([0-9]+)\s*-?\s*$", context.text_before)
    if not dice_match:
        return None
    count, pool = int(dice_match[1] or 1), f"{dice_match[1]}d{dice_match[2]}"
    notation_hint = "Table notation works in `dicewright odds`."
    if re.match(r"!|(explod\w*|e|ex)\b", context.text_after):
        return (
            "Exploding dice are written with a function.",
            f"Write {dice_match[1]}d[explode d{dice_match[2]}]. {notation_hint}",
        )
    match = re.match(
        r"(k|keep|d|drop)? *(?:the )?([0-9]*) *(h|l|highest|lowest)?(?![a-z]) *([0-9]*)", context.text_after
    )
    if not match or not (match[1] or match[3]):
        return None
    selected_count, is_drop = (
        int(match[2] or match[4] or 1),
        (match[1] or "")[:1] == "d" or "-" in dice_match[0],
    )
    is_lowest = (match[3] or ("l" if is_drop else "h"))[0] == "l"
    context.end = context.start + len(match[0].rstrip())
    keep_count = count - selected_count if is_drop else selected_count
    call = f"[{'highest' if is_lowest == is_drop else 'lowest'} {keep_count} of {pool}]"
    return "Keeping and dropping dice is written with a function.", f"Write {call}. {notation_hint}"


def _diagnose_unbracketed_call(context: _ErrorContext) -> Diagnosis:
    word = BUILTIN_SYNONYMS.get(context.token, context.token)
    if word not in context.builtin_words or context.expected == "function name":
        return None
    start = "output " if context.expects_statement and context.starts_line else ""
    return (
        "A function call goes in square brackets.",
        f"Write {start}{list_usages(word, context.builtin_names)}.",
    )


def list_usages(word: str, builtin_names: DisplayNames) -> str:
    return " or ".join(
        name for signature, name in builtin_names.items() if word in signature and "DICE and" not in name
    )


def _diagnose_brackets(context: _ErrorContext) -> Diagnosis:
    token, tokens = context.token, context.source.tokens
    opener = tokens[context.open_bracket_indices[-1]] if context.open_bracket_indices else None
    is_closer = token in _CLOSERS.values()
    if is_closer and not opener and context.expected != "value":
        return f"This `{token}` closes nothing.", "Remove it, or add the bracket that it belongs to."
    if not opener or (context.expected == "value" and context.previous_token in _OPERATORS):
        return None
    if is_closer and token != _CLOSERS[opener]:
        line = context.source.get_line_number(context.open_bracket_indices[-1])
        return (
            f"This `{token}` does not match the `{opener}` on line {line}.",
            f"Close that with `{_CLOSERS[opener]}`.",
        )
    if token == END_TOKEN or (
        token in ("output", "named") and not context.expects_statement and context.expected != "{"
    ):
        context.select_token(context.open_bracket_indices[-1])
        return f"This `{opener}` is never closed.", f"Add the `{_CLOSERS[opener]}` that is missing."
    if token == "," and opener != "{":
        return (
            "A comma cannot be used here.",
            "A list goes in braces, as in {5, 6}. A call needs only spaces.",
        )
    return None


def _diagnose_missing_value(context: _ErrorContext) -> Diagnosis:
    token = context.token
    if context.expected != "value" or (token.islower() and token not in _KEYWORDS):
        return None
    if token == END_TOKEN or token in _KEYWORDS:
        context.select_token(context.token_index - 1)
    hints = {
        "output": "For example: output 3d6",
        "d": "Give the number of sides, as in d6.",
        ",": "Remove the comma.",
        ":": "For example: X: 3d6",
    }
    return (
        f"A number, a die or a sequence should follow `{context.previous_token}`.",
        hints.get(context.previous_token, f"Add one, or remove the `{context.previous_token}`."),
    )


def _diagnose_assignment(context: _ErrorContext) -> Diagnosis:
    if not context.expects_statement:
        return None
    if match := re.match(r"([A-Z_]+)\s*=", context.text_after):
        return "A variable is given its value with a colon.", f"Write `{match[1]}: ...`."
    match = re.match(r"(\w+)\s*[:=]", context.text_after)
    if (
        match
        and match[1][0].isalpha()
        and not match[1].isdigit()
        and (context.starts_line or context.previous_token == "{")
    ):
        name = re.sub("[^A-Z_]", "", match[1].upper()) or "X"
        context.end = context.start + len(match[1])
        return (
            "A variable's name holds only capital letters and `_`.",
            f"Write `{name}: ...`, or `output ...` to see a roll.",
        )
    return None


def _diagnose_unexpected_token(context: _ErrorContext) -> Diagnosis:
    """The last rule, which always applies."""
    token = context.token
    if context.expected in _EXPECTATION_MESSAGES:
        return _EXPECTATION_MESSAGES[context.expected]
    if token in (",", "and") and context.expected == "statement":
        return "An `output` shows one thing.", "Give each roll its own `output`, or add them with `+`."
    if token[:1] in tuple(QUOTE_CHARACTERS):
        return "This text belongs to nothing.", 'To name an output, write: output 3d6 named "strength"'
    starts_value = (
        token in ("d", "(", "[", "{") or token.isdigit() or re.fullmatch(r"[A-Z_]+(?![a-z])", token)
    )
    if starts_value and not re.match("[A-Z][a-z]", context.text_after):
        if not context.expects_statement or not (context.starts_line or context.previous_token == "{"):
            return "An operator is missing before this.", "Put `+`, `*` or another between the two values."
        keyword = "output" if context.expected == "statement" else "result:"
        return (
            f"This needs `{keyword}` before it.",
            f"Write: {keyword} {truncate_text(context.text_after.rstrip('} '), 60)}",
        )
    if not token[0].isalpha():
        comment = r" A comment goes between backslashes: \ like this \ " if token in "/#" else ""
        return f"`{token}` cannot be used here.", "Remove it." + comment
    word = truncate_text(context.extend_span(r"[^\W\d]"))
    close_matches = get_close_matches(word.lower(), _KEYWORDS, 1, 0.65) or ["named"] * (
        word in ("as", "label", "called")
    )
    if close_matches and close_matches[0] != word:
        return f"`{word}` is not a word of the language.", f"Did you mean `{close_matches[0]}`?"
    if context.expects_statement and context.starts_line:
        return (
            f"A statement cannot start with `{word}`.",
            r"Start with `output`, or put a comment between backslashes: \ like this \ ",
        )
    return (
        f"`{word}` cannot be used here.",
        "Variables are in capitals, and function calls go in square brackets.",
    )
