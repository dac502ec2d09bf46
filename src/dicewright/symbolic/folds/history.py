"""A model of any pools and hands, in which a state is the list of the queries answered so far.

A new query is answered from the joint distribution of it and of the earlier queries on the same channels.
"""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from ...core.pools.multisets import MultisetExpression, create_joint_source, group_by_deal
from ..executor import SKIPPED
from ..merge_keys import create_merge_key
from ..state import STATE_BITS, Outcomes, StateWeights, create_roll_mask
from .closed_forms import compute_closed_form
from .context import QueryContext
from .reducers import CollectReducer, FoldQuery
from .streams import DiceStream, SlicedStream
from .sweep import compute_joint_weights

type Fact = tuple[FoldQuery, int]  # a query, and the number of its result
type Transitions = tuple[
    int, list[tuple[int, int, int]]
]  # a denominator; (result, state increment, numerator)


class Component(NamedTuple):
    """The `facts` known about the channels in `channel_mask`, which are independent of all others."""

    channel_mask: int
    facts: frozenset[Fact]
    weight: int  # of the rolls of those channels that satisfy the facts


class RollHistory:
    """All multisets of a call, as one component of the joint state. It adds itself to `context.queries`."""

    def __init__(self, expressions: Sequence[MultisetExpression], context: QueryContext) -> None:
        queries = context.queries
        self.roll_mask = create_roll_mask(len(queries.components))
        self._shift = len(queries.components) * STATE_BITS
        self._expressions, self._context = expressions, context
        self._states: list[frozenset[Component]] = [frozenset()]
        self._state_numbers: dict[frozenset[Component], int] = {}
        self._transitions: dict[tuple[FoldQuery, int, bool], Transitions] = {}
        self._tables: dict[tuple[FoldQuery, ...], dict[tuple[int, ...], dict[int, int]]] = {}
        components = frozenset(
            Component(
                sum(1 << channel for channel in channels),
                frozenset(),
                create_joint_source([expressions[channel] for channel in channels]).total,
            )
            for channels in group_by_deal(expressions)
        )
        initial_state, total = (
            self._intern_state(components),
            prod(component.weight for component in components),
        )
        queries.components.append(self)
        queries.initial_weights = {
            state + initial_state: weight * total for state, weight in queries.initial_weights.items()
        }

    def remove_from_states(self, weights: StateWeights) -> StateWeights:
        remaining_weights: StateWeights = {}
        for state, weight in weights.items():
            state &= ~self.roll_mask
            remaining_weights[state] = remaining_weights.get(state, 0) + weight
        return remaining_weights

    def branch_on_query(self, weights: StateWeights, query: FoldQuery, is_last: bool) -> Outcomes:
        """Split `weights` by the number of the result of `query`. If `is_last`, the rolls are dead afterwards."""
        outcomes: Outcomes = {}
        for state, weight in weights.items():
            key = query, state & self.roll_mask, is_last
            if key not in self._transitions:
                self._transitions[key] = self._list_transitions(*key)
            denominator, transitions = self._transitions[key]
            self._context.work.add_work(4 + len(transitions))
            weight //= denominator or 1  # a rounded source may give a possible roll the weight 0
            for result, increment, numerator in transitions:
                target = outcomes.setdefault(result, {})
                target[state + increment] = target.get(state + increment, 0) + weight * numerator
        return outcomes

    def _list_transitions(self, query: FoldQuery, state_number: int, is_last: bool) -> Transitions:
        components = self._states[state_number >> self._shift]
        assert components, "a dead roll is never queried"
        related = [component for component in components if component.channel_mask & query.channel_mask]
        channel_mask = sum(component.channel_mask for component in related)
        facts = frozenset[Fact]().union(*[component.facts for component in related])
        old_weight = prod([component.weight for component in related])
        known_results = [result for known_query, result in facts if known_query is query]
        row = {known_results[0]: old_weight} if known_results else self._get_row(facts, query, channel_mask)
        self._context.work.add_work(20 + 12 * len(row))
        if is_last or list(row.values()) == [old_weight]:
            increment = -state_number if is_last else 0
            return old_weight, [(result, increment, weight) for result, weight in row.items()]
        unrelated = components.difference(related)
        transitions = []
        for result, weight in row.items():
            component = Component(channel_mask, facts | {(query, result)}, weight)
            transitions.append((result, self._intern_state(unrelated | {component}) - state_number, weight))
        return old_weight, transitions

    def _get_row(self, facts: frozenset[Fact], query: FoldQuery, channel_mask: int) -> dict[int, int]:
        """Return the weight of the rolls that satisfy `facts`, for each result of `query`."""
        conditions = sorted(map(self._coarsen_fact, facts), key=lambda fact: fact[0].serial_number)
        queries = *[known_query for known_query, _ in conditions], query
        if queries not in self._tables:
            expressions = [
                each if channel_mask >> channel & 1 else None
                for channel, each in enumerate(self._expressions)
            ]
            table: dict[tuple[int, ...], dict[int, int]] = {}
            weights = None if conditions else compute_closed_form(query, expressions, self._context.faces)
            for results, weight in (
                weights or compute_joint_weights(queries, expressions, self._context)
            ).items():
                table.setdefault(results[:-1], {})[results[-1]] = weight
            self._tables[queries] = table
        return self._tables[queries].get(tuple([result for _, result in conditions]), {})

    def _coarsen_fact(self, fact: Fact) -> Fact:
        """Restate "the die at this rank shows X" as a query that distinguishes only X from other faces."""
        (query, result), get_interned = fact, self._context.get_interned
        stream, items = query.stream, query.results.values[result]
        if (
            type(query.reducer) is not CollectReducer
            or type(stream) is not SlicedStream
            or stream.max_length != 1
        ):
            return fact
        if type(dice := stream.source) is not DiceStream or dice.may_fail or not items:
            return fact
        coarse_query = get_interned(_create_indicator_query, query, items[0], self._context)
        return coarse_query, coarse_query.results.get_number((1,))

    def _intern_state(self, components: frozenset[Component]) -> int:
        if components not in self._state_numbers:
            self._context.work.transition_count += 1
            self._context.work.add_work(4)
            self._state_numbers[components] = len(self._states) << self._shift
            self._states.append(components)
        return self._state_numbers[components]


def _create_indicator_query(query: FoldQuery, item: object, context: QueryContext) -> FoldQuery:
    window = query.stream
    assert isinstance(window, SlicedStream) and isinstance(window.source, DiceStream)
    dice = window.source
    key = create_merge_key(item)
    indicators = tuple(
        [each if each is SKIPPED else int(create_merge_key(each) == key) for each in dice.items]
    )
    stream = SlicedStream(dice.replace_items(indicators, context), window.start, window.stop)
    return FoldQuery(stream, query.reducer, ())
