"""Traversals of the syntax tree."""

from collections.abc import Callable, Iterator

from .nodes import (
    Assign,
    Block,
    Call,
    Expression,
    If,
    Item,
    Loop,
    Name,
    OperatorChain,
    OutputStatement,
    Result,
    SequenceLiteral,
    Statement,
    UnaryOperation,
)


def list_subexpressions(expression: Expression) -> list[Expression]:
    """Return `expression` and all its descendants, in source order."""
    nodes, stack = [], [expression]
    while stack:
        nodes.append(node := stack.pop())
        if type(node) is OperatorChain:
            stack += [*[step[1] for step in node.steps[::-1]], node.first]
        elif type(node) is UnaryOperation:
            stack.append(node.operand)
        elif type(node) is Call:
            stack += node.arguments[::-1]
        elif type(node) is SequenceLiteral:
            stack += [field for item in node.items for field in item if field is not None][::-1]
    return nodes


def map_operands(node: Expression, transform: Callable[[Expression], Expression]) -> Expression:
    """Return a copy of `node` with `transform` applied to each of its direct operands."""
    if type(node) is OperatorChain:
        first = transform(node.first)
        return OperatorChain(
            first, [(symbol, transform(operand), index) for symbol, operand, index in node.steps]
        )
    if type(node) is UnaryOperation:
        return UnaryOperation(node.symbol, transform(node.operand), node.token_index)
    if type(node) is Call:
        arguments = [transform(argument) for argument in node.arguments]
        return Call(node.signature, arguments, node.token_index, node.inlining_depth)
    if type(node) is SequenceLiteral:
        # `and` keeps an absent field, and the literal 0, as they are.
        items: list[Item] = [
            (transform(value), end and transform(end), count and transform(count))
            for value, end, count in node.items
        ]
        return SequenceLiteral(items, node.token_index)
    return node


def iterate_statements(block: Block) -> Iterator[Statement]:
    """Yield every statement of `block` in source order, including those in loops and branches."""
    for statement in block:
        yield statement
        if type(statement) is Loop:
            yield from iterate_statements(statement.body)
        elif type(statement) is If:
            for _, body, _ in statement.branches:
                yield from iterate_statements(body)
            yield from iterate_statements(statement.else_body)


def find_assigned_variables(block: Block) -> set[str]:
    """Return the targets of the assignments and loops in `block`, at any depth."""
    return {statement.name for statement in iterate_statements(block) if isinstance(statement, Assign | Loop)}


def list_block_expressions(block: Block) -> list[Expression]:
    """Return every expression in the statements of `block`, excluding function definitions."""
    expressions: list[Expression] = []
    for statement in iterate_statements(block):
        if type(statement) is If:
            expressions += [condition for condition, _, _ in statement.branches]
        elif isinstance(statement, Assign | Result | OutputStatement | Loop):
            expressions.append(statement.iterable if isinstance(statement, Loop) else statement.value)
    return [node for expression in expressions for node in list_subexpressions(expression)]


def always_returns(block: Block) -> bool:
    """Return whether every path through `block` ends in a `result`."""
    for statement in block:
        if type(statement) is Result or (
            type(statement) is If
            and always_returns(statement.else_body)
            and all(always_returns(body) for _, body, _ in statement.branches)
        ):
            return True
    return False


def split_extension(statement: Assign) -> tuple[SequenceLiteral, SequenceLiteral] | None:
    """Return the prefix and the suffix if `statement` has the form `S: {prefix, S, suffix}`."""
    literal = statement.value
    if type(literal) is SequenceLiteral:
        for index, (value, range_end, repeat_count) in enumerate(literal.items):
            if (
                type(value) is Name
                and value.name == statement.name
                and range_end is None
                and repeat_count is None
            ):
                prefix, suffix = literal.items[:index], literal.items[index + 1 :]
                return SequenceLiteral(prefix, literal.token_index), SequenceLiteral(
                    suffix, literal.token_index
                )
    return None
