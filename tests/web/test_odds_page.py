"""The editor and the tables of the Odds tab, in a browser."""

from page_helpers import (
    PHONE_VIEWPORT,
    RUNAWAY_PROGRAM,
    click_button,
    download_file,
    get_editor,
    get_row,
    list_clipped_texts,
    list_svg_texts,
    replace_program,
    select_tab,
    wait_for_results,
)

COMPLETION_DELAY_MS = 100  # CodeMirror ignores keys just after the completion list opens


def test_an_error_is_underlined_and_explained(page, expect):
    expect(get_row(page, "18")).to_contain_text("1.62%")
    replace_program(page, 'output d6\noutput d4 named "🎲" output d6 + [bonus]')
    expect(page.locator(".cm-lintRange-error")).to_have_text("[bonus]")
    expect(page.get_by_role("status")).to_contain_text("Line 2:")
    expect(page.locator(".hint")).not_to_be_empty()
    expect(get_row(page, "18")).to_be_visible()
    expect(page.get_by_text("result of an earlier input")).to_be_visible()
    replace_program(page, "output d4")
    expect(get_row(page, "4")).to_contain_text("25.00%")
    expect(page.locator(".cm-lintRange-error, .error")).to_have_count(0)


def test_a_runaway_program_can_be_cancelled_or_replaced(page, expect):
    replace_program(page, RUNAWAY_PROGRAM)
    page.get_by_role("button", name="Cancel").press("Enter")
    expect(page.get_by_role("button", name="Run again")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Working")
    replace_program(page, "output d5")
    expect(get_row(page, "5")).to_contain_text("20.00%", timeout=40_000)  # less than the request's time limit


def test_escape_cancels_only_when_it_closes_nothing(page, expect):
    replace_program(page, RUNAWAY_PROGRAM + "\n")
    page.keyboard.press("Control+Space")
    expect(page.get_by_role("listbox")).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text("Working")
    page.keyboard.press("Escape")
    expect(page.get_by_role("listbox")).to_be_hidden()
    click_button(page, "Examples")
    page.keyboard.press("Escape")
    expect(page.get_by_role("complementary")).to_be_hidden()
    expect(page.get_by_role("status")).to_contain_text("Working")
    page.keyboard.press("Escape")
    expect(page.get_by_role("status")).to_contain_text("Cancelled")


def test_only_tab_accepts_a_completion(page, expect):
    replace_program(page, "DMG_CRIT: d4\noutput ")
    page.keyboard.type("DMG")
    expect(page.get_by_role("option")).to_have_text("DMG_CRIT")
    page.wait_for_timeout(COMPLETION_DELAY_MS)
    page.keyboard.press("Enter")
    expect(page.locator(".cm-line")).to_have_text(["DMG_CRIT: d4", "output DMG", ""])

    replace_program(page, "output ")
    page.keyboard.type("[mid")
    expect(page.get_by_role("option").first).to_have_text("middle NUMBER of DICE")
    page.wait_for_timeout(COMPLETION_DELAY_MS)
    page.keyboard.press("Tab")
    page.keyboard.type("1")
    page.keyboard.press("Tab")
    page.keyboard.type("3d6")
    expect(get_editor(page)).to_have_text("output [middle 1 of 3d6]")
    expect(page.locator(".code-keyword")).to_have_text("output")
    expect(get_row(page, "1")).to_contain_text("7.41%")


def test_comments_and_labels_have_no_completions(page):
    for prefix in "d6 # ", "d6 [", "output d6 \\ ":
        replace_program(page, prefix)
        page.keyboard.type("res")
        page.wait_for_timeout(3 * COMPLETION_DELAY_MS)
        assert page.get_by_role("listbox").count() == 0


def test_undo_history_survives_a_change_of_tab(open_page, expect):
    page = open_page("odds", text="d6")
    replace_program(page, "d8")
    select_tab(page, "Relabel")
    select_tab(page, "Odds")
    get_editor(page).press("ControlOrMeta+z")
    expect(get_editor(page)).to_have_text("d6")


def test_markup_in_names_stays_text_in_the_page_and_its_exports(page, expect):
    names = ["<img src=x onerror=alert(1)>", "=1+1", "{b}{a|x} &amp; $&", "__proto__", "constructor"]
    replace_program(page, "\n".join(f'output d2 named "{name}"' for name in names))
    expect(page.locator(".legend .name")).to_have_text(names)
    page.locator(".chart").hover()
    expect(page.locator(".tooltip td:nth-child(2)")).to_have_text(names)
    expect(page.locator("main img")).to_have_count(0)

    assert download_file(page, "CSV").decode("utf-8-sig").splitlines()[:4] == [
        "output,outcome,probability",
        f"{names[0]},1,0.5",
        f"{names[0]},2,0.5",
        "'=1+1,1,0.5",
    ]
    assert set(names) <= set(list_svg_texts(page))
    assert download_file(page, "PNG").startswith(b"\x89PNG")

    page.get_by_label("Summary").check()
    expect(get_row(page, names[0])).to_contain_text("1.50")
    assert set(names) <= set(list_svg_texts(page))
    page.get_by_label("Normal").check()
    page.get_by_label("Transposed").check()
    expect(get_row(page, names[0])).to_contain_text("50.00%")
    assert set(names[1:]) <= set(list_svg_texts(page))  # the first may wrap
    assert page.evaluate("[...Object.keys(Object.prototype), ...Object.keys(Object)]") == []


def test_each_view_has_the_expected_cells(open_page, expect):
    page = open_page("odds", text='output d4 named "a" output 2 * d3 named "b"')

    def expect_cells(header, expected):
        expect(get_row(page, header).get_by_role("cell")).to_have_text(expected)

    expect_cells("3", ["25.00%", ""])
    page.get_by_label("At least").check()
    expect_cells("≥ 1", ["100.00%", "100.00%"])
    expect_cells("≥ 3", ["50.00%", "66.67%"])
    expect_cells("≥ 6", ["", "33.33%"])
    page.get_by_label("At most").check()
    page.get_by_label("Transposed").check()
    expect_cells("a", ["25.00%", "50.00%", "75.00%", "100.00%", "100.00%", "100.00%"])
    expect_cells("b", ["", "33.33%", "33.33%", "66.67%", "66.67%", "100.00%"])
    page.get_by_label("Summary").check()
    expect_cells("b", ["4.00", "1.63", "2", "6"])


def test_rare_outcomes_are_not_zero_and_large_ones_are_not_rounded(open_page, expect):
    page = open_page("odds", text="output 10d6 output 2^53 + d2")
    expect(get_row(page, "60").get_by_role("cell")).to_have_text(["<0.01%", ""])
    expect(get_row(page, "9007199254740993").get_by_role("cell")).to_have_text(["", "50.00%"])
    page.get_by_label("At least").check()
    expect(get_row(page, "≥ 11").get_by_role("cell")).to_have_text([">99.99%", "100.00%"])


def test_table_notation_is_detected_compared_and_rolled(page, expect):
    expect(page.get_by_text("Read as an AnyDice program")).to_be_visible()
    replace_program(page, "# the output of two\nd6 [output]\nd4/2")
    expect(page.get_by_text("Read as table notation")).to_be_visible()
    expect(page.get_by_role("rowheader")).to_have_text(["1/2", "1", "3/2", "2", "3", "4", "5", "6"])
    expect(page.locator(".contest")).to_contain_text("win 83.33% tie 8.33% lose 8.33%")
    click_button(page, "Roll")
    expect(page.get_by_label("Rolls").get_by_role("listitem")).to_have_count(2)
    replace_program(page, "5d10>7")
    expect(page.get_by_role("status")).to_contain_text("count(5d10>=7)")
    page.get_by_label("Dialect").select_option("Roll20")
    expect(page.locator(".legend .detail")).to_contain_text(["2.00"])
    expect(page.get_by_label("Notes")).to_contain_text("7 or more")


def test_notation_functions_and_modifiers_are_highlighted(open_page, expect):
    page = open_page("odds", text="sum(repeat(N,4d6-L)) + 3d6rol1 /* bonus */")
    expect(page.locator(".code-labelName")).to_have_text(["sum", "repeat"])
    expect(page.locator(".code-keyword")).to_have_text(["-L", "rol"])
    expect(page.locator(".code-variableName")).to_have_text("N")
    expect(page.locator(".code-comment")).to_have_text("/* bonus */")


def test_large_tables_render_few_cells(open_page, expect):
    page = open_page("odds", text="output d100000")
    table = page.get_by_role("group", name="Table")
    expect(get_row(page, "1")).to_contain_text("0.00100%")
    table.press("End")
    expect(get_row(page, "100000")).to_be_in_viewport()
    assert page.get_by_role("row").count() < 60
    replace_program(page, "loop N over {1..50} { output Nd20 }")
    expect(page.locator(".legend button")).to_have_count(50)
    assert page.locator("td").count() < 800
    table.evaluate("(table) => table.scrollTo(table.scrollWidth, 28 * 524)")
    expect(page.get_by_role("columnheader", name="output 50")).to_be_in_viewport(ratio=0.9)
    expect(get_row(page, "525").get_by_role("cell").last).to_have_text("0.98%")


def test_long_names_and_fractions_are_not_clipped_on_a_phone(open_page):
    name = "the greatsword with great weapon fighting, against a target that is prone"
    page = open_page("odds", text=f'output 30d6 named "{name}" output d4 named "{name}!"', exact=True)
    page.set_viewport_size(PHONE_VIEWPORT)
    for view in "Normal", "Summary":
        page.get_by_role("radio", name=view).check()
        wait_for_results(page)
        assert list_clipped_texts(page) == []


def test_a_slow_csv_export_shows_progress_and_its_error_ends_with_the_input(page, expect):
    wait_for_results(page)
    pending_routes = []
    page.route("**/answer", lambda route: pending_routes.append(route), times=1)
    click_button(page, "CSV")
    expect(page.get_by_text("Writing the CSV")).to_be_visible()
    pending_routes[0].fulfill(json={"error": {"message": "Too large."}})
    expect(page.locator(".error")).to_contain_text("Too large.")
    expect(page.get_by_role("button", name="PNG")).to_be_enabled()
    page.get_by_label("At least").check()
    expect(page.locator(".error")).to_have_count(0)


def test_a_connection_error_ends_when_the_server_is_back(page, expect):
    wait_for_results(page)
    page.route("**/answer", lambda route: route.abort(), times=1)
    replace_program(page, "d5")
    expect(page.locator(".error")).to_contain_text("The server does not")
    expect(get_row(page, "5")).to_contain_text("20.00%")
    expect(page.locator(".error")).to_have_count(0)
