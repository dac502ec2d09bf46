"""Find every other way to number the faces that gives each total the same odds.

examples:
  dicewright relabel 2d6
  dicewright relabel d4+d6
  dicewright relabel 2d6 --any-sizes
"""

import argparse

from ...design.relabel import relabel
from ...render.relabel import format_relabel_csv, format_relabel_text
from ..input_output import add_common_options, print_result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dice", metavar="DICE", help="a sum of plain dice, such as 2d6 or d4+d6")
    parser.add_argument("--any-sizes", action="store_true", help="let the dice have other numbers of faces")
    add_common_options(parser)


def run_command(args: argparse.Namespace) -> None:
    dice_sets = relabel(args.dice, any_sizes=args.any_sizes)
    print_result(
        args.format,
        {
            "text": lambda: format_relabel_text(dice_sets),
            "json": lambda: {"sets": dice_sets},
            "csv": lambda: format_relabel_csv(dice_sets),
        },
    )
