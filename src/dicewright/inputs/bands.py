"""Bands, which are named ranges of outcomes: "miss:..6, weak:7..9, strong:10.."."""

import re
from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from math import ceil, floor, inf
from typing import NamedTuple

from .. import limits
from ..core.errors import DiceError, LimitError, truncate_text

type Bound = int | Fraction | float  # a float is an infinity
type BandsArgument = str | Mapping[str, str | int | Collection[int]]

_NUMBER = r"\s*([-+]?(?:[0-9]{1,99}/[1-9][0-9]{0,99}|[0-9]{1,99}(?:\.[0-9]{1,99})?))\s*"
_RANGE_PATTERNS = [
    re.compile(
        pattern.format(low=_NUMBER.replace("(", "(?P<low>", 1), high=_NUMBER.replace("(", "(?P<high>", 1))
    )
    for pattern in (
        r"(?:{low})?\.\.(?:{high})?",
        r"{low}(?:-|–|to){high}",
        r"{low}(?:\+|or more)",
        r"{high}(?:-|or less)",
        r"(?:>=|≥){low}",
        r"(?:<=|≤){high}",
        r"(?P<strict>>){low}",
        r"(?P<strict><){high}",
    )
]
# A value that ends in a digit, a sign or a point, and then a space before the next name.
_GAP_BETWEEN_ITEMS = re.compile(
    r"(:\s*+[-+−.<>=≤≥]*+[0-9][-+−–./%0-9]*+)\s(?=\s*+(?!to |or )[^\W\d][^:,;\n]{0,99}:)"
)
_ITEM_WITHOUT_COLON = re.compile(r"([^\W\d][^=<>]{0,99}?)(?:=| (?=[-+−.<>≤≥0-9]))([^a-zA-Z]+)")
_EXAMPLE_HINT = 'Write bands as in "miss:..6, weak:7..9, strong:10..".'


class Band(NamedTuple):
    """The outcomes from `low` to `high`, both included. Several ranges may share one `name`."""

    name: str
    low: Bound
    high: Bound

    def __str__(self) -> str:
        low, high = ("" if abs(bound) == inf else bound for bound in (self.low, self.high))
        return f"{self.name}:{low}" if self.low == self.high else f"{self.name}:{low}..{high}"


class NamedItem(NamedTuple):
    """An item NAME:VALUE of a list, and the span of the item in the text of the list."""

    name: str
    value: str
    start: int
    end: int


def parse_bands(bands: BandsArgument) -> tuple[Band, ...]:
    """Return the bands in their declared order, from text or from a mapping of names to ranges."""
    if isinstance(bands, Mapping):
        parsed_bands = [band for name, outcomes in bands.items() for band in _convert_bands(name, outcomes)]
    elif isinstance(bands, str):
        parsed_bands = []
        for item in split_named_items(bands, f"{_EXAMPLE_HINT} Repeat a name to give it another range."):
            try:
                parsed_bands.append(_parse_band(item.name, item.value))
            except DiceError as error:
                raise error.set_location(bands, item.start, item.end) from None
    else:
        raise DiceError(f"`bands` must be text or a mapping; got a {type(bands).__name__}.", _EXAMPLE_HINT)
    if not parsed_bands:
        raise DiceError("`bands` is empty.", _EXAMPLE_HINT)
    check_band_count(len(parsed_bands))
    return tuple(parsed_bands)


def check_band_count(band_count: int) -> None:
    """Raise LimitError if `band_count` exceeds the limit."""
    if band_count > limits.MAX_BAND_COUNT:
        raise LimitError(f"There are {band_count:,} bands; the limit is {limits.MAX_BAND_COUNT}.")


def split_named_items(text: str, hint: str) -> Iterator[NamedItem]:
    """Yield each NAME:VALUE of a list that is separated by commas, semicolons or newlines.

    A space may stand for the separator or for the colon.
    """
    if len(text) > limits.MAX_ARGUMENT_LENGTH:
        raise LimitError(f"The text is longer than the limit of {limits.MAX_ARGUMENT_LENGTH:,} characters.")
    for match in re.finditer(r"[^,;\s][^,;\n]*", _GAP_BETWEEN_ITEMS.sub(r"\1,", text)):
        if ":" in match[0]:
            name, _, value = match[0].partition(":")
        elif parts := _ITEM_WITHOUT_COLON.fullmatch(match[0]):
            name, value = parts.groups()
        else:
            name = value = ""
        if not name.strip() or not value.strip():
            message = f'"{truncate_text(match[0])}" needs a name, a colon and a value.'
            raise DiceError(message, hint).set_location(text, *match.span())
        yield NamedItem(name.strip(), value.strip().replace("−", "-"), *match.span())


def _convert_bands(name: object, outcomes: object) -> list[Band]:
    if isinstance(name, str):
        if isinstance(outcomes, str):
            return [_parse_band(name, text.strip()) for text in outcomes.split(",")]
        if isinstance(outcomes, int):
            return [Band(name, outcomes, outcomes)]
        if isinstance(outcomes, range) and outcomes.step == 1 and outcomes:
            return [Band(name, outcomes.start, outcomes.stop - 1)]
        if isinstance(outcomes, set | frozenset | list) and set(map(type, outcomes)) == {int}:
            return [Band(name, outcome, outcome) for outcome in sorted(outcomes)]
    raise DiceError(
        '`bands` must map each name to an integer, a set of them, a range with step 1, or text such as "10..".'
    )


def _parse_band(name: str, text: str) -> Band:
    if re.fullmatch(_NUMBER, text):
        text = f"{text}..{text}"
    if not (match := next(filter(None, (pattern.fullmatch(text) for pattern in _RANGE_PATTERNS)), None)):
        raise DiceError(
            f'The band "{truncate_text(name)}" needs a range of outcomes; got "{truncate_text(text)}".',
            _EXAMPLE_HINT,
        )
    bounds = match.groupdict()
    band = Band(name, _parse_bound(bounds.get("low"), -inf), _parse_bound(bounds.get("high"), inf))
    if bounds.get("strict"):
        # A fraction between the bound and the next integer is then in a gap, which is reported.
        is_above = band.high == inf
        return Band(name, floor(band.low) + 1, inf) if is_above else Band(name, -inf, ceil(band.high) - 1)
    if band.low > band.high:
        raise DiceError(
            f'The band "{truncate_text(name)}" starts at {band.low}, above its end at {band.high}.',
            f"Write {band.high}..{band.low}.",
        )
    return band


def _parse_bound(text: str | None, default: float) -> Bound:
    if text is None:
        return default
    bound = Fraction(text)
    return bound.numerator if bound.is_integer() else bound
