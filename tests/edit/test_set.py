"""get, set, unset and edit."""

import json

import pytest
import yaml

from tests.support import (
    CAPITAL,
    cassette,
    chat,
    completion,
    interaction,
    llama_stack,
    prompt,
    reccli,
    record,
    save,
    snapshot,
)


@pytest.mark.parametrize(
    ("given", "stored"),
    [("[7, 8]", [7, 8]), ("-1", -1), ("two words", "two words"), ('"1"', "1"), ('{"v": 0}', {"v": 0})],
)
def test_a_value_is_json_or_else_a_string(given, stored):
    path = save("a", llama_stack(None, {"v": 1}))
    assert reccli("set", "$..v", given, path).status == 0
    assert json.loads(path.read_bytes())["request"]["body"] == {"v": stored}


def test_a_key_is_added_only_with_create():
    path = save("a", llama_stack(None, {}))
    assert reccli("set", "$.request.body.a.b", "1", path).status == 1
    assert reccli("set", "--create", "$.request.body.a.b", "1", path).status == 0
    assert json.loads(path.read_bytes())["request"]["body"] == {"a": {"b": 1}}


def test_setting_and_setting_back_restores_every_byte():
    path = save("a", CAPITAL)
    reccli("set", "$.request.headers", '{"é": [1e-7]}', path)
    reccli("set", "$.request.headers", "{}", path)
    assert path.read_bytes() == CAPITAL.read_bytes()


def test_no_change_and_a_dry_run_write_nothing():
    path = save("a", CAPITAL)
    inode = path.stat().st_ino
    assert reccli("set", "$.request.method", "POST", path) == (0, "", "nothing to change\n")
    assert reccli("set", "$.request.method", "PUT", path, "--dry-run").out == "would change a: 1 match\n"
    assert reccli("set", "$.request.method", "PUT", path, "--dryrun").status == 2
    assert path.stat().st_ino == inode
    assert path.read_bytes() == CAPITAL.read_bytes()


def test_a_changed_request_renames_its_file_but_never_over_another():
    old, other = (record(llama_stack(chat("Six"), prompt(seed=seed))) for seed in (1, 2))
    before = snapshot()
    refused = reccli("set", "$.request.body.seed", "2", old)
    assert refused.status == 2
    assert snapshot() == before
    assert other.name in refused.err
    assert reccli("set", "$.request.body.seed", "3", "tests").status == 2  # both would get one name
    assert snapshot() == before
    assert "renamed" in reccli("set", "$.request.body.seed", "3", old).out
    assert not old.exists()
    assert len(snapshot()) == 2
    assert reccli("check", "--select", "key-mismatch").status == 0


@pytest.mark.parametrize("text", ["2026-01-02", "2026-01-02 03:04:05", "1:30", "0o17", "=", "<<", "off"])
def test_a_string_stays_a_string_for_the_recorders_own_loader(text):
    path = save("a.yaml", cassette(interaction(completion("Six"), headers={"x-note": ["plain"]})))
    reccli("set", "$.response.headers.x-note", json.dumps(text), path)
    assert yaml.safe_load(path.read_bytes())["interactions"][0]["response"]["headers"]["x-note"] == [text]


def test_one_exchange_is_addressed_and_a_string_of_json_stays_one():
    call = {"id": "c", "function": {"name": "tides", "arguments": "{}"}}
    path = save("a.yaml", cassette(*(interaction(completion(None, tool_calls=[call])) for _ in range(2))))
    assert "kept as a string" in reccli("set", "$..arguments", '{"day": 2}', path, "-e", 1).out
    assert [row["value"] for row in reccli("get", "$..arguments", path, "--json").rows] == ["{}", '{"day": 2}']
    reccli("unset", "$..created", path, "-e", 0)
    assert [reccli("get", "$..created", path, "-e", number).status for number in (0, 1)] == [1, 0]
