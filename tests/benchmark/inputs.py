"""Made-up inputs of any size."""

import contextlib
import json
import os
import shlex
import sys
from pathlib import Path

from tests.support import (
    URL,
    cassette,
    chat,
    commit_all,
    completion,
    git,
    http,
    interaction,
    llama_stack,
    prompt,
    save,
    sse,
    start_reccli,
)

STREAMS = ("a.json", "c.yaml", "d.http")
FIRST_CASSETTE = "tests/cassettes/test_tides/test_low[0].yaml"

TEST = """
import json, urllib.request
import pytest

@pytest.mark.vcr
@pytest.mark.parametrize("port", range({tests}))
def test_low(port):
    for day in range({conversations}):
        question = {{"role": "user", "content": f"When is low tide in port {{port}} on day {{day}}?"}}
        body = {{"model": "demo", "messages": [question], "service_tier": "flex"}}
        urllib.request.urlopen("{url}", json.dumps(body).encode()).read()
"""
SEND_EACH = """
import http.client, json, os
connection = http.client.HTTPConnection(os.environ["RECCLI_URL"].removeprefix("http://"))
for body in json.load(open("bodies.json")):
    connection.request("POST", "/cassette/a/v1/chat/completions", json.dumps(body))
    connection.getresponse().read()
"""


def write_streams(folder, count):
    """One reply in three containers, and in `b.json` another that differs in every hundredth word."""
    os.chdir(folder)
    for name, every in (("b", 100), ("a", count)):
        words = [f" other{i}" if i % every == 50 else f" word{i * 7919 % 1000}" for i in range(count)]
        events = chat(*words, logprobs=True, id=f"chatcmpl-{name}")
        save(f"{name}.json", llama_stack(events, test_id=f"tests/test_long.py::test_{name}"))
    body = sse(events)
    save("c.yaml", cassette(interaction(body)))
    save("d.http", http(body, cuts=range(0, len(body), 300)))


def write_project(folder, tests, conversations):
    """Every request has gained a parameter, no second turn is played, and `again` is a re-recording with new ids."""
    os.chdir(folder)
    save("tests/test_tides.py", TEST.format(tests=tests, conversations=conversations, url=URL))
    save("request.json", prompt("When is low tide in port 0 on day 0?", seed=1))
    for port in range(tests):
        recorded = _cassette(port, conversations)
        for top in ("tests", "again"):
            save(f"{top}/cassettes/test_tides/test_low[{port}].yaml", recorded)
    commit_all()
    for port in range(tests):
        save(f"again/cassettes/test_tides/test_low[{port}].yaml", _cassette(port, conversations, "new"))
    traced = start_reccli("trace", "-o", "trace.json", "--", sys.executable, "-m", "pytest", "-q", timeout=1200)
    assert traced.status == 0, traced.out


def write_misses(folder, count):
    """One cassette, and two traces in which each of its first turns misses: by a parameter, and by its prompt."""
    os.chdir(folder)
    save("tapes/a.yaml", _cassette(0, count))
    for name, (wording, parameters) in {"parameter": ("low", {"seed": 1}), "prompt": ("high", {})}.items():
        bodies = [prompt(f"When is {wording} tide in port 0 on day {day}?", **parameters) for day in range(count)]
        save("bodies.json", bodies)
        served = ["reccli", "serve", "tapes", "--run", shlex.join([sys.executable, "-c", SEND_EACH])]
        start_reccli("trace", "-o", f"{name}.json", "--", sys.executable, "-m", *served, timeout=1200)
        assert len(json.loads(Path(f"{name}.json").read_bytes())["requests"]) == count


def _cassette(port, conversations, take="old"):
    firsts, seconds = [], []
    for day in range(conversations):
        request = prompt(f"When is low tide in port {port} on day {day}?")
        firsts.append(_turn(request, f"chatcmpl-{take}-{port}-{day}-1"))
        request["messages"] += [{"role": "assistant", "content": "At six."}, {"role": "user", "content": "Sure?"}]
        seconds.append(_turn(request, f"chatcmpl-{take}-{port}-{day}-2"))
    return cassette(*firsts, *seconds)


def _turn(request, id_):
    return interaction(sse(chat("At", " six", ".", logprobs=True, id=id_)), request)


def write_mostly_other_files(folder, count):
    """Write a repository of source files and settings, where three of 27 cassettes have lost their tests."""
    with contextlib.chdir(folder):
        for number in range(count):
            suffix = ".json" if number % 30 == 0 else (".py", ".ts", ".tsx", ".md")[number % 4]
            save(f"app/part{number % 35}/unit{number % 1200}/file{number}{suffix}", '{"name": "value"}\n' * 200)
        save("tests/recorder.py", "def use(path):\n    return vcr.use_cassette(path)\n")
        save("tests/api/test_chat.py", "".join(f"def test_{number}(): ...\n" for number in range(24)))
        for number in range(27):
            save(f"tests/api/cassettes/test_chat/test_{number}.yaml", cassette(interaction(completion("Six."))))
        git("init", "-q")
        git("add", "-A")
        git("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com", "commit", "-qm", "start")
