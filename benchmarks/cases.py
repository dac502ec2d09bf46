"""The benchmark cases. Each case is one answer, computed first with dicewright and then with icepool."""

from fractions import Fraction
from math import prod
from pathlib import Path
from runpy import run_path

import icepool as ip
import jobs_in_icepool

import dicewright as dw

CASES = {}
EXAMPLES = {
    name: job
    for file in sorted((Path(__file__).parents[1] / "examples").glob("*.py"))
    for name, job in run_path(str(file)).items()
    if name.startswith("compute_")
}


def add_cases(name_template, our_function, peer_function, *argument_tuples):
    for arguments in argument_tuples:
        CASES[name_template.format(*arguments)] = our_function, peer_function, arguments


def create_mixed_pool(library, count):
    return library.Pool([library.d(sides) for sides in (4, 6, 8, 10, 12)] * count)


def score_sets(state, face, count):
    return state + (face * (count - 1) if count > 1 else 0)


class ScoreSets(ip.MultisetEvaluator):
    def initial_state(self, order, outcomes, size):
        return 0

    def next_state(self, state, order, face, count):
        return state + (face * (count - 1) if count > 1 else 0)


def count_wins(ours, theirs):
    return sum(a > b for a, b in zip(ours, theirs))


def solve_ruin(goal):
    bet = dw.Die({-1: 19, 1: 18})
    return dw.repeat(lambda purse, won: purse + won, goal // 2, roll=bet, until={0, goal}).end[goal]


def solve_ruin_in_icepool(goal):
    bet = ip.Die({-1: 19, 1: 18})
    end = ip.map(
        lambda purse, won: purse if purse in (0, goal) else purse + won, goal // 2, bet, repeat="inf"
    )
    return end.probability(goal)


add_cases(
    "sum: {}d{}",
    lambda n, s: (n @ dw.d(s)).mean,
    lambda n, s: (n @ ip.d(s)).mean(),
    *[(3, 6), (20, 6), (100, 20), (10, 100)],
)
add_cases(
    "sum: d20 + d4 + 5 against {}",
    lambda n: (dw.d(20) + dw.d(4) + 5).at_least(n),
    lambda n: (ip.d(20) + ip.d(4) + 5).probability(">=", n),
    (15,),
)
add_cases(
    "sum: {0}d{1} beats {0}d{1}",
    lambda n, s: (n @ dw.d(s) > n @ dw.d(s)).chance(),
    lambda n, s: (n @ ip.d(s) > n @ ip.d(s)).probability(True),
    *[(2, 6), (30, 20)],
)
add_cases(
    "sum: d{} rolls of d6",
    lambda s: (dw.d(s) @ dw.d(6)).mean,
    lambda s: (ip.d(s) @ ip.d(6)).mean(),
    *[(4,), (100,)],
)
add_cases(
    "sum: {} halved d6",
    lambda n: (n @ (dw.d(6) / 2)).mean,
    lambda n: (n @ ip.d(6).map(lambda face: Fraction(face, 2))).mean(),
    (30,),
)
add_cases(
    "function: of three d{}",
    lambda s: dw.apply(lambda a, b, c: a * b % c, dw.d(s), dw.d(s), dw.d(s)).mean,
    lambda s: ip.map(lambda a, b, c: a * b % c, ip.d(s), ip.d(s), ip.d(s)).mean(),
    *[(4,), (30,)],
)
add_cases(
    "keep: {}d{} highest {}",
    lambda n, s, k: dw.d(s).pool(n).highest(k).mean,
    lambda n, s, k: ip.d(s).highest(n, k).mean(),
    *[(2, 20, 1), (4, 6, 3), (20, 10, 10), (100, 20, 50), (10, 100, 5), (200, 20, 3)],
)
add_cases(
    "keep: {0} each of d4 to d12, highest {1}",
    lambda n, k: create_mixed_pool(dw, n).highest(k).mean,
    lambda n, k: create_mixed_pool(ip, n).highest(k).sum().mean(),
    *[(1, 2), (6, 10), (12, 30)],
)
add_cases(
    "keep: {0} each of d4 to d12, lowest {1}",
    lambda n, k: create_mixed_pool(dw, n).lowest(k).mean,
    lambda n, k: create_mixed_pool(ip, n).lowest(k).sum().mean(),
    (4, 6),
)
add_cases(
    "position: {}d{} middle {}",
    lambda n, s, k: dw.d(s).pool(n).middle(k).mean,
    lambda n, s, k: ip.d(s).middle(n, k).mean(),
    *[(3, 20, 1), (51, 100, 1), (5, 6, 3), (30, 20, 10)],
)
add_cases(
    "position: {0} each of d4 to d12, middle {1}",
    lambda n, k: create_mixed_pool(dw, n).middle(k).mean,
    lambda n, k: create_mixed_pool(ip, n).middle(k).sum().mean(),
    *[(1, 3), (5, 5)],
)
add_cases(
    "count: 8 or more on {}d10",
    lambda n: dw.d(10).pool(n).count(range(8, 11)).at_least(n // 3),
    lambda n: (n @ (ip.d(10) >= 8)).probability(">=", n // 3),
    *[(6,), (300,)],
)
add_cases(
    "count: hits and 1s on {}d6",
    lambda n: dw.d(6).pool(n).count({5, 6}, 1).chance(lambda hits, ones: hits > ones),
    lambda n: (
        (n @ ip.d(6).map(lambda face: ip.Vector((int(face >= 5), int(face == 1)))))
        .map(lambda hits, ones: hits > ones)
        .probability(True)
    ),
    (40,),
)
add_cases(
    "explode: {}d6, depth {}",
    lambda n, depth: (n @ dw.d(6).explode(depth=depth)).mean,
    lambda n, depth: (n @ ip.d(6).explode(depth=depth)).mean(),
    *[(1, 2), (20, 9)],
)
add_cases(
    "product: three d{}",
    lambda sides: (dw.d(sides) * dw.d(sides) * dw.d(sides)).mean,
    lambda sides: (ip.d(sides) * ip.d(sides) * ip.d(sides)).mean(),
    (60,),
)
add_cases(
    "product: four rolls of {}d10",
    lambda n: prod([n @ dw.d(10)] * 4).mean,
    lambda n: prod([n @ ip.d(10)] * 4).mean(),
    (4,),
)
add_cases(
    "quotient: two d{}",
    lambda sides: (dw.d(sides) / dw.d(sides)).mean,
    lambda sides: ip.map(Fraction, ip.d(sides), ip.d(sides)).mean(),
    (100,),
)
add_cases(
    "function: of two endless d{}",
    lambda sides: dw.apply(lambda a, b: max(a, b) // 4, *[dw.d(sides).explode()] * 2).mean,
    lambda sides: ip.map(lambda a, b: max(a, b) // 4, *[ip.d(sides).explode(depth=16)] * 2).mean(),
    (8,),
)
add_cases(
    "explode: d{} on its top five faces",
    lambda sides: dw.d(sides).explode(range(sides - 4, sides + 1)).mean,
    lambda sides: ip.d(sides).explode(range(sides - 4, sides + 1), depth=24).mean(),
    (20,),
)
add_cases(
    "explode: {}d6, endless",
    lambda n: (n @ dw.d(6).explode()).mean,
    lambda n: (n @ ip.d(6).explode(depth=18)).mean(),  # deep enough for 1e-12
    *[(1,), (10,)],
)
add_cases(
    "explode: {}d10 highest {}, endless",
    lambda n, k: dw.d(10).explode().pool(n).highest(k).mean,
    lambda n, k: ip.d(10).explode(depth=14).highest(n, k).mean(),
    *[(3, 2), (10, 5)],
)
add_cases(
    "sets: largest in {}d{}",
    lambda n, s: dw.d(s).pool(n).largest_set().mean,
    lambda n, s: ip.d(s).pool(n).largest_count().mean(),
    *[(5, 6), (60, 10)],
)
add_cases(
    "sets: all in {}d{}",
    lambda n, s: dw.d(s).pool(n).sets().map(len).mean,
    lambda n, s: ip.d(s).pool(n).all_counts(filter=2).map(len, star=False).mean(),
    *[(5, 6), (25, 10)],
)
add_cases(
    "sets: largest in {} each of d4 to d12",
    lambda n: create_mixed_pool(dw, n).largest_set().mean,
    lambda n: create_mixed_pool(ip, n).largest_count().mean(),
    (4,),
)
add_cases(
    "straight: {}d{}",
    lambda n, s: dw.d(s).pool(n).longest_straight().mean,
    lambda n, s: ip.d(s).pool(n).largest_straight().mean(),
    *[(6, 6), (30, 20)],
)
add_cases(
    "fold: own rule on {}d{}",
    lambda n, s: dw.d(s).pool(n).fold(score_sets, 0).mean,
    lambda n, s: ScoreSets().evaluate(ip.d(s).pool(n)).mean(),
    *[(4, 6), (25, 12)],
)
add_cases(
    "opposed: pairs, {0}d{2} against {1}d{2}",
    lambda n, m, s: dw.d(s).pool(n).versus(dw.d(s).pool(m), "lose").map(lambda won, lost: won).mean,
    lambda n, m, s: ip.d(s).pool(n).sort_pair(">", ip.d(s).pool(m)).size().mean(),
    *[(3, 2, 6), (12, 10, 10)],
)
add_cases(
    "opposed: top dice, {0}d{2} against {1}d{2}",
    lambda n, m, s: dw.d(s).pool(n).contest(dw.d(s).pool(m))[1],
    lambda n, m, s: ip.d(s).pool(n).leximax(">", ip.d(s).pool(m)).probability(True),
    (15, 12, 10),
)
add_cases(
    "deck: sum of {} from 52",
    lambda n: dw.Deck(range(1, 14), 4).deal(n).sum().sd,
    lambda n: ip.Deck(range(1, 14), times=4).deal(n).sum().sd(),
    *[(2,), (26,)],
)
add_cases(
    "deck: sets in {} from 52",
    lambda n: dw.Deck(range(1, 14), 4).deal(n).sets().map(len).mean,
    lambda n: ip.Deck(range(1, 14), times=4).deal(n).all_counts(filter=2).map(len, star=False).mean(),
    *[(5,), (20,)],
)
add_cases(
    "deck: straight in {} from 52",
    lambda n: dw.Deck(range(1, 14), 4).deal(n).longest_straight().mean,
    lambda n: ip.Deck(range(1, 14), times=4).deal(n).largest_straight().mean(),
    (13,),
)
add_cases(
    "deck: lands and spells in {} from 99",
    lambda n: dw.Deck({0: 38, 1: 30, 2: 31}).deal(n).count(0, 1).chance(lambda a, b: a > b),
    lambda n: (
        ip.Deck({ip.Vector((1, 0)): 38, ip.Vector((0, 1)): 30, ip.Vector((0, 0)): 31})
        .deal(n)
        .sum()
        .map(lambda a, b: a > b)
        .probability(True)
    ),
    (30,),
)
add_cases(
    "rule: pairs won, {0}d10 against {0}d10",
    lambda n: dw.apply(count_wins, dw.d(10).pool(n), dw.d(10).pool(n)).mean,
    lambda n: ip.d(10).pool(n).sort_pair(">", ip.d(10).pool(n)).size().mean(),
    (12,),
)
add_cases(
    "notation: {0}d20rol{1}dl{1}",
    lambda n, k: dw.odds(f"{n}d20rol{k}dl{k}").mean,
    lambda n, k: ip.d(20).highest(n + k, n - k).mean(),
    (30, 5),
)
add_cases(
    "notation: {0}d{1}ukh{2}",
    lambda n, s, k: dw.odds(f"{n}d{s}ukh{k}").mean,
    lambda n, s, k: ip.Deck(range(1, s + 1)).deal(n).highest(k).sum().mean(),
    (20, 100, 10),
)
add_cases(
    "notation: repeat({0},4d6kh3)dl{1}",
    lambda n, k: dw.odds(f"repeat({n},4d6kh3)dl{k}").mean,
    lambda n, k: ip.d(6).highest(4, 3).highest(n, n - k).mean(),
    *[(6, 1), (30, 5)],
)
add_cases(
    "deck: sum of {} from 416",
    lambda n: dw.Deck(range(1, 14), 32).deal(n).sum().sd,
    lambda n: ip.Deck(range(1, 14), times=32).deal(n).sum().sd(),
    (40,),
)
add_cases("chain: gambler's ruin to {}", solve_ruin, solve_ruin_in_icepool, (6,), (60,), (200,))
add_cases(
    "chain: RISK, {} against {}",
    EXAMPLES["compute_risk_win_chance"],
    jobs_in_icepool.compute_risk_win_chance,
    (3, 2),
    (60, 60),
)
add_cases(
    "chain: rounds to deal {}",
    EXAMPLES["compute_rounds_to_kill"],
    jobs_in_icepool.compute_rounds_to_kill,
    (300,),
)
for name, job in EXAMPLES.items():
    add_cases(
        f"job: {name.removeprefix('compute_').replace('_', ' ')}", job, getattr(jobs_in_icepool, name), ()
    )
