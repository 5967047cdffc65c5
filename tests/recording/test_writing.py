"""Every writer, in every container: no change keeps the bytes, twice equals once, and the rest survives."""

import codecs
import gzip
import json
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from reccli.edit import set_unset
from reccli.errors import ReadOnly, Refused
from reccli.meaning import normalize
from reccli.recording import writing
from reccli.recording.turns import Conversation
from reccli.secrets import redaction
from reccli.secrets.search import Policy
from tests.samples import CONTAINERS, DIALECTS, FRAMINGS, PACKINGS, RECORDERS, SECRET, aws_frame
from tests.support import (
    FIXTURES,
    as_bytes,
    cassette,
    chat,
    http,
    interaction,
    jsonl,
    llama_stack,
    only,
    read,
    sse,
    with_text,
)


def normalized(level, recording):
    return normalize.plan_conversation(level, Conversation.from_recording(recording))


def after(changes, data):
    return changes[0].content if changes else data


def edited(data, text, position=0):
    recording = read(data)
    return after(with_text(recording, recording.located[0], position, text), data)


WRITERS = {
    "edit": lambda data: edited(data, "High water."),
    "set": lambda data: after(
        set_unset.set_values("$.response.body[0].note", "é", True, None, read(data)).changes, data
    ),
    "unset": lambda data: after(set_unset.unset_values("$.response.body[*].created", None, read(data)).changes, data),
    "normalize": lambda data: after(normalized(normalize.Level(everything=True), read(data)).changes, data),
    "redact": lambda data: after(
        redaction.redact(lambda _: Policy(patterns=[re.compile("tide")]), read(data)).changes, data
    ),
}

pieces = st.lists(st.text("ab '\"\\\né🐙", max_size=8), min_size=1, max_size=6)
wrappings = st.tuples(*(st.sampled_from(list(table)) for table in (CONTAINERS, PACKINGS, FRAMINGS)))


def wrapped(events, wrapping):
    container, packing, framing = wrapping
    return CONTAINERS[container](PACKINGS[packing](FRAMINGS[framing](events)))


@pytest.mark.parametrize("writer", WRITERS)
@given(pieces=pieces, wrapping=wrappings)
def test_twice_equals_once(writer, pieces, wrapping):
    data = wrapped(chat("Low ti", "de ", *pieces), wrapping)
    once = WRITERS[writer](data)
    assert once != data
    assert WRITERS[writer](once) == once
    assert not only(once).problems


@pytest.mark.parametrize("dialect", DIALECTS)
@given(pieces=pieces, text=st.text("ab '\"\\\né🐙", max_size=20), wrapping=wrappings)
def test_any_reply_takes_any_text(dialect, pieces, text, wrapping):
    assume("".join(pieces))
    data = wrapped(DIALECTS[dialect](pieces), wrapping)
    assert edited(data, "".join(pieces)) == data
    exchange = only(edited(data, text))
    assert exchange.choices[0].text == text
    assert exchange.problems == ()


# What each writer should make of the bytes. The lengths stay, so that nothing else has cause to change.
REPLACEMENTS = {
    "edit": (
        lambda data: edited(data, only(data).choices[0].text.replace("Lowwater", "Neaptide")),
        b"Lowwater",
        b"Neaptide",
    ),
    "set": (
        lambda data: after(
            set_unset.set_values("$.response.body[*].created", "1800000000", False, None, read(data)).changes, data
        ),
        b"1700000000",
        b"1800000000",
    ),
    "redact": (
        lambda data: after(
            redaction.redact(lambda _: Policy(patterns=[re.compile("Lowwater")]), read(data)).changes, data
        ),
        b"Lowwater",
        b"REDACTED",
    ),
}


RECUT = ("http chunked", "request-response")  # their samples cut a body every few bytes, wherever the words fall


@pytest.mark.parametrize("writer", REPLACEMENTS)
@given(pieces=pieces, container=st.sampled_from(sorted(CONTAINERS.keys() - {*RECUT, "httprr", "ruby-vcr"})))
def test_all_other_bytes_survive(writer, pieces, container):
    write, old, new = REPLACEMENTS[writer]
    data = CONTAINERS[container](sse(chat(*pieces, " ", "Lowwater", " ", *pieces))).replace(
        SECRET.encode(), b"Bearer " + b"X" * 16
    )
    assert write(data) == data.replace(old, new)


@given(pieces=pieces, indent=st.sampled_from([None, 1, 2, 4]))
def test_normalize_and_unset_give_what_the_recorder_would_have_written(pieces, indent):
    def spelled(events):
        return json.dumps(llama_stack(events), indent=indent).encode()

    normal = after(normalized(normalize.Level(), read(spelled(chat(*pieces)))).changes, None)
    id_ = json.loads(normal)["response"]["body"][0]["__data__"]["id"]
    assert normal == spelled([event | {"created": 0} for event in chat(*pieces, id=id_)])
    without = [{key: value for key, value in event.items() if key != "created"} for event in chat(*pieces)]
    assert after(set_unset.unset_values("$..created", None, read(spelled(chat(*pieces)))).changes, None) == spelled(
        without
    )


@pytest.mark.parametrize("container", sorted(CONTAINERS.keys() - {*RECUT, "vcrpy", "vcrpy content", "ruby-vcr"}))
def test_lengths_and_counts_are_corrected(container):
    longer = edited(CONTAINERS[container](sse(chat("Low ", "tide"))), "Low springs")
    assert longer == CONTAINERS[container](sse(chat("Low ", "springs")))


def test_chunk_sizes_and_checksums_are_corrected():
    def capture(word):
        body = sse(chat("At ", word))
        return http(body, cuts=[20, body.index(b"[DONE]")])

    def frames(word):
        return aws_frame("contentBlockDelta", {"delta": {"text": word}}) + aws_frame(
            "messageStop", {"stopReason": "end_turn"}
        )

    assert edited(capture("six"), "At eleven") == capture("eleven")
    assert edited(frames("six"), "eleven") == frames("eleven")


@pytest.mark.parametrize("recorder", [name for name in RECORDERS if "wiremock" not in name])  # it has one value a name
def test_headers_can_be_added_changed_and_removed(recorder):
    data = RECORDERS[recorder](sse(chat("Six.")))
    added = after(set_unset.set_values("$.request.headers.x-note", "a: b", True, None, read(data)).changes, None)
    changed = after(
        set_unset.set_values("$.request.headers.x-note", '["1", "2"]', False, None, read(added)).changes, None
    )
    assert read(changed).documents[0]["request"]["headers"]["x-note"] == ["1", "2"]
    assert after(set_unset.unset_values("$.request.headers.x-note", None, read(changed)).changes, None) == data


@pytest.mark.parametrize(
    "saved_as",
    [
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.decode().encode("utf-16"),
    ],
)
@pytest.mark.parametrize("content", [llama_stack(chat("At six")), cassette(interaction(sse(chat("At six"))))])
def test_the_encoding_and_line_ends_survive(saved_as, content):
    data = as_bytes(content)
    assert edited(saved_as(data), "At ten") == saved_as(data.replace(b"six", b"ten"))


def test_a_gzipped_file_stays_gzipped():
    assert gzip.decompress(edited(gzip.compress(sse(chat("six"))), "ten")) == sse(chat("ten"))


def test_only_the_touched_chunks_lose_their_logprobs():
    data = sse(chat("Low", " tide", " at", " six", logprobs=True))
    new = edited(data, "Low water at six")
    assert [token.text for token in only(new).choices[0].tokens] == ["Low", " at", " six"]
    assert [a == b for a, b in zip(data.split(b"\n\n"), new.split(b"\n\n"), strict=True)].count(False) == 1


def test_every_repeat_of_the_text_follows():
    assert edited(sse(DIALECTS["openai-responses"](["At ", "six"])), "At ten") == sse(
        DIALECTS["openai-responses"](["At ", "ten"])
    )


def test_a_character_split_over_two_chunks_is_not_disturbed():
    data = (FIXTURES / "edge-cases/surrogate-pair-split.sse").read_bytes()
    assert only(edited(data, "Yo 🐙!")).choices[0].text == "Yo 🐙!"
    assert edited(sse(chat("\ud83d", "\udc19", " six")), "🐙 ten") == sse(chat("\ud83d", "\udc19", " ten"))


def test_stored_sse_lines_are_edited_in_place():
    def stored(word):
        return as_bytes(
            llama_stack(None)
            | {"response": {"body": sse(chat("At ", word)).decode().splitlines(), "is_streaming": True}}
        )

    assert edited(stored("six"), "At ten") == stored("ten")


def test_a_transcript_is_read_only():
    with pytest.raises(ReadOnly):
        edited((FIXTURES / "http/chat-logprobs.curl-v.txt").read_bytes(), "New")


def test_a_value_shared_through_a_yaml_alias_is_not_changed_for_one_place_alone():
    shared = {"authorization": [SECRET]}
    data = cassette(
        interaction(b"{}", url="https://a.example", request_headers=shared), interaction(b"{}", request_headers=shared)
    )
    with pytest.raises(Refused, match="read back differently"):
        set_unset.set_values("$[?(@.url == 'https://a.example')].headers.authorization", "x", False, None, read(data))
    assert SECRET.encode() not in after(redaction.redact(lambda _: Policy(patterns=[]), read(data)).changes, data)


def test_an_edit_that_would_ruin_the_file_is_refused():
    with pytest.raises(Refused, match="would not be readable"):
        set_unset.unset_values("$.response", None, read(llama_stack(chat("Six"))))


@pytest.mark.parametrize("recorder", ["vcrpy", "httprr", "http exchange"])
def test_an_exchange_can_be_removed(recorder):
    def holding(*words):
        if recorder == "vcrpy":
            return cassette(*(interaction(sse(chat(word))) for word in words))
        heading = b"httprr trace v1\n" if recorder == "httprr" else b""
        return heading + b"".join(RECORDERS[recorder](sse(chat(word))).removeprefix(heading) for word in words)

    assert writing.remove(read(holding("One", "Two", "Three")), {1}).data == holding("One", "Three")
    assert writing.remove(read(holding("One", "Two")), {0}).data == holding("Two")
    with pytest.raises(Refused, match="no exchange would be left"):
        writing.remove(read(holding("One")), {0})


def test_text_that_would_read_back_differently_is_refused():
    # Without its text, the second reply would pass for the end of the first.
    data = jsonl([{"model": "m", "message": {"content": text}, "done": True} for text in ("One", "Two")])
    with pytest.raises(Refused, match="would not read back as written"):
        with_text(read(data), read(data).located[1], 0, "")


def test_normalising_must_not_change_how_replies_read():
    # Only their ids tell these two replies apart, so a fault that gave both one id would join them.
    def said(text, id_):
        return {"candidates": [{"content": {"parts": [{"text": text}]}, "finishReason": "STOP"}], "responseId": id_}

    class OneId(normalize.Ids):
        def stable(self, old, seed, *, keep_prefix=True):
            return "rec-0"

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(normalize, "Ids", OneId)
        with pytest.raises(Refused, match="how its replies read"):
            normalized(normalize.Level(everything=True), read(jsonl([said("One", "a"), said("Two", "b")])))
