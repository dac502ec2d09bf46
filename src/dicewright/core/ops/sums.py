"""Sums of dice with outcomes of any type: numbers and vectors add, and strings and tuples concatenate."""

from collections.abc import Sized
from functools import reduce
from math import lcm

from ... import limits
from ..distribution.intervals import map_interval
from ..distribution.mixture import mix_distributions
from ..distribution.rational import create_ratio
from ..distribution.support import UNKNOWN_SUPPORT
from ..distribution.vector import Vector
from ..distribution.weights import Distribution, Groups
from ..errors import DiceError, LimitError
from .convolution import (
    ZERO_DISTRIBUTION,
    compute_convolution_power,
    convolve_distributions,
)
from .enumeration import get_pruning_bits
from .pushforward import map_outcomes
from .random_sums import sum_random_count
from .vector_sums import VectorCodec, find_vector_type


def add(a: Distribution, b: Distribution) -> Distribution:
    return convolve_distributions(a, b) if a.is_integer and b.is_integer else sum_groups([(a, 1), (b, 1)])


def sum_groups(groups: Groups) -> Distribution:
    """Return the distribution of the sum of all the dice in `groups`."""
    if not all(distribution.is_integer for distribution, _ in groups):
        if vector_type := find_vector_type(groups):
            codec = VectorCodec(groups, vector_type)
            return codec.decode(
                sum_groups([(codec.encode(distribution), count) for distribution, count in groups])
            )
        if denominator := _find_common_denominator(groups):
            scaled_groups = [
                (_scale_by_ratio(distribution, denominator, 1), count) for distribution, count in groups
            ]
            return _scale_by_ratio(_convolve_groups(scaled_groups), 1, denominator)
        if (
            sum(get_max_length(distribution) * count for distribution, count in groups)
            > limits.MAX_SEQUENCE_LENGTH
        ):
            raise LimitError(
                f"Joining these outcomes makes one more than {limits.MAX_SEQUENCE_LENGTH:,} long."
            )
        types = {type(outcome) for distribution, _ in groups for outcome in distribution.weights}
        if types in ({str}, {tuple}) and not any(count for _, count in groups):
            return Distribution.constant(types.pop()())
    return _convolve_groups(groups)


def _convolve_groups(groups: Groups) -> Distribution:
    powers = [compute_convolution_power(distribution, count) for distribution, count in groups if count]
    return reduce(convolve_distributions, powers) if powers else ZERO_DISTRIBUTION


def _find_common_denominator(groups: Groups) -> int | None:
    """Return the common denominator of dice of numbers if it fits a word, and otherwise None."""
    denominator = 1
    for distribution, _ in groups:
        if not distribution.is_numeric:
            return None
        for outcome in () if distribution.is_integer else distribution.weights:
            if (denominator := lcm(denominator, outcome.denominator)) >> 64:
                return None
    return denominator


def _scale_by_ratio(distribution: Distribution, numerator: int, denominator: int) -> Distribution:
    def scale_outcome(outcome: int) -> object:
        return create_ratio(outcome.numerator * numerator, outcome.denominator * denominator)

    support = map_interval(scale_outcome, distribution.get_interval()) if distribution.is_unbounded else None
    return map_outcomes(scale_outcome, distribution, support=support)


def get_max_length(distribution: Distribution) -> int:
    """Return the length of the longest outcome that `+` concatenates, such as a string or a tuple; or 0."""
    outcomes = distribution.weights
    return max(
        [len(each) for each in outcomes if isinstance(each, Sized) and not isinstance(each, Vector)],
        default=0,
    )


def sum_rolls(counts: Distribution, distribution: Distribution) -> Distribution:
    """Roll `counts`, which must not be negative, then sum that many rolls of `distribution`."""
    lowest_count = counts.total and (counts.min if counts.has_known_min else counts.get_stored_bounds()[0])
    if not counts.is_integer or lowest_count < 0:
        raise DiceError("The number of dice must be a whole number, and not negative.")
    if counts.total == 1:
        return sum_groups([(distribution, counts.min)])
    if distribution.is_integer or not counts.total:
        return sum_random_count(counts, distribution)
    if distribution.is_numeric:
        denominator = _find_common_denominator([(distribution, 1)]) or 1
        return _scale_by_ratio(
            sum_random_count(counts, _scale_by_ratio(distribution, denominator, 1)), 1, denominator
        )
    if vector_type := find_vector_type([(distribution, 1)]):
        counts = _prune_counts(counts)
        codec = VectorCodec(
            [(distribution, max(counts.get_complete_weights()))], vector_type, allows_fewer=True
        )
        return codec.decode(sum_random_count(counts, codec.encode(distribution)))
    if counts.is_unbounded:
        raise LimitError(
            "Only numbers and symbols can be added up without end.", "Give the number of dice an end."
        )
    count_weights = counts.get_complete_weights().items()
    return mix_distributions(
        [(sum_groups([(distribution, n)]), weight) for n, weight in count_weights], counts.total
    )


def _prune_counts(counts: Distribution) -> Distribution:
    """Return unbounded `counts` without the far tail, in which the number of vector sums grows polynomially."""
    if not counts.is_unbounded:
        return counts
    weights, allowance = dict(counts.weights), counts.total >> get_pruning_bits()
    while (allowance := allowance - next(reversed(weights.values()))) >= 0:
        weights.popitem()
    return Distribution.from_weights(weights, counts.total, UNKNOWN_SUPPORT)
