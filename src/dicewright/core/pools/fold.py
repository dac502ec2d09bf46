"""The fold: visit the faces in order, pass a step function the count of each, and merge equal states.

Its cost grows with the number of states, not of rolls (Liu, "Icepool", AIIDE 2022).
"""

from collections import Counter
from collections.abc import Callable
from math import comb, factorial, inf
from typing import Any

from ..budget import get_current_budget
from ..distribution.weights import EMPTY_DISTRIBUTION, Distribution, Outcome
from ..ops.enumeration import get_pruning_bits
from ..ops.pushforward import OutcomeWeights
from ..ops.validation import NotAnOutcome, create_unhashable_error, require_hashable
from .sources import DealSource, FoldSource, SourceState, get_face_order, get_single_group

type StepFunction = Callable[..., Any]

_UPDATES_PER_CHECK = 5000
_FORECAST_THRESHOLD = 2000  # states
_UPDATES_PER_SECOND = 1e7  # at most
_BITS_PER_UPDATE = 500  # in a weight, which doubles the cost of an update
_PRUNING_THRESHOLD = 200  # states of an unbounded roll, up to which all are kept
_MAX_PACKED_SIZE = 48  # dice or cards; with more, the packed integers are too long to be faster


class Done(NotAnOutcome):
    """Returned by the step function of a fold to end it with `result`, whatever the remaining faces show."""

    __slots__ = ("result",)
    _mistake = "`Done` only ends a fold.", "Return the result itself."

    def __init__(self, result: Outcome) -> None:
        self.result = require_hashable(result)


def fold_source(
    step: StepFunction, start: Any, source: FoldSource, *, lowest_first: bool = False
) -> Distribution:
    """Return the distribution of the state after `state = step(state, face, *counts)` for every face."""
    if not source.total:
        return EMPTY_DISTRIBUTION
    require_hashable(start)
    order = get_face_order(source, not lowest_first)
    if (group := get_single_group(source)) and group[1] <= _MAX_PACKED_SIZE and len(order) > 2:
        weights = _fold_packed(step, start, order, *group, isinstance(source, DealSource))
    else:
        weights = _fold_layers(step, start, order, source, not lowest_first)
    return source.create_distribution(weights)


def _fold_layers(
    step: StepFunction, start: Any, order: list[Outcome], source: FoldSource, descending: bool
) -> OutcomeWeights:
    """Return the weights of the final states, for any source. `step` is called once for equal arguments."""
    budget = get_current_budget()
    results: OutcomeWeights = {}
    # Fold states are interned, because integer ids hash faster. The result of a `Done` has a negative id.
    states = [start]
    layer = {source.start_traversal(order, descending): {0: 1}}
    state_count = 1
    for index, face in enumerate(order):
        if state_count > _FORECAST_THRESHOLD:
            # Layers seldom shrink, so this one is a forecast for half of those that remain.
            transition_count = len(source.get_transitions(index, list(layer)[len(layer) // 2]))
            budget.check_duration(
                state_count * transition_count * ((len(order) - index) // 2),
                _UPDATES_PER_SECOND / (1 + source.total.bit_length() / _BITS_PER_UPDATE),
            )
        state_ids: dict[Any, int] = {}
        result_ids: dict[Outcome, int] = {}
        step_caches: dict[tuple[int, ...], dict[int, int]] = {}
        next_layer: dict[SourceState, dict[int, int]] = {}
        update_count = 0
        for source_state, state_weights in layer.items():
            weighted_ids = state_weights.items()
            for next_source_state, counts, transition_weight in source.get_transitions(index, source_state):
                if (next_weights := next_layer.get(next_source_state)) is None:
                    next_weights = next_layer[next_source_state] = {}
                if (step_cache := step_caches.get(counts)) is None:
                    step_cache = step_caches[counts] = {}
                for state_id, weight in weighted_ids:
                    if (next_id := step_cache.get(state_id)) is None:
                        next_state = step(states[state_id], face, *counts)
                        try:
                            if type(next_state) is Done:
                                next_id = result_ids.setdefault(next_state.result, ~len(result_ids))
                            else:
                                next_id = state_ids.setdefault(next_state, len(state_ids))
                        except TypeError:
                            raise create_unhashable_error(next_state) from None
                        step_cache[state_id] = next_id
                    if next_id in next_weights:
                        next_weights[next_id] += weight * transition_weight
                    else:
                        next_weights[next_id] = weight * transition_weight
                update_count += len(state_weights)
                if update_count > _UPDATES_PER_CHECK:
                    update_count = 0
                    budget.check_allocation(len(state_ids) + len(result_ids) + len(next_layer), 0)
        if source.support_depth < inf and sum(map(len, next_layer.values())) > _PRUNING_THRESHOLD:
            remaining_weights = [
                source.get_remaining_weight(index, source_state) for source_state in next_layer
            ]
            _prune_states(
                list(next_layer.values()),
                remaining_weights,
                (source.total >> get_pruning_bits()) // len(order),
            )
        if early_results := list(result_ids):
            for source_state, state_weights in next_layer.items():
                if finished_ids := [state_id for state_id in state_weights if state_id < 0]:
                    remaining_weight = source.get_remaining_weight(index, source_state)
                    for state_id in finished_ids:
                        result = early_results[~state_id]
                        results[result] = (
                            results.get(result, 0) + state_weights.pop(state_id) * remaining_weight
                        )
        states = list(state_ids)
        layer = {source_state: weights for source_state, weights in next_layer.items() if weights}
        state_count = sum(map(len, layer.values()))
        budget.check_allocation(state_count, source.total.bit_length())
    for state_weights in layer.values():
        for state_id, weight in state_weights.items():
            results[states[state_id]] = results.get(states[state_id], 0) + weight
    return results


def _prune_states(layer: list[dict[int, int]], remaining_weights: list[int], max_pruned_weight: int) -> None:
    """Delete the least likely states of `layer`, whose rolls together weigh at most `max_pruned_weight`."""
    weights_by_bits: Counter[int] = Counter()
    for state_weights, remaining_weight in zip(layer, remaining_weights):
        for weight in state_weights.values():
            roll_weight = weight * remaining_weight
            weights_by_bits[roll_weight.bit_length()] += roll_weight
    min_bits = 0
    for min_bits in sorted(weights_by_bits):
        if (max_pruned_weight := max_pruned_weight - weights_by_bits[min_bits]) < 0:
            break
    for state_weights, remaining_weight in zip(layer, remaining_weights):
        min_weight = (1 << min_bits >> 1) // (remaining_weight or 1)
        for state_id in [state_id for state_id, weight in state_weights.items() if weight < min_weight]:
            del state_weights[state_id]


def _fold_packed(
    step: StepFunction, start: Any, order: list[Outcome], weights: OutcomeWeights, size: int, is_hand: bool
) -> OutcomeWeights:
    """Return the weights of the final states, for one hand or one group of dice of this `size`.

    All the weights of a state are packed in one integer. Its digit n is the weight with n dice or cards
    unassigned, times n! for dice. One more die on a face is then the same operation on every digit: shift right,
    multiply by the weight of the face, and divide by the count.
    """
    budget = get_current_budget()
    later_weight = sum(weights.values())
    scales = [1 if is_hand else factorial(count) for count in range(size + 1)]
    count_completions = comb if is_hand else pow
    digit_bits = max(
        count_completions(later_weight, count) * scales[size] // scales[count] for count in range(size + 1)
    ).bit_length()
    digit_mask = (1 << digit_bits) - 1
    results: OutcomeWeights = {}
    layer = {start: scales[size] << digit_bits * size}
    for face in order:
        weight = weights[face]
        later_weight -= weight
        # The digits that the later faces can complete; 0 if they can complete all.
        feasible_mask = (
            (1 << digit_bits * (later_weight + 1)) - 1 if later_weight < (size if is_hand else 1) else 0
        )
        next_layer: OutcomeWeights = {}
        early_results: OutcomeWeights = {}
        for state_index, (state, packed) in enumerate(layer.items()):
            count = 0
            while packed:
                if feasible := packed & feasible_mask if feasible_mask else packed:
                    next_state = step(state, face, count)
                    try:
                        if type(next_state) is Done:
                            early_results[next_state.result] = (
                                early_results.get(next_state.result, 0) + feasible
                            )
                        elif next_state in next_layer:
                            next_layer[next_state] += feasible
                        else:
                            next_layer[next_state] = feasible
                    except TypeError:
                        raise create_unhashable_error(next_state) from None
                packed >>= digit_bits
                if is_hand or weight > 1:
                    packed *= weight - count if is_hand else weight
                count += 1
                if count > 1:
                    packed //= count
            if not state_index & 255:
                budget.check_allocation(
                    len(next_layer) + len(early_results) + len(results), digit_bits * size // 2
                )
        for result, packed in early_results.items():
            results[result] = results.get(result, 0) + sum(
                digit // scales[count] * count_completions(later_weight, count)
                for count in range(packed.bit_length() // digit_bits + 1)
                if (digit := packed >> digit_bits * count & digit_mask)
            )
        layer = next_layer
    return results | {state: results.get(state, 0) + weight for state, weight in layer.items()}
