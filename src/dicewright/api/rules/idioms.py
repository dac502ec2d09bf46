"""Recognizing loops that only collect, count or compare items. Run as written, their states would be whole rolls."""

import ast
from collections import Counter
from typing import NamedTuple

from .purity import MUTATING_METHODS
from .scopes import Scope

APPEND, INCREMENT, INCREMENT_WITH_DEFAULT = range(3)
_ORDER_COMPARISONS = ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE


class CollectingLoop(NamedTuple):
    """A loop that applies `action` to the variable `name` for each of `items`."""

    action: int
    name: str
    items: ast.ListComp


def match_collecting_loop(loop: ast.For, scope: Scope) -> CollectingLoop | None:
    """Match a loop whose body, under any conditions, is `name.append(item)` or adds 1 to `name[item]`."""
    body, conditions = loop.body, []
    while len(body) == 1 and isinstance(body[0], ast.If) and not body[0].orelse:
        conditions.append(body[0].test)
        body = body[0].body
    if loop.orelse or len(body) > 1 or not (found := _match_action(body[0])):
        return None
    action, name, item = found
    nodes = [node for part in (item, loop.iter, *conditions) for node in ast.walk(part)]
    if name not in scope.mutated_names or any(
        isinstance(node, ast.NamedExpr)
        or getattr(node, "id", None) == name
        or getattr(node, "attr", None) in MUTATING_METHODS
        for node in nodes
    ):
        return None
    # Unlike the loop, a comprehension does not assign its targets in this scope.
    targets = [node for node in ast.walk(loop.target) if isinstance(node, ast.expr)]
    if not all(
        isinstance(node, ast.Tuple) or (isinstance(node, ast.Name) and scope.is_loop_variable(node.id))
        for node in targets
    ):
        return None
    items = ast.ListComp(item, [ast.comprehension(loop.target, loop.iter, conditions, 0)])
    return CollectingLoop(action, name, ast.copy_location(items, loop))


def _match_action(statement: ast.stmt) -> tuple[int, str, ast.expr] | None:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append"), [item], [])):
            return None if isinstance(item, ast.Starred) else (APPEND, name, item)
        case (
            ast.AugAssign(ast.Subscript(ast.Name(name), item))
            | ast.Assign([ast.Subscript(ast.Name(name), item)])
            | ast.If(ast.Compare(item, _, [ast.Name(name)]))
        ) if not isinstance(item, ast.Slice):
            key = ast.unparse(item)
            increment, initialize = f"{name}[{key}] += 1", f"{name}[{key}] = 1"
            actions = {
                increment: INCREMENT,
                f"{name}[{key}] = {name}.get({key}, 0) + 1": INCREMENT_WITH_DEFAULT,
                f"if {key} in {name}:\n    {increment}\nelse:\n    {initialize}": INCREMENT_WITH_DEFAULT,
                f"if {key} not in {name}:\n    {initialize}\nelse:\n    {increment}": INCREMENT_WITH_DEFAULT,
            }
            action = actions.get(ast.unparse(statement))
            return None if action is None else (action, name, item)
    return None


def is_comparison_loop(iterable: ast.AST, is_enumerated: bool, scope: Scope) -> bool:
    """Return whether a loop unpacks the pairs of `iterable` into two names that it only compares with each other.

    With `is_enumerated`, each pair follows its index.
    """
    loop = scope.parents.get(iterable)
    if not isinstance(loop, (ast.For, ast.comprehension)) or loop.iter is not iterable:
        return False
    match loop.target, is_enumerated:
        case (ast.Tuple([ast.Name(first), ast.Name(second)]), False) | (
            ast.Tuple([_, ast.Tuple([ast.Name(first), ast.Name(second)])]),
            True,
        ) if first != second:
            nodes = list(ast.walk(loop if isinstance(loop, ast.For) else scope.parents[loop]))
        case _:
            return False
    if isinstance(loop, ast.For) and not set(nodes).issuperset(scope.loads[first] + scope.loads[second]):
        return False
    comparison_count = sum(
        type(node) is ast.Compare
        and len(node.ops) == 1
        and isinstance(node.ops[0], _ORDER_COMPARISONS)
        and {getattr(each, "id", None) for each in (node.left, *node.comparators)} == {first, second}
        for node in nodes
    )
    # Every field that holds an identifier is counted, so that no other binding of the names is missed.
    counts = Counter(value for node in nodes for _, value in ast.iter_fields(node) if type(value) is str)
    return counts[first] == counts[second] == comparison_count + 1
