"""Open the workbench in a browser: every command on one page, with charts.

It is served to this computer only, and needs no network. Press Ctrl+C to stop it.

examples:
  dicewright serve
  dicewright serve --port 9000 --no-browser
"""

import argparse
import webbrowser
from contextlib import suppress
from threading import Thread

from ...web.server import serve
from ..input_output import print_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--port",
        type=int,
        default=4620,
        metavar="N",
        help="the port, or 0 for any; the browser keeps drafts apart by port (default: %(default)s)",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run_command(args: argparse.Namespace) -> None:
    def announce_url(url: str) -> None:
        print_text(f"The workbench is at {url} (Ctrl+C stops it)")
        if not args.no_browser:
            # With some browsers this call blocks until the window closes.
            Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    with suppress(KeyboardInterrupt):
        serve(args.port, announce_url)
