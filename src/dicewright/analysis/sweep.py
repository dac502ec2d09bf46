"""Evaluation of a source for every combination of parameter values."""

from collections.abc import Mapping
from itertools import product
from math import prod
from typing import Any

from .. import limits
from ..api.dice import Die
from ..api.usage_errors import explain_wrong_calls
from ..core.budget import format_count, get_current_budget, run_request
from ..core.errors import DiceError, LimitError
from ..inputs.bands import BandsArgument
from ..notation.scanner import AmbiguityError
from .mean_finder import MeanFinder
from .sources import ParametricSource, SourceArgument, create_source
from .statistic import Statistic, StatisticArgument, parse_statistic
from .sweep_result import MAX_NOTE_COUNT, Sweep, SweepCell


@explain_wrong_calls
def sweep_parameters(
    source: SourceArgument,
    parameters: Mapping[str, Any],
    statistic: StatisticArgument = "mean",
    bands: BandsArgument | None = None,
    *,
    dialect: str | None = None,
    exact: bool = False,
    time_limit: float | None = None,
) -> Sweep:
    """Return a statistic of `source` for each combination of the values in `parameters`.

    `source` is table notation, a list of such expressions, an AnyDice program, or a function that takes the
    parameters by name and returns a die, or a mapping of names to dice. `parameters` maps each name to a
    value, an iterable of values or text such as "1..12". `statistic` is "mean" (for a comparison, its chance),
    "sd", "median", "min", "max", "at-least:T", "at-most:T", "exactly:T", or a function of a die. With `bands`,
    each value maps every band to its chance. A cell that fails holds its error, and the others are answered.
    """
    parsed_statistic = parse_statistic(statistic, bands)
    return run_request(
        lambda: evaluate_grid(create_source(source, parameters, dialect), parsed_statistic),
        time_limit,
        exact=exact,
    )


def evaluate_grid(source: ParametricSource, statistic: Statistic) -> Sweep:
    """Return the Sweep of `statistic` over every combination of `source.parameters`. Requires a request."""
    sweep = Sweep(source.parameters, statistic)
    combination_count = prod(map(len, source.parameters.values()))
    _check_cell_count(combination_count * len(source.evaluators))
    budget = get_current_budget()
    notes: dict[tuple[str, tuple[str, ...]], None] = {}
    cell_count = 0
    for index, values in enumerate(product(*source.parameters.values()), 1):
        if budget.progress:
            budget.activity = f"combination {index:,} of {combination_count:,}"
        budget.check()
        parameters = dict(zip(source.parameters, values))
        cells = []
        for failure_name, evaluate, finder in source.evaluators:
            if finder and (value := _find_value_from_mean(sweep, finder, parameters)) is not None:
                cells.append(SweepCell(parameters, failure_name, value))
                sweep.is_probability &= finder.is_chance
                notes[failure_name, finder.notes] = None
                continue
            try:
                outputs = evaluate(parameters)
            except DiceError as error:
                cells.append(_create_failed_cell(parameters, failure_name, error))
                continue
            for name, die, output_notes in outputs:
                try:
                    cells.append(SweepCell(parameters, name, statistic.compute(die)))
                except DiceError as error:
                    cells.append(_create_failed_cell(parameters, name, error))
                if sweep.is_probability and not statistic.is_probability:
                    sweep.is_probability = is_indicator(die)
                if len(notes) < MAX_NOTE_COUNT and output_notes:
                    notes[name, output_notes] = None
        sweep.cells_by_combination.append(cells)
        _check_cell_count(cell_count := cell_count + len(cells))
    sweep.notes = list(
        dict.fromkeys(f"{name}: {note}" for name, output_notes in notes for note in output_notes)
    )
    if not cell_count:
        raise DiceError("The source has no output.", "Add a line such as: output 3d6")
    errors = (cell.error for cells in sweep.cells_by_combination for cell in cells)
    if (first_error := next(errors)) and all(errors):
        raise first_error
    return sweep


def is_indicator(die: Die) -> bool:
    """Return whether every outcome of `die` is 0 or 1, as for a comparison."""
    distribution = die.distribution
    if distribution.size > 2 or not distribution.is_integer or not distribution.weights.keys() <= {0, 1}:
        return False
    return distribution.support is None or (distribution.min >= 0 and distribution.max <= 1)


def _find_value_from_mean(sweep: Sweep, finder: MeanFinder, parameters: dict[str, Any]) -> Any:
    """Return the statistic of `sweep` for `parameters`, or None if it needs the die."""
    convert_mean = sweep.statistic.convert_mean
    if not convert_mean or (sweep.statistic.needs_chance and not finder.is_chance):
        return None
    mean = finder.find_mean(parameters)
    # A product of comparisons is a chance too, which only its outcomes show.
    if mean is None or (sweep.is_probability and not finder.is_chance and 0 <= mean <= 1):
        return None
    return convert_mean(mean)


def _check_cell_count(cell_count: int) -> None:
    if cell_count > limits.MAX_SWEEP_CELLS:
        raise LimitError(
            f"This needs {format_count(cell_count)} cells; the limit is {limits.MAX_SWEEP_CELLS:,}.",
            "Use fewer values, or a step, as in N=0..100..10.",
        )


def _create_failed_cell(parameters: dict[str, Any], output_name: str, error: DiceError) -> SweepCell:
    get_current_budget().check()  # a timeout ends the whole request
    if isinstance(error, AmbiguityError):
        raise error  # the other cells may have been given a reading that was not meant
    error.__context__ = None
    return SweepCell(parameters, output_name, None, error.with_traceback(None))  # frames hold large dice
