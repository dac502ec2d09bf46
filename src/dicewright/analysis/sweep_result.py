"""The cells of a sweep, as records and grouped by output."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..api.dice import Die
from ..api.output import Output
from ..core.errors import DiceError
from .report import ChartReport, merge_fields
from .statistic import Statistic

MAX_NOTE_COUNT = 20


class SweepCell(NamedTuple):
    """The statistic of one `output` for one combination of `parameters`, or the `error` that prevented it."""

    parameters: dict[str, Any]
    output: str
    value: Any
    error: DiceError | None = None


class Sweep(ChartReport):
    """A statistic for each combination of parameter values.

    `parameters` maps each name to its values. `cells` has a `(parameters, output, value, error)` for each
    combination and output; the last parameter varies fastest. A value is a float where it is not exact.
    """

    def __init__(self, parameters: dict[str, list[Any]], statistic: Statistic) -> None:
        self.parameters = parameters
        self.statistic = statistic
        self.cells_by_combination: list[list[SweepCell]] = []
        self.notes: list[str] = []
        self.is_probability = statistic.is_probability or statistic.name == "mean"

    @property
    def cells(self) -> list[SweepCell]:
        return [cell for cells in self.cells_by_combination for cell in cells]

    def to_records(self) -> list[dict[str, Any]]:
        """Return a dict for each cell: its parameters, "output" and "value", and "error" if it failed.

        With bands there is one for each cell and "band".
        """
        records = []
        for parameters, output, value, error in self.cells:
            if error:
                rows = [{"value": None, "error": error.message}]
            elif self.statistic.band_names:
                rows = [{"band": band, "value": probability} for band, probability in value.items()]
            else:
                rows = [{"value": value}]
            records += [merge_fields(parameters, {"output": output, **row}) for row in rows]
        return records

    def describe_failures(self) -> list[str]:
        """Return a line for each distinct error: its first cell, its message and the number of other cells."""
        cells_by_message: dict[str, list[SweepCell]] = {}
        for cell in self.cells:
            if cell.error:
                cells_by_message.setdefault(cell.error.message, []).append(cell)
        lines = [
            f"No answer for {format_parameters(cell.parameters) or cell.output}"
            + (f" and {len(other_cells):,} more" if other_cells else "")
            + f": {message}"
            for message, (cell, *other_cells) in cells_by_message.items()
        ]
        if (omitted_count := len(lines) - MAX_NOTE_COUNT) > 0:
            lines[MAX_NOTE_COUNT:] = [f"There are {omitted_count:,} more errors."]
        return lines

    def group_by_output(self) -> list[tuple[str, list[SweepCell | None]]]:
        """Return each output's name, and its cell for each combination; None where it has none.

        Outputs are matched by index, since a name may contain a parameter's value, unless their number varies.
        """
        groups = self.cells_by_combination
        named_groups = [cells for cells in groups if not _is_failed_run(cells)]
        match_by_index = len(set(map(len, named_groups))) == 1
        keyed_groups: list[dict[Any, SweepCell]] = [
            dict(enumerate(cells)) if match_by_index else _key_by_name(cells) for cells in groups
        ]
        names: dict[object, str] = {}
        for cells, keyed_cells in zip(groups, keyed_groups):
            for index, (key, cell) in enumerate(() if _is_failed_run(cells) else keyed_cells.items()):
                if names.setdefault(key, cell.output) != cell.output:
                    names[key] = f"output {index + 1}"
        return [
            (
                name,
                [
                    cells[0] if _is_failed_run(cells) else keyed.get(key)
                    for cells, keyed in zip(groups, keyed_groups)
                ],
            )
            for key, name in names.items()
        ]


def tabulate_outputs(outputs: Sequence[Output], statistic: Statistic) -> Sweep:
    """Return the `statistic` of each of `outputs`, as a Sweep without parameters."""
    sweep = Sweep({}, statistic)
    sweep.cells_by_combination.append(
        [SweepCell({}, name, statistic.compute(die)) for name, die, _ in outputs]
    )
    return sweep


def format_parameters(parameters: Mapping[str, Any]) -> str:
    """Return `parameters` as on the command line: "N=3 K=2"."""
    return " ".join(
        f"{name}={repr(value) if isinstance(value, Die) else value}" for name, value in parameters.items()
    )


def _is_failed_run(cells: list[SweepCell]) -> bool:
    """Return whether `cells` stand for a program or function that failed before it named its outputs."""
    return len(cells) == 1 and cells[0].error is not None and not cells[0].output


def _key_by_name(cells: list[SweepCell]) -> dict[Any, SweepCell]:
    occurrence_counts = Counter[str]()
    keyed_cells = {}
    for cell in cells:
        keyed_cells[cell.output, occurrence_counts[cell.output]] = cell
        occurrence_counts[cell.output] += 1
    return keyed_cells
