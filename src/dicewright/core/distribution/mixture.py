"""Mixtures: one roll selects the die that is rolled next."""

from collections.abc import Iterable
from math import gcd, lcm

from flint import fmpz_poly

from ..budget import get_current_budget
from ..errors import PrecisionError
from .support import Support
from .weights import EMPTY_DISTRIBUTION, Distribution, Outcome

type _ScaledDice = list[tuple[Distribution, int]]  # each die, with the factor for its weights

_DENSE_SIZE_THRESHOLD = 150
_DENSE_SIZE_PER_DIE = 30


def mix_distributions(
    components: Iterable[tuple[Distribution | Outcome, int]],
    total: int | None = None,
    support: Support | None = None,
) -> Distribution:
    """Return the distribution of selecting a component by its weight and rolling it. It may be a bare outcome.

    Empty dice are dropped and the others rescaled, which conditions on them. `total` and `support` are as in
    `Distribution.from_weights`: a total above the sum of the weights means that they come from a rounded die.
    """
    outcome_weights: dict[Outcome, int] = {}
    dice: list[tuple[Distribution, int]] = []
    kept_weight = dropped_weight = 0
    for component, weight in components:
        if type(component) is not Distribution:
            outcome_weights[component] = outcome_weights.get(component, 0) + weight
        elif component.total:
            dice.append((component, weight))
        else:
            dropped_weight += weight
            continue
        kept_weight += weight
    # The missing weight may all belong to components that are kept, so it stays in the total.
    total = kept_weight if total is None else total - dropped_weight
    if not kept_weight:
        if outcome_weights or dice or support:
            raise PrecisionError
        return EMPTY_DISTRIBUTION
    if not dice:
        return Distribution.from_weights(outcome_weights, total, support)
    if len(dice) == 1 and not outcome_weights and total == kept_weight:
        return dice[0][0]

    common_total, stored_count, is_rounded = 1, 0, total != kept_weight
    is_integer = set(map(type, outcome_weights)) <= {int}
    for die, _ in dice:
        if die.total != common_total:
            common_total = lcm(common_total, die.total)
        stored_count += die.size
        is_integer &= die.is_integer
        is_rounded |= die.support is not None
    scaled_dice = [
        (die, weight if die.total == common_total else weight * (common_total // die.total))
        for die, weight in dice
    ]
    is_dense = is_integer and stored_count > _DENSE_SIZE_PER_DIE * len(dice) + _DENSE_SIZE_THRESHOLD
    # Small dice are mixed with their rare outcomes at weight 0, which is cheaper than a union of their supports.
    lists_all_outcomes = is_rounded and (
        not is_integer or (not is_dense and all(die.has_few_outcomes for die, _ in dice))
    )
    if is_rounded and (support or not (is_integer and lists_all_outcomes)):
        supports = [support] if support else []
        if is_integer:
            supports += [Support.from_outcomes(outcome_weights), *[die.get_support() for die, _ in dice]]
        else:
            supports += [die.support for die, _ in dice if die.support and die.is_unbounded]
            if not all(each.is_exact for each in supports):
                supports = [each.get_interval() for each in supports]
        support = Support.union(supports)
    if is_dense:
        outcome_dice = [(Distribution(dict(sorted(outcome_weights.items())), 1), common_total)]
        all_dice = scaled_dice + outcome_dice if outcome_weights else scaled_dice
        if mixture := _mix_polynomials(
            all_dice, stored_count + len(outcome_weights), total * common_total, support
        ):
            return mixture
    weights = {outcome: weight * common_total for outcome, weight in outcome_weights.items()}
    budget, get_weight = get_current_budget(), weights.get
    for die, factor in scaled_dice:
        for outcome, weight in (die.get_complete_weights() if lists_all_outcomes else die.weights).items():
            weights[outcome] = get_weight(outcome, 0) + weight * factor
        if len(weights) > 1000:
            budget.check_allocation(len(weights), factor.bit_length())
    return Distribution.from_weights(weights, total * common_total, support)


def _mix_polynomials(
    dice: _ScaledDice, stored_count: int, total: int, support: Support | None
) -> Distribution | None:
    """Return the mixture of dice of integers as a sum of polynomials, or None if that would be mostly gaps."""
    high = max(die.compute_span() + die.low for die, _ in dice)
    low = min(die.low for die, _ in dice)
    step = gcd(*[die.step for die, _ in dice], *[die.low - low for die, _ in dice])
    length = (high - low) // step + 1
    if length > 4 * stored_count:
        return None
    budget = get_current_budget()
    budget.check_allocation(length, total.bit_length())
    # Shifted copies of one die share its polynomial, so together they cost one product.
    shifted_copies: dict[tuple[int, int], tuple[Distribution, dict[int, int]]] = {}
    for die, factor in dice:
        factors = shifted_copies.setdefault((id(die.get_polynomial(die.step)), die.step), (die, {}))[1]
        shift = (die.low - low) // step
        factors[shift] = factors.get(shift, 0) + factor
    polynomial = fmpz_poly()
    for die, factors in shifted_copies.values():
        first_shift = min(factors)
        multiplier: int | fmpz_poly = factors[first_shift]
        if len(factors) > 1:
            multiplier = fmpz_poly([factors.get(shift, 0) for shift in range(first_shift, max(factors) + 1)])
        polynomial += (die.get_polynomial(step) * multiplier).left_shift(first_shift)
        budget.check()
    if support is None and (divisor := polynomial.content()) != 1:
        polynomial, total = polynomial // divisor, total // int(divisor)
    return Distribution.from_polynomial(polynomial, low, step, total, support)
