"""A formula with values for all, some or none of its variables."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import product
from math import isqrt
from string import ascii_uppercase

from sympy import Integer, Or, Pow, false, nan, true

from .. import limits
from ..core.budget import get_current_budget
from ..core.errors import DiceError
from . import printers
from .entry import EdgeCase, Entry, Quantity
from .evaluator import evaluate_exactly
from .interpolation import interpolate_over_power
from .spreadsheet import format_spreadsheet
from .substitution import restore_numerals, substitute_values
from .symbols import Expr, MatchingCount, expand_blocks, s
from .value_parser import VariableValues

_CLOSED_FORM_SIDES_THRESHOLD = 1000  # beyond this, interpolation is faster than summing over the faces


class FormulaResult:
    """One quantity of a formula. `value` is None while it depends on a variable."""

    def __init__(self, quantity: Quantity, formula: Formula) -> None:
        self.name, self.is_chance, self.short_form = quantity.name, quantity.is_chance, quantity.short_form
        self._quantity, self._formula, self._given = quantity, formula, formula._given
        self.edges: list[EdgeCase] = []  # the cases that the given values do not decide
        self._body = quantity.expression
        for condition, value in quantity.edge_cases:
            if (residual := _simplify_condition(condition, self._given)) is true:
                self._body = value
                break
            if residual is not false:
                self.edges.append((residual, substitute_values(value, self._given)))
        while self.edges and self.edges[-1][1] == self._body:
            self.edges.pop()
        self.value: Fraction | None = None
        if not self.edges and _get_free_symbols(self._body) <= self._given.keys():
            closed_form = None
            if (sides := self._given.get(s, 0)) > _CLOSED_FORM_SIDES_THRESHOLD:
                closed_form = self._find_closed_form(min(isqrt(sides), limits.MAX_PROVED_DEGREE))
            number = evaluate_exactly(self._body if closed_form is None else closed_form, self._given)
            self.value = Fraction(int(number.p), int(number.q))

    def _find_closed_form(self, max_degree: int = limits.MAX_CLOSED_FORM_DICE) -> Expr:
        """Return the sum over the faces as a polynomial over a power of s. None unless s is the only unknown.

        Interpolation evaluates about power^2 terms, so the result is also None if power > `max_degree`.
        """
        degree, other_values = (
            self._quantity.degree,
            {variable: value for variable, value in self._given.items() if variable != s},
        )
        if degree is None or self._body != self._quantity.expression or self.edges:
            return None
        if _get_free_symbols(self._body) - other_values.keys() != {s}:
            return None
        power = int(evaluate_exactly(degree, other_values))
        return (
            _interpolate_in_sides(self._body, power, *other_values.items()) if power <= max_degree else None
        )

    @cached_property
    def _display_expression(self) -> Expr:
        if not self._formula.free_variables or not self._given:
            return expand_blocks(self._body)
        closed_form = None if s in self._given else self._find_closed_form()
        return (
            substitute_values(expand_blocks(self._body), self._given) if closed_form is None else closed_form
        )

    @property
    def expression(self) -> Expr:
        """The SymPy expression. Given values are substituted, unless they would leave only a number."""
        return restore_numerals(self._display_expression)

    @property
    def text(self) -> str:
        return printers.format_text(self._display_expression)

    @property
    def lines(self) -> list[str]:
        """The display text, with a line for each case."""
        return [self.short_form] if self.short_form else printers.format_case_lines(self._display_expression)

    @property
    def latex(self) -> str:
        return printers.format_latex(self._display_expression)

    @property
    def spreadsheet(self) -> str | None:
        """A formula that reads the free variables from `cells`; None if there is no such formula."""
        prefers_closed_form = s not in self._given or self._body.has(MatchingCount)
        closed_form = self._find_closed_form() if prefers_closed_form else None
        body = next(
            form for form in (self._quantity.spreadsheet_form, closed_form, self._body) if form is not None
        )
        # The terms of a long polynomial cancel catastrophically in a spreadsheet's 15 digits.
        powers = [abs(power.exp) for power in body.atoms(Pow) if power.exp.is_Integer]
        if body is nan or body.has(MatchingCount) or max(powers, default=0) > limits.MAX_CLOSED_FORM_DICE + 2:
            return None
        domain = self._formula.domain
        domain_cases = [(Or(*(condition.negated for condition in domain)), nan)] if domain else []
        cells = {
            variable: f"({value})" if value < 0 else str(value) for variable, value in self._given.items()
        }
        cells |= dict(zip(self._formula.free_variables, self._formula.cells.values()))
        return format_spreadsheet(body, domain_cases + self.edges, cells)

    def __repr__(self) -> str:
        return f"<{self.name} = {self.text}>"


@lru_cache(maxsize=64)
def _interpolate_in_sides(expression: Expr, power: int, *other_values: tuple[Expr, int]) -> Expr:
    points = {
        sides: evaluate_exactly(expression, {**dict(other_values), s: sides}) for sides in range(1, power + 4)
    }
    return interpolate_over_power(points, power).to_expression(s)


@lru_cache(maxsize=1024)
def _get_free_symbols(expression: Expr) -> frozenset[Expr]:
    return frozenset(expression.free_symbols)


def _simplify_condition(condition: Expr, given: Mapping[Expr, int]) -> Expr:
    """Return `condition` under `given`: true, false, or a condition on the other variables."""
    if _get_free_symbols(condition) <= given.keys():
        return true if evaluate_exactly(condition, given) else false
    return condition.xreplace({variable: Integer(value) for variable, value in given.items()})


class Formula:
    """A catalogue entry or a derived formula, with the values given for its variables.

    `value`, `text`, `latex`, `spreadsheet` and `expression` are those of its first result, and
    `formula["tie"]` is another. A variable with several values stays free here, and `rows` has a formula
    for each value.
    """

    def __init__(self, entry: Entry, given: Mapping[Expr, int]) -> None:
        self.entry, self._given = entry, given
        self.name, self.title, self.why = entry.name, entry.title, entry.explanation
        self.proved, self.checked = entry.checked_range is None, entry.checked_range
        self.given = {variable.name: given[variable] for variable in entry.variables if variable in given}
        self.free_variables = [variable for variable in entry.variables if variable not in given]
        self.domain: list[Expr] = []  # the conditions on the free variables
        for condition in entry.domain:
            if (residual := _simplify_condition(condition, given)) is false:
                raise _create_domain_error(entry, condition, given)
            if residual is not true:
                self.domain.append(residual)
        self.results = {quantity.name: FormulaResult(quantity, self) for quantity in entry.quantities}
        self.varied: list[str] = []
        self.rows: Sequence[Formula] = ()
        self.notes: list[str] = []

    @property
    def cells(self) -> dict[str, str]:
        """The cell from which the spreadsheet formulas read each free variable: row 2, under a header row."""
        return {variable.name: f"{column}2" for variable, column in zip(self.free_variables, ascii_uppercase)}

    def __getitem__(self, name: str) -> FormulaResult:
        if name not in self.results:
            raise DiceError(f'This formula has no result "{name}".', f"It has {', '.join(self.results)}.")
        return self.results[name]

    @property
    def first(self) -> FormulaResult:
        return self.results[self.entry.quantities[0].name]

    @property
    def value(self) -> Fraction | None:
        return self.first.value

    @property
    def expression(self) -> Expr:
        return self.first.expression

    @property
    def text(self) -> str:
        return self.first.text

    @property
    def latex(self) -> str:
        return self.first.latex

    @property
    def spreadsheet(self) -> str | None:
        return self.first.spreadsheet

    def _repr_latex_(self) -> str:
        return f"$\\displaystyle {self.latex}$"

    def __repr__(self) -> str:
        values = "".join(f" {name}={value}" for name, value in self.given.items())
        return f"<{self.name}{values}: {self.text}>"


class DomainError(DiceError):
    """The values are outside the formula's domain. A table omits such a row."""


def _create_domain_error(entry: Entry, condition: Expr, given: Mapping[Expr, int]) -> DiceError:
    involved = [variable for variable in entry.variables if variable in condition.free_symbols]
    return DomainError(
        f"This formula needs {printers.format_condition(condition)}, but "
        + " and ".join(f"{variable} is {given[variable]}" for variable in involved)
        + ".",
        "Here " + "; ".join(f"{variable} = {entry.variables[variable]}" for variable in involved) + ".",
    )


def build_formula(
    create_formula: Callable[[Mapping[Expr, int]], Formula], variable_values: Mapping[Expr, VariableValues]
) -> Formula:
    """Return the formula with the single values fixed, and a row per combination of the listed values."""
    fixed = {variable: value for variable, value in variable_values.items() if isinstance(value, int)}
    varied = {variable: value for variable, value in variable_values.items() if isinstance(value, list)}
    formula = create_formula(fixed)
    if not varied:
        return formula
    rows, errors = [], []
    for values in product(*varied.values()):
        get_current_budget().check()
        try:
            rows.append(create_formula(fixed | dict(zip(varied, values))))
        except DomainError as error:
            errors.append(error)
    if not rows:
        raise errors[0]
    if errors:
        row_count_text = "1 row is" if len(errors) == 1 else f"{len(errors):,} rows are"
        formula.notes.append(f"{row_count_text} left out. {errors[0].message}")
    formula.varied, formula.rows = [variable.name for variable in varied], rows
    return formula
