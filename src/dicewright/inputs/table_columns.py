"""The rule that selects a table's column of outcomes and its columns of weights."""

import csv
import re
from collections.abc import Sequence
from itertools import pairwise

from ..core.errors import DiceError, truncate_text
from . import table_headers as headers
from .table_cells import Column
from .text import coerce_text

type ColumnSelection = str | Sequence[str | int]


def has_header(column: Column, *patterns: re.Pattern[str]) -> bool:
    return headers.search_header(column.header, *patterns)


def has_percent_signs(column: Column) -> bool:
    return any(cell.is_number and cell.text.endswith("%") for cell in column.cells)


def get_column_label(column: Column) -> str:
    """Return the name by which --columns selects `column`: its header, or else its position."""
    return column.header or str(column.position)


def select_named_columns(columns: list[Column], selection: ColumnSelection) -> tuple[Column, Column]:
    """Return the outcome column and the weight column that `selection` gives by header or by position."""
    if isinstance(selection, list | tuple):
        labels = list(map(coerce_text, selection))
    else:
        labels = next(csv.reader([" ".join(coerce_text(selection)[:10_000].split())], skipinitialspace=True))
    hint = (
        f"The columns are {', '.join(f'"{truncate_text(get_column_label(column))}"' for column in columns)}."
    )
    selected_columns = []
    for label in (label.strip().casefold() for label in labels):
        matches = [column for column in columns if column.header.casefold() == label]
        matches = matches or [column for column in columns if str(column.position) == label]
        if len(matches) != 1:
            raise DiceError(
                f'The table has {len(matches) or "no"} column{"s" * bool(matches)} "{truncate_text(label)}".',
                hint,
            )
        selected_columns += matches
    if len(selected_columns) != 2 or selected_columns[0] is selected_columns[1]:
        raise DiceError("--columns takes two different columns: the outcome, then the weight.", hint)
    return selected_columns[0], selected_columns[1]


def infer_columns(columns: list[Column], has_names: bool) -> tuple[Column, list[Column]]:
    """Return the outcome column, and every column that may hold the weights. Raise DiceError if it is unclear.

    With `has_names`, a column of text takes precedence as the outcomes.
    """
    if len(columns) < 2:
        raise (
            columns[0]
            .cells[0]
            .create_error(
                "The table has only one column.", "Give each outcome and its weight, as in 7,16.67%"
            )
        )
    if len(columns) > 2 and not any(column.header for column in columns):
        cell = next(cell for cell in columns[2].cells if cell.text)
        raise cell.create_error(
            f"The table has {len(columns)} columns and no header.",
            "Add a header, or choose two with --columns 1,2. With decimal commas, separate cells by semicolons.",
        )
    numeric_columns = [column for column in columns if _is_numeric(column)]
    name_columns = [column for column in columns if has_names and column not in numeric_columns]
    if not name_columns and len(numeric_columns) < 2:
        numeric_columns = columns  # so that the error names a faulty cell
    weight_columns = [
        column
        for column in numeric_columns
        if has_percent_signs(column) or has_header(column, *headers.WEIGHT_MARKERS)
    ]
    if not name_columns and weight_columns == numeric_columns:
        weight_columns = [column for column in numeric_columns if not _parse_integers(column)] or [
            column for column in numeric_columns if has_header(column, headers.PROBABILITY)
        ]
        if len(weight_columns) != len(numeric_columns) - 1:
            raise create_ambiguity_error(numeric_columns[:2], numeric_columns[1::-1])
    if name_columns:
        name_column = _select_name_column(name_columns)
        return name_column, weight_columns or [_select_unmarked_weights(name_column, numeric_columns)]
    if not weight_columns:
        return _order_unmarked_columns(numeric_columns)
    candidates = [column for column in numeric_columns if column not in weight_columns]
    outcome_column, weight_column = _select_outcome_column(candidates, weight_columns[0]), weight_columns[0]
    # "Weight,Count" may be a survey of masses.
    if (
        weight_column.position < outcome_column.position
        and has_header(outcome_column, headers.COUNT)
        and _parse_integers(weight_column)
        and not has_header(weight_column, headers.PROBABILITY)
    ):
        raise create_ambiguity_error((outcome_column, weight_column), (weight_column, outcome_column))
    return outcome_column, weight_columns


def create_ambiguity_error(*readings: Sequence[Column]) -> DiceError:
    """Return the error that offers each of `readings`, a pair of (outcome column, weight column)."""
    options = [
        ",".join(truncate_text(get_column_label(column)) for column in reading) for reading in readings[:3]
    ]
    return DiceError(
        "It is not clear which columns of the table are the outcomes and the weights.",
        f"Give the outcome and then the weight, as in {' or '.join(f'--columns "{option}"' for option in options)}.",
    )


def _is_numeric(column: Column) -> bool:
    return 2 * sum(cell.is_number for cell in column.cells) >= sum(bool(cell.text) for cell in column.cells)


def _parse_integers(column: Column) -> list[int]:
    """Return the values of `column` if they are all plain integers, and otherwise an empty list."""
    is_integer = all(re.fullmatch(r"[-+]?[0-9]{1,99}", cell.text) for cell in column.cells)
    return [int(cell.text) for cell in column.cells] if is_integer else []


def _rate_regularity(column: Column) -> int:
    """Return 2 if `column` holds evenly spaced integers, 1 if strictly monotonic integers, and otherwise 0."""
    steps = {second - first for first, second in pairwise(_parse_integers(column))}
    is_monotonic = bool(steps) and (min(steps) > 0 or max(steps) < 0)
    return is_monotonic + (is_monotonic and len(steps) == 1)


def _select_outcome_column(candidates: list[Column], weight_column: Column) -> Column:
    candidates = [column for column in candidates if column.header] or candidates  # omits a row index
    definite_columns = [column for column in candidates if has_header(column, headers.DEFINITE_OUTCOME)]
    if len(selected := definite_columns or candidates) == 1:
        return selected[0]
    if [column for column in candidates if has_header(column, headers.OUTCOME)] == candidates[:1]:
        return candidates[0]
    raise create_ambiguity_error(*((column, weight_column) for column in candidates))


def _order_unmarked_columns(columns: list[Column]) -> tuple[Column, list[Column]]:
    """Return the outcomes and the weights among numeric `columns`, none of which is marked as the weights."""
    count_columns = [column for column in columns if has_header(column, headers.COUNT)]
    left, right = columns[:2]
    if len(columns) > 2 and len(count_columns) == 1:
        candidates = [column for column in columns if column not in count_columns]
        if has_header(
            outcome_column := _select_outcome_column(candidates, count_columns[0]), headers.OUTCOME
        ):
            return outcome_column, count_columns
    if len(columns) > 2:
        raise create_ambiguity_error(*((left, column) for column in columns[1:]))
    left_rating, right_rating = (
        has_header(column, headers.OUTCOME) - has_header(column, headers.COUNT) for column in columns
    )
    is_right_more_regular = _rate_regularity(right) > _rate_regularity(left)
    has_only_right_integers = bool(_parse_integers(right)) and all(
        re.fullmatch(r"0?[.,][0-9]+", cell.text) for cell in left.cells
    )
    if has_only_right_integers or (
        has_header(left, headers.DEFINITE_COUNT)
        and right_rating > left_rating
        and _rate_regularity(right) > _rate_regularity(left)
    ):
        return right, [left]
    if (
        not left.header
        or left_rating > right_rating
        or (left_rating == right_rating and not is_right_more_regular)
    ):
        return left, [right]
    if right_rating - left_rating == 2 and _rate_regularity(right) >= _rate_regularity(left):
        return right, [left]
    raise create_ambiguity_error((left, right), (right, left))


def _select_name_column(candidates: list[Column]) -> Column:
    """Return the column of text with a header such as "name", or else the first whose cells are distinct words."""
    return max(
        candidates,
        key=lambda column: (
            has_header(column, headers.NAME) - has_header(column, headers.REMARK),
            len({cell.text for cell in column.cells if any(map(str.isalpha, cell.text))}),
        ),
    )


def _select_unmarked_weights(name_column: Column, numeric_columns: list[Column]) -> Column:
    """Return the only one of `numeric_columns` that can be the weights of `name_column`."""
    candidates = [column for column in numeric_columns if has_header(column, headers.COUNT)] or [
        column
        for column in numeric_columns
        # These would be the faces of an existing table, or row numbers.
        if not has_header(column, headers.OUTCOME)
        and (
            column.position > name_column.position
            or _parse_integers(column) != list(range(1, len(column.cells) + 1))
        )
    ]
    if len(candidates) != 1:
        raise create_ambiguity_error(*((name_column, column) for column in numeric_columns or [name_column]))
    return candidates[0]
