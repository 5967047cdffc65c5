"""Any dialect, in any framing, packing and container, cut anywhere, gives the same reply."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reccli.model import Problem, ToolCall
from tests.samples import CONTAINERS, DIALECTS, FRAMINGS, PACKINGS
from tests.support import FIXTURES, chat, chunk, http, jsonl, llama_stack, only, read, sse

EDGE_CASES = [json.loads(line) for line in (FIXTURES / "edge-cases/expected.jsonl").read_bytes().splitlines()]
cuts = st.lists(st.integers(0, 2000), max_size=12)


def cut_in_utf16(text, places):
    """Cut as a JavaScript server might: even inside a surrogate pair."""
    units = text.encode("utf-16-le")
    edges = sorted({0, len(units), *(2 * place % (len(units) + 2) for place in places)})
    return [units[a:b].decode("utf-16-le", "surrogatepass") for a, b in pairwise(edges)]


@pytest.mark.parametrize("dialect", DIALECTS)
@given(
    text=st.text(min_size=1),
    pieces=cuts,
    chunks=cuts,
    framing=st.sampled_from(list(FRAMINGS)),
    packing=st.sampled_from(list(PACKINGS)),
)
def test_a_reply_is_the_same_however_its_chunks_and_bytes_are_cut(dialect, text, pieces, chunks, framing, packing):
    body = PACKINGS[packing](FRAMINGS[framing](DIALECTS[dialect](cut_in_utf16(text, pieces))))
    exchange = only(http(body, cuts=chunks))
    assert exchange.dialect == dialect
    assert exchange.choices[0].text == text
    assert exchange.problems == ()


def test_http_chunks_may_be_one_byte_each():
    body = sse(chat("潮", "汐 🐙")).decode("unicode_escape").encode("utf-16", "surrogatepass").decode("utf-16").encode()
    assert only(http(body, cuts=range(len(body)))).choices[0].text == "潮汐 🐙"


@given(arguments=st.dictionaries(st.text(), st.integers() | st.text()), places=cuts)
def test_tool_arguments_are_the_same_however_they_are_cut(arguments, places):
    fragments = [
        {"index": 0, "function": {"arguments": piece}} for piece in cut_in_utf16(json.dumps(arguments), places)
    ]
    opening = {"index": 0, "id": "c1", "function": {"name": "tides"}}
    events = [chunk(tool_calls=[fragment]) for fragment in [opening, *fragments]]
    assert only(sse(events)).choices[0].tool_calls == (ToolCall("c1", "tides", arguments),)


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("packing", PACKINGS)
def test_every_container_takes_every_packing(container, packing):
    exchange = only(CONTAINERS[container](PACKINGS[packing](sse(chat("Low", " tide.")))))
    assert exchange.container == container.split()[0]
    assert exchange.choices[0].text == "Low tide."
    assert exchange.problems == ()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_stream_cut_short_warns_and_shows_what_arrived(dialect):
    events = DIALECTS[dialect](["Low", " tide", " at six."])
    arrived = next(i for i, event in enumerate(events) if "at six" in json.dumps(event))
    exchange = only(llama_stack(events[:arrived]))
    assert exchange.choices[0].text == "Low tide"
    assert exchange.problems == (Problem("cut-short", f"the stream is cut short: it stops after event {arrived}"),)


@pytest.mark.parametrize("dialect", sorted(DIALECTS.keys() - {"anthropic-text"}))
def test_streams_that_run_together_are_separate_exchanges(dialect):
    first, second = DIALECTS[dialect](["One", "."]), DIALECTS[dialect](["Two", "."])
    second = json.loads(json.dumps(second).replace('1"', '2"'))
    assert [exchange.choices[0].text for exchange in read(jsonl(first + second)).exchanges] == ["One.", "Two."]


def test_streams_that_run_together_in_one_http_body_are_choices_with_a_warning():
    exchange = only(http(sse(chat("One")) + sse(chat("Two"))))
    assert [choice.text for choice in exchange.choices] == ["One", "Two"]
    assert [problem.code for problem in exchange.problems] == ["run-together"]


def test_one_unreadable_event_costs_only_itself():
    lines = sse(chat("Low", " tide", " at six.")).split(b"\n")
    lines[2] = lines[2][:50]
    exchange = only(b"\n".join(lines))
    assert exchange.choices[0].text == "Low at six."
    assert "line 3" in exchange.problems[0].message


@pytest.mark.parametrize("case", EDGE_CASES, ids=lambda case: case["file"])
def test_edge_case(case):
    exchange = only(FIXTURES / "edge-cases" / case["file"])
    assert bool(exchange.problems) == case.get("warns", False)
    assert "usage" not in case or {"input": exchange.usage.input, "output": exchange.usage.output} == case["usage"]
    for expected, choice in zip(case["choices"], exchange.choices, strict=True):
        found = vars(choice) | {
            "logprobs": [[token.text, token.logprob] for token in choice.tokens],
            "tool_calls": [{"name": call.name, "arguments": call.arguments} for call in choice.tool_calls],
        }
        assert {key: found[key] for key in expected} == expected, case["why"]
