"""Brute-force definitions of the queries on pools and hands, as functions of a roll in descending order."""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations, groupby, product
from math import prod

import dicewright as dw


def sort_descending(faces):
    return tuple(sorted(faces, reverse=True))


def sum_probabilities(pairs):
    probabilities = defaultdict(Fraction)
    for outcome, probability in pairs:
        probabilities[outcome] += probability
    return dict(probabilities)


def apply_oracle(oracle, probabilities):
    return sum_probabilities((oracle(roll), probability) for roll, probability in probabilities.items())


def enumerate_rolls(dice):
    """Return the probability of each sorted roll of `dice`."""
    return sum_probabilities(
        (sort_descending(face for face, _ in roll), prod(probability for _, probability in roll))
        for roll in product(*[die.items() for die in dice])
    )


def enumerate_deals(cards, *sizes):
    """Return the probability of each tuple of sorted hands."""

    def generate_deals(cards, sizes):
        if not sizes:
            yield ()
            return
        for indices in combinations(range(len(cards)), sizes[0]):
            hand = sort_descending(cards[index] for index in indices)
            other_cards = [card for index, card in enumerate(cards) if index not in indices]
            yield from ((hand, *other_hands) for other_hands in generate_deals(other_cards, sizes[1:]))

    counts = Counter(generate_deals(cards, sizes))
    return {hands: Fraction(count, counts.total()) for hands, count in counts.items()}


def find_longest_straight(roll):
    runs = groupby(enumerate(sorted(set(roll))), lambda pair: pair[1] - pair[0])
    return max((len(list(run)) for _, run in runs), default=0)


def stop_at_first_pair(state, face, count):
    return dw.Done(face) if count >= 2 else state


def is_odd(face):
    return face % 2 == 1


def create_versus_query(ties):
    def count_pairs(ours, theirs):
        pairs = list(zip(ours, theirs))
        won = sum(a > b or (a == b and ties == "win") for a, b in pairs)
        return won, sum(a < b or (a == b and ties == "lose") for a, b in pairs)

    return lambda ours, theirs: ours.versus(theirs, ties), count_pairs


# name: (query, oracle)
QUERIES = {
    "sum": (lambda pool: pool.sum(), sum),
    "highest": (lambda pool: pool.highest(2), lambda roll: sum(roll[:2])),
    "lowest": (lambda pool: pool.lowest(2), lambda roll: sum(roll[-2:])),
    "lowest one": (lambda pool: pool.lowest(), lambda roll: sum(roll[-1:])),
    "keep": (lambda pool: pool.keep(1, 3), lambda roll: sum(roll[1:3])),
    "keep all but one": (lambda pool: pool.keep(1, 10**18), lambda roll: sum(roll[1:])),
    "count": (lambda pool: pool.count(lambda face: face > 2), lambda roll: sum(face > 2 for face in roll)),
    "count odd": (lambda pool: pool.count(is_odd), lambda roll: sum(map(is_odd, roll))),
    "counts": (
        lambda pool: pool.count(1, low={1, 3}),
        lambda roll: (roll.count(1), roll.count(1) + roll.count(3)),
    ),
    "sets": (
        lambda pool: pool.sets(),
        lambda roll: sort_descending(n for n in Counter(roll).values() if n > 1),
    ),
    "singles": (lambda pool: pool.sets(1), lambda roll: sort_descending(Counter(roll).values())),
    "largest set": (lambda pool: pool.largest_set(), lambda roll: max(Counter(roll).values(), default=0)),
    "straight": (lambda pool: pool.longest_straight(), find_longest_straight),
    "rolls": (lambda pool: pool.rolls(), lambda roll: roll),
    "top rolls": (lambda pool: pool.rolls(keep=2), lambda roll: roll[:2]),
    "map": (lambda pool: pool.map(lambda roll: sum(roll) + len(roll)), lambda roll: sum(roll) + len(roll)),
    "ascending fold": (
        lambda pool: pool.fold(stop_at_first_pair, "none", lowest_first=True),
        lambda roll: min((face for face in roll if roll.count(face) > 1), default="none"),
    ),
}
JOINT_QUERIES = {
    **{f"ties {ties}": create_versus_query(ties) for ties in ("win", "lose", None)},
    "contest": (lambda a, b: a.contest(b), lambda a, b: (a > b) - (a < b)),
    "apply": (lambda a, b: dw.apply(lambda x, n, y: (y, n, x), a, 7, b), lambda a, b: (b, 7, a)),
    **{
        f"fold {lowest_first}": (
            lambda a, b, lowest_first=lowest_first: dw.fold(
                lambda total, _, ours, theirs: total + max(ours - theirs, 0),
                0,
                a,
                b,
                lowest_first=lowest_first,
            ),
            lambda a, b: (Counter(a) - Counter(b)).total(),
        )
        for lowest_first in (False, True)
    },
}
