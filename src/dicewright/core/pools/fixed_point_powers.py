"""Fixed-point arithmetic for the dice of a large pool that are never kept.

Where only the top few ranks matter, the other dice enter each weight as one huge power of a cumulative weight.
If the result is to be rounded anyway, those powers are computed in fixed point, so that a billion dice cost
little more than ten.
"""

from collections.abc import Callable
from functools import lru_cache
from math import log2, prod

from ..budget import get_current_budget
from ..distribution.support import repeat_operation
from ..distribution.weights import SMALL_SIZE_THRESHOLD, Distribution, Groups, stays_exact

type PowerFunction = Callable[[int, int], int]

GUARD_BITS = 32
_MIN_SAVED_BITS = 1000  # in each weight, for fixed point to be faster than exact powers
_MAX_SMALL_RESULT_BITS = 16_000


class FixedPointPowers:
    """The power functions for the top `rank_count` ranks of `groups`, with about `outcome_count` results.

    `functions[group_index](weight, n)` stands for `weight ** n`, where n omits at most `rank_count` dice of that
    group. Weights that are built from these powers are out of `total`, which has `total_bits` bits.
    """

    __slots__ = ("functions", "groups", "is_rounded", "total_bits")

    def __init__(self, groups: Groups, rank_count: int, outcome_count: int) -> None:
        self.groups = groups
        self.total_bits = sum([_count_power_bits(distribution, count) for distribution, count in groups])
        self.functions: list[PowerFunction] = [pow] * len(groups)
        self.is_rounded = False
        if self.total_bits <= _MIN_SAVED_BITS:
            return
        budget = get_current_budget()
        has_rounded_dice = any(distribution.support for distribution, _ in groups)
        if not has_rounded_dice and stays_exact(outcome_count, self.total_bits, budget):
            return
        # A small rounded die holds more bits than the budget asks for, and so should a small result.
        if (
            has_rounded_dice
            and outcome_count <= SMALL_SIZE_THRESHOLD
            and self.total_bits <= _MAX_SMALL_RESULT_BITS
            and all(distribution.has_few_outcomes for distribution, _ in groups)
        ):
            return
        # A power is too low by under 3 units for each die. For each face it is counted at most 3 times for each
        # subset of up to `rank_count` dice. At this precision the sum of the errors is under one guard bit.
        die_count = sum(count for _, count in groups)
        face_count = sum(distribution.size for distribution, _ in groups)
        subset_bits = min(die_count, rank_count * die_count.bit_length())
        precision = budget.bits + GUARD_BITS + subset_bits + (9 * die_count * face_count).bit_length()
        for index, (distribution, count) in enumerate(groups):
            saved_bits = _count_power_bits(distribution, count - rank_count) - precision
            if saved_bits > _MIN_SAVED_BITS:
                self.functions[index] = _create_power_function(
                    distribution.total, count - rank_count, precision
                )
                self.total_bits -= saved_bits
                self.is_rounded = True

    @property
    def total(self) -> int:
        pairs = zip(self.functions, self.groups)
        return prod([power(distribution.total, count) for power, (distribution, count) in pairs])


def round_weights_down(weights: dict[int, int], total: int) -> tuple[dict[int, int], int]:
    """Return weights that were built from fixed-point powers, and their total, with none above its true value."""
    bits = get_current_budget().bits + GUARD_BITS
    return {outcome: max(0, (weight << bits) // total - 1) for outcome, weight in weights.items()}, 1 << bits


def _create_power_function(total: int, dropped_count: int, precision: int) -> PowerFunction:
    @lru_cache(maxsize=4)  # a face needs its own power and that of the adjacent face
    def compute_scaled_power(weight: int) -> int:
        """Return (weight / total) ** dropped_count in units of 2 ** -precision, rounded down."""
        if not weight or (log2(total) - log2(weight)) * dropped_count > 2 * precision:
            return 0
        get_current_budget().check()
        return repeat_operation(
            lambda a, b: a * b >> precision, (weight << precision) // total, dropped_count
        )

    return lambda weight, exponent: compute_scaled_power(weight) * weight ** (exponent - dropped_count)


def _count_power_bits(distribution: Distribution, exponent: int) -> int:
    return int(log2(distribution.total) * 1024) * exponent // 1024 + 1
