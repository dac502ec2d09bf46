"""The parser of a plan's target: a die, a range, a chance, a ratio, a list or an expression."""

import re
from collections.abc import Mapping
from fractions import Fraction
from itertools import islice

from .. import limits
from ..api.dice import Die
from ..core.distribution.weights import Outcome
from ..core.errors import DiceError, LimitError, truncate_text
from ..inputs.text import coerce_text
from ..inputs.weighted_list import (
    AMOUNT,
    WeightedList,
    convert_weight,
    convert_weight_mapping,
    find_item_spans,
    parse_amount,
    parse_weighted_list,
)
from .target import PlanTarget, create_denominator_error

type TargetArgument = str | int | Fraction | float | Die | Mapping[Outcome, int | Fraction | float]

# 100,200 is a list of two results, but nobody lists 1 and 000.
_PLAIN_DIE = re.compile(r"(?:1?d)?[0-9]+|(?:1?d|(?=.*,0))[1-9][0-9]{0,2}(?:,[0-9]{3})+", re.IGNORECASE)
_RANGE = re.compile(r"(-?[0-9]+) ?(?:-|–|\.\.|to) ?(-?[0-9]+)")
_RATIO = re.compile(r"[0-9]+%?(?:(?: ?: ?[0-9]+%?)+|(?: ?/ ?[0-9]+%?)+)")
_DECIMAL_COMMA = re.compile(r"0,(?!1$)[0-9]+")
_WORDS = re.compile(r"(?!.*\bd[0-9%f(\[{])[^\W\d]{3,}+(?:[ /]++(?:[^\W\d]++|[0-9]++))*+", re.IGNORECASE)
_TARGET_HINT = 'Give a die (d33), an expression (2d6), a chance (35%) or a list ("orc:2, elf:1").'


def parse_plan_target(argument: TargetArgument, dialect: str | None = None) -> PlanTarget:
    """Return the target that `argument` describes. `dialect` applies if it is an expression."""
    if isinstance(argument, str):
        target = _parse_text(coerce_text(argument), dialect)
    elif isinstance(argument, int):
        target = _create_die_target(argument)
    elif isinstance(argument, Die):
        target = _convert_die("the die", argument)
    elif isinstance(argument, Mapping):
        target = _convert_list(convert_weight_mapping(argument))
    elif isinstance(argument, Fraction | float):
        target = _create_chance_target(convert_weight(argument), coerce_text(argument))
    else:
        raise DiceError(f"A {type(argument).__name__} is not a target.", _TARGET_HINT)
    if target.outcome_count == 1:
        result = truncate_text(coerce_text(target.get_outcome(0)))
        raise DiceError(
            f'The target has only one possible result, "{result}", so there is nothing to roll.', _TARGET_HINT
        )
    return target


def parse_digits(digits: str) -> int:
    """Return `int(digits)`, or raise LimitError if no plan could have a number that long."""
    if len(digits) > limits.MAX_PLAN_DIGITS + 1:
        raise create_denominator_error()
    return int(digits)


def _parse_text(text: str, dialect: str | None) -> PlanTarget:
    name, spans = " ".join(text.split()), find_item_spans(text)
    if not spans:
        raise DiceError("There is nothing to make.", _TARGET_HINT)
    try:
        if _PLAIN_DIE.fullmatch(name):
            return _create_die_target(parse_digits(name.lower().rpartition("d")[2].replace(",", "")))
        if _RATIO.fullmatch(name) and (ratio_target := _parse_ratio(name)):
            return ratio_target
        if _DECIMAL_COMMA.fullmatch(name):
            decimals = truncate_text(name[2:])
            raise DiceError("This could be a chance or a list.", f'Write "0.{decimals}" or "0, {decimals}".')
        if len(spans) > 1 or ":" in name:
            return _convert_list(parse_weighted_list(text))
        if match := _RANGE.fullmatch(name):
            return _create_range_target(*map(parse_digits, match.groups()))
        if name.lower() == "coin":
            return PlanTarget.from_weights("a coin", {"heads": 1, "tails": 1})
        if amount := AMOUNT.fullmatch(name):
            return _create_chance_target(parse_amount(amount), name)
        if _WORDS.fullmatch(name):
            raise DiceError(
                f'"{truncate_text(name)}" is neither dice notation nor a list.',
                'Put a comma between results, and a colon before a weight, as in "orc:2, elf:1".',
            )
    except DiceError as error:
        raise error.set_location(text, spans[0][0], spans[-1][1]) from None
    from ..notation.odds import evaluate_to_output  # slow to import, and most targets are plain dice

    output = evaluate_to_output(text, dialect)
    target = _convert_die(name, output.die)
    target.notes = output.notes
    return target


def _parse_ratio(text: str) -> PlanTarget | None:
    """Return the results 1, 2, ... in a ratio such as 3:2:1 or 60/40; None if `text` is a fraction."""
    parts = list(map(parse_digits, re.findall("[0-9]+", text)))
    if "/" in text and "%" not in text and len(parts) == 2:
        if sum(parts) != 100:
            return None
        if parts[0] < parts[1]:
            raise DiceError(
                f"{text} could be a fraction or a ratio.",
                f'Write "{parts[0]} in {parts[1]}" for the fraction, or "{parts[0]}:{parts[1]}" for the ratio.',
            )
    scale = 100 if "%" in text else 1
    weights = convert_weight_mapping(
        {position: Fraction(part, scale) for position, part in enumerate(parts, 1)}
    )
    return _convert_list(weights, f"the ratio {':'.join(map(str, parts))}")


def _create_range_target(low: int, high: int) -> PlanTarget:
    if low == high == 50:
        return PlanTarget.from_weights("the ratio 50:50", {1: 1, 2: 1})
    if low > high >= 0:
        raise DiceError(
            f"{low} to {high} could be a range or a ratio.",
            f'Write "{high}..{low}" for the range, or "{low}:{high}" for the ratio.',
        )
    low, high = sorted((low, high))
    return PlanTarget.from_range(f"{low} to {high}", range(low, high + 1))


def _create_die_target(sides: int) -> PlanTarget:
    if sides < 1:
        raise DiceError("A die needs at least one side.", "Ask for d2 or more.")
    if sides > limits.MAX_PLAN_DENOMINATOR:
        raise create_denominator_error()
    return PlanTarget.from_range(f"d{sides}", range(1, sides + 1))


def _create_chance_target(probability: Fraction, text: str) -> PlanTarget:
    if not 0 <= probability <= 1:
        raise DiceError(f"A chance must be from 0 to 1 (100%), and {truncate_text(text)} is not.")
    weights = {"yes": probability.numerator, "no": probability.denominator - probability.numerator}
    return PlanTarget.from_weights(f"a {text} chance", weights)


def _convert_die(name: str, die: Die) -> PlanTarget:
    if not die.distribution.size:
        raise DiceError("The target has no outcomes.")
    if die.distribution.is_unbounded:
        raise DiceError(
            "The target's outcomes are unbounded, so no plan can list them.",
            'Limit the explosions, as in "d6!o".',
        )
    if die.error:
        raise LimitError(
            "The target's odds are rounded, and a fair plan needs exact odds.",
            "Use fewer dice, and no unlimited explosions.",
        )
    return PlanTarget.from_weights(name, die.distribution.weights)


def _convert_list(results: WeightedList, name: str | None = None) -> PlanTarget:
    integer_weights = results.scale_to_integers()
    if results.are_probabilities and (total := sum(results.weights.values(), Fraction())) != 1:
        is_decimal = total < 10**6 and 10**8 % total.denominator == 0
        raise DiceError(
            f"The chances add up to {f'{float(100 * total):.10g}%' if is_decimal else total}, "
            "but they must add up to 1 (100%).",
            "Correct them, or give integer weights, which may have any total.",
        )
    names = ", ".join(map(coerce_text, islice(integer_weights, 5))) + ", ..." * (len(integer_weights) > 5)
    return PlanTarget.from_weights(name or f"{{{names}}}", integer_weights)
