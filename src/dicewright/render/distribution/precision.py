"""Relative accuracy of the rows of a rounded die.

A rounded die bounds the absolute error, so a probability near that bound has no correct digit. Such a row is
recomputed with more bits or omitted, and never shown with a wrong value.
"""

from contextlib import suppress
from fractions import Fraction
from functools import partial
from math import ceil, inf

from ... import limits
from ...api.dice import Die
from ...api.output import Output
from ...core.budget import get_current_budget, run_request
from ...core.distribution import statistics
from ...core.distribution.weights import Distribution
from ...core.errors import DiceError, PrecisionError


def refine_output(output: Output, max_outcome_count: int = limits.EXACT_OUTCOME_THRESHOLD) -> Output:
    """Return `output`, recomputed with more bits if its moments or a row that must be listed are inaccurate.

    Every row counts if the die has up to `max_outcome_count` possible outcomes. Otherwise, rows may be omitted
    while their total is within the error bound of all rounded dice.
    """
    if not output.die.error:
        return output
    # The odds already meet the absolute bound, so a failed attempt must leave time to print them.
    time_limit = get_current_budget().get_remaining_seconds() / 2
    with suppress(DiceError):
        refined = run_request(
            partial(_require_accurate_rows, output.die, max_outcome_count),
            time_limit if 0 < time_limit < inf else None,
        )
        if refined is output.die.distribution:
            return output
        return output._replace(die=Die.from_distribution(refined, output.die.refine_distribution))
    note = f"Chances below {statistics.get_accuracy_threshold(output.die.distribution):.0e} are not known accurately."
    return output._replace(notes=(*output.notes, note))


def refine_summary(output: Output) -> Output:
    """Return `output`, recomputed with more bits if its mean or variance needs them."""
    return refine_output(output, 0)


def _require_accurate_rows(die: Die, max_outcome_count: int) -> Distribution:
    """Return the distribution of `die` at the current precision, or raise PrecisionError."""
    distribution = die.refine_distribution()
    statistics.check_moment_precision(distribution)
    if distribution.size == 1 and distribution.min != distribution.max and distribution.is_unbounded:
        if get_current_budget().bits < limits.MAX_SEARCH_BITS:
            raise PrecisionError  # every other outcome is too rare to be stored
    elif distribution.is_numeric and not distribution.is_unbounded:
        statistics.compute_variance(distribution)  # which may be due entirely to rare outcomes
    statistics.check_listing_precision(distribution, max_outcome_count)
    min_weight = ceil(Fraction(statistics.get_accuracy_threshold(distribution)) * distribution.total)
    omitted_weight = sum(weight for weight in distribution.weights.values() if weight < min_weight)
    if omitted_weight * limits.INVERSE_ERROR_BOUND >= distribution.total:
        raise PrecisionError
    return distribution
