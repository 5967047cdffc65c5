"""A sound reply of each API that `rerun` speaks passes however it is worded, and each kind of damage is caught."""

import json
from collections.abc import Callable
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reccli.requests.soundness import Fault, check_reply, read_demands
from tests.support import cassette, interaction, read

SCHEMA = {"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]}
TIDES = {"name": "tides", "parameters": SCHEMA}
ASKED = [{"role": "user", "content": "Tide?"}]


class Said(NamedTuple):
    text: str = ""
    calls: tuple = ()  # each a name and its arguments
    reasoning: str = ""
    ending: str = "normal"


def chat(said, ending):
    calls = [{"id": "c", "function": {"name": name, "arguments": json.dumps(given)}} for name, given in said.calls]
    message = {"role": "assistant", "content": said.text, "reasoning_content": said.reasoning, "tool_calls": calls}
    return {"object": "chat.completion", "choices": [{"index": 0, "message": message, "finish_reason": ending}]}


def completions(said, ending):
    return {"object": "text_completion", "choices": [{"index": 0, "text": said.text, "finish_reason": ending}]}


def responses(said, ending):
    output = [
        {"type": "reasoning", "id": "r", "summary": [{"type": "summary_text", "text": said.reasoning}]},
        {"type": "message", "id": "m", "role": "assistant", "content": [{"type": "output_text", "text": said.text}]},
        *({"type": "function_call", "call_id": "c", "name": n, "arguments": json.dumps(a)} for n, a in said.calls),
    ]
    state = {"status": "incomplete", "incomplete_details": {"reason": ending}}
    return {"object": "response", "output": output} | ({"status": ending} if ending == "completed" else state)


def anthropic(said, ending):
    content = [{"type": "thinking", "thinking": said.reasoning}, {"type": "text", "text": said.text}]
    content += [{"type": "tool_use", "id": "c", "name": name, "input": given} for name, given in said.calls]
    return {"type": "message", "role": "assistant", "content": content, "stop_reason": ending}


def gemini(said, ending):
    parts = [{"text": said.reasoning, "thought": True}, {"text": said.text}]
    parts += [{"functionCall": {"name": name, "args": given}} for name, given in said.calls]
    return {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": ending}]}


def interactions(said, ending):
    outputs = [{"type": "text", "text": said.text}]
    outputs += [{"type": "function_call", "id": "c", "name": name, "arguments": given} for name, given in said.calls]
    return {"object": "interaction", "id": "i", "status": ending, "outputs": outputs}


def ollama_chat(said, ending):
    calls = [{"function": {"name": name, "arguments": given}} for name, given in said.calls]
    message = {"role": "assistant", "content": said.text, "thinking": said.reasoning, "tool_calls": calls}
    return {"model": "m", "created_at": "2026-01-01T00:00:00Z", "message": message, "done": True, "done_reason": ending}


def ollama_generate(said, ending):
    body = {"model": "m", "created_at": "2026-01-01T00:00:00Z", "response": said.text, "thinking": said.reasoning}
    return body | {"done": True, "done_reason": ending}


class Api(NamedTuple):
    reply: Callable
    path: str
    request: dict
    endings: dict
    demands: dict  # what a request adds to ask for each thing


FUNCTIONS = {"tools": [{"type": "function", "function": TIDES}]}
FLAT_FUNCTIONS = {"tools": [{"type": "function", **TIDES}]}
OPENAI_ENDINGS = {"normal": "stop", "length": "length", "filter": "content_filter"}
OLLAMA_ENDINGS = {"normal": "stop", "length": "length"}
APIS = [
    Api(
        chat,
        "/v1/chat/completions",
        {"messages": ASKED, **FUNCTIONS},
        OPENAI_ENDINGS | {"call": "tool_calls"},
        {
            "must call": {"tool_choice": "required"},
            "no call": {"tool_choice": "none"},
            "one call": {"parallel_tool_calls": False},
            "two choices": {"n": 2},
            "json": {"response_format": {"type": "json_object"}},
        },
    ),
    Api(completions, "/v1/completions", {"prompt": "Tide?"}, OPENAI_ENDINGS, {"two choices": {"n": 2}}),
    Api(
        responses,
        "/v1/responses",
        {"input": "Tide?", **FLAT_FUNCTIONS},
        {"normal": "completed", "length": "max_output_tokens", "filter": "content_filter"},
        {
            "must call": {"tool_choice": {"type": "function", "name": "tides"}},
            "no call": {"tool_choice": "none"},
            "one call": {"parallel_tool_calls": False},
            "json": {"text": {"format": {"type": "json_object"}}},
        },
    ),
    Api(
        anthropic,
        "/v1/messages",
        {"messages": ASKED, "tools": [{"name": "tides", "input_schema": SCHEMA}]},
        {"normal": "end_turn", "length": "max_tokens", "filter": "refusal", "call": "tool_use"},
        {
            "must call": {"tool_choice": {"type": "any"}},
            "no call": {"tool_choice": {"type": "none"}},
            "one call": {"tool_choice": {"type": "auto", "disable_parallel_tool_use": True}},
        },
    ),
    Api(
        gemini,
        "/v1beta/models/m:generateContent",
        {"contents": [{"parts": [{"text": "Tide?"}]}], "tools": [{"functionDeclarations": [TIDES]}]},
        {"normal": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"},
        {
            "must call": {"toolConfig": {"functionCallingConfig": {"mode": "ANY"}}},
            "no call": {"toolConfig": {"functionCallingConfig": {"mode": "NONE"}}},
            "two choices": {"generationConfig": {"candidateCount": 2}},
            "json": {"generationConfig": {"responseMimeType": "application/json"}},
        },
    ),
    Api(
        interactions,
        "/v1beta/interactions",
        {"input": "Tide?", **FLAT_FUNCTIONS},
        {"normal": "completed", "call": "requires_action"},
        {"must call": {"generation_config": {"tool_choice": "any"}}},
    ),
    Api(ollama_chat, "/api/chat", {"messages": ASKED, **FUNCTIONS}, OLLAMA_ENDINGS, {"json": {"format": "json"}}),
    Api(ollama_generate, "/api/generate", {"prompt": "Tide?"}, OLLAMA_ENDINGS, {"json": {"format": "json"}}),
]
each_api = pytest.mark.parametrize("api", APIS, ids=lambda api: api.reply.__name__)
WORDS = st.text(st.characters(categories=("L", "N")), min_size=1, max_size=20).map("Low {}".format)
BLANKS = st.text(" \n\t", max_size=3)
few = settings(max_examples=5, derandomize=True)


def find_faults(body, request, path, status=200):
    item = interaction(body, {"model": "m", **request}, url=f"http://127.0.0.1{path}", status=status)
    (reply,) = read(cassette(item)).located
    return {check.fault for check in check_reply(reply, read_demands(reply)) if check.why}


def judge(api, said, demand=None):
    body = api.reply(said, api.endings.get(said.ending, said.ending))
    return find_faults(body, api.request | api.demands.get(demand, {}), api.path)


@each_api
@few
@given(WORDS, WORDS)
def test_a_sound_reply_passes_however_it_is_worded(api, text, reasoning):
    assert judge(api, Said(text, reasoning=reasoning)) == set()
    assert judge(api, Said(json.dumps({"tide": text})), "json") == set()
    assert judge(api, Said(text), "no call") == set()
    if "tools" in api.request:
        call = Said(calls=[("tides", {"port": text})], ending="call" if "call" in api.endings else "normal")
        assert judge(api, call, "must call") == judge(api, call, "one call") == set()


@each_api
@few
@given(WORDS, BLANKS)
def test_each_kind_of_damage_is_caught(api, text, blank):
    call = ("tides", {"port": text})
    damages = [
        (Said(blank), None, Fault.EMPTY),
        (Said(blank, reasoning=text), None, Fault.EMPTY),
        (Said(text), "json", Fault.INVALID_FORMAT),
        (Said(text), "two choices", Fault.BROKEN_DEMANDS),
        (Said(text), "must call", Fault.BROKEN_DEMANDS),
        (Said(calls=[call]), "no call", Fault.BROKEN_DEMANDS),
        (Said(calls=[call, call]), "one call", Fault.BROKEN_DEMANDS),
    ]
    endings = {"length": Fault.CUT_OFF, "filter": Fault.REFUSED, "call": Fault.INVALID_TOOL_CALLS}
    damages += [(Said(text, ending=name), None, fault) for name, fault in endings.items() if name in api.endings]
    if "tools" in api.request:
        bad_calls = [("winds", {"port": text}), ("tides", {"port": 7}), ("tides", {})]
        damages += [(Said(calls=[bad]), None, Fault.INVALID_TOOL_CALLS) for bad in bad_calls]
    for said, demand, fault in damages:
        if demand is None or demand in api.demands:
            assert judge(api, said, demand) == {fault}, said
    assert find_faults({"error": {"message": text}}, api.request, api.path, 400) == {Fault.ERRORS}
    assert find_faults({}, api.request, api.path) == {Fault.EMPTY}
    assert judge(api, Said(text, ending="unheard_of"))


@pytest.mark.parametrize(
    ("path", "request_", "wrap"),
    [
        ("/v1/embeddings", {"input": "Tide"}, lambda vector: {"object": "list", "data": [{"embedding": vector}]}),
        ("/api/embed", {"input": "Tide"}, lambda vector: {"model": "m", "embeddings": [vector]}),
        ("/v1beta/models/m:embedContent", {"content": {"parts": []}}, lambda vector: {"embedding": {"values": vector}}),
    ],
)
def test_an_embedding_needs_a_direction(path, request_, wrap):
    assert find_faults(wrap([0.5, -0.25]), request_, path) == set()
    assert find_faults(wrap([0.0, 0.0]), request_, path) == {Fault.EMPTY}
    assert find_faults(wrap([]), request_, path) == {Fault.EMPTY}


@pytest.mark.parametrize(
    ("tool", "name", "arguments"),
    [
        ({"name": "pay", "parameters": {"properties": {"sum": {"multipleOf": 0.01}}}}, "pay", {"sum": 19.99}),
        ({"type": "namespace", "name": "sea", "tools": [{"type": "function", **TIDES}]}, "tides", {"port": "Ayr"}),
    ],
)
def test_a_valid_call_is_no_fault(tool, name, arguments):
    body = responses(Said(calls=[(name, arguments)]), "completed")
    assert find_faults(body, {"input": "Tide?", "tools": [{"type": "function"} | tool]}, "/v1/responses") == set()


def test_a_tool_may_be_declared_in_the_input_or_come_with_a_toolset():
    called = Said(calls=[("tides", {"port": "Ayr"})])
    added = {"input": [{"type": "additional_tools", "role": "developer", **FLAT_FUNCTIONS}, *ASKED]}
    assert find_faults(responses(called, "completed"), added, "/v1/responses") == set()
    toolset = {"messages": ASKED, "tools": [{"type": "browser_toolset_20260801"}]}
    assert find_faults(anthropic(called, "tool_use"), toolset, "/v1/messages") == set()


@pytest.mark.parametrize(
    "tool",
    [
        {"computerUse": {"environment": "ENVIRONMENT_BROWSER"}},
        *(
            {"functionDeclarations": [{"name": "tides", "parameters": {"properties": {"day": day}}}]}
            for day in (
                {"type": "INTEGER", "format": "enum", "enum": ["1", "2"]},
                {"oneOf": [{"type": "INTEGER"}, {"type": "NUMBER"}]},
            )
        ),
    ],
)
def test_a_call_is_judged_by_geminis_own_rules(tool):
    request = {"contents": [{"parts": [{"text": "Tide?"}]}], "tools": [tool]}
    body = gemini(Said(calls=[("tides", {"day": 2})]), "STOP")
    assert find_faults(body, request, "/v1beta/models/m:generateContent") == set()


def test_a_limit_of_zero_is_no_limit():
    body = chat(Said("Low tide at noon"), "stop")
    assert find_faults(body, {"messages": ASKED, "max_tokens": 0}, "/v1/chat/completions") == set()
    assert find_faults(body, {"messages": ASKED, "max_tokens": 1}, "/v1/chat/completions") == {Fault.BROKEN_DEMANDS}
