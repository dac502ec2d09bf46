"""Phrases and figures that the instructions and the worked example share."""

from collections.abc import Sequence
from math import prod

from ...core.distribution.weights import Outcome
from ...plans.labels import COIN_SIDES
from ...plans.plan import Plan, Step
from ..escaping import escape_for_terminal


def format_result(outcome: Outcome) -> str:
    return (
        ", ".join(map(format_result, outcome))
        if isinstance(outcome, tuple)
        else escape_for_terminal(str(outcome))
    )


def format_face(sides: int, face: int) -> str:
    return "HT"[face - 1] if sides == COIN_SIDES else str(face)


def join_words(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def format_number_formula(step: Step, carry: object, faces: Sequence[object]) -> str:
    """Return the formula for the 1-based number of `step`. `carry` and `faces` are names or values."""
    terms = [f"{carry} x {prod(step.dice)}"] if step.carries > 1 else []
    terms += [f"({face} - 1) x {prod(step.dice[index:])}" for index, face in enumerate(faces[:-1], 1)]
    return " + ".join([*terms, str(faces[-1])])


def compute_place_values(plan: Plan) -> list[int]:
    """Return the place value of each step's digit in the final number of a `plan` by the factor method.

    A step with no dice rerolls the highest number of a subtree, whose radix is one less than its product.
    """
    place_values, place_value = [1] * len(plan), 1
    open_subtrees: list[tuple[int | None, int]] = []  # (first step index, place value of the digit before it)
    for index in reversed(range(len(plan) - 1)):
        step, place_values[index] = plan[index], place_value
        if step.dice:
            place_value *= step.branches[0].width
        else:
            open_subtrees.append((step.branches[-1].goto, place_value * step.branches[0].width))
        while open_subtrees and open_subtrees[-1][0] == index:
            place_value = open_subtrees.pop()[1]
    return place_values
