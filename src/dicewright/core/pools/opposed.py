"""Opposed rolls: two multisets, each sorted in descending order and compared rank by rank."""

from collections.abc import Collection, Sequence
from math import inf
from typing import Any

from ..budget import get_current_budget
from ..distribution.ordering import rank_outcomes
from ..distribution.vector import create_vector_type
from ..distribution.weights import EMPTY_DISTRIBUTION, Distribution, Outcome
from ..ops.pushforward import OutcomeWeights, map_outcomes
from .fold import Done, fold_source
from .packing import get_coefficient_width, unpack_coefficients
from .sources import FoldSource, ProductSource, SourceState, SourceWrapper, get_face_order

_ABSENT_FACE = object()
_PairCounts = create_vector_type([None, None])


def compare_lexicographically(source: FoldSource) -> Distribution:
    """Return 1, 0 or -1 as the first channel wins, ties or loses. The first rank that differs decides."""

    def compare_counts(_: int, __: Outcome, first_count: int, second_count: int) -> Any:
        return 0 if first_count == second_count else Done(1 if first_count > second_count else -1)

    rank_outcomes(source.get_faces())
    return fold_source(compare_counts, 0, source)


def compare_pairs(source: FoldSource, pair_count: int | None, ties: str | None) -> Distribution:
    """Return (pairs won, pairs lost) by the first channel, over the ranks that both channels have.

    `pair_count` is their number, or None if it varies. A tied pair counts as `ties`: "win", "lose", or None for
    neither.
    """
    if not source.total:
        return EMPTY_DISTRIBUTION
    rank_outcomes(source.get_faces())
    if pair_count is None:
        return _fold_pairs(source, ties)
    ordered_source = source
    if ties and isinstance(source, ProductSource):
        ordered_source = ProductSource(
            _TieBreakSource(source.first, ties == "win"), _TieBreakSource(source.second, ties != "win")
        )
    weights = _accumulate_pairs(ordered_source, pair_count, ties)
    if source.support_depth == inf and sum(weights.values()) < source.total:
        return _fold_pairs(source, ties)  # which also lists the results of weight 0
    return source.create_distribution(weights, pair_count)


def _fold_pairs(source: FoldSource, ties: str | None) -> Distribution:
    """Return (won, lost) for multisets of any size. A pair is scored when its lower die is visited."""

    def score_pairs(state: tuple[int, int, int], _: Outcome, first_count: int, second_count: int) -> Any:
        lead, won, lost = (
            state  # `lead` dice of the first channel wait for an opponent; if negative, of the second
        )
        new_wins, new_losses = min(max(lead, 0), second_count), min(max(-lead, 0), first_count)
        tie_count = min(first_count - new_losses, second_count - new_wins)
        won += new_wins + tie_count * (ties == "win")
        lost += new_losses + tie_count * (ties == "lose")
        return lead + first_count - second_count, won, lost

    return map_outcomes(lambda state: _PairCounts(state[1:]), fold_source(score_pairs, (0, 0, 0), source))


def _accumulate_pairs(source: FoldSource, pair_count: int, ties: str | None) -> OutcomeWeights:
    """Return the weights of (won, lost) over `pair_count` ranks.

    In descending order, a die that is visited before its opponent wins. The weights of all the scores of a
    state are the digits of one integer, so a win is a shift.
    """
    budget = get_current_budget()
    digit_bits = get_coefficient_width(source.total)
    budget.check_allocation(pair_count**2, digit_bits * (pair_count + 1) ** (1 if ties else 2))
    loss_shift = 0 if ties else digit_bits * (pair_count + 1)
    order = get_face_order(source, descending=True)
    layer = {(source.start_traversal(order, descending=True), 0, 0): 1}
    finished = 0 if order else 1
    for index in range(len(order)):
        next_layer: dict[tuple[SourceState, int, int], int] = {}
        for (state, first_rank, second_rank), packed in layer.items():
            budget.check_allocation(len(next_layer), 0)
            for next_state, (first_count, second_count), weight in source.get_transitions(index, state):
                next_first_rank = min(first_rank + first_count, pair_count)
                next_second_rank = min(second_rank + second_count, pair_count)
                won = next_first_rank - max(first_rank, second_rank if ties == "win" else next_second_rank)
                lost = next_second_rank - max(second_rank, next_first_rank)
                shift = (won * digit_bits if won > 0 else 0) + (lost * loss_shift if lost > 0 else 0)
                if pair_count in (next_first_rank, next_second_rank):
                    finished += packed * (weight * source.get_remaining_weight(index, next_state)) << shift
                else:
                    key = next_state, next_first_rank, next_second_rank
                    next_layer[key] = next_layer.get(key, 0) + (packed * weight << shift)
        layer = next_layer
    return {
        _PairCounts((won, pair_count - won if ties else lost)): weight
        for digit_index, weight in unpack_coefficients(finished, digit_bits).items()
        for lost, won in [divmod(digit_index, pair_count + 1)]
    }


class _TieBreakSource(SourceWrapper):
    """A source whose faces rank just above or just below the equal faces of another.

    Only one of the two then changes state on a face, so their transition counts add instead of multiplying.
    """

    def __init__(self, inner: FoldSource, wins_ties: bool) -> None:
        super().__init__(inner)
        self._wins_ties = wins_ties

    def get_faces(self) -> Collection[Outcome]:
        return [(face, self._wins_ties) for face in self.inner.get_faces()]

    def start_traversal(self, order: Sequence[Outcome], descending: bool) -> SourceState:
        own_order = [face if wins_ties == self._wins_ties else _ABSENT_FACE for face, wins_ties in order]
        return self.inner.start_traversal(own_order, descending)
