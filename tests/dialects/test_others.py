import base64
import math
import struct

import pytest

from reccli.model import Failure, ToolCall, Usage
from tests.samples import ARGUMENTS, WHOLE
from tests.support import FIXTURES, completion, jsonl, llama_stack, only, read


@pytest.mark.parametrize("name", WHOLE)
def test_a_whole_reply(name):
    exchange = only(WHOLE[name])
    (choice,) = exchange.choices
    assert (exchange.dialect, exchange.usage, exchange.problems) == (name.split()[0], Usage(3, 2), ())
    assert (choice.reasoning, choice.text, [(call.name, call.arguments) for call in choice.tool_calls]) == (
        "Hm.",
        "Six.",
        [("tides", ARGUMENTS)],
    )


def test_gemini_arguments_may_stream_as_paths():
    calls = [
        {"name": "tides", "willContinue": True},
        {"partialArgs": [{"jsonPath": "$.ports[0].name", "stringValue": "Ob"}]},
        {
            "partialArgs": [
                {"jsonPath": "$.ports[0].name", "stringValue": "an"},
                {"jsonPath": "$.day", "numberValue": 0},
            ]
        },
    ]
    exchange = only(jsonl({"candidates": [{"content": {"parts": [{"functionCall": call}]}}]} for call in calls))
    assert exchange.choices[0].tool_calls[0].arguments == {"ports": [{"name": "Oban"}], "day": 0}


def test_gemini_leaves_out_a_logprob_of_zero():
    result = {
        "chosenCandidates": [{"token": "Hi"}],
        "topCandidates": [{"candidates": [{"token": "Yo", "logProbability": -9}]}],
    }
    exchange = only(
        {"candidates": [{"content": {"parts": [{"text": "Hi"}]}, "finishReason": 1, "logprobsResult": result}]}
    )
    assert (exchange.choices[0].tokens, exchange.choices[0].finish_reason) == ([("Hi", 0.0, (("Yo", -9.0),))], 1)


def test_a_blocked_gemini_prompt_is_an_error():
    assert only({"promptFeedback": {"blockReason": "SAFETY"}}).error.type == "SAFETY"


def test_old_llama_cpp_gives_probabilities_and_repeats_them_at_the_end():
    entries = [{"content": "Hi", "probs": [{"tok_str": "Hi", "prob": 0.5}, {"tok_str": "Yo", "prob": 0}]}]
    events = [{"content": "Hi", "stop": False}, {"content": "", "stop": True, "stopped_eos": True}]
    (choice,) = only(jsonl(event | {"completion_probabilities": entries} for event in events)).choices
    assert choice.tokens == [("Hi", math.log(0.5), (("Hi", math.log(0.5)), ("Yo", -math.inf)))]
    assert choice.finish_reason == "eos"


def test_llm_engine_names_its_model_in_the_url():
    whole, streamed = read(FIXTURES / "llm-engine/completions.http").exchanges
    assert (whole.model, whole.usage, whole.choices[0].text) == ("llama-2-7b", Usage(6, 5), "The tide turns at six")
    assert whole.choices == streamed.choices
    assert only(FIXTURES / "llm-engine/stream-error.sse").error == Failure(
        "Internal error while generating.", None, 500
    )


def test_llm_engines_other_calls_are_summed_up():
    summaries = [exchange.summary for exchange in read(FIXTURES / "llm-engine/management.http").exchanges]
    assert {summary.kind for summary in summaries} == {"file", "fine-tune", "endpoint", "download", "batch"}
    assert summaries[5].headline == "fine-tune ft-tides01 (llama-2-7b.tides, SUCCESS)"
    assert summaries[7].headline == "fine-tune ft-tides01 cancelled"


@pytest.mark.parametrize(
    "body",
    [
        {"data": [{"embedding": [0.5, 0.25]}]},
        {"data": [{"embedding": base64.b64encode(struct.pack("<2f", 0.5, 0.25)).decode()}]},
        {"embeddings": [[0.5, 0.25]]},
        {"embeddings": {"float": [[0.5, 0.25]]}},
        {"embedding": {"values": [0.5, 0.25]}, "usageMetadata": {"promptTokenCount": 3}},
    ],
)
def test_embeddings_in_every_shape(body):
    summary = only(body).summary
    assert (summary.headline, summary.value) == ("1 embedding of 2 dimensions", [[0.5, 0.25]])


@pytest.mark.parametrize(
    "request_",
    [
        {
            "messages": [
                {"role": "system", "content": "Be brief."},
                {"role": "user", "content": [{"type": "text", "text": "When?"}]},
                {"role": "assistant", "tool_calls": [{"function": {"name": "tides", "arguments": '{"port": "Oban"}'}}]},
                {"role": "tool", "content": "Six."},
            ]
        },
        {
            "system": [{"type": "text", "text": "Be brief."}],
            "messages": [
                {"role": "user", "content": "When?"},
                {"role": "assistant", "content": [{"type": "tool_use", "name": "tides", "input": ARGUMENTS}]},
                {"role": "user", "content": [{"type": "tool_result", "content": "Six."}]},
            ],
        },
        {
            "instructions": "Be brief.",
            "input": [
                {"role": "user", "content": [{"type": "input_text", "text": "When?"}]},
                {"type": "function_call", "name": "tides", "arguments": '{"port": "Oban"}'},
                {"type": "function_call_output", "output": "Six."},
            ],
        },
        {
            "config": {"system_instruction": {"parts": [{"text": "Be brief."}]}},
            "contents": [
                {"parts": [{"text": "When?"}]},
                {"role": "model", "parts": [{"functionCall": {"name": "tides", "args": ARGUMENTS}}]},
                {"role": "user", "parts": [{"functionResponse": {"name": "tides", "response": "Six."}}]},
            ],
        },
    ],
)
def test_one_conversation_in_four_apis(request_):
    messages = only(llama_stack(completion("Six."), request_)).prompt.messages
    assert [(message.role, message.text, message.tool_calls) for message in messages] == [
        ("system", "Be brief.", []),
        ("user", "When?", []),
        ("assistant", "", [ToolCall(None, "tides", ARGUMENTS)]),
        ("tool", "Six.", []),
    ]
