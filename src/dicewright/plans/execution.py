"""The execution of a plan on real rolls."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..core.distribution.weights import Outcome
from ..core.errors import DiceError, truncate_text
from ..inputs.text import coerce_text, find_list_items
from .labels import COIN_SIDES, format_die_name
from .plan import Branch, Plan
from .target import PlanTarget

type Rolls = str | int | Iterable[int | str]

# What real dice print on their highest face, and the sides of a coin.
_FACE_ALIASES = {
    10: {"0": 10},
    100: {"00": 100, "000": 100},
    COIN_SIDES: {"h": 1, "heads": 1, "t": 2, "tails": 2},
}


class ExecutedStep(NamedTuple):
    """The `carry` and the `faces` formed `number`, which `branch` mapped to `value`."""

    step_index: int
    carry: int
    faces: tuple[int, ...]
    number: int
    branch: Branch
    value: int


class NextDie(NamedTuple):
    sides: int
    label: str  # a colour, or an ordinal such as "2nd"; empty if there is only one die

    def __str__(self) -> str:
        return format_die_name(self.sides, self.label)


class ExecutionState(NamedTuple):
    """The state of a plan after `rolls`: the `next` die or, if that is None, the `result`."""

    result: Outcome
    next: NextDie | None
    rolls: tuple[int, ...]
    trace: tuple[ExecutedStep, ...]
    unused_count: int = 0  # rolls given after the result was decided


def replay_rolls(plan: Plan, target: PlanTarget, rolls: Rolls) -> ExecutionState:
    """Parse `rolls`, and execute `plan` until they run out or it ends."""
    text = coerce_text(rolls)
    tokens = find_list_items(text)

    def parse_next_face(die: NextDie) -> int | None:
        if (token := next(tokens, None)) is None:
            return None
        face_text = token[0].lower()
        face = int(face_text) if face_text.isdecimal() and len(face_text) < 10 else 0
        face = _FACE_ALIASES.get(die.sides, {}).get(face_text, face)
        if not 1 <= face <= die.sides:
            valid_faces = "H or T (1 or 2)" if die.sides == COIN_SIDES else f"1 to {die.sides}"
            raise DiceError(f'The {die} shows {valid_faces}, not "{truncate_text(token[0])}".').set_location(
                text, *token.span()
            )
        return face

    return execute_plan(plan, target, parse_next_face)._replace(unused_count=sum(1 for _ in tokens))


def execute_plan(plan: Plan, target: PlanTarget, roll_die: Callable[[NextDie], int | None]) -> ExecutionState:
    """Execute `plan` until it ends or `roll_die` returns None in place of a face."""
    rolls: list[int] = []
    trace: list[ExecutedStep] = []
    step_index = carry = 0
    while True:
        step, number, previous_roll_count = plan[step_index], carry, len(rolls)
        for die in map(NextDie, step.dice, step.labels):
            if (face := roll_die(die)) is None:
                return ExecutionState(None, die, tuple(rolls), tuple(trace))
            rolls.append(face)
            number = number * die.sides + face - 1
        branch, value = step.select_branch(number)
        trace.append(
            ExecutedStep(step_index, carry, tuple(rolls[previous_roll_count:]), number, branch, value)
        )
        if branch.goto is None:
            return ExecutionState(target.get_outcome(value), None, tuple(rolls), tuple(trace))
        step_index, carry = branch.goto, value
