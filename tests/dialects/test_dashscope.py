"""DashScope's replies, whose streams may restate all their text in each event."""

from itertools import accumulate

import pytest

from tests.support import cassette, interaction, only, prompt, reccli, save, sse

SHAPES = {
    "text": lambda text, end: {"text": text, "finish_reason": end},
    "message": lambda text, end: {"choices": [{"message": {"content": text}, "finish_reason": end}]},
    "parts": lambda text, end: {"choices": [{"message": {"content": [{"text": text}]}, "finish_reason": end}]},
}


def events(texts, shape="message"):
    ends = ["null"] * (len(texts) - 1) + ["stop"]
    return [{"output": SHAPES[shape](*each), "request_id": "r1"} for each in zip(texts, ends, strict=True)]


def call(stream, **parameters):
    request = {"model": "demo", "input": {"messages": prompt()["messages"]}, "parameters": parameters}
    return cassette(interaction(sse(stream, done=False), request))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("form", [list, accumulate])
def test_a_stream_counts_its_text_once(shape, form):
    exchange = only(call(events(list(form(["Low", " tide", " at", " six", ""])), shape)))
    assert (exchange.choices[0].text, exchange.choices[0].finish_reason) == ("Low tide at six", "stop")
    assert exchange.prompt.messages[0].parts[0].text == "When is low tide?"
    assert not exchange.problems


def test_the_request_settles_a_stream_that_could_be_either():
    assert only(call(events(["1", "10"]), incremental_output=True)).choices[0].text == "110"
    assert only(call(events(["1", "10"]))).choices[0].text == "10"


def test_an_edit_reaches_every_restatement():
    path = save("a.yaml", call(events(list(accumulate(["At Br", "est", " at", " six"])))))
    assert reccli("replace", "Brest", "Oban", path).status == 0
    assert (only(path).choices[0].text, only(path).problems) == ("At Oban at six", ())
    assert b"Br" not in path.read_bytes()


def test_restated_arguments_count_once():
    stream = events(["", "", ""])
    for event, arguments in zip(stream, accumulate(['{"port', '": "Oban', '"}']), strict=True):
        stored = {"id": "c1", "index": 0, "function": {"name": "tides", "arguments": arguments}}
        event["output"]["choices"][0]["message"]["tool_calls"] = [stored]
    (found,) = only(call(stream)).choices[0].tool_calls
    assert (found.id, found.name, found.arguments) == ("c1", "tides", {"port": "Oban"})


def test_damage_is_found():
    assert only(call(events(["Low", "Low tide", "Low tide."])[:-1])).problems[0].code == "cut-short"
    changed = events(["L", "Lo", "Low", "Low ", "Low t", "High tide"])
    assert only(call(changed)).problems[0].code == "disagrees"


def test_embeddings_and_rankings_are_wrapped_too():
    embedded = {"output": {"embeddings": [{"embedding": [0.5, 0.25], "text_index": 0}]}, "request_id": "r1"}
    ranked = {"output": {"results": [{"index": 0, "relevance_score": 0.5}]}, "request_id": "r1"}
    assert [only(cassette(interaction(body))).kind for body in (embedded, ranked)] == ["embeddings", "rerank"]
