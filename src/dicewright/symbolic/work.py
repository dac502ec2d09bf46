"""The work limit of symbolic execution, and the exceptions that abandon it."""

from collections.abc import Collection, Iterable, Iterator
from itertools import batched
from math import inf

from ..core.budget import get_current_budget

MAX_PATH_COUNT = 100_000
_CHECK_INTERVAL = 20_000  # work units between checks of the deadline
# Cached over all rolls together. It also keeps each roll's state count below 2^STATE_BITS.
_MAX_CACHED_TRANSITIONS = 500_000
_FORECAST_MARGIN = 3  # by which a forecast must exceed the final limit
_MIN_FORECAST_LENGTH = 16


class UnsupportedOperationError(Exception):
    """The function needs enumeration. The message completes the sentence "Line N ..."."""


class StrategyError(UnsupportedOperationError):
    """The current strategy cannot execute the function, but another may."""


class WorkLimitError(StrategyError):
    """Symbolic execution exceeded its work limit or a memory limit."""

    def __init__(self) -> None:
        super().__init__("distinguishes too many rolls")


class WorkCounter:
    """Counts work against `limit`, in units of about a quarter of a microsecond.

    A counter, unlike a clock, makes the choice of strategy reproducible. `final_limit` is the most that
    any later attempt could be given, so work that is forecast to need far more is abandoned at once.
    """

    def __init__(self, limit: float, final_limit: float = inf) -> None:
        self.limit, self.final_limit = limit, final_limit
        self.spent = 0
        self.transition_count = 0
        self._next_check: float = 0

    def add_work(self, units: int) -> None:
        """Count `units`, and raise WorkLimitError if the total exceeds the limit."""
        self.spent += units
        if self.spent > self._next_check:
            if self.spent > self.limit or self.transition_count > _MAX_CACHED_TRANSITIONS:
                raise WorkLimitError
            self._next_check = min(self.spent + _CHECK_INTERVAL, self.limit)
            get_current_budget().check()

    def iterate_with_forecast[T](self, items: Collection[T], later_loop_count: int = 0) -> Iterable[T]:
        """Return `items` for a loop, which is followed by `later_loop_count` loops of at least the same work.

        It raises WorkLimitError if the cheaper of its last two batches extrapolates to far beyond `final_limit`.
        """
        if len(items) < _MIN_FORECAST_LENGTH or self.final_limit == inf:
            return items
        return self._iterate_batches(items, later_loop_count)

    def _iterate_batches[T](self, items: Collection[T], later_loop_count: int) -> Iterator[T]:
        batch_size, previous_work = len(items).bit_length(), 0
        remaining_count = len(items) // batch_size * (1 + later_loop_count)
        for batch in batched(items, batch_size, strict=False):
            first_work = self.spent
            yield from batch
            batch_work, remaining_count = self.spent - first_work, remaining_count - 1
            if min(batch_work, previous_work) * remaining_count > _FORECAST_MARGIN * self.final_limit:
                raise WorkLimitError
            previous_work = batch_work
