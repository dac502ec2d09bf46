"""Conversion of a single outcome for output."""

from enum import Enum

from ..core.ops.validation import DistributionProvider


def format_outcome(outcome: object) -> str:
    """Return `outcome` as unescaped text: an Enum member by its name, and a Fraction as "7/2" in a tuple too."""
    if isinstance(outcome, Enum):
        return outcome.name or str(outcome)  # an empty Flag has no name
    if type(outcome) is tuple:
        components = [repr(item) if type(item) is str else format_outcome(item) for item in outcome]
        return f"({', '.join(components)}{',' * (len(components) == 1)})"
    return (
        repr(outcome) if isinstance(outcome, DistributionProvider) else str(outcome)
    )  # a sweep may vary a die


def serialize_outcome(outcome: object) -> object:
    """Return `outcome` as a JSON value. A tuple becomes a list, and a Fraction a string such as "7/2"."""
    if outcome is None or type(outcome) in (int, float):
        return outcome
    return list(map(serialize_outcome, outcome)) if isinstance(outcome, tuple) else format_outcome(outcome)
