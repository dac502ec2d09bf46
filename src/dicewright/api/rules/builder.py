"""Building IR operations. Each has a concrete form for plain values, and a symbolic form."""

import ast
import builtins
import operator
from collections.abc import Callable, Sequence
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, NoReturn

from ...symbolic import ir
from ...symbolic.executor import UNSET
from ...symbolic.state import StateWeights, SymbolicValue, Variables, combine_roll_masks
from ...symbolic.work import UnsupportedOperationError
from . import operators
from .runtime import Runtime
from .scopes import Scope


class SourceLine(NamedTuple):
    function_name: str
    number: int
    text: str


class OperationBuilder:
    """Builds the operations of one scope. Names outside all scopes are read from the real `function` now."""

    def __init__(self, runtime: Runtime, function: FunctionType, lines: list[str], scope: Scope) -> None:
        self._runtime, self._function, self._lines, self._scope = runtime, function, lines, scope

    def _create_location(self, node: Any) -> int:
        text = self._lines[node.lineno - 1].strip()
        self._runtime.locations.append(SourceLine(self._function.__name__, node.lineno, text))
        return len(self._runtime.locations) - 1

    def _create_operation(
        self,
        node: ast.AST,
        symbolic: Callable[..., Any],
        operands: Sequence[ir.Expression],
        concrete: Callable[..., Any] | None = None,
    ) -> ir.Expression:
        """Return the operation `symbolic(runtime, *values)`. On plain values, `concrete(*values)` may replace it."""
        runtime, location = self._runtime, self._create_location(node)
        evaluators = [operand.evaluate for operand in operands]

        def apply(*values: Any) -> Any:
            runtime.queries.location = location
            if combine_roll_masks(values):
                return runtime.resolve_pending(runtime.apply_cached(symbolic, values))
            return symbolic(runtime, *values)

        def evaluate(variables: Variables) -> Any:
            return apply(*[evaluate_operand(variables) for evaluate_operand in evaluators])

        def evaluate_unary(variables: Variables) -> Any:
            value = first(variables)
            return apply(value) if isinstance(value, SymbolicValue) else concrete(value)  # type: ignore[misc]

        def evaluate_binary(variables: Variables) -> Any:
            left, right = first(variables), last(variables)
            if isinstance(left, SymbolicValue) or isinstance(right, SymbolicValue):
                return apply(left, right)
            return concrete(left, right)  # type: ignore[misc]

        def split(
            executor: Any, values: tuple[Any, ...], weights: StateWeights, live_mask: int
        ) -> ir.Branches:
            if combine_roll_masks(values):
                return executor.split_operation(symbolic, values, weights, live_mask)  # type: ignore[no-any-return]
            if concrete and not any(isinstance(value, SymbolicValue) for value in values):
                return [(concrete(*values), weights)]
            return [(symbolic(runtime, *values), weights)]

        if concrete:
            first, last = evaluators[0], evaluators[-1]
            return ir.Operation(
                evaluate_unary if len(operands) == 1 else evaluate_binary, split, operands, location
            )
        return ir.Operation(evaluate, split, operands, location)

    def _apply_function(self, node: ast.AST, function: Any, *operands: ir.Expression) -> ir.Expression:
        """Return the operation that applies the pure native `function`."""
        symbolic = bind_arguments(operators.apply_function, function)
        return self._create_operation(node, symbolic, operands, function if len(operands) in (1, 2) else None)

    def _create_failure(self, node: ast.AST, error: Exception) -> ir.Expression:
        """Return an expression that raises `error` if it is ever reached."""
        location = self._create_location(node)

        def raise_error(_: Variables) -> NoReturn:
            self._runtime.queries.location = location
            raise error

        return ir.Expression(raise_error)

    def _create_unsupported(self, node: ast.AST, construct: str) -> ir.Expression:
        return self._create_failure(
            node, UnsupportedOperationError(f"uses {construct}, which needs enumeration")
        )

    def _resolve_static(self, node: ast.expr) -> Any:
        """Return the value of a nonlocal name, or of an attribute of a module; otherwise UNSET."""
        if isinstance(node, ast.Attribute):
            module = self._resolve_static(node.value)
            return getattr(module, node.attr, UNSET) if isinstance(module, ModuleType) else UNSET
        if not isinstance(node, ast.Name) or self._scope.find_owner(node.id):
            return UNSET
        function = self._function
        if node.id in function.__code__.co_freevars:
            try:
                return (function.__closure__ or ())[
                    function.__code__.co_freevars.index(node.id)
                ].cell_contents
            except ValueError:
                return UNSET
        return function.__globals__.get(
            node.id, getattr(function, "__builtins__", vars(builtins)).get(node.id, UNSET)
        )

    def _is_call_to(self, node: ast.AST | None, functions: Sequence[Any] | frozenset[Any]) -> bool:
        callee = self._resolve_static(node.func) if isinstance(node, ast.Call) else None
        return any(callee is function for function in functions)


def bind_arguments(operation: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    """Return `operation` with `arguments` inserted after its first parameter, the runtime."""
    return lambda runtime, *values: operation(runtime, *arguments, *values)


def create_constant(value: Any) -> ir.Expression:
    return ir.Expression(lambda _: value)


def read_variable(name: str) -> ir.Expression:
    return ir.Expression(operator.itemgetter(name), frozenset([name]))
