"""The notes that report truncation events on an output."""

from collections.abc import Hashable

from ..syntax.nodes import Assign, Call, Expression, If, Loop, OperatorChain, Result, UnaryOperation
from ..syntax.traversal import iterate_statements, list_subexpressions
from .events import CALL_DEPTH_EVENT, EventProbability
from .function_table import Function, FunctionTable
from .settings import Settings


def has_additive_events(function: Function, functions: FunctionTable) -> bool:
    """Return whether `function` rolls the result of each call that can record an event exactly once.

    Only then are the event probabilities of its callees also probabilities of its own result.
    """

    def is_event_free(expression: Expression) -> bool:
        calls = [node for node in list_subexpressions(expression) if type(node) is Call]
        return not any(
            isinstance(callee, Function) or (callee and callee.signature[0] == "explode")
            for callee in (functions.resolve(call.signature) for call in calls)
        )

    def is_rolled_once(expression: Expression) -> bool:
        if type(expression) is OperatorChain and not any(symbol in "d@" for symbol, _, _ in expression.steps):
            return is_rolled_once(expression.first) and all(
                is_rolled_once(step[1]) for step in expression.steps
            )
        if type(expression) is UnaryOperation and expression.symbol != "#":
            return is_rolled_once(expression.operand)
        if type(expression) is Call:
            callee = functions.resolve(expression.signature)
            return all(
                (is_rolled_once if parameter_type in "nNsS" else is_event_free)(argument)
                for argument, parameter_type in zip(
                    expression.arguments, callee.parameter_types if callee else ""
                )
            )
        return is_event_free(expression)

    return not any(
        (type(statement) is Result and not is_rolled_once(statement.value))
        or (type(statement) is Assign and not is_event_free(statement.value))
        or (type(statement) is Loop and not is_event_free(statement.iterable))
        or (type(statement) is If and not all(is_event_free(branch[0]) for branch in statement.branches))
        for statement in iterate_statements(function.definition.body)
    )


def format_note(
    call_name: str, event: Hashable, probability: EventProbability, settings: Settings
) -> tuple[str, str]:
    """Return the note on `event` in the top-level call `call_name`, without and with its `probability`."""
    if isinstance(event, Function):
        is_callee = event.display_name != call_name
        description = f"got no result from {event.display_name}" if is_callee else "gave no result"
        explanation = "Such rolls are left out, and the others scaled up to 100%."
    elif event == CALL_DEPTH_EVENT:
        description = f"was cut short by the maximum function depth ({settings.max_call_depth})"
        explanation = 'To go deeper: set "maximum function depth" to a higher number.'
    else:
        description = f"stopped exploding at the explode depth ({settings.explode_depth})"
        explanation = 'To go deeper: set "explode depth" to a higher number.'
    prefix, suffix = f"{call_name} {description} in", f"of its rolls. {explanation}"
    return f"{prefix} some {suffix}", f"{prefix} {_format_probability(probability)} {suffix}"


def _format_probability(probability: EventProbability) -> str:
    if probability is None or probability == 1:
        return "all" if probability else "some"
    return f"{100 * probability:.3g}%" if probability > 1e-300 else "less than 1e-298%"
