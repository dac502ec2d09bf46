"""The explanation of an execution, for a plan's worked example and for a player's own rolls."""

from random import Random

from ...plans.execution import ExecutedStep, ExecutionState, execute_plan
from ...plans.labels import COIN_SIDES, format_die_name
from ...plans.make import VerifiedPlan
from ...plans.plan import Step
from .grids import build_contribution_grid, build_result_grid
from .phrases import compute_place_values, format_face, format_number_formula, format_result, join_words

_SAMPLE_COUNT = 40


def sample_example(verified: VerifiedPlan) -> ExecutionState:
    """Return a short, deterministic execution of the plan, with one reroll if a sample has any."""
    random = Random(0)
    executions = [
        execute_plan(verified.plan, verified.batch_target, lambda die: random.randint(1, die.sides))
        for _ in range(_SAMPLE_COUNT)
    ]
    return min(
        executions, key=lambda state: (len(state.rolls) == verified.statistics.min_rolls, len(state.rolls))
    )


def explain_execution(verified: VerifiedPlan, state: ExecutionState) -> str:
    """Return how each step used the rolls of `state`."""
    if single_plan := verified.repeated_plan:
        sentences, rolls = [], state.rolls
        while rolls and (single_state := single_plan.follow(rolls)).trace:
            conclusion = "" if single_state.next else f" That gives {format_result(single_state.result)}."
            sentences.append(explain_execution(single_plan, single_state) + conclusion)
            rolls = rolls[len(single_state.rolls) :]
    elif verified.method == "factor":
        sentences = _explain_factor_steps(verified, state)
    else:
        has_grid = bool(state.rolls and build_result_grid(verified))
        sentences = [_explain_throw(verified, executed, has_grid) for executed in state.trace]
    return " ".join(sentence[0].upper() + sentence[1:] for sentence in sentences)


def describe_state(verified: VerifiedPlan, state: ExecutionState) -> str:
    """Return the sentence that gives the result of `state`, or else its next die."""
    if die := state.next:
        return f"Next, {'flip' if die.sides == COIN_SIDES else 'roll'} {'the' if die.label else 'a'} {die}."
    return f"The {'results are' if verified.count > 1 else 'result is'} {format_result(state.result)}."


def _describe_faces(step: Step, executed: ExecutedStep) -> str:
    faces = list(map(format_face, step.dice, executed.faces))
    if len(faces) == 1:
        return f"{step.labels[0] or f'the {format_die_name(step.dice[0])}'} shows {faces[0]}"
    if step.labels[0][0].isdigit():
        return f"the throw is {' '.join(faces)}"
    return join_words([f"{label} shows {face}" for label, face in zip(step.labels, faces)])


def _explain_throw(verified: VerifiedPlan, executed: ExecutedStep, has_grid: bool) -> str:
    """Return the sentence for one step of a table or fewest plan. With `has_grid` it shows no arithmetic."""
    step, branch, number = verified.plan[executed.step_index], executed.branch, executed.number
    sentence = _describe_faces(step, executed)
    if not has_grid and (len(step.dice) > 1 or step.carries > 1):
        formula = format_number_formula(step, executed.carry, executed.faces)
        if verified.method == "table" and (grid := build_contribution_grid(step)):
            formula = " + ".join(row[face] for row, face in zip(grid[1:], executed.faces))
        sentence += f", so the number is {formula} = {number + 1}"
    if branch.goto is None:
        has_lookup = not verified.target.face_range and verified.count == 1 and verified.method != "fewest"
        if not has_grid and not has_lookup and verified.batch_target.is_uniform and executed.value != number:
            reduction = (
                f"/ {branch.group}, rounded up,"
                if branch.group > 1
                else f"- {number // branch.width} x {branch.width}"
            )
            sentence += f", and {number + 1} {reduction} is {executed.value + 1}"
        return f"{sentence}."
    if branch.goto == 0:
        return f"{sentence}: {'start' if verified.method == 'fewest' else 'throw'} again."
    return f"{sentence}: {f'carry {executed.value}' if branch.width > 1 else 'go'} to step {branch.goto + 1}."


def _explain_factor_steps(verified: VerifiedPlan, state: ExecutionState) -> list[str]:
    place_values = compute_place_values(verified.plan)
    contributions: dict[int, int] = {}  # keyed by step index, so that a reroll overwrites
    sentences = []
    for executed in state.trace:
        index, branch = executed.step_index, executed.branch
        step = verified.plan[index]
        if branch.goto is None:
            if contributions:
                sentences.append(
                    f"{' + '.join(map(str, contributions.values()))} + 1 = {executed.number + 1}."
                )
        elif not step.dice:
            if branch.goto <= index:
                sentences.append(f"That makes {branch.start * place_values[index]}, which is rolled again.")
        elif branch.goto == index:
            sentences.append(f"{_describe_faces(step, executed)}: roll it again.")
        else:
            contributions[index] = executed.value % branch.width * place_values[index]
            sentences.append(f"{_describe_faces(step, executed)}, which counts {contributions[index]}.")
    return sentences
