"""The representation of every plan: steps of integer arithmetic on ranges. All numbers here are 0-based."""

from bisect import bisect_right
from math import prod
from operator import attrgetter
from typing import NamedTuple


class Branch(NamedTuple):
    """The transition for the numbers in `range(start, stop)`.

    A number maps to the value `(number - start) // group % width`. The value is the carry into step `goto`.
    If `goto` is None, the plan ends with the target's outcome at index `first + value`.
    """

    start: int
    stop: int
    width: int = 1
    group: int = 1
    goto: int | None = None
    first: int = 0


class Step(NamedTuple):
    """One throw of `dice`. The carry (one of `carries` values) and the faces are the digits of one number.

    The `branches` cover the numbers below `modulus`. A larger number selects a branch by its remainder, and
    its quotient becomes the leading digit of the value, so that a reroll preserves earlier dice. `labels`
    distinguish the dice.
    """

    carries: int
    dice: tuple[int, ...]
    branches: tuple[Branch, ...]
    labels: tuple[str, ...] = ()

    @property
    def number_count(self) -> int:
        return self.carries * prod(self.dice)

    @property
    def modulus(self) -> int:
        return self.branches[-1].stop

    def select_branch(self, number: int) -> tuple[Branch, int]:
        """Return the branch that `number` takes, and the resulting carry or outcome index."""
        quotient, remainder = divmod(number, self.modulus)
        branch = self.branches[bisect_right(self.branches, remainder, key=attrgetter("stop"))]
        value = (remainder - branch.start) // branch.group % branch.width
        return branch, branch.first + quotient * branch.width + value


type Plan = tuple[Step, ...]  # execution starts at step 0, with a carry of 0


def repeat_plan(plan: Plan, sides: int, count: int) -> Plan:
    """Return `count` runs of `plan`, a plan for a die of `sides`, with the results as digits of one number."""
    steps = []
    for repetition in range(count):
        offset = repetition * len(plan)
        next_offset = offset + len(plan) if repetition + 1 < count else None
        for step in plan:
            branches = tuple(
                branch._replace(goto=next_offset if branch.goto is None else offset + branch.goto)
                for branch in step.branches
            )
            steps.append(step._replace(carries=step.carries * sides**repetition, branches=branches))
    return tuple(steps)
