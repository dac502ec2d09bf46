"""Pools and decks that change, compared with enumeration. DICE_POOL_SEEDS sets the number of random cases."""

import os
import random
from fractions import Fraction
from itertools import permutations
from math import inf

import pytest
from pool_oracles import (
    JOINT_QUERIES,
    QUERIES,
    apply_oracle,
    enumerate_deals,
    is_odd,
    sort_descending,
    sum_probabilities,
)

import dicewright as dw

SEEDS = range(int(os.environ.get("DICE_POOL_SEEDS", 40)))
D6, D10 = dw.d(6), dw.d(10)
RARE_FACES = {2, 6}  # the only faces that explode, so that the oracle can truncate its explosions early
MIN_PROBABILITY = 1e-16


class OraclePool:
    """The probability of each roll, as a sorted tuple of (face, index of the die in `dice`)."""

    def __init__(self, dice, indices):
        self.dice, self.rolls = dice, {(): Fraction(1)}
        self.update(lambda _: ((), indices))

    def update(self, split_roll, explodes=lambda face, index: False):
        """Replace each roll by the dice that `split_roll` keeps, and new rolls of the indices that it lists."""
        pending = apply_oracle(lambda roll: tuple(map(tuple, split_roll(roll))), self.rolls)
        finished = []
        while pending:
            next_pending = []
            for (kept, indices), probability in pending.items():
                if not indices:
                    finished.append((tuple(sorted(kept)), probability))
                elif probability > MIN_PROBABILITY:
                    for face, chance in self.dice[indices[0]].items():
                        later_indices = indices if explodes(face, indices[0]) else indices[1:]
                        state = tuple(sorted([*kept, (face, indices[0])])), later_indices
                        next_pending.append((state, probability * chance))
            pending = sum_probabilities(next_pending)
        self.rolls = sum_probabilities(finished)

    def keep_highest(self, count):
        self.update(lambda roll: (sorted(roll, key=lambda die: (-die[0], die[1]))[:count], ()))

    def keep_lowest(self, count):
        self.update(lambda roll: (roll[:count], ()))

    def drop_faces(self, test):
        self.update(lambda roll: ([die for die in roll if not test(die[0])], ()))

    def reroll_lowest(self, count, test):
        def split_roll(roll):
            positions = [position for position, (face, _) in enumerate(roll) if not test or test(face)][
                :count
            ]
            kept = [die for position, die in enumerate(roll) if position not in positions]
            return kept, [roll[position][1] for position in positions]

        self.update(split_roll)

    def explode_dice(self, test):
        self.update(
            lambda roll: (roll, [index for face, index in roll if test(face)]), lambda face, _: test(face)
        )

    def get_rolls(self):
        return apply_oracle(lambda roll: sort_descending(face for face, _ in roll), self.rolls)


def choose_transformation(generator, is_pool):
    test = generator.choice([is_odd, lambda face: face < 3, lambda face: face > 2, lambda face: face == 1])
    count = generator.choice([0, 1, 1, 2, 2, 3])
    choices = [("keep_highest", count), ("keep_lowest", count), ("drop_faces", test)]
    return generator.choice(
        choices + [("reroll_lowest", count, test), ("reroll_lowest", count, None)] * is_pool
    )


def create_random_pool(generator, max_size, explodes=False):
    """Return a randomly transformed pool and the probability of each of its rolls."""
    dice = []
    for faces in generator.sample(
        [(1, 3), (1, 3, 4), (-1, 1, 5), (0, 3, 400), (1, 4, 5)], generator.choice([1, 1, 2])
    ):
        weights = {face: generator.randint(1, 3) * (10**5 if explodes else 1) for face in faces}
        dice.append(dw.Die(weights | dict.fromkeys(generator.choice([(2,), (6,), (2, 6)]), 1)))
    indices = sorted(generator.randrange(len(dice)) for _ in range(generator.randint(1, max_size)))
    pool, oracle = dw.Pool([dice[index] for index in indices]), OraclePool(dice, indices)
    transformations = [
        choose_transformation(generator, True) for _ in range(generator.randint(1 - explodes, 3 - explodes))
    ]
    if explodes:
        transformations.insert(
            generator.randint(0, len(transformations)), ("explode_dice", RARE_FACES.__contains__)
        )
    for name, *arguments in transformations:
        pool = getattr(pool, name)(*arguments)
        getattr(oracle, name)(*arguments)
    return pool, oracle.get_rolls()


def transform_hand(generator, hand):
    """Return a randomly transformed hand, and the same transformation as a function of a sorted roll."""
    name, argument = choose_transformation(generator, False)
    oracle = {
        "keep_highest": lambda roll: roll[:argument],
        "keep_lowest": lambda roll: roll[::-1][:argument][::-1],
        "drop_faces": lambda roll: tuple(card for card in roll if not argument(card)),
    }[name]
    return getattr(hand, name)(argument), oracle


def assert_queries_match(multiset, rolls):
    for name, (query, oracle) in QUERIES.items():
        assert dict(query(multiset)) == apply_oracle(oracle, rolls), name


@pytest.mark.parametrize("seed", SEEDS)
def test_transformed_pool_matches_enumeration(seed):
    assert_queries_match(*create_random_pool(random.Random(seed), 4))


@pytest.mark.parametrize("seed", SEEDS[::4])
def test_exploded_pool_matches_truncated_enumeration(seed):
    pool, rolls = create_random_pool(random.Random(seed), 2, explodes=True)
    for name, (query, oracle) in QUERIES.items():
        with dw.Budget(bits=64):
            probabilities = query(pool).floats()
        expected = apply_oracle(oracle, rolls)
        error = sum(
            abs(probabilities.get(key, 0) - expected.get(key, 0)) for key in {*probabilities, *expected}
        )
        assert error < 1e-12, name


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_ranks_after_a_reroll_of_mixed_dice_match_enumeration(seed):
    generator = random.Random(seed)
    dice = [dw.Die(generator.sample(range(-2, 5), face_count)) for face_count in (2, 3)]
    pool, oracle = dw.Pool({dice[0]: 3, dice[1]: 2}), OraclePool(dice, [0, 0, 0, 1, 1])
    arguments = generator.randint(1, 3), generator.choice([None, is_odd])
    pool = pool.reroll_lowest(*arguments)
    oracle.reroll_lowest(*arguments)
    rolls = oracle.get_rolls()
    for start, stop in (0, 1), (0, 4), (1, 2), (3, 4), (2, 5), (1, 3):
        assert dict(pool.keep(start, stop)) == apply_oracle(
            lambda roll, s=slice(start, stop): sum(roll[s]), rolls
        )


@pytest.mark.parametrize("seed", SEEDS[::8])
def test_pool_exploded_twice_matches_truncated_enumeration(seed):
    generator = random.Random(seed)
    die = dw.Die({1: 10**5, 3: 2 * 10**5, 2: 1, 6: 2})
    pool, oracle = die.pool(2), OraclePool([die], [0, 0])
    for _ in range(2):
        test = generator.choice([{2}, {6}, {2, 6}]).__contains__
        pool = pool.explode_dice(test)
        oracle.explode_dice(test)
    for name in "sum", "highest", "lowest", "count odd", "counts":
        query, define = QUERIES[name]
        probabilities, expected = query(pool).floats(), apply_oracle(define, oracle.get_rolls())
        assert sum(abs(probabilities.get(key, 0) - expected[key]) for key in expected) < 1e-12, name


def test_ranks_of_dice_that_nearly_always_explode_are_exact():
    # Each die is a run of 2s to 10s and then a 1, so it shows no 10 if a 1 comes before the first 10.
    assert D10.pool(5).explode_dice(range(2, 11)).highest()[10] == 1 - Fraction(1, 2**5)


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_sums_of_a_hand_match_enumeration(seed):
    generator = random.Random(seed)
    cards = generator.choice([[*range(-2, 5)], [*generator.sample(range(-3, 9, 2), 3)] * 3, [0, 0, 0, 2, 2]])
    size = generator.randint(1, len(cards))
    hand, rolls = dw.Deck(cards).deal(size), apply_oracle(lambda deal: deal[0], enumerate_deals(cards, size))
    for name in "sum", "highest", "lowest", "keep", "count odd":
        query, oracle = QUERIES[name]
        assert dict(query(hand)) == apply_oracle(oracle, rolls), name


def test_sum_drawn_from_a_shoe_has_the_mean_of_its_cards():
    # Each other card comes before all 16 stop cards with a probability of 1/17.
    assert dw.Deck(range(1, 14), 16).draw_until(1).sum().mean == 1 + Fraction(16 * 90, 17)


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_two_transformed_pools_match_enumeration(seed):
    generator = random.Random(seed)
    (ours, our_rolls), (theirs, their_rolls) = (
        create_random_pool(generator, 3),
        create_random_pool(generator, 2),
    )
    roll_pairs = {(a, b): our_rolls[a] * their_rolls[b] for a in our_rolls for b in their_rolls}
    for name, (query, oracle) in JOINT_QUERIES.items():
        assert dict(query(ours, theirs)) == apply_oracle(lambda pair, f=oracle: f(*pair), roll_pairs), name
    joined_rolls = apply_oracle(lambda pair: sort_descending(pair[0] + pair[1])[:3], roll_pairs)
    assert_queries_match((ours + theirs).keep_highest(3), joined_rolls)
    assert (ours + theirs).sum().same_odds(ours.sum() + theirs.sum())


@pytest.mark.parametrize("seed", SEEDS)
def test_transformed_hands_of_one_deal_match_enumeration(seed):
    generator = random.Random(seed)
    cards = generator.choices([-1, 1, 2, 3, 4, 400], k=6)
    hands = dw.Deck(cards).deal(3, 2)
    second_index = generator.choice([0, 1, 1])  # 0 gives two views of one hand
    (ours, our_oracle), (theirs, their_oracle) = (
        transform_hand(generator, hands[i]) for i in (0, second_index)
    )
    pairs = apply_oracle(
        lambda deal: (our_oracle(deal[0]), their_oracle(deal[second_index])), enumerate_deals(cards, 3, 2)
    )
    assert_queries_match(ours, apply_oracle(lambda pair: pair[0], pairs))
    for name, (query, oracle) in JOINT_QUERIES.items():
        assert dict(query(ours, theirs)) == apply_oracle(lambda pair, f=oracle: f(*pair), pairs), name


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_draw_until_matches_every_shuffle(seed):
    generator = random.Random(seed)
    cards, stop_count = [1, 3, *generator.choices([-2, 1, 2, 3, 4, 400], k=3)], generator.randint(1, 2)

    def draw_cards(shuffle):
        last_index = [index for index, card in enumerate(shuffle) if is_odd(card)][stop_count - 1]
        return sort_descending(shuffle[: last_index + 1])

    rolls = sum_probabilities((draw_cards(shuffle), Fraction(1, 120)) for shuffle in permutations(cards))
    hand = dw.Deck(cards).draw_until(is_odd, stop_count)
    assert_queries_match(hand, rolls)
    transformed, oracle = transform_hand(generator, hand)
    assert_queries_match(transformed, apply_oracle(oracle, rolls))
    assert dict(dw.apply(lambda *pair: pair, hand, transformed)) == apply_oracle(
        lambda r: (r, oracle(r)), rolls
    )


def test_large_pools_match_identities():
    assert D6.pool(500).keep_highest(3).sum().same_odds(D6.pool(500).highest(3))
    assert D6.pool(200).keep_highest(100).count({5, 6}).same_odds(D6.pool(200).count({5, 6}).clamp(high=100))
    assert D6.pool(200).reroll_lowest(1).sum().same_odds(D6.pool(200).highest(199) + D6)
    assert D6.pool(200).drop_faces(6).highest(2).same_odds(D6.map({6: 0}).pool(200).highest(2))
    assert D10.pool(50).explode_dice().sum().same_odds(50 @ D10.explode())


def test_exploded_pool_has_true_extremes():
    pool = D6.pool(3).explode_dice()
    assert (pool.sum().max, pool.count(6).max) == (inf, inf)
    assert (pool.highest(4).min, pool.highest(4).max) == (3, 24)
    assert list(pool.keep_highest(2).largest_set()) == [1, 2]


def test_dropped_faces_need_no_order_and_are_not_visited():
    pool = dw.Die([1, 2, 10, "skull"]).pool(3).drop_faces("skull")
    numbers = dw.Die([1, 2, 10, 0]).pool(3)
    assert pool.sum().same_odds(numbers.sum())
    assert (
        pool.keep_highest(2)
        .fold(lambda total, face, count: total + face * count, 0)
        .same_odds(numbers.highest(2))
    )


def test_plain_strings_are_listed_in_reverse_alphabetical_order():
    hand, expected = dw.Deck(["b", "c", "a"]).deal(3), [("c", "b", "a")]
    assert list(hand.rolls()) == list(hand.map(tuple)) == expected
    assert list(hand.fold(lambda faces, face, _: (*faces, face), ())) == expected


def test_test_is_evaluated_when_the_pool_is_created():
    pools = [D6.pool(2).drop_faces(lambda face: face > threshold) for threshold in (1, 6)]  # noqa: B023
    assert [pool.sum().max for pool in pools] == [2, 12]


def test_cards_are_added_and_removed():
    deck = dw.Deck({"ace": 4, "king": 1})
    assert deck.add_cards(["joker", "joker", "ace"]).cards == {"ace": 5, "joker": 2, "king": 1}
    assert (
        deck.remove_cards(["ace", "king"]).cards
        == deck.remove_cards({"ace": 1, "king": 1}).cards
        == {"ace": 3}
    )
    assert deck.remove_cards(lambda card: card == "ace").cards == {"king": 1}
    assert deck.add_cards(deck).size == 10
    assert deck.cards == {"ace": 4, "king": 1}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: len(D6.pool(3).drop_faces(1)), "0 to 3"),
        (lambda: D6.pool(3).drop_faces(1).rank(0), "may have no rank 0"),
        (lambda: D6.pool(3).explode_dice().middle(), "3 or more"),
        (lambda: D6.pool(3).explode_dice(range(1, 7)), "never stop"),
        (lambda: D6.explode().pool(3).explode_dice(), "exact dice"),
        (lambda: D6.pool(10**9).reroll_lowest(2).sum(), "limit"),
        (lambda: D6.pool(3).keep_highest(-1), "`count`"),
        (lambda: dw.best_play(D6.pool(3).keep_highest(2), sum), "changed"),
        (lambda: list(dw.Deck([1, 2])), "deck.cards"),
        (lambda: dw.Deck([1, 2]).draw_until(3), "never stop"),
        (lambda: dw.Deck([1, 2]).remove_cards([1, 1]), "Cannot remove 2 of 1: the deck has 1"),
        (lambda: dw.Deck(["ace"]).remove_cards("ace"), r"\['ace'\]"),
        (lambda: dw.Deck([(1, 2)]).remove_cards((1, 2)), r"\[\(1, 2\)\]"),
    ],
)
def test_invalid_use_is_refused(call, message):
    with pytest.raises(dw.DiceError, match=message):
        call()
