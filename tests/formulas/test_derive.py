import os
import random
from fractions import Fraction
from itertools import product

import pytest
import sympy
from flint import fmpq
from formula_oracles import compute_mean

import dicewright as dw
from dicewright.core.budget import Budget
from dicewright.formulas.derivation.degree_bounds import find_degree_bound
from dicewright.formulas.derivation.expression import FreeExpression
from dicewright.formulas.derivation.means import PRECISION_BITS, MeanTable
from dicewright.formulas.derivation.recurrence_bounds import find_recurrence_bound
from dicewright.formulas.derivation.recurrences import interpolate_exponential
from dicewright.formulas.interpolation import interpolate_over_power
from dicewright.notation.dialect_resolution import parse_expression

# Raise it for a longer run of the property tests.
SAMPLE_COUNT = int(os.environ.get("DICEWRIGHT_DERIVE_SAMPLES", "150"))
N = sympy.Symbol("N")
PICKS = {"low": "3dNkl1", "mid": "3dNkh2kl1", "high": "3dNkh1"}


@pytest.mark.parametrize(("first", "second"), list(product(PICKS, repeat=2)))
def test_the_nine_pairings(first, second):
    listed = dw.formula(f"{first}-vs-{second}")
    for name, symbol in {"win": ">", "tie": "=", "lose": "<"}.items():
        derived = dw.derive(f"{PICKS[first]} {symbol} {PICKS[second]}")
        assert derived.proved
        assert sympy.cancel(derived.expression.subs("N", "s") - listed[name].expression) == 0


@pytest.mark.parametrize(
    ("text", "dice", "rule", "proved"),
    [
        ("4dNkh3", 4, lambda r: sum(r[:3]), True),
        ("4dNkh3 >= 9", 4, lambda r: sum(r[:3]) >= 9, True),
        ("3dN >= 10", 3, lambda r: sum(r) >= 10, True),
        ("abs(dN - dN)", 2, lambda r: r[0] - r[1], True),
        ("count(3dN>=5) >= 2", 3, lambda r: r[1] >= 5, True),
        ("dN * dN", 2, lambda r: r[0] * r[1], True),
        ("floor(2dN / 3)", 2, lambda r: sum(r) // 3, False),
        ("3dNkh2 > N", 3, None, False),
    ],
)
def test_values_equal_enumeration(text, dice, rule, proved):
    table = dw.derive(text, N="1..11")
    assert table.proved == proved
    assert [row.value for row in table.rows] == [
        compute_mean(rule or (lambda r, n=n: r[0] + r[1] > n), dice, n) for n in range(1, 12)
    ]


def parse_free_expression(text):
    return FreeExpression(parse_expression(text, None, free_parameter="N"))


def compute_engine_mean(expression, n):
    """Return the mean from the whole distribution, without the shortcuts of MeanTable."""
    mean = dw.Die.from_distribution(expression.compute_distribution(expression.tree, n)).mean
    return fmpq(mean.numerator, mean.denominator)


SIDES_LEAVES = (
    *(
        "dN",
        "dN",
        "2dN",
        "2dNkh1",
        "2dNkl1",
        "3dNdl1",
        "dNro<=2",
        "2dNmin{0}kl1",
        "dNmax{0}",
        "count(2dN>={0})",
    ),
    *(
        "N",
        "2*N",
        "d3",
        "dF",
        "{0}",
        "count(2dN>={0},=2)",
        "dN^2",
        "2dNrol1",
        "3dNmt",
        "repeat(2,dN)kh1",
        "2dNkhN",
    ),
)
COUNT_LEAVES = (
    *(
        "Nd3",
        "Nd3kh{0}",
        "Nd3kl1",
        "Nd4dl1",
        "Nd3dh1dl{0}",
        "Nd3kh3dh1",
        "Nd3ro1kh1",
        "(N+1)d2",
        "(2*N)d2kl1",
    ),
    *(
        "count(Nd4>={0})",
        "count(Nd3=3)",
        "count(Nd4>=3f1)",
        "count(Nd4kh2>=3)",
        "count((N+2)d3>=2,=3)",
        "NdF",
    ),
    *("repeat(N,d2*d2)kh1", "Nd3mt", "Nd3rol1", "(Nd2)d2", "Nd(d3)", "N", "d3", "{0}"),
)
OFFSET_LEAVES = (
    *("N", "N", "2*N", "N*N", "N/2", "floor(N/3)", "N//2", "N%3", "d4*N", "dF*N", "d6", "2d4kh1", "{0}"),
    *("count(3d4>=N)", "3d4ro<Nkh1", "count(2d4=(N+{0}))", "d4minN"),
)


def generate_expression(generator, leaves, depth):
    if not depth:
        return f"({generator.choice(leaves).format(generator.randint(1, 4))})"
    left, right = (generate_expression(generator, leaves, generator.randrange(depth)) for _ in range(2))
    operator = generator.choice([">", ">=", "=", "<", "+", "-", "*"])
    templates = (
        "({0} {2} {1})",
        "({0} {2} {1})",
        "({0} {2} 3)",
        "min({0}, {1})",
        "max({0}, {1})",
        "abs({0} - {1})",
    )
    return generator.choice(templates).format(left, right, operator)


def generate_expressions(leaves, count):
    generator = random.Random(1)
    texts = (generate_expression(generator, leaves, generator.randint(1, 3)) for _ in range(count))
    return [text for text in texts if "N" in text]


def test_degree_bounds_hold_beyond_the_interpolation_points():
    bound_count = 0
    for text in generate_expressions(SIDES_LEAVES, 2 * SAMPLE_COUNT):
        with Budget(exact=True):
            bound = find_degree_bound(expression := parse_free_expression(text))
            if not bound or bound.start > 50 or bound.degree > bound.dice_count + 2:
                continue
            window = range(bound.start, bound.start + bound.degree + 8)
            points = {n: compute_engine_mean(expression, n) for n in window}
        assert interpolate_over_power(points, bound.dice_count).numerator.degree() <= bound.degree, text
        bound_count += 1
    assert bound_count > SAMPLE_COUNT / 3


@pytest.mark.parametrize(
    ("leaves", "direction"), [(COUNT_LEAVES, 1), (OFFSET_LEAVES, 1), (OFFSET_LEAVES, -1)]
)
def test_recurrence_bounds_hold_beyond_the_interpolation_points(leaves, direction):
    bound_count = 0
    for text in generate_expressions(leaves, SAMPLE_COUNT):
        with Budget(exact=True):
            bound = find_recurrence_bound(expression := parse_free_expression(text), direction)
            if not bound or bound.start > 50 or (order := sum(bound.roots.values())) > 20:
                continue
            window = range(bound.start, bound.start + order + 12)
            points = {m: compute_engine_mean(expression, direction * m) for m in window}
        function = interpolate_exponential(points, bound.roots)
        assert all(function.matches_point(m, value) for m, value in points.items()), text
        bound_count += 1
    assert bound_count > SAMPLE_COUNT / 4


@pytest.mark.parametrize(
    ("text", "is_proved"),
    [
        *(
            (text, True)
            for text in ("(3d6)>=N", "d20+N>=15", "(4d6kh3)>=N", "max(0,d20+N-15)", "d20+floor(N/2)>=15")
        ),
        *(
            (text, True)
            for text in ("Nd6kh1", "Nd6dl1", "Nd9kh2", "count(Nd6>=5)>=2", "Nd4kh1>Nd4kl1", "(10-N)d6")
        ),
        *(
            (text, True)
            for text in ("(4dNkh3)>=15", "dN>=20", "4d6khN", "count(5d10>=N)>=3", "(Nd6)>=20", "(8d4)<N/2")
        ),
        *((text, True) for text in ("(Nd6)=3*N+1", "(20-Nd4)>N", "((N-1)dN)<=12", "(Nd6)>7*N/2")),
        *((text, False) for text in ("d6/N", "d(N+2)", "2^N*d6", "Nd3%2", "(d4!)>=N", "count(Nd4!>=3)>=2")),
    ],
)
def test_formula_equals_the_engine_for_every_n_in_its_domain(text, is_proved):
    formula = dw.derive(text)
    assert formula.proved == is_proved
    parsed = sympy.sympify(formula.text, {"N": N})
    for n in (*range(-8, 23), 41):
        try:
            expected = dw.odds(text, parameters={"N": n}, exact=True).mean
        except dw.DiceError:
            expected = None
        assert all(condition.subs(N, n) for condition in formula.domain) == (expected is not None), n
        if expected is not None and n % 3:  # SymPy is slow
            assert abs(parsed.subs(N, n).doit() - expected) <= (1e-30 if "!" in text else 0), n
    for row in dw.derive(text, N=[2, 5, 9]).rows:
        assert row.value == parsed.subs(N, row.given["N"]).doit()


def test_piecewise_formula_in_each_form():
    formula = dw.derive("d20+N>=15")
    assert formula.first.lines == ["0  if N <= -6", "(N + 6)/20  if -5 <= N <= 13", "1  otherwise"]
    assert r"\frac{N + 6}{20} & \text{for}\: -5 \leq N \leq 13" in formula.latex
    assert formula.spreadsheet == "=IF(A2<=-6,0,IF(AND(A2>=-5,A2<=13),(A2+6)/20,1))"
    assert formula.why.startswith("Proved for every integer N.")


def test_many_exponentials_become_a_sum_over_the_faces():
    assert dw.derive("Nd20kh1").first.lines[-1] == "20 - Sum((f/20)^N, (f, 1, 19))  otherwise"


def test_other_parameters_take_fixed_values():
    formula = dw.derive("count(Nd6>=T) >= K", T=5, K="2", N=3)
    assert (formula.value, formula.proved) == (Fraction(7, 27), True)


def test_too_many_cases_leave_the_tail_and_a_note(monkeypatch):
    monkeypatch.setattr("dicewright.limits.MAX_DERIVE_CASES", 3)
    formula = dw.derive("4dNkh3>=15", N=[6, 20])
    assert formula.domain == [N >= 12] and "covers only N >= 12" in formula.notes[-1]
    assert [row.value for row in formula.rows] == [Fraction(25, 108), 1 - Fraction(1596, 20**4)]


@pytest.mark.parametrize(
    "text",
    [
        "5dNkh3",
        "6dNdl1dh2 - 2dNkl1",
        "0dN + 2dNkh5",
        "3dN!>=3 * 2",
        "2dN!!<=2",
        "dN!p + dN*dN/2",
        "2dN!kh1",
        "Nd6/d4*3/dN",
        "Nd(d4)ro1",
        "6dNro1dl1 + Nd6min2kl2",
        "4dN!!kh3 - Nd4!!dh1dl1",
        "2dN + 1 > Nd4 - d6",
        "d6 >= dN + N - 8",
    ],
)
def test_mean_shortcuts_equal_the_engine(text):
    for n in 3, 4, 7:
        with Budget(exact=True, bits=PRECISION_BITS):
            mean = MeanTable(parse_free_expression(text))[n]
        assert float(mean) == pytest.approx(dw.odds(text, parameters={"N": n}).mean, abs=1e-13)


def test_late_threshold_is_not_mistaken_for_never():
    for text in "dN >= 100", "dN/10 >= 10":
        assert dw.derive(text).first.lines == ["0  if N <= 98", "(N - 99)/N  otherwise"]


def test_tiny_chance_of_an_unbounded_die_is_not_reconstructed_as_zero():
    with Budget(exact=True, bits=PRECISION_BITS):
        assert MeanTable(parse_free_expression("(d2!)>=N"))[501] == fmpq(1, 2**250)


def test_without_a_proof_the_checked_range_is_stated():
    formula = dw.derive("dN > N/2", N=1001)
    assert (formula.proved, formula.checked[0], formula.value) == (False, 1, Fraction(501, 1001))
    assert formula.why.startswith(f"Checked for every N from 1 to {formula.checked[-1]},")
    assert "N = 1001 is beyond the range where the formula was checked." in formula.notes


def test_unbounded_dice():
    table = dw.derive("dN!", N="1..3")
    assert table.text == "N*(N + 1)/(2*(N - 1))"
    assert [row.value for row in table.rows] == [3, 3]
    assert table.notes[-1].startswith("1 row is left out. With N = 1:")
    assert dw.derive("dN! > dN!").text == "N/(2*(N + 1))"


@pytest.mark.parametrize(
    ("text", "values", "message"),
    [
        ("4d6", {}, "no N"),
        ("3dN >", {}, "column"),
        ("dN", {"s": 6}, 'no variable "s"'),
        ("dN", {"N": 0}, "needs N >= 1"),
        ("count(Nd3=3)>N/2", {}, "No formula fits"),
        ("(N/2)d6", {}, "must be an integer"),
        ("Nd6+K", {}, "K has no value"),
        ("Nd6", {"K": 2}, "never read"),
        ("d6/N", {"N": 0}, "With N = 0"),
        ("floor(dN/50)", {}, "No formula fits"),
        ("1000dN", {}, "degree 1,001"),
        ("dN > 1000000", {}, "limit is 10,000"),
    ],
)
def test_invalid_input_errors(text, values, message):
    with pytest.raises(dw.DiceError, match=message):
        dw.derive(text, **values)
