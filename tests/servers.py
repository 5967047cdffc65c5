"""A model server on loopback, which answers as a test tells it to."""

import json
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.support import as_bytes, chat, completion, sse


class Received(NamedTuple):
    path: str
    headers: dict
    body: dict
    at: float
    data: bytes

    @property
    def question(self):
        return self.body["messages"][-1]["content"]


class Reply(NamedTuple):
    body: object
    status: int = 200
    headers: dict | None = None
    missing: int = 0  # bytes that it promises and never sends
    pause: float = 0  # before each byte
    gate: threading.Event | None = None  # the second half of the body waits for this


def echo(request):
    text = f"About {request.question}"
    if request.body.get("stream"):
        return Reply(sse(chat(text)), headers={"content-type": "text/event-stream"})
    return Reply(completion(text), headers={"content-type": "application/json"})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        data = self._read_body()
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = json.loads(data) if data.startswith((b"{", b"[")) else {}
        request = Received(self.path, headers, body, time.monotonic(), data)
        self.server.received.append(request)
        with suppress(ConnectionError):
            self._send(self.server.answer(request))

    do_GET = do_DELETE = do_POST

    def _read_body(self):
        if "transfer-encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        data = b""
        while size := int(self.rfile.readline(), 16):
            data += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return data

    def _send(self, reply):
        body = as_bytes(reply.body)
        self.send_response(reply.status)
        for name, value in {"content-length": len(body) + reply.missing, **(reply.headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.close_connection = bool(reply.missing)
        if reply.gate:
            self.wfile.write(body[: len(body) // 2])
            reply.gate.wait(30)
            body = body[len(body) // 2 :]
        for piece in [body[at : at + 1] for at in range(len(body))] if reply.pause else [body]:
            time.sleep(reply.pause)
            self.wfile.write(piece)

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def serving(answer=echo):
    """Yield a server. It has its `url`, the requests that it has `received`, and an `answer` that may be changed."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.url, server.received, server.answer = f"http://127.0.0.1:{server.server_port}", [], answer
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
