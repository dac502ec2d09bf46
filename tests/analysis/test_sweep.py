import csv
import io
import json
import os
import random
from fractions import Fraction
from itertools import count, product
from math import inf
from operator import eq, ge, gt, le, lt, ne

import pytest

import dicewright as dw
from dicewright.web.handler import handle

GRID = {"N": [1, 2, 4], "K": [1, 2], "T": [3, 5]}
STATISTICS = {
    "mean": lambda die: die.mean,
    "sd": lambda die: die.sd,
    "median": lambda die: die.median,
    "min": lambda die: die.min,
    "max": lambda die: die.max,
    "at-least:2": lambda die: die.at_least(2),
    "at-most:1": lambda die: die.at_most(1),
    "exactly:1": lambda die: die[1],
}


def substitute_values(template, values):
    return template.format(**dict(zip(GRID, values)))


@pytest.mark.parametrize("statistic", STATISTICS)
@pytest.mark.parametrize(
    "template",
    [
        "count({N}d6>={T})>={K}",
        "{N}d{T}kh{K}+{K}d4",
        "{N}d6!+{K}-{T}",
        "function: f R:s {{ result: (R >= {T}) - {K} }} output [f {N}d6]",
    ],
)
def test_cells_agree_with_separate_runs(template, statistic):
    sweep = dw.sweep_parameters(substitute_values(template, GRID), GRID, statistic)
    texts = [substitute_values(template, values) for values in product(*GRID.values())]
    dice = [dw.run(text)[0].die if "output" in text else dw.odds(text) for text in texts]
    assert [tuple(cell.parameters.values()) for cell in sweep.cells] == list(product(*GRID.values()))
    assert [cell.value for cell in sweep.cells] == pytest.approx(list(map(STATISTICS[statistic], dice)))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("1..3", [1, 2, 3]),
        ("3..1", [3, 2, 1]),
        ("0..10..5, 5, −1", [0, 5, 10, -1]),
        (4, [4]),
        (range(2), [0, 1]),
    ],
)
def test_spellings_of_values(values, expected):
    assert dw.sweep_parameters("d6+M", {"M": values}).parameters == {"M": expected}


def test_a_function_takes_any_values_and_may_name_its_dice():
    def roll_both(kind):
        return {"one": dw.d(len(kind)), "fixed": 3}

    assert dw.sweep_parameters(roll_both, {"kind": "four"}, lambda die: die.max).to_records() == [
        {"kind": "four", "output": "one", "value": 4},
        {"kind": "four", "output": "fixed", "value": 3},
    ]


def test_a_failed_cell_leaves_the_others_answered():
    for source in (
        "d6/K",
        'set "explode depth" to K output d6',
        lambda K: dw.d(6) * Fraction(1, K),
    ):
        failed_cell, answered_cell = dw.sweep_parameters(source, {"K": [0, 1]}).cells
        assert isinstance(failed_cell.error, dw.DiceError)
        assert (failed_cell.value, answered_cell.value, answered_cell.error) == (None, Fraction(7, 2), None)


def test_only_an_exact_value_is_a_fraction():
    sweep = dw.sweep_parameters(["Nd6", "Nd6!", "max(Nd6!,2)"], {"N": 1})
    assert [type(cell.value) for cell in sweep.cells] == [Fraction, Fraction, float]
    assert dw.sweep_parameters("Nd6!", {"N": 1}, "max").cells[0].value == inf


def test_outputs_are_matched_across_cells():
    def list_series(program):
        series = dw.sweep_parameters(program, {"N": [1, 2]}).group_by_output()
        return [(name, [cell and cell.value for cell in cells]) for name, cells in series]

    assert list_series('output N named "[N] dice" output 5 named "five"') == [
        ("output 1", [1, 2]),
        ("five", [5, 5]),
    ]
    assert list_series('if N = 2 { output 7 named "b" } output N named "a"') == [
        ("a", [1, 2]),
        ("b", [None, 7]),
    ]


@pytest.mark.parametrize(
    ("source", "parameters", "options", "message"),
    [
        ("Nd6+M", {"N": 1}, {}, "M has no value"),
        ("Nd6", {"N": 1, "M": 1}, {}, "M is given but never read"),
        ("N: 3 output Nd6", {"M": 1}, {}, "M is given but never read"),
        ("output Nd6 + M", {"N": [1, 2]}, {}, r"\bM\b"),
        (lambda size: dw.d(size), {"sides": [4]}, {}, "size"),
        (lambda size: None, {"size": [4]}, {}, "returned None"),
        ("Nd6", {"n": 1}, {}, "upper-case"),
        ("Nd6", {"N": []}, {}, "no values"),
        ("Nd6", {"N": "1:3"}, {}, r"N=1\.\.12"),
        ("Nd6", {"N": "1,000"}, {}, "takes integers"),
        ("Nd6", {"N": [1.5]}, {}, "takes integers"),
        ("Nd6", {"N": count()}, {}, "250,000"),
        ("NdS", {"N": "1..600", "S": "1..600"}, {}, "360,000 cells"),
        ("2d6>=T", {"T": "12..2"}, {}, "different ways"),
        ("Nd6", {"N": 1}, {"statistic": "average"}, "no statistic 'average'"),
        ("Nd6", {"N": 1}, {"statistic": "sd", "bands": "a:.."}, "either a statistic or bands"),
        ("NdS", {"N": "1..400", "S": "1..400"}, {"time_limit": 0.01}, "time limit"),
    ],
)
def test_invalid_sweeps_are_explained(source, parameters, options, message):
    with pytest.raises(dw.DiceError, match=message):
        dw.sweep_parameters(source, parameters, **options)


def test_formats_agree(cli):
    arguments = "sweep", "dS/K", "S=4,6", "K=0..2", "--exact", "--format"
    cells = json.loads(cli(*arguments, "json")[1])["cells"]
    rows = list(csv.DictReader(io.StringIO(cli(*arguments, "csv")[1])))
    expected = [None, "5/2", "5/4", None, "7/2", "7/4"]
    assert [cell["value"] for cell in cells] == [row["mean"] or None for row in rows] == expected
    assert cells[0]["error"] == rows[0]["error"] == "This can divide by zero."
    assert "| 6 | error | 7/2 | 7/4 |" in cli(*arguments, "markdown")[1]
    assert "No answer for S=4 K=0 and 1 more" in cli(*arguments, "text")[2]


def test_a_third_parameter_gives_a_grid_for_each_value(cli):
    lines = cli("sweep", "NdS+M", "N=1,2", "S=4,6", "M=0,1")[1].splitlines()
    assert [line for line in lines if "mean" in line] == ["NdS+M, mean, N=1", "NdS+M, mean, N=2"]
    assert lines[-1].split() == ["6", "7.00", "8.00"]


def test_a_program_is_read_from_a_file(cli, tmp_path):
    path = tmp_path / "pool.txt"
    path.write_bytes(b"\xef\xbb\xbfN: 4\r\noutput Nd6\r\n")
    cells = json.loads(cli("sweep", path, "N=1..2", "--format", "json")[1])["cells"]
    assert [cell["value"] for cell in cells] == [3.5, 7]


def test_the_page_gets_parameters_sweeps_and_searches():
    def send_request(tool, **fields):
        request = {"tool": tool, "language": "notation", "text": "# pool\nNd6\nd8+M", **fields}
        return json.loads(handle(json.dumps(request)))["answer"]

    assert [parameter["name"] for parameter in send_request("parameters")["parameters"]] == ["N", "M"]
    parameters = {"N": "1..2", "M": "1"}
    cells = send_request("sweep", parameters=parameters)["cells"]
    assert [(cell["series"], cell["value"]) for cell in cells] == [(0, 3.5), (1, 5.5), (0, 7), (1, 5.5)]
    best = send_request("tune", parameters=parameters, statistic="mean", target="7")["candidates"][0]
    assert (best["parameters"], best["distance"]) == ({"N": 2, "M": 1}, 0)


def test_a_die_is_one_value_of_a_parameter():
    sweep = dw.sweep_parameters(lambda die, bonus: die + bonus, {"die": dw.d(3), "bonus": [0, 1]})
    assert [cell.value for cell in sweep.cells] == [2, 3]
    assert "█" not in sweep.to_markdown()


def test_a_near_certainty_is_not_exported_as_one(cli):
    _, stdout, _ = cli("sweep", "count(Nd2>=2)>=K", "N=70", "K=0..1", "--format", "json")
    certain, nearly_certain = [cell["value"] for cell in json.loads(stdout)["cells"]]
    assert 1 - 1e-15 < nearly_certain < certain == 1


def generate_mean_expression(generator, depth):
    """Return notation of the forms that MeanCompiler has shortcuts for, and their neighbours."""
    choose = generator.choice
    if depth and generator.random() < 0.6:
        left, right = (generate_mean_expression(generator, depth - 1) for _ in range(2))
        return choose(["({})+({})", "({})-({})", "({})*({})", "({})/(K+1)-({})", "(sum({})>=N)*({})"]).format(
            left, right
        )
    dice = choose(["N", "N", "3", "(N+1)", "(d2)", "(N/2)"]) + "d" + choose(["4", "(K+2)", "K", "{-1,2,2,5}"])
    change = choose(["", "", "ro1", "rr1", "min2", "ro1max(K)", "!", "!!", "!!>=3", "!o"])
    selection = choose(["", "", "khK", "kl2", "dlK", "dl1dh1", "kh(K-1)", "kh(d2)"])
    return choose(["{}", "{}", "count({}>=K)"]).format(dice + change + selection)


@pytest.mark.parametrize("seed", range(int(os.environ.get("MEAN_SEED_COUNT", "24"))))
def test_mean_shortcuts_equal_the_mean_of_the_odds(seed):
    text = generate_mean_expression(random.Random(seed), seed % 2) + "+N*K"
    try:
        cells = dw.sweep_parameters([text, "N"], {"N": [3, -1, 0, 1, 4], "K": [0, 2, 3]}).cells[::2]
    except dw.DiceError:
        with pytest.raises(dw.DiceError):
            dw.odds(text, parameters={"N": 3, "K": 2})
        return
    for cell in cells:
        try:
            die = dw.odds(text, parameters=cell.parameters)
            expected = pytest.approx(float(die.mean), abs=1e-12) if die.error else die.mean
        except dw.DiceError:
            expected = None
        assert cell.value == expected, (text, cell)


@pytest.mark.parametrize("operator", ["<", "<=", "=", "!=", ">=", ">"])
@pytest.mark.parametrize("right", ["T", "T/2", "T+d2"])
def test_chances_equal_enumeration(operator, right):
    text, parameters = f"(2*dS+d2){operator}{right}", {"S": [1, 3], "T": range(2, 11)}
    compare = {"<": lt, "<=": le, "=": eq, "!=": ne, ">=": ge, ">": gt}[operator]
    expected = []
    for sides, threshold in product(*parameters.values()):
        bounds = {"T": [threshold], "T/2": [threshold / 2], "T+d2": [threshold + 1, threshold + 2]}[right]
        results = [compare(2 * a + b, bound) for a, b, bound in product(range(1, sides + 1), (1, 2), bounds)]
        expected.append(Fraction(sum(results), len(results)))
    assert [cell.value for cell in dw.sweep_parameters(text, parameters).cells] == expected
    best = dw.tune_parameters(text, parameters, "40%")[0]
    assert best.distance == min(abs(chance - Fraction(2, 5)) for chance in expected)


def test_mean_shortcut_keeps_notes_and_detects_a_chance():
    sweep = dw.sweep_parameters("NdS", {"N": 10**12, "S": 6})
    assert (sweep.cells[0].value, sweep.is_probability) == (35 * 10**11, False)
    assert sweep.notes == ["NdS: Read as NdS."]
    assert dw.sweep_parameters("(d20>=T)*(d6>=3)", {"T": [5, 10]}).is_probability
    assert not dw.sweep_parameters("(d20>=T)*d2", {"T": [15, 20]}).is_probability


@pytest.mark.parametrize("name", ["sweep_parameters", "tune_parameters", "compare_dice", "make", "match"])
def test_wrong_arguments_show_the_signature(name):
    with pytest.raises(dw.DiceError, match=f"The arguments do not fit `{name}"):
        getattr(dw, name)("Nd6", N=range(3))
