"""The parser of the target of `match`: notation, a program, a table, a Die, a mapping, or a mean and an sd."""

import re
from collections.abc import Mapping
from fractions import Fraction
from math import ceil, exp, floor
from typing import NamedTuple

from .. import limits
from ..api.dice import Die
from ..api.output import Output
from ..core.errors import DiceError, LimitError, truncate_text
from ..inputs.numbers import Number, parse_number
from ..inputs.source_kind import DATA_ROW, is_program
from ..inputs.table_columns import ColumnSelection
from ..inputs.table_parser import ColumnReading, parse_weight_tables
from ..inputs.text import coerce_text

type CurveArgument = str | Die | Output | Mapping[int, int | float | Fraction]

_HEADER_ROW = re.compile(r"[a-z]{4,}[\t;,]", re.IGNORECASE)
_BELL_RADIUS_IN_SDS = Fraction(11, 2)
_MIN_SD = 0.5


class MatchTarget(NamedTuple):
    """A target with integer outcomes, a `description` of how it was read, and its `columns` if it is a table."""

    output: Output
    description: str
    columns: ColumnReading | None = None


def parse_match_target(
    target: CurveArgument | None,
    mean: Number | None = None,
    sd: Number | None = None,
    output: str | int | None = None,
    dialect: str | None = None,
    columns: ColumnSelection | None = None,
) -> MatchTarget:
    """Return the target that the arguments of `match` with these names describe."""
    if target is None and mean is not None and sd is not None:
        selected = _create_bell_curve(parse_number(mean, "The mean"), parse_number(sd, "The sd"))
    elif target is None or mean is not None or sd is not None:
        raise DiceError(
            "Give either a target, or both a mean and an sd.",
            "For example: dicewright match 4d6kh3, or dicewright match --mean 12 --sd 3",
        )
    else:
        selected = _select_output(_parse_outputs(target, dialect, columns), output)
    if columns is not None and not selected.columns:
        raise DiceError("--columns applies only to a table, and the target is not one.")
    distribution = selected.output.die.distribution
    if not distribution.total:
        raise DiceError("The target has no outcomes.")
    if not distribution.is_integer:
        non_integer = next(outcome for outcome in distribution.weights if type(outcome) is not int)
        raise DiceError(
            f"The target's outcomes must be integers, but one is {truncate_text(coerce_text(non_integer))}.",
            "Round them, as in floor(3d6/2).",
        )
    return selected


def _parse_outputs(
    target: CurveArgument, dialect: str | None, columns: ColumnSelection | None
) -> list[MatchTarget]:
    if isinstance(target, Output | Die):
        return [
            MatchTarget(
                target if isinstance(target, Output) else Output("target", target), "the die that was given"
            )
        ]
    if isinstance(target, Mapping):
        return [MatchTarget(Output("target", Die(target)), "a mapping of outcomes to weights")]
    if not isinstance(target, str):
        raise DiceError(f"A target is text, a Die or a mapping of weights, not a {type(target).__name__}.")
    if not target.strip():
        raise DiceError(
            "The target is empty.", "Give table notation, an AnyDice program or rows such as 7,16.67%"
        )
    if is_program(target):
        from ..anydice.program import run

        return [MatchTarget(output, "an AnyDice program") for output in run(target)]
    if (
        len(target.strip().splitlines()) > 1
        or "\0" in target
        or DATA_ROW.match(target)
        or _HEADER_ROW.match(target)
    ):
        return [
            MatchTarget(
                Output(table.name, Die(table.weights), table.notes), str(table.columns), table.columns
            )
            for table in parse_weight_tables(target, columns)
        ]
    from ..notation.odds import evaluate_to_output

    return [MatchTarget(evaluate_to_output(target, dialect), "table notation")]


def _select_output(targets: list[MatchTarget], label: str | int | None) -> MatchTarget:
    """Return the one of `targets` that `label` names or numbers, by default the first."""
    if not targets:
        raise DiceError("The target has no output to match.")
    first_output = targets[0].output
    if label is None:
        if len(targets) == 1:
            return targets[0]
        note = f'This is the first of {len(targets)} outputs, "{first_output.name}". --output picks another.'
        return targets[0]._replace(output=first_output._replace(notes=(*first_output.notes, note)))
    targets_by_label = {str(position): target for position, target in enumerate(targets, 1)}
    targets_by_label |= {target.output.name: target for target in reversed(targets)}
    if (label := coerce_text(label)) not in targets_by_label:
        raise DiceError(
            f'There is no output "{truncate_text(label, 100)}".',
            f'Give a name, such as "{first_output.name}", or a number from 1 to {len(targets)}.',
        )
    return targets_by_label[label]


def _create_bell_curve(mean: Fraction, sd: Fraction) -> MatchTarget:
    """Return the normal density at each integer, which has very nearly this `mean` and `sd`."""
    if sd < _MIN_SD:
        raise DiceError(f"The sd must be at least {_MIN_SD}, which is that of a coin.")
    if sd > (max_sd := (limits.MAX_CURVE_SPAN - 2) // (2 * _BELL_RADIUS_IN_SDS)):
        raise LimitError(f"The limit for the sd is {max_sd:,}.")
    outcomes = range(floor(mean - _BELL_RADIUS_IN_SDS * sd), ceil(mean + _BELL_RADIUS_IN_SDS * sd) + 1)
    densities = {outcome: Fraction(exp(-(((outcome - mean) / sd) ** 2) / 2)) for outcome in outcomes}
    description = f"the normal curve with mean {float(mean):g} and sd {float(sd):g}"
    return MatchTarget(Output("bell curve", Die(densities)), description)
