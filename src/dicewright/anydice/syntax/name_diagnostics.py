"""Error messages for unset variables and undefined functions. Imported only when an error occurs."""

import re
from difflib import get_close_matches
from itertools import pairwise

from ...core.errors import DiceError
from .diagnostics import BUILTIN_SYNONYMS, DisplayNames, collect_distinctive_words, list_usages
from .lexer import ProgramSource
from .nodes import ARGUMENT_PLACEHOLDER, Call, Expression, OperatorChain, format_signature
from .traversal import list_subexpressions


def create_unset_variable_error(source: ProgramSource, token_index: int) -> DiceError:
    name, tokens = source.tokens[token_index], source.tokens
    assigned_names = {
        token for token, next_token in pairwise(tokens) if next_token in (":", "over") and token.isupper()
    }
    hint = f"Assign it first, as in `{name}: 3`, or give it as a parameter, as in {name}=3."
    if name == "D" and tokens[token_index + 1].isdigit():
        hint = "Dice are written with a lower-case `d`."
    elif name in assigned_names:
        hint = "No assignment to it runs before this point. A function's assignments end when it returns."
    elif close_matches := get_close_matches(name, assigned_names, 1):
        hint = f"Did you mean {close_matches[0]}?"
    return source.locate_error(DiceError(f"The variable {name} has no value.", hint), token_index)


def create_undefined_function_error(
    source: ProgramSource, call: Call, builtin_names: DisplayNames, defined_names: DisplayNames
) -> DiceError:
    display_names = {**builtin_names, **defined_names}
    builtin_words = collect_distinctive_words(builtin_names)
    start, _ = source.get_span(call.token_index)
    written_words = re.findall("[A-Za-z]+", source.text[start : start + 200].partition("]")[0])
    words = [BUILTIN_SYNONYMS.get(word, word) for word in call.signature]
    names_by_text = {" ".join(signature): name for signature, name in display_names.items()}
    candidates = [
        name
        for signature, name in display_names.items()
        if set(signature) - {ARGUMENT_PLACEHOLDER} == set(words) - {ARGUMENT_PLACEHOLDER}
    ]
    if tuple(words) in display_names:
        candidates = [display_names[tuple(words)]]
    upper_case_words = [
        word for word in written_words if not word.islower() and word.lower() in builtin_words
    ]
    if upper_case_words:
        hint = f"Function words are in lower case: write `{upper_case_words[0].lower()}`."
    elif set(words) <= {ARGUMENT_PLACEHOLDER} and not candidates:
        hint = "Square brackets call a function. To group a sum, use round ones: (1d6 + 2)."
    elif _is_defined_later(source, call):
        hint = "A function must be defined above the line that first calls it."
    elif candidates and any(map(_has_adjacent_dice, call.arguments)):
        hint = f"Two dice side by side read as one roll: d6 d8 is (d6)d8. Put each in brackets, for {candidates[0]}."
    elif known_words := [
        word for word in words if word in builtin_words and not (defined_names or candidates)
    ]:
        hint = f"Did you mean {list_usages(known_words[0], builtin_names)}?"
    elif close_matches := candidates or [
        names_by_text[text] for text in get_close_matches(" ".join(words), names_by_text, 2)
    ]:
        hint = f"Did you mean {' or '.join(close_matches[:2])}?"
    else:
        hint = "Define it first, with `function: ... { ... }`."
    end = start + len(source.text[start : start + 200].partition("]")[0]) + 1
    return DiceError(f"There is no function {format_signature(call.signature)}.", hint).set_location(
        source.text, start, end
    )


def _has_adjacent_dice(argument: Expression) -> bool:
    """Return whether `argument` looks like two arguments parsed as one, as in `d6 d8`."""
    return any(
        type(node) is OperatorChain
        and node.steps[-1][0] == "d"
        and (len(node.steps) > 1 or type(node.first) is not int)
        for node in list_subexpressions(argument)
    )


def _is_defined_later(source: ProgramSource, call: Call) -> bool:
    pattern = r"\s*".join(
        r"[A-Z_]+(\s*:\s*[nsd?])?" if word == ARGUMENT_PLACEHOLDER else word for word in call.signature[:12]
    )
    return bool(re.search(rf"function\s*:\s*{pattern}\s*{{", source.text))
