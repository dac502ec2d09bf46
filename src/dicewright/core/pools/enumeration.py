"""Enumeration of every sorted roll of a pool of identical dice."""

from collections.abc import Iterator
from itertools import accumulate, chain, combinations_with_replacement
from math import comb

from ..budget import get_current_budget
from ..distribution.weights import Distribution, Outcome


def count_rolls(face_count: int, die_count: int) -> int:
    """Return the number of sorted rolls, or a lower bound where it is far beyond every limit."""
    return comb(face_count + die_count - 1, min(die_count, face_count - 1, 200))


def enumerate_rolls(
    distribution: Distribution, die_count: int, descending: bool
) -> tuple[Iterator[tuple[Outcome, ...]], Iterator[int]]:
    """Return parallel iterators over the sorted rolls and their weights, out of `total ** die_count`."""
    face_weights = distribution.get_complete_weights()
    direction = -1 if descending else 1
    rolls = combinations_with_replacement(list(face_weights)[::direction], die_count)
    weight_blocks = _generate_weight_blocks(list(face_weights.values())[::direction], die_count)
    return rolls, chain.from_iterable(weight_blocks)


def _generate_weight_blocks(weights: list[int], die_count: int) -> Iterator[list[int]]:
    """Return the multinomial weights in the order of `combinations_with_replacement`, in a block for each first face.

    The rolls that use only later faces are a suffix of that order, so one table for each smaller number of
    dice serves every face.
    """
    budget, last_index = get_current_budget(), len(weights) - 1
    # By the number of dice: the weights of the rolls without the first face, and where each later face starts.
    tables: list[list[int]] = [[1]]
    offsets: list[list[int]] = [[0] * (last_index + 1)]

    def generate_blocks(first_index: int, size: int) -> Iterator[list[int]]:
        binomials = [comb(size, later_size) for later_size in range(size if first_index < last_index else 0)]
        for index in range(first_index, last_index):
            weight = weights[index]
            yield [
                factor * later_weight
                for later_size, binomial in enumerate(binomials)
                for factor in [binomial * weight ** (size - later_size)]
                for later_weight in tables[later_size][offsets[later_size][index] :]
            ]
            budget.check()
        yield [weight**size for weight in weights[-1:]]

    for size in range(1, die_count if last_index > 0 else 0):
        blocks = list(generate_blocks(1, size))
        tables.append(list(chain.from_iterable(blocks)))
        offsets.append(list(accumulate(map(len, blocks), initial=0)))
    return generate_blocks(0, die_count)
