"""`edit` carries a changed tool call into later requests under any id, and names each quote that it leaves."""

import json

import pytest

from tests.support import cassette, completion, interaction, read, reccli, save

ASKED = {"role": "user", "content": "How deep?"}


def call(id_, lake="Ohrid", **more):
    return {
        "id": id_,
        "type": "function",
        "function": {"name": "depth", "arguments": json.dumps({"lake": lake, **more})},
    }


def sent_back(*calls):
    results = [{"role": "tool", "tool_call_id": each["id"], "content": "288"} for each in calls]
    return [{"role": "assistant", "tool_calls": list(calls)}, *results]


def turn(history, *calls):
    reply = completion(None, tool_calls=list(calls)) if calls else completion("288 m")
    return interaction(reply, {"model": "demo", "messages": [ASKED, *history]})


def edit(turns, *options):
    """Return the warnings, and the lakes in the calls of each request."""
    file = save("a.yaml", cassette(*turns))
    result = reccli("edit", file, "--arguments", '{"lake": "Prespa"}', *options)
    assert result.status == 0
    lakes = []
    for exchange in read(file).exchanges:
        lakes.append([each.arguments["lake"] for message in exchange.prompt.messages for each in message.tool_calls])
    return result.err, lakes


def test_of_two_equal_calls_with_the_clients_ids_the_right_one_changes():
    turns = [turn([], call("c1"), call("c2")), turn(sent_back(call("own-1"), call("own-2")))]
    assert edit(turns, "-e", 0, "--call", 1) == ("", [[], ["Ohrid", "Prespa"]])


def test_ids_that_are_new_in_each_request_are_followed():
    first = call("own-1", "Bled")
    turns = [turn(sent_back(first), call("c2")), turn(sent_back(first | {"id": "own-2"}) + sent_back(call("own-3")))]
    assert edit(turns, "-e", 0) == ("", [["Bled"], ["Bled", "Prespa"]])


def test_the_quote_of_another_replys_call_stays():
    turns = [turn([], call("c1")), turn(sent_back(call("c1"))), turn([], call("c2")), turn(sent_back(call("c2")))]
    assert edit(turns, "-e", 0) == ("", [[], ["Prespa"], [], ["Ohrid"]])


def test_a_quote_that_may_be_of_either_reply_stays_and_is_named():
    turns = [turn([], call("c1")), turn(sent_back(call("own"))), turn([], call("c2")), turn(sent_back(call("own")))]
    warnings, lakes = edit(turns, "-e", 0)
    assert lakes == [[], ["Prespa"], [], ["Ohrid"]]
    assert "exchange 3 still has the old tool call" in warnings


@pytest.mark.parametrize(
    "history",
    [
        sent_back(call("own", unit="m")),
        [{"role": "user", "content": "Go on."}, *sent_back(call("c1"))],
        [*sent_back(call("c1")), {"role": "user", "content": 'You asked for {"lake": "Ohrid"}.'}],
    ],
)
def test_a_quote_that_is_left_is_named(history):
    assert "a.yaml, exchange 1" in edit([turn([], call("c1")), turn(history)], "-e", 0)[0]


def test_a_short_reply_that_the_client_added_to_is_named():
    file = save("a.yaml", cassette(turn([]), turn([{"role": "assistant", "content": "Bot: 288 m"}, ASKED])))
    assert "exchange 1 has the old reply" in reccli("edit", file, "-e", 0, "--text", "54 m").err
