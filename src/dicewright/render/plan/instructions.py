"""A plan as numbered instructions for a player. Plans are 0-based, and all text here is 1-based."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice
from typing import NamedTuple

from ...plans.labels import COIN_SIDES, format_die_name
from ...plans.make import VerifiedPlan
from ...plans.plan import Branch, Step
from ...plans.target import PlanTarget
from .grids import REROLL_MARK, Rows, build_base_grid, build_contribution_grid, build_result_grid
from .phrases import compute_place_values, format_number_formula, format_result, join_words

MAX_LOOKUP_ROWS = 1_000
_MAX_FEWEST_ROWS = 150  # in all the listed steps of a plan by the fewest method
_MIN_LISTED_PROBABILITY = 1e-5  # steps that are reached less often than this are not listed
_ROLLS_HINT = "Give your rolls to dicewright make with --rolls, or use --interactive."


class Instruction(NamedTuple):
    """One numbered instruction. A `grid` has row and column headings; `lookup` rows are (numbers, meaning)."""

    text: str
    grid: Rows | None = None
    lookup: Rows | None = None


class Procedure(NamedTuple):
    instructions: list[Instruction]
    notes: Sequence[str] = ()


def describe_plan(verified: VerifiedPlan) -> Procedure:
    if verified.repeated_plan:
        instructions, notes = describe_plan(verified.repeated_plan)
        repetition = Instruction(f"Go through all this {verified.count} times, once for each result.")
        return Procedure([*instructions, repetition], notes)
    if verified.method == "fewest":
        return _describe_fewest_plan(verified)
    return _describe_factor_plan(verified) if verified.method == "factor" else _describe_table_plan(verified)


def _describe_table_plan(verified: VerifiedPlan) -> Procedure:
    step = verified.plan[0]
    last_branch = step.branches[-1]
    reroll_phrase = "roll again" if len(step.dice) == 1 else "throw them all again"
    instructions = [Instruction(_describe_throw(step))]
    if grid := build_result_grid(verified):
        reroll = "" if last_branch.goto is None else f" On {REROLL_MARK}, {reroll_phrase}."
        row_dice, _, column_dice = grid[0][0].partition(" \\ ")
        axes = f": {row_dice} for the row, {column_dice} for the column" if column_dice else ""
        return Procedure([*instructions, Instruction(f"Read the result from the table{axes}.{reroll}", grid)])
    if len(step.dice) == 1:
        instructions = [Instruction(f"{_describe_throw(step)} {_describe_number(step)}")]
    elif grid := build_contribution_grid(step):
        instructions.append(Instruction("Add up what each counts for. That is your number.", grid))
    else:
        instructions.append(Instruction(_describe_number(step)))
    if last_branch.goto is not None:
        instructions.append(Instruction(f"If your number is more than {last_branch.start}, {reroll_phrase}."))
    return Procedure(instructions + _describe_final_step(verified, step))


def _describe_throw(step: Step) -> str:
    dice, labels = step.dice, step.labels
    if len(dice) == 1:
        return "Flip a coin." if dice[0] == COIN_SIDES else f"Roll a d{dice[0]}."
    if labels[0][0].isdigit():
        die_counts = [(sides, len(list(run))) for sides, run in groupby(dice)]
        names = [f"{count} {format_die_name(sides)}{'s' * (count > 1)}" for sides, count in die_counts]
        return f"Throw {', then '.join(names)}, and keep them in order."
    if len(set(dice)) == 1:
        return f"Throw {len(dice)} d{dice[0]}s: {join_words(labels)}."
    return f"Throw {join_words([f'the {name}' for name in map(format_die_name, dice, labels)])}."


def _describe_number(step: Step) -> str:
    """Return the sentence that says how the carry and the faces of `step` form a number."""
    coin_values = " Heads is 1 and tails is 2." if COIN_SIDES in step.dice else ""
    if len(step.dice) == 1 and step.carries == 1:
        return "That is your number." + coin_values
    formula = format_number_formula(step, "carry", [label or "roll" for label in step.labels])
    return f"Your number is {formula}.{coin_values}"


def _describe_final_step(verified: VerifiedPlan, step: Step) -> list[Instruction]:
    """Return the instructions from the number to the result, for a `step` with contiguous outcome ranges."""
    if verified.count == 1 and not verified.target.face_range:
        return [_create_lookup("Look your number up.", _generate_lookup_rows(step.branches, verified.target))]
    group = step.branches[0].group
    division = [Instruction(f"Divide your number by {group} and round up.")] if group > 1 else []
    if conversion := _describe_case_conversion(verified):
        return division + conversion
    return [
        Instruction(f"{division[0].text} That is the result." if division else "Your number is the result.")
    ]


def _describe_case_conversion(verified: VerifiedPlan) -> list[Instruction]:
    """Return the instructions from a uniform 1-based number to the results; none if it is the result."""
    target, faces = verified.target, verified.target.face_range
    instructions, subject = [], "your number"
    if verified.count > 1:
        subject = "each of them"
        instructions.append(
            Instruction(
                f"Take 1 off your number, and divide by {target.denominator}. The remainder plus 1 is the last of "
                f"{verified.count} numbers. Divide the quotient in the same way for the one before, and so on."
            )
        )
    if faces is None:
        instructions.append(
            _create_lookup(f"Look {subject} up.", _generate_lookup_rows(target.build_case_branches(), target))
        )
    elif (faces.start, faces.step) != (1, 1):
        offset = faces.start - faces.step
        operations = [f"multiply by {faces.step}"] * (faces.step != 1)
        operations += [f"add {offset}" if offset > 0 else f"subtract {-offset}"] * (offset != 0)
        instructions.append(Instruction(f"For the result, take {subject} and {', then '.join(operations)}."))
    return instructions


def _create_lookup(text: str, rows: Iterable[list[str]]) -> Instruction:
    lookup = list(islice(rows, MAX_LOOKUP_ROWS + 1))
    if len(lookup) > MAX_LOOKUP_ROWS:
        return Instruction(f"The table is too long to print. {_ROLLS_HINT}")
    return Instruction(text, lookup=lookup)


def _generate_lookup_rows(branches: Iterable[Branch], target: PlanTarget) -> Iterator[list[str]]:
    """Yield (numbers, result) for each outcome of the `branches` that end the plan."""
    for start, _, width, group, goto, first in branches:
        for value in range(width if goto is None else 0):
            numbers = _format_numbers(start + value * group, start + (value + 1) * group)
            yield [numbers, format_result(target.get_outcome(first + value))]


def _format_numbers(start: int, stop: int) -> str:
    return f"{start + 1}-{stop}" if stop > start + 1 else str(stop)


def _describe_factor_plan(verified: VerifiedPlan) -> Procedure:
    plan, place_values = verified.plan, compute_place_values(verified.plan)
    die_count = sum(len(step.dice) for step in plan)
    instructions = []
    for index, step in enumerate(plan[:-1]):
        if step.dice:
            instructions.append(_describe_base_table(step, place_values[index]))
            continue
        first_index = step.branches[-1].goto or 0
        labels = [rerolled.labels[0] for rerolled in plan[first_index:index] if rerolled.dice]
        names = join_words(labels) if len(labels) < 9 else f"{labels[0]} to {labels[-1]}"
        exception = " Leave the others." if len(labels) < die_count else ""
        subject = f"{names} together count" if len(labels) > 1 else f"{names or 'it'} counts"
        reroll = f"go back to step {first_index + 1} and roll {'them' if len(labels) > 1 else 'it'} again"
        instructions.append(
            Instruction(f"If {subject} {step.branches[0].stop * place_values[index]}, {reroll}.{exception}")
        )
    addition = "Add up what they count for, and add 1." if die_count > 1 else "Add 1 to what it counts for."
    if verified.count == 1 and verified.target.face_range == range(1, verified.target.outcome_count + 1):
        instructions.append(Instruction(f"{addition} That is the result."))
    else:
        instructions += [
            Instruction(f"{addition} That is your number."),
            *_describe_final_step(verified, plan[-1]),
        ]
    notes = (
        ["You may throw all the dice together, and then read them in this order."] if die_count > 1 else []
    )
    return Procedure(instructions, notes)


def _describe_base_table(step: Step, place_value: int) -> Instruction:
    (sides,), (label,), accepted = step.dice, step.labels, step.branches[0]
    text = f"{'Flip' if sides == COIN_SIDES else 'Roll'} the {format_die_name(sides, label)}."
    if sides == COIN_SIDES:
        return Instruction(f"{text} Heads counts 0, and tails counts {place_value}.")
    if grid := build_base_grid(step, place_value):
        return Instruction(
            text + (f" On {REROLL_MARK}, roll it again." if accepted.stop < sides else ""), grid
        )
    text += f" Roll it again on more than {accepted.stop}." if accepted.stop < sides else ""
    digit = f"(face / {accepted.group}, rounded up)" if accepted.group > 1 else "face"
    return Instruction(f"{text} It counts ({digit} - 1) x {place_value}.")


def _describe_fewest_plan(verified: VerifiedPlan) -> Procedure:
    plan, target = verified.plan, verified.batch_target
    conversion = _describe_case_conversion(verified) if target.is_uniform else []
    instructions: list[Instruction] = []
    row_count, unlisted_probability = 0, 1.0
    for step in plan:
        if row_count >= _MAX_FEWEST_ROWS or (
            unlisted_probability <= _MIN_LISTED_PROBABILITY and len(plan) > 8
        ):
            break
        if target.is_uniform:
            rows = [
                _describe_final_branch(branch, bool(conversion))
                for branch in step.branches
                if branch.goto is None
            ]
        else:
            rows = list(islice(_generate_lookup_rows(step.branches, target), MAX_LOOKUP_ROWS + 1))
        rows += [_describe_carry_branch(branch) for branch in step.branches if branch.goto is not None]
        instructions.append(_create_lookup(f"{_describe_throw(step)} {_describe_number(step)}", rows))
        row_count += len(rows) + 1
        unlisted_probability = sum(
            visits * ((branch.stop - branch.start) / listed_step.modulus)
            for listed_step, visits in zip(plan, verified.statistics.expected_visits[: len(instructions)])
            for branch in listed_step.branches
            if (branch.goto or 0) >= len(instructions)
        )
    notes = []
    if len(instructions) < len(plan):
        frequency = (
            f"less than 1 time in {10 ** (len(str(int(1 / unlisted_probability))) - 1):,}"
            if unlisted_probability < 0.1
            else "at times"
        )
        fallback = (
            "If you are sent to one, start again: that is still exactly fair."
            if target.is_uniform
            else _ROLLS_HINT
        )
        notes.append(f"A step past {len(instructions)} is needed {frequency}. {fallback}")
    conversion[:1] = [first._replace(text=f"Last of all: {first.text}") for first in conversion[:1]]
    return Procedure(instructions + conversion, notes)


def _describe_final_branch(branch: Branch, has_conversion: bool) -> list[str]:
    """Return the lookup row of a `branch` that ends the plan for a uniform target."""
    width = branch.width
    if branch.stop == width:
        reduction = ""
    elif branch.group > 1:
        reduction = f"divide by {branch.group} and round up; "
    else:
        reduction = f"take off {width}{'' if branch.stop == 2 * width else 's'} to leave 1 to {width}; "
    return [
        _format_numbers(0, branch.stop),
        reduction + ('go to "Last of all"' if has_conversion else "that is the result"),
    ]


def _describe_carry_branch(branch: Branch) -> list[str]:
    """Return the lookup row of a `branch` that leads to another step."""
    if branch.stop - branch.start > branch.width > 1:
        action = f"carry the remainder of (number - {branch.start + 1}) / {branch.width}"
    else:
        action = f"carry (number - {branch.start + 1})" if branch.width > 1 else "go"
    return [
        _format_numbers(branch.start, branch.stop),
        f"{action} to step {branch.goto + 1}" if branch.goto else "start again",
    ]
