"""The Random table tab: the table, and each format that the page offers to save."""

from ...design.random_table import build_random_table
from ...render.random_table import format_table_card, format_table_csv, format_table_markdown, serialize_table
from ..request import RequestFields


def handle_request(fields: RequestFields) -> dict[str, object]:
    table = build_random_table(
        fields.get_text("entries"),
        fields.get_optional_text("roll"),
        fields.get_flag("keepOrder"),
        columns=fields.get_optional_text("columns"),
    )
    return serialize_table(table) | {
        "card": format_table_card(table),
        "csv": format_table_csv(table),
        "markdown": format_table_markdown(table),
    }
