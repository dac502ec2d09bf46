"""The methods that present a die: as bands, samples, records, Markdown and a chart."""

from bisect import bisect_right
from typing import TYPE_CHECKING, Any, Self

from .. import limits
from ..core.distribution.weights import Outcome
from ..core.errors import DiceError, LimitError
from ..core.ops.validation import validate_integer
from . import display
from .die_base import DieBase

if TYPE_CHECKING:
    from ..inputs.bands import BandsArgument


class DieReporting(DieBase):
    """The part of `Die` that presents it. What these methods need is imported late, for start-up time."""

    __slots__ = ()

    def label_bands(self, bands: BandsArgument) -> Self:
        """Return the die of the names of `bands`, such as "miss:..6, weak:7..9, strong:10..".

        The names rank in their declared order. Every possible outcome must be in exactly one band.
        """
        from ..inputs.bands import parse_bands
        from .bands import BandClassifier

        return self.from_operation(BandClassifier(parse_bands(bands)).label_distribution, self)

    def sample_outcomes(self, count: int, seed: int | str | None = None) -> list[Outcome]:
        """Return `count` random rolls of this die. They are the same every time for one `seed`."""
        from random import Random

        if (count := validate_integer(count, "The number of samples")) > limits.MAX_SAMPLE_COUNT:
            raise LimitError(f"The limit for `count` is {limits.MAX_SAMPLE_COUNT:,} samples.")
        if not isinstance(seed, str | None):
            seed = validate_integer(seed, "A `seed` that is not a string", None)
        outcomes, cumulative_weights = self.distribution.get_cumulative_weights()
        if not outcomes:
            raise DiceError("A die with no outcomes cannot be rolled.")
        draw_integer, total = Random(seed).randrange, cumulative_weights[-1]
        return [outcomes[bisect_right(cumulative_weights, draw_integer(total)) - 1] for _ in range(count)]

    def to_records(self) -> list[dict[str, Any]]:
        """Return a dict of "outcome" and "probability" for each outcome, as `pandas.DataFrame` takes them.

        A probability is a Fraction. For a rounded die it is a float, and the rows are those of `floats`.
        """
        pairs = self.items() if self.distribution.support is None else self.floats().items()
        return [{"outcome": outcome, "probability": probability} for outcome, probability in pairs]

    def to_markdown(self) -> str:
        """Return a table of the summary statistics and each outcome's chance, in GitHub-flavoured Markdown."""
        return display.load_report_renderer().format_report(self, "markdown")

    def plot(self, axes: Any = None) -> Any:
        """Draw each outcome's chance on the matplotlib `axes`, or on a new figure, and return the axes."""
        return display.load_report_renderer().plot_report(self, axes)
