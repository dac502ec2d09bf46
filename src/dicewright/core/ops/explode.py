"""Exploding dice: some faces are rolled again and added.

An explosion is a run of exploding faces followed by one stopping face. The length of the run is geometric.
"""

from heapq import heappop, heappush
from math import gcd, inf

from flint import fmpz_poly

from ..budget import get_current_budget
from ..distribution.intervals import multiply_intervals
from ..distribution.mixture import mix_distributions
from ..distribution.support import Support
from ..distribution.weights import Distribution
from ..errors import DiceError, LimitError
from .conditioning import condition_distribution
from .convolution import ZERO_DISTRIBUTION, convolve_distributions, scale_outcomes
from .piecewise import Predicate, negate_predicate
from .pushforward import OutcomeFunction, map_outcomes
from .random_sums import sum_random_count
from .sums import add, get_max_length, sum_groups, sum_rolls

_GUARD_BITS = 24
_MAX_LISTED_PATH_COUNT = 300
_RUN_LENGTH_SUPPORT = Support.from_range(0, inf)


def explode_distribution(
    distribution: Distribution,
    on: Predicate,
    depth: int | None = None,
    *,
    score: OutcomeFunction | None = None,
) -> Distribution:
    """Return the distribution of the sum of a roll and at most `depth` extra rolls, or any number with None.

    A face explodes if it passes `on`. With `score`, each roll adds `score(face)` in place of its face.
    """
    if depth == 0:
        return map_outcomes(score, distribution) if score else distribution
    stopping, stopping_weight = condition_distribution(distribution, negate_predicate(on))
    exploding, exploding_weight = condition_distribution(distribution, on)
    total = distribution.total
    if score:
        stopping, exploding = map_outcomes(score, stopping), map_outcomes(score, exploding)
    if not exploding.total:
        return stopping
    if not stopping.total:
        if depth is None:
            raise DiceError("Every face explodes, so the rolling would never stop.")
        return sum_groups([(exploding, depth + 1)])
    if depth is None:
        if exploding.total == 1 and exploding.min == 0:
            return stopping
        return add(_sum_unbounded_run(exploding, stopping_weight, exploding_weight, total), stopping)
    get_current_budget().check_allocation(depth, depth * total.bit_length())
    is_exact = all(die.is_integer and die.support is None for die in (distribution, stopping, exploding))
    if is_exact and exploding.total == 1 and stopping.size * depth <= _MAX_LISTED_PATH_COUNT:
        return _list_paths(stopping, stopping_weight, exploding.min, exploding_weight, depth)
    length_weights = {0: total**depth}
    for length in range(depth):
        length_weights[length + 1] = length_weights[length] // total * exploding_weight
    stopped = add(_sum_run(Distribution.from_weights(length_weights), exploding), stopping)
    truncated = sum_groups([(exploding, depth + 1)])
    return mix_distributions(
        [
            (stopped, stopping_weight * sum(length_weights.values())),
            (truncated, exploding_weight ** (depth + 1)),
        ],
        total ** (depth + 1),
    )


def _list_paths(
    stopping: Distribution, stopping_weight: int, exploding_face: int, exploding_weight: int, depth: int
) -> Distribution:
    """Return the sums of an exact die with one exploding face, from each length of the run and each stopping face."""
    total = stopping_weight + exploding_weight
    weights = {exploding_face * (depth + 1): exploding_weight ** (depth + 1) * stopping.total}
    run_weight = total**depth * stopping_weight
    for length in range(depth + 1):
        for face, weight in stopping.weights.items():
            outcome = exploding_face * length + face
            weights[outcome] = weights.get(outcome, 0) + run_weight * weight
        run_weight = run_weight // total * exploding_weight
    return Distribution.from_weights(weights)


def _sum_run(lengths: Distribution, exploding: Distribution) -> Distribution:
    if not exploding.is_integer:
        return sum_rolls(lengths, exploding)
    return (
        scale_outcomes(lengths, exploding.min)
        if exploding.total == 1
        else sum_random_count(lengths, exploding)
    )


def _sum_unbounded_run(
    exploding: Distribution, stopping_weight: int, exploding_weight: int, total: int
) -> Distribution:
    """Return the distribution of the sum of a run of `exploding` faces, with the support of runs of any length."""
    if not exploding.is_integer and get_max_length(exploding):
        raise LimitError(
            "Only numbers and symbols can be added up without end.", "Give the explosion a depth."
        )
    budget = get_current_budget()
    max_length = (
        budget.bits * total // stopping_weight // 2
    )  # about where the probability falls under 2^-bits
    budget.check_allocation(max_length, budget.bits)
    if exploding.total == 1 or not exploding.is_integer:
        return _sum_run(_compute_run_lengths(stopping_weight, exploding_weight, total), exploding)
    if not exploding.has_exact_support:
        support = multiply_intervals(_RUN_LENGTH_SUPPORT, exploding.get_interval())
    else:
        support = _close_under_addition(exploding.get_support())
    if _is_uniform_range(exploding):
        budget.check_allocation(max_length * (exploding.min + exploding.max) // 2, budget.bits)
        polynomial = _solve_renewal(exploding.min, exploding.max, stopping_weight, exploding_weight, total)
        return Distribution.from_polynomial(polynomial, 0, 1, 1 << budget.bits, support)
    sums = _sum_run_by_doubling(exploding, stopping_weight, exploding_weight, total)
    if not sums.is_packed:
        return Distribution(sums.weights, sums.total, support)
    return Distribution(None, sums.total, support, True, sums.get_polynomial(sums.step), sums.low, sums.step)


def _compute_run_lengths(stopping_weight: int, exploding_weight: int, total: int) -> Distribution:
    """Return the geometric distribution of the number of consecutive explosions."""
    bits = get_current_budget().bits
    weights = []
    weight = (stopping_weight << bits) // total
    while weight:
        weights.append(weight)
        weight = weight * exploding_weight // total
    return Distribution.from_polynomial(fmpz_poly(weights), 0, 1, 1 << bits, _RUN_LENGTH_SUPPORT)


def _is_uniform_range(faces: Distribution) -> bool:
    """Return whether `faces` is uniform on consecutive positive integers whose sums soon leave no gaps."""
    if faces.support or not 0 < faces.min < faces.max <= 16 * faces.size:
        return False
    return bool(len(faces.weights) == faces.max - faces.min + 1 and len(set(faces.weights.values())) == 1)


def _solve_renewal(low: int, high: int, stopping_weight: int, exploding_weight: int, total: int) -> fmpz_poly:
    """Return the weight over 2^bits of each sum of a run of faces from `low` to `high`.

    By the renewal equation, the weight of n is proportional to that of n - high to n - low: a sliding window.
    """
    budget, divisor = get_current_budget(), total * (high - low + 1)
    weights = [0] * high + [(stopping_weight << budget.bits) // total]
    window_sum = 0
    while any(weights[-high:]):
        for index in range(len(weights), len(weights) + 256 + high):
            window_sum += weights[index - low] - weights[index - high - 1]
            weights.append(window_sum * exploding_weight // divisor)
        budget.check()
    return fmpz_poly(weights[high:])


def _sum_run_by_doubling(
    faces: Distribution, stopping_weight: int, exploding_weight: int, total: int
) -> Distribution:
    """The binary digits of a geometric length are independent, so each adds a power of `faces` or nothing."""
    bits = get_current_budget().bits + _GUARD_BITS
    one = 1 << bits
    # Bounds on the probability of as many consecutive explosions as the digit is worth.
    low, high = (exploding_weight << bits) // total, one - (stopping_weight << bits) // total
    sums = ZERO_DISTRIBUTION
    while True:
        sums = convolve_distributions(
            sums, mix_distributions([(ZERO_DISTRIBUTION, one), (faces, low)], one + high)
        )
        low, high = low * low >> bits, -(-high * high >> bits)
        if high <= 1 << _GUARD_BITS:
            return mix_distributions([(sums, one - high)], one)
        faces = convolve_distributions(faces, faces)


def _close_under_addition(faces: Support) -> Support:
    """Return every sum of any number of members of `faces`, including the empty sum."""
    if faces.max <= 0:
        negated_sums = _close_under_addition(faces.scale_outcomes(-1)) if faces.min else faces
        return negated_sums.scale_outcomes(-1)
    if faces.min < 0:
        steps = [faces.step for _, low, high in faces.runs if low != high]
        anchors = [low if low == high else remainder for remainder, low, high in faces.runs]
        return Support.from_range(-inf, inf, gcd(*steps, *anchors))
    # Dijkstra's algorithm finds the least sum with each remainder modulo the lowest positive face.
    modulus = faces.clip_outcomes(1, inf).min
    increments = {
        face
        for _, low, high in faces.runs
        for face in range(low, min(high, low + (modulus - 1) * faces.step) + 1, faces.step)
    }
    least_sums: dict[int, int] = {}
    queue = [0]
    while queue:
        if (current_sum := heappop(queue)) % modulus not in least_sums:
            least_sums[current_sum % modulus] = current_sum
            for increment in increments:
                if (current_sum + increment) % modulus not in least_sums:
                    heappush(queue, current_sum + increment)
            get_current_budget().check_allocation(len(queue), 0)
    return Support(modulus, [(remainder, low, inf) for remainder, low in least_sums.items()])
