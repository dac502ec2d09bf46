"""The local server: the page's files, and the handler behind POST /answer."""

import asyncio
import mimetypes
import os
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from .. import limits
from ..core.errors import DiceError, LimitError
from .handler import format_error_reply
from .worker_pool import WorkerPool

PAGE = Path(__file__).parent / "page"
_HOST = "127.0.0.1"
_JSON_MEDIA_TYPE = "application/json"


def serve(port: int, on_listening: Callable[[str], None]) -> None:
    """Serve until interrupted. `on_listening` receives the URL. A `port` of 0 selects any free port."""
    if not (PAGE / "index.html").exists():
        raise DiceError(
            "This copy of dicewright was installed without its page, which takes Node.js to build.",
            "Install Node.js 26 or later, with npm, and then install dicewright again with `--force-reinstall`.",
        )
    if not 0 <= port <= 65535:
        raise DiceError(f"--port must be from 0 to 65535, not {port}.")
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        raise DiceError(
            f"Port {port} cannot be used: {os.strerror(error.errno or 0)}.",
            f"If the workbench is running already, open http://{_HOST}:{port}/. If not, choose another --port.",
        ) from None
    # Windows may have scripts registered as plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    with listener:
        # Without this, a short response waits 40 ms for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(
            uvicorn.Config(_create_application(lambda: server.should_exit), log_level="warning")
        )
        on_listening(f"http://{_HOST}:{listener.getsockname()[1]}/")
        server.run([listener])


def _create_application(is_shutting_down: Callable[[], bool]) -> Starlette:
    worker_pool = WorkerPool()

    @asynccontextmanager
    async def manage_lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        worker_pool.close()

    async def handle_post(request: Request) -> Response:
        own_origin = f"http://{request.headers['host']}"
        if request.headers.get("origin", own_origin) != own_origin:
            return _create_error_response(403, DiceError("Only the workbench's own page may send requests."))
        if request.headers.get("content-type", "").partition(";")[0] != _JSON_MEDIA_TYPE:
            return _create_error_response(415, DiceError(f"The request must be {_JSON_MEDIA_TYPE}."))
        try:
            body = await _read_body(request)
        except LimitError as error:
            return _create_error_response(413, error)
        except ClientDisconnect:
            return Response(status_code=400)
        # The page cancels by closing the connection, which is the only message that can follow the body.
        disconnect = asyncio.ensure_future(request.receive())
        try:
            content = await run_in_threadpool(
                worker_pool.run_request, body, lambda: not (disconnect.done() or is_shutting_down())
            )
        finally:
            disconnect.cancel()
        return Response(content, media_type=_JSON_MEDIA_TYPE)

    return Starlette(
        routes=[
            Route("/", _serve_index),
            Route("/answer", handle_post, methods=["POST"]),
            Mount("/", StaticFiles(directory=PAGE)),
        ],
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=[_HOST, "localhost"])],
        lifespan=manage_lifespan,
    )


async def _serve_index(_: Request) -> Response:
    # The other files are named by their content, so only this one can go stale.
    headers = {"Cache-Control": "no-cache", "Content-Security-Policy": "frame-ancestors 'none'"}
    return FileResponse(PAGE / "index.html", headers=headers)


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.MAX_REQUEST_BYTES:
            raise LimitError(f"The request is larger than the limit of {limits.MAX_REQUEST_BYTES >> 20} MB.")
    return bytes(body)


def _create_error_response(status_code: int, error: DiceError) -> Response:
    return Response(format_error_reply(error), status_code, media_type=_JSON_MEDIA_TYPE)
