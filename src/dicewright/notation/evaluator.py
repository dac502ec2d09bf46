"""The distribution of an AST."""

from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

from .. import limits
from ..core import pools
from ..core.budget import get_current_budget
from ..core.distribution.comparison import compare_distributions
from ..core.distribution.mixture import mix_distributions
from ..core.distribution.weights import Distribution, Groups
from ..core.errors import DiceError, LimitError
from ..core.ops import arithmetic
from ..core.ops.convolution import compute_convolution_power, negate_outcomes
from ..core.ops.random_sums import sum_random_count
from ..core.pools.partition import PoolContinuation, branch_on_predicate, mix_over_counts, sum_distributions
from . import nodes
from .modifiers import check_modifier_counts, create_predicate, expand_face_range
from .nodes import Modifier, Node, PoolScoring
from .operators import (
    FUNCTIONS,
    check_count,
    check_magnitude,
    compute_power,
    create_fractional_operand_error,
    create_zero_division_error,
)
from .source import Source
from .traversal import bind_operands, find_operands

if TYPE_CHECKING:
    from .pool_evaluator import PoolEvaluator

type RulesFunction = Callable[[tuple[Modifier, ...], PoolScoring], Distribution]


def evaluate_expression(
    tree: Node, source: Source, parameters: Mapping[str, int] | None = None
) -> Distribution:
    """Return the distribution of `tree`, which was parsed from `source`. Call it inside a request."""
    return Evaluator(source).evaluate_tree(tree, parameters or {})


def create_nesting_error() -> LimitError:
    return LimitError("This has too many pools and brackets inside one another.")


def are_distributions_equal(first: Distribution, second: Distribution) -> bool:
    """Return whether two distributions have the same bounds, and the same probabilities up to their rounding."""
    if (first.min, first.max) != (second.min, second.max):
        return False
    # A stored probability is below the true one by at most the missing weight.
    tolerance = max(first.missing_weight * second.total, second.missing_weight * first.total)
    return all(
        abs(first.weights.get(outcome, 0) * second.total - second.weights.get(outcome, 0) * first.total)
        <= tolerance
        for outcome in first.weights.keys() | second.weights.keys()
    )


class Evaluator:
    """Computes the distribution of each node from those of its children, which are independent."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.parameters: Mapping[str, int] = {}

    def evaluate_tree(self, tree: Node, parameters: Mapping[str, int]) -> Distribution:
        self.parameters = parameters
        try:
            return self.evaluate_node(tree)
        except RecursionError:
            raise create_nesting_error() from None

    def evaluate_node(self, node: Node) -> Distribution:
        if isinstance(node, nodes.Number):
            return Distribution.constant(node.value)
        if isinstance(node, nodes.Parameter):
            return Distribution.constant(self.parameters[node.name])
        try:
            return _NODE_METHODS[type(node)](self, node)
        except DiceError as error:
            raise self.source.locate_error(error, *node.span) from None

    def _evaluate_sum(self, node: nodes.Sum) -> Distribution:
        terms = zip(map(self.evaluate_node, node.terms), node.signs)
        return sum_distributions([term if sign > 0 else negate_outcomes(term) for term, sign in terms])

    def _evaluate_product(self, node: nodes.Product) -> Distribution:
        left = self.evaluate_node(node.factors[0])
        for operator, right in zip(node.operators, map(self.evaluate_node, node.factors[1:])):
            if operator != "*" and right.check_membership(0):
                raise create_zero_division_error()
            left = _PRODUCT_FUNCTIONS[operator](left, right)
            for bound in left.min, left.max:
                if isinstance(bound, int | Fraction):
                    check_magnitude(bound)
        return left

    def _evaluate_power(self, node: nodes.Power) -> Distribution:
        base, exponent = self.evaluate_node(node.base), self.evaluate_node(node.exponent)
        if exponent.is_unbounded:
            raise LimitError(
                "An exponent must have a highest and a lowest value.", "Limit it, as in 2^min(d6!,20)."
            )
        return arithmetic.exponentiate(base, exponent, compute_power)

    def _evaluate_comparison(self, node: nodes.Comparison) -> Distribution:
        return compare_distributions(
            self.evaluate_node(node.left), node.operator, self.evaluate_node(node.right)
        )

    def _evaluate_call(self, node: nodes.FunctionCall) -> Distribution:
        if (
            node.name == "floor"
            and isinstance(node.argument, nodes.Product)
            and node.argument.operators[-1] == "/"
        ):
            # Floor division avoids constructing the fractions.
            return self._evaluate_product(
                node.argument._replace(operators=(*node.argument.operators[:-1], "//"))
            )
        argument = self.evaluate_node(node.argument)
        if node.name == "sign":
            return compare_distributions(argument, "sign", Distribution.constant(0))
        if node.name == "abs":
            return arithmetic.compute_absolute(argument)
        if argument.is_integer:
            return argument
        return arithmetic.map_monotone(FUNCTIONS[node.name], argument)

    def _evaluate_dice(
        self,
        node: nodes.Dice,
        continuation: PoolContinuation | None = None,
        outer: PoolEvaluator | None = None,
    ) -> Distribution:
        """Return the distribution of `node`. See PoolEvaluator for `continuation` and `outer`."""
        dice_counts = self.evaluate_node(node.dice_count)
        check_count("dice", dice_counts.min, dice_counts.is_integer)

        def evaluate_pool(
            die: Distribution, modifiers: tuple[Modifier, ...], scoring: PoolScoring
        ) -> Distribution:
            if dice_counts.total == 1 and not (modifiers or scoring or continuation):
                return compute_convolution_power(die, dice_counts.min)
            from .pool_evaluator import PoolEvaluator

            pool = PoolEvaluator(modifiers, scoring, die, continuation, outer)
            if dice_counts.total > 1 and not pool.independent_index:
                return sum_random_count(dice_counts, pool.evaluate_die(die))
            return mix_over_counts(
                dice_counts,
                lambda count: pool.evaluate_pool([(die, count)]),
                pool.get_saturation_count(die.size),
            )

        def evaluate_with_rules(modifiers: tuple[Modifier, ...], scoring: PoolScoring) -> Distribution:
            if isinstance(node.sides, nodes.FaceList):
                return evaluate_pool(self._evaluate_faces(node.sides), modifiers, scoring)
            side_counts = self.evaluate_node(node.sides)
            check_count("sides", side_counts.min, side_counts.is_integer, 1)
            return mix_over_counts(
                side_counts,
                lambda side_count: evaluate_pool(Distribution.uniform(1, side_count), modifiers, scoring),
                _find_largest_integer((modifiers, scoring)) + 1 if side_counts.is_unbounded else 0,
            )

        return self._mix_over_operands(node, evaluate_with_rules)

    def _evaluate_faces(self, faces: nodes.FaceList) -> Distribution:
        """Return the distribution of one roll of a die with `faces`."""
        weights = Counter(faces.constants)
        parts = []
        for expression in faces.expressions:
            if isinstance(expression, nodes.FaceRange):
                first, last = (self._evaluate_operand(end).min for end in expression)
                weights.update(expand_face_range(first, last, weights.total()))
            else:
                parts.append((self.evaluate_node(expression), 1))
        if weights:
            parts.append((Distribution.from_weights(dict(weights)), weights.total()))
        return parts[0][0] if len(parts) == 1 else mix_distributions(parts)

    def _evaluate_operand(self, node: Node) -> Distribution:
        distribution = self.evaluate_node(node)
        if not distribution.is_integer:
            raise create_fractional_operand_error()
        if distribution.is_unbounded:
            message = "A number in a modifier must have a highest and a lowest value."
            raise LimitError(message, "Limit it, as in 4d6kh(min(d4!,4)).")
        return distribution

    def _mix_over_operands(
        self, pool: nodes.Dice | nodes.Group, evaluate_with_rules: RulesFunction
    ) -> Distribution:
        """Return the mixture of `evaluate_with_rules` over the values of the operands of `pool`, each rolled once."""
        if not (pool.modifiers or pool.scoring):
            return evaluate_with_rules((), None)
        # Foundry's `cs>(1d6)df` uses one operand twice, so operands are identified by id.
        distributions = {id(operand): self._evaluate_operand(operand) for operand in find_operands(pool)}
        choices = [distribution.get_complete_weights().items() for distribution in distributions.values()]
        if prod(map(len, choices)) > limits.MAX_OPERAND_COMBINATIONS:
            message = f"These rolled modifiers have more than {limits.MAX_OPERAND_COMBINATIONS:,} values."
            raise LimitError(message)
        parts = []
        for choice in product(*choices):
            modifiers, scoring = bind_operands(
                pool, {key: value for key, (value, _) in zip(distributions, choice)}
            )
            check_modifier_counts(modifiers, scoring)
            parts.append((evaluate_with_rules(modifiers, scoring), prod([weight for _, weight in choice])))
            get_current_budget().check()
        if len(parts) == 1:
            return parts[0][0]
        return mix_distributions(parts, prod(distribution.total for distribution in distributions.values()))

    def _evaluate_group(self, node: nodes.Group) -> Distribution:
        if node.is_merged:
            return self._mix_over_operands(node, lambda *rules: self._evaluate_merged_dice(node, *rules))
        from .pool_evaluator import PoolEvaluator

        groups = pools.order_statistics.merge_groups(
            [(distribution, 1) for distribution in map(self.evaluate_node, node.members)]
        )
        return self._mix_over_operands(node, lambda *rules: PoolEvaluator(*rules).evaluate_pool(groups))

    def _evaluate_merged_dice(
        self, node: nodes.Group, modifiers: tuple[Modifier, ...], scoring: PoolScoring
    ) -> Distribution:
        """Return the distribution of the dice of all members of `node` as one pool."""
        from .pool_evaluator import PoolEvaluator

        pool = PoolEvaluator(modifiers, scoring)
        members = [member for member in node.members if isinstance(member, nodes.Dice)]
        if not pool.independent_index:
            bound_rules: Any = modifiers, scoring  # integers are valid operands
            members = [
                member._replace(modifiers=member.modifiers + bound_rules[0], scoring=bound_rules[1])
                for member in members
            ]
            return sum_distributions(list(map(self.evaluate_node, members)))
        plain_groups, other_members = [], []
        for member in members:
            is_fixed = isinstance(member.sides, nodes.Number | nodes.Parameter | nodes.FaceList)
            if (
                is_fixed
                and not member.modifiers
                and isinstance(member.dice_count, nodes.Number | nodes.Parameter)
            ):
                dice_count = self.evaluate_node(member.dice_count)
                check_count("dice", dice_count.min, dice_count.is_integer)
                plain_groups.append(
                    (self.evaluate_node(member._replace(dice_count=nodes.Number(1))), dice_count.min)
                )
            else:
                other_members.append(member)

        def add_members(groups: Groups, index: int) -> Distribution:
            if index == len(other_members):
                return pool.evaluate_pool(pools.order_statistics.merge_groups(groups))
            return self._evaluate_dice(
                other_members[index], lambda added: add_members([*groups, *added], index + 1), pool
            )

        return add_members(plain_groups, 0)


def _find_largest_integer(part: object) -> int:
    """Return the largest integer in the modifiers `part`. On a die with more sides, no condition changes."""
    if isinstance(part, tuple):
        return max(map(_find_largest_integer, part), default=0)
    return part if isinstance(part, int) else 0


def _compute_remainder(dividend: Distribution, divisor: Distribution) -> Distribution:
    """Return the distribution of the remainder that has the sign of `dividend`."""
    if divisor.min < 0:
        divisor = arithmetic.compute_absolute(divisor)
    return branch_on_predicate(
        dividend,
        create_predicate((nodes.FaceTest("<", 0),)),
        lambda negative: negate_outcomes(arithmetic.modulo(negate_outcomes(negative), divisor)),
        lambda nonnegative: arithmetic.modulo(nonnegative, divisor),
    )


_PRODUCT_FUNCTIONS: dict[str, Callable[[Distribution, Distribution], Distribution]] = {
    "*": arithmetic.multiply,
    "/": arithmetic.divide,
    "//": arithmetic.floor_divide,
    "%": arithmetic.modulo,
    "rem": _compute_remainder,
}
_NODE_METHODS: dict[type, Callable[[Evaluator, Any], Distribution]] = {
    nodes.Dice: Evaluator._evaluate_dice,
    nodes.Group: Evaluator._evaluate_group,
    nodes.Sum: Evaluator._evaluate_sum,
    nodes.Product: Evaluator._evaluate_product,
    nodes.Power: Evaluator._evaluate_power,
    nodes.Comparison: Evaluator._evaluate_comparison,
    nodes.FunctionCall: Evaluator._evaluate_call,
}
