"""Discovers the states of a chain by calling the user's step function, and solves the chain."""

from bisect import bisect_right
from fractions import Fraction
from functools import cached_property, partial
from itertools import cycle
from math import inf, lcm
from sys import getsizeof
from typing import Any

from .. import limits
from ..core import markov
from ..core.budget import get_current_budget
from ..core.distribution import statistics
from ..core.distribution.support import KNOWN_BOUNDS, KNOWN_MAX, UNKNOWN_SUPPORT, Support
from ..core.distribution.weights import Distribution, Outcome
from ..core.errors import DiceError, LimitError, truncate_repr
from ..core.ops import pushforward
from ..core.ops.enumeration import get_pruning_bits
from ..core.ops.piecewise import Predicate
from ..core.ops.pushforward import OutcomeFunction, OutcomeWeights

_STATE_COUNT_HINT = "Does `until` hold wherever it should stop? Keep in the state only what matters."
_BYTES_PER_STATE = 256  # a larger state counts as several
_GROWTH_FACTOR = 4
_SAMPLED_ROLL_COUNT = 10_000  # which a random run uses again and again
_STEPS_PER_CHECK = 8
_PROPAGATION_COST_PER_STATE = 32  # transitions to follow, for each state that the search may find
_CONVERGENCE_THRESHOLD = 0.999  # the probability of having ended, above which propagation is continued
_PRUNING_GUARD_BITS = 24  # many states are dropped, each just under the threshold


class StateSpace:
    """The states that can be reached from `start`, and the transitions between them.

    A breadth-first search lists them. If it does not finish soon, the weight is also propagated from `start`,
    dropping negligible states. That result is used if it needs only a fraction of the states found.
    """

    def __init__(
        self,
        step: OutcomeFunction,
        start: Any,
        roll: Distribution | None,
        until: Predicate,
        max_steps: int | None,
    ) -> None:
        self._step, self._roll, self._until, self._max_steps = step, roll, until, max_steps
        self._roll_weights = [roll.get_complete_weights()] if roll and not roll.is_unbounded else None
        self.states: list[Outcome] = []
        self.is_rounded = bool(roll and roll.support)  # whether more bits would change the result
        self._is_complete = True  # whether `states` has every state that can be reached
        self._indices: dict[Outcome, int] = {}
        self._transitions: dict[int, markov.Transitions | None] = {}
        self._searched_count = self._size = self._transition_count = 0
        self._start = self._index_distribution(pushforward.coerce_distribution(start))
        self._trajectory: markov.Trajectory | None = None
        if max_steps is None:
            self._trajectory = self._search_or_propagate()
        else:
            for _ in range(max_steps):
                if not self._search_states(len(self.states)):
                    break
            self._trajectory = self._propagate_weights()

    def _index_weights(self, weights: OutcomeWeights, total: int) -> markov.Transitions:
        successors = {}
        for state, weight in weights.items():
            if (index := self._indices.get(state)) is None:
                index = self._indices[state] = len(self.states)
                self.states.append(state)
            successors[index] = weight
        self._transition_count += len(successors)
        return successors, total

    def _index_distribution(self, distribution: Distribution) -> markov.Transitions:
        if distribution.support is not None:
            self.is_rounded = True
            self._is_complete &= not distribution.is_unbounded
        return self._index_weights(distribution.get_complete_weights(), distribution.total)

    def _get_transitions(self, index: int) -> markov.Transitions | None:
        if index not in self._transitions:
            self._transitions[index] = self._compute_transitions(self.states[index])
            _check_state_count(len(self.states), self.states[-1])
        return self._transitions[index]

    def _compute_transitions(self, state: Outcome) -> markov.Transitions | None:
        if (byte_count := getsizeof(state)) > limits.MAX_CHAIN_STATE_BYTES:
            raise LimitError(
                f"A state has grown to more than {limits.MAX_CHAIN_STATE_BYTES >> 20} MB.", _STATE_COUNT_HINT
            )
        self._size += 1 + byte_count // _BYTES_PER_STATE
        if self._until(state):
            return None
        get_current_budget().check()
        if self._roll is None:
            return self._index_distribution(pushforward.coerce_distribution(self._step(state)))
        if self._roll_weights is None:
            return self._index_distribution(pushforward.map_outcomes(partial(self._step, state), self._roll))
        results = pushforward.accumulate_results(self._step, [{state: 1}, *self._roll_weights])
        if pushforward.are_plain_outcomes(results):
            return self._index_weights(results, self._roll.total)
        return self._index_distribution(pushforward.resolve_results(results, self._roll.total))

    def _search_states(self, stop_index: float, max_size: float = inf) -> bool:
        """Expand the states before `stop_index`, up to `max_size`. Return whether unexpanded ones remain."""
        while self._searched_count < min(stop_index, len(self.states)) and self._get_size() < max_size:
            self._get_transitions(self._searched_count)
            self._searched_count += 1
        return self._searched_count < len(self.states)

    def _get_size(self) -> int:
        """Return the cost of the search so far. Transitions count where no exact result is at stake."""
        return self._size + (0 if self._is_complete else self._transition_count // 16)

    def _check_random_run(self) -> None:
        """Raise LimitError if one random run of the chain finds too many states before it ends or repeats itself.

        This changes no result. It refuses a chain that never ends several times sooner than the search does.
        """
        from random import Random

        random, budget = Random(0), get_current_budget()

        def sample_outcome(distribution: Distribution) -> Outcome:
            outcomes, cumulative_weights = distribution.get_cumulative_weights()
            return outcomes[bisect_right(cumulative_weights, random.randrange(cumulative_weights[-1])) - 1]

        rolls = [(sample_outcome(self._roll),) if self._roll else () for _ in range(_SAMPLED_ROLL_COUNT)]
        state, seen_states = self.states[0], set[Outcome]()
        for step_count, roll in enumerate(cycle(rolls)):
            if not step_count % _STEPS_PER_CHECK:
                if step_count > 2 * len(seen_states) or getsizeof(state) > _BYTES_PER_STATE:
                    return
                budget.check()
                _check_state_count(len(seen_states), state)
            if self._until(state):
                return
            state = pushforward.resolve_value(self._step(state, *roll))
            if type(state) is Distribution:
                if not state.size:
                    return
                seen_states.update(state.weights)
                state = sample_outcome(state)
            seen_states.add(state)

    def _search_or_propagate(self) -> markov.Trajectory | None:
        """Find all the states and return None, or return the trajectory without the negligible states."""
        visited_indices: set[int] = set()

        def visit_state(index: int) -> markov.Transitions | None:
            visited_indices.add(index)
            return self._get_transitions(index)

        pruning_bits = get_pruning_bits() + _PRUNING_GUARD_BITS
        pending_steps = markov.propagate_weights(visit_state, self._start, None, pruning_bits=pruning_bits)
        steps: list[markov.Step] = []
        max_size, cost, is_converging = limits.EXACT_OUTCOME_THRESHOLD, 0, True
        if self._search_states(inf, max_size) and all(self._transitions.values()):
            self._check_random_run()
        # With too large a loop, only propagation can answer, so it is given the cost of the whole search at once.
        is_unsolvable = self._search_states(inf, max_size) and self._has_unsolvable_loop()
        while self._search_states(inf, max_size):
            search_cost = self._transition_count * (_GROWTH_FACTOR**2 if is_unsolvable and not steps else 1)
            max_cost = max(search_cost, _PROPAGATION_COST_PER_STATE * max_size * is_converging)
            max_size *= _GROWTH_FACTOR
            for step in pending_steps:
                steps.append(step)
                if (cost := cost + step.transition_count + 10) > max_cost:
                    break
            else:
                if not self._search_states(_GROWTH_FACTOR * len(visited_indices), max_size):
                    return None
                self._is_complete = False
                return markov.collect_trajectory(steps)
            end_probability = sum(sum(step.end_weights.values()) for step in steps) / steps[0].total
            is_converging = end_probability > _CONVERGENCE_THRESHOLD
            if is_unsolvable and not is_converging:
                raise LimitError(
                    f"More than {limits.MAX_STRONG_COMPONENT_SIZE:,} states can all lead to one another, and after "
                    f"{len(steps):,} steps the chance that the chain has not ended is still {1 - end_probability:.1%}.",
                    "Make `until` hold at a bound on each side, or limit the steps with `most`.",
                )
        return None

    def _has_unsolvable_loop(self) -> bool:
        """Return whether the states found so far include a strong component that is beyond the limit."""
        components = markov.find_strong_components(list(map(self._transitions.get, range(len(self.states)))))
        return max(map(len, components), default=0) > limits.MAX_STRONG_COMPONENT_SIZE

    def _propagate_weights(self) -> markov.Trajectory:
        common_total = lcm(*{transitions[1] for transitions in self._graph if transitions})
        return markov.collect_trajectory(
            markov.propagate_weights(
                self._graph.__getitem__, self._start, common_total, max_steps=self._max_steps
            )
        )

    @cached_property
    def _graph(self) -> markov.Graph:
        return list(map(self._transitions.get, range(len(self.states))))

    @cached_property
    def _components(self) -> list[list[int]]:
        components = markov.find_strong_components(self._graph)
        for component in components:
            members = set(component)
            if all(members.issuperset(self._graph[index][0]) for index in component):  # type: ignore[index]
                raise DiceError(
                    f"From {truncate_repr(self.states[component[0]])} this would go on for ever.",
                    "Make `until` hold there, or limit the steps with `most`.",
                )
        return components

    @cached_property
    def _absorption(self) -> markov.Absorption:
        return markov.solve_absorption(self._graph, self._components, self._start)

    def compute_end(self) -> Distribution:
        """Return the distribution of the final state."""
        end_weights, _, total = self._trajectory or self._absorption
        self.is_rounded |= sum(end_weights.values()) < total
        weights = {self.states[index]: weight for index, weight in end_weights.items()}
        return Distribution.from_weights(weights, total, None if self._is_complete else UNKNOWN_SUPPORT)

    def compute_steps(self) -> Distribution:
        """Return the distribution of the number of steps."""
        if self._trajectory:
            has_cycle = False
        else:
            get_current_budget().check_allocation(self._absorption.step_sum // self._absorption.total, 0)
            has_cycle = any(
                len(component) > 1 or component[0] in self._graph[component[0]][0]  # type: ignore[index]
                for component in self._components
            )
        if has_cycle:
            step_weights, total = markov.compute_step_weights(self._graph, self._start)
        elif self._trajectory or self.is_rounded:
            _, step_weights, total = self._trajectory or self._propagate_weights()
        else:
            step_weights, total = markov.compute_acyclic_steps(self._graph, self._components, self._start)
        support = None
        if not self._is_complete:
            start_weights, start_total = self._start
            has_first_step = sum(start_weights.values()) == start_total and all(
                map(self._transitions.get, start_weights)
            )
            support = Support.from_bounds(int(has_first_step), self._max_steps or inf, KNOWN_MAX * has_cycle)
        elif has_cycle:
            support = Support.from_bounds(min(step_weights, default=0), inf, KNOWN_BOUNDS)
        return Distribution.from_weights(step_weights, total, support)

    def compute_mean_steps(self) -> Fraction:
        if self._trajectory:
            return statistics.compute_mean(self.compute_steps())
        return markov.compute_mean_steps(self._graph, self._components, self._absorption)


def _check_state_count(state_count: int, last_state: Outcome) -> None:
    if state_count > limits.MAX_CHAIN_STATES:
        raise LimitError(
            f"There are more than {limits.MAX_CHAIN_STATES:,} states, such as {truncate_repr(last_state)}.",
            _STATE_COUNT_HINT,
        )
