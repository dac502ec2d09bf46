"""The classification of outcomes into bands."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from math import inf

from ..core.distribution.ordering import OrderedLabel, is_number
from ..core.distribution.weights import Distribution, Outcome
from ..core.errors import DiceError, truncate_repr, truncate_text
from ..core.ops.piecewise import PiecewiseFunction
from ..core.ops.pushforward import map_outcomes
from ..inputs.bands import Band


class BandClassifier:
    """Maps outcomes to `labels`, which are the distinct names of `bands`, ranked in their declared order."""

    def __init__(self, bands: Sequence[Band]) -> None:
        names = tuple(dict.fromkeys(band.name for band in bands))
        self.labels = [OrderedLabel(name, names) for name in names]
        self._bands = bands
        self._bounds = sorted({bound for band in bands for bound in (band.low, band.high)} - {inf, -inf})
        # A region is one bound, or the interval between two consecutive bounds.
        self._labels_by_region: dict[int, OrderedLabel] = {}

    def label_distribution(self, distribution: Distribution) -> Distribution:
        """Return the distribution of the labels. Raise DiceError for an outcome in no band, or in several."""
        if not distribution.is_integer:
            for outcome in distribution.weights:
                if not is_number(outcome):
                    raise DiceError(f"Bands need outcomes that are numbers; got {truncate_repr(outcome)}.")
        return map_outcomes(PiecewiseFunction(self._get_label, self._bounds), distribution)

    def _get_label(self, outcome: Outcome) -> OrderedLabel:
        region = bisect_left(self._bounds, outcome) + bisect_right(self._bounds, outcome)
        if region not in self._labels_by_region:
            self._labels_by_region[region] = self._find_label(outcome)
        return self._labels_by_region[region]

    def _find_label(self, outcome: Outcome) -> OrderedLabel:
        names = {band.name for band in self._bands if band.low <= outcome <= band.high}
        labels = [label for label in self.labels if label in names]
        if not labels:
            raise DiceError(
                f"The outcome {outcome} is possible, but is in no band.",
                'Extend a band to include it. "..6" and "10.." are open at one end.',
            )
        if len(labels) > 1:
            first_name, second_name = map(truncate_text, labels[:2])
            raise DiceError(
                f'The outcome {outcome} is in both of the bands "{first_name}" and "{second_name}".',
                "A band includes both of its ends.",
            )
        return labels[0]
