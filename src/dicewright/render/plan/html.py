"""A plan as a printable card."""

import re
from html import escape
from itertools import batched
from math import ceil

from ...plans.labels import COLOURS
from ...plans.make import VerifiedPlan
from ..card import MIN_FONT_POINTS, format_card, format_paragraphs
from .document import build_document
from .grids import REROLL_MARK, Rows

_COLOUR = re.compile(rf"\b({'|'.join(COLOURS)})\b")
_STYLE = """
ol { margin: 0; padding-left: 2em }
ol.long { columns: 2; column-gap: 3em }
ol.long li { break-inside: avoid }
li { padding-bottom: .5em; overflow-wrap: anywhere }
li::marker { font-weight: bold }
@media screen { .scroll { overflow-x: auto } }
th, td { min-width: 2em; text-align: center; white-space: nowrap }
td.reroll { background: #1b1b1b; color: #fff; font-weight: bold }
dl { display: flex; flex-wrap: wrap; margin: .25em 0 0 }
dl div { display: flex; gap: .4em; width: 100% }
dl.many .short { width: var(--entry) }
dt { flex: 0 0 var(--key); max-width: 60%; font-weight: bold; text-align: right }
dl.many .short dt { max-width: none }
dt::after { content: "\\a0\\2192"; font-weight: normal; color: #666 }
dd { margin: 0; overflow-wrap: anywhere }
.reading { color: #555 }
.example { padding: .5em .8em; border-radius: 6px; background: #f3f0e6 }
span { white-space: nowrap }
i { display: inline-block; width: .75em; height: .75em; margin-right: .2em; border: 1px solid #000; border-radius: 2px }
@media screen and (width < 480px) {
  ol { padding-left: 1.5em }
  th:first-child { white-space: normal }
  th, td { min-width: 1.7em }
}
"""
_LIST_WIDTH_POINTS = 440
_MAX_SINGLE_COLUMN_ROWS = 6  # in a lookup
_MAX_SHORT_MEANING_LENGTH = 18  # for a lookup row that may share a line


def format_plan_card(verified: VerifiedPlan) -> str:
    document = build_document(verified)
    instructions, notes = document.procedure
    max_grid_points = MIN_FONT_POINTS * max(_estimate_grid_ems(grid or []) for _, grid, _ in instructions)
    column_count = 2 if len(instructions) > 8 and max_grid_points < _LIST_WIDTH_POINTS / 2 else 1
    list_items = "".join(
        f"<li>{_add_swatches(text)}{_format_grid(grid or [], column_count)}{_format_lookup(lookup or [])}</li>\n"
        for text, grid, lookup in instructions
    )
    body = f"""<p class="reading">{escape(" ".join(verified.reading))}</p>
<ol{' class="long"' if column_count > 1 else ""}>
{list_items}</ol>
{format_paragraphs(*notes)}<p class="example"><b>Example.</b> {escape(document.example)}</p>
<footer>
{format_paragraphs(document.fairness)}{_format_lookup(document.probabilities)}
{format_paragraphs(document.cost)}{_format_grid(document.comparison, 1)}
{format_paragraphs(document.sum_warning)}</footer>"""
    line_count = 18 + len(document.probabilities) / 3
    line_count += sum(2 + 1.3 * len(grid or ()) + len(lookup or ()) * 0.7 for _, grid, lookup in instructions)
    return format_card(document.title, f"{verified.method} method", body, _STYLE, line_count)


def _estimate_grid_ems(grid: Rows) -> float:
    """Return an upper estimate of the width of `grid`."""
    return 3 + sum(max(2.1, 0.65 * max(map(len, column)) + 0.7) for column in zip(*grid))


def _add_swatches(text: str) -> str:
    return _COLOUR.sub(r'<span><i style="background: \1"></i>\1</span>', escape(text))


def _format_grid(grid: Rows, column_count: int) -> str:
    """Return `grid` as a table or, if it is too wide for the minimum font size, as several."""
    if not grid:
        return ""
    (corner, *headings), *body = grid
    max_points = _LIST_WIDTH_POINTS / column_count / _estimate_grid_ems(grid)
    if max_points < MIN_FONT_POINTS and len(headings) > 1:
        halves = batched(range(1, len(headings) + 1), ceil(len(headings) / 2), strict=False)
        grids = ([[row[index] for index in (0, *indices)] for row in grid] for indices in halves)
        return "".join(_format_grid(half, column_count) for half in grids)
    rows = [f"<tr><th>{_add_swatches(corner)}" + "".join(f"<th>{escape(heading)}" for heading in headings)]
    for heading, *cells in body:
        tags = (
            f'<td class="reroll">{cell}' if cell == REROLL_MARK else f"<td>{escape(cell)}" for cell in cells
        )
        rows.append(f"<tr><th>{_add_swatches(heading)}{''.join(tags)}")
    style = f"font-size: min(1em, {max(max_points, MIN_FONT_POINTS):.1f}pt)"
    return f'<div class="scroll"><table style="{style}">' + "\n".join(rows) + "</table></div>"


def _format_lookup(rows: Rows) -> str:
    if not rows:
        return ""
    key_width = ceil(1.1 * max(len(key) for key, _ in rows)) + 4
    meaning_width = 2 + max(
        (len(text) for _, text in rows if len(text) <= _MAX_SHORT_MEANING_LENGTH), default=0
    )
    entries = "\n".join(
        f'<div class="{"long" if len(meaning) > _MAX_SHORT_MEANING_LENGTH else "short"}">'
        f"<dt>{escape(key)}<dd>{escape(meaning)}</div>"
        for key, meaning in rows
    )
    style = f"--key: {key_width}ch; --entry: {key_width + meaning_width}ch"
    return f'<dl class="{"many" if len(rows) > _MAX_SINGLE_COLUMN_ROWS else "few"}" style="{style}">{entries}</dl>'
