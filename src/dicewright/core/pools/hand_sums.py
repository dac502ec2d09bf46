"""The sum of cards drawn without replacement, by recurrences on their number."""

from collections.abc import Mapping
from itertools import accumulate
from math import comb, gcd
from operator import sub

from flint import fmpz, fmpz_poly

from ..budget import get_current_budget
from ..distribution.weights import Distribution, Outcome
from ..ops.convolution import negate_outcomes
from .order_statistics import is_sparse_sum
from .packing import get_coefficient_width, unpack_coefficients

_BITS_PER_SECOND = 2e10  # that the recurrence can pass over, at most


def sum_drawn_cards(
    cards: Mapping[int, int], size_weights: Mapping[int, int], total: int
) -> Distribution | None:
    """Return the sum of a subset of `cards` that has the weight `size_weights[size]`, or None if the sums are sparse.

    Let e(n) be the polynomial of the subsets of n cards, and h(n, card) that of those that hold one given copy of
    the card. Then h(n, card) = x^card * (e(n - 1) - h(n - 1, card)), and n * e(n) is the sum of h over all copies.
    So the cost does not grow with the number of copies. Each polynomial is packed in one integer.
    """
    budget = get_current_budget()
    low, min_size, max_size = min(cards), min(size_weights), max(size_weights)
    step = gcd(*[card - low for card in cards], low * (min_size < max_size)) or 1
    span = (max(cards) - low) // step
    min_sum = min(low * min_size, low * max_size)
    length = span * max_size + abs(low) // step * (max_size - min_size) + 1
    if is_sparse_sum(length // (max_size or 1), len(cards), max_size):
        return None
    width = get_coefficient_width(total)
    budget.check_allocation(length, width * (len(cards) // 4 + 1))
    budget.check_duration(span * max_size**2 * len(cards) * width // 2, _BITS_PER_SECOND)
    shifts = [(card - low) // step * width for card in cards]
    subsets, sums = fmpz(1), fmpz(0)
    holding = [sums] * len(cards)
    for size in range(max_size + 1):
        if size:
            holding = [subsets - previous << shift for previous, shift in zip(holding, shifts)]
            subsets = sum(map(fmpz.__mul__, holding, cards.values()), fmpz(0)) // size
        if size in size_weights:
            sums += subsets * size_weights[size] << (low * size - min_sum) // step * width
        budget.check()
    weights = unpack_coefficients(int(sums), width)
    return Distribution.from_weights(
        {min_sum + exponent * step: weight for exponent, weight in weights.items()}
    )


def sum_consecutive_cards(
    cards: Mapping[Outcome, int], size: int, start: int, stop: int
) -> Distribution | None:
    """Return the sum of ranks `start` to `stop - 1` of a hand, if they are at one end and `cards` are like 1 to 100."""
    if set(map(type, cards)) != {int} or not len(cards) == sum(cards.values()) == max(cards) - min(cards) + 1:
        return None
    if start == 0:
        return _sum_highest_distinct(len(cards), size, stop, min(cards))
    if stop == size:
        return negate_outcomes(_sum_highest_distinct(len(cards), size, stop - start, -max(cards)))
    return None


def _sum_highest_distinct(face_count: int, dice_count: int, kept_count: int, low: int) -> Distribution:
    """Return the sum of the `kept_count` highest of `dice_count` distinct integers among `face_count` from `low`.

    Given the last kept face, the k dice above it are a subset of the higher faces, whose sums are counted by a
    Gaussian binomial: a product of k factors 1 - x^i over a fixed product. The q-binomial theorem expands the
    first product into k + 1 terms, so that Horner's method adds up all the thresholds at once.
    """
    budget, spare_count = get_current_budget(), face_count - dice_count
    dropped_count, length = dice_count - kept_count, kept_count * spare_count + 1
    budget.check_allocation(length, comb(face_count, dice_count).bit_length(), min(kept_count, spare_count))
    if dropped_count:
        above_count, weights = kept_count - 1, [0] * length
        threshold_weights = [comb(dropped_count + offset, offset) for offset in range(spare_count + 1)]
        for term in reversed(range(kept_count)):
            _multiply_by_ratio(weights, above_count - term, term + 1)
            for offset, weight in enumerate(threshold_weights):
                if (
                    exponent := kept_count * offset + term * (spare_count - offset) + comb(term + 1, 2)
                ) < length:
                    weights[exponent] += -weight if term % 2 else weight
        for index in range(1, kept_count):
            _multiply_by_ratio(weights, length, index)
    else:
        factor_count, weights = min(dice_count, spare_count), [1]
        for index in range(1, factor_count + 1):
            weights += [0] * (face_count - factor_count)
            _multiply_by_ratio(weights, face_count - factor_count + index, index)
    min_sum = kept_count * (low + dropped_count) + comb(kept_count, 2)
    return Distribution.from_polynomial(fmpz_poly(weights), min_sum, 1, sum(weights))


def _multiply_by_ratio(series: list[int], numerator_degree: int, denominator_degree: int) -> None:
    """Multiply the truncated `series` by (1 - x^numerator_degree) / (1 - x^denominator_degree), in place."""
    get_current_budget().check()
    series[numerator_degree:] = map(sub, series[numerator_degree:], series)
    for remainder in range(denominator_degree):
        series[remainder::denominator_degree] = accumulate(series[remainder::denominator_degree])
