"""Choosing the strategy for a rule, and assembling its distribution."""

from collections.abc import Sequence
from math import prod
from typing import Any

from ...core.distribution.ordering import sort_outcomes
from ...core.distribution.support import UNKNOWN_SUPPORT
from ...core.distribution.weights import Distribution
from ...core.errors import LimitError
from ...core.ops.pushforward import resolve_results
from ...core.pools.multisets import DiceExpression, MultisetExpression, create_joint_source
from ...symbolic.driver import MAX_FACE_COUNT, MAX_ROLL_COUNT, execute_with_restarts
from ...symbolic.merge_keys import create_merge_key
from ...symbolic.queries import QueryEvaluator
from ...symbolic.state import SymbolicValue, get_roll_mask
from ...symbolic.work import StrategyError, UnsupportedOperationError, WorkCounter
from . import calls
from .builder import SourceLine
from .displays import expand_stars
from .executor import RuleExecutor, SweepNeededError
from .interpreter import AccumulatorError
from .purity import DataChecker
from .runtime import Runtime, Strategy
from .values import LazyFace, SequenceView

type RuleArgument = Distribution | MultisetExpression

STRATEGIES = [
    Strategy(uses_sweeps, is_last_resort) for is_last_resort in (False, True) for uses_sweeps in (False, True)
]
_FIRST_WORK_LIMIT = 1_500_000  # for each strategy
_LAST_RESORT_PENALTY = 8


class FallbackError(Exception):
    """A rule needs enumeration, because of `error` at `line`, which is None for the call of the rule itself."""

    def __init__(self, error: Exception, line: SourceLine | None) -> None:
        self.error, self.line = error, line

    def describe_cause(self) -> str:
        """Return a sentence without its full stop."""
        subject = (
            f"Line {self.line.number} of {self.line.function_name} (`{self.line.text}`)"
            if self.line
            else "The call"
        )
        if isinstance(self.error, UnsupportedOperationError):
            return f"{subject} {self.error}"
        return f"{subject} raised {type(self.error).__name__} on some rolls: {str(self.error).rstrip('.')}"


def execute_rule(
    rule: Any, arguments: Sequence[RuleArgument], is_unpacked: bool, work_limit: float
) -> tuple[Distribution, int]:
    """Return the distribution of `rule` on `arguments` and the number of paths, or raise FallbackError.

    With `is_unpacked`, the faces of the only argument are passed separately.
    """
    try:
        call = _RuleCall(rule, arguments, is_unpacked)
    except UnsupportedOperationError as error:
        raise FallbackError(error, None) from None
    strategies = STRATEGIES
    if not call.multisets:
        strategies = [Strategy(uses_sweeps=False, is_last_resort=True)]
    elif not all(map(_has_identical_dice, call.multisets)):
        strategies = [strategy for strategy in strategies if strategy.uses_sweeps]
    # Iterative deepening: an interrupted strategy is queued again with a larger limit. The smallest limit runs next.
    first_limit = min(_FIRST_WORK_LIMIT, work_limit / min(2, len(strategies)))
    # If the whole limit allows no second round, the last resorts get their turn before it.
    penalty = _LAST_RESORT_PENALTY if first_limit == _FIRST_WORK_LIMIT else 2
    queue = [(strategy, first_limit) for strategy in strategies]
    failures: list[FallbackError] = []
    while queue and work_limit > 0:
        queue.sort(key=lambda entry: entry[1] * (penalty if entry[0].is_last_resort else 1))
        strategy, limit = queue.pop(0)
        work = WorkCounter(min(limit, work_limit) if queue else work_limit, work_limit)
        try:
            return call.run_strategy(strategy, work)
        except FallbackError as failure:
            if not isinstance(failure.error, StrategyError):
                raise
            failures.append(failure)
        work_limit -= work.spent
        if work.spent > work.limit:
            queue.append((strategy, 4 * limit))
    raise min(failures, key=lambda failure: isinstance(failure.error, SweepNeededError))


def _has_identical_dice(expression: MultisetExpression) -> bool:
    return (
        type(expression) is DiceExpression
        and len(expression.groups) == 1
        and expression.dice[0].support is None
    )


class _RuleCall:
    def __init__(self, rule: Any, arguments: Sequence[RuleArgument], is_unpacked: bool) -> None:
        self._arguments, self._is_unpacked = arguments, is_unpacked
        self._rule = rule.function if type(rule) is calls.Callback else rule
        if get_roll_mask(self._rule):
            raise UnsupportedOperationError("uses a function that reads the roll of another rule")
        self.multisets = [each for each in arguments if isinstance(each, MultisetExpression)]
        dice = [each for each in arguments if isinstance(each, Distribution)]
        pool_dice = [die for expression in self.multisets for die in expression.dice]
        if any(die.support is not None for die in dice):
            raise UnsupportedOperationError("uses dice that are unbounded or rounded")
        if len(arguments) > MAX_ROLL_COUNT or any(die.size > MAX_FACE_COUNT for die in dice + pool_dice):
            raise UnsupportedOperationError(
                f"uses more than {MAX_ROLL_COUNT} arguments, or {MAX_FACE_COUNT:,} faces"
            )
        face_lists = [sort_outcomes(list(expression.get_faces())) for expression in self.multisets]
        self._faces = sort_outcomes(list({face for faces in face_lists for face in faces}))
        indices = {create_merge_key(face): index for index, face in enumerate(self._faces)}
        for faces in face_lists:
            order = [indices.get(create_merge_key(face), -1) for face in faces]
            if -1 in order or order != sorted(order):
                raise UnsupportedOperationError("uses pools whose faces have no common order")
        self._data = DataChecker()
        self._data.check_data([self._rule, self._faces, [list(die.weights) for die in dice]])
        source = create_joint_source(self.multisets) if self.multisets else None
        self._total = prod([die.total for die in dice]) * (source.total if source else 1)
        self._is_truncated = source is not None and source.support_depth < float("inf")

    def run_strategy(self, strategy: Strategy, work: WorkCounter) -> tuple[Distribution, int]:
        runtimes: list[Runtime] = []

        def run_attempt(queries: QueryEvaluator) -> tuple[dict[Any, int], int]:
            runtimes[:] = [Runtime(queries, self._faces, strategy, self._data)]
            return self._run_attempt(runtimes[0])

        try:
            weights, path_count = execute_with_restarts(run_attempt, work, True)
        except AccumulatorError:
            return self.run_strategy(strategy._replace(packs_accumulators=False), work)
        except LimitError:
            raise
        except Exception as error:
            if isinstance(error, RecursionError):
                error = UnsupportedOperationError("is nested too deeply")
            raise FallbackError(error, runtimes[0].locations[runtimes[0].queries.location]) from None
        support = UNKNOWN_SUPPORT if self._is_truncated and sum(weights.values()) < self._total else None
        return resolve_results(weights, self._total, support), path_count

    def _run_attempt(self, runtime: Runtime) -> tuple[dict[Any, int], int]:
        executor = RuleExecutor(runtime, self._total)
        views = iter(executor.add_multisets(self.multisets))
        values = [
            executor.add_die(each) if isinstance(each, Distribution) else next(views)
            for each in self._arguments
        ]

        def call_rule(runtime: Runtime, *values: Any) -> Any:
            arguments = tuple(expand_stars(runtime, (True,), values)) if self._is_unpacked else values
            return calls.call_function(runtime, self._rule, arguments, {})

        weights: dict[Any, int] = {}
        for value, before in executor.split_operation(
            call_rule, tuple(values), runtime.queries.initial_weights, 0
        ):
            is_symbolic = isinstance(value, SymbolicValue)
            for result, after in (
                executor.split_operation(_force_result, (value,), before, 0)
                if is_symbolic
                else [(value, before)]
            ):
                weights[result] = weights.get(result, 0) + runtime.queries.drop_dead_rolls(after, 0)[0]
        return weights, max(executor.max_path_count, len(weights))


def _force_result(runtime: Runtime, value: Any) -> Any:
    if not value.roll_mask or (type(value) is SequenceView and value.kind is not tuple):
        raise UnsupportedOperationError("returns a value that cannot be an outcome")
    return (
        runtime.defer_value(value) if type(value) in (LazyFace, SequenceView) else runtime.force_item(value)
    )
