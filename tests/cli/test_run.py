"""`dicewright run`, and what all commands share."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from dicewright import __version__
from dicewright.cli.commands import run
from dicewright.cli.main import COMMANDS
from dicewright.cli.progress import ProgressLine

COMMAND = [sys.executable, "-m", "dicewright"]


@pytest.mark.parametrize(
    ("view", "probabilities"),
    [("normal", ["1/4", "1/2", "1/4"]), ("at-least", ["1", "3/4", "1/4"]), ("at-most", ["1/4", "3/4", "1"])],
)
def test_every_format_has_the_same_probabilities(cli, view, probabilities):
    def get_stdout(output_format):
        return cli("run", "-e", "output 2d2", "--view", view, "--exact", "--format", output_format)[1]

    assert [line.split()[2] for line in get_stdout("text").splitlines()[2:]] == probabilities
    assert [line.split(",")[2] for line in get_stdout("csv").splitlines()[1:]] == probabilities
    assert json.loads(get_stdout("json"))["outputs"][0]["odds"] == list(
        map(list, enumerate(probabilities, 2))
    )


def test_json_keys_and_values(cli):
    coin, empty = json.loads(cli("run", "-e", "output d2 output d{}", "--format", "json")[1])["outputs"]
    statistics = {"mean": 1.5, "sd": 0.5, "min": 1, "max": 2, "error": 0}
    assert coin == {"name": "output 1", **statistics, "odds": [[1, 0.5], [2, 0.5]], "notes": []}
    assert (empty["mean"], empty["odds"]) == (None, [])


def test_rounded_die_has_warning_and_true_bounds(cli):
    _, stdout, stderr = cli("run", "-e", "output 1000d20")
    assert "min 1000, max 20000" in stdout and " 0.00%" not in stdout and len(stdout.splitlines()) < 80
    assert "The odds are rounded" in stderr


def test_output_names_are_escaped(cli, tmp_path):
    program = 'output 1 named "=1+1" output 2 named "\x1b[2J$a^$ <b>\ufffe\uffff"'
    assert "\x1b" not in cli("run", "-e", program, "--plot", tmp_path / "chart.svg")[1]
    assert ElementTree.parse(tmp_path / "chart.svg").getroot().tag.endswith("svg")
    assert cli("run", "-e", program, "--format", "csv")[1].splitlines()[1] == "'=1+1,1,1.0"
    assert "\x1b" not in cli("run", "--\x1b[2J")[2]


def test_plot_is_written_or_error_is_reported(cli, tmp_path):
    assert cli("run", "-e", "output d6 output d{}", "--view", "summary", "--plot", tmp_path / "a.png")[0] == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert ".png or .svg" in cli("run", "-e", "output d6", "--plot", "a.gif")[2]
    assert "cannot be written" in cli("run", "-e", "output d6", "--plot", tmp_path / "no" / "a.svg")[2]


def test_program_file_encodings(cli, tmp_path):
    file = tmp_path / "program.txt"
    assert "cannot be read" in cli("run", file)[2]
    file.write_bytes("\ufeffX: d4\r\noutput X named “é”\r\n".encode())
    assert cli("run", file) == cli("run", "-e", 'output d4 named "é"')
    for encoding, position in ("cp1252", "line 2, column 18"), ("utf-16", "line 1, column 1"):
        file.write_bytes('\noutput d4 named "é"'.encode(encoding))
        status, _, stderr = cli("run", file)
        assert status == 2 and position in stderr and "is not UTF-8" in stderr


def test_error_has_position_caret_and_hint(cli):
    assert cli("run", "-e", "X: 1\nOutput X") == (
        2,
        "",
        "Error at line 2, column 1: `Output` must be in lower case.\n"
        "  Output X\n"
        "  ^^^^^^\n"
        "Hint: Write `output`. Capitals are for variables.\n",
    )


@pytest.mark.parametrize("seconds", ["0", "-1", "nan", "0.01"])
def test_time_limits(cli, seconds):
    status, _, stderr = cli("run", "-e", "output d3000 * d3000", f"--time-limit={seconds}")
    assert status == 2 and "time limit" in stderr


def test_ctrl_c(cli, monkeypatch):
    def raise_interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(run, "run_with_profile", raise_interrupt)
    assert cli("run", "-e", "output d6") == (130, "", "Stopped.\n")


def test_progress_line_appears_after_a_second_and_is_cleared(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with ProgressLine() as progress:
        progress.update_line(0.5, "Early")
        progress.update_line(2, "Late")
    assert capsys.readouterr().err == "Late: 2 s\r         \r"


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples(cli, name):
    status, stdout, _ = cli(name, "--help")
    assert status == 0 and "examples:\n  dicewright " in stdout


def test_version(cli):
    assert cli("--version")[1] == f"dicewright {__version__}\n"


@pytest.mark.parametrize(
    ("output_format", "line"), [("text", r"\u04342"), ("text", "1  50.00%  " + "#" * 18), ("csv", "д2,1,0.5")]
)
def test_standard_input_on_a_narrow_windows_console(output_format, line):
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252", "COLUMNS": "30", "NO_COLOR": "1"}
    arguments, program = [*COMMAND, "run", "-", "--format", output_format], 'output d2 named "д2"'.encode()
    process = subprocess.run(arguments, input=program, env=environment, capture_output=True)
    assert line in process.stdout.decode().splitlines()


def test_closed_pipe_exits_silently():
    arguments = [*COMMAND, "run", "-e", "output d100000", "--format", "csv"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("arguments", [["3d6"], ["run", "-e", "output 3d6"]])
def test_small_commands_load_no_heavy_module(arguments):
    code = "import sys; from dicewright.__main__ import run_program; run_program(); print(*sys.modules)"
    process = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    module_names = set(process.stdout.split())
    assert "flint" in module_names
    assert not module_names & {
        "numpy",
        "sympy",
        "matplotlib",
        "starlette",
        "dataclasses",
        "shutil",
        "json",
        "html",
        "decimal",
        "dicewright.core.pools.order_statistics",
        "_colorize",
    }


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("arguments", "status", "stderr"),
    [
        ("3d6 >/dev/full", 2, "Error: Standard output cannot be written: No space left on device.\n"),
        ("--help >/dev/full", 2, "Error: Standard output cannot be written: No space left on device.\n"),
        ("3d6 >&-", 2, "Error: Standard output is closed.\n"),
        ("3d6 2>/dev/full", 0, ""),
        ("3d 2>&-", 2, ""),
    ],
)
def test_unwritable_streams_give_no_traceback(arguments, status, stderr):
    process = subprocess.run(f"{shlex.join(COMMAND)} {arguments}", shell=True, capture_output=True, text=True)
    assert (process.returncode, process.stderr) == (status, stderr)
    assert "Error" not in process.stdout


@pytest.mark.parametrize("name", COMMANDS)
def test_reference_lists_the_command_and_its_options(cli, name):
    reference = (Path(__file__).parents[2] / "docs/reference/cli.md").read_text(encoding="utf-8")
    options = set(re.findall(r"--[a-z-]+", cli(name, "--help")[1]))
    assert f"| `{name}" in reference
    assert options <= set(re.findall(r"--[a-z-]+", reference))
