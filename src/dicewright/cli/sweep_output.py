"""The printing of a sweep, and of the outputs of `odds` and `run` as bands."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from ..analysis.sweep_result import Sweep
from ..api.output import Output
from ..render.analysis.bands import serialize_banded_outputs, tabulate_bands
from ..render.analysis.charts import draw_sweep
from ..render.analysis.export import format_sweep_csv, serialize_sweep
from ..render.analysis.sweep_tables import ASCII_FILLS, BLOCK_FILLS, build_sweep_tables
from ..render.distribution.plot import save_plot
from ..render.tables import format_tables
from .input_output import print_result
from .terminal import is_encodable


def print_sweep(sweep: Sweep, args: argparse.Namespace, **renderers: Callable[[], object]) -> None:
    """Print `sweep` in the format of `args`. `renderers` replace those of some formats."""
    fills = BLOCK_FILLS if is_encodable(BLOCK_FILLS) else ASCII_FILLS
    default_renderers = {
        "text": lambda: format_tables(build_sweep_tables(sweep, args.exact, fills), "text"),
        "markdown": lambda: format_tables(build_sweep_tables(sweep, args.exact), "markdown"),
        "json": lambda: serialize_sweep(sweep, args.exact),
        "csv": lambda: format_sweep_csv(sweep, args.exact),
    }
    print_result(args.format, default_renderers | renderers)


def print_banded_outputs(
    outputs: Sequence[Output], args: argparse.Namespace, extra_json: Mapping[str, object]
) -> None:
    """Print the chance of each of `args.bands` for each output."""
    table = tabulate_bands(outputs, args.bands, args.view)
    print_sweep(
        table,
        args,
        json=lambda: serialize_banded_outputs(outputs, table, args.view, args.exact) | dict(extra_json),
    )
    if args.plot:
        save_plot(partial(draw_sweep, tabulate_bands(outputs, args.bands)), args.plot)
