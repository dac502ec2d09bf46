"""The formula in N for table notation such as `3dNkh1 > 3dNkl1`, fitted to its exact means."""

from collections.abc import Mapping
from dataclasses import replace

from sympy import Rational

from ..api.usage_errors import explain_wrong_calls
from ..core.budget import get_current_budget, run_request
from ..core.errors import DiceError
from ..inputs.parameters import check_parameters_are_read, validate_parameters
from ..notation import nodes
from ..notation.dialect_resolution import parse_expression
from .derivation.assembly import derive_formula, get_lowest_n
from .derivation.expression import FreeExpression, reads_n, strip_rounding
from .derivation.means import PRECISION_BITS, MeanTable
from .entry import Entry, define_mean, define_probability
from .evaluator import evaluate_exactly
from .result import DomainError, Formula, build_formula
from .symbols import Expr, N
from .value_parser import VariableInput, parse_variable_values


@explain_wrong_calls
def derive(text: str, /, dialect: str | None = None, **values: VariableInput) -> Formula:
    """Return the chance of a comparison, or else the mean, as a formula in N: `derive("4dNkh3", N=20)`.

    `text` is table notation with N wherever a number can stand. The formula is piecewise if no single one covers
    every N. `values` may give N one or several values, and must give one to any other parameter of `text`.
    The result's `proved` says whether it is certain for every N of its domain. If not, `checked` is the range
    of N where it was compared with the odds.
    """
    bits = max(PRECISION_BITS, get_current_budget().bits)
    return run_request(lambda: _derive_in_request(text, dialect, values), exact=True, bits=bits)


def _derive_in_request(text: str, dialect: str | None, values: Mapping[str, VariableInput]) -> Formula:
    parameters = validate_parameters(
        {name: value for name, value in values.items() if name.isupper() and name != "N"}
    )
    parsed = parse_expression(text, dialect, parameters, free_parameter="N")
    check_parameters_are_read(parameters, parsed.parameter_spans)
    expression = FreeExpression(parsed)
    if not reads_n(expression.tree):
        raise DiceError(
            "There is no N in this.", "Write N for the number that varies, as in 4dNkh3 or Nd6kh1."
        )
    roles = ["dice"] * bool(expression.pools_with_n_dice) + ["sides"] * bool(expression.pools_with_n_sides)
    variables = {N: " and ".join(roles) or "an integer"}
    n_values = parse_variable_values(
        variables, {name: values[name] for name in values if name not in parameters}
    )

    is_chance = isinstance(strip_rounding(expression.tree), nodes.Comparison)
    means = MeanTable(expression)
    derivation = derive_formula(means, "chance" if is_chance else "mean")
    quantity = (define_probability if is_chance else define_mean)(derivation.expression)
    entry = Entry(
        "derive",
        f"The {quantity.name} of {parsed.name}"
        + "".join(f", {name} = {parameters[name]}" for name in parameters),
        variables,
        derivation.domain,
        (quantity._replace(spreadsheet_form=derivation.spreadsheet_form),),
        {"N": min((n for n, mean in means.items() if mean is not None), key=lambda n: abs(n - 6), default=6)},
        derivation.explanation,
        derivation.checked,
    )

    def create_formula(given: Mapping[Expr, int]) -> Formula:
        is_covered = not given or all(evaluate_exactly(condition, given) for condition in entry.domain)
        if is_covered or ((lowest := get_lowest_n(means)) is not None and given[N] < lowest):
            return Formula(entry, given)
        return Formula(_create_direct_entry(entry, means, given[N]), given)

    formula = build_formula(create_formula, n_values)
    formula.notes[:0] = [*parsed.notes, *derivation.notes]
    given_values = [row.given["N"] for row in formula.rows or [formula] if row.given and row.checked]
    if unchecked := [n for n in given_values if n not in (derivation.checked or ())]:
        formula.notes.append(
            f"N = {max(unchecked, key=abs)} is beyond the range where the formula was checked."
        )
    return formula


def _create_direct_entry(entry: Entry, means: MeanTable, n: int) -> Entry:
    """Return `entry` with the exact mean for N = `n`, which is outside the formula's domain."""
    if (mean := means[n]) is None:
        raise DomainError(f"With N = {n}: {means.errors[n].message}", means.errors[n].hint)
    quantity = entry.quantities[0]._replace(
        expression=Rational(int(mean.p), int(mean.q)), spreadsheet_form=None
    )
    explanation = f"This comes straight from the odds, as the formula does not cover N = {n}."
    return replace(entry, domain=(), quantities=(quantity,), explanation=explanation, checked_range=None)
