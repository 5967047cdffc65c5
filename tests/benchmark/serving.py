"""How fast `serve` starts, answers and explains, and whether its memory grows."""

import json
import re
import selectors
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

from tests.benchmark.timing import RECCLI, row
from tests.support import prompt, save

CONNECTIONS = 8
EVENTS = 50
CHAT = "/v1/chat/completions"
QUESTION = prompt(stream=True)


def serve(llama_stack_recordings, aimock_project, rounds):
    """serve, given Llama Stack's recordings and a folder in which `npm install @copilotkit/aimock` was run"""
    _start(llama_stack_recordings, rounds)
    _misses(llama_stack_recordings)
    with tempfile.TemporaryDirectory() as folder, _aimock(aimock_project, folder) as their_port:
        with _serving(f"{folder}/tapes", "--upstream", f"http://127.0.0.1:{their_port}") as (_, port):
            stream = _post(port, QUESTION)  # so both send the very same events
        assert stream.count(b"data: {") == EVENTS, stream
        with _serving(f"{folder}/tapes") as (process, port):
            _rates(port, their_port, rounds)
            _memory(process, port)


def _start(folder, rounds):
    ready, listed = [], []
    for _ in range(rounds):
        start = time.perf_counter()
        with _serving(folder) as (_, port):
            _post(port, None, "GET", "/v1/models")
            ready.append(time.perf_counter() - start)
        start = time.perf_counter()
        subprocess.run([RECCLI, "ls", folder], check=True, stdout=subprocess.DEVNULL)
        listed.append(time.perf_counter() - start)
    ratio = median(ready) / median(listed)
    row("first answer", f"{median(ready):.2f} s, {ratio:.2f} times ls; the target is 2", is_met=ratio <= 2)


def _misses(folder):
    requests = [json.loads(file.read_bytes())["request"] for file in sorted(folder.rglob("*.json"))]
    chats = [request["body"] for request in requests if request.get("endpoint") == CHAT]
    seconds = []
    with _serving(folder) as (_, port):
        for body in chats[::10]:
            start = time.perf_counter()
            assert b"reccli_miss" in _post(port, body | {"seed": 77})
            seconds.append(time.perf_counter() - start)
    figures = f"median {median(seconds) * 1000:.0f} ms, slowest {max(seconds) * 1000:.0f} ms; the target is 100"
    row(f"{len(seconds)} misses", figures, is_met=max(seconds) <= 0.1)


def _rates(our_port, their_port, rounds):
    count, rates = 5000, {our_port: [], their_port: []}
    for _ in range(rounds + 1):
        for port, its_rates in rates.items():
            its_rates.append(count / _load(port, count))
    ours, theirs = (median(its_rates[1:]) for its_rates in rates.values())  # the first round warms both up
    row("requests a second", f"{ours:,.0f}, against aimock's {theirs:,.0f}", is_met=ours >= theirs)


def _memory(process, port):
    def megabytes():
        return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1000

    before = megabytes()
    _load(port, 100_000)
    row("memory over 100,000 requests", f"{before:.1f} MB, then {megabytes():.1f}", is_met=megabytes() < before * 1.05)


def _load(port, count):
    """Send a request `count` times over kept-alive connections, and return the seconds that took."""
    body = json.dumps(QUESTION).encode()
    head = f"POST {CHAT} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    request = head.encode() + b"\r\n\r\n" + body
    start, sent, done = time.perf_counter(), CONNECTIONS, 0
    with selectors.DefaultSelector() as selector:
        for _ in range(CONNECTIONS):
            connection = socket.create_connection(("127.0.0.1", port))
            selector.register(connection, selectors.EVENT_READ, bytearray())
            connection.sendall(request)
        while done < count:
            for key, _ in selector.select():
                key.data.extend(key.fileobj.recv(1 << 16))
                if not _is_whole(key.data):
                    continue
                key.data.clear()
                done += 1
                if sent < count:
                    sent += 1
                    key.fileobj.sendall(request)
        for key in list(selector.get_map().values()):
            key.fileobj.close()
    return time.perf_counter() - start


def _is_whole(response):
    assert response.startswith(b"HTTP/1.1 200")
    is_chunked = b"chunked" in response.partition(b"\r\n\r\n")[0]
    return response.endswith(b"\r\n0\r\n\r\n" if is_chunked else b"data: [DONE]\n\n")


def _post(port, body, method="POST", path=CHAT):
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request(method, path, body and json.dumps(body), {"content-type": "application/json"})
        return connection.getresponse().read()


@contextmanager
def _started(*command):
    """Yield a server's process and its port, which its output names."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            addresses = (re.search(r"http://127.0.0.1:(\d+)", line) for line in process.stdout)
            yield process, int(next(filter(None, addresses))[1])
        finally:
            process.terminate()


def _serving(*arguments):
    return _started(RECCLI, "serve", *arguments)


@contextmanager
def _aimock(project, folder):
    pieces = EVENTS - 2  # it adds one event for the role, and one for the end
    fixture = {"match": {"userMessage": "tide"}, "response": {"content": "tide " * pieces}}
    fixtures = save(f"{folder}/aimock.json", {"fixtures": [fixture]})
    program = project / "node_modules/.bin/llmock"
    with _started(program, "--fixtures", fixtures, "--port", "0", "--chunk-size", "5") as (_, port):
        yield port
