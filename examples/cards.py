"""Hands drawn from a deck."""

import dicewright as dw


def compute_opening_hand_chance():
    """Magic: the chance that seven cards hold two to four of 24 lands and one of four key spells."""
    hand = dw.Deck({"land": 24, "key": 4, "other": 32}).deal(7)
    return hand.map(lambda cards: 2 <= cards.count("land") <= 4 and "key" in cards).chance()


def compute_straight_chance():
    """Hold'em: the chance that seven cards hold a straight, with the ace (14) high or low."""

    def has_straight(hand):
        run_length = int(14 in hand)
        for rank in range(2, 15):
            run_length = run_length + 1 if rank in hand else 0
            if run_length == 5:
                return True
        return False

    return dw.Deck(range(2, 15), copies=4).deal(7).map(has_straight).chance()
