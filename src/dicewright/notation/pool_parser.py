"""The parser of pools: dice and groups, with their modifiers."""

import re
from collections.abc import Callable
from fractions import Fraction

from .. import limits
from ..core.errors import LimitError
from . import nodes
from .dialects import AVRAE, FOUNDRY, ROLL20, RPG_DICE_ROLLER
from .modifier_parser import ModifierParser, PoolContext
from .modifiers import (
    EXTREME_OPERATORS,
    NEGATED_OPERATORS,
    expand_face_range,
)
from .nodes import (
    Condition,
    Dice,
    FaceList,
    FaceTest,
    Group,
    Modifier,
    Node,
    Operand,
    PoolScoring,
    Scoring,
)
from .operand_parser import OperandParser, convert_to_node
from .operators import create_fractional_operand_error
from .pool_checks import (
    check_conditions,
    check_disjoint_conditions,
    check_for_slips,
    is_always_zero,
    is_single_die,
)
from .traversal import find_parameter_spans, has_dice, has_expression_faces

_DECIMAL_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?|(?<!\.)\.[0-9]+")
_INTEGER_FACE = re.compile(r"[-+]?[0-9]{1,18}(?=[,}])")
_FATE_SIDES = re.compile(r"f(?:\.[12])?")
_FATE_DIE = FaceList((-1, 0, 1), "F")
_FATE_DICE = {"f": _FATE_DIE, "f.2": _FATE_DIE, "f.1": FaceList((-1, 0, 0, 0, 0, 1), "F.1")}
_COIN = FaceList((0, 1), "{0,1}")
_TENS_DIE = FaceList(tuple(range(0, 100, 10)), "{0,10,20,30,40,50,60,70,80,90}")
_POOL_END = re.compile(r"$|[+*/),}^]|-(?![lh])")

type PoolBuilder = Callable[[tuple[Modifier[Operand], ...], PoolScoring[Operand]], Node]


class PoolParser(OperandParser):
    is_right_of_comparison = False  # another comparison here could only form a chain

    def parse_number(self, notation_pattern: re.Pattern[str]) -> nodes.Number | nodes.Parameter | None:
        """Parse a decimal number or a parameter, if one comes next. See `consume_parameter`."""
        if digits := self.consume_pattern(_DECIMAL_NUMBER):
            self.check_digit_count(len(digits), self.position - len(digits))
            value = Fraction(digits) if "." in digits else int(digits)
            return nodes.Number(value.numerator if value.denominator == 1 else value)
        return self.consume_parameter(notation_pattern)

    def parse_sides(self) -> Node | FaceList:
        """Parse what follows the `d` of dice."""
        start = self.position
        if number := self.parse_number(_FATE_SIDES):
            if number == (66,):
                self.warnings.append("A d66 has 66 sides. For tens and units on two d6, write digits(d6,d6).")
            return number
        if self.consume_text("%"):
            return _TENS_DIE if self.named_dialect is AVRAE else nodes.Number(100)
        if spelling := self.consume_pattern(_FATE_SIDES):
            return _FATE_DICE[spelling]
        if self.is_at("c") and self.dialect is FOUNDRY and self.consume_text("c"):
            return _COIN
        if self.is_at("{"):
            return self._parse_face_list()
        if self.is_at("("):
            return self.parse_bracketed_expression()
        if self.next_character.isalpha():
            self.reject_token()
        self.fail('"d" needs a number of sides.', "As in 3d6, d%, 4dF or d{1,1,2,3}.", start - 1)

    def _parse_face_list(self) -> FaceList:
        start = self.open_bracket()
        constants: list[int] = []
        expressions: list[Node | nodes.FaceRange] = []
        while self.position == start + 1 or self.consume_text(","):
            face_start = self.position
            digits = self.consume_pattern(_INTEGER_FACE)
            first = last = int(digits) if digits else self._parse_face()
            if is_range := self.consume_text(".."):
                last = self._parse_face()
            if isinstance(first, int) and isinstance(last, int):
                try:
                    constants += expand_face_range(first, last, len(constants) + len(expressions))
                except LimitError as error:
                    self.raise_limit_error(error.message, start)
            elif not is_range:
                expressions.append(convert_to_node(first))
            else:
                expressions.append(
                    face_range := nodes.FaceRange(convert_to_node(first), convert_to_node(last))
                )
                if any(map(has_dice, face_range)):
                    self.fail("The ends of a range of faces cannot be rolled.", "As in d{0..9}.", face_start)
                if not find_parameter_spans(face_range):
                    raise self.source.locate_error(
                        create_fractional_operand_error(), face_start, self.position
                    )
        self.close_bracket("}", start)
        return FaceList(tuple(sorted(constants)), self.code[start : self.position], tuple(expressions))

    def _parse_face(self) -> Operand:
        node = self.parse_expression()
        is_constant = not has_dice(node) and not find_parameter_spans(node)
        return value if is_constant and (value := self.get_constant(node)) is not None else node

    def parse_dice(self, dice_count: Node, sides: Node | FaceList, start: int, is_in_count: bool) -> Node:
        """Parse the modifiers of dice that began at position `start`."""
        return self.extend_dice(
            Dice(dice_count, sides, (), None, (start, self.position)), start, is_in_count, True
        )

    def extend_dice(self, dice: Dice, start: int, is_in_count: bool, is_direct: bool = False) -> Node:
        """Parse modifiers that apply after those of `dice`. Unless `is_direct`, they follow a closing bracket."""
        if _POOL_END.match(self.code, modifiers_start := self.position):
            return dice

        def build_dice(modifiers: tuple[Modifier[Operand], ...], scoring: PoolScoring[Operand]) -> Node:
            if not is_direct:
                modifiers = tuple(
                    modifier._replace(inherits_modifiers=False)
                    if isinstance(modifier, nodes.Explode) and dice.modifiers
                    else modifier
                    for modifier in modifiers
                )
            return self._append_modifiers(dice, modifiers, scoring, start)

        context = PoolContext(is_in_count, None, dice.dice_count, is_dialect_free=has_expression_faces(dice))
        node = self._parse_modifiers(build_dice, start, context, allows_bare_count=is_direct)
        if self.position > modifiers_start and isinstance(node, Dice):
            is_roller_syntax = self.named_dialect is not None and is_direct and not context.is_dialect_free
            if not is_roller_syntax:
                check_for_slips(self, node, modifiers_start)
            check_conditions(self, node, len(dice.modifiers), modifiers_start, is_roller_syntax, is_in_count)
        return node

    def _append_modifiers(
        self, dice: Dice, modifiers: tuple[Modifier[Operand], ...], scoring: PoolScoring[Operand], start: int
    ) -> Dice:
        if len(dice.modifiers + modifiers) > limits.MAX_MODIFIER_COUNT:
            self.raise_limit_error(f"A pool may have at most {limits.MAX_MODIFIER_COUNT} modifiers.", start)
        return Dice(dice.dice_count, dice.sides, dice.modifiers + modifiers, scoring, (start, self.position))

    def _parse_modifiers(
        self, build: PoolBuilder, start: int, context: PoolContext, allows_bare_count: bool
    ) -> Node:
        """Parse modifiers, and return the pool that `build` makes of them."""

        def is_trivial_count(modifier_parser: ModifierParser, test: FaceTest[Operand], end: int) -> bool:
            modifiers = modifier_parser.get_ordered_modifiers()
            if (
                not start
                and end == len(self.code)
                and "=" in test.operator
                and is_single_die(build(modifiers, None))
            ):
                return True  # as in 1d20>=15, where the count equals the comparison of the total
            tests = test, FaceTest(NEGATED_OPERATORS[test.operator], test.threshold)
            return any(is_always_zero(self, build(modifiers, Scoring((test,)))) for test in tests)

        if allows_bare_count and not self.is_right_of_comparison:
            context = context._replace(is_trivial_count=is_trivial_count)
        modifier_parser = ModifierParser(self, context)
        modifier_parser.parse_modifiers()
        scoring = modifier_parser.scoring
        if self.named_dialect is RPG_DICE_ROLLER and scoring and scoring.failure and not context.is_in_count:
            check_disjoint_conditions(self, scoring, start)
        node = build(modifier_parser.get_ordered_modifiers(), scoring or modifier_parser.set_count)
        if margin := modifier_parser.margin:
            sign = -1 if margin.operator in ("<", "<=") else 1
            return nodes.Sum((node, convert_to_node(margin.threshold)), (sign, -sign), (start, self.position))
        return node

    def parse_group(self, members: list[Node], start: int, is_in_count: bool, is_braced: bool) -> Node:
        """Parse the modifiers of a list of `members` that began at position `start`."""
        modifiers_start = self.position

        def build_group(modifiers: tuple[Modifier[Operand], ...], scoring: PoolScoring[Operand]) -> Node:
            if len(members) == 1 and not (modifiers or scoring):
                return members[0]
            dice: list[Dice] = []
            if (
                is_braced
                and len(members) == 1
                and self._should_merge_dice(members[0], modifiers, scoring, is_in_count)
            ):
                dice, bonus = _split_dice_sum(members[0])
                if bonus and (modifiers or not isinstance(scoring, Scoring)):
                    hint = "Add the number afterwards, as in {2d6+1d8}kh2+3."
                    self.fail("Only dice can be kept, dropped or matched.", hint, modifiers_start)
                if bonus and isinstance(scoring, Scoring):
                    scoring = Scoring(
                        self._shift_condition(scoring.success, -bonus),
                        self._shift_condition(scoring.failure, -bonus),
                    )
                if len(dice) == 1 and not (
                    scoring and self.named_dialect is RPG_DICE_ROLLER and not is_in_count
                ):
                    return self._append_modifiers(dice[0], modifiers, scoring, start)
            if any(map(_rolls_dice, modifiers)):
                hint = "Modify the dice inside, or the total, as in sum(2d6+1d8)ro<=7."
                self.fail("A group cannot be rerolled or exploded.", hint, modifiers_start)
            tests = scoring.success + scoring.failure if isinstance(scoring, Scoring) else ()
            if any(test.operator in EXTREME_OPERATORS for test in tests):
                self.fail(
                    "A count of a group needs a condition.", "As in count({2d6,1d12}>=7).", modifiers_start
                )
            span = start, self.position
            if dice and scoring and self.named_dialect is RPG_DICE_ROLLER and not is_in_count:
                # The condition tests the total of the kept dice.
                return Group((build_group(modifiers, None),), False, (), scoring, span)
            return Group(tuple(dice or members), bool(dice), modifiers, scoring, span)

        if _POOL_END.match(self.code, self.position):
            return build_group((), None)
        first_dice, _ = _split_dice_sum(members[0])
        counts = (
            [dice.dice_count for dice in first_dice] if len(members) == 1 else [nodes.Number(len(members))]
        )
        dice_count = nodes.Sum(tuple(counts), (1,) * len(counts), (start, self.position)) if counts else None
        return self._parse_modifiers(
            build_group, start, PoolContext(is_in_count, None, dice_count, is_braced), is_braced
        )

    def _should_merge_dice(
        self,
        member: Node,
        modifiers: tuple[Modifier[Operand], ...],
        scoring: PoolScoring[Operand],
        is_in_count: bool,
    ) -> bool:
        """Return whether the pool of a group with one `member` is its dice, as opposed to its total."""
        dice, _ = _split_dice_sum(member)
        if modifiers and self.named_dialect is FOUNDRY and not is_in_count:
            self.warnings.append(
                "In Foundry VTT, a group with one member is one total, and its dice are not ranked."
            )
            return False
        if (
            modifiers
            and self.named_dialect is RPG_DICE_ROLLER
            and (not dice or any(map(_can_change_size, dice)))
        ):
            message = "rpg-dice-roller ranks every die inside the braces, which takes a sum of a fixed number of dice."
            self.fail(message, "Put the modifier directly after the dice, as in 2d6kh1*2.", self.position - 1)
        if modifiers or is_in_count or isinstance(scoring, nodes.SetCount):
            return bool(dice)
        if self.dialect is ROLL20 and not dice and has_dice(member):
            self.fail("Roll20 tests each die of this group, which takes a plain sum of dice.", None, 0)
        return self.dialect is ROLL20 and bool(dice)

    def _shift_condition(self, condition: Condition[Operand], offset: int) -> Condition[Operand]:
        if any(test.operator in ("even", "odd", *EXTREME_OPERATORS) for test in condition):
            self.fail("With a number added to each die, the condition must be a comparison.")
        span, addend, sign = (0, self.position), nodes.Number(abs(offset)), 1 if offset > 0 else -1
        return tuple(
            FaceTest(
                operator,
                value + offset if isinstance(value, int) else nodes.Sum((value, addend), (1, sign), span),
            )
            for operator, value in condition
        )


def _rolls_dice(modifier: Modifier[Operand]) -> bool:
    if isinstance(modifier, nodes.JointSelection):
        return modifier.operation == "ro"
    return not isinstance(modifier, nodes.KeepByRank | nodes.KeepByFace | nodes.Clamp)


def _can_change_size(dice: Dice) -> bool:
    """Return whether a modifier of `dice` adds or drops dice."""
    return any(
        isinstance(modifier, nodes.KeepByRank | nodes.KeepByFace)
        or (isinstance(modifier, nodes.Explode) and not modifier.compound)
        for modifier in dice.modifiers
    )


def _split_dice_sum(node: Node) -> tuple[list[Dice], int]:
    """Return the dice and the constant of `node` if it sums unscored dice and integers, otherwise no dice."""
    dice, bonus = [], 0
    for term, sign in zip(node.terms, node.signs) if isinstance(node, nodes.Sum) else [(node, 1)]:
        if isinstance(term, nodes.Number) and isinstance(term.value, int):
            bonus += sign * term.value
        elif isinstance(term, Dice) and sign == 1 and not term.scoring:
            dice.append(term)
        elif isinstance(term, nodes.Sum) and sign == 1 and (inner := _split_dice_sum(term))[0]:
            dice, bonus = dice + inner[0], bonus + inner[1]
        else:
            return [], 0
    return dice, bonus
