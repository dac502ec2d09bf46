"""Links and drafts. Users keep them, so the literals here must open completely in every release."""

import json

import pytest
from page_helpers import (
    click_button,
    copy_with_button,
    decode_link,
    download_file,
    get_editor,
    get_row,
    select_tab,
    wait_for_results,
)

VERSION_1_LINK = (
    "#v1.eJxVUktywjAMvUrGazoTQigtix6BRbssXQhbIR7sOOMP0DLcvZacQtkk0ZP0PppcRISdWFfCKRXEbHqvq4uIeI7UWKp5_baq"
    "Pk_bVNed9B2aapvUy0LmZ7drvmhLaTAoed47Y5qawKPGEyEQnwxCiIRFD0MYXUCVO9EnzBiegVenUvbgqezABLxmwMIBiyXwe2QR"
    "NW-KrMRSsqDF2DsiFl1mdJ6w8kWRRDtbECJdGphkThXZ5e5CkFa2ty9ixrH5JQ31et_zTP2g2s7UMwEHxPHu3yIMTL-iXmA_rShB"
    "ouyZHLQlWCZ_RD7LLZlLcUyxUm01fTVFo1Q00Yh_Iq93jceL8JJ1IZZspIHehlvuABbfp7CT8Qi6nAKG73IMNLBDw47_iBvV0noe"
    "-dA_GKZtmu6ct8lA-XuGTM8-0OsSEc-jxxC0GwrN5tCzkSOYhGVpw51aXK_XX99_vfM"
)
VERSION_1_DRAFT = """{"version":1,"saved":1798761600000,"state":{
"tab":"odds",
"odds":{"text":"5d10>7 [würfel 🎲]","dialect":"roll20","view":"at-least",
"transposed":true,"exact":true,"chart":false},
"make":{"target":"d12","dice":"d10","method":"factor","factors":"4,3","count":"1","rolls":"3"},
"range":{"low":"5","high":"30","dice":"d4,d6","keep":true,"mean":"17","sd":"4"},
"match":{"aim":"curve","target":"output d4 output 2d6","output":"2","mean":"9","sd":"2",
"dice":"d6","most":"3","terms":"1","sameRange":true,"tails":"any"},
"relabel":{"dice":"2d4","anySizes":true},
"formulas":{"name":"derive","expression":"2dNkh1","values":{"N":"20"}}}}"""
VERSION_2_LINK = (
    "#v2.eJwtjs0OgjAQhF-FNPFkIYDxJxzhrkcP4qHSFYmlJcsSTQjvbrd42ux8s7MzC1IPUUTCaT0K-Z9FNAuCLzHI9WFbxhWzQaHq"
    "gQBXR8U4E4snqGwLq1qymiZJHsD4gYFjbl6_806KupG6hl2KYgNqpOLI6aSwhfByn27Csa9mIISCJezCA3H2FeQVuvZFtXXYyKy2"
    "YJ5yxxnojGGTPvH2BhguqAG9RDiBlxpnpt6GoEz6issP1UlKpg"
)
DRAFT_KEY = "dicewright.draft.1-2"
# The non-empty inputs of each tab, in order: their text, or the label of a checked box.
EXPECTED_INPUTS_BY_TAB = {
    "Odds": ["roll20", "At least", "Transposed", "Fractions"],
    "Make a die": ["d12", "d10", "Factor", "1", "4,3", "3"],
    "Range": ["5", "30", "d4,d6", "Also keep highest and keep lowest", "17", "4"],
    "Match": [
        "A roll or table",
        "output d4 output 2d6",
        "2",
        "d6",
        "3",
        "any",
        "One term",
        "Same lowest and highest outcome",
    ],
    "Relabel": ["2d4", "Also dice of other sizes"],
    "Formulas": ["derive", "2dNkh1", "20"],
}
READ_INPUT_VALUES_SCRIPT = """(inputs) => inputs.flatMap((input) =>
    /radio|checkbox/.test(input.type) ? (input.checked && input.labels[0].innerText) || [] : input.value || [])"""


def write_storage(page, text, key=DRAFT_KEY):
    page.evaluate("([key, text]) => localStorage.setItem(key, text)", [key, text])


def read_storage(page):
    return page.evaluate("({...localStorage})")


def start_visit(page, url):
    """Load `url` with no history entry to continue, and return the editor."""
    page.goto("about:blank")
    page.goto(url)
    return get_editor(page)


def open_draft(page, title):
    click_button(page, "Drafts")
    page.get_by_role("button", name=title).click()


@pytest.mark.parametrize("kind", ["link", "draft"])
def test_version_1_opens_completely(page, local_url, expect, kind):
    if kind == "draft":
        write_storage(page, VERSION_1_DRAFT)
    editor = start_visit(page, local_url + (VERSION_1_LINK if kind == "link" else ""))
    expect(editor).to_have_text("5d10>7 [würfel 🎲]")
    for tab, expected_values in EXPECTED_INPUTS_BY_TAB.items():
        select_tab(page, tab)
        wait_for_results(page)
        inputs = page.locator("main :is(input, textarea, select)")
        assert inputs.evaluate_all(READ_INPUT_VALUES_SCRIPT) == expected_values
    page.reload()  # the address bar holds one tab, and a reload must restore all
    select_tab(page, "Match")
    page.get_by_label("A bell curve").check()
    expect(page.get_by_label("Mean")).to_have_value("9")
    expect(page.get_by_label("Deviation")).to_have_value("2")


def test_version_2_opens_completely(page, local_url):
    start_visit(page, local_url + VERSION_2_LINK)
    for tab, expected_values in (
        ("Odds", ["0..2", "Range", "1", "1", "50%", "at-least", "7"]),
        ("Random table", ["Name,Weight\norc,1\nelf,3", "1,2", "d8", "Keep this order"]),
    ):
        select_tab(page, tab)
        wait_for_results(page)
        inputs = page.locator("main :is(input, textarea, select)")
        assert inputs.evaluate_all(READ_INPUT_VALUES_SCRIPT) == expected_values


def test_a_link_holds_only_the_current_tab_with_its_hidden_curves(page, browser, expect):
    select_tab(page, "Make a die")
    page.get_by_label("I need").fill("secret:1, plan:2")
    select_tab(page, "Odds")
    get_editor(page).fill("2d20kh1 [Vorteil ü 🎲]\nd20")
    page.get_by_label("At least").check()
    page.get_by_label("Fractions").check()
    page.locator(".legend").get_by_role("button", name="Vorteil").click()
    link = copy_with_button(page, "Copy link")
    assert list(decode_link(link)) == ["tab", "odds"]
    expect(page).to_have_url(link)
    click_button(page, "Drafts")
    link_to_all_tabs = copy_with_button(page, "Link to all tabs", page.get_by_role("complementary"))
    assert decode_link(link_to_all_tabs)["make"]["target"] == "secret:1, plan:2"
    with browser.new_page() as other_page:
        other_page.goto(link)
        expect(get_row(other_page, "≥ 20")).to_contain_text("9.75%39/400")
        expect(other_page.locator(".legend [aria-pressed=false]")).to_contain_text("Vorteil ü 🎲")


def test_the_draft_survives_a_reload_and_a_later_visit(page, local_url, expect):
    get_editor(page).fill("output d7")
    page.keyboard.type("7")
    page.reload()
    expect(get_editor(page)).to_have_text("output d77")
    expect(start_visit(page, local_url)).to_have_text("output d77")
    storage_before = read_storage(page)
    assert len(storage_before) == 1
    get_editor(page).fill("output d8")
    assert storage_before.items() < read_storage(page).items()


@pytest.mark.parametrize("source", ["visited link", "pasted link", "example", "new draft"])
def test_editing_something_else_keeps_the_draft(page, local_url, expect, source):
    get_editor(page).fill("output d77")
    storage_before = read_storage(page)
    if source == "example":
        click_button(page, "Examples")
        page.get_by_text("Fate dice").click()
    elif source == "new draft":
        open_draft(page, "New draft")
        click_button(page, "Close")
    elif source == "pasted link":
        page.goto(local_url + VERSION_1_LINK)
    else:
        start_visit(page, local_url + VERSION_1_LINK)
    expect(page.get_by_text("Read as table notation")).to_be_visible()
    assert read_storage(page) == storage_before
    get_editor(page).fill("d88")
    assert storage_before.items() < read_storage(page).items()
    open_draft(page, "output d77")
    expect(get_editor(page)).to_have_text("output d77")


def test_two_windows_on_one_draft_both_keep_their_text(page, open_page, expect):
    get_editor(page).fill("output d11")
    other_page = open_page()
    open_draft(other_page, "output d11")
    get_editor(other_page).fill("output d22")
    expect(other_page.locator(".draft strong")).to_contain_text(["output d11"])
    expect(other_page.locator(".draft")).to_have_count(2)
    for window, expected_text in (page, "output d11"), (other_page, "output d22"):
        window.reload()
        expect(get_editor(window)).to_have_text(expected_text)


def test_a_draft_that_changed_without_a_storage_event_is_not_overwritten(page):
    get_editor(page).fill("output d1")
    [key] = read_storage(page)
    write_storage(page, VERSION_1_DRAFT, key)
    get_editor(page).fill("output d33")
    assert read_storage(page)[key] == VERSION_1_DRAFT
    assert "output d33" in "".join(read_storage(page).values())


def test_a_deleted_draft_stays_deleted_in_every_window(page, open_page, expect):
    get_editor(page).fill("output d11")
    other_page = open_page()
    open_draft(other_page, "output d11")
    other_page.on("dialog", lambda dialog: dialog.accept())
    other_page.get_by_role("button", name="Delete draft").press("Enter")
    page.wait_for_function("() => localStorage.length === 0")
    assert other_page.evaluate("Boolean(document.activeElement.closest('aside'))")
    for window in page, other_page:
        select_tab(window, "Relabel")
        assert read_storage(window) == {}
    expect(page.get_by_role("alert")).to_contain_text("deleted in another window")


def test_a_draft_keeps_its_title_and_can_be_named_exported_and_imported(page, expect, tmp_path):
    get_editor(page).fill("output d77")
    select_tab(page, "Relabel")
    page.get_by_role("textbox", name="Dice").fill("2d8")
    click_button(page, "Drafts")
    titles = page.locator(".draft strong")
    expect(titles).to_have_text(["output d77"])
    click_button(page, "Rename draft")
    page.keyboard.type("Boss <b>fight\n")
    page.get_by_role("textbox", name="Dice").fill("2d10")
    expect(titles).to_have_text(["Boss <b>fight"])
    exported = download_file(page, "Export all")

    def import_file(content):
        (tmp_path / "drafts.json").write_bytes(content)
        page.locator("input[type=file]").set_input_files(tmp_path / "drafts.json")

    import_file(exported)
    expect(page.get_by_text("Skipped 1 draft")).to_be_visible()
    page.evaluate("localStorage.clear()")
    for content in exported[:-9], json.dumps(json.loads(exported) | {"version": 99}).encode():
        import_file(content)
        expect(page.locator("aside .error")).to_contain_text("could not be imported")
        assert read_storage(page) == {}
    import_file(b"\xef\xbb\xbf" + exported.replace(b"\n", b"\r\n"))
    page.get_by_role("button", name="Boss <b>fight").click()
    expect(page.get_by_role("textbox", name="Dice")).to_have_value("2d10")
    select_tab(page, "Odds")
    expect(get_editor(page)).to_have_text("output d77")


@pytest.mark.parametrize(
    "text", [VERSION_1_DRAFT.replace('"version":1', '"version":99'), "{damaged"], ids=["later", "damaged"]
)
def test_an_unreadable_draft_is_preserved(page, local_url, expect, text):
    write_storage(page, text)
    start_visit(page, local_url).fill("output d5")
    click_button(page, "Drafts")
    expect(page.get_by_role("button", name="Saved by another release")).to_be_disabled()
    assert read_storage(page)[DRAFT_KEY] == text
    assert len(read_storage(page)) == 2


def test_an_unreadable_link_is_reported_until_the_next_edit(page, local_url, expect):
    write_storage(page, VERSION_1_DRAFT)
    corrupted_link = VERSION_1_LINK[:150] + VERSION_1_LINK[150:152][::-1] + VERSION_1_LINK[152:]
    for link, expected_message in (
        (VERSION_1_LINK.replace("v1", "v99", 1), "later release"),
        (VERSION_1_LINK[:-9], "damaged"),
        (corrupted_link, "damaged"),
    ):
        start_visit(page, local_url + link)
        expect(page.get_by_role("alert")).to_contain_text(expected_message)
        assert page.url == local_url + link
        assert read_storage(page) == {DRAFT_KEY: VERSION_1_DRAFT}
    get_editor(page).fill("d6")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_full_storage_is_reported_and_the_link_keeps_the_work(page, expect):
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new DOMException('full') } }")
    get_editor(page).fill("output d77")
    expect(page.get_by_role("alert")).to_contain_text("no draft is saved")
    page.wait_for_url("**/#v*")
    expect(start_visit(page, page.url)).to_have_text("output d77")
