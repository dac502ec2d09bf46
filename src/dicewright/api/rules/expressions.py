"""Lowering Python expressions to the IR."""

import ast
import itertools
import operator
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, KeysView, Sequence
from typing import Any, cast

from ...symbolic import ir
from ...symbolic.executor import SKIPPED, UNSET
from ...symbolic.work import UnsupportedOperationError
from . import builtin_functions, calls, displays, idioms, operators, sum_fusion
from .builder import OperationBuilder, bind_arguments, create_constant, read_variable
from .runtime import Runtime
from .scopes import COMPREHENSIONS

BINARY_OPERATORS: dict[type, tuple[Any, Any]] = {  # each with its in-place form
    ast.Add: (operator.add, operator.iadd),
    ast.Sub: (operator.sub, operator.isub),
    ast.Mult: (operator.mul, operator.imul),
    ast.MatMult: (operator.matmul, operator.imatmul),
    ast.Div: (operator.truediv, operator.itruediv),
    ast.FloorDiv: (operator.floordiv, operator.ifloordiv),
    ast.Mod: (operator.mod, operator.imod),
    ast.Pow: (operator.pow, operator.ipow),
    ast.LShift: (operator.lshift, operator.ilshift),
    ast.RShift: (operator.rshift, operator.irshift),
    ast.BitOr: (operator.or_, operator.ior),
    ast.BitXor: (operator.xor, operator.ixor),
    ast.BitAnd: (operator.and_, operator.iand),
}
_UNARY_OPERATORS: dict[type, Any] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
}
_COMPARISONS = dict(zip((ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE), operators.COMPARISONS))
_COMPREHENSION_KINDS = dict(zip(COMPREHENSIONS, (list, set, dict, Iterator)))
_CONVERSIONS = {"a": ascii, "r": repr, "s": str}
_CHOICES = ir.Choice(0), ir.Choice(1)
_ITEM_NAME = ".item"
# Functions that are done with their arguments when they return, and those that read them only as they are read.
EAGER_FUNCTIONS = *calls.ORDER_FREE_FUNCTIONS, list, tuple, dict, Counter, next, str
LAZY_FUNCTIONS = map, filter, zip, enumerate, reversed, itertools.groupby, itertools.pairwise


class ExpressionLowerer(OperationBuilder, ABC):
    @abstractmethod
    def _lower_closure(
        self, node: ast.AST, arguments: ast.arguments, body: Sequence[ast.stmt]
    ) -> ir.Expression: ...

    @abstractmethod
    def _hoist_side_effect(self, node: ast.NamedExpr | ast.Call) -> ir.Expression | None:
        """If `node` assigns or mutates a variable, emit it as statements and return its value."""

    def lower_expression(self, node: ast.expr) -> ir.Expression:
        match node:
            case ast.Constant(value):
                return create_constant(value)
            case ast.Name(name) if self._scope.find_owner(name):
                return read_variable(name)
            case ast.Name(name):
                if (value := self._resolve_static(node)) is UNSET:
                    return self._create_failure(node, NameError(f"name {name!r} is not defined"))
                return self._lower_constant(node, value)
            case ast.BinOp() if self._count_sum_terms(node) > 1:
                return self._create_operation(
                    node, sum_fusion.finish_sum, [self._lower_linear(node)], lambda value: value
                )
            case ast.BinOp(left, symbol, right):
                return self._lower_binary(
                    node, BINARY_OPERATORS[type(symbol)][0], *map(self.lower_expression, (left, right))
                )
            case ast.UnaryOp(ast.Not()):
                return self.lower_condition(node)
            case ast.UnaryOp(symbol, operand):
                return self._apply_function(
                    node, _UNARY_OPERATORS[type(symbol)], self.lower_expression(operand)
                )
            case ast.Compare(left, symbols, others):
                operands = list(map(self.lower_expression, [left, *others]))
                comparisons = [
                    self._lower_comparison(node, symbol, *pair)
                    for symbol, pair in zip(symbols, itertools.pairwise(operands))
                ]
                return self._join_operands(node, comparisons, False)
            case ast.BoolOp(symbol, values):
                return self._join_operands(
                    node, list(map(self.lower_expression, values)), type(symbol) is ast.Or
                )
            case ast.IfExp(test, body, alternative):
                selector = self._apply_function(node, _CHOICES.__getitem__, self.lower_condition(test))
                return ir.Select(selector, [self.lower_expression(alternative), self.lower_expression(body)])
            case ast.Subscript(container, key):
                return self._lower_subscript(
                    node, self.lower_expression(container), self.lower_expression(key)
                )
            case ast.Slice(lower, upper, step):
                bounds = [
                    self.lower_expression(bound or ast.Constant(None)) for bound in (lower, upper, step)
                ]
                return self._create_operation(
                    node, lambda runtime, *bounds: slice(*map(runtime.force_value, bounds)), bounds
                )
            case ast.Attribute(value, name) if not name.startswith("__"):
                return self._create_operation(
                    node, bind_arguments(calls.get_attribute, name), [self.lower_expression(value)]
                )
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                kind = {ast.Tuple: tuple, ast.List: list, ast.Set: set}[type(node)]
                return self._create_operation(
                    node,
                    bind_arguments(displays.build_collection, kind, _find_stars(items)),
                    self._lower_items(items),
                )
            case ast.Dict(keys, values) if all(keys):
                items = [item for pair in zip(keys, values) for item in pair if item]
                return self._create_operation(node, displays.build_dict, self._lower_items(items))
            case ast.JoinedStr(parts):
                return self._apply_function(
                    node,
                    lambda *texts: "".join(texts),
                    create_constant(""),
                    *map(self.lower_expression, parts),
                )
            case ast.FormattedValue(value, conversion, specification):
                text = self.lower_expression(value)
                if conversion >= 0:
                    text = self._call_builtin(node, _CONVERSIONS[chr(conversion)], text)
                return self._call_builtin(
                    node, format, text, self.lower_expression(specification or ast.Constant(""))
                )
            case ast.Lambda(arguments, body):
                return self._lower_closure(node, arguments, [ast.copy_location(ast.Return(body), body)])
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return self._lower_comprehension(node)
            case ast.NamedExpr() | ast.Call() if hoisted := self._hoist_side_effect(node):
                return hoisted
            case ast.Call(keywords=keywords) if all(keyword.arg for keyword in keywords):
                call = self._create_operation(node, *self._lower_call(node))
                if self._is_call_to(node, [zip]) and self._only_compares_pairs(node):
                    return self._create_operation(node, builtin_functions.abstract_pairs, [call])
                return call
        return self._create_unsupported(node, f"`{ast.unparse(node)}`")

    def _only_compares_pairs(self, node: ast.Call) -> bool:
        """Return whether the `zip` in `node` is the iterable of a loop that only compares the items of each pair."""
        parent: Any = self._scope.parents.get(node)
        is_enumerated = self._is_call_to(parent, [enumerate]) and parent.args[:1] == [node]
        return idioms.is_comparison_loop(parent if is_enumerated else node, is_enumerated, self._scope)

    def _lower_constant(self, node: ast.AST, value: Any) -> ir.Expression:
        """Lower a `value` from outside the rule."""
        try:
            return create_constant(self._runtime.data.check_data(value))
        except UnsupportedOperationError as error:
            return self._create_failure(node, error)

    def _call_builtin(self, node: ast.AST, function: Any, *operands: ir.Expression) -> ir.Expression:
        return self._create_operation(node, bind_arguments(_call_with_values, (), (), function), operands)

    def _lower_call(self, node: ast.Call) -> tuple[Callable[..., Any], list[ir.Expression]]:
        """Return the symbolic form of a call, and its operands."""
        keyword_names = tuple([keyword.arg for keyword in node.keywords])
        operands = self._lower_items([node.func, *node.args, *(keyword.value for keyword in node.keywords)])
        return bind_arguments(_call_with_values, _find_stars(node.args), keyword_names), operands

    def _count_sum_terms(self, node: ast.expr) -> int:
        """Return how many calls of `sum`, `len` or `count` the linear expression `node` has as terms."""
        if isinstance(node, ast.BinOp) and isinstance(node.op, (ast.Add, ast.Sub, ast.Mult)):
            return self._count_sum_terms(node.left) + self._count_sum_terms(node.right)
        if not isinstance(node, ast.Call) or node.keywords:
            return 0
        return int(self._is_call_to(node, (sum, len)) or getattr(node.func, "attr", None) == "count")

    def _lower_linear(self, node: ast.expr) -> ir.Expression:
        """Lower a part of a linear expression, whose value may be a DeferredSum."""
        if not self._count_sum_terms(node):
            return self.lower_expression(node)
        if isinstance(node, ast.Call):
            symbolic, operands = self._lower_call(node)
            return self._create_operation(node, bind_arguments(sum_fusion.defer_sum, symbolic), operands)
        assert isinstance(node, ast.BinOp)
        function, operands = (
            BINARY_OPERATORS[type(node.op)][0],
            list(map(self._lower_linear, (node.left, node.right))),
        )
        return self._create_operation(
            node, bind_arguments(sum_fusion.apply_linear, function), operands, function
        )

    def lower_condition(self, node: ast.expr) -> ir.Expression:
        """Lower an expression of which only the truth is needed. Its value is a concrete bool."""
        if isinstance(node, ast.BoolOp):
            return self._join_operands(
                node, list(map(self.lower_condition, node.values)), type(node.op) is ast.Or
            )
        if isinstance(node, ast.UnaryOp) and type(node.op) is ast.Not:
            return self._apply_function(node, operator.not_, self.lower_condition(node.operand))
        return self._test_truth(node, self.lower_expression(node))

    def _test_truth(self, node: ast.AST, value: ir.Expression) -> ir.Expression:
        return self._create_operation(node, operators.test_truth, [value], bool)

    def _join_operands(self, node: ast.AST, operands: list[ir.Expression], stop_truth: bool) -> ir.Expression:
        """Return the first of `operands` whose truth is `stop_truth`, or else the last."""

        def select_symbolic(runtime: Runtime, value: Any) -> Any:
            return (
                value
                if runtime.resolve_pending(operators.test_truth(runtime, value)) is stop_truth
                else _CHOICES[0]
            )

        result = operands[-1]
        for operand in reversed(operands[:-1]):
            selector = self._create_operation(
                node,
                select_symbolic,
                [operand],
                lambda value: value if bool(value) is stop_truth else _CHOICES[0],
            )
            result = ir.Select(selector, [result])
        return result

    def _lower_binary(
        self, node: ast.AST, function: Any, left: ir.Expression, right: ir.Expression
    ) -> ir.Expression:
        return self._create_operation(
            node, bind_arguments(operators.apply_binary, function), [left, right], function
        )

    def _lower_subscript(self, node: ast.AST, container: ir.Expression, key: ir.Expression) -> ir.Expression:
        return self._create_operation(node, operators.get_item, [container, key], operator.getitem)

    def _lower_comparison(
        self, node: ast.AST, symbol: ast.cmpop, left: ir.Expression, right: ir.Expression
    ) -> ir.Expression:
        if type(symbol) in _COMPARISONS:
            return self._lower_binary(node, _COMPARISONS[type(symbol)], left, right)
        if isinstance(symbol, (ast.In, ast.NotIn)):
            result = self._create_operation(
                node, operators.apply_membership, [left, right], operators.test_membership
            )
        else:
            result = self._create_operation(
                node, operators.apply_identity, [left, right], operators.test_identity
            )
        return (
            self._apply_function(node, operator.not_, result)
            if isinstance(symbol, (ast.NotIn, ast.IsNot))
            else result
        )

    def _lower_items(self, nodes: Sequence[ast.expr]) -> list[ir.Expression]:
        return [
            self.lower_expression(node.value if isinstance(node, ast.Starred) else node) for node in nodes
        ]

    def lower_iterable(self, node: ast.expr, target: ast.expr) -> ir.Expression:
        """Lower the iterable of a loop or comprehension. Only there is `groupby` supported."""
        if (
            isinstance(node, ast.Call)
            and self._is_call_to(node, [itertools.groupby])
            and isinstance(target, ast.Tuple)
        ):
            operands = [*node.args, *(keyword.value for keyword in node.keywords if keyword.arg == "key")]
            if len(operands) == len(node.args + node.keywords) and not any(_find_stars(operands)):
                return self._create_operation(
                    node, builtin_functions.group_items, self._lower_items(operands)
                )
        return self.lower_expression(node)

    def _lower_comprehension(self, node: Any) -> ir.Expression:
        """Lower a comprehension to a function of one item, which returns SKIPPED where a condition fails."""
        first, *others = node.generators
        kind: type = _COMPREHENSION_KINDS[type(node)]
        consumer: Any = self._scope.parents.get(node)
        element = ast.Tuple([node.key, node.value]) if kind is dict else node.elt
        if others:
            element = ast.ListComp(ast.copy_location(element, node) if kind is dict else element, others)
        body: list[ast.stmt] = [
            ast.Return(ast.copy_location(element, node) if kind is dict or others else element)
        ]
        if first.ifs:
            condition = ast.BoolOp(ast.And(), first.ifs) if len(first.ifs) > 1 else first.ifs[0]
            body = [ast.If(condition, body, [ast.Return(ast.Constant(cast(Any, SKIPPED)))])]
        parameter = first.target.id if isinstance(first.target, ast.Name) else _ITEM_NAME
        if parameter == _ITEM_NAME:
            body.insert(0, ast.copy_location(ast.Assign([first.target], ast.Name(_ITEM_NAME)), first.target))
        ast.fix_missing_locations(ast.copy_location(ast.If(first.target, body), node))
        operands = [
            self.lower_iterable(first.iter, first.target),
            self._lower_closure(node, ast.arguments(args=[ast.arg(parameter)]), body),
        ]
        is_consumed = isinstance(consumer, ast.Call) and consumer.args[:1] == [node] and not consumer.keywords
        if others:
            rows = self._create_operation(
                node, bind_arguments(displays.build_comprehension, list, kind is set), operands
            )
            return self._create_operation(node, bind_arguments(displays.flatten_rows, kind), [rows])
        if (
            kind is list
            and is_consumed
            and self._is_call_to(consumer, (sum, min, max))
            and len(consumer.args) == 1
        ):
            kind = Iterator  # these read every item, so the list need not be built
        if kind is dict and isinstance(node.key, ast.Name) and node.key.id == parameter:
            kind = KeysView
        is_order_free = kind is set or (
            is_consumed and self._is_call_to(consumer, calls.ORDER_FREE_FUNCTIONS)
        )
        return self._create_operation(
            node, bind_arguments(displays.build_comprehension, kind, is_order_free), operands
        )


def _find_stars(nodes: Sequence[ast.expr]) -> tuple[bool, ...]:
    stars = tuple([isinstance(node, ast.Starred) for node in nodes])
    return stars if any(stars) else ()


def _call_with_values(
    runtime: Runtime, stars: tuple[bool, ...], keyword_names: tuple[str, ...], function: Any, *values: Any
) -> Any:
    if not keyword_names and not stars:
        return calls.call_function(runtime, function, values, {})
    count = len(values) - len(keyword_names)
    arguments = tuple(displays.expand_stars(runtime, stars, values[:count]))
    return calls.call_function(runtime, function, arguments, dict(zip(keyword_names, values[count:])))
