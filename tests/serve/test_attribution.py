"""On replay, each request gets the very reply that it saw while recording."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

from reccli.project.growing_file import GrowingFile
from reccli.requests.addresses import read_address
from tests import servers
from tests.serve.support import CHAT, needs_a_fork, served, tape, wait_until
from tests.servers import Reply
from tests.support import as_bytes, chat, completion, prompt, read, snapshot, sse

pytestmark = [needs_a_fork, pytest.mark.usefixtures("isolated")]

RECORDED = Path("tapes/recorded.yaml")


@pytest.fixture
def upstream():
    """It numbers its replies. The first waits while `gate` is clear."""
    numbers = count(1)

    def answer(_):
        if (number := next(numbers)) == 1:
            server.gate.wait(30)
        return Reply(completion(f"reply {number}"), headers={"content-type": "application/json"})

    with servers.serving() as server:
        server.answer, server.gate = answer, threading.Event()
        server.gate.set()
        yield server


def recording(upstream, *options):
    return served("tapes", "--upstream", upstream.url, *options)


def replies(path=RECORDED):
    return [exchange.choices[0].text for exchange in read(path).exchanges]


@contextmanager
def timing_out(server, upstream):
    """Send a request, and leave at the end of the block, before any of its reply has come."""
    upstream.gate.clear()
    with server.connect() as connection:
        connection.request("POST", CHAT, as_bytes(prompt()))
        wait_until(lambda: upstream.received)
        yield
    server.ask(path="/", method="GET")  # by whose answer the server has seen the client leave


@pytest.mark.parametrize("options", [[], ["--rerecord"]])
@pytest.mark.parametrize("is_stored_first", [True, False])
def test_a_retry_takes_the_place_of_a_reply_that_was_never_seen(upstream, options, is_stored_first):
    with recording(upstream, *options) as server:
        with timing_out(server, upstream):
            assert server.ask(prompt("another")).text == "reply 2"
        if is_stored_first:
            upstream.gate.set()
            wait_until(lambda: "#1" in server.printed)
        assert [server.ask().text, server.ask().text] == ["reply 3", "reply 4"]
        assert server.ask(path="/session/2" + CHAT).text == "reply 3"
        upstream.gate.set()
        server.stop()
    assert replies() == ["reply 2", "reply 3", "reply 4"]


def test_an_unseen_reply_stays_unless_its_own_session_asks_again(upstream):
    with recording(upstream) as server:
        with timing_out(server, upstream):
            pass
        assert server.ask(path="/session/2" + CHAT).text == "reply 2"
        upstream.gate.set()
        wait_until(lambda: replies() == ["reply 2", "reply 1"])


def test_an_unseen_reply_that_was_edited_is_not_replaced(upstream):
    with recording(upstream) as server:
        with timing_out(server, upstream):
            pass
        upstream.gate.set()
        wait_until(RECORDED.exists)
        RECORDED.write_text(RECORDED.read_text().replace("reply 1", "edited"))
        server.ask(path="/session/2" + CHAT)
        server.ask()
    assert replies()[0] == "edited"


def test_a_stream_that_was_left_on_purpose_keeps_its_place(upstream):
    gate = threading.Event()
    answers = iter([Reply(sse(chat("left ", "early")), gate=gate), Reply(sse(chat("whole")))])
    upstream.answer = lambda _: next(answers)
    with recording(upstream) as server:
        with server.connect() as connection:
            connection.request("POST", CHAT, as_bytes(prompt()))
            connection.getresponse().close()
        with ThreadPoolExecutor() as pool:
            pool.submit(server.ask)
            wait_until(lambda: len(upstream.received) == 2)
            gate.set()
        server.stop()
    assert replies() == ["left early", "whole"]


def test_overlapping_requests_that_replay_cannot_tell_apart_are_stored_as_they_arrived(upstream):
    Path("reccli.toml").write_text('mask = ["$.user"]')
    upstream.gate.clear()
    with recording(upstream) as server, ThreadPoolExecutor() as pool:
        first = pool.submit(server.ask, prompt(user="a"))
        wait_until(lambda: upstream.received)
        assert server.ask(prompt(user="b")).text == "reply 2"
        upstream.gate.set()
        assert first.result().text == "reply 1"
    assert replies() == ["reply 1", "reply 2"]


def test_each_provider_has_its_own_replies(upstream):
    routes = ["", "/to/a", "/to/b"]
    with recording(upstream, "--upstream", f"a={upstream.url}", "--upstream", f"b={upstream.url}") as server:
        live = {route: server.ask(path=f"/session/{len(upstream.received)}{route}{CHAT}").text for route in routes}
    assert len(set(live.values())) == 3
    tape("old", "from another recorder")
    with served("tapes") as server:
        for route in reversed(routes * 2):
            assert server.ask(path=route + CHAT, name="recorded").text == live[route]
            assert server.ask(path=route + CHAT, name="old").text == "from another recorder"
        assert "it came under /to/c, but" in server.ask(path="/to/c" + CHAT, name="recorded").text


@pytest.mark.parametrize("names", [[None, "t", "u"], ["t", None, "u", None], ["t", "u", None]])
def test_a_request_without_a_name_gets_its_own_reply(upstream, names):
    for options in ([], ["--rerecord"]):
        with recording(upstream, *options) as server:
            live = [server.ask(name=name).text for name in names]
            server.stop()
        with served("tapes") as server:
            assert [server.ask(name=name).text for name in names] == live


@pytest.mark.parametrize(
    "path", ["/v1/models/{}", "/models/org/{}", "/v1/vector_stores/{}/files", "/openai/deployments/{}/embeddings"]
)
def test_an_id_that_looks_like_a_version_counts(path):
    recorded = read_address(path.format("v2"))
    assert not recorded.agrees_with(read_address(path.format("v3")), has_body=True)
    assert recorded.agrees_with(read_address("/v1beta" + path.format("v2")), has_body=False)


@pytest.mark.parametrize("key", ["Fn71mzQq55aaBBccDD93xx", "kQzXw-RtYbN_mLpVcHsJdGfAeUiOaZxWqErTyAzFuBnMk7Q%3D%3D"])
def test_a_random_code_in_the_query_is_a_key_and_no_other_code_is(upstream, key):
    body = prompt(code="Zq81nxRr66bbCCddEE04yy")
    with recording(upstream) as server:
        server.ask(body, f"{CHAT}?code={key}")
        server.ask(prompt(), f"{CHAT}?code=US")
        kept = server.stop().err + RECORDED.read_text()
    assert (key[:20] in kept, body["code"] in kept) == (False, True)
    with served("tapes") as server:
        assert server.ask(body, f"/session/1{CHAT}?code={key}").text == "reply 1"
        assert server.ask(body, f"/session/2{CHAT}?code=dummy").text == "reply 1"
        assert [server.ask(prompt(), f"{CHAT}?code={code}").status for code in ("US", "DE")] == [200, 400]


@pytest.mark.parametrize("suffix", [".yaml", ".yml"])
def test_nothing_is_forwarded_while_the_cassette_cannot_be_read(upstream, suffix):
    file = Path(tape("t", "old")).rename(f"tapes/t{suffix}")
    whole = file.read_text()
    file.write_text("<<<<<<< HEAD\n" + whole)
    before = snapshot()
    with recording(upstream) as server:
        assert "mend or delete it first" in server.ask(name="t").text
        assert (upstream.received, snapshot()) == ([], before)
        file.write_text(whole)
        wait_until(lambda: server.ask(name="t").text == "old")
        assert server.ask(prompt("new"), name="t").text == "reply 1"


def test_a_killed_servers_spare_goes_when_its_cassette_is_next_written(upstream):
    with recording(upstream) as server:
        server.ask(prompt("long " * 14_000))
        server.stop()
    other = Path("tapes/.abcdefgh.reccli-tmp")  # of a command that is about to save
    other.touch()
    GrowingFile(str(RECORDED.resolve()), RECORDED.stat().st_size, b"version: 1\n").insert(b"")
    assert len(list(Path("tapes").glob("*.reccli-tmp"))) == 2
    with recording(upstream) as server:
        server.ask()
    assert list(Path("tapes").glob("*.reccli-tmp")) == [other]
