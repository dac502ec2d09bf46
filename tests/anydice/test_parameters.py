"""A parameter is a predefined variable, and replaces a top-level assignment of a plain number."""

import json
import random
from fractions import Fraction

import pytest
from random_programs import generate_program

from dicewright import Budget, DiceError, run
from dicewright.anydice.program import ProgramTemplate
from dicewright.core.ops import convolution


@pytest.mark.parametrize(
    ("program", "expected_means"),
    [
        ("output Nd6", [7]),
        ("N: 5 output Nd6", [7]),
        ("N: -5 output Nd6", [7]),
        ("output N N: 5 output N N: 5 output N", [2, 2, 2]),
        ("N: 5 N: N + 1 output N", [3]),
        ("N: 5 output N N: 6 + 0 output N", [2, 6]),
        ("N: 5 output N if 1 { N: 6 } output N", [2, 6]),
        ("function: f { result: N } N: 5 output [f]", [2]),
        ("function: f { N: 9 result: N } output [f] + N", [11]),
        ("if 1 { function: f { result: N } } else { function: f { result: 0 } } output [f]", [2]),
        ('set "explode depth" to N output [maximum of [explode d2]]', [6]),
        ('output 1 named "[N]"', [1]),
    ],
)
def test_parameter_value_is_used(program, expected_means):
    assert [output.die.mean for output in run(program, parameters={"N": 2})] == expected_means


@pytest.mark.parametrize(
    "program",
    [
        "output 3d6",
        "N: 5 output 3d6",
        "N: 2 + 3 output Nd6",
        "loop N over {1..3} { output Nd6 }",
        "if 1 { N: 1 } else { N: 2 } output N",
        "function: f N:n { result: N } output [f 3]",
        "function: f { result: N } output 1",
    ],
)
def test_unread_parameter_is_refused(program):
    with pytest.raises(DiceError, match="parameter N is given but never read"):
        run(program, parameters={"N": 2})


def test_missing_parameter_is_named():
    with pytest.raises(DiceError, match=r"column 14: The variable BONUS has no value.*BONUS=3"):
        run("output Nd6 + BONUS", parameters={"N": 2})


def test_parameter_with_two_defaults_is_refused():
    with pytest.raises(DiceError, match=r"line 3.*`N: 3` on line 1, or `N: 5` here"):
        run("N: 3\noutput Nd6\nN: 5\noutput Nd6", parameters={"N": 2})


def test_template_lists_defaults_in_source_order():
    program = """
        SIZE: 4 UNUSED: 1 TWICE: 1 DIE: d6 BONUS: -1
        function: f ROLL:s { if ROLL { LOCAL: 1 } result: (ROLL >= TARGET) + LOCAL }
        loop I over {1..3} { output [f SIZE d DIE] + BONUS + I + TWICE }
        TWICE: 2"""
    assert [*ProgramTemplate(program).parameter_defaults.items()] == [
        ("SIZE", 4),
        ("BONUS", -1),
        ("TARGET", None),
    ]


def evaluate_or_describe_error(evaluate, *arguments, **keywords):
    try:
        return [(output.name, dict(output.die), output.notes) for output in evaluate(*arguments, **keywords)]
    except DiceError as error:
        return str(error)


STATEFUL_PROGRAM = """
    function: g { result: 1 }
    function: f R:s { result: 1@R + [g] + [explode d2] }
    output [f 3d4] + 1@3d5
    if X { function: g { result: Y } }
    if Y > 1 { set "position order" to "lowest first" }
    set "explode depth" to X + 1
    output [f 3d4] + 1@3d5
    if X = Y { output [h] }
    function: h { result: [f 2] }
    set "maximum function depth" to Y + 1
    output [h]"""


@pytest.mark.parametrize("seed", [None, *range(1000, 1020)])
def test_template_runs_match_independent_runs(seed):
    program = STATEFUL_PROGRAM if seed is None else generate_program(seed).replace("d4", "d3")
    template, generator = ProgramTemplate(program), random.Random(seed or 0)
    for _ in range(40 if seed is None else 4):
        values = {name: generator.randrange(3) for name in template.parameter_defaults}
        expected = evaluate_or_describe_error(run, program, parameters=values)
        assert evaluate_or_describe_error(template.evaluate, values) == expected


def test_template_runs_share_results(monkeypatch):
    counts, compute_power = [], convolution.compute_convolution_power
    monkeypatch.setattr(
        convolution,
        "compute_convolution_power",
        lambda die, count: counts.append(count) or compute_power(die, count),
    )
    template = ProgramTemplate(
        'set "explode depth" to 3 function: f N:n { result: Nd[explode d6] + 0 } output [f 37] >= TARGET'
    )
    means = {template.evaluate({"TARGET": target})[0].die.mean for target in range(150, 155)}
    assert (len(means), counts.count(37)) == (5, 1)


def test_template_discards_results_of_another_precision():
    template = ProgramTemplate("output 1000d20 + N")
    assert template.evaluate({"N": 0})[0].die.error > 0
    with Budget(exact=True):
        assert template.evaluate({"N": 0})[0].die.error == 0


def test_refining_a_rounded_output_keeps_its_parameters():
    [output] = run("N: 1 output Nd20", parameters={"N": 1000})
    assert output.die[1001] == pytest.approx(Fraction(1000, 20**1000), rel=1e-12, abs=0)


def test_run_command_takes_parameters(cli, tmp_path):
    (path := tmp_path / "pool.txt").write_text("N: 5 output Nd6 + BONUS")
    _, stdout, _ = cli("run", "N=2", path, "--format", "json", "BONUS=-1")
    assert json.loads(stdout)["outputs"][0]["max"] == 11
    assert cli("run", "N=2")[0] == cli("run", path, path)[0] == 2


def test_template_estimates_the_dice_count():
    template = ProgramTemplate("N: 4 function: f { result: 2d6 } output (N + M)d6 + d8 + [f] + dS")
    assert (template.count_dice({"M": 1, "S": 20}), template.count_dice({"N": 9, "M": 1})) == (9, 14)
