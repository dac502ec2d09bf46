"""Rolling until something happens."""

from functools import cache

import dicewright as dw

d6, d8, d12, d20 = dw.d(6), dw.d(8), dw.d(12), dw.d(20)


def compute_death_chance():
    """D&D 5e: the chance of dying, by three failed saves before three successes or a natural 20."""

    def apply_save(successes, failures, roll):
        if roll >= 10:
            return 3 if roll == 20 else successes + 1, failures
        return successes, failures + (2 if roll == 1 else 1)

    saves = dw.repeat(apply_save, (0, 0), roll=d20, until=lambda counts: max(counts) >= 3)
    return saves.end.chance(lambda successes, failures: failures >= 3)


def compute_craps_win_chance():
    """Craps: the chance of winning a pass line bet."""

    def apply_throw(point, total):
        if point == "off":
            return "win" if total in (7, 11) else "lose" if total in (2, 3, 12) else total
        return "win" if total == point else "lose" if total == 7 else point

    return dw.repeat(apply_throw, "off", roll=2 @ d6, until={"win", "lose"}).end["win"]


def compute_risk_win_chance(attackers=12, defenders=10):
    """RISK: the chance that the attacker takes the territory, fighting to the last army."""

    @cache
    def compare_dice(attacking, defending):
        return d6.pool(attacking).versus(d6.pool(defending), ties="lose")

    def fight_round(ours, theirs):
        return compare_dice(min(ours, 3), min(theirs, 2)).map(lambda won, lost: (ours - lost, theirs - won))

    battle = dw.repeat(fight_round, (attackers, defenders), until=lambda armies: 0 in armies)
    return battle.end.chance(lambda ours, theirs: ours > 0)


def create_damage_die(target, weapon, bonus):
    """The damage of an attack that hits on `target` or more, and rolls the weapon twice on a 20."""
    return d20.map(lambda roll: 0 if roll < target else (2 if roll == 20 else 1) @ weapon + bonus)


def compute_rounds_to_kill(health=45):
    """D&D 5e: the mean number of attacks that it takes to bring down a target."""
    fight = dw.repeat(
        lambda remaining, hit: remaining - hit,
        health,
        roll=create_damage_die(10, d8, 3),
        until=lambda remaining: remaining <= 0,
    )
    return fight.mean_steps


def compute_duel_win_chance(health=(20, 22)):
    """D&D 5e: the chance that the first of two fighters, who strike in turn, is the one left standing."""
    damage_dice = create_damage_die(10, d8, 3), create_damage_die(12, d12, 2)

    def apply_strike(a, b, turn):
        return damage_dice[turn].map(lambda hit: (a - hit, b, 0) if turn else (a, b - hit, 1))

    fight = dw.repeat(apply_strike, (*health, 0), until=lambda a, b, turn: a <= 0 or b <= 0)
    return fight.end.chance(lambda a, b, turn: a > 0)
