"""The mean of table notation as a function of its parameters, with as few distributions as possible."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from math import log2, prod
from typing import NamedTuple

from .. import limits
from ..core.budget import get_current_budget
from ..core.distribution.statistics import compute_mean
from ..core.distribution.weights import Distribution
from ..notation import nodes
from ..notation.modifiers import compute_kept_ranks, create_predicate
from ..notation.nodes import Modifier, Node
from ..notation.template import has_independent_dice
from ..notation.traversal import bind_operands, find_operands, find_parameter_spans, has_dice
from .derivation.expression import strip_rounding
from .kept_means import compute_compounded_highest_mean, compute_highest_mean

type Values = Mapping[str, int]
type MeanFunction = Callable[[Values], Fraction]

_ONE = nodes.Number(1)
_MAX_FAST_BITS = 12_000  # with a longer denominator, rounded odds are usually faster than an exact mean


class MeanCompiler(NamedTuple):
    """`compute_leaf_mean` gives the mean of each subtree that has no shortcut, or is invalid, from its odds."""

    compute_distribution: Callable[[Node, Values], Distribution]
    compute_leaf_mean: Callable[[Node, Values], Fraction]

    def compile_shortcut(self, node: Node) -> MeanFunction | None:
        """Return the mean of `node` by linearity or by independence, or None if neither applies."""
        match node := strip_rounding(node):
            case nodes.Sum(terms, signs):
                signed_terms = list(zip(signs, map(self.compile_mean, terms)))
                return lambda values: sum((sign * term(values) for sign, term in signed_terms), Fraction())
            case nodes.Product(factors, operators) if set(operators) <= {"*", "/"} and factors[0] != _ONE:
                functions = [
                    self.compile_mean(
                        nodes.Product((_ONE, factor), ("/",), node.span) if operator == "/" else factor
                    )
                    for operator, factor in zip(("*", *operators), factors)
                ]
                return lambda values: prod((function(values) for function in functions), start=Fraction(1))
            case nodes.Dice(_, nodes.Number() | nodes.Parameter() | nodes.FaceList()) if not any(
                map(has_dice, find_operands(node))
            ):
                if node.dice_count != _ONE and has_independent_dice(node):
                    die_mean = self.compile_mean(node._replace(dice_count=_ONE))
                    return partial(self._compute_independent_mean, node, die_mean)
                if not node.scoring:
                    return partial(self._compute_pool_mean, node)
        return None

    def compile_mean(self, node: Node) -> MeanFunction:
        """Return the mean of `node`, memoized by the parameters that it reads."""
        compute = self.compile_shortcut(node) or partial(self.compute_leaf_mean, strip_rounding(node))
        names, means = list(find_parameter_spans(node)), dict[tuple[int, ...], Fraction]()

        def get_mean(values: Values) -> Fraction:
            if (key := tuple([values[name] for name in names])) not in means:
                means[key] = compute(values)
            return means[key]

        return get_mean

    def _compute_independent_mean(self, pool: nodes.Dice, die_mean: MeanFunction, values: Values) -> Fraction:
        counts = self.compute_distribution(pool.dice_count, values)
        if counts.is_integer and counts.support is None and counts.min >= 0 and counts.max:
            return compute_mean(counts) * die_mean(values)
        return self.compute_leaf_mean(pool, values)

    def _compute_pool_mean(self, pool: nodes.Dice, values: Values) -> Fraction:
        mean = self._find_pool_mean(pool, values)
        return self.compute_leaf_mean(pool, values) if mean is None else mean

    def _find_pool_mean(self, pool: nodes.Dice, values: Values) -> Fraction | None:
        """Return the mean of `pool` if it has a closed form, which is never so if `pool` is invalid."""
        dice_count = self._find_count(pool.dice_count, values)
        operands = {id(operand): self._find_count(operand, values) for operand in find_operands(pool)}
        if not dice_count or None in operands.values():
            return None
        modifiers, _ = bind_operands(pool, operands)  # type: ignore[arg-type]
        keeps = [modifier for modifier in modifiers if isinstance(modifier, nodes.KeepByRank)]
        die_modifiers = modifiers[: len(modifiers) - len(keeps)]
        if any(keep.dice_count < 0 for keep in keeps):
            return None
        side_count = None if isinstance(pool.sides, nodes.FaceList) else self._find_count(pool.sides, values)
        if side_count and (exploding_faces := _find_exploding_faces(die_modifiers, side_count)) is not None:
            if not keeps:  # Wald's identity: each die is rolled until a face does not explode
                stopping_count = side_count - len(exploding_faces)
                return Fraction(dice_count * side_count * (side_count + 1), 2 * stopping_count)
            if exploding_faces == [side_count] and getattr(die_modifiers[0], "compound", False):
                compute = partial(compute_compounded_highest_mean, side_count, dice_count)
                return _subtract_ranks(compute, keeps, dice_count, dice_count**2 * log2(side_count) / 3)
        if keeps and all(isinstance(modifier, nodes.Reroll | nodes.Clamp) for modifier in die_modifiers):
            if side_count and not die_modifiers:
                die = Distribution.uniform(1, side_count)
            else:
                single_die = pool._replace(dice_count=_ONE, modifiers=pool.modifiers[: len(die_modifiers)])
                die = self.compute_distribution(single_die, values)
            if die.is_integer and die.support is None:
                compute = partial(compute_highest_mean, die, dice_count)
                return _subtract_ranks(compute, keeps, dice_count, dice_count * log2(die.total))
        return None

    def _find_count(self, node: Node, values: Values) -> int | None:
        """Return the value of `node` if it is always the same integer, and not negative."""
        if isinstance(node, nodes.Parameter | nodes.Number):
            value = values[node.name] if isinstance(node, nodes.Parameter) else node.value
        elif (distribution := self.compute_distribution(node, values)).total == 1:
            value = distribution.min
        else:
            return None
        return value if type(value) is int and value >= 0 else None


def _find_exploding_faces(modifiers: tuple[Modifier, ...], side_count: int) -> list[int] | None:
    """Return the faces that explode, if `modifiers` are at most one plain explosion and it can end."""
    match modifiers:
        case ():
            return []
        case (nodes.Explode(condition, penetrate=False, once=False, max_extra_dice=None),):
            get_current_budget().check_allocation(side_count, 0)
            faces = range(1, side_count + 1)
            exploding_faces = list(filter(create_predicate(condition, faces), faces))
            return exploding_faces if len(exploding_faces) < side_count else None
    return None


def _subtract_ranks(
    compute_highest: Callable[[int], Fraction],
    keeps: list[nodes.KeepByRank],
    dice_count: int,
    bit_count: float,
) -> Fraction | None:
    """Return the mean of the ranks that `keeps` leave, or None if a denominator of `bit_count` is too long."""
    if bit_count > (limits.MAX_NUMBER_BITS if get_current_budget().exact else _MAX_FAST_BITS):
        return None
    start, stop = compute_kept_ranks(keeps, dice_count)
    return compute_highest(stop) - (compute_highest(start) if start else 0)
