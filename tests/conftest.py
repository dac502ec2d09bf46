import os

import pytest
from hypothesis import settings

from dicewright.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys):
    """Run a command in this process: `status, stdout, stderr = cli("run", "-e", "output d6")`."""

    def run_command(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit_request:
            status = exit_request.code
        return (status, *capsys.readouterr())

    return run_command


def pytest_sessionfinish(session):
    """Where every external program is installed, a skipped test is a failure."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("DICE_NO_SKIPS") and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, and DICE_NO_SKIPS is set.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
