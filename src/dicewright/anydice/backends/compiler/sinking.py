"""Moving an assignment that alone reads a rolled argument down to where its variable is first read.

A path that returns before then never enumerates that argument.
"""

from collections import Counter
from collections.abc import Callable

from ...syntax import nodes
from ...syntax.traversal import (
    always_returns,
    iterate_statements,
    list_block_expressions,
    list_subexpressions,
)
from .type_inference import NUMBER, TypeEnvironment


def sink_assignments(
    types: TypeEnvironment, rolled_names: frozenset[str], cannot_fail: Callable[[nodes.Expression], bool]
) -> nodes.Block:
    """Return the body of `types.function` with such assignments moved as late as possible."""
    functions, body = types.functions, types.function.definition.body
    inputs = set(types.function.definition.parameters) - types.assigned_variables
    body = [_select_element(statement, types, inputs) for statement in body]
    read_counts = Counter(functions.list_reads(list_block_expressions(body)))
    write_counts = Counter(
        each.name for each in iterate_statements(body) if isinstance(each, nodes.Assign | nodes.Loop)
    )

    def is_movable(statement: nodes.Assign) -> bool:
        reads = Counter(functions.list_reads(list_subexpressions(statement.value)))
        rolled_reads = reads.keys() & rolled_names
        return (
            bool(rolled_reads)
            and reads.keys() <= inputs
            and all(reads[name] == read_counts[name] for name in rolled_reads)
            and write_counts[statement.name] == 1
            and cannot_fail(statement.value)
        )

    def sink_into(block: nodes.Block, pending: dict[str, nodes.Assign]) -> nodes.Block:
        statements: nodes.Block = []
        for statement in block:
            if block is body and type(statement) is nodes.Assign and is_movable(statement):
                pending[statement.name] = statement
                continue
            if not pending:
                statements.append(statement)
                continue
            is_exit = (
                type(statement) is nodes.If
                and len(statement.branches) == 1
                and not statement.else_body
                and always_returns(statement.branches[0][1])
            )
            if is_exit:
                assert type(statement) is nodes.If
                [(condition, branch, token_index)] = statement.branches
                expressions = list_subexpressions(condition)
            else:
                expressions = list_block_expressions([statement])
            statements += [pending.pop(name) for name in functions.list_reads(expressions) if name in pending]
            if is_exit:
                statement = nodes.If(
                    [(condition, sink_into(branch, pending.copy()), token_index)], [], token_index
                )
            statements.append(statement)
        return statements

    return sink_into(body, {})


def _select_element(statement: nodes.Statement, types: TypeEnvironment, inputs: set[str]) -> nodes.Statement:
    """Return `X: B` for `X: 2@{A, B}`, where the elements are numbers among `inputs`; or else `statement`."""
    match statement:
        case nodes.Assign(
            value=nodes.OperatorChain(
                first=int(position), steps=[("@", nodes.SequenceLiteral(items=items), _)]
            )
        ) if 0 < position <= len(items) and all(
            type(value) is nodes.Name
            and value.name in inputs
            and types.infer_type(value) == NUMBER
            and end is count is None
            for value, end, count in items
        ):
            return nodes.Assign(statement.name, items[position - 1][0], statement.token_index)
    return statement
