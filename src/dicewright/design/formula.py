"""The results of `range` and `match`: a sum of terms such as 4d6kh3, plus a constant."""

from fractions import Fraction
from functools import lru_cache, reduce
from math import sqrt
from typing import NamedTuple

from ..api.dice import Die
from ..core.budget import run_request
from ..core.distribution import statistics
from ..core.distribution.weights import Distribution
from ..core.ops.convolution import convolve_distributions
from ..core.pools.order_statistics import sum_ranks
from ..core.pools.rank_moments import compute_highest_moments, compute_lowest_moments

EXTRA_TERM_EFFORT = 3  # 2 to keep its dice apart from the others, and 1 to add its sum


class Term(NamedTuple):
    """The sum of `die_count` dice of `sides`, without the `drop_lowest` lowest and `drop_highest` highest."""

    die_count: int
    sides: int
    drop_lowest: int = 0
    drop_highest: int = 0

    @property
    def kept_count(self) -> int:
        return self.die_count - self.drop_lowest - self.drop_highest

    @property
    def effort(self) -> int:
        """1 for each die rolled, 1 for each addition, and 2 for each die that is picked out and dropped."""
        return self.die_count + (self.kept_count - 1) + 2 * (self.drop_lowest + self.drop_highest)

    @property
    def text(self) -> str:
        pool = f"{self.die_count}d{self.sides}"
        if self.drop_lowest and self.drop_highest:
            return f"{pool}dl{self.drop_lowest}dh{self.drop_highest}"
        if self.drop_lowest or self.drop_highest:
            return f"{pool}{'kh' if self.drop_lowest else 'kl'}{self.kept_count}"
        return pool

    def compute_distribution(self) -> Distribution:
        die = Distribution.uniform(1, self.sides)
        return sum_ranks([(die, self.die_count)], self.drop_highest, self.die_count - self.drop_lowest)


@lru_cache(maxsize=1 << 14)
def compute_term_moments(term: Term) -> tuple[Fraction, Fraction]:
    """Return the mean and the variance of `term`. A term that drops no dice may be of any size."""
    if term.drop_lowest and term.drop_highest:
        return statistics.compute_moments(term.compute_distribution())
    compute_moments = compute_lowest_moments if term.drop_highest else compute_highest_moments
    return compute_moments(term.die_count, term.sides, term.kept_count)


class DiceFormula(NamedTuple):
    """The sum of `terms` and `constant`."""

    terms: tuple[Term, ...]
    constant: int

    @staticmethod
    def from_minimum(terms: tuple[Term, ...], minimum: int) -> DiceFormula:
        """Return the formula of `terms` whose lowest outcome is `minimum`."""
        return DiceFormula(terms, minimum - sum(term.kept_count for term in terms))

    @property
    def text(self) -> str:
        """The formula in table notation."""
        if not self.terms:
            return str(self.constant)
        return "+".join(term.text for term in self.terms) + (f"{self.constant:+}" if self.constant else "")

    @property
    def dice(self) -> int:
        """The number of dice rolled, including those that are dropped."""
        return sum(term.die_count for term in self.terms)

    @property
    def effort(self) -> int:
        """The work of one roll: 1 for each die and each addition, 2 for each dropped die and each extra term."""
        extra_term_count = max(len(self.terms) - 1, 0)
        term_effort = sum(term.effort for term in self.terms)
        return term_effort + EXTRA_TERM_EFFORT * extra_term_count + bool(self.terms and self.constant)

    @property
    def min(self) -> int:
        return sum(term.kept_count for term in self.terms) + self.constant

    @property
    def max(self) -> int:
        return sum(term.kept_count * term.sides for term in self.terms) + self.constant

    @property
    def mean(self) -> Fraction:
        return sum((compute_term_moments(term)[0] for term in self.terms), Fraction(self.constant))

    @property
    def sd(self) -> float:
        """The standard deviation."""
        return sqrt(sum(float(compute_term_moments(term)[1]) for term in self.terms))

    @property
    def die(self) -> Die:
        """The formula as a Die, computed on each access."""
        return run_request(
            lambda: Die.from_distribution(self.compute_distribution(), self.compute_distribution)
        )

    def compute_distribution(self) -> Distribution:
        distributions = (term.compute_distribution() for term in self.terms)
        return reduce(convolve_distributions, distributions, Distribution.constant(self.constant))

    def __repr__(self) -> str:
        return f"<Formula {self.text}>"

    def __str__(self) -> str:
        return self.text
