"""The fewest method: after each roll, every outcome takes all the cases that its probability allows.

With one kind of die this is the Knuth-Yao tree, which is optimal. The probability that each outcome still
lacks depends only on the number of cases modulo the target's denominator, so that remainder identifies a step.
"""

from collections.abc import Iterable
from fractions import Fraction
from heapq import heappop, heappush
from itertools import repeat
from math import lcm, prod

from .. import limits
from ..core.budget import get_current_budget
from .die_selection import DiePolicy, optimize_policy, search_die_sequence, truncate_die_sequence
from .labels import assign_labels
from .plan import Branch, Plan, Step
from .table_method import build_rejection_step, find_uniform_throw
from .target import PlanTarget


def build_fewest_plan(target: PlanTarget, dice: tuple[int, ...]) -> tuple[Plan, str]:
    """Return the plan for `target` from `dice`, and the name of the model in which it is the best."""
    if len(dice) == 1:
        if _find_remainder_cycle(target, 1, dice[0]):
            return _build_cyclic_plan(target, dice[0]), "Knuth-Yao"
        return _build_truncated_plan(
            target, truncate_die_sequence(target, repeat(dice[0])).dice, dice
        ), "Knuth-Yao"
    if target.denominator <= limits.MAX_OPTIMIZED_DENOMINATOR:
        plan = _build_cyclic_plan(target, optimize_policy(target, dice))
        return plan, "splitting" if target.is_uniform else "one pool"
    return _build_truncated_plan(target, search_die_sequence(target, dice).dice, dice), "search"


def compute_lower_bound(target: PlanTarget, dice: tuple[int, ...]) -> Fraction:
    """Return a lower bound on the expected rolls of `dice` in any fair procedure for `target`.

    The expected rolls are the sum, over j, of the probability of being undecided after j rolls. By then each
    outcome has an integer number of (first die) x (lcm of the dice)^(j-1) cases, and no more than its share.
    Nothing is decided while every single sequence of rolls is more probable than every outcome.
    """
    common_multiple, max_weight = lcm(*dice), max(run.weight for run in target.runs)
    bounds = []
    for first_sides in dice:
        roll_count, case_count, max_sequence_count = 1, first_sides, first_sides
        while max_sequence_count * max_weight < target.denominator:
            roll_count += 1
            case_count, max_sequence_count = case_count * common_multiple, max_sequence_count * dice[-1]
        bounds.append(roll_count + _sum_undecided_probabilities(target, case_count, common_multiple))
    return min(bounds)


def _sum_undecided_probabilities(target: PlanTarget, case_count: int, sides: int) -> Fraction:
    """Return the sum, over j, of the probability of being undecided with `case_count` x `sides`^j cases.

    If the cycle of remainders is too long, the series is truncated, which keeps it a lower bound.
    """

    def sum_series(remainders: list[int]) -> Fraction:
        numerator = 0
        for remainder in remainders:
            numerator = (numerator + target.count_undecided_cases(remainder)) * sides
        return Fraction(numerator, sides ** len(remainders))

    get_current_budget().check()
    if remainder_cycle := _find_remainder_cycle(target, case_count, sides):
        prefix, period = remainder_cycle
        periodic_sum = sum_series(period) / (1 - Fraction(1, sides ** len(period)))
        return (sum_series(prefix) + periodic_sum * Fraction(1, sides ** len(prefix))) / case_count
    case_counts = [case_count]
    while case_counts[-1] < target.outcome_count * limits.INVERSE_TRUNCATION_PROBABILITY:
        case_counts.append(case_counts[-1] * sides)
    return sum_series(case_counts) / case_count


def _find_remainder_cycle(
    target: PlanTarget, case_count: int, sides: int
) -> tuple[list[int], list[int]] | None:
    """Return the prefix and the period of the remainders of `case_count` x `sides`^j; None if too long."""
    indices: dict[int, int] = {}
    max_length = min(limits.MAX_CYCLE_STEPS, limits.MAX_CYCLE_BRANCHES // len(target.runs))
    while (case_count := case_count % target.denominator) not in indices:
        if len(indices) > max_length:
            return None
        indices[case_count] = len(indices)
        case_count *= sides
    remainders = list(indices)
    return remainders[: indices[case_count]], remainders[indices[case_count] :]


def _build_cyclic_plan(target: PlanTarget, policy: DiePolicy | int) -> Plan:
    """Return the plan with a step for each remainder that `policy` reaches. An int is the only die to roll.

    The most probable steps come first, so that the start of a long plan is the part worth printing.
    """
    steps: dict[int, Step] = {}  # keyed by remainder; until the end, each `goto` is a remainder too
    queue = [(1, 1)]  # (the number of cases on the path to a remainder, the remainder)
    while queue:
        path_case_count, remainder = heappop(queue)
        if remainder in steps:
            continue
        get_current_budget().check()
        throw, pools, decided_branches = list[int](), [remainder], list[Branch]()
        while not decided_branches and len(pools) == 1:
            throw.append(policy if isinstance(policy, int) else policy.die_sides[pools[0]])
            decided_branches = _build_decided_branches(target, pools[0], throw[-1])
            next_remainder = pools[0] * throw[-1] % target.denominator
            pools = [next_remainder] if isinstance(policy, int) else policy.split_remainder(next_remainder)
        steps[remainder] = _build_step(
            target, remainder, throw, decided_branches, [(pool, pool) for pool in pools if pool]
        )
        for pool in filter(None, pools):
            heappush(queue, (path_case_count * prod(throw), pool))
    step_indices: dict[int | None, int] = {remainder: index for index, remainder in enumerate(steps)}
    return tuple(
        step._replace(
            branches=tuple(
                branch._replace(goto=step_indices[branch.goto]) if branch.goto else branch
                for branch in step.branches
            )
        )
        for step in steps.values()
    )


def _build_truncated_plan(target: PlanTarget, die_sequence: Iterable[int], dice: tuple[int, ...]) -> Plan:
    """Return the plan that rolls `die_sequence`, and then decides what is left by rejection with `dice`."""
    steps: list[Step] = []
    throw, step_remainder, remainder = list[int](), 1, 1
    for sides in die_sequence:
        get_current_budget().check()
        throw.append(sides)
        decided_branches = _build_decided_branches(target, remainder, sides)
        remainder = remainder * sides % target.denominator
        if decided_branches:
            successors = [(remainder, len(steps) + 1)] if remainder else []
            steps.append(_build_step(target, step_remainder, throw, decided_branches, successors))
            throw, step_remainder = [], remainder
    if step_remainder:
        steps.append(
            build_rejection_step(
                target, find_uniform_throw(target.denominator, dice), step_remainder, len(steps)
            )
        )
    return tuple(steps)


def _build_decided_branches(target: PlanTarget, remainder: int, sides: int) -> list[Branch]:
    """Return the branches that end the plan when the undecided cases of `remainder` roll a die of `sides`."""
    branches, start = [], 0
    for first_index, size, weight in target.runs:
        if multiplicity := weight * remainder % target.denominator * sides // target.denominator:
            # The player reads a uniform target's result as a remainder, and any other from a row of a table.
            group = 1 if target.is_uniform else multiplicity
            branches.append(Branch(start, start + size * multiplicity, size, group, first=first_index))
            start += size * multiplicity
    return branches


def _build_step(
    target: PlanTarget,
    remainder: int,
    throw: list[int],
    decided_branches: list[Branch],
    successors: list[tuple[int, int]],
) -> Step:
    """Return the step for `remainder`. `successors` divide its undecided numbers, as (remainder, goto)."""
    branches = list(decided_branches)
    for next_remainder, goto in successors:
        start, width = branches[-1].stop if branches else 0, target.count_undecided_cases(next_remainder)
        branches.append(Branch(start, start + width, width, goto=goto))
    return Step(target.count_undecided_cases(remainder), tuple(throw), tuple(branches), assign_labels(throw))
