"""Evaluation of a user's function on one roll of several dice, pools and hands.

This module loads the symbolic executor, so its callers import it on first use.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import repeat
from math import inf, prod
from typing import Any

from flint import fmpz_poly

from .. import limits
from ..core.budget import format_count, get_current_budget
from ..core.distribution.weights import Distribution, Outcome
from ..core.errors import DiceError, LimitError, PrecisionError
from ..core.ops.enumeration import prune_dice
from ..core.ops.pushforward import OutcomeFunction, map_outcomes
from ..core.pools.enumeration import count_rolls
from ..core.pools.fold import fold_source
from ..core.pools.multisets import (
    DiceExpression,
    HandExpression,
    create_joint_source,
    group_by_deal,
)
from ..core.pools.patterns import compute_sorted_rolls
from ..core.pools.truncation import TruncatedPools
from ..symbolic.work import UnsupportedOperationError
from . import callbacks
from .rules import driver
from .rules.driver import FallbackError, RuleArgument

SYMBOLIC_THRESHOLD = 2000  # rolls
_DIE_ROLL_THRESHOLD = 50_000  # a roll of single dice costs a small fraction of a roll of a pool
_PRUNED_ROLL_THRESHOLD = 200_000
MIN_WORK_LIMIT = 4000
_MIN_SECONDS_PER_CALL = 2e-7
_MAX_UNPRUNED_ROLL_COUNT = 10**8
_ESTIMATE_MARGIN = 10  # by which an inexact roll count must exceed a limit for a refusal in advance


def evaluate_rule(rule: Any, arguments: Sequence[RuleArgument], unpack: bool) -> Distribution:
    """Return the distribution of `rule(*values)`, where a multiset is passed as a tuple in descending order.

    With `unpack` there is one argument, and `rule` may be a mapping or have one parameter for each face.
    """
    function = callbacks.coerce_function(rule) if unpack else callbacks.wrap_exceptions(rule)
    roll_count = estimate_roll_count(arguments)
    if roll_count <= SYMBOLIC_THRESHOLD or not callable(rule) or _are_few_dice(arguments):
        return enumerate_rule(function, arguments)
    try:
        return _execute_symbolically(rule, arguments, unpack, roll_count)[0]
    except FallbackError as fallback:
        cause, error = fallback.describe_cause(), fallback.error
    if _can_enumerate(arguments):
        try:
            return enumerate_rule(function, arguments)
        except PrecisionError:
            raise
        except LimitError as limit_error:
            limit_error.hint = (
                f"{cause}, so the rule is called once for each roll. {limit_error.hint or ''}".strip()
            )
            raise
    if not isinstance(error, UnsupportedOperationError):
        raise DiceError(f"{cause}.", getattr(error, "hint", None)) from error
    raise LimitError(
        f"{cause}. The rule would have to be called once for each of {_format_roll_count(roll_count)}, "
        "which is too many.",
        "Reword that line, or use fewer dice. `dw.explain_rule` tells how a rule is evaluated.",
    )


def describe_evaluation(rule: Any, arguments: Sequence[RuleArgument]) -> str:
    """Return how `evaluate_rule` evaluates `rule` on `arguments`, and why."""
    roll_count = estimate_roll_count(arguments)
    rolls = _format_roll_count(roll_count)
    is_small = roll_count <= SYMBOLIC_THRESHOLD or _are_few_dice(arguments)
    unpack = len(arguments) == 1 and not isinstance(arguments[0], Distribution)
    try:
        path_count = _execute_symbolically(rule, arguments, unpack, inf if is_small else roll_count)[1]
    except FallbackError as fallback:
        refusal = "" if _can_enumerate(arguments) else ", which is too many"
        return f"Enumerated: one call for each of {rolls}{refusal}. {fallback.describe_cause()}."
    if is_small:
        return (
            f"Enumerated: one call for each of {rolls}, which is quicker than symbolic execution for so few."
        )
    return f"Symbolic: {path_count:,} path{'s' * (path_count > 1)} for {rolls}."


def _execute_symbolically(
    rule: Any, arguments: Sequence[RuleArgument], unpack: bool, roll_count: float
) -> tuple[Distribution, int]:
    """Return the distribution and the number of paths, within a fraction of the work of `roll_count` calls."""
    is_unpacked = unpack and callbacks.count_required_parameters(rule) > 1
    # About half of the cost of enumeration, which has a fixed part for each call and a part for each die of a pool.
    work_per_roll = 2 + sum(getattr(argument, "min_size", 0) for argument in arguments)
    work_limit = min(MIN_WORK_LIMIT + work_per_roll * roll_count, limits.MAX_RULE_WORK)
    truncated = TruncatedPools(arguments)
    distribution, path_count = driver.execute_rule(rule, truncated.arguments, is_unpacked, work_limit)
    return truncated.remove_condition(distribution), path_count


def _are_few_dice(arguments: Sequence[RuleArgument]) -> bool:
    """Return whether `arguments` are one die, or single dice with few rolls that are not negligible."""
    dice = [argument for argument in arguments if isinstance(argument, Distribution)]
    if len(dice) < len(arguments):
        return False
    roll_count = prod(die.size for die in dice)
    if not any(die.is_unbounded for die in dice):
        return len(dice) == 1 or roll_count <= _DIE_ROLL_THRESHOLD
    return (
        roll_count <= _PRUNED_ROLL_THRESHOLD
        or prune_dice([die.weights for die in dice])[2] <= _PRUNED_ROLL_THRESHOLD
    )


def _format_roll_count(roll_count: float) -> str:
    return (
        "an unbounded number of rolls"
        if roll_count == inf
        else f"{format_count(int(roll_count))} roll{'s' * (roll_count != 1)}"
    )


def estimate_roll_count(arguments: Sequence[RuleArgument]) -> float:
    """Return an upper bound for the number of distinct rolls. It is exact for identical dice and for one hand."""
    counts = list(map(_count_argument_rolls, arguments))
    return inf if inf in counts else prod(counts)


def _count_argument_rolls(argument: RuleArgument) -> float:
    if isinstance(argument, Distribution):
        return argument.size
    if argument.max_size == inf:
        return inf
    size = int(argument.max_size)
    if type(argument) is HandExpression and not argument.deal.stop_cards:
        polynomial = fmpz_poly([1])
        for copy_count, kind_count in Counter(argument.deal.cards.values()).items():
            factor = fmpz_poly([1] * (min(copy_count, size) + 1)).pow_trunc(kind_count, size + 1)
            polynomial = polynomial.mul_low(factor, size + 1)
        return int(polynomial[size])
    if type(argument) is DiceExpression:
        group_bound = prod([count_rolls(die.size or 1, count) for die, count in argument.groups])
        if len(argument.groups) < 2 or any(die.is_unbounded for die in argument.dice):
            return group_bound
        return min(group_bound, count_rolls(len(argument.get_faces()), size))
    # A multiset of variable size is padded with one more face.
    return count_rolls(max(1, len(argument.get_faces()) + (argument.min_size < size)), size)


def _can_enumerate(arguments: Sequence[RuleArgument]) -> bool:
    """Return False if enumeration is certain to exceed a limit."""
    if (truncated := TruncatedPools(arguments)).is_truncated:
        # Enumeration skips the unlikely rolls, which are nearly all of them.
        return estimate_roll_count(truncated.arguments) <= _MAX_UNPRUNED_ROLL_COUNT
    counts = [count for count in map(_count_argument_rolls, arguments) if count != inf]
    is_exact = all(
        isinstance(each, Distribution) or (type(each) is DiceExpression and len(each.groups) == 1)
        for each in arguments
    )
    margin = 1 if is_exact else _ESTIMATE_MARGIN
    max_call_count = get_current_budget().get_remaining_seconds() / _MIN_SECONDS_PER_CALL
    return (
        max(counts, default=0) <= margin * limits.MAX_OUTCOME_COUNT
        and prod(counts) <= margin * max_call_count
    )


def enumerate_rule(function: OutcomeFunction, arguments: Sequence[RuleArgument]) -> Distribution:
    """Return the distribution of `function(*values)` by calling it once for each distinct roll."""
    index_groups = group_by_deal(arguments)
    hands: list[tuple[Outcome, ...]] = [()]
    distributions = [
        _enumerate_values([arguments[index] for index in indices], hands) for indices in index_groups
    ]
    if len(index_groups) == len(arguments):
        return map_outcomes(function, *distributions)

    def call_in_argument_order(*group_values: Outcome) -> Any:
        values: list[Any] = [None] * len(arguments)
        for indices, group_value in zip(index_groups, group_values):
            for index, value in zip(
                indices, map(hands.__getitem__, group_value) if indices[1:] else [group_value]
            ):
                values[index] = value
        return function(*values)

    return map_outcomes(call_in_argument_order, *distributions)


def _enumerate_values(arguments: list[Any], hands: list[tuple[Outcome, ...]]) -> Distribution:
    """Return the distribution of one argument or, for several hands of one deal, of their indices in `hands`."""
    if isinstance(arguments[0], Distribution):
        return arguments[0]
    source = create_joint_source(arguments)
    if len(arguments) == 1:
        return compute_sorted_rolls(source, arguments[0].max_size)

    @cache
    def append_cards(index: int, card: Outcome, count: int) -> int:
        if count:
            hands.append(hands[index] + (card,) * count)
        return len(hands) - 1 if count else index

    return fold_source(
        lambda indices, card, *counts: tuple(map(append_cards, indices, repeat(card), counts)),
        (0,) * len(arguments),
        source,
    )
