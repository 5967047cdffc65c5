"""What a server must refuse, and what must not hold it up."""

import asyncio
import socket
from contextlib import ExitStack

import pytest

from reccli import limits
from reccli.serve.response_writer import ResponseWriter
from reccli.serve.responses import Playback
from tests.serve.support import CHAT, needs_a_fork, served, tape
from tests.support import as_bytes, cassette, chat, interaction, prompt, reccli, save, sse

pytestmark = needs_a_fork

PAGE = "http://localhost:5173"
PREFLIGHT = {"access-control-request-method": "POST", "access-control-request-headers": "authorization"}


@pytest.fixture(autouse=True)
def recording(isolated):
    tape("a", "Six", headers={"Access-Control-Allow-Origin": ["*"]})


def cors(answer):
    return {name: value for name, value in answer.headers.items() if name.startswith("access-control")}


def test_it_listens_on_loopback_and_refuses_a_foreign_host():
    with served("tapes", "--allow-host", "Mock") as server:
        assert server.url.startswith("http://127.0.0.1:")
        for host in ("localhost:1", "[::1]:1", "127.0.0.1", "mock:8000"):
            assert server.ask(headers={"host": host}).status == 200
        for host in ("evil.example", "localhost.evil.example:1", "127.0.0.1.evil.example", "192.0.2.1", ""):
            assert server.ask(headers={"host": host}).status == 403


def test_only_a_named_origin_gets_cors_headers():
    with served("tapes", "--allow-origin", PAGE + "/") as server:
        foreign = {"origin": "https://evil.example"}
        assert cors(server.ask()) == cors(server.ask(headers=foreign)) == {}
        refused = server.ask(method="OPTIONS", headers=foreign | PREFLIGHT)
        assert (refused.status, cors(refused)) == (403, {})
        assert cors(server.ask(headers={"origin": PAGE}))["access-control-allow-origin"] == PAGE
        allowed = server.ask(method="OPTIONS", headers={"origin": PAGE} | PREFLIGHT)
        assert (allowed.status, cors(allowed)["access-control-allow-headers"]) == (204, "authorization")


def test_a_request_past_the_limit_is_refused_before_its_body():
    with served("tapes") as server, server.connect() as connection:
        connection.putrequest("POST", CHAT)
        connection.putheader("content-length", limits.REQUEST_BYTES + 1)
        connection.endheaders()
        response = connection.getresponse()
        assert (response.status, b"limit of 64 MiB" in response.read()) == (413, True)


def test_so_is_one_that_does_not_state_its_size():
    with served("tapes") as server, server.connect() as connection:
        connection.request("POST", CHAT, (b" " * limits.MIB for _ in range(65)))
        assert connection.getresponse().status == 413


def test_clients_that_stall_leave_or_talk_nonsense_harm_no_other():
    save("tapes/slow.yaml", cassette(interaction(sse(chat("a", "b")), prompt("Slow"))))
    body = as_bytes(prompt("Slow"))
    head = b"POST %b HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % (CHAT.encode(), len(body))
    with served("tapes", "--pace", 3600) as server, ExitStack() as stalled:
        for data in (b"", head[:20], head + body[:9], head + body, b"\x16\x03\x01 nonsense\r\n\r\n"):
            stalled.enter_context(socket.create_connection(("127.0.0.1", server.port))).sendall(data)
            with socket.create_connection(("127.0.0.1", server.port)) as leaving:
                leaving.sendall(data)
        for odd in (b"{", b"\xff\0", b"[" * 5000, b'{"messages": 7, "model": {}}', b'{"a": "\\ud800", "b": NaN}'):
            assert server.ask(odd).status == 400
        assert server.ask().text == "Six"
        assert server.stop().status == 0


def test_a_probe_is_answered_and_an_offer_of_http2_is_passed_over():
    with served("tapes", "--strict") as server:
        assert server.ask(path="/api/hello", method="HEAD").status == 200
        assert server.ask(method="GET", headers={"connection": "Upgrade", "upgrade": "websocket"}).status == 426
        assert server.ask(headers={"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c"}).text == "Six"
        result = server.stop()
    assert (result.status, result.err.splitlines()[-1]) == (0, "3 requests: 1 played, 2 probes")


def test_pacing_stops_when_the_client_leaves():
    sent = []

    async def send(message):
        sent.append(message)

    async def receive():
        return {"type": "http.disconnect"}

    playback = Playback(200, {}, sse(chat("a", "b", "c")), is_stream=True)
    asyncio.run(asyncio.wait_for(ResponseWriter(send, receive, {}).play(playback, pace=3600), 30))
    assert sum(bool(message.get("body")) for message in sent) == 1


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = reccli("serve", "tapes", "--port", taken.getsockname()[1])
    assert (result.status, result.out, "address already in use" in result.err) == (2, "", True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "no such file or folder"),
        (["empty"], "there are no recordings with requests to serve"),
        (["tapes", "--host", "127.0.0.1", "--upstream", "http://127.0.0.1:9"], "cannot be combined"),
        (["tapes", "--rerecord"], "--upstream"),
        (["tapes/a.yaml", "--upstream", "http://127.0.0.1:9"], "needs one folder"),
        (["tapes", "--upstream", "bedrock=http://127.0.0.1:9"], "cannot be forwarded"),
        (["tapes", "--upstream", "http://127.0.0.1:9", "--upstream", "openai=http://127.0.0.1:8"], "given twice"),
        (["tapes", "--upstream", "http://user:secret@127.0.0.1:9"], "holds a credential"),
        (["tapes", "--upstream", "127.0.0.1:9"], "is not an address"),
    ],
)
def test_what_cannot_work_is_refused_at_start(arguments, cause):
    save("empty/notes.txt", "")
    result = reccli("serve", *arguments, "--run", "echo ran")
    assert (result.status, result.out, cause in result.err) == (2, "", True)


def test_it_is_not_its_own_upstream():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    result = reccli("serve", "tapes", "--port", port, "--upstream", f"http://localhost:{port}", "--run", "true")
    assert "this server's own address" in result.err


def test_a_dry_run_runs_nothing():
    result = reccli("serve", "tapes", "-n", "--upstream", "http://127.0.0.1:9", "--run", "echo ran")
    lines = ["would serve 1 exchange in 1 file", "misses of openai go to http://127.0.0.1:9, and are recorded in tapes"]
    assert (result.status, result.out, result.err.splitlines()) == (0, "", lines)
