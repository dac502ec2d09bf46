"""The joint distribution of several fold queries, from one pass over the faces.

The states are those of the source times those of the queries' automata. Faces that no query tells
apart are merged, and the amounts of one query are packed into the weights.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import groupby
from math import gcd
from typing import Any

from flint import fmpz

from ...core.distribution.weights import Distribution
from ...core.pools.multisets import (
    Deal,
    DiceExpression,
    HandExpression,
    MultisetExpression,
    create_joint_source,
)
from ...core.pools.packing import get_coefficient_width, spread_coefficients, unpack_coefficients
from ...core.pools.sources import FoldSource, Transition
from ..accumulator import MAX_PACKED_BITS
from ..work import WorkLimitError
from .analysis import ignores_face_order
from .automaton import Automaton
from .context import Counts, Failure, QueryContext
from .reducers import AMOUNT_BITS, CollectReducer, FoldQuery

type JointWeights = dict[tuple[int, ...], int]  # keyed by the number of each query's result
type Frontier = dict[Any, dict[int, int]]  # source state -> number of the automata's state -> weight
type Steps = dict[int, tuple[int, int]]  # state number -> (next state number, amount to pack)
type Edge = tuple[dict[int, int], Steps, list[tuple[Any, int]]]  # to each (next source state, factor)

_HALF_DIGIT = 1 << AMOUNT_BITS - 1
_MAX_STATE_COUNT = 200_000
_MAX_FRONTIER_BITS = 1 << 32
_BITS_PER_WORK_UNIT = 2500
_BITS_PER_FACTOR = 300
_GMP_WIDTH_THRESHOLD = 400  # bits of a weight, above which flint multiplies packed weights faster


class _PackingOverflowError(Exception):
    """The amounts are too far apart to be the exponents of a dense polynomial."""


def split_amount(amount: int) -> tuple[int, int]:
    """Return the lowest signed digit of `amount`, and the amount of the other digits."""
    digit = (amount + _HALF_DIGIT) % (2 * _HALF_DIGIT) - _HALF_DIGIT
    return digit, (amount - digit) >> AMOUNT_BITS


def compute_joint_weights(
    queries: Sequence[FoldQuery], expressions: Sequence[MultisetExpression | None], context: QueryContext
) -> JointWeights:
    """Return the weight of each combination of results. `expressions` has None for each channel that is not read."""
    additive_indices = [index for index, query in enumerate(queries) if query.reducer.is_additive]
    packed_index = max(additive_indices, key=lambda index: _estimate_spread(queries[index]), default=None)
    saved_state = context.answers, context.is_in_fold
    context.is_in_fold = True
    try:
        try:
            return _Sweep(queries, expressions, context, packed_index).run()
        except _PackingOverflowError:
            return _Sweep(queries, expressions, context, None).run()
    finally:
        context.answers, context.is_in_fold = saved_state
        context.current_faces = range(0)


def _estimate_spread(query: FoldQuery) -> int:
    """Return a measure of how many values the sum of `query` takes."""
    return sum(len(set(scores)) for _, scores in query.linear_terms[0]) if query.linear_terms else 1000


class _Sweep:
    def __init__(
        self,
        queries: Sequence[FoldQuery],
        expressions: Sequence[MultisetExpression | None],
        context: QueryContext,
        packed_index: int | None,
    ) -> None:
        self._queries, self._context, self._packed_index = queries, context, packed_index
        self._descending = sum(query.direction_vote for query in queries) >= 0
        self._automata = [Automaton(query, self._descending, context) for query in queries]
        self._packed_automaton = None if packed_index is None else self._automata[packed_index]
        self._channels = [channel for channel, expression in enumerate(expressions) if expression is not None]
        self._channel_count = len(expressions)
        self._create_source([expressions[channel] for channel in self._channels])
        self._width = get_coefficient_width(self._source.total)
        self._min_amount = self._degree = 0  # the amount of exponent 0, and a bound for the exponents
        self._stride = (
            0  # the difference between the amounts of adjacent exponents; 0 while there is one amount
        )
        # For each query, its automaton's state and its unpacked amount.
        self._states: list[tuple[Any, ...]] = [(((0, 0), 0),) * len(queries)]
        self._results: JointWeights = {}

    def _create_source(self, expressions: list[Any]) -> None:
        """Set the source, the face intervals that it visits, its labels for them, and the factor for its weights."""
        faces = self._context.faces
        self._source: FoldSource = create_joint_source(expressions)
        self._labels, self._scale = faces, 1
        self._intervals = [range(face, face + 1) for face in range(len(faces))]
        self._context.work.add_work(100 + 8 * len(faces) * len(self._queries))
        if not all(map(_is_mergeable, expressions)):
            return
        total = self._source.total
        if hand := merge_hands(self._queries, expressions):
            expressions = [hand]  # all its cards count as the first hand's
        groups = self._group_faces()
        if len(groups) < len(faces) or len(expressions) < len(self._channels):
            labels = {faces[face]: label for label, group in enumerate(groups) for face in group}
            # A group that is not an interval is represented by its first face.
            intervals = [
                range(group[0], (group[-1] if group[-1] - group[0] < len(group) else group[0]) + 1)
                for group in groups
            ]
            deals: dict[Deal, Deal] = {}
            source = create_joint_source(
                [_relabel_faces(expression, labels, deals) for expression in expressions]
            )
            self._scale = total // source.total
            self._source, self._intervals, self._labels = source, intervals, list(range(len(intervals)))

    def _group_faces(self) -> list[list[int]]:
        """Return the groups of faces that no query tells apart. They are adjacent faces if their order matters."""
        classes = [
            tuple([query.get_face_class(face) for query in self._queries])
            for face in range(len(self._context.faces))
        ]
        if not all(map(_ignores_face_order, self._queries)):
            return [list(group) for _, group in groupby(range(len(classes)), classes.__getitem__)]
        groups: dict[Hashable, list[int]] = {}
        for face, face_class in enumerate(classes):
            groups.setdefault(face_class, []).append(face)
        return list(groups.values())

    def run(self) -> JointWeights:
        step = -1 if self._descending else 1
        unit: Any = fmpz(1) if self._width > _GMP_WIDTH_THRESHOLD else 1
        frontier: Frontier = {self._source.start_traversal(self._labels[::step], self._descending): {0: unit}}
        for index, interval in enumerate(self._intervals[::step]):
            self._context.current_faces = interval
            for automaton in self._automata:
                automaton.start_face(interval[::step][-1])
            frontier = self._advance_frontier(frontier, index)
            self._context.current_faces = range(0)
            frontier = self._collect_results(frontier, index, index + 1 == len(self._intervals))
            if not frontier:
                break
        return self._results

    def _advance_frontier(self, frontier: Frontier, index: int) -> Frontier:
        """Return the frontier after the face at `index`, and renumber the states."""
        work, width, states = self._context.work, self._width, self._states
        numbers: dict[tuple[Any, ...], int] = {}
        steps: dict[Hashable, Steps] = {}  # by the automata's input keys
        inputs: dict[Counts, tuple[Counts, Steps]] = {}  # by the counts of the source
        edges: list[Edge] = []
        for weights, transitions in self._list_transitions(frontier, index):
            previous_steps = None
            targets: list[tuple[Any, int]] = []
            for next_source_state, source_counts, factor in transitions:
                if source_counts not in inputs:
                    counts = self._context.counts = self._expand_counts(source_counts)
                    input_key = tuple([automaton.get_input_key(counts) for automaton in self._automata])
                    inputs[source_counts] = counts, steps.setdefault(input_key, {})
                counts, known_steps = inputs[source_counts]
                if known_steps is not previous_steps and (
                    new_numbers := [each for each in weights if each not in known_steps]
                ):
                    work.add_work(len(new_numbers) * (4 + 5 * len(self._automata)))
                    self._context.counts = counts
                    for number in new_numbers:
                        next_state, amount = self._advance_state(states[number], counts)
                        known_steps[number] = numbers.setdefault(next_state, len(numbers)), amount
                    if len(numbers) > _MAX_STATE_COUNT:
                        raise WorkLimitError
                if known_steps is not previous_steps:
                    previous_steps, targets = known_steps, []
                    edges.append((weights, known_steps, targets))
                targets.append((next_source_state, factor))
        amounts = [amount for known_steps in steps.values() for _, amount in known_steps.values()]
        min_amount = min(amounts, default=0)
        self._min_amount += min_amount
        stride = self._extend_exponents(frontier, {amount - min_amount for amount in amounts})
        if stride:  # each amount becomes a shift
            for known_steps in steps.values():
                for number, (next_number, amount) in known_steps.items():
                    known_steps[number] = next_number, (amount - min_amount) // stride * width
        next_frontier = _follow_edges(edges, bool(stride))
        self._states = list(numbers)
        if sum(map(len, next_frontier.values())) * (1000 + self._degree * width // 2) > _MAX_FRONTIER_BITS:
            raise WorkLimitError
        return next_frontier

    def _list_transitions(
        self, frontier: Frontier, index: int
    ) -> list[tuple[dict[int, int], list[Transition]]]:
        """Return the weights and the transitions of each source state, and count the work of following them."""
        work, rows = self._context.work, []
        # A weight is multiplied limb by limb, by a factor of up to half the width.
        bits_per_work_unit = _BITS_PER_WORK_UNIT // (1 + self._width // _BITS_PER_FACTOR) + 1
        for source_state, weights in work.iterate_with_forecast(
            frontier.items(), len(self._intervals) - index - 1
        ):
            rows.append((weights, transitions := self._source.get_transitions(index, source_state)))
            product_work = sum([weight.bit_length() for weight in weights.values()]) // bits_per_work_unit
            work.add_work(len(transitions) * (6 + len(weights) + product_work))
        return rows

    def _extend_exponents(self, frontier: Frontier, increments: set[int]) -> int:
        """Return the stride at which the packed weights of `frontier` can take `increments`, and repack them for it."""
        stride, width = gcd(self._stride, *increments), self._width
        if not stride:
            return 0
        factor, self._stride = self._stride // stride, stride
        self._degree = self._degree * factor + max(increments, default=0) // stride
        if self._degree * width > MAX_PACKED_BITS:
            raise _PackingOverflowError
        for weights in frontier.values() if factor > 1 else ():
            self._context.work.add_work(len(weights) * self._degree // factor)
            for number, weight in weights.items():
                weights[number] = type(weight)(spread_coefficients(int(weight), width, factor))
        return stride

    def _expand_counts(self, source_counts: Counts) -> Counts:
        """Return the counts of all channels, given those of the channels that are read."""
        channel_counts = dict(zip(self._channels, source_counts))
        return tuple([channel_counts.get(channel, 0) for channel in range(self._channel_count)])

    def _advance_state(self, state: tuple[Any, ...], counts: Counts) -> tuple[tuple[Any, ...], int]:
        """Return the next state of all automata, and the amount to pack into the weight."""
        next_state, packed_amount = [], 0
        for automaton, (automaton_state, total) in zip(self._automata, state):
            automaton_state, amount = automaton.advance(automaton_state, counts)
            if amount and automaton is self._packed_automaton:
                packed_amount = amount if -_HALF_DIGIT < amount < _HALF_DIGIT else split_amount(amount)[0]
                amount -= packed_amount
            next_state.append((automaton_state, total + amount))
        return tuple(next_state), packed_amount

    def _collect_results(self, frontier: Frontier, index: int, is_last: bool) -> Frontier:
        """Move the states in which every automaton has finished from `frontier` to the results."""
        finished_weights = {
            number: 0
            for number, state in enumerate(self._states)
            if is_last or all(Automaton.is_finished(automaton_state) for automaton_state, _ in state)
        }
        if not finished_weights:
            return frontier
        for source_state, weights in frontier.items():
            if finished_numbers := weights.keys() & finished_weights.keys():
                factor = 1 if is_last else self._source.get_remaining_weight(index, source_state)
                for number in finished_numbers:
                    finished_weights[number] += weights.pop(number) * factor
        for number, packed_weight in finished_weights.items():
            self._add_results(self._states[number], int(packed_weight))
        return {source_state: weights for source_state, weights in frontier.items() if weights}

    def _add_results(self, state: tuple[Any, ...], packed_weight: int) -> None:
        endings = []
        for automaton, (automaton_state, total) in zip(self._automata, state):
            value, amount = automaton.finish(automaton_state)
            endings.append((value, total + amount))
        numbers = [
            self._get_result_number(index, *ending)
            for index, ending in enumerate(endings)
            if index != self._packed_index
        ]
        for exponent, weight in unpack_coefficients(packed_weight, self._width).items() or [(0, 0)]:
            self._context.work.add_work(8 + 4 * len(state))
            key = numbers.copy()
            if self._packed_index is not None:
                value, total = endings[self._packed_index]
                key.insert(
                    self._packed_index,
                    self._get_result_number(
                        self._packed_index, value, total + self._min_amount + exponent * self._stride
                    ),
                )
            self._results[tuple(key)] = self._results.get(tuple(key), 0) + weight * self._scale

    def _get_result_number(self, index: int, value: Any, amount: int) -> int:
        query = self._queries[index]
        if type(value) is not Failure:
            value = self._context.call_guarded(query.reducer.get_result, value, amount)
        return query.results.get_number(value)


def _follow_edges(edges: list[Edge], has_shifts: bool) -> Frontier:
    """Return the frontier that `edges` lead to. With `has_shifts`, each step also shifts the weight."""
    frontier: Frontier = defaultdict(dict)
    for weights, steps, targets in edges:
        # The states are advanced once for all the targets, which may merge many of them.
        target, factor = (frontier[targets[0][0]], targets[0][1]) if len(targets) == 1 else ({}, 1)
        for number, weight in weights.items():
            next_number, shift = steps[number]
            weight = weight * factor << shift if has_shifts and shift else weight * factor
            if next_number in target:
                target[next_number] += weight
            else:
                target[next_number] = weight
        advanced_weights = target.items()
        for source_state, factor in targets if len(targets) > 1 else ():
            target = frontier[source_state]
            for number, weight in advanced_weights:
                if number in target:
                    target[number] += weight * factor
                else:
                    target[number] = weight * factor
    return frontier


def merge_hands(queries: Sequence[FoldQuery], hands: Sequence[Any]) -> HandExpression | None:
    """Return `hands` as one, if they are of one deal and each of `queries` gives them all the same scores.

    Cards are exchangeable, so such hands can be dealt together.
    """
    terms = [query.linear_terms[0] if query.linear_terms else [] for query in queries]
    if (
        len(hands) > 1
        and all(type(hand) is HandExpression and hand.deal is hands[0].deal for hand in hands)
        and len({hand.hand_index for hand in hands}) == len(hands)
        and all(len(each) == len(hands) and all(scores == each[0][1] for _, scores in each) for each in terms)
    ):
        return HandExpression(Deal(hands[0].deal.cards, (sum(hand.min_size for hand in hands),)))
    return None


def _ignores_face_order(query: FoldQuery) -> bool:
    is_order_free = not query.is_ordered and type(query.reducer) is not CollectReducer
    return not query.reducer.roll_mask and ignores_face_order(query.stream, is_order_free)


def _is_mergeable(expression: MultisetExpression) -> bool:
    if type(expression) is DiceExpression:
        return all(die.support is None for die in expression.dice)
    return type(expression) is HandExpression and not expression.deal.stop_cards


def _relabel_faces(expression: Any, labels: dict[Any, int], deals: dict[Deal, Deal]) -> MultisetExpression:
    """Return `expression` with each face replaced by its label. `deals` keeps the hands of one deal together."""

    def relabel_weights(weights: dict[Any, int]) -> dict[int, int]:
        label_weights: dict[int, int] = {}
        for face, weight in weights.items():
            label_weights[labels[face]] = label_weights.get(labels[face], 0) + weight
        return label_weights

    if type(expression) is DiceExpression:
        groups = [
            (Distribution.from_weights(relabel_weights(die.weights), may_round=False), count)
            for die, count in expression.groups
        ]
        return DiceExpression(groups)
    deal = deals.setdefault(
        expression.deal, Deal(relabel_weights(expression.deal.cards), expression.deal.sizes)
    )
    return HandExpression(deal, expression.hand_index)
