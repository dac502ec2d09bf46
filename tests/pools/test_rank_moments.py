"""The closed forms for the moments of the highest or lowest dice, compared with those of the distribution."""

from itertools import product

import dicewright as dw
from dicewright.core.pools.rank_moments import compute_highest_moments, compute_lowest_moments


def test_moments_match_the_distribution():
    for die_count, side_count in product((1, 2, 3, 4, 9), (1, 2, 3, 6, 13)):
        pool = dw.d(side_count).pool(die_count)
        for kept_count in range(die_count + 1):
            highest, lowest = pool.highest(kept_count), pool.lowest(kept_count)
            assert compute_highest_moments(die_count, side_count, kept_count) == (
                highest.mean,
                highest.variance,
            )
            assert compute_lowest_moments(die_count, side_count, kept_count) == (lowest.mean, lowest.variance)
