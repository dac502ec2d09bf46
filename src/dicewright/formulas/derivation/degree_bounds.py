"""A bound, from the AST alone, on the degree of the formula when N is the number of sides.

Sort the N-sided dice of a roll, and consider the gaps from 0 to the lowest, between neighbours, and from the
highest to N. Two rolls are equivalent if their dice are in the same order and each gap is either equal in both
or wide in both. If keeps and comparisons cannot distinguish equivalent rolls, then on each equivalence class the
outcome is a polynomial in the faces. A class is the set of ways to distribute N among the wide gaps, so once N is
large enough for every class, the sum over it is a polynomial in N, of degree at most the number of dice plus the
degree of the outcome.
"""

from enum import IntEnum
from math import prod
from typing import NamedTuple

from ...notation import nodes
from ...notation.modifiers import compute_kept_ranks
from ...notation.nodes import Node
from ...notation.traversal import bind_operands, find_operands
from .expression import (
    FreeExpression,
    SignedTerms,
    flatten_difference,
    flatten_terms,
    iterate_face_constants,
    reads_n,
    strip_rounding,
)


class DegreeBound(NamedTuple):
    """For N >= `start`, the mean times N^`dice_count` is a polynomial of degree at most `degree`."""

    dice_count: int
    degree: int
    start: int


def find_degree_bound(expression: FreeExpression) -> DegreeBound | None:
    """Return the bound for `expression`, or None if the analysis does not cover it."""
    tree, analyzer = strip_rounding(expression.tree), _DegreeAnalyzer(expression)
    try:
        degree = analyzer.analyze_node(tree).degree + analyzer.dice_count
    except _UnsupportedNodeError:
        return _bound_plain_sums(expression, tree) if isinstance(tree, nodes.Comparison) else None
    start = analyzer.max_special_face + (analyzer.dice_count + 2) * analyzer.max_narrow_gap + 1
    return DegreeBound(analyzer.dice_count, degree, start)


class _UnsupportedNodeError(Exception):
    pass


class _ValueKind(IntEnum):
    """The form of a value on an equivalence class, apart from its offset."""

    BOUNDED = 0  # independent of the faces and of N
    SINGLE_FACE = 1  # one face, or N, or 0
    FACE_SUM = 2  # a sum of those
    POLYNOMIAL = 3


class _AbstractValue(NamedTuple):
    kind: _ValueKind
    degree: int
    max_offset: int = 0  # bounds the absolute value of what is added to it


def _create_face_sum(face_count: int, max_offset: int = 0) -> _AbstractValue:
    kind = _ValueKind(min(face_count, _ValueKind.FACE_SUM))
    return _AbstractValue(kind, min(face_count, 1), face_count * max_offset)


def _count_kept(pool: nodes.Dice | nodes.Group, dice_count: int) -> int:
    keeps = [modifier for modifier in bind_operands(pool, {})[0] if isinstance(modifier, nodes.KeepByRank)]
    start, stop = compute_kept_ranks(keeps, dice_count)
    return stop - start


class _DegreeAnalyzer:
    """Each face up to `max_special_face` is a separate case, and a gap is wide above `max_narrow_gap`."""

    def __init__(self, expression: FreeExpression) -> None:
        self.expression = expression
        self.dice_count = self.max_special_face = self.max_narrow_gap = 0

    def analyze_node(self, node: Node) -> _AbstractValue:
        if not reads_n(node):
            if (magnitude := self.expression.get_magnitude_bound(node)) is None:
                raise _UnsupportedNodeError
            return _AbstractValue(_ValueKind.BOUNDED, 0, magnitude)
        match node := strip_rounding(node):
            case nodes.Parameter():
                return _create_face_sum(1)
            case nodes.Dice(nodes.Number(int(dice_count)), nodes.Parameter()) if not find_operands(node):
                return self._analyze_dice(node, dice_count)
            case nodes.Sum():
                return _add_values(self._analyze_terms(flatten_terms(node)))
            case nodes.Product():
                return self._analyze_product(node)
            case nodes.Power(base, nodes.Number(int(exponent))) if exponent > 0:
                return _multiply_values([self.analyze_node(base)], exponent)
            case nodes.Comparison():
                self._separate_signs(self._analyze_terms(flatten_difference(node)))
                return _AbstractValue(_ValueKind.BOUNDED, 0, 1)
            case nodes.FunctionCall("abs", argument):
                self._separate_signs(terms := self._analyze_terms(flatten_terms(argument)))
                total = _add_values(terms)
                return total._replace(kind=_ValueKind.POLYNOMIAL) if total.kind else total
            case nodes.Group(members, False, modifiers, None) if not find_operands(node) and all(
                isinstance(modifier, nodes.KeepByRank) for modifier in modifiers
            ):
                values = list(map(self.analyze_node, members))
                if max(value.kind for value in values) <= _ValueKind.SINGLE_FACE:
                    max_offset = max(value.max_offset for value in values)
                    self.max_narrow_gap = max(self.max_narrow_gap, 2 * max_offset)
                    return _create_face_sum(_count_kept(node, len(members)), max_offset)
        raise _UnsupportedNodeError

    def _analyze_terms(self, terms: SignedTerms) -> list[tuple[_AbstractValue, int]]:
        return [(self.analyze_node(term), sign) for term, sign in terms]

    def _analyze_dice(self, pool: nodes.Dice, dice_count: int) -> _AbstractValue:
        modifiers, scoring = bind_operands(pool, {})
        if isinstance(scoring, nodes.SetCount):
            raise _UnsupportedNodeError
        tests = [*scoring.success, *scoring.failure] if scoring else []
        self.dice_count += dice_count
        for modifier in modifiers:
            match modifier:
                case nodes.Reroll(condition, once=True):
                    self.dice_count += dice_count  # as if each die had its replacement rolled in advance
                    tests += condition
                case nodes.Clamp(bound=bound) if bound > 0:
                    pass
                case _ if not isinstance(modifier, nodes.KeepByRank):
                    raise _UnsupportedNodeError
        if any(test.operator in ("even", "odd") for test in tests):
            raise _UnsupportedNodeError
        for constant in iterate_face_constants(pool):
            self.max_special_face = max(self.max_special_face, constant, 1)
        if scoring is None:
            return _create_face_sum(_count_kept(pool, dice_count))
        if scoring.success and not scoring.negates_failures:
            return _AbstractValue(_ValueKind.BOUNDED, 0, dice_count * len(scoring.success))
        return _AbstractValue(_ValueKind.POLYNOMIAL, 1)

    def _analyze_product(self, node: nodes.Product) -> _AbstractValue:
        for operator, factor in zip(node.operators, node.factors[1:]):
            is_contraction = (
                operator == "/" and isinstance(factor, nodes.Number) and not -1 < factor.value < 1
            )
            if operator != "*" and not is_contraction:
                raise _UnsupportedNodeError
        return _multiply_values(list(map(self.analyze_node, node.factors)))

    def _separate_signs(self, terms: list[tuple[_AbstractValue, int]]) -> None:
        """Refine the equivalence classes until the sum of `terms` has one sign on each."""
        max_offset = sum(value.max_offset for value, _ in terms)
        kinds = [value.kind for value, _ in terms if value.kind]
        signs = {sign for value, sign in terms if value.kind}
        if len(signs) <= 1 and _ValueKind.POLYNOMIAL not in kinds:
            # Any higher face exceeds the offset by itself.
            self.max_special_face = max(self.max_special_face, max_offset)
        elif kinds == [_ValueKind.SINGLE_FACE, _ValueKind.SINGLE_FACE]:
            self.max_narrow_gap = max(self.max_narrow_gap, max_offset)
        else:
            raise _UnsupportedNodeError


def _add_values(terms: list[tuple[_AbstractValue, int]]) -> _AbstractValue:
    kinds = [value.kind if sign > 0 else _ValueKind.POLYNOMIAL for value, sign in terms if value.kind]
    kind = max([*kinds, _ValueKind.FACE_SUM if len(kinds) > 1 else _ValueKind.BOUNDED])
    values = [value for value, _ in terms]
    return _AbstractValue(
        kind, max(value.degree for value in values), sum(value.max_offset for value in values)
    )


def _multiply_values(values: list[_AbstractValue], exponent: int = 1) -> _AbstractValue:
    if any(value.kind for value in values):
        return _AbstractValue(_ValueKind.POLYNOMIAL, exponent * sum(value.degree for value in values))
    if exponent > 64:
        raise _UnsupportedNodeError  # the offset would be far past any N that can be evaluated
    return _AbstractValue(_ValueKind.BOUNDED, 0, prod(value.max_offset for value in values) ** exponent)


def _bound_plain_sums(expression: FreeExpression, comparison: nodes.Comparison) -> DegreeBound | None:
    """Return the bound for a comparison of unmodified dice, such as 2dN + 1 > dN.

    A subtracted die is an added one with its faces reversed, so the event is that the sum of all the dice is at
    most aN + c. The alternating sum for that has terms C(bN + c, dice_count) with integer b, and each is a
    polynomial or 0 once N exceeds c.
    """
    dice_count = max_offset = 0
    for term, _ in flatten_difference(comparison):
        match term:
            case nodes.Dice(nodes.Number(int(count)), nodes.Parameter(), (), None):
                dice_count += count
            case nodes.Parameter() | nodes.Product((nodes.Number(int()), nodes.Parameter()), ("*",)):
                pass
            case _ if not reads_n(term) and (magnitude := expression.get_magnitude_bound(term)) is not None:
                max_offset += magnitude
            case _:
                return None
    return DegreeBound(dice_count, dice_count, max_offset + dice_count + 2)
