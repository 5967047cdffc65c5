"""What a provider does on its own side: its tools, approvals, compaction, guardrails, caches and stored prompts."""

import json

import pytest

from reccli.model import ProviderTool, Usage
from tests.support import cassette, completion, interaction, only, read, reccli, save, sse


def whole_and_streamed(*items):
    response = {"object": "response", "status": "completed", "output": list(items)}
    events = []
    for index, item in enumerate(items):
        for stage in ("added", "done"):
            events.append({"type": f"response.output_item.{stage}", "output_index": index, "item": item})
    return [response, sse([*events, {"type": "response.completed", "response": response}])]


def test_gemini_lists_the_search_that_it_ran():
    parts = [
        {"toolCall": {"id": "a1", "toolType": "GOOGLE_SEARCH_WEB", "args": {"queries": ["tides"]}}},
        {"toolResponse": {"id": "a1", "toolType": "GOOGLE_SEARCH_WEB", "response": {"found": 2}}},
        {"hologram": {"size": 3}},
    ]
    exchange = only({"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]})
    (choice,) = exchange.choices
    assert choice.provider_tools == (ProviderTool("google_search_web", {"queries": ["tides"]}, {"found": 2}),)
    assert "a part with hologram was not read" in exchange.problems[0].message


APPROVAL = {"type": "mcp_approval_request", "id": "r1", "name": "tides", "server_label": "sea", "arguments": '{"n": 1}'}


@pytest.mark.parametrize("body", whole_and_streamed(APPROVAL))
def test_a_request_for_approval_shows_the_call(body):
    (choice,) = only(body).choices
    assert choice.provider_tools == (ProviderTool("tides", {"n": 1}, None),)
    assert choice.notes == ("waits for approval to call tides on sea",)
    assert not choice.tool_calls


def test_the_answer_to_an_approval_is_linked_to_its_request():
    answer = {"type": "mcp_approval_response", "approval_request_id": "r1", "approve": True}
    asked, answered = only(cassette(interaction(completion("Six"), {"input": [APPROVAL, answer]}))).prompt.messages
    assert asked.tool_calls[0].id == answered.parts[0].call_id == "r1"
    assert answered.text == "true"


SHELL = {"type": "shell_call", "id": "s1", "call_id": "c1", "action": {"commands": ["date"]}}


@pytest.mark.parametrize(
    "body", whole_and_streamed(SHELL, {"type": "shell_call_output", "call_id": "c1", "output": [{"stdout": "Monday"}]})
)
def test_a_hosted_shell_has_its_output(body):
    (choice,) = only(body).choices
    assert choice.provider_tools == (ProviderTool("shell", {"commands": ["date"]}, [{"stdout": "Monday"}]),)
    assert not choice.notes


def test_a_compaction_has_its_summary():
    message = {"type": "message", "role": "assistant", "stop_reason": "end_turn"}
    deltas = [{"type": "compaction_delta", "content": piece} for piece in ("They spoke ", "of tides.")]
    events = [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "compaction", "content": None}},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
    ]
    for body in (message | {"content": [{"type": "compaction", "content": "They spoke of tides."}]}, sse(events)):
        assert only(body).choices[0].provider_tools == (ProviderTool("compaction", {}, "They spoke of tides."),)


def test_content_that_is_an_object_is_the_text():
    reply = completion("")
    reply["choices"][0]["message"]["content"] = {"title": "Low tide"}
    path = save("a.json", reply)
    assert only(path).choices[0].finish_reason == "stop"
    assert not only(path).problems
    assert reccli("replace", "Low", "High", path).status == 0
    assert json.loads(only(path).choices[0].text) == {"title": "High tide"}
    assert reccli("edit", path, "--text", "Six").status == 2


@pytest.mark.parametrize(
    ("url", "request_body"),
    [
        ("/v1/responses", {"prompt": {"id": "pmpt_1", "variables": {"port": "Brest"}}}),
        ("/v1/responses", {"prompt": {"id": "pmpt_1", "variables": {"port": {"type": "input_text", "text": "Brest"}}}}),
        ("/model/m/converse", {"promptVariables": {"port": {"text": "Brest"}}}),
    ],
)
def test_a_stored_prompts_variables_are_its_messages(url, request_body):
    (message,) = only(cassette(interaction(completion("Six"), request_body, url=url))).prompt.messages
    assert message.role == "variable port"
    assert message.text == "Brest"


def test_a_titan_reply_that_a_guardrail_blocked_has_floats_and_no_finish_reason():
    counts = {"index": 0.0, "totalOutputTextTokenCount": 3.0, "inputTextTokenCount": 6.0}
    blocked = only(sse([{"outputText": "Blocked", **counts, "amazon-bedrock-guardrailAction": "INTERVENED"}]))
    assert blocked.choices[0].text == "Blocked"
    assert blocked.choices[0].notes == ("a guardrail intervened",)
    assert repr(blocked.usage) == repr(Usage(6, 3))
    assert not blocked.problems


@pytest.mark.parametrize(
    "body",
    [
        {"type": "message", "role": "assistant", "content": [], "usage": {"cache_creation_input_tokens": 7}},
        {"output": {"message": {"content": []}}, "stopReason": "end_turn", "usage": {"cacheWriteInputTokens": 7}},
        {"object": "response", "usage": {"input_tokens_details": {"cache_write_tokens": 7}}},
        completion("Six") | {"usage": {"prompt_tokens_details": {"cache_write_tokens": 7}}},
    ],
)
def test_tokens_written_to_a_cache_are_counted(body):
    path = save("a.json", body)
    assert read(path).exchanges[0].usage.cache_write == 7
    assert "7 written to cache" in reccli("show", path).out
