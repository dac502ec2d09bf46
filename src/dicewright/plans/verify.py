"""The exact solution of a plan from its steps alone, independent of the code that builds plans.

If a step's carry is uniform, so is its number, and a branch that maps its numbers evenly passes on a uniform
carry. So a plan with a valid structure is a Markov chain with one state for each step, however large its
numbers are.
"""

from collections import defaultdict
from fractions import Fraction
from heapq import heappop, heappush
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from ..core.budget import get_current_budget
from ..core.errors import DiceError
from ..core.ops.validation import convert_to_fraction
from .plan import Plan
from .target import PlanTarget

type _Transitions = list[dict[int, fmpq]]  # for each step, the probability of each adjacent step


class UnfairPlanError(DiceError):
    """A plan that is malformed, may not terminate, or has a distribution other than its target's."""


class PlanStatistics(NamedTuple):
    probabilities: list[tuple[range, Fraction]]  # runs of outcome indices, and the probability of each index
    expected_rolls: Fraction
    min_rolls: int  # the fewest with which the plan can finish
    min_rolls_probability: Fraction
    expected_visits: list[float]  # for each step


def verify_plan(plan: Plan, target: PlanTarget) -> PlanStatistics:
    """Return the statistics of `plan`. Raise UnfairPlanError unless its distribution is exactly `target`."""
    statistics = solve_plan(plan)
    expected_probabilities = [
        (range(first_index, first_index + size), Fraction(weight, target.denominator))
        for first_index, size, weight in target.runs
    ]
    if statistics.probabilities != expected_probabilities:
        raise UnfairPlanError(f"The plan does not give the odds of {target.name}.")
    return statistics


def solve_plan(plan: Plan) -> PlanStatistics:
    _validate_structure(plan)
    transitions: _Transitions = [defaultdict(fmpq) for _ in plan]
    for step, successors in zip(plan, transitions):
        for branch in step.branches:
            if branch.goto is not None:
                successors[branch.goto] += fmpq(branch.stop - branch.start, step.modulus)
    visits = _compute_expected_visits(transitions)
    expected_rolls = sum((visit_count * len(step.dice) for step, visit_count in zip(plan, visits)), fmpq())
    return PlanStatistics(
        _compute_probabilities(plan, visits),
        convert_to_fraction(expected_rolls),
        *_find_min_rolls(plan, transitions),
        list(map(float, visits)),
    )


def _validate_structure(plan: Plan) -> None:
    """Raise UnfairPlanError unless every step covers each number once and passes on a uniform carry."""
    if plan[0].carries != 1:
        raise UnfairPlanError(f"Step 0 must have 1 carry value, not {plan[0].carries}.")
    for index, step in enumerate(plan):
        quotient_count, excess = divmod(step.number_count, step.modulus)
        expected_start = 0
        for start, stop, width, group, goto, first in step.branches:
            if excess or start != expected_start or stop <= start:
                raise UnfairPlanError(f"Step {index} does not cover each number once.")
            if (stop - start) % (width * group):
                raise UnfairPlanError(f"Step {index} maps its numbers to values unevenly.")
            if goto is not None and (
                first or not 0 <= goto < len(plan) or plan[goto].carries != quotient_count * width
            ):
                raise UnfairPlanError(f"Step {index} passes on a carry that does not fit step {goto}.")
            expected_start = stop


def _compute_expected_visits(transitions: _Transitions) -> list[fmpq]:
    """Return the expected number of visits to each step, by state elimination.

    Eliminating from the last step to the first keeps the long, narrow chains of real plans sparse.
    """
    predecessors: _Transitions = [defaultdict(fmpq) for _ in transitions]
    successors = list(map(set, transitions))
    for source, probabilities in enumerate(transitions):
        for destination, probability in probabilities.items():
            predecessors[destination][source] = probability
    exit_probabilities = [fmpq()] * len(transitions)
    for index in reversed(range(len(transitions))):
        get_current_budget().check()
        exit_probabilities[index] = 1 - predecessors[index].pop(index, fmpq())
        if not exit_probabilities[index]:
            raise UnfairPlanError(f"The plan never ends once it reaches step {index}.")
        for destination in successors[index]:
            if destination < index:
                conditional_probability = predecessors[destination].pop(index) / exit_probabilities[index]
                for source, probability in predecessors[index].items():
                    predecessors[destination][source] += probability * conditional_probability
                    successors[source].add(destination)
    visits = [1 / exit_probabilities[0]]
    for sources, exit_probability in zip(predecessors[1:], exit_probabilities[1:]):
        inflow = sum((visits[source] * probability for source, probability in sources.items()), fmpq())
        visits.append(inflow / exit_probability)
    return visits


def _compute_probabilities(plan: Plan, visits: list[fmpq]) -> list[tuple[range, Fraction]]:
    """Return each run of equally probable outcome indices, with the probability of one index."""
    differences: dict[int, fmpq] = defaultdict(fmpq)  # an index's probability less that of the one before
    for step, visit_count in zip(plan, visits):
        get_current_budget().check()
        quotient_count, number_probability = (
            step.number_count // step.modulus,
            visit_count / step.number_count,
        )
        for start, stop, width, _, goto, first in step.branches:
            if goto is None:
                probability = number_probability * ((stop - start) // width)
                differences[first] += probability
                differences[first + quotient_count * width] -= probability
    runs, probability = [], fmpq()
    for start, stop in pairwise(sorted(index for index, difference in differences.items() if difference)):
        probability += differences[start]
        runs.append((range(start, stop), convert_to_fraction(probability)))
    return runs


def _find_min_rolls(plan: Plan, transitions: _Transitions) -> tuple[int, Fraction]:
    """Return the fewest rolls that can finish `plan`, and the probability that they do."""
    # A shortest execution reaches each of its steps by a shortest path, so this is Dijkstra's algorithm.
    roll_counts, probabilities = {0: len(plan[0].dice)}, defaultdict(fmpq, {0: fmpq(1)})
    queue, roll_count, finish_probability = [(roll_counts[0], 0)], 0, fmpq()
    while queue and not (finish_probability and queue[0][0] > roll_count):
        roll_count, index = heappop(queue)
        probability = probabilities.pop(index, fmpq())
        finish_probability += probability * (1 - sum(transitions[index].values(), fmpq()))
        for destination, transition_probability in transitions[index].items() if probability else ():
            next_count = roll_count + len(plan[destination].dice)
            if roll_counts.setdefault(destination, next_count) == next_count:
                probabilities[destination] += probability * transition_probability
                heappush(queue, (next_count, destination))
    return roll_count, convert_to_fraction(finish_probability)
