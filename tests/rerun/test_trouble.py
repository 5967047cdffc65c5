"""`rerun` against a server that throttles, stalls, cuts streams and refuses keys."""

import os
import signal
import subprocess
import sys
import threading
import time
from email.utils import formatdate
from pathlib import Path

import pytest

from tests.rerun.support import WITH_KEY, rerun, save_questions, summarised
from tests.servers import Reply, echo, serving
from tests.support import chat, in_terminal, posix_only, sse

ERROR = {"error": {"message": "No."}}
WHOLE = sse(chat("Low", " tide"))


@pytest.mark.parametrize("status", [400, 404, 413, 422])
def test_an_error_about_the_request_is_a_result(server, status):
    save_questions(1)
    server.answer = lambda _: Reply(ERROR, status)
    first = rerun(server)
    assert first.status == rerun(server).status == 0
    assert "every result is an error" in first.err
    assert len(server.received) == 1
    assert summarised()["b"]["errors"] == 1


@pytest.mark.parametrize(
    "reply",
    [
        *(Reply(ERROR, status) for status in (401, 403, 408, 409, 429, 500, 529)),
        Reply(WHOLE, missing=10),
        Reply(WHOLE, pause=0.05),
        Reply(sse(chat("Low", " tide")[:-1], done=False)),
        Reply(sse([*chat("Low")[:-1], ERROR])),
        Reply(b"<html>Sign in</html>"),
        Reply(b'{"object": "chat.completion", "choices": ['),
    ],
    ids=[
        "401",
        "403",
        "408",
        "409",
        "429",
        "500",
        "529",
        "broken",
        "trickles",
        "ends early",
        "fails midway",
        "a page",
        "half",
    ],
)
def test_trouble_of_the_moment_is_no_result_and_is_sent_again(server, reply):
    save_questions(1, stream=True)
    server.answer = lambda _: reply
    failed = rerun(server, "--retries", 0, "--timeout", 2 if not reply.pause else 0.3)
    assert failed.status == (2 if reply.status in (401, 403) else 1)
    assert "1  without a result" in failed.out
    assert os.listdir("new") == [".reccli-rerun"]
    server.answer = echo
    assert rerun(server).status == 0
    assert summarised()["agree"]["text"] == {"same": 1, "of": 1}


def test_a_stalled_request_is_tried_again(server):
    save_questions(1)
    released = threading.Event()

    def stall_once(request):
        if len(server.received) == 1:
            released.wait(30)
        return echo(request)

    server.answer = stall_once
    assert rerun(server, "--timeout", 1).status == 0
    released.set()
    assert len(server.received) == 2


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(server, as_date):
    save_questions(1)

    def throttle_once(request):
        wait = formatdate(time.time() + 2, usegmt=True) if as_date else "1"
        return Reply(ERROR, 429, {"retry-after": wait}) if len(server.received) == 1 else echo(request)

    server.answer = throttle_once
    assert rerun(server).status == 0
    first, second = server.received
    assert second.at - first.at >= 0.99


@pytest.mark.parametrize("reply", [Reply(ERROR, 401), Reply(ERROR, 403), Reply(ERROR, 429, {"retry-after": "86400"})])
def test_a_refusal_stops_the_run_early(server, reply):
    save_questions(20)
    server.answer = lambda _: reply
    result = rerun(server, *WITH_KEY, "--jobs", 2)
    assert result.status == 2
    assert "stopped early" in result.err
    assert len(server.received) <= 2


def test_a_400_that_refuses_the_key_is_no_result(server):
    save_questions(1)
    server.answer = lambda _: Reply({"error": {"code": 400, "message": "API key expired."}}, 400)
    result = rerun(server)
    assert result.status == 2
    assert "the server refused the key" in result.err
    assert os.listdir("new") == [".reccli-rerun"]


def test_one_forbidden_request_does_not_stop_the_others(server):
    save_questions(3)
    server.answer = lambda request: Reply(ERROR, 403) if request.question == "tide 1" else echo(request)
    assert rerun(server, "--jobs", 1).status == 1
    assert summarised()["pairs"] == 2


def test_a_server_that_is_not_there_is_named_as_the_cause():
    save_questions(20)
    with serving() as server:
        pass
    result = rerun(server, "--retries", 0)
    assert result.status == 2
    assert "stopped early: cannot connect" in result.err


def test_jobs_are_under_way_together(server):
    save_questions(6)
    together = threading.Barrier(6, timeout=20)
    server.answer = lambda request: (together.wait(), echo(request))[1]
    assert rerun(server, "--jobs", 6, "--retries", 0).status == 0


@posix_only
@pytest.mark.parametrize("number", [signal.SIGTERM, getattr(signal, "SIGKILL", None)])
def test_what_was_answered_survives_a_kill(server, number):
    save_questions(3)
    released = threading.Event()
    server.answer = lambda request: (request.question == "tide 2" and released.wait(30), echo(request))[1]
    command = [sys.executable, "-m", "reccli", "rerun", "old", "--url", server.url, "-o", "new", "--jobs", "1"]
    with subprocess.Popen(command) as process:
        while not (Path("new/01.yaml").exists() and len(server.received) == 3) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(number)
        process.wait(20)
    released.set()
    assert rerun(server).status == 0
    assert [request.question for request in server.received] == ["tide 0", "tide 1", "tide 2", "tide 2"]


@posix_only
def test_a_terminal_shows_the_progress(server):
    save_questions(4)
    server.answer = lambda request: (time.sleep(0.3), echo(request))[1]
    assert "4/4" in in_terminal("rerun", "old", "--url", server.url, "-o", "new", "--jobs", 1).out
