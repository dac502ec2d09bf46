"""The value that a sweep reads from each die: a named statistic, a user's function, or band probabilities."""

from collections.abc import Callable
from fractions import Fraction
from math import inf, nextafter
from operator import attrgetter
from typing import Any, NamedTuple

from ..api.bands import BandClassifier
from ..api.callbacks import wrap_exceptions
from ..api.dice import Die
from ..core.distribution.statistics import convert_to_float
from ..core.errors import DiceError, truncate_repr
from ..inputs.bands import BandsArgument, parse_bands
from ..inputs.numbers import parse_number

type StatisticArgument = str | Callable[[Die], Any]

_SUMMARY_STATISTICS = "mean", "sd", "median", "min", "max"
_THRESHOLD_STATISTICS = {"at-least": Die.at_least, "at-most": Die.at_most, "exactly": Die.__getitem__}


class Statistic(NamedTuple):
    """A function of a die, and its `name`. With `band_names`, `compute` maps each band to its probability.

    `convert_mean` is set if the value depends on the mean alone, and returns it for an exact mean.
    With `needs_chance`, that holds only for a comparison.
    """

    name: str
    compute: Callable[[Die], Any]
    is_probability: bool = False
    band_names: tuple[str, ...] = ()
    convert_mean: Callable[[Fraction], Any] | None = None
    needs_chance: bool = False


def parse_statistic(statistic: StatisticArgument, bands: BandsArgument | None = None) -> Statistic:
    """Return the Statistic for `bands` if they are given, and otherwise the one that `statistic` names."""
    if bands is not None:
        if statistic != "mean":
            raise DiceError("Give either a statistic or bands: with bands, each value is a band's chance.")
        return create_band_statistic(BandClassifier(parse_bands(bands)))
    if callable(statistic):
        return Statistic("value", wrap_exceptions(statistic))
    if statistic in _SUMMARY_STATISTICS:
        if statistic == "mean":
            return Statistic(
                statistic, lambda die: mark_if_rounded(die.mean, die), convert_mean=lambda mean: mean
            )
        return Statistic(statistic, attrgetter(statistic))
    name, _, threshold_text = statistic.partition(":") if isinstance(statistic, str) else ("", "", "")
    if name not in _THRESHOLD_STATISTICS or not (threshold_text := threshold_text.strip()):
        raise DiceError(
            f"There is no statistic {truncate_repr(statistic)}.",
            "Use mean, sd, median, min, max, at-least:T, at-most:T or exactly:T, as in at-least:15.",
        )
    get_probability = _THRESHOLD_STATISTICS[name]
    threshold: Fraction | str = threshold_text  # a function may return a die with named outcomes
    if not threshold_text[0].isalpha():
        threshold = parse_number(threshold_text, f"The T of {name}:T")
    return Statistic(
        f"{name}:{threshold_text}", lambda die: mark_if_rounded(get_probability(die, threshold), die), True
    )


def create_band_statistic(classifier: BandClassifier, relation: str = "exactly") -> Statistic:
    """Return the Statistic that maps each band of `classifier`, possible or not, to its probability.

    `relation` is "exactly", "at-least" or "at-most".
    """
    get_probability = _THRESHOLD_STATISTICS[relation]

    def compute_probabilities(die: Die) -> dict[str, Fraction | float]:
        labeled_die = Die.from_operation(classifier.label_distribution, die)
        return {
            str(label): mark_if_rounded(get_probability(labeled_die, label), labeled_die)
            for label in classifier.labels
        }

    return Statistic(relation, compute_probabilities, True, tuple(map(str, classifier.labels)))


def mark_if_rounded(value: Fraction, die: Die) -> Fraction | float:
    """Return `value` as a float if `die` is rounded, unless it is a certainty or an impossibility."""
    if die.distribution.support is None or value in (0, 1):
        return value
    return round_to_float(value)


def round_to_float(value: Fraction | float) -> float:
    """Return `value` as a float that is 0 or 1 only if `value` is, so that no chance looks like a certainty."""
    number = convert_to_float(Fraction(value))
    if number in (0, 1) and value and -1 < value < 1:
        return nextafter(number, inf if value > number else -inf)
    return number
