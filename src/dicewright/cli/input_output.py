"""The options, input and output that commands share."""

import argparse
import os
import sys
from collections.abc import Callable, Mapping
from itertools import batched
from typing import TextIO

from .. import limits
from ..core.budget import get_current_budget
from ..core.errors import DiceError, LimitError
from ..render.escaping import escape_for_terminal
from .progress import clear_progress

_JSON_BATCH_SIZE = 1000
_MAX_RECURSED_ITEMS = 100  # a list of this many objects, such as outputs, may hold long lists


def add_common_options(
    parser: argparse.ArgumentParser, formats: tuple[str, ...] = ("text", "json", "csv")
) -> None:
    """Add --format, with `formats[0]` as its default, and --time-limit, which `main` enforces."""
    parser.add_argument("--format", choices=formats, default=formats[0], help="the output format")
    parser.add_argument(
        "--time-limit",
        type=float,
        default=limits.DEFAULT_TIME_LIMIT_SECONDS,
        metavar="SECONDS",
        help="stop with an error after this long (default: %(default)g)",
    )


def read_text(path: str) -> str:
    """Return the UTF-8 text of the file at `path`, or of standard input if `path` is "-"."""
    source_name = "Standard input" if path == "-" else f'"{path}"'
    max_bytes = 4 * limits.MAX_SOURCE_LENGTH  # UTF-8 takes up to 4 bytes per character
    try:
        with open(0 if path == "-" else path, "rb", closefd=path != "-") as file:
            content = file.read(max_bytes + 1)
        if len(content) > max_bytes:
            raise LimitError(
                f"{source_name} is longer than the limit of {limits.MAX_SOURCE_LENGTH:,} characters."
            )
        return content.decode("utf-8-sig")
    except OSError as error:
        raise DiceError(f"{source_name} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        valid_prefix = error.object[: error.start].decode()
        raise DiceError(
            f"{source_name} is not UTF-8 text.",
            "Save it again with the encoding UTF-8. If it is a spreadsheet, save it as CSV.",
        ).set_location(valid_prefix, len(valid_prefix)) from None


def print_text(text: str) -> None:
    """Print `text` to standard output, ending in a newline. Raise DiceError if that fails."""
    clear_progress()
    write_stdout(text if text.endswith("\n") else text + "\n")


def write_stdout(text: str) -> None:
    """Write and flush `text`. BrokenPipeError passes through, since a reader such as `head` may stop early."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        _discard_stream(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise DiceError(f"Standard output cannot be written: {error.strerror}.") from None


def write_stderr(text: str) -> None:
    """Write and flush `text`. A failure is ignored, since there is nowhere to report it."""
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except OSError:
        _discard_stream(sys.stderr)


def _discard_stream(stream: TextIO) -> None:
    """Redirect `stream` to the null device, or Python's flush at exit would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_result(output_format: str, renderers: Mapping[str, Callable[[], object]]) -> None:
    """Print what `renderers[output_format]` returns: a document for "json", and otherwise a string."""
    result = renderers[output_format]()
    print_text(_encode_json(result) if output_format == "json" else str(result))


def _encode_json(value: object) -> str:
    """Return `json.dumps(value)`, encoding long lists in batches so that the time limit is checked."""
    import json

    get_current_budget().check()
    if isinstance(value, dict) and all(type(key) is str for key in value):
        return (
            "{" + ", ".join(f"{json.dumps(key)}: {_encode_json(item)}" for key, item in value.items()) + "}"
        )
    if not isinstance(value, list):
        return json.dumps(value, allow_nan=False)
    if len(value) <= _MAX_RECURSED_ITEMS and value and isinstance(value[0], dict):
        return "[" + ", ".join(map(_encode_json, value)) + "]"
    return (
        "["
        + ", ".join(_encode_json(batch)[1:-1] for batch in batched(value, _JSON_BATCH_SIZE, strict=False))
        + "]"
    )


def print_warning(text: str) -> None:
    """Print `text` as one line on standard error."""
    clear_progress()
    write_stderr(escape_for_terminal(text) + "\n")
