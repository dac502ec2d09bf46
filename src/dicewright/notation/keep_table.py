"""Sums of the highest fair dice by a recurrence whose states the cells of a sweep share."""

from functools import lru_cache
from math import comb

from ..core.distribution.weights import Distribution

# Past these, the engine's direct method is faster unless nearly every state is shared.
_MAX_SIDE_COUNT = 100
_MAX_STEP_COUNT = 2500  # sides times the square of the kept dice
_MAX_TOTAL_BITS = 256
_CACHED_STATE_COUNT = 8192
_WORD_BYTES = 8


class KeepTable:
    def __init__(self) -> None:
        self._get_packed_weights = lru_cache(_CACHED_STATE_COUNT)(self._compute_packed_weights)

    def compute_kept_sum(
        self, dice_count: int, side_count: int, kept_count: int, is_highest: bool
    ) -> Distribution | None:
        """Return the sum of the `kept_count` highest or lowest of these dice, or None if the table does not apply."""
        if not (0 < kept_count <= dice_count <= _MAX_TOTAL_BITS and 1 < side_count <= _MAX_SIDE_COUNT):
            return None
        total = side_count**dice_count
        if total.bit_length() > _MAX_TOTAL_BITS or side_count * kept_count**2 > _MAX_STEP_COUNT:
            return None
        byte_count = _WORD_BYTES * (total.bit_length() // (8 * _WORD_BYTES) + 1)
        outcomes = range(kept_count, kept_count * side_count + 1)
        packed = self._get_packed_weights(dice_count, side_count, kept_count, 8 * byte_count)
        # Reading the digits in the opposite order reflects the die, which turns the highest into the lowest.
        data = packed.to_bytes(len(outcomes) * byte_count)
        weights = [
            int.from_bytes(data[start : start + byte_count]) for start in range(0, len(data), byte_count)
        ]
        return Distribution(dict(zip(outcomes, reversed(weights) if is_highest else weights)), total)

    def _compute_packed_weights(
        self, dice_count: int, side_count: int, kept_count: int, digit_bits: int
    ) -> int:
        """Return an integer whose digit n is the weight of the n-th lowest sum, by the dice that show the top face."""
        remaining_weight: int = side_count**dice_count
        packed, face_shift = 0, (side_count - 1) * digit_bits
        for top_count in range(kept_count if side_count > 1 else 0):
            choice_count, other_count = comb(dice_count, top_count), dice_count - top_count
            others = self._get_packed_weights(other_count, side_count - 1, kept_count - top_count, digit_bits)
            packed += choice_count * others << top_count * face_shift
            remaining_weight -= choice_count * (side_count - 1) ** other_count
        return packed + (remaining_weight << kept_count * face_shift)
