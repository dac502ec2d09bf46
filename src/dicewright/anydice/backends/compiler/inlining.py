"""Inlining of calls in `result` statements.

A call needs all its arguments, so passing on a rolled parameter enumerates it. Once the callee is inlined, the
parameter is enumerated only on the paths that read it.
"""

from collections.abc import Callable
from copy import copy

from ...runtime.function_table import Function
from ...runtime.notes import has_additive_events
from ...syntax import nodes
from ...syntax.traversal import (
    always_returns,
    find_assigned_variables,
    list_block_expressions,
    list_subexpressions,
    map_operands,
)
from .type_inference import ANY, TypeEnvironment

_MAX_NODE_COUNT = 2000


def inline_result_calls(types: TypeEnvironment, rolled_parameters: set[str]) -> Function | None:
    """Return a copy of the function with one more level of calls inlined, or None if there is none to inline."""
    function, call_count = copy(types.function), 0

    def expand_result(result: nodes.Result) -> nodes.Block:
        nonlocal call_count
        calls = [node for node in list_subexpressions(result.value) if type(node) is nodes.Call]
        if len(calls) != 1 or not (
            callee := _find_inlinable_callee(types, call := calls[0], rolled_parameters)
        ):
            return [result]
        call_count += 1
        definition, depth = callee.definition, call.inlining_depth + 1
        assigned_names = find_assigned_variables(definition.body)
        new_names = {name: f"{name} {depth}" for name in [*definition.parameters, *assigned_names]}
        bindings: nodes.Block = []
        for name, argument in zip(definition.parameters, call.arguments):
            if (
                type(argument) is nodes.Name
                and argument.name in rolled_parameters
                and name not in assigned_names
            ):
                new_names[name] = argument.name
            else:
                bindings.append(nodes.Assign(new_names[name], argument, call.token_index))

        def rename_variables(node: nodes.Expression) -> nodes.Expression:
            if type(node) is nodes.Name:
                return nodes.Name(new_names.get(node.name, node.name), node.token_index)
            if type(node := map_operands(node, rename_variables)) is nodes.Call:
                node.inlining_depth = depth
            return node

        def replace_call(node: nodes.Expression, value: nodes.Expression) -> nodes.Expression:
            return value if node is call else map_operands(node, lambda operand: replace_call(operand, value))

        def expand_callee_result(inner: nodes.Result) -> nodes.Block:
            return [
                nodes.Result(replace_call(result.value, rename_variables(inner.value)), inner.token_index)
            ]

        return bindings + _rewrite_block(definition.body, expand_callee_result, rename_variables, new_names)

    function.definition = copy(function.definition)
    function.definition.body = _rewrite_block(function.definition.body, expand_result, lambda node: node, {})
    return (
        function
        if call_count and len(list_block_expressions(function.definition.body)) <= _MAX_NODE_COUNT
        else None
    )


def _find_inlinable_callee(
    types: TypeEnvironment, call: nodes.Call, rolled_parameters: set[str]
) -> Function | None:
    """Return the callee if it receives a rolled parameter, converts no argument, and can have its variables renamed."""
    callee = types.functions.resolve(call.signature)
    if not isinstance(callee, Function) or call.inlining_depth >= types.max_call_height:
        return None
    body, argument_types = callee.definition.body, [types.infer_type(argument) for argument in call.arguments]
    calls: list[nodes.Expression] = [
        node for node in [call, *list_block_expressions(body)] if type(node) is nodes.Call
    ]
    free_variables = set(types.functions.list_reads(calls))
    is_inlinable = (
        any(
            type(argument) is nodes.Name and argument.name in rolled_parameters for argument in call.arguments
        )
        and ANY not in argument_types
        and all(declared in (actual, ANY) for declared, actual in zip(callee.parameter_types, argument_types))
        and free_variables.isdisjoint([*callee.definition.parameters, *find_assigned_variables(body)])
        and always_returns(body)
        and has_additive_events(callee, types.functions)
    )
    return callee if is_inlinable else None


def _rewrite_block(
    block: nodes.Block,
    expand_result: Callable[[nodes.Result], nodes.Block],
    rewrite_expression: Callable[[nodes.Expression], nodes.Expression],
    new_names: dict[str, str],
) -> nodes.Block:
    def rewrite_body(body: nodes.Block) -> nodes.Block:
        return _rewrite_block(body, expand_result, rewrite_expression, new_names)

    statements: nodes.Block = []
    for node in block:
        if type(node) is nodes.Result:
            statements += expand_result(node)
        elif type(node) is nodes.Assign:
            name = new_names.get(node.name, node.name)
            statements.append(nodes.Assign(name, rewrite_expression(node.value), node.token_index))
        elif type(node) is nodes.Loop:
            name, iterable = new_names.get(node.name, node.name), rewrite_expression(node.iterable)
            statements.append(nodes.Loop(name, iterable, rewrite_body(node.body), node.token_index))
        elif type(node) is nodes.If:
            branches = [
                (rewrite_expression(test), rewrite_body(body), index) for test, body, index in node.branches
            ]
            statements.append(nodes.If(branches, rewrite_body(node.else_body), node.token_index))
    return statements
