"""Rolls in which the player has a say."""

import dicewright as dw


def compute_large_straight_chance():
    """Yahtzee: the chance of five in a row with two rerolls, holding the best dice each time."""
    straights = (5, 4, 3, 2, 1), (6, 5, 4, 3, 2)
    return dw.best_play(dw.d(6).pool(5), lambda roll: roll in straights, rerolls=2).value


def compute_effect_die_chance():
    """Cortex Prime: the chance of a total of 12 from two dice with a d10 or d12 left over. 1s cannot be used."""

    def is_success(small, d10, d12):
        def succeeds_with_effect(effect, other):
            best, second, _ = sorted((*small, other), reverse=True)
            return effect > 1 and second > 1 and best + second >= 12

        return succeeds_with_effect(d10, d12) or succeeds_with_effect(d12, d10)

    small = dw.Pool(dw.d(6), dw.d(8), dw.d(8)).rolls(keep=2)  # the third is never used
    return dw.apply(is_success, small, dw.d(10), dw.d(12)).chance()
