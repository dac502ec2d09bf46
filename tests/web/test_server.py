import json
import time
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from dicewright import limits
from dicewright.web import server
from dicewright.web.worker_pool import WorkerPool

LONG_RUNNING_PROGRAM = "loop A over {1..999999} { loop B over {1..999999} { X: A * B } }"


def encode_request(text, **fields):
    return json.dumps({"tool": "odds", "text": text, **fields}).encode()


@pytest.fixture
def send_request(bare_server):
    connections = []

    def send_request(content=None, path="/answer", **headers):
        connections.append(connection := HTTPConnection(urlsplit(bare_server[0]).netloc, timeout=60))
        headers = {"Content-Type": "application/json", **{k.replace("_", "-"): v for k, v in headers.items()}}
        connection.request("POST" if content else "GET", path, content, headers)
        return connection

    yield send_request
    for connection in connections:
        connection.close()


@pytest.fixture
def worker_pool():
    pool = WorkerPool(max_memory_bytes=200 << 20)
    yield pool
    pool.close()


def get_mean(reply):
    return json.loads(reply)["answer"]["outputs"][0]["mean"]


def test_same_origin_request_succeeds(send_request, bare_server):
    assert send_request(path="/").getresponse().read() == b"<!doctype html>"
    assert (
        get_mean(
            send_request(encode_request("output 2d6"), Origin=bare_server[0].rstrip("/")).getresponse().read()
        )
        == 7
    )


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "example.com"}, 400),
        ({"Host": "localhost.example.com"}, 400),
        ({"Origin": "http://example.com"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Content_Type": "text/plain"}, 415),
    ],
)
def test_foreign_origin_or_content_type_is_rejected(send_request, headers, status):
    assert send_request(encode_request("output d6"), **headers).getresponse().status == status


def test_index_is_rejected_for_foreign_host(send_request):
    assert send_request(path="/", Host="example.com").getresponse().status == 400


@pytest.mark.parametrize("wrap", [bytes, lambda content: iter([content])], ids=["sized", "chunked"])
def test_an_oversized_body_is_refused(send_request, wrap):
    response = send_request(wrap(b" " * (limits.MAX_REQUEST_BYTES + 1))).getresponse()
    assert response.status == 413
    assert "8 MB" in json.load(response)["error"]["message"]


def test_slow_request_does_not_block_the_next(send_request):
    slow_request = send_request(encode_request(LONG_RUNNING_PROGRAM, seconds="600"))
    assert get_mean(send_request(encode_request("output d3")).getresponse().read()) == 2
    slow_request.close()


def test_disconnect_frees_the_worker(send_request):
    slow_requests = [
        send_request(encode_request(LONG_RUNNING_PROGRAM, seconds="600"))
        for _ in range(limits.MAX_WORKER_COUNT)
    ]
    time.sleep(0.3)
    for slow_request in slow_requests:
        slow_request.close()
    assert get_mean(send_request(encode_request("output d3")).getresponse().read()) == 2


def test_a_worker_that_takes_too_much_memory_is_replaced(worker_pool):
    error = json.loads(worker_pool.run_request(encode_request("output d3000000")))["error"]
    assert error["message"] == "This needs more than the limit of 200 MB of memory."
    assert get_mean(worker_pool.run_request(encode_request("output d3"))) == 2


def test_a_worker_that_dies_is_replaced(worker_pool):
    [worker] = worker_pool._idle_workers
    reply = worker_pool.run_request(
        encode_request(LONG_RUNNING_PROGRAM), lambda: worker.process.kill() or True
    )
    assert "stopped unexpectedly" in json.loads(reply)["error"]["message"]
    assert get_mean(worker_pool.run_request(encode_request("output d3"))) == 2


def test_a_worker_that_ignores_its_time_limit_is_replaced(worker_pool):
    psutil.Process(worker_pool._idle_workers[0].process.pid).suspend()
    assert json.loads(worker_pool.run_request(encode_request("output d6", seconds="0.1")))["error"]["slow"]
    assert get_mean(worker_pool.run_request(encode_request("output d3"))) == 2


def test_missing_page_error_names_the_dependency(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(server, "PAGE", tmp_path)
    status, _, stderr = cli("serve")
    assert status == 2
    assert "Install Node.js" in stderr


def test_unavailable_port_error_names_the_port(cli, monkeypatch, tmp_path, bare_server):
    (tmp_path / "index.html").touch()
    monkeypatch.setattr(server, "PAGE", tmp_path)
    for port in urlsplit(bare_server[0]).port, 70000:
        status, _, stderr = cli("serve", "--port", port, "--no-browser")
        assert status == 2
        assert str(port) in stderr


@pytest.mark.parametrize("content", [b"\0", b"\0\0", b'{"tool": "odds"}\0'])
def test_body_with_nul_byte_gets_a_reply(send_request, content):
    assert json.load(send_request(content).getresponse())["error"]["message"] == "The request is not JSON."


def test_path_with_nul_byte_is_not_found(send_request):
    assert send_request(path="/a%00b").getresponse().status == 404
