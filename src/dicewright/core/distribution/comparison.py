"""Comparison, maximum and minimum of two dice, by cumulative weights instead of pairs of outcomes."""

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection
from math import inf

from .ordering import rank_outcomes
from .support import KNOWN_MAX, KNOWN_MIN, UNKNOWN_SUPPORT, Support
from .weights import EMPTY_DISTRIBUTION, Distribution, Outcome, sort_outcomes

COMPARISONS: dict[str, Callable[[Outcome, Outcome], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
# The result of each comparison when the left operand is less, equal and greater.
_RESULTS = {symbol: [int(compare(sign, 0)) for sign in (-1, 0, 1)] for symbol, compare in COMPARISONS.items()}
_RESULTS["sign"] = [-1, 0, 1]
_MAX_PACKED_QUERY_COUNT = 8  # prefix sums in flint, which together cost about as much as unpacking


def compare_distributions(a: Distribution, symbol: str, b: Distribution) -> Distribution:
    """Return the die that shows 1 where `a symbol b` holds and 0 elsewhere. The symbol "sign" gives -1, 0 or 1.

    Raise UnorderedError if the comparison needs ranks that the outcomes do not have.
    """
    if not a.total or not b.total:
        return EMPTY_DISTRIBUTION
    if not (a.is_numeric and b.is_numeric):
        outcomes = a.get_complete_weights() | b.get_complete_weights()
        a, b = _index_outcomes(list(outcomes) if symbol in ("=", "!=") else rank_outcomes(outcomes), a, b)
    order_weights = _weigh_orders(a, b) if b.size <= a.size else _weigh_orders(b, a)[::-1]
    possibilities: tuple[object, ...] = order_weights
    if a.support is not None or b.support is not None:
        possibilities = (
            order_weights[0] or _can_be_less(a, b),
            order_weights[1] or _can_tie(a, b),
            order_weights[2] or _can_be_less(b, a),
        )
    weights: dict[int, int] = {}
    unconfirmed_results = []
    for result, weight, is_possible in zip(_RESULTS[symbol], order_weights, possibilities):
        if is_possible:
            weights[result] = weights.get(result, 0) + weight
        elif is_possible is None:
            unconfirmed_results.append(result)
    if unconfirmed_results and not weights.keys() >= set(unconfirmed_results):
        support = Support.from_outcomes(unconfirmed_results).replace_certainty(0)
        return Distribution.from_weights(weights, a.total * b.total, support)
    return (
        Distribution.from_weights(weights, a.total * b.total)
        if len(weights) > 1
        else Distribution.constant(*weights)
    )


def _index_outcomes(outcomes: list[Outcome], *distributions: Distribution) -> list[Distribution]:
    """Return `distributions` with each outcome replaced by its index in `outcomes`."""
    indices = {outcome: index for index, outcome in enumerate(outcomes)}
    return [
        Distribution.from_weights(
            {indices[outcome]: weight for outcome, weight in distribution.get_complete_weights().items()},
            distribution.total,
            UNKNOWN_SUPPORT if distribution.is_unbounded else None,
            may_round=False,
        )
        for distribution in distributions
    ]


def compute_prefix_weights(die: Distribution, outcomes: Collection[Outcome]) -> list[tuple[int, int]]:
    """Return for each of `outcomes` the stored weight of `die` below it, and the stored weight at or below it."""
    die.prefix_query_count += len(outcomes)
    if die.prefix_query_count > _MAX_PACKED_QUERY_COUNT or not die.is_packed:
        stored_outcomes, sums = die.get_cumulative_weights()
        return [
            (sums[bisect_left(stored_outcomes, outcome)], sums[bisect_right(stored_outcomes, outcome)])
            for outcome in outcomes
        ]
    polynomial, prefix_weights = die.get_polynomial(die.step), []
    for outcome in outcomes:
        index, remainder = divmod(outcome - die.low, die.step)
        below = int(polynomial.truncate(min(max(index + bool(remainder), 0), len(polynomial)))(1))
        is_stored = not remainder and 0 <= index < len(polynomial)
        prefix_weights.append((below, below + int(polynomial[index]) if is_stored else below))
    return prefix_weights


def _weigh_orders(a: Distribution, b: Distribution) -> tuple[int, int, int]:
    """Return the weights with which `a` is less, equal and greater. It is fastest when `b` is the smaller die."""
    less_weight = at_most_weight = 0
    for weight, (below, at_most) in zip(b.weights.values(), compute_prefix_weights(a, b.weights)):
        less_weight += weight * below
        at_most_weight += weight * at_most
    stored_weight = (a.total - a.missing_weight) * (b.total - b.missing_weight)
    return less_weight, at_most_weight - less_weight, stored_weight - at_most_weight


def _can_be_less(a: Distribution, b: Distribution) -> bool | None:
    """Return whether a roll of `a` can be less than one of `b`, or None if that is not known."""
    return a.min < b.max and ((a.has_known_min and b.has_known_max) or None)


def _can_tie(a: Distribution, b: Distribution) -> bool | None:
    """Return whether `a` and `b` can show the same outcome, or None if that is not known."""
    if a.is_integer and b.is_integer:
        differences = a.get_support() + b.get_support().scale_outcomes(-1)
        return 0 in differences and (differences.is_exact or None)
    listed, other = (b, a) if a.is_unbounded else (a, b)
    memberships = set(map(other.check_membership, listed.get_complete_weights()))
    return True in memberships or (None if None in memberships or listed.is_unbounded else False)


def compute_maximum(a: Distribution, b: Distribution) -> Distribution:
    """Return the distribution of the higher of one roll of each."""
    return _compute_extreme(a, b, max)


def compute_minimum(a: Distribution, b: Distribution) -> Distribution:
    """Return the distribution of the lower of one roll of each."""
    return _compute_extreme(a, b, min)


def _merge_tail(distribution: Distribution, low: Outcome, high: Outcome) -> dict[Outcome, int]:
    """Return the weights of a die of integers. If it is packed, the outcomes below `low` or above `high` may merge.

    Such a tail matters only as a whole, and unpacking it is slow.
    """
    if not distribution.is_packed:
        return distribution.weights
    (first, last), step = distribution.get_stored_bounds(), distribution.step
    polynomial = distribution.get_polynomial(step)
    if first < low <= last:
        start = -((first - low) // step)
        tail = {first: int(polynomial.truncate(start)(1))}
        polynomial, first = polynomial.right_shift(start), first + start * step
    elif first <= high < last:
        stop = (high - first) // step + 1
        tail = {last: int(polynomial.right_shift(stop)(1))}
        polynomial = polynomial.truncate(stop)
    else:
        return distribution.weights
    return tail | Distribution(None, distribution.total, None, True, polynomial, first, step).weights


def _compute_extreme(a: Distribution, b: Distribution, select: Callable[..., Outcome]) -> Distribution:
    if not a.total or not b.total:
        return EMPTY_DISTRIBUTION
    if not (a.is_numeric and b.is_numeric):
        ranked = rank_outcomes(a.get_complete_weights() | b.get_complete_weights())
        indices = _compute_extreme(*_index_outcomes(ranked, a, b), select)  # type: ignore[call-arg, arg-type]
        named_weights = {ranked[index]: weight for index, weight in indices.get_complete_weights().items()}
        return Distribution.from_weights(
            named_weights, indices.total, UNKNOWN_SUPPORT if indices.is_unbounded else None
        )
    is_integer = a.is_integer and b.is_integer
    low, high = select(a.min, b.min), select(a.max, b.max)
    a_weights, b_weights = [
        _merge_tail(each, low, high) if is_integer else each.get_complete_weights() for each in (a, b)
    ]
    is_exact = a.has_exact_support and b.has_exact_support
    weights: dict[Outcome, int] = {}
    a_cumulative = b_cumulative = previous_product = 0
    for outcome in sort_outcomes(a_weights.keys() | b_weights.keys())[:: 1 if select is max else -1]:
        a_cumulative += a_weights.get(outcome, 0)
        b_cumulative += b_weights.get(outcome, 0)
        product = a_cumulative * b_cumulative
        if product or (is_exact and low <= outcome <= high):
            weights[outcome], previous_product = product - previous_product, product
    support = None
    if is_integer and is_exact and (a.support or b.support):
        support = (a.get_support() | b.get_support()).clip_outcomes(
            *((low, inf) if select is max else (-inf, high))
        )
    elif a.is_unbounded or b.is_unbounded:
        # One bound needs both dice at their bounds; the other needs only the die that reaches it.
        joint_bit, single_bit = (KNOWN_MIN, KNOWN_MAX) if select is max else (KNOWN_MAX, KNOWN_MIN)
        a_interval, b_interval = a.get_interval(), b.get_interval()
        certainty = a_interval.certainty & b_interval.certainty & joint_bit
        support = Support.from_bounds(
            low, high, certainty | ((a_interval | b_interval).certainty & single_bit)
        )
    return Distribution.from_weights(weights, a.total * b.total, support)
