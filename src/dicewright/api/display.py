"""The renderer interfaces of the API. The package injects them, since `render` is a higher layer."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:  # the package imports this module at start-up
    from .die_base import DieBase


class Renderer(Protocol):
    def format_repr(self, die: DieBase) -> str: ...

    def format_text(self, die: DieBase) -> str: ...

    def format_html(self, die: DieBase) -> str: ...


class ReportRenderer(Protocol):
    """Shows a die, a comparison, a sweep or the result of a search."""

    def format_report(self, report: object, output_format: str) -> str: ...

    def plot_report(self, report: object, axes: Any) -> Any: ...


# Functions, so that each renderer is imported only when it is first used.
load_die_renderer: Callable[[], Renderer]
load_report_renderer: Callable[[], ReportRenderer]
