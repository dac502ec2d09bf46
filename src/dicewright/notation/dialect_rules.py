"""The order in which modifiers apply, and the rules that a single roller adds to the syntax.

A rare behaviour of a roller that the AST cannot express is refused. benchmarks/against_rollers.py compares the
rules for Avrae and rpg-dice-roller with samples from those rollers.
"""

import re
from typing import NamedTuple

from ..core.errors import DiceError
from . import nodes
from .dialects import AVRAE, RPG_DICE_ROLLER
from .evaluator import are_distributions_equal
from .nodes import Clamp, Explode, KeepByFace, KeepByRank, Modifier, Node, Operand, Reroll, RerollByRank
from .operand_parser import OperandParser
from .traversal import iterate_nodes

_FIXED_ORDER = {Clamp: 0, Explode: 2, Reroll: 3, RerollByRank: 4, nodes.RerollDuplicates: 5, KeepByRank: 6}
_SEQUENCE_HINT = "To apply one after the other, put the first in brackets, as in (4d6kh3)kl2."


class WrittenModifier(NamedTuple):
    """A modifier, with the `keyword` that spells it and its position in the code."""

    modifier: Modifier[Operand]
    keyword: str
    start: int


def order_modifiers(
    parser: OperandParser, written: list[WrittenModifier], is_common: bool, dice_count: Node | None
) -> tuple[Modifier[Operand], ...]:
    """Return the `written` modifiers of `dice_count` dice in the order in which the parser's dialect applies them.

    `is_common` tells that no keyword needs a dialect. Neither does their order then, unless a reroll follows a keep.
    """
    if parser.named_dialect is RPG_DICE_ROLLER:
        return _order_as_rpg_dice_roller(parser, written, dice_count)
    modifiers = _merge_adjacent_modifiers(parser, written)
    if len(modifiers) < 2:
        return tuple(modifiers)
    kinds = [type(modifier) for modifier in modifiers]
    has_late_reroll = KeepByRank in kinds and not {Reroll, RerollByRank}.isdisjoint(
        kinds[kinds.index(KeepByRank) :]
    )
    needs_dialect = parser.named_dialect or not is_common or has_late_reroll or KeepByFace in kinds
    order = parser.dialect.modifier_order if needs_dialect else "keep last"
    if order == "fixed":
        modifiers.sort(key=_get_fixed_index)
    elif order == "keep last":
        modifiers = [
            modifier._replace(inherits_modifiers=True) if isinstance(modifier, Explode) else modifier
            for modifier in sorted(modifiers, key=lambda modifier: isinstance(modifier, KeepByRank))
        ]
    return tuple(modifiers)


def _get_fixed_index(modifier: Modifier[Operand]) -> int:
    """Return the index of `modifier` in the order: min, max, explode, reroll, unique, keep, drop."""
    return _FIXED_ORDER[type(modifier)] + (isinstance(modifier, Clamp | KeepByRank) and not modifier[0])


def _merge_adjacent_modifiers(
    parser: OperandParser, written: list[WrittenModifier]
) -> list[Modifier[Operand]]:
    """Return the modifiers, with like neighbours merged into one that selects the dice of either: `r1r2`."""
    modifiers: list[Modifier[Operand]] = []
    previous_operation = ""
    for modifier, keyword, _ in written:
        previous = modifiers[-1] if modifiers else None
        # Avrae's `ph1` is the operation `p` with the selector `h1`.
        operation = re.sub("(?<=.)[hl]$", "", keyword)
        is_joint = operation == previous_operation and operation in ("k", "p", "ro")
        previous_operation = operation
        if (
            isinstance(modifier, Reroll | Explode | KeepByFace)
            and isinstance(previous, type(modifier))
            and previous._replace(condition=modifier.condition) == modifier
        ):
            modifiers[-1] = previous._replace(condition=previous.condition + modifier.condition)
        elif (
            previous
            and is_joint
            and parser.optional_dialect is AVRAE
            and (parser.named_dialect or operation == "p" or KeepByFace in map(type, [*modifiers, modifier]))
        ):
            modifiers[-1] = nodes.JointSelection(
                operation, _get_selectors(previous) + _get_selectors(modifier)
            )
        else:
            modifiers.append(modifier)
    return modifiers


def _get_selectors(modifier: Modifier[Operand]) -> tuple[KeepByRank[Operand] | KeepByFace[Operand], ...]:
    if isinstance(modifier, KeepByRank | RerollByRank):
        return (KeepByRank(True, modifier.is_highest, modifier.dice_count),)
    if isinstance(modifier, KeepByFace | Reroll):
        return (KeepByFace(True, modifier.condition),)
    assert isinstance(modifier, nodes.JointSelection)
    return modifier.selectors


def _order_as_rpg_dice_roller(
    parser: OperandParser, written: list[WrittenModifier], dice_count: Node | None
) -> tuple[Modifier[Operand], ...]:
    """Apply only the last modifier of each kind, in a fixed order, and rank the whole pool in every keep or drop."""
    latest: dict[tuple[int, bool], Modifier[Operand]] = {}
    for modifier, keyword, _ in written:
        kind = (
            _get_fixed_index(modifier),
            isinstance(modifier, KeepByRank | RerollByRank) and modifier.is_highest,
        )
        if kind in latest:
            parser.warnings.append(
                f'In rpg-dice-roller, "{keyword}" replaces the earlier modifier of its kind.'
            )
        latest[kind] = modifier
    modifiers = [latest[kind] for kind in sorted(latest)]
    filters = [modifier for modifier in modifiers if isinstance(modifier, KeepByRank)]
    if not filters or dice_count is None:
        return tuple(modifiers)
    initial_count, start = parser.get_constant(dice_count), written[-1].start
    can_grow = any(isinstance(modifier, Explode) and not modifier.compound for modifier in modifiers)
    counts = {(is_keep, is_highest): parser.get_constant(count) for is_keep, is_highest, count in filters}
    high_counts = [count for (_, is_highest), count in counts.items() if is_highest and count]
    if initial_count and any(
        initial_count < count and (can_grow or count < 2 * initial_count) for count in high_counts
    ):
        message = (
            "rpg-dice-roller selects other dice when asked for more than there are, which is not supported."
        )
        parser.fail(
            message, f"Select at most {initial_count:,}, or name no dialect to select them all.", start
        )
    # A keep and a drop at the same end, or two drops, give the same dice in sequence as on the whole pool.
    if len(filters) == 1 or all(not is_keep for is_keep, _ in counts) or len({end for _, end in counts}) == 1:
        return tuple(modifiers)
    if can_grow or initial_count is None or None in counts.values():
        message = (
            "rpg-dice-roller ranks the whole pool for each keep and drop, which needs a fixed number of dice."
        )
        parser.fail(message, _SEQUENCE_HINT, start)
    dropped_counts = {True: 0, False: 0}  # at the high end, and at the low end
    for (is_keep, is_highest), count in counts.items():
        assert count is not None
        end = is_highest != is_keep
        dropped_counts[end] = max(dropped_counts[end], initial_count - count if is_keep else count)
    drops = [
        KeepByRank[Operand](False, is_highest, count) for is_highest, count in dropped_counts.items() if count
    ]
    return (*modifiers[: -len(filters)], *drops)


def apply_roller_rules(parser: OperandParser, tree: Node) -> Node:
    """Return `tree` with the rules that the named dialect applies to a whole expression."""
    dialect, source = parser.dialect, parser.source
    if dialect is AVRAE and (words := list(re.finditer(dialect.comment_pattern, source.text, re.IGNORECASE))):
        if len(words) > 1 or not words[0][0].islower():
            error = DiceError(
                'Avrae reads one "adv" or "dis", in lower case.', "Otherwise write 2d20kh1 or 2d20kl1."
            )
            raise error.set_location(source.text, *words[-1].span())
        if (modified_tree := _apply_advantage(tree, words[0][0] == "adv")) == tree:
            parser.warnings.append(f'Avrae ignores "{words[0][0]}" unless the expression begins with 1d20.')
        tree = modified_tree
    if not dialect.total_function or not re.search(r"[./^]|\*\*|pow", parser.code):
        return tree
    total = nodes.FunctionCall(dialect.total_function, tree, (0, len(parser.code)))
    if dialect is AVRAE:
        _check_float_rounding(parser, total)
    return total


def _apply_advantage(node: Node, is_highest: bool) -> Node:
    """Return `node` with 2d20kh1 or 2d20kl1 in place of a leading 1d20."""
    match node:
        case nodes.Dice(nodes.Number(1), nodes.Number(20), modifiers):
            modifiers = (KeepByRank(True, is_highest, 1), *modifiers)
            return node._replace(dice_count=nodes.Number(2), modifiers=modifiers)
        case nodes.Sum((first, *others)):
            return node._replace(terms=(_apply_advantage(first, is_highest), *others))
        case nodes.Product((first, *others)):
            return node._replace(factors=(_apply_advantage(first, is_highest), *others))
        case nodes.Group((first, *others)):
            return node._replace(members=(_apply_advantage(first, is_highest), *others))
        case nodes.Comparison(left):
            return node._replace(left=_apply_advantage(left, is_highest))
    return node


def _check_float_rounding(parser: OperandParser, total: nodes.FunctionCall) -> None:
    """Fail if Avrae's floating-point arithmetic changes the distribution of `total`, as it gives 0 for 1/49*49."""
    if all(map(_is_exact_in_binary, iterate_nodes(total))):
        return
    exact, rounded = parser.evaluate_if_known(total), parser.evaluate_if_known(_round_each_operation(total))
    if exact and rounded and not are_distributions_equal(exact, rounded):
        message = "Avrae computes fractions in floating point, and its rounding errors change this total."
        parser.fail(message, "Divide last, or with //. With no dialect named, fractions are exact.", 0)


def _is_exact_in_binary(node: Node) -> bool:
    """Return whether `node` itself brings in no denominator other than a power of 2."""
    if isinstance(node, nodes.Product):
        divisors = [factor for operator, factor in zip(node.operators, node.factors[1:]) if operator == "/"]
        return all(
            isinstance(divisor, nodes.Number) and divisor.value.numerator.bit_count() == 1
            for divisor in divisors
        )
    return not isinstance(node, nodes.Number) or node.value.denominator.bit_count() == 1


def _round_each_operation(node: Node) -> Node:
    """Return `node` with every fraction rounded to a double, as soon as it is written or computed."""
    match node:
        case nodes.Number(value) if not isinstance(value, int):
            return nodes.FunctionCall("double", node, (0, 0))
        case nodes.Sum((first, *terms), (sign, *signs), span):
            result: Node = nodes.Sum((_round_each_operation(first),), (sign,), span)
            for term, sign in zip(terms, signs):
                result = nodes.Sum((result, _round_each_operation(term)), (1, sign), span)
                result = nodes.FunctionCall("double", result, span)
            return result
        case nodes.Product((first, *factors), operators, span):
            result = _round_each_operation(first)
            for factor, operator in zip(factors, operators):
                result = nodes.Product((result, _round_each_operation(factor)), (operator,), span)
                result = nodes.FunctionCall("double", result, span)
            return result
        case nodes.Comparison(left, _, right):
            return node._replace(left=_round_each_operation(left), right=_round_each_operation(right))
        case nodes.FunctionCall(_, argument):
            return node._replace(argument=_round_each_operation(argument))
        case nodes.Group(members, False):
            return node._replace(members=tuple(map(_round_each_operation, members)))
    return node
