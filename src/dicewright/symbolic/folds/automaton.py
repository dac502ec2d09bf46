"""A fold query as a finite automaton over (face, counts), whose steps are memoized."""

from collections.abc import Hashable
from typing import Any

from ..merge_keys import Interner
from .context import Counts, Failure, Query, QueryContext
from .reducers import FoldQuery
from .streams import EXHAUSTED, Runs, create_ordered_transducer

type NumberedRuns = tuple[tuple[int, int], ...]  # (number of the item, repeat count)
type Reduction = tuple[int, int]  # the number of the reducer's next state, and an amount

_FINISHED = -1  # the number of a transducer state after which nothing matters


class Automaton:
    """A query's state machine for one sweep, with memoized steps.

    A state is a pair of numbers: of the transducer's state, and of the reducer's (value, is_final).
    """

    def __init__(self, query: FoldQuery, descending: bool, context: QueryContext) -> None:
        stream, self._reducer, self._query, self._context = query.stream, query.reducer, query, context
        is_buffered = query.is_ordered and stream.is_descending not in (descending, None)
        self._depends_on_runs_only = stream.is_stateless and not is_buffered and not query.reducer.roll_mask
        if is_buffered:
            self._transducer = create_ordered_transducer(stream, descending)
        else:
            self._transducer = stream.create_transducer(descending)
        self._transducer_states, self._reducer_states, self._items = Interner(), Interner(), Interner()
        self._transducer_states.get_number(self._transducer.initial_state)
        self._reducer_states.get_number((self._reducer.initial_value, 0))
        self._reductions: dict[tuple[int, int], list[Reduction]] = {}
        # The reductions that read counts of the current face: by the queries that they made, and their answers.
        self._local_reductions: dict[tuple[int, int], dict[tuple[Query, ...], dict[Any, Reduction]]] = {}
        self._emissions: dict[tuple[int, Counts], tuple[int, NumberedRuns]] = {}
        self._final_states: set[int] = set()
        self._face = 0

    def start_face(self, face: int) -> None:
        self._face = face
        self._local_reductions = {}
        if self._query.stream.reads_face:
            self._emissions = {}

    def get_input_key(self, counts: Counts) -> Hashable:
        """Return a key that is equal for two `counts` only if they advance every state alike."""
        return (
            (self._emissions.get((0, counts)) or self._emit_runs(0, counts))
            if self._depends_on_runs_only
            else counts
        )

    def advance(self, state: tuple[int, int], counts: Counts) -> tuple[tuple[int, int], int]:
        """Return the state after the current face, and the amount to add."""
        transducer_number, reducer_number = state
        if transducer_number == _FINISHED:
            return state, 0
        transducer_number, runs = self._emissions.get((transducer_number, counts)) or self._emit_runs(
            transducer_number, counts
        )
        if not runs:
            return (transducer_number, reducer_number), 0
        reducer_number, amount = self._reduce_runs(reducer_number, runs)
        return (
            _FINISHED if reducer_number in self._final_states else transducer_number,
            reducer_number,
        ), amount

    def _emit_runs(self, number: int, counts: Counts) -> tuple[int, NumberedRuns]:
        context = self._context
        context.answers = self._query.known_answers
        step = context.call_guarded(
            self._transducer.advance, self._transducer_states.values[number], self._face, counts
        )
        state, runs = (EXHAUSTED, ((step, 1),)) if type(step) is Failure else step
        context.work.add_work(24 + 6 * len(runs))
        next_number = _FINISHED if state is EXHAUSTED else self._transducer_states.get_number(state)
        emission = self._emissions[number, counts] = next_number, self._number_runs(runs)
        return emission

    @staticmethod
    def is_finished(state: tuple[int, int]) -> bool:
        return state[0] == _FINISHED

    def finish(self, state: tuple[int, int]) -> tuple[Any, int]:
        """Return the reducer's last value, or a Failure, and the amount still to add."""
        transducer_number, reducer_number = state
        amount = 0
        if transducer_number != _FINISHED:
            self._context.answers = self._query.known_answers
            runs = self._context.call_guarded(
                self._transducer.finish, self._transducer_states.values[transducer_number]
            )
            numbered_runs = self._number_runs(((runs, 1),) if type(runs) is Failure else runs)
            reducer_number, amount = self._reduce_runs(reducer_number, numbered_runs)
        return self._reducer_states.values[reducer_number][0], amount

    def _number_runs(self, runs: Runs) -> NumberedRuns:
        return tuple([(self._items.get_number(item), count) for item, count in runs])

    def _reduce_runs(self, number: int, runs: NumberedRuns) -> tuple[int, int]:
        total = 0
        for item_number, count in runs:
            # The state and the amount after 0, 1, 2, ... copies of the item.
            chain = self._reductions.get((number, item_number))
            if chain is None or len(chain) <= count:
                chain = self._extend_chain(number, item_number, count)
            number, amount = chain[count]
            total += amount
            if number in self._final_states:
                break
        return number, total

    def _extend_chain(self, first_number: int, item_number: int, count: int) -> list[Reduction]:
        chain = self._reductions.setdefault((first_number, item_number), [(first_number, 0)])
        while len(chain) <= count:
            number, total = chain[-1]
            if number in self._final_states:
                step = (number, 0)
            elif len(self._reductions.get((number, item_number), ())) > 1:
                step = self._reductions[number, item_number][1]
            else:
                step, is_local = self._compute_reduction(number, item_number)
                if is_local:
                    chain = chain.copy()  # this step holds only for the current counts
                elif number != first_number:
                    self._reductions[number, item_number] = [(number, 0), step]
            chain.append((step[0], total + step[1]))
        return chain

    def _compute_reduction(self, number: int, item_number: int) -> tuple[Reduction, bool]:
        """Return the step for one item, and whether it depends on the counts of the current face."""
        key, local_queries = (number, item_number), self._context.local_queries
        if key in self._local_reductions:
            for queries, steps in self._local_reductions[key].items():
                if step := steps.get(self._answer_locally(queries)):
                    return step, True
        local_queries.clear()
        step = self._reduce_item(number, self._items.values[item_number])
        if queries := tuple(local_queries):
            steps = self._local_reductions.setdefault(key, {}).setdefault(queries, {})
            steps[self._answer_locally(queries)] = step
        return step, bool(queries)

    def _answer_locally(self, queries: tuple[Query, ...]) -> tuple[Any, ...]:
        self._context.work.add_work(6 * len(queries))
        return tuple([query.compute_local_answer(self._context.counts) for query in queries])

    def _reduce_item(self, number: int, item: Any) -> Reduction:
        value = self._reducer_states.values[number][0]
        self._context.answers = self._query.known_answers
        self._context.work.add_work(16 + (len(value) if type(value) is tuple else 0))
        step: Any = (
            item
            if type(item) is Failure
            else self._context.call_guarded(self._reducer.reduce_item, value, item)
        )
        value, is_final, amount = (step, True, 0) if type(step) is Failure else step
        number = self._reducer_states.get_number((value, int(is_final)))
        if is_final:
            self._final_states.add(number)
        return number, amount
