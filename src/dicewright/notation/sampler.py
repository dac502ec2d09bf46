"""Random rolls of table notation, die by die."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from random import Random, SystemRandom
from typing import NamedTuple

from .. import limits
from ..api.usage_errors import explain_wrong_calls
from ..core.budget import get_current_budget, run_request
from ..core.distribution.comparison import COMPARISONS
from ..core.errors import DiceError, LimitError
from ..inputs.text import coerce_text
from . import nodes
from .dialect_resolution import ParsedExpression, parse_expressions
from .evaluator import evaluate_expression
from .modifiers import check_modifier_counts, expand_face_range
from .nodes import Node, Value
from .operators import (
    FUNCTIONS,
    PRODUCT_OPERATORS,
    check_count,
    check_magnitude,
    compute_power,
    create_fractional_operand_error,
    create_zero_division_error,
)
from .pool_sampler import PoolSampler, RolledDie
from .traversal import bind_operands, find_operands
from .unparser import unparse_node, unparse_roll

type FaceChooser = Callable[[Sequence[int]], int]  # returns a uniformly random element

_BUDGET_CHECK_INTERVAL = 1024  # dice


class RolledPool(NamedTuple):
    """The `dice` of one pool of a roll, and the `notation` of that pool."""

    notation: str
    dice: list[RolledDie]


class Roll(NamedTuple):
    """One roll of an expression. `working` is its notation with the dice of each pool written after the pool."""

    name: str
    total: Value
    working: str
    pools: list[RolledPool]
    notes: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.working} = {self.total}"


@explain_wrong_calls
def roll(
    text: str,
    dialect: str | None = None,
    *,
    seed: int | str | None = None,
    parameters: Mapping[str, int] | None = None,
) -> Roll:
    """Roll the table notation `text` once, and return the total with each die.

    The dice come from the system's random source, or are the same every time for one `seed`.
    `dialect` and `parameters` are as for `odds`.
    """
    return roll_expressions([text], 1, dialect, seed=seed, parameters=parameters)[0]


def roll_expressions(
    texts: Sequence[str],
    roll_count: int = 1,
    dialect: str | None = None,
    *,
    seed: int | str | None = None,
    parameters: Mapping[str, object] | None = None,
) -> list[Roll]:
    """Return `roll_count` rolls of each of `texts` in turn."""
    if roll_count < 1:
        raise DiceError(f"The number of rolls must be 1 or more; got {roll_count}.")
    if roll_count > limits.MAX_ROLL_COUNT:
        raise LimitError(f"The number of rolls may be at most {limits.MAX_ROLL_COUNT:,}.")

    def sample_rolls() -> list[Roll]:
        expressions = parse_expressions(texts, dialect, parameters)
        generator = SystemRandom() if seed is None else Random(coerce_text(seed).encode(errors="replace"))
        # choice() calls len(), which overflows on a range longer than a machine word.
        sampler = Sampler(
            lambda faces: (
                generator.randint(1, faces[-1]) if isinstance(faces, range) else generator.choice(faces)
            )
        )
        return [
            result for expression in expressions for result in sampler.sample_rolls(expression, roll_count)
        ]

    return run_request(sample_rolls)


class Sampler:
    """Rolls expressions with the faces that `choose_face` returns. All its rolls share one limit on dice."""

    def __init__(self, choose_face: FaceChooser) -> None:
        self._choose_face = choose_face
        self._rolled_count = 0

    def sample_rolls(self, expression: ParsedExpression, roll_count: int) -> list[Roll]:
        self._expression = expression
        self._spellings: dict[int, str] = {}
        self._face_supports: dict[int, Sequence[Value]] = {}
        name, notes, rolls = expression.name, expression.notes, []
        for _ in range(roll_count):
            get_current_budget().check()
            self._annotations: dict[int, str] = {}
            self._pools: list[RolledPool] = []
            total = self._sample_node(expression.tree)
            rolls.append(
                Roll(name, total, unparse_roll(expression.tree, self._annotations), self._pools, notes)
            )
        return rolls

    def _sample_node(self, node: Node) -> Value:
        if isinstance(node, nodes.Number):
            return node.value
        try:
            match node:
                case nodes.Parameter(name):
                    value: Value = self._expression.values[name]
                    self._annotations[id(node)] = str(value) if value >= 0 else f"({value})"
                case nodes.Sum(terms, signs):
                    value = sum(sign * term for sign, term in zip(signs, map(self._sample_node, terms)))
                case nodes.Product():
                    value = self._sample_product(node)
                case nodes.Power(base, exponent):
                    value = compute_power(self._sample_node(base), self._sample_node(exponent))
                case nodes.Comparison(left, operator, right):
                    value = int(COMPARISONS[operator](self._sample_node(left), self._sample_node(right)))
                case nodes.FunctionCall(name, argument):
                    value = FUNCTIONS[name](self._sample_node(argument))
                case _:
                    value = self._sample_pool(node)[0]
        except DiceError as error:
            raise self._expression.source.locate_error(error, *node.span) from None
        return value.numerator if value.denominator == 1 else value

    def _sample_product(self, node: nodes.Product) -> Value:
        value = self._sample_node(node.factors[0])
        for operator, right in zip(node.operators, map(self._sample_node, node.factors[1:])):
            if operator != "*" and not right:
                raise create_zero_division_error()
            value = PRODUCT_OPERATORS[operator](value, right)
            check_magnitude(value)
        return value

    def _sample_integer(self, node: Node) -> int:
        if not isinstance(value := self._sample_node(node), int):
            raise create_fractional_operand_error()
        return value

    def _sample_count(self, node: Node, noun: str, lower_bound: int) -> int:
        value = self._sample_node(node)
        check_count(noun, value, isinstance(value, int), lower_bound)
        return int(value)

    def _sample_pool(self, node: nodes.Dice | nodes.Group) -> tuple[Value, list[RolledDie]]:
        """Return the score of the pool `node`, and its kept dice."""
        operands = {id(operand): operand for operand in find_operands(node)}
        modifiers, scoring = bind_operands(
            node, {key: self._sample_integer(item) for key, item in operands.items()}
        )
        check_modifier_counts(modifiers, scoring)
        if isinstance(node, nodes.Dice):
            dice_count = self._sample_count(node.dice_count, "dice", 0)
            self._check_dice_limit(dice_count)
            pool_sampler = self._create_pool_sampler(node)
            dice = [pool_sampler.roll_die() for _ in range(dice_count)]
        else:
            pool_sampler = PoolSampler(lambda: RolledDie(0), tuple)  # a group never rolls a new die
            if node.is_merged:
                members = [member for member in node.members if isinstance(member, nodes.Dice)]
                dice = [RolledDie(die.value) for member in members for die in self._sample_pool(member)[1]]
            else:
                dice = [RolledDie(value) for value in map(self._sample_node, node.members)]
        dice = pool_sampler.apply_modifiers(dice, modifiers)
        kept_dice = [die for die in dice if not die.dropped]
        score = pool_sampler.score_dice(kept_dice, scoring)
        if id(node) not in self._spellings:
            self._spellings[id(node)] = unparse_node(node)
        self._annotations[id(node)] = str(dice)
        self._pools.append(RolledPool(self._spellings[id(node)], dice))
        return score, kept_dice

    def _create_pool_sampler(self, dice: nodes.Dice) -> PoolSampler:
        sides = dice.sides
        if not isinstance(sides, nodes.FaceList):
            faces: Sequence[int] = range(1, self._sample_count(sides, "sides", 1) + 1)
        elif not sides.expressions:
            faces = sides.constants
        else:
            items: list[int | Node] = list(sides.constants)
            for item in sides.expressions:
                if isinstance(item, nodes.FaceRange):
                    first, last = map(self._sample_integer, item)
                    items += expand_face_range(first, last, len(items))
                else:
                    items.append(item)
            return PoolSampler(
                partial(self._roll_expression_die, items), partial(self._get_face_support, dice)
            )
        return PoolSampler(lambda: RolledDie(self._roll_face(faces)), lambda: faces)

    def _roll_expression_die(self, faces: Sequence[int | Node]) -> RolledDie:
        face = faces[self._roll_face(range(1, len(faces) + 1)) - 1]
        if isinstance(face, int):
            return RolledDie(face)
        die = RolledDie(self._sample_node(face))
        if (working := unparse_roll(face, self._annotations)) != die.story:
            die.story = f"({working} = {die.value})"
        return die

    def _get_face_support(self, dice: nodes.Dice) -> Sequence[Value]:
        """Return the ascending values of one of `dice`. Where they are unbounded, an infinity stands at that end."""
        if id(dice) not in self._face_supports:
            one_die = nodes.Dice(nodes.Number(1), dice.sides, (), None, dice.span)
            die = evaluate_expression(one_die, self._expression.source, self._expression.values)
            self._face_supports[id(dice)] = sorted({die.min, *die.get_complete_weights(), die.max})
        return self._face_supports[id(dice)]

    def _roll_face(self, faces: Sequence[int]) -> int:
        self._check_dice_limit(1)
        self._rolled_count += 1
        return self._choose_face(faces)

    def _check_dice_limit(self, dice_count: int) -> None:
        if self._rolled_count + dice_count > limits.MAX_SAMPLED_DICE:
            raise LimitError(f"This rolls more than the limit of {limits.MAX_SAMPLED_DICE:,} dice.")
        if not self._rolled_count % _BUDGET_CHECK_INTERVAL:
            get_current_budget().check()
