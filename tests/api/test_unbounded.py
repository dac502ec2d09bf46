"""Unbounded dice: derived supports, convergence, and recomputation with more bits."""

import math
from fractions import Fraction
from math import inf
from types import SimpleNamespace

import pytest

import dicewright as dw

d6, d20 = dw.d(6), dw.d(20)
exploding_d6 = d6.explode()
UNKNOWN = "unknown"

# Each operation, with the minimum and the maximum of its result on an exploding d6.
OPERATIONS = {
    "sum": (lambda x: 3 @ x - d6, -3, inf),
    "difference": (lambda x: abs(x - x), 0, inf),
    "distance": (lambda x: abs(x - 1000), 0, inf),
    "distance to a gap": (lambda x: abs(x - 6000), 1, inf),
    "quotient": (lambda x: 10 // x + x % 4, 0, 13),
    "huge divisor": (lambda x: x // 10**7, 0, inf),
    "remainder": (lambda x: x % 6, 1, 5),
    "negative divisor": (lambda x: x // -4 + x % -6, -inf, -2),
    "reciprocal": (lambda x: 100 / x, UNKNOWN, 100),
    "rational factor": (lambda x: x * 1.5, Fraction(3, 2), inf),
    "rounded up": (lambda x: math.ceil(x / 2), 1, inf),
    "product": (lambda x: x * dw.Die([-2, 4]), -inf, inf),
    "square": (lambda x: (x - 9) ** 2, 0, inf),
    "count of dice": (lambda x: x @ dw.Die([0, 1]), 0, inf),
    "function": (lambda x: x.map(lambda n: min(n, 350)), UNKNOWN, UNKNOWN),
    "function of two": (lambda x: dw.apply(min, x, dw.d(4)), UNKNOWN, UNKNOWN),
    "clamped function": (lambda x: x.map(lambda n: n - 3).clamp(0, 5), 0, 5),
    "mapping": (lambda x: x.map({400: -5}), -5, inf),
    "range keys": (lambda x: x.map({range(400, 10**9): 0}), 0, inf),
    "clamp": (lambda x: x.clamp(3, 400), 3, 400),
    "given a range": (lambda x: x.given(range(7, 400)), 7, 399),
    "given a function": (lambda x: x.given(lambda n: 6 < n < 400), 7, UNKNOWN),
    "reroll": (lambda x: x.reroll({1, 2}, 2), 1, inf),
    "reroll until": (lambda x: x.reroll(1, None), 2, inf),
    "explode": (lambda x: x.explode(1, depth=2), 2, inf),
    "highest": (lambda x: x.pool(4).highest(2), 2, inf),
    "middle": (lambda x: x.pool(3).middle(), 1, inf),
    "mixed": (lambda x: dw.Pool(x, d6, d20).lowest(2), 2, 26),
    "count": (lambda x: x.pool(3).count(400), 0, 3),
    "count by a function": (lambda x: x.pool(3).count(lambda n: n > 7), 0, 3),
    "counts": (lambda x: x.pool(2).count(1, 400), (0, 0), (2, 0)),
}


def get_bound(die, name):
    try:
        return getattr(die, name)
    except dw.LimitError:
        return UNKNOWN


@pytest.mark.parametrize("name", OPERATIONS)
def test_bounds_are_derived_or_refused_and_the_error_bound_holds(name):
    operation, expected_min, expected_max = OPERATIONS[name]
    result, truncated = operation(exploding_d6), operation(d6.explode(depth=70))
    assert (get_bound(result, "min"), get_bound(result, "max")) == (expected_min, expected_max)
    assert 0 < result.error < 1e-30
    weights, total = result.distribution.weights, result.distribution.total
    distance = sum(
        abs(Fraction(weights.get(outcome, 0), total) - chance) for outcome, chance in truncated.items()
    )
    assert distance <= result.error * (1 + 1e-9)


def test_membership_is_derived_or_refused():
    assert (10**9 + 1 in exploding_d6, 6 * 10**9 in exploding_d6) == (True, False)
    assert 1001 in exploding_d6.map(lambda n: n + 1 - 1)
    assert 0 not in exploding_d6 * exploding_d6
    for die in exploding_d6 * dw.Die([2, 4]), exploding_d6.map(lambda n: 2 * n):
        with pytest.raises(dw.LimitError, match="not known whether 1000001"):
            _ = 1000001 in die


def test_probabilities_do_not_need_the_bounds():
    capped = exploding_d6.map(lambda n: min(n, 10))
    assert capped[11] == capped[6] == capped.at_least(11) == (capped > 10).chance() == 0
    assert capped.keys() == [1, 2, 3, 4, 5, 7, 8, 9, 10]
    assert float(dict(capped)[10]) == pytest.approx(1 / 12)
    assert float(exploding_d6.map(lambda n: n > 600).chance() * 6**100) == pytest.approx(1, rel=1e-12)
    assert float(exploding_d6.map(lambda n: n > 600).mean * 6**100) == pytest.approx(1, rel=1e-12)
    assert repr(capped).endswith("min unknown, max unknown>")


@pytest.mark.parametrize("die", [exploding_d6, exploding_d6.map(str), 1 / exploding_d6])
def test_infinitely_many_outcomes_are_not_listed(die):
    with pytest.raises(dw.LimitError, match="floats"):
        list(die)


def test_a_moment_is_answered_only_if_it_converges():
    slow = exploding_d6.map(lambda n: 3 ** (n // 6))  # 3 < 6 < 3**2
    assert float(slow.mean) == pytest.approx(5 / 3, rel=1e-12)
    for read_moment in lambda: slow.variance, lambda: (2**exploding_d6).mean:
        with pytest.raises(dw.LimitError, match="does not converge"):
            read_moment()
    assert repr(2**exploding_d6) == "<Die min 2, max unbounded>"


def test_a_tiny_mean_has_a_small_relative_error():
    success = 1000 @ d20 >= 13_000
    assert float(success.mean) == pytest.approx(7.359272413441e-44, rel=1e-11, abs=0)
    assert success.floats()[1] == pytest.approx(7.359272413441e-44, rel=1e-11, abs=0)


def test_a_tiny_mean_is_printed_but_rounding_error_is_not():
    assert str(1000 @ d20 >= 13_000).startswith("mean 7.4e-44, sd 2.7e-22")
    assert str(2 @ exploding_d6 - 2 * exploding_d6).startswith("mean 0.00, ")


def test_a_certain_result_is_exact():
    for die in exploding_d6.given(7), (exploding_d6 * exploding_d6).clamp(high=1):
        assert (die.error, len(die.keys())) == (0, 1)


def test_a_function_is_recomputed_with_the_variables_that_it_first_read():
    offsets, dice = [0], []
    for bonus in 0, 1:
        dice.append(exploding_d6.map(lambda n: n + bonus + offsets[0]))  # noqa: B023
    offsets[0] = 3
    assert [float(die[601 + index] * 6**101) for index, die in enumerate(dice)] == pytest.approx([1, 1])


class Rules:
    cap = 1000

    def apply_cap(self, outcome):
        return min(outcome, self.cap)


def test_a_function_of_changed_attributes_is_not_recomputed():
    rules, settings = Rules(), SimpleNamespace(bonuses=[0])
    dice = [exploding_d6.map(rules.apply_cap), exploding_d6.map(lambda n: n + settings.bonuses[0])]
    rules.cap, settings.bonuses[0] = 260, 1
    for die in dice:
        with pytest.raises(dw.LimitError, match="no longer gives the same results"):
            die[241]


def test_a_function_of_several_unbounded_dice_skips_negligible_rolls():
    die = dw.d(4).explode()
    median = dw.apply(lambda *roll: sorted(roll)[1], die, die, die)
    assert 0 < median.error < 1e-15
    assert float(median.mean) == pytest.approx(float(die.pool(3).middle().mean), rel=1e-13)


@pytest.mark.parametrize(("sides", "threshold"), [(20, 2), (10, 9), (12, 4)])
def test_an_explosion_on_a_range_of_faces(sides, threshold):
    faces = range(threshold, sides + 1)
    die, truncated = dw.d(sides).explode(faces), dw.d(sides).explode(faces, depth=20)
    assert float(die.mean) == pytest.approx((sides + 1) / 2 * sides / (threshold - 1), rel=1e-13)
    assert [float(die[n]) for n in range(40)] == pytest.approx(
        [float(truncated[n]) for n in range(40)], rel=1e-13
    )


def test_a_mean_that_is_due_to_unstored_outcomes_is_not_zero():
    excess = (dw.d(6).explode() - 300).clamp(low=0)
    assert float(excess.mean * 6**50) == pytest.approx(4.2, rel=1e-12)
