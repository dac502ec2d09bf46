"""The arguments that `odds` and `roll` share."""

import argparse
import re

from ..core.errors import DiceError
from ..inputs.parameters import split_assignments
from ..notation.dialects import DIALECTS
from .input_output import read_text

_NEGATIVE_EXPRESSION = r"-(?:[({A-Z_]|d[%f({0-9A-Z_]|[a-z]+\()"


def escape_arguments(arguments: list[str]) -> list[str]:
    """Return `arguments` with a space before each expression such as `-d6`, which argparse takes for an option."""
    return [
        f" {argument}" if argument[:1] == "-" and re.match(_NEGATIVE_EXPRESSION, argument) else argument
        for argument in arguments
    ]


def unescape_argument(argument: str) -> str:
    """The argparse `type` of an expression: undo `escape_arguments`."""
    return argument[1:] if argument.startswith(" -") else argument


def add_notation_options(
    parser: argparse.ArgumentParser, action: type[argparse.Action] | str = "store"
) -> None:
    parser.add_argument(
        "expressions",
        nargs="+",
        action=action,
        type=unescape_argument,
        metavar="EXPRESSION",
        help='such as 4d6kh3; "-" reads one per line from standard input; NAME=VALUE sets a parameter',
    )
    parser.add_argument(
        "--dialect", metavar="NAME", help=f"read the text as one roller does: {', '.join(DIALECTS)}"
    )


def read_expressions(args: argparse.Namespace) -> tuple[list[str], dict[str, str]]:
    """Return the expressions of the command line, with "-" expanded, and the value of each parameter."""
    arguments, parameters = split_assignments(args.expressions)
    if not arguments:
        raise DiceError(
            "There is no expression, only parameters.", 'As in `dicewright "Nd6+BONUS" N=3 BONUS=2`.'
        )
    texts = []
    for argument in arguments:
        if argument == "-":
            texts += [line for line in read_text(argument).splitlines() if line.strip()] or [""]
        else:
            texts.append(argument)
    return texts, parameters
