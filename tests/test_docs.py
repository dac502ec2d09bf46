"""Every example in the README and docs/ runs.

A `pycon` block is a doctest; a page's blocks share their variables. In a `console` block each `$ dicewright`
line is run, and what follows it is its standard output and then its standard error, where `...` stands for
anything. A block whose info string has `file=NAME` is written to that file first.
"""

import doctest
import re
import runpy
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
CODE_BLOCK = re.compile(r"^```(\w*)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
DOCTEST_FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_as_shown(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    variables = {}
    for language, file_name, text in CODE_BLOCK.findall(page.read_text(encoding="utf-8")):
        if file_name:
            Path(file_name).write_text(text, encoding="utf-8")
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, variables, page.name, None, 0)
            report = []
            result = doctest.DocTestRunner(optionflags=DOCTEST_FLAGS).run(
                test, out=report.append, clear_globs=False
            )
            assert not result.failed, "".join(report)
            variables = test.globs
        elif language == "console":
            for command, expected in re.findall(
                r"^\$ dicewright(.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE
            ):
                _, stdout, stderr = cli(*shlex.split(command))
                assert doctest.OutputChecker().check_output(expected, stdout + stderr, DOCTEST_FLAGS), (
                    command + "\n" + stdout + stderr
                )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_link_targets_exist(page):
    prose = re.sub(r"`[^`]*`", "", CODE_BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_reference_is_current(capsys):
    runpy.run_path(ROOT / "docs/generate_api_reference.py", run_name="__main__")
    assert capsys.readouterr().out == (ROOT / "docs/reference/api.md").read_text(encoding="utf-8"), (
        "Run: python docs/generate_api_reference.py > docs/reference/api.md"
    )
