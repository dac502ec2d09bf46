"""The total variation distance of many curves from one target, each at its best offset.

A curve is an array of the probabilities of consecutive outcomes. All pruning is by proved lower bounds on
the distance, so no curve that can come within the requested distance is omitted.
"""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..core.budget import get_current_budget
from .term_distributions import FloatArray

type IndexArray = NDArray[np.intp]

TOLERANCE = 1e-9  # far above the rounding error of floats and the tails that are trimmed from the target
_FREQUENCY_COUNT = 16
_BATCH_SIZE = 1 << 16  # probabilities in one array operation
_MAX_SPARSE_OUTCOMES = 500
_TIE_PENALTY = 1e-13  # for each unit between a curve's mean and the target's, to break ties between offsets


class OffsetFitter:
    """A target with `probabilities` for the outcomes 0, 1, 2 ..., and its statistics that the bounds use."""

    def __init__(self, probabilities: Sequence[float]) -> None:
        self.probabilities = np.array(probabilities)
        outcomes = np.arange(len(probabilities))
        self.mean = float(self.probabilities @ outcomes)
        sd = float(np.sqrt(self.probabilities @ (outcomes - self.mean) ** 2))
        # Curves differ most at wavelengths near their own width. Those come first, as they prune most.
        min_frequency = min(0.4 / max(sd, 0.1), 0.5)
        frequencies = np.geomspace(min_frequency, min(np.pi, 25 * min_frequency), _FREQUENCY_COUNT)
        self.frequencies = frequencies[(5 + 7 * np.arange(_FREQUENCY_COUNT)) % _FREQUENCY_COUNT]
        self.amplitudes = self.compute_amplitudes(self.probabilities[None])[:, 0]
        self._windows = np.empty((0, 0))  # each run of the zero-padded probabilities; widened on demand
        self._cumulative = self.probabilities.cumsum()
        self._span_bounds: list[float] = []  # by span; extended on demand
        self._descending_probabilities = np.sort(self.probabilities)[::-1]
        self._support = support = np.flatnonzero(self.probabilities)
        # _min_spans[k] is the least distance from any possible outcome to the k-th one after it.
        self._min_spans = np.array(
            [(support[k:] - support[: len(support) - k]).min() for k in range(len(support))]
        )
        self._shift_distance = _compute_shift_distances(self.probabilities[None])[0]
        self._is_sparse = self._shift_distance > 0.5 and len(support) <= _MAX_SPARSE_OUTCOMES

    def compute_amplitudes(self, curves: FloatArray) -> FloatArray:
        """Return the modulus of the characteristic function of `curves`, indexed by [frequency, curve].

        It is invariant under an offset and multiplicative over a sum. Curves whose amplitudes differ by 2d
        at any frequency are at least d apart.
        """
        angles = np.outer(self.frequencies, np.arange(curves.shape[1]))
        amplitudes: FloatArray = np.hypot(np.cos(angles) @ curves.T, np.sin(angles) @ curves.T)
        return amplitudes

    def bound_distances_by_span(self, spans: IndexArray) -> FloatArray:
        """Return a lower bound on the distance of a curve of each of `spans`: the target's probability outside it."""
        cumulative, last_index = np.concatenate([[0], self._cumulative]), len(self.probabilities) - 1
        spans = np.minimum(spans, last_index)
        for span in range(len(self._span_bounds), int(spans.max(initial=0)) + 1):
            self._span_bounds.append(1 - (cumulative[span + 1 :] - cumulative[: -span - 1]).max())
        return np.array(self._span_bounds)[spans]

    def measure_distances(self, curves: FloatArray, offsets: IndexArray) -> FloatArray:
        """Return the distance of each of `curves` from the target, with its lowest outcome at its offset."""
        width = curves.shape[1]
        if self._windows.shape[1] < width:
            self._windows = sliding_window_view(np.pad(self.probabilities, 2 * width), 2 * width)
        rows = np.clip(offsets + self._windows.shape[1], 0, len(self._windows) - 1)
        distances: FloatArray = 1 - np.minimum(curves, self._windows[rows, :width]).sum(axis=1)
        return distances

    def fit_offsets(
        self, curves: FloatArray, min_offsets: IndexArray, max_offsets: IndexArray, max_distance: float
    ) -> tuple[FloatArray, IndexArray]:
        """Return each curve's least distance over its offsets from `min_offsets` to `max_offsets`, and that offset.

        An offset is the curve's lowest outcome. A distance above `max_distance` is returned as infinity.
        """
        distances, best_offsets = np.full(len(curves), np.inf), min_offsets.copy()
        min_offsets, max_offsets = self._narrow_offsets(
            curves, min_offsets, max_offsets, max_distance + TOLERANCE
        )
        rows = np.flatnonzero(min_offsets <= max_offsets)
        lower_bounds = np.full(len(curves), np.inf)
        lower_bounds[rows] = 1 - self._bound_overlaps(curves[rows])
        rows = np.flatnonzero(lower_bounds <= max_distance + TOLERANCE)

        width = curves.shape[1]
        centred_offsets = self.mean - curves @ np.arange(width)

        def try_offsets(rows: IndexArray, offsets: IndexArray) -> FloatArray:
            """Return the distance of each of `rows` at its offset, and record those that are improvements."""
            measured = self.measure_distances(curves[rows], offsets)
            measured += _TIE_PENALTY * np.abs(offsets - centred_offsets[rows])
            improved = np.flatnonzero((measured < distances[rows]) & (measured <= max_distance + TOLERANCE))
            improved = improved[np.argsort(-measured[improved])]  # where a row repeats, the last value stays
            distances[rows[improved]], best_offsets[rows[improved]] = measured[improved], offsets[improved]
            return measured

        try_offsets(rows, np.clip(centred_offsets.round().astype(np.intp), min_offsets, max_offsets)[rows])
        rows = rows[distances[rows] > lower_bounds[rows] + _TIE_PENALTY]
        if len(rows) and len(self.probabilities) > 4 * width:
            # A curve overlaps a wide target by at most the target's probability under the curve.
            masses = np.pad(self._cumulative, (0, width - 1), "edge") - np.pad(
                self._cumulative[:-1], (width, 0)
            )
            try_offsets(rows, np.clip(masses.argmax() + 1 - width, min_offsets, max_offsets)[rows])
            min_masses = 1 - np.minimum(distances, max_distance) - 3 * TOLERANCE
            left_margins = np.searchsorted(np.maximum.accumulate(masses), min_masses)
            right_margins = np.searchsorted(np.maximum.accumulate(masses[::-1]), min_masses)
            min_offsets = np.maximum(min_offsets, 1 - width + left_margins)
            max_offsets = np.minimum(max_offsets, len(self.probabilities) - 1 - right_margins)
            rows = rows[min_offsets[rows] <= max_offsets[rows]]
        offset_counts = max_offsets[rows] - min_offsets[rows] + 1
        if self._is_sparse and 2 * len(self._support) * len(rows) < offset_counts.sum():
            batch_size = 1 + _BATCH_SIZE // (len(self._support) * width) * 4
            for start in range(0, len(rows), batch_size):
                batch = rows[start : start + batch_size]
                try_offsets(
                    batch,
                    self._find_sparse_offsets(
                        curves[batch], min_offsets[batch], max_offsets[batch], centred_offsets[batch]
                    ),
                )
            return distances, best_offsets
        slopes = np.minimum(_compute_shift_distances(curves[rows]), self._shift_distance)
        # A few curves with many offsets would take many small steps, so each is scanned in parallel segments.
        segment_count = max(
            1, min(offset_counts.max(initial=0) // 32, _BATCH_SIZE // (1 + len(rows) * width))
        )
        edges = (
            min_offsets[rows, None] + offset_counts[:, None] * np.arange(segment_count + 1) // segment_count
        )
        offsets, stops = edges[:, :-1].ravel(), edges[:, 1:].ravel()
        rows, slopes = rows.repeat(segment_count), slopes.repeat(segment_count)
        while (is_active := (offsets < stops) & (distances[rows] > lower_bounds[rows] + _TIE_PENALTY)).any():
            get_current_budget().check()
            rows, offsets, stops, slopes = (
                rows[is_active],
                offsets[is_active],
                stops[is_active],
                slopes[is_active],
            )
            # One step changes the distance by at most the slope, so a poor offset excludes its neighbours.
            excess = try_offsets(rows, offsets) - np.minimum(distances[rows], max_distance) - 3 * TOLERANCE
            offsets = offsets + np.maximum(np.ceil(excess / slopes), 1).astype(np.intp)
        return distances, best_offsets

    def _find_sparse_offsets(
        self,
        curves: FloatArray,
        min_offsets: IndexArray,
        max_offsets: IndexArray,
        centred_offsets: FloatArray,
    ) -> IndexArray:
        """Return each curve's best offset, from its overlap at every offset. This suits a sparse target.

        An outcome contributes to the offsets up to a curve's width before it. No others are stored.
        """
        get_current_budget().check()
        width, reversed_curves = curves.shape[1], np.ascontiguousarray(curves.T[::-1])
        first_rows = np.minimum(np.diff(self._support, prepend=self._support[0]), width).cumsum()
        offsets = np.empty((first_rows[-1] + width, 1), np.intp)
        offsets[first_rows[:, None] + np.arange(width), 0] = self._support[:, None] + np.arange(1 - width, 1)
        overlaps = np.abs(offsets - centred_offsets)
        overlaps *= -_TIE_PENALTY
        for first_row, probability in zip(first_rows.tolist(), self.probabilities[self._support]):
            overlaps[first_row : first_row + width] += np.minimum(reversed_curves, probability)
        overlaps[(offsets < min_offsets) | (offsets > max_offsets)] = -1
        best_offsets: IndexArray = np.clip(offsets[overlaps.argmax(axis=0), 0], min_offsets, max_offsets)
        return best_offsets

    def _bound_overlaps(self, curves: FloatArray) -> FloatArray:
        """Return an upper bound on each curve's overlap with the target, by pairing sorted probabilities."""
        min_spans = self._min_spans[self._min_spans < curves.shape[1]]
        heights = np.sort(curves, axis=1)[:, ::-1][:, : len(min_spans)]
        if len(self._min_spans) < len(self.probabilities):
            # The target has gaps. To cover k of its outcomes at some height, a curve must span them at that
            # height. The width of its unimodal envelope at a height is its count of values at least that high.
            prefix_maxima = np.maximum.accumulate(curves, axis=1)
            suffix_maxima = np.maximum.accumulate(curves[:, ::-1], axis=1)[:, ::-1]
            envelopes = np.minimum(prefix_maxima, suffix_maxima)
            heights = np.minimum(heights, np.sort(envelopes, axis=1)[:, -1 - min_spans])
        overlaps: FloatArray = np.minimum(heights, self._descending_probabilities[: len(min_spans)]).sum(
            axis=1
        )
        return overlaps

    def _narrow_offsets(
        self, curves: FloatArray, min_offsets: IndexArray, max_offsets: IndexArray, max_distance: float
    ) -> tuple[IndexArray, IndexArray]:
        """Return tighter offset bounds: cumulative probabilities differ nowhere by more than the distance."""
        tail = max((1 - max_distance) / 2, TOLERANCE)
        cumulative = curves.cumsum(axis=1)
        low_quantile, high_quantile = np.searchsorted(self._cumulative, [tail, 1 - tail])
        lowest = low_quantile - (cumulative <= 1 - tail).sum(axis=1)
        highest = high_quantile - (cumulative < tail).sum(axis=1)
        # If no allowed offset has any overlap to speak of, the nearest of them is still an answer.
        if tail == TOLERANCE:
            return np.clip(lowest, min_offsets, max_offsets), np.clip(highest, min_offsets, max_offsets)
        return np.maximum(min_offsets, lowest), np.minimum(max_offsets, highest)


def _compute_shift_distances(curves: FloatArray) -> FloatArray:
    """Return each curve's distance from itself shifted by 1."""
    variations: FloatArray = np.abs(np.diff(curves, axis=1, prepend=0, append=0)).sum(axis=1)
    return variations / 2
