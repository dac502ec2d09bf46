"""The structured intermediate representation that both front ends lower to, with its liveness analysis.

The IR fixes control flow only. What an operation means is given by two callables of the front end: `evaluate`
computes a whole expression from concrete variables, and `split` applies one operation to symbolic operands.
A `location` is whatever the front end reports to users: a token index or a line number.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from .state import StateWeights, Variables

type Names = frozenset[str]
type Block = Sequence[Statement]
type Evaluate = Callable[[Variables], Any]
type Branches = Iterable[tuple[Any, StateWeights]]
type Split = Callable[
    [Any, tuple[Any, ...], StateWeights, int], Branches
]  # (executor, operands, weights, live mask)

NO_NAMES: Names = frozenset()


class Expression:
    """An expression that reads the variables `reads`. The base class is a leaf: it never queries a roll."""

    __slots__ = ("evaluate", "reads")

    def __init__(self, evaluate: Evaluate, reads: Names = NO_NAMES) -> None:
        self.evaluate = evaluate
        self.reads = reads


class Operation(Expression):
    """An operator, call or query, applied to `operands` after they are evaluated from left to right."""

    __slots__ = ("later_reads", "location", "operands", "split")

    def __init__(
        self, evaluate: Evaluate, split: Split, operands: Sequence[Expression], location: int
    ) -> None:
        self.split = split
        self.operands = operands
        self.location = location
        self.later_reads = [NO_NAMES] * len(operands)  # for each operand, what the operands after it read
        reads = NO_NAMES
        for index in reversed(range(len(operands))):
            self.later_reads[index] = reads
            reads |= operands[index].reads
        super().__init__(evaluate, reads)


class Choice:
    """A value of the `selector` of a Select that stands for its alternative at `index`."""

    __slots__ = ("index",)

    def __init__(self, index: int) -> None:
        self.index = index


class Select(Expression):
    """Conditional evaluation: the alternative that `selector` chooses, or its own value if that is no Choice."""

    __slots__ = ("alternative_reads", "alternatives", "selector")

    def __init__(self, selector: Expression, alternatives: Sequence[Expression]) -> None:
        def evaluate(variables: Variables) -> Any:
            value = selector.evaluate(variables)
            return alternatives[value.index].evaluate(variables) if type(value) is Choice else value

        self.selector = selector
        self.alternatives = alternatives
        self.alternative_reads = NO_NAMES.union(*[alternative.reads for alternative in alternatives])
        super().__init__(evaluate, selector.reads | self.alternative_reads)


class Specialization(Expression):
    """An expression with equivalent forms, of which `specialize(executor, variables)` returns the cheapest."""

    __slots__ = ("specialize",)

    def __init__(self, general: Expression, specialize: Callable[[Any, Variables], Expression]) -> None:
        super().__init__(general.evaluate, general.reads)
        self.specialize = specialize


class Statement:
    """`live_after` holds the variables that may be read after it, once `annotate_liveness` has run."""

    __slots__ = ("live_after", "location")
    live_after: Names

    def __init__(self, location: int) -> None:
        self.location = location


class Assign(Statement):
    """`name = value`. If `value` is `name` plus other terms, `addend_reads` is what those terms read."""

    __slots__ = ("addend_reads", "name", "value")

    def __init__(
        self, name: str, value: Expression, location: int, addend_reads: Names | None = None
    ) -> None:
        super().__init__(location)
        self.name = name
        self.value = value
        self.addend_reads = addend_reads


class Branch(Statement):
    """Runs the body of the first of `cases` whose condition, a concrete value, is true; or else `else_body`."""

    __slots__ = ("cases", "else_body", "live_after_conditions")
    live_after_conditions: list[Names]

    def __init__(self, cases: Sequence[tuple[Expression, Block]], else_body: Block, location: int) -> None:
        super().__init__(location)
        self.cases = cases
        self.else_body = else_body


class Loop(Statement):
    """Runs `body` with `name` bound to each element of `iterable`, or without end if that is None.

    `else_body` runs when the elements are exhausted.
    """

    __slots__ = ("accumulators", "body", "else_body", "iterable", "live_between", "name")
    live_between: Names  # the variables that are live between two iterations
    accumulators: list[str]  # those of them that the body only adds to

    def __init__(
        self, name: str, iterable: Expression | None, body: Block, location: int, else_body: Block = ()
    ) -> None:
        super().__init__(location)
        self.name = name
        self.iterable = iterable
        self.body = body
        self.else_body = else_body


class Break(Statement):
    __slots__ = ()


class Continue(Statement):
    __slots__ = ()


class Return(Statement):
    __slots__ = ("value",)

    def __init__(self, value: Expression, location: int) -> None:
        super().__init__(location)
        self.value = value


def annotate_liveness(
    block: Block, live: Names = NO_NAMES, break_live: Names = NO_NAMES, continue_live: Names = NO_NAMES
) -> Names:
    """Set the liveness attributes of the statements in `block`, and return the variables live before it.

    `live`, `break_live` and `continue_live` are the variables live after it and at the targets of its jumps.
    """
    return _propagate_liveness(block, live, break_live, continue_live, True)


def find_upward_reads(block: Block) -> Names:
    """Return the variables that `block` may read before it assigns them."""
    return _propagate_liveness(block, NO_NAMES, NO_NAMES, NO_NAMES, False)


def _propagate_liveness(
    block: Block, live: Names, break_live: Names, continue_live: Names, annotate: bool
) -> Names:
    for statement in reversed(block):
        if annotate:
            statement.live_after = live
        if type(statement) is Assign:
            live = live - {statement.name} | statement.value.reads
        elif type(statement) is Return:
            live = statement.value.reads
        elif type(statement) is Branch:
            live_after, live_after_conditions = live, []
            live = _propagate_liveness(statement.else_body, live_after, break_live, continue_live, annotate)
            for condition, body in reversed(statement.cases):
                live |= _propagate_liveness(body, live_after, break_live, continue_live, annotate)
                live_after_conditions.append(live)
                live |= condition.reads
            if annotate:
                statement.live_after_conditions = live_after_conditions[::-1]
        elif type(statement) is Loop:
            between = live | _propagate_liveness(
                statement.else_body, live, break_live, continue_live, annotate
            )
            between |= find_upward_reads(statement.body) - {statement.name}
            if annotate:
                statement.live_between = between
                statement.accumulators = [name for name in _find_accumulators(statement) if name in between]
                annotate_liveness(statement.body, between, live, between)
            live = between | statement.iterable.reads if statement.iterable else between
        else:
            live = break_live if type(statement) is Break else continue_live
    return live


def iterate_statements(block: Block) -> Iterator[Statement]:
    """Yield every statement of `block`, at any depth."""
    for statement in block:
        yield statement
        if isinstance(statement, Branch | Loop):
            bodies = (
                [statement.body] if isinstance(statement, Loop) else [body for _, body in statement.cases]
            )
            for body in *bodies, statement.else_body:
                yield from iterate_statements(body)


def _find_accumulators(loop: Loop) -> list[str]:
    """Return the variables that the body of `loop` reads and writes only as in `name = name + ...`."""
    candidates: dict[str, None] = {}
    excluded = {loop.name}
    for statement in iterate_statements(loop.body):
        if type(statement) is Assign and statement.addend_reads is not None:
            candidates[statement.name] = None
            excluded |= statement.addend_reads
        elif type(statement) is Assign:
            excluded |= {statement.name, *statement.value.reads}
        elif type(statement) is Loop:
            excluded |= {statement.name, *(statement.iterable.reads if statement.iterable else ())}
        elif type(statement) is Branch:
            excluded.update(*[condition.reads for condition, _ in statement.cases])
        elif type(statement) is Return:
            excluded |= statement.value.reads
    return [name for name in candidates if name not in excluded]
