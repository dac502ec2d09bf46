"""Entries for order statistics and their sums."""

from sympy import Sum, floor

from ..entry import define_mean, define_probability, define_variance
from ..symbols import AtLeast, KeptAtMost, f, k, n, s, t
from .counts import CERTAIN_CASE, POOL, compute_tail_probability

_RANK_MEANING = "place in the roll: 1 is the highest, n the lowest"
_TARGET = POOL.add_variable(t, "target")
_RANKED = POOL.add_variable(k, _RANK_MEANING, k >= 1, k <= n)
_RANKED_TARGET = _TARGET.add_variable(k, _RANK_MEANING, k >= 1, k <= n)
_KEPT_TOTAL = POOL.add_variable(k, "dice kept", k >= 1, k <= n).add_variable(t, "total")
_TARGET_ABOVE_SIDES_CASE = t > s, 0

_kth_tail = AtLeast(k, n, compute_tail_probability(f))
_kth_mean = Sum(_kth_tail, (f, 1, s))
_lowest_mean = Sum((f / s) ** n, (f, 1, s))

RANK_ENTRIES = [
    _TARGET.define_entry(
        "highest-at-least",
        "The highest die is t or more",
        define_probability(1 - ((t - 1) / s) ** n, CERTAIN_CASE, _TARGET_ABOVE_SIDES_CASE),
        example=(2, 20, 15),
        explanation="It falls short only if every die does. With two d20 this is rolling with advantage.",
    ),
    _TARGET.define_entry(
        "lowest-at-least",
        "The lowest die is t or more",
        define_probability(compute_tail_probability(t) ** n, CERTAIN_CASE, _TARGET_ABOVE_SIDES_CASE),
        example=(2, 20, 15),
        explanation="Every die must reach t. With two d20 this is rolling with disadvantage.",
    ),
    _TARGET.define_entry(
        "middle-at-least",
        "The middle die (the lower, if there are two) is t or more",
        define_probability(
            AtLeast(floor(n / 2) + 1, n, compute_tail_probability(t)), CERTAIN_CASE, _TARGET_ABOVE_SIDES_CASE
        ),
        example=(3, 6, 5),
        explanation="""The middle die reaches t when more than half of the dice do, however many there are. For three
        dice that each reach t with chance p, this is 3p^2 - 2p^3. For the upper of two middle dice, use
        kth-highest-at-least with k = n/2.""",
    ),
    _RANKED_TARGET.define_entry(
        "kth-highest-at-least",
        "The k-th highest die is t or more",
        define_probability(
            AtLeast(k, n, compute_tail_probability(t)), CERTAIN_CASE, _TARGET_ABOVE_SIDES_CASE
        ),
        example=(5, 10, 7, 2),
        explanation="""The k-th highest die reaches t exactly when at least k dice do, so this is the formula for at
        least k successes. To beat t, ask for t + 1.""",
    ),
    _RANKED_TARGET.define_entry(
        "kth-highest-equals",
        "The k-th highest die is exactly t",
        define_probability(
            AtLeast(k, n, compute_tail_probability(t)) - AtLeast(k, n, compute_tail_probability(t + 1)),
            ((t < 1) | (t > s), 0),
        ),
        example=(3, 6, 4, 2),
        explanation="It reaches t but does not reach t + 1.",
    ),
    POOL.define_entry(
        "highest-mean",
        "Mean of the highest die",
        define_mean(s + 1 - _lowest_mean, degree=n),
        example=(2, 20),
        explanation="""Reading each face f as s + 1 - f turns the highest die into the lowest, so the two means add up
        to s + 1.""",
    ),
    POOL.define_entry(
        "lowest-mean",
        "Mean of the lowest die",
        define_mean(_lowest_mean, degree=n),
        example=(2, 20),
        explanation="""A roll of 4 reaches four targets: 1, 2, 3 and 4. So a mean is the sum, over all targets, of the
        chance of reaching each. The lowest die reaches one when every die lands on the top f faces.""",
    ),
    _RANKED.define_entry(
        "kth-highest-mean",
        "Mean of the k-th highest die",
        define_mean(_kth_mean, degree=n),
        example=(4, 6, 2),
        explanation="""A mean is the sum, over all faces f, of the chance of reaching f. The k-th highest die reaches f
        when at least k dice do.""",
    ),
    _RANKED.define_entry(
        "kth-highest-variance",
        "Variance of the k-th highest die",
        define_variance(Sum((2 * f - 1) * _kth_tail, (f, 1, s)) - _kth_mean**2, degree=2 * n),
        example=(4, 6, 2),
        explanation="""The variance is the mean of the square less the square of the mean. A square is a sum of odd
        numbers, 1 + 3 + 5 + ..., so reaching the face f adds 2f - 1 to it.""",
    ),
    POOL.define_entry(
        "drop-lowest-mean",
        "Mean of the sum without the lowest die",
        define_mean(n * (s + 1) / 2 - _lowest_mean, degree=n),
        example=(4, 6),
        explanation="Take the mean of the lowest die from the mean of the whole sum.",
    ),
    POOL.define_entry(
        "drop-lowest-variance",
        "Variance of the sum without the lowest die",
        define_variance(
            n * (s**2 - 1) / 12
            + Sum((2 * (s - f) + 1 - n * (s - f)) * (f / s) ** n, (f, 1, s))
            - _lowest_mean**2,
            degree=2 * n,
        ),
        example=(4, 6),
        explanation="""This is the variance of the sum, plus that of the lowest die, less twice their covariance. All
        the dice lie on the top f faces with chance (f/s)^n. That event adds 2(s - f) + 1 to the square of
        the lowest die, and it raises the mean of the sum by n(s - f)/2, which gives the covariance.""",
    ),
    POOL.add_variable(k, "dice kept", k >= 0).define_entry(
        "keep-highest-mean",
        "Mean of the sum of the highest k dice",
        define_mean(
            Sum(
                n * f / s * AtLeast(n - k, n - 1, (s - f) / s) + k * AtLeast(k + 1, n, f / s),
                (f, 1, s),
            ),
            (k <= 0, 0),
            (k >= n, n * (s + 1) / 2),
            degree=n,
        ),
        example=(5, 6, 3),
        explanation="""For each f, count the kept dice that lie on the top f faces; these counts add up to the sum. If
        at most k dice lie there, all are kept: that is the first term, the chance that a die is there and
        at least n - k of the others are not, for each of the n dice. If more lie there, k are kept.""",
    ),
    _KEPT_TOTAL.define_entry(
        "keep-highest-equals",
        "The highest k dice add up to exactly t",
        define_probability(KeptAtMost(t, n, s, k) - KeptAtMost(t - 1, n, s, k), ((t < k) | (t > k * s), 0)),
        example=(4, 6, 3, 10),
        explanation="""This is the chance of t or less, less that of t - 1 or less. keep-highest-at-least explains the
        two sums.""",
    ),
    _KEPT_TOTAL.define_entry(
        "keep-highest-at-least",
        "The highest k dice add up to t or more",
        define_probability(1 - KeptAtMost(t - 1, n, s, k), (t <= k, 1), (t > k * s, 0)),
        example=(4, 6, 3, 15),
        explanation="""This fails on a total of t - 1 or less. Let the lowest kept die show f, with j dice above it.
        Of the other n - j dice, m show f, where m is at least k - j, and the rest are below f. The j dice may
        exceed f by t - 1 - kf in all, which is counted as in sum-at-most for dice of s - f sides.
        The lowest k dice add up to k(s + 1) - t or less with this same chance.""",
    ),
]
