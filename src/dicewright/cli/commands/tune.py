"""Search parameters, the cut points of bands, or both, for the closest to a target.

Every combination is tried, and ties go to fewer dice. The distance is total variation.

examples:
  dicewright tune "count(Nd6>=T)>=K" N=1..10 T=2..6 K=1..5 --target 65%
  dicewright tune 3d6 --target "miss:30%, weak:45%, strong:25%"
  dicewright tune "2dS+M" S=4,6,8 M=-2..3 --bands "miss:..6, weak:7..9, strong:10.." --target strong:25%
  dicewright tune "NdS+M" N=1..4 S=4,6,8 M=0..3 --statistic mean --target 12
"""

import argparse

from ...analysis.tuning import DEFAULT_CANDIDATE_COUNT, tune_parameters
from ...render.analysis.candidates import build_candidates_table, format_candidates_csv, serialize_candidates
from ...render.tables import format_markdown_table, format_text_table
from ..input_output import print_result, print_warning
from ..notation_options import escape_arguments as escape_arguments
from ..sweep_options import add_sweep_options, read_source_and_parameters


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--target",
        required=True,
        help="a chance of success, a chance for each band, or the value of --statistic",
    )
    add(
        "--top",
        metavar="N",
        default=DEFAULT_CANDIDATE_COUNT,
        help="show the N closest (default: %(default)s)",
    )
    add_sweep_options(parser)


def run_command(args: argparse.Namespace) -> None:
    source, parameters = read_source_and_parameters(args)
    exact = args.exact
    candidates = tune_parameters(
        source,
        parameters,
        args.target,
        args.bands,
        statistic=args.statistic,
        top=args.top,
        dialect=args.dialect,
        exact=exact,
    )
    print_result(
        args.format,
        {
            "text": lambda: format_text_table(build_candidates_table(candidates, exact)),
            "markdown": lambda: format_markdown_table(build_candidates_table(candidates, exact)),
            "json": lambda: serialize_candidates(candidates, exact),
            "csv": lambda: format_candidates_csv(candidates, exact),
        },
    )
    for note in candidates.notes:
        print_warning(note)
