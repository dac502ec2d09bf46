"""The Make a die tab: the card, and the state after the rolls so far."""

from functools import lru_cache

from ...plans.make import VerifiedPlan, make
from ...render.plan.formats import serialize_state
from ...render.plan.html import format_plan_card
from ..request import RequestFields


def handle_request(fields: RequestFields) -> dict[str, object]:
    verified, card = _build_plan_and_card(
        *map(fields.get_text, ("target", "dice", "method", "factors", "count"))
    )
    state = verified.follow(fields.get_text("rolls"))
    return {"card": card, "notes": verified.target.notes, **serialize_state(verified, state)}


@lru_cache(maxsize=1)  # the page sends a request for each roll
def _build_plan_and_card(
    target: str, dice: str, method: str, factors: str, count: str
) -> tuple[VerifiedPlan, str]:
    verified = make(target, dice, method or None, factors=factors.strip() or None, count=count.strip() or 1)
    return verified, format_plan_card(verified)
