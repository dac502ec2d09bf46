"""A random table as text, Markdown, CSV, JSON and a printable card."""

from textwrap import fill

from ..core.errors import truncate_text
from ..design.random_table import RECOMMENDATION_MARGIN, RandomTable, TableEntry
from .card import format_card, format_paragraphs
from .distribution.views import format_percentage
from .escaping import escape_for_terminal, format_csv
from .outcomes import serialize_outcome
from .tables import (
    TextTable,
    escape_markdown,
    format_distance,
    format_html_table,
    format_markdown_table,
    format_text_table,
)

_STYLE = """
table { width: 100% }
th, td { text-align: right; white-space: nowrap }
tr > :first-child { text-align: center; font-weight: bold }
tr > :nth-child(2) { width: 100%; text-align: left; white-space: normal; overflow-wrap: anywhere }
tbody tr:nth-child(even) { background: #f3f0e6 }
.tables { display: flex; gap: 1em; align-items: start }
@media screen and (width < 640px) { .tables { flex-direction: column } }
"""
_MAX_SHEET_ROWS = 36  # that fit one sheet in one column
_MAX_TWO_COLUMN_NAME_LENGTH = 16


def format_outcome_range(entry: TableEntry) -> str:
    first, last = entry.outcomes[0], entry.outcomes[-1]
    if first == last:
        return str(first)
    return f"{first}-{last}" if type(first) is type(last) is int and first >= 0 else f"{first} to {last}"


def summarize_table(table: RandomTable) -> str:
    """Return the sentences on the distance of `table`, its optimality and, if so, why its roll is recommended."""
    if not table.distance:
        summary = "Every chance is exactly on target."
    elif table.optimal:
        scope = "on this roll" + " in this order" * table.keep_order
        summary = (
            f"The distance from the target is {format_distance(table.distance)}, the least possible {scope}."
        )
    else:
        summary = (
            f"The distance from the target is {format_distance(table.distance)}. That is at most "
            f"{table.distance - table.lower_bound:.4f} above the optimum, whose lower bound is {table.lower_bound:.4f}."
        )
    closest = min(table.comparison, key=lambda other: other.distance, default=table)
    if closest.distance < table.distance:
        return f"{summary} {closest.roll} is closer by at most {RECOMMENDATION_MARGIN}, but takes more dice."
    return summary + " None of the usual rolls is closer." * bool(table.comparison and table.distance)


def _build_text_table(table: RandomTable) -> TextTable:
    rows = [
        (
            format_outcome_range(entry),
            str(entry.name),
            format_percentage(entry.target, entry.target == 1),
            format_percentage(entry.probability, entry.probability == 1),
        )
        for entry in table.entries
    ]
    return TextTable("", (truncate_text(table.roll), "entry", "target", "actual"), rows, 2)


def _build_comparison(table: RandomTable) -> TextTable:
    rows = [
        (other.roll, format_distance(other.distance), "recommended" * (other.roll == table.roll))
        for other in table.comparison
    ]
    return TextTable("", ("roll", "distance", ""), rows, 1)


def format_table_text(table: RandomTable, width: int = 80) -> str:
    paragraphs = [
        "\n".join(fill(escape_for_terminal(sentence), width) for sentence in table.reading),
        format_text_table(_build_text_table(table)),
        fill(summarize_table(table), width),
    ]
    return "\n\n".join(paragraphs + [format_text_table(_build_comparison(table))] * bool(table.comparison))


def format_table_markdown(table: RandomTable) -> str:
    footer = escape_markdown(" ".join([*table.reading, summarize_table(table)]))
    return f"{format_markdown_table(_build_text_table(table))}\n\n{footer}\n"


def format_table_csv(table: RandomTable) -> str:
    """Return a row for each entry. A range is two cells, since a spreadsheet would read 2-4 as a date."""
    rows = (
        (
            *map(serialize_outcome, (entry.outcomes[0], entry.outcomes[-1])),
            str(entry.name),
            float(entry.target),
            float(entry.probability),
        )
        for entry in table.entries
    )
    return format_csv([("from", "to", "name", "target", "actual"), *rows])


def format_table_card(table: RandomTable) -> str:
    text_table = _build_text_table(table)
    rows = text_table.rows
    has_two_columns = len(rows) > _MAX_SHEET_ROWS and all(
        len(row[1]) <= _MAX_TWO_COLUMN_NAME_LENGTH for row in rows
    )
    middle = (len(rows) + 1) // 2
    parts = [rows[:middle], rows[middle:]] if has_two_columns else [rows]
    tables_html = "".join(format_html_table(text_table._replace(rows=part)) for part in parts)
    footer_html = format_paragraphs(" ".join(table.reading), summarize_table(table))
    body = f'<div class="tables">{tables_html}</div>\n<footer>{footer_html}</footer>'
    return format_card(
        f"Roll {truncate_text(table.roll)}", "random table", body, _STYLE, 10 + 1.3 * len(rows)
    )


def serialize_table(table: RandomTable) -> dict[str, object]:
    return {
        "roll": table.roll,
        "entries": [
            {
                "name": str(entry.name),
                "outcomes": serialize_outcome(entry.outcomes),
                "range": format_outcome_range(entry),
                "probability": str(entry.probability),
                "target": str(entry.target),
                "probability_float": float(entry.probability),
                "target_float": float(entry.target),
            }
            for entry in table.entries
        ],
        "distance": table.distance,
        "optimal": table.optimal,
        "lower_bound": table.lower_bound,
        "summary": summarize_table(table),
        "comparison": [
            {"roll": other.roll, "distance": other.distance, "optimal": other.optimal}
            for other in table.comparison
        ],
        "reading": list(table.reading),
        "columns": table.columns and table.columns._asdict(),
        "notes": list(table.notes),
    }
