"""Fold sources that transform the counts of another: keeping by rank, dropping faces, and replacing dice.

A transformation that depends on rank is a finite-state transducer in one direction. For the other direction,
its automaton is tabulated and its transitions are reversed.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, reduce
from math import inf, lcm

from ..budget import get_current_budget
from ..distribution.weights import Outcome
from .sources import (
    FoldSource,
    ProductSource,
    RegroupedSource,
    SourceState,
    SourceWrapper,
    Transition,
    get_face_order,
)

type TransitionTable = list[
    dict[SourceState, list[Transition]]
]  # for each face, the transitions of each state

_BITS_PER_TRANSITION = 1024  # the memory of the tuples around a weight


def _merge_transitions(transitions: Iterable[Transition]) -> list[Transition]:
    """Return `transitions` with the weights added where the next state and the counts are equal."""
    weights: dict[tuple[SourceState, tuple[int, ...]], int] = {}
    for state, counts, weight in transitions:
        weights[state, counts] = weights.get((state, counts), 0) + weight
    return [(state, counts, weight) for (state, counts), weight in weights.items()]


def _tabulate_transitions(source: FoldSource, descending: bool) -> tuple[TransitionTable, set[SourceState]]:
    """Return every transition of `source` in one direction, and its final states."""
    order = get_face_order(source, descending)
    states = {source.start_traversal(order, descending)}
    table: TransitionTable = []
    transition_count, transition_bits = 0, _BITS_PER_TRANSITION + source.total.bit_length() // 4
    for index in range(len(order)):
        table.append({})
        for state in states:
            transitions = table[-1][state] = source.get_transitions(index, state)
            transition_count += len(transitions)
            get_current_budget().check_allocation(transition_count, transition_bits)
        states = {transition[0] for transitions in table[-1].values() for transition in transitions}
    return table, states


def _reverse_table(table: TransitionTable, final_states: Collection[SourceState]) -> TransitionTable:
    """Return the reversed paths of `table` that end in `final_states`. They start from the state None."""
    reversed_table: TransitionTable = []
    for layer in reversed(table):
        reversed_layer: dict[SourceState, list[Transition]] = {}
        for state, transitions in layer.items():
            for next_state, counts, weight in transitions:
                if next_state in final_states:
                    key = next_state if reversed_table else None
                    reversed_layer.setdefault(key, []).append((state, counts, weight))
        reversed_table.append(reversed_layer)
        final_states = {
            transition[0] for transitions in reversed_layer.values() for transition in transitions
        }
        get_current_budget().check()
    return reversed_table


class _TabulatedSource(SourceWrapper):
    """The paths of `table` that end in `final_states`. The table is that of `inner` in the direction `descending`."""

    def __init__(
        self,
        inner: FoldSource,
        descending: bool,
        table: TransitionTable,
        final_states: Collection[SourceState],
    ) -> None:
        super().__init__(inner)
        self._descending, self._reversed_table = descending, _reverse_table(table, final_states)
        self._initial_states = table[0].keys()
        self._zero_counts = (0,) * len(next(iter(table[0].values()))[0][1])

    def start_traversal(self, order: Sequence[Outcome], descending: bool) -> SourceState:
        table = self._reversed_table
        if descending == self._descending:
            table = _reverse_table(table, self._initial_states)
        layers = dict(zip(get_face_order(self.inner, descending), table))
        self._layers = [layers.get(face) for face in order]
        remaining_weights: dict[SourceState, int] = {}  # empty after the last face, where each is 1
        self._remaining_weights = [remaining_weights] * len(order)
        for index in reversed(range(len(order))):
            self._remaining_weights[index] = remaining_weights
            if layer := self._layers[index]:
                remaining_weights = {
                    state: sum(
                        [weight * remaining_weights.get(target, 1) for target, _, weight in transitions]
                    )
                    for state, transitions in layer.items()
                }
        return None

    def get_transitions(self, index: int, state: SourceState) -> list[Transition]:
        layer = self._layers[index]
        return layer[state] if layer else [(state, self._zero_counts, 1)]

    def get_remaining_weight(self, index: int, state: SourceState) -> int:
        return self._remaining_weights[index].get(state, 1)


class _RankLimitSource(SourceWrapper):
    """The first `kept_count` dice of `channels` in the order of the traversal. Earlier channels win ties.

    A state is (inner state, number still to keep), or None once nothing more can be counted.
    """

    def __init__(self, inner: FoldSource, channels: Sequence[int], kept_count: int) -> None:
        super().__init__(inner)
        self._channels, self._kept_count = channels, kept_count

    def start_traversal(self, order: Sequence[Outcome], descending: bool) -> SourceState:
        self._get_inner_weight = cache(self.inner.get_remaining_weight)
        return self.inner.start_traversal(order, descending), self._kept_count

    def get_transitions(self, index: int, state: SourceState) -> list[Transition]:
        if state is None:
            return [(None, (0,) * len(self._channels), 1)]
        transitions: list[Transition] = []
        for inner_state, counts, weight in self.inner.get_transitions(index, state[0]):
            kept_counts, limit = list(counts), state[1]
            for channel in self._channels:
                kept_counts[channel] = min(counts[channel], limit)
                limit -= kept_counts[channel]
            if limit or len(counts) > len(self._channels):
                transitions.append(((inner_state, limit), tuple(kept_counts), weight))
            else:
                transitions.append(
                    (None, tuple(kept_counts), weight * self._get_inner_weight(index, inner_state))
                )
        return _merge_transitions(transitions)

    def get_remaining_weight(self, index: int, state: SourceState) -> int:
        return 1 if state is None else self._get_inner_weight(index, state[0])


class KeptSource(SourceWrapper):
    """The `kept_count` highest or lowest dice of `channels`. Other channels are unchanged."""

    def __init__(
        self, inner: FoldSource, channels: Sequence[int], kept_count: int, keeps_highest: bool
    ) -> None:
        self._limited, self._keeps_highest = _RankLimitSource(inner, channels, kept_count), keeps_highest
        super().__init__(self._limited)
        if kept_count <= inner.support_depth:
            self.support_depth = inf

    def start_traversal(self, order: Sequence[Outcome], descending: bool) -> SourceState:
        self.inner = self._limited
        if descending != self._keeps_highest and self._limited.get_faces():
            table, final_states = _tabulate_transitions(self._limited, self._keeps_highest)
            self.inner = _TabulatedSource(self._limited, self._keeps_highest, table, final_states)
        return self.inner.start_traversal(order, descending)


class FilteredSource(SourceWrapper):
    """The source `inner` with a count of 0 in `channels` for every face that is not in `kept_faces`."""

    def __init__(self, inner: FoldSource, channels: Collection[int], kept_faces: Collection[Outcome]) -> None:
        super().__init__(inner)
        self._channels, self._kept_faces = channels, kept_faces

    def start_traversal(self, order: Sequence[Outcome], descending: bool) -> SourceState:
        self._is_kept = [face in self._kept_faces for face in order]
        return self.inner.start_traversal(order, descending)

    def get_transitions(self, index: int, state: SourceState) -> list[Transition]:
        transitions = self.inner.get_transitions(index, state)
        if self._is_kept[index]:
            return transitions
        return _merge_transitions(
            (
                target,
                tuple([0 if channel in self._channels else count for channel, count in enumerate(counts)]),
                weight,
            )
            for target, counts, weight in transitions
        )


class VisibleFaceSource(SourceWrapper):
    """The source `inner` restricted to `faces`. Its other faces, whose counts are all 0, are skipped."""

    def __init__(self, inner: FoldSource, faces: Collection[Outcome]) -> None:
        super().__init__(inner)
        self._faces = faces
        if not faces:
            self.total, self.support_depth = 1, inf

    def get_faces(self) -> Collection[Outcome]:
        return self._faces

    def start_traversal(self, order: Sequence[Outcome], descending: bool) -> SourceState:
        inner_order = get_face_order(self.inner, descending)
        self._inner_indices = [-1] + [index for index, face in enumerate(inner_order) if face in self._faces]
        return self.inner.start_traversal(inner_order, descending)

    def get_transitions(self, index: int, state: SourceState) -> list[Transition]:
        previous_index, inner_index = self._inner_indices[index : index + 2]
        transitions: list[Transition] = [(state, (), 1)]
        for next_index in range(previous_index + 1, inner_index + 1):
            transitions = _merge_transitions(
                (target, counts, weight * factor)
                for inner_state, _, weight in transitions
                for target, counts, factor in self.inner.get_transitions(next_index, inner_state)
            )
        if index + 2 < len(self._inner_indices):
            return transitions
        return _merge_transitions(
            (None, counts, weight * self.inner.get_remaining_weight(inner_index, target))
            for target, counts, weight in transitions
        )

    def get_remaining_weight(self, index: int, state: SourceState) -> int:
        is_last = index + 2 == len(self._inner_indices)
        return 1 if is_last else self.inner.get_remaining_weight(self._inner_indices[index + 1], state)


class _TriggerSource(SourceWrapper):
    """Counts the first `limit` dice of each channel that show its `trigger_faces`, and optionally removes them.

    A state is (inner state, the number of triggering dice in each channel). Earlier channels win ties.
    """

    def __init__(
        self, inner: FoldSource, trigger_faces: Sequence[Collection[Outcome]], limit: float, removes: bool
    ) -> None:
        super().__init__(inner)
        self._trigger_faces, self._limit, self._removes = trigger_faces, limit, removes

    def start_traversal(self, order: Sequence[Outcome], descending: bool) -> SourceState:
        self._channels = [
            [channel for channel, faces in enumerate(self._trigger_faces) if face in faces] for face in order
        ]
        return self.inner.start_traversal(order, descending), (0,) * len(self._trigger_faces)

    def get_transitions(self, index: int, state: SourceState) -> list[Transition]:
        transitions = self.inner.get_transitions(index, state[0])
        if not self._channels[index] or sum(state[1]) == self._limit:
            return [((target, state[1]), counts, weight) for target, counts, weight in transitions]
        results: list[Transition] = []
        for target, counts, weight in transitions:
            trigger_counts, kept_counts = list(state[1]), list(counts)
            for channel in self._channels[index]:
                trigger_count = int(min(counts[channel], self._limit - sum(trigger_counts)))
                trigger_counts[channel] += trigger_count
                kept_counts[channel] -= trigger_count * self._removes
            results.append(((target, tuple(trigger_counts)), tuple(kept_counts), weight))
        return results


class _MixtureSource(FoldSource):
    """The sum of `branches`, each of which holds some of the rolls. A state is (branch index, its state)."""

    def __init__(self, branches: Sequence[FoldSource]) -> None:
        self._branches = branches
        self.total = lcm(*[branch.total for branch in branches])
        self.support_depth = min(branch.support_depth for branch in branches)

    def get_faces(self) -> Collection[Outcome]:
        return {face for branch in self._branches for face in branch.get_faces()}

    def start_traversal(self, order: Sequence[Outcome], descending: bool) -> SourceState:
        self._initial_states = [branch.start_traversal(order, descending) for branch in self._branches]
        return None

    def get_transitions(self, index: int, state: SourceState) -> list[Transition]:
        return [
            ((branch_index, target), counts, weight if index else weight * (self.total // branch.total))
            for branch_index, branch_state in ([state] if index else enumerate(self._initial_states))
            for branch in [self._branches[branch_index]]
            for target, counts, weight in branch.get_transitions(index, branch_state)
        ]

    def get_remaining_weight(self, index: int, state: SourceState) -> int:
        branch: FoldSource = self._branches[state[0]]
        return branch.get_remaining_weight(index, state[1])


def create_replacement_source(
    inner: FoldSource,
    trigger_faces: Sequence[Collection[Outcome]],
    reroll_count: int | None,
    create_new_dice: Callable[[int, int], FoldSource],
) -> FoldSource:
    """Return `inner` with `create_new_dice(channel, count)` added for its `count` dice that show a trigger face.

    With `reroll_count`, only that many of the lowest trigger, and they are removed. The result is a mixture over
    the number of triggering dice in each channel, so that the new dice are independent within a branch.
    """
    limit = inf if reroll_count is None else reroll_count
    triggers = _TriggerSource(inner, trigger_faces, limit, removes=reroll_count is not None)
    table, final_states = _tabulate_transitions(triggers, descending=False)
    branches = []
    for trigger_counts in {state[1] for state in final_states}:
        states = {state for state in final_states if state[1] == trigger_counts}
        sources: list[FoldSource] = [_TabulatedSource(triggers, False, table, states)]
        channel_groups = [[channel] for channel in range(len(trigger_counts))]
        for channel, count in enumerate(trigger_counts):
            if count:
                channel_groups[channel].append(len(trigger_counts) + len(sources) - 1)
                sources.append(create_new_dice(channel, count))
        branches.append(RegroupedSource(reduce(ProductSource, sources), channel_groups))
    source = _MixtureSource(branches)
    source.support_depth -= reroll_count or 0
    return source
