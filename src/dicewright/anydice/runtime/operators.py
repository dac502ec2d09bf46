"""The semantics of each operator for every value type, shared by all backends."""

from bisect import bisect_right
from collections import Counter

from ...core import pools
from ...core.budget import get_current_budget
from ...core.distribution import comparison
from ...core.distribution.comparison import COMPARISONS
from ...core.distribution.weights import EMPTY_DISTRIBUTION, Distribution
from ...core.errors import DiceError
from ...core.ops import arithmetic, convolution
from ...core.ops.pushforward import map_outcomes
from ...core.ops.random_sums import sum_random_count
from ..syntax.lexer import create_digit_limit_error
from . import scalar_operators
from .cache import CallCache
from .deferred_sums import DeferredSum
from .scalar_operators import INTEGER_OPERATORS, SWAPPED_COMPARISONS, count_matches
from .settings import Settings
from .values import (
    EMPTY_DIE,
    MAGNITUDE_LIMIT,
    MAX_SHARED_POOL_SIZE,
    Dice,
    Value,
    coerce_face_distribution,
    coerce_sum_distribution,
    format_integer,
    get_constant_die,
    get_shared_pool,
    wrap_distribution,
)

_DEFERRED_SUM_THRESHOLD = 200  # outcomes


class Operators:
    """Dice results are memoized, so a repeated operation yields one object, which is mixed only once."""

    def __init__(self, settings: Settings, cache: CallCache) -> None:
        self.settings = settings
        self._cache = cache

    def apply_binary(self, symbol: str, left: Value, right: Value) -> Value:
        if (
            symbol == "d"
            and type(left) is int
            and type(right) is int
            and 0 < left <= left * right <= MAX_SHARED_POOL_SIZE
        ):
            return get_shared_pool(left, right)
        if type(left) is Dice or type(right) is Dice or symbol == "d":
            if type(left) is tuple and symbol != "@":
                left = sum(left)
            elif type(right) is tuple and symbol != "d":
                right = sum(right)
            dice: Dice | None = self._cache.get(key := (symbol, left, right, self.settings.highest_first))
            if dice is None:
                dice = self._apply_to_dice(symbol, left, right)
                self._cache.store_entry(key, dice, dice)
            return dice
        assert not isinstance(left, Dice) and not isinstance(right, Dice)
        if symbol == "@":
            if isinstance(right, int):
                right = scalar_operators.split_digits(right, self.settings.highest_first)
            if isinstance(left, int):
                return scalar_operators.get_element(left, right)
            return scalar_operators.sum_elements(left, right)
        if isinstance(left, int):
            if isinstance(right, int):
                return +INTEGER_OPERATORS[symbol](left, right)
            if symbol in COMPARISONS:
                return count_matches(right, SWAPPED_COMPARISONS[symbol], left)
            return INTEGER_OPERATORS[symbol](left, sum(right))
        if symbol in COMPARISONS:
            return (
                count_matches(left, symbol, right)
                if isinstance(right, int)
                else +COMPARISONS[symbol](left, right)
            )
        return INTEGER_OPERATORS[symbol](sum(left), right if isinstance(right, int) else sum(right))

    def apply_unary(self, symbol: str, value: Value) -> Value:
        if symbol == "d":
            return self.apply_binary("d", 1, value)
        if symbol == "+":
            return value
        if isinstance(value, Dice):
            if symbol == "!":
                return self.apply_binary("=", value, 0)
            return value.count if symbol == "#" else self.apply_binary("negate", 0, value)
        if symbol == "#":
            return len(value if isinstance(value, tuple) else format_integer(abs(value)))
        number = sum(value) if isinstance(value, tuple) else value
        return -number if symbol == "-" else +(not number)

    def _apply_to_dice(self, symbol: str, left: Value, right: Value) -> Dice:
        # Integer sums are not checked as they grow, but a die could copy one into millions of outcomes.
        if (type(left) is int and abs(left) >= MAGNITUDE_LIMIT) or (
            type(right) is int and abs(right) >= MAGNITUDE_LIMIT
        ):
            raise create_digit_limit_error()
        if symbol in "+-|":
            if (left is EMPTY_DIE) != (right is EMPTY_DIE):
                left, right = (0, right) if left is EMPTY_DIE else (left, 0)
            if symbol != "|" and (_is_large_addend(left, right) or _is_large_addend(right, left)):
                return self._defer_sum(symbol, left, right)
        elif symbol == "d":
            return self._create_pool(left, right)
        elif symbol == "@":
            return self._sum_positions(left, right)
        elif symbol == "negate":  # unlike `0 - X`, this keeps the dice of a pool separate
            assert isinstance(right, Dice)
            return Dice(convolution.negate_outcomes(right.die), right.count) if right.die.total else EMPTY_DIE
        distribution = _combine_distributions(
            symbol,
            left.sum_distribution if type(left) is Dice else coerce_sum_distribution(left),
            right.sum_distribution if type(right) is Dice else coerce_sum_distribution(right),
        )
        if distribution.size > 2:
            return Dice(distribution)
        return self._cache.intern_dice(Dice(distribution)) if distribution.total else EMPTY_DIE

    def _defer_sum(self, symbol: str, left: Value, right: Value) -> Dice:
        """Return `left + right` or `left - right` as a DeferredSum."""
        addends = []
        for operand in left, right if symbol == "+" else self.apply_unary("-", right):
            if not isinstance(operand, Dice):
                assert isinstance(operand, int)
                addends.append(DeferredSum({}, operand))
            elif operand.deferred_sum and operand.deferred_sum.is_extensible:
                addends.append(operand.deferred_sum)
            elif operand.die.total:
                addends.append(DeferredSum({operand.sum_distribution: 1}))
            else:
                return EMPTY_DIE
        return Dice(addends[0] + addends[1])

    def _create_pool(self, count: Value, faces: Value) -> Dice:
        """Evaluate `count d faces`."""
        if count != 1:
            single_roll = faces if type(faces) is Dice else self.apply_binary("d", 1, faces)
            assert isinstance(single_roll, Dice)
            if isinstance(count, Dice):
                return Dice(sum_random_count(count.sum_distribution, single_roll.sum_distribution))
            assert isinstance(count, int)
            if count == 1 or not single_roll.die.total:
                return single_roll
            if count == 0:
                return get_constant_die(0)
            if count < 0:
                return Dice(convolution.negate_outcomes(single_roll.sum_distribution), -count)
            return Dice(
                single_roll.sum_distribution, count, single_roll.sides if single_roll.count == 1 else 0
            )
        if isinstance(faces, int):
            if faces > 0:
                return Dice(Distribution.uniform(1, faces), 1, faces)
            return Dice(Distribution.uniform(faces, -(faces < 0)))
        return faces if isinstance(faces, Dice) else wrap_distribution(coerce_face_distribution(faces))

    def _sum_positions(self, positions: Value, pool: Value) -> Dice:
        """Evaluate `positions @ pool`."""
        if isinstance(positions, Dice):
            raise DiceError(
                "The position before `@` must be a number or a sequence, but this is a die.",
                "To roll for a position, pass the die to a function as a number: "
                "function: pick N:n from LIST:s { result: N@LIST }",
            )
        assert isinstance(pool, Dice)
        if not pool.count:
            return EMPTY_DIE
        rank_multiplicities = {
            position - 1 if self.settings.highest_first else pool.count - position: multiplicity
            for position, multiplicity in (
                {positions: 1} if isinstance(positions, int) else Counter(positions)
            ).items()
            if 0 < position <= pool.count
        }
        return wrap_distribution(
            pools.order_statistics.sum_weighted_ranks([(pool.die, pool.count)], rank_multiplicities)
        )


def _is_large_addend(value: Value, other: Value) -> bool:
    """Return whether adding `other` to `value` is worth deferring. Shifting a computed die costs nothing."""
    if type(value) is not Dice:
        return False
    return bool(value.deferred_sum) or (type(other) is Dice and value.die.size > _DEFERRED_SUM_THRESHOLD)


def _combine_distributions(symbol: str, left: Distribution, right: Distribution) -> Distribution:
    if not left.total or not right.total:
        return EMPTY_DISTRIBUTION
    if symbol == "+":
        return convolution.convolve_distributions(left, right)
    if symbol == "-":
        return arithmetic.subtract(left, right)
    if symbol in COMPARISONS:
        return comparison.compare_distributions(left, symbol, right)
    if symbol == "*":
        # This raises LimitError if the largest product has too many digits.
        scalar_operators.multiply_integers(max(-left.min, left.max), max(-right.min, right.max))
        return arithmetic.multiply(left, right)
    if symbol == "/" and right.total == 1 and right.min > 1 and left.support is None:
        return _divide_by_constant(left, right.min)
    if symbol in "&|":
        left = comparison.compare_distributions(left, "!=", convolution.ZERO_DISTRIBUTION)
        right = comparison.compare_distributions(right, "!=", convolution.ZERO_DISTRIBUTION)
    return map_outcomes(INTEGER_OPERATORS[symbol], left, right)


def _divide_by_constant(dividends: Distribution, divisor: int) -> Distribution:
    """Return the quotients of an exact die by a positive `divisor`, with one prefix-sum difference for each."""
    outcomes, cumulative_weights = dividends.get_cumulative_weights()
    weights: dict[int, int] = {}
    start = 0
    while start < len(outcomes):
        if not len(weights) & 0xFFF:
            get_current_budget().check()
        quotient = scalar_operators.divide_integers(outcomes[start], divisor)
        stop = bisect_right(outcomes, quotient * divisor + (divisor - 1) * (quotient >= 0), start)
        weights[quotient], start = cumulative_weights[stop] - cumulative_weights[start], stop
    return Distribution.from_weights(weights)
