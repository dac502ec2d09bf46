"""The Range tab."""

from ... import limits
from ...design.ranges import dice_for_range
from ...render.range import serialize_range
from ..request import RequestFields


def handle_request(fields: RequestFields) -> dict[str, object]:
    formulas = dice_for_range(
        fields.get_text("low"),
        fields.get_text("high"),
        fields.get_optional_text("dice"),
        keep=fields.get_flag("keep"),
        mean=fields.get_optional_text("mean"),
        sd=fields.get_optional_text("sd"),
        limit=limits.MAX_DISPLAYED_FORMULAS,
    )
    return serialize_range(formulas, include_sparklines=True)
