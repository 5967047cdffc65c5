"""Ways to run reccli, and builders of small recordings."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml

from reccli.containers.llama_stack import keys
from reccli.edit import reply
from reccli.recording import reading
from reccli.recording.turns import Conversation, Turn
from reccli.rewrite import later_requests
from tests import forking

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "fixtures"
SKY = FIXTURES / "llama-stack/sky.135m-f16.json"
CAPITAL = FIXTURES / "llama-stack/capital.135m-f16.json"
CASSETTE = FIXTURES / "cassettes/two-turns.yaml"
URL = "https://api.example.com/v1/chat/completions"

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line, parse_constant=pytest.fail) for line in self.out.split("\n") if line]


class Listener:
    """Hears what a workspace reports."""

    def __init__(self):
        self.heard = []
        self.fail = self.warn = self.note = self.pass_over = self.heard.append
        self.warn_of_many = self.heard.extend

    def track(self, items, total, *labels):
        return iter(items)


def run(*command, stdin=b"", env=None, timeout=120, **options):
    done = subprocess.run(
        command[0] if options.get("shell") else list(map(str, command)),
        input=stdin,
        capture_output=True,
        env=os.environ | (env or {}),
        timeout=timeout,
        **options,
    )
    return _decoded(done.returncode, done.stdout, done.stderr)


def _decoded(status, out, err):
    return Result(status, out.decode("utf-8", "surrogateescape"), err.decode("utf-8", "surrogateescape"))


def reccli(*arguments, stdin=b"", env=None, cwd=os.curdir):
    """Run a command in a process of its own, without paying for the imports again."""
    if not forking.IS_AVAILABLE:
        return start_reccli(*arguments, stdin=stdin, env=env, cwd=cwd)
    words = list(map(str, arguments))
    environment = os.environ | (env or {})
    result = _decoded(*forking.run(words, stdin=stdin, environment=environment, folder=os.path.abspath(cwd)))
    assert "a bug in reccli" not in result.err
    return result


def start_reccli(*arguments, **options):
    """Run a command in a new interpreter, for a test of start-up, limits or the locale."""
    result = run(sys.executable, "-m", "reccli", *arguments, **options)
    assert "a bug in reccli" not in result.err
    return result


def in_terminal(*arguments, columns=80, env=None, typed=b""):
    """Run on a pseudo-terminal. Both streams come back as `out`."""
    import pty

    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm-256color", "COLUMNS": str(columns), "PAGER": "cat"} | (env or {})
    command = [sys.executable, "-m", "reccli", *map(str, arguments)]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
    os.close(theirs)
    os.write(ours, typed)
    output = b""
    try:
        while chunk := os.read(ours, 65536):
            output += chunk
    except OSError:  # how Linux says that the other end has closed
        pass
    os.close(ours)
    return Result(process.wait(), output.decode().replace("\r\n", "\n"), "")


def git(*arguments):
    result = run("git", *arguments)
    assert result.status == 0, result.err
    return result.out


def commit_all():
    git("init", "-q", "-b", "main")
    git("add", "-A")
    git("commit", "-qm", "record")


def save(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))
    return path


def as_bytes(content):
    if isinstance(content, Path):
        return content.read_bytes()
    if isinstance(content, dict | list):
        content = json.dumps(content, indent=2) + "\n"
    return content.encode() if isinstance(content, str) else content


def read(content):
    return reading.read("recording", as_bytes(content))


def only(content):
    (exchange,) = read(content).exchanges
    return exchange


def chunk(content=None, *, finish=None, index=0, logprobs=None, id="chatcmpl-1", **delta):
    choice = {
        "index": index,
        "delta": delta | ({} if content is None else {"content": content}),
        "finish_reason": finish,
    }
    if logprobs is not None:
        choice["logprobs"] = {"content": logprobs}
    return {"id": id, "object": "chat.completion.chunk", "created": 1700000000, "model": "demo", "choices": [choice]}


def token(text, logprob=-0.5, top=()):
    alternatives = [{"token": other, "logprob": value} for other, value in top]
    return {"token": text, "logprob": logprob, "bytes": list(text.encode()), "top_logprobs": alternatives}


def chat(*pieces, logprobs=False, id="chatcmpl-1"):
    events = [chunk(piece, logprobs=[token(piece)] if logprobs else None, id=id) for piece in pieces]
    return [*events, chunk(finish="stop", id=id)]


def completion(text, **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": text, **message}, "finish_reason": "stop"}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1700000000,
        "model": "demo",
        "choices": [choice],
    }


def sse(events, *, done=True):
    return b"".join(b"data: %s\n\n" % json.dumps(event).encode() for event in events) + b"data: [DONE]\n\n" * done


def jsonl(events):
    return "".join(json.dumps(event) + "\n" for event in events).encode()


def http(body, *headers, cuts=None, start="HTTP/1.1 200 OK"):
    """A raw message, chunked at `cuts` if they are given."""
    body = as_bytes(body)
    framing = f"Content-Length: {len(body)}" if cuts is None else "Transfer-Encoding: chunked"
    if cuts is not None:
        edges = sorted({0, len(body), *(cut for cut in cuts if cut < len(body))})
        body = b"".join(b"%x\r\n%s\r\n" % (b - a, body[a:b]) for a, b in pairwise(edges)) + b"0\r\n\r\n"
    return "\r\n".join([start, *headers, framing, "", ""]).encode() + body


def prompt(text="When is low tide?", model="demo", **parameters):
    return {"model": model, "messages": [{"role": "user", "content": text}], **parameters}


def llama_stack(body, request=None, test_id="tests/test_tides.py::test_low", url=URL, **response):
    def wrap(data):
        return {"__type__": "openai.types.Something", "__data__": data}

    request = prompt() if request is None else request
    streamed = isinstance(body, list)
    return {
        "test_id": test_id,
        "request": {"method": "POST", "url": url, "headers": {}, "body": request, "endpoint": "/v1/chat/completions"},
        "response": {"body": list(map(wrap, body)) if streamed else body and wrap(body), "is_streaming": streamed}
        | response,
        "id_normalization_mapping": {},
    }


def interaction(body, request=None, *, url=URL, status=200, request_headers=None, headers=None):
    """One entry of a VCR.py cassette. Bytes that are not text become `!!binary`."""
    stored = as_bytes(body)
    with suppress(UnicodeDecodeError):
        stored = stored.decode()
    return {
        "request": {
            "body": json.dumps(request or prompt()),
            "headers": request_headers or {},
            "method": "POST",
            "uri": url,
        },
        "response": {
            "body": {"string": stored},
            "headers": {"Content-Length": [str(len(as_bytes(body)))], **(headers or {})},
            "status": {"code": status, "message": "OK"},
        },
    }


def cassette(*interactions):
    return yaml.safe_dump({"interactions": list(interactions), "version": 1}).encode()


def record(document, folder="tests/recordings"):
    """Save a Llama Stack recording under its right name."""
    return save(Path(folder, keys.right_name("", document)), document)


def snapshot(folder="."):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.as_posix(): path.read_bytes() for path in files}


def with_text(recording, located, position, text):
    """The changes that `edit --text` plans."""
    revision = reply.with_text(Turn(recording, located), position, text)
    return later_requests.plan_revision(revision, Conversation.from_recording(recording)).changes
