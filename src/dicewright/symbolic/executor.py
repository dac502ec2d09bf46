"""Executing the IR on many paths at once. A path is a set of variables with the weights of its roll states.

A query splits a path by its answer. After each statement, paths that agree on the live variables merge, which
turns a loop over a roll into dynamic programming.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import repeat
from typing import Any

from ..core.pools.packing import get_coefficient_width
from . import ir
from .accumulator import PackedAccumulator
from .pruning import LoopAccessTracker
from .queries import QueryEvaluator
from .state import (
    ExecutionPath,
    Outcomes,
    StateWeights,
    Variables,
    combine_roll_masks,
    get_roll_mask,
    merge_weights,
)
from .work import MAX_PATH_COUNT, WorkLimitError

type BranchList = list[tuple[Any, StateWeights]]
# The element, or else a function of (weights, live mask) that queries it; and the rolls that later elements read.
type Iteration = tuple[Any, Callable[[StateWeights, int], ir.Branches] | None, int]

UNSET = object()  # the value of a variable that has not been assigned
SKIPPED = object()  # an element that a filter removed: the loop body does not run

_STATEMENT_WORK = 14  # per path
_OPERATION_WORK = 8
_MAX_STATE_COUNT = 1_000_000


class Jumps:
    """The paths that leave a block early."""

    __slots__ = ("broken", "continued", "returned")

    def __init__(self) -> None:
        self.returned: BranchList = []
        self.broken: list[ExecutionPath] = []
        self.continued: list[ExecutionPath] = []


class Executor(ABC):
    """Branching, merging and loops. A front end supplies the abstract methods and the operations in its IR.

    `total_weight` is the weight of all rolls. Each executed statement raises the work limit by
    `statement_credit`, a fraction of what enumeration would spend on that statement.
    """

    def __init__(self, queries: QueryEvaluator, total_weight: int, statement_credit: int) -> None:
        self.queries = queries
        self.work = queries.work
        self.is_in_loop = False
        self.max_path_count = 1
        self._statement_credit = statement_credit
        self._coefficient_width = get_coefficient_width(total_weight)

    @abstractmethod
    def get_merge_key(self, value: Any) -> Hashable:
        """Return a key that is equal for two values, or tuples of values, only if they are interchangeable."""

    @abstractmethod
    def list_iterations(self, sequence: Any) -> Iterable[Iteration]:
        """Return the iterations of a loop over `sequence`, a value of `Loop.iterable`."""

    @abstractmethod
    def add_amount(self, value: Any, amount: int, weights: StateWeights) -> ir.Branches:
        """Add `amount` to the `value` of an accumulator."""

    def fold_loop(
        self, loop: ir.Loop, sequence: Any, path: ExecutionPath, live_mask: int, jumps: Jumps
    ) -> list[ExecutionPath] | None:
        """Run all iterations of `loop` as one query, and return the paths that exhaust it; None to unroll it."""
        return None

    def call_function(
        self, body: ir.Block, variables: Variables, weights: StateWeights, live_mask: int
    ) -> BranchList:
        """Return each result of `body` with its weights. The result is None where it does not return."""
        jumps = Jumps()
        # A helper runs once per path of its caller, whereas enumeration would run it once per roll.
        credit = self._statement_credit
        self._statement_credit //= self.max_path_count
        paths = self._execute_block(body, [(variables, weights)], live_mask, jumps)
        self._statement_credit = credit
        return self.merge_branches(jumps.returned + [(None, weights) for _, weights in paths])

    def evaluate_expression(
        self, expression: ir.Expression, variables: Variables, weights: StateWeights, live_mask: int
    ) -> BranchList:
        """Return each value of `expression` with its weights. The rolls in `live_mask` stay available."""
        if type(expression) is ir.Expression or not combine_roll_masks(map(variables.get, expression.reads)):
            return [(expression.evaluate(variables), weights)]
        if type(expression) is ir.Operation:
            return self._apply_operation(expression, variables, weights, live_mask)
        if type(expression) is ir.Specialization:
            return self.evaluate_expression(
                expression.specialize(self, variables), variables, weights, live_mask
            )
        assert type(expression) is ir.Select
        selector_mask = live_mask | combine_roll_masks(map(variables.get, expression.alternative_reads))
        branches: BranchList = []
        for value, selected in self.evaluate_expression(
            expression.selector, variables, weights, selector_mask
        ):
            if type(value) is ir.Choice:
                alternative = expression.alternatives[value.index]
                branches += self.evaluate_expression(alternative, variables, selected, live_mask)
            else:
                branches.append((value, selected))
        return self.merge_branches(branches)

    def _apply_operation(
        self, operation: ir.Operation, variables: Variables, weights: StateWeights, live_mask: int
    ) -> BranchList:
        prefixes: list[tuple[tuple[Any, ...], StateWeights]] = [((), weights)]
        for operand, later_reads in zip(operation.operands, operation.later_reads):
            if type(operand) is ir.Expression or not combine_roll_masks(map(variables.get, operand.reads)):
                value = operand.evaluate(variables)
                prefixes = [((*values, value), before) for values, before in prefixes]
                continue
            later_mask = live_mask | combine_roll_masks(map(variables.get, later_reads))
            prefixes = [
                ((*values, value), after)
                for values, before in prefixes
                for value, after in self.evaluate_expression(
                    operand, variables, before, later_mask | combine_roll_masks(values)
                )
            ]
            self.max_path_count = max(self.max_path_count, len(prefixes))
            if len(prefixes) > MAX_PATH_COUNT:
                raise WorkLimitError
        self.work.add_work(_OPERATION_WORK * (len(prefixes) + 1))
        branches: BranchList = []
        for values, before in prefixes:
            self.queries.location = operation.location
            branches += operation.split(self, values, before, live_mask)
        return self.merge_branches(branches) if len(prefixes) > 1 else branches

    def merge_branches(self, branches: BranchList) -> BranchList:
        """Add up the weights of interchangeable values."""
        if len(branches) < 2:
            return branches
        values: dict[Hashable, Any] = {}
        outcomes: Outcomes = {}
        for value, weights in branches:
            values[key := self.get_merge_key(value)] = value
            merge_weights(outcomes, key, weights)
        return list(zip(values.values(), outcomes.values()))

    def _merge_paths(self, paths: list[ExecutionPath], live: ir.Names, live_mask: int) -> list[ExecutionPath]:
        """Merge the paths that agree on the `live` variables, and drop the rolls that those do not reference."""
        if len(paths) > 1:
            representatives: dict[Hashable, Variables] = {}
            outcomes: Outcomes = {}
            get_merge_key, defaults = self.get_merge_key, repeat(UNSET)
            for variables, weights in paths:
                key = get_merge_key(tuple(map(variables.get, live, defaults)))
                representatives[key] = variables
                merge_weights(outcomes, key, weights)
            if len(outcomes) > MAX_PATH_COUNT or sum(map(len, outcomes.values())) > _MAX_STATE_COUNT:
                raise WorkLimitError
            paths = list(zip(representatives.values(), outcomes.values()))
        drop_dead_rolls = self.queries.drop_dead_rolls
        return [
            (variables, drop_dead_rolls(weights, live_mask | combine_roll_masks(map(variables.get, live))))
            for variables, weights in paths
        ]

    def _execute_block(
        self, block: ir.Block, paths: list[ExecutionPath], live_mask: int, jumps: Jumps
    ) -> list[ExecutionPath]:
        """Return the paths that reach the end of `block`, and add the others to `jumps`."""
        for statement in block:
            if not paths:
                break
            self.max_path_count = max(self.max_path_count, len(paths))
            self.queries.location = statement.location
            self.work.limit += self._statement_credit
            self.work.add_work(_STATEMENT_WORK * len(paths))
            if type(statement) is ir.Assign:
                paths = self._execute_assign(statement, paths, live_mask)
            elif type(statement) is ir.Branch:
                paths = self._execute_branch(statement, paths, live_mask, jumps)
            elif type(statement) is ir.Loop:
                paths = self._execute_loop(statement, paths, live_mask, jumps)
            elif type(statement) is ir.Return:
                for variables, weights in paths:
                    for value, after in self.evaluate_expression(
                        statement.value, variables, weights, live_mask
                    ):
                        after = self.queries.drop_dead_rolls(after, live_mask | get_roll_mask(value))
                        jumps.returned.append((value, after))
                    if len(jumps.returned) > 3 * MAX_PATH_COUNT:
                        jumps.returned = self.merge_branches(jumps.returned)
                        if len(jumps.returned) > 2 * MAX_PATH_COUNT:
                            raise WorkLimitError
                return []
            else:
                (jumps.broken if type(statement) is ir.Break else jumps.continued).extend(paths)
                return []
            paths = self._merge_paths(paths, statement.live_after, live_mask)
        return paths

    def _execute_assign(
        self, assign: ir.Assign, paths: list[ExecutionPath], live_mask: int
    ) -> list[ExecutionPath]:
        other_names = assign.live_after - {assign.name}
        next_paths: list[ExecutionPath] = []
        for variables, weights in paths:
            later_mask = live_mask | combine_roll_masks(map(variables.get, other_names))
            branches = self.evaluate_expression(assign.value, variables, weights, later_mask)
            self._bind_variable(next_paths, variables, assign.name, branches)
        return next_paths

    def _bind_variable(
        self, paths: list[ExecutionPath], variables: Variables, name: str, branches: ir.Branches
    ) -> None:
        """Append to `paths` a copy of `variables` for each value of `name`."""
        new_paths = [({**variables, name: value}, weights) for value, weights in branches]
        paths += new_paths
        self.work.add_work(8 * len(new_paths))
        if len(paths) > 3 * MAX_PATH_COUNT:
            raise WorkLimitError

    def _execute_branch(
        self, branch: ir.Branch, paths: list[ExecutionPath], live_mask: int, jumps: Jumps
    ) -> list[ExecutionPath]:
        next_paths = []
        for (condition, body), live in zip(branch.cases, branch.live_after_conditions):
            true_paths: list[ExecutionPath] = []
            false_paths: list[ExecutionPath] = []
            for variables, weights in paths:
                later_mask = live_mask | combine_roll_masks(map(variables.get, live))
                for is_true, after in self.evaluate_expression(condition, variables, weights, later_mask):
                    (true_paths if is_true else false_paths).append((variables, after))
            next_paths += self._execute_block(body, true_paths, live_mask, jumps)
            paths = false_paths
        return next_paths + self._execute_block(branch.else_body, paths, live_mask, jumps)

    def _execute_loop(
        self, loop: ir.Loop, paths: list[ExecutionPath], live_mask: int, jumps: Jumps
    ) -> list[ExecutionPath]:
        loop_jumps = Jumps()
        exhausted_paths: list[ExecutionPath] = []
        unrolled: dict[Hashable, tuple[Any, list[ExecutionPath]]] = {}
        for variables, weights in paths:
            sequences: BranchList = [(None, weights)]
            if loop.iterable:
                later_mask = live_mask | combine_roll_masks(map(variables.get, loop.live_between))
                sequences = self.evaluate_expression(loop.iterable, variables, weights, later_mask)
            for sequence, after in sequences:
                self.queries.location = loop.location
                folded_paths = self.fold_loop(loop, sequence, (variables, after), live_mask, loop_jumps)
                if folded_paths is None:
                    unrolled.setdefault(self.get_merge_key(sequence), (sequence, []))[1].append(
                        (variables, after)
                    )
                else:
                    exhausted_paths += folded_paths
        credit = self._statement_credit
        self._statement_credit //= len(unrolled) or 1
        for sequence, sequence_paths in unrolled.values():
            self.queries.location = loop.location
            iterations = self.list_iterations(sequence) if loop.iterable else repeat((None, None, 0))
            if self.is_in_loop:
                exhausted_paths += self._run_iterations(
                    loop, iterations, sequence_paths, live_mask, loop_jumps
                )
            else:
                exhausted_paths += self._run_outermost_loop(
                    loop, iterations, sequence_paths, live_mask, loop_jumps
                )
        self._statement_credit = credit
        jumps.returned += loop_jumps.returned
        return loop_jumps.broken + self._execute_block(loop.else_body, exhausted_paths, live_mask, jumps)

    def _run_outermost_loop(
        self,
        loop: ir.Loop,
        iterations: Iterable[Iteration],
        paths: list[ExecutionPath],
        live_mask: int,
        jumps: Jumps,
    ) -> list[ExecutionPath]:
        """Run a loop that prunes what it has passed, and packs one accumulator into the weights."""
        accumulator = (
            PackedAccumulator(loop.accumulators[0], self._coefficient_width) if loop.accumulators else None
        )
        tracker = LoopAccessTracker(self.queries.speculation) if self.queries.allow_pruning else None
        packed_jumps = Jumps()
        self.is_in_loop, self.queries.loop_tracker = True, tracker
        paths = self._run_iterations(loop, iterations, paths, live_mask, packed_jumps, tracker, accumulator)
        self.is_in_loop, self.queries.loop_tracker = False, None
        if not accumulator or not accumulator.degree:
            jumps.returned += packed_jumps.returned
            jumps.broken += packed_jumps.broken
            return paths
        for value, weights in self.merge_branches(packed_jumps.returned):
            jumps.returned.append((value, accumulator.discard_amounts(weights)))
        jumps.broken += self._unpack_paths(accumulator, packed_jumps.broken, loop.live_after, live_mask)
        return self._unpack_paths(
            accumulator, paths, loop.live_between if loop.else_body else loop.live_after, live_mask
        )

    def _unpack_paths(
        self, accumulator: PackedAccumulator, paths: list[ExecutionPath], live: ir.Names, live_mask: int
    ) -> list[ExecutionPath]:
        unpacked_paths: list[ExecutionPath] = []
        for variables, packed_weights in self._merge_paths(paths, live | {accumulator.name}, live_mask):
            for amount, weights in accumulator.unpack_weights(packed_weights).items():
                if amount:
                    branches = self.add_amount(variables[accumulator.name], amount, weights)
                    self._bind_variable(unpacked_paths, variables, accumulator.name, branches)
                else:
                    unpacked_paths.append((variables, weights))
        return unpacked_paths

    def _run_iterations(
        self,
        loop: ir.Loop,
        iterations: Iterable[Iteration],
        paths: list[ExecutionPath],
        live_mask: int,
        jumps: Jumps,
        tracker: LoopAccessTracker | None = None,
        accumulator: PackedAccumulator | None = None,
    ) -> list[ExecutionPath]:
        for element, query_element, later_mask in iterations:
            if not paths:
                break
            for roll, method, arguments in tracker.finish_iteration() if tracker else ():
                paths = [
                    (each, roll.marginalize_groups(weights, method, *arguments)) for each, weights in paths
                ]
            later_mask |= live_mask
            body_paths: list[ExecutionPath] = []
            skipped_paths: list[ExecutionPath] = []
            for variables, weights in paths:
                branches: Sequence[tuple[Any, StateWeights]] = [(element, weights)]
                if query_element:
                    self.queries.location = loop.location
                    variable_mask = combine_roll_masks(map(variables.get, loop.live_between))
                    branches = list(query_element(weights, later_mask | variable_mask))
                    skipped_paths += [(variables, each) for value, each in branches if value is SKIPPED]
                    branches = [branch for branch in branches if branch[0] is not SKIPPED]
                self._bind_variable(body_paths, variables, loop.name, branches)
            paths = (
                self._execute_block(loop.body, body_paths, later_mask, jumps)
                + jumps.continued
                + skipped_paths
            )
            jumps.continued = []
            if accumulator:
                paths = accumulator.pack_paths(paths)
            paths = self._merge_paths(paths, loop.live_between, later_mask)
        return paths
