"""Bodies in files of their own, and names that follow a request."""

import gzip
import hashlib
import json
import os
from pathlib import Path

import pytest

from tests.more_recorders import RECORDERS, datadog, seinfeld, wiremock_stub
from tests.support import chat, posix_only, prompt, reccli, save, snapshot, sse

BODY = sse(chat("Six"))


def test_a_wiremock_body_is_edited_in_its_own_file():
    stub, body = save("mappings/a.json", wiremock_stub(bodyFileName="a.txt")), save("__files/a.txt", BODY)
    before = stub.read_bytes()
    assert reccli("edit", stub, "--text", "Ten").status == 0
    assert stub.read_bytes() == before
    assert body.read_bytes() == sse(chat("Ten"))
    assert reccli("edit", body, "--text", "Noon").status == 2


def test_a_blob_is_renamed_after_its_content():
    def blob(data):
        digest = hashlib.sha256(data).hexdigest()
        name = f"a.cassette.blobs/{digest}.bin"
        return {"a.cassette.json": seinfeld({"kind": "binary", "path": name, "sha256": digest}), name: data}

    for name, data in blob(BODY).items():
        save(name, data)
    assert reccli("edit", "a.cassette.json", "--text", "Ten").status == 0
    assert snapshot() == blob(sse(chat("Ten")))


@posix_only
@pytest.mark.parametrize("name", ["../../outside.txt", "link.txt", "missing.txt"])
def test_a_body_is_never_reached_outside_its_folder(name):
    outside, stub = save("outside.txt", BODY), save("project/mappings/a.json", wiremock_stub(bodyFileName=name))
    Path("project/__files").mkdir()
    os.symlink(outside.absolute(), "project/__files/link.txt")
    result = reccli("show", stub)
    assert "Six" not in result.out
    assert "missing or out of reach" in result.err


def test_datadogs_name_follows_the_request():
    def name(body):
        key = hashlib.sha256(f"openai/chat/completions:POST:{json.dumps(body, sort_keys=True)}".encode()).hexdigest()
        return f"openai_chat_completions_post_{key[:8]}.json"

    path = save(name(prompt()), datadog(BODY))
    assert reccli("set", "$.request.body.model", "other", path).status == 0
    assert list(snapshot()) == [name(prompt(model="other"))]


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("test_a/test_old.toml", RECORDERS["cassetter toml"](BODY)),
        ("test_old.yaml.gz", gzip.compress(RECORDERS["langchain"](BODY))),
    ],
    ids=["cassetter", "langchain"],
)
def test_pytests_names_are_pruned_and_moved(path, data):
    save(f"tests/cassettes/{path}", data)
    save("tests/test_a.py", "def test_new(): ...")
    assert [row["verdict"] for row in reccli("prune", "--json").rows] == ["unused"]
    assert reccli("mv", "tests/test_a.py::test_old", "tests/test_a.py::test_new").status == 0
    assert Path("tests/cassettes", path.replace("old", "new")).exists()


def test_langchains_folder_serves_the_tests_below_it():
    save("tests/cassettes/test_old.yaml.gz", gzip.compress(RECORDERS["langchain"](BODY)))
    save("tests/test_other.py", "def test_other(): ...")
    save("tests/chat/test_a.py", "def test_old(): ...")
    assert [row["verdict"] for row in reccli("prune", "--json").rows] == ["unknown"]
    assert reccli("mv", "tests/chat/test_a.py::test_old", "tests/chat/test_a.py::test_new").status == 0
    assert os.listdir("tests/cassettes") == ["test_new.yaml.gz"]
