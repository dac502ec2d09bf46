"""Where an absorbing Markov chain ends, and after how many steps. States are indices."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import batched, chain
from math import gcd, inf, lcm
from typing import NamedTuple

from flint import fmpz_mat, fmpz_poly

from .. import limits
from .budget import get_current_budget
from .errors import LimitError, PrecisionError
from .linear_systems import STATE_COUNT_HINT, SparseRow, solve_balance

_GUARD_BITS = 32
_MAX_EXACT_TOTAL_BITS = 1 << 16
_SQUARING_COUNT = 8

type Transitions = tuple[dict[int, int], int]  # the weight of each next state, and their total
type Graph = Sequence[Transitions | None]  # None for an absorbing state


class Absorption(NamedTuple):
    """The weight that ends in each state, and the weighted sum of the step counts, both over `total`."""

    end_weights: dict[int, int]
    step_sum: int
    total: int


class Step(NamedTuple):
    """The weight that one step absorbs in each state, over `total`, and the number of transitions that it follows."""

    end_weights: dict[int, int]
    total: int
    transition_count: int


class Trajectory(NamedTuple):
    """The weight that ends in each state, and after each number of steps, both over `total`."""

    end_weights: dict[int, int]
    step_weights: dict[int, int]
    total: int


def find_strong_components(graph: Graph) -> list[list[int]]:
    """Return the strongly connected components of the transient states in topological order (Tarjan)."""
    budget = get_current_budget()
    components: list[list[int]] = []
    finished = len(graph) + 1
    low_links = [0 if transitions else finished for transitions in graph]  # 0: not visited yet
    stack: list[int] = []
    for root in range(len(graph)):
        path: list[tuple[int, int, Iterator[int]]] = []
        successor: int | None = None if low_links[root] else root
        while successor is not None or path:
            if successor is not None:
                stack.append(successor)
                low_links[successor] = len(stack)
                path.append((successor, len(stack), iter(graph[successor][0])))  # type: ignore[index]
            state, depth, successors = path[-1]
            for successor in successors:
                if not low_links[successor]:
                    break
                if low_links[successor] < low_links[state]:
                    low_links[state] = low_links[successor]
            else:
                successor = None
                path.pop()
                if low_links[state] == depth:
                    components.append(stack[depth - 1 :])
                    del stack[depth - 1 :]
                    for member in components[-1]:
                        low_links[member] = finished
                    budget.check()
                else:
                    low_links[path[-1][0]] = min(low_links[path[-1][0]], low_links[state])
    return components[::-1]


def solve_absorption(graph: Graph, components: list[list[int]], start: Transitions | None) -> Absorption:
    """Push the weight through `components` in order. It stays integral: all of it is scaled up where necessary.

    Without `start`, each transient state starts with a probability of 1.
    """
    budget = get_current_budget()
    weights, total = (dict(start[0]), start[1]) if start else ({}, 1)
    step_sum, max_total_bits = 0, inf if budget.exact else _MAX_EXACT_TOTAL_BITS
    # The reverse of a breadth-first order keeps the equations of a component sparse (Cuthill and McKee).
    for component in [sorted(component, reverse=True) for component in components]:
        rows: list[Transitions] = [graph[state] for state in component]  # type: ignore[misc]
        outflows, denominator = _solve_outflows(
            component, rows, [weights.pop(state, 0) + (0 if start else total) for state in component]
        )
        if denominator > 1:
            total, step_sum = total * denominator, step_sum * denominator
            weights = {state: weight * denominator for state, weight in weights.items()}
            budget.check_allocation(len(weights), total.bit_length())
        get_weight = weights.get
        for outflow, (successors, row_total) in zip(outflows, rows):
            step_sum += outflow * row_total
            for state, weight in successors.items():
                weights[state] = get_weight(state, 0) + outflow * weight
        for state in component:
            weights.pop(state, 0)
        if total.bit_length() > max_total_bits:
            # The result would be rounded anyway, and the cost of each later state grows with the total.
            bits = budget.bits + 2 * _GUARD_BITS
            weights = {state: (weight << bits) // total for state, weight in weights.items()}
            step_sum, total, max_total_bits = (step_sum << bits) // total, 1 << bits, 4 * bits
        budget.check()
    return Absorption(weights, step_sum, total)


def _solve_outflows(
    component: list[int], rows: list[Transitions], inflows: list[int]
) -> tuple[list[int], int]:
    """Return the weight that ever leaves each state per unit of transition weight, and the common denominator."""
    size = len(component)
    if size == 1:
        exit_weight = rows[0][1] - rows[0][0].get(component[0], 0)
        divisor = gcd(inflows[0], exit_weight)
        return [inflows[0] // divisor], exit_weight // divisor
    if size > limits.MAX_STRONG_COMPONENT_SIZE:
        raise LimitError(
            f"{size:,} states can all lead to one another, and the limit is {limits.MAX_STRONG_COMPONENT_SIZE:,}.",
            STATE_COUNT_HINT,
        )
    indices = {state: index for index, state in enumerate(component)}
    equations: list[SparseRow] = [{index: row_total} for index, (_, row_total) in enumerate(rows)]
    for index, (successors, _) in enumerate(rows):
        for state in successors.keys() & indices:
            equation = equations[indices[state]]
            equation[index] = equation.get(index, 0) - successors[state]
    return solve_balance(equations, inflows)


def compute_mean_steps(graph: Graph, components: list[list[int]], absorption: Absorption) -> Fraction:
    """Return the mean number of steps, or raise PrecisionError if weight lost to rounding could change it."""
    if missing_weight := absorption.total - sum(absorption.end_weights.values()):
        # That weight had no more steps to go than one unit of weight started in every state has in all.
        bound = solve_absorption(graph, components, None)
        lost_weight = sum(map(len, components)) * bound.total - sum(bound.end_weights.values())
        if 2 * lost_weight > bound.total or (
            2 * missing_weight * bound.step_sum * limits.INVERSE_ERROR_BOUND
            > max(absorption.step_sum, absorption.total) * bound.total
        ):
            raise PrecisionError
    return Fraction(absorption.step_sum, absorption.total)


def propagate_weights(
    get_transitions: Callable[[int], Transitions | None],
    start: Transitions,
    common_total: int | None,
    *,
    max_steps: int | None = None,
    pruning_bits: int | None = None,
) -> Iterator[Step]:
    """Advance all the weight one step at a time, until none is left or it has taken `max_steps`.

    The weights are exact if `common_total` is a multiple of the total of all transitions. With None they are in
    fixed point, rounded down, and a state of weight 0 is one that can be reached. With `pruning_bits`, a state is
    dropped once its probability is under 2^-pruning_bits, so the states may be infinitely many.
    """
    budget = get_current_budget()
    unit = common_total or 1 << budget.bits
    total = start[1] if common_total else unit << _GUARD_BITS
    min_weight = 0 if pruning_bits is None else max(1, total >> pruning_bits)
    weights = {state: weight * total // start[1] for state, weight in start[0].items()}
    step_count = absorbed_count = 0
    while any(weights.values()):
        next_weights: dict[int, int] = {}
        get_weight = next_weights.get
        end_weights, transition_count = {}, 0
        for state, weight in weights.items():
            if weight < min_weight:
                continue
            if step_count == max_steps or not (transitions := get_transitions(state)):
                end_weights[state] = weight
                continue
            outflow = weight * (unit // transitions[1]) if common_total else weight * unit // transitions[1]
            transition_count += len(transitions[0])
            for successor, transition_weight in transitions[0].items():
                next_weights[successor] = get_weight(successor, 0) + outflow * transition_weight
        yield Step(end_weights, total, transition_count)
        weights, step_count = next_weights, step_count + 1
        if common_total:
            total *= unit
        else:
            weights = {state: weight >> budget.bits for state, weight in weights.items()}
        absorbed_count += len(end_weights)
        budget.check_allocation(len(weights) + max(step_count, absorbed_count // 2), total.bit_length())


def collect_trajectory(steps: Iterable[Step]) -> Trajectory:
    """Return the weights that `steps` absorb, over the total of the last step."""
    steps = list(steps)
    trajectory = Trajectory({}, {}, steps[-1].total)
    for step_count, (end_weights, total, _) in enumerate(steps):
        if end_weights:
            factor = trajectory.total // total
            trajectory.step_weights[step_count] = sum(end_weights.values()) * factor
            for state, weight in end_weights.items():
                trajectory.end_weights[state] = trajectory.end_weights.get(state, 0) + weight * factor
            get_current_budget().check()
    return trajectory


def compute_acyclic_steps(
    graph: Graph, components: list[list[int]], start: Transitions
) -> tuple[dict[int, int], int]:
    """Return the weight of each number of steps of an exact chain without cycles, and their total.

    Each state is visited once, with a polynomial of the weights with which it is reached after each number of steps.
    """
    budget, unit = get_current_budget(), lcm(*{transitions[1] for transitions in graph if transitions})
    arrivals: dict[int | None, tuple[int, fmpz_poly]] = {}  # the least step count, and the weights from there

    def add_arrivals(step_count: int, polynomial: fmpz_poly, successors: dict[int, int]) -> None:
        for state, weight in successors.items():
            key, low, term = state if graph[state] else None, step_count, polynomial * weight
            if key in arrivals:
                old_low, old_term = arrivals[key]
                if old_low <= low:
                    low, term = old_low, old_term + term.left_shift(low - old_low)
                else:
                    term += old_term.left_shift(old_low - low)
            arrivals[key] = low, term

    add_arrivals(0, fmpz_poly([1]), start[0])
    for [state] in components:
        (low, polynomial), (successors, row_total) = arrivals.pop(state), graph[state] or ({}, 1)
        budget.check_allocation(
            len(arrivals) * len(polynomial) // 4, (low + len(polynomial)) * unit.bit_length()
        )
        add_arrivals(low + 1, polynomial * (unit // row_total), successors)
    low, polynomial = arrivals[None]
    weights, scale = {}, 1
    for step_count, weight in reversed(list(enumerate(polynomial.coeffs(), low))):
        if weight:
            weights[step_count] = int(weight * scale)
        scale *= unit
    return weights, sum(weights.values())


def compute_step_weights(graph: Graph, start: Transitions) -> tuple[dict[int, int], int]:
    """Return lower bounds for the weight of each number of steps of a chain with cycles, and their total.

    The weight is advanced step by step, until that has cost as much as powers of the transition matrix would.
    """
    size = 1 + sum(map(bool, graph))
    matrix_cost = _SQUARING_COUNT * size**2 * (size // 16 + 4) + 5000  # in transitions followed
    step_weights: dict[int, int] = {}
    for step_count, step in enumerate(propagate_weights(graph.__getitem__, start, None)):
        if step.end_weights:
            step_weights[step_count] = sum(step.end_weights.values())
        # A first weight of 0 still gives the least number of steps.
        if (matrix_cost := matrix_cost - step.transition_count - 10) < 0 and step_weights:
            step_weights |= _compute_steps_by_squaring(graph, start, step.total.bit_length() - 1)
            break
    return step_weights, step.total


def _compute_steps_by_squaring(graph: Graph, start: Transitions, bits: int) -> dict[int, int]:
    """Return the nonzero weights of the step counts over 2^bits, rounded down, by baby steps and giant steps.

    With the transition matrix M, the weight of `i * B + j` steps is the row `start * M^(i * B)` times the column
    `M^j * exit`. So a few squarings and one large product give them all.
    """
    budget = get_current_budget()
    # All the absorbing states share the index 0.
    indices = {state: index for index, state in enumerate([each for each, row in enumerate(graph) if row], 1)}
    size = len(indices) + 1

    def convert_row(transitions: Transitions) -> list[int]:
        row = [0] * size
        for state, weight in transitions[0].items():
            row[indices.get(state, 0)] += (weight << bits) // transitions[1]
        return row

    def multiply_matrices(left: list[list[int]], right: fmpz_mat) -> list[list[int]]:
        budget.check_allocation(len(left) * right.ncols(), 2 * bits, size // 8)
        entries = [int(entry) >> bits for entry in (fmpz_mat(left) * right).entries()]
        return list(map(list, batched(entries, right.ncols(), strict=True)))

    power = [[0] * size, *map(convert_row, filter(None, graph))]
    exits = [[1 << bits] + [0] * (size - 1)]
    for _ in range(_SQUARING_COUNT):
        matrix = fmpz_mat(power)
        exits += multiply_matrices(exits, matrix.transpose())
        power = multiply_matrices(power, matrix)
    matrix, rows = fmpz_mat(power), [convert_row(start)]
    while any(rows[-1]):
        rows += multiply_matrices(rows[-1:], matrix)
        budget.check_allocation(len(rows) * len(exits), bits)
    weights = chain.from_iterable(multiply_matrices(rows, fmpz_mat(exits).transpose()))
    return {step_count: weight for step_count, weight in enumerate(weights) if weight}
