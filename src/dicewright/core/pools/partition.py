"""Pools whose dice are treated by what they show: partitioned by a predicate, exploded, or scored by rank.

Given how many dice of a group pass a predicate, those that pass are again independent and identical, and so are
those that fail. Each operation is therefore a mixture of pools, which a continuation evaluates.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from math import comb, inf, prod

from ... import limits
from ..budget import get_current_budget
from ..distribution.comparison import compute_minimum
from ..distribution.mixture import mix_distributions
from ..distribution.support import UNKNOWN_SUPPORT, Support
from ..distribution.weights import Distribution, Groups, Outcome
from ..errors import PrecisionError
from ..ops.conditioning import Predicate, condition_distribution
from ..ops.convolution import ZERO_DISTRIBUTION, compute_convolution_power, convolve_distributions
from ..ops.piecewise import negate_predicate

type DieContinuation = Callable[[Distribution], Distribution]
type PoolContinuation = Callable[[Groups], Distribution]


def _check_time[T](items: Iterable[T]) -> Iterator[T]:
    """Yield `items`, checking the time limit before each."""
    for item in items:
        get_current_budget().check()
        yield item


def sum_distributions(distributions: Sequence[Distribution]) -> Distribution:
    """Return the sum of one roll of each. Pairwise addition keeps the factors of each product balanced."""
    if len(distributions) > 8:
        from .order_statistics import merge_groups

        groups = merge_groups([(distribution, 1) for distribution in distributions])
        distributions = [compute_convolution_power(*group) for group in groups]
    while len(distributions) > 1:
        get_current_budget().check()
        unpaired = distributions[len(distributions) & ~1 :]
        distributions = [*map(convolve_distributions, distributions[::2], distributions[1::2]), *unpaired]
    return distributions[0] if distributions else ZERO_DISTRIBUTION


def mix_over_counts(
    counts: Distribution, evaluate_count: Callable[[int], Distribution], saturation_count: int = 0
) -> Distribution:
    """Return the mixture of `evaluate_count(count)` over `counts`, which are never negative.

    Above `saturation_count`, each extreme of the result must be either constant or strictly monotonic.
    """
    if counts.total == 1:
        return evaluate_count(counts.min)
    weights = counts.get_complete_weights()
    is_infinite = counts.max == inf and counts.has_known_max
    if counts.support is not None and is_infinite:
        unstored = counts.support.clip_outcomes(max(weights) + 1, inf)
        last_count = unstored.clip_outcomes(unstored.clip_outcomes(saturation_count, inf).min + 1, inf).min
        weights = weights | dict.fromkeys(unstored.clip_outcomes(0, last_count), 0)
    parts = [(evaluate_count(count), weight) for count, weight in _check_time(weights.items())]
    tails = UNKNOWN_SUPPORT if counts.is_unbounded else None
    if is_infinite:
        previous, last = parts[-2][0], parts[-1][0]
        low, high = (
            (-inf if last.min < previous.min else last.min),
            (inf if last.max > previous.max else last.max),
        )
        tails = Support.from_bounds(low, high, last.get_interval().certainty) if inf in (-low, high) else None
    return mix_distributions(parts, counts.total, tails)


def split_distribution(
    distribution: Distribution, predicate: Predicate
) -> tuple[tuple[Distribution, int], tuple[Distribution, int]]:
    """Return the conditional distribution and the weight of the faces that pass, then of those that fail."""
    return (
        condition_distribution(distribution, predicate),
        condition_distribution(distribution, negate_predicate(predicate)),
    )


def branch_on_predicate(
    distribution: Distribution, predicate: Predicate, on_pass: DieContinuation, on_fail: DieContinuation
) -> Distribution:
    """Return the mixture of `on_pass` of the faces that pass `predicate` and `on_fail` of the others."""
    branches = zip((on_pass, on_fail), split_distribution(distribution, predicate))
    parts = [(continuation(branch), weight) for continuation, (branch, weight) in branches if branch.total]
    return parts[0][0] if len(parts) == 1 else mix_distributions(parts, distribution.total)


def partition_pool(
    groups: Groups, predicate: Predicate, continuation: Callable[[Groups, Groups], Distribution]
) -> Distribution:
    """Return the mixture of `continuation(passing, failing)` over every partition of the dice by `predicate`."""
    parts = []
    for partitions in _check_time(product(*[_enumerate_partitions(*group, predicate) for group in groups])):
        passing, failing = ([pair[side] for pair, _ in partitions if pair[side][1]] for side in (0, 1))
        parts.append((continuation(passing, failing), prod(weight for _, weight in partitions)))
    return mix_distributions(parts, prod(distribution.total**count for distribution, count in groups))


def _enumerate_partitions(
    distribution: Distribution, count: int, predicate: Predicate
) -> Iterator[tuple[Groups, int]]:
    """Yield each pair of a passing and a failing group of `count` dice, with its binomial weight."""
    get_current_budget().check_allocation(count, count * distribution.total.bit_length())
    (passing, pass_weight), (failing, fail_weight) = split_distribution(distribution, predicate)
    for pass_count in range(0 if fail_weight else count, (count if pass_weight else 0) + 1):
        weight = comb(count, pass_count) * pass_weight**pass_count * fail_weight ** (count - pass_count)
        yield [(passing, pass_count), (failing, count - pass_count)], weight


def explode_pool(
    distribution: Distribution,
    count: int,
    predicate: Predicate,
    continuation: PoolContinuation,
    saturation_count: int = 0,
    saturates: bool = False,
) -> Distribution:
    """Return `continuation` of `count` exact dice, with an extra die for each that passes `predicate`, without limit.

    In the end `count` dice have failed, and a negative binomial number have passed. `saturates` states that
    `continuation` ignores dice of one face beyond `saturation_count`; if only one face passes, the result is exact.
    """
    (passing, pass_weight), (failing, fail_weight) = split_distribution(distribution, predicate)
    if not pass_weight or not count:
        return continuation([(distribution, count)])
    saturates = saturates and passing.total == 1
    total = distribution.total
    if saturates and (count + saturation_count) * total.bit_length() <= limits.EXACT_BITS_THRESHOLD * 4:
        run_weights = enumerate(generate_run_weights(count, pass_weight, fail_weight, saturation_count))
        weights = {extra: weight * total ** (saturation_count - extra) for extra, weight in run_weights}
        weights[saturation_count] = total ** (count + saturation_count) - sum(weights.values())
        extra_counts = Distribution.from_weights(weights)
    else:
        extra_counts = compute_convolution_power(compute_run_length(pass_weight, fail_weight), count)
        if saturates:
            extra_counts = compute_minimum(extra_counts, Distribution.constant(saturation_count))
    return mix_over_counts(
        extra_counts,
        lambda extra_count: continuation([(failing, count), (passing, extra_count)]),
        saturation_count,
    )


def compute_run_length(pass_weight: int, fail_weight: int) -> Distribution:
    """Return the geometric distribution of the number of rolls that pass before the first that fails."""
    from ..ops.explode import explode_distribution

    return explode_distribution(Distribution.from_weights({0: fail_weight, 1: pass_weight}), bool)


def explode_pool_with_cap(
    distribution: Distribution,
    count: int,
    predicate: Predicate,
    max_extra_count: int,
    continuation: PoolContinuation,
) -> Distribution:
    """Return `explode_pool` with at most `max_extra_count` extra dice. Dice examined after that are unconditioned."""
    (passing, pass_weight), (failing, fail_weight) = split_distribution(distribution, predicate)
    if not (pass_weight and count and max_extra_count):
        return continuation([(distribution, count)])
    total = distribution.total
    pools: list[tuple[Groups, int]] = [
        ([(failing, count), (passing, extra_count)], weight * total ** (max_extra_count - extra_count))
        for extra_count, weight in enumerate(
            generate_run_weights(count, pass_weight, fail_weight, max_extra_count)
        )
    ]
    pools += [
        (
            [(failing, fail_count), (passing, max_extra_count), (distribution, count - fail_count)],
            weight * total ** (count - fail_count),
        )
        for fail_count, weight in enumerate(
            generate_run_weights(max_extra_count, fail_weight, pass_weight, count)
        )
    ]
    return mix_distributions(
        [
            (continuation([group for group in groups if group[1]]), weight)
            for groups, weight in _check_time(pools)
            if weight
        ]
    )


def generate_run_weights(fail_count: int, pass_weight: int, fail_weight: int, length: int) -> Iterator[int]:
    """Yield the negative binomial weights of 0 to `length - 1` rolls that pass before `fail_count` have failed."""
    get_current_budget().check_allocation(
        length, (fail_count + length) * (pass_weight + fail_weight).bit_length()
    )
    weight = fail_weight**fail_count
    for pass_count in range(length):
        yield weight
        weight = weight * pass_weight * (fail_count + pass_count) // (pass_count + 1)


def sum_ranks_by_tier(
    groups: Groups, start: int, stop: int, sum_tier_ranks: Callable[..., Distribution]
) -> Distribution:
    """Return the sum of ranks `start` to `stop - 1`, computed separately for tiers whose faces do not interleave."""
    sorted_groups = sorted(groups, key=lambda group: (group[0].max, group[0].min), reverse=True)
    tier_sums, tier, tier_minimum = [], list[tuple[Distribution, int]](), inf
    for next_index, (distribution, count) in enumerate(sorted_groups, 1):
        tier.append((distribution, count))
        tier_minimum = min(tier_minimum, distribution.min)
        if next_index == len(sorted_groups) or sorted_groups[next_index][0].max <= tier_minimum:
            tier_size = sum(die_count for _, die_count in tier)
            if max(start, 0) < min(stop, tier_size):
                tier_sums.append(sum_tier_ranks(tuple(tier), max(start, 0), min(stop, tier_size)))
            tier, start, stop = [], start - tier_size, stop - tier_size
    return sum_distributions(tier_sums)


def sum_scored_ranks(
    groups: Groups,
    start: int,
    stop: int,
    score: Callable[[Outcome], Distribution],
    zero: Distribution = ZERO_DISTRIBUTION,
) -> Distribution:
    """Return `zero` plus a roll of `score(face)` for each die of rank `start` to `stop - 1`. No die is unbounded."""
    from .rank_accumulation import (
        accumulate_ranks,
        create_dice_steps,
        create_mixture_accumulator,
        create_score_bands,
    )

    total_bits = sum(count * distribution.total.bit_length() for distribution, count in groups)
    get_current_budget().check_allocation(stop, total_bits)
    constants: dict[Outcome, Distribution] = {}

    def get_shared_score(face: Outcome) -> Distribution:
        """Return `score(face)`, as one object for equal constants so that their faces form one band."""
        result = score(face)
        return constants.setdefault(result.min, result) if result.total == 1 else result

    bands = create_score_bands(
        [distribution.get_complete_weights() for distribution, _ in groups], get_shared_score
    )
    if not all(all(weights.values()) for _, weights in bands):
        raise PrecisionError
    state, steps = create_dice_steps(groups, bands, [pow] * len(groups))
    parts = accumulate_ranks(
        state, steps, lambda rank: max(0, rank - start), stop, create_mixture_accumulator(zero)
    )
    return mix_distributions(parts, prod(distribution.total**count for distribution, count in groups))
