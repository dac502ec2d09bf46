"""Selection of the next die for the fewest method, when there are several kinds of dice."""

from collections.abc import Iterable
from heapq import nsmallest
from itertools import cycle
from operator import sub
from typing import NamedTuple

from .. import limits
from ..core.budget import get_current_budget
from .table_method import find_best_throw
from .target import PlanTarget

# Costs are fixed-point integers, since floats cannot distinguish choices that differ a dozen rolls later.
_COST_SCALE = 1 << 128
_TIE_TOLERANCE = 1 << 24
_MAX_BEAM_WIDTH = 60


class DiePolicy(NamedTuple):
    """For each remainder: the size of a pool of cases to split off or, where that is 0, the die to roll."""

    die_sides: list[int]
    split_sizes: list[int]

    def split_remainder(self, remainder: int) -> list[int]:
        """Return the remainders, in descending order, into which the policy splits `remainder`."""
        pools, stack = [], [remainder]
        while stack:
            if split_size := self.split_sizes[pool := stack.pop()]:
                stack += split_size, pool - split_size
            else:
                pools.append(pool)
        return sorted(pools, reverse=True)


class DieSequence(NamedTuple):
    """Dice in the order of rolling, and the expected number of them that is rolled, in fixed point."""

    cost: int
    dice: tuple[int, ...]


def optimize_policy(target: PlanTarget, dice: tuple[int, ...]) -> DiePolicy:
    """Return the policy with the fewest expected rolls of `dice` for `target`, by policy iteration.

    Let W(r) be the remaining rolls, summed over the undecided cases out of r. Then W(0) = 0, and W(r) is the
    minimum of undecided(r) + W(rd mod denominator) / d over the dice d. The undecided cases of a uniform
    target are interchangeable, so they may also be split into pools that roll different dice: W(a) + W(r - a).
    """
    denominator = target.denominator
    step_costs = [target.count_undecided_cases(remainder) * _COST_SCALE for remainder in range(denominator)]
    policy = DiePolicy([dice[-1]] * denominator, [0] * denominator)
    costs = [0] * denominator
    has_improved = True
    while has_improved:
        _evaluate_policy(policy, step_costs, costs)
        has_improved = False
        unsplit_sizes = []  # up to half the remainder: the smallest pool of a best split is one of these
        for remainder in range(1, denominator):
            get_current_budget().check()
            roll_costs = [
                step_costs[remainder] + costs[remainder * sides % denominator] // sides for sides in dice
            ]
            if target.is_uniform and not remainder % 2 and not policy.split_sizes[remainder // 2]:
                unsplit_sizes.append(remainder // 2)
            split_costs = [costs[size] + costs[remainder - size] for size in unsplit_sizes]
            min_cost = min(roll_costs + split_costs)
            has_improved |= min_cost < costs[remainder] - _TIE_TOLERANCE
            costs[remainder] = min_cost
            # A tie goes to the simplest choice: the smallest die, and no split.
            best_dice = [sides for sides, cost in zip(dice, roll_costs) if cost <= min_cost + _TIE_TOLERANCE]
            policy.die_sides[remainder], policy.split_sizes[remainder] = (
                (best_dice[0], 0) if best_dice else (0, unsplit_sizes[split_costs.index(min_cost)])
            )
    return policy


def _evaluate_policy(policy: DiePolicy, step_costs: list[int], costs: list[int]) -> None:
    """Iterate `costs` in place until they converge to the costs of `policy`."""
    denominator, max_change = len(costs), _COST_SCALE
    while max_change > _TIE_TOLERANCE >> 12:
        get_current_budget().check()
        previous_costs = costs.copy()
        for remainder, (sides, split_size) in enumerate(zip(*policy)):
            if split_size:
                costs[remainder] = costs[split_size] + costs[remainder - split_size]
            else:
                costs[remainder] = step_costs[remainder] + costs[remainder * sides % denominator] // sides
        max_change = max(map(abs, map(sub, costs, previous_costs)))


def search_die_sequence(target: PlanTarget, dice: tuple[int, ...]) -> DieSequence:
    """Return a cheap sequence of `dice`, by beam search, for a `target` too large for `optimize_policy`.

    It costs no more than any one kind of die, or than the table method's throw.
    """
    beam_width = max(2, min(_MAX_BEAM_WIDTH, 2_000 // len(target.runs)))
    baseline_throws = [(sides,) for sides in dice] + [find_best_throw(target.denominator, dice)]
    complete_sequences = [truncate_die_sequence(target, cycle(throw)) for throw in baseline_throws]
    beam = {1: DieSequence(_COST_SCALE, ())}  # keyed by the number of cases
    while beam:
        extensions: dict[int, DieSequence] = {}
        for previous_count, (cost, prefix) in beam.items():
            get_current_budget().check()
            for sides in dice:
                case_count = previous_count * sides
                undecided_count = target.count_undecided_cases(case_count)
                sequence = DieSequence(cost + undecided_count * _COST_SCALE // case_count, (*prefix, sides))
                if undecided_count * limits.INVERSE_TRUNCATION_PROBABILITY < case_count:
                    complete_sequences.append(sequence)
                else:
                    extensions[case_count] = min(extensions.get(case_count, sequence), sequence)
        min_cost = min(complete_sequences).cost
        best_items = nsmallest(beam_width, extensions.items(), key=lambda item: (item[1].cost, -item[0]))
        beam = {case_count: sequence for case_count, sequence in best_items if sequence.cost < min_cost}
    return min(complete_sequences)


def truncate_die_sequence(target: PlanTarget, dice: Iterable[int]) -> DieSequence:
    """Return the shortest prefix of `dice` after which `target` is undecided with negligible probability."""
    cost, case_count, prefix = 0, 1, []
    for sides in dice:
        get_current_budget().check()
        undecided_count = target.count_undecided_cases(case_count)
        if undecided_count * limits.INVERSE_TRUNCATION_PROBABILITY < case_count:
            break
        cost += undecided_count * _COST_SCALE // case_count
        case_count *= sides
        prefix.append(sides)
    return DieSequence(cost, tuple(prefix))
