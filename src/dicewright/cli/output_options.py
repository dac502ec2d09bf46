"""The output options and printing that `run` and `odds` share."""

import argparse
from collections.abc import Mapping, Sequence

from ..api.output import Output
from ..render.distribution import export, text
from ..render.distribution.precision import refine_output, refine_summary
from ..render.distribution.views import VIEWS
from ..render.tables import format_text_table
from .input_output import add_common_options, print_result, print_warning
from .terminal import get_terminal_width, is_encodable


def add_output_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--view", choices=VIEWS, default="normal", help="which chances to show")
    parser.add_argument(
        "--bands", help='the chances of named ranges, as in "miss:..6, weak:7..9, strong:10.."'
    )
    parser.add_argument("--exact", action="store_true", help="show fractions, and never round")
    parser.add_argument(
        "--plot", metavar="FILE", type=parse_plot_path, help="also draw a chart, in a .png or .svg file"
    )
    add_common_options(parser)


def parse_plot_path(path: str) -> str:
    """The argparse `type` of --plot: return `path`, or raise DiceError if no chart can be saved there."""
    from ..render.distribution.plot import validate_plot_path

    validate_plot_path(path)
    return path


def print_outputs(
    outputs: Sequence[Output],
    args: argparse.Namespace,
    *,
    side_by_side: bool = False,
    extra_json: Mapping[str, object] | None = None,
) -> None:
    """Print `outputs` in the format and view of `args`, then their notes, then write any plot.

    `side_by_side` prefers one table to a bar chart per output. `extra_json` adds keys to the JSON document.
    """
    if args.bands is not None and outputs:
        from .sweep_output import print_banded_outputs

        print_banded_outputs(outputs, args, extra_json or {})
        _print_notes(outputs, args.exact)
        return
    view, exact = args.view, args.exact
    is_binned = (
        args.format == "text"
        and view != "summary"
        and any(text.is_binned(output.die.distribution, exact) for output in outputs)
    )
    is_export = args.format == "json" or (args.format == "csv" and view != "summary")
    if is_export or (exact and view != "summary"):
        export.check_export_size(outputs, exact)
    if is_export:
        outputs = list(map(refine_output, outputs))  # here, so that any note is printed
    elif view == "summary":
        outputs = list(map(refine_summary, outputs))
    else:
        outputs = [refine_output(output, text.MAX_ROW_COUNT) for output in outputs]
    print_result(
        args.format,
        {
            "text": lambda: _format_text(outputs, view, exact, side_by_side and not is_binned),
            "json": lambda: {**export.serialize_outputs(outputs, view, exact), **(extra_json or {})},
            "csv": lambda: export.format_outputs_csv(outputs, view, exact),
        },
    )
    if is_binned:
        print_warning(
            f"Beyond {text.MAX_ROW_COUNT:,} outcomes, neighbours share a row. --format csv lists each one."
        )
    _print_notes(outputs, exact)
    if args.plot:
        from ..render.distribution.plot import write_plot

        write_plot(outputs, args.plot, view)


def _print_notes(outputs: Sequence[Output], exact: bool) -> None:
    for output in outputs:
        for note in output.notes:
            print_warning(f"{output.name}: {note}")
        if output.die.error and (exact or not output.die.distribution.is_unbounded):
            print_warning(
                f"{output.name}: The odds are rounded, by less than {2 * output.die.error:.0e} in all."
            )


def _format_text(outputs: Sequence[Output], view: str, exact: bool, side_by_side: bool) -> str:
    if side_by_side and len(outputs) > 1 and view != "summary":
        return format_text_table(text.build_comparison_table(outputs, view, exact))
    bar_character = "█" if is_encodable("█") else "#"
    return text.format_bar_charts(outputs, view, exact, get_terminal_width(), bar_character)
