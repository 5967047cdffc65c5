"""What a server remembers between requests: each session's place and bindings, and the files as they are now."""

import json
import os

import pytest

from tests import servers
from tests.serve.support import CHAT, needs_a_fork, served, tape, wait_until
from tests.servers import Reply
from tests.support import cassette, chat, completion, interaction, only, prompt, save, snapshot, sse

pytestmark = needs_a_fork

A, B, X, Y = (f"{digit * 8}-55d3-4b1f-9a0e-3f6b8d2c4e71" for digit in "1234")
MASKS = r"mask = ['[0-9a-f]{8}-[0-9a-f-]{27}', '/tmp/\S+', '$.user']"


def conversation(*pairs):
    save("reccli.toml", MASKS)
    save("tapes/a.yaml", cassette(*(interaction(completion(reply), prompt(question)) for question, reply in pairs)))


def within(session):
    return f"/session/{session}{CHAT}"


def test_each_session_keeps_its_place_however_many_there_are():
    tape("a", "one", "two")
    with served("tapes") as server:
        assert {server.ask(path=within(number)).text for number in range(250)} == {"one"}
        assert server.ask(headers={"x-reccli-session": "0", "x-reccli-cassette": "a"}).text == "two"
        assert [server.ask(path=path).text for path in (CHAT, within(0))] == ["one", "two"]
        assert server.stop().err.endswith("253 played (1 repeat)\n")


def test_only_a_session_with_an_id_records_more_once_old_replies_are_used_up():
    tape("a", "old")
    with servers.serving() as upstream, served("tapes", "--upstream", upstream.url) as server:
        upstream.answer = lambda _: Reply(completion(f"new {len(upstream.received)}"))
        assert [server.ask().text for _ in range(2)] == ["old", "old"]
        assert [server.ask(path=within(1)).text for _ in range(3)] == ["old", "new 1", "new 2"]
        assert [server.ask(path=within(2)).text for _ in range(3)] == ["old", "new 1", "new 2"]
    assert list(snapshot()) == ["tapes/a.yaml"]


def test_a_file_that_is_edited_added_or_deleted_takes_effect():
    tape("a", "one")
    with served("tapes") as server:
        assert [server.ask().text for _ in range(2)] == ["one", "one"]
        tape("a", "edited")
        assert server.ask().text == "edited"
        tape("b", "added", request=prompt("More?"))
        assert server.ask(prompt("More?")).text == "added"
        rival = tape("c", "rival")
        wait_until(lambda: server.ask().status == 400)
        os.remove(rival)
        assert server.ask().text == "edited"
        save("tapes/a.yaml", "interactions:\n- request: {")
        assert server.ask().status == 400
        assert "cannot serve tapes/a.yaml" in server.stop().err


def test_a_live_value_keeps_standing_for_the_one_that_it_matched():
    conversation(
        (f"Open {A}", "first"), (f"Open {B}", "second"), (f"Shut {A}", f"{A} shut"), (f"Shut {B}", f"{B}, {A}")
    )
    with served("tapes") as server:
        for session, (one, two) in enumerate([(X, Y), (Y, X)]):
            asked = [f"Open {one}", f"Open {two}", f"Shut {two}", f"Shut {one}"]
            got = [server.ask(prompt(text), within(session)).text for text in asked]
            assert got == ["first", "second", f"{two}, {one}", f"{one} shut"]


def test_the_plainly_nearest_is_played_and_its_folder_is_bound():
    conversation(("Sum /tmp/j1/invoice.txt", "invoice"), ("Sum /tmp/j1/lease.txt", "See /tmp/j1/b, not /tmp/j12"))
    with served("tapes") as server:
        assert server.ask(prompt("Sum /tmp/j7/lease.txt")).text == "See /tmp/j7/b, not /tmp/j12"


def test_a_quote_is_rewritten_over_chunks_and_may_come_back_where_no_mask_is():
    save("reccli.toml", MASKS)
    first = interaction(sse(chat("Hi cr", "ew-", "17.")), prompt(user="crew-17"))
    save("tapes/a.yaml", cassette(first, interaction(completion("Yes"), prompt("Am I crew-17?"))))
    with served("tapes") as server:
        assert only(server.ask(prompt(user="crew-29")).body).choices[0].text == "Hi crew-29."
        assert server.ask(prompt("Am I crew-29?")).text == "Yes"
        assert server.ask(prompt("Am I crew-29?"), within(2)).status == 400


def test_redacted_matches_one_run_and_is_never_repeated_for_another_value():
    tape("a", "one", "two", request=prompt("Judge REDACTED now", token="REDACTED"))
    with served("tapes") as server:

        def judge(who):
            return server.ask(prompt(f"Judge {who} now", token="any dummy")).text

        assert "has no answer" in judge("two words")
        assert [judge(who) for who in ("ann", "bob", "ann")] == ["one", "two", "one"]
        assert "another value in place of REDACTED" in judge("eve")


@pytest.mark.parametrize("prefixes", ["", "/to/other/session/1/cassette/a"])
def test_an_upstreams_address_leads_back_to_the_server_even_in_pieces(prefixes):
    with servers.serving() as upstream:
        base, foreign = f"{upstream.url}/base", f"{upstream.url}0/x"

        def answer(_):
            body = {"next": f"{base}/v1/files/1", "odd": f"{upstream.url}/odd", "foreign": foreign}
            return Reply(body, headers={"location": "/base/v1/files/2"}, pause=0.0001)

        def follow(server):
            own, got = server.url + prefixes, server.ask(path=f"{prefixes}/v1/files", method="GET")
            assert got.json == {"next": f"{own}/v1/files/1", "odd": f"{own}/odd", "foreign": foreign}
            assert got.headers["location"] == f"{own}/v1/files/2"
            assert server.ask({"file": got.json["next"]}, f"{prefixes}/v1/batches").status == 200
            assert server.ask(path=f"{prefixes}/odd", method="GET").status == 200
            return server.ask(path=f"{prefixes}/odd", method="DELETE", headers={"x-api-key": "sk-ant-" + "a1B2" * 9})

        upstream.answer = answer
        with served("tapes", "--upstream", base, "--upstream", f"other={base}") as server:
            assert (follow(server).status == 200) == bool(prefixes)  # a link is no reason to send another's key
        with served("tapes") as server:
            follow(server)
        assert [each.path for each in upstream.received[:3]] == ["/base/v1/files", "/base/v1/batches", "/odd"]
        assert json.loads(upstream.received[1].data) == {"file": f"{base}/v1/files/1"}
