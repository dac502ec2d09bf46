"""Table notation with the free parameter N, and the queries on its AST that the other stages share."""

from collections.abc import Iterator, Mapping
from functools import cache
from math import ceil
from typing import Any

from ...core.distribution.weights import Distribution
from ...notation import nodes
from ...notation.dialect_resolution import ParsedExpression
from ...notation.nodes import Node
from ...notation.traversal import iterate_nodes

type SignedTerms = list[tuple[Node, int]]

# Every dialect's rounding of a total is one of these, and each leaves an integer unchanged.
ROUNDING_FUNCTIONS = "floor", "ceil", "trunc", "halfup", "halfaway", "hundredths", "double"


class FreeExpression:
    """A parsed expression whose `tree` reads no parameter except N."""

    def __init__(self, parsed: ParsedExpression) -> None:
        self._parsed = parsed
        self.tree: Node = _substitute_parameters(parsed.tree, parsed.values)
        pools = [node for node in iterate_nodes(self.tree) if isinstance(node, nodes.Dice)]
        self.pools_with_n_sides = [pool for pool in pools if isinstance(pool.sides, nodes.Parameter)]
        self.pools_with_n_dice = [pool for pool in pools if isinstance(pool.dice_count, nodes.Parameter)]
        # Returns the distribution of a node that does not read N.
        self.get_constant_distribution = cache(lambda node: self.compute_distribution(node, 0))

    def compute_distribution(self, node: Node, n: int) -> Distribution:
        """Return the distribution of `node`, a part of the tree, with N = `n`."""
        return self._parsed._replace(tree=node).compute_distribution({"N": n})

    def get_magnitude_bound(self, node: Node) -> int | None:
        """Return a bound on the absolute value of `node`, which does not read N. None if it is unbounded."""
        distribution = self.get_constant_distribution(node)
        return None if distribution.is_unbounded else ceil(max(abs(distribution.min), abs(distribution.max)))


def _substitute_parameters(part: Any, values: Mapping[str, int], is_operand: bool = False) -> Any:
    """Return `part` with each parameter in `values` replaced by a Number, or in a modifier by an int."""
    if isinstance(part, nodes.Parameter) and part.name in values:
        return values[part.name] if is_operand else nodes.Number(values[part.name])
    if not (values and isinstance(part, tuple)):
        return part
    has_operands = isinstance(part, nodes.FaceTest | nodes.KeepByRank | nodes.Clamp)
    return tuple.__new__(type(part), [_substitute_parameters(field, values, has_operands) for field in part])


def reads_n(*parts: object) -> bool:
    """Return whether any of `parts` contains the parameter N."""
    return any(isinstance(node, nodes.Parameter) for node in iterate_nodes(*parts))


def is_integer_valued(node: Node) -> bool:
    """Return True if the syntax of `node` rules out a fractional value."""
    return not any(
        isinstance(part, nodes.Power)
        or (isinstance(part, nodes.Product) and "/" in part.operators)
        or (isinstance(part, nodes.Number) and part.value.denominator > 1)
        for part in iterate_nodes(node)
    )


def strip_rounding(node: Node) -> Node:
    """Return `node` without outer rounding functions that have no effect."""
    while (
        isinstance(node, nodes.FunctionCall)
        and node.name in ROUNDING_FUNCTIONS
        and (isinstance(node.argument, nodes.Comparison) or is_integer_valued(node.argument))
    ):
        node = node.argument
    return node


def flatten_terms(node: Node, sign: int = 1) -> SignedTerms:
    """Return the terms of `node` with their signs, looking through nested sums."""
    if not isinstance(node, nodes.Sum):
        return [(node, sign)]
    return [item for term, inner in zip(node.terms, node.signs) for item in flatten_terms(term, sign * inner)]


def flatten_difference(comparison: nodes.Comparison) -> SignedTerms:
    """Return the terms of the left side minus the right side."""
    return flatten_terms(comparison.left) + flatten_terms(comparison.right, -1)


def iterate_face_constants(pool: nodes.Dice | nodes.Group) -> Iterator[int]:
    """Yield each literal that the modifiers and the scoring of `pool` compare with a face."""
    stack: list[object] = [pool.modifiers, pool.scoring]
    while stack:
        match part := stack.pop():
            case nodes.FaceTest(threshold=int(constant)) | nodes.Clamp(bound=int(constant)):
                yield constant
            case tuple():
                stack += part
