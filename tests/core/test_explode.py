"""Explosions and rerolls at the engine's level, against enumeration."""

from fractions import Fraction

import pytest
from brute_force import enumerate_probabilities, generate_weights, get_probabilities
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from dicewright import DiceError
from dicewright.core.distribution.weights import Distribution
from dicewright.core.ops.conditioning import reroll
from dicewright.core.ops.explode import explode_distribution

dice = generate_weights(4).map(Distribution.from_weights)
dense_dice = st.dictionaries(st.integers(-3, 7), st.integers(1, 3), min_size=2, max_size=4).map(
    Distribution.from_weights
)
D6 = Distribution.uniform(1, 6)


def is_odd(face):
    return face % 2


@given(dice, st.integers(0, 3))
def test_explode_to_a_depth(distribution, depth):
    def sum_explosion(first, *rest):
        return first + (sum_explosion(*rest) if rest and is_odd(first) else 0)

    assert get_probabilities(explode_distribution(distribution, is_odd, depth)) == enumerate_probabilities(
        sum_explosion, *[get_probabilities(distribution)] * (depth + 1)
    )


@given(dice, st.integers(0, 3))
def test_reroll(distribution, times):
    def select_last_roll(first, *rest):
        return select_last_roll(*rest) if rest and is_odd(first) else first

    assert get_probabilities(reroll(distribution, is_odd, times)) == enumerate_probabilities(
        select_last_roll, *[get_probabilities(distribution)] * (times + 1)
    )


@settings(max_examples=25)
@given(dense_dice)
def test_an_unbounded_explosion_matches_a_very_deep_one(distribution):
    assume(
        0
        < 2 * sum(weight for face, weight in distribution.weights.items() if is_odd(face))
        <= distribution.total
    )
    unbounded, truncated = (
        explode_distribution(distribution, is_odd),
        explode_distribution(distribution, is_odd, 70),
    )
    expected, stored = get_probabilities(truncated), get_probabilities(unbounded)
    assert all(abs(stored.get(outcome, 0) - probability) < 1e-18 for outcome, probability in expected.items())
    reached = {face for face in distribution.weights if not is_odd(face)}
    for _ in range(60):
        reached |= {total + face for total in reached for face in filter(is_odd, distribution.weights)}
    assert set(unbounded.support.clip_outcomes(-25, 25)) == {n for n in reached if abs(n) <= 25}


def test_rolling_that_never_stops_is_refused():
    with pytest.raises(DiceError, match="never stop"):
        explode_distribution(D6, bool)
    with pytest.raises(DiceError, match="never stop"):
        reroll(D6, bool, None)


def test_each_roll_adds_its_score():
    successes = explode_distribution(D6, lambda face: face == 6, 1, score=lambda face: face >= 5)
    assert get_probabilities(successes)[2] == Fraction(1, 18)
