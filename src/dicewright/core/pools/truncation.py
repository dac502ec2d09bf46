"""Replaces the unbounded dice of pools with exact ones, for algorithms that need every face."""

from collections.abc import Sequence
from operator import itemgetter

from ..distribution.mixture import mix_distributions
from ..distribution.support import UNKNOWN_SUPPORT
from ..distribution.weights import Distribution
from ..ops.enumeration import get_pruning_bits
from .multisets import DiceExpression, MultisetExpression

_GUARD_BITS = 16


class TruncatedPools:
    """A copy of `arguments` in which each plain pool is conditioned on showing no negligible face."""

    def __init__(self, arguments: Sequence[Distribution | MultisetExpression]) -> None:
        self._kept_weight = self._total = 1
        self.arguments = [
            DiceExpression([(self._truncate_die(die, count), count) for die, count in argument.groups])
            if isinstance(argument, DiceExpression)
            else argument
            for argument in arguments
        ]
        self.is_truncated = self._total > 1

    def _truncate_die(self, die: Distribution, count: int) -> Distribution:
        if not die.is_unbounded:
            return die
        bits = get_pruning_bits() + count.bit_length()
        weights, allowance, scale = {}, die.total >> bits, 1 << bits + _GUARD_BITS
        for face, weight in sorted(die.weights.items(), key=itemgetter(1)):
            allowance -= weight
            if allowance < 0 and (scaled_weight := weight * scale // die.total):
                weights[face] = scaled_weight
        self._kept_weight *= sum(weights.values()) ** count
        self._total *= scale**count
        return Distribution.from_weights(weights, may_round=False)

    def remove_condition(self, result: Distribution) -> Distribution:
        """Return lower bounds for the distribution whose conditional form, on these arguments, is `result`."""
        if not self.is_truncated:
            return result
        return mix_distributions([(result, self._kept_weight)], self._total, UNKNOWN_SUPPORT)
