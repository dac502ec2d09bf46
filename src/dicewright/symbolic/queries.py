"""Queries on symbolic rolls. Each method returns the weights of the states that give each answer.

`live_mask` is always the mask of the rolls that are read afterwards. Any other roll dies with its last query,
which lets states merge and lets that query be answered by algebra.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Protocol

from ..core.distribution.weights import Distribution
from ..core.pools.enumeration import count_rolls
from .constraints import ABOVE, BELOW
from .pruning import LoopAccessTracker, SpeculationState, UnrolledAccessTracker
from .roll import QueryKey, RollQuery, SymbolicRoll
from .state import (
    Outcomes,
    StateWeights,
    SymbolicValue,
    combine_roll_masks,
    get_roll_mask,
    list_later_roll_masks,
    merge_weights,
)
from .work import MAX_PATH_COUNT, UnsupportedOperationError, WorkCounter, WorkLimitError

type SequencePart = int | RollQuery | SymbolicSequence
type AnySequence = SymbolicSequence | tuple[int, ...]
type BoundQuery = Callable[[StateWeights, int], Outcomes]  # takes the weights and the live mask

_MAX_MATERIALIZED_ROLLS = 20_000


class StateComponent(Protocol):
    """A roll, or any other holder of a state number in the joint state."""

    roll_mask: int

    def remove_from_states(self, weights: StateWeights) -> StateWeights: ...


class SymbolicSequence(SymbolicValue):
    """The dice of `roll`, or else the concatenation of `parts`; sorted unless `is_descending` is None."""

    __slots__ = ("is_descending", "length", "parts", "roll")

    def __init__(
        self, roll: SymbolicRoll | None, parts: tuple[SequencePart, ...], is_descending: bool | None
    ) -> None:
        self.roll = roll
        self.parts = parts
        self.is_descending = is_descending
        self.length: int = roll.dice_count if roll else sum(map(_get_part_length, parts))
        self.roll_mask = roll.roll_mask if roll else combine_roll_masks(parts)

    def __len__(self) -> int:
        return self.length

    def iterate_leaves(self) -> Iterator[SequencePart]:
        """Yield its rolls (as sequences), single symbolic dice and integers, in no particular order."""
        if self.roll:
            yield self
        for part in self.parts:
            yield from part.iterate_leaves() if type(part) is SymbolicSequence else (part,)


def _get_part_length(part: SequencePart) -> int:
    return part.length if type(part) is SymbolicSequence else 1


class QueryEvaluator:
    """The rolls of one attempt at symbolic execution, and the queries on them."""

    def __init__(
        self,
        work: WorkCounter,
        speculation: SpeculationState,
        hoisted_keys: dict[int, list[QueryKey]],
        allow_pruning: bool,
        track_unrolled_loops: bool,
    ) -> None:
        self.work = work
        self.speculation = speculation
        self.allow_pruning = allow_pruning
        self.components: list[StateComponent] = []
        self.initial_weights: StateWeights = {0: 1}
        self.loop_tracker: LoopAccessTracker | None = None
        self.location = 0  # of the operation being executed: a token index or a line number
        self.hoisted_keys = hoisted_keys
        self._unrolled_tracker = UnrolledAccessTracker() if allow_pruning and track_unrolled_loops else None
        self._interned: dict[Hashable, Any] = {}

    def add_roll(self, distribution: Distribution, dice_count: int) -> SymbolicRoll:
        """Create a roll of `dice_count` dice of `distribution`, and add it to `initial_weights`."""
        index = len(self.components)
        hoisted_keys = self.hoisted_keys.get(index, [])
        roll = SymbolicRoll(distribution, dice_count, index, self.work, hoisted_keys, self.allow_pruning)
        self.components.append(roll)
        self.initial_weights = roll.add_to_states(self.initial_weights)
        return roll

    def get_sequence(
        self, roll: SymbolicRoll | None, parts: tuple[SequencePart, ...], is_descending: bool | None
    ) -> SymbolicSequence:
        """Return the interned sequence with these attributes."""
        key = roll, parts, is_descending
        sequence: SymbolicSequence | None = self._interned.get(key)
        if sequence is None:
            sequence = self._interned[key] = SymbolicSequence(*key)
        return sequence

    def get_sum_query(self, roll: SymbolicRoll) -> RollQuery:
        """Return the query for the sum of the faces of `roll`."""
        query: RollQuery | None = self._interned.get(roll)
        if query is None:
            scores = tuple((face, 1 << index) for index, face in enumerate(roll.faces.values))
            query = self._interned[roll] = roll.get_query(scores)
        return query

    def map_scores(
        self, query: RollQuery, cache_key: Hashable, function: Callable[[Any], Any]
    ) -> RollQuery | int:
        """Return `query` with `function`, identified by `cache_key`, applied to each score; or the only score."""
        mapped: RollQuery | int | None = self._interned.get((query, cache_key))
        if mapped is None:
            self.work.add_work(8 + len(query.scores))
            scores = [(function(score), face_mask) for score, face_mask in query.scores]
            mapped = self._interned[query, cache_key] = create_score_query(query.roll, scores)
        return mapped

    def evaluate_number(self, value: Any, weights: StateWeights, live_mask: int) -> Outcomes:
        """Evaluate a query, or the sum of a symbolic sequence. Any other value is its own answer."""
        if type(value) is RollQuery:
            return value.roll.branch_on_query(weights, value, not live_mask & value.roll_mask)
        if type(value) is SymbolicSequence:
            return self.sum_scores(value, None, int, weights, live_mask)
        return {value: weights}

    def materialize_value(self, value: Any, weights: StateWeights, live_mask: int) -> Outcomes:
        """Evaluate a query to an int, or a symbolic sequence to a tuple."""
        if type(value) is not SymbolicSequence:
            return self.evaluate_number(value, weights, live_mask)
        for leaf in value.iterate_leaves():
            roll = leaf.roll if type(leaf) is SymbolicSequence else None
            if roll and count_rolls(len(roll.faces.values), roll.dice_count) > _MAX_MATERIALIZED_ROLLS:
                raise UnsupportedOperationError("needs a whole roll at once")
        outcomes: Outcomes = {(): weights}
        for index in range(value.length):
            prefixes, outcomes = outcomes, {}
            for prefix, before in prefixes.items():
                for element, after in self.sum_elements(
                    value, (index,), before, live_mask | value.roll_mask
                ).items():
                    outcomes[*prefix, element] = after
                self.work.add_work(40 + value.length)
                if len(outcomes) > MAX_PATH_COUNT:
                    raise WorkLimitError
        return outcomes

    def sum_scores(
        self,
        sequence: SymbolicSequence,
        cache_key: Hashable,
        get_score: Callable[[int], int],
        weights: StateWeights,
        live_mask: int,
        face_range: tuple[int, int] | None = None,
    ) -> Outcomes:
        """Sum `get_score` over `sequence`. `face_range` bounds the faces that it selects, as a hint for pruning."""
        terms: list[RollQuery | int] = []
        for leaf in sequence.iterate_leaves():
            if isinstance(leaf, int):
                terms.append(get_score(leaf))
            elif isinstance(leaf, RollQuery):
                terms.append(self.map_scores(leaf, cache_key, get_score))
            elif roll := leaf.roll:
                term = self.map_scores(self.get_sum_query(roll), cache_key, get_score)
                terms.append(term * leaf.length if isinstance(term, int) else term)
                if face_range and self.loop_tracker:
                    self.loop_tracker.record_access((roll, False, self.location), *face_range)
                elif face_range and face_range[0] == face_range[1] and self._unrolled_tracker:
                    block = self._unrolled_tracker.record_count(roll, face_range[0])
                    if block:
                        weights = roll.marginalize_groups(weights, roll.faces.marginalize_faces, *block)
        if len(terms) == 1:
            return self.evaluate_number(terms[0], weights, live_mask)
        return _sum_queries(
            terms, [partial(self.evaluate_number, term) for term in terms], weights, live_mask
        )

    def sum_elements(
        self, sequence: AnySequence, indices: Sequence[int], weights: StateWeights, live_mask: int
    ) -> Outcomes:
        """Sum the elements of `sequence` at `indices` (from 0), ignoring any that are out of range."""
        length = len(sequence)
        indices = [index for index in indices if 0 <= index < length]
        if isinstance(sequence, tuple):
            return {sum([sequence[index] for index in indices]): weights}
        if not indices:
            return {0: weights}
        coefficients = Counter(indices) if len(indices) > 1 else {indices[0]: 1}
        if sequence.roll:
            ranks = sorted(
                [
                    (index if sequence.is_descending else length - 1 - index, n)
                    for index, n in coefficients.items()
                ]
            )
            if self.loop_tracker:
                self.loop_tracker.record_access(
                    (sequence.roll, True, self.location), ranks[0][0], ranks[-1][0]
                )
            return self.evaluate_number(sequence.roll.get_query(ranks=tuple(ranks)), weights, live_mask)
        if sequence.is_descending is not None:
            return self._sum_sorted_elements(sequence, coefficients, weights, live_mask)
        parts: list[SequencePart] = []
        queries: list[BoundQuery] = []
        start = 0
        for part in sequence.parts:
            stop = start + _get_part_length(part)
            part_indices = [index - start for index in indices if start <= index < stop]
            start = stop
            if type(part) is SymbolicSequence:
                parts.append(part)
                queries.append(partial(self.sum_elements, part, part_indices))
            else:
                parts += [part] * len(part_indices)
                queries += [partial(self.evaluate_number, part)] * len(part_indices)
        return _sum_queries(parts, queries, weights, live_mask)

    def _sum_sorted_elements(
        self, sequence: SymbolicSequence, coefficients: dict[int, int], weights: StateWeights, live_mask: int
    ) -> Outcomes:
        """Sum elements of several rolls sorted together, by counting each face from the nearer end."""
        is_descending = bool(sequence.is_descending)
        if min(coefficients) > sequence.length - 1 - max(coefficients):
            is_descending = not is_descending
            coefficients = {sequence.length - 1 - index: n for index, n in coefficients.items()}
        leaves = list(sequence.iterate_leaves())
        rolls = [leaf.roll for leaf in leaves if type(leaf) is SymbolicSequence and leaf.roll]
        faces = {leaf for leaf in leaves if isinstance(leaf, int)}
        faces.update(score for leaf in leaves if type(leaf) is RollQuery for score, _ in leaf.scores)
        faces.update(face for roll in rolls for face in roll.faces.values)
        outcomes: Outcomes = {}
        pending: Outcomes = {(0, 0): weights}  # keyed by (elements passed, partial sum)
        for face in sorted(faces, reverse=is_descending):
            next_pending: Outcomes = {}
            for (start, partial_sum), before in pending.items():
                counts = self.sum_scores(
                    sequence, ("=", face), partial(_count_match, face), before, live_mask | sequence.roll_mask
                )
                self.work.add_work(8 * len(counts))
                for count, after in counts.items():
                    total = partial_sum + face * sum(
                        coefficients.get(start + offset, 0) for offset in range(count)
                    )
                    if start + count > max(coefficients):
                        merge_weights(outcomes, total, self.drop_dead_rolls(after, live_mask))
                    else:
                        merge_weights(next_pending, (start + count, total), after)
            pending = next_pending
            for roll in rolls:
                if not live_mask & roll.roll_mask:
                    passed_mask = sum(
                        1 << index
                        for index, value in enumerate(roll.faces.values)
                        if (value >= face if is_descending else value <= face)
                    )
                    arguments = roll.faces.marginalize_faces, ABOVE if is_descending else BELOW, passed_mask
                    pending = {
                        key: roll.marginalize_groups(each, *arguments) for key, each in pending.items()
                    }
        return outcomes

    def compare_sequences(
        self, left: AnySequence, right: AnySequence, weights: StateWeights, live_mask: int
    ) -> Outcomes:
        """Compare lexicographically. The answer is -1, 0 or 1."""
        left_roll, right_roll = getattr(left, "roll", None), getattr(right, "roll", None)
        if (
            not left_roll
            or not right_roll
            or left_roll is right_roll
            or not self.allow_pruning
            or self.loop_tracker
        ):
            return self._compare_elements(left, right, weights, live_mask, ())
        if left_roll.index > right_roll.index:
            return {
                -sign: each for sign, each in self.compare_sequences(right, left, weights, live_mask).items()
            }
        # Two rolls are often compared twice, for a win and then for a loss. Store the sign instead of the dice.
        outcomes: Outcomes = left_roll.load_answer(weights, (left, right))
        if None in outcomes:
            signs = self._compare_elements(
                left, right, outcomes.pop(None), live_mask, (left_roll, right_roll)
            )
            for sign, each in signs.items():
                merge_weights(outcomes, sign, left_roll.store_answer(each, (left, right), sign))
        return outcomes

    def _compare_elements(
        self,
        left: AnySequence,
        right: AnySequence,
        weights: StateWeights,
        live_mask: int,
        consumed_rolls: tuple[SymbolicRoll, ...],
    ) -> Outcomes:
        """Compare element by element. `consumed_rolls` are marginalized even if they are live."""
        operand_mask = live_mask | combine_roll_masks((left, right))
        outcomes: Outcomes = {}

        def record_sign(difference: int, decided: StateWeights) -> None:
            for roll in consumed_rolls:
                if live_mask & roll.roll_mask:
                    faces = roll.faces
                    decided = roll.marginalize_groups(
                        decided, faces.marginalize_faces, ABOVE, faces.full_mask
                    )
            merge_weights(
                outcomes, (difference > 0) - (difference < 0), self.drop_dead_rolls(decided, live_mask)
            )

        for index in range(min(len(left), len(right))):
            tied: Outcomes = {}
            for left_element, before in self.sum_elements(left, (index,), weights, operand_mask).items():
                for right_element, after in self.sum_elements(right, (index,), before, operand_mask).items():
                    if left_element == right_element:
                        merge_weights(tied, 0, after)
                    else:
                        record_sign(left_element - right_element, after)
            if not tied:
                return outcomes
            weights = tied[0]
            for sequence, other in (left, right), (right, left):
                is_needed = not consumed_rolls and get_roll_mask(sequence) & (
                    live_mask | get_roll_mask(other)
                )
                if isinstance(sequence, SymbolicSequence) and (roll := sequence.roll) and not is_needed:
                    side = ABOVE if sequence.is_descending else BELOW
                    weights = roll.marginalize_groups(
                        weights, roll.faces.marginalize_ranks, side, index + 1, False
                    )
        record_sign(len(left) - len(right), weights)
        return outcomes

    def drop_dead_rolls(self, weights: StateWeights, live_mask: int) -> StateWeights:
        """Return `weights` with every roll outside `live_mask` summed out."""
        dead_mask = 0
        for state in weights:
            dead_mask |= state
        if dead_mask := dead_mask & ~live_mask:
            for component in self.components:
                if dead_mask & component.roll_mask:
                    weights = component.remove_from_states(weights)
        return weights


def create_score_query(roll: SymbolicRoll, scores: Iterable[tuple[int, int]]) -> RollQuery | int:
    """Return the query for these (score, face mask) pairs, or the score if they all have the same."""
    face_masks: dict[int, int] = {}
    for score, face_mask in scores:
        face_masks[score] = face_masks.get(score, 0) | face_mask
    return roll.get_query(tuple(face_masks.items())) if len(face_masks) > 1 else next(iter(face_masks))


def _sum_queries(
    operands: Sequence[object], queries: list[BoundQuery], weights: StateWeights, live_mask: int
) -> Outcomes:
    """Sum the answers of `queries`, each of which reads the operand at the same index."""
    outcomes: Outcomes = {0: weights}
    for query, later_mask in zip(queries, list_later_roll_masks(operands)):
        sums: Outcomes = {}
        for partial_sum, before in outcomes.items():
            for answer, after in query(before, live_mask | later_mask).items():
                merge_weights(sums, partial_sum + answer, after)
        outcomes = sums
    return outcomes


def _count_match(face: int, other_face: int) -> int:
    return int(face == other_face)
