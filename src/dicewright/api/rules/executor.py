"""Executing a lowered Python rule on many paths, and answering its queries by constraints or by sweeps."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby, repeat
from operator import itemgetter
from typing import Any

from ...core.distribution.weights import Distribution
from ...core.pools.multisets import MultisetExpression, group_by_deal
from ...symbolic import ir
from ...symbolic.executor import SKIPPED, Executor, Iteration, Jumps
from ...symbolic.folds.context import Fork, Query
from ...symbolic.folds.history import RollHistory
from ...symbolic.folds.reducers import CollectReducer, FoldQuery, Reducer
from ...symbolic.folds.streams import ConstantStream, DiceStream, MappedStream, SlicedStream, Stream
from ...symbolic.merge_keys import create_merge_key
from ...symbolic.queries import SymbolicSequence
from ...symbolic.roll import SymbolicRoll
from ...symbolic.state import (
    ExecutionPath,
    Outcomes,
    StateWeights,
    combine_roll_masks,
    list_later_roll_masks,
    merge_weights,
)
from ...symbolic.work import StrategyError
from . import calls, interpreter
from .builder import read_variable
from .runtime import Runtime
from .statements import lower_function
from .values import CallQuery, DieQuery, DrainedIterator, LazyFace, Pending, SequenceView, UnrolledQuery

_MAX_HOISTED_QUERIES = 4  # out of one sweep
_MAX_UNROLLED_COUNTS = 2  # of single faces in an unrolled loop, before a sweep is tried instead
_MAX_SCORE_CLASSES = 4  # of a cheap query


class SweepNeededError(StrategyError):
    def __init__(self) -> None:
        super().__init__("needs a sweep over the faces")


class RuleExecutor(Executor):
    def __init__(self, runtime: Runtime, total_weight: int) -> None:
        super().__init__(runtime.queries, total_weight, 0)
        self._runtime = runtime
        runtime.call_function = partial(calls.call_function, runtime)
        runtime.lower_function = cache(partial(lower_function, runtime))
        self._history: RollHistory | None = None
        self._sequences: list[SymbolicSequence] = []  # for each channel, if constraints are used
        self._unrolled_counts: set[FoldQuery] = set()
        self._expensive_queries: dict[int, FoldQuery] = {}  # by channel

    get_merge_key = staticmethod(create_merge_key)

    def add_die(self, die: Distribution) -> Any:
        """Return the symbolic face of a single `die`."""
        if len(die.weights) == 1:
            return die.min
        roll = self._add_indexed_roll(dict(enumerate(die.weights.values())), 1)
        return self._runtime.get_interned(LazyFace, roll, 0, tuple(die.weights))

    def add_multisets(self, expressions: Sequence[MultisetExpression]) -> list[SequenceView]:
        """Return the symbolic tuple of each of `expressions`, which are the channels."""
        runtime, views = self._runtime, []
        if runtime.strategy.uses_sweeps:
            self._history = RollHistory(expressions, runtime)
            runtime.has_one_deal = len(group_by_deal(expressions)) == 1
        for channel, expression in enumerate(expressions):
            indices = {face: runtime.face_indices[create_merge_key(face)] for face in expression.get_faces()}
            if self._history:
                roll_mask = self._history.roll_mask
            else:
                [(die, dice_count)] = expression.groups  # type: ignore[attr-defined]
                roll = self._add_indexed_roll(
                    {indices[face]: weight for face, weight in die.weights.items()}, dice_count
                )
                self._sequences.append(self.queries.get_sequence(roll, (), True))
                roll_mask = roll.roll_mask
            possible_faces = set(indices.values())
            items = tuple(
                [face if index in possible_faces else SKIPPED for index, face in enumerate(runtime.faces)]
            )
            sizes = expression.min_size, expression.max_size
            stream = runtime.get_interned(
                DiceStream, channel, roll_mask, sizes, tuple(sorted(possible_faces)), items, True
            )
            views.append(runtime.create_view(tuple, stream))
        return views

    def _add_indexed_roll(self, weights: dict[int, int], dice_count: int) -> SymbolicRoll:
        return self.queries.add_roll(Distribution.from_weights(weights, may_round=False), dice_count)

    def split_operation(
        self, operation: Callable[..., Any], values: tuple[Any, ...], weights: StateWeights, live_mask: int
    ) -> ir.Branches:
        """Return each result of `operation(runtime, *values)`. It is run again for each answer that it requests."""
        runtime, location = self._runtime, self.queries.location
        branches: list[tuple[Any, StateWeights]] = []
        pending: list[tuple[dict[Query, Any], StateWeights]] = [({}, weights)]
        while pending:
            answers, weights = pending.pop()
            runtime.answers, runtime.is_in_loop, self.queries.location = answers, self.is_in_loop, location
            self.work.add_work(12 + 16 * len(answers))
            try:
                result = runtime.apply_cached(operation, values)
                self.queries.location = location
                if type(result) is not Pending:
                    branches.append((result, weights))
                    continue
                query, finish = result
                found = (
                    [(answers[query], weights)]
                    if query in answers
                    else self._split_query(query, answers, weights, live_mask)
                )
                for answer, after in found:
                    answer = runtime.check_value(answer)
                    branches.append((finish(answer) if finish else answer, after))
            except Fork as fork:
                self.queries.location = location
                pending += self._answer_fork(fork, answers, weights, live_mask | combine_roll_masks(values))
        return self.merge_branches(branches)

    def _answer_fork(
        self, fork: Fork, answers: dict[Query, Any], weights: StateWeights, live_mask: int
    ) -> list[tuple[dict[Query, Any], StateWeights]]:
        """Split on the query of `fork`, or on a query that this one needs first."""
        try:
            branches = self._split_query(fork.query, answers, weights, live_mask)
        except Fork as inner_fork:
            return self._answer_fork(inner_fork, answers, weights, live_mask)
        return [(answers | {fork.query: answer}, after) for answer, after in branches]

    def _split_query(
        self, query: Query, answers: dict[Query, Any], weights: StateWeights, live_mask: int
    ) -> ir.Branches:
        if type(query) is CallQuery:
            return self.call_function(query.function.body, query.variables, weights, live_mask)
        if type(query) is UnrolledQuery:
            body = self._runtime.get_interned(_lower_reduction, query.reducer, self.queries.location)
            return self.call_function(
                body,
                {"stream": query.stream, "value": query.reducer.initial_value, "amount": 0},
                weights,
                live_mask,
            )
        if type(query) is DieQuery:
            scores = self.queries.map_scores(
                self.queries.get_sum_query(query.roll), query, query.class_numbers.__getitem__
            )
            return self.queries.evaluate_number(scores, weights, live_mask).items()
        assert type(query) is FoldQuery
        if not self._history:
            return self._split_by_constraints(query, weights, live_mask)
        if answers and (query.stream.has_symbolic_code or query.reducer.roll_mask):
            query = self._runtime.get_interned(FoldQuery, query.stream, query.reducer, tuple(answers.items()))
        try:
            outcomes = self._history.branch_on_query(weights, query, not live_mask & query.roll_mask)
        except Fork:
            if len(answers) >= _MAX_HOISTED_QUERIES:
                raise StrategyError("reads other parts of the roll in each iteration of a loop") from None
            raise
        return [(query.results.values[number], after) for number, after in outcomes.items()]

    def _split_by_constraints(self, query: FoldQuery, weights: StateWeights, live_mask: int) -> ir.Branches:
        stream = query.stream
        if query.linear_terms:
            return self._sum_linear_terms(query, weights, live_mask).items()
        dice, index = (stream.source, stream.start) if type(stream) is SlicedStream else (stream, 0)
        if (
            type(query.reducer) is not CollectReducer
            or type(dice) is not DiceStream
            or stream.length != 1
            or dice.may_fail
        ):
            raise SweepNeededError
        sequence = self._sequences[dice.channel]
        rank = index if dice.is_descending else sequence.length - 1 - index
        runs = [next(group) for _, group in groupby(dice.possible_faces, dice.get_face_class)]
        if len(runs) == 2 and not self.is_in_loop:  # a threshold on a rank is a threshold on a count
            counts = self.queries.sum_scores(
                sequence, runs[1], lambda face: int(face >= runs[1]), weights, live_mask
            )
            faces = [(runs[count > rank], after) for count, after in counts.items()]
        else:
            faces = list(self.queries.sum_elements(sequence, (rank,), weights, live_mask).items())
        return self.merge_branches([((dice.items[face],), after) for face, after in faces])

    def _sum_linear_terms(self, query: FoldQuery, weights: StateWeights, live_mask: int) -> Outcomes:
        assert query.linear_terms and query.local_faces
        (terms, offset), faces = query.linear_terms, query.local_faces
        if not self._runtime.strategy.is_last_resort:
            if self.is_in_loop and len(faces) == 1:
                self._unrolled_counts.add(query)
            for channel, scores in terms:
                is_expensive = len(set(scores)) > _MAX_SCORE_CLASSES
                if is_expensive and self._expensive_queries.setdefault(channel, query) is not query:
                    raise SweepNeededError
            has_restarted_twice = any(len(keys) > 1 for keys in self.queries.hoisted_keys.values())
            if len(self._unrolled_counts) > _MAX_UNROLLED_COUNTS or has_restarted_twice:
                raise SweepNeededError
        totals: Outcomes = {offset: weights}
        sequences = [self._sequences[channel] for channel, _ in terms]
        for index, later_mask in enumerate(list_later_roll_masks(sequences)):
            next_totals: Outcomes = {}
            for total, before in totals.items():
                sums = self.queries.sum_scores(
                    sequences[index],
                    (query, index),
                    terms[index][1].__getitem__,
                    before,
                    live_mask | later_mask,
                    (faces[0], faces[-1]),
                )
                for addend, after in sums.items():
                    merge_weights(next_totals, total + addend, after)
            totals = next_totals
        outcomes: Outcomes = {}
        for total, after in totals.items():
            merge_weights(outcomes, query.convert_linear_sum(total), after)
        return outcomes

    def fold_loop(
        self, loop: ir.Loop, sequence: Any, path: ExecutionPath, live_mask: int, jumps: Jumps
    ) -> list[ExecutionPath] | None:
        runtime, (variables, weights) = self._runtime, path
        if isinstance(sequence, Stream):  # the loop of a reducer
            return None
        plan = interpreter.get_loop_plan(runtime, loop)
        inputs = {name: variables[name] for name in plan.read_names + plan.carried_names if name in variables}
        if not combine_roll_masks([sequence, *inputs.values()]):
            signal = interpreter.run_iterations(
                runtime, loop, sequence if loop.iterable else repeat(None), inputs
            )
            branches: ir.Branches = [((signal, inputs), weights)]
        elif (
            not loop.iterable
            or (type(sequence) is DrainedIterator and sequence.error)
            or runtime.should_unroll(
                runtime.get_stream(sequence), interpreter.list_loop_streams(runtime, loop, variables)
            )
        ):
            return None
        else:
            live_mask |= combine_roll_masks(map(variables.get, loop.live_between))
            values = loop, sequence, *inputs.values()
            branches = self.split_operation(
                runtime.get_interned(_create_loop_operation, tuple(inputs)), values, weights, live_mask
            )
        exhausted_paths: list[ExecutionPath] = []
        for (signal, updates), after in branches:
            if type(signal) is tuple:
                jumps.returned.append((signal[0], after))
            else:
                (jumps.broken if signal else exhausted_paths).append((variables | updates, after))
        return exhausted_paths

    def list_iterations(self, sequence: Any) -> Iterable[Iteration]:
        iterations = self._generate_iterations(sequence)
        return (
            self.work.iterate_with_forecast(list(iterations))
            if type(sequence) is SequenceView
            else iterations
        )

    def _generate_iterations(self, sequence: Any) -> Iterator[Iteration]:
        stream = sequence.stream if type(sequence) is SequenceView else sequence
        if type(stream) is ConstantStream:
            yield from zip(stream.items, [None] * len(stream.items), list_later_roll_masks(stream.items))
        elif not isinstance(stream, Stream):
            yield from ((item, None, 0) for item in stream)
        elif stream.slot_count is None:
            raise StrategyError("uses a sequence that cannot be read by index")
        else:
            source, shared_mask = stream, 0
            while isinstance(source, MappedStream):
                shared_mask |= source.function.roll_mask
                source = source.source
            # Each item of a constant source is read once; everything else may be read by any iteration.
            items = source.items if type(source) is ConstantStream else [source] * stream.slot_count
            for index, later_mask in enumerate(list_later_roll_masks(items)):
                query_item = partial(self._query_slot, stream, index)
                yield None, query_item, later_mask | (shared_mask if index + 1 < stream.slot_count else 0)

    def _query_slot(self, stream: Stream, index: int, weights: StateWeights, live_mask: int) -> ir.Branches:
        return self.split_operation(Runtime.get_slot, (stream, index), weights, live_mask)

    def add_amount(self, value: Any, amount: int, weights: StateWeights) -> ir.Branches:
        if type(value) is not int:
            raise interpreter.AccumulatorError
        return [(value + amount, weights)]


def _create_loop_operation(names: tuple[str, ...]) -> Callable[..., Pending]:
    return lambda runtime, loop, sequence, *values: interpreter.create_loop_query(
        runtime, loop, sequence, dict(zip(names, values))
    )


def _force_item(runtime: Runtime, value: Any) -> Any:
    return runtime.defer_value(value) if type(value) is LazyFace else runtime.force_item(value)


def _lower_reduction(reducer: Reducer, location: int) -> ir.Block:
    """Return a loop that applies `reducer` to the variable `stream`, starting from `value` and `amount`."""

    def apply_to_variables(function: Callable[..., Any], *names: str) -> ir.Expression:
        return ir.Expression(lambda variables: function(*map(variables.get, names)), frozenset(names))

    def split_item(
        executor: RuleExecutor, values: tuple[Any, ...], weights: StateWeights, live_mask: int
    ) -> ir.Branches:
        return executor.split_operation(_force_item, values, weights, live_mask)

    item = read_variable("item")
    next_amount = apply_to_variables(lambda amount, step: amount + step[2], "amount", "step")
    body = [
        ir.Assign("item", ir.Operation(item.evaluate, split_item, [item], location), location),
        ir.Assign("step", apply_to_variables(reducer.reduce_item, "value", "item"), location),
        ir.Assign("amount", next_amount, location, frozenset(["step"])),
        ir.Assign("value", apply_to_variables(itemgetter(0), "step"), location),
        ir.Branch([(apply_to_variables(itemgetter(1), "step"), [ir.Break(location)])], [], location),
    ]
    result = apply_to_variables(reducer.get_result, "value", "amount")
    block = [ir.Loop("item", read_variable("stream"), body, location), ir.Return(result, location)]
    ir.annotate_liveness(block)
    return block
