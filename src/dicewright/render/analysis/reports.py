"""The tables and charts of the Python API: `to_markdown`, `plot`, and display in a REPL or a notebook."""

from typing import Any

from ...analysis.comparison import Comparison
from ...analysis.sweep_result import Sweep
from ...analysis.tuning import Candidates
from ...api.output import Output
from ..distribution.plot import create_pyplot_axes, draw_outputs
from ..distribution.text import build_comparison_table
from ..tables import format_tables
from .candidates import build_candidates_table
from .charts import draw_sweep
from .sweep_tables import build_sweep_tables


def format_report(report: Any, output_format: str) -> str:
    """Return a die, Comparison, Sweep or Candidates as "text", "markdown" or "html"."""
    if isinstance(report, Sweep):
        return format_tables(build_sweep_tables(report), output_format, report.describe_failures())
    if isinstance(report, Candidates):
        return format_tables([build_candidates_table(report)], output_format)
    return format_tables([build_comparison_table(_get_outputs(report))], output_format)


def plot_report(report: Any, axes: Any) -> Any:
    """Draw a die, Comparison or Sweep on `axes`, or on a new pyplot figure, and return the axes."""
    axes = create_pyplot_axes() if axes is None else axes
    return draw_sweep(report, axes) if isinstance(report, Sweep) else draw_outputs(_get_outputs(report), axes)


def _get_outputs(report: Any) -> list[Output]:
    return report.outputs if isinstance(report, Comparison) else [Output("chance", report)]
