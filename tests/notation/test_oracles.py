"""The odds against two oracles: rules written as Python functions, and every roll that the sampler can make."""

import heapq
import random
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations, count
from math import floor

import pytest
from brute_force import enumerate_probabilities, get_probabilities

import dicewright as dw
from dicewright.notation.dialect_resolution import parse_expression
from dicewright.notation.dialects import DIALECTS
from dicewright.notation.sampler import Sampler
from dicewright.notation.unparser import unparse_node


class FacesExhausted(Exception):
    pass


def explore_rolls(simulate, max_run_count):
    """Return the probabilities of `simulate(choose_face)`, likeliest rolls first, and the unexplored probability."""
    probabilities, sequence_numbers = defaultdict(Fraction), count()
    queue = [(1, 0, ())]
    for _ in range(max_run_count):
        if not queue:
            break
        denominator, _, prefix = heapq.heappop(queue)
        remaining_faces = iter(prefix)

        def choose_face(faces, remaining_faces=remaining_faces):
            for face in remaining_faces:
                return face
            raise FacesExhausted(faces)

        try:
            outcome = simulate(choose_face)
            probabilities[outcome] += Fraction(1, denominator)
        except FacesExhausted as exhausted:
            [faces] = exhausted.args
            for face in faces:
                heapq.heappush(queue, (denominator * len(faces), next(sequence_numbers), (*prefix, face)))
    return dict(probabilities), sum(Fraction(1, denominator) for denominator, _, _ in queue)


def assert_probabilities_agree(die, expected, unexplored_probability):
    actual = get_probabilities(die.distribution)
    if not unexplored_probability:
        assert actual == expected
        assert (die.min, die.max, die.error) == (min(expected), max(expected), 0)
    for outcome, probability in expected.items():
        assert die.distribution.min <= outcome <= die.distribution.max
        assert actual.get(outcome, 0) >= probability - 2 * Fraction(die.error), outcome
    assert die.error < 1e-15


def create_fair_die(side_count):
    return {face: Fraction(1, side_count) for face in range(1, side_count + 1)}


def count_sets(dice, min_size=2):
    return sum(size >= min_size for size in Counter(dice).values())


@pytest.mark.parametrize(
    ("text", "rule", "side_counts"),
    [
        ("4d6kh3", lambda *dice: sum(dice) - min(dice), [6] * 4),
        ("4d4-L", lambda *dice: sum(dice) - min(dice), [4] * 4),
        ("4d4-h-L+1", lambda *dice: sum(sorted(dice)[1:3]) + 1, [4] * 4),
        ("5d4dl2dh1+2", lambda *dice: sum(sorted(dice)[2:4]) + 2, [4] * 5),
        ("4d4kh3kl2", lambda *dice: sum(sorted(dice)[1:3]), [4] * 4),
        ("{2d6+1d8}kh2", lambda *dice: sum(dice) - min(dice), [6, 6, 8]),
        ("{2d4,1d8,5}dl1", lambda a, b, c: a + b + c + 5 - min(a + b, c, 5), [4, 4, 8]),
        (
            "{d6/2,d4,d4/3}dh1",
            lambda a, b, c: sum(sorted([Fraction(a, 2), b, Fraction(c, 3)])[:2]),
            [6, 4, 4],
        ),
        (
            "{3d3kh2+2d4}kl2",
            lambda *dice: sum(sorted([*sorted(dice[:3])[1:], *dice[3:]])[:2]),
            [3, 3, 3, 4, 4],
        ),
        ("count(4d6kh3=4)", lambda *dice: sorted(dice)[1:].count(4), [6] * 4),
        ("count(4d6>=5f<=2)", lambda *dice: sum((x >= 5) - (x <= 2) for x in dice), [6] * 4),
        ("count(3d6>=4,=6f1)", lambda *dice: sum((x >= 4) + (x == 6) - (x == 1) for x in dice), [6] * 3),
        ("count(3d6>=(d4+2))", lambda target, *dice: sum(x >= target + 2 for x in dice), [4, 6, 6, 6]),
        ("3d4kh(d3)", lambda kept, *dice: sum(sorted(dice)[-kept:]), [3, 4, 4, 4]),
        ("3d6sf<3", lambda *dice: sum(-x if x < 3 else x for x in dice), [6] * 3),
        ("3d6df1", lambda *dice: sum(-1 if x == 1 else x for x in dice), [6] * 3),
        ("3d6min2max5", lambda *dice: sum(min(max(x, 2), 5) for x in dice), [6] * 3),
        ("4d4p=2", lambda *dice: sum(x for x in dice if x != 2), [4] * 4),
        ("2d6ro<=2", lambda a, b, c, e: (a if a > 2 else b) + (c if c > 2 else e), [6] * 4),
        ("2d6ra6", lambda a, b, c: a + b + c * (6 in (a, b)), [6] * 3),
        ("2d4!o", lambda a, b, c, e: a + b * (a == 4) + c + e * (c == 4), [4] * 4),
        ("2d4!!okl1", lambda a, b, c, e: min(a + b * (a == 4), c + e * (c == 4)), [4] * 4),
        ("(2d6kh1)ro<=3", lambda a, b, c: max(a, b) if max(a, b) > 3 else c, [6] * 3),
        ("3d4roh1", lambda new, *dice: sum(dice) - max(dice) + new, [4] * 4),
        ("4d3rol2dl1", lambda a, b, *dice: sum(sorted([a, b, *sorted(dice)[2:]])[1:]), [3] * 6),
        ("4d4rol1kl2", lambda new, *dice: sum(sorted([new, *sorted(dice)[1:]])[:2]), [4] * 5),
        ("6d3mt", lambda *dice: count_sets(dice), [3] * 6),
        ("5d5mt3", lambda *dice: count_sets(dice, 3), [5] * 5),
        ("3d6mt1", lambda *dice: len(set(dice)), [6] * 3),
        ("5d4kh4mt", lambda *dice: count_sets(sorted(dice)[1:]), [4] * 5),
        ("{2d4+2d6}mt", lambda *dice: count_sets(dice), [4, 4, 6, 6]),
        ("2d4uo", lambda a, b, c: a + (c if a == b else b), [4] * 3),
        ("repeat(2,2d4kh1)kl1", lambda a, b, c, e: min(max(a, b), max(c, e)), [4] * 4),
        ("count(repeat(2,2d4)>=6)", lambda a, b, c, e: (a + b >= 6) + (c + e >= 6), [4] * 4),
        ("sum(2d4)ro<5", lambda a, b, c, e: c + e if a + b < 5 else a + b, [4] * 4),
        ("sum(d4/2)ro<1", lambda a, b: Fraction(b if a == 1 else a, 2), [4] * 2),
        ("d{1-d4,2..3,4+d4}", lambda a, b: {1: 1 - b, 4: 4 + b}.get(a, a), [4] * 2),
        ("d6/d4-d2*3", lambda a, b, c: Fraction(a, b) - c * 3, [6, 4, 2]),
        ("-d8//3+d6%4", lambda a, b: -a // 3 + b % 4, [8, 6]),
        ("-d4^2+2*d2**d3^2", lambda a, b, c: -(a**2) + 2 * b**c**2, [4, 2, 3]),
        ("pow(d3,-d2)+sign(d3-2)", lambda a, b, c: Fraction(1, a**b) + c - 2, [3, 2, 3]),
        ("halfup((d6-4)/2)", lambda a: floor(Fraction(a - 4, 2) + Fraction(1, 2)), [6]),
        ("abs(d6-d6)*1.5", lambda a, b: abs(a - b) * Fraction(3, 2), [6, 6]),
        ("2d6>d8+1", lambda a, b, c: a + b > c + 1, [6, 6, 8]),
        ("digits(d6,d6)", lambda a, b: 10 * a + b, [6, 6]),
        ("max(d6-2,1,d2)", lambda a, b: max(a - 2, 1, b), [6, 2]),
        ("2d{1,1,2,-3}", lambda *dice: sum((1, 1, 2, -3)[x - 1] for x in dice), [4, 4]),
        ("2dF.1", lambda *dice: sum((x == 6) - (x == 1) for x in dice), [6, 6]),
        ("(d3)d4kh2", lambda size, *dice: sum(sorted(dice[:size])[-2:]), [3, 4, 4, 4]),
    ],
)
def test_odds_equal_enumeration(text, rule, side_counts):
    expected = enumerate_probabilities(rule, *map(create_fair_die, side_counts))
    assert get_probabilities(dw.odds(text).distribution) == expected


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("3d9u", sum),
        ("7d9u", sum),
        ("9d9u", sum),
        ("4d9ukh2", lambda dice: sum(dice[2:])),
        ("count(4d9udh1>=4)", lambda dice: sum(x >= 4 for x in dice[:3])),
    ],
)
def test_unique_dice_are_a_random_subset(text, rule):
    subsets = list(combinations(range(1, 10), int(text.removeprefix("count(")[0])))
    expected = {
        outcome: Fraction(size, len(subsets)) for outcome, size in Counter(map(rule, subsets)).items()
    }
    assert get_probabilities(dw.odds(text).distribution) == expected


def test_unique_dice_follow_the_weights_of_the_faces():
    # A first 1 (1/2) is followed by 2 or 3 equally; a first 2 or 3 (1/4 each) by a 1 two times in three.
    expected = {3: Fraction(5, 12), 4: Fraction(5, 12), 5: Fraction(1, 6)}
    assert get_probabilities(dw.odds("2d{1,1,2,3}u").distribution) == expected


def roll_chain(choose_face, side_count, threshold=None):
    """Return a die and the extra dice that it explodes into on `threshold` or more."""
    faces = [choose_face(range(1, side_count + 1))]
    while faces[-1] >= (threshold or side_count):
        faces.append(choose_face(range(1, side_count + 1)))
    return faces


def roll_penetrating(choose_face):
    first, *extra_faces = roll_chain(choose_face, 4)
    return [first, *(face - 1 for face in extra_faces)]


def roll_with_two_extra_dice(choose_face):
    dice = [choose_face(range(1, 5)) for _ in range(3)]
    for face in dice:
        if face >= 3 and len(dice) < 5:
            dice.append(choose_face(range(1, 5)))
    return dice


def roll_exploding_total(choose_face):
    total = choose_face(range(1, 4)) + choose_face(range(1, 4))
    return total + (roll_exploding_total(choose_face) if total == 6 else 0)


@pytest.mark.parametrize(
    ("text", "simulate"),
    [
        ("2d4!kh2", lambda f: sum(sorted(roll_chain(f, 4) + roll_chain(f, 4))[-2:])),
        ("{d4!+d3!}kh2", lambda f: sum(sorted(roll_chain(f, 4) + roll_chain(f, 3))[-2:])),
        ("{d4!dh1+d3!}kl2", lambda f: sum(sorted(sorted(roll_chain(f, 4))[:-1] + roll_chain(f, 3))[:2])),
        ("{d4!dl1+d3!}dh1", lambda f: sum(sorted(sorted(roll_chain(f, 4))[1:] + roll_chain(f, 3))[:-1])),
        ("2d4!dl1", lambda f: sum(sorted(roll_chain(f, 4) + roll_chain(f, 4))[1:])),
        ("2d4!mt", lambda f: count_sets(roll_chain(f, 4) + roll_chain(f, 4))),
        ("2d6!>=5kh3", lambda f: sum(sorted(roll_chain(f, 6, 5) + roll_chain(f, 6, 5))[-3:])),
        ("3d4!!kh2", lambda f: sum(sorted(sum(roll_chain(f, 4)) for _ in range(3))[1:])),
        ("2d4!pkl2", lambda f: sum(sorted(roll_penetrating(f) + roll_penetrating(f))[:2])),
        ("2d4!!pkh1", lambda f: max(sum(roll_penetrating(f)), sum(roll_penetrating(f)))),
        ("count(2d4!>=3f1)", lambda f: sum((x >= 3) - (x == 1) for x in roll_chain(f, 4) + roll_chain(f, 4))),
        ("count(3d4!!kh2=5)", lambda f: sorted(sum(roll_chain(f, 4)) for _ in range(3))[1:].count(5)),
        ("3d4x2>=3", lambda f: sum(roll_with_two_extra_dice(f))),
        ("3d4x2>=3dl1", lambda f: sum(sorted(roll_with_two_extra_dice(f))[1:])),
        ("sum(2d3)!", roll_exploding_total),
    ],
)
def test_explosions_agree_with_simulation(text, simulate):
    expected, unexplored_probability = explore_rolls(simulate, 8000)
    assert unexplored_probability < 0.01
    assert_probabilities_agree(dw.odds(text), expected, unexplored_probability)


COMMON_MODIFIERS = "rol1 roh2 u uo !o !!o kh(d2) ro=(d2)"
MODIFIERS = {
    "roll20": "r1 ro<2 ! !! !p !!p !>3 !1 kh1 kh2 kl2 dl1 dh1 k3 d1 min2 max3",
    "foundry": "r1 rr<2 x xo x2>2 x1=1 xo2>=3 xo<3 kh kh2 kl2 d dh min2 max3 !! !p",
    "avrae": "rr1 ro>2 e3 e<2 ra3 ra>1 kh2 kl1 ph1 pl1 k>1 p2 mi2 ma2",
    "rpg-dice-roller": "r=1 ro<3 ! !! !p !>2 kh2 kl1 dl1 dh1 min2 max3",
}
SCORINGS = {
    "roll20": ">3 =2 <2f3 >2f<2 >[[d2+1]] mt",
    "foundry": "cs>2 even odd cs=2df=1 cs>2df sf<2 df cf cs ms3 cs>1sf1",
    "avrae": ">4 mt",
    "rpg-dice-roller": ">2 <>2 >=3f=1 mt3",
}
SIDES = "3 4 4 4 {1,1,3,4} {-1,0,3} (d2+2) {1..2,2+d2} {d3/2}"


def generate_text(generator, dialect):
    modifiers = MODIFIERS[dialect].split() * 2 + COMMON_MODIFIERS.split()

    def generate_dice(max_modifier_count):
        dice_count = generator.choice(["1", "2", "2", "3", "(d2)", "(d2-1)"])
        suffix = "".join(generator.choices(modifiers, k=generator.randint(0, max_modifier_count)))
        return f"{dice_count}d{generator.choice(SIDES.split())}{suffix}"

    scoring = generator.choice(SCORINGS[dialect].split()) if generator.random() < 0.4 else ""
    keep = generator.choice(["kh1", "kl1", "dl1", "kh2", ""])
    return generator.choice(
        [
            *[generate_dice(3) + scoring] * 6,
            f"({generate_dice(2)}){generator.choice(modifiers)}",
            f"sum({generate_dice(1)}){generator.choice(modifiers)}",
            f"repeat(2,{generate_dice(1)}){generator.choice(modifiers)}{scoring}",
            f"{{{generate_dice(1)}+{generate_dice(1)}}}{keep}{scoring}",
            f"{{{generate_dice(1)},{generate_dice(1)}/2,2}}{keep}{scoring}",
            f"{{{generate_dice(1)}+1}}{scoring}",
            f"{generate_dice(1)}{generator.choice(['-', '*', '>=', '//', '^'])}({generate_dice(1)})",
        ]
    )


def check_against_sampler(text, dialect, max_run_count=300):
    """Compare the odds of `text` with the sampler and with its unparsed form. Return whether it has odds."""
    try:
        die = dw.odds(text, dialect, time_limit=0.5)
    except dw.DiceError:
        return False
    expression = parse_expression(text, dialect)
    results = explore_rolls(
        lambda choose: Sampler(choose).sample_rolls(expression, 1)[0].total, max_run_count
    )
    assert_probabilities_agree(die, *results)
    if "selected at once" not in expression.notes[0]:  # only Avrae can spell that
        try:
            assert dw.odds(unparse_node(expression.tree)).floats() == pytest.approx(die.floats(), abs=1e-15)
        except dw.DiceError as error:
            assert "A condition applies to each die" in error.message  # only a warning in a named dialect
    return True


@pytest.mark.parametrize("dialect", DIALECTS)
def test_random_texts_agree_with_sampler(dialect):
    generator = random.Random(dialect)
    assert sum(check_against_sampler(generate_text(generator, dialect), dialect) for _ in range(50)) > 25


@pytest.mark.parametrize("seed", range(25))
def test_keep_after_a_reroll_by_rank_equals_enumeration(seed):
    generator = random.Random(seed)
    reroll_count, low_count, high_count = (
        generator.randint(1, 2),
        generator.randint(0, 2),
        generator.randint(0, 2),
    )
    end = generator.choice("lh")

    def sum_kept(*dice):
        old_dice = sorted(dice[:5], reverse=end == "h")[reroll_count:]
        return sum(sorted([*old_dice, *dice[5:]])[low_count : 5 - high_count])

    drops = f"dl{low_count}" * bool(low_count) + f"dh{high_count}" * bool(high_count)
    expected = enumerate_probabilities(sum_kept, *[create_fair_die(3)] * (5 + reroll_count))
    assert get_probabilities(dw.odds(f"5d3ro{end}{reroll_count}{drops}").distribution) == expected


@pytest.mark.parametrize("seed", range(25))
def test_keep_of_distinct_dice_equals_enumeration(seed):
    generator = random.Random(seed)
    low, dice_count, end = generator.randint(-3, 3), generator.randint(2, 6), generator.choice("lh")
    high, kept_count = low + dice_count + generator.randint(-1, 5), generator.randint(1, dice_count)
    rolls = combinations(sorted(range(low, high + 1), reverse=end == "h"), dice_count)
    expected = dw.Die([sum(roll[:kept_count]) for roll in rolls])
    assert dict(dw.odds(f"{dice_count}d{{{low}..{high}}}uk{end}{kept_count}")) == dict(expected)


@pytest.mark.parametrize("seed", range(25))
def test_joint_selection_equals_every_roll_of_the_sampler(seed):
    generator = random.Random(seed)
    operation = generator.choice(["k", "p", "ro"])
    selectors = [
        generator.choice(["h1", "h2", "l1", "l3"]),
        *generator.sample(["h1", "l1", "l2", "2", ">2"], 2),
    ]
    text = f"{3 if operation == 'ro' else 4}d3" + "".join(operation + selector for selector in selectors)
    expression = parse_expression(text, "avrae")
    results = explore_rolls(lambda choose: Sampler(choose).sample_rolls(expression, 1)[0].total, 2000)
    assert results[1] == 0
    assert_probabilities_agree(dw.odds(text, "avrae"), *results)
