"""Static facts about the variables of one function, which make it sound to treat all values as immutable."""

import ast
from collections import defaultdict
from collections.abc import Callable, Sequence

from .purity import MUTATING_METHODS

type Position = tuple[int, int]

COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp
_NESTED_SCOPES = ast.FunctionDef, ast.Lambda, *COMPREHENSIONS


def get_start(node: ast.AST) -> Position:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def _get_end(node: ast.AST) -> Position:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)


class Scope:
    """The variables of a function with `parameters` and `body`, nested in `parent`.

    `is_repeated` marks a comprehension, whose iterations share their variables.
    """

    def __init__(
        self, parameters: Sequence[str], body: Sequence[ast.stmt], parent: Scope | None, is_repeated: bool
    ) -> None:
        self.parent, self.is_repeated = parent, is_repeated
        self.parents: dict[ast.AST, ast.AST] = {}
        self.mutated_names: set[str] = set()
        self.loads: dict[str, list[ast.Name]] = defaultdict(list)
        self._nested_loads: set[ast.Name] = set()
        self._writes: dict[str, list[Position]] = defaultdict(list, {name: [(0, 0)] for name in parameters})
        self._loop_spans: list[tuple[Position, Position]] = []
        self.local_names = set(parameters)
        for statement in body:
            self._visit_node(statement, _get_end(statement), False)
        self.mutated_names &= self.local_names

    def _visit_node(self, node: ast.AST, write_position: Position, is_nested: bool) -> None:
        if type(node) is ast.Name and type(node.ctx) is ast.Load:
            self.loads[node.id].append(node)
            if is_nested:
                self._nested_loads.add(node)
            return
        if not is_nested:
            if isinstance(node, (ast.For, ast.While)):
                write_position = get_start(node.body[0] if isinstance(node, ast.For) else node)
                self._loop_spans.append((write_position, _get_end(node.body[-1])))
            elif isinstance(node, ast.stmt):
                write_position = (0, 0) if self.is_repeated else _get_end(node)
            self._record_writes(node, write_position)
        first_iterable = node.generators[0].iter if isinstance(node, COMPREHENSIONS) else None
        for child in ast.iter_child_nodes(node):
            self.parents[child] = node
            self._visit_node(child, write_position, is_nested or isinstance(node, _NESTED_SCOPES))
        if first_iterable and not is_nested:  # it is evaluated in this scope
            self._nested_loads.discard(first_iterable)

    def _record_writes(self, node: ast.AST, position: Position) -> None:
        match node:
            case ast.Name(id=name) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                self.local_names.add(name)
            case ast.MatchAs(name=str() as name) | ast.MatchStar(name=str() as name):
                self.local_names.add(name)
            case ast.ExceptHandler(name=str() as name) | ast.MatchMapping(rest=str() as name):
                self.local_names.add(name)
            case ast.alias():
                self.local_names.add(name := node.asname or node.name.partition(".")[0])
            case (
                ast.Subscript(value=ast.Name(id=name), ctx=ast.Store() | ast.Del())
                | ast.AugAssign(target=ast.Name(id=name))
            ):
                self.mutated_names.add(name)
            case ast.Attribute(value=ast.Name(id=name)) if node.attr in MUTATING_METHODS:
                self.mutated_names.add(name)
            case _:
                return
        self._writes[name].append(position)

    def find_owner(self, name: str) -> Scope | None:
        """Return the scope in which `name` is local, or None if it belongs to the real function's environment."""
        return self if name in self.local_names else self.parent.find_owner(name) if self.parent else None

    def _list_loops(self, position: Position) -> list[tuple[Position, Position]]:
        return [span for span in self._loop_spans if span[0] <= position <= span[1]]

    def may_change_after(self, name: str, node: ast.AST) -> bool:
        """Return whether the variable `name` may be assigned or mutated after `node` is evaluated."""
        position = get_start(node)
        earliest = min([position, *(start for start, _ in self._list_loops(position))])
        return self.is_repeated or any(write >= earliest for write in self._writes[name])

    def is_loop_variable(self, name: str) -> bool:
        """Return whether each read of `name` is inside a loop or comprehension that has it as a target."""

        def is_bound(node: ast.AST) -> bool:
            if (parent := self.parents.get(node)) is None:
                return False
            loops = (
                [parent]
                if isinstance(parent, ast.For) and node in parent.body
                else getattr(parent, "generators", [])
            )
            targets = [each for loop in loops for each in ast.walk(loop.target)]
            is_first_iterable = isinstance(parent, ast.comprehension) and node is parent.iter
            return any(_is_name(each, name) for each in targets) or is_bound(
                self.parents[parent] if is_first_iterable else parent
            )

        return all(map(is_bound, self.loads[name]))

    def is_single_use(self, name: str) -> bool:
        """Return whether each value of `name` is read at most once, so that it may be an iterator."""
        writes, loads = self._writes[name], self.loads[name]
        if len(writes) != 1 or len(loads) != 1:
            return not loads
        position = get_start(loads[0])
        is_in_same_loops = self._list_loops(writes[0]) == self._list_loops(position)
        return is_in_same_loops and writes[0] <= position and loads[0] not in self._nested_loads


def find_commutative_names(
    loop: ast.For, get_extremum_name: Callable[[ast.Call], str | None]
) -> dict[str, str] | None:
    """Return the variables whose updates in `loop` commute, each with its update: "max", "min" or a constant.

    Return None if the loop may stop early, except by returning one constant. `get_extremum_name(call)` is "max" or
    "min" for a call of that built-in function.
    """
    nodes = [node for statement in loop.body for node in ast.walk(statement)]
    results = [node.value for node in nodes if isinstance(node, ast.Return)]
    if any(isinstance(node, ast.Break) for node in nodes) or not all(
        isinstance(each, ast.Constant) for each in results
    ):
        return None
    if len({ast.dump(each) for each in results if each}) > 1:
        return None
    updates: dict[str, list[tuple[str, int]]] = defaultdict(list)  # (kind of update, occurrences of the name)
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], ast.Constant() as constant):
                updates[name].append((ast.dump(constant), 1))
            case ast.Assign([ast.Name(name)], ast.Call(_, [_, _, *_] as arguments, []) as call):
                if (extremum := get_extremum_name(call)) and any(_is_name(each, name) for each in arguments):
                    updates[name].append((extremum, 2))
            case ast.If(test, [ast.Assign([ast.Name(name)], value)], []):
                conjuncts = (
                    test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]
                )
                match conjuncts[-1]:
                    case ast.Compare(
                        left, [ast.Gt() | ast.GtE() | ast.Lt() | ast.LtE() as comparison], [right]
                    ):
                        candidate, is_swapped = (right, True) if _is_name(left, name) else (left, False)
                        if (
                            _is_name(left if is_swapped else right, name)
                            and ast.dump(candidate) == ast.dump(value)
                            and not isinstance(value, ast.Constant)
                        ):
                            is_maximum = isinstance(comparison, (ast.Gt, ast.GtE)) != is_swapped
                            updates[name].append(("max" if is_maximum else "min", 2))
    return {
        name: found[0][0]
        for name, found in updates.items()
        if len({kind for kind, _ in found}) == 1
        and sum(count for _, count in found) == sum(_is_name(node, name) for node in nodes)
    }


def _is_name(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name
