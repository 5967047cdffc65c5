"""A recorder's tree is the same recorder in JSON, YAML and JSON Lines."""

import json

import pytest
import yaml

from reccli.errors import NotARecording
from reccli.recording import reading
from reccli.wire import yaml_text
from reccli.wire.patches import lookup
from tests.samples import RECORDERS, SECRET
from tests.support import URL, chat, completion, jsonl, llama_stack, only, prompt, read, reccli, save, sse

BODY = sse(chat("Ebb ", "tide"))
NAMES = ("vcrpy json", "ruby-vcr", "go-vcr", "cassetter", "har", "nock", "wiremock", "test-proxy", "datadog")
TREES = {name: yaml_text.parse(RECORDERS[name](BODY).decode()) for name in (*NAMES, "seinfeld", "exvcr", "httpmock")}
TREES["httpmock"] = [TREES["httpmock"]]
TREES["llama-stack"] = llama_stack(chat("Ebb ", "tide"))


def in_each_syntax(tree):
    tree = json.loads(json.dumps(tree, default=bytes.decode))
    yield json.dumps(tree).encode()
    if not (isinstance(tree, list) and "when" in tree[0]):
        yield yaml.safe_dump(tree, width=9999).encode()
        yield yaml.safe_dump(tree, width=9999, sort_keys=False).encode()
        yield jsonl([tree, tree])
    if (place := read(json.dumps(tree)).container.entries_at) is not None:
        yield jsonl(lookup(tree, *place))
        yield jsonl(lookup(tree, *place) * 2)


@pytest.mark.parametrize("name", TREES)
def test_a_tree_is_read_and_edited_in_each_syntax(name):
    usual, *others = in_each_syntax(TREES[name])
    expected = only(usual)
    paths = [save(f"tapes/{number}.txt", data) for number, data in enumerate(others)]
    for data in others:
        found = reading.read("a", data, named=False).exchanges[-1]
        assert (found.choices, found.request, found.problems) == (expected.choices, expected.request, ())
    assert reccli("replace", "Ebb", "Low", "tapes").status == 0
    assert [path.read_bytes() for path in paths] == [data.replace(b"Ebb", b"Low") for data in others]
    assert reccli("redact", "tapes").status == 0
    assert not any(SECRET.encode() in path.read_bytes() for path in paths)


def test_har_in_yaml_may_have_parsed_requests_and_may_be_cut():
    tree = json.loads(RECORDERS["har"](BODY))
    tree["log"]["entries"][0]["request"]["postData"] = {"textJSON": prompt()}
    text = yaml.safe_dump(tree)
    assert only(text).request.body == prompt()
    assert only(text[: text.index("      status:")]).problems[0].code == "cut-short"


def test_the_status_of_r_is_a_plain_number():
    request = {"method": "POST", "uri": URL, "body": {"string": json.dumps(prompt())}}
    response = {"status": 200, "body": {"string": json.dumps(completion("Six"))}}
    exchange = only(yaml.safe_dump({"http_interactions": [{"request": request, "response": response}]}))
    assert (exchange.status, exchange.problems) == (200, ())


@pytest.mark.parametrize(
    "text",
    [
        "log:\n  level: info\n",
        "- name: build\n  run: make\n",
        "openapi: 3.1.0\nexample:\n  finish_reason: stop\n",
        "model: demo\nmessages:\n- Hi\n",
    ],
)
def test_other_yaml_is_not_parsed(text, monkeypatch):
    monkeypatch.setattr(yaml_text, "parse_all", pytest.fail)
    with pytest.raises(NotARecording):
        reading.read("a.yaml", text.encode(), named=False)


def test_a_page_that_only_opens_like_a_tree_is_not_called_damaged():
    save("notes.txt", "title: Batches\n\nEach has a RequestUri: and: [more\n")
    assert reccli("check").status == 0


@pytest.mark.parametrize("dump", [yaml.safe_dump, lambda tree: jsonl([tree, tree])])
def test_a_converted_file_is_not_renamed_or_given_to_a_test(dump):
    recording = read(dump(TREES["llama-stack"]))
    assert (recording.naming, recording.ownership().test_id) == (None, None)
