"""The layout of a sweep in panels, and each panel as a table."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, batched, pairwise
from math import inf, prod
from typing import Any, NamedTuple

from ...analysis.sweep_result import Sweep, SweepCell, format_parameters
from ...core.distribution.statistics import convert_to_float
from ..distribution.text import format_decimal
from ..distribution.views import format_percentage
from ..iteration import iterate_in_budget
from ..outcomes import format_outcome
from ..tables import TextTable

BLOCK_FILLS = "█▒░▓"
ASCII_FILLS = "#=.+"
_BAR_WIDTH = 30


class Panel(NamedTuple):
    """One table or chart: `cells[row][column]`, None where an output does not exist.

    `column_name` is "" if the columns are outputs. With bands there is one column.
    """

    title: str
    row_name: str
    row_values: Sequence[Any]
    column_name: str
    column_values: Sequence[Any]
    cells: Sequence[Sequence[SweepCell | None]]


def arrange_panels(sweep: Sweep) -> list[Panel]:
    """Return the panels of `sweep`. The last parameters that vary are the axes; each title fixes the others."""
    names = [name for name, values in sweep.parameters.items() if len(values) > 1]
    has_bands = bool(sweep.statistic.band_names)
    output_names, output_cells = zip(*sweep.group_by_output())
    heading = "" if sweep.statistic.name == "exactly" else describe_statistic(sweep)
    if not names:
        title = _join_title(heading, format_parameters(sweep.cells[0].parameters))
        return [Panel(title, "", output_names, "", [heading], output_cells)]
    if len(names) == 1 and not has_bands:
        fixed = {name: values[0] for name, values in sweep.parameters.items() if name not in names}
        title = _join_title(heading, format_parameters(fixed))
        return [
            Panel(title, names[0], sweep.parameters[names[0]], "", output_names, list(zip(*output_cells)))
        ]
    axis_names = names[-1:] if has_bands else names[-2:]
    row_name, column_name, *_ = *axis_names, ""
    column_values = sweep.parameters[column_name] if column_name else [""]
    cell_count = prod(len(sweep.parameters[name]) for name in axis_names)
    panels = []
    for output_name, cells in zip(output_names, output_cells):
        for panel_cells in batched(cells, cell_count, strict=True):
            if first_cell := next(filter(None, panel_cells), None):
                fixed = {
                    name: value for name, value in first_cell.parameters.items() if name not in axis_names
                }
                title = _join_title(output_name, heading, format_parameters(fixed))
                rows = list(batched(panel_cells, len(column_values), strict=True))
                panels.append(
                    Panel(title, row_name, sweep.parameters[row_name], column_name, column_values, rows)
                )
    return panels


def describe_statistic(sweep: Sweep) -> str:
    """Return what a cell's value is: "mean", "chance" or "chance of at least 15"."""
    name, _, threshold = sweep.statistic.name.partition(":")
    if sweep.statistic.is_probability:
        return f"chance of {name.replace('-', ' ')} {threshold}".rstrip()
    return "chance" if sweep.is_probability else name


def build_sweep_tables(sweep: Sweep, exact: bool = False, fills: str = "") -> Iterator[TextTable]:
    """Yield a table for each panel. With `fills`, a row of bands ends in a stacked bar of those characters."""
    if sweep.statistic.name != "exactly":
        fills = ""  # cumulative probabilities do not stack
    for panel in arrange_panels(sweep):
        labels = list(map(format_outcome, panel.row_values))
        if band_names := sweep.statistic.band_names:
            marks = [f"{fills[index % len(fills)]} " if fills else "" for index in range(len(band_names))]
            header = [panel.row_name, *map(str.__add__, marks, band_names), *([""] if fills else [])]
            rows = [
                _format_band_row(cell, len(band_names), exact, fills)
                for (cell,) in iterate_in_budget(panel.cells)
            ]
        else:
            corner = f"{panel.row_name} \\ {panel.column_name}" if panel.column_name else panel.row_name
            header = [corner, *map(format_outcome, panel.column_values)]
            rows = [
                [format_cell(cell, sweep.is_probability, exact) for cell in row]
                for row in iterate_in_budget(panel.cells)
            ]
        yield TextTable(
            panel.title, header, [[label, *row] for label, row in zip(labels, rows)], int(not panel.row_name)
        )


def format_cell(cell: SweepCell | None, is_probability: bool, exact: bool = False) -> str:
    """Return the value of `cell` for a table or a heat map."""
    if cell is None or cell.error:
        return "error" if cell else ""
    return format_value(cell.value, is_probability, exact)


def format_value(value: Any, is_probability: bool, exact: bool = False) -> str:
    """Return a statistic as a percentage, a decimal, or with `exact` a fraction if it is one."""
    if exact and isinstance(value, Fraction):
        return str(value)
    if is_probability:
        return format_percentage(value, isinstance(value, Fraction) and value == 1)
    if isinstance(value, Fraction | float):
        return "unbounded" if value in (inf, -inf) else format_decimal(convert_to_float(Fraction(value)))
    return format_outcome(value)


def _format_band_row(cell: SweepCell | None, band_count: int, exact: bool, fills: str) -> list[str]:
    if cell is None or cell.error:
        return [format_cell(cell, True)] * band_count + [""] * bool(fills)
    row = [format_value(probability, True, exact) for probability in cell.value.values()]
    if fills:
        edges = [
            round(_BAR_WIDTH * total) for total in accumulate(map(float, cell.value.values()), initial=0.0)
        ]
        row.append(
            "".join(
                fills[index % len(fills)] * (stop - start)
                for index, (start, stop) in enumerate(pairwise(edges))
            )
        )
    return row


def _join_title(*parts: str) -> str:
    return ", ".join(filter(None, parts))
