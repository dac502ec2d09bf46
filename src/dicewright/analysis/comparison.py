"""Several named dice side by side."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..api.dice import Die, coerce_die
from ..api.output import Output
from ..api.usage_errors import explain_wrong_calls
from ..core.errors import DiceError, truncate_repr
from ..notation.odds import odds
from .report import ChartReport


class Comparison(ChartReport):
    """Named dice side by side. `outputs` has the `name` and `die` of each."""

    def __init__(self, outputs: list[Output]) -> None:
        self.outputs = outputs

    def to_records(self) -> list[dict[str, Any]]:
        """Return a dict of "name", "outcome" and "probability" for each possible outcome of each die."""
        return [
            {"name": output.name, **record} for output in self.outputs for record in output.die.to_records()
        ]


@explain_wrong_calls
def compare_dice(dice: Mapping[str, Die | str] | Sequence[Output | str]) -> Comparison:
    """Return `dice` side by side.

    `dice` maps names to dice or to table notation. It may also list expressions, or the outputs of `run`.
    """
    if isinstance(dice, Mapping):
        outputs = [
            Output(str(name), odds(die) if isinstance(die, str) else coerce_die(die))
            for name, die in dice.items()
        ]
    elif isinstance(dice, list | tuple) and all(isinstance(item, Output | str) for item in dice):
        outputs = [Output(item, odds(item)) if isinstance(item, str) else item for item in dice]
    else:
        outputs = []
    if not outputs:
        raise DiceError(
            f"`dice` must map names to dice; got {truncate_repr(dice)}.",
            'For example: dw.compare_dice({"2d6": 2 @ dw.d(6), "d12": dw.d(12)})',
        )
    return Comparison(outputs)
