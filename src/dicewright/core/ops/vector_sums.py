"""Sums of vector outcomes by Kronecker substitution: each component is one digit of an integer."""

from operator import mul

from ..distribution.support import UNKNOWN_SUPPORT
from ..distribution.vector import Vector
from ..distribution.weights import Distribution, Groups


def find_vector_type(groups: Groups) -> type[Vector] | None:
    """Return the Vector type that every outcome in `groups` has, or None."""
    types = {type(outcome) for distribution, _ in groups for outcome in distribution.weights}
    outcome_type: type = types.pop() if len(types) == 1 else int
    return outcome_type if issubclass(outcome_type, Vector) else None


class VectorCodec:
    """Encodes vectors as integers such that a sum of the dice in `groups` has no carry between digits.

    With `allows_fewer`, that also holds for sums of fewer dice. An opposed pair of components is one signed digit.
    """

    def __init__(self, groups: Groups, vector_type: type[Vector], *, allows_fewer: bool = False) -> None:
        self._vector_type = vector_type
        self._opposed_indices = dict(vector_type._opposed)
        self._place_values = [0] * len(vector_type._fields)
        self._digits = []  # (component index, minimum, radix)
        self._offset, place_value = 0, 1
        for index in range(len(self._place_values)):
            if index in self._opposed_indices.values():
                continue
            opposed_index = self._opposed_indices.get(index)
            minimum = maximum = 0
            for distribution, count in groups:
                nets = [
                    face[index] - (0 if opposed_index is None else face[opposed_index])
                    for face in distribution.weights
                ] + [0] * allows_fewer
                minimum, maximum = minimum + min(nets) * count, maximum + max(nets) * count
            self._place_values[index] = place_value
            if opposed_index is not None:
                self._place_values[opposed_index] = -place_value
            self._digits.append((index, minimum, maximum - minimum + 1))
            self._offset += place_value * minimum
            place_value *= maximum - minimum + 1

    def encode(self, distribution: Distribution) -> Distribution:
        codes: dict[int, int] = {}
        for face, weight in distribution.weights.items():
            code = sum(map(mul, face, self._place_values))
            codes[code] = codes.get(code, 0) + weight
        support = UNKNOWN_SUPPORT if distribution.is_unbounded else None
        return Distribution.from_weights(codes, distribution.total, support)

    def decode(self, distribution: Distribution) -> Distribution:
        weights = distribution.get_complete_weights()
        remainders = [code - self._offset for code in weights]
        columns = [[0] * len(remainders)] * len(self._place_values)
        for index, minimum, radix in self._digits:
            nets = [code % radix + minimum for code in remainders]
            remainders = [code // radix for code in remainders]
            if index in self._opposed_indices:
                columns[self._opposed_indices[index]] = [-net if net < 0 else 0 for net in nets]
                nets = [net if net > 0 else 0 for net in nets]
            columns[index] = nets
        outcomes = [tuple.__new__(self._vector_type, counts) for counts in zip(*columns)]
        support = UNKNOWN_SUPPORT if distribution.is_unbounded else None
        return Distribution.from_weights(dict(zip(outcomes, weights.values())), distribution.total, support)
