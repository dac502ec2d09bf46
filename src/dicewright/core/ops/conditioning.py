"""Conditioning and rerolling."""

from math import inf

from ... import limits
from ..budget import get_current_budget
from ..distribution.support import Support
from ..distribution.weights import EMPTY_DISTRIBUTION, Distribution
from ..errors import DiceError, PrecisionError
from .piecewise import Predicate as Predicate
from .piecewise import negate_predicate, split_support


def condition_distribution(distribution: Distribution, test: Predicate) -> tuple[Distribution, int]:
    """Return `distribution` given that `test` holds, which is empty if it never does, and the weight that passes."""
    weights = {face: weight for face, weight in distribution.get_complete_weights().items() if test(face)}
    passing_weight = sum(weights.values())
    if distribution.support is None:
        return Distribution.from_weights(weights) if weights else EMPTY_DISTRIBUTION, passing_weight
    support = _filter_support(distribution, test) if distribution.is_unbounded else None
    if not passing_weight:
        if weights or (support and support.runs and (support.certainty or _can_search_further())):
            raise PrecisionError
        return EMPTY_DISTRIBUTION, 0
    # The missing weight may all pass the test, so it stays in the total.
    return Distribution.from_weights(
        weights, passing_weight + distribution.missing_weight, support
    ), passing_weight


def _can_search_further() -> bool:
    return get_current_budget().bits < limits.MAX_SEARCH_BITS


def _filter_support(distribution: Distribution, test: Predicate) -> Support:
    """Return a support that contains every outcome of an unbounded `distribution` that passes `test`."""
    support = distribution.get_support()
    if not distribution.is_integer:
        return support.replace_certainty(0)
    if (pieces := split_support(test, support)) is not None:
        return Support.union([piece for piece, members in pieces if test(members[0])])
    # An opaque test is applied within the stored range. Whatever lies outside may or may not pass.
    low, high = distribution.get_stored_bounds()
    if not support.is_exact:
        return support.replace_certainty(0)
    low, high = (low if support.min == -inf else support.min), (high if support.max == inf else support.max)
    tails = support.clip_outcomes(-inf, low - 1) | support.clip_outcomes(high + 1, inf)
    return Support.from_outcomes(filter(test, support.clip_outcomes(low, high))) | tails.replace_certainty(0)


def reroll(distribution: Distribution, on: Predicate, times: int | None = 1) -> Distribution:
    """Return the last roll, when a face that passes `on` is rerolled at most `times` times, or without limit."""
    if times is None:
        accepted, _ = condition_distribution(distribution, negate_predicate(on))
        if not accepted.total:
            raise DiceError("Every face is rerolled, so the rolling would never stop.")
        return accepted
    rerolled_faces = set(filter(on, distribution.weights))
    rerolled_weight, total = sum(distribution.weights[face] for face in rerolled_faces), distribution.total
    if rerolled_weight in (0, total) or not times:
        return distribution
    get_current_budget().check_allocation(distribution.size, total.bit_length() * (times + 1))
    # A rerolled face stands only on the last roll. Any other stands on each roll, which is a geometric series.
    rerolled_factor, result_total = rerolled_weight**times, total ** (times + 1)
    accepted_factor = (result_total - rerolled_factor * rerolled_weight) // (total - rerolled_weight)
    weights = {
        face: weight * (rerolled_factor if face in rerolled_faces else accepted_factor)
        for face, weight in distribution.weights.items()
    }
    return Distribution.from_weights(weights, result_total, distribution.support)
