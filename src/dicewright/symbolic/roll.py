"""A symbolic roll of identical dice, whose states are split only as far as its queries require."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..core.budget import Budget
from ..core.distribution.weights import Distribution
from .constraints import ABOVE, LIVE, Constraint, FaceTable, MarginalizedError, Ranks, Refinement, Scores
from .state import STATE_BITS, Outcomes, StateWeights, SymbolicValue, create_roll_mask
from .work import WorkCounter

type QueryKey = tuple[Scores, Ranks]  # exactly one of the two is empty
# The constraint; then the answers of the hoisted queries, followed by any stored (subject, answer) pairs.
type RollState = tuple[Constraint, tuple[Any, ...]]
type Successors = Iterable[tuple[Any, RollState, int]]  # (answer, next state, factor for the weight)
type Transitions = list[
    tuple[Any, list[tuple[int, int]]]
]  # each answer, with its (state increment, factor) pairs
type TransitionCache = dict[int, Transitions]  # by state
type Marginalization = Callable[..., tuple[Constraint, int]]

_DEAD_STATE: RollState = (), ()
_NEW_TRANSITION_WORK = 10  # following a cached transition costs 1
_BITS_PER_WORK_UNIT = 4000  # of a weight that is multiplied and added


class QueryOrderError(Exception):
    """`query` needs a marginalized group. Execution must restart with it hoisted: evaluated first and stored."""

    def __init__(self, query: RollQuery) -> None:
        self.query = query


class RollQuery(SymbolicValue):
    """The sum of the scores of a roll's dice, or a linear combination of its ranks."""

    __slots__ = ("is_expensive", "ranks", "roll", "scores", "transition_caches")

    def __init__(self, roll: SymbolicRoll, scores: Scores, ranks: Ranks) -> None:
        self.roll = roll
        self.roll_mask = roll.roll_mask
        self.scores = scores
        self.ranks = ranks
        # The constraint that such an answer implies is nearly the whole roll.
        self.is_expensive = roll.dice_count > 2 and (len(scores) > 4 or len(ranks) > 2)
        self.transition_caches: tuple[TransitionCache, ...] = {}, {}  # indexed by is_last


class SymbolicRoll:
    """`dice_count` dice of `distribution`, stored at position `index` of a joint state.

    With `allow_pruning`, an expensive query is answered by algebra and the whole roll is then marginalized.
    """

    def __init__(
        self,
        distribution: Distribution,
        dice_count: int,
        index: int,
        work: WorkCounter,
        hoisted_keys: list[QueryKey],
        allow_pruning: bool,
    ) -> None:
        self.faces = FaceTable(distribution, work)
        self.dice_count = dice_count
        self.index = index
        self.roll_mask = create_roll_mask(index)
        self._work = work
        self._allow_pruning = allow_pruning
        self._shift = index * STATE_BITS
        self._states = [_DEAD_STATE]
        self._state_numbers = {_DEAD_STATE: 0}
        self._queries: dict[QueryKey, RollQuery] = {}
        self._transition_caches: dict[object, TransitionCache] = {}
        self._hoisted_queries = [self.get_query(*key) for key in hoisted_keys]
        self._hoisted_queries.sort(key=lambda query: query.is_expensive)

    def get_query(self, scores: Scores = (), ranks: Ranks = ()) -> RollQuery:
        """Return the interned query for `scores` or `ranks`."""
        query = self._queries.get((scores, ranks))
        if query is None:
            query = self._queries[scores, ranks] = RollQuery(self, scores, ranks)
            self._work.transition_count += len(scores) >> 2
        return query

    def add_to_states(self, weights: StateWeights) -> StateWeights:
        """Return `weights` with this roll added to each joint state, and its hoisted queries answered."""
        initial_state = self._intern_state((((LIVE, self.faces.full_mask, self.dice_count),), ()))
        weights = {state + initial_state: weight for state, weight in weights.items()}
        for query in self._hoisted_queries:

            def list_successors(state: RollState, query: RollQuery = query) -> Successors:
                is_last = query.is_expensive and query is self._hoisted_queries[-1]
                for answer, constraint, factor in self._refine(state[0], query, is_last):
                    yield None, (constraint, (*state[1], answer)), factor

            weights = self._apply_transitions(weights, {}, list_successors)[None]
        return weights

    def branch_on_query(self, weights: StateWeights, query: RollQuery, is_last: bool) -> Outcomes:
        """Split `weights` by the answer to `query`. If `is_last`, the roll is dead afterwards."""

        def list_successors(state: RollState) -> Successors:
            constraint, facts = state
            assert constraint, "a dead roll is never queried"
            if query in self._hoisted_queries:
                refinements: Iterable[Refinement] = [
                    (facts[self._hoisted_queries.index(query)], constraint, 1)
                ]
            else:
                is_marginalized = is_last or (self._allow_pruning and query.is_expensive)
                refinements = self._refine(constraint, query, is_marginalized)
            if is_last:
                return [
                    (answer, _DEAD_STATE, factor * self.faces.compute_multiplicity(refined))
                    for answer, refined, factor in refinements
                ]
            return ((answer, (refined, facts), factor) for answer, refined, factor in refinements)

        try:
            return self._apply_transitions(weights, query.transition_caches[is_last], list_successors)
        except MarginalizedError:
            raise QueryOrderError(query) from None

    def _refine(
        self, constraint: Constraint, query: RollQuery, is_marginalized: bool
    ) -> Iterable[Refinement]:
        if is_marginalized and self.dice_count > 1:
            with Budget(exact=True):
                if query.scores:
                    answer_weights = self.faces.compute_score_weights(constraint, query.scores)
                else:
                    answer_weights = self.faces.compute_rank_weights(constraint, query.ranks)
            block = ((ABOVE, self.faces.full_mask, self.dice_count),)
            return [(answer, block, weight) for answer, weight in answer_weights.items()]
        if query.scores:
            self._work.add_work(len(query.scores) * len(constraint) >> 2)
            return self.faces.refine_by_scores(constraint, query.scores)
        return self._refine_by_ranks((0, constraint, 1), query.ranks)

    def _refine_by_ranks(self, previous: Refinement, ranks: Ranks) -> Iterator[Refinement]:
        (rank, coefficient), (known_sum, constraint, previous_factor) = ranks[0], previous
        for face, refined, factor in self.faces.refine_by_rank(constraint, rank):
            refinement = known_sum + face * coefficient, refined, previous_factor * factor
            yield from self._refine_by_ranks(refinement, ranks[1:]) if len(ranks) > 1 else (refinement,)

    def remove_from_states(self, weights: StateWeights) -> StateWeights:
        """Return `weights` with this roll summed out."""
        return self._update_states(
            weights, None, lambda state: [(None, _DEAD_STATE, self.faces.compute_multiplicity(state[0]))]
        )[None]

    def marginalize_groups(
        self, weights: StateWeights, method: Marginalization, *arguments: object
    ) -> StateWeights:
        """Apply `method(constraint, *arguments)`, a marginalization of `self.faces`, to each state."""

        def list_successors(state: RollState) -> Successors:
            constraint, factor = method(state[0], *arguments) if state[0] else ((), 1)
            return [(None, (constraint, state[1]), factor)]

        return self._update_states(weights, (method, arguments), list_successors)[None]

    def store_answer(self, weights: StateWeights, subject: object, answer: int) -> StateWeights:
        """Record in each state an `answer` that its constraint no longer implies."""

        def list_successors(state: RollState) -> Successors:
            constraint, facts = state
            return [(None, (constraint, (*facts, (subject, answer)) if constraint else facts), 1)]

        return self._update_states(weights, ("store", subject, answer), list_successors)[None]

    def load_answer(self, weights: StateWeights, subject: object) -> Outcomes:
        """Split `weights` by the answer stored for `subject`, which is None where there is none."""

        def list_successors(state: RollState) -> Successors:
            return [(dict(state[1][len(self._hoisted_queries) :]).get(subject), state, 1)]

        return self._update_states(weights, ("load", subject), list_successors)

    def _update_states(
        self, weights: StateWeights, cache_key: object, list_successors: Callable[[RollState], Successors]
    ) -> Outcomes:
        return self._apply_transitions(
            weights, self._transition_caches.setdefault(cache_key, {}), list_successors
        )

    def _apply_transitions(
        self,
        weights: StateWeights,
        cache: TransitionCache,
        list_successors: Callable[[RollState], Successors],
    ) -> Outcomes:
        outcomes: Outcomes = {}
        roll_mask, followed_count, weight = self.roll_mask, 4, 0
        for state, weight in weights.items():
            transitions = cache.get(state & roll_mask)
            if transitions is None:
                transitions = cache[state & roll_mask] = self._list_transitions(
                    state & roll_mask, list_successors
                )
            for answer, steps in transitions:
                if (target := outcomes.get(answer)) is None:
                    target = outcomes[answer] = {}
                for increment, factor in steps:
                    if (next_state := state + increment) in target:
                        target[next_state] += weight * factor
                    else:
                        target[next_state] = weight * factor
                followed_count += len(steps)
            if followed_count > 2000:
                self._work.add_work(followed_count * (1 + weight.bit_length() // _BITS_PER_WORK_UNIT))
                followed_count = 0
        self._work.add_work(followed_count * (1 + weight.bit_length() // _BITS_PER_WORK_UNIT))
        return outcomes

    def _list_transitions(
        self, state_number: int, list_successors: Callable[[RollState], Successors]
    ) -> Transitions:
        transitions: dict[Any, list[tuple[int, int]]] = {}
        work = self._work
        work.add_work(2 * _NEW_TRANSITION_WORK)
        for answer, state, factor in list_successors(self._states[state_number >> self._shift]):
            transitions.setdefault(answer, []).append((self._intern_state(state) - state_number, factor))
            work.transition_count += 1
            work.add_work(_NEW_TRANSITION_WORK)
        return list(transitions.items())

    def _intern_state(self, state: RollState) -> int:
        state_number = self._state_numbers.get(state)
        if state_number is None:
            state_number = self._state_numbers[state] = len(self._states) << self._shift
            self._states.append(state)
        return state_number
