"""Sets of relabelled dice, as text, CSV and JSON."""

from collections import Counter

from ..design.relabel import Faces
from .escaping import format_csv


def format_relabel_text(dice_sets: list[list[Faces]]) -> str:
    """Return each set with a line for each distinct die."""
    if len(dice_sets) == 1:
        paragraphs = ["No other numbering gives the same totals."]
    else:
        paragraphs = [
            f"{len(dice_sets):,} sets of dice have the same odds of each total, counting the standard set."
        ]
    for set_number, dice in enumerate(dice_sets, 1):
        is_standard = all(faces == list(range(1, len(faces) + 1)) for faces in dice)
        die_counts = Counter(map(_format_faces, dice))
        lines = [
            f"  {faces}" + (f"  ({count} dice)" if count > 1 else "") for faces, count in die_counts.items()
        ]
        paragraphs.append("\n".join([f"Set {set_number}" + (" (standard)" if is_standard else ""), *lines]))
    return "\n\n".join(paragraphs)


def format_relabel_csv(dice_sets: list[list[Faces]]) -> str:
    rows = (
        (set_number, die_number, _format_faces(faces))
        for set_number, dice in enumerate(dice_sets, 1)
        for die_number, faces in enumerate(dice, 1)
    )
    return format_csv([("set", "die", "faces"), *rows])


def _format_faces(faces: Faces) -> str:
    return " ".join(map(str, faces))
