"""The built-in functions."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from ...core.distribution import comparison
from ...core.distribution.weights import Distribution
from ...core.ops import convolution
from ...core.ops.pushforward import map_outcomes
from ..syntax.nodes import ARGUMENT_PLACEHOLDER, Signature
from .events import EXPLODE_DEPTH_EVENT, TruncationEvents
from .operators import Operators
from .scalar_operators import count_equal_pairs
from .settings import Settings
from .values import EMPTY_DIE, Dice, Sequence, Value, coerce_sum_distribution, wrap_distribution


class BuiltinContext:
    """The part of the execution context that a built-in function may use."""

    settings: Settings
    operators: Operators
    events: TruncationEvents


class Builtin:
    """A built-in function.

    `parameter_types` has two more letters than a user's function has. They leave dice unrolled, so that
    `apply_to_dice` can use algebra: N is a number or dice, and S is a sequence or dice. If no argument
    is dice, `apply_to_scalars` is used instead, and its result has `return_type`. If `is_commutative`, dice
    in the first argument are swapped into the second, where they need not be rolled.
    """

    free_variables: tuple[str, ...] = ()
    call_height = 0

    def __init__(
        self,
        usage: str,
        parameter_types: str,
        apply_to_dice: Callable[..., Value],
        apply_to_scalars: Callable[..., Any] | None = None,
        return_type: str = "n",
        is_commutative: bool = False,
    ) -> None:
        self.display_name = f"[{usage}]"
        self.signature = tuple(ARGUMENT_PLACEHOLDER if word.isupper() else word for word in usage.split())
        self.parameter_types = parameter_types
        self.apply_to_dice = apply_to_dice
        self.apply_to_scalars = apply_to_scalars
        self.return_type = return_type
        self.is_commutative = is_commutative


def _compute_absolute(_: BuiltinContext, dice: Dice) -> Value:
    return wrap_distribution(map_outcomes(abs, dice.sum_distribution))


def _count_targets(_: BuiltinContext, targets: Sequence, pool: Sequence | Dice) -> Value:
    if not isinstance(pool, Dice):
        return count_equal_pairs(targets, pool)
    matches_per_die = map_outcomes(Counter(targets).__getitem__, pool.die)
    return wrap_distribution(convolution.compute_convolution_power(matches_per_die, pool.count))


def _test_membership(context: BuiltinContext, pool: Sequence | Dice, number: int) -> Value:
    return context.operators.apply_binary(">", _count_targets(context, (number,), pool), 0)


def _explode_dice(context: BuiltinContext, dice: Dice) -> Value:
    from ...core.ops.explode import explode_distribution

    die = dice.sum_distribution
    if not die.total:
        return EMPTY_DIE
    maximum, depth = die.max, context.settings.explode_depth
    exploded_die = explode_distribution(die, lambda face: face == maximum, depth)
    context.events.record(EXPLODE_DEPTH_EVENT, (die.weights.get(maximum, 0) / die.total) ** (depth + 1))
    return Dice(exploded_die)


def _get_maximum(_: BuiltinContext, dice: Dice) -> Value:
    return dice.die.max * dice.count if dice.die.total else 0


def _create_keep_function(get_first_rank: Callable[[int, int], int]) -> Callable[..., Value]:
    """Return a built-in that sums `keep_count` dice from the rank `get_first_rank(dice_count, keep_count)`."""

    def sum_kept_dice(_: BuiltinContext, keep_count: int, *pools: Dice) -> Value:
        groups = [(pool.die, pool.count) for pool in pools if pool.die.total]
        if not groups:
            return EMPTY_DIE
        dice_count = sum([count for _, count in groups])
        keep_count = min(keep_count, dice_count)
        first_rank = get_first_rank(dice_count, keep_count)
        from ...core.pools.order_statistics import sum_ranks

        return Dice(sum_ranks(groups, first_rank, first_rank + keep_count))

    return sum_kept_dice


def _create_extremum_function(
    combine: Callable[[Distribution, Distribution], Distribution],
) -> Callable[..., Value]:
    return lambda _, *operands: wrap_distribution(combine(*map(coerce_sum_distribution, operands)))


def _sum_pool(_: BuiltinContext, dice: Dice) -> Value:
    """Mixing sums a sequence result, so reordering each roll gives the sum of the pool."""
    return wrap_distribution(dice.sum_distribution)


_keep_highest = _create_keep_function(lambda dice_count, keep_count: 0)
_keep_lowest = _create_keep_function(lambda dice_count, keep_count: dice_count - keep_count)
_keep_middle = _create_keep_function(lambda dice_count, keep_count: (dice_count - keep_count) // 2)

BUILTIN_FUNCTIONS: dict[Signature, Builtin] = {
    builtin.signature: builtin
    for builtin in (
        Builtin("absolute NUMBER", "N", _compute_absolute, abs),
        Builtin(
            "SEQUENCE contains NUMBER", "Sn", _test_membership, lambda sequence, number: +(number in sequence)
        ),
        Builtin("count VALUES in SEQUENCE", "sS", _count_targets, count_equal_pairs, is_commutative=True),
        Builtin("explode DIE", "d", _explode_dice),
        Builtin("highest NUMBER of DICE", "nd", _keep_highest),
        Builtin("highest NUMBER of DICE and DICE", "ndd", _keep_highest),
        Builtin("highest NUMBER of DICE and DICE and DICE", "nddd", _keep_highest),
        Builtin("lowest NUMBER of DICE", "nd", _keep_lowest),
        Builtin("lowest NUMBER of DICE and DICE", "ndd", _keep_lowest),
        Builtin("lowest NUMBER of DICE and DICE and DICE", "nddd", _keep_lowest),
        Builtin("middle NUMBER of DICE", "nd", _keep_middle),
        Builtin(
            "highest of NUMBER and NUMBER", "NN", _create_extremum_function(comparison.compute_maximum), max
        ),
        Builtin(
            "lowest of NUMBER and NUMBER", "NN", _create_extremum_function(comparison.compute_minimum), min
        ),
        Builtin("maximum of DIE", "d", _get_maximum),
        Builtin("reverse SEQUENCE", "S", _sum_pool, lambda sequence: sequence[::-1], "s"),
        Builtin("sort SEQUENCE", "S", _sum_pool, lambda sequence: tuple(sorted(sequence, reverse=True)), "s"),
    )
}
BUILTIN_NAMES = {signature: builtin.display_name for signature, builtin in BUILTIN_FUNCTIONS.items()}
SORT_LOWEST_FIRST = Builtin("sort SEQUENCE", "S", _sum_pool, lambda sequence: tuple(sorted(sequence)), "s")
