"""The parser of named results with weights, such as "goblin:3, orc:2" or "sun 70%, rain 30%"."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from .. import limits
from ..core.distribution.weights import Outcome
from ..core.errors import DiceError, LimitError, truncate_repr, truncate_text
from ..core.ops.validation import convert_to_fraction

_DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)"
AMOUNT = re.compile(
    rf"(?P<numerator>-?{_DECIMAL})(?:\s*(?P<percent>%)|\s*(?:/|in)\s*(?P<denominator>{_DECIMAL}))?",
    re.IGNORECASE,
)
_ITEM_TOKEN = re.compile(r'(?<![^\s,;])"[^"\r\n]*"|[(\[{}\]),;\r\n]|\Z')
_QUOTED_NAME = re.compile(r'"([^"]+)"\s*[:=]?\s*(.*)')
_PERCENTAGE = re.compile(rf"{_DECIMAL} ?%")
_GAP_BEFORE_PERCENTAGE = re.compile(rf"(?<=\S)(?P<gap>\s++(?:(?:and|[/|+&])\s++)?)(?={_PERCENTAGE.pattern})")
_GAP_AFTER_WEIGHT = re.compile(
    rf"(?>[:=]\s*{AMOUNT.pattern}|\d ?%)(?P<gap>\s++(?:(?:and|[/|+&])\s++)?)(?=[^:=%]+?(?:[:=]|\d ?%))",
    re.IGNORECASE,
)
_TRAILING_NUMBER = re.compile(r"(?P<name>.*[^\W\d].*?)(?: [-–] | [x×*] ?| ?\(| )(?P<number>[0-9]+)\)?")
_LEADING_NUMBER = re.compile(r"(?P<number>[0-9]+)(?: ?[x×*])? (?P<name>.+)")
_LIST_HINT = 'Write a list as "goblin:3, orc:2, dragon:1" or "sun:70%, rain:30%".'


class WeightedList(NamedTuple):
    """`are_probabilities` says that the weights were written as probabilities, and so should add up to 1."""

    weights: dict[Outcome, Fraction]
    are_probabilities: bool

    def scale_to_integers(self) -> dict[Outcome, int]:
        denominator = 1
        for weight in self.weights.values():
            if (denominator := lcm(denominator, weight.denominator)) > limits.MAX_PLAN_DENOMINATOR:
                raise LimitError(
                    f"The weights have a common denominator above the limit of 10^{limits.MAX_PLAN_DIGITS}."
                )
        return {outcome: int(weight * denominator) for outcome, weight in self.weights.items()}


def find_item_spans(text: str) -> list[tuple[int, int]]:
    """Return the (start, end) of each item of the list in `text`.

    Commas, semicolons and line breaks separate items, except inside brackets or quotes. A list that has
    none of these may have only spaces between its pairs of name and weight.
    """
    spans = list(_split_at_delimiters(text))
    if len(spans) != 1 or '"' in text:
        return spans
    [(start, end)] = spans
    gap_pattern = _GAP_BEFORE_PERCENTAGE if _PERCENTAGE.match(text, start) else _GAP_AFTER_WEIGHT
    gaps = [match.span("gap") for match in gap_pattern.finditer(text, start, end)]
    return list(zip([start, *(gap_end for _, gap_end in gaps)], [*(gap_start for gap_start, _ in gaps), end]))


def _split_at_delimiters(text: str) -> Iterator[tuple[int, int]]:
    depth = start = 0
    for token in _ITEM_TOKEN.finditer(text):
        if token[0] in ("(", "[", "{"):
            depth += 1
        elif token[0] in (")", "]", "}"):
            depth = max(0, depth - 1)
        elif not token[0] or (not depth and token[0][0] != '"'):
            item = text[start : token.start()]
            if item.strip():
                yield token.start() - len(item.lstrip()), start + len(item.rstrip())
            start = token.end()


def parse_weighted_list(text: str) -> WeightedList:
    """Return the results in `text`. Without weights they are equal; a repeated name gets both weights."""
    weights: dict[Outcome, Fraction] = {}
    spans = find_item_spans(text)
    items = [" ".join(text[start:end].split()) for start, end in spans]
    has_weights, are_probabilities = None, False
    for position, (item, span) in enumerate(zip(items, spans), 1):
        try:
            name, amount = _split_item(item)
            if has_weights not in (None, bool(amount)):
                raise DiceError("Either every result needs a weight, or none does.", _LIST_HINT)
            weight = parse_amount(amount) if amount else Fraction(1)
            if weight < 0:
                raise DiceError("A weight cannot be negative.")
        except DiceError as error:
            raise error.set_location(text, *span) from None
        has_weights = bool(amount)
        are_probabilities |= bool(amount and (amount["percent"] or amount["denominator"]))
        outcome = int(name) if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", name) else name or position
        weights[outcome] = weights.get(outcome, 0) + weight
    if not has_weights and (ambiguity_error := _detect_unmarked_weights(items)):
        raise ambiguity_error.set_location(text, *spans[0])
    return _create_list(weights, are_probabilities)


def convert_weight_mapping(weights: Mapping[Outcome, object]) -> WeightedList:
    return _create_list({outcome: convert_weight(weight) for outcome, weight in weights.items()}, False)


def convert_weight(weight: object) -> Fraction:
    """Return the number `weight` as a Fraction. A float is read as it is written, so 0.35 is 7/20."""
    with suppress(AttributeError, ValueError, DiceError):
        if (fraction := convert_to_fraction(weight)) >= 0:
            return fraction
    raise DiceError(f"A weight or a chance must be a number, 0 or more, not {truncate_repr(weight)}.")


def parse_amount(amount: re.Match[str]) -> Fraction:
    """Return the value of a match of `AMOUNT`."""
    if len(amount[0]) > 3 * limits.MAX_PLAN_DIGITS:
        raise LimitError(f"This number is longer than the limit of {3 * limits.MAX_PLAN_DIGITS} characters.")
    if not (denominator := Fraction(100 if amount["percent"] else amount["denominator"] or 1)):
        raise DiceError("This divides by zero.")
    return Fraction(amount["numerator"]) / denominator


def _create_list(weights: dict[Outcome, Fraction], are_probabilities: bool) -> WeightedList:
    if not any(weights.values()):
        raise DiceError("No result has any chance.", "Give at least one a weight above 0.")
    return WeightedList(weights, are_probabilities or max(weights.values()) < 1)


def _split_item(item: str) -> tuple[str, re.Match[str] | None]:
    """Return the name and the amount in "orc:2", "orc=2", "rain 30%", "30% rain", "30%" or "orc"."""
    if quoted := _QUOTED_NAME.fullmatch(item):
        name, amount_text = quoted.groups()
        if not amount_text:
            return name, None
    elif (separator_index := max(item.rfind(":"), item.rfind("="))) >= 0:
        name, amount_text = item[:separator_index].strip(), item[separator_index + 1 :].strip()
        if not name:
            raise DiceError("This result has no name.", _LIST_HINT)
        if re.search(rf"[:=] ?{_DECIMAL}%? ", name):
            raise DiceError(
                "This could be one result or several.",
                "Put a comma after each weight, or the name in double quotes.",
            )
        if AMOUNT.fullmatch(name) and name.endswith("%") and not AMOUNT.fullmatch(amount_text):
            name, amount_text = amount_text, name
    else:
        item = re.sub(r"\(([0-9./ ]+%)\)$", r"\1", item.replace(" %", "%"))
        for name, _, amount_text in item.rpartition(" "), item.partition(" ")[::-1]:
            # A bare integer may be part of a name, as in "room 3".
            if (amount := AMOUNT.fullmatch(amount_text)) and not amount_text.lstrip("-").isdigit():
                return name.strip(" -–"), amount
        return item, None
    if not (amount := AMOUNT.fullmatch(amount_text)):
        raise DiceError(f'"{truncate_text(amount_text)}" is not a weight or a chance.', _LIST_HINT)
    return name, amount


def _detect_unmarked_weights(items: list[str]) -> DiceError | None:
    """Return an error if every one of `items` has an integer that could be its weight or part of its name."""
    readings = [
        [
            (match["name"], match["number"])
            for item in items
            if len(item) < 200 and (match := pattern.fullmatch(item))
        ]
        for pattern in (_TRAILING_NUMBER, _LEADING_NUMBER)
    ]
    readings = [pairs for pairs in readings if len(pairs) == len(items)]
    if len(items) % 2 == 0 and all(item.isdecimal() == index % 2 for index, item in enumerate(items)):
        readings.append(list(zip(items[::2], items[1::2])))
    for pairs in readings:
        # In "room 1, room 2" the numbers are what distinguishes the names.
        if len({name for name, _ in pairs}) == len(pairs) > 1 and not any(
            item.startswith('"') for item in items
        ):
            as_weights = ", ".join(
                f"{truncate_text(name)}:{truncate_text(number)}" for name, number in pairs[:2]
            )
            as_names = ", ".join(f"{truncate_text(item)}:1" for item in items[:2])
            ellipsis = ", ..." * (len(items) > 2)
            return DiceError(
                "The numbers in this list could be weights, or parts of the names.",
                f'For weights, write "{as_weights}{ellipsis}". For equal chances, write "{as_names}{ellipsis}".',
            )
    return None
