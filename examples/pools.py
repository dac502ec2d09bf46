"""Pools: counts, sets, straights, and one pool against another."""

import dicewright as dw

d6, d10 = dw.d(6), dw.d(10)


def compute_glitch_chance():
    """Shadowrun 5e: the chance that eight d6 score a hit (5 or 6) while more than half of them show 1."""
    return d6.pool(8).map(lambda roll: max(roll) >= 5 and roll.count(1) > len(roll) / 2).chance()


def compute_resistance_stress():
    """Blades in the Dark: the mean stress from resisting with three d6. Two 6s clear one stress."""
    return d6.pool(3).map(lambda best, second, _: -1 if second == 6 else 6 - best).mean


def compute_two_sets_chance():
    """One-Roll Engine: the chance that nine d10 hold two sets, one of them three or more wide."""
    return d10.pool(9).sets().chance(lambda widths: len(widths) >= 2 and widths[0] >= 3)


def compute_small_straight_chance():
    """Yahtzee: the chance of four in a row from one throw of five d6."""
    return d6.pool(5).longest_straight().at_least(4)


def compute_opposed_win_chance():
    """Sorcerer: the chance that five d10 beat four, comparing from the top until a pair differs."""
    return d10.pool(5).contest(d10.pool(4))[1]
