"""The hooks of `.pre-commit-hooks.yaml`, through real pre-commit and real commits."""

import sys
from pathlib import Path

import pytest
import yaml

from tests.support import CAPITAL, CASSETTE, ROOT, commit_all, git, llama_stack, reccli, record, run, save, snapshot

MANIFEST = ROOT / ".pre-commit-hooks.yaml"
PRE_COMMIT = [sys.executable, "-m", "pre_commit"]


@pytest.fixture(autouse=True)
def repository(isolated, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.mktemp("pre-commit")))
    # Building the hooks' own environment needs the network, so they run from this one.
    hooks = [hook | {"language": "system"} for hook in yaml.safe_load(MANIFEST.read_text())]
    save(".pre-commit-config.yaml", yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]}))
    for name in ("a", "b"):
        save(f"tests/test_{name}.py", "def test_x(): ...")
        record(llama_stack(None, test_id=f"tests/test_{name}.py::test_x"))
    commit_all()
    run(*PRE_COMMIT, "install")


def commit():
    result = run("git", "commit", "-m", "change")
    return result.status, result.out + result.err


def test_the_manifest_is_valid():
    assert run(*PRE_COMMIT, "validate-manifest", MANIFEST).status == 0


def test_a_commit_that_only_deletes_a_test_prunes_its_recordings():
    git("rm", "tests/test_a.py")
    status, output = commit()
    assert status == 1
    assert len(snapshot("tests/recordings")) == 1
    assert git("diff", "--cached", "--name-only") == "tests/test_a.py\n"
    run(next(line for line in output.splitlines() if line.strip().startswith("git add")), shell=True)
    assert commit()[0] == 0
    assert git("status", "--porcelain") == ""


def test_other_files_and_untracked_recordings_pass_in_silence():
    untracked = record(llama_stack(None, test_id="tests/test_a.py::test_not_staged_yet"))
    for name, content in {
        "package.json": "{}",
        "empty": "",
        "logo.bin": b"\0\1",
        "ci.yaml": "on: push",
        "bad.json": "{,",
    }.items():
        git("add", save(name, content))
    assert commit()[0] == 0
    assert untracked.exists()
    assert (
        reccli("prune", "--hook")
        == reccli("check", "--hook", "empty")
        == reccli("redact", "--hook", "pruned.json")
        == (0, "", "")
    )


def test_a_fresh_cassette_is_normalised_and_redacted_before_it_gets_in():
    path = save("tests/cassettes/test_a/test_x.yaml", CASSETTE.read_bytes().replace(b"test-key", b"8fQz31xL"))
    git("add", path, save("reccli.toml", 'normalize = ["tests/cassettes"]'))
    assert commit()[0] == 1
    git("add", path)
    assert commit()[0] == 0
    committed = git("show", f"HEAD:{path.as_posix()}")
    assert "8fQz31xL" not in committed
    assert "chatcmpl-rec-" in committed


def test_a_damaged_recording_stops_the_commit():
    git("add", save("tests/recordings/torn.json", CAPITAL.read_bytes()[:300]))
    status, output = commit()
    assert status == 1
    assert f"{Path('tests/recordings/torn.json')}:" in output
