"""The odds of table notation. Several expressions are shown side by side, two also with win, tie and lose.

examples:
  dicewright 4d6kh3
  dicewright 4d6kh3 "3d6+2" --view at-least
  dicewright "2d20kh1+5 >= 15" --exact
  dicewright "Nd6+BONUS" N=3 BONUS=2
  dicewright "5d10>7" --dialect roll20

Put an expression in quotes if it has spaces or any of ! < > ( ) { } * #. For !, use single quotes.
"""

import argparse
import os
from typing import Any

from ...core.errors import DiceError
from ...notation.odds import evaluate_to_outputs
from ..input_output import print_text, print_warning
from ..main import COMMANDS
from ..notation_options import add_notation_options, read_expressions
from ..notation_options import escape_arguments as escape_arguments
from ..output_options import add_output_options, print_outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_notation_options(parser, _ExpressionsAction)
    add_output_options(parser)


def run_command(args: argparse.Namespace) -> None:
    texts, parameters = read_expressions(args)
    try:
        outputs = evaluate_to_outputs(texts, args.dialect, exact=args.exact, parameters=parameters)
    except DiceError as error:
        if error.source_line == args.expressions[0] and os.path.isfile(error.source_line):
            error.hint = "That is the name of a file. For an AnyDice program, use `dicewright run FILE`."
        raise
    if len(outputs) != 2:
        return print_outputs(outputs, args, side_by_side=True)
    from ...render.contest import format_contest, serialize_contest

    extra_json = {}
    if args.format == "json":
        extra_json["contest"] = serialize_contest(outputs[0], outputs[1], args.exact)
    print_outputs(outputs, args, side_by_side=True, extra_json=extra_json)
    if args.format != "json":
        line = format_contest(outputs[0], outputs[1], args.exact)
        if args.format == "text":
            print_text(f"\n{line}")
        else:
            print_warning(line)


class _ExpressionsAction(argparse.Action):
    """Reports a mistyped command, which arrives as an expression, before argparse rejects its options."""

    def __call__(self, parser: object, args: argparse.Namespace, texts: Any, option: object = None) -> None:
        if texts and texts[0].isalpha() and not texts[0].isupper():
            from difflib import get_close_matches

            for command in get_close_matches(texts[0].lower(), COMMANDS, 1):
                raise DiceError(f'There is no command "{texts[0]}".', f"Did you mean `dicewright {command}`?")
        args.expressions = texts
