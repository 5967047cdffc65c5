import hashlib
import json
from pathlib import Path

from reccli.containers.llama_stack import keys
from tests.support import llama_stack, prompt, reccli, record, save, snapshot


def codes(*arguments):
    return {(Path(row["file"]).name[:4], row["code"]) for row in reccli("check", "--json", *arguments).rows}


def test_rekey_renames_in_an_order_that_frees_names_and_overwrites_nothing():
    first, second, third = (llama_stack(None, prompt(text)) for text in "abc")
    save(f"{'0' * 64}.json", first)
    save(keys.right_name("", first), second)
    record(third, ".")
    save("copy.json", third)
    contents = sorted(snapshot().values())
    assert reccli("rekey", "--force", "--check").status == 2
    result = reccli("rekey", "--force")
    assert result.status == 2
    assert sorted(snapshot().values()) == contents
    assert "copy.json: its new name is taken" in result.err
    assert codes("--select", "key-mismatch") == {("copy", "key-mismatch")}


def test_rekey_leaves_a_file_whose_key_cannot_be_worked_out():
    document = llama_stack(None)
    del document["test_id"]
    path = save(f"{'0' * 64}.json", document)
    assert reccli("rekey").status == 2
    assert path.exists()


def test_a_hash_that_no_scheme_explains_is_renamed_only_by_force():
    path = save(f"tests/recordings/{'0' * 64}.json", llama_stack(None))
    assert "--force" in reccli("rekey").err
    assert path.exists()
    assert reccli("rekey", "--force").status == 0
    assert not path.exists()


def test_a_model_list_of_current_ogx_is_named_right():
    models = llama_stack([{"id": "m"}], {}, url="http://localhost:11434/v1/models", is_streaming=False)
    models["request"]["endpoint"] = "/v1/models"
    hashed = {"method": "POST", "endpoint": "/v1/models", "body": {}, "test_id": None}
    key = hashlib.sha256(json.dumps(hashed, sort_keys=True).encode()).hexdigest()
    save(f"tests/recordings/models-{key}-00000000.json", models)
    assert reccli("rekey", "--force", "--check").status == 0
    assert codes("--select", "key-mismatch") == set()
