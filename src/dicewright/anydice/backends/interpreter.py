"""A tree-walking interpreter: the cheapest backend for code that runs only a few times."""

from collections import deque
from typing import Any

from ...core.budget import get_current_budget
from ...core.errors import DiceError
from ..runtime.context import ExecutionContext
from ..runtime.scalar_operators import INTEGER_OPERATORS, get_element
from ..runtime.values import (
    MIN_DEQUE_LENGTH,
    Dice,
    Sequence,
    Value,
    check_sequence_length,
    coerce_condition,
    coerce_loop_sequence,
    expand_sequence_item,
    extend_sequence,
)
from ..syntax.nodes import (
    Assign,
    Block,
    Call,
    Expression,
    If,
    Loop,
    Name,
    OperatorChain,
    Result,
    SequenceLiteral,
    Statement,
    UnaryOperation,
)
from ..syntax.traversal import split_extension

# An unset variable is None or absent. For the deque, see `extend_sequence`.
type Variables = dict[str, Any]

_VALUE_TYPES = {int, tuple, Dice}


class Interpreter:
    def __init__(self, context: ExecutionContext) -> None:
        self.context = context
        self.apply_binary = context.operators.apply_binary
        self.iteration_count = 0  # of all loops so far
        self.observes_assignments = False

    def execute_block(self, block: Block, variables: Variables) -> Value | None:
        """Execute `block` up to its first `result`. Return that result, or None if there is none."""
        for statement in block:
            result = None
            if type(statement) is Result:
                return self.evaluate_expression(statement.value, variables)
            if type(statement) is If:
                for condition, body, token_index in statement.branches:
                    value = self.evaluate_expression(condition, variables)
                    if (
                        value
                        if type(value) is int
                        else self.context.call_with_location(token_index, coerce_condition, value)
                    ):
                        result = self.execute_block(body, variables)
                        break
                else:
                    result = (
                        self.execute_block(statement.else_body, variables) if statement.else_body else None
                    )
            elif type(statement) is Assign:
                if type(statement.value) is SequenceLiteral:
                    self.assign_sequence(statement, variables)
                else:
                    variables[statement.name] = self.evaluate_expression(statement.value, variables)
                if self.observes_assignments:
                    self.observe_assignment(statement)
            elif type(statement) is Loop:
                result = self.execute_loop(statement, variables)
            else:
                self.execute_top_level_statement(statement, variables)
            if result is not None:
                return result
        return None

    def observe_assignment(self, statement: Assign) -> None:
        """Called after each assignment while `observes_assignments` is set."""

    def assign_sequence(self, statement: Assign, variables: Variables) -> None:
        name = statement.name
        if (
            isinstance(sequence := variables.get(name), tuple | deque)
            and len(sequence) >= MIN_DEQUE_LENGTH
            and (parts := split_extension(statement))
        ):
            prefix, suffix = [
                self.evaluate_expression(part, variables) if part.items else () for part in parts
            ]
            self.context.has_deques = True
            variables[name] = self.context.call_with_location(
                parts[0].token_index, extend_sequence, prefix, variables[name], suffix
            )
        else:
            variables[name] = self.evaluate_expression(statement.value, variables)

    def execute_top_level_statement(self, statement: Statement, variables: Variables) -> None:
        """Execute an `output`, `set` or `function` statement. The parser rejects them inside functions."""
        raise NotImplementedError

    def execute_loop(self, loop: Loop, variables: Variables) -> Value | None:
        iterable = self.evaluate_expression(loop.iterable, variables)
        for number in self.context.call_with_location(loop.token_index, coerce_loop_sequence, iterable):
            variables[loop.name] = number
            self.iteration_count += 1
            if not self.iteration_count & 63:
                self.context.call_with_location(loop.token_index, get_current_budget().check)
            if (result := self.execute_block(loop.body, variables)) is not None:
                return result
        return None

    def evaluate_expression(self, node: Expression, variables: Variables) -> Value:
        if type(node) is int:
            return node
        if type(node) is Name:
            value: Value | None = variables.get(node.name)
            if type(value) is deque:  # type: ignore[comparison-overlap]
                value = variables[node.name] = tuple(value)
            return self.context.raise_unset_variable(node.token_index) if value is None else value
        if type(node) is OperatorChain:
            # Most operands are literals or variables, and are read here to save a call.
            left: Any = variables.get(node.first.name) if type(node.first) is Name else node.first
            if type(left) is not int and type(left) not in _VALUE_TYPES:
                left = self.evaluate_expression(node.first, variables)
            for symbol, operand, token_index in node.steps:
                right: Any = variables.get(operand.name) if type(operand) is Name else operand
                if type(right) is not int and type(right) not in _VALUE_TYPES:
                    if type(right) is deque and symbol == "@" and type(left) is int:
                        left = get_element(left, right)
                        continue
                    right = self.evaluate_expression(operand, variables)
                try:
                    if type(left) is int and type(right) is int and symbol in INTEGER_OPERATORS:
                        left = +INTEGER_OPERATORS[symbol](left, right)
                    else:
                        left = self.apply_binary(symbol, left, right)
                except DiceError as error:
                    raise self.context.source.locate_error(error, token_index) from None
            return left  # type: ignore[no-any-return]
        try:
            if type(node) is Call:
                return self.evaluate_call(node, variables)
            if type(node) is UnaryOperation:
                operand = node.operand
                if (
                    node.symbol == "#"
                    and type(operand) is Name
                    and type(variables.get(operand.name)) is deque
                ):
                    return len(variables[operand.name])
                return self.context.operators.apply_unary(
                    node.symbol, self.evaluate_expression(operand, variables)
                )
            assert type(node) is SequenceLiteral
            return self.evaluate_sequence_literal(node, variables)
        except DiceError as error:
            assert isinstance(node, Call | UnaryOperation | SequenceLiteral)
            raise self.context.source.locate_error(error, node.token_index) from None

    def evaluate_call(self, node: Call, variables: Variables) -> Value:
        context = self.context
        function = context.functions.resolve(node.signature) or context.raise_undefined_function(node)
        arguments = []
        for argument in node.arguments:
            value: Any = variables.get(argument.name) if type(argument) is Name else argument
            arguments.append(
                value if type(value) in _VALUE_TYPES else self.evaluate_expression(argument, variables)
            )
        free_values = tuple(map(variables.get, function.free_variables)) if function.free_variables else ()
        if context.has_deques and deque in map(type, free_values):
            free_values = tuple([tuple(value) if type(value) is deque else value for value in free_values])
        return context.call_function(function, tuple(arguments), free_values)

    def evaluate_sequence_literal(self, node: SequenceLiteral, variables: Variables) -> Sequence:
        numbers: list[int] = []
        for value, range_end, repeat_count in node.items:
            if type(value) is int and range_end is None and repeat_count is None:
                numbers.append(value)
            else:
                item = expand_sequence_item(
                    self.evaluate_expression(value, variables),
                    None if range_end is None else self.evaluate_expression(range_end, variables),
                    None if repeat_count is None else self.evaluate_expression(repeat_count, variables),
                )
                if len(node.items) == 1:
                    return item
                numbers += item
                check_sequence_length(len(numbers))
        return tuple(numbers)
