"""The formula for all sufficiently large N, or all sufficiently negative N: proved if possible, else checked."""

from fractions import Fraction
from time import monotonic
from typing import NamedTuple

from ... import limits
from ...core.budget import format_count, get_current_budget
from ...core.errors import DiceError, LimitError
from ...notation import nodes
from ...notation.nodes import Node
from ...notation.traversal import iterate_children
from ..interpolation import Points, interpolate_over_power, interpolate_rational
from .degree_bounds import DegreeBound, find_degree_bound
from .expression import FreeExpression, iterate_face_constants, reads_n
from .means import MeanTable
from .pieces import Branch, matches_branches
from .recurrence_bounds import RecurrenceBound, find_recurrence_bound
from .recurrences import guess_roots, interpolate_exponential

CATALOGUE_HINT = (
    "`dicewright formula` lists general formulas, sums included; `dicewright odds` answers for one N."
)
_SPARE_COUNT = (
    6  # values in each residue class that a checked formula must match beyond those that determine it
)
_WINDOW_SIZES = 24, 48, 96, 204  # the numbers of consecutive N to try
_MAX_TIME_GROWTH = 40  # the assumed ratio of the times of two consecutive windows


class Tail(NamedTuple):
    """One branch for each residue of N, which match the exact means for each N in `window` and in `probes`.

    `window` runs away from 0. With a `proof`, the branches hold for every N from its start on.
    """

    branches: list[Branch]
    window: range
    probes: tuple[int, ...] = ()
    proof: DegreeBound | RecurrenceBound | None = None


def fit_tail(means: MeanTable, direction: int) -> Tail | None:
    """Return the tail for N towards `direction` * infinity, or None if the expression is invalid there."""
    expression = means.expression
    bound = (
        find_degree_bound(expression)
        if expression.pools_with_n_sides
        else find_recurrence_bound(expression, direction)
    )
    start = bound.start if bound else estimate_start(expression)
    if start > limits.MAX_DERIVE_START:
        raise LimitError(
            f"With constants this large the pattern may not settle until N = {format_count(start)}, "
            f"and the limit is {limits.MAX_DERIVE_START:,}.",
            "Use smaller constants.",
        )
    if means[direction * start] is None and means[direction * (start + 1)] is None:
        return None
    proved_tail = _fit_proved_tail(means, bound, direction) if bound else None
    return proved_tail or _fit_checked_tail(means, start, direction)


def estimate_start(expression: FreeExpression) -> int:
    """Return a heuristic N past all the constants: the sum of the additive ones times the multiplicative ones."""
    scale, shift = 1, 0

    def visit_node(node: Node, is_factor: bool) -> None:
        nonlocal scale, shift
        if not reads_n(node):
            size = expression.get_magnitude_bound(node) or 1
            if isinstance(node, nodes.Number):
                size = abs(node.value.numerator) * node.value.denominator
            scale, shift = (scale * max(size, 1), shift) if is_factor else (scale, shift + size)
            return
        if isinstance(node, nodes.Dice | nodes.Group):
            shift += sum(map(abs, iterate_face_constants(node)))
            rank_counts = (getattr(modifier, "dice_count", 0) for modifier in node.modifiers)
            shift += sum(
                count for count in rank_counts if type(count) is int and node in expression.pools_with_n_dice
            )
        for child in iterate_children(node):
            visit_node(child, isinstance(node, nodes.Product))

    visit_node(expression.tree, False)
    return scale * max(shift, 1) + 1


def _create_window(start: int, size: int, direction: int) -> range:
    return range(direction * start, direction * (start + size), direction)


def _fit_proved_tail(means: MeanTable, bound: DegreeBound | RecurrenceBound, direction: int) -> Tail | None:
    branch: Branch
    if isinstance(bound, DegreeBound):
        if bound.degree > limits.MAX_PROVED_DEGREE:
            message = f"The formula would have degree {format_count(bound.degree)}"
            raise LimitError(f"{message}, and the limit is {limits.MAX_PROVED_DEGREE}.", CATALOGUE_HINT)
        window = _create_window(bound.start, bound.degree + 1, direction)
        branch = interpolate_over_power(means.get_points(window), bound.dice_count)
    else:
        if (order := sum(bound.roots.values())) > limits.MAX_RECURRENCE_ORDER:
            message = f"The formula could have {format_count(order)} terms"
            raise LimitError(f"{message}, and the limit is {limits.MAX_RECURRENCE_ORDER}.", CATALOGUE_HINT)
        window = _create_window(bound.start, max(order, 1), direction)
        roots = {root**direction: count for root, count in bound.roots.items()} or {Fraction(1): 1}
        branch = interpolate_exponential(means.get_points(window), roots)
    # One more value costs little, and an error in the analysis must never pass for a proof.
    is_confirmed = branch.matches_point(window.stop, means.require_mean(window.stop))
    return Tail([branch], window, proof=bound) if is_confirmed else None


def count_n_sided_dice(expression: FreeExpression) -> int:
    """Return how many N-sided dice are rolled at first, which is the likely power of N in the denominator."""
    counts = (pool.dice_count for pool in expression.pools_with_n_sides)
    return sum(int(count.value) for count in counts if isinstance(count, nodes.Number))


def _fit_checked_tail(means: MeanTable, start: int, direction: int) -> Tail:
    if (dice_count := count_n_sided_dice(means.expression)) > limits.MAX_CHECKED_DEGREE:
        message = f"A formula that has no proof may have {limits.MAX_CHECKED_DEGREE} dice"
        raise LimitError(f"{message}, and this has {format_count(dice_count)}.", CATALOGUE_HINT)
    for size in _WINDOW_SIZES:
        start_time = monotonic()
        points = means.get_points(window := _create_window(start, size, direction))
        probes = 2 * window.stop + direction, 3 * window.stop + 2 * direction
        max_period = min(limits.MAX_DERIVE_PERIOD, size // (_SPARE_COUNT + 1))
        for period in range(1, max_period + 1):
            branches = _guess_branches(points, period, dice_count)
            if branches and all(
                matches_branches(branches, n, means.require_mean(n)) for n in (*window, *probes)
            ):
                return Tail(branches, window, probes)
        if (monotonic() - start_time) * _MAX_TIME_GROWTH > get_current_budget().get_remaining_seconds():
            break
    raise DiceError(
        f"No formula fits the odds for N = {window[0]} to {window[-1]}. A ratio of polynomials in N and a sum of "
        f"polynomials times exponentials were tried, also for each remainder of N on division by up to {max_period}.",
        CATALOGUE_HINT
        + ("" if size == _WINDOW_SIZES[-1] else " A longer --time-limit would widen the search."),
    )


def _guess_branches(points: Points, period: int, dice_count: int) -> list[Branch] | None:
    branches: list[Branch] = []
    for remainder in range(period):
        residue_class = {n: value for n, value in points.items() if n % period == remainder}
        outermost = sorted(residue_class, key=abs)[-(limits.MAX_CHECKED_DEGREE + 2 + _SPARE_COUNT) :]
        if roots := guess_roots(list(residue_class.values()), _SPARE_COUNT):
            branches.append(interpolate_exponential(residue_class, roots, period))
        elif function := interpolate_rational({n: points[n] for n in outermost}, dice_count, _SPARE_COUNT):
            branches.append(function)
        else:
            return None
    return branches
