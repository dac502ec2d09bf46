"""The Relabel tab."""

from ...design.relabel import relabel
from ..request import RequestFields


def handle_request(fields: RequestFields) -> dict[str, object]:
    return {"sets": relabel(fields.get_text("dice"), any_sizes=fields.get_flag("anySizes"))}
