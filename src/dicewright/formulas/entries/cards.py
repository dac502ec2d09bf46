"""Entries for drawing cards without replacement."""

from sympy import Min, Sum, binomial

from ..entry import Signature, define_mean, define_probability
from ..symbols import Expr, d, g, j, k, n

_DECK = Signature({d: "cards in the deck", g: "good cards among them"}, (g >= 0, g <= d))
_HAND = _DECK.add_variable(n, "cards drawn", d >= 1, n >= 0, n <= d)
_HAND_WITH_COUNT = _HAND.add_variable(k, "good cards drawn")


def _count_hands(good_count: Expr) -> Expr:
    return binomial(g, good_count) * binomial(d - g, n - good_count)


CARD_ENTRIES = [
    _HAND_WITH_COUNT.define_entry(
        "cards-exactly-k",
        "Exactly k good cards in a hand",
        define_probability(
            _count_hands(k) / binomial(d, n), ((k < 0) | (k > n) | (k > g) | (n - k > d - g), 0)
        ),
        example=(52, 4, 5, 2),
        explanation="""Choose k of the good cards and n - k of the others, out of all the hands of n cards. This is the
        hypergeometric distribution.""",
    ),
    _HAND_WITH_COUNT.define_entry(
        "cards-at-least-k",
        "At least k good cards in a hand",
        define_probability(
            Sum(_count_hands(j), (j, k, Min(g, n, evaluate=False))) / binomial(d, n),
            ((k <= 0) | (n - k >= d - g), 1),
            ((k > n) | (k > g), 0),
        ),
        example=(60, 4, 7, 1),
        explanation="Add the hands with exactly j good cards, from k up to as many as the hand and the deck allow.",
    ),
    _HAND.define_entry(
        "cards-mean",
        "Mean number of good cards in a hand",
        define_mean(n * g / d),
        example=(60, 24, 7),
        explanation="""Taken alone, each card of the hand is good with chance g/d. Means add up even when the draws
        affect one another.""",
    ),
    _DECK.add_variable(k, "good cards wanted", k >= 1, k <= g).define_entry(
        "cards-until",
        "Mean number of cards drawn to find k good ones",
        define_mean(k * (d + 1) / (g + 1)),
        example=(52, 4, 1),
        explanation="""The good cards cut the other d - g into g + 1 runs of the same mean length. You draw k runs and
        the k good cards that end them.""",
    ),
]
