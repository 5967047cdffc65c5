"""The general container, for the layouts that projects make for themselves."""

import base64
import json

import pytest

from tests.more_recorders import home_made
from tests.support import URL, chat, completion, only, prompt, read, reccli, save, sse

STREAM = sse(chat("Low ", "tide at ", "Bréhat"))


def call(**response):
    return {"request": {"method": "POST", "url": URL, "body": prompt()}, "response": {"status": 200, **response}}


@pytest.mark.parametrize("wrap", [lambda one: one, lambda one: [one], lambda one: {"tape": {"takes": [one]}}])
@pytest.mark.parametrize(
    "response",
    [
        {"body": completion("Low tide at Bréhat")},
        {"body": STREAM.decode()},
        {"chunks": [STREAM.decode()[:77], STREAM.decode()[77:]]},
        {"chunks": chat("Low ", "tide at ", "Bréhat")},
    ],
)
def test_each_layout_is_read_and_edited(wrap, response):
    path = save("a.json", json.dumps(wrap(call(**response)), indent=1))
    before = path.read_bytes()
    assert only(path).container == "request-response"
    assert reccli("replace", "Low", "High", path).status == 0
    assert only(path).choices[0].text == "High tide at Bréhat"
    assert path.read_bytes() == before.replace(b"Low", b"High")


def test_an_edit_changes_both_copies_of_a_request():
    path = save("a.json", home_made(STREAM))
    assert reccli("set", "$.request.body.model", '"other"', path).status == 0
    request = json.loads(path.read_bytes())["request"]
    assert json.loads(base64.b64decode(request["body"]["b64"])) == request["canonical_json"] == prompt(model="other")


def test_an_edit_is_refused_where_the_copies_of_a_request_differ():
    stored = home_made(STREAM)
    stored["request"]["canonical_json"] = prompt("Another question")
    path = save("a.json", stored)
    before = path.read_bytes()
    assert "stored twice" in reccli("set", "$.request.body.model", '"other"', path).err
    assert path.read_bytes() == before


def test_the_readable_copy_of_a_chunk_follows_an_edit():
    stored = home_made(sse(chat("Low tide")))
    for chunk in stored["chunks"]:
        chunk["decoded"] = base64.b64decode(chunk["b64"]).decode()
    path = save("a.json", stored)
    assert reccli("replace", "Low", "High", path).status == 0
    chunks = json.loads(path.read_bytes())["chunks"]
    assert "".join(chunk["decoded"] for chunk in chunks) == sse(chat("High tide")).decode()


def test_a_reply_that_is_stored_twice_is_not_edited_in_one_place():
    path = save("a.json", call(body=STREAM.decode(), chunks=[STREAM.decode()]))
    assert "stored twice" in reccli("replace", "Low", "High", path).err


def test_a_digest_that_an_edit_outdates_is_named():
    path = save("a.json", {"recordings": [{"hash": "4f1c09aa", **call(body=completion("Six"))}]})
    assert "by its hash" in reccli("set", "$.request.body.model", '"other"', path).out
    assert "by its hash" not in reccli("replace", "Six", "Ten", path).out


def test_an_entry_of_another_kind_is_kept_with_a_warning():
    path = save("a.json", [call(body=completion("Six")), {"transport": "websocket", "events": ["hello"]}])
    assert "no HTTP request" in read(path).exchanges[1].problems[0].message


def test_a_reply_in_an_unknown_place_leaves_the_file_unread():
    save("a.json", call(answer=completion("Six")))
    assert "1 file looks like a recording but was not read" in reccli("ls").err
