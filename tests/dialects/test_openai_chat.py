import math

import pytest

from reccli.model import ToolCall
from tests.samples import DIALECTS
from tests.support import chat, chunk, completion, jsonl, only, read, sse, token


def reply(*events):
    exchange = only(sse(events))
    assert not exchange.problems
    return exchange.choices[0]


def with_choice(event, **fields):
    return event | {"choices": [event["choices"][0] | fields]}


def test_a_refusal_has_its_own_text_and_logprobs():
    choice = reply(with_choice(chunk(refusal="No."), logprobs={"content": None, "refusal": [token("No.")]}))
    assert choice.text == ""
    assert choice.refusal == "No."
    assert choice.tokens[0].text == "No."


@pytest.mark.parametrize(
    "delta",
    [
        {"reasoning": "Hm."},
        {"reasoning_content": "Hm."},
        {"reasoning_details": [{"text": "H"}, {"summary": "m."}, {"data": "opaque"}]},
        {"reasoning": "Hm.", "reasoning_details": [{"text": "Hm."}]},
    ],
)
def test_reasoning_counts_once_under_any_name(delta):
    assert reply(chunk(**delta)).reasoning == "Hm."


def test_text_that_a_server_repeats_counts_once():
    growing = [
        with_choice(chunk("Low"), message={"content": "Low"}),
        with_choice(chunk(" tide"), message={"content": "Low tide"}),
    ]
    assert reply(*growing).text == "Low tide"
    assert reply(with_choice(chunk("Low"), text="Low")).text == "Low"
    assert reply(with_choice(chunk("", reasoning="Hm."), text="Hm.")).text == ""


def test_a_whole_reply_may_carry_an_empty_delta():
    exchange = only(with_choice(completion("Six."), delta={"role": "assistant", "content": ""}))
    assert exchange.choices[0].text == "Six."
    assert exchange.streamed is False


def test_ids_that_change_with_every_chunk_do_not_split_a_stream():
    assert (
        reply(chunk("Low", id="a"), chunk(" tide", id="b", finish="stop"), chunk("", id="c", role="assistant")).text
        == "Low tide"
    )


def test_calls_with_no_id_and_the_same_index_stay_apart():
    calls = [{"index": 0, "id": "", "function": {"name": "tides", "arguments": f'{{"day": {day}}}'}} for day in (1, 2)]
    assert [call.arguments for call in reply(*(chunk(tool_calls=[call]) for call in calls)).tool_calls] == [
        {"day": 1},
        {"day": 2},
    ]


def test_an_old_function_call_counts_and_a_nameless_one_does_not():
    assert reply(
        chunk(function_call={"name": "tides", "arguments": "{"}), chunk(function_call={"arguments": "}"})
    ).tool_calls == (ToolCall(None, "tides", {}),)
    assert reply(chunk("Hi", function_call={"name": "", "arguments": ""})).tool_calls == ()


@pytest.mark.parametrize(
    "logprobs",
    [
        {"content": [token("Hi", -0.5, [("Yo", -2.0)])]},
        {"tokens": ["Hi"], "token_logprobs": [-0.5], "top_logprobs": [{"Yo": -2.0}]},
        {"tokens": ["Hi"], "token_logprobs": [-0.5], "top_logprobs": [[{"token": "Yo", "logprob": -2.0}]]},
        {"content": [{"token": "Hi", "prob": math.exp(-0.5), "top_probs": [{"token": "Yo", "prob": math.exp(-2)}]}]},
    ],
)
def test_logprobs_in_every_shape(logprobs):
    ((text, logprob, ((other, other_logprob),), _),) = reply(with_choice(chunk("Hi"), logprobs=logprobs)).tokens
    assert text == "Hi"
    assert logprob == pytest.approx(-0.5)
    assert other == "Yo"
    assert other_logprob == pytest.approx(-2)


def test_a_wrongly_typed_field_is_a_warning():
    exchange = only(sse([chunk("Low"), chunk(7), chunk(" tide")]))
    assert exchange.choices[0].text == "Low tide"
    assert "event 2" in exchange.problems[0].message


def test_an_event_of_another_dialect_is_not_dropped_silently():
    assert "ollama" in only(sse([chunk("Low"), DIALECTS["ollama"]([" tide"])[0]])).problems[0].message


def test_a_second_stream_may_open_with_a_role_alone():
    second = [chunk(role="assistant", id="b"), chunk(reasoning="Hm.", id="b"), *chat("Two", id="b")]
    assert [
        (exchange.choices[0].text, exchange.choices[0].reasoning)
        for exchange in read(jsonl(chat("One") + second)).exchanges
    ] == [
        ("One", ""),
        ("Two", "Hm."),
    ]


def test_a_second_stream_after_an_unfinished_one_is_not_joined_silently():
    events = [chunk("On"), chunk("e"), chunk(role="assistant", id="b"), *chat("Two", id="b")]
    assert [problem.code for problem in only(jsonl(events)).problems] == ["run-together"]


def test_an_event_that_is_not_json_is_kept_as_text():
    recording = read(sse(chat("Low"), done=False) + b"data: upstream hiccup\n\n")
    assert recording.documents[0]["response"]["body"][-1] == "upstream hiccup"
    assert [problem.message for problem in recording.exchanges[0].problems] == ["event 3 is text, not JSON"]


@pytest.mark.parametrize(
    "change",
    [
        {"usage": {"completion_tokens": 3}},
        {"model": "other"},
        {"choices": [chunk("c", logprobs=[token("c")])["choices"][0]]},
        {"choices": [chunk("c", finish="length")["choices"][0]]},
        {"choices": [chunk("c", index=1)["choices"][0]]},
        {"choices": [chunk("c", reasoning="hm")["choices"][0]]},
        {"choices": [chunk(7)["choices"][0]]},
        {"error": {"message": "overloaded"}},
    ],
)
def test_a_chunk_that_stands_out_from_a_run_of_text_is_read_whole(change):
    def reading(*before):
        exchange = only(sse([*before, chunk("c") | change], done=False))
        return exchange.choices, exchange.usage, exchange.model, exchange.error, [p.code for p in exchange.problems]

    in_a_run = reading(chunk("a"), chunk("b"))
    assert in_a_run == reading(chunk("a"), chunk("b", refusal=""))
    assert in_a_run != reading(chunk("a"), chunk("b"), chunk("x"))


def test_repeated_chunks_with_logprobs_each_count():
    assert len(only(sse(chat("la", "la", "la", logprobs=True))).choices[0].tokens) == 3
