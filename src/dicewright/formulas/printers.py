"""An expression as plain text and as LaTeX."""

from itertools import permutations
from typing import Any

from sympy import (
    Add,
    And,
    Ge,
    Le,
    Mul,
    Piecewise,
    Pow,
    binomial,
    factorial,
    true,
)
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from .symbols import Expr


def format_text(expression: Expr) -> str:
    """Return `expression` as plain text that SymPy's `sympify` can parse."""
    return str(TextPrinter({"order": "none"}).doprint(expression)).replace("**", "^")


def format_case_lines(expression: Expr) -> list[str]:
    """Return `expression` as lines of display text: one per case if it is piecewise."""
    if not isinstance(expression, Piecewise):
        return [format_text(expression)]
    return [
        f"{format_text(value)}  "
        + ("otherwise" if condition is true else f"if {format_condition(condition)}")
        for value, condition in expression.args
    ]


def format_latex(expression: Expr) -> str:
    return str(_LatexPrinter({"order": "none"}).doprint(expression))


def format_condition(condition: Expr) -> str:
    """Return `condition` as text, such as `k > n or t > s`."""
    if condition.is_Relational:
        relation = condition.reversed if condition.lhs.is_number else condition
        return f"{format_text(relation.lhs)} {relation.rel_op.replace('==', '=')} {format_text(relation.rhs)}"
    interval, other_clauses = _split_interval(condition)
    clauses = sorted(
        format_condition(clause) if clause.is_Relational else f"({format_condition(clause)})"
        for clause in other_clauses
    )
    chain = [" <= ".join(map(str, interval))] if interval else []
    return (" and " if isinstance(condition, And) else " or ").join(chain + clauses)


def _split_interval(condition: Expr) -> tuple[tuple[Expr, ...], list[Expr]]:
    """Return (a, x, b) if `condition` implies x >= a and x <= b for integers a and b, and its other clauses."""
    for lower, upper in permutations(condition.args if isinstance(condition, And) else (), 2):
        is_interval = isinstance(lower, Ge) and isinstance(upper, Le) and lower.lhs == upper.lhs
        if is_interval and lower.rhs.is_Integer and upper.rhs.is_Integer:
            return (lower.rhs, lower.lhs, upper.rhs), [
                clause for clause in condition.args if clause not in (lower, upper)
            ]
    return (), list(condition.args)


class _TextbookOrder:
    """A printer mixin for textbook order: n - j for -j + n, and the counting factors first."""

    def _print_Add(self, expression: Expr, order: object = None) -> Any:
        terms = expression.as_ordered_terms()
        first = next((term for term in terms if not term.could_extract_minus_sign()), terms[0])
        reordered = Add(first, *(term for term in terms if term is not first), evaluate=False)
        return super()._print_Add(reordered, order="none")  # type: ignore[misc]

    def _print_Mul(self, expression: Expr) -> Any:
        factors = sorted(
            Mul.make_args(expression), key=lambda factor: (_get_factor_order(factor), factor.sort_key())
        )
        return super()._print_Mul(Mul(*factors, evaluate=False))  # type: ignore[misc]


def _get_factor_order(factor: Expr) -> int:
    if factor.is_Number:
        return 0
    if factor.is_Pow and factor.base == -1:
        return 1
    if isinstance(factor, binomial | factorial):
        return 2
    return 4 if factor.is_Pow and factor.exp.is_Add else 3


class TextPrinter(_TextbookOrder, StrPrinter):  # type: ignore[misc]
    def _print_Pow(self, power: Expr, rational: bool = False) -> Any:
        if power.exp != -1 and power.exp.as_coeff_Mul()[0] < 0:
            return "1/" + super()._print_Pow(Pow(power.base, -power.exp, evaluate=False))
        return super()._print_Pow(power, rational)


class _LatexPrinter(_TextbookOrder, LatexPrinter):  # type: ignore[misc]
    def _print_And(self, condition: Expr) -> Any:
        interval, other_clauses = _split_interval(condition)
        if not interval:
            return super()._print_And(condition)
        return r" \wedge ".join(
            [r" \leq ".join(map(self._print, interval)), *map(self._print, other_clauses)]
        )

    def _print_Sum(self, expression: Expr) -> str:
        summation_signs = "".join(
            rf"\sum_{{{self._print(index)}={self._print(first)}}}^{{{self._print(last)}}} "
            for index, first, last in reversed(expression.limits)
        )
        term = self._print(expression.function)
        return summation_signs + (rf"\left({term}\right)" if isinstance(expression.function, Add) else term)
