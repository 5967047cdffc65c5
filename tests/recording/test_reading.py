import codecs
import gzip
import json

import pytest

from reccli.errors import Damaged, NotARecording
from reccli.recording import reading
from tests.support import CAPITAL, CASSETTE, FIXTURES, as_bytes, chat, chunk, completion, jsonl, only, read, sse

SAMPLES = {
    "llama-stack": CAPITAL.read_bytes(),
    "cassette": CASSETTE.read_bytes(),
    "chunked": (FIXTURES / "http/chat-logprobs.http").read_bytes(),
    "lengths": (FIXTURES / "llm-engine/completions.http").read_bytes(),
    "sse": sse(chat("Low", " tide.")),
    "lines": jsonl(chat("Low", " tide.")),
}


def crlf(data):
    return data.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


SAVED_AS = {
    "bom": lambda data: codecs.BOM_UTF8 + data,
    "crlf": crlf,
    "lf": lambda data: data.replace(b"\r\n", b"\n"),
    "cr": lambda data: data.replace(b"\r\n", b"\n").replace(b"\n", b"\r"),
    "powershell": lambda data: crlf(data).decode().encode("utf-16"),
    "utf-16 with no mark": lambda data: data.decode().encode("utf-16-be"),
    "gzip": gzip.compress,
    "blank lines around": lambda data: b"\n\n" + data + b"\n\n",
}

PASTED_AS = {
    "table": lambda data: b"12 lines\nJSON\n" + b"\n|\n|\n".join(data.splitlines()).replace(b"|\n\n", b"|\n") + b"\n|",
    "numbered": lambda data: b"$ bat x\n" + b"".join(b"%3d | %s\n" % line for line in enumerate(data.splitlines())),
    "compose": lambda data: b"".join(b"web-1  | %s\n" % line for line in data.splitlines()),
    "log": lambda data: b"[INFO] calling the model\n" + data + b"\n",
    "fenced": lambda data: b"It said:\n```\n" + data + b"\n```\nAny ideas?\n",
}


def replies(data):
    return [exchange.choices for exchange in read(data).exchanges]


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(sample, way):
    saved = SAVED_AS[way](SAMPLES[sample])
    assert replies(saved) == replies(SAMPLES[sample])
    assert not any(exchange.problems for exchange in read(saved).exchanges)


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("way", PASTED_AS)
def test_pasted_text_is_read_with_a_warning(sample, way):
    pasted = PASTED_AS[way](SAMPLES[sample])
    assert replies(pasted) == replies(SAMPLES[sample])
    assert read(pasted).exchanges[0].problems[0].code == "pasted"


@pytest.mark.parametrize("sample", ["chunked", "lengths", "sse"])
def test_trailing_spaces_do_not_hide_a_reply(sample):
    assert replies(SAMPLES[sample].replace(b"\r\n", b"  \r\n")) == replies(SAMPLES[sample])


@pytest.mark.parametrize("index", [0.0, "0"])
def test_an_index_may_be_respelled(index):
    assert only(sse([chunk("Low", index=index), chunk(" tide", index=index)])).choices[0].text == "Low tide"


def test_a_page_that_quotes_a_response_is_passed_over_in_a_folder():
    with pytest.raises(NotARecording):
        reading.read("README.md", PASTED_AS["fenced"](SAMPLES["sse"]) + b"\n| a | b |\n", named=False)


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\x89PNG\r\n\x1a\n\0\0",
        b"just words\n",
        b'{"name": "a-package", "version": "1.0"}',
        b'{"name": "a-package", broken}',
        b'{"question": "Why?", "choices": [{"index": 0, "text": "Because"}]}',
        b'{"error": "Something went wrong", "title": "Translations"}',
        b'{"interactions": [{"request": {"method": "GET", "path": "/"}, "response": {"status": 200}}]}',
        b"POST /v1/chat/completions HTTP/1.1\nHost: example.com\n\n{}",
        b"data: some yaml\nother: key\n",
    ],
)
def test_other_files_are_not_recordings(content):
    with pytest.raises(NotARecording):
        reading.read("file", content, named=False)


@pytest.mark.parametrize(
    ("content", "cause", "line"),
    [
        (b"\n".join(SAMPLES["llama-stack"].split(b"\n")[:40]), "it ends too early", 40),
        (SAMPLES["llama-stack"].replace(b'"POST",', b'"POST"'), "broken JSON", 5),
        (SAMPLES["llama-stack"].replace(b"POST", b"P\xd6ST"), "not UTF-8", 4),
        (b"interactions:\n- request: [\n  uri: {\n", "broken YAML", 4),
        (
            b"\n<<<<<<< HEAD\n" + sse(chat("a")) + b"=======\n" + sse(chat("b")) + b">>>>>>> topic\n",
            "merge conflict",
            2,
        ),
        (gzip.compress(SAMPLES["llama-stack"])[:900], "gzip", None),
    ],
    ids=["cut", "comma", "latin-1", "yaml", "conflict", "gzip"],
)
def test_a_damaged_recording_names_its_line_and_cause(content, cause, line):
    with pytest.raises(Damaged, match=cause) as raised:
        reading.read("file", content, named=False)
    assert raised.value.file == "file"
    assert raised.value.line == line


def test_a_json_array_cut_short_shows_what_arrived():
    exchange = only(json.dumps(chat("Low", " tide"), indent=2)[:-40])
    assert exchange.choices[0].text == "Low tide"
    assert exchange.problems


def test_a_log_of_whole_responses_is_one_exchange_a_line():
    exchanges = read(jsonl([completion("One"), completion("Two")])).exchanges
    assert [(exchange.choices[0].text, exchange.streamed) for exchange in exchanges] == [("One", False), ("Two", False)]


def test_an_integer_beyond_64_bits_stays_exact():
    call = {"id": "c1", "function": {"name": "f", "arguments": {"n": 2**70 + 1}}}
    assert only(as_bytes(completion(None, tool_calls=[call]))).choices[0].tool_calls[0].arguments == {"n": 2**70 + 1}
