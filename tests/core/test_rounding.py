"""A rounded die stays within its bound of the exact one, and knows the same possible outcomes."""

import operator
from fractions import Fraction

import pytest
from brute_force import get_probabilities
from hypothesis import given
from hypothesis import strategies as st

from dicewright import Budget, LimitError
from dicewright.core.distribution import comparison, statistics
from dicewright.core.distribution.mixture import mix_distributions
from dicewright.core.distribution.weights import EMPTY_DISTRIBUTION, Distribution
from dicewright.core.ops import convolution
from dicewright.core.ops.pushforward import map_outcomes
from dicewright.core.ops.random_sums import sum_random_count
from dicewright.core.pools import order_statistics

# Some faces are too rare to survive rounding.
skewed_dice = st.dictionaries(
    st.integers(-4, 9), st.sampled_from([1, 3**90, 7**50 + 1]), min_size=2, max_size=5
).map(Distribution.from_weights)
OPERATIONS = {
    "add": convolution.convolve_distributions,
    "power": lambda a, b: convolution.compute_convolution_power(a, 5),
    "scale": lambda a, b: convolution.convolve_distributions(
        convolution.scale_outcomes(a, -3), convolution.scale_outcomes(b, 2)
    ),
    "random count": sum_random_count,
    "product": lambda a, b: map_outcomes(operator.mul, a, b),
    "halve": lambda a, b: convolution.convolve_distributions(map_outcomes(lambda x: Fraction(x, 2), a), b),
    "equal": lambda a, b: comparison.compare_distributions(a, "=", b),
    "sign": lambda a, b: comparison.compare_distributions(a, "sign", b),
    "highest": comparison.compute_maximum,
    "lowest": comparison.compute_minimum,
    "rank": lambda a, b: order_statistics.sum_ranks([(a, 4)], 1, 2),
    "keep highest": lambda a, b: order_statistics.sum_ranks([(a, 4)], 0, 3),
    "middle": lambda a, b: order_statistics.sum_ranks([(a, 5)], 2, 4),
    "mix": lambda a, b: mix_distributions(
        [(convolution.shift_outcomes(b, face), weight) for face, weight in a.get_complete_weights().items()],
        a.total,
    ),
}


@pytest.mark.parametrize("name", OPERATIONS)
@given(skewed_dice, skewed_dice)
def test_the_bound_holds_and_no_outcome_is_lost(name, a, b):
    with Budget(exact=True):
        exact = OPERATIONS[name](a, b)
    rounded = OPERATIONS[name](a.round_weights(80), b.round_weights(80))
    expected, stored = get_probabilities(exact), get_probabilities(rounded)
    assert list(rounded.get_complete_weights()) == list(expected)
    assert all(stored.get(outcome, 0) <= probability for outcome, probability in expected.items())
    total_error = sum(probability - stored.get(outcome, 0) for outcome, probability in expected.items())
    assert total_error == Fraction(rounded.missing_weight, rounded.total) < 1e-15
    assert (rounded.min, rounded.max) == (exact.min, exact.max)
    assert all(statistics.compute_float_probabilities(rounded).values())


@pytest.mark.parametrize("faces", [range(1, 21), (-3, 0, 6), (4, 6, 10)])
def test_a_large_random_count_is_rounded_within_its_bound(faces):
    counts = Distribution.from_weights({count: 1 + count % 3 for count in range(-20, 1300, 47)})
    die = Distribution.from_weights({face: 2 + abs(face) for face in faces[:5]})
    rounded = sum_random_count(counts, die)
    with Budget(exact=True):
        exact = sum_random_count(counts, die)
    assert list(rounded.get_complete_weights()) == list(exact.weights)
    assert all(
        weight * exact.total <= exact.weights[outcome] * rounded.total
        for outcome, weight in rounded.weights.items()
    )
    assert 0 < rounded.missing_weight / rounded.total < 1e-30


def test_a_die_with_few_outcomes_keeps_the_precision_of_a_float():
    weights = {0: 3**4000, 1: 3**3400 + 1}
    rounded = Distribution.from_weights(weights)
    assert rounded.support and rounded.weights[1] / rounded.total == weights[1] / sum(weights.values())


def test_a_large_power_is_rounded_within_its_bound():
    d20 = Distribution.uniform(1, 20)
    rounded = convolution.compute_convolution_power(d20, 1000)
    with Budget(exact=True):
        exact = convolution.compute_convolution_power(d20, 1000)
    assert exact.support is None
    assert rounded.support.size == 19_001
    assert rounded.missing_weight * 10**30 < rounded.total
    assert all(
        weight * exact.total <= exact.weights[face] * rounded.total
        for face, weight in rounded.weights.items()
    )


def test_conditioning_on_what_was_trimmed_is_refused():
    large_sum = convolution.compute_convolution_power(Distribution.uniform(1, 20), 1000)
    with pytest.raises(LimitError):
        mix_distributions(
            [
                (face if face >= 13_000 else EMPTY_DISTRIBUTION, weight)
                for face, weight in large_sum.get_complete_weights().items()
            ],
            large_sum.total,
        )
