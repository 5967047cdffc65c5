"""A project with one two-turn test, recorded by a real recorder against a stand-in server on the loopback."""

import json
import os
import shlex
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from tests import warm_pytest
from tests.suites import LEAN
from tests.support import chat, chunk, reccli, run, save, sse

RECORDERS_PYTHON = os.environ.get("RECORDERS_PYTHON")
KEY = "sk-proj-" + "a1B2" * 8
TEST = "tests/integration/tides/test_tides.py::test_low"
PLAN = {"question": "When is low tide in Brest?", "model": "demo", "tool": "tides", "turns": 2, "parameters": {}}

AGENT = """
import atexit, gc, json, os
gc.disable()  # collecting the SDK's many classes, as they load and at exit, takes a third of a run
atexit.register(gc.freeze)
import openai

async def converse():
    plan = json.load(open("plan.json"))
    client = openai.AsyncOpenAI(base_url=plan["url"], api_key=os.environ["OPENAI_API_KEY"], max_retries=0)
    if plan.get("names_a_file"):  # as the server would number it
        from ogx.core.id_generation import generate_object_id
        plan["question"] += " See " + generate_object_id("file", lambda: "file-random")
    tools = [{"type": "function", "function": {"name": plan["tool"], "description": "Tide times"}}]
    messages = [{"role": "user", "content": plan["question"]}]
    for _ in range(plan["turns"]):
        text, call = "", {"name": "", "arguments": ""}
        stream = await client.chat.completions.create(
            model=plan["model"], messages=list(messages), tools=tools, stream=True, **plan["parameters"]
        )
        async for event in stream:
            delta = event.choices[0].delta
            text += delta.content or ""
            for fragment in delta.tool_calls or ():
                call["name"] += fragment.function.name or ""
                call["arguments"] += fragment.function.arguments or ""
        calls = [{"id": "call_1", "type": "function", "function": call}]
        messages.append({"role": "assistant", "content": text, "tool_calls": calls})
        messages.append({"role": "tool", "tool_call_id": "call_1", "content": "06:10"})
    json.dump(messages, open("heard.json", "w"))
"""
WITH_VCR = """
import asyncio, pytest
from agent import converse

@pytest.fixture
def vcr_config():
    return {{"filter_headers": ["authorization"], {matching}}}

@pytest.mark.vcr
def test_low():
    asyncio.run(converse())
"""
WITH_OGX = """
import asyncio, os
from agent import converse
from ogx.core.testing_context import set_test_context
from ogx.testing.api_recorder import api_recording

def test_low(request):
    set_test_context(request.node.nodeid)
    with api_recording(os.environ["MODE"], os.path.abspath("tests/integration/common")):
        asyncio.run(converse())
"""
SOURCES = {
    "vcr-body": WITH_VCR.format(matching='"match_on": ["method", "uri", "body"]'),
    "vcr-default": WITH_VCR.format(matching=""),
    "ogx": WITH_OGX,
    "cassetter": WITH_VCR.format(matching='"match_on": ["method", "uri", "json_body"]'),
}
# cassetter's plugin cannot be installed beside pytest-recording, and ogx needs Python 3.12.
elsewhere = pytest.mark.skipif(not RECORDERS_PYTHON, reason="needs RECORDERS_PYTHON, with ogx and cassetter")
RECORDERS = [
    pytest.param("cassetter", marks=elsewhere),
    "vcr-body",
    "vcr-default",
    pytest.param("ogx", marks=elsewhere),
]


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        events = chat("Low tide in Br", "est is at 06:10.")
        if len(request["messages"]) == 1:
            fragments = [{"name": "tides", "arguments": '{"port": "Br'}, {"arguments": 'est"}'}]
            calls = [chunk(tool_calls=[{"index": 0, "id": "call_1", "function": each}]) for each in fragments]
            events = [chunk("Let me "), chunk("look."), *calls, chunk(finish="tool_calls")]
        body = sse(events)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_): ...


@contextmanager
def serving():
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


class Project:
    """The project in the current folder."""

    def __init__(self, recorder):
        self.recorder = recorder
        self.starts_anew = False  # whether pytest runs in a new interpreter, not a warm fork

    def record(self, **plan):
        save("pytest.ini", "[pytest]\npythonpath = .")
        save("agent.py", AGENT)
        save(TEST.partition("::")[0], SOURCES[self.recorder])
        with serving() as url:
            save("plan.json", PLAN | {"url": url} | plan)
            recorded = run(*self._pytest(recording=True), env=self._environment("record"))
        assert recorded.status == 0, recorded.out

    def change(self, **plan):
        save("plan.json", json.loads(Path("plan.json").read_text()) | plan)

    def trace(self):
        return reccli("trace", "-o", "t.json", "--", *self._pytest(), env=self._environment("replay"))

    def run(self, command):
        return reccli(command, "--run", shlex.join(self._pytest()), env=self._environment("replay"))

    def replays_exactly(self):
        return (self.trace().status, reccli("why", "--trace", "t.json").status) == (0, 0)

    @property
    def heard(self):
        return json.loads(Path("heard.json").read_text())

    @property
    def first_turn(self):
        rows = reccli("show", "--json", "tests").rows
        return next([row["file"], "--exchange", row["exchange"]] for row in rows if len(row["messages"]) == 1)

    def _pytest(self, *, recording=False):
        python = RECORDERS_PYTHON if self.recorder in ("ogx", "cassetter") else sys.executable
        start = [python, "-m", "pytest"] if self.starts_anew else warm_pytest.command(python)
        command = [*start, "-q", *LEAN]
        if self.recorder == "ogx":
            return command
        mode = "--record-mode=once" if recording else "--record-mode=none"
        return [*command, mode, "-p", "cassetter" if self.recorder == "cassetter" else "recording"]

    def _environment(self, mode):
        return {"MODE": mode, "OPENAI_API_KEY": KEY, "NO_PROXY": "*", "PYTHONDONTWRITEBYTECODE": "1"}
