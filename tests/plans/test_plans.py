"""The three methods, against known values and against brute-force oracles that share no code with them."""

from collections import defaultdict
from fractions import Fraction as F
from functools import cache
from itertools import combinations_with_replacement, count, product
from math import prod

import pytest
from flint import fmpq, fmpq_mat
from hypothesis import given, settings
from hypothesis import strategies as st

import dicewright as dw
from dicewright import limits
from dicewright.plans.plan import Branch, Step
from dicewright.plans.target_parser import parse_plan_target
from dicewright.plans.verify import UnfairPlanError, solve_plan, verify_plan
from dicewright.render.plan.formats import serialize_plan

STANDARD = 4, 6, 8, 10, 12, 20
METHODS = "table", "factor", "fewest"


def solve_face_tables(steps):
    """Each result's chance and the expected rolls, from the face tables, by one dense linear solve."""
    size = len(steps)
    matrix = fmpq_mat(size, size)
    for index, step in enumerate(steps):
        assert len(step["faces"]) == step["die"]
        matrix[index, index] += 1
        for face in step["faces"]:
            if "goto" in face:
                matrix[face["goto"], index] -= fmpq(1, step["die"])
    visits = [
        F(int(value.p), int(value.q))
        for value in matrix.solve(fmpq_mat(size, 1, [1] + [0] * (size - 1))).entries()
    ]
    probabilities = defaultdict(F)
    for step, visit_count in zip(steps, visits):
        for face in step["faces"]:
            if "result" in face:
                result = face["result"]
                probabilities[tuple(result) if isinstance(result, list) else result] += (
                    visit_count / step["die"]
                )
    return probabilities, sum(visits)


def check_face_tables(verified, expected):
    probabilities, rolls = solve_face_tables(serialize_plan(verified)["steps"])
    assert probabilities == expected
    assert rolls == verified.expected_rolls


def create_uniform(sides):
    return dict.fromkeys(range(1, sides + 1), F(1, sides))


dice_sets = st.sets(st.sampled_from([2, 3, 4, 6, 7, 8, 10, 12, 20]), min_size=1, max_size=3)


@settings(max_examples=60)
@given(st.integers(2, 26), dice_sets, st.sampled_from(METHODS))
def test_plain_dice_are_fair_face_by_face(sides, dice, method):
    check_face_tables(dw.make(sides, dice, method), create_uniform(sides))


@settings(max_examples=60)
@given(st.lists(st.integers(1, 5), min_size=2, max_size=5), dice_sets, st.sampled_from(METHODS))
def test_weighted_results_are_fair_face_by_face(weights, dice, method):
    named = dict(zip("abcde", weights))
    check_face_tables(
        dw.make(named, dice, method), {name: F(weight, sum(weights)) for name, weight in named.items()}
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("dice", ["d6", "coin", "d4,d10"])
@pytest.mark.parametrize("weights", [(1, 1, 1), (2, 1), (1, 1, 3)])
@pytest.mark.parametrize("result_count", [2, 3])
def test_results_in_a_batch_are_independent(method, dice, weights, result_count):
    single = {name: F(weight, sum(weights)) for name, weight in zip("abc", weights)}
    expected = {names: prod(map(single.get, names)) for names in product(single, repeat=result_count)}
    verified = dw.make(single, dice, method, count=result_count)
    assert verified.expected_rolls <= result_count * dw.make(single, dice, method).expected_rolls
    if len(serialize_plan(verified)["steps"]) < 300:
        check_face_tables(verified, expected)


@pytest.mark.parametrize("dice", ["d6", "d4,d6"])
@pytest.mark.parametrize("expected", [create_uniform(11), {"a": F(2, 13), "b": F(2, 13), "c": F(9, 13)}])
def test_a_truncated_plan_is_fair(monkeypatch, dice, expected):
    best = dw.make(expected, dice, "fewest").expected_rolls
    for name, value in {
        "MAX_CYCLE_STEPS": 2,
        "MAX_OPTIMIZED_DENOMINATOR": 2,
        "INVERSE_TRUNCATION_PROBABILITY": 500,
    }.items():
        monkeypatch.setattr(limits, name, value)
    verified = dw.make(expected, dice, "fewest")
    check_face_tables(verified, expected)
    assert verified.lower_bound < best < verified.expected_rolls < best + F(1, 10)
    assert not verified.optimal


@cache
def compute_factor_rolls(sides, die_sides):
    if sides <= die_sides:
        return F(die_sides, die_sides // sides * sides)
    products = [
        compute_factor_rolls(divisor, die_sides) + compute_factor_rolls(sides // divisor, die_sides)
        for divisor in range(2, sides)
        if sides % divisor == 0
    ]
    return min(products) if products else compute_factor_rolls(sides + 1, die_sides) * F(sides + 1, sides)


def compute_knuth_yao_rolls(sides, die_sides):
    """The sum over j of (die_sides^j mod sides) / die_sides^j. Up to 128 sides, it is periodic from j = 7."""
    period = next(
        length for length in count(1) if pow(die_sides, 7 + length, sides) == pow(die_sides, 7, sides)
    )
    terms = [F(pow(die_sides, roll_count, sides), die_sides**roll_count) for roll_count in range(7 + period)]
    return sum(terms[:7]) + sum(terms[7:]) / (1 - F(1, die_sides**period))


@pytest.mark.parametrize("die_sides", [2, 6, 10, 20])
def test_every_method_up_to_d100(die_sides):
    for sides in range(2, 101):
        verified = dw.make(sides, die_sides, "fewest")
        die_count = next(die_count for die_count in count(1) if die_sides**die_count >= sides)
        assert verified.optimal
        assert verified.expected_rolls == compute_knuth_yao_rolls(sides, die_sides)
        assert verified.comparison["factor"] == compute_factor_rolls(sides, die_sides)
        assert (
            verified.comparison["table"]
            <= verified.comparison["rejection"]
            == F(die_count * die_sides**die_count, die_sides**die_count // sides * sides)
        )


@pytest.mark.parametrize("sides", [7, 19, 33, 51, 81, 201, 401, 667, 997])
def test_the_table_method_picks_the_best_dice(sides):
    throws = [
        throw for die_count in range(1, 7) for throw in combinations_with_replacement(STANDARD, die_count)
    ]
    best = min(
        F(len(throw) * prod(throw), prod(throw) // sides * sides) for throw in throws if prod(throw) >= sides
    )
    assert dw.make(sides, STANDARD).expected_rolls == best


@pytest.mark.parametrize(
    ("sides", "die", "factors", "rolls"),
    [
        (8, 6, "2,4", "5/2"),
        (9, 6, "3x3", "2"),
        (12, 6, "4,3", "5/2"),
        (11, 6, "11(4,3)", "30/11"),
        (11, 6, [4, 3], "30/11"),
        (24, 6, "4,6", "5/2"),
        (24, 6, "3,8(2,4)", "7/2"),
        (33, 6, "3,11(4,3)", "41/11"),
        (12, 10, "4,3", "85/36"),
    ],
)
def test_forced_factors(sides, die, factors, rolls):
    verified = dw.make(sides, die, factors=factors)
    assert verified.expected_rolls == F(rolls)
    check_face_tables(verified, create_uniform(sides))


def test_a_reroll_affects_only_its_own_subtree():
    d33 = dw.make(33, factors="3,11(4,3)")
    assert d33.follow([3, 1, 1]).result == 12
    assert str(d33.follow([3, 5]).next) == "red d6"
    assert str(d33.follow([3, 4, 6]).next) == "red d6"
    assert d33.follow([3, 4, 6, 4, 1]).result == 21
    assert d33.one_throw == F(4, 6) * F(11, 12)


@pytest.mark.parametrize("sides", [9, 13, 14, 23, 33, 47, 81])
def test_several_kinds_match_the_splitting_model(sides):
    cost = [0.0] * sides
    for _ in range(40):
        for remainder in range(1, sides):
            cost[remainder] = min(
                [remainder + cost[remainder * die % sides] / die for die in STANDARD]
                + [cost[split] + cost[remainder - split] for split in range(1, remainder)]
            )
    verified = dw.make(sides, STANDARD, "fewest")
    assert float(verified.expected_rolls) == pytest.approx(cost[1], abs=1e-12)
    assert verified.lower_bound < verified.expected_rolls
    assert not verified.optimal


@pytest.mark.parametrize(
    ("target", "dice", "result_count", "rolls"),
    [
        ("d13", "standard", 1, "1080/793"),
        ("d33", "standard", 1, "177037/88000"),
        ("d71", "standard", 1, "6728392/3317759"),
        ("2d6", "d20", 1, "191645/152019"),
        ("2d6", "d6", 1, "11/6"),
        ("2d6", "standard", 1, "605119/480000"),
        ("3d6", "coin", 1, "2345/513"),
        ("4d6kh3", "d10", 1, "1577788698401/999999999000"),
        ("35%", "d6", 1, "6/5"),
        ("2/7", "d10", 1, "10/9"),
        ("d7", "d6", 2, "622722/199955"),
    ],
)
def test_known_fewest_rolls(target, dice, result_count, rolls):
    assert dw.make(target, dice, "fewest", count=result_count).expected_rolls == F(rolls)


@pytest.mark.parametrize("dice", ["d6", "standard"])
@pytest.mark.parametrize("sides", [2_003, 1_000_003, 10**20 + 39])
def test_large_dice_stay_small_plans(sides, dice):
    verified = dw.make(sides, dice, "fewest")
    assert verified.lower_bound <= verified.expected_rolls == min(verified.comparison.values())
    assert len(verified.comparison) == 4
    if dice == "d6":
        assert abs(
            verified.expected_rolls
            - sum(F(pow(6, roll_count, sides), 6**roll_count) for roll_count in range(200))
        ) < F(1, 10**20)


def test_the_verifier_rejects_rerolling_too_little():
    """A d11 as a d4 and a d3, where the twelfth number rerolls only the d3."""
    plan = (
        Step(1, (6,), (Branch(0, 4, 4, goto=1), Branch(4, 6, goto=0))),
        Step(4, (6,), (Branch(0, 22, 11, 2), Branch(22, 24, goto=2))),
        Step(1, (6,), (Branch(0, 4, 2, 2, first=9), Branch(4, 6, goto=2))),
    )
    assert solve_plan(plan).probabilities == [(range(9), F(1, 12)), (range(9, 11), F(1, 8))]
    with pytest.raises(UnfairPlanError, match="does not give the odds of d11"):
        verify_plan(plan, parse_plan_target(11))
    corrected_plan = plan[0], plan[1]._replace(branches=(Branch(0, 22, 11, 2), Branch(22, 24, goto=0)))
    assert verify_plan(corrected_plan, parse_plan_target(11)).expected_rolls == F(30, 11)


@pytest.mark.parametrize(
    ("branches", "message"),
    [
        ([Branch(0, 6, 4)], "unevenly"),
        ([Branch(0, 4, 4)], "does not cover"),
        ([Branch(0, 4, 4), Branch(3, 6, goto=0)], "does not cover"),
        ([Branch(0, 4, 4), Branch(4, 6, 2, goto=0)], "does not fit"),
        ([Branch(0, 4, 4), Branch(4, 6, goto=1)], "does not fit"),
        ([Branch(0, 6, goto=0)], "never ends"),
    ],
)
def test_the_verifier_rejects_malformed_plans(branches, message):
    with pytest.raises(UnfairPlanError, match=message):
        solve_plan((Step(1, (6,), tuple(branches)),))
