"""Parameters in table notation, and templates that are evaluated for many values."""

import json
from itertools import product

import pytest

import dicewright as dw
from dicewright import limits
from dicewright.core.budget import run_request
from dicewright.notation.dialect_resolution import parse_expression
from dicewright.notation.template import NotationTemplate, find_parameters


@pytest.mark.parametrize(
    ("text", "parameters", "literal_text"),
    [
        ("Nd6+BONUS", {"N": 3, "BONUS": -2}, "3d6-2"),
        ("NdSkhK", {"N": 4, "S": 6, "K": 2}, "4d6kh2"),
        ("4d6kK+4d6dK", {"K": 1}, "4d6kh1+4d6dl1"),
        ("count(Nd10!>=X>=TfF)>=K", {"N": 3, "X": 9, "T": 7, "F": 1, "K": 2}, "count(3d10!>=9>=7f1)>=2"),
        ("count(3d10>=(T+1),=TOP)", {"T": 6, "TOP": 10}, "count(3d10>=7,=10)"),
        ("3d6ro<=RminLOW", {"R": 2, "LOW": 3}, "3d6ro<=2min3"),
        ("3d6!PUSH", {"PUSH": 5}, "3d6!5"),
        ("repeat(N,2d4)rolKmtM", {"N": 3, "K": 1, "M": 2}, "repeat(3,2d4)rol1mt"),
        ("d{-N..N,EXTRA_FACE}^P", {"N": 1, "EXTRA_FACE": 5, "P": 2}, "d{-1..1,5}^2"),
        ("(A+B)dL", {"A": 1, "B": 2, "L": 4}, "3d4"),
        ("Ad6>Bd6", {"A": 2, "B": 3}, "2d6>3d6"),
        ("1d20+B>=DC", {"B": 1, "DC": 12}, "1d20>=11"),
        ("2d6>=DC", {"DC": 8}, "sum(2d6)>=8"),
        ("4dFACES-LEVEL", {"FACES": 3, "LEVEL": 1}, "4d3-1"),
        ("4d(F)-(L)", {"F": 3, "L": 1}, "4d3-1"),
        ("1d20-H", {"H": 1}, "1d20-1"),
        ("Dd6+D6", {"D": 2}, "3d6"),
        ("MAX(4dF,MAX)", {"MAX": 1}, "max(4df,1)"),
        ("4D6KH3+K", {"K": 2}, "4d6kh3+2"),
        ("ND6KH2", {"N": 3}, "3d6kh2"),
        ("NDS", {"N": 3, "S": 4}, "3d4"),
        ("4d6-L+B", {"B": 1}, "4d6dl1+1"),
    ],
)
def test_parameter_equals_its_value(text, parameters, literal_text):
    assert dw.odds(text, parameters=parameters).floats() == dw.odds(literal_text).floats()
    assert set(find_parameters(text, None, parameters)) == set(parameters)
    assert dw.odds(literal_text)[dw.roll(text, parameters=parameters, seed=1).total] > 0


@pytest.mark.parametrize(
    ("text", "parameters", "expected_messages"),
    [
        ("Nd6+BONUS", {"N": 3}, ["column 5", "BONUS has no value"]),
        ("4d6khK", None, ["K has no value"]),
        ("3d6", {"BONUS": 2}, ["BONUS is given but never read"]),
        ("3d6 # BONUS", {"BONUS": 2}, ["BONUS is given but never read"]),
        ("4dF", {"F": 3}, ["4d(F)", "4df"]),
        ("4d6-L", {"L": 1}, ["4d6-(L)", "4d6-l"]),
        ("3d6!P", {"P": 5}, ["3d6!(P)", "3d6!p"]),
        ("Nd6>=T", {"N": 3, "T": 5}, ["count(Nd6>=T)", "sum(Nd6)>=T", "mean 1 at N = 3, T = 5"]),
        ("2N", {"N": 1}, ['operator is missing before "N"']),
        ("Nd6", {"N": -1}, ["number of dice must be 0 or more"]),
        ("4d6khK", {"K": -1}, ["must be 0 or more"]),
        ("Nd6", {"N": 1.5}, ["N takes integers"]),
    ],
)
@pytest.mark.parametrize("function", [dw.odds, dw.roll])
def test_parameter_errors(function, text, parameters, expected_messages):
    with pytest.raises(dw.DiceError) as error_info:
        function(text, parameters=parameters)
    assert all(message in str(error_info.value) for message in expected_messages)


@pytest.mark.parametrize(
    ("text", "dialect", "expected"),
    [
        ("count(Nd6>=T)>=K+N", None, ["N", "T", "K"]),
        ("4d6khK!>=X", None, ["K", "X"]),
        ("4D6KH3+4dF+MAX(D6,1)-2d6-L[FIRE]", None, []),
        ("8d6! FIRE", "roll20", []),
        ("1d20+STR save vs DC 15", "avrae", ["STR"]),
    ],
)
def test_find_parameters_without_given_names(text, dialect, expected):
    assert find_parameters(text, dialect) == expected


def test_commands_take_assignments(cli):
    status, out, err = cli("-Nd6", "N=2", "d4+B", "B=-1", "--format", "json")
    assert (status, [output["mean"] for output in json.loads(out)["outputs"]]) == (0, [-7, 1.5])
    assert "-Nd6: Read as minus Nd6; N = 2." in err
    assert cli("roll", "Nd1+B", "N=2", "B=-1")[1] == "2d1 [1, 1] + (-1) = 1\n"
    assert "no expression" in cli("N=2")[2]


@pytest.mark.parametrize(
    "text",
    [
        "NdSkhK",
        "NdSklK",
        "NdSdlK",
        "NdSdhK+N",
        "count(NdS>=K)>count(Kd4!>=S)",
        "NdSro=K*K",
        "sum(Nd6!khK)>=S",
    ],
)
def test_template_equals_separate_evaluations(text):
    template = NotationTemplate(text, None, "NSK")
    for combination in product([0, 1, 2, 5], [2, 3, 7], [0, 1, 2, 4]):
        values = dict(zip("NSK", combination))
        actual = run_request(lambda values=values: template.evaluate(values)).die
        assert actual.distribution.weights == dw.odds(text, parameters=values).distribution.weights


@pytest.mark.parametrize("text", ["Nd6khK", "Nd6dlK"])
def test_template_refuses_a_negative_selection(text):
    with pytest.raises(dw.DiceError, match="0 or more"):
        run_request(lambda: NotationTemplate(text, None, "NK").evaluate({"N": 3, "K": -1}))


def test_template_keeps_many_dice_exactly():
    template = NotationTemplate("Nd10khK", None, "NK")
    for dice_count in 19, 20, 77, 78:  # the totals on both sides of one word, and of the table's limit
        actual = run_request(lambda dice_count=dice_count: template.evaluate({"N": dice_count, "K": 3})).die
        assert actual.distribution.weights == dw.odds(f"{dice_count}d10kh3").distribution.weights


def test_template_shares_subtrees_within_its_memory_limit(monkeypatch):
    def evaluate_twice():
        template = NotationTemplate("{Nd6,0*M}kh1", None, "NM")
        node = template.expression.tree.members[0]
        first = template.evaluator.evaluate_tree(node, {"N": 3, "M": 1})
        template.evaluate({"N": 4, "M": 2})
        return first is template.evaluator.evaluate_tree(node, {"N": 3, "M": 2})

    assert run_request(evaluate_twice)
    monkeypatch.setattr(limits, "MAX_TEMPLATE_CACHE_BITS", 0)
    assert not run_request(evaluate_twice)


def test_template_counts_dice():
    template = NotationTemplate("repeat(N,4d6!kh3)+(d4)d8+N", None, "N")
    assert template.count_dice({"N": 2}) == 8 + 1 + 4


@pytest.mark.parametrize("text", ["3dNkh2 >= N", "3dnkh2>=n", "3DNKH2>=N"])
def test_free_parameter_compares_totals_in_any_case(text):
    distribution = parse_expression(text, free_parameter="N").compute_distribution({"N": 6})
    assert distribution.weights == dw.odds("sum(3d6kh2)>=6").distribution.weights
