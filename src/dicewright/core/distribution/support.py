"""The possible outcomes of a rounded die, stored as arithmetic progressions so that their number costs nothing."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress, count, pairwise
from math import gcd, inf, lcm
from operator import add, sub
from typing import Any

from ..budget import get_current_budget
from ..errors import LimitError

type Bound = Any  # a rational number, or plus or minus infinity
type Run = tuple[int, Bound, Bound]  # (remainder, low, high): an infinite bound does not imply the remainder

# The bits of `Support.certainty`. A known bound is a possible outcome or, if infinite, is really approached.
KNOWN_MIN, KNOWN_MAX = 1, 2
KNOWN_BOUNDS = KNOWN_MIN | KNOWN_MAX
EXACT = KNOWN_BOUNDS | 4  # every member is a possible outcome

_MAX_RUN_COUNT = 4_000_000
_MAX_DIVISION_RUN_COUNT = 10_000


class Support:
    """A set of integers that contains every possible outcome. Each run holds low, low + step, ... up to high.

    `certainty` tells which members are proven possible. Every operation keeps both claims sound.
    The support of a die of fractions is an interval, from `from_bounds`, of which only the bounds have meaning.
    """

    __slots__ = ("certainty", "runs", "step")

    def __init__(self, step: int, runs: Iterable[Run], certainty: int = EXACT) -> None:
        self.step = step
        self.runs: list[Run] = []
        for remainder, low, high in sorted(runs):
            if low > high:
                continue
            if self.runs and self.runs[-1][0] == remainder and low <= add_bounds(self.runs[-1][2], step):
                _, low, last_high = self.runs.pop()
                high = max(high, last_high)
            self.runs.append((remainder, low, high))
        self.certainty = certainty if self.runs else EXACT

    @staticmethod
    def from_outcomes(outcomes: Iterable[int]) -> Support:
        members = sorted(set(outcomes))
        gaps = list(map(sub, members[1:], members))
        step = gcd(*gaps) or 1
        run_starts = [0, *compress(count(1), map(step.__ne__, gaps)), len(members)] if members else []
        return Support(
            step,
            [(members[0] % step, members[start], members[stop - 1]) for start, stop in pairwise(run_starts)],
        )

    @staticmethod
    def from_range(low: Bound, high: Bound, step: int = 1, certainty: int = EXACT) -> Support:
        """Return low, low + step, ... high. Either bound may be infinite; if both are, 0 is a member."""
        anchor = low if low != -inf else high if high != inf else 0
        return Support(step, [(anchor % step, low, high)], certainty)

    @staticmethod
    def from_bounds(low: Bound, high: Bound, certainty: int = 0) -> Support:
        """Return the interval from `low` to `high`, with nothing known about the outcomes inside it."""
        return Support(1, [(0, low, high)], certainty & KNOWN_BOUNDS)

    @property
    def min(self) -> Bound:
        return min([low for _, low, _ in self.runs], default=inf)

    @property
    def max(self) -> Bound:
        return max([high for _, _, high in self.runs], default=-inf)

    @property
    def size(self) -> Bound:
        """The number of members, which may be infinity."""
        if self.min == -inf or self.max == inf:
            return inf
        return sum([(high - low) // self.step + 1 for _, low, high in self.runs])

    @property
    def is_exact(self) -> bool:
        return self.certainty == EXACT

    def replace_certainty(self, certainty: int) -> Support:
        return Support(self.step, self.runs, certainty)

    def get_interval(self) -> Support:
        """Return the smallest interval that contains this set."""
        return Support.from_bounds(self.min, self.max, self.certainty)

    def __contains__(self, outcome: Any) -> bool:
        return any(
            low <= outcome <= high and outcome % self.step == remainder for remainder, low, high in self.runs
        )

    def __iter__(self) -> Iterator[int]:
        """Iterate over the members of a finite set, ascending."""
        get_current_budget().check_allocation(self.size, 0)
        ranges = [range(low, high + 1, self.step) for _, low, high in self.runs]
        return iter(sorted(chain.from_iterable(ranges)))

    def __or__(self, other: Support) -> Support:
        return Support.union([self, other])

    @staticmethod
    def union(supports: list[Support]) -> Support:
        steps = {support.step for support in supports} or {1}
        step = lcm(*steps)
        if len(steps) > 1:
            step = min([*steps, step], key=lambda step: sum(each._count_runs(step) for each in supports))
        union = Support(step, chain.from_iterable([support._get_runs(step) for support in supports]))
        if not all(support.is_exact for support in supports):
            low, high = union.min, union.max
            union.certainty = 0
            for support in supports:
                union.certainty |= support._get_shared_certainty(low, high)
        return union

    def __add__(self, other: Support) -> Support:
        """Return every sum of one member of each set."""
        step = self.step
        if other.step != step:
            steps = step, other.step, lcm(step, other.step)
            step = min(steps, key=lambda step: self._count_runs(step) * other._count_runs(step))
        runs, other_runs = self._get_runs(step), other._get_runs(step)
        _check_run_count(len(runs) * len(other_runs))
        sums = {
            ((remainder + other_remainder) % step, add_bounds(low, other_low), add_bounds(high, other_high))
            for remainder, low, high in runs
            for other_remainder, other_low, other_high in other_runs
        }
        return Support(step, sums, self.certainty & other.certainty)

    def add_repeatedly(self, term_count: int) -> Support:
        """Return every sum of `term_count` members."""
        return repeat_operation(add, self, term_count) if term_count else Support.from_outcomes([0])

    def scale_outcomes(self, factor: int, offset: int = 0) -> Support:
        """Return each member times `factor`, which is not 0, plus `offset`."""
        step = self.step * abs(factor)

        def scale_bound(bound: Bound) -> Bound:
            return (bound if factor > 0 else -bound) if type(bound) is float else bound * factor + offset

        runs = [(remainder, scale_bound(low), scale_bound(high)) for remainder, low, high in self.runs]
        certainty = self.certainty
        if factor < 0:
            runs = [(remainder, high, low) for remainder, low, high in runs]
            certainty = {KNOWN_MIN: KNOWN_MAX, KNOWN_MAX: KNOWN_MIN}.get(certainty, certainty)
        return Support(step, [(scale_bound(run[0]) % step, run[1], run[2]) for run in runs], certainty)

    def clip_outcomes(self, low: Bound, high: Bound) -> Support:
        """Return the members from `low` to `high`."""
        runs = [_align_run(run[0], max(run[1], low), min(run[2], high), self.step) for run in self.runs]
        clipped = Support(self.step, runs)
        if clipped.runs and not self.is_exact:
            clipped.certainty = self._get_shared_certainty(clipped.min, clipped.max)
        return clipped

    def divide_outcomes(self, divisor: int) -> tuple[Support, Support] | None:
        """Return the floored quotients and the remainders of an exact set, or None if that takes many runs."""
        if divisor < 0:
            results = self.scale_outcomes(-1).divide_outcomes(-divisor)
            return results and (results[0], results[1].scale_outcomes(-1))
        period = lcm(self.step, divisor)
        if self._count_runs(period) > _MAX_DIVISION_RUN_COUNT:
            return None
        runs = self._get_runs(period)
        quotient_runs = [
            (
                remainder // divisor,
                low if low == -inf else low // divisor,
                high if high == inf else high // divisor,
            )
            for remainder, low, high in runs
        ]
        return Support(period // divisor, quotient_runs), Support.from_outcomes(
            run[0] % divisor for run in runs
        )

    def _get_shared_certainty(self, low: Bound, high: Bound) -> int:
        """Return the certainty of those bounds of this set that equal `low` and `high`."""
        return self.certainty & (
            (KNOWN_MIN if self.min == low else 0) | (KNOWN_MAX if self.max == high else 0)
        )

    def _count_runs(self, step: int) -> Bound:
        """Return an upper bound on the number of runs of this set when it is written with `step`."""
        return self.size if step % self.step else min(self.size, len(self.runs) * (step // self.step))

    def _get_runs(self, step: int) -> list[Run]:
        if step == self.step:
            return self.runs
        _check_run_count(run_count := self._count_runs(step))
        if run_count == self.size:
            return [(member % step, member, member) for member in self]
        runs = (
            _align_run(new_remainder, low, high, step)
            for remainder, low, high in self.runs
            for new_remainder in range(remainder, step, self.step)
        )
        return [run for run in runs if run[1] <= run[2]]


def repeat_operation[T](operation: Callable[[T, T], T], value: T, operand_count: int) -> T:
    """Combine `operand_count` copies of `value`, at least one, by square and multiply."""
    result = value
    for bit in bin(operand_count)[3:]:
        result = operation(result, result)
        if bit == "1":
            result = operation(result, value)
    return result


def add_bounds(a: Bound, b: Bound) -> Bound:
    # A huge int plus infinity would overflow in the conversion to float.
    return a if type(a) is float else b if type(b) is float else a + b


def _align_run(remainder: int, low: Bound, high: Bound, step: int) -> Run:
    """Return the run of the integers from `low` to `high` that leave `remainder` modulo `step`."""
    if type(low) is not float:
        low += (remainder - low) % step
    if type(high) is not float:
        high -= (high - remainder) % step
    return remainder, low, high


def _check_run_count(run_count: Bound) -> None:
    if run_count > _MAX_RUN_COUNT:
        raise LimitError("The possible outcomes are too many and too scattered to keep track of.")
    get_current_budget().check()


EMPTY_SUPPORT = Support(1, [])
UNKNOWN_SUPPORT = Support.from_bounds(-inf, inf)  # any outcome, of any type, may be possible
