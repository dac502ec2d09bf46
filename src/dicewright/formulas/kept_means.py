"""The mean of the highest dice of a pool, from the tail probabilities of one die.

The sum of the k highest dice counts, for each threshold, the kept dice that reach it: k less the shortfall
max(0, k - B), where the number B of dice that reach the threshold is binomial.
"""

from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any

from flint import fmpq, fmpz, fmpz_poly

from ..core.budget import get_current_budget
from ..core.distribution.statistics import compute_mean
from ..core.distribution.weights import Distribution


def compute_highest_mean(die: Distribution, dice_count: int, kept_count: int) -> Fraction:
    """Return the mean of the `kept_count` highest of `dice_count` rolls of `die`, which is exact and integer."""
    dropped_count = dice_count - kept_count
    uses_dropped = dropped_count < kept_count  # the cost is in proportion to the number of ranks
    outcomes, cumulative_weights = die.get_cumulative_weights()
    check_budget, shortfall = get_current_budget().check, 0
    for (low, high), below in zip(pairwise(outcomes), cumulative_weights[1:]):
        check_budget()
        arguments = (
            (dropped_count, below, die.total - below)
            if uses_dropped
            else (kept_count, die.total - below, below)
        )
        shortfall += (high - low) * _weigh_shortfall(dice_count, *arguments)
    base = dice_count * compute_mean(die) - dropped_count * die.min if uses_dropped else kept_count * die.max
    mean: Fraction = base - Fraction(shortfall, die.total**dice_count)
    return mean


def compute_compounded_highest_mean(side_count: int, dice_count: int, kept_count: int) -> Fraction:
    """Return the mean of the `kept_count` highest of `dice_count` fair dice that compound on their top face.

    The kept dice at a threshold are a polynomial in its tail probability, and each power sums geometrically.
    """
    tail = fmpz_poly([0, 1])
    polynomial = kept_count - _weigh_shortfall(dice_count, kept_count, tail, 1 - tail)
    mean = fmpq()
    for power in range(1, dice_count + 1 if kept_count else 0):
        get_current_budget().check()
        mean += polynomial[power] * _sum_tail_powers(side_count, power)
    return Fraction(int(mean.p), int(mean.q))


def _weigh_shortfall(dice_count: int, rank_count: int, success_weight: Any, failure_weight: Any) -> Any:
    """Return max(0, `rank_count` - successes) summed over all rolls. The weights are integers or polynomials."""
    if not rank_count:
        return 0
    total, term = 0, 1
    for success_count in range(rank_count):
        total = total * failure_weight + (rank_count - success_count) * term
        term = term * success_weight * (dice_count - success_count) // (success_count + 1)
    return total * failure_weight ** (dice_count - rank_count + 1)


@lru_cache(maxsize=1024)
def _sum_tail_powers(side_count: int, power: int) -> fmpq:
    """Return the sum over all positive thresholds of a compounding die's tail probability to `power`."""
    return fmpq(sum(fmpz(face) ** power for face in range(1, side_count + 1)), side_count**power - 1)
