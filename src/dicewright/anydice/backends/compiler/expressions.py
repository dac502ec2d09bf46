"""Python code for expressions.

An operator on numbers and sequences becomes Python's own. Everything else calls the same runtime as the
interpreter. No text of the program reaches the code: variables are numbered, and other objects are globals.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from .... import limits
from ...runtime import scalar_operators, values
from ...runtime.builtin_functions import Builtin
from ...syntax import nodes
from ..interpreter import Interpreter
from .support import create_globals, mark_location
from .type_inference import (
    ANY,
    BOOLEAN,
    NUMBER,
    SEQUENCE,
    TypeEnvironment,
    infer_binary_type,
    infer_unary_type,
)

type TypedCode = tuple[str, str]  # a Python expression, and the type of its value
_PYTHON_COMPARISONS = {"=": "==", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}
_MAX_CHAIN_LENGTH = 150  # CPython's parser limits the nesting of parentheses
_MAX_CONSTANT_FIELD = 300  # in a sequence literal that is evaluated at compile time
_MAX_UNROLLED_LENGTH = 4
_MAX_UNCHECKED_SEQUENCE_COUNT = 8


class ExpressionGenerator(ABC):
    def __init__(self, interpreter: Interpreter, types: TypeEnvironment, set_variables: set[str]) -> None:
        self.interpreter = interpreter
        self.types = types
        self.set_variables = set_variables  # those that are certain to have a value at the current statement
        self.growing_variables: set[str] = set()  # those that may hold a deque; see `values.extend_sequence`
        # The identifiers that hold a roll in position order. The length of `v0` is in `v0_length`.
        self.sorted_rolls: set[str] = set()
        self.call_height = 0  # of the direct calls
        self.has_dispatched_calls = False
        self.identifiers: dict[str, str] = {}
        self.globals = create_globals(interpreter.context)

    @abstractmethod
    def compile_callee(self, types: TypeEnvironment) -> Callable[..., Any]:
        """Return the Python function for a direct call. It takes the free variables, then the arguments."""

    def get_identifier(self, name: str) -> str:
        return self.identifiers.setdefault(name, f"v{len(self.identifiers)}")

    def add_global(self, value: object) -> str:
        identifier = f"c{len(self.globals)}"
        self.globals[identifier] = value
        return identifier

    def generate_runtime_call(self, function: Callable[..., Any], *arguments: str) -> str:
        return f"{self.add_global(function)}({', '.join(arguments)})"

    def generate_optional_value(self, name: str) -> str:
        """Return code for the value of the variable `name`, or None if it is unset."""
        identifier = self.get_identifier(name)
        return f"({identifier} and tuple({identifier}))" if name in self.growing_variables else identifier

    def generate_expression(self, node: nodes.Expression, allow_deque: bool = False) -> TypedCode:
        if isinstance(node, int):
            return (str(node) if node < 1 << 60 else self.add_global(node)), NUMBER
        if isinstance(node, nodes.Name):
            code = identifier = self.get_identifier(node.name)
            if node.name in self.growing_variables and not allow_deque:
                code = f"({identifier} := tuple({identifier}))"
            if node.name not in self.set_variables:
                code = f"({code} if {identifier} is not None else raise_unset({node.token_index}))"
            return code, self.types.infer_type(node)
        if isinstance(node, nodes.OperatorChain):
            return self._generate_chain(node)
        if isinstance(node, nodes.UnaryOperation):
            return self._generate_unary(node)
        if isinstance(node, nodes.SequenceLiteral):
            return self._generate_sequence_literal(node), SEQUENCE
        return self._generate_call(node)

    def generate_range(self, node: nodes.Expression) -> str | None:
        """Return code for a Python range if `node` is `{first..last}` with scalar, variable bounds."""
        if type(node) is not nodes.SequenceLiteral or not (bounds := self._generate_bounds(node)):
            return None
        return mark_location(node.token_index, f"create_range({bounds})")

    def _generate_bounds(self, node: nodes.Expression) -> str | None:
        """Return the code `first, last` if `node` is `{first..last}` with scalar, variable bounds."""
        if type(node) is not nodes.SequenceLiteral or len(node.items) != 1 or _is_constant_sequence(node):
            return None
        [(first, last, repeat_count)] = node.items
        if last is None or repeat_count is not None or ANY in map(self.types.infer_type, (first, last)):
            return None
        return ", ".join([convert_to_integer(self.generate_expression(bound)) for bound in (first, last)])

    def _generate_chain(self, node: nodes.OperatorChain) -> TypedCode:
        if len(node.steps) > _MAX_CHAIN_LENGTH:
            raise SyntaxError("too many nested parentheses")
        steps = node.steps
        if (
            steps
            and steps[0][0] == "@"
            and self.types.infer_type(steps[0][1]) == SEQUENCE
            and (bounds := self._generate_bounds(node.first))
        ):
            sequence = self.generate_expression(steps[0][1])[0]
            left = self.generate_runtime_call(scalar_operators.sum_position_range, bounds, sequence), NUMBER
            steps = steps[1:]
        else:
            left = self.generate_expression(node.first)
        for symbol, operand, token_index in steps:
            right = self.generate_expression(
                operand, allow_deque=symbol == "@" and left[1] in (NUMBER, BOOLEAN)
            )
            left = self._generate_binary(symbol, left, right, token_index)
        return left

    def _generate_binary(self, symbol: str, left: TypedCode, right: TypedCode, token_index: int) -> TypedCode:
        result_type = infer_binary_type(symbol, left[1], right[1])
        # Counting swaps the operands of `number < sequence`, which must not change the evaluation order.
        is_swapped = symbol in _PYTHON_COMPARISONS and right[1] == SEQUENCE != left[1]
        if (
            result_type == ANY
            or (symbol == "@" and right[1] != SEQUENCE)
            or (is_swapped and not _is_pure(left[0]))
        ):
            code = f"apply_binary({symbol!r}, {convert_to_value(left)}, {convert_to_value(right)})"
            return mark_location(token_index, code), result_type
        if symbol == "@":
            return self._generate_positions(left, right[0]), NUMBER
        if is_swapped:
            return self._generate_match_count(
                right[0], scalar_operators.SWAPPED_COMPARISONS[symbol], left[0]
            ), NUMBER
        if symbol in _PYTHON_COMPARISONS:
            if left[1] == SEQUENCE != right[1]:
                return self._generate_match_count(left[0], symbol, right[0]), NUMBER
            return f"({left[0]} {_PYTHON_COMPARISONS[symbol]} {right[0]})", BOOLEAN
        if symbol in "&|":
            python_operator = {"&": "and", "|": "or"}[symbol] if _is_pure(right[0]) else symbol
            return f"({_convert_to_boolean(left)} {python_operator} {_convert_to_boolean(right)})", BOOLEAN
        code = f"({_convert_to_number(left)} {symbol} {_convert_to_number(right)})"
        if symbol in "+-" or (symbol == "*" and BOOLEAN in (left[1], right[1])):
            return code, NUMBER
        if symbol == "*":
            # Below 2^30 the comparisons are specialized; above it the runtime checks the digit limit.
            checked_product = mark_location(
                token_index, self.generate_runtime_call(scalar_operators.multiply_integers, "t", "1")
            )
            return f"(t if -999999999 < (t := {code}) < 999999999 else {checked_product})", NUMBER
        operator = scalar_operators.INTEGER_OPERATORS[symbol]
        code = self.generate_runtime_call(operator, convert_to_integer(left), convert_to_integer(right))
        return (code if symbol == "/" else mark_location(token_index, code)), NUMBER

    def _generate_positions(self, positions: TypedCode, sequence: str) -> str:
        """Return code for `positions @ sequence`."""
        code = positions[0]
        if positions[1] == SEQUENCE:
            constant = self.globals.get(code)
            if (
                constant
                and constant[0] > 0
                and constant == tuple(range(constant[0], constant[0] + len(constant)))
            ):
                return f"sum({sequence}[{constant[0] - 1}:{constant[-1]}])"
            return self.generate_runtime_call(scalar_operators.sum_elements, code, sequence)
        if code.isdigit() and code != "0":
            if sequence in self.sorted_rolls:
                element = f"{sequence}[{int(code) - 1}]"
                return element if code == "1" else f"({element} if {sequence}_length >= {code} else 0)"
            return f"(t[{int(code) - 1}] if len(t := {sequence}) >= {code} else 0)"
        if sequence.isidentifier():
            return f"({sequence}[t - 1] if 0 < (t := {code}) <= {self._generate_length(sequence)} else 0)"
        return self.generate_runtime_call(scalar_operators.get_element, code, sequence)

    def _generate_match_count(self, sequence: str, symbol: str, number: str) -> str:
        if symbol == "=":
            return f"{sequence}.count({number})"
        if sequence not in self.sorted_rolls or symbol == "!=":
            return self.generate_runtime_call(scalar_operators.count_matches, sequence, repr(symbol), number)
        ascending = f"{sequence}[::-1]" if self.interpreter.context.settings.highest_first else sequence
        lower_count = f"bisect_{'left' if symbol in ('<', '>=') else 'right'}({ascending}, {number})"
        return lower_count if "<" in symbol else f"({sequence}_length - {lower_count})"

    def _generate_length(self, sequence: str) -> str:
        return f"{sequence}_length" if sequence in self.sorted_rolls else f"len({sequence})"

    def _generate_unary(self, node: nodes.UnaryOperation) -> TypedCode:
        symbol = node.symbol
        operand = self.generate_expression(node.operand, allow_deque=symbol == "#")
        if symbol == "+":
            return operand
        if symbol == "d" and self.globals.get(operand[0]) == ():
            return self.add_global(values.EMPTY_DIE), ANY
        if symbol == "#" and operand[1] == SEQUENCE:
            return self._generate_length(operand[0]), NUMBER
        if (result_type := infer_unary_type(symbol, operand[1])) == ANY or symbol == "#":
            return mark_location(
                node.token_index, f"apply_unary({symbol!r}, {convert_to_value(operand)})"
            ), result_type
        code = _convert_to_number(operand)
        return (f"(not {code})", BOOLEAN) if symbol == "!" else (f"(-{code})", NUMBER)

    def _generate_sequence_literal(self, node: nodes.SequenceLiteral) -> str:
        if _is_constant_sequence(node):
            return self.add_global(self.interpreter.evaluate_sequence_literal(node, {}))
        if code := self.generate_range(node):
            return f"tuple({code})"
        items: list[TypedCode] = []
        for item in node.items:
            fields = [("None", ANY) if field is None else self.generate_expression(field) for field in item]
            if item[1:] != (None, None) or fields[0][1] == ANY:
                code = self.generate_runtime_call(values.expand_sequence_item, *map(convert_to_value, fields))
                fields[0] = mark_location(node.token_index, code), SEQUENCE
            items.append(fields[0])
        sequence_count = [value_type for _, value_type in items].count(SEQUENCE)
        if sequence_count > _MAX_UNCHECKED_SEQUENCE_COUNT:  # check the length before allocating
            code = self.generate_runtime_call(values.concatenate_sequences, *map(convert_to_sequence, items))
            return mark_location(node.token_index, code)
        if sequence_count == len(items) == 1:
            return items[0][0]
        code = f"({''.join(f'{"*" * (item[1] == SEQUENCE)}{convert_to_value(item)}, ' for item in items)})"
        if not sequence_count:
            return code
        error = mark_location(node.token_index, "check_sequence_length(len(t))")
        return f"(t if len(t := {code}) <= {limits.MAX_SEQUENCE_LENGTH} else {error})"

    def _generate_call(self, node: nodes.Call) -> TypedCode:
        function = self.types.functions.resolve(node.signature)
        if function is None:
            return f"raise_undefined({self.add_global(node)})", ANY
        arguments = [self.generate_expression(argument) for argument in node.arguments]
        free_values = [self.generate_optional_value(name) for name in function.free_variables]
        callee = self.types.find_direct_callee(node, [value_type for _, value_type in arguments])
        if callee is None:
            self.has_dispatched_calls = True
            argument_tuple = format_tuple([convert_to_value(argument) for argument in arguments])
            call = f"call_from_depth({node.inlining_depth}, " if node.inlining_depth else "call_function("
            code = f"{call}{self.add_global(function)}, {argument_tuple}, {format_tuple(free_values)})"
            return mark_location(node.token_index, code), ANY
        self.call_height = max(self.call_height, node.inlining_depth + 1 + callee.call_height)
        codes = [
            _ARGUMENT_CONVERTERS[parameter_type.lower()](argument)
            for argument, parameter_type in zip(arguments, function.parameter_types)
        ]
        if isinstance(callee, Builtin):
            return self._generate_builtin_call(callee, arguments, codes)
        code = self.generate_runtime_call(self.compile_callee(callee), *free_values, *codes)
        return mark_location(node.token_index, code), callee.return_type

    def _generate_builtin_call(
        self, builtin: Builtin, arguments: list[TypedCode], codes: list[str]
    ) -> TypedCode:
        """`codes` are the `arguments` converted to the parameter types of `builtin`."""
        assert builtin.apply_to_scalars
        if "contains" in builtin.signature and _is_pure(codes[0]):
            return f"({codes[1]} in {codes[0]})", BOOLEAN
        if "count" in builtin.signature and codes[1].isidentifier():
            targets = self.globals.get(codes[0], ()) if arguments[0][1] == SEQUENCE else [arguments[0][0]]
            if 0 < len(targets) <= _MAX_UNROLLED_LENGTH:
                return f"({' + '.join(f'{codes[1]}.count({target})' for target in targets)})", NUMBER
        return self.generate_runtime_call(builtin.apply_to_scalars, *codes), builtin.return_type


def format_tuple(codes: list[str]) -> str:
    return f"({''.join(f'{code}, ' for code in codes)})"


def _is_constant_sequence(node: nodes.SequenceLiteral) -> bool:
    return all(
        field is None or (type(field) is int and field < _MAX_CONSTANT_FIELD)
        for item in node.items
        for field in item
    )


def _is_pure(code: str) -> bool:
    """Return whether `code` can neither raise nor record an event, so that it may be skipped or reordered."""
    return "\n" not in code and "raise_" not in code


def convert_to_value(typed_code: TypedCode) -> str:
    """Return code that never yields a bool, because the runtime dispatches on exact types."""
    return f"(+{typed_code[0]})" if typed_code[1] == BOOLEAN else typed_code[0]


def _convert_to_number(typed_code: TypedCode) -> str:
    """Return code that sums a sequence, and may yield a bool."""
    return f"sum({typed_code[0]})" if typed_code[1] == SEQUENCE else typed_code[0]


def convert_to_integer(typed_code: TypedCode) -> str:
    return convert_to_value((_convert_to_number(typed_code), typed_code[1]))


def _convert_to_boolean(typed_code: TypedCode) -> str:
    return typed_code[0] if typed_code[1] == BOOLEAN else f"({_convert_to_number(typed_code)} != 0)"


def convert_to_sequence(typed_code: TypedCode) -> str:
    return typed_code[0] if typed_code[1] == SEQUENCE else f"({convert_to_value(typed_code)},)"


_ARGUMENT_CONVERTERS = {NUMBER: convert_to_integer, SEQUENCE: convert_to_sequence, ANY: convert_to_value}
