"""Dice that roll again and add, with no limit."""

import dicewright as dw

d6, d8, d10 = dw.d(6), dw.d(8), dw.d(10)


def compute_ten_again_chance():
    """Chronicles of Darkness: the chance of five successes from seven d10, where each 10 adds a die."""
    successes = d10.explode(score=lambda face: face >= 8)
    return (7 @ successes).at_least(5)


def compute_wild_raise_chance():
    """Savage Worlds: the chance of a raise (8 or more) from a d8 and a wild die, at -2."""
    return (dw.Pool(d8.explode(), d6.explode()).highest() - 2).at_least(8)


def compute_wild_die_mean():
    """Savage Worlds: the mean of a d8 with a wild die."""
    return dw.Pool(d8.explode(), d6.explode()).highest().mean


def compute_roll_and_keep_chance():
    """Legend of the Five Rings: the chance of 50 or more from ten exploding d10, keeping five."""
    return d10.explode().pool(10).highest(5).at_least(50)
