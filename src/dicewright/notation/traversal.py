"""Searches and substitutions in the AST."""

from collections.abc import Iterator, Mapping
from typing import Any

from . import nodes
from .nodes import Modifier, Node, PoolScoring

_NODE_TYPES = frozenset(nodes.Node.__value__.__args__)


def iterate_children(part: tuple[Any, ...]) -> Iterator[Node]:
    """Yield the outermost nodes inside `part`, which is a node, a modifier or a tuple of those."""
    for field in part:
        if type(field) in _NODE_TYPES:
            yield field
        elif isinstance(field, tuple):
            yield from iterate_children(field)


def iterate_nodes(*parts: object) -> Iterator[Node]:
    """Yield every node of `parts`, at any depth and in no particular order."""
    stack = list(iterate_children(parts))
    while stack:
        yield (node := stack.pop())
        stack += iterate_children(node)


def find_parameter_spans(*parts: object) -> dict[str, nodes.Span]:
    """Return the span of the first use of each parameter in `parts`, in the order of the text."""
    spans: dict[str, nodes.Span] = {}
    uses = [(node.span, node.name) for node in iterate_nodes(*parts) if isinstance(node, nodes.Parameter)]
    for span, name in sorted(uses):
        spans.setdefault(name, span)
    return spans


def has_dice(node: Node) -> bool:
    """Return whether evaluating `node` rolls any dice."""
    return any(isinstance(descendant, nodes.Dice) for descendant in iterate_nodes(node))


def find_operands(pool: nodes.Dice | nodes.Group) -> list[Node]:
    """Return the nodes that stand for numbers in the modifiers and the scoring of `pool`."""
    return list(iterate_children((pool.modifiers, pool.scoring))) if pool.modifiers or pool.scoring else []


def bind_operands(
    pool: nodes.Dice | nodes.Group, values: Mapping[int, int]
) -> tuple[tuple[Modifier, ...], PoolScoring]:
    """Return the modifiers and the scoring of `pool`, with `values[id(node)]` in place of each operand node."""

    def bind_part(part: Any) -> Any:
        if type(part) in _NODE_TYPES:
            return values[id(part)]
        return tuple.__new__(type(part), map(bind_part, part)) if isinstance(part, tuple) else part

    rules: Any = pool.modifiers, pool.scoring
    modifiers, scoring = bind_part(rules) if values else rules
    return modifiers, scoring


def get_repeated_expression(pool: nodes.Dice | nodes.Group) -> Node | None:
    """Return `x` if `pool` is `repeat(n, x)` or `sum(x)` with modifiers, otherwise None."""
    match pool:
        case nodes.Dice(_, nodes.FaceList((), _, (expression,))) if not isinstance(
            expression, nodes.FaceRange
        ):
            return expression
    return None


def has_expression_faces(pool: Node) -> bool:
    """Return whether `pool` is dice with a face that is not an integer literal."""
    return (
        isinstance(pool, nodes.Dice)
        and isinstance(pool.sides, nodes.FaceList)
        and bool(pool.sides.expressions)
    )
