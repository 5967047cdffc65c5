"""Makes a new case from a recording, and replays it through each provider's real SDK."""

import json
from pathlib import Path

import pytest
import vcr

from tests.samples import DIALECTS, FRAMINGS, RECORDERS, aws_frame
from tests.support import (
    cassette,
    chat,
    chunk,
    completion,
    interaction,
    jsonl,
    llama_stack,
    only,
    prompt,
    read,
    reccli,
    record,
    save,
    snapshot,
    sse,
)

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:cohere")

HOST = "http://127.0.0.1:9"
ASKED = [{"role": "user", "content": "When?"}]
PIECES = ["At", " six", " sharp"]


def named(events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()


def responses_events():
    events = json.loads(json.dumps(DIALECTS["openai-responses"](PIECES)))
    events[-2]["item"]["status"] = events[-1]["response"]["output"][0]["status"] = "completed"
    events[-1]["response"] |= {"completed_at": 1700000001, "incomplete_details": None}
    return [event | {"sequence_number": number} for number, event in enumerate(events)]


def openai_client():
    import openai

    return openai.OpenAI(api_key="x", base_url=f"{HOST}/v1")


# Each of these yields, for every event, its text and the ending that it states.
def stream_chat():
    for event in openai_client().chat.completions.create(model="m", messages=ASKED, stream=True):
        yield event.choices[0].delta.content, event.choices[0].finish_reason


def stream_responses():
    for event in openai_client().responses.create(model="m", input="When?", stream=True):
        is_incomplete = event.type == "response.incomplete"
        yield getattr(event, "delta", ""), is_incomplete and event.response.incomplete_details.reason


def stream_anthropic():
    import anthropic

    client = anthropic.Anthropic(api_key="x", base_url=HOST)
    with client.messages.stream(model="m", max_tokens=9, messages=ASKED) as stream:
        for text in stream.text_stream:
            yield text, None
        yield "", stream.get_final_message().stop_reason


def stream_gemini():
    from google import genai

    with genai.Client(api_key="x", http_options={"base_url": HOST, "api_version": "v1beta"}) as client:
        for event in client.models.generate_content_stream(model="m", contents="When?"):
            yield event.text, event.candidates[0].finish_reason


def stream_ollama():
    import ollama

    for event in ollama.Client(HOST).chat("m", ASKED, stream=True):
        yield event.message.content, event.done_reason


def stream_bedrock():
    import botocore.session

    keys = {"aws_access_key_id": "x", "aws_secret_access_key": "x"}
    client = botocore.session.get_session().create_client("bedrock-runtime", "us-east-1", endpoint_url=HOST, **keys)
    for event in client.converse_stream(modelId="m", messages=[])["stream"]:
        text = event.get("contentBlockDelta", {}).get("delta", {}).get("text")
        yield text, event.get("messageStop", {}).get("stopReason")


def stream_cohere():
    import cohere

    for event in cohere.ClientV2("x", base_url=HOST).chat_stream(model="m", messages=ASKED):
        if event.type == "content-delta":
            yield event.delta.message.content.text, None
        elif event.type == "message-end":
            yield "", event.delta.error or event.delta.finish_reason


def ollama_lines():
    return jsonl(event | {"message": event["message"] | {"role": "assistant"}} for event in DIALECTS["ollama"](PIECES))


def aws_frames():
    return b"".join(aws_frame(*next(iter(event.items()))) for event in DIALECTS["bedrock-converse"](PIECES))


GEMINI_PATH = "/v1beta/models/m:streamGenerateContent?alt=sse"
STREAMS = {  # the path, the body, and how many events there are up to the first piece of text
    stream_chat: ("/v1/chat/completions", sse(chat(*PIECES)), 1),
    stream_responses: ("/v1/responses", named(responses_events()), 2),
    stream_anthropic: ("/v1/messages", named(DIALECTS["anthropic-messages"](PIECES)), 3),
    stream_gemini: (GEMINI_PATH, sse(DIALECTS["gemini"](PIECES), done=False).replace(b"\n", b"\r\n"), 1),
    stream_ollama: ("/api/chat", ollama_lines(), 1),
    stream_bedrock: ("/model/m/converse-stream", aws_frames(), 2),
    stream_cohere: ("/v2/chat", named(DIALECTS["cohere-v2"](PIECES)), 2),
}


def edit_and_replay(stream, *options):
    """Return the text that the SDK yields from the edited recording, and its ending or the error that it raises."""
    path, body, _ = STREAMS[stream]
    file = save("a.yaml", cassette(interaction(body, url=HOST + path, headers={"Content-Type": ["text/event-stream"]})))
    assert reccli("edit", file, *options).status == 0
    text, end = "", None
    with vcr.use_cassette(str(file), record_mode="none"):
        try:
            for piece, ending in stream():
                text, end = text + (piece or ""), ending or end
        except Exception as error:
            end = error
    return text, end


@pytest.mark.parametrize(
    ("stream", "wanted", "spelled"),
    [
        (stream_chat, "length", "length"),
        (stream_chat, "refusal", "content_filter"),
        (stream_responses, "length", "max_output_tokens"),
        (stream_responses, "content_filter", "content_filter"),
        (stream_anthropic, "length", "max_tokens"),
        (stream_anthropic, "content_filter", "refusal"),
        (stream_gemini, "content_filter", "SAFETY"),
        (stream_gemini, "recitation", "RECITATION"),
        (stream_ollama, "length", "length"),
        (stream_bedrock, "content_filter", "content_filtered"),
        (stream_cohere, "length", "MAX_TOKENS"),
    ],
)
def test_the_sdk_reads_the_new_ending(stream, wanted, spelled):
    assert edit_and_replay(stream, "--finish", wanted, "--text", "At si") == ("At si", spelled)


@pytest.mark.parametrize(
    ("stream", "raised"),
    [
        (stream_chat, "APIError"),
        (stream_responses, "APIError"),
        (stream_anthropic, "rate_limit_error"),
        (stream_gemini, "429 RESOURCE_EXHAUSTED"),
        (stream_ollama, "ResponseError"),
        (stream_bedrock, "throttlingException"),
        (stream_cohere, "Not now"),  # this SDK raises nothing, and hands over the closing event
    ],
)
def test_the_sdk_yields_the_first_chunks_and_then_raises_the_error(stream, raised):
    text, end = edit_and_replay(stream, "--cut-after", STREAMS[stream][2], "--error", 429, "--message", "Not now")
    assert text == "At"
    assert "Not now" in str(end)
    assert raised in f"{type(end).__name__} {end}"


@pytest.mark.parametrize("stream", STREAMS)
def test_the_sdk_raises_the_message_of_an_error_in_place_of_the_reply(stream):
    text, end = edit_and_replay(stream, "--error", 400, "--message", "Too long — by far")
    assert not text
    assert "Too long — by far" in str(end)


def test_the_sdks_parser_raises_for_a_whole_reply_that_was_cut_off():
    import openai

    json_type = {"Content-Type": ["application/json"]}
    file = save(
        "a.yaml", cassette(interaction(completion("Six"), url=f"{HOST}/v1/chat/completions", headers=json_type))
    )
    assert reccli("edit", file, "--finish", "length").status == 0
    with vcr.use_cassette(str(file), record_mode="none"), pytest.raises(openai.LengthFinishReasonError):
        openai_client().chat.completions.parse(model="m", messages=ASKED)


def test_every_copy_of_a_responses_ending_follows_and_can_be_changed_back():
    file = save("a.sse", named(responses_events()))
    reccli("edit", file, "--finish", "length")
    text = file.read_text()
    assert '"completed"' not in text
    assert "response.completed" not in text
    assert text.count('"status": "incomplete"') == 3
    assert '"completed_at": null, "incomplete_details": {"reason": "max_output_tokens"}' in text
    reccli("edit", file, "--finish", "stop")
    assert file.read_bytes() == named(responses_events()).replace(b"1700000001", b"null")


def test_the_recorders_own_labels_follow_the_last_events_type():
    objects = llama_stack(responses_events())
    objects["response"]["body"][-1]["__type__"] = "openai.response_completed_event.ResponseCompletedEvent"
    lines = llama_stack([])
    lines["response"]["body"] = named(responses_events()).decode().splitlines()
    for document, label in (
        (objects, "incomplete_event.ResponseIncompleteEvent"),
        (lines, "event: response.incomplete"),
    ):
        file = save("a.json", document)
        assert reccli("edit", file, "--finish", "length").status == 0
        assert label in file.read_text()


@pytest.mark.parametrize(
    ("reply", "changed"),
    [
        (
            {"type": "message", "content": [], "stop_reason": "stop_sequence", "stop_sequence": "END"},
            {"stop_reason": "max_tokens", "stop_sequence": None},
        ),
        (
            {"content": "Six", "stop": True, "stopped_word": True, "stopped_limit": False, "stopping_word": "END"},
            {"stopped_word": False, "stopped_limit": True, "stopping_word": ""},
        ),
        (
            {"candidates": [{"finish_reason": 1}, {"finish_reason": 1}]},
            {"candidates": [{"finish_reason": 2}, {"finish_reason": 1}]},
        ),
        ({"outputText": "Six", "completionReason": "FINISH"}, {"completionReason": "LENGTH"}),
    ],
)
def test_the_fields_beside_an_ending_follow_it(reply, changed):
    file = save("a.yaml", cassette(interaction(reply)))
    assert reccli("edit", file, "--finish", "length", "--choice", 0).status == 0
    assert read(file).documents[0]["response"]["body"] == reply | changed


def test_a_gateways_copy_of_the_ending_keeps_its_providers_spelling():
    end = chunk(finish="stop")
    end["choices"][0]["native_finish_reason"] = "end_turn"
    file = save("a.sse", sse([chunk("Six"), end, end]))
    reccli("edit", file, "--finish", "length")
    assert file.read_text().count('"finish_reason": "length", "native_finish_reason": "max_tokens"') == 2


@pytest.mark.parametrize("dialect", [name for name in DIALECTS if name != "llm-engine"])
def test_every_dialect_can_be_cut_off(dialect):
    file = save("a.sse", sse(DIALECTS[dialect](PIECES), done=False))
    assert reccli("edit", file, "--finish", "length").status == 0
    assert str(only(file).choices[0].finish_reason).lower() in ("length", "max_tokens", "incomplete", "limit")
    assert "nothing to change" in reccli("edit", file, "--finish", "length").err


def test_a_call_can_be_cut_off_in_its_arguments():
    call = {"id": "c1", "type": "function", "function": {"name": "tide", "arguments": '{"port": "Brest"}'}}
    file = save("a.json", completion(None, tool_calls=[call]))
    assert reccli("edit", file, "--finish", "length", "--arguments", '{"port": "Br').status == 0
    assert only(file).choices[0].tool_calls[0].arguments == '{"port": "Br'


@pytest.mark.parametrize(
    ("body", "options", "cause"),
    [
        (sse(chat("Six")), ["--finish", "lenght"], "stop, length, content_filter"),
        (ollama_lines(), ["--finish", "content_filter"], "no ending"),
        (sse(chat("At", " six")[:-1], done=False), ["--finish", "length"], "cut short"),
        (sse(DIALECTS["llm-engine"](PIECES)), ["--finish", "length"], "does not say how it ended"),
        (sse(chat("Six")), ["--finish", "length", "--error", 500], "cannot be combined"),
        (sse(chat("Six")), ["--message", "No"], "only with --error"),
        (sse(chat("Six")), ["--test", "test_a", "--text", "No"], "either FILE or --test"),
        (completion("Six"), ["--error", 500, "--cut-after", 1], "no stream"),
        (llama_stack(chat("At", " six")), ["--error", 500, "--cut-after", 1], "cannot replay"),
    ],
)
def test_what_cannot_be_done_is_refused(body, options, cause):
    file = save("a", body)
    before = snapshot()
    result = reccli("edit", file, *options)
    assert (result.status, snapshot()) == (2, before)
    assert cause in result.err


def fails_in_its_stream(content, count=3):
    file = save("a", content)
    assert reccli("edit", file, "--cut-after", count, "--error", 503, "--message", "Not now").status == 0
    return only(file).error.message == "Not now" and only(file).choices[0].text.startswith("At")


@pytest.mark.parametrize("dialect", [name for name in DIALECTS if name != "bedrock-converse"])  # which is never SSE
def test_every_dialect_has_an_error_for_its_stream(dialect):
    assert fails_in_its_stream(sse(DIALECTS[dialect](PIECES), done=False))


@pytest.mark.parametrize("framing", FRAMINGS)
def test_every_framing_takes_an_error(framing):
    assert fails_in_its_stream(cassette(interaction(FRAMINGS[framing](chat(*PIECES)))))


@pytest.mark.parametrize("recorder", RECORDERS)
def test_every_recorder_takes_an_error_and_a_new_ending(recorder):
    content = RECORDERS[recorder](named(responses_events()))
    assert fails_in_its_stream(content)
    file = save("b", content)
    assert reccli("edit", file, "--finish", "length").status == 0
    assert list(read(file).stored.exchanges[0].response.names.values())[-1] == "response.incomplete"


def test_a_stream_that_is_stored_as_lines_takes_an_error():
    document = llama_stack([])
    document["response"]["body"] = named(DIALECTS["anthropic-messages"](PIECES)).decode().splitlines()
    assert fails_in_its_stream(document)
    assert json.loads(Path("a").read_text())["response"]["body"][8:10] == ["", "event: error"]


def test_a_transient_error_in_a_stream_keeps_the_reply_behind_it():
    file = save("a.yaml", cassette(interaction(sse(chat(*PIECES)))))
    for _ in range(2):
        assert reccli("edit", file, "-e", 0, "--cut-after", 1, "--error", 500, "--transient").status == 0
        assert [each.choices[0].text for each in read(file).exchanges] == ["At", "At six sharp"]


OLD, NEW = "tests/test_tides.py::test_low", "tests/test_tides.py::test_cut"


def test_two_commands_make_a_new_case_and_leave_the_old_one():
    save("tests/test_tides.py", f"def test_low(): ...\ndef test_cut(): ...\nOTHER = '{OLD}'\n")
    save("tests/cassettes/test_tides/test_low.yaml", cassette(interaction(completion("Six"))))
    save("tests/cassettes/test_tides/test_cut_twice.yaml", cassette(interaction(completion("Six"))))
    before = snapshot()
    assert "no recording belongs" in reccli("edit", "--test", NEW, "--finish", "length").err
    assert reccli("mv", "--copy", OLD, NEW).out.startswith("copied")
    assert reccli("edit", "--test", NEW, "--finish", "length").status == 0
    assert only(Path("tests/cassettes/test_tides/test_cut.yaml")).choices[0].finish_reason == "length"
    assert before.items() < snapshot().items()
    edited = snapshot()
    assert "is taken" in reccli("mv", "--copy", OLD, NEW).err
    assert snapshot() == edited


def test_a_test_with_a_file_for_each_turn_is_copied_and_edited_by_turn():
    save("tests/test_tides.py", "def test_low(): ...\ndef test_cut(): ...\n")
    later = prompt()
    later["messages"] += [{"role": "assistant", "content": "Six"}, {"role": "user", "content": "Sure?"}]
    record(llama_stack(completion("Six")))
    record(llama_stack(completion("Yes"), later))
    before = snapshot()
    assert reccli("mv", "--copy", OLD, NEW).status == 0
    assert "turns 0 to 1" in reccli("edit", "--test", NEW, "--finish", "length").err
    assert reccli("edit", "--test", "test_cut", "-e", 1, "--finish", "length").status == 0
    assert before.items() < snapshot().items()
    copies = [only(Path(file)) for file in snapshot() if file not in before]
    endings = {(each.test_id, each.choices[0].text, each.choices[0].finish_reason) for each in copies}
    assert endings == {(NEW, "Six", "stop"), (NEW, "Yes", "length")}
    assert reccli("rekey", "--check", "tests").status == 0


def test_a_test_with_several_parameters_must_be_named_whole():
    save("tests/test_tides.py", "def test_low(): ...\n")
    for port in ("brest", "cork"):
        save(f"tests/cassettes/test_tides/test_low[{port}].yaml", cassette(interaction(completion("Six"))))
    assert "2 tests" in reccli("edit", "--test", OLD, "--text", "Ten").err
    assert reccli("mv", "--copy", f"{OLD}[cork]", f"{OLD}[vigo]").status == 0
    assert "test_low[vigo].yaml" in reccli("edit", "--test", f"{OLD}[vigo]", "--text", "Ten").out
