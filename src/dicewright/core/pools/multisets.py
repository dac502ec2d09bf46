"""Immutable descriptions of pools and hands. Each creates a fold source, and has its own fastest way to a sum."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from itertools import groupby
from math import comb, inf
from operator import mul
from typing import Any

from ..distribution.ordering import rank_outcomes
from ..distribution.weights import Distribution, Groups, Outcome
from ..ops.convolution import convolve_distributions, negate_outcomes
from ..ops.pushforward import OutcomeFunction, OutcomeWeights, accumulate_results, map_outcomes
from ..ops.sums import sum_groups
from .hand_sums import sum_consecutive_cards, sum_drawn_cards
from .order_statistics import merge_groups, sum_ranks
from .runs import DrawSource
from .source_sums import Size, get_zero, sum_source_ranks
from .sources import DealSource, FoldSource, PoolSource, ProductSource, RegroupedSource
from .transducers import VisibleFaceSource

type ScoreFunction = OutcomeFunction | None  # from a face to what it adds; None adds the face itself


class MultisetExpression(ABC):
    """A random multiset of faces, with from `min_size` to `max_size` of them."""

    min_size: int
    max_size: Size
    deal: Deal | None = None  # expressions of one deal depend on each other; all others are independent
    hand_index = 0
    dice: Sequence[Distribution] = ()  # of a pool: the distinct dice that its faces come from

    @abstractmethod
    def get_faces(self) -> Collection[Outcome]:
        """Return the stored faces that may occur."""

    @abstractmethod
    def create_source(self, by_die: bool = False) -> FoldSource:
        """Return a new source with one channel or, with `by_die`, one for each of `dice`.

        It may list more faces than `get_faces`, with a count of 0.
        """

    def transform_channel(self, source: FoldSource, channel: int) -> FoldSource:
        """Return `source`, which has the hand as dealt in `channel`, with this expression in that channel."""
        return source

    def sum_ranks(
        self, start: int = 0, stop: Size = inf, score: ScoreFunction = None, descending: bool = True
    ) -> Distribution:
        """Return the sum of `score(face)` over ranks `start` to `stop - 1`, counted in the direction `descending`."""
        stop = min(stop, self.max_size)
        if start >= stop:
            return Distribution.constant(0 if score else get_zero(self.get_faces()))
        if start == 0 and stop == self.max_size:
            return self._sum_all(score)
        if not descending and self.min_size == self.max_size:
            start, stop, descending = self.max_size - stop, self.max_size - start, True
        return self._sum_window(start, stop, score, descending)

    def _sum_all(self, score: ScoreFunction) -> Distribution:
        return self._sum_from_source(0, self.max_size, score, descending=True)

    def _sum_window(self, start: int, stop: Size, score: ScoreFunction, descending: bool) -> Distribution:
        rank_outcomes(self.get_faces())
        return self._sum_from_source(start, stop, score, descending)

    def _sum_from_source(
        self, start: int, stop: Size, score: ScoreFunction, descending: bool
    ) -> Distribution:
        source = create_joint_source([self])
        scores = {face: score(face) if score else face for face in source.get_faces()}
        return sum_source_ranks(source, start, stop, scores, descending, self.min_size)


class DiceExpression(MultisetExpression):
    """Independent dice: `groups` pairs each distinct distribution with its number of dice."""

    def __init__(self, groups: Groups) -> None:
        self._listed_groups, self.groups = groups, merge_groups(groups)
        self.dice = [distribution for distribution, _ in self.groups]
        self.min_size = self.max_size = sum([count for _, count in groups])

    def get_faces(self) -> Collection[Outcome]:
        groups = self.groups or self._listed_groups  # a pool of no dice still has a type of face
        return {face for distribution, _ in groups for face in distribution.get_complete_weights()}

    def create_source(self, by_die: bool = False) -> FoldSource:
        if by_die and self.groups:
            return reduce(ProductSource, [PoolSource([group]) for group in self.groups])  # type: ignore[arg-type]
        return PoolSource(self.groups)

    def _sum_all(self, score: ScoreFunction) -> Distribution:
        if score is None:
            return sum_groups(self.groups)
        return sum_groups(merge_groups([(map_outcomes(score, die), count) for die, count in self.groups]))

    def _sum_window(self, start: int, stop: Size, score: ScoreFunction, descending: bool) -> Distribution:
        if score is None and all(die.is_integer for die in self.dice):
            return sum_ranks(self.groups, start, stop)
        if any(die.is_unbounded for die in self.dice):
            return super()._sum_window(start, stop, score, descending)
        faces = rank_outcomes(self.get_faces())
        return self.sum_reordered_ranks(start, stop, {face: score(face) if score else face for face in faces})

    def sum_reordered_ranks(self, start: int, stop: int, scores: Mapping[Outcome, Any]) -> Distribution:
        """Return the sum of `scores[face]` over ranks `start` to `stop - 1`, with faces ascending as in `scores`.

        Adjacent faces with equal scores are merged into one band. One rank, or monotonic integer scores, then
        reduce to the order statistics of integer dice.
        """
        bands = [(score, list(faces)) for score, faces in groupby(scores, scores.__getitem__)]
        band_scores = [score for score, _ in bands]

        def map_faces(values: Sequence[int]) -> Groups:
            face_values = {face: value for value, (_, faces) in zip(values, bands) for face in faces}
            return merge_groups(
                [(map_outcomes(face_values.__getitem__, die), count) for die, count in self.groups]
            )

        if stop - start == 1:
            band_indices = sum_ranks(map_faces(range(len(bands))), start, stop)
            return map_outcomes(band_scores.__getitem__, band_indices)
        if set(map(type, band_scores)) == {int}:
            if band_scores == sorted(band_scores):
                return sum_ranks(map_faces(band_scores), start, stop)
            if band_scores == sorted(band_scores, reverse=True):
                return sum_ranks(map_faces(band_scores), self.max_size - stop, self.max_size - start)
        descending = start <= self.max_size - stop
        start, stop = (start, stop) if descending else (self.max_size - stop, self.max_size - start)
        source = PoolSource(map_faces(range(len(bands))))
        return sum_source_ranks(source, start, stop, dict(enumerate(band_scores)), descending, self.max_size)


class Deal:
    """One shuffle of `cards`, from which hands of `sizes` are dealt. It is equal only to itself.

    With `stop_cards`, there is one hand, which is drawn until it holds `sizes[0]` of those, and `cards` are the
    other cards.
    """

    def __init__(
        self, cards: OutcomeWeights, sizes: tuple[int, ...], stop_cards: OutcomeWeights | None = None
    ) -> None:
        self.cards, self.sizes, self.stop_cards = cards, sizes, stop_cards

    def create_source(self, hand_indices: Sequence[int]) -> FoldSource:
        """Return a source with one channel for each of the distinct `hand_indices`."""
        if self.stop_cards is None:
            return DealSource(self.cards, [self.sizes[index] for index in hand_indices])
        run_source = DrawSource(self.cards, sum(self.stop_cards.values()), self.sizes[0])
        stop_source = DealSource(self.stop_cards, self.sizes)
        return (
            RegroupedSource(ProductSource(stop_source, run_source), [[0, 1]]) if self.cards else stop_source
        )


class HandExpression(MultisetExpression):
    """The hand at `hand_index` of `deal`."""

    deal: Deal

    def __init__(self, deal: Deal, hand_index: int = 0) -> None:
        self.deal, self.hand_index = deal, hand_index
        self.min_size = deal.sizes[hand_index]
        self.max_size = self.min_size + (sum(deal.cards.values()) if deal.stop_cards else 0)

    def get_faces(self) -> Collection[Outcome]:
        return self.deal.cards | (self.deal.stop_cards or {})

    def create_source(self, by_die: bool = False) -> FoldSource:
        return self.deal.create_source([self.hand_index])

    def _sum_all(self, score: ScoreFunction) -> Distribution:
        cards, stop_cards, size = self.deal.cards, self.deal.stop_cards, self.min_size
        if score:  # cards with equal scores merge into one face
            stop_cards = stop_cards and accumulate_results(score, [stop_cards])
            return HandExpression(Deal(accumulate_results(score, [cards]), (size,), stop_cards)).sum_ranks()
        if set(map(type, self.get_faces())) != {int}:
            return super()._sum_all(None)
        if not stop_cards:
            card_count = sum(cards.values())
            if 2 * size > card_count:  # the cards that are left are fewer
                left_sums = negate_outcomes(HandExpression(Deal(cards, (card_count - size,))).sum_ranks())
                return convolve_distributions(
                    left_sums, Distribution.constant(sum(map(mul, cards, cards.values())))
                )
            # With two kinds of card or few copies of each, the fold has no more steps than the recurrence.
            if 2 < len(cards) <= card_count // 3:
                return sum_drawn_cards(cards, {size: 1}, comb(card_count, size)) or super()._sum_all(None)
            return sum_consecutive_cards(cards, size, 0, size) or super()._sum_all(None)
        stop_sums = HandExpression(Deal(stop_cards, (size,))).sum_ranks()
        # Cards that add nothing do not change the order of the others.
        if not (cards := {card: count for card, count in cards.items() if card}):
            return stop_sums
        run = DrawSource(cards, sum(stop_cards.values()), size)
        sums = sum_drawn_cards(cards, dict(enumerate(run.length_weights)), run.total)
        return convolve_distributions(sums, stop_sums) if sums else super()._sum_all(None)

    def _sum_window(self, start: int, stop: Size, score: ScoreFunction, descending: bool) -> Distribution:
        is_plain = not score and not self.deal.stop_cards
        sums = sum_consecutive_cards(self.deal.cards, self.min_size, start, stop) if is_plain else None
        return sums or super()._sum_window(start, stop, score, descending)


def group_by_deal(expressions: Sequence[MultisetExpression | Distribution]) -> list[list[int]]:
    """Return the indices of `expressions`, partitioned into groups that are independent of each other."""
    groups: dict[object, list[int]] = {}
    for index, expression in enumerate(expressions):
        groups.setdefault(getattr(expression, "deal", None) or index, []).append(index)
    return list(groups.values())


def create_joint_source(expressions: Sequence[MultisetExpression]) -> FoldSource:
    """Return a source with one channel for each of `expressions`, in order. Hands of one deal are drawn jointly."""
    index_groups = group_by_deal(expressions)
    sources = [
        _create_dependent_source([expressions[index] for index in indices]) for indices in index_groups
    ]
    channel_order = [index for indices in index_groups for index in indices]
    source = _select_channels(
        reduce(ProductSource, sources), list(map(channel_order.index, range(len(expressions))))
    )
    if all(isinstance(expression, DiceExpression | HandExpression) for expression in expressions):
        return source
    source_faces = source.get_faces()
    faces = {face for expression in expressions for face in expression.get_faces() if face in source_faces}
    return source if len(faces) == len(source_faces) else VisibleFaceSource(source, faces)


def _create_dependent_source(expressions: Sequence[MultisetExpression]) -> FoldSource:
    if len(expressions) == 1 or not (deal := expressions[0].deal):
        return expressions[0].create_source()
    hand_indices = list(dict.fromkeys(expression.hand_index for expression in expressions))
    channels = [hand_indices.index(expression.hand_index) for expression in expressions]
    source = _select_channels(deal.create_source(hand_indices), channels)
    for channel, expression in enumerate(expressions):
        source = expression.transform_channel(source, channel)
    return source


def _select_channels(source: FoldSource, channels: list[int]) -> FoldSource:
    is_identity = channels == list(range(len(channels)))
    return source if is_identity else RegroupedSource(source, [[channel] for channel in channels])
