"""A linear recurrence, from the AST alone, that the mean satisfies when N counts dice or is a plain number.

A sequence that is a sum of terms p(N) r^N satisfies the recurrence whose characteristic roots are the bases r, each
with multiplicity deg(p) + 1. Such sequences are closed under sums and products, and the operands of a node are
independent, so the roots follow by abstract interpretation. The base cases for n dice are:

- At most m successes: a sum of C(n, j) p^j q^(n-j) over j <= m, so the root q has multiplicity m + 1.
- The highest k dice have given values: fewer than k dice lie above a face f and the others do not, so each
  cumulative probability of the die is a root of multiplicity k. The lowest k dice are symmetric.

The variable is M = N for large positive N, or M = -N for large negative N.
"""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import reduce
from itertools import accumulate, product
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from ... import limits
from ...core.distribution.weights import Distribution
from ...core.errors import DiceError
from ...notation import nodes
from ...notation.modifiers import compute_kept_ranks
from ...notation.nodes import Node
from ...notation.template import has_independent_dice
from ...notation.traversal import bind_operands, find_operands, has_expression_faces
from .expression import (
    ROUNDING_FUNCTIONS,
    FreeExpression,
    SignedTerms,
    flatten_difference,
    flatten_terms,
    iterate_face_constants,
    reads_n,
    strip_rounding,
)
from .recurrences import CONSTANT_ROOTS, LINEAR_ROOTS, Roots, merge_roots, multiply_roots


class RecurrenceBound(NamedTuple):
    """For M >= `start`, the mean satisfies the recurrence in M with the characteristic `roots`."""

    roots: Mapping[Fraction, int]
    start: int


def find_recurrence_bound(expression: FreeExpression, direction: int) -> RecurrenceBound | None:
    """Return the bound in M = `direction` * N, or None if the analysis does not cover `expression`."""
    analyzer = _RecurrenceAnalyzer(expression, direction)
    try:
        roots = analyzer.analyze_node(expression.tree).mean_roots
    except DiceError:
        return None  # the expression is invalid in this direction; a limit is met again without the bound
    return None if roots is None else RecurrenceBound(roots, analyzer.start)


class _AbstractValue(NamedTuple):
    """What is known of a node for large M. Any field is None if it is unknown."""

    low: fmpq_poly | None = None
    high: fmpq_poly | None = None
    mean_roots: Roots = None
    # The outcomes lie in a finite set that is independent of M, and each one's probability has these roots.
    outcome_roots: Roots = None
    # The same, for only the outcomes up to a given limit.
    find_lower_roots: Callable[[fmpq], Roots] = lambda _: None

    @property
    def exact_value(self) -> fmpq_poly | None:
        return self.low if self.low is not None and self.high is not None and self.low == self.high else None


def _create_constant(value: int | Fraction) -> fmpq_poly:
    return fmpq_poly([fmpq(value.numerator, value.denominator)])


def _create_finite(
    roots: Roots, low: fmpq_poly | None = None, high: fmpq_poly | None = None
) -> _AbstractValue:
    return _AbstractValue(low, high, roots, roots)


def _summarize_distribution(distribution: Distribution) -> _AbstractValue:
    """Return the value of a node whose `distribution` does not depend on M."""
    try:
        bounds = distribution.min, distribution.max
    except DiceError:
        return _AbstractValue(mean_roots=CONSTANT_ROOTS)  # the bounds are unknown
    low, high = (None if isinstance(bound, float) else _create_constant(bound) for bound in bounds)
    return _AbstractValue(low, high, CONSTANT_ROOTS, None if distribution.is_unbounded else CONSTANT_ROOTS)


def _negate_value(value: _AbstractValue) -> _AbstractValue:
    low, high = (None if bound is None else -bound for bound in (value.high, value.low))
    return _AbstractValue(low, high, value.mean_roots, value.outcome_roots)


def _add_bounds(bounds: Iterable[fmpq_poly | None]) -> fmpq_poly | None:
    all_bounds = list(bounds)
    known_bounds = [bound for bound in all_bounds if bound is not None]
    return sum(known_bounds, fmpq_poly()) if len(known_bounds) == len(all_bounds) else None


class _RecurrenceAnalyzer:
    """Every fact that it derives holds for M >= `start`, which only increases."""

    def __init__(self, expression: FreeExpression, direction: int) -> None:
        self.expression, self.direction, self.start = expression, direction, 1

    def analyze_node(self, node: Node) -> _AbstractValue:
        if not reads_n(node):
            return _summarize_distribution(self.expression.get_constant_distribution(node))
        match node := strip_rounding(node):
            case nodes.Parameter():
                return _AbstractValue(value := fmpq_poly([0, self.direction]), value, LINEAR_ROOTS)
            case nodes.Sum():
                return self._add_values(self._analyze_terms(flatten_terms(node)))
            case nodes.Product(factors, operators):
                first, *others = map(self.analyze_node, factors)
                return reduce(
                    lambda left, item: self._apply_operator(left, *item), zip(operators, others), first
                )
            case nodes.Comparison():
                return self._analyze_comparison(self._analyze_terms(flatten_difference(node)))
            case nodes.FunctionCall(name, argument):
                return self._apply_function(name, self.analyze_node(argument))
            case nodes.Group((left, right), False, (nodes.KeepByRank(True, is_highest, 1),), None):
                return self._select_extreme(self.analyze_node(left), self.analyze_node(right), is_highest)
            case nodes.Dice(dice_count, nodes.Number() | nodes.FaceList() as sides) if not reads_n(sides):
                if not find_operands(node):
                    return self._analyze_pool(node, self.analyze_node(dice_count))
                if isinstance(dice_count, nodes.Number) and not has_expression_faces(node):
                    return self._analyze_operands(node, int(dice_count.value))
        return _AbstractValue()

    def _is_eventually_positive(self, polynomial: fmpq_poly) -> bool:
        """Return whether `polynomial` is positive for large M. If so, move `start` past its roots."""
        *others, leading = polynomial.coeffs() or [fmpq()]
        if leading > 0 and others:
            # Cauchy's bound, for the negative coefficients only.
            ratio = max(-coefficient / leading for coefficient in others)
            self.start = max(self.start, int(ratio.floor()) + (1 if len(others) == 1 else 2))
        return bool(leading > 0)

    def _is_at_least(self, first: fmpq_poly | None, second: fmpq_poly | None) -> bool:
        if first is None or second is None:
            return False
        return first == second or self._is_eventually_positive(first - second)

    def _find_lower_roots(self, value: _AbstractValue, limit: fmpq) -> Roots:
        """Return the roots of the probabilities of the outcomes of `value` that are at most `limit`."""
        if value.low is not None and self._is_eventually_positive(value.low - limit):
            return {}
        return value.find_lower_roots(limit) if value.outcome_roots is None else value.outcome_roots

    def _analyze_terms(self, terms: SignedTerms) -> list[tuple[_AbstractValue, int]]:
        return [(self.analyze_node(term), sign) for term, sign in terms]

    def _add_values(self, terms: list[tuple[_AbstractValue, int]]) -> _AbstractValue:
        values = [value if sign > 0 else _negate_value(value) for value, sign in terms]
        lows = [value.low[0] for value in values if value.low is not None and value.low.degree() < 1]

        def find_lower_roots(limit: fmpq) -> Roots:
            if len(lows) < len(values):
                return None
            slack = limit - sum(lows)
            return multiply_roots(
                *(self._find_lower_roots(value, low + slack) for value, low in zip(values, lows))
            )

        return _AbstractValue(
            _add_bounds(value.low for value in values),
            _add_bounds(value.high for value in values),
            merge_roots(*(value.mean_roots for value in values)),
            multiply_roots(*(value.outcome_roots for value in values)),
            find_lower_roots,
        )

    def _analyze_comparison(self, terms: list[tuple[_AbstractValue, int]]) -> _AbstractValue:
        """The outcomes of the difference up to 0, or those from 0 up, determine any comparison."""
        roots = self._find_lower_roots(self._add_values(terms), fmpq())
        if roots is None:
            roots = self._find_lower_roots(
                self._add_values([(value, -sign) for value, sign in terms]), fmpq()
            )
        return _create_finite(merge_roots(roots, CONSTANT_ROOTS), fmpq_poly(), fmpq_poly([1]))

    def _apply_operator(self, left: _AbstractValue, operator: str, right: _AbstractValue) -> _AbstractValue:
        outcome_roots, divisor = multiply_roots(left.outcome_roots, right.outcome_roots), right.exact_value
        if operator in ("/", "//") and divisor is not None and divisor.degree() == 0:
            inverse = fmpq_poly([1 / divisor[0]])
            quotient = self._apply_operator(left, "*", right._replace(low=inverse, high=inverse))
            return quotient if operator == "/" else self._apply_function("floor", quotient)
        if operator != "*":
            return _create_finite(outcome_roots)
        bounds = [bound for bound in (left.low, left.high, right.low, right.high) if bound is not None]
        low = high = None
        if len(bounds) == 4:
            products = [first * second for first, second in product(bounds[:2], bounds[2:])]
            low = reduce(lambda first, second: self._sort_pair(first, second)[0], products)
            high = reduce(lambda first, second: self._sort_pair(first, second)[1], products)
        return _AbstractValue(low, high, multiply_roots(left.mean_roots, right.mean_roots), outcome_roots)

    def _sort_pair(self, first: fmpq_poly, second: fmpq_poly) -> tuple[fmpq_poly, fmpq_poly]:
        if self._is_at_least(first, second):
            return second, first
        self._is_at_least(second, first)  # true, but it moves `start`
        return first, second

    def _apply_function(self, name: str, argument: _AbstractValue) -> _AbstractValue:
        if name == "abs" and self._is_at_least(argument.low, fmpq_poly()):
            return argument
        if name == "abs" and self._is_at_least(fmpq_poly(), argument.high):
            return _negate_value(argument)
        if name not in ROUNDING_FUNCTIONS:
            return _create_finite(argument.outcome_roots)
        low, high = _add_bounds([argument.low, fmpq_poly([-1])]), _add_bounds([argument.high, fmpq_poly([1])])
        return _create_finite(argument.outcome_roots, low, high)

    def _select_extreme(
        self, left: _AbstractValue, right: _AbstractValue, is_maximum: bool
    ) -> _AbstractValue:
        for higher, lower in (left, right), (right, left):
            if self._is_at_least(higher.low, lower.high):
                return higher if is_maximum else lower
        finite, other = (left, right) if right.outcome_roots is None else (right, left)
        if finite.high is None or finite.high.degree() > 0:
            return _AbstractValue()
        lower_roots = merge_roots(self._find_lower_roots(other, finite.high[0]), CONSTANT_ROOTS)
        roots = multiply_roots(lower_roots, finite.outcome_roots)
        if not is_maximum:
            return _create_finite(roots, None, finite.high)
        mean_roots = merge_roots(left.mean_roots, right.mean_roots, roots)  # max = left + right - min
        return _AbstractValue(
            finite.low, None, mean_roots, multiply_roots(left.outcome_roots, right.outcome_roots)
        )

    def _compute_one_die(self, pool: nodes.Dice) -> Distribution:
        return self.expression.get_constant_distribution(pool._replace(dice_count=nodes.Number(1)))

    def _analyze_pool(self, pool: nodes.Dice, count: _AbstractValue) -> _AbstractValue:
        """Analyze `pool`, in which only the number of dice, `count`, depends on M."""
        modifiers, _ = bind_operands(pool, {})
        keeps = [modifier for modifier in modifiers if isinstance(modifier, nodes.KeepByRank)]
        unranked_pool = pool._replace(modifiers=pool.modifiers[: len(modifiers) - len(keeps)])
        if find_operands(unranked_pool) or not has_independent_dice(unranked_pool):
            return _AbstractValue()
        score = self._compute_one_die(unranked_pool)
        exact_count, slope = count.exact_value, 0
        if exact_count is not None and exact_count.degree() == 1 and exact_count.denom() == 1:
            slope = max(0, int(exact_count[1]))
        total = self._apply_operator(count, "*", _summarize_distribution(score))._replace(outcome_roots=None)
        if keeps:
            can_rank = all(isinstance(item, nodes.Reroll | nodes.Clamp) for item in unranked_pool.modifiers)
            return (
                self._analyze_keeps(unranked_pool, keeps, exact_count, slope)
                if exact_count and slope and can_rank
                else _AbstractValue()
            )
        if not (slope and score.is_integer and not score.missing_weight and score.min == 0):
            return total
        root = Fraction(score.weights[0], score.total) ** slope
        return total._replace(find_lower_roots=lambda limit: {root: max(0, int(limit.floor())) + 1})

    def _analyze_keeps(
        self, pool: nodes.Dice, keeps: list[nodes.KeepByRank], count: fmpq_poly, slope: int
    ) -> _AbstractValue:
        """Analyze `keeps` after `pool`, whose number of dice is `count` = `slope` * M + a constant."""
        die, score = self._compute_one_die(pool._replace(scoring=None)), self._compute_one_die(pool)
        if die.missing_weight:
            return _AbstractValue()
        # From this many dice on, each end of the kept range is at a fixed distance from an end of the pool.
        max_distance = sum(keep.dice_count for keep in keeps)
        sample_count = 2 * max_distance + 1
        self._is_at_least(count, _create_constant(sample_count))
        start, stop = compute_kept_ranks(keeps, sample_count)

        def find_roots(weights: Iterable[int], multiplicity: int) -> Roots:
            roots = [Fraction(weight, die.total) ** slope for weight in accumulate(weights)]
            return dict.fromkeys(roots, multiplicity) if multiplicity else CONSTANT_ROOTS

        ascending, descending = list(die.weights.values()), list(reversed(die.weights.values()))
        kept_count = _create_constant(stop - start)
        if stop <= max_distance:
            roots = outcome_roots = find_roots(ascending, stop)
        elif start > max_distance:
            roots = outcome_roots = find_roots(descending, sample_count - start)
        else:
            roots = merge_roots(
                LINEAR_ROOTS, find_roots(ascending, start), find_roots(descending, sample_count - stop)
            )
            outcome_roots, kept_count = None, kept_count + count - sample_count
        bounds = self._apply_operator(
            _AbstractValue(kept_count, kept_count), "*", _summarize_distribution(score)
        )
        return _AbstractValue(bounds.low, bounds.high, roots, outcome_roots)

    def _analyze_operands(self, pool: nodes.Dice, dice_count: int) -> _AbstractValue:
        """Analyze a fixed pool with M in a test or a keep. Past every face and rank, M has no further effect."""
        for modifier in pool.modifiers:
            if isinstance(modifier, nodes.Explode) or (
                isinstance(modifier, nodes.Clamp)
                and find_operands(pool._replace(modifiers=(modifier,), scoring=None))
            ):
                return _AbstractValue()
        faces = self._compute_one_die(pool._replace(modifiers=(), scoring=None))
        constants = dice_count, faces.min, faces.max, *iterate_face_constants(pool)
        bound = _create_constant(max(map(abs, constants)) + 1)
        for operand in find_operands(pool):
            value = self.analyze_node(operand).exact_value
            if value is None or not (
                value.degree() < 1 or self._is_at_least(value, bound) or self._is_at_least(-bound, value)
            ):
                return _AbstractValue()
        if self.start > limits.MAX_DERIVE_START:
            return _AbstractValue()
        return _summarize_distribution(
            self.expression.compute_distribution(pool, self.direction * self.start)
        )
