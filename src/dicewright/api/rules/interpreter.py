"""Running the IR on a single path, and turning a loop over a roll into a reducer of its stream."""

from collections.abc import Iterable
from itertools import repeat
from math import inf
from typing import Any, cast

from ...symbolic import ir
from ...symbolic.executor import UNSET
from ...symbolic.folds import reducers
from ...symbolic.folds.analysis import (
    can_sweep,
)
from ...symbolic.folds.grouping import ComparedStream, UnknownOrderError
from ...symbolic.folds.streams import ConstantStream, DiceStream, ItemFunction, Stream
from ...symbolic.folds.sweep import split_amount
from ...symbolic.state import Variables, combine_roll_masks
from ...symbolic.work import StrategyError
from .runtime import Runtime
from .values import CountsView, DrainedIterator, LazyFace, Pending, SequenceView, list_streams

# How a block ends: None at its end, one of these two, or with the tuple (result,).
BREAK, CONTINUE = "break", "continue"
_EXTREMA: dict[str, tuple[Any, float]] = {"max": (max, -inf), "min": (min, inf)}  # each with its identity
type Signal = str | tuple[Any] | None


class AccumulatorError(StrategyError):
    """A variable was taken for an integer accumulator, but something else is added to it."""


def run_block(runtime: Runtime, block: ir.Block, variables: Variables) -> Signal:
    queries = runtime.queries
    for statement in block:
        queries.location = statement.location
        if type(statement) is ir.Assign:
            variables[statement.name] = statement.value.evaluate(variables)
        elif type(statement) is ir.Return:
            return (statement.value.evaluate(variables),)
        elif type(statement) is ir.Branch:
            [(condition, body)] = statement.cases
            if signal := run_block(
                runtime, body if condition.evaluate(variables) else statement.else_body, variables
            ):
                return signal
        elif type(statement) is ir.Loop:
            sequence = statement.iterable.evaluate(variables) if statement.iterable else repeat(None)
            signal = run_iterations(runtime, statement, sequence, variables)
            if (
                signal := None
                if signal == BREAK
                else signal or run_block(runtime, statement.else_body, variables)
            ):
                return signal
        else:
            return BREAK if type(statement) is ir.Break else CONTINUE
    return None


def run_iterations(runtime: Runtime, loop: ir.Loop, sequence: Any, variables: Variables) -> Signal:
    """Run the body of `loop` for each item of `sequence`, a result of `prepare_iterable`, until a signal ends it."""
    items: Iterable[Any] = sequence
    if type(sequence) is SequenceView:
        if can_sweep(sequence.stream):
            signal, updates = runtime.resolve_pending(create_loop_query(runtime, loop, sequence, variables))
            variables.update(updates)
            return cast(Signal, signal)
        items = (
            sequence.stream.items
            if type(sequence.stream) is ConstantStream
            else runtime.force_value(sequence)
        )
    for variables[loop.name] in items:
        runtime.work.add_work(4 + 4 * len(loop.body))
        signal = run_block(runtime, loop.body, variables)
        if signal and signal != CONTINUE:
            return signal
    return None


class LoopPlan:
    """What the body of `loop` reads and writes. `commutative_names` is from `scopes.find_commutative_names`."""

    def __init__(self, loop: ir.Loop, commutative_names: dict[str, str] | None) -> None:
        statements = list(ir.iterate_statements(loop.body))
        assigned = {loop.name, *(each.name for each in statements if isinstance(each, (ir.Assign, ir.Loop)))}
        self.carried_names = sorted(assigned & loop.live_between)
        self.read_names = sorted(ir.find_upward_reads(loop.body) - assigned)
        self.has_return = any(type(each) is ir.Return for each in statements)
        self.has_jump = self.has_return or any(type(each) is ir.Break for each in statements)
        self.statement_count = len(statements)
        self.commutative_names = commutative_names

    def is_order_free(self, accumulators: Iterable[str]) -> bool:
        names = self.commutative_names
        return names is not None and {*names, *accumulators}.issuperset(self.carried_names)


def get_loop_plan(runtime: Runtime, loop: ir.Loop) -> LoopPlan:
    if type(plan := runtime.loop_plans.get(loop)) is not LoopPlan:
        plan = runtime.loop_plans[loop] = LoopPlan(loop, plan)
    return plan


def prepare_iterable(runtime: Runtime, loop: ir.Loop, value: Any) -> Any:
    """Return `value` as a view that the loop can sweep or index, or else as a concrete iterable."""
    is_order_free = get_loop_plan(runtime, loop).is_order_free(loop.accumulators)
    if type(value) in (SequenceView, CountsView):
        stream = runtime.get_stream(value)
        if stream.is_descending is None and not is_order_free:
            stream = runtime.get_ordered_stream(value)
        view = runtime.create_view(tuple, stream)
        return view if can_sweep(stream) or stream.slot_count is not None else runtime.force_value(view)
    value = runtime.force_value(value)
    return (
        value
        if type(value) in (tuple, range, DrainedIterator)
        else tuple(runtime.iterate_concrete(value, is_order_free))
    )


class LoopReducer(reducers.Reducer):
    """The body of `loop` as a reducer. Its value is the signal that ended the loop, then the `state` variables."""

    def __init__(
        self,
        runtime: Runtime,
        loop: ir.Loop,
        constants: Variables,
        state: Variables,
        accumulators: list[str],
        is_ordered: bool,
    ) -> None:
        self._runtime, self._loop, self._accumulators, self._names = runtime, loop, accumulators, list(state)
        self._variables = constants | dict.fromkeys(accumulators, 0)
        self._work_per_item = 6 * get_loop_plan(runtime, loop).statement_count
        self.initial_value = None, *state.values()
        self.is_ordered, self.is_additive = is_ordered, bool(accumulators)
        values = [*constants.values(), *state.values()]
        self.roll_mask = combine_roll_masks(values)
        self.captured_streams = tuple([stream for value in values for stream in list_streams(value)])

    def reduce_item(self, value: Any, item: Any) -> tuple[Any, bool, int]:
        runtime, variables = self._runtime, self._variables.copy()
        for name, each in zip(self._names, value[1:]):
            if each is not UNSET:
                variables[name] = each
        variables[self._loop.name] = item
        runtime.work.add_work(self._work_per_item)
        signal = run_block(runtime, self._loop.body, variables)
        if type(signal) is tuple or (value[0] and not self.is_ordered):
            # Without an order, a later item may still raise an exception before the real loop would return.
            state = [UNSET] * len(self._names) if self.is_ordered else value[1:]
            return (value[0] or signal, *state), self.is_ordered, 0
        amount = 0
        for name in reversed(self._accumulators):
            if type(addend := variables[name]) is not int or abs(addend) >= reducers.MAX_ADDEND:
                raise AccumulatorError
            amount = (amount << reducers.AMOUNT_BITS) + addend
        is_broken = signal == BREAK
        return (
            (BREAK if is_broken else None, *[variables.get(name, UNSET) for name in self._names]),
            is_broken,
            amount,
        )

    def get_result(self, value: Any, amount: int) -> Any:
        return value, 0 if type(value[0]) is tuple else amount


class _AmountFunction(ItemFunction):
    may_fail = True

    def __init__(self, reducer: LoopReducer) -> None:
        self._reducer = reducer

    def apply(self, item: Any) -> int:
        return self._reducer.reduce_item((None,), item)[2]


def create_loop_query(runtime: Runtime, loop: ir.Loop, sequence: Any, variables: Variables) -> Any:
    """Return the query for all iterations of `loop`. Its result is the signal and the changed variables."""
    plan, stream = get_loop_plan(runtime, loop), runtime.get_stream(sequence)

    def read_variable(name: str) -> Any:
        value = variables.get(name, UNSET)
        return runtime.force_value(value) if type(value) is LazyFace else value

    constants = {name: read_variable(name) for name in plan.read_names if name in variables}
    state = {name: read_variable(name) for name in plan.carried_names}
    totals = {name: state.pop(name) for name in loop.accumulators if type(state[name]) is int}
    # A running maximum or minimum starts from infinity, so that all paths share one query whatever its value.
    extrema = {
        name: (state[name], _EXTREMA[update])
        for name, update in (plan.commutative_names or {}).items()
        if update in _EXTREMA and type(state.get(name)) is int
    }
    state |= {name: identity for name, (_, (_, identity)) in extrema.items()}
    is_order_free = plan.is_order_free(totals)
    if stream.is_descending is None and not is_order_free:
        raise UnknownOrderError
    is_ordered = stream.is_descending is not None and (plan.has_return or not is_order_free)
    reducer = runtime.get_interned(LoopReducer, runtime, loop, constants, state, list(totals), is_ordered)

    def decode_result(result: Any) -> tuple[Signal, Variables]:
        (signal, *values), amount = result
        updates = {name: value for name, value in zip(state, values) if value is not UNSET}
        for name, (initial_value, (select, _)) in extrema.items():
            updates[name] = select(initial_value, updates.get(name, initial_value))
        for name, total in totals.items():
            addend, amount = split_amount(amount)
            updates[name] = total + addend
        return signal, updates

    if (
        not state
        and not plan.has_jump
        and not reducer.roll_mask
        and type(stream) in (DiceStream, ComparedStream)
    ):
        # Each die then adds a fixed amount, and faces with equal amounts merge.
        amounts = runtime.map_stream(stream, runtime.get_interned(_AmountFunction, reducer))
        amount_reducer = reducers.SumReducer if len(totals) == 1 else reducers.AmountReducer
        return runtime.reduce_stream(
            amounts, amount_reducer, finish=lambda amount: decode_result(((None,), amount))
        )
    return Pending(runtime.get_interned(reducers.FoldQuery, stream, reducer, ()), decode_result)


def list_loop_streams(runtime: Runtime, loop: ir.Loop, variables: Variables) -> list[Stream]:
    """Return the streams that the body of `loop` could query."""
    plan = get_loop_plan(runtime, loop)
    return [
        stream
        for name in plan.read_names + plan.carried_names
        for stream in list_streams(variables.get(name))
    ]
