"""Running the stages of a compiled body in bounded memory. See `compiler.stages`."""

from collections.abc import Callable, Iterable
from itertools import batched, islice
from typing import Any

from ...core.budget import get_current_budget
from ..runtime.arguments import BATCH_SIZE, ArgumentCases, Axis

# A function of (states, axis); the index of the argument that it enumerates; its states; and its successors.
type Stage = tuple[Callable[[Iterable[Any], Axis], None], int, dict[Any, int], tuple[Stage, ...]]
NO_ARGUMENT, ALL_ARGUMENTS = -1, -2

_MAX_STATE_COUNT = 50_000  # in one table, before its stage runs on what it has so far


def run_stages(
    stages: Iterable[Stage], cases: ArgumentCases, should_stop: Callable[[int], bool], scale: int = 1
) -> bool:
    """Run each of `stages` and its successors on its states. Return False if stopped.

    Before a stage of more than BATCH_SIZE iterations, `should_stop` is called with that number. `scale` is the
    estimated number of times that the tables of `stages` will fill up.
    """
    for run_stage, argument_index, table, successors in stages:
        if not table:
            continue
        axis_size = (
            cases.count if argument_index == ALL_ARGUMENTS else cases.axis_sizes.get(argument_index, 1)
        )
        iteration_count = len(table) * axis_size
        if iteration_count * scale <= BATCH_SIZE:
            run_stage(table.items(), *_split_axis(cases, argument_index, axis_size, True))
        elif should_stop(iteration_count * scale):
            return False
        else:
            finished_count, block_size = 0, min(axis_size, BATCH_SIZE)
            for block in _split_axis(cases, argument_index, axis_size, len(table) > 1):
                for states in batched(table.items(), BATCH_SIZE // block_size, strict=False):
                    run_stage(states, block)
                    get_current_budget().check()
                    finished_count += len(states) * block_size
                    full_stages = [stage for stage in successors if len(stage[2]) > _MAX_STATE_COUNT]
                    fill_count = max(1, iteration_count // finished_count)
                    if not run_stages(full_stages, cases, should_stop, scale * fill_count):
                        return False
        table.clear()
        if successors and not run_stages(successors, cases, should_stop, scale):
            return False
    return True


def _split_axis(cases: ArgumentCases, argument_index: int, axis_size: int, is_reused: bool) -> Iterable[Axis]:
    """Return the weighted values of an argument in blocks, which can be iterated repeatedly if `is_reused`."""
    if argument_index == ALL_ARGUMENTS:
        return cases.enumerate_batches()
    if argument_index == NO_ARGUMENT:
        return [[(None, 1)]]
    axis = cases.get_axis(argument_index)
    if axis_size <= BATCH_SIZE:
        return [axis]
    if is_reused:
        return batched(axis, BATCH_SIZE, strict=False)
    return (islice(axis, BATCH_SIZE) for _ in range(0, axis_size, BATCH_SIZE))
