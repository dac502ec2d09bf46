"""Optimal partitions of a roll's outcomes into one non-empty range for each entry of a table.

Outcome weights and target weights are scaled to one total. The total variation distance is then the
deficit over that total, where the deficit sums the weight by which each range is short of its target.
"""

from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from math import lcm
from typing import NamedTuple

from ..core.budget import get_current_budget


class Partition(NamedTuple):
    """Entry `order[k]` has the outcomes with indices in `range(boundaries[k], boundaries[k + 1])`."""

    order: list[int]
    boundaries: list[int]


class _State(NamedTuple):
    """A partition of the outcomes before index `stop`, as a linked list from its last range."""

    stop: int
    deficit: int
    entry: int
    parent: _State | None


class PartitionProblem(NamedTuple):
    """`cumulative[i]` is the weight of the outcomes before index i, on the scale of `targets`."""

    cumulative: list[int]
    targets: list[int]

    @staticmethod
    def from_weights(
        outcome_weights: Sequence[int], target_weights: Sequence[int | Fraction]
    ) -> PartitionProblem:
        """Return the problem with both lists of weights scaled to the same integer total."""
        denominator = lcm(*(weight.denominator for weight in target_weights))
        targets = [int(weight * denominator) for weight in target_weights]
        outcome_total, target_total = sum(outcome_weights), sum(targets)
        return PartitionProblem(
            list(accumulate((weight * target_total for weight in outcome_weights), initial=0)),
            [target * outcome_total for target in targets],
        )

    def get_range_weights(self, boundaries: Sequence[int]) -> list[int]:
        return [self.cumulative[stop] - self.cumulative[start] for start, stop in pairwise(boundaries)]

    def compute_deficit(self, partition: Partition) -> int:
        range_weights = self.get_range_weights(partition.boundaries)
        return sum(
            max(0, self.targets[entry] - weight) for entry, weight in zip(partition.order, range_weights)
        )

    def solve_in_order(self, order: list[int], radius: int | None = None) -> Partition:
        """Return an optimal partition that has the entries in `order`, or with a `radius` a good one."""
        outcome_count, boundaries = len(self.cumulative) - 1, [0]
        # Rounding each cumulative target gives an upper bound, with which the search skips most boundaries.
        for index, cumulative_target in enumerate(accumulate(self.targets[entry] for entry in order), 1):
            boundary = max(bisect_left(self.cumulative, cumulative_target), boundaries[-1] + 1)
            boundaries.append(min(boundary, outcome_count - len(order) + index))
        partition = Partition(order, [*boundaries[:-1], outcome_count])
        return self.improve_partition(partition, keep_order=True, radius=radius)

    def improve_partition(
        self,
        partition: Partition,
        *,
        keep_order: bool,
        radius: int | None = None,
        max_deficit: int | None = None,
    ) -> Partition:
        """Return an optimal partition of the same entries and outcomes; `partition` itself if it is one.

        Dynamic programming over the set of entries that have a range so far: n sets with `keep_order`, and
        otherwise up to 2^n. Each set holds the Pareto front of (outcomes used, deficit).
        With a `radius`, only the partitions whose boundaries move by at most that many outcomes are searched;
        with `max_deficit`, only those whose deficit is at most that.
        """
        order, end = partition.order, partition.boundaries[-1]
        targets = [self.targets[entry] for entry in order]
        upper_bound = self.compute_deficit(partition)
        if max_deficit is not None:
            upper_bound = min(upper_bound, max_deficit + 1)
        # An entry needs the previous one in the order, or else the previous one of equal weight.
        prerequisites = [
            1 << index >> 1
            if keep_order
            else sum(1 << other for other in range(index) if targets[other] == target)
            for index, target in enumerate(targets)
        ]
        # (bit mask of entries, the sum of the other entries' targets) -> Pareto front
        fronts = {(0, sum(targets)): [_State(partition.boundaries[0], 0, -1, None)]}
        total, first_weight = sum(targets), self.cumulative[partition.boundaries[0]]
        for depth in range(len(order)):
            candidates: dict[tuple[int, int], list[_State]] = {}
            first_stop, max_stop = 0, end - (len(order) - depth - 1)
            if radius is not None:
                boundary = partition.boundaries[depth + 1]
                first_stop, max_stop = boundary - radius, min(max_stop, boundary + radius)
            for (mask, remaining), front in fronts.items():
                get_current_budget().check()
                for index in [depth] if keep_order else range(len(order)):
                    if mask >> index & 1 or prerequisites[index] & ~mask:
                        continue
                    rest = remaining - targets[index]
                    min_stop = bisect_right(
                        self.cumulative, first_weight + total - rest - upper_bound, max(first_stop, 0)
                    )
                    # The entries that are left fall short by at least their excess over the outcomes left.
                    slack = upper_bound - rest + self.cumulative[end]
                    states = [
                        state
                        for state in self._append_range(front, order[index], min_stop, max_stop)
                        if state.deficit < upper_bound and state.deficit + self.cumulative[state.stop] < slack
                    ]
                    if states:
                        candidates.setdefault((mask | 1 << index, rest), []).extend(states)
            fronts = {key: _find_pareto_front(states) for key, states in candidates.items()}
        if not fronts:
            return partition
        [front] = fronts.values()
        state, entries, boundaries = front[-1], [], [end]
        while state.parent:
            entries.append(state.entry)
            state = state.parent
            boundaries.append(state.stop)
        return Partition(entries[::-1], boundaries[::-1])

    def _append_range(
        self, front: list[_State], entry: int, min_stop: int, max_stop: int
    ) -> Iterator[_State]:
        """For each stop, yield the best extension of a state of `front` by a range for `entry`.

        Of the states that leave the range its whole target, the last is the best. The others form a sliding
        window, in which the best has the least deficit plus cumulative weight. So the cost is linear.
        """
        cumulative, target = self.cumulative, self.targets[entry]
        window: deque[tuple[int, _State]] = deque()
        entered_count = saturated_count = 0
        for stop in range(max(min_stop, front[0].stop + 1), max_stop + 1):
            while entered_count < len(front) and (state := front[entered_count]).stop < stop:
                key = state.deficit + cumulative[state.stop]
                while window and window[-1][0] >= key:
                    window.pop()
                window.append((key, state))
                entered_count += 1
            threshold = cumulative[stop] - target
            while saturated_count < entered_count and cumulative[front[saturated_count].stop] <= threshold:
                saturated_count += 1
            while window and cumulative[window[0][1].stop] <= threshold:
                window.popleft()
            parent = front[saturated_count - 1]
            if window and (not saturated_count or window[0][0] - threshold < parent.deficit):
                yield _State(stop, window[0][0] - threshold, entry, window[0][1])
            else:
                yield _State(stop, parent.deficit, entry, parent)
            if saturated_count == len(front):
                return

    def balance_boundaries(self, partition: Partition) -> Partition:
        """Return `partition` with each error shared in proportion to the targets, at no cost in deficit.

        Total variation does not distinguish which of two neighbours has a surplus. Chi-squared does.
        """
        boundaries = partition.boundaries.copy()
        for index, (left, right) in enumerate(pairwise(self.targets[entry] for entry in partition.order)):
            start, stop = boundaries[index], boundaries[index + 2]
            low, high = self.cumulative[start], self.cumulative[stop]
            proportional = low + (high - low) * left // (left + right or 1)
            above = min(bisect_right(self.cumulative, proportional, start + 1), stop - 1)
            costs = []
            for boundary in max(above - 1, start + 1), above:
                left_error = self.cumulative[boundary] - low - left
                right_error = high - self.cumulative[boundary] - right
                chi_squared = left_error**2 * right + right_error**2 * left
                costs.append((abs(left_error) + abs(right_error), chi_squared, boundary))
            boundaries[index + 1] = min(costs)[-1]
        return Partition(partition.order, boundaries)


def find_ordered_partition(
    outcome_weights: Sequence[int], target_weights: Sequence[int | Fraction]
) -> list[int]:
    """Return the start index of each target's non-empty range of outcomes, at the least total variation.

    The ranges are in the order of `target_weights`, which may not outnumber `outcome_weights`. Both lists
    may have any positive total. It takes O(targets x outcomes) time at worst.
    """
    problem = PartitionProblem.from_weights(outcome_weights, target_weights)
    partition = problem.solve_in_order(list(range(len(target_weights))))
    return problem.balance_boundaries(partition).boundaries[:-1]


def _find_pareto_front(states: list[_State]) -> list[_State]:
    """Return the `states` for which no other uses at most as many outcomes with at most the same deficit."""
    front: list[_State] = []
    for state in sorted(states, key=lambda state: state[:2]):
        if not front or state.deficit < front[-1].deficit:
            front.append(state)
    return front
