import json
import subprocess
import sys
from pathlib import Path

import pytest
import sympy

from dicewright.formulas.catalogue import ENTRIES

ROOT = Path(__file__).parents[2]


def test_the_handbook_is_current(cli):
    _, page, _ = cli("formula", "--format", "markdown")
    assert page == (ROOT / "docs/reference/handbook.md").read_text(encoding="utf-8"), (
        "Run: dicewright formula --format markdown > docs/reference/handbook.md"
    )


def test_the_list_has_every_entry(cli):
    listed = json.loads(cli("formula", "--format", "json")[1])["formulas"]
    assert [entry["name"] for entry in listed] == list(ENTRIES)
    for output_format in "text", "csv":
        stdout = cli("formula", "--format", output_format)[1]
        assert all(name in stdout for name in ENTRIES)


def test_json_has_a_value_only_when_every_variable_is_given(cli):
    values = {"n": 3, "s": 6, "t": 5, "k": 2}
    assignments = [f"{name}={value}" for name, value in values.items()]
    for given_count in range(5):
        document = json.loads(
            cli("formula", "at-least-k-successes", *assignments[:given_count], "--format", "json")[1]
        )
        assert document["value"] == ("7/27" if given_count == 4 else None)
        assert sympy.sympify(document["formula"]).subs(values).doit() == sympy.Rational(7, 27)
        assert document["spreadsheet"].startswith("=")


def test_csv_columns_match_the_spreadsheet_cells(cli):
    arguments = "formula", "all", "n=2", "s=2,4", "--format"
    assert cli(*arguments, "csv")[1] == "s,n,chance\n2,2,0.25\n4,2,0.0625\n"
    assert json.loads(cli(*arguments, "json")[1])["cells"] == {"s": "A2"}


def test_a_range_of_values_gives_a_formula_for_each(cli):
    stdout = cli("formula", "all", "n=1..2")[1]
    assert "  n=2  chance = 1/s^2\n" in stdout


def test_long_fractions_are_shown_on_request(cli):
    assert "= about 1e-2000\n" in cli("formula", "all", "n=1000", "s=100")[1]
    assert f"= 1/1{'0' * 2000} " in cli("formula", "all", "n=1000", "s=100", "--exact")[1]


def test_spaces_and_commas_between_values_are_accepted(cli):
    assert "1/216" in cli("formula", "all", "n", "=", "3,", "s = 6")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["all", "3", "6"], '"3" does not give a variable a value'),
        (["all", "n=3", "n=4"], "n is given twice"),
        (["all", "n=3", "6"], 'not "3 6"'),
        (["all", "name=3"], 'no variable "name"'),
        (["derive"], "Give an expression"),
        (["derive", "dN", "text=1"], 'no variable "text"'),
        (["all", "--format", "markdown"], "takes no name"),
    ],
)
def test_invalid_arguments(cli, arguments, message):
    status, stdout, stderr = cli("formula", *arguments)
    assert (status, stdout) == (2, "")
    assert message in stderr


def test_no_other_command_imports_sympy():
    program = """
import sys
from dicewright.cli.main import main
for command in "2d6", "run -e output(d6)", "roll d6", "make d7 --with d6", "range 3 18", "match 2d4", "relabel 2d4":
    assert main(command.split()) == 0, command
import dicewright.cli.commands.serve
assert "sympy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True, stdout=subprocess.DEVNULL)
