"""Python code that runs all cases of a call, as a tree of stages.

A stage starts where the body first reads a rolled argument, and loops over that argument's values. The code before
it only adds its weight to a table of states, keyed by the live variables. So code runs once for each distinct
state instead of once for each case, and an argument that a path never reads is never enumerated on that path.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import Any

from ...runtime.function_table import NO_NAMES
from ...syntax import nodes
from ...syntax.traversal import (
    always_returns,
    find_assigned_variables,
    iterate_statements,
    list_block_expressions,
    list_subexpressions,
    map_operands,
)
from ..enumeration import ALL_ARGUMENTS, NO_ARGUMENT
from ..interpreter import Interpreter
from .expressions import TypedCode, convert_to_integer, format_tuple
from .sinking import sink_assignments
from .statements import FunctionGenerator
from .support import define_function
from .type_inference import ANY, NUMBER, SEQUENCE, TypeEnvironment

_NO_RESULT = nodes.Result(0, 0)  # marks the end of the body
_MIN_MERGE_CASE_COUNT = 100
_MAX_COPIED_STATEMENT_COUNT = 8
_MAX_STAGING_COST = 200_000  # visits of nodes; beyond it, analysis could take time quadratic in the body


class StagingCostError(Exception):
    """The body is too large to divide into stages."""


class StageGenerator(FunctionGenerator):
    """Generates `body(inputs, axis_totals, results, finish_case)`, which returns the root `enumeration.Stage`s.

    `inputs` are the free values and the arguments. The stages add the weight of each result to the
    defaultdict `results`.
    """

    def __init__(
        self,
        interpreter: Interpreter,
        types: TypeEnvironment,
        set_variables: set[str],
        rolled_indices: Iterable[int],
        case_count: int,
        allow_staging: bool,
    ) -> None:
        super().__init__(interpreter, types, set_variables)
        parameters = self.function.definition.parameters
        self.argument_indices = {parameters[index]: index for index in rolled_indices}
        self.pending_arguments = frozenset(self.argument_indices)  # those not yet enumerated on this path
        self.stage_argument: str | None = None  # the one that the current stage enumerates
        self.varying_variables = types.assigned_variables | self.pending_arguments
        self.merges_before_dice = case_count >= _MIN_MERGE_CASE_COUNT
        self.sorted_rolls = {
            self.get_identifier(name)
            for name in self.pending_arguments - types.assigned_variables
            if types.variable_types[name] == SEQUENCE
        }
        self.definition_lines: list[str] = []  # of the stage functions and their tables
        self.child_stages: list[str] = []  # of the current stage
        self.stage_count = 0
        self.allow_staging = allow_staging
        self.staging_cost = 0

    def compile_body(self) -> Callable[..., Any]:
        body = self.function.definition.body
        if (carried_variables := self.function.find_carried_variables()) or not self.allow_staging:
            self._emit_ordered_stage(body, carried_variables)
        else:
            if len(self.pending_arguments) > 1:
                can_move = partial(self.cannot_fail, set_variables=self.set_variables)
                body = sink_assignments(self.types, self.pending_arguments, can_move)
            self._emit_tail_block([*body, _NO_RESULT], 2)
        lines = [
            "def body(inputs, axis_totals, results, finish_case):",
            f" [{self.generate_inputs()}] = inputs",
            *[f" {identifier}_length = {identifier}.count" for identifier in self.sorted_rolls],
            *self.definition_lines,
            " for weight in 1,:",
            *self.lines,
            f" return {format_tuple(self.child_stages)}",
        ]
        return define_function(lines, self.globals)

    def _emit_ordered_stage(self, body: nodes.Block, carried_variables: set[str]) -> None:
        """Emit a single stage that visits every case in AnyDice's order and keeps `carried_variables`."""
        parameters = format_tuple(
            [self.get_identifier(name) for name in self.function.definition.parameters[::-1]]
        )
        self.pending_arguments = NO_NAMES
        self.emit_line(1, "def stage(states, axis):")
        self.emit_line(2, f"nonlocal {', '.join(['results', *map(self.get_identifier, carried_variables)])}")
        self.emit_line(2, f"for {parameters}, weight in axis:")
        self.emit_block([*body, _NO_RESULT], 3)
        self.definition_lines, self.lines = self.lines, ["  pass"]
        self.child_stages.append(f"(stage, {ALL_ARGUMENTS}, {{(): 1}}, ())")

    def emit_statement(self, statement: nodes.Statement, indent: int) -> None:
        if statement is _NO_RESULT:
            self.emit_result(("None", NUMBER), indent)
        else:
            super().emit_statement(statement, indent)

    def emit_result(self, result: TypedCode, indent: int) -> None:
        code = convert_to_integer(result)
        if result[1] == ANY:
            code = f"sum(result) if type(result := {code}) is tuple else result"
        weight = "weight" + "".join(
            f" * axis_totals[{self.argument_indices[name]}]" for name in self.pending_arguments
        )
        self.emit_line(indent, f"results[{code}] += {weight}")
        if self.has_dispatched_calls:
            self.emit_line(indent, f"if events: finish_case({weight})")
        self.emit_line(indent, "has_result = True; break" if self.loop_depth else "continue")

    def emit_loop(self, loop: nodes.Loop, indent: int) -> None:
        if needs_exit_flag := nodes.Result in map(type, iterate_statements(loop.body)):
            self.emit_line(indent, "has_result = False")
            # A result may follow a call of an earlier iteration that comes later in the source.
            self.has_dispatched_calls |= self.function.has_calls
        super().emit_loop(loop, indent)
        if needs_exit_flag:
            self.emit_line(indent, f"if has_result: {'break' if self.loop_depth else 'continue'}")

    def _emit_tail_block(self, block: nodes.Block, indent: int) -> None:
        """Emit `block`, which always returns, starting stages within it as needed."""
        remaining = block[::-1]
        while True:
            statement = remaining.pop()
            if self.is_dead(statement, self.set_variables):
                continue
            branch = self._split_first_branch(statement, remaining)
            if branch:
                statement = nodes.If([branch], [], statement.token_index)
            if self._try_starting_stage(statement, bool(branch), remaining, indent):
                return
            if branch:
                self.emit_line(indent, f"if {self.generate_condition(branch[0], branch[2])}:")
                set_before, self.set_variables = self.set_variables, set(self.set_variables)
                self._emit_tail_block(branch[1], indent + 1)
                self.set_variables = set_before
            else:
                self.emit_statement(statement, indent)
                if type(statement) is nodes.Result:
                    return

    def _split_first_branch(self, statement: nodes.Statement, remaining: nodes.Block) -> nodes.Branch | None:
        """If the first branch of an `if` returns, or can take a copy of the short rest of the body, return it.

        The other branches are then pushed onto `remaining`.
        """
        if type(statement) is not nodes.If:
            return None
        (condition, body, token_index), *other_branches = statement.branches
        self._add_staging_cost(len(other_branches) // 10)
        if not always_returns(body):
            rest = remaining[: -_MAX_COPIED_STATEMENT_COUNT - 2 : -1]
            copied_statements = list(islice(iterate_statements(rest), _MAX_COPIED_STATEMENT_COUNT + 1))
            if len(copied_statements) > _MAX_COPIED_STATEMENT_COUNT or not self._find_pending_argument(
                statement, None
            ):
                return None
            body = body + rest
        if other_branches:
            remaining.append(nodes.If(other_branches, statement.else_body, statement.token_index))
        else:
            remaining += statement.else_body[::-1]
        return condition, body, token_index

    def _try_starting_stage(
        self, statement: nodes.Statement, is_tail_branch: bool, remaining: nodes.Block, indent: int
    ) -> bool:
        """Start a stage at `statement` if it reads a pending argument, or if that saves repeating dice operations.

        `remaining` holds the later statements in reverse order. Return whether all have been emitted.
        """
        if not self.pending_arguments and not (self.merges_before_dice and self.stage_argument):
            return False
        expression: nodes.Expression | None = None
        if isinstance(statement, nodes.Assign | nodes.Result):
            expression = statement.value
        elif isinstance(statement, nodes.If) and is_tail_branch:
            expression = statement.branches[0][0]
        argument = self._find_pending_argument(statement, expression)
        if argument is None and not (
            self.merges_before_dice
            and self.stage_argument
            and isinstance(expression, nodes.OperatorChain | nodes.Call)
            and self.types.infer_type(expression) == ANY
        ):
            return False
        assignments: list[nodes.Assign] = []
        if expression is not None:
            expression = self._hoist_subexpressions(expression, assignments, allow_dice=argument is not None)
            statement = _replace_expression(statement, expression)
        block = [statement, *remaining[::-1]]
        self._add_staging_cost(len(list_block_expressions(block)))
        live_variables = self.types.functions.find_live_before(block, NO_NAMES)
        if argument is None and self.stage_argument in live_variables:
            return False
        for assignment in assignments:
            self.emit_assignment(assignment, indent)
        self._emit_stage(
            argument, sorted(live_variables & self.varying_variables - self.pending_arguments), block, indent
        )
        return True

    def _add_staging_cost(self, node_count: int) -> None:
        self.staging_cost += node_count
        if self.staging_cost > _MAX_STAGING_COST:
            raise StagingCostError

    def _find_pending_argument(
        self, statement: nodes.Statement, expression: nodes.Expression | None
    ) -> str | None:
        """Return the first pending argument that `expression`, or else all of `statement`, reads or assigns."""
        if not self.pending_arguments:
            return None
        expressions = (
            list_block_expressions([statement]) if expression is None else list_subexpressions(expression)
        )
        self._add_staging_cost(len(expressions))
        is_branch = expression is not None and type(statement) is nodes.If
        names = [
            *self.types.functions.list_reads(expressions),
            *find_assigned_variables([] if is_branch else [statement]),
        ]
        return next((name for name in names if name in self.pending_arguments), None)

    def _hoist_subexpressions(
        self, node: nodes.Expression, assignments: list[nodes.Assign], allow_dice: bool
    ) -> nodes.Expression:
        """Return `node` with each maximal subexpression that needs no pending argument replaced by a temporary."""

        def is_available(expression: nodes.Expression) -> bool:
            self._add_staging_cost(len(list_subexpressions(expression)))
            return not self.pending_arguments & self.types.functions.find_read_variables(expression) and (
                allow_dice or self.types.infer_type(expression) != ANY
            )

        if isinstance(node, int | nodes.Name):
            return node
        if is_available(node):
            if not self.varying_variables & self.types.functions.find_read_variables(node):
                return node
            name = f"temporary {len(self.types.variable_types)}"
            self.types.variable_types[name] = self.types.infer_type(node)
            self.varying_variables.add(name)
            assignments.append(nodes.Assign(name, node, 0))
            return nodes.Name(name, 0)
        if isinstance(node, nodes.OperatorChain):
            length = 0
            while is_available(nodes.OperatorChain(node.first, node.steps[: length + 1])):
                length += 1
            if length:
                node = nodes.OperatorChain(
                    nodes.OperatorChain(node.first, node.steps[:length]), node.steps[length:]
                )
        return map_operands(
            node, lambda operand: self._hoist_subexpressions(operand, assignments, allow_dice)
        )

    def _emit_stage(
        self, argument: str | None, state_variables: list[str], block: nodes.Block, indent: int
    ) -> None:
        """End the current path by storing its state, and emit the stage that resumes `block` from the states."""
        self.stage_count += 1
        table, stage = f"states{self.stage_count}", f"stage{self.stage_count}"
        state_codes = [self.generate_optional_value(name) for name in state_variables]
        state_targets = [self.get_identifier(name) for name in state_variables]
        if has_events := self.has_dispatched_calls:
            state_codes.append("events.pop_all() if events else ()")
            state_targets.append("earlier_events")
        self.emit_line(indent, f"key = {format_tuple(state_codes)}")
        self.emit_line(indent, f"{table}[key] = {table}.get(key, 0) + weight; continue")

        is_first_stage = self.pending_arguments == self.argument_indices.keys()  # its one state has weight 1
        parent_state = self.lines, self.child_stages, self.pending_arguments, self.stage_argument
        self.lines, self.child_stages, self.stage_argument = [], [], argument
        self.pending_arguments -= {argument}
        self.emit_line(1, f"{table} = {{}}")
        self.emit_line(1, f"def {stage}(states, axis):")
        self.emit_line(2, "for state, state_weight in states:")
        unpacking = f"{format_tuple(state_targets)} = state"
        is_state_modified = not find_assigned_variables(block).isdisjoint(state_variables)
        self.emit_line(3, "pass" if is_state_modified else unpacking)
        self.emit_line(3, f"for {self.get_identifier(argument) if argument else '_'}, weight in axis:")
        if not is_first_stage:
            self.emit_line(4, "weight *= state_weight")
        if is_state_modified:
            self.emit_line(4, unpacking)
        if has_events:
            self.emit_line(4, "if earlier_events: events.update(earlier_events)")
        self._emit_tail_block(block, 4)
        self.definition_lines += self.lines
        argument_index = self.argument_indices[argument] if argument else NO_ARGUMENT
        stage_code = f"({stage}, {argument_index}, {table}, {format_tuple(self.child_stages)})"
        self.lines, self.child_stages, self.pending_arguments, self.stage_argument = parent_state
        self.child_stages.append(stage_code)


def _replace_expression(statement: nodes.Statement, expression: nodes.Expression) -> nodes.Statement:
    """Return a copy of an assignment, a result or a single-branch `if`, with `expression` as its operand."""
    if isinstance(statement, nodes.If):
        [(_, body, token_index)] = statement.branches
        return nodes.If([(expression, body, token_index)], [], token_index)
    if isinstance(statement, nodes.Assign):
        return nodes.Assign(statement.name, expression, statement.token_index)
    return nodes.Result(expression, statement.token_index)
