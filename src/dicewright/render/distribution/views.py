"""The numbers that every format shows: a distribution's probabilities in each view, and its summary."""

from fractions import Fraction
from itertools import accumulate
from math import inf, isfinite
from sys import float_info
from typing import NamedTuple

from ...core.budget import get_current_budget
from ...core.distribution import statistics
from ...core.distribution.ordering import UnorderedError, rank_outcomes
from ...core.distribution.weights import Distribution, Outcome
from ..iteration import iterate_in_budget

VIEWS = "normal", "at-least", "at-most", "summary"
Probability = float | Fraction
_MAX_ONE_IN_PROBABILITY = 0.00995  # the least that is shown as 1.00%


class Summary(NamedTuple):
    """Summary statistics. One that does not exist is None: the mean of strings, a mean that diverges,
    or a bound that is infinite, unknown or of outcomes without ranks.
    """

    mean: Probability | None
    sd: float | None
    min: Outcome
    max: Outcome


def compute_summary(distribution: Distribution, exact: bool = False) -> Summary:
    if not distribution.total:
        return Summary(None, None, None, None)
    low = distribution.min if distribution.has_known_min and distribution.min != -inf else None
    high = distribution.max if distribution.has_known_max and distribution.max != inf else None
    if not distribution.is_numeric:
        try:
            rank_outcomes(distribution.weights)
        except UnorderedError:
            low = high = None
        return Summary(None, None, low, high)
    try:
        mean, variance = statistics.compute_moments(distribution)
        sd = statistics.compute_square_root(variance)
    except statistics.DivergenceError as error:
        if error.moment_name == "mean":
            return Summary(None, None, low, high)
        mean, sd = statistics.compute_mean(distribution), inf
    float_mean = statistics.convert_to_float(mean)
    use_fraction = (exact and distribution.support is None) or not isfinite(float_mean)
    return Summary(mean if use_fraction else float_mean, sd if isfinite(sd) else None, low, high)


def list_weights(distribution: Distribution, view: str = "normal") -> dict[Outcome, int]:
    """Return the weight of each outcome that has a row in `view`, ascending.

    A cumulative view also lists the impossible integers in occasional gaps: d6! is "at least 6" too.
    """
    get_current_budget().check()
    if distribution.support is None:
        weights = dict(distribution.iterate_weights())  # `weights` would stay in memory for every output
    else:
        weights = statistics.get_listed_weights(distribution)
    if view in ("at-least", "at-most") and distribution.is_integer and weights:
        low, high = next(iter(weights)), next(reversed(weights))
        if len(weights) <= high - low < 1.5 * len(weights):
            return dict.fromkeys(range(low, high + 1), 0) | weights
    return weights


def compute_probabilities(
    distribution: Distribution, view: str = "normal", exact: bool = False
) -> dict[Outcome, Probability]:
    """Return each outcome's probability in `view`, ascending: a Fraction if `exact` and not rounded."""
    listed_weights, total = list_weights(distribution, view), distribution.total
    weights = list(listed_weights.values())
    if view == "at-most":
        weights = list(accumulate(weights))
    elif view == "at-least":
        weights = list(accumulate(reversed(weights)))[::-1]
    if exact and distribution.support is None:
        return dict(zip(listed_weights, (Fraction(weight, total) for weight in iterate_in_budget(weights))))
    return dict(zip(listed_weights, [weight / total or statistics.MIN_POSITIVE_FLOAT for weight in weights]))


def format_percentage(probability: Probability, is_certain: bool = False) -> str:
    """Format `probability` to two decimals: never 0% if it is positive, and 100% only if `is_certain`."""
    number = float(probability)  # comparing a long Fraction with a float is slow
    if number < 0.00005 and probability > 0:
        return "<0.01%"
    return ">99.99%" if number >= 0.99995 and not is_certain else f"{number:.2%}"


def format_one_in(probability: Probability, accuracy_threshold: float = 0.0) -> str:
    """Return "1 in N" for a `probability` under 1%; else, or if it is under `accuracy_threshold`, ""."""
    if not max(accuracy_threshold, float_info.min) <= probability < _MAX_ONE_IN_PROBABILITY:
        return ""
    inverse = float(1 / probability)
    return f"1 in {inverse:,.0f}" if inverse < 1e9 else f"1 in {inverse:.3g}".replace("e+", "e")
