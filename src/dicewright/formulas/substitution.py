"""Partial substitution of values that keeps a formula readable."""

from collections.abc import Mapping

import sympy
from sympy import Add, Integer, Sum, binomial, factorial

from .symbols import Expr, Numeral, hold_large_number

_MAX_EXPANDED_TERMS = 6  # a longer sum keeps its summation sign


def substitute_values(expression: Expr, values: Mapping[Expr, int]) -> Expr:
    if expression.is_Atom or not expression.free_symbols & values.keys():
        return Integer(values[expression]) if expression in values else expression
    if isinstance(expression, Sum):
        return _substitute_in_sum(expression, values)
    if isinstance(expression, sympy.Subs):
        return expression.xreplace({symbol: Integer(value) for symbol, value in values.items()})
    arguments = [substitute_values(argument, values) for argument in expression.args]
    if expression.is_Pow and arguments[0] not in (0, 1):
        arguments[1] = hold_large_number(arguments[1])
    elif isinstance(expression, factorial) or (
        isinstance(expression, binomial) and arguments[1].is_Integer and arguments[1] > 2
    ):
        arguments[0] = hold_large_number(arguments[0])
    return expression.func(*arguments)


def _substitute_in_sum(expression: Expr, values: Mapping[Expr, int]) -> Expr:
    bounds = [substitute_values(limit, values) for limit in expression.limits]
    index, first, last = bounds[0]
    if len(bounds) == 1 and first.is_Integer and last.is_Integer and last - first < _MAX_EXPANDED_TERMS:
        terms = (
            substitute_values(expression.function, {**values, index: value})
            for value in range(first, last + 1)
        )
        return Add(*terms)
    return Sum(substitute_values(expression.function, values), *bounds)


def restore_numerals(expression: Expr) -> Expr:
    """Return `expression` with an Integer in place of each Numeral, still unevaluated."""
    with sympy.evaluate(False):
        return expression.xreplace({numeral: Integer(numeral.name) for numeral in expression.atoms(Numeral)})
