"""A sweep as a line chart, heat maps or stacked bars."""

from math import ceil, inf, isnan, nan, sqrt
from typing import Any

from ... import limits
from ...analysis.statistic import round_to_float
from ...analysis.sweep_result import Sweep, SweepCell
from ...core.distribution.ordering import is_number
from ...core.errors import DiceError, LimitError
from ..distribution.plot import COLORS, LEGEND_OPTIONS, LINE_STYLES, format_plot_label
from ..outcomes import format_outcome
from .sweep_tables import Panel, arrange_panels, describe_statistic

_MAX_TICK_COUNT = 25
_MAX_LABELED_ROWS, _MAX_LABELED_COLUMNS = 25, 14  # of a heat map with the value in each cell
_MIN_LABELED_PROBABILITY = 0.06  # a narrower segment of a bar has no room for its percentage


def draw_sweep(sweep: Sweep, axes: Any) -> Any:
    """Draw `sweep` on `axes`, which several panels replace, and return the first panel's axes."""
    panels = arrange_panels(sweep)
    if len(panels) > limits.MAX_PLOT_PANELS:
        raise LimitError(
            f"The chart needs {len(panels):,} panels; the limit is {limits.MAX_PLOT_PANELS}.",
            "Give the first parameters fewer values.",
        )
    all_axes = [axes] if len(panels) == 1 else _split_axes(axes, len(panels))
    for panel, panel_axes in zip(panels, all_axes):
        panel_axes.grid(False)
        panel_axes.set_title(format_plot_label(panel.title), fontsize=11)
        if sweep.statistic.band_names:
            _draw_stacked_bars(panel_axes, panel, sweep.statistic.band_names)
        elif panel.column_name:
            _draw_heat_map(panel_axes, panel, sweep)
        else:
            _draw_lines(panel_axes, panel, sweep)
    if not panels[0].column_name:
        series_names = sweep.statistic.band_names or panels[0].column_values
        handles = all_axes[0].containers or all_axes[0].lines
        labels = [format_plot_label(name) for name in series_names]
        all_axes[-1].legend(handles, labels, **LEGEND_OPTIONS)
    return all_axes[0]


def _split_axes(axes: Any, panel_count: int) -> list[Any]:
    figure, column_count = axes.figure, ceil(sqrt(panel_count))
    row_count = ceil(panel_count / column_count)
    grid = axes.get_subplotspec().subgridspec(row_count, column_count)
    axes.remove()
    figure.set_size_inches(6 * column_count, 4.5 * row_count)
    return [figure.add_subplot(grid[index]) for index in range(panel_count)]


def _draw_lines(axes: Any, panel: Panel, sweep: Sweep) -> None:
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    is_numeric = all(map(is_number, panel.row_values))
    positions = list(map(float, panel.row_values) if is_numeric else range(len(panel.row_values)))
    for index, cells in enumerate(zip(*panel.cells)):
        axes.plot(
            *zip(*sorted(zip(positions, map(_convert_cell, cells)))),
            color=COLORS[index % len(COLORS)],
            linestyle=LINE_STYLES[index // len(COLORS) % len(LINE_STYLES)] if is_numeric else "",
            marker="o" if len(positions) <= 60 or not is_numeric else "",
            markersize=4,
        )
    if is_numeric:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        _set_ticks(axes.xaxis, panel.row_values)
    if sweep.is_probability:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel=format_plot_label(panel.row_name), ylabel=format_plot_label(describe_statistic(sweep)))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)


def _draw_heat_map(axes: Any, panel: Panel, sweep: Sweep) -> None:
    from matplotlib.ticker import PercentFormatter

    values = [list(map(_convert_cell, row)) for row in panel.cells]
    # One scale serves every panel, so that equal colours mean equal values.
    all_values = (
        [0, 1] if sweep.is_probability else [v for v in map(_convert_cell, sweep.cells) if not isnan(v)]
    )
    image = axes.imshow(
        values,
        cmap="viridis",
        aspect="auto",
        vmin=min(all_values, default=0),
        vmax=max(all_values, default=1),
    )
    axes.figure.colorbar(image, ax=axes, format=PercentFormatter(1) if sweep.is_probability else None)
    _set_ticks(axes.xaxis, panel.column_values)
    _set_ticks(axes.yaxis, panel.row_values)
    axes.set(xlabel=format_plot_label(panel.column_name), ylabel=format_plot_label(panel.row_name))
    if len(values) <= _MAX_LABELED_ROWS and len(values[0]) <= _MAX_LABELED_COLUMNS:
        for row_index, row in enumerate(values):
            for column_index, value in enumerate(row):
                if not isnan(value):
                    label = _format_short_percentage(value) if sweep.is_probability else f"{value:.4g}"
                    color = "black" if image.norm(value) > 0.55 else "white"
                    axes.text(
                        column_index, row_index, label, ha="center", va="center", color=color, fontsize=9
                    )


def _draw_stacked_bars(axes: Any, panel: Panel, band_names: tuple[str, ...]) -> None:
    from matplotlib import colormaps
    from matplotlib.ticker import PercentFormatter

    if len(panel.cells) * len(band_names) > limits.MAX_PLOT_BAR_SEGMENTS:
        raise LimitError(
            f"The chart needs more than the limit of {limits.MAX_PLOT_BAR_SEGMENTS:,} bar segments."
        )
    starts = [0.0] * len(panel.cells)
    for index, name in enumerate(band_names):
        widths = [float(cell.value[name]) if cell and not cell.error else 0.0 for (cell,) in panel.cells]
        shade = index / max(1, len(band_names) - 1)
        bars = axes.barh(
            range(len(widths)), widths, left=starts, color=colormaps["viridis"](0.1 + 0.8 * shade)
        )
        if len(widths) <= _MAX_LABELED_ROWS:
            labels = [
                _format_short_percentage(width) if width >= _MIN_LABELED_PROBABILITY else ""
                for width in widths
            ]
            axes.bar_label(
                bars, labels, label_type="center", color="black" if shade > 0.55 else "white", fontsize=9
            )
        starts = [start + width for start, width in zip(starts, widths)]
    _set_ticks(axes.yaxis, panel.row_values)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlim=(0, 1), ylabel=format_plot_label(panel.row_name))
    axes.invert_yaxis()


def _set_ticks(axis: Any, values: Any) -> None:
    indices = range(0, len(values), ceil(len(values) / _MAX_TICK_COUNT))
    axis.set_ticks(indices, [format_plot_label(format_outcome(values[index])) for index in indices])


def _convert_cell(cell: SweepCell | None) -> float:
    if cell is None or cell.error or cell.value in (inf, -inf):
        return nan
    if not is_number(cell.value):
        raise DiceError("A chart needs a statistic whose values are numbers.")
    return round_to_float(cell.value)


def _format_short_percentage(probability: float) -> str:
    return "<1%" if 0 < probability < 0.005 else ">99%" if 0.995 <= probability < 1 else f"{probability:.0%}"
