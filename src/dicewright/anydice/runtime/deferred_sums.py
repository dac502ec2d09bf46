"""Sums of large dice, deferred until their distribution is needed.

Adding one small die after another to a growing total takes quadratic time. Collecting the terms first lets equal
ones become a power, and the others be multiplied smallest first.
"""

from operator import attrgetter

from ...core.distribution.weights import Distribution
from ...core.ops import convolution

_MAX_TERM_COUNT = 64  # distinct ones; each addition copies them


class DeferredSum:
    """`offset` plus `count` rolls of each nonempty distribution in `terms`."""

    __slots__ = ("is_extended", "offset", "terms")

    def __init__(self, terms: dict[Distribution, int], offset: int = 0) -> None:
        self.terms = terms
        self.offset = offset
        self.is_extended = False

    @property
    def is_extensible(self) -> bool:
        """False once another sum includes this one. It is then shared, so it should be computed only once."""
        return not self.is_extended and len(self.terms) < _MAX_TERM_COUNT

    def __add__(self, other: DeferredSum) -> DeferredSum:
        self.is_extended = other.is_extended = True
        terms = self.terms | {term: count + self.terms.get(term, 0) for term, count in other.terms.items()}
        return DeferredSum(terms, self.offset + other.offset)

    def compute_distribution(self) -> Distribution:
        sums = [convolution.compute_convolution_power(term, count) for term, count in self.terms.items()]
        while len(sums) > 1:
            sums.sort(key=attrgetter("size"), reverse=True)
            sums.append(convolution.convolve_distributions(sums.pop(), sums.pop()))
        return convolution.shift_outcomes(sums[0], self.offset) if self.offset else sums[0]
