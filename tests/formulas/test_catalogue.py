import random
import re
from fractions import Fraction
from itertools import combinations

import pytest
import sympy
from formula_oracles import ORACLES, create_value_grid, evaluate_oracle

import dicewright as dw
from dicewright.formulas.catalogue import ENTRIES

for_each_entry = pytest.mark.parametrize("name", ENTRIES)
SYMBOLS = {letter: sympy.Symbol(letter) for letter in "nstkxymdgfijz"}


def get_values(formula):
    return [result.value for result in formula.results.values()]


def test_every_entry_has_an_oracle():
    assert ORACLES.keys() == ENTRIES.keys()


@for_each_entry
def test_values_equal_enumeration(name):
    rows = dw.formula(name, **create_value_grid(ENTRIES[name])).rows
    assert len(rows) >= 4
    for row in rows:
        assert get_values(row) == evaluate_oracle(name, row.given), row.given


@for_each_entry
def test_sympy_parses_the_text_for_any_subset_of_values(name):
    rows = dw.formula(name, **create_value_grid(ENTRIES[name])).rows
    generator = random.Random(name)
    names = list(rows[0].given)
    subsets = [subset for size in range(len(names) + 1) for subset in combinations(names, size)]
    # SymPy's own sums are slow, so it gets small dice.
    small = [row for row in rows if row.given.get("s", 2) in (2, 3) and row.given.get("x", 0) <= 2]
    ordinary = [row for row in small if 0 < row.value != 1] or small
    for subset in [(), *generator.sample(subsets[1:], min(3, len(subsets) - 1))]:
        row = generator.choice(generator.choice([small, ordinary]) if subset else ordinary)
        partial = dw.formula(name, **{variable: row.given[variable] for variable in subset})
        for result, expected in zip(partial.results.values(), get_values(row)):
            edge = next((value for condition, value in result.edges if condition.subs(row.given)), None)
            parsed = sympy.sympify(result.text, SYMBOLS) if edge is None else edge
            assert evaluate_sums(parsed.subs(row.given)) == expected, (row.given, subset, result.name)
            assert result.value in (None, expected)


def evaluate_sums(expression):
    """Evaluate the outermost sum first, so that the bounds inside it are numbers."""
    if isinstance(expression, sympy.Sum):
        *inner, (index, first, last) = expression.limits
        term = sympy.Sum(expression.function, *inner) if inner else expression.function
        return sum(evaluate_sums(term.xreplace({index: sympy.S(value)})) for value in range(first, last + 1))
    if expression.has(sympy.Sum):
        return expression.func(*map(evaluate_sums, expression.args))
    return sympy.hyperexpand(expression.doit())


@for_each_entry
def test_latex_is_a_reordering_of_sympys(name):
    def get_characters(latex):
        return sorted(re.findall(r"[a-zA-Z0-9!-]", re.sub(r"\\[a-z]+", "", latex)))

    for result in dw.formula(name).results.values():
        if all(len(total.limits) == 1 for total in result.expression.atoms(sympy.Sum)):
            assert get_characters(result.latex) == get_characters(sympy.latex(result.expression))


@pytest.mark.parametrize(
    "name", [name for name, entry in ENTRIES.items() if entry.quantities[0].degree is not None]
)
def test_closed_forms_hold_beyond_the_interpolation_points(name):
    others = {variable: value for variable, value in ENTRIES[name].example.items() if variable != "s"}
    closed, summed = dw.formula(name, **others), dw.formula(name, **others, s=41)
    for result, expected in zip(closed.results.values(), get_values(summed)):
        assert not result.expression.has(sympy.Sum)
        assert result.expression.subs("s", 41) == expected


def test_very_many_sides_need_no_sum():
    s = 10**12
    assert dw.formula("highest-mean", n=2, s=s).value == Fraction((s + 1) * (4 * s - 1), 6 * s)


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("at-least-k-successes", {"n": 3, "s": 6, "t": 5, "k": 2}, "7/27"),
        ("exactly-k-at-most", {"n": 3, "s": 6, "t": 2, "k": 2}, "2/9"),
        ("some-pair", {"n": 3, "s": 6}, "4/9"),
        ("average-at-least", {"n": 3, "s": 6, "t": 5}, "5/54"),
        ("average-rounded-at-least", {"n": 3, "s": 6, "t": 5}, "35/216"),
        ("low-vs-low", {"s": 20}, "14561999/32000000"),
        ("ties-ignored", {"x": 2, "y": 1, "s": 6}, "25/36"),
        ("ties-coin", {"x": 2, "y": 1, "s": 6}, "143/216"),
        ("ties-next-highest", {"x": 2, "y": 1, "s": 6}, "161/216"),
        ("drop-lowest-mean", {"n": 4, "s": 6}, "15869/1296"),
        ("exploding-at-least", {"s": 4, "t": 6}, "3/16"),
    ],
)
def test_known_values(name, values, expected):
    assert dw.formula(name, **values).value == Fraction(expected)


def test_large_pools_agree_with_the_engine():
    with dw.Budget(exact=True):
        total, kept = dw.odds("200d100"), dw.odds("60d20kh25")
    assert dw.formula("sum-equals", n=200, s=100, t=10_000).value == total[10_000]
    assert dw.formula("keep-highest-mean", n=60, s=20, k=25).value == kept.mean


def test_large_values_stay_unexpanded_in_a_formula():
    formula = dw.formula("sum-equals", n=1000, s=100)
    assert formula.text.endswith("/100^1000")
    assert formula.expression.free_symbols == {sympy.Symbol("t")}
    assert len(dw.formula("some-pair", n=10**15).text) < 100


def test_table_omits_rows_outside_the_domain():
    table = dw.formula("kth-highest-mean", n="1..3", s=6, k=2)
    assert [row.given["n"] for row in table.rows] == [2, 3]
    assert table.notes == ["1 row is left out. This formula needs k <= n, but n is 1 and k is 2."]


def test_values_may_be_typed_in_several_ways():
    for typed in "2..4", " 2, 3..4 ", range(2, 5), [2, 3, 4]:
        rows = dw.formula("One Face", S=typed).rows
        assert [row.value for row in rows] == [Fraction(1, 2), Fraction(1, 3), Fraction(1, 4)]
    assert dw.formula("all", n="", s=None).given == {}


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("at-least-k-sucesses", {}, "Did you mean at-least-k-successes"),
        ("4dNkh3", {}, "formula derive"),
        ("all", {"t": 3}, r'no variable "t". It has n \(dice\), s \(sides\)'),
        ("all", {"s": 0}, "needs s >= 1, but s is 0"),
        ("all", {"s": "-3..0"}, "needs s >= 1, but s is -3"),
        ("all", {"s": 2.5}, "s must be a whole number, not 2.5"),
        ("all", {"s": "__import__('os')"}, "s must be a whole number"),
        ("all", {"s": "6..1"}, "Write 1..6"),
        ("all", {"s": "1,000"}, "looks like thousands"),
        ("all", {"s": []}, "no values for s"),
        ("all", {"s": 6, "S": 6}, "s is given twice"),
        ("ties-reroll", {"s": 1}, "needs s >= 2"),
        ("cards-mean", {"d": 52, "n": 53}, "needs n <= d"),
    ],
)
def test_invalid_input_errors(name, values, message):
    with pytest.raises(dw.DiceError, match=message):
        dw.formula(name, **values)


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("all", {"n": 10**9, "s": 6}, "digits"),
        ("all", {"n": "9" * 5000}, "at most 18 digits"),
        ("some-pair", {"n": 10**9, "s": 10**12}, "digits"),
        ("at-least-k-successes", {"n": 10**9, "s": 6, "t": 5, "k": 2}, "digits"),
        ("highest-mean", {"n": 300, "s": 10**9}, "terms"),
        ("ties-next-highest", {"x": 1000, "y": 1000, "s": 100}, "2,000 dice"),
        ("all", {"n": "1..1000000000000", "s": 6}, "10,000 rows"),
        ("all", {"n": "1..101"}, "100 rows"),
    ],
)
def test_limits(name, values, message):
    with pytest.raises(dw.LimitError, match=message):
        dw.formula(name, **values)


def test_huge_dice_and_long_sums():
    sides = 2000
    assert dw.formula("highest-mean", n=40, s=sides).value == sum(
        1 - Fraction(face, sides) ** 40 for face in range(sides)
    )
    assert dw.formula("lowest-mean", n=30, s=10**12).value / 10**12 == pytest.approx(1 / 31)
    assert dw.formula("sum-at-most", n=999, s=100, t=50_449).value == Fraction(1, 2)
    for n, s, t in (40, 6, 150), (5, 300, 1000):
        assert dw.formula("sum-equals", n=n, s=s, t=t).value == dw.odds(f"{n}d{s}")[t]
