"""Fixtures for the server, the static site and a browser. A test is skipped if a program it needs is missing."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

import psutil
import pytest
from page_helpers import TIMEOUT_MS, WEB_DIRECTORY, create_fragment, open_checked_context

SERVER_SCRIPT = """
import pathlib, sys
from dicewright.cli.main import main
from dicewright.web import server
server.PAGE = pathlib.Path(sys.argv[1])
sys.exit(main(["serve", "--port", "0", "--no-browser"]))
"""
SITE_SUBDIRECTORY = "dice"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under pytest-xdist, one process runs all of these tests, so that the page is built only once."""
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.xdist_group("web"))


def require_dependency(dependency, name):
    if not dependency:
        pytest.skip(f"needs {name}")
    return dependency


@contextmanager
def run_server(page_directory):
    """Run `dicewright serve` with the page in `page_directory`, and yield its URL and its process."""
    command = [sys.executable, "-c", SERVER_SCRIPT, page_directory]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(word for word in process.stdout.readline().split() if "://" in word), process
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def bare_server(tmp_path_factory):
    """A server with an empty page, which needs no Node.js."""
    page_directory = tmp_path_factory.mktemp("bare")
    (page_directory / "index.html").write_text("<!doctype html>")
    with run_server(page_directory) as server:
        yield server


@pytest.fixture(scope="session")
def node():
    require_dependency(shutil.which("npm"), "npm")
    return require_dependency(shutil.which("node"), "Node.js")


@pytest.fixture(scope="session")
def local_url(node, tmp_path_factory):
    page_directory = tmp_path_factory.mktemp("page")
    subprocess.run([shutil.which("npm"), "install", "--no-save"], cwd=WEB_DIRECTORY, check=True)
    subprocess.run([node, WEB_DIRECTORY / "build.js", page_directory], check=True)
    with run_server(page_directory) as (url, _):
        yield url


class InterceptingFileHandler(SimpleHTTPRequestHandler):
    """Serves files, after calling each of `server.interceptors` whose key is part of the path.

    An interceptor may block. If it returns true, the request fails.
    """

    def do_GET(self):
        if any(intercept() for key, intercept in list(self.server.interceptors.items()) if key in self.path):
            self.close_connection = True
        else:
            super().do_GET()

    def end_headers(self):
        self.send_header("Cache-Control", "no-store")  # so that only the service worker can serve offline
        super().end_headers()


@pytest.fixture(scope="session")
def static_host(node, tmp_path_factory):
    """A plain file server with the site in a subdirectory, as on most hosts."""
    root = tmp_path_factory.mktemp("host")
    subprocess.run([sys.executable, WEB_DIRECTORY / "build_site.py", root / SITE_SUBDIRECTORY], check=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(InterceptingFileHandler, directory=root)) as server:
        server.interceptors = {}
        server.url = f"http://127.0.0.1:{server.server_port}/{SITE_SUBDIRECTORY}/"
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def firefox():
    return require_dependency(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")


@pytest.fixture(scope="module")
def browser():
    require_dependency(find_spec("playwright"), "Playwright")
    chromium = require_dependency(shutil.which(os.environ.get("CHROMIUM", "chromium")), "Chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def context(browser):
    with open_checked_context(browser) as context:
        yield context


@pytest.fixture
def open_page(context, local_url):
    """A function that opens a window on the local server, showing `tab` with `fields` or else its example."""

    def open_window(tab=None, **fields):
        page = context.new_page()
        state = {"tab": tab, tab: fields} if fields else {"tab": tab}
        page.goto(local_url + (create_fragment(state) if tab else ""))
        return page

    return open_window


@pytest.fixture
def page(open_page):
    return open_page()
