"""Each operation of the engine against enumeration."""

import operator
from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod

import pytest
from brute_force import enumerate_probabilities, generate_weights, get_probabilities
from flint import fmpz_poly
from hypothesis import given
from hypothesis import strategies as st

from dicewright.core.distribution import comparison, statistics
from dicewright.core.distribution.mixture import mix_distributions
from dicewright.core.distribution.support import Support
from dicewright.core.distribution.weights import EMPTY_DISTRIBUTION, Distribution
from dicewright.core.ops import convolution, products
from dicewright.core.ops.piecewise import PiecewiseFunction
from dicewright.core.ops.pushforward import map_outcomes
from dicewright.core.ops.random_sums import sum_random_count

dice = generate_weights().map(Distribution.from_weights) | st.integers(1, 12).map(
    lambda sides: Distribution.uniform(1, sides)
)
small_dice = generate_weights(4).map(Distribution.from_weights)
half_integer_dice = small_dice.map(
    lambda distribution: Distribution.from_weights(
        {Fraction(face, 2): weight for face, weight in distribution.weights.items()}
    )
)


def assert_exact_probabilities(distribution, expected):
    assert list(get_probabilities(distribution).items()) == sorted(expected.items())
    assert (distribution.min, distribution.max, distribution.support) == (min(expected), max(expected), None)


@given(dice | half_integer_dice, dice | half_integer_dice)
def test_convolution(a, b):
    assert_exact_probabilities(
        convolution.convolve_distributions(a, b),
        enumerate_probabilities(operator.add, get_probabilities(a), get_probabilities(b)),
    )


@given(dice, st.integers(-3, 3), st.integers(-5, 5))
def test_scale_and_shift(a, factor, offset):
    assert_exact_probabilities(
        convolution.shift_outcomes(convolution.scale_outcomes(a, factor), offset),
        enumerate_probabilities(lambda x: x * factor + offset, get_probabilities(a)),
    )


@given(small_dice | half_integer_dice, st.integers(0, 4))
def test_convolution_power(a, count):
    assert_exact_probabilities(
        convolution.compute_convolution_power(a, count),
        enumerate_probabilities(lambda *faces: sum(faces), *[get_probabilities(a)] * count),
    )


@given(
    st.dictionaries(st.integers(-3, 3), st.integers(1, 4), min_size=1).map(Distribution.from_weights),
    small_dice,
)
def test_sum_random_count(counts, a):
    def function(count, *faces):
        return sum(faces[: abs(count)]) * (1 if count > 0 else -1)

    assert_exact_probabilities(
        sum_random_count(counts, a),
        enumerate_probabilities(function, get_probabilities(counts), *[get_probabilities(a)] * 3),
    )


@given(dice | half_integer_dice, dice | half_integer_dice)
def test_comparisons_and_extremes(a, b):
    functions = {
        "<": operator.lt,
        "<=": operator.le,
        "=": operator.eq,
        "!=": operator.ne,
        ">=": operator.ge,
        ">": operator.gt,
        "sign": lambda x, y: (x > y) - (x < y),
    }
    for symbol, function in functions.items():
        assert_exact_probabilities(
            comparison.compare_distributions(a, symbol, b),
            enumerate_probabilities(function, get_probabilities(a), get_probabilities(b)),
        )
    assert_exact_probabilities(
        comparison.compute_maximum(a, b),
        enumerate_probabilities(max, get_probabilities(a), get_probabilities(b)),
    )
    assert_exact_probabilities(
        comparison.compute_minimum(a, b),
        enumerate_probabilities(min, get_probabilities(a), get_probabilities(b)),
    )


@given(
    st.lists(
        st.tuples(
            dice | half_integer_dice | st.integers(-3, 20) | st.just(EMPTY_DISTRIBUTION), st.integers(1, 5)
        ),
        max_size=5,
    )
)
def test_mixture(components):
    components += [
        (convolution.shift_outcomes(component, 2), 1)
        for component, _ in components
        if isinstance(component, Distribution) and component.total and component.is_integer
    ]
    nonempty_components = [
        (get_probabilities(component) if isinstance(component, Distribution) else {component: 1}, weight)
        for component, weight in components
        if component is not EMPTY_DISTRIBUTION
    ]
    expected = {}
    for die, weight in nonempty_components:
        for outcome, probability in die.items():
            expected[outcome] = expected.get(outcome, 0) + probability * Fraction(
                weight, sum(weight for _, weight in nonempty_components)
            )
    assert get_probabilities(mix_distributions(components)) == expected


@given(dice | half_integer_dice)
def test_moments(a):
    mean = sum(face * probability for face, probability in get_probabilities(a).items())
    variance = sum((face - mean) ** 2 * probability for face, probability in get_probabilities(a).items())
    assert statistics.compute_moments(a) == (mean, variance)
    assert statistics.compute_square_root(variance) == pytest.approx(float(variance) ** 0.5, rel=1e-15)


member_sets = st.builds(
    lambda points, step: {point * step for point in points},
    st.sets(st.integers(-9, 9), min_size=1),
    st.integers(1, 4),
)


@given(member_sets, member_sets, st.integers(0, 4), st.sampled_from([-3, -1, 2]))
def test_support_operations(a, b, count, factor):
    assert list(Support.from_outcomes(a) + Support.from_outcomes(b)) == sorted({x + y for x in a for y in b})
    assert list(Support.from_outcomes(a) | Support.from_outcomes(b)) == sorted(a | b)
    assert list(Support.from_outcomes(a).scale_outcomes(factor, 1).clip_outcomes(-7, 8)) == sorted(
        {x * factor + 1 for x in a} & set(range(-7, 9))
    )
    expected = {0}
    for _ in range(count):
        expected = {x + y for x in expected for y in a}
    assert list(Support.from_outcomes(a).add_repeatedly(count)) == sorted(expected)


@given(member_sets, st.integers(-6, 6).filter(bool))
def test_support_division(members, divisor):
    quotients, remainders = Support.from_outcomes(members).divide_outcomes(divisor)
    assert set(quotients) == {member // divisor for member in members}
    assert set(remainders) == {member % divisor for member in members}


@pytest.mark.parametrize(("a_size", "b_size", "spread"), [(30, 20, 1), (40, 15, 2), (300, 200, 50)])
@pytest.mark.parametrize("offset", [-11, 0, 5])
def test_products_of_wide_dice(a_size, b_size, spread, offset):
    a = {offset + n * spread + n % spread: 1 + n % 3 for n in range(a_size)}
    b = {2 * (offset + n): 1 + n % 4 for n in range(b_size) if n != 7}
    expected = Counter()
    for (left, left_weight), (right, right_weight) in product(a.items(), b.items()):
        expected[left * right] += left_weight * right_weight
    result = products.multiply_integers(Distribution.from_weights(a), Distribution.from_weights(b))
    assert list(result.weights.items()) == sorted(expected.items())


@pytest.mark.parametrize("gap", [300, 10**6])
def test_convolution_of_sparse_dice_with_many_equal_sums(gap):
    die = Distribution.from_weights({n % 20 + n // 20 * gap * 3: 1 + n % 3 for n in range(40)})
    assert_exact_probabilities(
        convolution.convolve_distributions(die, die),
        enumerate_probabilities(operator.add, get_probabilities(die), get_probabilities(die)),
    )


@given(dice, dice.filter(lambda die: 0 not in die.weights))
def test_quotients(a, b):
    expected = enumerate_probabilities(Fraction, get_probabilities(a), get_probabilities(b))
    quotients = products.divide_integers(a, b)
    mean = sum(outcome * probability for outcome, probability in expected.items())
    variance = sum((outcome - mean) ** 2 * probability for outcome, probability in expected.items())
    assert statistics.compute_moments(quotients) == (mean, variance)
    assert (quotients.min, quotients.max) == (min(expected), max(expected))
    assert quotients.is_integer == all(outcome.is_integer() for outcome in expected)
    assert_exact_probabilities(quotients, expected)


def create_packed_die(offset, step):
    """Return a die with gaps that is stored only as a polynomial, and its probabilities."""
    weights = [n % 3 + 1 if n % 7 != 3 else 0 for n in range(90)]
    die = Distribution.from_polynomial(fmpz_poly(weights), offset, step, sum(weights))
    return die, {offset + n * step: Fraction(weight, die.total) for n, weight in enumerate(weights) if weight}


@given(st.integers(0, 60), st.integers(1, 3), st.integers(-40, 330), small_dice | half_integer_dice)
def test_comparisons_and_extremes_of_packed_dice(offset, step, other_offset, other):
    other = convolution.convolve_distributions(other, Distribution.constant(other_offset))
    for operation, function in [
        (comparison.compute_maximum, max),
        (comparison.compute_minimum, min),
        (lambda a, b: comparison.compare_distributions(a, "sign", b), lambda x, y: (x > y) - (x < y)),
    ]:
        packed, probabilities = create_packed_die(offset, step)
        assert_exact_probabilities(
            operation(packed, other),
            enumerate_probabilities(function, probabilities, get_probabilities(other)),
        )


@given(
    st.integers(-20, 20), st.integers(1, 3), st.lists(st.integers(-30, 300), max_size=6), st.integers(0, 1)
)
def test_piecewise_functions_of_packed_dice(offset, step, breakpoints, slope):
    def get_region(outcome):
        return sum((outcome > point) + (outcome >= point) for point in breakpoints) + slope * outcome

    packed, probabilities = create_packed_die(offset, step)
    assert_exact_probabilities(
        map_outcomes(PiecewiseFunction(get_region, breakpoints), packed),
        enumerate_probabilities(get_region, probabilities),
    )


@given(st.lists(st.integers(0, 9), min_size=2, max_size=8), st.integers(1, 12), st.sampled_from([1, 10**6]))
def test_polynomial_power(coefficients, exponent, result_bits):
    polynomial = fmpz_poly(coefficients)
    expected = prod([polynomial] * exponent)
    assert convolution.compute_polynomial_power(polynomial, exponent, result_bits) == expected


@pytest.mark.parametrize("offset", [-30, -9, 1])
def test_products_of_uniform_dice(offset):
    a, b = Distribution.uniform(offset, offset + 20), Distribution.uniform(-3, 14)
    assert_exact_probabilities(
        products.multiply_integers(a, b),
        enumerate_probabilities(operator.mul, get_probabilities(a), get_probabilities(b)),
    )
