"""Multisets that are derived from others: by keeping, dropping, rerolling, exploding or joining."""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from functools import partial, reduce
from math import inf, prod

from flint import fmpq_poly, fmpz_poly

from ..distribution.mixture import mix_distributions
from ..distribution.ordering import rank_outcomes
from ..distribution.weights import Distribution, Groups, Outcome
from ..errors import DiceError, LimitError
from ..ops.conditioning import Predicate, reroll
from ..ops.explode import explode_distribution
from ..ops.pushforward import OutcomeFunction, coerce_distribution
from ..ops.sums import add, sum_groups
from .multisets import DiceExpression, MultisetExpression, ScoreFunction
from .order_statistics import is_sparse_sum
from .partition import split_distribution
from .rank_series import SeriesFunction, compute_explosion_series, get_series_length, sum_first_ranks
from .reroll_sum import compute_reroll_polynomial
from .runs import ExplosionSource
from .source_sums import Size, get_zero
from .sources import FoldSource, PoolSource, ProductSource, RegroupedSource
from .transducers import FilteredSource, KeptSource, create_replacement_source

_MAX_SHORT_SERIES_LENGTH = 600
_MAX_FEW_FACES = 24


def _join_sources(sources: Sequence[FoldSource], channel_count: int, by_die: bool = False) -> FoldSource:
    """Return the product of `sources`, with its `channel_count` channels added up unless `by_die`."""
    source = reduce(ProductSource, sources)
    return source if by_die or channel_count == 1 else RegroupedSource(source, [range(channel_count)])


def _get_dense_scores(expression: MultisetExpression, score: ScoreFunction) -> dict[Outcome, int] | None:
    """Return the score of each face, if their sums suit a dense polynomial."""
    scores = {face: score(face) if score else face for face in expression.get_faces()}
    values = set(scores.values())
    if set(map(type, values)) != {int} or is_sparse_sum(
        max(values) - min(values), len(values), expression.min_size + 1
    ):
        return None
    return scores


class _DerivedExpression(MultisetExpression):
    """An expression that has the dice or the deal of `inner`."""

    def __init__(self, inner: MultisetExpression) -> None:
        self.inner, self.dice, self.deal, self.hand_index = inner, inner.dice, inner.deal, inner.hand_index
        self.min_size, self.max_size = inner.min_size, inner.max_size

    def get_faces(self) -> Collection[Outcome]:
        return self.inner.get_faces()

    def _get_channels(self, by_die: bool) -> range:
        return range(len(self.dice) if by_die else 1)


class KeptExpression(_DerivedExpression):
    """The `kept_count` highest or lowest faces of `inner`."""

    def __init__(self, inner: MultisetExpression, kept_count: int, keeps_highest: bool) -> None:
        super().__init__(inner)
        self.kept_count, self.keeps_highest = kept_count, keeps_highest
        self.min_size, self.max_size = min(inner.min_size, kept_count), min(inner.max_size, kept_count)

    def create_source(self, by_die: bool = False) -> FoldSource:
        channels = self._get_channels(by_die)
        return KeptSource(self.inner.create_source(by_die), channels, self.kept_count, self.keeps_highest)

    def transform_channel(self, source: FoldSource, channel: int) -> FoldSource:
        source = self.inner.transform_channel(source, channel)
        return KeptSource(source, [channel], self.kept_count, self.keeps_highest)

    def _sum_all(self, score: ScoreFunction) -> Distribution:
        return self._sum_window(0, self.max_size, score, self.keeps_highest)

    def _sum_window(self, start: int, stop: Size, score: ScoreFunction, descending: bool) -> Distribution:
        if descending != self.keeps_highest:
            if self.min_size < self.max_size:
                return super()._sum_window(start, stop, score, descending)
            start, stop = self.max_size - stop, self.max_size - start
        return self.inner.sum_ranks(start, stop, score, self.keeps_highest)


class FilteredExpression(_DerivedExpression):
    """The faces of `inner` that do not pass `is_dropped`."""

    def __init__(self, inner: MultisetExpression, is_dropped: Predicate) -> None:
        super().__init__(inner)
        self._is_dropped, inner_faces = is_dropped, inner.get_faces()
        self._faces = {face for face in inner_faces if not is_dropped(face)}
        if len(self._faces) < len(inner_faces) or any(die.is_unbounded for die in inner.dice):
            self.min_size = 0

    def get_faces(self) -> Collection[Outcome]:
        return self._faces

    def create_source(self, by_die: bool = False) -> FoldSource:
        return FilteredSource(self.inner.create_source(by_die), self._get_channels(by_die), self._faces)

    def transform_channel(self, source: FoldSource, channel: int) -> FoldSource:
        return FilteredSource(self.inner.transform_channel(source, channel), [channel], self._faces)

    def _create_score(self, score: ScoreFunction) -> OutcomeFunction:
        """Return the score of a face of `inner`, which is zero where it is dropped."""
        zero = 0 if score else get_zero(self._faces or self.inner.get_faces())
        return lambda face: zero if self._is_dropped(face) else score(face) if score else face

    def _sum_all(self, score: ScoreFunction) -> Distribution:
        return self.inner.sum_ranks(score=self._create_score(score))

    def _sum_window(self, start: int, stop: Size, score: ScoreFunction, descending: bool) -> Distribution:
        if not isinstance(self.inner, DiceExpression) or any(die.is_unbounded for die in self.dice):
            return super()._sum_window(start, stop, score, descending)
        # A dropped die is equivalent to one that ranks last and adds nothing.
        faces = [face for face in self.inner.get_faces() if face not in self._faces]
        faces += rank_outcomes(self._faces)[:: 1 if descending else -1]
        return self.inner.sum_reordered_ranks(
            start, stop, dict(zip(faces, map(self._create_score(score), faces)))
        )


class _ReplacementExpression(_DerivedExpression):
    """A pool in which a die that shows one of its `trigger_faces` causes a new roll of that die."""

    trigger_faces: list[set[Outcome]]  # for each of `dice`

    def get_faces(self) -> Collection[Outcome]:
        return {face for die in self.dice for face in die.get_complete_weights()}

    @abstractmethod
    def _get_series_function(self) -> SeriesFunction | None:
        """Return the generating function of this pool, if it is known."""

    @abstractmethod
    def _is_series_cheaper(self, rank_count: int, face_count: int, is_short: bool) -> bool:
        """Return whether the series, whose cost is quadratic in `face_count`, is cheaper than the fold source."""

    def _sum_window(self, start: int, stop: Size, score: ScoreFunction, descending: bool) -> Distribution:
        first, last, is_descending = start, stop, descending
        if self.min_size == self.max_size and start > self.max_size - stop:
            first, last, is_descending = self.max_size - stop, self.max_size - start, not descending
        if (
            last < inf
            and first in (0, last - 1)
            and (compute_series := self._get_series_function())
            and (scores := _get_dense_scores(self, score))
            and self._is_series_cheaper(
                last,
                len(scores),
                get_series_length(scores.values(), last, first > 0) <= _MAX_SHORT_SERIES_LENGTH,
            )
            and not is_sparse_sum(max(map(abs, scores.values())), len(scores), last)
        ):
            faces = rank_outcomes(scores)[:: -1 if is_descending else 1]
            return sum_first_ranks(compute_series, {face: scores[face] for face in faces}, last, first > 0)
        return super()._sum_window(start, stop, score, descending)


class RerolledExpression(_ReplacementExpression):
    """The pool `inner` after one reroll of up to `reroll_count` of its lowest dice that pass `predicate`."""

    def __init__(self, inner: MultisetExpression, reroll_count: int, predicate: Predicate) -> None:
        super().__init__(inner)
        self.reroll_count, self._ranked_faces = (
            reroll_count,
            rank_outcomes(filter(predicate, inner.get_faces())),
        )
        self.trigger_faces = [set(self._ranked_faces)] * len(self.dice)

    def create_source(self, by_die: bool = False) -> FoldSource:
        source = create_replacement_source(
            self.inner.create_source(by_die=True),
            self.trigger_faces,
            self.reroll_count,
            lambda channel, count: PoolSource([(self.dice[channel], count)]),
        )
        return _join_sources([source], len(self.dice), by_die)

    def _sum_all(self, score: ScoreFunction) -> Distribution:
        if not self._get_series_function() or not (scores := _get_dense_scores(self, score)):
            return super()._sum_all(score)
        low, high = min(scores.values()), max(scores.values())
        exponents = {face: value - low for face, value in scores.items()}
        polynomial, total = self._compute_polynomial(exponents, (high - low) * self.max_size + 1)
        return Distribution.from_polynomial(polynomial, low * self.max_size, 1, total)

    def _sum_window(self, start: int, stop: Size, score: ScoreFunction, descending: bool) -> Distribution:
        if (
            isinstance(self.inner, DiceExpression)
            and len(self.dice) == 1
            and not self.dice[0].is_unbounded
            and len(self._ranked_faces) == len(self.get_faces())
            and stop <= self.max_size - self.reroll_count
        ):
            # The discarded dice would rank below these, so they may as well stay.
            pool = DiceExpression([(self.dice[0], self.max_size + self.reroll_count)])
            return pool.sum_ranks(start, stop, score)
        return super()._sum_window(start, stop, score, descending)

    def _compute_polynomial(self, exponents: Mapping[Outcome, int], length: int) -> tuple[fmpz_poly, int]:
        assert isinstance(self.inner, DiceExpression)
        return compute_reroll_polynomial(
            self.inner.groups, self._ranked_faces, self.reroll_count, exponents, length
        )

    def _get_series_function(self) -> SeriesFunction | None:
        if isinstance(self.inner, DiceExpression) and all(die.support is None for die in self.dice):
            return lambda exponents, length: fmpq_poly(*self._compute_polynomial(exponents, length))
        return None

    def _is_series_cheaper(self, rank_count: int, face_count: int, is_short: bool) -> bool:
        assert isinstance(self.inner, DiceExpression)
        state_count = prod([count + 1 for _, count in self.inner.groups])
        return (is_short or len(self.dice) > 1) and state_count > face_count // 2


class _FullyRerolledExpression(_DerivedExpression):
    """The pool `inner` after one reroll of every die that passes `predicate`, which leaves the dice independent."""

    def __init__(self, inner: DiceExpression, predicate: Predicate) -> None:
        super().__init__(inner)
        self._groups = [(reroll(die, predicate), count) for die, count in inner.groups]

    def create_source(self, by_die: bool = False) -> FoldSource:
        sources = [PoolSource([group]) for group in self._groups] if by_die else [PoolSource(self._groups)]
        return _join_sources(sources, len(sources), by_die)

    def sum_ranks(
        self, start: int = 0, stop: Size = inf, score: ScoreFunction = None, descending: bool = True
    ) -> Distribution:
        return DiceExpression(self._groups).sum_ranks(start, stop, score, descending)


class ExplodedExpression(_ReplacementExpression):
    """The pool `inner` with one more die for each die, old or new, that passes `predicate`.

    A `predicate` of None selects the highest face of each die.
    """

    def __init__(self, inner: MultisetExpression, predicate: Predicate | None) -> None:
        super().__init__(inner)
        if any(die.support is not None for die in self.dice):
            raise LimitError("`explode_dice` needs exact dice.", "Start from dice that do not explode.")
        self.trigger_faces = [
            set(filter(predicate, die.weights) if predicate else rank_outcomes(die.weights)[-1:])
            for die in self.dice
        ]
        if any(len(faces) == len(die.weights) for faces, die in zip(self.trigger_faces, self.dice)):
            raise DiceError("Every face explodes, so the rolling would never stop.")
        if any(self.trigger_faces):
            self.max_size = inf

    def create_source(self, by_die: bool = False) -> FoldSource:
        if not isinstance(self.inner, DiceExpression):
            inner_source = self.inner.create_source(by_die=True)
            source = create_replacement_source(
                inner_source, self.trigger_faces, None, self._create_exploding_dice
            )
            return _join_sources([source], len(self.dice), by_die)
        counts = [count for _, count in self.inner.groups]
        return _join_sources(
            list(map(self._create_exploding_dice, range(len(counts)), counts)), len(counts), by_die
        )

    def _list_explosions(self) -> tuple[Groups | None, list[list[set[Outcome]]]]:
        """Return the dice, if nothing but explosions has changed them, and the `trigger_faces` of each, last first."""
        if not isinstance(self.inner, ExplodedExpression):
            return self.inner.groups if isinstance(self.inner, DiceExpression) else None, [self.trigger_faces]
        groups, explosions = self.inner._list_explosions()
        return groups, [self.trigger_faces, *explosions]

    def _get_series_function(self) -> SeriesFunction | None:
        groups, explosions = self._list_explosions()
        return partial(compute_explosion_series, groups, explosions) if groups else None

    def _is_series_cheaper(self, rank_count: int, face_count: int, is_short: bool) -> bool:
        if self.inner.max_size == inf or (is_short and face_count <= _MAX_FEW_FACES):
            return True
        # The source follows a whole run for each exploding face, however few ranks are read.
        return any(
            len(faces) > max(1, face_count // 10)
            and rank_count * (die.total - sum([die.weights[face] for face in faces]))
            <= 2 * self.min_size * die.total
            for die, faces in zip(self.dice, self.trigger_faces)
        )

    def _create_exploding_dice(self, channel: int, count: int) -> FoldSource:
        """Return the source of `count` rolls of `dice[channel]`, each continued until a face does not explode."""
        die, faces = self.dice[channel], self.trigger_faces[channel]
        _, (stopping_die, stop_weight) = split_distribution(die, faces.__contains__)
        sources: list[FoldSource] = [PoolSource([(stopping_die, count)])]
        if faces:
            sources.append(ExplosionSource({face: die.weights[face] for face in faces}, stop_weight, count))
        return _join_sources(sources, len(sources))

    def _sum_all(self, score: ScoreFunction) -> Distribution:
        scores = _get_dense_scores(self, score)
        groups, explosions = self._list_explosions()
        if groups and (scores or not score):
            return sum_groups(
                [
                    (_sum_explosions(die, [faces[index] for faces in explosions], score), count)
                    for index, (die, count) in enumerate(groups)
                ]
            )
        if not scores or len(self.dice) > 1 or self.inner.max_size == inf:
            return super()._sum_all(score)
        # The lowest digit of a code counts the dice of `inner` that explode, each of which adds one exploding die.
        radix, is_trigger = self.inner.max_size + 1, self.trigger_faces[0].__contains__
        codes = self.inner.sum_ranks(score=lambda face: scores[face] * radix + is_trigger(face))
        sums_by_count: dict[int, dict[int, int]] = {}
        for code, weight in codes.weights.items():
            sums_by_count.setdefault(code % radix, {})[code // radix] = weight
        new_die = explode_distribution(self.dice[0], is_trigger, score=score)
        parts = [
            (sum_groups([(Distribution.from_weights(weights), 1), (new_die, count)]), sum(weights.values()))
            for count, weights in sums_by_count.items()
        ]
        return mix_distributions(parts, codes.total)


def _sum_explosions(
    die: Distribution, explosions: Sequence[set[Outcome]], score: ScoreFunction
) -> Distribution:
    """Return the sum of `score` over `die` and the dice that `explosions` add: sets of exploding faces, last first."""
    faces, *earlier_explosions = explosions
    new_die = explode_distribution(die, faces.__contains__, score=score)
    if not earlier_explosions:
        return new_die
    # A die of the earlier pool also scores for the dice that the last explosion adds to it.
    scores = {face: score(face) if score else face for face in die.weights}
    scores |= {face: add(coerce_distribution(scores[face]), new_die) for face in faces}
    return _sum_explosions(die, earlier_explosions, scores.__getitem__)


class UnionExpression(MultisetExpression):
    """The dice of several independent pools together."""

    def __init__(self, parts: Sequence[MultisetExpression]) -> None:
        self.parts = parts
        self.dice = [die for part in parts for die in part.dice]
        self.min_size, self.max_size = (
            sum(part.min_size for part in parts),
            sum(part.max_size for part in parts),
        )

    def get_faces(self) -> Collection[Outcome]:
        return {face for part in self.parts for face in part.get_faces()}

    def create_source(self, by_die: bool = False) -> FoldSource:
        return _join_sources([part.create_source(by_die) for part in self.parts], len(self.parts), by_die)

    def _sum_all(self, score: ScoreFunction) -> Distribution:
        return sum_groups([(part.sum_ranks(score=score), 1) for part in self.parts])


def keep_ranks(inner: MultisetExpression, kept_count: Size, keeps_highest: bool) -> MultisetExpression:
    """Return the `kept_count` highest or lowest faces of `inner`, or raise DiceError if they have no order."""
    if kept_count >= inner.max_size:
        return inner
    if kept_count:
        rank_outcomes(inner.get_faces())
    return KeptExpression(inner, kept_count, keeps_highest)


def reroll_lowest(inner: MultisetExpression, reroll_count: int, predicate: Predicate) -> MultisetExpression:
    """Return the pool `inner` after one reroll of up to `reroll_count` of its lowest dice that pass `predicate`."""
    if not reroll_count or not inner.max_size:
        return inner
    if isinstance(inner, DiceExpression) and reroll_count >= inner.max_size:
        return _FullyRerolledExpression(inner, predicate)
    return RerolledExpression(inner, reroll_count, predicate)


def explode_dice(inner: MultisetExpression, predicate: Predicate | None) -> MultisetExpression:
    """Return the pool `inner` with one more die for each die that passes `predicate`, without limit."""
    return ExplodedExpression(inner, predicate) if inner.max_size else inner


def join_pools(parts: Sequence[MultisetExpression]) -> MultisetExpression:
    """Return the union of `parts`."""
    parts = [part for part in parts if part.max_size] or parts[:1] or [DiceExpression([])]
    return UnionExpression(parts) if len(parts) > 1 else parts[0]
