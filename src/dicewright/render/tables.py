"""A table of formatted cells, as aligned text, Markdown or HTML."""

import re
from collections.abc import Iterable, Sequence
from operator import call
from typing import NamedTuple

from .escaping import escape_for_terminal

# Includes what only some renderers interpret: autolinks, mentions, emoji codes and mathematics.
_MARKDOWN_SYNTAX = r"[\\`*_\[\]<|~&$#@]|:(?=[/\w])|(?<=www)\."


class TextTable(NamedTuple):
    """A table whose cells are plain text, not yet escaped. The first `label_count` columns align left."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    label_count: int = 0


def format_text_table(table: TextTable) -> str:
    """Return `table` in columns for a terminal."""
    rows = [list(map(escape_for_terminal, row)) for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    aligners = [str.ljust if index < table.label_count else str.rjust for index in range(len(widths))]
    lines = ["  ".join(map(call, aligners, row, widths)).rstrip() for row in rows]
    return "\n".join([escape_for_terminal(table.title), *lines] if table.title else lines)


def escape_markdown(text: str) -> str:
    """Return `text` on one line, with a backslash before each character that Markdown would interpret."""
    return re.sub(_MARKDOWN_SYNTAX, r"\\\g<0>", escape_for_terminal(text))


def format_markdown_table(table: TextTable) -> str:
    """Return `table` in GitHub-flavoured Markdown, under its title in bold."""
    header, *rows = (" | ".join(map(escape_markdown, row)) for row in (table.header, *table.rows))
    rule = " | ".join("---" if index < table.label_count else "--:" for index in range(len(table.header)))
    body = "\n".join(f"| {line} |" for line in (header, rule, *rows))
    return f"**{escape_markdown(table.title).strip()}**\n\n{body}" if table.title.strip() else body


def format_html_table(table: TextTable) -> str:
    """Return `table` as an HTML element without scripts or styles."""
    from html import escape

    def format_row(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    caption = f"<caption>{escape(table.title)}</caption>" if table.title else ""
    body = "".join(format_row("td", row) for row in table.rows)
    return f"<table>{caption}<thead>{format_row('th', table.header)}</thead><tbody>{body}</tbody></table>"


def format_tables(tables: Iterable[TextTable], output_format: str, error_lines: Iterable[str] = ()) -> str:
    """Return `tables`, then one of any `error_lines`, with a blank line between each two."""
    rows = [[line] for line in error_lines]
    error_tables = [TextTable("", ["errors"], rows, 1)] if rows else []
    formatters = {"text": format_text_table, "markdown": format_markdown_table, "html": format_html_table}
    return "\n\n".join(map(formatters[output_format], [*tables, *error_tables]))


def format_distance(distance: float) -> str:
    """Return a total variation distance as a cell."""
    return "exact" if not distance else "<0.0001" if distance < 0.00005 else f"{distance:.4f}"
