"""The partition solvers against an enumeration of every order and every set of boundaries."""

from fractions import Fraction
from itertools import combinations, pairwise, permutations
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

import dicewright as dw
from dicewright.design import assignment
from dicewright.design.partition import Partition, PartitionProblem, find_ordered_partition


def compute_distance(outcome_weights, target_weights, starts):
    range_weights = [sum(outcome_weights[start:stop]) for start, stop in pairwise([*starts, None])]
    outcome_total, target_total = sum(outcome_weights), sum(target_weights)
    errors = (
        weight * target_total - target * outcome_total
        for weight, target in zip(range_weights, target_weights)
    )
    return Fraction(sum(map(abs, errors)), 2 * outcome_total * target_total)


def compute_least_distance(outcome_weights, target_weights):
    cuts = combinations(range(1, len(outcome_weights)), len(target_weights) - 1)
    return min(compute_distance(outcome_weights, target_weights, [0, *starts]) for starts in cuts)


@st.composite
def draw_weights(draw, max_target_count, max_outcome_count, min_weight):
    weights = st.integers(min_weight, 6) | st.integers(1, 200)
    target_weights = draw(st.lists(weights, min_size=1, max_size=max_target_count).filter(any))
    outcome_weights = st.lists(weights, min_size=len(target_weights), max_size=max_outcome_count).filter(any)
    return draw(outcome_weights), target_weights


@settings(max_examples=200)
@given(draw_weights(6, 11, 0))
def test_ordered_partition_is_optimal(weights):
    outcome_weights, target_weights = weights
    starts = find_ordered_partition(outcome_weights, [Fraction(weight, 7) for weight in target_weights])
    assert starts[0] == 0
    assert len(starts) == len(target_weights)
    assert all(start < stop for start, stop in pairwise([*starts, len(outcome_weights)]))
    assert compute_distance(*weights, starts) == compute_least_distance(*weights)


def build_table(outcome_weights, target_weights, **options):
    table = dw.build_random_table(
        dict(enumerate(target_weights)), dw.Die(dict(enumerate(outcome_weights))), **options
    )
    outcomes = [outcome for entry in table.entries for outcome in entry.outcomes]
    assert outcomes == list(range(len(outcome_weights)))
    assert sorted(entry.name for entry in table.entries) == list(range(len(target_weights)))
    starts = [entry.outcomes[0] for entry in table.entries]
    ordered_weights = [target_weights[entry.name] for entry in table.entries]
    assert table.distance == float(compute_distance(outcome_weights, ordered_weights, starts))
    return table


def compute_least_free_distance(outcome_weights, target_weights):
    return min(compute_least_distance(outcome_weights, order) for order in set(permutations(target_weights)))


@settings(max_examples=120)
@given(draw_weights(5, 8, 1))
def test_free_order_matches_brute_force(weights):
    table = build_table(*weights)
    assert table.optimal
    assert table.distance == table.lower_bound == float(compute_least_free_distance(*weights))


@given(draw_weights(6, 10, 1))
def test_kept_order_matches_brute_force(weights):
    table = build_table(*weights, keep_order=True)
    assert [entry.name for entry in table.entries] == list(range(len(weights[1])))
    assert table.distance == float(compute_least_distance(*weights))


@given(draw_weights(6, 12, 1))
def test_uniform_die_matches_brute_force(weights):
    outcome_weights, target_weights = [1] * len(weights[0]), weights[1]
    table = build_table(outcome_weights, target_weights)
    assert table.distance == float(compute_least_distance(outcome_weights, target_weights))


@settings(max_examples=60)
@given(draw_weights(9, 14, 1))
def test_local_search_and_lower_bound_enclose_the_optimum(weights):
    optimum = build_table(*weights).distance
    with mock.patch.multiple(assignment, _MAX_EXACT_WORK=0, _WINDOW_SIZE=2, _SEARCH_RADIUS=1):
        table = build_table(*weights)
    assert table.lower_bound <= optimum <= table.distance <= build_table(*weights, keep_order=True).distance
    assert not table.optimal or table.distance == optimum


@settings(max_examples=60)
@given(draw_weights(5, 8, 1))
def test_exact_search_needs_no_local_search(weights):
    problem, order = PartitionProblem.from_weights(*weights), list(range(len(weights[1])))
    partition = problem.improve_partition(Partition(order, [*order, len(weights[0])]), keep_order=False)
    distance = Fraction(problem.compute_deficit(partition), problem.cumulative[-1])
    assert distance == compute_least_free_distance(*weights)
