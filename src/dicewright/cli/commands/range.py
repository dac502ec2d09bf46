"""List the dice whose lowest outcome is M and whose highest is N.

examples:
  dicewright range 3 18
  dicewright range 1 100 --dice standard --limit 10
  dicewright range -5 5 --dice d4,d6,d8
  dicewright range 3 18 --keep --mean 12.2 --sd 2.85
"""

import argparse

from ...design.ranges import DEFAULT_MAX_DROPPED, dice_for_range
from ...render.range import (
    ASCII_LEVELS,
    UNICODE_LEVELS,
    format_range_csv,
    format_range_text,
    serialize_range,
    summarize_range,
)
from ..input_output import add_common_options, print_result, print_warning
from ..terminal import is_encodable

_DEFAULT_TEXT_LIMIT = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("low", metavar="M", help="the lowest outcome")
    parser.add_argument("high", metavar="N", help="the highest outcome")
    parser.add_argument("--dice", metavar="SET", help="mix these dice: d4,d6,... or standard (d4 to d20)")
    parser.add_argument("--keep", action="store_true", help="add keep-highest and keep-lowest forms")
    parser.add_argument(
        "--drop", metavar="N", help=f"the most dice that those forms drop (default: {DEFAULT_MAX_DROPPED})"
    )
    parser.add_argument("--mean", help="put the formulas closest to this mean first")
    parser.add_argument("--sd", help="put the formulas closest to this standard deviation first")
    parser.add_argument(
        "--limit",
        metavar="N",
        help=f"the most to list (default: all, or {_DEFAULT_TEXT_LIMIT} of mixed or keep forms as text)",
    )
    add_common_options(parser)


def run_command(args: argparse.Namespace) -> None:
    limit = args.limit
    if limit is None and args.format == "text" and (args.dice or args.keep or args.drop):
        limit = _DEFAULT_TEXT_LIMIT
    formulas = dice_for_range(
        args.low,
        args.high,
        args.dice,
        keep=args.keep,
        drop=args.drop,
        mean=args.mean,
        sd=args.sd,
        limit=limit,
    )
    print_result(
        args.format,
        {
            "text": lambda: format_range_text(
                formulas, UNICODE_LEVELS if is_encodable(UNICODE_LEVELS) else ASCII_LEVELS
            ),
            "json": lambda: serialize_range(formulas),
            "csv": lambda: format_range_csv(formulas),
        },
    )
    if args.format != "text" and not formulas.total:
        print_warning(summarize_range(formulas))
    if args.limit is None and len(formulas) < formulas.total:
        print_warning(f"{formulas.total - len(formulas):,} more are not listed. --limit sets how many are.")
    for note in formulas.notes:
        print_warning(note)
