"""Lowering Python functions and statements to the IR."""

import ast
import sys
from collections.abc import Sequence
from functools import cache
from types import FunctionType
from typing import Any

from ...symbolic import ir
from ...symbolic.executor import UNSET
from ...symbolic.state import SymbolicValue, Variables
from ...symbolic.work import UnsupportedOperationError
from . import calls, idioms
from .assignments import create_temporary, get_ownership_name
from .builder import bind_arguments, create_constant, read_variable
from .expressions import (
    BINARY_OPERATORS,
    EAGER_FUNCTIONS,
    LAZY_FUNCTIONS,
)
from .interpreter import prepare_iterable
from .patterns import PatternLowerer
from .runtime import Runtime
from .scopes import COMPREHENSIONS, Scope, find_commutative_names
from .source import find_function_node
from .values import Closure, LoweredFunction

_GENERATOR_FLAGS = 0x20 | 0x80 | 0x200  # CO_GENERATOR, CO_COROUTINE, CO_ASYNC_GENERATOR
_EAGER_METHODS = {"chance", "count", "extend", "join", "map", "sort", "update"}


def lower_function(runtime: Runtime, function: FunctionType) -> Closure:
    """Return the real `function` as a closure over the current values of its defaults."""
    if function.__code__.co_flags & _GENERATOR_FLAGS:
        raise UnsupportedOperationError(f"calls {function.__name__}, which is a generator or a coroutine")
    node, lines = find_function_node(function)
    body = (
        [ast.copy_location(ast.Return(node.body), node.body)] if isinstance(node, ast.Lambda) else node.body
    )
    lowered, _ = _lower_scope(runtime, function, lines, node, node.args, body, None)
    defaults = dict(zip(lowered.parameters[::-1], (function.__defaults__ or ())[::-1])) | (
        function.__kwdefaults__ or {}
    )
    return Closure(lowered, {}, runtime.data.check_data(defaults))


def _lower_scope(
    runtime: Runtime,
    function: FunctionType,
    lines: list[str],
    node: ast.AST,
    arguments: ast.arguments,
    body: Sequence[ast.stmt],
    parent: Scope | None,
) -> tuple[LoweredFunction, list[str]]:
    """Return the function defined by `node`, and the variables of enclosing scopes that it reads."""
    lowered = LoweredFunction()
    lowered.runtime = runtime
    lowered.lower_again = cache(
        lambda other: _lower_scope(other, function, lines, node, arguments, body, parent)[0]
    )
    lowered.name = getattr(node, "name", "<lambda>")
    lowered.parameters = tuple([each.arg for each in arguments.posonlyargs + arguments.args])
    lowered.positional_only_count = len(arguments.posonlyargs)
    lowered.keyword_parameters = tuple([each.arg for each in arguments.kwonlyargs])
    lowered.variadic_parameter = arguments.vararg.arg if arguments.vararg else None
    names = [*lowered.parameters, *lowered.keyword_parameters, *filter(None, [lowered.variadic_parameter])]
    scope = Scope(names, body, parent, isinstance(node, COMPREHENSIONS))
    lowered.single_use_names = frozenset(filter(scope.is_single_use, names))
    if isinstance(node, COMPREHENSIONS) and not isinstance(node, ast.DictComp):
        lowered.is_selection = len(node.generators) == 1 and getattr(node.elt, "id", None) == names[0]
    lowered.is_filter = isinstance(node, COMPREHENSIONS) and bool(node.generators[0].ifs)
    lowered.body = _StatementLowerer(runtime, function, lines, scope).lower_body(node, arguments, body)
    return lowered, sorted(ir.annotate_liveness(lowered.body) - scope.local_names)


class _StatementLowerer(PatternLowerer):
    def lower_body(self, node: ast.AST, arguments: ast.arguments, body: Sequence[ast.stmt]) -> ir.Block:
        self._output = []
        if arguments.kwarg:
            self._emit_evaluation(node, self._create_unsupported(node, f"`**{arguments.kwarg.arg}`"))
        for each in self._scope.parents.keys() | body:
            if isinstance(each, (ast.Global, ast.Nonlocal)):
                self._emit_evaluation(
                    each,
                    self._create_failure(
                        each, UnsupportedOperationError("changes a variable outside the function")
                    ),
                )
        for name in sorted(self._scope.mutated_names):
            self._emit_assign(node, get_ownership_name(name), create_constant(False))
        return [*self._output, *self._lower_block(body)]

    def _lower_block(self, statements: Sequence[ast.stmt]) -> list[ir.Statement]:
        outer_output, self._output = self._output, []
        for statement in statements:
            self._lower_statement(statement)
        block, self._output = self._output, outer_output
        return block

    def _lower_statement(self, node: ast.stmt) -> None:
        location = self._create_location(node)
        match node:
            case (
                ast.Pass()
                | ast.Expr(ast.Constant())
                | ast.AnnAssign(value=None)
                | ast.Global()
                | ast.Nonlocal()
            ):
                pass
            case ast.Expr(value):
                self._emit_evaluation(node, self._lower_header(value))
            case ast.Return(value):
                self._output.append(ir.Return(self.lower_expression(value or ast.Constant(None)), location))
            case ast.Assign(
                [ast.Name(name) as target],
                ast.BinOp(ast.Name(left_name), ast.Add() | ast.Sub(), right) as value,
            ) if left_name == name:
                self._emit_update(node, name, self._lower_header(value), right)
                self._set_ownership(node, name, True)
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                self._assign_target(target, self._lower_header(value), value)
            case ast.Assign(targets, value):
                result = self._emit_evaluation(node, self._check_reusable(node, self._lower_header(value)))
                for target in targets:
                    self._assign_target(target, result, None)
            case ast.AugAssign():
                self._lower_augmented(node)
            case ast.Delete([ast.Subscript(ast.Name(name), key)]) if name in self._scope.mutated_names:
                self._emit_mutation(node, name, calls.update_item, [self._lower_header(key)])
            case ast.If(test, body, else_body):
                condition = self._lower_test(test)
                self._emit_branch(node, condition, self._lower_block(body), self._lower_block(else_body))
            case ast.While(test, body, []):
                guard = ast.fix_missing_locations(
                    ast.copy_location(ast.If(test, [ast.Pass()], [ast.Break()]), test)
                )
                self._output.append(
                    ir.Loop(create_temporary(), None, self._lower_block([guard, *body]), location)
                )
            case ast.Import() | ast.ImportFrom():
                self._lower_import(node)
            case ast.For() if loop := idioms.match_collecting_loop(node, self._scope):
                self._lower_collecting_loop(node, loop)
            case ast.For():
                self._lower_for(node)
            case ast.Break() | ast.Continue():
                self._output.append((ir.Break if isinstance(node, ast.Break) else ir.Continue)(location))
            case ast.Match():
                self._lower_match(node)
            case ast.FunctionDef(name, arguments, body, []) if not any(
                isinstance(each, (ast.Yield, ast.YieldFrom)) for each in ast.walk(node)
            ):
                for default in filter(None, arguments.defaults + arguments.kw_defaults):
                    self._mark_shared(default)
                self._emit_assign(node, name, self._lower_closure(node, arguments, body))
            case ast.Assert(test):
                failure = ir.Assign(
                    create_temporary(),
                    self._create_failure(node, AssertionError("the assertion failed")),
                    location,
                )
                if __debug__:
                    self._emit_branch(node, self._lower_test(test), [], [failure])
            case ast.Raise(ast.expr() as exception):
                self._emit_evaluation(
                    node, self._create_operation(node, _raise_exception, [self.lower_expression(exception)])
                )
            case _:
                self._emit_evaluation(
                    node, self._create_unsupported(node, f"`{ast.unparse(node).split()[0].rstrip(':')}`")
                )

    def _lower_collecting_loop(self, node: ast.For, loop: idioms.CollectingLoop) -> None:
        self._mark_shared(loop.items.elt)
        self._mark_shared(node.iter)
        if loop.action == idioms.APPEND:
            operation = bind_arguments(calls.apply_in_place, BINARY_OPERATORS[ast.Add])
        else:
            operation = bind_arguments(calls.increment_counts, loop.action == idioms.INCREMENT_WITH_DEFAULT)
        self._emit_mutation(node, loop.name, operation, [self.lower_expression(loop.items)])

    def _lower_import(self, node: ast.Import | ast.ImportFrom) -> None:
        """Bind the names from modules that are already loaded, so that importing them runs no code."""
        for alias in node.names:
            if isinstance(node, ast.Import):
                value = sys.modules.get(alias.name, UNSET) if "." not in alias.name else UNSET
            else:
                value = getattr(sys.modules.get("." * node.level + (node.module or "")), alias.name, UNSET)
            expression = (
                self._create_unsupported(node, "`import`")
                if value is UNSET
                else self._lower_constant(node, value)
            )
            self._emit_assign(node, alias.asname or alias.name, expression)

    def _lower_for(self, node: ast.For) -> None:
        self._mark_shared(node.iter)
        iterable = self.lower_iterable(node.iter, node.target)
        name = node.target.id if isinstance(node.target, ast.Name) else create_temporary()
        outer_output, self._output = self._output, []
        if isinstance(node.target, ast.Name):
            self._set_ownership(node, name, False)
        else:
            self._assign_target(node.target, read_variable(name), None)
        body, self._output = self._output + self._lower_block(node.body), outer_output
        loop = ir.Loop(name, None, body, self._create_location(node), self._lower_block(node.orelse))
        self._runtime.loop_plans[loop] = find_commutative_names(
            node,
            lambda call: next((each.__name__ for each in (min, max) if self._is_call_to(call, [each])), None),
        )
        loop.iterable = self._create_operation(node, bind_arguments(prepare_iterable, loop), [iterable])
        self._output.append(loop)

    def _lower_closure(
        self, node: ast.AST, arguments: ast.arguments, body: Sequence[ast.stmt]
    ) -> ir.Expression:
        runtime = self._runtime
        function, captured_names = _lower_scope(
            runtime, self._function, self._lines, node, arguments, body, self._scope
        )
        # Values are captured now, whereas Python reads the variables when the function runs.
        for name in captured_names if not self._is_used_at_once(node) else ():
            if (owner := self._scope.find_owner(name)) and owner.may_change_after(name, node):
                return self._create_failure(
                    node,
                    UnsupportedOperationError(
                        f"defines a function or generator that reads {name}, which changes later"
                    ),
                )
        default_names = (
            function.parameters[len(function.parameters) - len(arguments.defaults) :]
            + function.keyword_parameters
        )
        defaults = {
            name: each
            for name, each in zip(default_names, arguments.defaults + arguments.kw_defaults)
            if each
        }
        default_values = {
            name: self._check_reusable(each, self.lower_expression(each)) for name, each in defaults.items()
        }

        def create_closure(variables: Variables) -> Closure:
            captured = {name: variables[name] for name in captured_names if name in variables}
            return runtime.get_interned(Closure, function, captured, {})

        closure = ir.Expression(create_closure, frozenset(captured_names))
        if not defaults:
            return closure if captured_names else create_constant(Closure(function, {}, {}))
        return self._create_operation(
            node,
            lambda runtime, each, *values: runtime.get_interned(
                Closure, function, each.captured, dict(zip(defaults, values))
            ),
            [closure, *default_values.values()],
        )

    def _is_used_at_once(self, node: ast.AST) -> bool:
        """Return whether the function or generator `node` cannot run after its enclosing expression is done."""
        if isinstance(node, (ast.ListComp, ast.SetComp, ast.DictComp)):
            return True
        parent = self._scope.parents.get(node)
        parent = self._scope.parents[parent] if isinstance(parent, ast.keyword) else parent
        if not isinstance(parent, ast.Call):
            return False
        if isinstance(parent.func, ast.Attribute) and parent.func.attr in _EAGER_METHODS:
            return True
        return self._is_call_to(parent, EAGER_FUNCTIONS) or (
            self._is_call_to(parent, LAZY_FUNCTIONS) and self._is_used_at_once(parent)
        )


def _raise_exception(runtime: Runtime, exception: Any) -> Any:
    if isinstance(exception, SymbolicValue) or not isinstance(exception, Exception):
        raise UnsupportedOperationError("raises an exception")
    raise exception
