"""The parser of sets of dice, such as "d4, d6 and d20", "standard" or "coin"."""

import re
from collections.abc import Iterable
from itertools import pairwise

from .. import limits
from ..core.errors import DiceError, LimitError, truncate_text
from .text import coerce_text, find_list_items

type DiceSet = str | int | Iterable[str | int]

STANDARD_DIE_SIZES = 4, 6, 8, 10, 12, 20
_DIE = re.compile(r"(?:([0-9]*)[ x×*]*d ?)?([0-9]+|%)'?s?|([0-9]*)[ x×*]*coins?", re.IGNORECASE)
# A number before a die is its count, even with a space between them.
_ITEM_PATTERN = r"(?i)(?:[0-9]++[ \t]*+[x×*]?[ \t]*+(?=d|coin))?(?:d (?=[0-9]))?[^\s,;+]+"
# A count in words or after its die, or the word "dice": "two d6", "d6 x3", "3 d6 dice".
_FILLER = re.compile(
    r"\b(?:an?|one|two|three|four|five|six|seven|eight|nine|ten)(?= (?:d[0-9%]|coin))"
    r"|(?<=[0-9s]) ?[x×] ?[1-9][0-9]*+(?! ?(?:d|coin))|(?<=[0-9] )(?:dice|die)\b",
    re.IGNORECASE,
)
_DICE_SET_HINT = "List kinds of dice, as in d6,d20, or say coin, or standard for d4 to d20."


def parse_dice_set(dice: DiceSet, *, allow_counts: bool = False) -> tuple[int, ...]:
    """Return the distinct numbers of sides in `dice`, ascending, without 1. With `allow_counts`, 3d6 is d6."""
    text = coerce_text(dice)
    die_sizes: set[int] = set()
    blanked_text = _FILLER.sub(lambda match: " " * len(match[0]), text) if allow_counts else text
    items = list(find_list_items(blanked_text, _ITEM_PATTERN))
    for left, right in pairwise(items):
        if left[0].isdecimal() != right[0].isdecimal() and text[left.end() : right.start()].isspace():
            number = left if left[0].isdecimal() else right
            raise DiceError(
                f"{truncate_text(number[0])} could be a number of dice or a number of sides.",
                f'Omit it, or write "d{truncate_text(number[0])}".',
            ).set_location(text, *number.span())
    for item in items:
        try:
            die_sizes.update(_parse_item(" ".join(item[0].split()), allow_counts))
        except DiceError as error:
            raise error.set_location(text, *item.span()) from None
    if not die_sizes:
        raise DiceError("There are no dice to roll.", _DICE_SET_HINT)
    if not (die_sizes := die_sizes - {1}):
        raise DiceError(
            "A d1 always shows the same face, so nothing can be made from d1s alone.",
            "Add any die with two or more sides, or a coin.",
        )
    if len(die_sizes) > limits.MAX_DICE_SET_SIZE:
        raise LimitError(
            f"The set has {len(die_sizes):,} kinds of dice; the limit is {limits.MAX_DICE_SET_SIZE}."
        )
    return tuple(sorted(die_sizes))


def describe_dice_set(die_sizes: Iterable[int]) -> str:
    """Return the sentence that states how a set of dice was read."""
    return f"Dice: {', '.join('coin' if sides == 2 else f'd{sides}' for sides in sorted(die_sizes))}."


def _parse_item(item: str, allow_counts: bool) -> tuple[int, ...]:
    """Return the numbers of sides that one `item` of a set names."""
    if item.lower() == "standard":
        return STANDARD_DIE_SIZES
    if not (match := _DIE.fullmatch(item)):
        raise DiceError(f'"{truncate_text(item)}" is not a kind of die.', _DICE_SET_HINT)
    count = match[1] or match[3] or "1"
    if count != "1" and not allow_counts:
        raise DiceError(f'"{truncate_text(item)}" is not a kind of die.', "Omit the number of dice.")
    digits = {None: "2", "%": "100"}.get(match[2], match[2]).lstrip("0")
    if not digits:
        raise DiceError("A d0 has no faces, so it cannot be rolled.")
    if len(digits) > 9 or int(digits) > limits.MAX_DICE_SET_SIDES:
        raise LimitError(f"A die in a set may have up to {limits.MAX_DICE_SET_SIDES:,} sides.")
    return (int(digits),) if count.strip("0") else ()
