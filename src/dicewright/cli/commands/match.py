"""Find the dice formulas closest to a curve: a simple one first, then the closer ones.

The distance is total variation: the most by which a formula and the target disagree on any chance.
The effort is 1 for each die and each addition, and 2 for each dropped die and for a second term.

examples:
  dicewright match 4d6kh3 --dice d4
  dicewright match 4d6kh3 --dice d4,d8 --same-range --plot chart.png
  dicewright match curve.csv --terms 1 --top 5
  dicewright match survey.csv --columns "Outcome,New chance"
  dicewright match program.txt --output 2
  dicewright match --mean 12 --sd 3
"""

import argparse

from ...design.match import DEFAULT_MAX_DICE, match
from ...render.distribution.plot import validate_plot_path, write_plot
from ...render.match import (
    NO_MATCH_MESSAGE,
    format_match_csv,
    format_match_text,
    list_plotted_outputs,
    serialize_matches,
)
from ..input_output import add_common_options, print_result, print_warning
from ..source_argument import read_source_argument
from ..terminal import get_paragraph_width

_PLOTTED_MATCH_COUNT = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("target", nargs="?", metavar="TARGET", help="table notation, an AnyDice or CSV file, or - for input")
    add("--mean", help="with --sd, aim at a bell curve")
    add("--sd", help="the bell curve's standard deviation")
    add("--dice", metavar="SET", default="standard", help="d4,d6,... (default: standard, which is d4 to d20)")
    add("--terms", metavar="N", default=2, help="the most terms, 1 or 2 (default: 2)")
    add(
        "--max-dice",
        metavar="N",
        default=DEFAULT_MAX_DICE,
        help="the most dice in a formula (default: %(default)s)",
    )
    add("--per-term", metavar="N", help="the most dice in one term")
    add(
        "--same-range", action="store_true", help="only formulas with the target's lowest and highest outcome"
    )
    add(
        "--tails",
        metavar="N|any",
        help="how far a range may pass the target's (default: a fifth of its span)",
    )
    add("--top", metavar="N", help="show the N closest, whatever their numbers of dice")
    add("--output", metavar="NAME|N", help="which output of a program to match (default: the first)")
    add("--columns", metavar="OUTCOME,WEIGHT", help="the columns of a table to read, by header or by number")
    add("--dialect", help="the roller whose table notation the target is in")
    add(
        "--plot",
        metavar="FILE",
        help=f"draw the target, the recommended formula and the closest {_PLOTTED_MATCH_COUNT}, in a .png or .svg file",
    )
    add_common_options(parser)


def run_command(args: argparse.Namespace) -> None:
    if args.plot:
        validate_plot_path(args.plot)
    matches = match(
        None if args.target is None else read_source_argument(args.target),
        args.dice,
        mean=args.mean,
        sd=args.sd,
        terms=args.terms,
        max_dice=args.max_dice,
        per_term=args.per_term,
        same_range=args.same_range,
        tails=args.tails,
        top=args.top,
        output=args.output,
        dialect=args.dialect,
        columns=args.columns,
    )
    print_result(
        args.format,
        {
            "text": lambda: format_match_text(matches, get_paragraph_width()),
            "json": lambda: serialize_matches(matches),
            "csv": lambda: format_match_csv(matches),
        },
    )
    if args.format == "csv":
        print_warning(" ".join(matches.reading))
    for note in matches.target.notes:
        print_warning(note)
    if args.format != "text" and not matches:
        print_warning(NO_MATCH_MESSAGE)
    if args.plot:
        write_plot(list_plotted_outputs(matches, _PLOTTED_MATCH_COUNT), args.plot)
