"""The weighted results of a call's cases, and their mixture."""

from ...core.distribution.mixture import mix_distributions
from ...core.distribution.weights import Distribution
from .values import EMPTY_DIE, Dice, Value, wrap_distribution

type ResultWeights = dict[Value | None, int]  # the key None stands for the cases without a result


def mix_results(results: ResultWeights, denominator: int | None) -> Dice:
    """Return the mixture of `results`. `denominator` exceeds the sum of the weights if they are rounded."""
    components: list[tuple[Distribution | int, int]] = []
    for result, weight in results.items():
        if type(result) is int:
            components.append((result, weight))
        elif type(result) is tuple:
            components.append((sum(result), weight))
        else:
            components.append(((result or EMPTY_DIE).sum_distribution, weight))  # type: ignore[union-attr]
    return wrap_distribution(mix_distributions(components, denominator))


def compact_results(results: ResultWeights) -> None:
    """Replace the dice in `results` with their mixture, to free memory before the last case has run."""
    # A result of weight 0 is possible but was rounded away. It stays, so that the final support includes it.
    dice_results: ResultWeights = {
        result: weight
        for result, weight in results.items()
        if weight and type(result) is Dice and result.die.total
    }
    if len(dice_results) > 1:
        for result in dice_results:
            del results[result]
        results[mix_results(dice_results, None)] = sum(dice_results.values())
