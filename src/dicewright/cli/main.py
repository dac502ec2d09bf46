"""The `dicewright` command.

Each subcommand is a module in `commands` with `add_arguments(parser)` and `run_command(args)`.
"""

import argparse
import io
import sys
from importlib import import_module
from typing import NoReturn

from .. import __version__
from ..core.budget import Budget
from ..core.errors import DiceError, LimitError
from ..render.errors import format_error
from ..render.escaping import escape_for_terminal
from .input_output import write_stderr, write_stdout
from .progress import ProgressLine
from .terminal import get_terminal_width

COMMANDS = {
    "odds": "the odds of table notation, side by side",
    "run": "run an AnyDice program",
    "roll": "roll dice",
    "sweep": "a statistic for every value of some parameters",
    "tune": "the parameters or cut points closest to a target",
    "make": "roll any fair die with the dice you own",
    "table": "a one-roll random table, close to given weights",
    "range": "the dice that give a range",
    "match": "the dice closest to a curve",
    "relabel": "other ways to number the faces, with the same totals",
    "formula": "general formulas, explained and evaluated",
    "serve": "open the workbench in a browser",
}
_EXAMPLES = """examples:
  dicewright 4d6kh3 "3d6+2"
  dicewright run -e "output [highest 3 of 4d6]"
  dicewright sweep "count(Nd6>=5)>=K" N=1..8 K=1..4
  dicewright make d33 --with d6
  dicewright match 4d6kh3 --dice d4

`dicewright COMMAND --help` says more about each."""


class _ArgumentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(escape_for_terminal(message))  # the message may quote an argument

    def print_help(self, file: object = None) -> None:
        write_stdout(self.format_help())  # argparse would ignore a write error


def _create_help_formatter(prog: str) -> argparse.HelpFormatter:
    return argparse.RawDescriptionHelpFormatter(prog, width=get_terminal_width() - 2)


def main(argv: list[str] | None = None) -> int:
    """Run the command in `argv` and return the exit status: 0 on success, 2 for invalid input or a limit."""
    sys.set_int_max_str_digits(0)  # exact fractions can be long
    # Python sets a stream to None if its descriptor is closed at start-up.
    sys.stderr = sys.stderr or io.StringIO()
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        if not sys.stdout:
            raise DiceError("Standard output is closed.")
        _dispatch_command(sys.argv[1:] if argv is None else argv)
    except (DiceError, MemoryError) as error:
        memory_error = LimitError("This needs more memory than there is.")
        write_stderr(format_error(error if isinstance(error, DiceError) else memory_error) + "\n")
        return 2
    except KeyboardInterrupt:
        write_stderr("Stopped.\n")
        return 130
    except BrokenPipeError:
        pass
    return 0


def _dispatch_command(argv: list[str]) -> None:
    if argv[:1] == ["--version"]:
        return write_stdout(f"dicewright {__version__}\n")
    if not argv or argv[0] in ("-h", "--help", "help"):
        return _create_overview_parser().print_help()
    name, arguments = (argv[0], argv[1:]) if argv[0] in COMMANDS else ("odds", argv)
    command = import_module(f".commands.{name}", __package__)
    parser = _ArgumentParser(
        prog=f"dicewright {name}",
        description=command.__doc__,
        formatter_class=_create_help_formatter,
    )
    command.add_arguments(parser)
    args = parser.parse_intermixed_args(getattr(command, "escape_arguments", list)(arguments))
    if getattr(args, "format", "text") != "text" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # file formats are always UTF-8
    with ProgressLine() as progress, Budget(getattr(args, "time_limit", None), progress=progress.update_line):
        command.run_command(args)


def _create_overview_parser() -> argparse.ArgumentParser:
    command_list = "\n".join(f"  {name:9}{summary}" for name, summary in COMMANDS.items())
    parser = _ArgumentParser(
        prog="dicewright",
        usage="dicewright [COMMAND] ...",
        description=f"A workbench for dice mathematics.\n\ncommands (odds if none is named):\n{command_list}",
        epilog=_EXAMPLES,
        formatter_class=_create_help_formatter,
    )
    parser.add_argument("--version", action="store_true", help="show the version")
    return parser
