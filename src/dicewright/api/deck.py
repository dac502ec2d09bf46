"""Decks of cards, which are drawn without replacement."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn, overload

from ..core.budget import get_current_budget
from ..core.distribution.ordering import sort_outcomes
from ..core.distribution.weights import Distribution, Outcome
from ..core.errors import DiceError, truncate_repr
from ..core.ops import pushforward
from ..core.ops.pushforward import OutcomeFunction, OutcomeWeights
from ..core.ops.validation import NotAnOutcome, validate_integer
from ..core.pools.multisets import Deal, HandExpression, MultisetExpression
from . import callbacks
from .dice import Die, coerce_multiset
from .die_operations import parse_weights
from .multiset import Multiset, Transformation
from .usage_errors import DiceTypeError, explain_wrong_method_calls


@explain_wrong_method_calls
class Deck(NotAnOutcome):
    """A shuffled deck. `cards` lists the cards or maps each to its count, and `copies` multiplies every count."""

    _mistake = "A deck is not one outcome.", "Deal from it first, as in `deck.deal(1).highest()`."

    def __init__(self, cards: Iterable[Outcome] | Mapping[Outcome, int], copies: int = 1) -> None:
        copies = validate_integer(copies, "The number of copies", 1)
        self.cards = {card: count * copies for card, count in _parse_cards(cards).items()}
        self.size = sum(self.cards.values())

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, _: object) -> NoReturn:
        raise DiceTypeError(
            "A shuffled deck has no order, so it cannot be indexed or iterated.",
            "`deck.cards` maps each card to its count, and `deck.deal(5)` deals a hand.",
        )

    def __repr__(self) -> str:
        return f"<Deck of {self.size} cards, {len(self.cards)} kinds>"

    def map(self, rule: OutcomeFunction | Mapping[Outcome, Outcome]) -> Deck:
        """Return the deck with `rule(card)` in place of each card. Fewer distinct cards make every query faster."""
        return Deck(pushforward.accumulate_results(callbacks.coerce_function(rule, self.cards), [self.cards]))

    def add_cards(self, cards: Iterable[Outcome] | Mapping[Outcome, int] | Deck) -> Deck:
        """Return the deck with `cards` added: a list, a mapping from each card to its count, or another deck."""
        return Deck(Counter(self.cards) + Counter(_parse_changed_cards(cards, self)))

    def remove_cards(self, cards: Iterable[Outcome] | Mapping[Outcome, int] | Deck | OutcomeFunction) -> Deck:
        """Return the deck without `cards`, given as for `add_cards`, so that each item of a list removes one copy.

        A function removes every copy of the cards for which it is true.
        """
        if callable(cards):
            is_removed = callbacks.coerce_predicate(cards)
            cards = {card: count for card, count in self.cards.items() if is_removed(card)}
        removed_counts = _parse_changed_cards(cards, self)
        for card, count in removed_counts.items():
            if count > (available_count := self.cards.get(card, 0)):
                raise DiceError(
                    f"Cannot remove {count} of {truncate_repr(card)}: the deck has {available_count}."
                )
        return Deck(Counter(self.cards) - Counter(removed_counts))

    def draw_until(self, test: Any, count: int = 1) -> Hand:
        """Return the hand that is drawn until `count` cards have passed `test`, including the last of them."""
        count, is_stop_card = (
            validate_integer(count, "`count`", 1),
            callbacks.coerce_predicate(test, self.cards),
        )
        stop_cards = {card: copy_count for card, copy_count in self.cards.items() if is_stop_card(card)}
        if (stop_card_count := sum(stop_cards.values())) < count:
            raise DiceError(
                f"The drawing would never stop: {stop_card_count} cards of the deck pass `test`, and it needs {count}."
            )
        other_cards = {card: copy_count for card, copy_count in self.cards.items() if card not in stop_cards}
        return Hand(HandExpression(Deal(other_cards, (count,), stop_cards)))

    @overload
    def deal(self, size: int, /) -> Hand: ...

    @overload
    def deal(self, size: int, second_size: int, /, *other_sizes: int) -> tuple[Hand, ...]: ...

    def deal(self, *sizes: int) -> Hand | tuple[Hand, ...]:
        """Return a hand of the given size or, for several `sizes`, a tuple of hands from one shuffle."""
        sizes = tuple(validate_integer(size, "The size of a hand") for size in sizes)
        if not sizes:
            raise DiceError("`deal` needs the size of a hand.", "Write `deck.deal(5)`.")
        if (card_count := sum(sizes)) > self.size:
            raise DiceError(f"{card_count} cards cannot be dealt from a deck of {self.size}.")
        weight_bits = min(card_count, self.size - card_count) * self.size.bit_length()
        get_current_budget().check_allocation(card_count, weight_bits)
        deal = Deal(self.cards, sizes)
        hands = tuple(Hand(HandExpression(deal, index)) for index in range(len(sizes)))
        return hands if len(hands) > 1 else hands[0]


@explain_wrong_method_calls
class Hand(Multiset[Die]):
    """Cards dealt from a deck. A hand supports the same queries as a pool."""

    _deal: Any
    _die_type = Die
    _coerce_multiset = staticmethod(coerce_multiset)

    def __init__(self, expression: MultisetExpression) -> None:
        self._expression, self._deal = expression, expression.deal

    def __repr__(self) -> str:
        deck_size = sum(self._deal.cards.values()) + sum((self._deal.stop_cards or {}).values())
        return f"<Hand of {self._describe_size()} from {deck_size} cards>"

    def _create_expression(self) -> MultisetExpression:
        return self._expression

    def _transform(self, transformation: Transformation) -> Hand:
        return Hand(transformation(self._expression))


def _parse_changed_cards(cards: Any, deck: Deck) -> OutcomeWeights:
    """Return the count of each card to add to `deck` or remove from it."""
    if isinstance(cards, Deck):
        return cards.cards
    if isinstance(cards, Hand):
        raise DiceError(
            "A hand is not known until it is dealt.", "Deal both at once, as in `deck.deal(5, 5)`."
        )
    may_be_one_card = isinstance(cards, tuple) and any(isinstance(card, tuple) for card in deck.cards)
    if may_be_one_card or isinstance(cards, str) or not isinstance(cards, Iterable):
        card = truncate_repr(cards)
        raise DiceError(
            f"`cards` must be a list or a mapping; got {card}.",
            f"For one copy of that card write [{card}], and for four {{{card}: 4}}.",
        )
    return _parse_cards(cards)


def _parse_cards(cards: Iterable[Outcome] | Mapping[Outcome, int]) -> OutcomeWeights:
    """Return the count of each card, in ascending order of the cards."""
    if isinstance(cards, Mapping):
        cards = {card: validate_integer(count, f"The number of {card!r}") for card, count in cards.items()}
    counts = parse_weights(cards, "Write a list of cards, or a mapping such as {'land': 24, 'spell': 36}.")
    if not pushforward.are_plain_outcomes(counts):
        counts = pushforward.accumulate_results(pushforward.resolve_value, [counts])
        if Distribution in map(type, counts):
            raise DiceError("A card cannot be a die.", "Name the card, and roll for it in a later `map`.")
    return {card: counts[card] for card in sort_outcomes(counts)}
