"""Formulas as text, JSON and CSV."""

import textwrap
from collections.abc import Mapping, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context
from fractions import Fraction
from math import isfinite

from flint import fmpq

from ..core.distribution.statistics import MIN_POSITIVE_FLOAT, convert_to_float
from ..formulas import printers
from ..formulas.entry import Entry
from ..formulas.result import Formula, FormulaResult
from ..limits import MAX_CLOSED_FORM_DICE
from .distribution.text import align_columns
from .distribution.views import format_one_in, format_percentage
from .escaping import escape_for_terminal, format_csv

Sections = Mapping[str, Sequence[Entry]]

_WIDTH = 80
_MAX_FRACTION_LENGTH = 40
_SIX_DIGITS = Context(6, Emin=MIN_EMIN, Emax=MAX_EMAX)
_NO_DERIVED_SPREADSHEET_MESSAGE = "There is none: it would be too long, or would need more than 15 digits."
NO_SPREADSHEET_MESSAGE = (
    f"There is one only when the number of dice is given, and is {MAX_CLOSED_FORM_DICE} or fewer in all."
)


def format_catalogue_text(sections: Sections) -> str:
    width = max(len(entry.name) for entries in sections.values() for entry in entries)
    blocks = [
        "\n".join([heading, *(f"  {entry.name:{width}}  {entry.title}" for entry in entries)])
        for heading, entries in sections.items()
    ]
    return "\n\n".join(
        [*blocks, "`dicewright formula NAME` explains one. Add values such as n=3 to evaluate it."]
    )


def serialize_catalogue(sections: Sections) -> dict[str, object]:
    return {
        "formulas": [
            {**_serialize_entry(entry), "section": heading}
            for heading, entries in sections.items()
            for entry in entries
        ]
    }


def format_catalogue_csv(sections: Sections) -> str:
    rows = [
        (entry.name, entry.title, " ".join(map(str, entry.variables)), heading)
        for heading, entries in sections.items()
        for entry in entries
    ]
    return format_csv([("name", "title", "variables", "section"), *rows])


def format_formula_text(formula: Formula, exact: bool = False, paragraph_width: int = _WIDTH) -> str:
    """Return `formula` as text: its values, its explanation, and its LaTeX and spreadsheet forms.

    `exact` shows long fractions too. Paragraphs wrap at `paragraph_width`.
    """
    labels = {
        variable: f"{variable} = {formula.given[variable.name]}"
        if variable.name in formula.given
        else variable.name
        for variable in formula.entry.variables
    }
    width = max(map(len, labels.values()))
    fallback = _NO_DERIVED_SPREADSHEET_MESSAGE if formula.name == "derive" else NO_SPREADSHEET_MESSAGE
    blocks = [
        escape_for_terminal(formula.title),
        "\n".join(
            f"  {labels[variable]:{width}}  {meaning}"
            for variable, meaning in formula.entry.variables.items()
        ),
        "\n".join(
            f"  {line}" for result in formula.results.values() for line in format_result_lines(result, exact)
        ),
        _format_table(formula, exact) if formula.rows else "",
        textwrap.fill(format_conditions(formula), paragraph_width),
        textwrap.fill(formula.why, paragraph_width, break_on_hyphens=False),
        f"LaTeX{_format_first_name(formula)}:\n  {formula.latex}",
        f"Spreadsheet{_format_first_name(formula)}{format_cell_references(formula)}:\n"
        f"  {formula.spreadsheet or fallback}",
    ]
    return "\n\n".join(filter(None, blocks))


def _format_first_name(formula: Formula) -> str:
    return f" for {formula.first.name}" if len(formula.results) > 1 else ""


def format_cell_references(formula: Formula) -> str:
    cells = formula.cells
    return (
        f", with {', '.join(cells)} in {', '.join(cells.values())}" if cells and formula.spreadsheet else ""
    )


def format_result_lines(result: FormulaResult, exact: bool = False) -> list[str]:
    """Return the line `name = formula`, then a line for each further case and for the value."""
    lines = result.lines
    if result.value is not None:
        is_constant = lines == [format_fraction(result.value)]
        lines = [format_value(result, exact)] if is_constant else [*lines, format_value(result, exact)]
    labels = [result.name, *[" " * len(result.name)] * len(lines)]
    return [f"{label} = {line}" for label, line in zip(labels, lines)]


def format_conditions(formula: Formula) -> str:
    """Return the domain and the edge cases of `formula` as sentences."""
    domain = f"Needs {', '.join(map(printers.format_condition, formula.domain))}. " if formula.domain else ""
    return (domain + _format_edge_cases(formula.first, "The {} is {}.")).strip()


def _format_edge_cases(result: FormulaResult, template: str) -> str:
    cases = [
        f"{printers.format_text(value)} if {printers.format_condition(condition)}"
        for condition, value in result.edges
    ]
    return template.format(result.name, "; otherwise ".join(cases)) if cases else ""


def _format_table(formula: Formula, exact: bool) -> str:
    if any(result.value is None for row in formula.rows for result in row.results.values()):
        return "\n".join(
            f"  {' '.join(f'{name}={row.given[name]}' for name in formula.varied)}  {result.name} = "
            + (_format_with_edge_cases(result) if result.value is None else format_value(result, exact))
            for row in formula.rows
            for result in row.results.values()
        )
    cells = [[*formula.varied, *(cell for name in formula.results for cell in (name, ""))]]
    for row in formula.rows:
        values = (cell for result in row.results.values() for cell in _format_value_cells(result, exact))
        cells.append([*(str(row.given[name]) for name in formula.varied), *values])
    return "\n".join(f"  {line}".rstrip() for line in align_columns(cells))


def _format_with_edge_cases(result: FormulaResult) -> str:
    return result.text + _format_edge_cases(result, ", but {1}")


def format_value(result: FormulaResult, exact: bool = False) -> str:
    rounded, fraction = _format_value_cells(result, exact)
    if fraction == rounded:
        return fraction
    if (
        result.is_chance
        and result.value
        and not fraction.startswith("1/")
        and (one_in := format_one_in(result.value))
    ):
        rounded += f", {one_in}"
    return f"{fraction} ({rounded})" if fraction else f"about {rounded}"


def _format_value_cells(result: FormulaResult, exact: bool) -> tuple[str, str]:
    """Return the rounded value, and the fraction if it is short or `exact` is set."""
    value = result.value
    assert value is not None
    if result.is_chance and not 0 < value < 0.00005:
        rounded = format_percentage(value, value == 1)
    else:
        rounded = f"{_SIX_DIGITS.divide(value.numerator, value.denominator):g}"
    fraction = format_fraction(value)
    return rounded, fraction if exact or len(fraction) <= _MAX_FRACTION_LENGTH else ""


def format_fraction(value: Fraction) -> str:
    """Convert through flint, because Python by default refuses integers of over 4,300 digits."""
    return str(fmpq(value.numerator, value.denominator))


def serialize_formula(formula: Formula) -> dict[str, object]:
    """Return the keys of the first result, with every result under "results" and a table under "rows"."""
    return {
        **_serialize_result(formula.first),
        **_serialize_entry(formula.entry),
        "given": formula.given,
        "domain": list(map(printers.format_condition, formula.domain)),
        "cells": formula.cells,
        "why": formula.why,
        "proved": formula.proved,
        "checked": formula.checked and [formula.checked[0], formula.checked[-1]],
        "results": list(map(_serialize_result, formula.results.values())),
        "varied": formula.varied,
        "rows": list(map(_serialize_row, formula.rows)),
        "notes": formula.notes,
    }


def _serialize_entry(entry: Entry) -> dict[str, object]:
    return {
        "name": entry.name,
        "title": entry.title,
        "variables": [
            {"name": variable.name, "meaning": meaning} for variable, meaning in entry.variables.items()
        ],
        "example": dict(entry.example),
    }


def _serialize_result(result: FormulaResult) -> dict[str, object]:
    return {
        **_serialize_value(result),
        **_serialize_expression(result),
        "spreadsheet": result.spreadsheet,
        "brief": result.short_form or None,
        "is_chance": result.is_chance,
    }


def _serialize_expression(result: FormulaResult) -> dict[str, object]:
    return {
        "formula": result.text.replace("^", "**"),
        "latex": result.latex,
        "edges": [
            {"if": printers.format_condition(condition), "value": printers.format_text(value)}
            for condition, value in result.edges
        ],
    }


def _serialize_value(result: FormulaResult) -> dict[str, object]:
    if result.value is None:
        return {"name": result.name, "value": None, "float": None, "shown": None}
    return {
        "name": result.name,
        "value": format_fraction(result.value),
        "float": _approximate_value(result.value),
        "shown": format_value(result),
    }


def _serialize_row(row: Formula) -> dict[str, object]:
    results = [
        _serialize_value(result) | (_serialize_expression(result) if result.value is None else {})
        for result in row.results.values()
    ]
    return {"given": row.given, "value": results[0]["value"], "results": results}


def _approximate_value(value: Fraction) -> float | None:
    number = convert_to_float(value) or (MIN_POSITIVE_FLOAT if value > 0 else 0.0)
    return number if isfinite(number) else None


def format_formula_csv(formula: Formula, exact: bool = False) -> str:
    """Return a row per set of values, with the varied variables in the columns of `formula.cells`."""
    rows = formula.rows or [formula]
    names = [*formula.cells, *formula.given]
    return format_csv(
        [
            [*names, *formula.results],
            *(
                [
                    *map(row.given.get, names),
                    *(_format_csv_cell(result, exact) for result in row.results.values()),
                ]
                for row in rows
            ),
        ]
    )


def _format_csv_cell(result: FormulaResult, exact: bool) -> object:
    if result.value is None:
        return _format_with_edge_cases(result)
    number = None if exact else _approximate_value(result.value)
    return format_fraction(result.value) if number is None else number
