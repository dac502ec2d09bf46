"""Checks that the modifiers of a parsed pool make sense for its dice."""

import re
from collections.abc import Sequence

from . import nodes
from .modifiers import EXTREME_OPERATORS, create_predicate, find_condition_results, sample_faces
from .nodes import Condition, Dice, FaceList, FaceTest, Group, Node, Operand, Scoring, Value
from .operand_parser import OperandParser
from .traversal import bind_operands, find_operands, find_parameter_spans, has_expression_faces

_TOTAL_HINTS = {
    "is rerolled": "To reroll the total, write as in sum(4d6)ro<=11. To compare it, sum(4d6ro)>=15.",
    "explodes": "To explode on the total, write as in sum(3d6)!>=16. To compare it, sum(3d6!)>=10.",
    "succeeds": "To compare the total, write as in sum(3d6)>=10.",
}


def is_always_zero(parser: OperandParser, count: Node) -> bool:
    """Return whether no die of the success count `count` can succeed, or its parameters have no values yet."""
    if isinstance(count, Dice) and set(map(type, count.modifiers)) <= {nodes.KeepByRank}:
        faces = _get_literal_faces(count.sides)
        if faces and not find_operands(count) and isinstance(scoring := bind_operands(count, {})[1], Scoring):
            return True not in find_condition_results(scoring.success, faces)
    distribution = parser.evaluate_if_known(count)
    return distribution is None or bool(distribution.max == 0)


def check_disjoint_conditions(parser: OperandParser, scoring: Scoring[Operand], start: int) -> None:
    """Fail if a value can be a success and a failure, which rpg-dice-roller counts as a success only."""
    success, failure = (
        tuple(FaceTest(operator, parser.get_constant(threshold) or 0) for operator, threshold in condition)
        for condition in (scoring.success, scoring.failure)
    )
    magnitude = 2 + max(abs(test.threshold) for test in success + failure)
    values = sample_faces(success + failure, range(-magnitude, magnitude + 1))
    if any(map(create_predicate(success), filter(create_predicate(failure), values))):
        message = (
            "rpg-dice-roller counts a die that meets both conditions as a success, which is not supported."
        )
        parser.fail(message, "Write a failure condition that no success meets.", start)


def check_for_slips(parser: OperandParser, dice: Dice, start: int) -> None:
    """Fail on modifiers, from position `start`, that are well formed but more likely a slip: `1d20 d6`, `3d6x5`."""
    spelling = parser.code[start : parser.position]
    dropped_count = re.fullmatch("d([0-9]+)", spelling)
    if (
        dropped_count
        and isinstance(dice.dice_count, nodes.Number)
        and int(dropped_count[1]) >= dice.dice_count[0]
    ):
        parser.fail("This would drop every die.", "To add more dice, put + before them.", start)
    if (factor := re.fullmatch("x([0-9]+)", spelling)) and not parser.named_dialect:
        faces = _get_literal_faces(dice.sides)
        if (
            not faces
            or int(factor[1]) != faces[-1]
            or any(map(parser.source.is_after_space, (start, start + 1)))
        ):
            hint = f"Write *{factor[1]} to multiply, or !{factor[1]} to explode."
            parser.fail('"x" means "explode on" in Foundry VTT, and "times" in many books.', hint, start)


def check_conditions(
    parser: OperandParser, dice: Dice, first_index: int, start: int, is_roller_syntax: bool, is_in_count: bool
) -> None:
    """Fail on a literal condition, from modifier `first_index` on, that no face meets or every face meets.

    In a named roller's own syntax it is only a warning.
    """
    if find_operands(dice):
        return
    modifiers, scoring = bind_operands(dice, {})
    conditions: list[tuple[Condition, str]] = []
    for index, modifier in enumerate(modifiers):
        if isinstance(modifier, nodes.Reroll | nodes.Explode) and index >= first_index:
            is_reroll = isinstance(modifier, nodes.Reroll)
            conditions.append((modifier.condition, "is rerolled" if is_reroll else "explodes"))
        if isinstance(modifier, nodes.Clamp) or (
            isinstance(modifier, nodes.Explode) and (modifier.compound or modifier.penetrate)
        ):
            break
    else:
        if isinstance(scoring, Scoring):
            conditions += [((test,), "succeeds") for test in scoring.success]
    conditions = [item for item in conditions if item[0][0].operator not in EXTREME_OPERATORS]
    if not conditions or not (faces := _get_faces(parser, dice)):
        return
    for condition, verb in conditions:
        if len(results := find_condition_results(condition, faces)) == 2:
            continue
        message = f"{'Every' if True in results else 'No'} face {verb}."
        hint = _TOTAL_HINTS[verb]
        # A count is unambiguous, so it fails only if its threshold lies outside the faces, like one for a total.
        is_plausible = verb == "succeeds" and (
            not is_in_count or faces[0] <= condition[0].threshold <= faces[-1]
        )
        if not (is_roller_syntax or is_plausible):
            parser.fail(f"{message} A condition applies to each die.", hint, start)
        parser.warnings.append(f"{message} {hint}")


def _get_faces(parser: OperandParser, dice: Dice) -> Sequence[Value]:
    """Return the ascending faces of one of `dice`, or none if they are unbounded or depend on a parameter."""
    if not has_expression_faces(dice) or find_parameter_spans(dice.sides):
        return _get_literal_faces(dice.sides)
    distribution = parser.evaluate_if_known(Dice(nodes.Number(1), dice.sides, (), None, dice.span))
    return list(distribution.get_complete_weights()) if distribution and not distribution.is_unbounded else ()


def _get_literal_faces(sides: Node | FaceList) -> Sequence[Value]:
    """Return the ascending faces of a die with `sides` if they are literals, otherwise none."""
    if isinstance(sides, FaceList):
        return () if sides.expressions else sides.constants
    return (
        range(1, sides.value + 1) if isinstance(sides, nodes.Number) and isinstance(sides.value, int) else ()
    )


def is_single_die(pool: Node) -> bool:
    """Return whether `pool` always keeps one die."""
    if isinstance(pool, Dice):
        is_single = pool.dice_count == (1,)
    elif isinstance(pool, Group) and not pool.is_merged:
        is_single = len(pool.members) == 1
    else:
        return False
    for modifier in pool.modifiers:
        if isinstance(modifier, nodes.KeepByRank) and modifier.is_keep and modifier.dice_count != 0:
            is_single = is_single or modifier.dice_count == 1
        elif isinstance(modifier, nodes.KeepByRank | nodes.KeepByFace | nodes.JointSelection):
            return False
        elif isinstance(modifier, nodes.Explode) and not modifier.compound:
            is_single = False
    return is_single
