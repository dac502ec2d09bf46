"""Outputs as one chart in a PNG or SVG file."""

import warnings
from collections.abc import Callable, Sequence
from math import nan
from pathlib import Path
from typing import Any

from ...api.output import Output
from ...core.errors import DiceError
from ..escaping import escape_for_terminal
from ..outcomes import format_outcome
from .precision import refine_summary
from .views import compute_probabilities, compute_summary

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLORS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"
LINE_STYLES = "-", "--", ":", "-."
LEGEND_OPTIONS = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False, "fontsize": 8}
_MAX_LEGEND_ENTRIES = len(COLORS) * len(LINE_STYLES)
_FIGURE_INCHES = 9, 5
_AXIS_LABELS = {"normal": "Chance", "at-least": "Chance of at least", "at-most": "Chance of at most"}


def validate_plot_path(path: str) -> None:
    """Raise DiceError, before any calculation, if `path` has the wrong suffix or matplotlib is missing."""
    if Path(path).suffix.lower() not in (".png", ".svg"):
        raise DiceError(f'The chart "{path}" needs a name that ends in .png or .svg.')
    _require_matplotlib()


def _require_matplotlib() -> None:
    from importlib.util import find_spec

    if not find_spec("matplotlib"):
        raise DiceError("Charts need matplotlib.", "Install it with: pip install matplotlib")


def write_plot(outputs: Sequence[Output], path: str, view: str = "normal") -> None:
    """Save a chart of `outputs` at `path`."""
    save_plot(lambda axes: draw_outputs(outputs, axes, view), path)


def save_plot(draw: Callable[[Any], object], path: str) -> None:
    """Call `draw` with the axes of a new figure, and save the figure at `path`."""
    validate_plot_path(path)
    from matplotlib.figure import Figure

    figure = Figure(figsize=_FIGURE_INCHES, dpi=120, layout="constrained")
    try:
        draw(figure.subplots())
        with warnings.catch_warnings(action="ignore"):  # warnings about glyphs that the font lacks
            figure.savefig(path)
    except OverflowError:
        raise DiceError("These outcomes are too large to chart.") from None
    except OSError as error:
        raise DiceError(f'"{path}" cannot be written: {error.strerror}.') from None


def create_pyplot_axes() -> Any:
    """Return the axes of a new pyplot figure, which a notebook or `pyplot.show()` displays."""
    _require_matplotlib()
    from matplotlib import pyplot

    return pyplot.subplots(figsize=_FIGURE_INCHES, layout="constrained")[1]


def draw_outputs(outputs: Sequence[Output], axes: Any, view: str = "normal") -> Any:
    """Draw a curve for each of `outputs`, or its mean and spread in the summary view, and return `axes`."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    nonempty_outputs = [output for output in outputs if output.die.distribution.total]
    if view == "summary":
        _draw_summaries(axes, list(map(refine_summary, nonempty_outputs)))
    else:
        _draw_curves(axes, nonempty_outputs, view)
    return axes


def _draw_curves(axes: Any, outputs: Sequence[Output], view: str) -> None:
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    lines = []
    has_numbers = all(output.die.distribution.is_numeric for output in outputs)
    for index, output in enumerate(outputs):
        distribution = output.die.distribution
        probabilities = compute_probabilities(distribution, view)
        if distribution.support is not None:
            point_probabilities = compute_probabilities(distribution)
            threshold = max(point_probabilities.values()) / 10_000
            probabilities = {
                outcome: probability
                for outcome, probability in probabilities.items()
                if point_probabilities[outcome] >= threshold
            }
        lines += axes.plot(
            [
                float(outcome) if has_numbers else format_plot_label(format_outcome(outcome))
                for outcome in probabilities
            ],
            list(probabilities.values()),
            color=COLORS[index % len(COLORS)],
            linestyle=LINE_STYLES[index // len(COLORS) % len(LINE_STYLES)],
            marker="o" if len(probabilities) <= 60 else "",
            markersize=4,
        )
    axes.set(xlabel="Outcome", ylabel=_AXIS_LABELS[view], ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    if lines:
        names = [format_plot_label(output.name) for output in outputs[:_MAX_LEGEND_ENTRIES]]
        axes.legend(lines[:_MAX_LEGEND_ENTRIES], names, **LEGEND_OPTIONS)


def _draw_summaries(axes: Any, outputs: Sequence[Output]) -> None:
    summaries = [compute_summary(output.die.distribution) for output in outputs]
    row_indices = range(len(outputs))
    means = [nan if summary.mean is None else float(summary.mean) for summary in summaries]
    axes.errorbar(
        means,
        row_indices,
        xerr=[summary.sd or 0 for summary in summaries],
        fmt="o",
        color=COLORS[0],
        capsize=4,
    )
    axes.set_yticks(row_indices, [format_plot_label(output.name) for output in outputs])
    axes.set_xlabel("Mean, and one standard deviation to each side")
    axes.invert_yaxis()


def format_plot_label(name: str) -> str:
    # matplotlib reads text between dollar signs as mathematics.
    return escape_for_terminal(name)[:48].replace("$", r"\$")
