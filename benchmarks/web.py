"""Latency of the workbench. The page benchmarks need Playwright and Chromium.

python benchmarks/web.py tools              each tool through `dicewright serve`
python benchmarks/web.py page [URL]         from a keystroke or a slider step to the drawn chart
python benchmarks/web.py startup DIRECTORY  a built static site against bare Pyodide importing flint
"""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from threading import Thread
from time import perf_counter
from urllib.request import Request, urlopen

PYODIDE_DIRECTORY = Path(__file__).parents[1] / "web" / "node_modules" / "pyodide"
STARTUP_REPEAT_COUNT = 3

# Each ends in a number, so that retyping its last digit makes a new request of the same size.
PROGRAMS = {
    "a small program": "output 3d6 output [highest 3 of 4d6] + 1",
    "50 outputs": "loop N over {1..49} { output Nd20 } output 50d20 + 1",
    "100,000 outcomes": "output d100000 + 1",
    "500 outputs, 250,000 outcomes": "loop N over {1..499} { output d500 + N } output d500 + 1",
}
SLIDER_EXPRESSION = "count(Nd10>=7)"
# Resolves to the time from the next key to the frame after the result is drawn, and the longest frame meanwhile.
LATENCY_SCRIPT = """() => { window.latency = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    const results = document.querySelector(".results");
    let [frameStart, longestFrame, isRequested, isDrawn] = [timeStamp, 0, false, false];
    new MutationObserver(() => (isRequested = true)).observe(results, { attributeFilter: ["data-stale"] });
    requestAnimationFrame(function handleFrame() {
        const now = performance.now();
        [frameStart, longestFrame] = [now, Math.max(longestFrame, now - frameStart)];
        if (isDrawn) return resolve([now - timeStamp, longestFrame]);
        isDrawn = isRequested && results.dataset.stale === "false";
        requestAnimationFrame(handleFrame);
    });
}, { once: true, capture: true })) }"""
# A browser compiles a library as large as flint only in a worker.
BARE_PYODIDE_SCRIPT = """(wheelUrl) => new Promise((resolve, reject) => {
    const source = `
        import { loadPyodide } from "${location.href}pyodide.mjs";
        const download = fetch("${wheelUrl}").then((response) => response.arrayBuffer());
        const pyodide = await loadPyodide();
        const extractDir = pyodide.pyimport("site").getsitepackages().get(0);
        pyodide.unpackArchive(await download, "zip", { extractDir });
        pyodide.pyimport("flint");
        postMessage("imported");`;
    const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    Object.assign(new Worker(url, { type: "module" }), { onmessage: () => resolve(), onerror: reject });
})"""

# A tool, and a function from an offset to its fields. The offset keeps repeated requests out of any cache.
TOOL_CASES = [
    ("odds", lambda offset: {"text": f"output 3d6 + {offset}"}),
    ("odds", lambda offset: {"text": f"output [highest 50 of 100d20] + {offset}"}),
    ("odds", lambda offset: {"text": f"output 1000d20 + {offset}"}),
    ("odds", lambda offset: {"text": f"output 100d20 + {offset}", "exact": True}),
    ("odds", lambda offset: {"text": f"output d100000 + {offset}"}),
    ("odds", lambda offset: {"text": f"output d1000000 + {offset}"}),
    ("odds", lambda offset: {"text": f"4d6kh3 + {offset}", "language": "notation"}),
    ("odds", lambda offset: {"text": f"40d6!kh30 + {offset}", "language": "notation"}),
    ("make", lambda offset: {"target": f"d{33 + offset}", "dice": "d6"}),
    ("make", lambda offset: {"target": f"d{997 + offset}", "dice": "standard"}),
    ("range", lambda offset: {"low": f"{3 + offset}", "high": f"{18 + offset}", "dice": "standard"}),
    ("range", lambda offset: {"low": f"{30 + offset}", "high": f"{180 + offset}", "dice": "standard"}),
    ("match", lambda offset: {"target": f"4d6kh3 + {offset}"}),
    ("match", lambda offset: {"target": f"40d6kh30 + {offset}", "most": "30"}),
    ("relabel", lambda _: {"dice": "2d6"}),
    ("relabel", lambda _: {"dice": "2d60"}),
    (
        "formulas",
        lambda offset: {"name": "sum-at-least", "values": {"n": "3", "s": "6", "t": f"{10 + offset}"}},
    ),
    (
        "formulas",
        lambda offset: {"name": "sum-at-least", "values": {"n": "30", "s": "60", "t": f"{900 + offset}"}},
    ),
    ("formulas", lambda offset: {"name": "derive", "expression": f"4dNkh3 + {offset}"}),
    ("formulas", lambda offset: {"name": "derive", "expression": f"40dNkh30 + {offset}"}),
]


@contextmanager
def run_local_server():
    command = [sys.executable, "-m", "dicewright", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(word for word in server.stdout.readline().split() if "://" in word)
        finally:
            server.terminate()


class SilentFileHandler(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")  # bare Pyodide loads the site's flint wheel
        super().end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def run_file_server(directory):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SilentFileHandler, directory=directory)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@contextmanager
def open_page():
    """Yield a page in a new browser, with empty caches."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        yield page


def enter_program(page, text):
    page.get_by_role("textbox", name="Program").press("ControlOrMeta+a")
    page.keyboard.insert_text(text)
    page.wait_for_selector(".results[data-stale=false]")


def measure_key_latency(page, key, preparing_key=None):
    if preparing_key:
        page.keyboard.press(preparing_key)
    page.wait_for_timeout(300)
    page.evaluate(LATENCY_SCRIPT)
    page.keyboard.press(key)
    return page.evaluate("window.latency")


def print_latencies(name, measurements):
    latencies, longest_frames = zip(*measurements)
    print(f"{median(latencies):6.0f}  {max(latencies):7.0f}  {max(longest_frames):13.0f}  {name}")


def benchmark_page(url):
    with open_page() as page:
        start = perf_counter()
        page.goto(url)
        page.wait_for_selector(".chart")
        print(f"{perf_counter() - start:.1f} s to the first chart")
        print("median  slowest  longest frame (ms, of 10 keys)")
        enter_program(page, SLIDER_EXPRESSION)
        page.get_by_role("slider").focus()
        print_latencies(
            f"slider of {SLIDER_EXPRESSION}",
            [measure_key_latency(page, key) for key in 5 * ["ArrowRight"] + 5 * ["ArrowLeft"]],
        )
        for name, program in PROGRAMS.items():
            enter_program(page, program + "0")
            print_latencies(
                name, [measure_key_latency(page, digit, "Shift+ArrowLeft") for digit in "1234567890"]
            )


def measure_site_startup(site_url):
    """Return the seconds to the precomputed first chart, and to the first result that Python computes."""
    with open_page() as page:
        start = perf_counter()
        page.goto(site_url)
        page.wait_for_selector(".chart")
        chart_seconds = perf_counter() - start
        enter_program(page, "output 2d7")
        return chart_seconds, perf_counter() - start


def measure_bare_startup(pyodide_url, wheel_url):
    with open_page() as page:
        start = perf_counter()
        page.goto(pyodide_url)
        page.evaluate(BARE_PYODIDE_SCRIPT, wheel_url)
        return perf_counter() - start


def benchmark_startup(site_directory):
    wheel_name = next(site_directory.glob("python_flint-*.whl")).name
    with run_file_server(site_directory) as site_url, run_file_server(PYODIDE_DIRECTORY) as pyodide_url:
        measurements = [
            (*measure_site_startup(site_url), measure_bare_startup(pyodide_url, site_url + wheel_name))
            for _ in range(STARTUP_REPEAT_COUNT)
        ]
    chart_seconds, result_seconds, bare_seconds = map(median, zip(*measurements))
    print(f"median of {STARTUP_REPEAT_COUNT} first visits")
    print(f"{bare_seconds:5.1f} s  bare Pyodide importing flint")
    print(f"{chart_seconds:5.1f} s  first chart")
    print(f"{result_seconds:5.1f} s  first computed result, {result_seconds / bare_seconds:.2f} times bare")


def measure_request(url, fields, is_refused=False):
    """Return the seconds that the request takes and the size of its response in bytes."""
    request = Request(url + "answer", json.dumps(fields).encode(), {"Content-Type": "application/json"})
    start = perf_counter()
    with urlopen(request) as response:
        body = response.read()
    seconds = perf_counter() - start
    if bool(error := json.loads(body).get("error")) != is_refused:
        sys.exit(f"{fields}: {error['message'] if error else 'expected an error'}")
    return seconds, len(body)


def benchmark_tools(url):
    print("median ms of 3, after one warm-up; size of the JSON")
    for tool, create_fields in TOOL_CASES:
        times, sizes = zip(
            *(measure_request(url, {"tool": tool, **create_fields(offset)}) for offset in (3, 2, 1, 0))
        )
        print(
            f"{1000 * median(times[1:]):7.1f}  {sizes[-1] / 1000:7.1f} kB  {tool} {json.dumps(create_fields(0))}"
        )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["page" | "tools" as name]:
            with run_local_server() as local_url:
                (benchmark_page if name == "page" else benchmark_tools)(local_url)
        case ["page", url]:
            benchmark_page(url)
        case ["startup", directory]:
            benchmark_startup(Path(directory))
        case _:
            sys.exit(__doc__)
