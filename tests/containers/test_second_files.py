"""Bodies in files of their own, and names that follow a request."""

import gzip
import hashlib
import json
import os
from pathlib import Path

import pytest

from tests.more_recorders import RECORDERS, datadog, seinfeld, wiremock_stub
from tests.support import chat, commit_all, git, posix_only, prompt, reccli, save, snapshot, sse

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
    save("tests/test_a.py", "def test_old(): ...")
    commit_all()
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


def wiremock(name="a", text="Six", id="chatcmpl-9xQ4rT7w1", folder="."):
    save(f"{folder}/mappings/{name}.json", wiremock_stub(bodyFileName=f"{name}.txt"))
    return save(f"{folder}/__files/{name}.txt", sse(chat(text, id=id)))


def compared(*arguments):
    rows = reccli("diff", "--json", *arguments).rows
    return [((row["b"] or row["a"])["file"].rpartition(":")[2], row["status"]) for row in rows]


def test_a_walk_counts_a_body_only_if_no_stub_names_it():
    wiremock()
    save("__files/orphan.txt", BODY)
    assert reccli("ls", "--paths").out.split() == ["__files/orphan.txt", "mappings/a.json"]
    assert reccli("ls", "--paths", "__files").out.split() == ["__files/a.txt", "__files/orphan.txt"]


@pytest.mark.parametrize("paths", [[], ["mappings/a.json"], ["mappings/a.json", "__files/a.txt"]])
def test_replace_changes_a_reply_that_is_only_in_the_body_file(paths):
    body = wiremock()
    result = reccli("replace", "Six", "Ten", *paths)
    assert result == (0, "changed __files/a.txt\n", "")
    assert b"Ten" in body.read_bytes()


def test_a_hook_that_is_given_only_the_body_edits_it_through_its_stub():
    body = wiremock(text="sk-proj-" + "a1B2" * 8)
    assert reccli("redact", "--hook", body).status == 0
    assert b"a1B2" not in body.read_bytes()


def test_an_edit_of_a_body_that_two_stubs_share_names_both():
    wiremock()
    save("mappings/b.json", wiremock_stub(bodyFileName="a.txt"))
    assert "mappings/a.json and mappings/b.json" in reccli("edit", "mappings/a.json", "--text", "Ten").err


def test_two_folders_compare_each_stub_once():
    wiremock(folder="old")
    wiremock(folder="new", text="Ten")
    commit_all()
    assert compared("old", "new") == [("new/mappings/a.json", "changed")]
    assert compared("HEAD:old", "HEAD:new") == [("new/mappings/a.json", "changed")]


@pytest.mark.parametrize("paths", [[], ["mappings/a.json"], ["mappings"], ["__files"]])
def test_git_shows_a_changed_body_as_a_change_of_its_stub(paths):
    wiremock()
    wiremock("b")
    commit_all()
    wiremock(text="Ten")
    assert compared("--git", "HEAD", *paths) == [("mappings/a.json", "changed")]
    assert compared("--git", "HEAD", "mappings/b.json") == []
    commit_all()
    assert compared("--git", "HEAD~1..HEAD", *paths) == [("mappings/a.json", "changed")]


def test_restore_puts_back_a_body_that_changed_only_in_noise():
    wiremock("noise")
    wiremock("real")
    commit_all()
    wiremock("noise", id="chatcmpl-9xQ4rT7w2")
    wiremock("real", "Ten", id="chatcmpl-9xQ4rT7w3")
    assert reccli("restore").status == 0
    assert git("status", "--porcelain") == " M __files/real.txt\n"


@pytest.mark.parametrize(
    ("other", "content"),
    [
        (None, None),
        ("mappings/other.json", wiremock_stub(bodyFileName="a.txt")),
        ("mappings/torn.json", '{"response": {"bodyFileName": "a.txt"'),
        ("src/TideTest.java", 'aResponse().withBodyFile("a.txt");'),
    ],
    ids=["nothing", "a stub", "a damaged stub", "code"],
)
def test_drop_takes_the_body_along_unless_something_else_names_it(other, content):
    stubs = [wiremock_stub(bodyFileName=name) for name in ("a.txt", "b.txt", "b.txt")]
    save("mappings/all.json", {"mappings": stubs})
    dropped, kept = save("__files/a.txt", BODY), save("__files/b.txt", BODY)
    if other:
        save(other, content)
    assert reccli("drop", "mappings/all.json", "-e", 0, "-e", 1).status == 0
    assert dropped.exists() == bool(other)
    assert kept.exists()
