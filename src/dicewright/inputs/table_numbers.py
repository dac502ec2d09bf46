"""The parser of a column of numbers, whose decimal mark is a point or a comma."""

import re
from fractions import Fraction

from ..core.budget import get_current_budget
from ..core.errors import truncate_text
from .table_cells import Cell

_GROUPED_NUMBERS = {
    decimal_mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}([{group_mark}' ]\d{{3}})+([{decimal_mark}]\d*)?")
    for decimal_mark, group_mark in (".,", ",.")
}


def parse_column(cells: list[Cell], has_decimal_points: bool, *, is_outcome: bool) -> list[Fraction]:
    """Return the values of `cells`, which are integers if `is_outcome`. They must share one decimal mark.

    With `has_decimal_points`, a cell that has a point and no comma is a decimal.
    """
    noun, expected_type = ("outcome", "an integer") if is_outcome else ("weight", "a number")
    values_by_mark: dict[str, list[Fraction]] = {".": [], ",": []}
    for cell in cells:
        get_current_budget().check()
        marks = "." if has_decimal_points and "." in cell.text and "," not in cell.text else ".,"
        readings = {
            mark: value
            for mark in marks
            if cell.is_number
            and (value := _parse_cell(cell.text, mark)) is not None
            and (not is_outcome or (value.is_integer() and "%" not in cell.text))
        }
        if not readings:
            fault = f'"{truncate_text(cell.text)}" is not {expected_type}' if cell.text else "is missing"
            raise cell.create_error(
                f"The {noun} {fault}.", "Each row needs one outcome and its weight, as in 7,16.67%"
            )
        values_by_mark = {mark: values for mark, values in values_by_mark.items() if mark in readings}
        if not values_by_mark:
            raise cell.create_error(f"The {noun}s mix decimal points and decimal commas.", "Use one of them.")
        for mark, values in values_by_mark.items():
            values.append(readings[mark])
    values, *other_readings = values_by_mark.values()
    for other_values in other_readings:
        differing_cells = [cell for cell, value, other in zip(cells, values, other_values) if value != other]
        # Only the proportions of weights matter.
        if differing_cells and (
            is_outcome or len({value / other for value, other in zip(values, other_values) if other}) > 1
        ):
            raise differing_cells[0].create_error(
                f'The mark in "{differing_cells[0].text}" could be for decimals or for thousands.',
                "Omit thousands marks, or write a fourth decimal.",
            )
    return values


def _parse_cell(cell_text: str, decimal_mark: str) -> Fraction | None:
    """Return the value of `cell_text` with this `decimal_mark`, or None. The other mark may group thousands."""
    text = cell_text.removesuffix("%").strip().lower().replace("’", "'").replace(" in ", "/")
    group_mark, is_percentage = "," if decimal_mark == "." else ".", "%" in cell_text
    if not is_percentage and _GROUPED_NUMBERS[decimal_mark].fullmatch(text):
        text = re.sub(f"[{group_mark}' ]", "", text)
    try:
        value = Fraction(text.replace(decimal_mark, "."))
    except ValueError, ZeroDivisionError:
        return None
    return None if group_mark in text else value / 100 if is_percentage else value
