"""Processes that run the handler, so that any request can be stopped and none can stall the server."""

import multiprocessing
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Lock, Semaphore
from time import monotonic

import psutil

from .. import limits
from ..core.errors import LimitError
from .handler import create_timeout_error, format_error_reply, get_request_time_limit, handle, warm_up

_POLL_INTERVAL_SECONDS = 0.02  # for the server's checks on a worker, and the worker's for cancellation
_GRACE_PERIOD_SECONDS = 1.0  # for a worker to stop by itself, which avoids a restart
_CANCEL_MESSAGE = None  # a request is bytes, so no body can be mistaken for this


class _RequestCancelled(BaseException):
    """The client has disconnected. A BaseException, so that `handle` does not catch it."""


def _run_worker(pipe: Connection) -> None:
    """Reply to each request from `pipe` until the server closes it."""
    next_poll_time = 0.0

    def check_cancellation(_elapsed_seconds: float, _activity: str) -> None:
        nonlocal next_poll_time
        if monotonic() > next_poll_time:
            next_poll_time = monotonic() + _POLL_INTERVAL_SECONDS
            if pipe.poll():
                raise _RequestCancelled

    with suppress(EOFError, OSError, KeyboardInterrupt):
        warm_up()
        while True:
            request = pipe.recv()
            if request is not _CANCEL_MESSAGE:
                try:
                    reply = handle(request, check_cancellation)
                except _RequestCancelled:
                    reply = ""
                pipe.send_bytes(reply.encode())


class _Worker:
    def __init__(self) -> None:
        # Spawning is the only start method on every platform, and is safe in a threaded process.
        context = multiprocessing.get_context("spawn")
        self.pipe, child_pipe = context.Pipe()
        self.process = context.Process(target=_run_worker, args=(child_pipe,), daemon=True)
        self.process.start()
        child_pipe.close()

    def run_request(self, request: bytes, is_connected: Callable[[], bool], max_memory_bytes: int) -> bytes:
        """Return the reply to `request`. After a LimitError the worker must be terminated."""
        time_limit = get_request_time_limit(request)
        deadline = monotonic() + time_limit + _GRACE_PERIOD_SECONDS
        is_cancelled = False
        try:
            self.pipe.send(request)
            while not self.pipe.poll(_POLL_INTERVAL_SECONDS):
                if not is_cancelled and not is_connected():
                    self.pipe.send(_CANCEL_MESSAGE)
                    is_cancelled, deadline = True, monotonic() + _GRACE_PERIOD_SECONDS
                if monotonic() > deadline:
                    raise create_timeout_error(time_limit)
                if self.get_memory_bytes() > max_memory_bytes:
                    raise LimitError(
                        f"This needs more than the limit of {max_memory_bytes >> 20:,} MB of memory."
                    )
            return self.pipe.recv_bytes()
        except EOFError, OSError:
            raise LimitError(
                "The calculation stopped unexpectedly, most likely for lack of memory."
            ) from None

    def get_memory_bytes(self) -> int:
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self.process.pid).memory_info().rss
        return 0

    def terminate_process(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class WorkerPool:
    """Up to MAX_WORKER_COUNT busy workers, and a spare one that is started in advance."""

    def __init__(self, max_memory_bytes: int = limits.MAX_WORKER_MEMORY_BYTES) -> None:
        self._max_memory_bytes = max_memory_bytes
        self._idle_workers = [_Worker()]
        self._lock = Lock()
        self._concurrency_limit = Semaphore(limits.MAX_WORKER_COUNT)

    def run_request(self, request: bytes, is_connected: Callable[[], bool] = lambda: True) -> bytes:
        """Return the handler's reply to `request`, which is cancelled once `is_connected()` is false."""
        with self._concurrency_limit:
            worker = self._acquire_worker()
            try:
                reply = worker.run_request(request, is_connected, self._max_memory_bytes)
            except LimitError as error:
                worker.terminate_process()
                return format_error_reply(error).encode()
            if worker.get_memory_bytes() > self._max_memory_bytes // 2:
                worker.terminate_process()  # retained memory would count against the next request
            else:
                with self._lock:
                    self._idle_workers.append(worker)
            return reply

    def _acquire_worker(self) -> _Worker:
        """Return the most recently used idle worker, since it has cached the last outputs."""
        with self._lock:
            self._idle_workers = [worker for worker in self._idle_workers if worker.process.is_alive()]
            while len(self._idle_workers) < 2:
                self._idle_workers.insert(0, _Worker())
            return self._idle_workers.pop()

    def close(self) -> None:
        with self._lock:
            while self._idle_workers:
                self._idle_workers.pop().terminate_process()
