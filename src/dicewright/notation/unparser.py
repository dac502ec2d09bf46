"""From an AST to notation that needs no dialect."""

from collections.abc import Mapping
from fractions import Fraction

from . import nodes
from .modifiers import EXTREME_OPERATORS
from .nodes import Condition, FaceTest, Modifier, Node, Operand
from .traversal import get_repeated_expression, has_expression_faces

COMPARISON_PRECEDENCE, SUM_PRECEDENCE, PRODUCT_PRECEDENCE, POWER_PRECEDENCE, TERM_PRECEDENCE = range(5)
_PRECEDENCES = {
    nodes.Comparison: COMPARISON_PRECEDENCE,
    nodes.Sum: SUM_PRECEDENCE,
    nodes.Product: PRODUCT_PRECEDENCE,
    nodes.Power: POWER_PRECEDENCE,
}
_SUCCESS_KEYWORDS = {"highest": "cs", "lowest": "cf", "even": "even", "odd": "odd"}


def unparse_node(node: Node) -> str:
    """Return the notation for `node`."""
    return _Unparser(None).unparse_node(node)


def unparse_roll(node: Node, annotations: Mapping[int, str]) -> str:
    """Return the notation for `node` with `annotations[id(...)]` after each pool and in place of each parameter."""
    return _Unparser(annotations).unparse_node(node)


def get_precedence(node: Node) -> int:
    return _PRECEDENCES.get(type(node), TERM_PRECEDENCE)


def format_decimal(value: nodes.Value) -> str:
    """Return `value`, which was parsed from a decimal literal, as that literal."""
    if isinstance(value, int):
        return str(value)
    digit_count = next(
        n for n in range(1, value.denominator.bit_length() + 1) if 10**n % value.denominator == 0
    )
    digits = str(int(value * Fraction(10) ** digit_count)).zfill(digit_count + 1)
    return f"{digits[:-digit_count]}.{digits[-digit_count:]}"


def unparse_faces(faces: nodes.FaceList) -> str:
    """Return what follows the `d` of a die with `faces`."""
    if not faces.expressions:
        return faces.name
    ranges: list[list[int]] = []
    for face in faces.constants:
        if ranges and ranges[-1][1] == face - 1:
            ranges[-1][1] = face
        else:
            ranges.append([face, face])
    items = [str(first) if first == last else f"{first}..{last}" for first, last in ranges] + [
        "..".join(map(unparse_node, item)) if isinstance(item, nodes.FaceRange) else unparse_node(item)
        for item in faces.expressions
    ]
    return "{" + ",".join(items) + "}"


class _Unparser:
    def __init__(self, annotations: Mapping[int, str] | None) -> None:
        self.annotations = annotations
        self.space = "" if annotations is None else " "

    def unparse_node(self, node: Node, min_precedence: int = COMPARISON_PRECEDENCE) -> str:
        """Return the notation for `node`, in brackets if its precedence is below `min_precedence`."""
        text = self._unparse_without_brackets(node)
        return f"({text})" if get_precedence(node) < min_precedence else text

    def _unparse_without_brackets(self, node: Node) -> str:
        space, is_roll = self.space, self.annotations is not None
        match node:
            case nodes.Number(value):
                return format_decimal(value)
            case nodes.Parameter(name):
                return (self.annotations or {}).get(id(node), name)
            case nodes.Sum((first, *terms), (first_sign, *signs)):
                precedence = POWER_PRECEDENCE if first_sign < 0 else PRODUCT_PRECEDENCE
                parts = ["-" * (first_sign < 0) + self.unparse_node(first, precedence)]
                for term, sign in zip(terms, signs):
                    is_like_drop = isinstance(term, nodes.Parameter) and term.name in ("L", "H") and sign < 0
                    text = self.unparse_node(term, PRODUCT_PRECEDENCE)
                    parts += "+-"[sign < 0], f"({text})" if is_like_drop and not is_roll else text
                return space.join(parts)
            case nodes.Product((first, *factors), operators):
                parts = [self.unparse_node(first, POWER_PRECEDENCE)]
                for operator, factor in zip(operators, factors):
                    parts += operator.replace("rem", "%"), self.unparse_node(factor, POWER_PRECEDENCE)
                return space.join(parts)
            case nodes.Power(base, exponent):
                return f"{self.unparse_node(base, TERM_PRECEDENCE)}^{self.unparse_node(exponent, POWER_PRECEDENCE)}"
            case nodes.Comparison(left, operator, right):
                needs_sum = not is_roll and _can_take_success_count(left)
                total = (
                    f"sum({self.unparse_node(left)})"
                    if needs_sum
                    else self.unparse_node(left, SUM_PRECEDENCE)
                )
                return space.join([total, operator, self.unparse_node(right, SUM_PRECEDENCE)])
            case nodes.FunctionCall(name, argument):
                return f"{'round' if is_roll and name.startswith('half') else name}({self.unparse_node(argument)})"
        assert isinstance(node, nodes.Dice | nodes.Group)
        text = self._append_scoring(self._append_modifiers(self._unparse_pool(node), node), node)
        return text if self.annotations is None else f"{text} {self.annotations[id(node)]}"

    def _unparse_pool(self, pool: nodes.Dice | nodes.Group) -> str:
        """Return the notation for `pool` without its modifiers."""
        if isinstance(pool, nodes.Group):
            if len(pool.members) == 1 and not pool.is_merged and self.annotations is None:
                return (
                    f"sum({self.unparse_node(pool.members[0])})"  # braces would mean the dice of the member
                )
            separator = f"{self.space}+{self.space}" if pool.is_merged else f",{self.space}"
            return "{" + separator.join(map(self.unparse_node, pool.members)) + "}"
        if (expression := get_repeated_expression(pool)) is not None:
            if pool.dice_count == (1,) and (pool.modifiers or pool.scoring):
                return f"sum({unparse_node(expression)})"
            return f"repeat({self.unparse_node(pool.dice_count)},{unparse_node(expression)})"
        if isinstance(pool.sides, nodes.FaceList):
            sides = unparse_faces(pool.sides)
        else:
            sides = self._unparse_operand(pool.sides).replace("F", "(F)", pool.sides[0] == "F")
        return f"{self._unparse_operand(pool.dice_count)}d{sides}"

    def _unparse_operand(self, operand: Operand, brackets: str = "()") -> str:
        if isinstance(operand, int):
            return str(operand)
        text = self.unparse_node(operand)
        is_atom = isinstance(operand, nodes.Number | nodes.Parameter)
        return text if is_atom else brackets[: len(brackets) // 2] + text + brackets[len(brackets) // 2 :]

    def _append_modifiers(self, text: str, pool: nodes.Dice | nodes.Group) -> str:
        """Brackets delay a modifier that some dialect would apply earlier, or would merge with the previous one."""
        earlier_kinds: list[type] = []
        for modifier in pool.modifiers:
            follows_filter = not {nodes.KeepByRank, nodes.KeepByFace, nodes.JointSelection}.isdisjoint(
                earlier_kinds
            )
            rolls_dice = not isinstance(modifier, nodes.KeepByRank | nodes.KeepByFace)
            is_repeated = earlier_kinds[-1:] == [type(modifier)] and not isinstance(modifier, nodes.Clamp)
            ignores_earlier = isinstance(modifier, nodes.Explode) and not modifier.inherits_modifiers
            is_delayed = rolls_dice and (follows_filter or is_repeated) and isinstance(pool, nodes.Dice)
            if is_delayed or (
                ignores_earlier and (nodes.Reroll in earlier_kinds or nodes.Clamp in earlier_kinds)
            ):
                text = f"({text})"
            text += self._unparse_modifier(modifier, pool)
            earlier_kinds.append(type(modifier))
        return text

    def _unparse_modifier(self, modifier: Modifier[Operand], pool: nodes.Dice | nodes.Group) -> str:
        match modifier:
            case nodes.KeepByRank(is_keep, is_highest, dice_count):
                return f"{'dk'[is_keep]}{'lh'[is_highest]}{self._unparse_operand(dice_count)}"
            case nodes.RerollByRank(is_highest, dice_count):
                return f"ro{'lh'[is_highest]}{self._unparse_operand(dice_count)}"
            case nodes.JointSelection(operation, selectors):
                return "".join(
                    self._unparse_modifier(selector, pool).replace("k", operation, 1)
                    if isinstance(selector, nodes.KeepByRank)
                    else self._unparse_condition(operation, selector.condition, "=")
                    for selector in selectors
                )
            case nodes.RerollDuplicates(once):
                return "uo" if once else "u"
            case nodes.Clamp(is_minimum, bound):
                return f"{'min' if is_minimum else 'max'}{self._unparse_operand(bound)}"
            case nodes.KeepByFace(is_keep, condition):
                return self._unparse_condition("pk"[is_keep], condition, "=")
        condition = modifier.condition
        if not has_expression_faces(pool):
            condition = tuple(_make_inclusive(test, pool.span) for test in condition)
        if isinstance(modifier, nodes.Reroll):
            return self._unparse_condition("ro" if modifier.once else "rr", condition, "")
        if modifier.max_extra_dice is None:
            keyword = "!" + "!" * modifier.compound + "p" * modifier.penetrate + "o" * modifier.once
            return self._unparse_condition(keyword, condition, "", "[[]]")
        # Only Avrae has KeepByFace, so Foundry's spelling of a limit cannot stand beside it.
        if modifier.max_extra_dice == 1 and any(
            isinstance(other, nodes.KeepByFace) for other in pool.modifiers
        ):
            return self._unparse_condition("ra", condition, "")
        keyword = f"x{'o' * modifier.once}{self._unparse_operand(modifier.max_extra_dice)}"
        return self._unparse_condition(keyword, condition, "=")

    def _unparse_condition(
        self, keyword: str, condition: Condition[Operand], equals: str, brackets: str = "()"
    ) -> str:
        """Return `keyword` before each test of `condition`. `equals` spells the operator "=" where it is optional."""
        text = ""
        for operator, threshold in condition:
            text += keyword
            if operator not in EXTREME_OPERATORS:
                is_negative = isinstance(threshold, int) and threshold < 0
                text += {"=": "==" if is_negative else equals, "!=": "<>"}.get(operator, operator)
                text += self._unparse_operand(threshold, brackets)
        return text

    def _append_scoring(self, text: str, pool: nodes.Dice | nodes.Group) -> str:
        if not (scoring := pool.scoring):
            return text
        if isinstance(scoring, nodes.SetCount):
            return f"{text}mt{self._unparse_operand(scoring.min_size)}"
        failure_keyword = "sf" if scoring.negates_failures else "f" if scoring.success else "df"
        failure = self._unparse_condition(failure_keyword, scoring.failure, "=")
        if not scoring.success:
            return text + failure
        equals = "==" if text.endswith("!") else "="
        tests = [
            _SUCCESS_KEYWORDS.get(test.operator) or self._unparse_condition("", (test,), equals)
            for test in scoring.success
        ]
        return f"count({text}{','.join(tests)}{failure})"


def _can_take_success_count(node: Node) -> bool:
    """Return whether a comparison after the notation for `node` could be read as a condition on its dice."""
    if isinstance(node, nodes.Sum | nodes.Product | nodes.Power):
        return _can_take_success_count(node.exponent if isinstance(node, nodes.Power) else node[0][-1])
    if not isinstance(node, nodes.Dice | nodes.Group):
        return False
    return not (isinstance(node.scoring, nodes.Scoring) and node.scoring.success)


def _make_inclusive(test: FaceTest[Operand], span: nodes.Span) -> FaceTest[Operand]:
    """Return `test` for integer faces without `<` and `>`, which Roll20 reads as `<=` and `>=`."""
    if test.operator not in ("<", ">"):
        return test
    operator, threshold, offset = f"{test.operator}=", test.threshold, 1 if test.operator == ">" else -1
    if isinstance(threshold, int):
        return FaceTest(operator, threshold + offset)
    return FaceTest(operator, nodes.Sum((threshold, nodes.Number(1)), (1, offset), span))
