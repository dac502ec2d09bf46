"""The distribution that a plan must produce, run-length encoded so that a huge die takes constant space."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from itertools import accumulate, groupby, product
from math import gcd, prod
from operator import attrgetter
from typing import NamedTuple

from .. import limits
from ..core.distribution.weights import Outcome
from ..core.errors import LimitError, truncate_text
from ..inputs.text import coerce_text
from .plan import Branch

_MAX_DESCRIBED_OUTCOMES = 6


class OutcomeRun(NamedTuple):
    """`size` consecutive outcomes, starting at `first_index`, each with the same `weight`."""

    first_index: int
    size: int
    weight: int


class PlanTarget:
    """Outcomes indexed from 0. Each has `weight` of the `denominator` equally likely cases."""

    notes: tuple[str, ...] = ()  # how an expression was parsed

    def __init__(
        self,
        name: str,
        runs: Iterable[tuple[int, int]],
        get_outcome: Callable[[int], Outcome],
        face_range: range | None = None,
    ) -> None:
        """`runs` are pairs of (outcome count, weight of each), and `get_outcome` maps an index to its outcome.

        `face_range` holds the outcomes if they are evenly spaced integers of equal probability.
        """
        self.face_range = face_range
        self.name = name
        self.get_outcome = get_outcome
        self.runs: list[OutcomeRun] = []
        self.outcome_count = 0
        for size, weight in runs:
            self.runs.append(OutcomeRun(self.outcome_count, size, weight))
            self.outcome_count += size
        *self._first_cases, self.denominator = accumulate(
            (run.size * run.weight for run in self.runs), initial=0
        )
        if self.denominator > limits.MAX_PLAN_DENOMINATOR:
            raise create_denominator_error()
        if len(self.runs) > limits.MAX_TARGET_RUNS:
            raise LimitError(
                f"The target has {len(self.runs):,} outcomes of differing probability; "
                f"the limit is {limits.MAX_TARGET_RUNS:,}."
            )

    @staticmethod
    def from_range(name: str, faces: range) -> PlanTarget:
        face_count = faces.index(faces[-1]) + 1  # len() overflows above sys.maxsize
        return PlanTarget(name, [(face_count, 1)], faces.__getitem__, faces)

    @staticmethod
    def from_weights(name: str, weights: Mapping[Outcome, int]) -> PlanTarget:
        outcomes = [outcome for outcome, weight in weights.items() if weight]
        runs = _encode_runs([weights[outcome] for outcome in outcomes])
        if len(runs) == 1 and set(map(type, outcomes)) == {int} and outcomes[0] < outcomes[-1]:
            faces = range(outcomes[0], outcomes[-1] + 1, outcomes[1] - outcomes[0])
            if list(faces[: len(outcomes) + 1]) == outcomes:
                return PlanTarget.from_range(name, faces)
        return PlanTarget(name, runs, outcomes.__getitem__)

    @property
    def is_uniform(self) -> bool:
        return self.outcome_count == self.denominator

    def list_probabilities(self) -> list[tuple[Outcome, Fraction]]:
        return [
            (self.get_outcome(index), Fraction(weight, self.denominator))
            for first_index, size, weight in self.runs
            for index in range(first_index, first_index + size)
        ]

    def describe_outcomes(self) -> str:
        """Return the sentence that states how the target was read."""
        subject = f"Target: {self.outcome_count:,} {'equally likely ' * self.is_uniform}results"
        if faces := self.face_range:
            return f"{subject}, {faces[0]} to {faces[-1]}{f' in steps of {faces.step}' * (faces.step != 1)}."
        indices = range(self.outcome_count)
        is_abridged = self.outcome_count > _MAX_DESCRIBED_OUTCOMES
        names = list(map(self._describe_outcome, indices[:3] if is_abridged else indices))
        names += ["...", self._describe_outcome(indices[-1])] * is_abridged
        return f"{subject}: {', '.join(names)}."

    def _describe_outcome(self, index: int) -> str:
        outcome = self.get_outcome(index)
        name = (
            f'"{truncate_text(outcome)}"' if isinstance(outcome, str) else truncate_text(coerce_text(outcome))
        )
        if self.is_uniform:
            return name
        run = self.runs[bisect_right(self.runs, index, key=attrgetter("first_index")) - 1]
        probability = Fraction(run.weight, self.denominator)
        return f"{name} ({probability if probability.denominator < 10**6 else f'{probability:.3g}'})"

    def build_case_branches(self) -> tuple[Branch, ...]:
        """Return the branches that map each of the `denominator` cases to its outcome."""
        return tuple(
            Branch(start, start + size * weight, size, weight, first=first_index)
            for start, (first_index, size, weight) in zip(self._first_cases, self.runs)
        )

    def get_case_outcome(self, case: int) -> Outcome:
        run_index = bisect_right(self._first_cases, case) - 1
        run = self.runs[run_index]
        return self.get_outcome(run.first_index + (case - self._first_cases[run_index]) // run.weight)

    def count_undecided_cases(self, case_count: int) -> int:
        """Return how many of `case_count` equally likely cases remain when each outcome takes its most.

        The result depends only on `case_count` modulo the denominator.
        """
        denominator = self.denominator
        return (
            sum([size * (weight * case_count % denominator) for _, size, weight in self.runs]) // denominator
        )

    def build_batch(self, count: int) -> PlanTarget:
        """Return the target for `count` results, as one uniform die whose digits are cases of this one."""
        if (self.denominator.bit_length() - 1) * count > limits.MAX_PLAN_DENOMINATOR.bit_length():
            raise create_denominator_error()
        return PlanTarget(
            self.name,
            [(self.denominator**count, 1)],
            lambda index: tuple(map(self.get_case_outcome, _split_digits(index, self.denominator, count))),
        )

    def build_product(self, count: int) -> PlanTarget:
        """Return the target for `count` results, with each tuple of results as a single outcome."""
        if self.is_uniform:
            return self.build_batch(count)
        if self.outcome_count**count > limits.MAX_TARGET_RUNS:
            raise LimitError(
                f"With unequal probabilities, the fewest method takes up to {limits.MAX_TARGET_RUNS:,} "
                f"combinations of results; this target has {self.outcome_count}^{count}.",
                "Reduce the count, or use the table method.",
            )
        weights = [run.weight for run in self.runs for _ in range(run.size)]
        return PlanTarget(
            self.name,
            _encode_runs(list(map(prod, product(weights, repeat=count)))),
            lambda index: tuple(map(self.get_outcome, _split_digits(index, self.outcome_count, count))),
        )


def create_denominator_error() -> LimitError:
    return LimitError(
        f"The target needs more equally likely cases than the limit of 10^{limits.MAX_PLAN_DIGITS}."
    )


def _split_digits(number: int, base: int, digit_count: int) -> list[int]:
    """Return the digits of `number` in `base`, the most significant first."""
    return [number // base**power % base for power in reversed(range(digit_count))]


def _encode_runs(weights: list[int]) -> list[tuple[int, int]]:
    """Return (length, weight) for each run of equal `weights`, reduced to lowest terms."""
    divisor = gcd(*weights)
    return [(len(list(run)), weight // divisor) for weight, run in groupby(weights)]
