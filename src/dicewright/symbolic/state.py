"""Symbolic values, and the weights that an execution path carries.

A path has a weight for each joint state of the symbolic rolls. A joint state packs one state number per roll
into an int, so a transition of one roll is an addition. A roll mask selects the bits of some rolls in that int,
and also represents the set of those rolls. State number 0 means that the roll is dead: nothing reads it again.
"""

from collections.abc import Iterable, Sequence
from typing import Any

STATE_BITS = 20

type StateWeights = dict[int, int]  # joint state -> weight
type Outcomes = dict[Any, StateWeights]  # value -> weights of the states that produce it
type Variables = dict[str, Any]
type ExecutionPath = tuple[Variables, StateWeights]


class SymbolicValue:
    """A value that depends on the rolls in `roll_mask`. Instances are interned, so equal ones are identical."""

    __slots__ = ("roll_mask",)
    roll_mask: int


def create_roll_mask(roll_index: int) -> int:
    return ((1 << STATE_BITS) - 1) << roll_index * STATE_BITS


def get_roll_mask(value: object) -> int:
    """Return the mask of the rolls that `value` depends on; 0 for a concrete value."""
    return value.roll_mask if isinstance(value, SymbolicValue) else 0


def combine_roll_masks(values: Iterable[object]) -> int:
    """Return the mask of the rolls that any of `values` depends on."""
    roll_mask = 0
    for value in values:
        if isinstance(value, SymbolicValue):
            roll_mask |= value.roll_mask
    return roll_mask


def list_later_roll_masks(values: Sequence[object]) -> list[int]:
    """Return, for each index, the combined roll mask of the values after it."""
    later_masks = [0] * len(values)
    for index in range(len(values) - 1, 0, -1):
        later_masks[index - 1] = later_masks[index] | get_roll_mask(values[index])
    return later_masks


def merge_weights(outcomes: Outcomes, value: object, weights: StateWeights) -> None:
    """Add `weights` to `outcomes[value]`. Either dict of weights may be modified and reused."""
    merged = outcomes.setdefault(value, weights)
    if merged is not weights:
        if len(weights) > len(merged):
            outcomes[value], merged, weights = weights, weights, merged
        for state, weight in weights.items():
            merged[state] = merged.get(state, 0) + weight
