"""Run an AnyDice program and show the odds of each output.

examples:
  dicewright run program.txt
  dicewright run program.txt N=3 BONUS=2
  dicewright run -e "output [highest 3 of 4d6]" --view at-least
  dicewright run program.txt --format csv --plot chart.png
"""

import argparse

from ...anydice.program import run_with_profile
from ...core.errors import DiceError
from ...inputs.parameters import split_assignments
from ..input_output import print_warning, read_text
from ..output_options import add_output_options, print_outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "arguments",
        nargs="*",
        metavar="FILE | NAME=VALUE",
        help="the program's file, or - for standard input; and values for its parameters",
    )
    parser.add_argument("-e", dest="text", metavar="TEXT", help="the program's source text")
    parser.add_argument("--explain", action="store_true", help="also report how each function was evaluated")
    add_output_options(parser)


def run_command(args: argparse.Namespace) -> None:
    paths, parameters = split_assignments(args.arguments)
    if len(paths) + (args.text is not None) != 1:
        raise DiceError(
            "Give one program: a file, or text after -e.", 'For example: dicewright run -e "output 3d6"'
        )
    outputs, profile_lines = run_with_profile(
        read_text(paths[0]) if paths else args.text, exact=args.exact, parameters=parameters
    )
    print_outputs(outputs, args)
    if not outputs:
        print_warning("The program has no output. Add a line such as: output 3d6")
    if args.explain:
        for line in profile_lines or [
            "The program defines no functions: every output was computed algebraically."
        ]:
            print_warning(line)
