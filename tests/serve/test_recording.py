"""`serve --upstream`, against a stand-in provider on loopback."""

import http.client
import os
import re
import threading
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from reccli.errors import ReccliError
from reccli.model.http import HttpRequest
from reccli.serve import providers, upstreams
from tests import servers
from tests.serve.support import CHAT, needs_a_fork, served, tape, wait_until
from tests.servers import Reply
from tests.support import as_bytes, chat, completion, only, prompt, read, reccli, save, snapshot, sse

pytestmark = needs_a_fork

KEY = "plain-4f9a2c71d8e05b63"
BEARER = {"authorization": f"Bearer {KEY}"}
RECORDED = Path("tapes/recorded.yaml")
STREAM = sse(chat("Low ", "tide ", "is ", "at ", "six"))


@pytest.fixture
def upstream():
    with servers.serving() as server:
        yield server


@pytest.fixture
def server(upstream, isolated):
    with served("tapes", "--upstream", f"{upstream.url}/v1") as server:
        yield server


def questions(path=RECORDED):
    return [exchange.prompt.messages[-1].text for exchange in read(path).exchanges]


def test_a_miss_is_forwarded_once_and_replays_offline(server, upstream):
    live = [server.ask(prompt("tides", stream=stream), name="a/b", headers=BEARER).body for stream in (True, False)]
    assert server.ask(prompt("tides", stream=False), "/session/2" + CHAT, name="a/b").body == live[1]
    assert [(each.path, each.headers["authorization"]) for each in upstream.received] == [(CHAT, f"Bearer {KEY}")] * 2
    assert server.stop().err.endswith("3 requests: 1 played, 2 recorded\n")
    assert list(snapshot()) == ["tapes/a/b.yaml"]
    with served("tapes") as offline:
        assert [offline.ask(prompt("tides", stream=stream)).body for stream in (True, False)] == live


def test_vcrpy_replays_what_was_recorded(server, upstream):
    import urllib.request

    import vcr

    live = server.ask().body
    with vcr.use_cassette(str(RECORDED), record_mode="none"):
        assert urllib.request.urlopen(upstream.url + CHAT, b"{}").read() == live


def test_no_credential_is_stored_or_printed(server, upstream):
    other = "sk-proj-" + "a1B2" * 8
    upstream.answer = lambda _: Reply(sse(chat("It is ", KEY[:9], KEY[9:])), headers={"set-cookie": "id=c00kie123456"})
    request = prompt(f"Is {KEY} or {other} mine?")
    headers = BEARER | {"cookie": "local=1", "openai-organization": "org-1234567890ab"}
    assert KEY[9:].encode() in server.ask(request, f"{CHAT}?api_key={KEY}", headers=headers).body
    assert "cookie" not in upstream.received[0].headers
    assert server.ask(request, "/session/2" + CHAT, headers=BEARER).status == 200
    assert len(upstream.received) == 1
    kept = RECORDED.read_text() + only(RECORDED).choices[0].text + server.stop().err
    assert [secret for secret in (KEY, KEY[9:], other, "c00kie", "org-123") if secret in kept] == []


def test_a_stream_is_passed_on_as_it_comes_and_recorded_though_the_client_leaves(server, upstream):
    gate = threading.Event()
    upstream.answer = lambda _: Reply(STREAM, gate=gate)
    with server.connect() as connection:
        connection.request("POST", CHAT, as_bytes(prompt()))
        assert b"Low" in connection.getresponse().readline()
    assert not RECORDED.exists()
    server.process.terminate()
    server.process.join(0.5)
    assert server.process.is_alive()
    gate.set()
    server.process.join(30)
    assert only(RECORDED).choices[0].text == "Low tide is at six"


@pytest.mark.parametrize(
    ("reply", "is_cut"),
    [
        (Reply(STREAM, missing=9), True),
        (Reply(sse(chat("Low ", "tide")[:-1], done=False)), False),
        (Reply(as_bytes(completion("Six"))[:-9]), False),
        *((Reply({"error": {"message": "No."}}, status), False) for status in (307, 401, 429, 500)),
        (Reply({"error": {"message": "API key not valid."}}, 400), False),
    ],
)
def test_what_is_broken_or_passing_trouble_is_passed_on_and_not_stored(server, upstream, reply, is_cut):
    upstream.answer = lambda _: reply
    answer = server.ask()
    assert (answer.status, answer.body, answer.is_cut) == (reply.status, as_bytes(reply.body), is_cut)
    assert "1 not recorded" in server.stop().err
    assert snapshot() == {}


def test_an_error_about_the_request_is_stored(server, upstream):
    upstream.answer = lambda _: Reply({"error": {"message": "No such model."}}, 404)
    assert server.ask(headers={"authorization": "Bearer model"}).status == only(RECORDED).status == 404
    assert only(RECORDED).error.message == "No such model."  # a dummy key is left where it is a word


def test_the_headers_that_a_program_may_read_are_replayed(server, upstream):
    read_by_programs = {
        "x-request-id": "req_4f9a2c71d8e05b63aa17",
        "x-ratelimit-remaining-tokens": "149984",
        "x-own": "1",
    }
    upstream.answer = lambda _: Reply(completion("Six"), headers=read_by_programs)
    server.ask()
    assert read_by_programs.items() <= server.ask(path="/session/2" + CHAT).headers.items()
    assert "redacted" not in server.stop().err


def test_the_run_says_where_a_stored_reply_differs(server, upstream):
    upstream.answer = lambda _: Reply(completion(f"It is {KEY}"))
    server.ask(headers=BEARER)
    assert "redacted in response.body.choices[*].message.content" in server.stop().err


def test_a_reply_that_never_ends_is_given_up_on_a_second_signal(server, upstream):
    gate = threading.Event()
    upstream.answer = lambda _: Reply(STREAM, gate=gate)
    with server.connect() as connection:
        connection.request("POST", CHAT, as_bytes(prompt()))
        connection.getresponse().readline()
    server.process.terminate()
    wait_until(lambda: "for the upstream to finish 1 request of tapes/recorded.yaml" in server.printed)
    assert ("the run ended before the reply did" in server.stop().err, snapshot()) == (True, {})
    gate.set()


def test_new_names_can_be_checked_out_anywhere_and_old_ones_are_still_found(server):
    old = tape("old: name?", "Six")
    names = [
        "a > b",
        "a < b",
        "NUL",
        "end./x",
        "reads json",
        "reads JSON",
        "Dir/a",
        "dir/b",
        "é",
        "e\u0301",
        "old: name?",
    ]
    for name in names:
        server.ask(prompt(name), name=name)
    new = [path for path in snapshot() if path != old.as_posix()]
    assert len({unicodedata.normalize("NFC", path).lower() for path in new}) == len(names) - 1
    assert [path for path in new if re.search(r"[<>:?]|NUL\.|\./|dir/", path)] == []
    with served("tapes") as offline:
        assert [offline.ask(prompt(name), name=name).text for name in names] == [f"About {name}" for name in names]


def test_a_large_cassette_grows_without_a_trace_and_keeps_what_another_wrote(server):
    asked = [f"{number} " + "tide " * 4000 for number in range(8)]
    for text in asked[:6]:
        server.ask(prompt(text))
    os.link(RECORDED, "backup")
    before = RECORDED.read_bytes()
    server.ask(prompt(asked[6]))
    with RECORDED.open("ab") as file:
        file.write(b"# ours\n")
    server.ask(prompt(asked[7]))
    server.stop()
    assert (questions(), RECORDED.read_bytes()[-7:], os.listdir("tapes")) == (asked, b"# ours\n", [RECORDED.name])
    assert Path("backup").read_bytes() == before


def test_an_upstream_that_is_down_is_named():
    with served("tapes", "--upstream", "http://127.0.0.1:9") as server:
        answer = server.ask()
    assert (answer.status, "cannot connect" in answer.text, snapshot()) == (502, True, {})


def test_a_job_that_is_polled_is_asked_each_time(server, upstream):
    upstream.answer = lambda _: Reply({"object": "batch", "id": "b", "status": str(len(upstream.received))})

    def poll(its_server):
        return [its_server.ask(path="/v1/batches/b", method="GET").json["status"] for _ in range(3)]

    assert poll(server) == ["1", "2", "3"]
    with served("tapes") as offline:
        assert poll(offline) == ["1", "2", "3"]


OPENAIS, ANTHROPICS, GOOGLES = "sk-proj-" + "a1B2" * 8, "sk-ant-api03-" + "a1B2" * 8, "AIza" + "a1B2c" * 7
EVERY_UPSTREAM = {name: f"http://{name}" for name in [*providers.BY_NAME, "other"]}


def bearer(key):
    return {"authorization": f"Bearer {key}"}


@pytest.mark.parametrize(
    ("path", "headers", "provider"),
    [
        (CHAT, BEARER, "openai"),
        (CHAT, bearer("gsk_" + "a1B2" * 9), "openai"),
        (CHAT, bearer("sk-ant-dummy-key"), "openai"),
        ("/v1/models", BEARER, "openai"),
        ("/v1/skills", BEARER, "openai"),
        ("/v1/models/tiny:8b", BEARER, "openai"),
        ("/v1/models", {"x-api-key": KEY}, "anthropic"),
        ("/v1/models", bearer(ANTHROPICS), "anthropic"),
        ("/messages", BEARER | {"anthropic-version": "2023-06-01"}, "anthropic"),
        ("/messages", bearer("not-needed"), "anthropic"),
        ("/v1/models/m:generateContent", {}, "gemini"),
        (f"/v1/models?key={GOOGLES}", {}, "gemini"),
        ("/v1beta1/publishers/google/models/m:generateContent", {"x-goog-api-key": KEY}, "vertex"),
        ("/v1/projects/p/locations/l/publishers/anthropic/models/m:rawPredict", bearer("ya29." + KEY), "vertex"),
        ("/openai/deployments/d/chat/completions", {"api-key": KEY}, "azure"),
        ("/openai/deployments/d/chat/completions?api-version=1", BEARER, "azure"),
        ("/api/chat", {}, "ollama"),
        ("/model/m/converse", BEARER, None),
        (CHAT, bearer(ANTHROPICS), None),
        (CHAT, bearer(GOOGLES), None),
        (CHAT, BEARER | {"x-gateway-api-key": KEY[::-1]}, None),
        (CHAT, {"x-api-key": "1"}, None),
        (CHAT, {"api-key": "1"}, None),
        (CHAT, {"x-amz-date": "1"}, None),
        ("/v1/messages", BEARER, None),
        ("/v1/messages", {"x-api-key": OPENAIS}, None),
        ("/v1/messages", {"x-api-key": ANTHROPICS} | bearer(OPENAIS), None),
        ("/v1/models/m:generateContent", BEARER, None),
        ("/api/chat", bearer(OPENAIS), None),
        ("/api/chat/completions", BEARER, None),
        ("/openai/v1/chat/completions", BEARER, None),
        ("/v2/chat", BEARER, None),
    ],
)
def test_a_request_goes_only_where_its_path_and_its_key_both_belong(path, headers, provider):
    request, host = HttpRequest("POST", path, headers, b""), None
    with suppress(ReccliError):
        host = upstreams.address(request, None, EVERY_UPSTREAM).url.split("/")[2]
    assert host == provider
    assert upstreams.address(request, "other", EVERY_UPSTREAM).url == f"http://other{path}"


@pytest.mark.parametrize(
    ("upstream_path", "asked", "sent"),
    [
        ("", CHAT, CHAT),
        ("/api", CHAT, "/api" + CHAT),
        ("/v1beta/openai", CHAT, "/v1beta/openai/chat/completions"),
        ("", "/messages?beta=true", "/v1/messages?beta=true"),
        ("", "/v1/models/m:generateContent", "/v1/models/m:generateContent"),
        ("/api", "/api/chat", "/api/chat"),
    ],
)
def test_the_address_on_the_upstream(upstream_path, asked, sent):
    api = providers.list_candidates(HttpRequest("POST", asked, {}, b""))[0].api
    assert providers.make_url(f"http://127.0.0.1{upstream_path}", api, asked) == f"http://127.0.0.1{sent}"


def test_no_key_reaches_the_wrong_provider(upstream):
    with (
        servers.serving() as second,
        served("tapes", "--upstream", upstream.url, "--upstream", f"anthropic={second.url}") as server,
    ):
        assert server.ask(path="/v1/messages", headers={"x-api-key": KEY}).status == 200
        for path, headers, reason in [
            ("/v1/models/m:generateContent", {"x-goog-api-key": KEY}, "there is no --upstream gemini=URL"),
            ("/model/m/converse", BEARER, "signed for one host"),
            ("/v2/chat", BEARER, "no API that reccli can tell"),
            ("/v1/files/%2e%2e/%2e%2e/admin", BEARER, "leads out of the API"),
            (f"/to/third{CHAT}", BEARER, "there is no --upstream third=URL"),
            (CHAT, {"origin": "https://evil.example"}, "a web page"),
        ]:
            assert reason in server.ask(prompt("Another"), path, headers=headers).text
    assert (upstream.received, [each.path for each in second.received]) == ([], ["/v1/messages"])


def test_a_name_never_leads_outside_the_folder(server, upstream):
    os.makedirs("tapes")
    os.makedirs("outside")
    os.symlink("../outside", "tapes/link")
    os.symlink("../outside/file.yaml", "tapes/file.yaml")
    names = ["../a", "a/../../a", "..\\a", "", "link/a", "file"]
    for name in names:
        answer = server.ask(name=name)
        assert (answer.status, "not forwarded" in answer.text) == (400, True), name
    assert (upstream.received, snapshot()) == ([], {})
    odd = [os.path.abspath("a"), "C:a", "a\0", ".git/a", "a" * 300]
    assert [server.ask(name=name).status for name in odd] == [200] * len(odd)
    assert [os.path.dirname(path) for path in snapshot()] == ["tapes"] * len(odd)


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_appending_changes_no_other_byte(upstream, line_end):
    head, tail = (b"# ours\n" + tape("recorded", "Six").read_bytes() + b"# end\n").split(b"version: 1")
    head, tail = head.replace(b"\n", line_end), b"version: 1" + tail.replace(b"\n", line_end)
    save(RECORDED, head + tail).chmod(0o640)
    with served("tapes", "--upstream", upstream.url) as server:
        server.ask(prompt("More?"))
    assert questions() == ["When is low tide?", "More?"]
    data = RECORDED.read_bytes()
    assert (data[: len(head)], data[-len(tail) :], data.count(b"\n")) == (head, tail, data.count(line_end))
    assert RECORDED.stat().st_mode & 0o777 == 0o640


def test_a_file_of_another_kind_is_left_alone_and_nothing_is_paid_for(server, upstream):
    save("tapes/ci.yaml", "jobs:\n- name: test\nversion: 1\n")
    before = snapshot()
    assert "not a cassette that reccli can add to" in server.ask(name="ci").text
    assert (upstream.received, snapshot()) == ([], before)


def test_concurrent_recording_by_two_servers_loses_no_exchange(server, upstream):
    asked = [f"tide {number}" for number in range(24)]
    with served("tapes", "--upstream", upstream.url) as second, ThreadPoolExecutor(12) as pool:
        answers = pool.map(lambda its, text: its.ask(prompt(text)).text, [server, second] * 12, asked)
        assert list(answers) == [f"About {text}" for text in asked]
    assert sorted(questions()) == sorted(asked)


def test_a_kill_leaves_the_cassette_whole_with_all_that_was_answered(server):
    answered = []

    def keep_asking(who):
        with suppress(OSError, ValueError, http.client.HTTPException):
            for number in range(10_000):
                answer = server.ask(prompt(f"{who} {number}"))
                answered.extend([] if answer.is_cut else [f"{who} {number}"])

    with ThreadPoolExecutor() as pool:
        pool.map(keep_asking, "abcd")
        wait_until(lambda: len(answered) > 8)
        server.process.kill()
    assert set(answered) <= set(questions())
    assert reccli("ls", "--paths", "tapes") == (0, f"{RECORDED}\n", "")
