"""Memoization of calls and dice operations, in bounded memory."""

from collections.abc import Hashable
from typing import Any

from ...core.budget import get_current_budget
from .results import ResultWeights, compact_results
from .values import Dice, Value

_MAX_BYTES = 400_000_000
_BYTES_PER_DEADLINE_CHECK = 50_000  # running time is roughly proportional to the bytes stored


class CallCache(dict[Hashable, Any]):
    __slots__ = ("_byte_count", "_next_check_bytes", "pending_results")

    def __init__(self) -> None:
        self.pending_results: list[ResultWeights] = []  # of the calls in progress, which hold cached dice
        self._byte_count = 0
        self._next_check_bytes = _BYTES_PER_DEADLINE_CHECK

    def store_entry(self, key: Hashable, entry: object, value: Value, key_bytes: int = 0) -> None:
        """Store `entry`, whose size is estimated from the `value` in it. A full cache is cleared first."""
        entry_bytes = 400 + key_bytes
        if type(value) is Dice and value.deferred_sum:
            terms = value.deferred_sum.terms
            entry_bytes += 200 * sum([term.size * min(count, 1000) for term, count in terms.items()])
        elif type(value) is Dice:
            die, count = value.die, value.count
            entry_bytes += (
                die.size * (count if count < 1000 else 1000) * (100 + (die.total.bit_length() >> 2))
            )
        elif type(value) is int:
            entry_bytes += value.bit_length() >> 3
        elif type(value) is tuple:
            entry_bytes += 32 * len(value)
        self._byte_count += entry_bytes
        if self._byte_count > self._next_check_bytes:
            if self._byte_count > _MAX_BYTES:
                self.clear()
                for results in self.pending_results:
                    compact_results(results)
                self._byte_count = entry_bytes
            self._next_check_bytes = self._byte_count + _BYTES_PER_DEADLINE_CHECK
            get_current_budget().check()
        self[key] = entry

    def intern_dice(self, dice: Dice) -> Dice:
        """Return the first single die that had the same weights as `dice`, so that operations on it are cached.

        This is what ends the work in a loop such as `X: [reroll X as X]` once it reaches a fixed point.
        """
        die = dice.die
        if not die.has_few_outcomes:
            return dice
        weights = die.get_complete_weights()
        interned_dice: Dice = self.setdefault((die.total, *weights, *weights.values()), dice)
        return interned_dice


def estimate_key_bytes(inputs: tuple[Value | None, ...]) -> int:
    """Return the memory that a key holds in the sequences among `inputs`."""
    byte_count = 0
    for value in inputs:
        if type(value) is tuple:
            byte_count += 8 * len(value)
    return byte_count
