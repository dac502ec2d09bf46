"""Exact evaluation of a SymPy expression, compiled to closures over flint rationals. SymPy's `doit` is too slow."""

import operator
from bisect import bisect_right
from collections.abc import Callable, Mapping
from functools import lru_cache, partial, reduce
from math import e, factorial, log2
from typing import Any

import sympy
from flint import fmpq, fmpz, fmpz_poly

from .. import limits
from ..core.budget import Budget, format_count, get_current_budget
from ..core.distribution.weights import Distribution
from ..core.errors import LimitError
from ..core.pools.order_statistics import sum_ranks
from .symbols import (
    AtLeast,
    Exactly,
    Expr,
    KeptAtMost,
    MatchingCount,
    MoreSuccesses,
    SumAtMost,
    SumEquals,
)

Scope = dict[Any, Any]
CompiledExpression = Callable[[Scope], Any]

_ITERATION_COUNT_KEY = "repeats"  # scope key: the product of the lengths of the enclosing sums


def evaluate_exactly(expression: Expr, values: Mapping[Expr, int]) -> Any:
    """Return the value of `expression` at `values`: an fmpq, or a bool for a condition."""
    return _compile_expression(expression)({symbol.name: fmpq(value) for symbol, value in values.items()})


@lru_cache(maxsize=1024)
def _compile_expression(expression: Expr) -> CompiledExpression:
    if expression.is_Symbol:
        return operator.itemgetter(expression.name)
    if expression.is_Rational or expression is sympy.true:
        constant = fmpq(expression.p, expression.q) if expression.is_Rational else True
        return lambda _: constant
    if isinstance(expression, Exactly):
        return _compile_expression(expression.expand_definition())
    if isinstance(expression, sympy.Sum):
        compute_sum = reduce(_compile_sum, expression.limits, _compile_expression(expression.function))
        return _memoize_last(compute_sum, [symbol.name for symbol in expression.free_symbols])
    if isinstance(expression, sympy.Piecewise):
        cases = [
            (_compile_expression(condition), _compile_expression(value))
            for value, condition in expression.args
        ]
        return lambda scope: next(value for condition, value in cases if condition(scope))(scope)
    operation, arguments = _OPERATIONS[expression.func], list(map(_compile_expression, expression.args))
    if len(arguments) == 2:
        left, right = arguments
        return lambda scope: operation(left(scope), right(scope))
    if expression.is_Add or expression.is_Mul:
        return lambda scope: reduce(operation, [argument(scope) for argument in arguments])
    return lambda scope: operation(*[argument(scope) for argument in arguments])


def _memoize_last(compute: CompiledExpression, names: list[str]) -> CompiledExpression:
    """Return `compute` with a cache of one value: a sum often recurs in a formula, and in its other results."""
    last_entry: tuple[object, Any] = None, None

    def get_value(scope: Scope) -> Any:
        nonlocal last_entry
        key, entry = [scope[name] for name in names], last_entry
        if entry[0] != key:
            entry = last_entry = key, compute(scope)
        return entry[1]

    return get_value


def _compile_sum(term: CompiledExpression, bounds: Expr) -> CompiledExpression:
    name, first, last = bounds[0].name, _compile_expression(bounds[1]), _compile_expression(bounds[2])

    def compute_sum(scope: Scope) -> fmpq:
        start, stop = int(first(scope)), int(last(scope)) + 1
        inner_scope = {**scope, _ITERATION_COUNT_KEY: scope.get(_ITERATION_COUNT_KEY, 1) * (stop - start)}
        if inner_scope[_ITERATION_COUNT_KEY] > limits.MAX_SUM_TERMS:
            raise LimitError(
                f"This needs a sum of {format_count(inner_scope[_ITERATION_COUNT_KEY])} terms, "
                f"and the limit is {limits.MAX_SUM_TERMS:,}.",
                "Use fewer dice or fewer sides.",
            )
        check_budget, result = get_current_budget().check, fmpq(0)
        for index in range(start, stop):
            check_budget()
            inner_scope[name] = fmpq(index)
            result += term(inner_scope)
        return result

    return compute_sum


def _check_number_size(bit_count: float) -> None:
    if bit_count > limits.MAX_NUMBER_BITS:
        raise LimitError(
            f"The exact value needs numbers of {format_count(int(bit_count / log2(10)))} digits, "
            f"and the limit is {limits.MAX_NUMBER_DIGITS:,}.",
            "Use smaller values.",
        )


def _compute_power(base: fmpq, exponent: fmpq) -> fmpq:
    integer_exponent = int(exponent.p)
    if abs(integer_exponent) * base.height_bits() > limits.MAX_NUMBER_BITS and abs(integer_exponent) > 2:
        height = int(max(abs(base.p), base.q))
        _check_number_size(abs(integer_exponent) * log2(height))
        if height == 1:  # 0, 1 or -1, to a power that may be too long for flint
            integer_exponent = 2 + integer_exponent % 2
    return base**integer_exponent


def _compute_binomial(upper_index: fmpq, lower_index: fmpq) -> fmpq:
    count, chosen = int(upper_index), int(min(lower_index, upper_index - lower_index))
    if chosen <= 0:
        return fmpq(chosen == 0)
    _check_number_size(min(count, chosen * log2(e * count / chosen)))
    return fmpq(fmpz.bin_uiui(count, chosen))


def _compute_factorial(number: fmpq) -> fmpq:
    _check_number_size(int(number) * log2(max(1, int(number) / e)))
    return fmpq(factorial(int(number)))


def _compute_at_least(count: fmpq, trial_count: fmpq, probability: fmpq) -> fmpq:
    success_weight = int(probability.p)
    return _compute_binomial_tail(
        int(count), int(trial_count), success_weight, int(probability.q) - success_weight
    )


@lru_cache(maxsize=1024)
def _compute_binomial_tail(
    success_count: int, dice_count: int, success_weight: int, failure_weight: int
) -> fmpq:
    """Sum the shorter binomial tail in integers, computing each term from the previous one."""
    if not 0 < success_count <= dice_count or not success_weight or not failure_weight:
        return fmpq(success_count <= (dice_count if success_weight else 0))
    if 2 * success_count <= dice_count:
        return 1 - _compute_binomial_tail(
            dice_count - success_count + 1, dice_count, failure_weight, success_weight
        )
    _check_number_size(dice_count * log2(success_weight + failure_weight))
    weight = term = fmpz(success_weight) ** dice_count
    for failure_count in range(1, dice_count - success_count + 1):
        term = term * ((dice_count - failure_count + 1) * failure_weight) // (failure_count * success_weight)
        weight += term
        if not failure_count % 256:
            get_current_budget().check()
    return fmpq(weight, fmpz(success_weight + failure_weight) ** dice_count)


def _compute_alternating_sum(total: fmpq, dice_count: fmpq, sides: fmpq, *, offset: int) -> fmpq:
    """Evaluate the expansion of `SumEquals` (offset 1) or `SumAtMost` (offset 0) by its term ratio."""
    count, face_count = int(dice_count), int(sides)
    upper_index, lower_index = int(total) - offset, count - offset
    roll_count = _compute_power(sides, dice_count)  # first, because it checks the size
    weight = term = _compute_binomial(fmpq(upper_index), fmpq(lower_index)).p
    shorter, longer = sorted((face_count, lower_index))
    for overflow_count in range(min(count, (int(total) - count) // face_count)):
        get_current_budget().check()
        # The ratio of consecutive binomial coefficients is a ratio of two rising factorials.
        numerator, denominator = (
            fmpz(upper_index - longer - shorter + 1).rising(shorter),
            fmpz(upper_index - shorter + 1).rising(shorter),
        )
        term = -term * (numerator * (count - overflow_count)) // (denominator * (overflow_count + 1))
        weight, upper_index = weight + term, upper_index - face_count
    return weight / roll_count


def _count_matching_rolls(dice_count: fmpq, sides: fmpq) -> fmpq:
    """J. C. P. Miller's recurrence for the power of a series, here the sum of z^i / i!^2."""
    counts = _get_matching_cache(int(sides))
    for count in range(len(counts), int(dice_count) + 1):
        get_current_budget().check()
        terms = (
            (sides.p * i - count + i) * fmpz.bin_uiui(count, i) ** 2 * counts[count - i]
            for i in range(1, count + 1)
        )
        counts[count] = sum(terms, fmpz(0)) // count
    return fmpq(counts[int(dice_count)])


@lru_cache(maxsize=64)
def _get_matching_cache(sides: int) -> dict[int, fmpz]:
    return {0: fmpz(1)}


def _compute_more_successes(first_count: fmpq, second_count: fmpq, probability: fmpq) -> fmpq:
    """Sum the coefficients of the generating function of first successes plus second failures."""
    first, second = int(first_count), int(second_count)
    weights = [probability.q - probability.p, probability.p]
    if first + second > limits.MAX_TIEBREAK_DICE:
        raise LimitError(
            f"The two pools have {first + second:,} dice, and the limit is {limits.MAX_TIEBREAK_DICE}."
        )
    product = fmpz_poly(weights) ** first * fmpz_poly(weights[::-1]) ** second
    return fmpq(product.right_shift(second + 1)(1), probability.q ** (first + second))


def _compute_kept_at_most(total: fmpq, *pool: fmpq) -> fmpq:
    outcomes, cumulative = _compute_kept_distribution(*map(int, pool)).get_cumulative_weights()
    return fmpq(cumulative[bisect_right(outcomes, int(total))], cumulative[-1])


@lru_cache(maxsize=1)  # a table usually varies the total
def _compute_kept_distribution(dice_count: int, sides: int, kept_count: int) -> Distribution:
    """Use the engine's polynomial algorithm: the formula has about s k^2 n terms."""
    _check_number_size(dice_count * log2(sides))
    with Budget(exact=True):
        return sum_ranks([(Distribution.uniform(1, sides), dice_count)], 0, kept_count)


_OPERATIONS: dict[Any, Callable[..., Any]] = {
    sympy.Add: operator.add,
    sympy.Mul: operator.mul,
    sympy.Pow: _compute_power,
    sympy.Min: min,
    sympy.floor: lambda number: fmpq(number.floor()),
    sympy.Mod: lambda number, divisor: fmpq(number.p % divisor.p),
    sympy.binomial: _compute_binomial,
    sympy.factorial: _compute_factorial,
    sympy.And: lambda *conditions: all(conditions),
    sympy.Or: lambda *conditions: any(conditions),
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
    sympy.Lt: operator.lt,
    sympy.Le: operator.le,
    sympy.Gt: operator.gt,
    sympy.Ge: operator.ge,
    AtLeast: _compute_at_least,
    SumEquals: partial(_compute_alternating_sum, offset=1),
    SumAtMost: partial(_compute_alternating_sum, offset=0),
    MatchingCount: _count_matching_rolls,
    MoreSuccesses: _compute_more_successes,
    KeptAtMost: _compute_kept_at_most,
}
