"""The other tabs, the panels and the layout, in a browser."""

import json
import re
import subprocess

from page_helpers import (
    EXPECTED_TEXT_BY_TAB,
    PHONE_VIEWPORT,
    WEB_DIRECTORY,
    click_button,
    copy_with_button,
    download_file,
    get_editor,
    get_row,
    list_clipped_texts,
    replace_program,
    select_tab,
    wait_for_results,
)

EXAMPLE_GROUPS = json.loads((WEB_DIRECTORY / "src/panels/examples.json").read_bytes())
MIN_FONT_SIZE_SCRIPT = """(body) => Math.min(...[...body.querySelectorAll("*")]
    .filter((element) => element.textContent.trim())
    .map((element) => parseFloat(getComputedStyle(element).fontSize)))"""


def test_each_tab_opens_on_an_example_that_fits_a_phone(page, expect):
    page.set_viewport_size(PHONE_VIEWPORT)
    for tab, expected_text in EXPECTED_TEXT_BY_TAB.items():
        expect(select_tab(page, tab)).to_contain_text(expected_text)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE_VIEWPORT["width"]
        assert list_clipped_texts(page) == []
        assert page.locator("th:not(:visible)").count() == 0


def test_each_tab_works_in_firefox(node, firefox, local_url):
    command = [node, WEB_DIRECTORY / "firefox_smoke.js", firefox, local_url]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    assert report["errors"] == []
    assert list(report["results"]) == list(EXPECTED_TEXT_BY_TAB)
    for tab, expected_text in EXPECTED_TEXT_BY_TAB.items():
        assert expected_text in report["results"][tab]


def test_make_follows_real_rolls_and_keeps_the_focus(open_page, expect):
    page = open_page("make")
    results = page.get_by_label("Results", exact=True)
    for face, expected in (6, "the red d6"), (6, "the white d6"), (3, "the red d6"), (5, "The result is 17."):
        page.get_by_role("button", name=str(face), exact=True).press("Enter")
        expect(results.get_by_role("heading").first).to_contain_text(expected)
    expect(page.get_by_role("button", name="Start again")).to_be_focused()
    expect(page.get_by_label("How the input was read")).to_contain_text("33")
    click_button(page, "Undo")
    expect(results).to_contain_text("Next, roll the red d6.")

    page.get_by_label("I need").fill("<img src=x>:1, orc:2")
    expect(page.get_by_label("Rolls so far")).to_have_value("")
    expect(page.frame_locator("iframe").locator("h1")).to_contain_text("<img src=x>")
    assert b"&lt;img src=x&gt;" in download_file(page, "Save")


def test_make_shows_no_result_for_invalid_input(open_page, expect):
    page = open_page("make", target="d33", rolls="3, 5")
    results = page.get_by_label("Results", exact=True)
    expect(results).to_contain_text("The result is 17.")
    page.get_by_label("Rolls so far").fill("3, 9")
    expect(page.locator(".error")).to_be_visible()
    expect(results).not_to_contain_text("17")
    expect(page.get_by_label("Rolls so far")).to_be_focused()
    page.get_by_label("I have").fill("d1")
    expect(page.locator(".error")).to_contain_text("d1")
    expect(results).to_be_empty()


def test_the_printed_card_has_no_text_under_10_points(open_page):
    page = open_page("make", target="d100", dice="d6")
    card_page = page.context.new_page()
    card_page.emulate_media(media="print")
    card_page.set_content(download_file(page, "Save").decode())
    assert round(card_page.locator("body").evaluate(MIN_FONT_SIZE_SCRIPT) * 0.75, 2) >= 10


def test_previewing_a_formula_leaves_the_odds_tab_unchanged(page, expect):
    replace_program(page, "output d77")
    results = select_tab(page, "Range")
    page.get_by_label("Lowest", exact=True).fill("3")
    page.get_by_label("Highest", exact=True).fill("18")
    formulas = ["1d16+2", "3d6", "5d4-2", "15d2-12"]
    expect(results.get_by_role("rowheader")).to_have_text(formulas)
    click_button(page, "3d6")
    expect(page.locator(".legend")).to_contain_text("10.50")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="3d6", exact=True)).to_be_focused()
    click_button(page, "Compare their odds")
    expect(page.locator(".legend .name")).to_have_text(formulas)
    with page.context.expect_page() as new_window:
        page.get_by_role("link", name="Edit in a new window").click()
    expect(new_window.value.locator(".cm-line")).to_have_text(formulas)
    click_button(page, "Close")
    select_tab(page, "Odds")
    expect(get_editor(page)).to_have_text("output d77")


def test_match_reads_a_pasted_table_and_quotes_an_invalid_row(open_page, expect):
    page = open_page("match")
    results = page.get_by_label("Results", exact=True)
    target = page.get_by_role("textbox", name="Target")
    expect(page.get_by_label("Dice", exact=True)).to_have_value("")
    table = "total\tweight\n2\t1\n3\t2\n4\t3\n5\t4\n6\t3\n7\t2\n8\t1"
    target.fill(table)
    expect(get_row(page, "2d4")).to_contain_text("exact")
    image_with_formula = page.locator(".chart").screenshot()
    page.get_by_label("Draw 2d4", exact=True).uncheck()
    assert page.locator(".chart").screenshot() != image_with_formula

    target.fill(table.replace("5\t4", "5\tfour"))
    expect(page.locator(".error pre")).to_have_text("5\tfour")
    click_button(page, "Line 5:")
    assert (
        target.evaluate("(input) => input.value.slice(input.selectionStart, input.selectionEnd)") == "5\tfour"
    )
    page.get_by_label("A bell curve").check()
    page.get_by_label("Mean").fill("20")
    expect(results.get_by_role("row").nth(1)).to_contain_text("20.00")


def test_match_leads_with_its_recommendation_and_says_how_columns_were_read(open_page, expect):
    page = open_page("match", target="4d6kh3", dice="d4, d8")
    formulas = page.get_by_label("Results").get_by_role("button")
    expect(page.get_by_label("Results").get_by_role("heading").first).to_contain_text(
        formulas.first.inner_text()
    )
    expect(page.get_by_text("Effort against distance")).to_be_visible()
    page.get_by_role("textbox", name="Target").fill("Chance,Gold\n25%,1\n25%,2\n25%,3\n25%,4")
    expect(formulas.first).to_have_text("1d4")
    expect(page.get_by_label("How the input was read")).to_contain_text("Gold")
    page.get_by_role("textbox", name="Target").fill("1,5,1\n2,6,1\n3,7,1\n4,8,1")
    page.get_by_label("Columns").fill("2,3")
    expect(formulas.first).to_have_text("1d4+4")


def test_a_random_table_assigns_ranges_and_exports_them(open_page, expect):
    page = open_page("table", entries="<b>orc:1, elf:2, imp:1")
    expect(page.get_by_role("heading", name="Roll d4")).to_be_visible()
    page.get_by_role("textbox", name="Roll").fill("d8")
    page.get_by_label("Keep this order").check()
    expect(page.get_by_role("rowheader")).to_have_text(["1-2", "3-6", "7-8"])
    expect(get_row(page, "1-2").get_by_role("cell")).to_have_text(["<b>orc", "25.00%", "25.00%"])
    wait_for_results(page)
    assert "3-6" in copy_with_button(page, "Markdown")
    assert b"elf" in download_file(page, "CSV")
    expect(page.frame_locator("iframe").locator("table").first).to_contain_text("<b>orc")


def test_formulas_keep_typed_values_and_can_be_copied(open_page, expect):
    page = open_page("formulas")
    catalogue = page.get_by_label("Formula", exact=True)
    page.get_by_label("n dice").fill("3")
    expect(page.locator(".value")).to_contain_text("7/27")
    expect(page.locator(".equation .katex")).to_be_visible()
    latex = page.get_by_role("group", name="LaTeX")
    assert copy_with_button(page, "Copy", latex) == latex.locator("code").text_content()
    page.get_by_label("n dice").fill("7")
    catalogue.select_option("derive")
    page.get_by_role("textbox", name=re.compile("^N ")).fill("6")
    expect(page.locator(".value")).to_contain_text("15869/1296")
    catalogue.select_option("sum-at-least")
    expect(page.get_by_label("n dice")).to_have_value("7")


def test_every_formula_is_typeset(open_page, expect):
    page = open_page("formulas")
    wait_for_results(page)
    for name in page.locator("option").evaluate_all("(options) => options.map((option) => option.value)"):
        page.get_by_label("Formula", exact=True).select_option(name)
        wait_for_results(page)
        expect(page.locator(".equation .katex")).to_have_count(page.locator(".equation").count())


def test_every_example_has_a_result(page, expect):
    click_button(page, "Examples")
    for example in (example for group in EXAMPLE_GROUPS for example in group["items"]):
        page.get_by_role("complementary").get_by_text(example["title"], exact=True).click()
        results = page.locator(".results[data-stale=false]")
        expect(results.locator("table, iframe, .dice-set, .katex").first).to_be_visible()


def test_the_references_name_controls_and_no_options(page, expect):
    click_button(page, "Reference")
    article = page.get_by_role("article")
    for language, expected_text in ("AnyDice programs", "explode depth"), ("Table notation", "Dialect menu"):
        page.get_by_role("radio", name=language).check()
        expect(article).to_contain_text(expected_text)
        assert re.findall(r"--[a-z]{2,}|\$ dicewright|dw\.\w+", article.inner_text()) == []
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Reference")).to_be_focused()


def test_the_keyboard_moves_between_tabs_and_out_of_the_editor(page, expect):
    get_editor(page).press("Tab")
    expect(get_editor(page)).not_to_be_focused()
    page.get_by_role("tab", name="Odds").press("ArrowRight")
    expect(page.get_by_role("tab", selected=True)).to_have_text("Make a die")
    expect(page.get_by_role("tab", selected=True)).to_be_focused()


def test_the_theme_follows_the_system_until_one_is_selected(page, expect):
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.get_by_label("Use the light theme").click()
    page.reload()
    expect(page.locator("html")).to_have_attribute("data-theme", "light")
