"""Raising Python's recursion limit for deeply recursive programs."""

import sys
from _thread import allocate_lock  # `threading` is slower to import
from collections.abc import Callable

from ... import limits
from ...core.errors import LimitError

# The backends recurse only from Python to Python, which uses no C stack, so a high limit is safe.
_RAISED_LIMIT = 40 * limits.MAX_CALL_DEPTH
# All threads share the limit, and Python aborts if it drops below the depth of a running thread.
# It is therefore restored only when no program is running.
_lock = allocate_lock()
_active_runs: list[None] = []  # a counter that needs no lock, because append and pop are atomic
_original_limit = 0  # nonzero while the limit is raised


def run_with_recursion_limit[*Arguments, T](function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Return `function(*arguments)`, retrying with a raised recursion limit after a RecursionError."""
    global _original_limit
    _active_runs.append(None)
    try:
        if _original_limit:
            with _lock:  # wait for a thread that may be restoring the limit
                pass
        try:
            return function(*arguments)
        except RecursionError:
            with _lock:
                _original_limit = _original_limit or sys.getrecursionlimit()
                sys.setrecursionlimit(max(_RAISED_LIMIT, _original_limit))
        return function(*arguments)
    except RecursionError:
        raise LimitError("Function calls and brackets are nested too deeply inside one another.") from None
    finally:
        _active_runs.pop()
        if _original_limit:
            with _lock:
                if _original_limit and not _active_runs:
                    sys.setrecursionlimit(_original_limit)
                    _original_limit = 0
