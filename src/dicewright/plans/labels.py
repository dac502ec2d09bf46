"""Labels that distinguish the dice of a throw: colours, or ordinals for coins and for large throws."""

from collections.abc import Sequence

COIN_SIDES = 2
COLOURS = ("white", "red", "black", "blue", "green", "yellow", "purple", "orange")


def assign_labels(dice: Sequence[int]) -> tuple[str, ...]:
    """Return a label for each of `dice`, given by their sides. A single die has an empty label."""
    if len(dice) == 1:
        return ("",)
    if len(dice) <= len(COLOURS) and COIN_SIDES not in dice:
        return COLOURS[: len(dice)]
    return tuple(map(_format_ordinal, range(1, len(dice) + 1)))


def format_die_name(sides: int, label: str = "") -> str:
    """Return a name such as "red d6" or "2nd coin"."""
    return f"{label} {'coin' if sides == COIN_SIDES else f'd{sides}'}".lstrip()


def _format_ordinal(number: int) -> str:
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"
