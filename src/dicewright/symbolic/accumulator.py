"""An accumulator need not keep paths apart: its value can be stored in their weights.

A weight is then a polynomial in the accumulated amount, packed into one int with `width` bits per coefficient
(Kronecker substitution). Queries only add weights and scale them by integers, so they work unchanged.
"""

from ..core.pools.packing import unpack_coefficients
from .state import ExecutionPath, Outcomes, StateWeights

MAX_PACKED_BITS = 1 << 21  # in one weight


class PackedAccumulator:
    """Moves the differences between the paths' values of the variable `name` into their weights."""

    def __init__(self, name: str, width: int) -> None:
        self.name = name
        self.width = width
        self.degree = 0  # an upper bound for every packed polynomial

    def pack_paths(self, paths: list[ExecutionPath]) -> list[ExecutionPath]:
        """Return equivalent paths in which every integer value of the variable is the minimum of those values."""
        values = [value for variables, _ in paths if type(value := variables.get(self.name)) is int]
        if not values or (self.degree + max(values) - min(values)) * self.width > MAX_PACKED_BITS:
            return paths
        minimum = min(values)
        self.degree += max(values) - minimum
        packed_paths = []
        for variables, weights in paths:
            if type(value := variables.get(self.name)) is int and value > minimum:
                shift = (value - minimum) * self.width
                variables = {**variables, self.name: minimum}
                weights = {state: weight << shift for state, weight in weights.items()}
            packed_paths.append((variables, weights))
        return packed_paths

    def unpack_weights(self, weights: StateWeights) -> Outcomes:
        """Split `weights` by the amount that remains to be added to the variable."""
        outcomes: Outcomes = {}
        for state, packed_weight in weights.items():
            for amount, weight in unpack_coefficients(packed_weight, self.width).items():
                outcomes.setdefault(amount, {})[state] = weight
        return outcomes

    def discard_amounts(self, weights: StateWeights) -> StateWeights:
        """Sum each weight's coefficients: a number is congruent to its digit sum modulo the base minus 1."""
        modulus = (1 << self.width) - 1
        return {state: weight % modulus for state, weight in weights.items()}
