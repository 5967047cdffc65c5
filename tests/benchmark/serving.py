"""How fast `serve` starts, answers and explains, and whether its memory grows. The load comes from wrk."""

import json
import re
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

import psutil

from tests.benchmark.timing import RECCLI, row
from tests.support import prompt, save

CONNECTIONS = 8
EVENTS = 50
CHAT = "/v1/chat/completions"
QUESTION = prompt(stream=True)
LUA_TYPE = 'wrk.headers["Content-Type"] = "application/json"'


def serve(llama_stack_recordings, aimock_project, rounds):
    """serve, given Llama Stack's recordings and a folder in which `npm install @copilotkit/aimock` was run"""
    _start(llama_stack_recordings, rounds)
    _misses(llama_stack_recordings)
    load(aimock_project, rounds)


def load(aimock_project, rounds):
    """only the part of `serve` that puts the server under load"""
    with tempfile.TemporaryDirectory() as folder, _aimock(aimock_project, folder) as theirs:
        upstream = f"http://127.0.0.1:{theirs[1]}"
        with _serving(f"{folder}/tapes", "--upstream", upstream) as (_, port):
            stream = _post(port, QUESTION)  # so both send the very same events
        assert stream.count(b"data: {") == EVENTS, stream
        script = save(
            f"{folder}/request.lua", f'wrk.method = "POST"\nwrk.body = [[{json.dumps(QUESTION)}]]\n{LUA_TYPE}'
        )
        with _serving(f"{folder}/tapes") as ours:
            _rates(ours, theirs, script, rounds)
            _memory(*ours, script)
        few, many = (_record(f"{folder}/{count}", upstream, count) for count in (100, 1000))
        figures = f"{many:.1f} s of CPU, {many / few:.1f} times that of 100; the target is 12"
        row("recording 1,000 exchanges into one cassette", figures, is_met=many <= 12 * few)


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


def _rates(ours, theirs, script, rounds):
    """CPU time is given too, since other work on the machine changes it less than it changes a rate."""
    rates, costs = {ours: [], theirs: []}, {ours: [], theirs: []}
    for _ in range(rounds + 1):
        for process, port in rates:
            before = _cpu_seconds(process)
            count, rate = _run_wrk(port, script)
            rates[process, port].append(rate)
            costs[process, port].append((_cpu_seconds(process) - before) / count * 1e6)
    our_rate, their_rate = (median(each[1:]) for each in rates.values())  # the first round warms both up
    our_cost, their_cost = (median(each[1:]) for each in costs.values())
    figures = f"{our_rate:,.0f}, {our_rate / their_rate:.1f} times aimock's {their_rate:,.0f}; the target is 2"
    row("requests a second", figures, is_met=our_rate >= 2 * their_rate)
    row("CPU time for a request", f"{our_cost:.0f} µs, against aimock's {their_cost:.0f}")


def _memory(process, port, script):
    def megabytes():
        return psutil.Process(process.pid).memory_info().rss / 1e6

    def report(label, before):
        row(f"memory over {label}", f"{before:.1f} MB, then {megabytes():.1f}", is_met=megabytes() < before * 1.05)

    before, count = megabytes(), 0
    while count < 100_000:
        count += _run_wrk(port, script)[0]
    report("100,000 requests", before)
    before = megabytes()
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for number in range(10_000):
            connection.request("POST", f"/session/{number}{CHAT}", json.dumps(QUESTION))
            assert connection.getresponse().read().startswith(b"data:")
    report("10,000 sessions", before)


def _record(folder, upstream, count):
    """Return the CPU time that recording takes, without the server's start."""
    with _serving(folder, "--upstream", upstream) as (process, port):
        _post(port, QUESTION, path=f"/cassette/first{CHAT}")
        before = _cpu_seconds(process)
        for number in range(count):
            _post(port, QUESTION | {"seed": number})
        seconds = _cpu_seconds(process) - before
    assert Path(folder, "recorded.yaml").read_bytes().count(b"- request:") == count
    return seconds


def _cpu_seconds(process):
    times = psutil.Process(process.pid).cpu_times()
    return times.user + times.system


def _run_wrk(port, script):
    """Return how many requests were answered, and how many a second."""
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", "-d2s", "-s", script, f"http://127.0.0.1:{port}{CHAT}"]
    report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "Non-2xx" not in report, report
    return int(re.search(r"(\d+) requests in", report)[1]), float(re.search(r"Requests/sec: *(\S+)", report)[1])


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
    with _started(program, "--fixtures", fixtures, "--port", "0", "--chunk-size", "5") as started:
        yield started
