"""The assignment of a table's entries to ranges of outcomes, when their order is free.

The problem is NP-hard in general, since it contains 3-partition. It is solved exactly on a uniform die and
for few entries. Otherwise a local search gives a partition, and a relaxation gives a lower bound.
"""

from bisect import bisect_left
from collections import Counter
from heapq import heapify, heapreplace, nlargest
from itertools import accumulate
from math import prod
from operator import sub

from ..core.budget import get_current_budget
from .partition import Partition, PartitionProblem

_MAX_EXACT_WORK = 15 << 15  # entries times their subsets, where those of equal weight are interchangeable
_WINDOW_SIZE = 6  # adjacent ranges that the local search solves exactly
_MAX_SEARCH_WORK = 500  # rounds times entries, for each starting order
_SEARCH_RADIUS = 8  # outcomes by which the local search moves all boundaries at once
_MAX_BOUND_WORK = 300_000  # distinct targets times outcomes


def apportion_outcomes(problem: PartitionProblem) -> Partition:
    """Return an optimal partition of equally likely outcomes, by largest remainders. The order is kept."""
    outcome_weight, targets = problem.cumulative[1], problem.targets
    counts = [max(1, target // outcome_weight) for target in targets]
    indices, surplus = range(len(targets)), sum(counts) - (len(problem.cumulative) - 1)
    for index in nlargest(
        -surplus, indices, key=lambda index: targets[index] - counts[index] * outcome_weight
    ):
        counts[index] += 1
    # Each outcome taken back for a rare entry costs the same deficit. The largest ranges miss one the least.
    heap = [(-count, index) for index, count in enumerate(counts)]
    heapify(heap)
    for _ in range(surplus):
        counts[index := heap[0][1]] -= 1
        heapreplace(heap, (-counts[index], index))
    return Partition(list(indices), list(accumulate(counts, initial=0)))


def find_free_partition(problem: PartitionProblem) -> tuple[Partition, int]:
    """Return a partition with the entries in any order, and a lower bound on the deficit of every partition.

    The bound equals the partition's deficit if that is proved optimal. A tie goes to the given order.
    """
    given_order = list(range(len(problem.targets)))
    ascending_order = sorted(given_order, key=problem.targets.__getitem__)
    peaked_order = ascending_order[::2] + ascending_order[1::2][::-1]
    lower_bound = _compute_lower_bound(problem)
    best = given_partition = problem.solve_in_order(given_order, _SEARCH_RADIUS)
    subset_count = prod(count + 1 for count in Counter(problem.targets).values())
    is_small = len(given_order) * subset_count <= _MAX_EXACT_WORK
    # The exact search needs only one good upper bound to prune with.
    for order in [peaked_order] if is_small else [peaked_order, ascending_order, given_order]:
        if problem.compute_deficit(best) > lower_bound:
            start = given_partition if order is given_order else problem.solve_in_order(order, _SEARCH_RADIUS)
            best = min(best, _search_locally(problem, start, lower_bound), key=problem.compute_deficit)
    # The exact search of the given order is fast once it has to match a good partition.
    max_deficit = problem.compute_deficit(best)
    given_partition = problem.improve_partition(given_partition, keep_order=True, max_deficit=max_deficit)
    best = min(given_partition, best, key=problem.compute_deficit)
    if is_small and problem.compute_deficit(best) > lower_bound:
        best = problem.improve_partition(best, keep_order=False)
        lower_bound = problem.compute_deficit(best)
    return best, lower_bound


def _search_locally(problem: PartitionProblem, partition: Partition, lower_bound: int) -> Partition:
    """Return a local optimum near `partition`, under three moves that are each solved exactly.

    They are: the best nearby boundaries for the order, the best order for the boundaries, and the best of both
    within a window of adjacent ranges.
    """
    entry_count = len(partition.order)
    for round_index in range(max(1, _MAX_SEARCH_WORK // entry_count)):
        if (deficit := problem.compute_deficit(partition)) == lower_bound:
            break
        order, boundaries = _sort_entries(problem, partition), partition.boundaries.copy()
        for start in range(round_index % 2, entry_count - 1, _WINDOW_SIZE // 2):
            stop = start + _WINDOW_SIZE
            window = Partition(order[start:stop], boundaries[start : stop + 1])
            order[start:stop], boundaries[start : stop + 1] = problem.improve_partition(
                window, keep_order=False
            )
        partition = problem.improve_partition(
            Partition(order, boundaries), keep_order=True, radius=_SEARCH_RADIUS
        )
        if problem.compute_deficit(partition) == deficit:
            break
    return partition


def _sort_entries(problem: PartitionProblem, partition: Partition) -> list[int]:
    """Return the best order for the boundaries of `partition`: the k-th lightest range gets the k-th target."""
    range_weights, order = problem.get_range_weights(partition.boundaries), partition.order.copy()
    range_indices = sorted(range(len(order)), key=range_weights.__getitem__)
    for range_index, entry in zip(range_indices, sorted(partition.order, key=problem.targets.__getitem__)):
        order[range_index] = entry
    return order


def _compute_lower_bound(problem: PartitionProblem) -> int:
    """Return the greatest of three lower bounds on the deficit, which equals the total surplus of the ranges."""
    cumulative, outcome_count = problem.cumulative, len(problem.cumulative) - 1
    # Ranges are disjoint, so the k-th lightest weighs at least as much as the k-th lightest outcome.
    outcome_weights = sorted(problem.get_range_weights(range(outcome_count + 1)))
    surplus = sum(max(0, weight - target) for weight, target in zip(outcome_weights, sorted(problem.targets)))
    # The k heaviest outcomes belong to at most k entries, whose targets are at most the k greatest.
    excesses = map(sub, reversed(outcome_weights), sorted(problem.targets, reverse=True))
    surplus = max(surplus, *accumulate(excesses))
    target_counts, total_error = Counter(problem.targets), 0
    # If ranges could overlap, each entry would take the one that is nearest to its target.
    for target, count in (
        target_counts.items() if len(target_counts) * outcome_count <= _MAX_BOUND_WORK else ()
    ):
        get_current_budget().check()
        errors: list[int] = []
        for start, base in enumerate(cumulative[:-1]):
            stop = bisect_left(cumulative, base + target, start + 1, outcome_count)
            errors += (
                abs(cumulative[stop] - base - target),
                abs(cumulative[max(stop - 1, start + 1)] - base - target),
            )
        total_error += count * min(errors)
    return max(surplus, (total_error + 1) // 2)
