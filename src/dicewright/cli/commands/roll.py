"""Roll dice, and show each die and what became of it.

examples:
  dicewright roll 4d6kh3 -n 6
  dicewright roll "2d20kh1+5" "2d6+3"
  dicewright roll Nd6+BONUS N=3 BONUS=2
  dicewright roll '8d10!>=9' --seed 1
"""

import argparse

from ...notation.sampler import roll_expressions
from ...render.roll import format_rolls_csv, format_rolls_text, serialize_rolls
from ..input_output import add_common_options, print_result, print_warning
from ..notation_options import add_notation_options, read_expressions
from ..notation_options import escape_arguments as escape_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_notation_options(parser)
    parser.add_argument(
        "-n", "--times", type=int, default=1, metavar="N", help="roll each expression N times"
    )
    parser.add_argument("--seed", help="any number or word; the same seed gives the same rolls")
    add_common_options(parser)


def run_command(args: argparse.Namespace) -> None:
    texts, parameters = read_expressions(args)
    rolls = roll_expressions(texts, args.times, args.dialect, seed=args.seed, parameters=parameters)
    print_result(
        args.format,
        {
            "text": lambda: format_rolls_text(rolls),
            "json": lambda: serialize_rolls(rolls),
            "csv": lambda: format_rolls_csv(rolls),
        },
    )
    for first_roll in rolls[:: args.times]:
        for note in first_roll.notes:
            print_warning(f"{first_roll.name}: {note}")
