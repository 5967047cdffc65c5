from reccli.model import ProviderTool, Token, ToolCall
from tests.samples import DIALECTS
from tests.support import only, sse, token


def reply(*events):
    exchange = only(sse(events))
    assert not exchange.problems
    return exchange.choices[0]


def test_responses_deltas_that_disagree_with_the_end_warn():
    events = DIALECTS["openai-responses"](["Low", " tide"])
    exchange = only(sse(events[:2] + events[3:]))
    assert [problem.code for problem in exchange.problems] == ["disagrees"]


def test_responses_separate_the_clients_calls_from_the_providers():
    call = {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "tides", "arguments": '{"day":3}'}
    search = {"type": "web_search_call", "id": "ws_1"}
    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]}
    whole = {"object": "response", "status": "completed", "output": [thought, search, call]}
    streamed = reply(
        {"type": "response.output_item.added", "output_index": 2, "item": call | {"arguments": ""}},
        {"type": "response.function_call_arguments.delta", "output_index": 2, "delta": '{"day":3}'},
        {"type": "response.output_item.done", "output_index": 2, "item": call},
        {"type": "response.completed", "response": whole},
    )
    assert streamed == only(whole).choices[0]
    assert streamed.reasoning == "Hm."
    assert streamed.tool_calls == (ToolCall("c1", "tides", {"day": 3}),)
    assert streamed.provider_tools == (ProviderTool("web_search", {}, None),)


def test_responses_prefer_the_final_logprobs():
    events = DIALECTS["openai-responses"](["Hi"])
    events[1]["logprobs"] = [token("Hi", -0.123456789)]
    assert reply(*events).tokens == [Token("Hi", -0.123456789, ())]
    events[-1]["response"]["output"][0]["content"][0]["logprobs"] = [token("Hi", -0.123457)]
    assert reply(*events).tokens == [Token("Hi", -0.123457, ())]
