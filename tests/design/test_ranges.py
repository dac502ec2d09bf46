import json
from fractions import Fraction
from itertools import product
from math import hypot

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dicewright as dw
from dicewright.design.sparkline import compute_sparkline

DIE_SIZES = st.lists(st.integers(2, 14), min_size=1, max_size=4, unique=True)


def list_texts(formulas):
    return [formula.text for formula in formulas]


def enumerate_sums(span, die_sizes):
    """Brute force: the (count, sides) terms of every sum with this `span`, largest die first."""
    die_sizes = sorted(die_sizes, reverse=True)
    count_vectors = product(*(range(span // (sides - 1) + 1) for sides in die_sizes))
    fitting = [
        counts for counts in count_vectors if sum(n * (s - 1) for n, s in zip(counts, die_sizes)) == span
    ]
    return [[(n, s) for n, s in zip(counts, die_sizes) if n] for counts in sorted(fitting, key=sum)]


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (1, 100, "1d100 3d34-2 9d12-8 11d10-10 33d4-32 99d2-98"),
        (1, 20, "1d20 19d2-18"),
        (1, 19, "1d19 2d10-1 3d7-2 6d4-5 9d3-8 18d2-17"),
        (3, 18, "1d16+2 3d6 5d4-2 15d2-12"),
        (-4, 4, "1d9-5 2d5-6 4d3-8 8d2-12"),
        (-7, -7, "-7"),
        (0, 0, "0"),
    ],
)
def test_single_term_formulas(low, high, expected):
    assert list_texts(dw.dice_for_range(low, high)) == expected.split()


def test_a_huge_span_is_factored():
    formulas = dw.dice_for_range(0, "10^18")
    assert len(formulas) == 19 * 19
    assert {(formula.min, formula.max, formula.mean) for formula in formulas} == {(0, 10**18, 5 * 10**17)}
    assert [formula.dice for formula in dw.dice_for_range(0, 999999929 * 999999937)][1:3] == [
        999999929,
        999999937,
    ]


@pytest.mark.parametrize(
    ("low", "high", "standard", "extended"),
    [(3, 18, 4, 25), (1, 19, 6, 40), (1, 20, 7, 47), (1, 100, 1296, 27378)],
)
def test_mixed_counts(low, high, standard, extended):
    for dice, count in ("standard", standard), ("d2, standard, D%", extended):
        formulas = dw.dice_for_range(low, high, dice)
        assert formulas.total == len(set(formulas)) == count


@given(st.integers(0, 30), DIE_SIZES)
def test_mixed_sums_match_brute_force(span, die_sizes):
    formulas = dw.dice_for_range(0, span, die_sizes)
    assert [[term[:2] for term in formula.terms] for formula in formulas] == enumerate_sums(span, die_sizes)
    assert formulas.total == len(formulas)
    if not formulas:
        below = next((s for s in range(span, 0, -1) if enumerate_sums(s, die_sizes)), None)
        above = next(s for s in range(span, 99) if enumerate_sums(s, die_sizes))
        ranges = {ends for s in (below, above) if s for ends in ((0, s), (span - s, span))}
        assert {(formula.min, formula.max) for formula in formulas.nearest} == ranges


def test_mixed_sums_of_a_huge_span():
    formulas = dw.dice_for_range(0, 15 * 10**16, "d4,d6", limit=2)
    assert formulas.total == 10**16 + 1
    assert [formula.dice for formula in formulas] == [3 * 10**16, 3 * 10**16 + 2]
    assert [formula.max for formula in dw.dice_for_range(0, 10**18 + 1, "d5,d7").nearest[::2]] == [
        10**18,
        10**18 + 2,
    ]


@given(st.integers(-9, 9), st.integers(0, 12), st.none() | DIE_SIZES)
def test_statistics_match_the_notation(low, span, die_sizes):
    formulas = dw.dice_for_range(low, low + span, die_sizes, drop=2)
    assert formulas.total == len(set(formulas))
    assert [formula.dice for formula in formulas] == sorted(formula.dice for formula in formulas)
    for formula in formulas[::7]:
        die = dw.odds(formula.text)
        assert (die.min, die.max, die.mean) == (low, low + span, formula.mean)
        assert die.sd == pytest.approx(formula.sd)


def test_ranking():
    unranked = dw.dice_for_range(3, 18, "standard", keep=True)
    ranked = dw.dice_for_range(3, 18, "standard", keep=True, mean="12.25", sd=2.85, limit=9)
    assert ranked == sorted(unranked, key=lambda formula: hypot(formula.mean - 12.25, formula.sd - 2.85))[:9]
    assert (ranked[0].text, ranked[0].mean) == ("4d6kh3", Fraction(15869, 1296))
    assert list_texts(dw.dice_for_range(3, 18, sd=2.4)) == ["5d4-2", "15d2-12", "3d6", "1d16+2"]
    assert "--keep" in dw.dice_for_range(3, 18, mean=12).notes[0]


@pytest.mark.parametrize(("span", "dice"), [(15, None), (840, None), (4000, None), (400, "d2,d100")])
def test_sparklines_approximate_the_distribution(span, dice):
    for formula in dw.dice_for_range(0, span, dice, limit=16):
        probabilities, heights = formula.die.floats(), compute_sparkline(formula)
        exact_heights = [probabilities[span * column // (len(heights) - 1)] for column in range(len(heights))]
        assert heights == pytest.approx([height / max(exact_heights) for height in exact_heights], abs=0.06)


DIVISOR_SEARCH = """
function: divides A:n into B:n {{ result: B / A * A = B }}
SPAN: {high} - {low}
loop COUNT over {counts} {{
  if [divides COUNT into SPAN] {{
    SIDES: SPAN / COUNT + 1
    SHIFT: {low} - COUNT
    if SHIFT < 0 {{ output COUNT d SIDES + SHIFT named "[COUNT]d[SIDES][SHIFT]" }}
    else if SHIFT > 0 {{ output COUNT d SIDES + SHIFT named "[COUNT]d[SIDES]+[SHIFT]" }}
    else {{ output COUNT d SIDES named "[COUNT]d[SIDES]" }}
  }}
}}
"""


@pytest.mark.parametrize(
    ("low", "high", "counts"), [(1, 100, "{1, 3, 9, 11, 33, 99}"), (1, 19, "{1..SPAN}"), (3, 18, "{1..SPAN}")]
)
def test_anydice_programs_find_the_same_dice(low, high, counts):
    outputs = dw.run(DIVISOR_SEARCH.format(low=low, high=high, counts=counts))
    assert [(out.name, out.die.floats()) for out in outputs] == [
        (formula.text, formula.die.floats()) for formula in dw.dice_for_range(low, high)
    ]


def test_anydice_keep_forms_are_listed():
    outputs = dw.run("""
        function: best K:n of N:n with SIDES:n { result: [highest K of N d SIDES] + 3 - K }
        output [best 3 of 4 with 6] named "4d6kh3"
        output [best 5 of 7 with 4] named "7d4kh5-2"
        output [best 15 of 20 with 2] named "20d2kh15-12"
    """)
    listed = {formula.text: formula for formula in dw.dice_for_range(3, 18, keep=True)}
    assert [out.die.floats() for out in outputs] == [listed[out.name].die.floats() for out in outputs]


def test_output_formats(cli):
    assert "range -1000000 to -1000." in cli("range", "-10^6", "-1,000", "--limit", 0)[1]
    document = json.loads(cli("range", -2, 13, "--dice", "d4,d6", "--format", "json")[1])
    assert document["count"] == 2
    assert [(formula["text"], formula["mean"]) for formula in document["formulas"]] == [
        ("3d6-5", 5.5),
        ("5d4-7", 5.5),
    ]
    assert cli("range", 3, 18, "--format", "csv")[1].splitlines()[3] == "5d4-2,5,10.5,2.5"
    _, out, err = cli("range", 1, 100, "--dice", "standard")
    assert len(out.splitlines()) == 23
    assert "1,276 more" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("18 3", "is descending"),
        ("1 2.5", "must be an integer"),
        ("1 x", 'must be a number, not "x"'),
        ("1 1e999", "past the limit"),
        ("1 6 --dice d4,2d6", 'column 4: "2d6" is not a kind of die'),
        ("1 6 --dice d1", "always shows the same face"),
        ("1 6 --dice ,", "no dice"),
        ("1 6 --sd -1", "negative"),
        ("1 6 --sd nan", "must be a number"),
        ("1 6 --mean 3,5", "with a point"),
        ("1 6 --limit -1", "at least 0"),
        ("1 5000 --keep", "at most 1,000 apart"),
        ("1 5000 --dice standard --sd 50", "limit for ranking"),
    ],
)
def test_invalid_input_is_refused(cli, arguments, message):
    status, out, err = cli("range", *arguments.split())
    assert (status, out) == (2, "")
    assert message in err


def test_a_list_is_not_a_number_with_a_comma():
    with pytest.raises(dw.DiceError, match="one number, not a list"):
        dw.dice_for_range(0, [1, 200])
