"""The one request handler. The local server runs it in a process, and the static site under Pyodide.

A request is a JSON object of a `tool` and that tool's fields. The reply is `{"answer": ...}`, which holds the
JSON of the command of that name, or `{"error": ...}`.
"""

import json
import re
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any

from .. import limits
from ..core.budget import TIME_LIMIT_HINT, Budget
from ..core.errors import DiceError, LimitError
from ..render.errors import serialize_error
from .hint_translation import translate_hint
from .request import RequestFields
from .response_limits import check_response_bytes

ToolHandler = Callable[[RequestFields], dict[str, Any]]

# Each is a module of `tools` with `handle_request(fields)`, imported on first use.
TOOLS = "odds", "parameters", "sweep", "tune", "make", "table", "range", "match", "relabel", "formulas"
_LONG_INTEGER = re.compile(r"[\[:,]-?\d{16,}[,\]}]")


def handle(request: str | bytes, progress: Callable[[float, str], None] | None = None) -> str:
    """Return the JSON reply to the JSON `request`. `progress` receives elapsed seconds and the activity."""
    try:
        fields = _parse_request(request)
        handle_request = load_tool(fields.get_choice("tool", TOOLS))
        with Budget(_get_time_limit(fields), progress=progress):
            answer = handle_request(fields)
        if "notes" in answer:
            answer["notes"] = list(map(translate_hint, answer["notes"]))
        return _serialize_reply({"answer": answer})
    except DiceError as error:
        return format_error_reply(error)
    except MemoryError:
        return format_error_reply(LimitError("This needs more memory than there is."))
    except Exception as error:
        traceback.print_exc()
        return format_error_reply(
            DiceError(f"This is a fault in dicewright, not in what you typed: {error!r}")
        )


def load_tool(tool_name: str) -> ToolHandler:
    handler: ToolHandler = import_module(f".tools.{tool_name}", __package__).handle_request
    return handler


def warm_up() -> None:
    """Configure the process and import the default tool before the first request."""
    sys.set_int_max_str_digits(0)  # exact fractions can be long
    load_tool("odds")


def format_error_reply(error: DiceError) -> str:
    document = serialize_error(error) | {"message": translate_hint(error.message)}
    if error.hint == TIME_LIMIT_HINT:  # the page has a button in place of --time-limit
        document |= {"hint": "Ask a smaller question, or allow more time.", "slow": True}
    elif error.hint:
        document["hint"] = translate_hint(error.hint)
    return json.dumps({"error": document})


def create_timeout_error(seconds: float) -> LimitError:
    return LimitError(f"No answer within the time limit of {seconds:g} s.", TIME_LIMIT_HINT)


def _parse_request(request: str | bytes) -> RequestFields:
    try:
        # No field is a number, and a very long integer would be slow to parse.
        return RequestFields(json.loads(request, parse_int=float))
    except ValueError, RecursionError:
        raise DiceError("The request is not JSON.") from None


def get_request_time_limit(request: bytes) -> float:
    """Return the time limit of `request` in seconds, for the worker pool to enforce."""
    try:
        return _get_time_limit(_parse_request(request))
    except DiceError:
        return limits.DEFAULT_TIME_LIMIT_SECONDS


def _get_time_limit(fields: RequestFields) -> float:
    with suppress(ValueError):
        seconds = float(fields.get_optional_text("seconds") or limits.DEFAULT_TIME_LIMIT_SECONDS)
        if 0 < seconds <= limits.MAX_REQUEST_SECONDS:
            return seconds
    raise DiceError(f"The time limit must be more than 0 and at most {limits.MAX_REQUEST_SECONDS:g} seconds.")


def _serialize_reply(document: object) -> str:
    text = json.dumps(document, allow_nan=False, separators=(",", ":"), default=str)  # str converts Fractions
    check_response_bytes(len(text))
    if _LONG_INTEGER.search(text):
        # JavaScript would round these, so they are sent as strings.
        quoted_document = json.loads(
            text, parse_int=lambda digits: digits if len(digits) > 15 else int(digits)
        )
        return json.dumps(quoted_document, separators=(",", ":"))
    return text
