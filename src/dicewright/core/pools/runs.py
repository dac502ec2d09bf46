"""Fold sources for a run of random length: the extra dice of an explosion, or the cards drawn before a stop."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from functools import cache
from math import comb, lcm

from flint import fmpz_poly

from ..budget import get_current_budget
from ..distribution.weights import Outcome
from ..ops.pushforward import OutcomeWeights
from .partition import generate_run_weights
from .sources import FoldSource, SourceState, Transition


class _RunSource(FoldSource):
    """Up to `len(length_weights) - 1` faces. A state is their number so far, or None after the last face.

    The weight of a roll is the product of `_count_draws` over its faces, times the weight of its length.
    """

    _face_weights: OutcomeWeights
    length_weights: list[int]

    @abstractmethod
    def _count_draws(self, face_weight: int, previous_count: int) -> list[int]:
        """Return the weights of 0, 1, ... more draws from faces of total weight `face_weight`."""

    def get_faces(self) -> Collection[Outcome]:
        return self._face_weights

    def start_traversal(self, order: Sequence[Outcome], descending: bool) -> SourceState:
        self._weights = [self._face_weights.get(face, 0) for face in order]
        later_weight = sum(self._weights)
        self._later_weights = [later_weight := later_weight - weight for weight in self._weights]
        self._sum_completions = cache(self._compute_completions)
        return 0

    def get_transitions(self, index: int, state: SourceState) -> list[Transition]:
        if not self._weights[index]:
            return [(state, (0,), 1)]
        draws = enumerate(self._count_draws(self._weights[index], state))
        if self._later_weights[index]:
            return [(state + count, (count,), weight) for count, weight in draws]
        return [(None, (count,), weight * self.length_weights[state + count]) for count, weight in draws]

    def get_remaining_weight(self, index: int, state: SourceState) -> int:
        return 1 if state is None else self._sum_completions(self._later_weights[index], state)

    def _compute_completions(self, later_weight: int, count: int) -> int:
        return sum(map(int.__mul__, self._count_draws(later_weight, count), self.length_weights[count:]))


class ExplosionSource(_RunSource):
    """The dice that show an exploding face, among those rolled until `die_count` have not.

    Their counts are negative multinomial. `face_weights` are those of the exploding faces, and `stop_weight` is
    that of the others. The run is truncated where the probability of a longer one is below the precision.
    """

    def __init__(self, face_weights: OutcomeWeights, stop_weight: int, die_count: int) -> None:
        budget = get_current_budget()
        self._face_weights, self._die_count = face_weights, die_count
        explode_weight = sum(face_weights.values())
        die_total = explode_weight + stop_weight
        mean_length = (die_count + budget.bits // 2) * explode_weight // stop_weight
        budget.check_allocation(mean_length, (die_count + mean_length) * die_total.bit_length())
        max_length, self.total = 0, die_total**die_count
        length_weight = stop_weight**die_count
        missing_weight = self.total - length_weight
        while missing_weight << budget.bits > self.total:
            length_weight = length_weight * explode_weight * (die_count + max_length) // (max_length + 1)
            missing_weight = missing_weight * die_total - length_weight
            max_length, self.total = max_length + 1, self.total * die_total
            budget.check()
        self.length_weights = [
            stop_weight**die_count * die_total**count for count in range(max_length, -1, -1)
        ]
        self.support_depth = max_length

    def _count_draws(self, face_weight: int, previous_count: int) -> list[int]:
        max_count = len(self.length_weights) - previous_count
        return list(generate_run_weights(self._die_count + previous_count, face_weight, 1, max_count))


class DrawSource(_RunSource):
    """The `cards` that come before `stop_count` of `stop_card_count` other cards in a shuffle.

    Their number is negative hypergeometric, and every subset of that size is equally likely.
    """

    def __init__(self, cards: OutcomeWeights, stop_card_count: int, stop_count: int) -> None:
        self._face_weights = cards
        card_count, undrawn_stop_count = sum(cards.values()), stop_card_count - stop_count
        get_current_budget().check_allocation(card_count, 3 * card_count)
        # The probability of a length is divided among its subsets, and this is a multiple of every number of them.
        scale = lcm(*range(1, card_count + 2))
        self.total = scale * comb(card_count + stop_card_count, card_count)
        weight = scale * comb(card_count + undrawn_stop_count, card_count)
        self.length_weights = [weight]
        for length in range(card_count):
            weight = weight * (length + stop_count) // (card_count - length + undrawn_stop_count)
            self.length_weights.append(weight)

    def _count_draws(self, face_weight: int, previous_count: int) -> list[int]:
        return list(map(int, (fmpz_poly([1, 1]) ** face_weight).coeffs()))
