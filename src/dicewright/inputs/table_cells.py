"""The layout of a typed or saved table: its delimiter, orientation, header, sections and columns."""

import csv
import re
from collections.abc import Iterator
from itertools import dropwhile, pairwise
from typing import NamedTuple

from .. import limits
from ..core.budget import get_current_budget
from ..core.errors import DiceError, LimitError
from .table_headers import COUNT, WEIGHT_MARKERS, search_header

_NUMBER = re.compile(
    r"[-+]?(\d{1,400}(/| in )\d{1,400}|[.,]?\d[\d.,' ]{0,400}(e[-+]?\d{1,3})?) ?%?", re.IGNORECASE
)
_ALIGNED = "  "  # as a delimiter: any run of two or more spaces
_DELIMITERS = "\t", "|", ";", ",", _ALIGNED, " "
_SAMPLE_LINE_COUNT = 200
_MARKUP_LINE = re.compile(r"\s*(\"?sep=.*|```.*|[-|:+=\s]*)")
_COMMENT = re.compile(r"#+( +[^\W\d].*)?")
_MARKDOWN_EMPHASIS = re.compile(r"^(\*{1,3}|_{1,3}|`)(.+)\1$")
_TOTAL_LABEL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)
# Such a cell, like 1-3 or #DIV/0!, is faulty data and not a header.
_FAULTY_NUMBER = re.compile(r"\W*\d[\W\d]*|#[\w/]+[!?]|#?n/a|nan|inf|\?+", re.IGNORECASE)
_ASCII_FORMS = str.maketrans("−\xa0\u202f", "-  ")


class Cell(NamedTuple):
    """The `text` of a cell, and the cells before it on its line, from which an error finds its position."""

    text: str
    is_number: bool
    line_number: int
    line: str
    row_texts: list[str]
    column_index: int

    def create_error(self, message: str, hint: str | None = None) -> DiceError:
        start = 0
        for text in self.row_texts[: self.column_index]:
            start = max(self.line.find(text, start), start) + len(text)
        start = max(self.line.find(self.text, start), 0)
        error = DiceError(message, hint).set_location(self.line, start, start + len(self.text))
        error.line = self.line_number
        return error


type _Row = list[Cell]


class Column(NamedTuple):
    position: int  # 1-based, among the columns that have data
    header: str  # empty if there is none
    cells: list[Cell]


class Section(NamedTuple):
    """The data under one title. A table has several in AnyDice's export, and otherwise one with no name."""

    name: str
    columns: list[Column]
    is_horizontal: bool
    has_decimal_points: bool  # whether the delimiter rules out a point as a thousands separator


def detect_delimiter(text: str, has_names: bool) -> str | None:
    """Return the first delimiter that splits the most lines of `text` into data; None if none splits any.

    A line of data has two numbers or, with `has_names`, a number and another cell.
    """
    lines = _split_lines(text)[:_SAMPLE_LINE_COUNT]

    def count_data_rows(delimiter: str) -> int:
        try:
            rows = list(_split_rows(lines, delimiter))
        except DiceError:
            return 0
        return sum(_count_filled(row) > 1 and _count_numbers(row) > (not has_names) for row in rows)

    row_counts = {delimiter: count_data_rows(delimiter) for delimiter in _DELIMITERS}
    return max(row_counts, key=row_counts.__getitem__) if any(row_counts.values()) else None


def split_sections(text: str, has_names: bool) -> list[Section]:
    """Return the sections of the table in `text`. With `has_names`, its outcomes may be text."""
    if "\0" in text:
        raise DiceError("The table is not text.", "If it is a spreadsheet, save it as CSV.")
    delimiter = detect_delimiter(text, has_names) or next((mark for mark in _DELIMITERS if mark in text), ",")
    rows = list(_split_rows(_split_lines(text), delimiter))
    # A remark under the table follows a blank line.
    for index in reversed(range(1, len(rows))):
        if not _is_title(rows[index]):
            break
        if not _is_adjacent(rows[index - 1], rows[index]):
            del rows[index:]
    transposed_rows = _transpose_if_horizontal(list(dropwhile(_is_title, rows)), has_names)
    title, header, body = _split_header(transposed_rows or rows, has_names)
    headers = [cell.text for cell in header]
    named_bodies: list[tuple[str, list[_Row]]] = [(title, [])]
    for row, next_row in pairwise([*body, []]):
        if _is_same_row(row, header) or _COMMENT.fullmatch(row[0].line.strip()):
            continue
        has_title = _is_export_header(header) or not _get_first_cell(row).is_number
        if not has_names and _is_same_row(next_row, header) and has_title:
            named_bodies.append((_get_first_cell(row).text, []))
        elif not _is_total(row, headers) or (has_names and next_row):
            named_bodies[-1][1].append(row)
    return [
        Section(
            name if len(named_bodies) > 1 else "",
            _collect_columns(headers, section_rows, delimiter),
            bool(transposed_rows),
            delimiter in (",", " "),
        )
        for name, section_rows in named_bodies
    ]


def _split_lines(text: str) -> list[str]:
    if len(text) > limits.MAX_SOURCE_LENGTH:
        raise LimitError(f"The table is longer than the limit of {limits.MAX_SOURCE_LENGTH:,} characters.")
    return re.split(r"\r\n|[\r\n]", text.lstrip("\ufeff"))


def _split_rows(lines: list[str], delimiter: str) -> Iterator[_Row]:
    """Yield the rows of `lines` that have any text."""
    data_lines = ["" if _MARKUP_LINE.fullmatch(line) else line for line in lines]
    if delimiter in (_ALIGNED, "|"):
        data_lines = [line.strip().removeprefix("|") for line in data_lines]
    if delimiter == _ALIGNED:
        data_lines, delimiter = [re.sub("  +", "\t", line) for line in data_lines], "\t"
    reader = csv.reader(
        (f"{line}\n" for line in data_lines),
        delimiter=delimiter,
        skipinitialspace=True,
        escapechar="\\" if delimiter == "|" else None,
    )
    line_index = 0
    try:
        for raw_texts in reader:
            get_current_budget().check()
            texts = [" ".join(raw_text.translate(_ASCII_FORMS).split()) for raw_text in raw_texts]
            if delimiter == "|":
                texts = [_MARKDOWN_EMPHASIS.sub(r"\2", cell_text) for cell_text in texts]
            if any(texts):
                yield [
                    Cell(cell_text, _is_number(cell_text), line_index + 1, lines[line_index], texts, index)
                    for index, cell_text in enumerate(texts)
                ]
            line_index = reader.line_num
    except csv.Error:
        cell = Cell("", False, line_index + 1, lines[line_index], [], 0)
        raise cell.create_error("This row is too long.", "Check for an unclosed quote.") from None


def _is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text.replace("’", "'")))


def _count_filled(row: _Row) -> int:
    return sum(bool(cell.text) for cell in row)


def _count_numbers(row: _Row) -> int:
    return sum(cell.is_number for cell in row)


def _get_first_cell(row: _Row) -> Cell:
    return next(cell for cell in row if cell.text)


def _is_text(row: _Row) -> bool:
    return not any(cell.is_number or _FAULTY_NUMBER.fullmatch(cell.text) for cell in row)


def _is_title(row: _Row) -> bool:
    return _count_filled(row) == 1 and _is_text(row)


def _is_total(row: _Row, headers: list[str]) -> bool:
    """Return whether `row` sums the others. An output that is named "total" does not."""
    cells = row[1:] if headers[:1] == ["output"] else row
    return any(_TOTAL_LABEL.fullmatch(cell.text) for cell in cells if not cell.is_number)


def _is_export_header(row: _Row) -> bool:
    """Return whether `row` is the header that AnyDice's export has under the title row of each output."""
    return [cell.text for cell in row if cell.text] == ["#", "%"]


def _names_weights(row: _Row) -> bool:
    return any(search_header(cell.text, COUNT, *WEIGHT_MARKERS) for cell in row)


def _is_adjacent(row: _Row, next_row: _Row) -> bool:
    return next_row[0].line_number <= row[0].line_number + 1


def _is_same_row(row: _Row, other: _Row) -> bool:
    return bool(row) and [cell.text for cell in row if cell.text] == [
        cell.text for cell in other if cell.text
    ]


def _get_cell(row: _Row, index: int) -> Cell:
    """Return the cell of `row` at `index`, which is empty if the row is shorter."""
    return row[index] if index < len(row) else row[-1]._replace(text="", is_number=False, column_index=index)


def _transpose_if_horizontal(rows: list[_Row], has_names: bool) -> list[_Row]:
    """Return the columns of `rows` if the outcomes run along a row, and otherwise an empty list."""
    if len(rows) < 2 or any(_count_numbers(row) < 2 for row in rows[1:]):
        return []
    labels = [_get_cell(row, min(_get_first_cell(row).column_index for row in rows[:2])) for row in rows]
    has_percentages = all(cell.text.endswith("%") for cell in rows[-1] if cell.is_number)
    if _count_numbers(rows[0]) < 2:
        is_horizontal = has_names and len(rows) == 2 and _count_filled(rows[1]) - _count_numbers(rows[1]) <= 1
    elif not any(label.is_number for label in labels):
        is_horizontal = has_percentages or _names_weights(labels) or _count_filled(rows[0]) > len(rows) + 1
    else:
        # Without labels, two rows of three numbers may also be two outcomes with decimal commas.
        outcomes = [cell.text for cell in rows[0] if cell.text]
        first = int(outcomes[0]) if re.fullmatch(r"-?[0-9]{1,20}", outcomes[0]) else 0
        is_consecutive = outcomes == [str(first + offset) for offset in range(len(outcomes))]
        is_horizontal = len(rows) == 2 and len(outcomes) > 2 and (is_consecutive or has_percentages)
    if not is_horizontal:
        return []
    _check_table_size(len(rows), max(map(len, rows)))
    columns = ([_get_cell(row, index) for row in rows] for index in range(max(map(len, rows))))
    return list(filter(_count_filled, columns))


def _check_table_size(column_count: int, row_count: int) -> None:
    """Raise LimitError before ragged rows are padded to a table that is far larger than its text."""
    if column_count > limits.MAX_TABLE_COLUMNS or column_count * row_count > limits.MAX_TABLE_CELLS:
        raise LimitError(
            f"The table has {column_count:,} columns and {row_count:,} rows; the limits are "
            f"{limits.MAX_TABLE_COLUMNS} columns and {limits.MAX_TABLE_CELLS:,} cells."
        )


def _split_header(rows: list[_Row], has_names: bool) -> tuple[str, _Row, list[_Row]]:
    """Return the title, the header and the data of `rows`. A missing title or header is empty."""

    def is_data(row: _Row) -> bool:
        if has_names:
            return _count_numbers(row) > 0 and _count_filled(row) > 1
        return _count_numbers(row) > 1 and _get_first_cell(row).is_number

    # The title row of an export has statistics, and may have a number as its name.
    start = 2 if len(rows) > 1 and _is_export_header(rows[1]) else 0
    data_index = next((index for index in range(start, len(rows)) if is_data(rows[index])), len(rows))
    header_indices = {
        index for index in range(data_index) if _is_text(rows[index]) and _count_filled(rows[index]) > 1
    }
    if header_indices:
        # Of adjacent rows of text, the later ones may be data with faulty weights, which must not be lost.
        index = max(header_indices)
        while (
            index - 1 in header_indices
            and not _names_weights(rows[index])
            and _is_adjacent(rows[index - 1], rows[index])
        ):
            if not has_names and not _names_weights(rows[index - 1]):
                break
            index -= 1
        return _get_first_cell(rows[index - 1]).text if index else "", rows[index], rows[index + 1 :]
    body = list(dropwhile(_is_text, rows))
    if has_names and 0 < len(body) < len(rows) and _is_adjacent(title := rows[-len(body) - 1], body[0]):
        raise _get_first_cell(title).create_error(
            "This row has no weight.", "If it is a title, put a blank line after it."
        )
    return "", [], body


def _collect_columns(headers: list[str], rows: list[_Row], delimiter: str) -> list[Column]:
    if not any(map(_count_numbers, rows)):
        raise DiceError(
            "The table has no rows of numbers.", "Give each outcome and its weight, as in 7,16.67%"
        )
    indices = sorted({index for row in rows for index, cell in enumerate(row) if cell.text})
    _check_table_size(len(indices), len(rows))
    if delimiter == " " and len(headers) > indices[-1]:
        headers[indices[-1] :] = [" ".join(headers[indices[-1] :])]
    for row in rows if headers else ():
        if (cell := _get_cell(row, len(headers))).is_number:
            raise cell.create_error(
                "This row has more numbers than the header has columns.",
                "With decimal commas, separate cells by semicolons.",
            )
    return [
        Column(
            position, headers[index] if index < len(headers) else "", [_get_cell(row, index) for row in rows]
        )
        for position, index in enumerate(indices, 1)
    ]
