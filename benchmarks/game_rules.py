"""Twenty rules from published games, as plain functions of a roll (a tuple of faces, highest first).

They were written without regard to what the symbolic executor accepts, so do not reword them to suit it.
Each docstring is the specification, and may simplify the rulebook. `python_rules.py` times them.
"""

from collections import Counter
from itertools import groupby


def resolve_blades_action(roll):
    """Blades in the Dark: the highest die decides, and two sixes are a critical."""
    if roll.count(6) >= 2:
        return "critical"
    best = max(roll)
    if best == 6:
        return "success"
    return "partial" if best >= 4 else "failure"


def resolve_shadowrun_test(roll):
    """Shadowrun: fives and sixes hit; more than half ones is a glitch, critical without a hit."""
    hits = len([die for die in roll if die >= 5])
    glitch = roll.count(1) > len(roll) / 2
    if glitch and not hits:
        return 0, "critical glitch"
    return hits, "glitch" if glitch else "clean"


def count_vampire_successes(roll):
    """Vampire, fifth edition: six or more succeeds, and each pair of tens adds two successes."""
    successes = sum(1 for die in roll if die >= 6)
    tens = sum(1 for die in roll if die == 10)
    return successes + 2 * (tens // 2)


def count_exalted_successes(roll):
    """Exalted: seven or more succeeds, tens count twice, and a one without a success botches."""
    successes = 0
    for die in roll:
        if die == 10:
            successes += 2
        elif die >= 7:
            successes += 1
    if successes == 0 and any(die == 1 for die in roll):
        return -1
    return successes


def find_reign_best_set(roll):
    """Reign: the widest set as (width, height), the higher face breaking ties."""
    sets = [(width, height) for height, width in Counter(roll).items() if width >= 2]
    return max(sets) if sets else (0, 0)


def score_farkle_throw(roll):
    """Farkle: three of a kind score 100 times the face (1,000 for ones); spare ones 100 and fives 50."""
    counts = Counter(roll)
    score = 0
    for face, count in counts.items():
        triples, spare = divmod(count, 3)
        score += triples * (1000 if face == 1 else 100 * face)
        if face == 1:
            score += 100 * spare
        elif face == 5:
            score += 50 * spare
    return score


def classify_yahtzee_hand(roll):
    """Yahtzee: the best category of the lower section."""
    counts = sorted(Counter(roll).values(), reverse=True)
    faces = set(roll)
    if counts[0] >= 5:
        return "yahtzee"
    if {1, 2, 3, 4, 5} <= faces or {2, 3, 4, 5, 6} <= faces:
        return "large straight"
    if any(set(range(start, start + 4)) <= faces for start in (1, 2, 3)):
        return "small straight"
    if counts[0] == 3 and counts[1] >= 2:
        return "full house"
    return {4: "four of a kind", 3: "three of a kind"}.get(counts[0], "chance")


def score_tokyo_points(roll):
    """King of Tokyo: three ones, twos or threes score their number, and each further one a point."""
    points = 0
    for number in (1, 2, 3):
        count = roll.count(number)
        if count >= 3:
            points += number + count - 3
    return points


def total_cortex_roll(roll):
    """Cortex Prime: ones are hitches and are set aside; the best two others make the total."""
    usable = [die for die in roll if die != 1]
    if not usable:
        return 0, len(roll)
    return sum(sorted(usable)[-2:]), len(roll) - len(usable)


def total_silhouette_roll(roll):
    """Heavy Gear: the highest die, plus one for each further six; all ones is a fumble."""
    if all(die == 1 for die in roll):
        return 0
    return max(roll) + max(0, roll.count(6) - 1)


def count_seventh_sea_raises(roll):
    """7th Sea, second edition, played greedily: from the highest die down, each ten points make a raise."""
    raises = running = 0
    for die in sorted(roll, reverse=True):
        running += die
        if running >= 10:
            raises += 1
            running = 0
    return raises


def total_cthulhutech_roll(roll):
    """CthulhuTech: the best of the highest die, the total of a set, and the total of a straight of three or more."""
    best = max(face * roll.count(face) for face in set(roll))
    run = []
    for face in sorted(set(roll)):
        if run and face == run[-1] + 1:
            run.append(face)
        else:
            run = [face]
        if len(run) >= 3:
            best = max(best, sum(run))
    return best


def resolve_risk_battle(attack, defence):
    """Risk: the highest dice are paired off, and the defender wins ties. Returns both sides' losses."""
    attacker_losses = defender_losses = 0
    for attacking, defending in zip(attack, defence, strict=False):
        if attacking > defending:
            defender_losses += 1
        else:
            attacker_losses += 1
    return attacker_losses, defender_losses


def count_neon_city_result(action, danger):
    """Neon City Overdrive: danger dice cancel matching action dice; the highest left counts, more sixes are boons."""
    remaining = list((Counter(action) - Counter(danger)).elements())
    if not remaining:
        return 0
    return max(remaining) + max(remaining.count(6) - 1, 0)


def count_sorcerer_victories(ours, theirs):
    """Sorcerer: the winner scores a victory for each die above the loser's best; the loser's are negative."""
    if max(ours) > max(theirs):
        return sum(die > max(theirs) for die in ours)
    return -sum(die > max(ours) for die in theirs)


def resolve_year_zero_push(base, gear):
    """Mutant: Year Zero, after a push: sixes succeed, ones on base dice hurt, and ones on gear dice break it."""
    successes = (base + gear).count(6)
    return successes > 0, base.count(1), min(gear.count(1), 3)


def score_ship_captain_crew(roll):
    """Ship, Captain and Crew: a six, a five and a four are needed, and the other dice are the cargo."""
    dice = list(roll)
    for needed in (6, 5, 4):
        if needed not in dice:
            return 0
        dice.remove(needed)
    return sum(dice)


def score_wulin_sets(roll):
    """Legends of the Wulin: a set is worth ten for each die plus its digit (a ten reads 0); the best set counts."""
    return max(10 * len(list(group)) + face % 10 for face, group in groupby(roll))


def total_one_ring_roll(roll):
    """The One Ring, when weary: success dice of three or less count nothing, and sixes raise the degree."""
    total = sum(die for die in roll if die > 3)
    if total < 60:
        return "failure"
    match roll.count(6):
        case 0:
            return "success"
        case 1:
            return "great success"
        case _:
            return "extraordinary success"


WARHAMMER_WOUNDS = {1: 0, 2: 0, 3: 1, 4: 1, 5: 1, 6: 2}


def count_kill_team_damage(attack, defence):
    """Kill Team, simplified: criticals deal 4 and hits 3; a critical save stops either, a normal save a hit."""
    results = [WARHAMMER_WOUNDS[die] for die in attack]
    criticals, hits = results.count(2), results.count(1)
    for save in defence:
        if save == 6 and criticals:
            criticals -= 1
        elif save >= 4 and hits:
            hits -= 1
    return 4 * criticals + 3 * hits


# Each rule with the number of sides of its dice, and the size of each of its pools: 20 dice in all.
RULES = [
    (resolve_blades_action, 6, [20]),
    (resolve_shadowrun_test, 6, [20]),
    (count_vampire_successes, 10, [20]),
    (count_exalted_successes, 10, [20]),
    (find_reign_best_set, 10, [20]),
    (score_farkle_throw, 6, [20]),
    (classify_yahtzee_hand, 6, [20]),
    (score_tokyo_points, 6, [20]),
    (total_cortex_roll, 10, [20]),
    (total_silhouette_roll, 6, [20]),
    (count_seventh_sea_raises, 10, [20]),
    (total_cthulhutech_roll, 10, [20]),
    (resolve_risk_battle, 6, [10, 10]),
    (count_neon_city_result, 6, [12, 8]),
    (count_sorcerer_victories, 10, [10, 10]),
    (resolve_year_zero_push, 6, [12, 8]),
    (score_ship_captain_crew, 6, [20]),
    (score_wulin_sets, 10, [20]),
    (total_one_ring_roll, 6, [20]),
    (count_kill_team_damage, 6, [12, 8]),
]
