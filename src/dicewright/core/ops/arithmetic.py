"""Python's arithmetic operators on distributions with outcomes of any type.

An operator raises TypeError for outcomes that it does not apply to. On unbounded dice each derives the support of
its result, exactly or by interval arithmetic.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from math import floor, inf

from ... import limits
from ..distribution import intervals
from ..distribution.mixture import mix_distributions
from ..distribution.rational import create_ratio
from ..distribution.support import KNOWN_BOUNDS, KNOWN_MAX, KNOWN_MIN, Support
from ..distribution.weights import Distribution, Outcome
from ..errors import DiceError, LimitError
from . import convolution, products
from .piecewise import PiecewiseFunction
from .pushforward import map_outcomes
from .sums import add as add
from .sums import get_max_length


def subtract(a: Distribution, b: Distribution) -> Distribution:
    return add(a, convolution.negate_outcomes(b))


def multiply(a: Distribution, b: Distribution) -> Distribution:
    if a.is_integer and b.is_integer and 1 in (a.total, b.total):
        return convolution.scale_outcomes(a, b.min) if b.total == 1 else convolution.scale_outcomes(b, a.min)
    if a.is_integer and b.is_integer and not (a.is_unbounded or b.is_unbounded):
        factors, other = (a, b) if a.size <= b.size else (b, a)
        if (
            factors.size <= 2 < other.size and factors.has_few_outcomes and factors.total
        ):  # as in `DAMAGE * (d20 > 9)`
            multiples = [
                (convolution.scale_outcomes(other, factor) if factor else 0, weight)
                for factor, weight in factors.get_complete_weights().items()
            ]
            return mix_distributions(multiples, factors.total)
    if _are_exact_integers(a, b) and (product := products.multiply_integers(a, b)):
        return product
    if not (a.is_numeric and b.is_numeric) and (get_max_length(a) or get_max_length(b)):
        raise TypeError  # 2 * (1, 3) would be (1, 3, 1, 3), which is never what is meant
    support = (
        intervals.multiply_intervals(a.get_interval(), b.get_interval()) if _needs_bounds(a, b) else None
    )
    return map_outcomes(operator.mul, a, b, support=support)


def divide(a: Distribution, b: Distribution) -> Distribution:
    """Return the distribution of the exact quotient."""
    _check_division(a, b)
    if _are_exact_integers(a, b):
        return products.divide_integers(a, b)
    return map_outcomes(
        _divide_outcomes, a, b, support=_bound_quotient(a, b) if _needs_bounds(a, b) else None
    )


def floor_divide(a: Distribution, b: Distribution) -> Distribution:
    _check_division(a, b)
    support = None
    if _needs_bounds(a, b):
        supports = _divide_support(a, b)
        support = supports[0] if supports else intervals.map_interval(floor, _bound_quotient(a, b))
    return map_outcomes(operator.floordiv, a, b, support=support)


def modulo(a: Distribution, b: Distribution) -> Distribution:
    _check_division(a, b)
    support = None
    if _needs_bounds(a, b):
        supports, is_integer = _divide_support(a, b), a.is_integer and b.is_integer
        support = (
            supports[1]
            if supports
            else intervals.bound_remainder(a.get_interval(), b.get_interval(), is_integer)
        )
    return map_outcomes(operator.mod, a, b, support=support)


def exponentiate(
    bases: Distribution, exponents: Distribution, compute_power: Callable[..., Outcome] | None = None
) -> Distribution:
    """Return the distribution of the power. `compute_power` replaces the default checks on each pair of outcomes."""
    if not bases.is_numeric:
        raise TypeError
    support = _bound_power(bases, exponents) if _needs_bounds(bases, exponents) else None
    return map_outcomes(compute_power or _exponentiate_outcomes, bases, exponents, support=support)


def compute_absolute(distribution: Distribution) -> Distribution:
    if distribution.is_integer or not _needs_bounds(distribution):
        return map_outcomes(PiecewiseFunction(abs, [0]), distribution)
    return map_outcomes(abs, distribution, support=intervals.bound_absolute(distribution.get_interval()))


def map_monotone(function: Callable[[Outcome], Outcome], distribution: Distribution) -> Distribution:
    """Return the distribution of a nondecreasing `function`, such as floor, that is unbounded in both directions."""
    support = (
        intervals.map_interval(function, distribution.get_interval()) if _needs_bounds(distribution) else None
    )
    return map_outcomes(function, distribution, support=support)


def _are_exact_integers(a: Distribution, b: Distribution) -> bool:
    return a.is_integer and b.is_integer and a.support is b.support is None and bool(a.total and b.total)


def _needs_bounds(*operands: Distribution) -> bool:
    return any(each.is_unbounded for each in operands) and all(
        each.total and each.is_numeric for each in operands
    )


def _check_division(dividends: Distribution, divisors: Distribution) -> None:
    if not (dividends.is_numeric and divisors.is_numeric):
        raise TypeError  # `%` would format a string
    if divisors.check_membership(0):
        raise DiceError("This can divide by 0.", "Rule that out first, as with `given` or `clamp`.")


def _divide_outcomes(dividend: Outcome, divisor: Outcome) -> Outcome:
    return create_ratio(dividend.numerator * divisor.denominator, dividend.denominator * divisor.numerator)


def _divide_support(a: Distribution, b: Distribution) -> tuple[Support, Support] | None:
    """Return the exact supports of the floored quotient and the remainder, if `b` is a constant and they are cheap."""
    is_exact = a.is_integer and a.has_exact_support and b.is_integer and b.total == 1
    return a.get_support().divide_outcomes(b.min) if is_exact else None


def _bound_quotient(a: Distribution, b: Distribution) -> Support:
    if b.is_unbounded:
        reciprocals = intervals.invert_support(b.get_support(), b.is_integer)
    else:
        values = [1 / Fraction(divisor) for divisor in b.get_complete_weights()]
        reciprocals = Support.from_bounds(min(values), max(values), KNOWN_BOUNDS)
    return intervals.multiply_intervals(a.get_interval(), reciprocals)


def _bound_power(bases: Distribution, exponents: Distribution) -> Support | None:
    """Return an interval that contains the powers where they increase with both operands, and otherwise None."""
    if exponents.total == 1 and exponents.is_integer and exponents.min > 0:
        interval = bases.get_interval() if exponents.min % 2 else compute_absolute(bases).get_interval()
        return intervals.map_interval(lambda base: _exponentiate_outcomes(base, exponents.min), interval)
    if bases.min < 1 or exponents.min < 0 or not exponents.is_integer or bases.max == 1:
        return None
    is_infinite = inf in (bases.max, exponents.max)
    return Support.from_bounds(
        _exponentiate_outcomes(bases.min, exponents.min),
        inf if is_infinite else _exponentiate_outcomes(bases.max, exponents.max),
        (bases.has_known_min and exponents.has_known_min) * KNOWN_MIN
        | (bases.has_known_max and exponents.has_known_max and exponents.max > 0) * KNOWN_MAX,
    )


def _exponentiate_outcomes(base: Outcome, exponent: Outcome) -> Outcome:
    if type(exponent) is not int:
        raise DiceError(f"A power must be a whole number, not {exponent}.", "For roots, use `map`.")
    if exponent < 0 and not base:
        raise DiceError("This can divide by 0.")
    if (max(abs(base.numerator), base.denominator).bit_length() - 1) * abs(exponent) > limits.MAX_NUMBER_BITS:
        raise LimitError(f"This power has more than {limits.MAX_NUMBER_DIGITS:,} digits.")
    return base**exponent if exponent >= 0 else Fraction(base) ** exponent
