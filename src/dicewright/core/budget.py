"""The limits on time, memory and precision of one request."""

from collections.abc import Callable
from contextvars import ContextVar
from math import inf
from time import monotonic
from typing import Self

from .. import limits
from .errors import DiceError, LimitError, PrecisionError

# Slightly faster than flint multiplies on a desktop, so that only infeasible products are refused.
_BITS_PER_SECOND = 1e9

TIME_LIMIT_HINT = (
    "Ask a smaller question, or allow more time with --time-limit (in Python, `Budget(time_limit=...)`)."
)


class Budget:
    """The limits for all dice arithmetic inside a `with` block, in this thread or task only.

    `time_limit` is in seconds. `exact` forbids rounding; otherwise rounded weights keep `bits` bits.
    `progress` is called periodically with the elapsed seconds and a description of the current activity.
    An omitted argument is inherited from the enclosing budget.
    """

    __slots__ = (
        "_token",
        "activity",
        "bits",
        "deadline",
        "exact",
        "is_inconclusive",
        "is_speculative",
        "progress",
        "start_time",
        "time_limit",
    )

    def __init__(
        self,
        time_limit: float | None = None,
        *,
        exact: bool = False,
        bits: int | None = None,
        progress: Callable[[float, str], None] | None = None,
    ) -> None:
        if time_limit is not None and not (isinstance(time_limit, (int, float)) and time_limit > 0):
            raise DiceError(f"The time limit must be more than 0 seconds, not {time_limit!r}.")
        if bits is not None and not (isinstance(bits, int) and 64 <= bits <= limits.MAX_PRECISION_BITS):
            raise DiceError(
                f"The precision must be from 64 to {limits.MAX_PRECISION_BITS:,} bits, not {bits!r}."
            )
        parent, now = _current_budget.get(), monotonic()
        self.exact: bool = exact or (parent is not None and parent.exact)
        self.bits: int = bits or (parent.bits if parent else limits.DEFAULT_PRECISION_BITS)
        self.progress: Callable[[float, str], None] | None = progress or (parent.progress if parent else None)
        self.start_time: float = parent.start_time if parent else now
        self.activity: str = parent.activity if parent else ""
        # Set by a statistic whose result could change if more bits revealed outcomes that are not known to exist.
        self.is_inconclusive = False
        # True during the search for such outcomes, which is abandoned if it is expensive.
        self.is_speculative: bool = parent is not None and parent.is_speculative
        self.time_limit: float | None = time_limit
        self.deadline: float = inf if time_limit is None else now + time_limit
        if parent and parent.time_limit is not None and parent.deadline <= self.deadline:
            self.time_limit, self.deadline = parent.time_limit, parent.deadline

    def __enter__(self) -> Self:
        self._token = _current_budget.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _current_budget.reset(self._token)

    def check(self) -> None:
        """Raise LimitError if the deadline has passed. Long loops call this every few milliseconds."""
        now = monotonic()
        if now > self.deadline:
            raise LimitError(f"No answer within the time limit of {self.time_limit:g} s.", TIME_LIMIT_HINT)
        if self.progress:
            self.progress(now - self.start_time, self.activity)

    def get_remaining_seconds(self) -> float:
        """Return the seconds until the deadline; infinity if there is none."""
        return self.deadline - monotonic()

    def check_duration(self, operation_count: int, operations_per_second: float) -> None:
        """Raise LimitError if `operation_count` operations at this rate would pass the deadline."""
        if operation_count > operations_per_second * self.get_remaining_seconds() > 0:
            raise LimitError(
                f"This cannot finish within the time limit of {self.time_limit:g} s.", TIME_LIMIT_HINT
            )

    def check_allocation(self, outcome_count: int, weight_bits: int, product_count: int = 1) -> None:
        """Raise LimitError if `outcome_count` weights of `weight_bits` bits exceed a size limit or the deadline.

        `product_count` is the number of multiplications of that size. Call this before the computation:
        flint cannot be interrupted, and it aborts the process when memory runs out.
        """
        bit_count = outcome_count * (weight_bits + 64)
        if outcome_count > limits.MAX_OUTCOME_COUNT:
            raise LimitError(
                f"This needs a die of {format_count(outcome_count)} outcomes, "
                f"and the limit is {limits.MAX_OUTCOME_COUNT:,}.",
                "Use fewer dice or fewer sides.",
            )
        if bit_count > limits.MAX_DIE_BITS:
            raise LimitError(
                f"The odds would take {format_count(bit_count >> 23)} MB, "
                f"and the limit is {limits.MAX_DIE_BITS >> 23} MB.",
                "Allow rounding (leave out --exact), or use fewer dice." if self.exact else "Use fewer dice.",
            )
        if bit_count > 1 << 24:
            self.check_duration(bit_count * product_count, _BITS_PER_SECOND)
        self.check()


_current_budget: ContextVar[Budget | None] = ContextVar("budget", default=None)
_UNTIMED_BUDGET = Budget()


def get_current_budget() -> Budget:
    """Return the innermost active budget. Outside any request, size is limited and time is not."""
    return _current_budget.get() or _UNTIMED_BUDGET


def run_request[T](
    compute: Callable[[], T], time_limit: float | None = None, *, exact: bool = False, bits: int | None = None
) -> T:
    """Return `compute()` under a new budget, retrying with four times the bits after each PrecisionError."""
    if time_limit is None and (_current_budget.get() or _UNTIMED_BUDGET).time_limit is None:
        time_limit = limits.DEFAULT_TIME_LIMIT_SECONDS
    budget = Budget(time_limit, exact=exact, bits=bits)
    token = _current_budget.set(budget)
    try:
        while True:
            try:
                return compute()
            except PrecisionError as error:
                if budget.bits >= limits.MAX_PRECISION_BITS:
                    error.hint = None
                    raise
                budget.bits = min(4 * budget.bits, limits.MAX_PRECISION_BITS)
    except MemoryError:
        raise LimitError("This needs more memory than there is.", "Ask a smaller question.") from None
    finally:
        _current_budget.reset(token)


def format_count(count: int) -> str:
    """Return `count` for a message: in full below 10^15, and otherwise as a power of ten."""
    return f"{count:,}" if count < 10**15 else f"about 10^{int(count.bit_length() * 0.30103)}"
