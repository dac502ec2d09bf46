"""Sums of ranks, compared with enumeration, with each other, and with exact arithmetic where they are rounded."""

from fractions import Fraction
from math import e, inf
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pool_oracles import apply_oracle, enumerate_rolls

import dicewright as dw
from dicewright.core.distribution.weights import Distribution
from dicewright.core.pools import enumeration
from dicewright.core.pools.order_statistics import sum_ranks, sum_weighted_ranks
from dicewright.core.pools.source_sums import sum_source_ranks
from dicewright.core.pools.sources import PoolSource

DENSE_DICE = st.dictionaries(st.integers(-3, 7), st.integers(1, 3), min_size=2, max_size=4).map(
    Distribution.from_weights
)
SPARSE_FACES = st.integers(-3, 3).map(lambda face: 3 * face) | st.sampled_from([-700, 1000, 10**6])
DICE = DENSE_DICE | st.dictionaries(SPARSE_FACES, st.integers(1, 6), min_size=1, max_size=4).map(
    Distribution.from_weights
)


def get_probabilities(distribution):
    return {outcome: Fraction(weight, distribution.total) for outcome, weight in distribution.weights.items()}


def enumerate_groups(groups):
    return enumerate_rolls([get_probabilities(die) for die, count in groups for _ in range(count)])


def assert_lower_bounds(rounded, exact):
    expected = get_probabilities(exact)
    assert all(
        probability <= expected[outcome] for outcome, probability in get_probabilities(rounded).items()
    )
    assert rounded.missing_weight * 10**15 < rounded.total


def assert_every_window_matches(groups):
    rolls, die_count = enumerate_groups(groups), sum(count for _, count in groups)
    for start in range(die_count + 1):
        for stop in range(start, die_count + 2):
            expected = apply_oracle(lambda roll, ranks=slice(start, stop): sum(roll[ranks]), rolls)
            assert get_probabilities(sum_ranks(groups, start, stop)) == expected


@settings(max_examples=40)
@given(DICE, st.integers(1, 5))
def test_identical_dice_match_enumeration(die, count):
    assert_every_window_matches([(die, count)])


@settings(max_examples=40)
@given(st.lists(st.tuples(DICE, st.integers(0, 2)), min_size=2, max_size=3))
def test_mixed_dice_match_enumeration(groups):
    assert_every_window_matches(groups)


@pytest.mark.parametrize("sign", [1, -1])
def test_dice_that_share_faces_match_enumeration(sign):
    assert_every_window_matches(
        [(Distribution.from_weights({sign * face: 1 for face in range(sides)}), 2) for sides in (3, 2, 4)]
    )


@settings(max_examples=60)
@given(DICE, st.lists(st.integers(0, 3), min_size=1, max_size=5))
def test_weighted_ranks_match_enumeration(die, factors):
    multiplicities = {rank: factor for rank, factor in enumerate(factors) if factor}
    expected = apply_oracle(
        lambda roll: sum(map(int.__mul__, roll, factors)), enumerate_groups([(die, len(factors))])
    )
    assert get_probabilities(sum_weighted_ranks([(die, len(factors))], multiplicities)) == expected


@settings(max_examples=40)
@given(DENSE_DICE, st.dictionaries(st.sampled_from([0, 1, 2, 9, 10, 11]), st.integers(1, 3), min_size=2))
def test_ranks_at_both_ends_match_enumeration(die, multiplicities):
    rolls, weights = enumeration.enumerate_rolls(die, 12, descending=True)
    expected = apply_oracle(
        lambda roll: sum(roll[rank] * factor for rank, factor in multiplicities.items()),
        {roll: Fraction(weight, die.total**12) for roll, weight in zip(rolls, weights)},
    )
    assert get_probabilities(sum_weighted_ranks([(die, 12)], multiplicities)) == expected


@settings(max_examples=40)
@given(DICE, st.integers(1, 4), st.booleans())
def test_sorted_rolls_are_enumerated_in_order(die, count, descending):
    rolls, weights = enumeration.enumerate_rolls(die, count, descending)
    listed = [(roll, Fraction(weight, die.total**count)) for roll, weight in zip(rolls, weights)]
    expected = apply_oracle(lambda roll: roll if descending else roll[::-1], enumerate_groups([(die, count)]))
    assert listed == sorted(expected.items(), reverse=descending)
    assert len(listed) == enumeration.count_rolls(die.size, count)


def test_a_die_without_faces_has_no_rolls():
    assert list(map(list, enumeration.enumerate_rolls(Distribution({}, 0), 3, descending=True))) == [[], []]


@pytest.mark.parametrize(("count", "start", "stop"), [(3, 0, 2), (6, 0, 4), (30, 0, 25), (30, 12, 17)])
def test_dice_with_many_faces_match_the_general_algorithm(count, start, stop):
    die = Distribution.from_weights({face: 1 + face % 5 for face in range(-3, 45) if face % 7})
    scores = {face: face for face in die.weights}
    expected = sum_source_ranks(PoolSource([(die, count)]), start, stop, scores, True, count)
    assert get_probabilities(sum_ranks([(die, count)], start, stop)) == get_probabilities(expected)


@pytest.mark.parametrize(("start", "stop"), [(0, 1), (0, 3), (1, 2), (1, 3), (2, 4), (3, 4)])
def test_rounded_dice_stay_within_their_error_bound(start, stop):
    first = dw.d(6).explode(depth=35).distribution
    second = Distribution.from_weights({2: 1, 3: 3**70, 9: 3**71, 50: 1})
    for groups in [(first, 4)], [(first, 2), (second, 2)]:
        with dw.Budget(exact=True):
            exact = sum_ranks(groups, start, stop)
        rounded = sum_ranks([(die.round_weights(80), count) for die, count in groups], start, stop)
        assert_lower_bounds(rounded, exact)
        assert (rounded.min, rounded.max) == (exact.min, exact.max)


def test_highest_of_unbounded_dice():
    kept = dw.d(10).explode().pool(10).highest(5)
    assert (kept.min, kept.max) == (5, inf)
    assert float(kept.at_least(50)) == pytest.approx(0.2928098019821, abs=1e-15)


@settings(max_examples=50)
@given(
    st.lists(st.tuples(DICE, st.sampled_from([1, 2, 900, 2500])), min_size=1, max_size=3),
    st.integers(0, 2),
    st.integers(1, 3),
    st.booleans(),
    st.booleans(),
)
def test_fixed_point_powers_give_lower_bounds(groups, start, kept_count, is_lowest, has_rounded_dice):
    start = sum(count for _, count in groups) - start - kept_count if is_lowest else start
    with dw.Budget(exact=True):
        exact = sum_ranks(groups, start, start + kept_count)
    if has_rounded_dice:
        groups = [(die.round_weights(100) if die.total > 1 else die, count) for die, count in groups]
    with patch("dicewright.core.pools.fixed_point_powers.stays_exact", return_value=False):
        result = sum_ranks(groups, start, start + kept_count)
    assert_lower_bounds(result, exact)
    assert (result.min, result.max) == (exact.min, exact.max)
    assert has_rounded_dice or list(result.get_complete_weights()) == list(exact.weights)


@pytest.mark.parametrize("multiplicities", [{0: 3, 2: 1}, {3: 1, 4: 1}, {5: 2, 8: 1}])
def test_weighted_ranks_of_very_many_dice_are_lower_bounds(multiplicities):
    die = Distribution.from_weights({0: 3000, 1: 1, 5: 2, 6: 1})
    with dw.Budget(exact=True):
        exact = sum_weighted_ranks([(die, 4000)], multiplicities)
    with patch("dicewright.core.pools.fixed_point_powers.stays_exact", return_value=False):
        rounded = sum_weighted_ranks([(die, 4000)], multiplicities)
    assert rounded.missing_weight
    assert_lower_bounds(rounded, exact)
    assert list(rounded.get_complete_weights()) == list(exact.weights)


def test_middle_of_thousands_of_dice_is_symmetric():
    middle = dw.d(6).pool(3000).middle(2)
    assert (middle.min, middle.max, float(middle.mean)) == (2, 12, pytest.approx(7, abs=1e-15))


def test_highest_of_a_billion_dice():
    highest = sum_ranks([(Distribution.from_weights({0: 10**9 - 1, 1: 1}), 10**9)], 0, 2)
    probabilities = list(map(float, get_probabilities(highest).values()))
    assert probabilities == pytest.approx([1 / e, 1 / e, 1 - 2 / e], abs=1e-9)
    assert list(dw.d(6).pool(10**9).highest()) == [1, 2, 3, 4, 5, 6]
