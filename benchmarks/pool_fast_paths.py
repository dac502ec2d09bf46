"""Time each fast path of `core.pools` against the general algorithm, and check that the results agree.

python benchmarks/pool_fast_paths.py [WORD ...]      only the paths whose names contain one of the words

A fast path is kept only while its ratio is at least 1.3.
"""

import sys
from time import process_time
from unittest.mock import patch

import dicewright as dw
from dicewright.core.pools import (
    fixed_point_powers,
    fold,
    multisets,
    opposed,
    order_statistics,
    patterns,
    rank_accumulation,
    rank_moments,
    threshold_sum,
    transformations,
)
from dicewright.notation import pool_evaluator

RUN_COUNT = 3
D6, D10, D20 = dw.d(6), dw.d(10), dw.d(20)
NESTED_DICE = [dw.d(sides) for sides in (4, 6, 8, 10, 12)]
SHIFTED_DICE = [D6 + 2, dw.d(8) + 1, D10, D10.reroll(1)]


def sum_by_face(powers, kept_count, *_):
    """Return the polynomial of the highest dice without conditioning on the threshold."""
    layout = order_statistics._PolynomialLayout(powers.groups, kept_count, kept_count)
    return order_statistics._sum_ranks_by_face(dict.fromkeys(range(kept_count), 1), layout)


def score_sets(points, face, count):
    return points + face * max(count - 1, 0)


def sum_ends(die_count, sides):
    sums = order_statistics.sum_weighted_ranks(
        [(dw.d(sides).distribution, die_count)], {0: 1, die_count - 1: 1}
    )
    return dw.Die.from_distribution(sums)


def compute_moments_from_distribution(die_count, side_count, kept_count):
    die = dw.d(side_count).pool(die_count).highest(kept_count)
    return die.mean, die.variance


def use_general_method(expression_type, name):
    return expression_type, name, getattr(multisets.MultisetExpression, name)


# name: (a request that takes the path, then the object, attribute and value that disable it)
FAST_PATHS = {
    "threshold, identical dice": (
        lambda: D20.pool(100).highest(50).mean,
        (
            order_statistics,
            "sum_highest_identical",
            lambda powers, count: (sum_by_face(powers, count, 1, 1), powers.total),
        ),
    ),
    "blocks of thresholds": (
        lambda: dw.d(1000).pool(4).highest(3).mean,
        (threshold_sum, "_MIN_BLOCKED_FACE_COUNT", 10**9),
    ),
    "tiers of faces": (
        lambda: dw.odds("10d10!kh5").mean,
        (
            pool_evaluator,
            "sum_ranks_by_tier",
            lambda groups, start, stop, _: order_statistics.sum_ranks(groups, start, stop),
        ),
    ),
    "threshold, mixed dice": (
        lambda: dw.Pool(SHIFTED_DICE * 4).highest(6).mean,
        (order_statistics, "sum_highest_mixed", sum_by_face),
    ),
    "nested dice by face": (
        lambda: dw.Pool(NESTED_DICE * 6).highest(10).mean,
        (order_statistics, "_are_nested", lambda _: False),
    ),
    "direction in which groups merge": (
        lambda: dw.Pool(NESTED_DICE * 3).keep(7, 11).mean,
        (order_statistics, "_is_ascending_cheaper", lambda _, start, stop, count: start > count - stop),
    ),
    "skipped leading ranks": (
        lambda: D20.pool(50).middle(4).mean,
        (order_statistics, "skip_leading_ranks", lambda steps, *_: steps),
    ),
    "both ends": (
        lambda: sum_ends(40, 20).variance,
        (order_statistics, "_find_end_ranks", lambda *_: None),
    ),
    "packed polynomials": (
        lambda: dw.Pool(NESTED_DICE * 12).highest(30).mean,
        (rank_accumulation, "_MAX_PACKED_BITS", 0),
    ),
    "fixed-point powers": (
        lambda: float(dw.d(100).pool(20_000).highest(3).mean),
        (fixed_point_powers, "_MIN_SAVED_BITS", 10**9),
    ),
    "moments without the distribution": (
        lambda: rank_moments.compute_highest_moments(20, 20, 10),
        (rank_moments, "compute_highest_moments", compute_moments_from_distribution),
    ),
    "packed fold": (lambda: dw.d(12).pool(25).fold(score_sets, 0).mean, (fold, "_MAX_PACKED_SIZE", 0)),
    "uniform sets": (lambda: D10.pool(25).sets()[5, 5, 5], (patterns, "get_single_group", lambda _: None)),
    "largest set": (lambda: D10.pool(30).largest_set().mean, (patterns, "get_single_group", lambda _: None)),
    "straights": (lambda: D20.pool(30).longest_straight().mean, (patterns, "_MAX_STRAIGHT_DEGREE", 0)),
    "sorted rolls": (
        lambda: len(D10.pool(6).rolls().floats()),
        (patterns, "get_single_group", lambda _: None),
    ),
    "ties as adjacent faces": (
        lambda: D10.pool(12).versus(D10.pool(10), "lose")[5, 5],
        (opposed, "_TieBreakSource", lambda source, _: source),
    ),
    "packed pair scores": (
        lambda: D6.pool(8).versus(D6.pool(8))[4, 4],
        (opposed, "compare_pairs", lambda source, _, ties: opposed._fold_pairs(source, ties)),
    ),
    "sum after rerolls": (
        lambda: D6.pool(12).reroll_lowest(2, {1, 2}).sum().mean,
        use_general_method(transformations.RerolledExpression, "_sum_all"),
    ),
    "sum after explosions": (
        lambda: round(float(D10.pool(7).explode_dice().count({8, 9, 10}).mean), 12),
        use_general_method(transformations.ExplodedExpression, "_sum_all"),
    ),
    "ranks from a generating function": (
        lambda: dw.Pool(NESTED_DICE[:3] * 2).reroll_lowest(2).highest(3).mean,
        use_general_method(transformations.RerolledExpression, "_sum_window"),
    ),
    "sum of cards by recurrence": (
        lambda: dw.Deck(range(1, 14), 8).draw_until(1).sum().variance,
        (multisets, "sum_drawn_cards", lambda *_: None),
    ),
    "ranks after dropping faces": (
        lambda: D10.pool(20).drop_faces(10).highest(5).mean,
        use_general_method(transformations.FilteredExpression, "_sum_window"),
    ),
}


def measure_request(request):
    """Return the least processor time of `request` in seconds, and its result."""
    durations = []
    for _ in range(RUN_COUNT):
        start_time = process_time()
        result = request()
        durations.append(process_time() - start_time)
    return min(durations), result


def main(words):
    print("| Fast path | With, ms | Without, ms | Ratio |\n|---|--:|--:|--:|")
    for name, (request, replacement) in FAST_PATHS.items():
        if not words or any(word in name for word in words):
            fast_seconds, result = measure_request(request)
            with patch.object(*replacement):
                general_seconds, expected = measure_request(request)
            if result != expected:
                sys.exit(f"{name}: the fast path gives {result}, and the general algorithm {expected}.")
            ratio = general_seconds / fast_seconds
            print(
                f"| {name} | {fast_seconds * 1000:,.2f} | {general_seconds * 1000:,.2f} | {ratio:,.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
