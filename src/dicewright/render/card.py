"""The frame of a printable card: one self-contained HTML page, with no scripts."""

from html import escape

MIN_FONT_POINTS, _MAX_FONT_POINTS = 10, 12  # a card that does not fit at the minimum takes more sheets
_SHEET_LINE_COUNT = 42  # on Letter or A4 paper, at the maximum font size

_STYLE = """
@page { margin: 12mm }
* { box-sizing: border-box; print-color-adjust: exact }
body { margin: 0; background: #fff; color: #1b1b1b; font: var(--size)/1.35 system-ui, sans-serif }
main { max-width: 186mm; margin: 0 auto; padding: 1.2em 1.5em; border: 2px solid; border-radius: 10px }
@media screen { body { padding: 12px; font-size: max(var(--size), 11pt) } }
h1 { margin: 0 0 .4em; font-size: 1.8em; overflow-wrap: anywhere }
h1 small { font-size: .6em; font-weight: normal; color: #555 }
p { margin: .5em 0; overflow-wrap: anywhere }
table { margin: .35em 0 .1em; border-collapse: collapse; font-variant-numeric: tabular-nums }
tr { break-inside: avoid }
th, td { padding: .15em .3em; border: 1px solid #999 }
th { background: #eee }
footer { margin-top: .8em; border-top: 1px solid #999; font-size: 10pt }
@media screen and (width < 480px) {
  body { padding: 0; font-size: 10pt }
  main { padding: .8em }
}
"""


def format_card(title: str, subtitle: str, body_html: str, style: str, line_count: float) -> str:
    """Return the page for `body_html`, with the CSS in `style` added. `title` and `subtitle` are plain text.

    `line_count` estimates the height, which selects the font size. The result is ASCII, to suit any encoding.
    """
    font_points = _MAX_FONT_POINTS if line_count <= _SHEET_LINE_COUNT else MIN_FONT_POINTS
    page = f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title>
<style>:root {{ --size: {font_points}pt }}{_STYLE}{style}</style>
<main>
<h1>{escape(title)} <small>{escape(subtitle)}</small></h1>
{body_html}
</main>
</html>
"""
    return page.encode("ascii", "xmlcharrefreplace").decode()


def format_paragraphs(*texts: str) -> str:
    return "".join(f"<p>{escape(text)}</p>\n" for text in texts)
