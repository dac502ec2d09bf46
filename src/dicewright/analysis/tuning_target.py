"""The target of a search: one number, such as "65%", or a chance for each band."""

import re
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from ..core.errors import DiceError, truncate_text
from ..inputs.bands import check_band_count, split_named_items
from ..inputs.numbers import parse_number

type TargetArgument = str | float | Fraction | Mapping[str, str | float | Fraction]

_NAMED_ITEM = re.compile(r":|[^\W\d][ =]+[0-9.][^,;]{0,99}[,;]")
_ROUNDING_TOLERANCE = Fraction(1, 100)  # for percentages such as 33%, 33% and 33%
_EXAMPLE_HINT = 'Write a target as "65%", or as "miss:30%, weak:45%, strong:25%".'


def has_named_chances(target: TargetArgument) -> bool:
    """Return whether `target` names bands."""
    return isinstance(target, Mapping) or (isinstance(target, str) and bool(_NAMED_ITEM.search(target)))


def parse_target_number(value: Any, description: str = "The target") -> Fraction:
    """Return `value`, which may be a percentage, as a Fraction. `description` is the subject of an error."""
    if _is_percentage(value):
        return parse_number(value.strip().removesuffix("%"), description) / 100
    return parse_number(value, description)


def parse_target_probability(value: Any) -> Fraction:
    """Return the probability `value`, or raise DiceError if it is not from 0 to 1."""
    probability = parse_target_number(value)
    if not 0 <= probability <= 1:
        text = truncate_text(str(value).strip().removesuffix("%"))
        raise DiceError(
            f"A target chance is from 0% to 100%; got {truncate_text(str(value))}.",
            None
            if _is_percentage(value)
            else f"For a chance write {text}%. For a mean, add --statistic mean.",
        )
    return probability


def parse_named_chances(target: TargetArgument, band_names: tuple[str, ...] | None) -> dict[str, Fraction]:
    """Return the probability of each band that `target` names.

    If it names every band, plain numbers are weights, and rounded percentages are scaled to 100%.
    `band_names` is None if the target defines the bands.
    """
    items = list(
        target.items()
        if isinstance(target, Mapping)
        else (item[:2] for item in split_named_items(str(target), _EXAMPLE_HINT))
    )
    check_band_count(len(items))
    chances: dict[str, Fraction] = {}
    for name, value in items:
        quoted_name = f'"{truncate_text(str(name))}"'
        if name in chances:
            raise DiceError(f"The target names the band {quoted_name} twice.")
        if not isinstance(name, str) or (band_names is not None and name not in band_names):
            raise DiceError(
                f"There is no band {quoted_name}.",
                f"The bands are: {', '.join(band_names)}." if band_names else None,
            )
        chances[name] = parse_target_number(value, f"The chance of {quoted_name}")
        if chances[name] < 0:
            raise DiceError(f"The chance of {quoted_name} is negative.")
    if band_names is None and len(chances) < 2:
        raise DiceError(
            "A search for cut points needs a chance for each of two or more bands.", _EXAMPLE_HINT
        )
    total = sum(chances.values())
    is_complete = band_names is None or len(chances) == len(band_names)
    are_weights = not any(_is_percentage(value) for _, value in items)
    if is_complete and total and (are_weights or abs(total - 1) <= _ROUNDING_TOLERANCE):
        return {name: weight / total for name, weight in chances.items()}
    if total > 1 or (is_complete and total < 1) or not chances:
        raise DiceError(
            f"The chances of the target add up to {float(100 * total):g}%, not 100%.",
            'For proportions, give every band a plain number, as in "miss:1, weak:1, strong:1".',
        )
    return chances


def _is_percentage(value: Any) -> bool:
    return isinstance(value, str) and value.rstrip().endswith("%")
