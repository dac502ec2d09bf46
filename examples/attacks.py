"""Checks and attacks: one roll decides what is rolled next."""

import dicewright as dw

d3, d6, d10, d20 = dw.d(3), dw.d(6), dw.d(10), dw.d(20)


def compute_greatsword_damage():
    """D&D 5e: a champion's mean damage with advantage, +7 against armour 16, rerolling 1s and 2s once."""
    damage = d6.reroll({1, 2})

    def resolve_attack(roll):
        if roll >= 19:
            return 4 @ damage + 4
        return 2 @ damage + 4 if roll + 7 >= 16 else 0

    return d20.pool(2).highest().map(resolve_attack).mean


def compute_fireball_damage():
    """Pathfinder 2e: the mean damage of 6d6 after a basic save, at +11 against DC 21."""

    def get_success_degree(roll):
        total = roll + 11
        steps = (total > 11) + (total >= 21) + (total >= 31) + (roll == 20) - (roll == 1)
        return min(max(steps, 0), 3)

    full = 6 @ d6
    return d20.map(get_success_degree).map({0: full * 2, 1: full, 2: full // 2, 3: 0}).mean


def compute_strong_hit_chance():
    """Ironsworn: the chance that d6 + 5, at most 10, beats both of two d10s."""
    action = (d6 + 5).clamp(high=10)
    return (action > d10.pool(2).highest()).chance()


def compute_volley_kills():
    """Warhammer 40,000: how many of five 3-wound models 20 attacks kill, when spare damage is lost."""
    hits = 20 @ d6.map({1: 0, 2: 0, 3: 1, 4: 1, 5: 1, 6: 2})
    unsaved = hits @ (d6 >= 4) @ (d6 < 5)

    def add_damage(taken, damage):
        return min(taken + damage, taken // 3 * 3 + 3, 15)

    taken = [dw.Die([0])]
    for _ in range(15):  # by then all five are dead
        taken.append(dw.apply(add_damage, taken[-1], d3))
    return (unsaved.map(lambda count: taken[min(count, 15)]) // 3).mean
