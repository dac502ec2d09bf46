"""Every query on a pool or a hand, compared with the enumeration of all rolls or deals."""

from collections import defaultdict
from enum import Enum
from fractions import Fraction

import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pool_oracles import JOINT_QUERIES, QUERIES, apply_oracle, enumerate_deals, enumerate_rolls

import dicewright as dw

Result = Enum("Result", "MISS HIT CRIT")
D6 = dw.d(6)

DICE = st.lists(st.integers(-1, 5) | st.just(400), min_size=1, max_size=4).map(dw.Die) | st.integers(
    1, 4
).map(dw.d)
DECKS = st.lists(st.integers(0, 4) | st.just(400), min_size=4, max_size=8) | st.just([1, 2, 3] * 3)


def create_pool_strategy(max_size):
    identical_dice = st.builds(lambda die, count: [die] * count, DICE, st.integers(0, max_size))
    return identical_dice | st.lists(DICE, max_size=max_size)


@settings(max_examples=60)
@given(create_pool_strategy(5))
def test_pool_queries_match_enumeration(dice):
    rolls = enumerate_rolls(dice)
    for name, (query, oracle) in QUERIES.items():
        assert dict(query(dw.Pool(dice))) == apply_oracle(oracle, rolls), name


@settings(max_examples=60)
@given(DECKS, st.integers(0, 4))
def test_hand_queries_match_enumeration(cards, size):
    hands = apply_oracle(lambda deal: deal[0], enumerate_deals(cards, size))
    for name, (query, oracle) in QUERIES.items():
        assert dict(query(dw.Deck(cards).deal(size))) == apply_oracle(oracle, hands), name


@settings(max_examples=50)
@given(create_pool_strategy(3), create_pool_strategy(3))
def test_queries_of_two_pools_match_enumeration(our_dice, their_dice):
    roll_pairs = {
        (ours, theirs): our_probability * their_probability
        for ours, our_probability in enumerate_rolls(our_dice).items()
        for theirs, their_probability in enumerate_rolls(their_dice).items()
    }
    for name, (query, oracle) in JOINT_QUERIES.items():
        expected = apply_oracle(lambda pair, oracle=oracle: oracle(*pair), roll_pairs)
        assert dict(query(dw.Pool(our_dice), dw.Pool(their_dice))) == expected, name


@settings(max_examples=50)
@given(DECKS, st.integers(0, 2), st.integers(0, 2))
def test_queries_of_two_hands_match_enumeration(cards, first_size, second_size):
    deals = enumerate_deals(cards, first_size, second_size)
    for name, (query, oracle) in JOINT_QUERIES.items():
        expected = apply_oracle(lambda hands, oracle=oracle: oracle(*hands), deals)
        assert dict(query(*dw.Deck(cards).deal(first_size, second_size))) == expected, name


def test_fold_receives_counts_in_argument_order():
    cards = [1, 1, 2, 3, 3]
    ours, theirs = dw.Deck(cards).deal(1, 2)
    counts = dw.fold(
        lambda state, face, *counts: counts if face == 3 else state, (), theirs, dw.d(3).pool(1), ours
    )
    expected = defaultdict(Fraction)
    for (our_hand, their_hand), probability in enumerate_deals(cards, 1, 2).items():
        expected[their_hand.count(3), 0, our_hand.count(3)] += probability * Fraction(2, 3)
        expected[their_hand.count(3), 1, our_hand.count(3)] += probability * Fraction(1, 3)
    assert dict(counts) == expected


@settings(max_examples=40)
@given(st.lists(st.lists(st.text("sfa", max_size=3), min_size=1, max_size=3), min_size=1, max_size=3))
def test_symbols_add_and_cancel(face_lists):
    symbol_type = dw.symbols("s f a", cancel={"f": "s"})

    def count_net_symbols(roll):
        successes, failures, advantages = map("".join(roll).count, "sfa")
        return max(successes - failures, 0), max(failures - successes, 0), advantages

    expected = apply_oracle(count_net_symbols, enumerate_rolls(map(dw.Die, face_lists)))
    dice = [symbol_type.die(*faces) for faces in face_lists]
    assert (
        dict(dw.Pool(dice).sum())
        == dict(sum(dice))
        == dict(dw.apply(lambda *roll: sum(roll), *dice))
        == expected
    )


@pytest.mark.parametrize("ties", ["win", "lose", None])
def test_rounded_pools_keep_their_rare_results(ties):
    exact = dw.Die({1: 3**90, 2: 3**90, 9: 1})
    rounded, theirs = dw.Die.from_distribution(exact.distribution.round_weights(80)), dw.Die([2, 5]).pool(2)
    result, expected = rounded.pool(3).versus(theirs, ties), exact.pool(3).versus(theirs, ties)
    assert list(result) == list(expected)
    assert result.error and result.same_odds(expected)


def test_fold_of_rounded_dice_keeps_rare_outcomes():
    capped = dw.d(2).explode().clamp(high=400)
    assert capped.pool(2).map(sum).max == 800
    assert capped.pool(2).largest_set().error < 1e-30


def test_pool_constructors_agree():
    d4 = dw.d(4)
    for pool in dw.Pool([d4, D6, D6]), dw.Pool({d4: 1, D6: 2}), d4.pool(1) + D6.pool(2):
        assert pool.rolls().same_odds(dw.Pool(d4, D6, D6).rolls())


def test_fractional_faces_are_ranked_and_added():
    halves = dw.d(4) / 2
    assert halves.pool(4).highest(2).same_odds(dw.d(4).pool(4).highest(2) / 2)
    assert halves.pool(5).keep(2, 4).same_odds(dw.d(4).pool(5).keep(2, 4) / 2)


RANK_QUERIES = [
    lambda faces: faces.highest(),
    lambda faces: faces.lowest(),
    lambda faces: faces.middle(),
    lambda faces: faces.rank(1),
    lambda faces: faces.keep(0, 2),
    lambda faces: faces.rolls(keep=1),
    lambda faces: faces.keep_highest(2),
    lambda faces: faces.keep_lowest(2),
    lambda faces: faces.versus(dw.Die(["hit"])),
    lambda faces: faces.contest(dw.Die(["hit"])),
]


@pytest.mark.parametrize("query", RANK_QUERIES)
def test_ranks_refuse_plain_strings(query):
    weights = {"miss": 9, "hit": 10, "crit": 1}
    for multiset in dw.Die(weights).pool(3), dw.Deck(weights).deal(3):
        with pytest.raises(dw.DiceError, match="Enum"):
            query(multiset)


def test_strings_are_counted_and_matched():
    deck = dw.Deck({"land": 2, "spell": 2})
    assert dict(deck.deal(1).highest()) == {"land": Fraction(1, 2), "spell": Fraction(1, 2)}
    assert deck.deal(2).count("land")[2] == deck.deal(2).rolls()["land", "land"] == Fraction(1, 6)
    assert dw.Die(["a", "b"]).pool(2).largest_set()[2] == Fraction(1, 2)


def test_enum_members_rank_in_declaration_order():
    weights = {Result.MISS: 9, Result.HIT: 10, Result.CRIT: 1}
    values = {result.value: weight for result, weight in weights.items()}
    for create in (lambda faces: dw.Die(faces).pool(3)), (lambda faces: dw.Deck(faces).deal(3)):
        named, numbered = create(weights), create(values)
        for index in 0, 1, -1:
            assert dict(named.rank(index)) == dict(numbered.rank(index).map(Result))
        assert named.keep_highest(2).count(Result.HIT).same_odds(numbered.keep_highest(2).count(2))
        assert named.rolls(keep=2)[Result.CRIT, Result.MISS] == numbered.rolls(keep=2)[3, 1]
        assert named.versus(create(weights), "win").same_odds(numbered.versus(create(values), "win"))
        assert named.contest(create(weights)).same_odds(numbered.contest(create(values)))


def test_counts_add_component_by_component():
    assert (D6.pool(4).count(6, 1) + D6.pool(1).count(6, 1)).same_odds(D6.pool(5).count(6, 1))
    battle = D6.pool(1).versus(D6.pool(1))
    assert (battle + battle)[1, 1] == 2 * Fraction(15, 36) ** 2


def test_named_counts_have_attributes_and_marginals():
    counts = D6.pool(4).count(hits={5, 6}, ones=1)
    assert counts.chance(lambda roll: roll.ones > roll.hits) == Fraction(85, 432)
    assert counts.get_marginal("hits").same_odds(D6.pool(4).count({5, 6}))
    assert D6.pool(2).count(self=6).chance(lambda roll: roll.self == 2) == Fraction(1, 36)


def test_empty_pool_of_symbols_sums_to_no_symbols():
    symbol_type = dw.symbols("hit surge")
    assert symbol_type.die("hit", "surge").pool(0).sum().chance(lambda net: net.hit == 0) == 1


def test_keep_with_one_argument_suggests_both_meanings():
    with pytest.raises(dw.DiceError, match=r"`highest\(3\)`.*`keep_highest\(3\)`"):
        D6.pool(4).keep(3)


def test_queries_of_exploding_dice_match_a_deep_explosion():
    die = dw.Die({1: 40_000, 2: 59_999, 3: 1})
    unbounded, deep = die.explode().pool(3), die.explode(depth=3).pool(3)
    queries = [query for query, _ in QUERIES.values()]
    queries += [lambda pool, query=query: query(pool, D6.pool(2)) for query, _ in JOINT_QUERIES.values()]
    for query in queries:
        result, expected = query(unbounded), query(deep).floats()
        assert result.error < 1e-15
        assert sum(abs(expected.get(key, 0) - value) for key, value in result.floats().items()) < 1e-14


def test_rule_on_exploding_dice_has_a_mean():
    assert float(D6.explode().pool(2).map(lambda roll: roll[0] - roll[1]).mean) == pytest.approx(
        3.2, abs=1e-13
    )


def test_best_play_accepts_numpy_scores():
    scores = numpy.array([0, 0, 0, 1, 1, 2])
    assert dw.best_play(D6.pool(1), lambda roll: scores[roll[0] - 1]).value == 1


def test_rule_on_a_large_pool_of_exploding_dice_is_within_the_error_bound():
    pool = D6.explode().pool(8)
    gap = pool.map(lambda roll: roll[0] - roll[1])
    assert 0 < gap.error < 1e-15
    assert float(gap.mean) == pytest.approx(float(pool.rank(0).mean - pool.rank(1).mean), abs=1e-13)
    kept = pool.keep_highest(3)
    assert kept.map(lambda roll: sum(face > 4 for face in roll)).same_odds(kept.count(lambda face: face > 4))


def test_fold_that_cannot_finish_is_refused_before_the_time_limit():
    with pytest.raises(dw.LimitError, match="cannot finish"), dw.Budget(time_limit=20):
        dw.d(50).pool(100).fold(lambda total, face, count: total + face * count**2, 0)
