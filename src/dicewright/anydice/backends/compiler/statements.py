"""Python code for statements, and for a function that runs one case."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from ...runtime import values
from ...syntax import nodes
from ...syntax.traversal import (
    iterate_statements,
    list_block_expressions,
    list_subexpressions,
    split_extension,
)
from ..interpreter import Interpreter
from .expressions import ExpressionGenerator, TypedCode, convert_to_value
from .support import define_function, mark_location, memoize_function
from .type_inference import ANY, BOOLEAN, NUMBER, SEQUENCE, TypeEnvironment

_MAX_UNMEMOIZED_NODE_COUNT = 100
_MAX_UNCHECKED_LENGTH = 32  # of an innermost loop that leaves the deadline to the code around it


class FunctionGenerator(ExpressionGenerator):
    """Generates `body(*free_values, *arguments)`, which returns the result or None."""

    def __init__(self, interpreter: Interpreter, types: TypeEnvironment, set_variables: set[str]) -> None:
        super().__init__(interpreter, types, set_variables)
        self.function = types.function
        self.lines: list[str] = []
        self.loop_depth = 0
        self.read_counts = self._count_reads(self.function.definition.body)
        self.growing_variables = {
            statement.name
            for statement in iterate_statements(self.function.definition.body)
            if type(statement) is nodes.Assign
            and types.variable_types[statement.name] == SEQUENCE
            and split_extension(statement)
        }

    def compile_body(self) -> Callable[..., Any]:
        self.emit_line(0, f"def body({self.generate_inputs()}):")
        self.emit_block(self.function.definition.body, 1)
        return define_function(self.lines, self.globals)

    def compile_callee(self, types: TypeEnvironment) -> Callable[..., Any]:
        if types.python_function is None:
            definition = types.function.definition
            body = FunctionGenerator(self.interpreter, types, set(definition.parameters)).compile_body()
            types.python_function = (
                body if _is_cheap(types) else memoize_function(body, self.interpreter.context.cache)
            )
            types.function.profile.is_called_directly = True
        return types.python_function

    def generate_inputs(self) -> str:
        names = *self.function.free_variables, *self.function.definition.parameters
        return "".join(f"{self.get_identifier(name)}, " for name in names)

    def emit_line(self, indent: int, line: str) -> None:
        self.lines.append(" " * indent + line)

    def emit_block(self, block: nodes.Block, indent: int) -> None:
        line_count = len(self.lines)
        for statement in block:
            self.emit_statement(statement, indent)
        if len(self.lines) == line_count:
            self.emit_line(indent, "pass")

    def emit_statement(self, statement: nodes.Statement, indent: int) -> None:
        if type(statement) is nodes.Result:
            self.emit_result(self.generate_expression(statement.value), indent)
        elif self.is_dead(statement, self.set_variables):
            return
        elif type(statement) is nodes.Assign:
            self.emit_assignment(statement, indent)
        elif type(statement) is nodes.If:
            self.emit_if(statement, indent)
        elif type(statement) is nodes.Loop:
            self.emit_loop(statement, indent)

    def is_dead(self, statement: nodes.Statement, set_variables: set[str]) -> bool:
        """Return whether `statement` assigns only variables that are never read, and can fail only on a limit."""
        if type(statement) is nodes.Assign:
            return not self.read_counts[statement.name] and self.cannot_fail(statement.value, set_variables)
        if type(statement) is nodes.If:
            return all(
                all(self.is_dead(inner, set_variables) for inner in body)
                and self.types.infer_type(condition) == NUMBER
                and self.cannot_fail(condition, set_variables)
                for condition, body, _ in [*statement.branches, (1, statement.else_body, 0)]
            )
        return (
            type(statement) is nodes.Loop
            and all(self.is_dead(inner, {*set_variables, statement.name}) for inner in statement.body)
            and self.types.infer_type(statement.iterable) == SEQUENCE
            and self.cannot_fail(statement.iterable, set_variables)
            # The loop variable must not be read outside the loop.
            and self.read_counts[statement.name] == self._count_reads(statement.body)[statement.name]
        )

    def _count_reads(self, block: nodes.Block) -> Counter[str]:
        return Counter(self.types.functions.list_reads(list_block_expressions(block)))

    def cannot_fail(self, expression: nodes.Expression, set_variables: set[str]) -> bool:
        return not any(
            self.types.infer_type(node) == ANY
            or (type(node) is nodes.Name and node.name not in set_variables)
            or (type(node) is nodes.Call and node.signature in self.types.functions.definitions)
            or (type(node) is nodes.OperatorChain and any(symbol == "^" for symbol, _, _ in node.steps))
            for node in list_subexpressions(expression)
        )

    def emit_result(self, result: TypedCode, indent: int) -> None:
        self.emit_line(indent, f"return {convert_to_value(result)}")

    def emit_assignment(self, statement: nodes.Assign, indent: int) -> None:
        name, identifier = statement.name, self.get_identifier(statement.name)
        if (
            name in self.growing_variables
            and name in self.set_variables
            and (parts := split_extension(statement))
        ):
            prefix, suffix = [self.generate_expression(part)[0] if part.items else "()" for part in parts]
            self.emit_line(indent, f"prefix = {prefix}; suffix = {suffix}")
            extension = mark_location(parts[0].token_index, f"extend_sequence(prefix, {identifier}, suffix)")
            is_short = f"len({identifier}) < {values.MIN_DEQUE_LENGTH} > len(prefix) + len(suffix)"
            code = f"prefix + {identifier} + suffix if {is_short} else {extension}"
        else:
            code = convert_to_value(self.generate_expression(statement.value))
        self.emit_line(indent, f"{identifier} = {code}")
        self.set_variables.add(name)

    def generate_condition(self, condition: nodes.Expression, token_index: int) -> str:
        code, value_type = self.generate_expression(condition)
        if value_type in (NUMBER, BOOLEAN):
            return code
        return mark_location(token_index, self.generate_runtime_call(values.coerce_condition, code))

    def emit_if(self, statement: nodes.If, indent: int) -> None:
        clauses = [
            (f"{'elif' if index else 'if'} {self.generate_condition(condition, token_index)}:", body)
            for index, (condition, body, token_index) in enumerate(statement.branches)
        ]
        set_before, fallthrough_sets = self.set_variables, []
        for header, body in [*clauses, ("else:", statement.else_body)]:
            self.set_variables = set(set_before)
            self.emit_line(indent, header)
            self.emit_block(body, indent + 1)
            if not body or type(body[-1]) is not nodes.Result:
                fallthrough_sets.append(self.set_variables)
        self.set_variables = set.intersection(*fallthrough_sets or [set_before])

    def emit_loop(self, loop: nodes.Loop, indent: int) -> None:
        if (code := self.generate_range(loop.iterable)) is None:
            code, value_type = self.generate_expression(loop.iterable)
            if value_type != SEQUENCE:
                code = self.generate_runtime_call(values.coerce_loop_sequence, code)
        if _has_bounded_duration(loop.body, self.types):
            code = f"t if len(t := {code}) < {_MAX_UNCHECKED_LENGTH} else check_deadline(t)"
        else:
            code = f"check_deadline({code})"
        code = mark_location(loop.token_index, code)
        self.emit_line(indent, f"for {self.get_identifier(loop.name)} in {code}:")
        set_before, self.set_variables = self.set_variables, {*self.set_variables, loop.name}
        self.loop_depth += 1
        self.emit_block(loop.body, indent + 1)
        self.loop_depth -= 1
        self.set_variables = set_before


def _has_bounded_duration(block: nodes.Block, types: TypeEnvironment) -> bool:
    """Return whether `block` has no loop and no call of a user's function."""
    return nodes.Loop not in map(type, iterate_statements(block)) and not any(
        type(node) is nodes.Call and node.signature in types.functions.definitions
        for node in list_block_expressions(block)
    )


def _is_cheap(types: TypeEnvironment) -> bool:
    """Return whether a call takes time linear in the size of its arguments, as a cache lookup does."""
    definition = types.function.definition
    loops = [statement for statement in iterate_statements(definition.body) if type(statement) is nodes.Loop]
    expressions = list_block_expressions(definition.body)
    unassigned_parameters = set(definition.parameters) - types.assigned_variables
    return (
        len(expressions) <= _MAX_UNMEMOIZED_NODE_COUNT
        and len(loops) <= 1
        and all(
            type(loop.iterable) is nodes.Name and loop.iterable.name in unassigned_parameters
            for loop in loops
        )
        and not any(
            (type(node) is nodes.Call and node.signature in types.functions.definitions)
            or (type(node) is nodes.SequenceLiteral and any(item[1:] != (None, None) for item in node.items))
            for node in expressions
        )
    )
