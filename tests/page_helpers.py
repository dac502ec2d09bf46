"""Helpers for the browser tests in tests/web."""

import base64
import json
import os
import zlib
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

WEB_DIRECTORY = Path(__file__).parents[1] / "web"
# Python takes long to start in a browser on a busy machine.
TIMEOUT_MS = int(os.environ.get("BROWSER_TIMEOUT_MS", "60000"))
PHONE_VIEWPORT = {"width": 360, "height": 700}
RUNAWAY_PROGRAM = "loop A over {1..999999} { loop B over {1..999999} { X: A * B } }"
# A text in the results of each tab's initial example.
EXPECTED_TEXT_BY_TAB = {
    "Odds": "12.24",
    "Make a die": "Next, roll the white d6.",
    "Random table": "goblins",
    "Range": "11d10-10",
    "Match": "Recommended",
    "Relabel": "1 3 4 5 6 8",
    "Formulas": "7/27",
}


@contextmanager
def open_checked_context(browser):
    """Yield a browser context in which no script may fail and nothing may be requested from another host."""
    problems = []

    def record_console_error(message):
        is_network_error = "Failed to load resource: net::" in message.text  # some tests cause these
        if message.type == "error" and not is_network_error:
            problems.append(message.text)

    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        context.set_default_timeout(TIMEOUT_MS)
        context.on("weberror", lambda failure: problems.append(failure.error))
        context.on("console", record_console_error)
        context.on("request", lambda request: "//127.0.0.1:" in request.url or problems.append(request.url))
        yield context
    assert problems == []


def create_fragment(state, version=1):
    encoded = base64.urlsafe_b64encode(zlib.compress(json.dumps(state).encode()))
    return f"#v{version}.{encoded.decode().rstrip('=')}"


def decode_link(link):
    encoded = link.partition("#")[2].partition(".")[2]
    return json.loads(zlib.decompress(base64.urlsafe_b64decode(encoded + "==")))


def get_editor(page):
    return page.get_by_role("textbox", name="Program or table notation")


def replace_program(page, text):
    get_editor(page).press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def get_row(page, header):
    return page.get_by_role("row").filter(has=page.get_by_role("rowheader", name=header, exact=True))


def click_button(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def select_tab(page, title):
    """Select a tab and return its results pane."""
    page.get_by_role("tab", name=title).click()
    return page.get_by_label("Results", exact=True)


def wait_for_results(page):
    page.locator(".results[data-stale=false]").wait_for()


def copy_with_button(page, name, scope=None):
    """Click the button `name` and return the text that it copied."""
    click_button(scope or page, name)
    (scope or page).get_by_role("button", name="Copied").wait_for()
    return page.evaluate("navigator.clipboard.readText()")


def download_file(page, button_name):
    with page.expect_download() as download:
        click_button(page, button_name)
    return Path(download.value.path()).read_bytes()


def list_svg_texts(page):
    return [text.strip() for text in ElementTree.fromstring(download_file(page, "SVG")).itertext()]


def list_clipped_texts(page):
    """Return the text of each element whose content is cut off with no way to scroll to it."""
    return page.locator("main *").evaluate_all("""(elements) => elements
        .filter((element) => getComputedStyle(element).overflowX === "hidden" && element.clientWidth > 1)
        .filter((element) => element.scrollWidth > element.clientWidth + 1 && !element.closest(".chart, .katex"))
        .map((element) => element.textContent)""")
