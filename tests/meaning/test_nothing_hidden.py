"""Only what a dialect lists as volatile is noise."""

import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reccli import dialects
from reccli.diff import textconv_view
from reccli.meaning import compare
from reccli.meaning.operands import Rules, operand
from reccli.output import change_text
from tests import sweep
from tests.rich_samples import CHAT_REQUEST, EXCHANGES, RESPONSES_REQUEST, RESPONSES_STREAM, RESPONSES_WHOLE, TWINS
from tests.support import URL, cassette, chat, chunk, completion, interaction, llama_stack, prompt, read, sse, token

# A reply's own tool-call ids link to nothing within the exchange.
UNLINKED = {"call_c", "c1", "s1"}


def compared(a, b, number=0):
    return compare.compare(operand(a, number, Rules()), operand(b, number, Rules()), Rules())


def paths(a, b, number=0):
    return [change_text.format_path(change) for change in compared(read(a), read(b), number).changes]


def test_every_dialect_has_a_sample():
    read_as = {sweep.recorded({"request": r, "response": body}).exchanges[0].dialect for r, body in EXCHANGES.values()}
    assert read_as == {dialect.NAME for dialect in dialects.DIALECTS}


@pytest.mark.parametrize("name", EXCHANGES)
def test_any_one_changed_value_is_seen_unless_it_is_listed_as_volatile(name):
    exchange = dict(zip(("request", "response"), EXCHANGES[name], strict=True))
    original = sweep.recorded(exchange)
    noise = sweep.listed_as_volatile(original, exchange)
    hidden, hidden_from_git, reported_noise = [], [], []
    for location, value in sweep.leaves(exchange):
        other = sweep.recorded(sweep.changed(exchange, location, value))
        is_an_id = location[-1] in ("id", "toolUseId")
        if location in noise or (is_an_id and location[0] == "response" and value in UNLINKED):
            if not is_an_id and sweep.is_seen_by_diff(original, other):
                reported_noise.append(location)
            continue
        if not sweep.is_seen_by_diff(original, other):
            hidden.append(location)
        if not isinstance(value, bool) and "index" not in str(location[-1]).lower():  # the driver shows no numbering
            hidden_from_git += [location] * (not sweep.is_seen_by_git(original, other))
    assert hidden == []
    assert hidden_from_git == []
    assert reported_noise == []


@pytest.mark.parametrize("name", TWINS)
def test_a_stream_equals_its_twin(name):
    whole, stream = (sweep.recorded({"request": CHAT_REQUEST, "response": body}) for body in TWINS[name])
    comparison = compared(whole, stream)
    assert comparison.changes == []
    assert "streaming" in comparison.set_aside


def test_what_a_twin_leaves_uncompared_is_named():
    whole = read(completion("Six") | {"provider": "east"})
    assert compared(whole, read(sse(chat("Six")))).left_out == ("provider",)


@given(st.lists(st.integers(1, 11), max_size=5))
def test_the_rest_of_a_stream_does_not_depend_on_its_cuts(cuts):
    def stream(edges):
        pieces = ["harbour seal"[start:end] for start, end in pairwise(edges)]
        events = [
            chunk("x" * len(piece), gloss=piece) | {"region": "west", "usage": {"completion_tokens": end, "cost": end}}
            for piece, end in zip(pieces, edges[1:], strict=True)
        ]
        return read(sse([*events, chunk(finish="stop")]))

    whole, cut = stream([0, 12]), stream(sorted({0, 12, *cuts}))
    assert compared(whole, cut).same
    assert textconv_view.text(whole) == textconv_view.text(cut)
    assert cut.exchanges[0].rest.fields["choices"][0]["delta"] == {"gloss": "harbour seal"}


@pytest.mark.parametrize("reply", [RESPONSES_WHOLE, RESPONSES_STREAM])
def test_an_echoed_setting_is_reported_once(reply):
    def recording(asked, echoed):
        text = json.dumps(reply).replace('"temperature": 0.5', f'"temperature": {echoed}')
        return sweep.recorded({"request": RESPONSES_REQUEST | {"temperature": asked}, "response": json.loads(text)})

    def changed(*values):
        return [change_text.format_path(change) for change in compared(recording(0.5, 0.5), recording(*values)).changes]

    assert changed(0.9, 0.9) == ["parameters.temperature"]
    assert changed(0.5, 0.9) == ["echo.temperature"]
    assert textconv_view.text(recording(0.9, 0.9)).count("0.9") == 1


def tool_turn(first, second, results):
    calls = [{"id": id_, "function": {"name": "tide", "arguments": "{}"}} for id_ in (first, second)]
    answers = [{"role": "tool", "tool_call_id": id_, "content": text} for id_, text in zip(results, "AB", strict=True)]
    return llama_stack(chat("Six"), {"messages": [{"role": "assistant", "tool_calls": calls}, *answers]})


def test_ids_compare_by_what_they_link():
    assert compared(read(tool_turn("a", "b", "ab")), read(tool_turn("x", "y", "xy"))).set_aside == ("ids",)
    assert paths(tool_turn("a", "b", "ab"), tool_turn("a", "b", "ba")) == [
        "prompt[1].parts[0].answers",
        "prompt[2].parts[0].answers",
    ]


def test_an_id_in_a_later_url_links_to_the_reply_that_gave_it():
    def polling(first, second, polled):
        replies = [interaction(completion("Six") | {"id": id_}) for id_ in (first, second)]
        return cassette(*replies, interaction({"ok": True}, url=f"{URL}/{polled}"))

    original = polling("resp_one", "resp_two", "resp_one")
    assert paths(original, polling("resp_111", "resp_222", "resp_111"), 2) == []
    assert paths(original, polling("resp_two", "resp_one", "resp_one"), 2) == ["url"]


def test_the_method_the_url_the_status_and_lasting_headers_count():
    def call(**how):
        return cassette(interaction(completion("Six"), **how))

    usual = {"request_headers": {"User-Agent": ["a"]}, "headers": {"Date": ["Mon"]}}
    assert paths(call(**usual), call(request_headers={"User-Agent": ["b"]}, headers={"Date": ["Tue"]})) == []
    assert paths(call(**usual), call(request_headers={"Anthropic-Beta": ["x"]})) == ["request_headers.anthropic-beta"]
    assert paths(call(), call(url=URL + "?api-version=2")) == ["url"]
    assert paths(call(), call(status=201)) == ["status"]
    assert paths(call(), call().replace(b"POST", b"PUT")) == ["method"]


def test_a_key_in_a_url_is_neither_a_difference_nor_printed():
    a, b = (cassette(interaction(completion("Six"), url=f"{URL}?key={key}")) for key in ("hunter2", "hunter3"))
    assert paths(a, b) == []
    assert "hunter" not in textconv_view.text(read(a))


def test_nothing_is_noise_in_an_unknown_api():
    a, b = (cassette(interaction({"gate_id": gate}, url="https://flights.example/next")) for gate in ("A1", "F9"))
    assert paths(a, b) == ["result.gate_id"]


def test_one_setting_under_another_name_is_a_change():
    a, b = (llama_stack(chat("Six"), prompt(**{name: 9})) for name in ("max_tokens", "max_completion_tokens"))
    assert paths(a, b) == ["parameters.max_tokens.sent_as"]


def upload(boundary, content):
    head = 'Content-Disposition: form-data; name="file"; filename="a.wav"'
    entry = interaction({"text": "Six"})
    entry["request"]["body"] = f"--{boundary}\r\n{head}\r\n\r\n".encode() + content + f"\r\n--{boundary}--\r\n".encode()
    return read(cassette(entry))


def test_an_upload_is_compared_by_its_parts():
    assert compared(upload("aaa", b"\xff\0"), upload("bbb", b"\xff\0")).set_aside == ("the multipart boundary",)
    (change,) = compared(upload("aaa", b"\xff\0"), upload("bbb", b"\xff\0\0")).changes
    assert change_text.format_path(change) == "parameters.file.content"
    assert change.b.startswith("3 bytes of binary data, crc ")


@pytest.mark.parametrize("logprob", [float("nan"), float("-inf"), -9999.0])
def test_a_logprob_that_is_not_finite_counts(logprob):
    a, b = (sse([chunk("Six", logprobs=[token("Six", value)])]) for value in (-0.1, logprob))
    assert paths(a, b) == ["choices[0].logprobs[0]"]
    assert paths(b, b + b"\n") == []
    assert textconv_view.text(read(a)) != textconv_view.text(read(b))


def test_plain_text_events_and_their_names_count():
    def stream(name, word):
        return cassette(interaction(f"event: {name}\ndata: {word}\n\n"))

    assert paths(stream("output", "Yes"), stream("output", " Yes")) == ["choices[0].text"]
    assert paths(stream("notes", "Yes"), stream("logs", "Yes")) == ['rest["event names"][0]']


def test_usage_that_only_stream_options_brought_is_set_aside():
    counted = [*chat("Six"), chunk() | {"choices": [], "usage": {"prompt_tokens": 3, "cost": 1}}]
    asking = llama_stack(counted, prompt(stream_options={"include_usage": True}))
    assert "stream_options" in compared(read(llama_stack(chat("Six"))), read(asking)).set_aside
    assert "usage.input" in paths(llama_stack(chat("Six")), llama_stack(counted))
