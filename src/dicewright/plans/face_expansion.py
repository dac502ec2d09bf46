"""The expansion of a plan into a state machine with one state for each die and each prefix of its number."""

from collections.abc import Callable

from .. import limits
from .plan import Plan, Step

type _Transition = dict[str, object]  # {"result": outcome} or {"goto": state index}


def expand_faces(
    plan: Plan, outcome_count: int, get_outcome: Callable[[int], object]
) -> list[dict[str, object]] | None:
    """Return `[{"die": sides, "faces": [transition, ...]}, ...]`, starting at 0; None if it exceeds the limits.

    `plan` has `outcome_count` results, and `get_outcome` maps an index to one of them.
    """
    first_states, state_count, face_count = [], 0, 0
    for step in plan:
        first_states.append(state_count)
        prefix_count = step.carries
        for sides in step.dice:
            state_count, prefix_count = state_count + prefix_count, prefix_count * sides
            face_count += prefix_count
    if state_count > limits.MAX_EXPANDED_STEPS or face_count > limits.MAX_EXPANDED_FACES:
        return None

    gotos: list[_Transition] = [{"goto": index} for index in range(state_count)]
    results: list[_Transition] = [{"result": get_outcome(index)} for index in range(outcome_count)]
    # The transition for each carry into each step. A step with no dice is resolved at once: it refers only
    # to steps that have dice or come later.
    entries = [gotos[first : first + step.carries] for first, step in zip(first_states, plan)]
    for index in reversed(range(len(plan))):
        if not plan[index].dice:
            entries[index] = _expand_branches(plan[index], entries, results)

    states: list[dict[str, object]] = []
    for step in plan:
        prefix_count = step.carries
        for rolled_count, sides in enumerate(step.dice, 1):
            next_state = len(states) + prefix_count
            prefix_count *= sides
            transitions = (
                gotos[next_state : next_state + prefix_count]
                if rolled_count < len(step.dice)
                else _expand_branches(step, entries, results)
            )
            states += [
                {"die": sides, "faces": transitions[start : start + sides]}
                for start in range(0, prefix_count, sides)
            ]
    return states


def _expand_branches(
    step: Step, entries: list[list[_Transition]], results: list[_Transition]
) -> list[_Transition]:
    """Return the transition for each number of `step`: `Step.select_branch`, for a whole range at a time."""
    transitions: list[_Transition] = []
    for quotient in range(step.number_count // step.modulus):
        for start, stop, width, group, goto, first in step.branches:
            offset = first + quotient * width
            values = (results if goto is None else entries[goto])[offset : offset + width]
            transitions += [value for value in values for _ in range(group)] * (
                (stop - start) // (width * group)
            )
    return transitions
