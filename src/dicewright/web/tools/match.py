"""The Match tab."""

from ...design.match import DEFAULT_MAX_DICE, match
from ...render.match import serialize_matches
from ..request import RequestFields


def handle_request(fields: RequestFields) -> dict[str, object]:
    matches = match(
        fields.get_optional_text("target"),
        fields.get_optional_text("dice") or "standard",
        mean=fields.get_optional_text("mean"),
        sd=fields.get_optional_text("sd"),
        terms=fields.get_optional_text("terms") or 2,
        max_dice=fields.get_optional_text("most") or DEFAULT_MAX_DICE,
        same_range=fields.get_flag("sameRange"),
        tails=fields.get_optional_text("tails"),
        columns=fields.get_optional_text("columns"),
        output=fields.get_optional_text("output"),
    )
    return serialize_matches(matches)
