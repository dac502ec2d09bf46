"""Sweeps and bands as JSON and CSV."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import inf, isfinite
from typing import Any

from ...analysis.statistic import round_to_float
from ...analysis.sweep_result import Sweep, SweepCell
from ..escaping import format_csv
from ..iteration import iterate_in_budget
from ..outcomes import serialize_outcome


def serialize_sweep(sweep: Sweep, exact: bool = False) -> dict[str, Any]:
    """Return the JSON document of `sweep`. A failed cell has a null "value" and an "error"."""
    return {
        "parameters": sweep.parameters,
        "statistic": "bands" if sweep.statistic.band_names else sweep.statistic.name,
        "is_probability": sweep.is_probability,
        "cells": [_serialize_cell(cell, exact) for cell in iterate_in_budget(sweep.cells)],
        "notes": sweep.notes,
    }


def format_sweep_csv(sweep: Sweep, exact: bool = False) -> str:
    """Return a row for each cell: its parameters, its output, its value or each band's, and any error."""
    value_names = sweep.statistic.band_names or [sweep.statistic.name]
    has_errors = any(cell.error for cell in sweep.cells)

    def generate_rows() -> Iterator[Sequence[object]]:
        yield [*sweep.parameters, "output", *value_names, *["error"] * has_errors]
        for parameters, output, value, error in iterate_in_budget(sweep.cells):
            values = (
                [None] * len(value_names)
                if error
                else value.values()
                if sweep.statistic.band_names
                else [value]
            )
            messages = [error and error.message] * has_errors
            yield [*parameters.values(), output, *(convert_value(each, exact) for each in values), *messages]

    return format_csv(generate_rows())


def serialize_value(value: Any, exact: bool) -> Any:
    """Return a statistic, or a mapping of them, as JSON."""
    if isinstance(value, dict):
        return {name: serialize_value(item, exact) for name, item in value.items()}
    return serialize_outcome(convert_value(value, exact))


def convert_value(value: Any, exact: bool) -> Any:
    """Return a Fraction as a float, unless `exact` or too large; and an infinite bound as None."""
    if isinstance(value, Fraction) and not exact and isfinite(number := round_to_float(value)):
        return number
    return None if isinstance(value, float) and abs(value) == inf else value


def _serialize_cell(cell: SweepCell, exact: bool) -> dict[str, Any]:
    entry = {
        "parameters": cell.parameters,
        "output": cell.output,
        "value": serialize_value(cell.value, exact),
    }
    return entry | {"error": cell.error.message} if cell.error else entry
