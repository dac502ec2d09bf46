"""What generated code needs at run time, and the mapping from its tracebacks to source locations."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import batched
from typing import Any

from ....core.budget import get_current_budget
from ....core.errors import DiceError
from ...runtime import values
from ...runtime.cache import CallCache, estimate_key_bytes
from ...runtime.context import ExecutionContext
from ...runtime.values import Value
from ...syntax.lexer import ProgramSource

_FILENAME = "<dice>"
_ITERATIONS_PER_DEADLINE_CHECK = 2000


def create_globals(context: ExecutionContext) -> dict[str, Any]:
    def call_from_depth(inlining_depth: int, *call: Any) -> Value:
        context.depth += inlining_depth
        try:
            return context.call_function(*call)
        finally:
            context.depth -= inlining_depth

    return {
        "call_from_depth": call_from_depth,
        "apply_binary": context.operators.apply_binary,
        "apply_unary": context.operators.apply_unary,
        "call_function": context.call_function,
        "events": context.events,
        "raise_unset": context.raise_unset_variable,
        "raise_undefined": context.raise_undefined_function,
        "check_deadline": _create_deadline_checker(),
        "check_sequence_length": values.check_sequence_length,
        "extend_sequence": values.extend_sequence,
        "create_range": values.create_range,
        "bisect_left": bisect_left,
        "bisect_right": bisect_right,
    }


def define_function(lines: list[str], global_values: dict[str, Any]) -> Callable[..., Any]:
    """Execute the Python source `lines` in `global_values`, and return the function `body` that they define."""
    python_source = global_values["python_source"] = "\n".join(lines)
    exec(compile(python_source, _FILENAME, "exec"), global_values)
    body: Callable[..., Any] = global_values.pop("body")
    return body


def mark_location(token_index: int, code: str) -> str:
    """Return `code` on its own line, after a comment from which `locate_compiled_error` reads the token index."""
    return f"(\n#{token_index}\n{code})"


def locate_compiled_error(source: ProgramSource, error: DiceError) -> DiceError:
    """Return `error`, located at the innermost marked line of generated code in its traceback."""
    traceback, token_index = error.__traceback__, None
    while traceback and not error.line:
        if traceback.tb_frame.f_code.co_filename == _FILENAME:
            marker = traceback.tb_frame.f_globals["python_source"].split("\n")[traceback.tb_lineno - 2]
            token_index = int(marker[1:]) if marker.startswith("#") else token_index
        traceback = traceback.tb_next
    return error if token_index is None else source.locate_error(error, token_index)


def memoize_function(body: Callable[..., Value], cache: CallCache) -> Callable[..., Value]:
    def call_memoized(*inputs: Value | None) -> Value:
        result: Value | None = cache.get(key := (body, inputs))
        if result is None:
            result = body(*inputs)
            cache.store_entry(key, result, result, estimate_key_bytes(inputs))
        return result

    return call_memoized


def _create_deadline_checker() -> Callable[[tuple[int, ...] | range], Iterable[int]]:
    """Return a wrapper for the sequences of loops that checks the deadline every few thousand iterations."""
    iteration_count = 0

    def wrap_sequence(sequence: tuple[int, ...] | range) -> Iterable[int]:
        nonlocal iteration_count
        iteration_count += len(sequence)
        if iteration_count < _ITERATIONS_PER_DEADLINE_CHECK:
            return sequence
        iteration_count = 0
        return iterate_with_checks(sequence)

    def iterate_with_checks(sequence: Iterable[int]) -> Iterator[int]:
        for batch in batched(sequence, _ITERATIONS_PER_DEADLINE_CHECK, strict=False):
            get_current_budget().check()
            yield from batch

    return wrap_sequence
