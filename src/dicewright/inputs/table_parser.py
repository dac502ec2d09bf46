"""The parser of a table of outcomes and weights, as spreadsheets save it or people type it."""

from collections import defaultdict
from fractions import Fraction
from itertools import pairwise
from math import lcm
from typing import Literal, NamedTuple

from ..core.distribution.statistics import convert_to_float
from ..core.distribution.weights import Outcome
from ..core.errors import DiceError, truncate_text
from . import table_headers as headers
from .table_cells import Column, Section, split_sections
from .table_columns import (
    ColumnSelection,
    create_ambiguity_error,
    get_column_label,
    has_header,
    has_percent_signs,
    infer_columns,
    select_named_columns,
)
from .table_numbers import parse_column

type WeightKind = Literal["weights", "at-least", "at-most"]

_MAX_DENOMINATOR_BITS = 1 << 14  # fractions with unrelated denominators would make it grow without bound
_FLOAT_TOLERANCE = 1e-6  # for a probability of 1 that was summed in floats
_CUMULATIVE_TOLERANCE = Fraction(1, 500)  # for a running total of rounded percentages
_SUM_TOLERANCE = Fraction(1, 50)  # for percentages that were rounded
# The distances up to which two columns are one distribution: both decimals, or counts and rounded percentages.
_DECIMAL_TOLERANCE, _COUNT_TOLERANCE = 0.005, 0.02
_KIND_DESCRIPTIONS = {
    "weights": "weights",
    "at-least": 'cumulative "at least" chances, which were differenced,',
    "at-most": 'cumulative "at most" chances, which were differenced,',
}


class ColumnReading(NamedTuple):
    """The labels of the columns that were read (rows, if `horizontal`), and the `kind` of the weights."""

    outcome: str
    weight: str
    kind: WeightKind
    horizontal: bool

    def __str__(self) -> str:
        outcome, weight = (
            ("row " if self.horizontal else "column ")
            + (label if label.isdecimal() else f'"{truncate_text(label)}"')
            for label in (self.outcome, self.weight)
        )
        return f"a table with outcomes in {outcome} and {_KIND_DESCRIPTIONS[self.kind]} in {weight}"


class WeightTable(NamedTuple):
    name: str
    weights: dict[Outcome, Fraction]
    columns: ColumnReading
    notes: tuple[str, ...]


def parse_weight_tables(
    text: str, selection: ColumnSelection | None = None, *, has_names: bool = False
) -> list[WeightTable]:
    """Return a table for each output in `text`, from the columns in `selection` or else from those inferred.

    Outcomes are integers or, with `has_names`, any text.
    """
    sections = [group for section in split_sections(text, has_names) for group in _group_by_output(section)]
    return [_parse_section(section, selection, has_names) for section in sections]


def _group_by_output(section: Section) -> list[Section]:
    """Split `section` by the names in a first column headed "output", which is how `run` writes CSV."""
    name_column, *columns = section.columns
    if name_column.header.lower() != "output" or len(columns) < 2:
        return [section]
    row_indices = defaultdict(list)
    for index, cell in enumerate(name_column.cells):
        row_indices[cell.text].append(index)
    return [
        section._replace(
            name=name,
            columns=[column._replace(cells=[column.cells[index] for index in indices]) for column in columns],
        )
        for name, indices in row_indices.items()
    ]


def _parse_section(section: Section, selection: ColumnSelection | None, has_names: bool) -> WeightTable:
    if selection is None:
        outcome_column, weight_columns = infer_columns(section.columns, has_names)
    else:
        outcome_column, *weight_columns = select_named_columns(section.columns, selection)
    outcomes = _parse_outcomes(outcome_column, section.has_decimal_points, has_names)
    # Differences of rounded values are the least precise, so a cumulative column comes last.
    weight_columns.sort(key=lambda column: has_header(column, headers.CUMULATIVE))
    tables = []
    for column in weight_columns:
        weights = dict(zip(outcomes, _parse_weights(column, section.has_decimal_points)))
        if not has_names:
            weights = dict(sorted(weights.items()))
        kind = _classify_weights(column, list(weights.values()), has_names, selection is not None)
        notes = _check_percentages(column, list(weights.values())) if kind == "weights" else ()
        reading = ColumnReading(
            get_column_label(outcome_column), get_column_label(column), kind, section.is_horizontal
        )
        tables.append(
            WeightTable(section.name or "table", _difference_weights(weights, kind), reading, notes)
        )
    tolerance = _COUNT_TOLERANCE if len(set(map(_is_probability, weight_columns))) > 1 else _DECIMAL_TOLERANCE
    if any(_compute_distance(tables[0], table) > tolerance for table in tables[1:]):
        raise create_ambiguity_error(*((outcome_column, column) for column in weight_columns))
    return tables[0]


def _is_probability(column: Column) -> bool:
    return has_percent_signs(column) or has_header(column, headers.PROBABILITY)


def _parse_outcomes(column: Column, has_decimal_points: bool, has_names: bool) -> list[Outcome]:
    outcomes: list[Outcome] = [cell.text for cell in column.cells]
    if not has_names:
        outcomes = list(map(int, parse_column(column.cells, has_decimal_points, is_outcome=True)))
    line_numbers: dict[Outcome, int] = {}
    for cell, outcome in zip(column.cells, outcomes):
        if not cell.text:
            raise cell.create_error("The name is missing.")
        if outcome in line_numbers:
            raise cell.create_error(
                f'The outcome "{truncate_text(cell.text)}" is on line {line_numbers[outcome]} already.'
            )
        line_numbers[outcome] = cell.line_number
    return outcomes


def _parse_weights(column: Column, has_decimal_points: bool) -> list[Fraction]:
    weights = parse_column(column.cells, has_decimal_points, is_outcome=False)
    denominator = 1
    for cell, weight in zip(column.cells, weights):
        if weight < 0:
            raise cell.create_error(f"The weight {truncate_text(cell.text)} is negative.")
        if (denominator := lcm(denominator, weight.denominator)).bit_length() > _MAX_DENOMINATOR_BITS:
            raise cell.create_error("These fractions have too large a common denominator.", "Use decimals.")
    if not any(weights):
        raise DiceError("Every weight in the table is 0.")
    if has_percent_signs(column) and abs(sum(weights, Fraction()) - 1) > _SUM_TOLERANCE:
        for cell, weight in zip(column.cells, weights):
            if weight and not cell.text.endswith("%"):
                raise cell.create_error("This weight has no percent sign, but others have.")
    return weights


def _classify_weights(
    column: Column, values: list[Fraction], has_names: bool, is_selected: bool
) -> WeightKind:
    """Return whether `values`, in ascending order of outcome, are weights or cumulative probabilities.

    `is_selected` says that the user named `column` as the weights.
    """
    is_falling = all(first >= second for first, second in pairwise(values))
    is_rising = all(first <= second for first, second in pairwise(values))
    kind: WeightKind = "at-least" if is_falling else "at-most"
    maximum, first_cell = max(values), column.cells[0]
    full_values = (1,) if has_percent_signs(column) else (1, 100)
    is_complete = any(abs(maximum / value - 1) < _FLOAT_TOLERANCE for value in full_values)
    is_probability = _is_probability(column)
    is_count = not is_probability and has_header(column, headers.WEIGHT, headers.COUNT, headers.RUNNING_TOTAL)
    subject = f'The column "{truncate_text(get_column_label(column))}"'
    if has_header(column, headers.STRICT_INEQUALITY):
        raise first_cell.create_error(
            f"{subject} has the chance of passing each outcome.",
            'Give the chance of exactly, "at least" or "at most" each outcome.',
        )
    if has_header(column, headers.CUMULATIVE):
        if has_header(column, headers.AT_LEAST, headers.AT_MOST):
            kind = "at-least" if has_header(column, headers.AT_LEAST) else "at-most"
        if not (is_falling if kind == "at-least" else is_rising):
            raise first_cell.create_error(
                f"{subject} is cumulative, but its values do not steadily {'fall' if kind == 'at-least' else 'rise'}."
            )
        is_nearly_complete = any(abs(maximum / value - 1) <= _CUMULATIVE_TOLERANCE for value in full_values)
        if not (is_nearly_complete or is_count or (maximum > 100 and not is_probability)):
            raise first_cell.create_error(
                f"{subject} is cumulative, but never reaches 100%.",
                'Add the missing outcomes or, if these are counts, put "count" in the header.',
            )
        return kind
    if is_falling == is_rising or is_count or sum(values) == maximum:
        return "weights"
    # Sorted weights are usual for named entries, so there only percentages raise a doubt.
    if is_complete and not has_names and len(set(values) - {0}) > 1:
        if is_probability:
            return kind
        if not is_selected:
            raise first_cell.create_error(
                f"{subject} could hold weights or cumulative chances.",
                f'Give it the header "weight" or "{kind.replace("-", " ")}".',
            )
    scale = 1 if has_percent_signs(column) or maximum <= 1 else 100
    is_excessive = maximum <= scale and sum(values) > scale * (1 + 5 * _SUM_TOLERANCE)
    if is_probability and is_excessive and not has_header(column, headers.WEIGHT):
        raise first_cell.create_error(
            f"{subject} has chances that add up to {convert_to_float(100 * sum(values, Fraction()) / scale):.4g}%.",
            f'Give it the header "weight" if they are relative, or "{kind.replace("-", " ")}" if they are cumulative.',
        )
    return "weights"


def _check_percentages(column: Column, weights: list[Fraction]) -> tuple[str, ...]:
    """Return a note if `weights` are percentages that do not add up to 100."""
    total = sum(weights, Fraction())
    if has_percent_signs(column) and abs(total - 1) > _SUM_TOLERANCE:
        return (
            f"The percentages add up to {convert_to_float(100 * total):.4g}%, so they were scaled to 100%.",
        )
    return ()


def _difference_weights(values: dict[Outcome, Fraction], kind: WeightKind) -> dict[Outcome, Fraction]:
    if kind == "weights":
        return values
    zero = Fraction()
    cumulative = [*values.values(), zero] if kind == "at-least" else [zero, *values.values()]
    return {outcome: abs(first - second) for outcome, (first, second) in zip(values, pairwise(cumulative))}


def _compute_distance(first: WeightTable, second: WeightTable) -> float:
    """Return the total variation distance between two tables that have the same outcomes."""
    first_total, second_total = sum(first.weights.values()), sum(second.weights.values())
    pairs = zip(first.weights.values(), second.weights.values())
    return sum(abs(float(left / first_total) - float(right / second_total)) for left, right in pairs) / 2
