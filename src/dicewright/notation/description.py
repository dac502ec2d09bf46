"""From an AST to a description in English."""

from . import nodes
from .nodes import Condition, Modifier, Node, Operand
from .traversal import get_repeated_expression
from .unparser import (
    POWER_PRECEDENCE,
    PRODUCT_PRECEDENCE,
    SUM_PRECEDENCE,
    TERM_PRECEDENCE,
    format_decimal,
    get_precedence,
    unparse_faces,
)

_MAX_DESCRIPTION_LENGTH = 600
_TEST_TEMPLATES = {
    "=": "{}",
    "!=": "anything but {}",
    "<": "less than {}",
    "<=": "{} or less",
    ">": "more than {}",
    ">=": "{} or more",
    "even": "an even number",
    "odd": "an odd number",
    "highest": "the highest face",
    "lowest": "the lowest face",
}
_COMPARISON_PHRASES = {
    "=": "",
    "!=": "not ",
    "<": "less than ",
    "<=": "at most ",
    ">": "more than ",
    ">=": "at least ",
}
_PRODUCT_TEMPLATES = {
    "*": "times {}",
    "/": "divided by {}",
    "//": "divided by {} and rounded down",
    "%": "modulo {}",
    "rem": "modulo {} with the sign of the dividend",
}
_FUNCTION_PHRASES = {
    "floor": "rounded down",
    "ceil": "rounded up",
    "trunc": "rounded toward 0",
    "abs": "without its sign",
    "sign": "as its sign (-1, 0 or 1)",
    "halfup": "rounded to the nearest, halves up",
    "halfaway": "rounded to the nearest, halves away from 0",
    "hundredths": "rounded to two decimals",
    "double": "rounded to a floating-point number",
}
_OPERATION_VERBS = {"k": "keep", "p": "drop", "ro": "reroll"}
_NAMED_DICE = {"F": "dF (-1, 0, 1)", "F.1": "dF (-1, 1 and four blanks)"}


def describe_tree(tree: Node) -> str:
    """Return the meaning of `tree` in words, truncated at a word if it is very long."""
    text = _describe_node(tree)
    return (
        text
        if len(text) <= _MAX_DESCRIPTION_LENGTH
        else text[:_MAX_DESCRIPTION_LENGTH].rpartition(" ")[0] + " ..."
    )


def _describe_node(node: Node) -> str:
    match node:
        case nodes.Number(value):
            return format_decimal(value)
        case nodes.Parameter(name):
            return name
        case nodes.Sum(terms, signs):
            phrases = [
                f"{'plus' if sign > 0 else 'minus'} {_describe_child(term, PRODUCT_PRECEDENCE)}"
                for term, sign in zip(terms, signs)
            ]
            return " ".join(phrases).removeprefix("plus ")
        case nodes.Product(factors, operators):
            first, *others = [_describe_child(factor, POWER_PRECEDENCE) for factor in factors]
            return " ".join(
                [first, *(_PRODUCT_TEMPLATES[op].format(other) for op, other in zip(operators, others))]
            )
        case nodes.Power(base, exponent):
            return " to the power of ".join(
                _describe_child(child, TERM_PRECEDENCE) for child in (base, exponent)
            )
        case nodes.Comparison(left, operator, right):
            total = "the total of " * (isinstance(left, nodes.Dice | nodes.Group) and not left.scoring)
            relation = _COMPARISON_PHRASES[operator] + _describe_child(right)
            return f"1 if {total}{_describe_child(left)} is {relation}, otherwise 0"
        case nodes.FunctionCall(name, argument):
            return f"{_describe_child(argument)}, {_FUNCTION_PHRASES[name]}"
    steps = [
        _describe_modifier(modifier, node.modifiers[:index]) for index, modifier in enumerate(node.modifiers)
    ]
    if node.scoring:
        has_totals = not node.is_merged if isinstance(node, nodes.Group) else get_repeated_expression(node)
        steps.append(_describe_scoring(node.scoring, "totals" if has_totals else "dice"))
    return ", ".join([_describe_pool(node), *steps[:1], *(f"then {step}" for step in steps[1:])])


def _describe_child(node: Node, min_precedence: int = SUM_PRECEDENCE) -> str:
    """Return the description of `node`, in brackets if it has clauses or a precedence below `min_precedence`."""
    has_clauses = isinstance(node, nodes.FunctionCall | nodes.Group) or (
        isinstance(node, nodes.Dice) and (node.modifiers or node.scoring or get_repeated_expression(node))
    )
    text = _describe_node(node)
    return f"({text})" if has_clauses or get_precedence(node) < min_precedence else text


def _describe_operand(operand: Operand) -> str:
    if isinstance(operand, int):
        return str(operand)
    text = _describe_node(operand)
    return text if isinstance(operand, nodes.Number | nodes.Parameter) else f"({text})"


def _describe_pool(pool: nodes.Dice | nodes.Group) -> str:
    if isinstance(pool, nodes.Group):
        *others, last = map(_describe_child, pool.members)
        members = f"{', '.join(others)} and {last}" if others else last
        return (
            f"the dice of {members} together"
            if pool.is_merged
            else f"the total{'s' * bool(others)} of {members}"
        )
    dice_count, sides = _describe_operand(pool.dice_count), pool.sides
    if (expression := get_repeated_expression(pool)) is not None:
        totals = "the total" if pool.dice_count == (1,) else f"{dice_count} totals"
        return f"{totals} of {_describe_child(expression, TERM_PRECEDENCE)}"
    if isinstance(sides, nodes.FaceList):
        die = _NAMED_DICE.get(sides.name, f"d{unparse_faces(sides)}")
    else:
        die = f"d{_describe_operand(sides)}"
    return f"as many {die} as {dice_count}" if dice_count.startswith("(") else dice_count + die


def _describe_modifier(modifier: Modifier[Operand], earlier_modifiers: tuple[Modifier[Operand], ...]) -> str:
    match modifier:
        case nodes.KeepByRank(is_keep, is_highest, dice_count):
            return f"{'keep' if is_keep else 'drop'} {_describe_ranks(is_highest, dice_count)}"
        case nodes.RerollByRank(is_highest, dice_count):
            return f"reroll {_describe_ranks(is_highest, dice_count)} once"
        case nodes.JointSelection(operation, selectors):
            phrases = [_describe_modifier(selector, ()).removeprefix("keep ") for selector in selectors]
            return f"{_OPERATION_VERBS[operation]} {' and '.join(phrases)}, selected at once"
        case nodes.RerollDuplicates(once):
            return f"reroll duplicates {'once' if once else 'until all differ'}"
        case nodes.Clamp(is_minimum, bound):
            value = _describe_operand(bound)
            return f"{'raise any below' if is_minimum else 'lower any above'} {value} to {value}"
        case nodes.KeepByFace(is_keep, condition):
            return f"{'keep' if is_keep else 'drop'} those that show {_describe_condition(condition)}"
        case nodes.Reroll(condition, once):
            return f"reroll {_describe_condition(condition)} {'once' if once else 'until clear'}"
    text = f"explode {'once ' * modifier.once}on {_describe_condition(modifier.condition)}"
    text += " into the same die" if modifier.compound else " into extra dice"
    details = ["each extra roll worth 1 less"] * modifier.penetrate
    if modifier.max_extra_dice is not None:
        details.append(f"at most {_describe_operand(modifier.max_extra_dice)} in all")
    if any(isinstance(earlier, nodes.Reroll | nodes.Clamp) for earlier in earlier_modifiers):
        details.append(
            f"extra rolls {'treated alike' if modifier.inherits_modifiers else 'taken as they fall'}"
        )
    return f"{text} ({'; '.join(details)})" if details else text


def _describe_ranks(is_highest: bool, dice_count: Operand) -> str:
    return f"the {'highest' if is_highest else 'lowest'}" + f" {_describe_operand(dice_count)}" * (
        dice_count != 1
    )


def _describe_scoring(scoring: nodes.Scoring[Operand] | nodes.SetCount[Operand], noun: str) -> str:
    if isinstance(scoring, nodes.SetCount):
        return f"count the sets of {_describe_operand(scoring.min_size)} or more equal {noun}"
    failure = _describe_condition(scoring.failure)
    if not scoring.success:
        return f"take the {noun} that show {failure} as {'negative' if scoring.negates_failures else '-1'}"
    successes = ", plus those that show ".join(_describe_condition((test,)) for test in scoring.success)
    failures = (
        f", less {'the faces of ' * scoring.negates_failures}those that show {failure}" if failure else ""
    )
    return f"count the {noun} that show {successes}{failures}"


def _describe_condition(condition: Condition[Operand]) -> str:
    return " or ".join(
        _TEST_TEMPLATES[operator].format(_describe_operand(value)) for operator, value in condition
    )
