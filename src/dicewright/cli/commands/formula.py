"""General formulas: list them, explain one, evaluate it, or derive a new one.

Variables that are left out stay symbolic. A range (n=1..10) or a list (s=4,6,8) gives a table.
`derive` takes table notation with N wherever a number can stand, and gives the chance of a
comparison or else the mean.

examples:
  dicewright formula
  dicewright formula at-least-k-successes
  dicewright formula at-least-k-successes n=3 s=6 t=5 k=2
  dicewright formula ties-coin x=1..5 y=3 s=10
  dicewright formula --format markdown     (the whole handbook)
  dicewright formula derive "3dNkh1 > 3dNkl1"
  dicewright formula derive 4dNkh3 N=20
  dicewright formula derive "count(Nd6>=5) >= K" K=2
"""

import argparse

from ...core.errors import DiceError
from ...formulas.catalogue import SECTIONS, formula
from ...formulas.derive import derive
from ...formulas.value_parser import parse_assignments
from ...render import formula as render
from ...render.handbook import format_handbook
from ..input_output import add_common_options, print_result, print_warning
from ..terminal import get_paragraph_width


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name", nargs="?", metavar="NAME", help="a formula's name, or `derive` and an expression"
    )
    parser.add_argument("values", nargs="*", metavar="VAR=VALUE", help="such as n=3, n=1..10 or s=4,6,8")
    parser.add_argument("--exact", action="store_true", help="show fractions, however long")
    parser.add_argument("--dialect", help="for derive: whose table notation to read")
    add_common_options(parser, ("text", "json", "csv", "markdown"))


def run_command(args: argparse.Namespace) -> None:

    if args.dialect and args.name != "derive":
        raise DiceError("--dialect is only for `formula derive`.")
    if args.name is None:
        return _print_catalogue(args.format)
    if args.format == "markdown":
        raise DiceError("--format markdown prints the whole handbook, so it takes no name.")
    if args.name == "derive":
        if not args.values:
            raise DiceError(
                "Give an expression to derive.", 'For example: dicewright formula derive "4dNkh3"'
            )
        values = parse_assignments(" ".join(args.values[1:]))
        if "dialect" in values:
            raise DiceError("The dialect is no variable.", "Write it as in --dialect roll20.")
        result = derive(args.values[0], args.dialect, **values)
    else:
        result = formula(args.name, **parse_assignments(" ".join(args.values)))
    print_result(
        args.format,
        {
            "text": lambda: render.format_formula_text(result, args.exact, get_paragraph_width()),
            "json": lambda: render.serialize_formula(result),
            "csv": lambda: render.format_formula_csv(result, args.exact),
        },
    )
    for note in result.notes:
        print_warning(note)


def _print_catalogue(output_format: str) -> None:

    print_result(
        output_format,
        {
            "text": lambda: render.format_catalogue_text(SECTIONS),
            "json": lambda: render.serialize_catalogue(SECTIONS),
            "csv": lambda: render.format_catalogue_csv(SECTIONS),
            "markdown": lambda: format_handbook(SECTIONS),
        },
    )
