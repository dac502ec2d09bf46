"""Real rolls as text, JSON and CSV."""

from collections.abc import Sequence

from ..notation.pool_sampler import RolledDie
from ..notation.sampler import Roll
from .escaping import format_csv
from .outcomes import serialize_outcome


def format_rolls_text(rolls: Sequence[Roll]) -> str:
    return "\n".join(map(str, rolls))


def format_rolls_csv(rolls: Sequence[Roll]) -> str:
    return format_csv(
        [("roll", "total", "working"), *((roll.name, roll.total, roll.working) for roll in rolls)]
    )


def serialize_rolls(rolls: Sequence[Roll]) -> dict[str, object]:
    return {"rolls": list(map(_serialize_roll, rolls))}


def _serialize_roll(roll: Roll) -> dict[str, object]:
    return {
        "name": roll.name,
        "total": serialize_outcome(roll.total),
        "working": roll.working,
        "pools": [
            {"notation": pool.notation, "dice": list(map(_serialize_die, pool.dice))} for pool in roll.pools
        ],
        "notes": list(roll.notes),
    }


def _serialize_die(die: RolledDie) -> dict[str, object]:
    flags = {"dropped": die.dropped, "success": die.success, "failure": die.failure}
    return {"value": serialize_outcome(die.value), "story": die.story, **flags}
