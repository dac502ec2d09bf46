"""The static site, in a browser. Python takes seconds to start there, so each test covers several behaviours."""

from threading import Event

import pytest
from page_helpers import (
    EXPECTED_TEXT_BY_TAB,
    RUNAWAY_PROGRAM,
    TIMEOUT_MS,
    click_button,
    download_file,
    get_editor,
    get_row,
    replace_program,
    select_tab,
)


@pytest.fixture
def interceptors(static_host):
    yield static_host.interceptors
    static_host.interceptors.clear()


def test_every_tab_works_offline_after_one_visit(context, static_host, interceptors, expect):
    page = context.new_page()
    page.goto(static_host.url)
    page.wait_for_function("() => navigator.serviceWorker.controller")
    page.close()
    interceptors[""] = lambda: True

    page = context.new_page()
    page.goto(static_host.url)
    for tab, expected_text in EXPECTED_TEXT_BY_TAB.items():
        expect(select_tab(page, tab)).to_contain_text(expected_text)
    expect(page.locator(".katex")).to_be_visible()
    select_tab(page, "Odds")
    replace_program(page, "output d6\noutput [bonus]")
    expect(page.get_by_role("status")).to_contain_text("Line 2:")
    replace_program(page, RUNAWAY_PROGRAM)
    expect(page.get_by_role("status")).to_contain_text("Working")
    click_button(page, "Cancel")
    replace_program(page, "output d5")
    expect(get_row(page, "5")).to_contain_text("20.00%", timeout=40_000)  # less than the request's time limit
    assert b"output 1,5,0.2" in download_file(page, "CSV")


def test_failed_and_stalled_downloads_affect_only_what_needs_them(browser, static_host, interceptors, expect):
    download_released = Event()
    interceptors["pyodide.asm.wasm"] = lambda: True
    interceptors["numpy"] = lambda: download_released.wait(120)  # stalls, then fails
    page = browser.new_page()  # unchecked, because Pyodide logs the failures
    page.set_default_timeout(TIMEOUT_MS)
    page.goto(static_host.url)
    expect(get_editor(page)).to_contain_text("output 3d6")
    expect(get_row(page, "18")).to_contain_text("1.62%")  # without Python

    replace_program(page, "d5")
    expect(page.get_by_role("status")).to_contain_text("pyodide.asm.wasm failed")
    del interceptors["pyodide.asm.wasm"]
    click_button(page, "Try again")
    expect(get_row(page, "5")).to_contain_text("20.00%")

    select_tab(page, "Match")
    expect(page.get_by_role("status")).to_contain_text("Loading this tab's libraries")
    expect(select_tab(page, "Relabel")).to_contain_text(EXPECTED_TEXT_BY_TAB["Relabel"])
    results = select_tab(page, "Match")
    download_released.set()
    expect(page.get_by_role("status")).to_contain_text("failed")
    retry_button = page.get_by_role("button", name="Try again").element_handle()
    del interceptors["numpy"]
    retry_button.dispatch_event("click")  # an automatic retry may have removed it already
    expect(results).to_contain_text(EXPECTED_TEXT_BY_TAB["Match"])
