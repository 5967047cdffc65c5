"""Starts `reccli serve`, and talks to it."""

import json
import os
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection, IncompleteRead
from typing import NamedTuple
from urllib.parse import quote

import pytest

from tests import forking
from tests.support import Result, as_bytes, cassette, completion, interaction, prompt, save

needs_a_fork = pytest.mark.skipif(not forking.IS_AVAILABLE, reason="needs a fork server")

CHAT = "/v1/chat/completions"


class Answer(NamedTuple):
    status: int
    headers: dict
    body: bytes
    is_cut: bool

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def text(self):
        """What the model said, or else why there is no answer."""
        return self.json["choices"][0]["message"]["content"] if self.status == 200 else self.json["message"]


class Server:
    def __init__(self, process, out, err):
        self.process, self._out, self._err = process, out, err
        wait_until(lambda: b"\n" in out.read_bytes() or not process.is_alive())
        assert process.is_alive(), err.read_text()
        line = out.read_text().splitlines()[0]
        self.url = json.loads(line)["address"] if line.startswith("{") else line
        self.port = int(self.url.rpartition(":")[2])

    @property
    def printed(self):
        return self._err.read_text()

    def connect(self):
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=30))

    def ask(self, body=None, path=CHAT, *, name=None, method="POST", headers=None):
        prefix = "" if name is None else f"/cassette/{quote(name, safe='')}"
        data = as_bytes(prompt() if body is None else body) if method == "POST" else None
        with self.connect() as connection:
            connection.request(method, prefix + path, data, {"content-type": "application/json", **(headers or {})})
            response = connection.getresponse()
            try:
                return Answer(response.status, dict(response.getheaders()), response.read(), False)
            except IncompleteRead as cut:
                return Answer(response.status, dict(response.getheaders()), cut.partial, True)

    def stop(self):
        self.process.terminate()
        self.process.join(30)
        result = Result(self.process.exitcode, self._out.read_text(), self._err.read_text())
        assert "a bug in reccli" not in result.err
        assert "Traceback" not in result.err
        return result


@contextmanager
def served(*arguments):
    words = ["serve", *map(str, arguments)]
    with forking.started(words, stdin=b"", environment=dict(os.environ), folder=os.getcwd()) as started:
        yield Server(*started)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def tape(name, *texts, request=None, **options):
    """Save a cassette in which one request gets each of some replies."""
    return save(f"tapes/{name}.yaml", cassette(*(interaction(completion(text), request, **options) for text in texts)))
