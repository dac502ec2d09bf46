"""Iteration over many rows within the time limit."""

from collections.abc import Iterable, Iterator
from itertools import batched, chain

from ..core.budget import get_current_budget

_BATCH_SIZE = 64  # a row with an exact fraction can take milliseconds


def iterate_in_budget[T](items: Iterable[T]) -> Iterator[T]:
    """Return an iterator over `items` that raises LimitError once the current budget's time is up."""
    budget = get_current_budget()

    def check_batch(batch: tuple[T, ...]) -> tuple[T, ...]:
        budget.check()
        return batch

    return chain.from_iterable(map(check_batch, batched(items, _BATCH_SIZE, strict=False)))
