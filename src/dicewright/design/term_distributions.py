"""The distributions of all the terms of a search, in floats. The results are recomputed exactly by core."""

from math import comb

import numpy as np
from numpy.typing import NDArray

from ..core.budget import get_current_budget
from .formula import Term

type FloatArray = NDArray[np.float64]


def compute_term_curves(sides: int, max_dice: int, max_kept: int) -> dict[Term, FloatArray]:
    """Return the probability of each sum, ascending, for every term of up to `max_dice` dice of `sides`.

    A term keeps a run of up to `max_kept` ranks. Visit the faces in descending order, and condition on the
    face of the last kept die and on how many dice exceed it. The sum of those dice depends on neither the
    size of the pool nor the end of the run, so all the runs that start at one rank share that work.
    """
    check_budget = get_current_budget().check
    counts = np.arange(max_dice + 1)
    binomials = np.array([[comb(n, k) for k in counts] for n in counts], float)
    added_counts = np.maximum(counts[:, None] - counts, 0)
    tie_weights = binomials * (1 / sides) ** added_counts  # [dice at or above a face, dice above it]
    threshold_weights = [
        _compute_threshold_weights(binomials, tie_weights, ((face - 1) / sides) ** added_counts)
        for face in range(sides, 0, -1)
    ]
    curves = {}
    for start in range(max_dice):
        stops = range(start + 1, min(max_dice, start + max_kept) + 1)
        curves_by_stop = {
            stop: np.zeros((max_dice + 1 - stop, (stop - start) * (sides - 1) + 1)) for stop in stops
        }
        # above[j, x]: the probability that j given dice all exceed this face, the kept ones by x in total.
        above = np.zeros((stops[-1], 1))
        above[0] = 1
        for depth, weights in enumerate(threshold_weights):
            for stop, rows in curves_by_stop.items():
                width, offset = (stop - start - 1) * depth + 1, (stop - start) * (sides - 1 - depth)
                rows[:, offset : offset + width] += weights[stop:, :stop, stop] @ above[:stop, :width]
            at_or_above = tie_weights[: len(above), : len(above)] @ above
            above = np.zeros((len(above), at_or_above.shape[1] + len(stops) - 1))
            for die_count, row in enumerate(at_or_above):
                kept_count = max(die_count - start, 0)
                above[die_count, kept_count : kept_count + len(row)] = row
            check_budget()
        for stop, rows in curves_by_stop.items():
            for die_count, row in enumerate(rows, stop):
                curves[Term(die_count, sides, die_count - stop, start)] = row
    return curves


def _compute_threshold_weights(
    binomials: FloatArray, tie_weights: FloatArray, below_weights: FloatArray
) -> FloatArray:
    """Return, indexed by [n, j, stop], the weight of choosing j of n dice to exceed a face.

    The other dice do not exceed it, and enough of them equal it to fill the first `stop` ranks.
    """
    exact_weights = (binomials * below_weights)[:, None, :] * tie_weights.T
    return np.ascontiguousarray(exact_weights[:, :, ::-1].cumsum(axis=2)[:, :, ::-1])
