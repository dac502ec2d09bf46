"""The branch-and-bound search for the formulas of one or two terms that are closest to a target."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import limits
from ..core.budget import get_current_budget
from ..core.errors import LimitError
from .formula import EXTRA_TERM_EFFORT, DiceFormula, Term
from .offset_fit import TOLERANCE, IndexArray, OffsetFitter
from .term_distributions import FloatArray, compute_term_curves

_PAIR_BATCH_SIZE = 1 << 20
_PROBABILITY_BATCH_SIZE = 1 << 18
_MAX_PLAIN_ORIGIN = 10**9  # no formula without a constant reaches a target that starts further from 0

type _Candidate = tuple[DiceFormula, float]  # with its distance


class SearchConstraints(NamedTuple):
    """The formulas that a search may return. Outcomes are relative to `origin`, the target's first outcome."""

    origin: int
    die_sizes: Sequence[int]
    max_terms: int
    max_dice: int
    max_term_dice: int
    min_outcome: int
    max_outcome: int
    is_range_exact: bool  # whether a formula must reach both `min_outcome` and `max_outcome`


class _TermTable:
    """All the terms that roll one number of dice, with their curves concatenated in one array."""

    def __init__(self, curves: dict[Term, FloatArray], fitter: OffsetFitter) -> None:
        self.terms = list(curves)
        self.die_count = self.terms[0].die_count
        self.spans = np.array([len(curve) - 1 for curve in curves.values()])
        self.efforts = np.array([term.effort for term in curves])
        self.kept_counts = np.array([term.kept_count for term in curves])
        # The sides of each term that drops no dice, and 0 for the others.
        self.plain_sides = np.array(
            [term.sides if term.kept_count == term.die_count else 0 for term in curves]
        )
        self._starts = np.cumsum(self.spans + 1) - self.spans - 1
        self._probabilities = np.concatenate([*curves.values(), [0]])
        batch_count = min(len(curves), 1 + len(self._probabilities) // _PROBABILITY_BATCH_SIZE)
        batches = np.array_split(np.arange(len(curves)), batch_count)
        self.amplitudes = np.hstack([fitter.compute_amplitudes(self.get_curves(batch)) for batch in batches])

    def get_curves(self, indices: IndexArray) -> FloatArray:
        """Return the curves of the terms at `indices`, as rows padded with zeros to one length."""
        columns = np.arange(self.spans[indices].max() + 1)
        is_inside = columns <= self.spans[indices, None]
        curves: FloatArray = self._probabilities.take(
            np.where(is_inside, self._starts[indices, None] + columns, -1)
        )
        return curves

    def compute_spectra(self, indices: IndexArray, length: int) -> NDArray[np.complex128]:
        distinct_indices, inverse = np.unique(indices, return_inverse=True)
        return np.fft.rfft(self.get_curves(distinct_indices), length)[inverse]


class _TopMatches:
    """The `capacity` closest candidates so far."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.candidates: list[_Candidate] = []

    def get_max_distance(self) -> float:
        """Return the distance above which a candidate is not kept."""
        return self.candidates[-1][1] if len(self.candidates) == self.capacity else 1.0

    def add_candidates(self, candidates: list[_Candidate]) -> None:
        self.candidates = sorted(self.candidates + candidates, key=compute_sort_key)[: self.capacity]


class _EffortFront:
    """The closest candidate so far for each effort. `distances[e]` is the least distance with effort up to e."""

    def __init__(self, max_dice: int) -> None:
        self.distances = np.full(3 * max_dice + EXTRA_TERM_EFFORT, 1 + TOLERANCE)
        self._candidates: dict[int, _Candidate] = {}

    def add_candidates(self, candidates: Iterable[_Candidate]) -> None:
        for candidate in candidates:
            effort = candidate[0].effort
            self._candidates[effort] = min(
                self._candidates.get(effort, candidate), candidate, key=compute_sort_key
            )
            self.distances[effort:] = np.minimum(self.distances[effort:], candidate[1])

    def list_formulas(self) -> list[DiceFormula]:
        """Return the formulas that are closer than any of less effort, by ascending effort."""
        formulas, max_distance = [], np.inf
        for _, (formula, distance) in sorted(self._candidates.items()):
            if distance < max_distance:
                formulas.append(formula)
                max_distance = distance - TOLERANCE
        return formulas


def compute_sort_key(candidate: _Candidate) -> tuple[object, ...]:
    """Return a key that orders by distance, and breaks ties in favour of the simpler formula."""
    formula, distance = candidate
    dropped_end_count = sum(bool(term.drop_lowest) + bool(term.drop_highest) for term in formula.terms)
    return round(distance, 9), formula.dice, len(formula.terms), dropped_end_count, formula.terms


def search_formulas(
    probabilities: Sequence[float], constraints: SearchConstraints, top_count: int | None
) -> tuple[list[DiceFormula], list[DiceFormula]]:
    """Return the formulas closest to `probabilities`, and the Pareto front of effort and distance.

    The first list has the `top_count` closest, or else the closest for each number of dice.
    """
    fitter, front = OffsetFitter(probabilities), _EffortFront(constraints.max_dice)
    tables = _build_term_tables(fitter, constraints)
    shared_top = _TopMatches(top_count) if top_count else None
    tops = {die_count: shared_top or _TopMatches(1) for die_count in range(1, constraints.max_dice + 1)}
    for die_count, top in tops.items():
        get_current_budget().activity = f"Trying formulas of {die_count} dice, up to {constraints.max_dice}"
        for right_count in range(die_count // 2 + 1 if constraints.max_terms == 2 else 1):
            if right_count in tables and die_count - right_count in tables:
                _PairSearch(
                    tables[die_count - right_count], tables[right_count], fitter, constraints, top, front
                ).search_pairs()
    closest = [formula for top in dict.fromkeys(tops.values()) for formula, _ in top.candidates]
    return closest, front.list_formulas()


def _build_term_tables(fitter: OffsetFitter, constraints: SearchConstraints) -> dict[int, _TermTable]:
    """Return a table for each number of dice. Table 0 has an empty term, so a single term is a pair too."""
    max_dice = min(constraints.max_term_dice, constraints.max_dice)
    max_span = constraints.max_outcome - constraints.min_outcome
    max_kept_counts = {sides: min(max_dice, max_span // (sides - 1)) for sides in constraints.die_sizes}
    probability_count = sum(
        (kept * (sides - 1) + 1) * (max_dice - kept + 1) * (max_dice - kept + 2) // 2
        for sides, max_kept in max_kept_counts.items()
        for kept in range(1, max_kept + 1)
    )
    if probability_count > limits.MAX_STORED_PROBABILITIES:
        raise LimitError(
            f"This search would store {probability_count:,} probabilities; "
            f"the limit is {limits.MAX_STORED_PROBABILITIES:,}.",
            "Use fewer dice, or dice with fewer sides.",
        )
    curves: dict[int, dict[Term, FloatArray]] = defaultdict(dict, {0: {Term(0, 0): np.ones(1)}})
    for sides, max_kept in max_kept_counts.items():
        get_current_budget().activity = f"Computing pools of d{sides}"
        if max_kept:
            for term, curve in compute_term_curves(sides, max_dice, max_kept).items():
                curves[term.die_count][term] = curve
    return {die_count: _TermTable(curves.pop(die_count), fitter) for die_count in list(curves)}


@dataclass
class _PairSearch:
    """The search over the sums of a term from `left` and one from `right`. Results go to `top` and `front`."""

    left: _TermTable
    right: _TermTable
    fitter: OffsetFitter
    constraints: SearchConstraints
    top: _TopMatches
    front: _EffortFront

    def search_pairs(self) -> None:
        """Fit the pairs in ascending order of their lower bounds, so that the thresholds tighten early."""
        for left_indices, right_indices, bounds in self._filter_pairs():
            spans = self.left.spans[left_indices] + self.right.spans[right_indices]
            efforts = self._compute_efforts(left_indices, right_indices)
            start, batch_size = 0, 32
            while start < len(bounds):
                thresholds = self._compute_thresholds()
                stop = min(start + batch_size, bisect_right(bounds, thresholds[efforts.min()]))
                if stop <= start:
                    break
                stop = min(stop, start + 1 + _PROBABILITY_BATCH_SIZE // int(spans[start:stop].max() + 1))
                rows = start + np.flatnonzero(bounds[start:stop] <= thresholds[efforts[start:stop]])
                if len(rows):
                    self._fit_pairs(left_indices[rows], right_indices[rows], thresholds[efforts[rows].min()])
                start, batch_size = stop, 4 * batch_size

    def _compute_efforts(self, left_indices: IndexArray, right_indices: IndexArray) -> IndexArray:
        """Return the effort of each pair without a constant."""
        efforts: IndexArray = self.left.efforts[left_indices]
        return (
            efforts + self.right.efforts[right_indices] + EXTRA_TERM_EFFORT
            if self.right.die_count
            else efforts
        )

    def _compute_thresholds(self) -> FloatArray:
        """Return, indexed by effort, the distance above which a pair enters neither `top` nor `front`."""
        limit = limits.MAX_PAIR_DISTANCE if self.right.die_count else 1.0
        thresholds: FloatArray = np.clip(self.front.distances, min(limit, self.top.get_max_distance()), limit)
        return thresholds + TOLERANCE

    def _filter_pairs(self) -> Iterator[tuple[IndexArray, IndexArray, FloatArray]]:
        """Yield blocks of (left indices, right indices, ascending lower bounds) for the pairs within the thresholds."""
        left, right, constraints, amplitudes = self.left, self.right, self.constraints, self.fitter.amplitudes
        row_count = max(1, _PAIR_BATCH_SIZE // len(right.terms))
        for first_row in range(0, len(left.terms), row_count):
            get_current_budget().check()
            block = np.arange(first_row, min(first_row + row_count, len(left.terms)))
            max_gaps_by_effort = 2 * self._compute_thresholds()
            row_max_gaps = max_gaps_by_effort[
                self._compute_efforts(block, right.efforts.argmin()[None]), None
            ]
            gaps = np.abs(np.outer(left.amplitudes[0, block], right.amplitudes[0]) - amplitudes[0])
            free_spans = constraints.max_outcome - constraints.min_outcome - left.spans[block, None]
            is_in_range = (
                right.spans == free_spans if constraints.is_range_exact else right.spans <= free_spans
            )
            left_indices, right_indices = np.nonzero(is_in_range & (gaps <= row_max_gaps))
            gaps, left_indices = gaps[left_indices, right_indices], left_indices + first_row
            spans = left.spans[left_indices] + right.spans[right_indices]
            gaps = np.maximum(gaps, 2 * self.fitter.bound_distances_by_span(spans))
            max_gaps = max_gaps_by_effort[self._compute_efforts(left_indices, right_indices)]
            # 2d6+1d6 is tried as 3d6, unless that is too many dice for one term.
            left_sides = left.plain_sides[left_indices]
            is_kept = (left_sides != right.plain_sides[right_indices]) | (left_sides == 0)
            is_kept |= left.die_count + right.die_count > constraints.max_term_dice
            if left is right:
                is_kept &= left_indices <= right_indices
            for left_row, right_row, amplitude in zip(
                left.amplitudes[1:], right.amplitudes[1:], amplitudes[1:]
            ):
                left_indices, right_indices, max_gaps = (
                    left_indices[is_kept],
                    right_indices[is_kept],
                    max_gaps[is_kept],
                )
                gaps = np.maximum(
                    gaps[is_kept], np.abs(left_row[left_indices] * right_row[right_indices] - amplitude)
                )
                is_kept = gaps <= max_gaps
            # Equal bounds are common, and a batch is as wide as its widest pair.
            order = np.lexsort((left.spans[left_indices] + right.spans[right_indices], gaps))
            yield left_indices[order], right_indices[order], gaps[order] / 2

    def _fit_pairs(self, left_indices: IndexArray, right_indices: IndexArray, max_distance: float) -> None:
        """Find the best constant for each pair, and record the formulas that improve `top` or `front`."""
        left, right, constraints = self.left, self.right, self.constraints
        spans = left.spans[left_indices] + right.spans[right_indices]
        width = int(spans.max()) + 1
        fft_length = 1 << (width - 1).bit_length()
        spectra = left.compute_spectra(left_indices, fft_length) * right.compute_spectra(
            right_indices, fft_length
        )
        curves = np.fft.irfft(spectra, fft_length)[:, :width]
        min_offsets, max_offsets = (
            np.full(len(curves), constraints.min_outcome),
            constraints.max_outcome - spans,
        )
        distances, offsets = self.fitter.fit_offsets(curves, min_offsets, max_offsets, max_distance)

        def create_candidate(row: int) -> _Candidate:
            pair = left.terms[left_indices[row]], right.terms[right_indices[row]]
            terms = sorted(
                (term for term in pair if term.die_count),
                key=lambda term: (-term.sides, -term.die_count, term),
            )
            return DiceFormula.from_minimum(tuple(terms), constraints.origin + int(offsets[row])), float(
                distances[row]
            )

        cutoff = min(self.top.get_max_distance(), np.sort(distances)[: self.top.capacity][-1]) + 2 * TOLERANCE
        self.top.add_candidates(list(map(create_candidate, np.flatnonzero(distances <= cutoff).tolist())))
        efforts = self._compute_efforts(left_indices, right_indices)
        rows = np.flatnonzero(distances <= self.front.distances[efforts] + TOLERANCE)
        self.front.add_candidates(map(create_candidate, _select_closest_rows(rows, distances, efforts)))
        # A formula without a constant takes less effort, so it may be on the front at a greater distance.
        if len(rows) and abs(constraints.origin) < _MAX_PLAIN_ORIGIN:
            offsets = left.kept_counts[left_indices] + right.kept_counts[right_indices] - constraints.origin
            rows = rows[((min_offsets <= offsets) & (offsets <= max_offsets))[rows]]
            distances[rows] = self.fitter.measure_distances(curves[rows], offsets[rows])
            rows = rows[distances[rows] <= max_distance]
            self.front.add_candidates(map(create_candidate, _select_closest_rows(rows, distances, efforts)))


def _select_closest_rows(rows: IndexArray, distances: FloatArray, efforts: IndexArray) -> list[int]:
    """Return the one of `rows` with the least distance, for each effort."""
    rows = rows[np.argsort(distances[rows].round(9), kind="stable")]
    return list(map(int, rows[np.unique(efforts[rows], return_index=True)[1]]))
