"""Lowering assignments and mutations to the IR.

All values in the IR are immutable, so a mutation becomes the assignment of a changed copy. That is sound only if
no other reference to the object exists, which a shadow variable tracks for each mutated name.
"""

import ast
import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from ...symbolic import ir
from ...symbolic.state import Variables
from ...symbolic.work import UnsupportedOperationError
from . import calls, operators, purity
from .builder import bind_arguments, create_constant, read_variable
from .expressions import (
    BINARY_OPERATORS,
    EAGER_FUNCTIONS,
    LAZY_FUNCTIONS,
    ExpressionLowerer,
)
from .runtime import Runtime
from .scopes import get_start
from .values import LazyFace

_COPYING_NODES = ast.List, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp, ast.BinOp
_CONSUMING_NODES = ast.Subscript, ast.Compare, ast.BinOp, ast.UnaryOp, ast.Starred, ast.If, ast.While
_COPYING_METHODS = {"copy", "difference", "fromkeys", "intersection", "most_common", "union"}
_VIEW_METHODS = {"elements", "items", "keys", "values"}
_temporary_numbers = itertools.count()


def get_ownership_name(name: str) -> str:
    """Return the shadow variable that is true while `name` holds the only reference to its object."""
    return f"{name}.unshared"


def create_temporary() -> str:
    return f".{next(_temporary_numbers)}"


class AssignmentLowerer(ExpressionLowerer):
    _output: list[ir.Statement]

    def _emit_assign(
        self, node: ast.AST, name: str, value: ir.Expression, addend_reads: ir.Names | None = None
    ) -> None:
        self._output.append(ir.Assign(name, value, self._create_location(node), addend_reads))

    def _emit_evaluation(self, node: ast.AST, value: ir.Expression) -> ir.Expression:
        """Evaluate `value` now, and return the expression that reads the result."""
        self._emit_assign(node, name := create_temporary(), value)
        return read_variable(name)

    def _lower_header(self, node: ast.expr) -> ir.Expression:
        """Lower an expression of a statement, after marking the mutated variables that it may share."""
        self._mark_shared(node)
        return self.lower_expression(node)

    def _mark_shared(self, node: ast.expr) -> None:
        if self._scope.mutated_names:
            for each in ast.walk(node):
                if (
                    isinstance(each, ast.Name)
                    and each.id in self._scope.mutated_names
                    and self._may_escape(each)
                ):
                    self._set_ownership(node, each.id, False)

    def _lower_test(self, node: ast.expr) -> ir.Expression:
        if any(isinstance(each, (ast.NamedExpr, ast.Attribute)) for each in ast.walk(node)):
            self._mark_shared(node)  # only an assignment or a mutating method can keep a reference
        return self.lower_condition(node)

    def _may_escape(self, node: ast.expr) -> bool:
        """Return whether a reference to the value of `node` may outlive its statement or expression."""
        match parent := self._scope.parents.get(node):
            case _ if isinstance(parent, _CONSUMING_NODES):
                return False
            case ast.IfExp(test) if test is node:
                return False
            case ast.Attribute(_, name):
                call = self._scope.parents[parent]
                return (
                    not isinstance(call, ast.Call)
                    or call.func is not parent
                    or (name in _VIEW_METHODS and self._may_escape(call))
                )
            case ast.Call(_, [first, *others]) if first is node and self._is_call_to(parent, EAGER_FUNCTIONS):
                return bool(others) and self._is_call_to(parent, (min, max))
            case ast.comprehension() if parent.iter is node:
                owner = self._scope.parents[parent]
                return isinstance(owner, ast.GeneratorExp) and self._may_escape(owner)
            case ast.For(body=body):  # the loop refers to it while its body runs
                nodes = [each for statement in body for each in ast.walk(statement)]
                return any(
                    isinstance(each, ast.Name)
                    and each.id in {getattr(name, "id", None) for name in ast.walk(node)}
                    and self._is_mutation_target(each)
                    for each in nodes
                )
            case ast.Call() if self._is_call_to(parent, LAZY_FUNCTIONS):
                return self._may_escape(parent)
            case ast.Call(ast.Name()) | ast.BoolOp() | ast.Tuple() | ast.List():
                return not isinstance(self._scope.parents.get(parent), (ast.Compare, ast.If, ast.While))
        return True

    def _is_mutation_target(self, node: ast.Name) -> bool:
        parent = self._scope.parents[node]
        is_item_write = isinstance(parent, ast.Subscript) and not isinstance(parent.ctx, ast.Load)
        return (
            is_item_write
            or isinstance(parent, ast.AugAssign)
            or getattr(parent, "attr", None) in purity.MUTATING_METHODS
        )

    def _set_ownership(self, node: ast.AST, name: str, is_unshared: bool) -> None:
        if name in self._scope.mutated_names:
            self._emit_assign(node, get_ownership_name(name), create_constant(is_unshared))

    def _creates_object(self, node: ast.expr | None) -> bool:
        if isinstance(node, ast.Call):
            return self._is_call_to(node, (list, sorted, set, dict, Counter, defaultdict)) or (
                isinstance(node.func, ast.Attribute) and node.func.attr in _COPYING_METHODS
            )
        return isinstance(node, _COPYING_NODES) or (
            isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice)
        )

    def _check_reusable(self, node: ast.AST, value: ir.Expression) -> ir.Expression:
        return self._create_operation(
            node, lambda _, each: calls.check_reusable(each), [value], lambda each: each
        )

    def _assign_target(self, target: ast.expr, value: ir.Expression, source: ast.expr | None) -> None:
        """Assign `value`, which is the lowered `source` if that is given."""
        match target:
            case ast.Name(name):
                is_new = self._creates_object(source)
                is_reusable = (
                    is_new
                    or isinstance(source, (ast.Constant, ast.Compare, ast.Subscript))
                    or self._is_call_to(source, (len, sum, min, max))
                )
                if not is_reusable and not self._scope.is_single_use(name):
                    value = self._check_reusable(target, value)
                self._emit_assign(target, name, value)
                self._set_ownership(target, name, is_new)
            case ast.Tuple(targets) | ast.List(targets):
                stars = [isinstance(each, ast.Starred) for each in targets]
                if (
                    isinstance(source, ast.Tuple)
                    and len(source.elts) == len(targets)
                    and not any(stars)
                    and ast.Starred not in map(type, source.elts)
                ):
                    sources: Sequence[ast.expr | None] = source.elts
                else:
                    sources = [ast.List() if is_starred else None for is_starred in stars]
                for each, item, item_source in zip(
                    targets, self._unpack_value(target, value, stars), sources
                ):
                    self._assign_target(
                        each.value if isinstance(each, ast.Starred) else each, item, item_source
                    )
            case ast.Subscript(ast.Name(name), key) if name in self._scope.mutated_names:
                self._emit_mutation(target, name, calls.update_item, [self._lower_header(key), value])
            case _:
                self._emit_evaluation(
                    target,
                    self._create_failure(
                        target, UnsupportedOperationError("changes an object that it did not create")
                    ),
                )

    def _unpack_value(self, node: ast.AST, value: ir.Expression, stars: list[bool]) -> list[ir.Expression]:
        """Return an expression for each target of an unpacking, where `stars` marks the starred one."""
        items = self._emit_evaluation(
            node,
            self._create_operation(
                node, bind_arguments(operators.unpack_value, len(stars), any(stars)), [value]
            ),
        )
        expressions = []
        for index, is_starred in enumerate(stars):
            key: Any = index - len(stars) if any(stars[:index]) else index
            item = self._lower_subscript(
                node,
                items,
                create_constant(slice(index, index + 1 - len(stars) or None) if is_starred else key),
            )
            if is_starred:
                item = self._call_builtin(node, list, item)
            expressions.append(item)
        return expressions

    def _emit_mutation(self, node: ast.AST, name: str, operation: Any, operands: list[ir.Expression]) -> None:
        receiver = [read_variable(name), read_variable(get_ownership_name(name))]
        self._emit_assign(node, name, self._create_operation(node, operation, receiver + operands))

    def _emit_update(self, node: ast.AST, name: str, value: ir.Expression, addend: ast.expr | None) -> None:
        """Assign `value` to `name`. With `addend`, the value is `name` plus or minus that."""
        if addend is None or not self._runtime.strategy.packs_accumulators:
            self._emit_assign(node, name, value)
        else:
            addend_reads = frozenset([each.id for each in ast.walk(addend) if isinstance(each, ast.Name)])
            self._emit_assign(
                node,
                name,
                self._create_operation(node, _force_lazy, [value], lambda each: each),
                addend_reads,
            )

    def _lower_augmented(self, node: ast.AugAssign) -> None:
        functions, right = BINARY_OPERATORS[type(node.op)], self._lower_header(node.value)
        operation = bind_arguments(calls.apply_in_place, functions)
        match node.target:
            case ast.Name(name):
                general = self._create_operation(
                    node, operation, [read_variable(name), read_variable(get_ownership_name(name)), right]
                )
                evaluate_general, evaluate_right = general.evaluate, right.evaluate

                def evaluate(variables: Variables) -> Any:
                    if type(left := variables[name]) is int and isinstance(
                        addend := evaluate_right(variables), int
                    ):
                        return functions[0](left, addend)
                    return evaluate_general(variables)

                general.evaluate = evaluate
                self._emit_update(
                    node, name, general, node.value if type(node.op) in (ast.Add, ast.Sub) else None
                )
            case ast.Subscript(ast.Name(name), key) if name in self._scope.mutated_names:
                index = self._emit_evaluation(node, self._lower_header(key))
                item = self._create_operation(
                    node,
                    operation,
                    [self._lower_subscript(node, read_variable(name), index), create_constant(False), right],
                )
                self._emit_mutation(node, name, calls.update_item, [index, item])
            case _:
                self._assign_target(node.target, right, None)

    def _hoist_side_effect(self, node: ast.NamedExpr | ast.Call) -> ir.Expression | None:
        match node:
            case ast.NamedExpr(ast.Name(name) as variable):
                pass
            case ast.Call(ast.Attribute(ast.Name(name) as variable, method)) if (
                method in purity.MUTATING_METHODS and name in self._scope.mutated_names
            ):
                pass
            case _:
                return None
        if not self._can_hoist(node, variable):
            return self._create_unsupported(node, f"`{ast.unparse(node)}` inside another expression")
        if isinstance(node, ast.NamedExpr):
            self._assign_target(variable, self._check_reusable(node, self.lower_expression(node.value)), None)
            return read_variable(name)
        if ast.Starred in map(type, node.args) or not all(keyword.arg for keyword in node.keywords):
            return self._create_unsupported(node, f"`{ast.unparse(node)}`")
        operation = bind_arguments(
            calls.call_mutating_method, method, tuple([keyword.arg for keyword in node.keywords])
        )
        operands = [
            read_variable(name),
            read_variable(get_ownership_name(name)),
            *self._lower_items([*node.args, *(each.value for each in node.keywords)]),
        ]
        pair = self._emit_evaluation(node, self._create_operation(node, operation, operands))
        self._emit_assign(node, name, self._lower_subscript(node, pair, create_constant(0)))
        return self._lower_subscript(node, pair, create_constant(1))

    def _can_hoist(self, node: ast.expr, variable: ast.Name) -> bool:
        """Return whether `node` always runs, and before its statement otherwise reads `variable`."""
        child: ast.AST = node
        while not isinstance(parent := self._scope.parents[child], ast.stmt):
            first_child = next(ast.iter_child_nodes(parent))
            always_runs = parent.values[0] if isinstance(parent, ast.BoolOp) else first_child
            is_conditional = (
                isinstance(parent, (ast.BoolOp, ast.IfExp, ast.comprehension, ast.match_case))
                or len(getattr(parent, "ops", ())) > 1
            )
            if is_conditional and (child is not always_runs or isinstance(parent, ast.match_case)):
                return False
            if any(
                self._reads_before(sibling, child, variable.id, parent)
                for sibling in ast.iter_child_nodes(parent)
            ):
                return False
            child = parent
        if isinstance(parent, ast.AugAssign) and any(
            getattr(each, "id", None) == variable.id for each in ast.walk(parent.target)
        ):
            return False
        is_in_target = (
            isinstance(parent, (ast.Assign, ast.AugAssign, ast.AnnAssign)) and child is not parent.value
        )
        outer_scope = self._scope.parent if self._scope.is_repeated else None
        # In a comprehension, `:=` assigns a variable of the enclosing function.
        leaks = outer_scope and (
            outer_scope.find_owner(variable.id)
            or len(outer_scope.loads[variable.id]) > len(self._scope.loads[variable.id])
        )
        return not is_in_target and not leaks

    @staticmethod
    def _reads_before(sibling: ast.AST, child: ast.AST, name: str, parent: ast.AST) -> bool:
        is_earlier = get_start(sibling) < get_start(child)
        is_relevant = (
            sibling is not child and is_earlier and not isinstance(parent, (ast.IfExp, ast.NamedExpr))
        )
        return is_relevant and any(getattr(each, "id", None) == name for each in ast.walk(sibling))


def _force_lazy(runtime: Runtime, value: Any) -> Any:
    return runtime.defer_value(value) if type(value) is LazyFace else value
