"""The grids that replace arithmetic in instructions. Each builder returns None if its grid is too large."""

from collections.abc import Sequence
from itertools import batched, product
from math import prod

from ...plans.labels import COIN_SIDES, format_die_name
from ...plans.make import VerifiedPlan
from ...plans.plan import Step
from .phrases import format_face, format_result

REROLL_MARK = "R"
_MAX_CELLS, _MAX_COLUMNS, _MAX_ROWS = 400, 20, 36
_MAX_LINE_LENGTH = 90

type Rows = list[list[str]]


def build_result_grid(verified: VerifiedPlan) -> Rows | None:
    """Return the result of each throw of a table plan: the first dice pick the row, and the rest the column."""
    step, target = verified.plan[0], verified.batch_target
    if (
        verified.method != "table"
        or step.number_count > _MAX_CELLS
        or (len(step.dice) == 1 and not verified.target.face_range)
    ):
        return None
    cells = [
        format_result(target.get_outcome(value)) if branch.goto is None else REROLL_MARK
        for branch, value in map(step.select_branch, range(step.number_count))
    ]
    if cells.count(REROLL_MARK) != step.number_count % target.denominator:
        return None  # a result has the same name as the mark
    for row_die_count in range(len(step.dice) // 2, len(step.dice)):
        row_headings = _list_throws(step.dice[:row_die_count])
        column_headings = _list_throws(step.dice[row_die_count:])
        corner = " \\ ".join(map("-".join, (step.labels[:row_die_count], step.labels[row_die_count:])))
        if len(step.dice) == 1:
            corner, row_headings = "roll", ["result"]
        elif step.labels[0][0].isdigit() and len(step.dice) > 2:
            corner = f"first {row_die_count} \\ last {len(step.dice) - row_die_count}"
        rows = zip(row_headings, batched(cells, len(column_headings), strict=True))
        grid = [[corner, *column_headings], *([heading, *row] for heading, row in rows)]
        if len(column_headings) <= _MAX_COLUMNS and len(row_headings) <= _MAX_ROWS and _fits_line(grid):
            return grid
    return None


def build_contribution_grid(step: Step) -> Rows | None:
    """Return what each face of each die of `step` adds to its number, which saves multiplying."""
    max_sides = max(step.dice)
    if max_sides > _MAX_COLUMNS or (COIN_SIDES in step.dice and max_sides > COIN_SIDES):
        return None
    grid = [["face", *_list_throws([max_sides])]]
    for position, (sides, label) in enumerate(zip(step.dice, step.labels), 1):
        place_value, is_last = prod(step.dice[position:]), position == len(step.dice)
        contributions = [str(face * place_value + is_last) for face in range(sides)]
        grid.append([format_die_name(sides, label), *contributions, *[""] * (max_sides - sides)])
    return grid if _fits_line(grid) else None


def build_base_grid(step: Step, place_value: int) -> Rows | None:
    """Return what each face counts for in a `step` of a factor plan, whose digit has `place_value`."""
    (sides,), accepted = step.dice, step.branches[0]
    if sides > _MAX_COLUMNS:
        return None
    digits = [face // accepted.group for face in range(accepted.stop)]
    rerolls = [REROLL_MARK] * (sides - accepted.stop)
    grid = [
        ["face", *_list_throws([sides])],
        ["counts", *(str(digit * place_value) for digit in digits), *rerolls],
    ]
    if accepted.width < sides:
        grid.insert(1, [f"as a d{accepted.width}", *(str(digit + 1) for digit in digits), *rerolls])
    return grid if _fits_line(grid) else None


def _list_throws(dice: Sequence[int]) -> list[str]:
    """Return every throw of `dice` as a heading, such as "2-5" or "HT"."""
    faces = [[format_face(sides, face) for face in range(1, sides + 1)] for sides in dice]
    return [("" if set(dice) == {COIN_SIDES} else "-").join(throw) for throw in product(*faces)]


def _fits_line(grid: Rows) -> bool:
    return sum(max(map(len, column)) + 1 for column in zip(*grid)) <= _MAX_LINE_LENGTH
