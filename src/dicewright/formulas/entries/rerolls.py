"""Entries for exploding and rerolled dice."""

from sympy import Mod, floor

from ..entry import define_mean, define_probability, define_variance
from ..symbols import AtLeast, k, n, s, t
from .counts import (
    CERTAIN_CASE,
    DIE,
    IMPOSSIBLE_CASE,
    POOL,
    POOL_WITH_SUCCESS_COUNT,
    ZERO_REQUIRED_CASE,
    compute_tail_probability,
)

_EXPLODING = POOL.replace_domain(n >= 1, s >= 2)
_REROLL_MEANING = "highest face that is rerolled"
_exploding_tail = (s - Mod(t - 1, s)) / s ** (floor((t - 1) / s) + 1)

REROLL_ENTRIES = [
    _EXPLODING.define_entry(
        "exploding-mean",
        "Mean of the sum, when the top face rolls again and adds",
        define_mean(n * s * (s + 1) / 2 / (s - 1)),
        example=(1, 6),
        explanation="""A die gives its usual mean, and one time in s a whole new exploding die as well. So its mean M
        is (s + 1)/2 + M/s: exploding multiplies the mean by s/(s - 1).""",
    ),
    _EXPLODING.define_entry(
        "exploding-variance",
        "Variance of the sum of exploding dice",
        define_variance(n * (s**3 / (s - 1) ** 2 + s * (s - 2) / 12)),
        example=(1, 6),
        explanation="""An exploding die is s times the number of explosions, plus a last roll from 1 to s - 1, and the
        two are independent. The number of explosions is geometric, with variance s/(s - 1)^2.""",
    ),
    DIE.replace_domain(s >= 2)
    .add_variable(t, "target")
    .define_entry(
        "exploding-at-least",
        "One exploding die reaches t",
        define_probability(_exploding_tail, CERTAIN_CASE),
        example=(6, 8),
        explanation="""Divide t - 1 by s. The quotient is how many times the die must explode, at 1/s each, and the
        next roll must beat the remainder. This is why a d4 reaches 6 more often than a d6 does.""",
    ),
    POOL_WITH_SUCCESS_COUNT.replace_domain(n >= 1, s >= 2).define_entry(
        "exploding-k-successes",
        "At least k exploding dice each reach t",
        define_probability(AtLeast(k, n, _exploding_tail), ZERO_REQUIRED_CASE, (k > n, 0), CERTAIN_CASE),
        example=(5, 6, 8, 2),
        explanation="""Each die keeps its own running total, so this is at least k successes with the chance from
        exploding-at-least.""",
    ),
    _EXPLODING.add_variable(t, "target: a die succeeds on t or more", t >= 1).define_entry(
        "exploding-successes-mean",
        "Mean successes, when the top face adds another die",
        define_mean(n * (s - t + 1) / (s - 1), (t > s, 0)),
        example=(5, 10, 8),
        explanation="Each die leads to s/(s - 1) rolls on average, and each roll succeeds with chance (s - t + 1)/s.",
    ),
    POOL.add_variable(t, _REROLL_MEANING).define_entry(
        "reroll-once-mean",
        "Mean of the sum, rerolling t or less once",
        define_mean(n * (s + 1) / 2 + n * t * (s - t) / (2 * s), ((t < 0) | (t > s), n * (s + 1) / 2)),
        example=(2, 6, 2),
        explanation="""With chance t/s a die trades a mean of (t + 1)/2 for a mean of (s + 1)/2, a gain of (s - t)/2.
        The gain is greatest when t is half of s.""",
    ),
    POOL.add_variable(t, _REROLL_MEANING, t < s).define_entry(
        "reroll-always-mean",
        "Mean of the sum, rerolling t or less until it is gone",
        define_mean(n * (s + t + 1) / 2, (t < 0, n * (s + 1) / 2)),
        example=(2, 6, 2),
        explanation="Each die ends on one of the faces t + 1 to s, and none of them is favoured.",
    ),
    POOL_WITH_SUCCESS_COUNT.define_entry(
        "reroll-failures",
        "At least k successes, rerolling each failure once",
        define_probability(
            AtLeast(k, n, 1 - ((t - 1) / s) ** 2), ZERO_REQUIRED_CASE, IMPOSSIBLE_CASE, CERTAIN_CASE
        ),
        example=(3, 6, 5, 2),
        explanation="A die now fails only by failing twice. The rest is at least k successes.",
    ),
    POOL_WITH_SUCCESS_COUNT.define_entry(
        "reroll-ones",
        "At least k successes, rerolling each 1 once",
        define_probability(
            AtLeast(k, n, compute_tail_probability(t) * (s + 1) / s),
            ZERO_REQUIRED_CASE,
            IMPOSSIBLE_CASE,
            CERTAIN_CASE,
        ),
        example=(3, 6, 5, 2),
        explanation="""One time in s a die gets a second try, so its chance grows by a factor of (s + 1)/s, whatever the
        target. The rest is at least k successes.""",
    ),
]
