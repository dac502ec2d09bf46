"""Compiling a function for the types of a call's inputs."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ...runtime.arguments import ArgumentCases
from ...runtime.function_table import Function
from ...runtime.values import Value
from ..interpreter import Interpreter
from .inlining import inline_result_calls
from .stages import StageGenerator, StagingCostError
from .statements import FunctionGenerator
from .type_inference import TypeEnvironment, get_value_type

INLINING_THRESHOLD = 100_000  # cases
_MAX_INLINING_DEPTH = 10


def compile_function(
    interpreter: Interpreter,
    function: Function,
    inputs: tuple[Value | None, ...],
    cases: ArgumentCases | None,
) -> tuple[Callable[..., Any] | None, int]:
    """Return the body of `function` in Python, and the height of the calls that it makes without the dispatcher.

    `inputs` are the free values and the arguments. The body is that of a StageGenerator if there are `cases`, or
    else of a FunctionGenerator. It is None if it exceeds CPython's nesting limits.
    """
    context, parameters = interpreter.context, function.definition.parameters
    named_inputs = zip([*function.free_variables, *parameters], inputs)
    input_types = {name: get_value_type(value) for name, value in named_inputs if value is not None}
    if cases:
        input_types |= {parameters[index]: function.parameter_types[index] for index in cases.pools}
    max_call_height = context.settings.max_call_depth - context.depth
    types, inlining_depth = TypeEnvironment(context.functions, function, input_types, max_call_height), 0
    if cases and cases.count > INLINING_THRESHOLD:
        rolled_parameters = {parameters[index] for index in cases.pools} - types.assigned_variables
        while inlining_depth < _MAX_INLINING_DEPTH and (
            expanded := inline_result_calls(types, rolled_parameters)
        ):
            types = TypeEnvironment(context.functions, expanded, input_types, max_call_height)
            inlining_depth += 1
    with suppress(SyntaxError, MemoryError):
        for allow_staging in True, False:
            generator = (
                StageGenerator(interpreter, types, set(input_types), cases.pools, cases.count, allow_staging)
                if cases
                else FunctionGenerator(interpreter, types, set(input_types))
            )
            with suppress(StagingCostError):
                return generator.compile_body(), max(generator.call_height, inlining_depth)
    return None, 0
