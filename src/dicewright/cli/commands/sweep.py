"""Tabulate a statistic for every combination of parameter values.

One parameter gives a table and a line chart, two a grid and a heat map, and more a grid for each.

examples:
  dicewright sweep "count(Nd6>=5)>=K" N=1..12 K=1..6 --plot pool.png
  dicewright sweep "2d6+M" M=-1..3 --bands "miss:..6, weak:7..9, strong:10.."
  dicewright sweep Nd6kh3 Nd8kh2 N=3..6 --statistic at-least:12
  dicewright sweep program.txt N=1,3,5 --format csv
"""

import argparse
from functools import partial

from ...analysis.sweep import sweep_parameters
from ...render.analysis.charts import draw_sweep
from ...render.distribution.plot import save_plot
from ..input_output import print_warning
from ..notation_options import escape_arguments as escape_arguments
from ..output_options import parse_plot_path
from ..sweep_options import add_sweep_options, read_source_and_parameters
from ..sweep_output import print_sweep


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sweep_options(parser)
    parser.add_argument(
        "--plot", metavar="FILE", type=parse_plot_path, help="also draw a chart, in a .png or .svg file"
    )


def run_command(args: argparse.Namespace) -> None:
    source, parameters = read_source_and_parameters(args)
    statistic = "mean" if args.statistic is None else args.statistic
    sweep = sweep_parameters(
        source, parameters, statistic, args.bands, dialect=args.dialect, exact=args.exact
    )
    print_sweep(sweep, args)
    for note in sweep.notes + sweep.describe_failures():
        print_warning(note)
    if args.plot:
        save_plot(partial(draw_sweep, sweep), args.plot)
