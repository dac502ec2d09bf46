"""The types of outcome: their ranks, floats as rationals, vectors, and the tests that select them."""

import enum
import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dicewright as dw
from dicewright.core.distribution.ordering import OrderedLabel
from dicewright.core.distribution.rational import RationalOutcome, find_simplest_rational

d6 = dw.d(6)
NAMES = "miss", "hit", "crit"
RANKED_READINGS = [
    lambda die: die.at_least(die.mode),
    lambda die: (die < die).chance(),
    lambda die: die.min,
    lambda die: die.median,
    lambda die: die.clamp(die.mode).max,
]


@pytest.mark.parametrize("read", RANKED_READINGS)
@pytest.mark.parametrize("outcomes", [NAMES, [(1, name) for name in NAMES], [1, 2, "crit"]])
def test_plain_strings_have_no_rank(read, outcomes):
    with pytest.raises(dw.DiceError, match="Enum"):
        read(dw.Die(outcomes))


@pytest.mark.parametrize(
    "outcomes",
    [
        list(enum.Enum("Result", NAMES)),
        list(enum.StrEnum("Result", NAMES)),
        [OrderedLabel(n, NAMES) for n in NAMES],
    ],
)
def test_declared_order(outcomes):
    die = dw.Die(dict(zip(outcomes, [9, 10, 1])))
    expected = [Fraction(11, 20), Fraction(109, 400), outcomes[0], outcomes[1], outcomes[2]]
    assert [read(die) for read in RANKED_READINGS] == expected
    if isinstance(outcomes[0], str):
        assert (die.at_least("hit"), die["crit"]) == (Fraction(11, 20), Fraction(1, 20))


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_float_is_the_simplest_rational_that_rounds_to_it(number):
    fraction = Fraction(*find_simplest_rational(number))
    assert float(fraction) == number
    assert (
        fraction.denominator == 1
        or float(Fraction(number).limit_denominator(fraction.denominator - 1)) != number
    )


@given(st.fractions())
def test_a_rational_outcome_is_interchangeable_with_its_fraction(fraction):
    outcome = RationalOutcome(fraction)
    assert (outcome, hash(outcome), repr(outcome)) == (fraction, hash(fraction), repr(fraction))
    assert pickle.loads(pickle.dumps(outcome)) == fraction


def test_floats_are_exact_wherever_they_enter():
    tenths = dw.Die([0.1, 0.7])
    assert (tenths + 0.1).at_least(0.8) == tenths.chance(lambda face: face + 0.1 >= 0.8) == 0.5
    assert (d6 / 3).at_most(1 / 3) == (d6 / 3).map({1 / 3: 9})[9] == Fraction(1, 6)
    assert d6.map(lambda n: (n / 10, n))[Fraction(3, 10), 3] == Fraction(1, 6)
    assert dw.Die([np.float32(0.1), np.float64(0.7)]).same_odds(tenths)
    assert dw.Die({1: 1 / 3, 2: 2 / 3})[1] == Fraction(1, 3)


def test_rounding_functions():
    assert list(round(d6 / 2)) == [0, 1, 2, 3]
    assert list(round(d6 * 7, -1)) == [10, 20, 30, 40]
    assert (math.floor(-d6 / 4).min, math.ceil(d6 / 4).max, math.trunc(-d6 / 4).min) == (-2, 2, -1)


def test_a_collection_as_a_key_selects_its_members():
    assert dict(d6.map({range(1, 3): 0, (3, 4): 0, frozenset({5, 6}): 1, 6: 2})) == dict(
        dw.Die([0, 0, 0, 0, 1, 2])
    )
    assert dw.Die([(1, 2), 1]).map({(1, 2): 0}).keys() == [0, 1]
    with pytest.raises(dw.DiceError, match="3 is in both"):
        d6.map({range(1, 4): "miss", range(3, 7): "hit"})


@pytest.mark.parametrize("select", [d6.chance, d6.given, d6.reroll, d6.explode, d6.__eq__, d6.pool(2).count])
def test_a_test_of_another_type_is_refused(select):
    with pytest.raises(dw.DiceError, match="cannot match outcomes such as"):
        select(">=5")


def test_vectors_add_by_component():
    counts = d6.pool(2).count(hits=6, ones=1)
    assert (counts + counts).same_odds(d6.pool(4).count(hits=6, ones=1))
    assert (counts + (1, 0)).get_marginal("hits").same_odds(counts.get_marginal(0) + 1)  # noqa: RUF005
    with pytest.raises(dw.DiceError, match="components differ"):
        counts + d6.pool(2).count(ones=1, hits=6)
    with pytest.raises(dw.DiceError, match="Use 'hits' or 'ones' or an index from 0 to 1"):
        counts.get_marginal("misses")


def test_symbol_dice_explode_without_a_depth():
    marks = dw.symbols("hit block surge", cancel={"hit": "block"})
    die = marks.die("", "block", "hit", "hit surge", "block surge")
    unbounded, truncated = (die.explode(lambda face: face.surge, depth) for depth in (None, 45))
    assert 0 < unbounded.error < 1e-15
    assert unbounded.floats() == pytest.approx(
        {outcome: float(truncated[outcome]) for outcome in unbounded.floats()}, abs=1e-15
    )


def test_named_components_are_passed_by_name():
    counts = dw.d(6).pool(4).count(hits={5, 6}, ones=1)
    assert counts.chance(lambda ones, hits: ones > hits) == Fraction(85, 432)
    assert counts.chance(lambda first, second: second > first) == Fraction(85, 432)
