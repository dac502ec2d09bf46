"""The comparison of one unmodified pool with a polynomial in N, such as `Nd6 >= 20`, by inclusion-exclusion.

As a piecewise polynomial it would have a case for every die, or for every N.
"""

from sympy import Add, Mul, Piecewise, Poly, Rational, ceiling, floor, true

from ...notation import nodes
from ..symbols import Expr, N, SumAtMost, SumEquals
from .expression import FreeExpression, flatten_difference, strip_rounding

_MAX_PIECEWISE_DICE = 6
_MIRRORED_OPERATORS = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def derive_plain_sum(expression: FreeExpression) -> tuple[Expr, tuple[Expr, ...]] | None:
    """Return the formula and its domain, or None if `expression` has another form or a short piecewise formula."""
    comparison = strip_rounding(expression.tree)
    if not isinstance(comparison, nodes.Comparison):
        return None
    terms = flatten_difference(comparison)
    match [(term, sign) for term, sign in terms if _convert_node(term) is None]:
        case [(nodes.Dice(count_node, sides_node, (), None) as pool, pool_sign)]:
            dice_count, sides = _convert_node(count_node), _convert_node(sides_node)
        case _:
            return None
    if any(size is None or not Poly(size, N).domain.is_ZZ for size in (dice_count, sides)):
        return None
    if dice_count.is_Integer and (dice_count <= _MAX_PIECEWISE_DICE or sides.has(N)):
        return None
    threshold = -pool_sign * Add(*(sign * _convert_node(term) for term, sign in terms if term is not pool))
    operator = (
        comparison.operator
        if pool_sign > 0
        else _MIRRORED_OPERATORS.get(comparison.operator, comparison.operator)
    )
    denominator, _ = Poly(threshold, N).clear_denoms()
    if operator in _MIRRORED_OPERATORS:
        # Reversing the faces turns a lower bound on the total into an upper bound.
        limit = threshold if "<" in operator else dice_count * (sides + 1) - threshold
        limit = (limit if "=" in operator else limit - 1 / denominator).expand()
        value = SumAtMost(limit if denominator == 1 else floor(limit), dice_count, sides)
        edge_cases = [(0, limit < dice_count), (1, limit >= dice_count * sides)]
    elif operator == "=" and denominator == 1:
        value = SumEquals(threshold, dice_count, sides)
        edge_cases = [(0, threshold < dice_count), (0, threshold > dice_count * sides), (1, dice_count <= 0)]
    else:
        return None
    domain = [
        _simplify_condition(condition) for condition in (dice_count >= 0, sides >= 1) if condition is not true
    ]
    return Piecewise(
        *((edge, _simplify_condition(condition)) for edge, condition in edge_cases), (value, true)
    ), tuple(domain)


def _simplify_condition(condition: Expr) -> Expr:
    """Return the inequality `condition`, as an inclusive integer bound on N if it is linear."""
    condition = condition.simplify()
    if not (condition.is_Relational and condition.lhs == N and condition.rhs.is_Rational):
        return condition
    low, high = floor(condition.rhs), ceiling(condition.rhs)
    return {"<": high - 1 >= N, "<=": low >= N, ">": low + 1 <= N, ">=": high <= N}[condition.rel_op]


def _convert_node(node: object) -> Expr:
    """Return `node` as a polynomial in N, or None if it is not one."""
    match node:
        case nodes.Number(value):
            return Rational(value.numerator, value.denominator)
        case nodes.Parameter():
            return N
        case nodes.Sum(terms, signs) if None not in (operands := list(map(_convert_node, terms))):
            return Add(*map(Mul, signs, operands))
        case nodes.Product(factors, operators) if None not in (operands := list(map(_convert_node, factors))):
            result, *others = operands
            for operator, operand in zip(operators, others):
                if operator != "*" and not (operator == "/" and operand.is_Rational and operand):
                    return None
                result *= operand if operator == "*" else 1 / operand
            return result
    return None
