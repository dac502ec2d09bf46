"""The operators, statistics and representations of a die."""

import operator
import pickle
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
from brute_force import enumerate_probabilities, generate_weights
from hypothesis import given, settings
from hypothesis import strategies as st

import dicewright as dw

d6, d20 = dw.d(6), dw.d(20)
exploding_d6 = d6.explode()
string_die = dw.Die(["hit", "miss", "miss"])
dice = generate_weights(4).map(dw.Die)


@pytest.mark.parametrize("name", ["add", "sub", "mul", "floordiv", "mod", "lt", "le", "eq", "ne", "ge", "gt"])
@settings(max_examples=20)
@given(dice, dice)
def test_operators(name, a, b):
    operate, b = getattr(operator, name), b.map({0: 9})
    assert dict(operate(a, b)) == enumerate_probabilities(operate, dict(a), dict(b))
    assert dict(operate(5, b)) == enumerate_probabilities(operate, {5: 1}, dict(b))


@given(dice, st.fractions(0, 1, max_denominator=12), st.integers(-5, 9))
def test_probabilities_and_quantiles(die, probability, threshold):
    chances = dict(die)
    assert die.at_least(threshold) == sum(chance for face, chance in chances.items() if face >= threshold)
    assert die.at_most(threshold) == 1 - die.chance(lambda face: face > threshold)
    assert die.quantile(probability) == min(face for face in die if die.at_most(face) >= probability)
    assert die.mode == max(chances, key=chances.get)


@given(dice, dice)
def test_quotients(a, b):
    b = b.map({0: 9})
    assert (a / b).items() == sorted(enumerate_probabilities(Fraction, dict(a), dict(b)).items())
    assert (a / b).distribution.is_integer == all(outcome.denominator == 1 for outcome in a / b)


@given(dice, dice, st.integers(1, 6), st.integers(0, 3))
def test_sums_of_fractions(a, b, denominator, count):
    a, b = a / denominator, b / 4
    assert dict(count @ a + b) == enumerate_probabilities(
        lambda *roll: sum(roll), dict(b), *[dict(a)] * count
    )


@given(st.lists(st.integers(0, 3), min_size=1), dice)
def test_a_rolled_number_of_rolls(counts, die):
    counts = dw.Die(counts)
    expected = enumerate_probabilities(lambda count, *roll: sum(roll[:count]), dict(counts), *[dict(die)] * 3)
    assert dict(counts @ die) == expected


def test_a_function_may_return_dice():
    coin = dw.d(2)
    assert dict(coin.map(lambda n: n @ coin)) == {1: 0.25, 2: 0.375, 3: 0.25, 4: 0.125}
    assert dict(coin.map(lambda n: (n, (coin,)))) == {(a, (b,)): 0.25 for a in (1, 2) for b in (1, 2)}


def test_each_form_of_test_selects_faces():
    for faces in {1, 2}, [1, 2], (1, 2), range(3), lambda face: face < 3, iter([1, 2]), np.arange(3):
        assert d6.chance(faces) == Fraction(1, 3)
    assert dw.Die([(1, 2), (2, 1)]).chance((1, 2)) == 0.5


def test_a_float_is_its_simplest_rational():
    for tenths in d6 * 0.1, d6.map(lambda n: n / 10):
        assert tenths[0.1] == tenths.chance(0.1) == (tenths == 0.1).chance() == Fraction(1, 6)
        assert (tenths.at_most(0.3), tenths.at_least(0.1)) == (0.5, 1)
    assert dw.Die({"a": 0.1, "b": 0.9})["a"] == Fraction(1, 10)


def test_numpy_numbers_and_pickling():
    assert (np.int64(2) @ dw.Die(np.arange(1, 7)) + np.int64(1)).same_odds(2 @ d6 + 1)
    assert pickle.loads(pickle.dumps(exploding_d6 + d6)).same_odds(exploding_d6 + d6)
    hits = dw.symbols("hit miss", {"hit": "miss"}).die("hit", "miss")
    assert (pickle.loads(pickle.dumps(hits)) + hits).same_odds(2 @ hits)
    assert not (2 @ d6).same_odds(2 * d6)


def test_rare_outcomes_are_recomputed_with_more_bits():
    rounded = 1000 @ d20
    with dw.Budget(exact=True):
        exact = 1000 @ d20
    tail, exact_tail = rounded.given(lambda n: n >= 13_000), exact.given(lambda n: n >= 13_000)
    assert (tail.min, tail.max) == (13_000, 20_000)
    assert abs(tail.mean - exact_tail.mean) < 1e-10
    assert abs((rounded + 1).at_least(13_001) / exact.at_least(13_000) - 1) < 1e-13
    assert abs(exploding_d6[601] * 6**101 - 1) < 1e-13
    assert (exploding_d6.median, rounded.median, exploding_d6[600]) == (3, 10_500, 0)


def test_display():
    assert repr(string_die) == "<Die 'hit': 1/3, 'miss': 2/3>"
    assert repr(exploding_d6) == "<Die mean 4.20, sd 3.26, min 1, max unbounded>"
    assert "33.33%" in str(string_die)
    for die, bar_count in (3 @ d6, 16), (dw.Die(["<script>", "&"]), 2), (dw.d(300).map(str), 200):
        assert len(ElementTree.fromstring(die._repr_html_()).findall(".//{*}rect")) == bar_count
    assert "or more" in exploding_d6._repr_html_()
    huge = d6 * 10**5000
    assert "thousands of digits" in repr(huge) == str(huge)
