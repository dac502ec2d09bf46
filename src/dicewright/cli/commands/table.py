"""Build a one-roll random table: each entry gets one range of outcomes, as close as possible to its weight.

examples:
  dicewright table "goblin:30, wolf:25, dragon:5"
  dicewright table "goblin:30, wolf:25, dragon:5" --on 2d6
  dicewright table "storm:1, rain:3, sun:6" --on d66 --keep-order --format markdown
  dicewright table encounters.csv --on d100 --format html > card.html
"""

import argparse

from ...design.random_table import build_random_table
from ...render import random_table as formats
from ..input_output import add_common_options, print_result, print_warning
from ..source_argument import read_source_argument
from ..terminal import get_paragraph_width


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("entries", metavar="ENTRIES", help="names with weights, a table file, or - for input")
    add(
        "--on",
        dest="roll",
        metavar="ROLL",
        help="table notation; d66 is tens and units (default: compare the usual rolls)",
    )
    add("--keep-order", action="store_true", help="keep the entries in the order given")
    add("--columns", metavar="NAME,WEIGHT", help="the columns of a table to read, by header or by number")
    add("--dialect", metavar="NAME", help="the roller whose table notation the roll is in")
    add_common_options(parser, ("text", "markdown", "json", "csv", "html"))


def run_command(args: argparse.Namespace) -> None:
    table = build_random_table(
        read_source_argument(args.entries),
        args.roll,
        args.keep_order,
        columns=args.columns,
        dialect=args.dialect,
    )
    print_result(
        args.format,
        {
            "text": lambda: formats.format_table_text(table, get_paragraph_width()),
            "markdown": lambda: formats.format_table_markdown(table),
            "json": lambda: formats.serialize_table(table),
            "csv": lambda: formats.format_table_csv(table),
            "html": lambda: formats.format_table_card(table),
        },
    )
    if args.format == "csv":
        print_warning(" ".join([*table.reading, formats.summarize_table(table)]))
    for note in table.notes:
        print_warning(note)
