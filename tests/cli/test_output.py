"""Precision, limits and labels in the output formats of `odds` and `run`."""

import csv
import json
from enum import Enum
from fractions import Fraction

import pytest

import dicewright as dw
from dicewright import limits
from dicewright.api.output import Output
from dicewright.cli.input_output import print_result
from dicewright.render.distribution.export import format_outputs_csv, serialize_outputs
from dicewright.render.distribution.precision import refine_output
from dicewright.render.distribution.text import build_comparison_table, format_bar_charts
from dicewright.render.distribution.views import format_one_in
from dicewright.render.tables import format_text_table
from dicewright.web.handler import handle


@pytest.fixture(autouse=True)
def round_small_dice(monkeypatch):
    """Make 300d6 a rounded die, so that the tests stay fast."""
    monkeypatch.setattr(limits, "EXACT_BITS_THRESHOLD", 256)


def approximate(probability):
    return pytest.approx(float(probability), rel=1e-12, abs=0)


@pytest.mark.parametrize("view", ["normal", "at-least", "at-most"])
def test_every_exported_row_of_a_rounded_die_is_accurate(cli, view):
    assert dw.odds("350d10").error

    def get_stdout(*options):
        return cli("350d10", "--view", view, "--format", *options)[1]

    exact_rows = json.loads(get_stdout("json", "--exact"))["outputs"][0]["odds"]
    expected = {outcome: approximate(float(Fraction(text)) or 5e-324) for outcome, text in exact_rows}
    assert dict(json.loads(get_stdout("json"))["outputs"][0]["odds"]) == expected
    _, *rows = csv.reader(get_stdout("csv").splitlines())
    assert {int(outcome): float(text) for _, outcome, text in rows} == expected


def test_rare_comparison_is_accurate_in_text_contest_and_page(cli):
    expected = dw.odds("350d10>=3000", exact=True).mean
    assert format_one_in(expected) in cli("350d10>=3000")[1]
    assert json.loads(cli("350d10", "2999", "--format", "json")[1])["contest"]["win"] == approximate(expected)
    reply = handle(json.dumps({"tool": "odds", "text": "output 350d10>=3000"}))
    assert json.loads(reply)["answer"]["outputs"][0]["odds"][1] == [1, approximate(expected)]


def test_unbounded_die_lists_only_accurate_rows(cli):
    rows = json.loads(cli("d6!", "--format", "json")[1])["outputs"][0]["odds"]
    assert len(rows) > 100
    assert dict(rows) == {outcome: approximate(Fraction(1, 6) ** (outcome // 6 + 1)) for outcome, _ in rows}


def test_die_that_cannot_be_recomputed_gets_a_note():
    die = dw.Die.from_distribution(dw.odds("350d10").distribution)
    [entry] = serialize_outputs([refine_output(Output("sum", die))])["outputs"]
    assert "not known accurately" in entry["notes"][0]
    assert min(probability for _, probability in entry["odds"]) > die.error


@pytest.mark.parametrize(
    ("probability", "expected"),
    [
        (1 / 216, "1 in 216"),
        (Fraction(1, 6**6), "1 in 46,656"),
        (7.36e-44, "1 in 1.36e43"),
        (0.01, ""),
        (5e-324, ""),
    ],
)
def test_one_in_text(probability, expected):
    assert format_one_in(probability) == expected


def test_one_in_appears_in_charts_tables_and_contests(cli):
    assert cli("3d6")[1].splitlines()[-1].endswith("1 in 216")
    assert "0.46% (1 in 216)" in cli("3d6=18", "d2", "d3")[1]
    assert "win 0.46% (1 in 216)" in cli("3d6", "17")[1]
    assert max(map(len, format_bar_charts([Output("", dw.d(200))], width=50).splitlines())) <= 50


def test_cumulative_views_fill_occasional_gaps(cli):
    def get_rows(expression):
        return dict(
            json.loads(cli(expression, "--view", "at-least", "--format", "json")[1])["outputs"][0]["odds"]
        )

    assert get_rows("d6!")[6] == approximate(1 / 6)
    assert list(get_rows("d3*10")) == [10, 20, 30]


def test_enum_and_tuple_outcomes_have_readable_labels():
    tier = Enum("Tier", ["miss", "=hit"])
    outputs = [Output("a", dw.Die(list(tier))), Output("b", dw.Die([(Fraction(1, 2), "x")]))]
    entries = serialize_outputs(outputs)["outputs"]
    assert [entry["odds"] for entry in entries] == [[["miss", 0.5], ["=hit", 0.5]], [[["1/2", "x"], 1.0]]]
    assert format_outputs_csv(outputs).splitlines()[2:] == ["a,'=hit,0.5", "b,\"(1/2, 'x')\",1.0"]
    for text in format_bar_charts(outputs), format_text_table(build_comparison_table(outputs)):
        assert "miss " in text and "Tier" not in text and "(1/2, 'x')" in text


def test_too_many_rows_are_refused_before_formatting(cli, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EXPORTED_ROWS", 150)
    status, stdout, stderr = cli("d100", "d100", "--format", "csv")
    assert (status, stdout) == (2, "") and "200 outcomes" in stderr
    assert cli("d100", "d100", "--format", "csv", "--view", "summary")[0] == 0


@pytest.mark.parametrize(
    "format_outputs",
    [
        format_bar_charts,
        build_comparison_table,
        format_outputs_csv,
        serialize_outputs,
        lambda _: print_result("json", {"json": dict}),
    ],
)
def test_formatting_stops_at_the_time_limit(format_outputs):
    outputs = [Output("d6", dw.d(6))]
    with dw.Budget(1e-9), pytest.raises(dw.LimitError, match="time limit"):
        format_outputs(outputs)


def test_batched_json_equals_json_dumps(capsys):
    document = {"a": [{"b": list(range(2500)), "c": []}, 3], "d": {1: (2, "é")}, "e": [{}] * 200}
    print_result("json", {"json": lambda: document})
    assert capsys.readouterr().out == json.dumps(document) + "\n"


def test_outcome_that_came_from_a_float_is_labeled_as_one():
    die = dw.Die([2**0.5, Fraction(1, 10**7)])
    assert [line.split()[0] for line in str(die).splitlines()[1:]] == ["1/10000000", "1.4142135623730951"]
    assert "1.4142135623730951: 1/2" in repr(die)


def test_a_summary_recomputes_a_mean_that_is_due_to_rare_outcomes(cli):
    _, stdout, _ = cli("odds", "(1000d20>=13000)*d200", "--view", "summary", "--format", "csv")
    assert float(stdout.splitlines()[1].split(",")[1]) / 7.359272413441e-44 == pytest.approx(100.5)
