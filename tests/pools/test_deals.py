"""Dice that are read from one deal are never combined as if they were independent."""

from fractions import Fraction

import pytest

import dicewright as dw

DECK = dw.Deck(range(1, 14), copies=4)
D2 = dw.d(2)

COMBINATIONS = {
    "operator": lambda a, b: a + b,
    "repeated sum": lambda a, b: a @ b,
    "comparison": lambda a, b: a == b,
    "builtin sum": lambda a, b: sum([a, D2, b]),
    "derived dice": lambda a, b: (a * 2).clamp(high=9).given(lambda n: n > 2) - abs(b.map({1: D2})),
    "apply": lambda a, b: dw.apply(max, a, b),
    "result of map": lambda a, b: a.map(lambda n: b > n),
    "result of a mapping": lambda a, b: a.map({1: b}),
    "result of apply": lambda a, b: dw.apply(lambda n, m: b + n, a, D2),
    "result of another die": lambda a, b: D2.map({1: a}) + b,
    "end of a chain": lambda a, b: dw.repeat(max, 0, roll=a, most=1).end + b,
    "pool": lambda a, b: dw.Pool(a, b),
    "joined pools": lambda a, b: a.pool(2).keep_highest(1) + b.pool(1),
    "opposed pools": lambda a, b: a.pool(1).versus(b),
    "fold": lambda a, b: dw.fold(lambda state, *_: state, 0, a, b),
    "face of a die": lambda a, b: dw.Die([a, 3]) + b,
    "choice of both": lambda a, b: dw.Die([a, b]) + a,
    "tuple face": lambda a, b: dw.Die([(a, b)]),
    "nested tuple": lambda a, b: dw.Die([(a, (1, b))]),
    "tuple result": lambda a, b: D2.map(lambda _: (a, b)),
    "tuple argument": lambda a, b: dw.apply(lambda pair, n: n, (a, 1), b),
    "tuple in a pool": lambda a, b: dw.Pool((a, b)),
    "tuple operand": lambda a, b: dw.Die([(a, 1)]) == (b, 1),
}


@pytest.mark.parametrize("name", COMBINATIONS)
def test_dice_of_one_deal_are_refused(name):
    ours, theirs = DECK.deal(1, 2)
    for dice in (ours.sum(), theirs.sum()), (theirs.highest(), theirs.keep_lowest().sum()):
        with pytest.raises(dw.DiceError, match=r"one deal.*dw\.apply"):
            COMBINATIONS[name](*dice)


@pytest.mark.parametrize("name", COMBINATIONS)
def test_dice_of_separate_deals_are_independent(name):
    result = COMBINATIONS[name](DECK.deal(1).sum(), DECK.deal(1).sum())
    expected = COMBINATIONS[name](dw.d(13), dw.d(13))
    if isinstance(result, dw.Pool):
        result, expected = result.rolls(), expected.rolls()
    assert result.same_odds(expected)


@pytest.mark.parametrize(
    "combine",
    [
        lambda hand, die: dw.apply(lambda cards, total: sum(cards) > total, hand, die),
        lambda hand, die: hand.map(lambda cards: die > sum(cards)),
        lambda hand, die: hand.contest(die),
        lambda hand, die: hand.fold(lambda state, face, count: dw.Done(die), 0),
    ],
)
def test_hand_is_not_combined_with_a_die_of_its_deal(combine):
    ours, theirs = DECK.deal(2, 2)
    with pytest.raises(dw.DiceError, match="one deal"):
        combine(ours, theirs.sum())


def test_joint_spelling_gives_the_joint_probability():
    assert dw.apply(lambda a, b: a == b, *DECK.deal(1, 1)).chance() == Fraction(1, 17)


def test_each_use_of_one_die_is_a_separate_roll():
    card = DECK.deal(1).highest()
    assert (card + card).same_odds(2 @ dw.d(13))
    assert card.pool(2).highest().same_odds(dw.d(13).pool(2).highest())


def test_choice_among_dice_of_one_deal_is_answered():
    ours, theirs = DECK.deal(1, 2)
    assert D2.map({1: ours.sum(), 2: theirs.sum()}).mean == Fraction(21, 2)
    assert dw.Die([(ours.sum(), 1), (theirs.sum(), 2)]).get_marginal(0).mean == Fraction(21, 2)
