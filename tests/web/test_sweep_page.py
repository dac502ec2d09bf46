"""Parameters, sweeps, bands and tuning in the Odds tab, in a browser."""

from page_helpers import (
    PHONE_VIEWPORT,
    click_button,
    copy_with_button,
    download_file,
    get_row,
    list_clipped_texts,
    list_svg_texts,
    replace_program,
    wait_for_results,
)

BANDS = "miss:..6, weak:7..9, strong:10.."


def follow_link(page):
    """Open the page's link in a new window, which has no history entry or draft to continue."""
    link = copy_with_button(page, "Copy link")
    other_page = page.context.new_page()
    other_page.goto(link)
    return other_page


def test_the_chart_follows_a_dragged_slider(open_page, expect):
    page = open_page("odds", text="count(Nd10>=7)")
    mean = page.locator(".legend .detail")
    expect(mean).to_contain_text("1.20")
    page.get_by_role("slider", name="N").press("ArrowRight")
    expect(mean).to_contain_text("1.60")
    box = page.get_by_role("slider").bounding_box()
    page.mouse.move(box["x"] + box["width"] / 3, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + box["height"] / 2, steps=8)
    expect(mean).to_contain_text("4.80")  # before the button is released
    page.mouse.up()
    page.get_by_label("Value of N").fill("50")
    expect(mean).to_contain_text("20.00")
    expect(follow_link(page).get_by_role("slider")).to_have_value("50")


def test_a_slider_overrides_an_assignment_until_that_is_edited(open_page, expect):
    page = open_page("odds", text="N: 5\noutput Nd6")
    mean = page.locator(".legend .detail")
    page.get_by_label("Value of N", exact=True).fill("2")
    expect(mean).to_contain_text("7.00")
    replace_program(page, "N: 4\noutput Nd6")
    expect(mean).to_contain_text("14.00")
    expect(page.get_by_role("slider")).to_have_value("4")
    replace_program(page, "output d6 + BONUS")
    expect(page.locator(".cm-lintRange-error")).to_have_text("BONUS")
    page.get_by_label("Value of BONUS").fill("-1")
    expect(mean).to_contain_text("2.50")


def test_ranges_give_a_line_chart_and_then_a_heat_map(open_page, expect):
    page = open_page("odds", text="count(Nd6>=4) >= K")
    page.set_viewport_size(PHONE_VIEWPORT)
    page.get_by_label("Value of K").fill("1")
    page.get_by_label("Try a range of N").check()
    page.get_by_label("Values of N").fill("1..3")
    expect(page.get_by_role("cell")).to_have_text(["50.00%", "75.00%", "87.50%"])
    expect(page.locator(".chart")).to_be_visible()
    page.get_by_label("Try a range of K").check()
    page.get_by_label("Values of K").fill("1,2")
    expected_cells = ["50.0%", "0.0%", "75.0%", "25.0%", "87.5%", "50.0%"]
    expect(page.get_by_role("cell")).to_have_text(expected_cells)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE_VIEWPORT["width"]
    assert list_clipped_texts(page) == []
    assert set(expected_cells) <= set(list_svg_texts(page))
    assert download_file(page, "CSV").decode().splitlines()[-1].endswith(",0.5")

    page = follow_link(page)
    expect(page.get_by_role("cell")).to_have_text(expected_cells)
    page.get_by_role("cell").first.get_by_role("button").focus()
    for key in "ArrowDown", "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_role("dialog", name="N = 2, K = 2").get_by_role("row").last).to_have_text("125.00%")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="25.0%")).to_be_focused()


def test_a_sweep_has_a_statistic_failed_cells_and_a_grid_for_each_value(open_page, expect):
    page = open_page("odds", text="NdS+B", ranges={"B": "0,10", "N": "1..2", "S": "0,4"}, swept=["N", "S"])
    expect(page.get_by_role("cell")).to_have_text(["error", "5.50", "error", "8.00"])
    expect(page.get_by_label("Notes")).to_contain_text("No answer for N = 1, S = 0")
    page.get_by_label("Statistic").select_option("max")
    page.get_by_label("Try a range of B").check()
    grids = page.get_by_label("Results").get_by_role("table")
    expect(grids).to_have_count(2)
    expect(grids.last.get_by_role("cell")).to_have_text(["error", "error", "8", "18"])


def test_tuning_finds_parameters_and_bands_that_can_be_applied(open_page, expect):
    page = open_page("odds", text="2d6+B", ranges={"B": "-2..4"}, swept=["B"])
    page.get_by_text("Bands and tuning").click()
    page.get_by_role("textbox", name="Bands").first.fill(BANDS)
    expect(get_row(page, "0").get_by_role("cell")).to_have_text("41.67% 41.67% 16.67%")
    page.get_by_role("textbox", name="Target").fill("strong:28%")
    page = follow_link(page)
    best_row = page.get_by_label("Closest to the target").get_by_role("row").nth(1)
    expect(best_row).to_contain_text("B = 1")
    click_button(best_row, "Use")
    expect(page.get_by_label("Chance of each band")).to_have_text("miss 27.78%weak 44.44%strong 27.78%")

    page.get_by_role("textbox", name="Bands").first.fill("miss:..6, strong:10..")
    expect(page.locator(".error").first).to_contain_text("7")
    page.get_by_role("textbox", name="Bands").first.fill("")
    page.get_by_role("textbox", name="Target").fill("low:28%, high:72%")
    wait_for_results(page)
    expect(best_row).to_contain_text("low:..6, high:7..")
