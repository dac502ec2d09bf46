"""Pools and hands as weighted automata over their faces, which is the form that every fold reads.

A source answers one question: in this state, how many dice or cards can show the next face, and with what weight?
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from math import comb, inf, prod
from operator import sub
from typing import Any

from ..budget import get_current_budget
from ..distribution.ordering import sort_outcomes
from ..distribution.support import UNKNOWN_SUPPORT
from ..distribution.weights import Distribution, Groups, Outcome
from ..ops.pushforward import OutcomeWeights, resolve_results

type SourceState = Any  # hashable, and opaque outside its source
type Transition = tuple[
    SourceState, tuple[int, ...], int
]  # the next state, a count for each channel, the weight

_MAX_CACHED_COPY_COUNT = 16
_ALLOCATION_CHECK_THRESHOLD = 5000  # transitions


class FoldSource(ABC):
    """The joint distribution of one or more multisets, each of which is a channel.

    The weight of a roll is the sum, over the paths with its counts, of the product of the transition weights.
    A source holds the tables of one traversal at a time.
    """

    total: int
    # Unbounded rolls are truncated. Every selection of up to this many of the highest or lowest faces still occurs.
    support_depth: float = inf

    def create_distribution(self, weights: OutcomeWeights, rank_count: float = inf) -> Distribution:
        """Return the distribution of results with these `weights`, which depend on `rank_count` ranks at one end."""
        return resolve_results(
            weights, self.total, UNKNOWN_SUPPORT if rank_count > self.support_depth else None
        )

    @abstractmethod
    def get_faces(self) -> Collection[Outcome]:
        """Return the distinct faces, in any order."""

    @abstractmethod
    def start_traversal(self, order: Sequence[Outcome], descending: bool) -> SourceState:
        """Prepare to visit `order`, which is sorted and includes every face, and return the initial state."""

    @abstractmethod
    def get_transitions(self, index: int, state: SourceState) -> list[Transition]:
        """Return the transitions from `state` on the face `order[index]`. Each leads to a complete roll."""

    @abstractmethod
    def get_remaining_weight(self, index: int, state: SourceState) -> int:
        """Return the weight of all paths from `state` over the faces after `order[index]`."""


def get_face_order(source: FoldSource, descending: bool) -> list[Outcome]:
    """Return the faces of `source` in the order of a traversal."""
    return sort_outcomes(list(source.get_faces()))[:: -1 if descending else 1]


class PoolSource(FoldSource):
    """One pool of independent dice. A state is the sorted pairs (suffix id, number of dice not yet assigned).

    A suffix is the list of faces that a die may still show. Dice with equal suffixes, such as a d8 and a d6
    below 7, become one group.
    """

    def __init__(self, groups: Groups) -> None:
        if any(distribution.is_unbounded for distribution, count in groups if count):
            self.support_depth = 0
        self.groups = [
            (distribution.get_complete_weights(), count) for distribution, count in groups if count
        ]
        for distribution, count in groups:
            get_current_budget().check_allocation(count, count * distribution.total.bit_length())
        self.total = prod([distribution.total**count for distribution, count in groups])
        self.is_exact = all(distribution.total and distribution.support is None for distribution, _ in groups)

    def get_faces(self) -> Collection[Outcome]:
        return {face for weights, _ in self.groups for face in weights}

    def start_traversal(self, order: Sequence[Outcome], descending: bool) -> SourceState:
        # A suffix is (the index of its first face, the weight of that face, the id of the next suffix).
        suffix_ids = {(-1, 0, 0): 0}
        self._suffix_weights = [0]
        state = []
        for weights, count in self.groups:
            suffix_id = 0
            for index in reversed(range(len(order))):
                if (weight := weights.get(order[index])) is not None:
                    if (index, weight, suffix_id) not in suffix_ids:
                        suffix_ids[index, weight, suffix_id] = len(suffix_ids)
                        self._suffix_weights.append(self._suffix_weights[suffix_id] + weight)
                    suffix_id = suffix_ids[index, weight, suffix_id]
            state.append((suffix_id, count))
        self._suffixes = list(suffix_ids)
        return _merge_suffix_counts(state)

    def get_transitions(self, index: int, state: SourceState) -> list[Transition]:
        if len(state) == 1:
            return self._get_group_transitions(index, *state[0])
        weights = {((), 0): 1}
        for suffix_id, die_count in state:
            group_transitions = self._get_group_transitions(index, suffix_id, die_count)
            next_weights: dict[Any, int] = {}
            for (other_groups, count), weight in weights.items():
                for group_state, (group_count,), group_weight in group_transitions:
                    key = _merge_suffix_counts(other_groups + group_state), count + group_count
                    next_weights[key] = next_weights.get(key, 0) + weight * group_weight
            weights = next_weights
            get_current_budget().check_allocation(len(weights), 0)
        return [(next_state, (count,), weight) for (next_state, count), weight in weights.items()]

    def _get_group_transitions(self, index: int, suffix_id: int, die_count: int) -> list[Transition]:
        face_index, face_weight, next_suffix_id = self._suffixes[suffix_id]
        if face_index != index:
            return [(((suffix_id, die_count),), (0,), 1)]
        if not next_suffix_id:
            return [((), (die_count,), face_weight**die_count)]
        transitions: list[Transition] = []
        weight = 1
        for count in range(die_count):
            transitions.append((((next_suffix_id, die_count - count),), (count,), weight))
            weight = weight * face_weight * (die_count - count) // (count + 1)
        transitions.append(((), (die_count,), weight))
        return transitions

    def get_remaining_weight(self, index: int, state: SourceState) -> int:
        return prod([self._suffix_weights[suffix_id] ** count for suffix_id, count in state])


def _merge_suffix_counts(pairs: Iterable[tuple[int, int]]) -> SourceState:
    counts: dict[int, int] = {}
    for suffix_id, count in pairs:
        counts[suffix_id] = counts.get(suffix_id, 0) + count
    return tuple(sorted(counts.items()))


class DealSource(FoldSource):
    """Hands of `sizes` cards from one deck, a channel for each. A state is the number that each still needs."""

    def __init__(self, cards: OutcomeWeights, sizes: Sequence[int]) -> None:
        self.cards, self.sizes = cards, tuple(sizes)
        self._draws: dict[object, list[tuple[tuple[int, ...], int, int]]] = {}  # (counts, weight, their sum)
        self.total = _count_deals(sum(cards.values()), sizes)

    def get_faces(self) -> Collection[Outcome]:
        return self.cards

    def start_traversal(self, order: Sequence[Outcome], descending: bool) -> SourceState:
        self._copy_counts = [self.cards.get(face, 0) for face in order]
        later_count = sum(self._copy_counts)
        self._later_counts = [later_count := later_count - count for count in self._copy_counts]
        return self.sizes

    def get_transitions(self, index: int, state: SourceState) -> list[Transition]:
        copy_count, later_count = self._copy_counts[index], self._later_counts[index]
        # Most states have the same ranges, and so share their draws.
        count_ranges = tuple([range(max(0, need - later_count), min(need, copy_count) + 1) for need in state])
        if (draws := self._draws.get((copy_count, count_ranges))) is None:
            draws = [((), 1, 0)]
            for count_range in count_ranges:
                draws = [
                    ((*counts, count), weight * comb(copy_count - drawn_count, count), drawn_count + count)
                    for counts, weight, drawn_count in draws
                    for count in range(count_range.start, min(count_range.stop, copy_count - drawn_count + 1))
                ]
                get_current_budget().check_allocation(len(draws), 0)
            if copy_count <= _MAX_CACHED_COPY_COUNT:
                self._draws[copy_count, count_ranges] = draws
        min_count = sum(state) - later_count
        return [
            (tuple(map(sub, state, counts)), counts, weight)
            for counts, weight, drawn_count in draws
            if drawn_count >= min_count
        ]

    def get_remaining_weight(self, index: int, state: SourceState) -> int:
        return _count_deals(self._later_counts[index], state)


def _count_deals(card_count: int, sizes: Sequence[int]) -> int:
    return prod(map(comb, accumulate(sizes, sub, initial=card_count), sizes))


class ProductSource(FoldSource):
    """Two independent sources: the channels of `first`, then those of `second`."""

    def __init__(self, first: FoldSource, second: FoldSource) -> None:
        self.first, self.second = first, second
        self.total = first.total * second.total
        self.support_depth = min(first.support_depth, second.support_depth)

    def get_faces(self) -> Collection[Outcome]:
        return {*self.first.get_faces(), *self.second.get_faces()}

    def start_traversal(self, order: Sequence[Outcome], descending: bool) -> SourceState:
        self._cached_index = -1
        return self.first.start_traversal(order, descending), self.second.start_traversal(order, descending)

    def get_transitions(self, index: int, state: SourceState) -> list[Transition]:
        if index != self._cached_index:
            self._cached_index = index
            self._caches: tuple[dict[SourceState, list[Transition]], ...] = {}, {}
        for source, cache, own_state in zip((self.first, self.second), self._caches, state):
            if own_state not in cache:
                cache[own_state] = source.get_transitions(index, own_state)
        first_transitions, second_transitions = self._caches[0][state[0]], self._caches[1][state[1]]
        if (
            transition_count := len(first_transitions) * len(second_transitions)
        ) > _ALLOCATION_CHECK_THRESHOLD:
            get_current_budget().check_allocation(transition_count, self.total.bit_length())
        return [
            ((first_state, second_state), first_counts + second_counts, first_weight * second_weight)
            for first_state, first_counts, first_weight in first_transitions
            for second_state, second_counts, second_weight in second_transitions
        ]

    def get_remaining_weight(self, index: int, state: SourceState) -> int:
        return self.first.get_remaining_weight(index, state[0]) * self.second.get_remaining_weight(
            index, state[1]
        )


class SourceWrapper(FoldSource):
    """A source that delegates to `inner`. Subclasses override what they change."""

    def __init__(self, inner: FoldSource) -> None:
        self.inner, self.total, self.support_depth = inner, inner.total, inner.support_depth

    def get_faces(self) -> Collection[Outcome]:
        return self.inner.get_faces()

    def start_traversal(self, order: Sequence[Outcome], descending: bool) -> SourceState:
        return self.inner.start_traversal(order, descending)

    def get_transitions(self, index: int, state: SourceState) -> list[Transition]:
        return self.inner.get_transitions(index, state)

    def get_remaining_weight(self, index: int, state: SourceState) -> int:
        return self.inner.get_remaining_weight(index, state)


class RegroupedSource(SourceWrapper):
    """A source whose channel n is the sum of the channels `channel_groups[n]` of `inner`."""

    def __init__(self, inner: FoldSource, channel_groups: Sequence[Sequence[int]]) -> None:
        super().__init__(inner)
        self._channel_groups = channel_groups

    def get_transitions(self, index: int, state: SourceState) -> list[Transition]:
        return [
            (
                next_state,
                tuple([sum(map(counts.__getitem__, group)) for group in self._channel_groups]),
                weight,
            )
            for next_state, counts, weight in self.inner.get_transitions(index, state)
        ]


def get_single_group(source: FoldSource) -> tuple[OutcomeWeights, int] | None:
    """Return the face weights and the size if `source` is one hand, or one pool of identical exact dice."""
    if isinstance(source, DealSource) and len(source.sizes) == 1 and source.sizes[0]:
        return source.cards, source.sizes[0]
    if isinstance(source, PoolSource) and len(source.groups) == 1 and source.is_exact:
        return source.groups[0]
    return None
