"""The charts of the Odds tab, in a browser."""

import re
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from page_helpers import download_file, get_row, list_svg_texts, wait_for_results

POOL_PROGRAM = "loop N over {1..20} { output Nd6 }"
POOL_NAMES = [f"output {number}" for number in range(1, 21)]
FIRST_SERIES_COLOUR = "#0072b2"


def list_line_vertices(page, colour):
    """Return the vertices of the longest line of `colour` in the exported SVG."""
    elements = ElementTree.fromstring(download_file(page, "SVG")).iter()
    path = max((element.get("d") for element in elements if element.get("stroke") == colour), key=len)
    return [(float(x), float(y)) for x, y in re.findall(r"[ML]([\d.]+) ([\d.]+)", path)]


def move_pointer(page, x_fraction, y_fraction):
    box = page.locator(".chart").bounding_box()
    page.mouse.move(box["x"] + x_fraction * box["width"], box["y"] + y_fraction * box["height"])


@pytest.mark.parametrize(("view", "expected_levels"), [("at-least", [0.5, 0]), ("at-most", [0.5, 1])])
def test_cumulative_curves_are_steps(open_page, expect, view, expected_levels):
    page = open_page("odds", text="output d{1, 11} output d{1, 21}", view=view)
    vertices = list_line_vertices(page, FIRST_SERIES_COLOUR)
    assert all(start[0] == end[0] or start[1] == end[1] for start, end in pairwise(vertices))
    # Both the step from 1 to 11 and the one from 11 to 21 must lie at the true probability.
    heights = [y for _, y in vertices]
    top, bottom = min(heights), max(heights)
    levels = [(bottom - start[1]) / (bottom - top) for start, end in pairwise(vertices) if end[0] > start[0]]
    if view == "at-most":  # the line runs from 50% to 100%
        levels = [0.5 + level / 2 for level in levels]
    assert sorted({round(level, 2) for level in levels}) == sorted(expected_levels)
    move_pointer(page, 0.3, 0.5)
    expect(page.locator(".tooltip td:nth-child(3)")).to_have_text(["50.00%", "50.00%"])


def test_at_least_includes_an_impossible_outcome(open_page, expect):
    page = open_page("odds", text="d6!", view="at-least")
    expect(get_row(page, "≥ 6")).to_contain_text("16.67%")
    assert "d6!,6,0.1666" in download_file(page, "CSV").decode()
    tooltips = set()
    for step in range(10, 40):
        move_pointer(page, step / 100, 0.5)
        page.wait_for_timeout(60)  # ECharts throttles the tooltip
        tooltips.update(page.locator(".tooltip").all_text_contents())
        if "≥ 6●d6!16.67%" in tooltips:
            break
    assert "≥ 6●d6!16.67%" in tooltips


def test_a_line_drops_to_zero_at_an_impossible_outcome(open_page):
    page = open_page("odds", text="output d{1, 5} output d5")
    heights = [y for _, y in list_line_vertices(page, FIRST_SERIES_COLOUR)]
    assert heights[0] == heights[3] < heights[1] == heights[2]


def test_every_output_is_named_in_the_tooltip_the_plot_and_the_legend(open_page, expect):
    page = open_page("odds", text=POOL_PROGRAM, view="at-most")
    wait_for_results(page)
    move_pointer(page, 0.5, 0.5)
    expect(page.locator(".tooltip td:nth-child(2)")).to_have_text(POOL_NAMES)
    for view, expected_count in ("At most", 2), ("Normal", 2), ("Summary", 1):
        page.get_by_role("radio", name=view).check()
        texts = list_svg_texts(page)
        assert [texts.count(name) for name in POOL_NAMES] == [expected_count] * len(POOL_NAMES)


def test_hover_and_focus_highlight_a_series(open_page, expect):
    page = open_page("odds", text=POOL_PROGRAM)
    wait_for_results(page)
    chart = page.locator(".chart")
    plain_image = chart.screenshot()
    page.locator(".legend button").nth(6).focus()
    expect(page.locator(".legend .highlighted .name")).to_have_text("output 7")
    assert chart.screenshot() != plain_image
    move_pointer(page, 0.75, 0.1)  # above the right tail, where the largest pool is the highest curve
    expect(page.locator(".legend .highlighted .name")).to_have_text("output 20")
    expect(page.locator(".tooltip .highlighted")).to_contain_text("output 20")
