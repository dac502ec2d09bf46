"""Flow-insensitive type inference: which values in a function body are always numbers or always sequences."""

from collections.abc import Callable
from typing import Any

from ...runtime.builtin_functions import Builtin
from ...runtime.function_table import Function, FunctionTable
from ...runtime.values import Value
from ...syntax import nodes
from ...syntax.traversal import always_returns, iterate_statements, list_block_expressions

NUMBER, SEQUENCE, ANY = "n", "s", "?"
BOOLEAN = "b"  # a number represented as Python's True or False

_MAX_DIRECT_CALL_HEIGHT = 6


class TypeEnvironment:
    """One type for each variable of `function`, which covers every value that it takes in one call.

    A call has a scalar type only if it can be made directly, without the dispatcher: it rolls no dice, always
    returns a result, and its call tree is at most `max_call_height` high.
    """

    return_type = ANY  # these three are set for a function that is called directly
    call_height = 0
    python_function: Callable[..., Any] | None = None

    def __init__(
        self, functions: FunctionTable, function: Function, input_types: dict[str, str], max_call_height: int
    ) -> None:
        self.functions = functions
        self.function = function
        self.max_call_height = max_call_height
        self.variable_types = dict(input_types)
        statements = iterate_statements(function.definition.body)
        writes = [node for node in statements if isinstance(node, nodes.Assign | nodes.Loop)]
        self.assigned_variables = {write.name for write in writes}
        previous_types = None
        while previous_types != self.variable_types:
            previous_types = self.variable_types.copy()
            for write in writes:
                value_type = self.infer_type(write.value) if isinstance(write, nodes.Assign) else NUMBER
                if self.variable_types.setdefault(write.name, value_type) != value_type:
                    self.variable_types[write.name] = ANY

    def get_variable_type(self, name: str) -> str:
        # Reading an unset variable raises an error, so any type is sound for it.
        return self.variable_types.get(name, NUMBER)

    def infer_type(self, node: nodes.Expression) -> str:
        if isinstance(node, nodes.Name):
            return self.get_variable_type(node.name)
        if isinstance(node, nodes.OperatorChain):
            value_type = self.infer_type(node.first)
            for symbol, operand, _ in node.steps:
                value_type = infer_binary_type(symbol, value_type, self.infer_type(operand))
            return value_type
        if isinstance(node, nodes.UnaryOperation):
            return infer_unary_type(node.symbol, self.infer_type(node.operand))
        if isinstance(node, nodes.Call):
            callee = self.find_direct_callee(node, [self.infer_type(argument) for argument in node.arguments])
            return callee.return_type if callee else ANY
        return SEQUENCE if isinstance(node, nodes.SequenceLiteral) else NUMBER

    def find_direct_callee(
        self, node: nodes.Call, argument_types: list[str]
    ) -> Builtin | TypeEnvironment | None:
        """Return the built-in, or the types of the user's function, if `node` can be a direct call."""
        callee = self.functions.resolve(node.signature)
        max_height = self.max_call_height - node.inlining_depth
        if not callee or not max_height or ANY in argument_types or "d" in callee.parameter_types:
            return None
        if isinstance(callee, Builtin):
            return callee if callee.apply_to_scalars else None
        input_types = (
            *[self.get_variable_type(name) for name in callee.free_variables],
            *[
                declared_type if declared_type != ANY else SEQUENCE if argument_type == SEQUENCE else NUMBER
                for declared_type, argument_type in zip(callee.parameter_types, argument_types)
            ],
        )
        key = input_types, min(max_height, _MAX_DIRECT_CALL_HEIGHT) - 1
        if key not in callee.direct_call_types and not callee.is_being_inferred:
            callee.is_being_inferred = True
            try:
                callee.direct_call_types[key] = _infer_direct_call_types(self.functions, callee, *key)
            finally:
                callee.is_being_inferred = False
        return callee.direct_call_types.get(key)


def _infer_direct_call_types(
    functions: FunctionTable, function: Function, input_types: tuple[str, ...], max_call_height: int
) -> TypeEnvironment | None:
    body = function.definition.body
    if not always_returns(body):
        return None
    input_names = *function.free_variables, *function.definition.parameters
    types = TypeEnvironment(functions, function, dict(zip(input_names, input_types)), max_call_height)
    return_types = {
        types.infer_type(node.value) for node in iterate_statements(body) if type(node) is nodes.Result
    }
    if len(return_types) > 1 or ANY in return_types:
        return None
    [types.return_type] = return_types
    for node in list_block_expressions(body):
        if type(node) is nodes.Call:
            if not (callee := types.find_direct_callee(node, [*map(types.infer_type, node.arguments)])):
                return None
            types.call_height = max(types.call_height, 1 + callee.call_height)
    return types


def infer_binary_type(symbol: str, left_type: str, right_type: str) -> str:
    return ANY if symbol == "d" or ANY in (left_type, right_type) else NUMBER


def infer_unary_type(symbol: str, operand_type: str) -> str:
    if symbol == "+":
        return operand_type
    return ANY if symbol == "d" or (operand_type == ANY and symbol != "#") else NUMBER


def get_value_type(value: Value) -> str:
    return NUMBER if isinstance(value, int) else SEQUENCE if isinstance(value, tuple) else ANY
