"""The distance between two distributions."""

from fractions import Fraction

from .weights import Distribution


def compute_total_variation(a: Distribution, b: Distribution) -> Fraction:
    """Return the total variation distance: the largest difference between the probabilities of any one event.

    It is 1 minus the overlap. For rounded distributions it is too large by at most the sum of their errors.
    """
    b_weights = b.weights
    overlap = sum(
        min(weight * b.total, b_weights[outcome] * a.total)
        for outcome, weight in a.weights.items()
        if outcome in b_weights
    )
    return 1 - Fraction(overlap, a.total * b.total)
