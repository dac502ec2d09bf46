"""Chains and best play, against direct propagation and exhaustive search."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import product
from math import inf
from random import Random

import pytest
from brute_force import enumerate_probabilities
from hypothesis import given, settings
from hypothesis import strategies as st

import dicewright as dw
from dicewright.core.linear_systems import solve_balance

d6 = dw.d(6)
# States 0 to 4 move, and each can reach an end: 5 or 6.
transition_tables = st.lists(
    st.tuples(st.integers(0, 6), st.integers(0, 6), st.integers(5, 6)) | st.none(), min_size=5, max_size=5
).map(lambda rows: [row or (index + 1,) for index, row in enumerate(rows)])


def propagate_directly(transitions, most):
    states, ends, steps = {0: Fraction(1)}, defaultdict(Fraction), defaultdict(Fraction)
    for step in range(most + 1):
        next_states = defaultdict(Fraction)
        for state, probability in states.items():
            if state >= 5 or step == most:
                ends[state] += probability
                steps[step] += probability
            else:
                for successor in transitions[state]:
                    next_states[successor] += probability / len(transitions[state])
        states = next_states
    return ends, steps


@given(transition_tables, st.integers(0, 5))
def test_a_limited_number_of_steps(transitions, most):
    chain = dw.repeat(lambda state: dw.Die(transitions[state]), 0, until={5, 6}, most=most)
    assert (dict(chain.end.items()), dict(chain.steps.items())) == propagate_directly(transitions, most)


@settings(max_examples=40)
@given(transition_tables)
def test_absorption(transitions):
    chain = dw.repeat(lambda state: dw.Die(transitions[state]), 0, until={5, 6})
    ends, steps = propagate_directly(transitions, 400)
    assert chain.end.error == 0
    assert all(abs(chain.end[state] - probability) < 1e-13 for state, probability in ends.items())
    assert abs(chain.mean_steps - sum(step * probability for step, probability in steps.items())) < 1e-11
    assert (chain.steps.min, chain.steps.max) == (min(steps), inf if 400 in steps else max(steps))
    assert all(abs(chain.steps[step] - steps.get(step, 0)) < 1e-15 for step in range(12))


@pytest.mark.parametrize("seed", range(20))
def test_steps_without_cycles_match_propagation(seed):
    random = Random(seed)
    transitions = [random.choices(range(state + 1, 7), k=random.randint(1, 4)) for state in range(5)]
    chain = dw.repeat(lambda state: dw.Die(transitions[state]), 0, until={5, 6})
    assert dict(chain.steps) == propagate_directly(transitions, 6)[1]


def test_a_gamblers_ruin():
    walk = dw.repeat(lambda purse, bet: purse + bet, 30, roll=dw.Die([-1, 1]), until={0, 100})
    assert (walk.end[100], walk.mean_steps) == (Fraction(3, 10), 30 * 70)


def test_unbounded_dice_in_a_chain():
    def create_fight(damage):
        return dw.repeat(lambda remaining, hit: max(remaining - hit, 0), 20, roll=damage, until=0)

    unbounded, truncated = create_fight(d6.explode() - 1), create_fight(d6.explode(depth=4) - 1)
    assert abs(unbounded.mean_steps - truncated.mean_steps) < 1e-20
    assert (unbounded.steps.min, unbounded.steps.max) == (1, inf)
    overkill = dw.repeat(
        lambda remaining: remaining - d6.explode(), 20, until=lambda remaining: remaining <= 0
    )
    # Wald's identity
    assert float(overkill.end.mean + Fraction(21, 5) * overkill.mean_steps) == pytest.approx(20)


def test_a_wait_hidden_behind_a_rounded_chance_is_not_ignored():
    def step(state):
        return (
            (d6.explode() > 1000).map({0: "end", 1: "wait"})
            if state == 0
            else dw.Die({"end": 1, "wait": 10**150})
        )

    expected = 1 + d6.explode().at_least(1001) * (10**150 + 1)
    assert float(dw.repeat(step, 0, until="end").mean_steps / expected) == pytest.approx(1, rel=1e-12)


def test_a_chain_that_may_never_end_is_refused():
    with pytest.raises(dw.DiceError, match="From 3 this would go on for ever"):
        dw.repeat(lambda n: 3 if n == 3 else dw.d(4), 1, until=4)


@settings(max_examples=30)
@given(
    st.lists(st.lists(st.integers(1, 3), min_size=1, max_size=3).map(dw.Die), min_size=1, max_size=3),
    st.lists(st.integers(-5, 5), min_size=7, max_size=7),
    st.integers(0, 2),
)
def test_best_play(dice, prizes, rerolls):
    def score(roll):
        return Fraction(prizes[(roll[0] * 3 + sum(roll)) % 7], 2)

    @cache
    def compute_mean(held, remaining):
        rolls = enumerate_probabilities(
            lambda *r: r, *[{h: 1} if h else dict(die.items()) for h, die in zip(held, dice)]
        )
        return sum(probability * compute_best_value(roll, remaining) for roll, probability in rolls.items())

    def compute_best_value(roll, remaining):
        if not remaining:
            return score(sorted(roll, reverse=True))
        return max(compute_mean(held, remaining - 1) for held in product(*[(face, None) for face in roll]))

    play = dw.best_play(dw.Pool(dice), score, rerolls)
    assert play.value == play.score.mean == compute_mean((None,) * len(dice), rerolls)


def test_what_to_hold():
    play = dw.best_play(d6.pool(3), sum, rerolls=2)
    assert play.hold([4, 6, 1]) == (6,)
    assert play.hold([4, 6, 1], rerolls=1) == (4, 6)
    assert play.hold([4, 6, 1], rerolls=0) == (4, 6, 1)


def test_a_running_total_is_unbounded():
    def add_roll(total, _, roll):
        return total + sum(roll), roll[0] != roll[1]

    chain = dw.repeat(add_roll, (0, False), roll=dw.d(3).pool(2), until=lambda _, is_over: is_over)
    totals = chain.end.get_marginal(0)
    expected = dw.d(3).pool(2).rolls().explode(lambda high, low: high == low, score=sum)
    assert 0 < totals.error < 1e-15
    assert totals.same_odds(expected)
    assert (float(chain.mean_steps), chain.steps.min) == (pytest.approx(1.5, rel=1e-13), 1)


def test_a_finite_chain_with_many_states_stays_exact():
    chain = dw.repeat(lambda n, roll: n + roll, 0, roll=dw.Die([1]), until=25_000)
    assert (chain.end.error, chain.mean_steps) == (0, 25_000)


def test_a_chain_with_a_huge_denominator_is_rounded():
    chain = dw.repeat(lambda n, roll: n - roll, 1200, roll=dw.Die({1: 2**100, 2: 1}), until={0, -1})
    assert 0 < chain.end.error < 1e-30
    assert float(chain.end[-1] * 2**100) == pytest.approx(1, rel=1e-12)
    assert float(chain.mean_steps) == pytest.approx(1200, rel=1e-13)


def test_a_chain_without_a_final_state_is_refused_after_few_calls(monkeypatch):
    monkeypatch.setattr("dicewright.limits.MAX_CHAIN_STATES", 100_000)
    totals = []

    def add_roll(total, roll):
        totals.append(total)
        return total + roll

    with pytest.raises(dw.LimitError, match="more than 100,000 states"):
        dw.repeat(add_roll, 0, roll=dw.d(6), until=-1)
    assert len(totals) < 300_000  # the search would make 6 calls for each state


def test_a_long_chain_under_the_limit_is_answered():
    assert dw.repeat(lambda count: count + 1, 0, until=30_000).mean_steps == 30_000


def test_a_chain_depends_on_the_deal_that_it_rolls():
    ours, theirs = dw.Deck(range(1, 5)).deal(1, 1)
    chain = dw.repeat(lambda total, card: total + card, 0, roll=ours.sum(), until=lambda total: total > 2)
    for die in chain.end, chain.steps:
        with pytest.raises(dw.DiceError, match="one deal"):
            die + theirs.sum()


@pytest.mark.parametrize("seed", range(30))
def test_sparse_elimination_satisfies_the_equations(seed, monkeypatch):
    monkeypatch.setattr("dicewright.limits.MAX_DENSE_COMPONENT_SIZE", 0)
    random = Random(seed)
    size = random.randint(2, 12)
    rows = [{random.randrange(size): -random.randint(0, 3) for _ in range(3)} for _ in range(size)]
    for index, row in enumerate(rows):
        row[index] = random.randint(10, 12)
    constants = [random.randint(0, 5) for _ in rows]
    numerators, denominator = solve_balance([dict(row) for row in rows], constants)
    sums = [sum(value * numerators[column] for column, value in row.items()) for row in rows]
    assert denominator > 0 and sums == [constant * denominator for constant in constants]


def test_a_walk_with_thousands_of_states_is_exact():
    walk = dw.repeat(lambda purse, bet: purse + bet, 600, roll=dw.Die({-1: 1, 1: 2}), until={0, 2000})
    assert walk.end[2000] == (1 - Fraction(1, 2**600)) / (1 - Fraction(1, 2**2000))


def test_step_counts_from_matrix_powers_match_propagation():
    def create_walk(**limit):
        return dw.repeat(
            lambda purse, bet: purse + bet, dw.d(9) - 1, roll=dw.d(3) - 2, until={0, 14}, **limit
        )

    walk, expected = create_walk(), create_walk(most=600).steps
    assert all(abs(walk.steps[count] - expected[count]) < 1e-30 for count in range(600))
    assert (walk.steps.min, walk.steps.max) == (0, inf)
    assert float(walk.steps.mean) == pytest.approx(float(walk.mean_steps), rel=1e-14)


def test_a_fair_unbounded_walk_is_refused_after_few_calls():
    positions = []
    with pytest.raises(dw.LimitError, match="the chain has not ended is still"):
        dw.repeat(
            lambda position, step: positions.append(0) or position + step, 1, roll=dw.Die([-1, 1]), until=0
        )
    assert len(positions) < 100_000
