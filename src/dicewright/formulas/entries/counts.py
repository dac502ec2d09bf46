"""Entries for one die, and for counts of faces and successes in a pool."""

from sympy import Eq, binomial, factorial

from ..entry import Signature, define_mean, define_probability
from ..symbols import AtLeast, Exactly, Expr, k, n, s, t

DIE = Signature({s: "sides"}, (s >= 1,))
POOL = Signature({n: "dice", s: "sides"}, (n >= 1, s >= 1))
POOL_WITH_TARGET = POOL.add_variable(t, "target: a die succeeds on t or more")
POOL_WITH_SUCCESS_COUNT = POOL_WITH_TARGET.add_variable(k, "successes")

ZERO_REQUIRED_CASE = k <= 0, 1
IMPOSSIBLE_CASE = (k > n) | (t > s), 0
CERTAIN_CASE = t <= 1, 1


def compute_tail_probability(face: Expr) -> Expr:
    """Return the probability that one die of s sides shows `face` or more."""
    return (s - face + 1) / s


ONE_DIE_ENTRIES = [
    DIE.define_entry(
        "one-face",
        "One die shows a given face",
        define_probability(1 / s),
        example=(6,),
        explanation="The s faces of a fair die are equally likely, and their chances add up to 1.",
    ),
    DIE.define_entry(
        "not-one-face",
        "One die misses a given face",
        define_probability(1 - 1 / s),
        example=(6,),
        explanation="""A thing either happens or does not, so the two chances add up to 1. Every chance in this
        catalogue can be turned round in the same way.""",
    ),
    DIE.add_variable(t, "target").define_entry(
        "at-most",
        "One die shows t or less",
        define_probability(t / s, (t < 1, 0), (t > s, 1)),
        example=(4, 3),
        explanation="The faces 1 to t are t of the s faces. Multiply by 100 for a percentage.",
    ),
    DIE.add_variable(t, "target").define_entry(
        "at-least",
        "One die shows t or more",
        define_probability(compute_tail_probability(t), (t < 1, 1), (t > s, 0)),
        example=(20, 15),
        explanation="The faces t to s are s - t + 1 faces, since t itself counts. To beat t, ask for t + 1.",
    ),
    DIE.add_variable(t, "target", t >= 1, t <= s).define_entry(
        "rolls-until",
        "Mean number of rolls until one shows t or more",
        define_mean(1 / compute_tail_probability(t)),
        example=(6, 6),
        explanation="""One roll is always made, and after a miss the wait starts afresh. With a chance p of success,
        the mean M is therefore 1 + (1 - p) M, which gives M = 1/p.""",
    ),
]

FACE_ENTRIES = [
    POOL.define_entry(
        "all",
        "Every die shows a given face",
        define_probability(1 / s**n),
        example=(3, 6),
        explanation="The dice do not affect one another, so their chances of 1/s multiply.",
    ),
    POOL.define_entry(
        "none",
        "No die shows a given face",
        define_probability((1 - 1 / s) ** n),
        example=(3, 6),
        explanation="""Each die must miss, and the chances of missing multiply. This is not the opposite of every die
        showing the face: in between lie the rolls where some do.""",
    ),
    POOL.define_entry(
        "at-least-one",
        "At least one die shows a given face",
        define_probability(1 - (1 - 1 / s) ** n),
        example=(3, 6),
        explanation="""This fails only when no die shows the face. Adding 1/s for each die gives too much, because it
        counts a roll with two such dice twice.""",
    ),
    POOL.define_entry(
        "all-alike",
        "All the dice show the same face",
        define_probability(s / s**n),
        example=(3, 6),
        explanation="Of the s^n rolls, one for each face has all dice alike.",
    ),
    POOL.define_entry(
        "some-pair",
        "At least two dice show the same face",
        define_probability(1 - binomial(s, n) * factorial(n) / s**n, (n > s, 1)),
        example=(3, 6),
        explanation="""Count the rolls with no pair: choose n different faces, then deal them to the dice in any of n!
        orders. With more dice than faces, a pair is certain.""",
    ),
    POOL.add_variable(k, "dice that show the face").define_entry(
        "exactly-k-of-a-face",
        "Exactly k dice show a given face",
        define_probability(Exactly(k, n, 1 / s), ((k < 0) | (k > n), 0)),
        example=(3, 6, 2),
        explanation="Choose which k dice show the face. Each of them has chance 1/s, and each of the rest must miss.",
    ),
]

SUCCESS_ENTRIES = [
    POOL_WITH_SUCCESS_COUNT.define_entry(
        "exactly-k-successes",
        "Exactly k dice show t or more",
        define_probability(
            Exactly(k, n, compute_tail_probability(t)),
            ((t <= 1) & Eq(k, n) | (t > s) & Eq(k, 0), 1),
            ((k < 0) | (k > n) | (t <= 1) | (t > s), 0),
        ),
        example=(3, 6, 5, 2),
        explanation="""Choose which k dice succeed. Each of them has s - t + 1 faces to do it with, and each of the
        other n - k dice has t - 1 faces to fail with. This is the binomial distribution.""",
    ),
    POOL.add_variable(t, "target: a die succeeds on t or less")
    .add_variable(k, "successes")
    .define_entry(
        "exactly-k-at-most",
        "Exactly k dice show t or less",
        define_probability(
            Exactly(k, n, t / s),
            ((t >= s) & Eq(k, n) | (t < 1) & Eq(k, 0), 1),
            ((k < 0) | (k > n) | (t >= s) | (t < 1), 0),
        ),
        example=(3, 6, 2, 2),
        explanation="""Choose which k dice are low. Each of them has t faces, and each of the other n - k dice has the
        s - t faces above t.""",
    ),
    POOL_WITH_SUCCESS_COUNT.define_entry(
        "at-least-k-successes",
        "At least k dice show t or more",
        define_probability(
            AtLeast(k, n, compute_tail_probability(t)), ZERO_REQUIRED_CASE, IMPOSSIBLE_CASE, CERTAIN_CASE
        ),
        example=(3, 6, 5, 2),
        explanation="""Add the chances of exactly j successes, for each j from k to n. The sum is also an integral:
        with p = (s - t + 1)/s, it is k C(n, k) times the integral of u^(k-1) (1 - u)^(n-k) from 0 to p,
        which is the regularised incomplete beta function.""",
    ),
    POOL_WITH_SUCCESS_COUNT.define_entry(
        "at-most-k-successes",
        "At most k dice show t or more",
        define_probability(AtLeast(n - k, n, (t - 1) / s), (k < 0, 0), ((k >= n) | (t > s), 1), (t <= 1, 0)),
        example=(3, 6, 5, 1),
        explanation="At most k successes is at least n - k failures, and a die fails on t - 1 of its faces.",
    ),
    POOL_WITH_TARGET.define_entry(
        "successes-mean",
        "Mean number of dice that show t or more",
        define_mean(n * compute_tail_probability(t), (t < 1, n), (t > s, 0)),
        example=(5, 10, 8),
        explanation="Each die adds 1 with chance (s - t + 1)/s and otherwise nothing, and means add up.",
    ),
]
