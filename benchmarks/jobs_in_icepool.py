"""The examples' 24 jobs, written with icepool. Endless explosions use its default depth, 9."""

from functools import cache
from itertools import combinations

import icepool
from icepool import Deck, Die, MultisetEvaluator, Pool, Vector, d3, d6, d8, d10, d12, d20


def compute_greatsword_damage():
    damage = d6.reroll([1, 2], depth=1)

    def resolve_attack(roll):
        if roll >= 19:
            return 4 @ damage + 4
        return 2 @ damage + 4 if roll + 7 >= 16 else 0

    return d20.highest(2).map(resolve_attack).mean()


def compute_fireball_damage():
    def get_success_degree(roll):
        total = roll + 11
        steps = (total > 11) + (total >= 21) + (total >= 31) + (roll == 20) - (roll == 1)
        return min(max(steps, 0), 3)

    full = 6 @ d6
    return d20.map(get_success_degree).map({0: full * 2, 1: full, 2: full // 2, 3: 0}).mean()


def compute_strong_hit_chance():
    return ((d6 + 5).clip(max_outcome=10) > d10.highest(2)).probability(True)


def compute_volley_kills():
    hits = 20 @ d6.map({1: 0, 2: 0, 3: 1, 4: 1, 5: 1, 6: 2})
    unsaved = hits @ (d6 >= 4) @ (d6 < 5)

    def add_damage(taken, damage):
        return min(taken + damage, taken // 3 * 3 + 3, 15)

    taken = [Die([0])]
    for _ in range(15):
        taken.append(icepool.map(add_damage, taken[-1], d3))
    return (unsaved.map(lambda count: taken[min(count, 15)]) // 3).mean()


def compute_ten_again_chance():
    successes = d10.map(lambda face: 1 + icepool.Again if face == 10 else int(face >= 8), again_depth=9)
    return (7 @ successes).probability(">=", 5)


def compute_wild_raise_chance():
    return (icepool.highest(d8.explode(), d6.explode()) - 2).probability(">=", 8)


def compute_wild_die_mean():
    return icepool.highest(d8.explode(depth=18), d6.explode(depth=18)).mean()  # deep enough for 1e-12


def compute_roll_and_keep_chance():
    return d10.explode().highest(10, 5).probability(">=", 50)


def compute_glitch_chance():
    counts = 8 @ d6.map(lambda face: Vector((int(face >= 5), int(face == 1))))
    return counts.map(lambda hits, ones: hits >= 1 and ones > 4).probability(True)


def compute_resistance_stress():
    return d6.pool(3).highest(2).expand().map(lambda second, best: -1 if second == 6 else 6 - best).mean()


def compute_two_sets_chance():
    widths = d10.pool(9).all_counts(filter=2)
    return widths.map(lambda widths: len(widths) >= 2 and widths[0] >= 3).probability(True)


def compute_small_straight_chance():
    return d6.pool(5).largest_straight().probability(">=", 4)


def compute_opposed_win_chance():
    return d10.pool(5).leximax(">", d10.pool(4)).probability(True)


def compute_narrative_pool_chance():
    def create_die(*faces):
        return Die(
            [Vector((f.count("s") - f.count("f"), f.count("a") - f.count("t"), f.count("D"))) for f in faces]
        )

    boost = create_die("", "", "s", "sa", "aa", "a")
    setback = create_die("", "", "f", "f", "t", "t")
    ability = create_die("", "s", "s", "ss", "a", "a", "sa", "aa")
    difficulty = create_die("", "f", "ff", "t", "t", "t", "tt", "ft")
    proficiency = create_die("", "s", "s", "ss", "ss", "a", "sa", "sa", "sa", "aa", "aa", "Ts")
    challenge = create_die("", "f", "f", "ff", "ff", "t", "t", "ft", "ft", "tt", "tt", "Df")
    net = 2 @ proficiency + 2 @ ability + boost + 2 @ difficulty + challenge + setback
    return net.map(lambda s, a, despair: s > 0 and a > 0 and not despair).probability(True)


def compute_ability_array_chance():
    score = d6.highest(4, 3).map(lambda n: Vector((n, int(n >= 15))))
    return (6 @ score).map(lambda total, high: total >= 75 and high >= 2).probability(True)


def compute_opening_hand_chance():
    deck = Deck({Vector((1, 0)): 24, Vector((0, 1)): 4, Vector((0, 0)): 32})
    return deck.deal(7).sum().map(lambda lands, keys: 2 <= lands <= 4 and keys >= 1).probability(True)


class Straight(MultisetEvaluator):
    def initial_state(self, order, outcomes, size):
        if order != icepool.Order.Descending:
            raise icepool.UnsupportedOrder
        return 0, False

    def next_state(self, state, order, rank, count):
        run, ace = state
        if run == 5:
            return 5, False
        run = run + 1 if count else 0
        if rank == 2 and run == 4 and ace:
            return 5, False
        return run, count > 0 if rank == 14 else ace

    def final_outcome(self, state, order, outcomes, size):
        return state[0] == 5


def compute_straight_chance():
    return Straight().evaluate(Deck(range(2, 15), times=4).deal(7)).probability(True)


def compute_death_chance():
    def apply_save(counts, roll):
        successes, failures = counts
        if max(counts) >= 3:
            return counts
        if roll >= 10:
            return 3 if roll == 20 else successes + 1, failures
        return successes, failures + (2 if roll == 1 else 1)

    end = icepool.map(apply_save, (0, 0), d20, repeat=5, star=False)
    return end.map(lambda successes, failures: failures >= 3).probability(True)


def compute_craps_win_chance():
    def apply_throw(total):
        if total in (7, 11, 2, 3, 12):
            return total in (7, 11)
        return (2 @ d6).filter([total, 7], depth="inf").map(lambda last: last == total)

    return (2 @ d6).map(apply_throw).probability(True)


def compute_risk_win_chance(attackers=12, defenders=10):
    @cache
    def count_wins(attacking, defending):
        pairs = min(attacking, defending)
        return d6.pool(attacking).highest(pairs).sort_pair(">", d6.pool(defending).highest(pairs)).size()

    def fight_round(ours, theirs):
        if not ours or not theirs:
            return ours, theirs
        pairs = min(ours, theirs, 2)
        return count_wins(min(ours, 3), min(theirs, 2)).map(lambda won: (ours - pairs + won, theirs - won))

    end = Die([(attackers, defenders)]).map(fight_round, repeat=attackers + defenders)
    return end.map(lambda ours, theirs: ours > 0).probability(True)


def create_damage_die(target, weapon, bonus):
    return d20.map(lambda roll: 0 if roll < target else (2 if roll == 20 else 1) @ weapon + bonus)


def compute_rounds_to_kill(health=45):
    return create_damage_die(10, d8, 3).mean_time_to_sum(health)


def compute_duel_win_chance(health=(20, 22)):
    damage_dice = create_damage_die(10, d8, 3), create_damage_die(12, d12, 2)

    def apply_strike(a, b, turn):
        if a <= 0 or b <= 0:
            return a, b, turn
        return damage_dice[turn].map(lambda hit: (max(a - hit, 0), b, 0) if turn else (a, max(b - hit, 0), 1))

    return Die([(*health, 0)]).map(apply_strike, repeat="inf").map(lambda a, b, turn: a > 0).probability(True)


def compute_large_straight_chance():
    @cache
    def evaluate_hold(held, rerolls):
        rolled = d6.pool(5 - len(held)).expand()
        return rolled.map(lambda roll: evaluate_roll(tuple(sorted(held + roll)), rerolls), star=False).mean()

    @cache
    def evaluate_roll(roll, rerolls):
        if not rerolls:
            return int(roll in ((1, 2, 3, 4, 5), (2, 3, 4, 5, 6)))
        return max(evaluate_hold(held, rerolls - 1) for n in range(6) for held in set(combinations(roll, n)))

    return evaluate_hold((), 2)


def compute_effect_die_chance():
    def is_success(small, d10, d12):
        def succeeds_with_effect(effect, other):
            best, second, _ = sorted((*small, other), reverse=True)
            return effect > 1 and second > 1 and best + second >= 12

        return succeeds_with_effect(d10, d12) or succeeds_with_effect(d12, d10)

    small = Pool([d6, d8, d8]).highest(2).expand()
    return icepool.map(is_success, small, d10, d12, star=False).probability(True)
