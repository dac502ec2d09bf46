"""Argument coercion, and the cases of a call: one for each joint outcome of its rolled arguments."""

from collections.abc import Iterable, Iterator
from itertools import batched, islice, product
from math import prod
from typing import Any

from ... import limits
from ...core.budget import format_count, get_current_budget
from ...core.distribution.weights import Distribution
from ...core.errors import LimitError
from ...core.pools.enumeration import count_rolls, enumerate_rolls
from .cache import CallCache
from .values import Dice, Value, get_constant_die

type Axis = Iterable[tuple[Any, int]]  # values with their weights

BATCH_SIZE = 2048  # cases between deadline checks
_BLOCK_SIZE = 50_000  # values of the streamed argument in memory at once
_MIN_SECONDS_PER_CASE = 5e-8
_MAX_AXIS_BYTES = 1_500_000_000


def coerce_arguments(parameter_types: str, arguments: tuple[Value, ...]) -> tuple[list[Value], list[int]]:
    """Return `arguments` converted to `parameter_types`, and the indices of the dice that must be rolled."""
    values = list(arguments)
    rolled_indices = []
    for index, value in enumerate(arguments):
        parameter_type = parameter_types[index]
        if isinstance(value, Dice):
            if parameter_type in "ns":
                rolled_indices.append(index)
        elif parameter_type == "d":
            values[index] = get_constant_die(value if isinstance(value, int) else sum(value))
        elif isinstance(value, int):
            if parameter_type in "sS":
                values[index] = (value,)
        elif parameter_type in "nN":
            values[index] = sum(value)
    return values, rolled_indices


class ArgumentCases:
    """`pools` maps the index of each rolled argument to its die and dice count; `count` is the number of cases."""

    def __init__(
        self,
        parameter_types: str,
        values: list[Value],
        rolled_indices: list[int],
        highest_first: bool,
        cache: CallCache,
    ) -> None:
        self._cache = cache
        self.parameter_types = parameter_types
        self.values = values
        self.highest_first = highest_first
        self.pools: dict[int, tuple[Distribution, int]] = {}
        self.axis_sizes: dict[int, int] = {}
        self.axis_totals: dict[int, int] = {}  # the total weights, including any weight lost to rounding
        self.max_roll_count = 1  # the size of the largest axis of several dice
        self.credited_count = 0  # the iterations that the dispatcher has added to `Function.symbolic_credit`
        self.count = self.denominator = 1
        for index in rolled_indices:
            dice = values[index]
            assert isinstance(dice, Dice)
            die, count = self.pools[index] = (
                (dice.sum_distribution, 1) if parameter_types[index] == "n" else (dice.die, dice.count)
            )
            size = len(die.weights) if die.support is None else die.support.size
            if size and count > 1:
                size = count_rolls(size, count)
                self.max_roll_count = max(self.max_roll_count, size)
                if count * (die.total.bit_length() - 1) > limits.MAX_ROLL_WEIGHT_BITS:
                    raise LimitError(
                        f"A roll of {format_count(count)} dice is too large to pass to a function.",
                        "Use fewer dice, or the built-in functions, which do not roll them.",
                    )
            self.axis_sizes[index] = size
            self.axis_totals[index] = total = die.total**count
            self.count *= size
            self.denominator *= total

    def check_enumeration_cost(
        self, iteration_count: int, display_name: str, fallback_reason: str = ""
    ) -> None:
        """Raise LimitError if `iteration_count` iterations would exceed the memory limit or the deadline."""
        axis_bytes = max(
            min(size, iteration_count) * (30 if self.pools[index][1] > 1 else 10)
            for index, size in self.axis_sizes.items()
        )
        remaining_seconds = get_current_budget().get_remaining_seconds()
        if axis_bytes > _MAX_AXIS_BYTES or iteration_count > remaining_seconds / _MIN_SECONDS_PER_CASE:
            raise LimitError(
                f"{display_name} would run once for each of {format_count(self.count)} rolls, which is too many.",
                f"{fallback_reason} Use fewer dice, or ask only for counts, positions and sums of a roll.".strip(),
            )

    def get_axis(self, index: int) -> Axis:
        """Return the weighted values of a rolled argument: a collection up to BATCH_SIZE, or else an iterator."""
        die, count = self.pools[index]
        if self.axis_sizes[index] > BATCH_SIZE:
            return zip(*self._enumerate_columns(index))
        if self.parameter_types[index] == "n":
            return die.get_complete_weights().items()
        axis: Axis | None = self._cache.get(key := (die, count, self.highest_first))
        if axis is None:
            axis = list(zip(*self._enumerate_columns(index)))
            self._cache.store_entry(
                key, axis, 0, len(axis) * (150 + count * (8 + die.total.bit_length() // 8))
            )
        return axis

    def enumerate_bindings(
        self, parameters: list[str], bindings: dict[str, Value], indices: list[int]
    ) -> Iterator[int]:
        """Yield the weight of each joint outcome of the arguments at `indices`, of which the first varies fastest.

        Meanwhile, `bindings` maps the name of each of those `parameters` to its outcome.
        """
        name, inner_indices = parameters[indices[-1]], indices[:-1]
        for bindings[name], weight in self.get_axis(indices[-1]):
            if inner_indices:
                for inner_weight in self.enumerate_bindings(parameters, bindings, inner_indices):
                    yield weight * inner_weight
            else:
                yield weight

    def enumerate_batches(self) -> Iterable[Axis]:
        """Return the reversed arguments of all cases in AnyDice's order, in which the first varies fastest."""
        if self.count > BATCH_SIZE:
            return self._stream_batches()
        return [_combine_columns([*map(self._enumerate_columns, reversed(range(len(self.values))))])]

    def _stream_batches(self) -> Iterator[Axis]:
        budget = get_current_budget()
        # Only the argument that varies slowest can be streamed in blocks without changing the order.
        streamed_index = max(self.axis_sizes)
        indices = range(len(self.values) - 1, -1, -1)
        columns = {
            index: [*map(tuple, self._enumerate_columns(index))]
            for index in indices
            if index != streamed_index
        }
        streamed_columns = self._enumerate_columns(streamed_index)
        for values, weights in zip(
            *[batched(column, _BLOCK_SIZE, strict=False) for column in streamed_columns]
        ):
            columns[streamed_index] = [values, weights]
            cases = _combine_columns([columns[index] for index in indices])
            for _ in range(0, self.count // self.axis_sizes[streamed_index] * len(values), BATCH_SIZE):
                budget.check()
                yield islice(cases, BATCH_SIZE)

    def _enumerate_columns(self, index: int) -> tuple[Iterable[Any], Iterable[int]]:
        """Return the values of an argument, and their weights."""
        if index not in self.pools:
            return (self.values[index],), (1,)
        die, count = self.pools[index]
        if count > 1:
            return enumerate_rolls(die, count, self.highest_first)
        faces = die.get_complete_weights()
        return (faces if self.parameter_types[index] == "n" else zip(faces)), faces.values()


def _combine_columns(column_pairs: list[Any]) -> Axis:
    """Return the Cartesian product of the (values, weights) `column_pairs`, with the weights multiplied."""
    value_columns, weight_columns = zip(*column_pairs)
    return zip(product(*value_columns), map(prod, product(*weight_columns)))
