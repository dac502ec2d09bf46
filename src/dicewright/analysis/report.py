"""The display methods and records that sweeps, tuning results and comparisons share."""

from collections.abc import Mapping
from typing import Any

from ..api import display
from ..core.errors import DiceError


class Report:
    """A result that shows itself as tables."""

    def to_markdown(self) -> str:
        """Return the tables in GitHub-flavoured Markdown."""
        return display.load_report_renderer().format_report(self, "markdown")

    def __repr__(self) -> str:
        return display.load_report_renderer().format_report(self, "text")

    def _repr_html_(self) -> str:
        return display.load_report_renderer().format_report(self, "html")


class ChartReport(Report):
    """A result that can also be drawn."""

    def plot(self, axes: Any = None) -> Any:
        """Draw a chart on the matplotlib `axes`, or on a new figure, and return the axes.

        A chart of several panels needs a new figure; the first panel's axes are returned.
        """
        return display.load_report_renderer().plot_report(self, axes)


def merge_fields(*field_groups: Mapping[str, Any]) -> dict[str, Any]:
    """Return one record with all the fields, or raise DiceError if a user's name would overwrite a field."""
    record: dict[str, Any] = {}
    for fields in field_groups:
        if shared_keys := record.keys() & fields.keys():
            raise DiceError(
                f'A record cannot have two keys "{min(shared_keys)}".', "Rename the parameter or band."
            )
        record |= fields
    return record
