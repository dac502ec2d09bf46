"""The distribution of a function of independent dice, whose results may be dice in turn."""

from collections.abc import Iterable
from itertools import chain
from math import prod
from typing import Any

from ..distribution.mixture import mix_distributions
from ..distribution.rational import normalize_outcome
from ..distribution.support import UNKNOWN_SUPPORT, Support
from ..distribution.weights import EMPTY_DISTRIBUTION, Distribution, Outcome
from ..errors import DiceError
from .dependence import combine_tags, record_result
from .enumeration import OutcomeFunction as OutcomeFunction
from .enumeration import OutcomeWeights as OutcomeWeights
from .enumeration import accumulate_results as accumulate_results
from .piecewise import Indicator, merge_constant_pieces, split_support
from .validation import DistributionProvider, NotAnOutcome, require_hashable

_PLAIN_TYPES = {int, bool, str}
_BOOLEAN_SUPPORT = Support.from_bounds(0, 1)


def map_outcomes(
    function: OutcomeFunction, *dice: Distribution, support: Support | None = None
) -> Distribution:
    """Return the distribution of `function(*outcomes)` for one roll of each of `dice`. A returned die is rolled.

    The outcomes of an unbounded die cannot all be visited. The possible results are then derived for a
    PiecewiseFunction; for any other, they are contained in `support`, or are unknown without it.
    """
    total = prod([die.total for die in dice])
    if not total:
        return EMPTY_DISTRIBUTION
    if (
        dice
        and dice[0].is_packed
        and dice[0].support is None
        and (pieces := merge_constant_pieces(function, dice[0]))
    ):
        return resolve_results(accumulate_results(function, [pieces]), total)
    weights = [die.get_complete_weights() for die in dice]
    if not any(die.is_unbounded for die in dice):
        return resolve_results(accumulate_results(function, weights), total)
    if support is None:
        support = _BOOLEAN_SUPPORT if isinstance(function, Indicator) else UNKNOWN_SUPPORT
        if dice[0].is_integer and (image := _derive_image(function, dice[0])):
            weights[0], support = dict.fromkeys(image[0], 0) | weights[0], image[1]
    return resolve_results(accumulate_results(function, weights, may_prune=True), total, support)


def _derive_image(function: OutcomeFunction, die: Distribution) -> tuple[list[int], Support] | None:
    """Return outcomes of `die` to visit, and a support that contains the results of all others; or None."""
    pieces = split_support(function, die.get_support())
    if pieces is None:
        return None
    representatives, images = [], []
    for piece, members in pieces:
        first, second = function(members[0]), function(members[-1])
        if type(first) is int and type(second) is int and first != second:
            slope, remainder = divmod(second - first, members[1] - members[0])
            if remainder:
                return None
            images.append(piece.scale_outcomes(slope, first - slope * members[0]))
        elif first is not second and (
            isinstance(first, DistributionProvider) or (first == second) is not True
        ):
            return None
        elif piece.is_exact:
            representatives.append(members[0])
        elif not any(map(piece.__contains__, die.weights)):
            if type(first) is not int:
                return None
            images.append(Support.from_bounds(first, first))
    return representatives, Support.union(images)


def resolve_results(
    results: OutcomeWeights, total: int | None = None, support: Support | None = None
) -> Distribution:
    """Return the distribution of the weighted values of a user's function, rolling any dice among them."""
    if are_plain_outcomes(results):
        return Distribution.from_weights(results, total, support)
    return mix_distributions(
        [(resolve_value(value), weight) for value, weight in results.items()], total, support
    )


def are_plain_outcomes(values: Iterable[object]) -> bool:
    """Return whether all `values` are outcomes as they are. False may only mean that they need `resolve_value`."""
    types = set(map(type, values))
    return types <= _PLAIN_TYPES or (
        all(issubclass(value_type, tuple) for value_type in types)
        and set(map(type, chain.from_iterable(values))) <= _PLAIN_TYPES  # type: ignore[arg-type]
    )


def resolve_value(value: Any) -> Distribution | Outcome:
    """Return a user's `value` as a distribution if it is or contains a die, and otherwise as a normalized outcome."""
    if type(value) is int or type(value) is str:
        return value
    if isinstance(value, DistributionProvider):
        record_result(value.deal_tags)
        return value.refine_distribution()
    if isinstance(value, tuple) and (dice := _find_dice(value)):
        combine_tags([die.deal_tags for die in dice])
        create_tuple = getattr(value, "_make", tuple)
        components = [coerce_distribution(component) for component in value]
        return map_outcomes(lambda *faces: create_tuple(faces), *components)
    if value is None:
        raise DiceError("None cannot be an outcome.", "Does the function return a value in every case?")
    if isinstance(value, NotAnOutcome):
        value.refuse()
    return normalize_outcome(require_hashable(value))


def _find_dice(value: Any) -> list[DistributionProvider]:
    """Return the dice in `value`, at any depth of tuples."""
    if isinstance(value, tuple):
        return [die for component in value for die in _find_dice(component)]
    return [value] if isinstance(value, DistributionProvider) else []


def coerce_distribution(value: Any) -> Distribution:
    """Return the distribution of a die, or the constant distribution of any other value."""
    resolved = resolve_value(value)
    return resolved if type(resolved) is Distribution else Distribution.constant(resolved)
