"""The arguments that `sweep` and `tune` share."""

import argparse

from ..analysis.sources import SourceArgument
from ..core.errors import DiceError, truncate_text
from ..inputs.parameters import split_assignments
from ..inputs.source_kind import is_program
from .input_output import add_common_options
from .notation_options import unescape_argument
from .source_argument import read_source_argument


def add_sweep_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "arguments",
        nargs="+",
        type=unescape_argument,
        metavar="SOURCE | NAME=VALUES",
        help="table notation, an AnyDice file or - for standard input; and values such as N=1..12 or K=1,3,5",
    )
    add("--statistic", help="mean, sd, median, min, max, at-least:T, at-most:T or exactly:T")
    add("--bands", help='named ranges of outcomes, as in "miss:..6, weak:7..9, strong:10.."')
    add("--dialect", metavar="NAME", help="the roller whose table notation the source is in")
    add("--exact", action="store_true", help="show fractions, and never round")
    add_common_options(parser, ("text", "json", "csv", "markdown"))


def read_source_and_parameters(args: argparse.Namespace) -> tuple[SourceArgument, dict[str, str]]:
    """Return one program or a list of expressions, and the text of each parameter's values."""
    arguments, parameters = split_assignments(args.arguments)
    if not arguments:
        raise DiceError("Give a source: table notation or an AnyDice file.", 'For example: "Nd6>=10" N=1..6')
    for argument in arguments[1:]:
        name, _, values = argument.partition("=")
        if name.isalpha() and values:
            raise DiceError(
                f'A parameter name is in upper case; got "{truncate_text(name)}".',
                f"Write {truncate_text(name.upper())}.",
            )
    texts = list(map(read_source_argument, arguments))
    if not any(map(is_program, texts)):
        return [line for text in texts for line in text.splitlines() if line.strip()] or "", parameters
    if len(texts) > 1:
        raise DiceError("An AnyDice program must be the only source.", "Give it several outputs instead.")
    return texts[0], parameters
