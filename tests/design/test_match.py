import json
import subprocess
import sys
from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dicewright as dw
from dicewright.design.formula import DiceFormula, Term
from dicewright.design.term_distributions import compute_term_curves


@cache
def enumerate_formulas(die_sizes, max_dice):
    """Each formula without a constant, with its probabilities from its lowest outcome up."""
    terms = [
        Term(dice, sides, low, high)
        for sides, dice in product(die_sizes, range(1, max_dice + 1))
        for low in range(dice)
        for high in range(dice - low)
    ]
    sums = [(term,) for term in terms] + list(combinations_with_replacement(terms, 2))
    formulas = [DiceFormula(terms, 0) for terms in sums if sum(term.die_count for term in terms) <= max_dice]
    return [(formula, list(formula.die.floats().values())) for formula in formulas]


def enumerate_distances(weights, die_sizes, max_dice, tails, same_range=False):
    """Brute force: the least distance of each formula over all its constants."""
    total, min_outcome, max_outcome = sum(weights.values()), min(weights) - tails, max(weights) + tails
    for formula, probabilities in enumerate_formulas(die_sizes, max_dice):
        starts = range(min_outcome, max_outcome - len(probabilities) + 2)
        if starts and (len(starts) == 1 or not same_range):
            overlap = max(
                sum(
                    min(probability, weights.get(outcome, 0) / total)
                    for outcome, probability in enumerate(probabilities, start)
                )
                for start in starts
            )
            if len(formula.terms) == 1 or overlap >= 0.1:
                yield formula, 1 - overlap


TARGETS = st.one_of(
    st.lists(st.integers(1, 30), min_size=1, max_size=16).map(lambda weights: dict(enumerate(weights, -3))),
    st.dictionaries(st.integers(-10, 70), st.integers(1, 9), min_size=1, max_size=9),
    st.dictionaries(st.integers(0, 30).map(lambda step: 7 * step), st.integers(1, 9), min_size=2, max_size=6),
    st.lists(st.integers(1, 60), min_size=20, max_size=40).map(
        lambda weights: {3 * index + weight % 3: weight**2 for index, weight in enumerate(weights)}
    ),
    st.sampled_from(enumerate_formulas((3, 5), 4)).map(lambda entry: dict(enumerate(entry[1]))),
)
DIE_SIZES = st.sampled_from([(2, 6), (3, 4), (8,)])


@pytest.mark.parametrize(("sides", "max_dice", "max_kept"), [(2, 12, 12), (6, 7, 7), (7, 6, 2), (20, 4, 4)])
def test_float_terms_agree_with_core(sides, max_dice, max_kept):
    curves = compute_term_curves(sides, max_dice, max_kept)
    assert len(curves) == sum(n - k + 1 for n in range(max_dice + 1) for k in range(1, min(n, max_kept) + 1))
    for term, probabilities in curves.items():
        assert list(probabilities) == pytest.approx(
            list(DiceFormula((term,), 0).die.floats().values()), rel=1e-12, abs=0
        )


@settings(max_examples=60)
@given(TARGETS, DIE_SIZES, st.sampled_from([None, 0, 2, 40]))
def test_pruned_search_matches_brute_force(weights, die_sizes, tails):
    best = {}
    for formula, distance in enumerate_distances(weights, die_sizes, 5, tails or 0, tails is None):
        best[formula.dice] = min(distance, best.get(formula.dice, 1))
    matches = dw.match(weights, die_sizes, max_dice=5, tails=tails, same_range=tails is None)
    assert {match.formula.dice: match.distance for match in matches} == pytest.approx(best, abs=1e-8)


@settings(max_examples=40)
@given(TARGETS, DIE_SIZES, st.sampled_from([0, 2, 40]), st.sampled_from([None, 3]))
def test_tradeoff_is_the_pareto_front_of_brute_force(weights, die_sizes, tails, top):
    total, distances_by_effort = sum(weights.values()), defaultdict(list)
    for formula, distance in enumerate_distances(weights, die_sizes, 4, tails):
        distances_by_effort[formula.effort + 1].append(distance)  # with a constant
        if min(weights) - tails <= formula.min and formula.max <= max(weights) + tails:
            overlap = sum(
                min(p, weights.get(outcome, 0) / total) for outcome, p in formula.die.floats().items()
            )
            if len(formula.terms) == 1 or overlap >= 0.1:
                distances_by_effort[formula.effort].append(1 - overlap)
    expected = {}
    for effort, distances in sorted(distances_by_effort.items()):
        if min(distances) < min(expected.values(), default=2) - 1e-8:
            expected[effort] = min(distances)
    tradeoff = dw.match(weights, die_sizes, max_dice=4, tails=tails, top=top).tradeoff
    assert {match.effort: match.distance for match in tradeoff} == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    ("terms", "constant", "effort"),
    [
        ([Term(1, 20)], 0, 1),
        ([Term(3, 6)], 2, 6),
        ([Term(4, 6, 1)], 0, 8),
        ([Term(1, 8), Term(1, 6)], 0, 5),
        ([Term(5, 8, 2, 1)], 2, 13),
    ],
)
def test_effort(terms, constant, effort):
    assert DiceFormula(tuple(terms), constant).effort == effort


def test_the_simplest_close_formula_leads(cli):
    matches = dw.match("4d6kh3", "d8")
    assert (matches.recommended.text, matches[0].text) == ("3d8kh2+1", "5d8dl2dh1+2")
    assert cli("match", "4d6kh3", "--dice", "d8")[1].split("\n\n")[1].startswith("Roll 3d8kh2+1:")
    document = json.loads(cli("match", "4d6kh3", "--dice", "d8", "--format", "json")[1])
    assert document["recommended"] in document["tradeoff"]
    assert (document["recommended"]["effort"], document["matches"][0]["effort"]) == (7, 13)
    assert document["reading"] == ["Target: table notation.", "Dice: d8."]


@settings(max_examples=20)
@given(TARGETS, DIE_SIZES)
def test_top_matches_agree_with_brute_force(weights, die_sizes):
    distances = [
        distance
        for formula, distance in enumerate_distances(weights, die_sizes, 4, 40)
        if not (
            len(formula.terms) == 2 and {t[1:] for t in formula.terms} == {(formula.terms[0].sides, 0, 0)}
        )
    ]
    matches = dw.match(weights, die_sizes, max_dice=4, tails=40, top=12)
    assert [match.distance for match in matches] == pytest.approx(sorted(distances)[:12], abs=1e-8)


@pytest.mark.parametrize(
    ("dice", "terms", "same_range", "text", "distance"),
    [
        ("d2", 1, False, "20d2kh15-12", 0.142404),
        ("d2", 2, False, "20d2dl7dh4+19d2dl7dh3-18", 0.014215),
        ("d2", 2, True, "20d2dl7dh5+19d2dl7dh5-12", 0.016005),
        ("d4", 1, False, "10d4kh7-9", 0.026619),
        ("d4", 2, False, "20d4dl14dh2+12d4dl5dh1-21", 0.010632),
        ("d4", 2, True, "9d4dl3dh1-2", 0.075709),
        ("d8", 1, False, "5d8dl2dh1+2", 0.016484),
        ("d8", 2, False, "20d8dl16dh3+5d8dl2dh1-5", 0.008285),
        ("d2,d4,d8,d10,d12,d20", 1, False, "10d20dl6dh3-1", 0.01397),
        ("d2,d4,d8,d10,d12,d20", 2, False, "10d20dl6dh3+7d4dl4dh2-4", 0.00646),
        ("d2,d4,d8,d10,d12,d20", 2, True, "4d12dl2dh1+20d2dl9dh7-2", 0.009125),
    ],
)
def test_substitutes_for_4d6_drop_lowest(dice, terms, same_range, text, distance):
    range_options = {"same_range": True} if same_range else {"tails": "any"}
    best = dw.match("4d6kh3", dice, terms=terms, max_dice=40, per_term=20, **range_options)[0]
    assert (best.text, best.distance) == (text, pytest.approx(distance, abs=1e-6))


def test_the_default_is_one_for_each_number_of_dice():
    matches = dw.match("4d6kh3")
    assert (matches[0].text, matches[0].distance) == ("4d6kh3", 0)
    assert sorted(match.formula.dice for match in matches) == list(range(1, 11))
    target = matches.target.die
    for match in matches:
        die = dw.odds(match.text)
        assert 0 <= die.min <= die.max <= 21
        assert match.distance == float(sum(abs(die[x] - target[x]) for x in range(22)) / 2)
    assert matches == sorted(matches, key=lambda match: match.distance)


def test_ties_go_to_the_simplest_formula_and_the_nearest_mean():
    assert dw.match("3d6", top=1)[0].text == "3d6"
    assert dw.match("d100", "d20", max_dice=1)[0].text == "1d20+40"


def test_kinds_of_target():
    program = 'output d4\noutput 2d6 named "two"\nX: {\n1, 2\n}'
    for target in "2d6", dw.odds("2d6"), {x: 6 - abs(x - 7) for x in range(1, 14)}:
        assert dw.match(target, max_dice=2)[0].text == "2d6"
    assert dw.match(program, output="two", max_dice=2)[0].text == "2d6"
    assert "first of 2" in dw.match(program, max_dice=2).target.notes[-1]
    assert dw.match({10**19: Fraction(1, 2), 10**19 + 1: 0.5}, "d2")[0].text == f"1d2+{10**19 - 1}"
    bell = dw.match(mean="12.3", sd=30, max_dice=1).target.die
    assert (bell.mean, bell.sd) == pytest.approx((12.3, 30), abs=1e-4)


def test_unbounded_and_rounded_targets():
    assert dw.match("d6!", "d6", max_dice=1)[0].distance == pytest.approx(1 / 6)
    assert dw.match("3000d20", max_dice=2)[0].formula.mean == 31500


def test_command(cli, tmp_path):
    table, chart = tmp_path / "curve.csv", tmp_path / "chart.svg"
    table.write_text(cli("run", "-e", "output d6 output 2d4+1", "--format", "csv")[1])
    status, out, _ = cli("match", table, "--output", 2, "--format", "json", "--plot", chart)
    best = json.loads(out)["matches"][0]
    assert (status, best["text"], best["min"], best["max"], best["mean"]) == (0, "2d4+1", 3, 9, 6)
    assert "2d4+1" in chart.read_text()
    assert cli("match", "d6", "--format", "csv")[1].splitlines()[1].startswith("1d6,0.0,1,1,6,3.5,")
    assert "No formula" in cli("match", "4d6kh3", "--dice", "d8", "--same-range")[1]


def test_only_match_imports_numpy():
    script = (
        "import sys; from dicewright.cli.commands import range, relabel; sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "Give either"),
        ("--mean 3", "Give either"),
        ("d6 --mean 3 --sd 1", "Give either"),
        ("--mean 3 --sd 0", "at least 0.5"),
        ("--mean 3 --sd 1e9", "limit for the sd"),
        ("--mean 3 --sd 1 --same-range", "no range"),
        ("d6! --same-range", "unbounded"),
        ("d6/2", "one is 1/2"),
        ("d100000", "limit is 10,000"),
        ("d6+" + "9" * 400, "past the limit"),
        ("d6 --terms 3", "limit is 2"),
        ("d6 --max-dice 0", "at least 1"),
        ("d6 --tails long", 'not "long"'),
        ("d6 --output 2", 'no output "2"'),
        ("d6 --dice d1000 --max-dice 40 --tails any", "would store"),
        ("d6 --columns 1,2", "only to a table"),
        ("missing.csv", "cannot be read"),
    ],
)
def test_invalid_input_is_refused(cli, arguments, message):
    status, out, err = cli("match", *arguments.split())
    assert (status, out) == (2, "")
    assert message in err
