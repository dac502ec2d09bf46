"""Outcomes that count several things at once."""

import dicewright as dw


def compute_narrative_pool_chance():
    """Genesys: the chance of success with advantage and no despair, from nine symbol dice."""
    marks = dw.symbols("s f a t T D", cancel={"s": "f", "a": "t"})
    boost = marks.die("", "", "s", "sa", "aa", "a")
    setback = marks.die("", "", "f", "f", "t", "t")
    ability = marks.die("", "s", "s", "ss", "a", "a", "sa", "aa")
    difficulty = marks.die("", "f", "ff", "t", "t", "t", "tt", "ft")
    proficiency = marks.die("", "s", "s", "ss", "ss", "a", "sa", "sa", "sa", "aa", "aa", "Ts")
    challenge = marks.die("", "f", "f", "ff", "ff", "t", "t", "ft", "ft", "tt", "tt", "Df")
    pool = dw.Pool(proficiency.pool(2), ability.pool(2), boost, difficulty.pool(2), challenge, setback)
    return pool.sum().chance(lambda net: net.s and net.a and not net.D)


def compute_ability_array_chance():
    """D&D: the chance that six scores of 4d6, dropping the lowest, total 75 with two of 15 or more."""
    totals = dw.symbols("total high")
    score = dw.d(6).pool(4).highest(3).map(lambda n: totals(total=n, high=n >= 15))
    return (6 @ score).chance(lambda total, high: total >= 75 and high >= 2)
