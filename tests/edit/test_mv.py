import hashlib
import json
from pathlib import Path

import pytest

from reccli.containers.llama_stack import keys
from tests.support import CASSETTE, chat, llama_stack, prompt, reccli, record, save, snapshot

TEST = "tests/test_tides.py::test_low"


def derived(test_id):
    return f"file-{int(hashlib.sha256(test_id.encode()).hexdigest(), 16) % 10**12 + 1}"


def recorded_by(test_id, folder):
    """What the recorder would write for a test that uploads a file and cites it."""
    file = derived(test_id)
    document = llama_stack(None, prompt(f"Read {file}"), test_id)
    events = [event | {"created": 0} for event in chat("See ", file, id=f"rec-{keys.key(document)[:12]}")]
    return record(llama_stack(events, prompt(f"Read {file}"), test_id), folder)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("tests/test_a.py::TestX::test_one", "tests/test_a.py::test_two", "tests/test_a.py::test_two[m/1::2]"),
        ("tests/test_a.py::TestX", "tests/test_a.py::TestY", "tests/test_a.py::TestY::test_one[m/1::2]"),
        ("tests/test_a.py", "tests/deep/test_b.py", "tests/deep/test_b.py::TestX::test_one[m/1::2]"),
    ],
)
def test_mv_gives_what_recording_again_would(old, new, expected, monkeypatch):
    bystander = "tests/test_a.py.bak::TestXL::test_one_more"
    recorded_by(expected, Path("fresh", expected.split("::")[0]).parent / "recordings")
    recorded_by(bystander, "fresh/tests/recordings")
    recorded_by("tests/test_a.py::TestX::test_one[m/1::2]", "moved/tests/recordings")
    recorded_by(bystander, "moved/tests/recordings")
    monkeypatch.chdir("fresh")
    fresh = snapshot()
    monkeypatch.chdir("../moved")
    assert reccli("mv", old, new).status == 0
    assert snapshot() == fresh


def test_mv_shifts_a_derived_id_that_is_split_over_chunks():
    record(llama_stack(chat(derived(TEST)[:9], derived(TEST)[9:], "."), test_id=TEST))
    reccli("mv", TEST, TEST + "er")
    assert reccli("show", "--text", "tests").out == derived(TEST + "er") + "."


def test_mv_moves_all_or_nothing():
    for text in "ab":
        record(llama_stack(None, prompt(text), TEST))
    record(llama_stack(None, prompt("b"), TEST + "er"))
    before = snapshot()
    assert reccli("mv", TEST, TEST + "er").status == 2
    assert reccli("mv", TEST + "x", TEST).status == 1
    assert snapshot() == before


def test_mv_copies_a_tool_call_that_other_tests_may_share():
    document = llama_stack({"content": "6"}, test_id=TEST) | {
        "request": {"provider": "p", "tool_name": "search", "kwargs": {}}
    }
    path = record(document)
    reccli("mv", "tests/test_tides.py", "other/test_tides.py")
    assert path.exists()
    assert json.loads(Path("other/recordings", path.name).read_bytes())["test_id"] == "other/test_tides.py::test_low"


@pytest.mark.parametrize("module", ["test_a/", ""])
def test_mv_renames_cassettes(module):
    save("tests/test_a.py", "def test_new(): ...")
    for name in ("test_old[a-b]", "test_older"):
        save(f"tests/cassettes/{module}{name}.yaml", CASSETTE)
    assert reccli("mv", "tests/test_a.py::test_old", "tests/test_a.py::test_new").status == 0
    assert sorted(path.stem for path in Path(f"tests/cassettes/{module}").iterdir()) == ["test_new[a-b]", "test_older"]
    assert reccli("mv", "tests/test_a.py", "unit/test_b.py").status == 0
    assert Path(f"unit/cassettes/{module.replace('_a', '_b')}test_new[a-b].yaml").exists()


def test_mv_refuses_a_pytest_vcr_cassette_that_two_modules_share():
    save("tests/test_other.py", "def test_old(): ...")
    save("tests/cassettes/test_old.yaml", CASSETTE)
    assert "test_other.py" in reccli("mv", "tests/test_a.py::test_old", "tests/test_a.py::test_new").err


def cassettes(*names):
    save("tests/test_a.py", "def test_new(): ...")
    for name in names:
        save(f"tests/cassettes/test_a/{name}", CASSETTE)


def move(*options):
    return reccli("mv", "tests/test_a.py::test_old", "tests/test_a.py::test_new", *options)


def test_mv_accounts_for_every_file_of_the_test():
    cassettes("test_old.yaml", "test_old[a].yaml", "test_old.second.yaml")
    save("tests/cassettes/test_a/test_old[b].bin", b"\0")
    assert move().status == 0
    assert [name for name in snapshot() if "test_old" in name] == []


@pytest.mark.parametrize("quote", ["tests/test_a.py::test_old", "cassettes/test_a/test_old.yaml"])
def test_mv_refuses_while_code_quotes_what_would_change(quote):
    cassettes("test_old.yaml")
    save("tests/helper.py", f"NAME = '{quote}'")
    before = snapshot()
    assert move().status == 2
    assert "helper.py" in move().err
    assert snapshot() == before
    assert move("--force").status == 0


def test_mv_refuses_a_file_whose_new_name_is_unknown():
    record(llama_stack(None, test_id=TEST))
    save(f"tests/recordings/{'0' * 64}.json", llama_stack(None, prompt("Other"), TEST))
    before = snapshot()
    result = reccli("mv", TEST, TEST + "er")
    assert result.status == 2
    assert "0" * 64 in result.err
    assert snapshot() == before


def test_mv_carries_a_cassette_whose_parameter_has_a_slash():
    save("tests/test_a.py", "def test_new(): ...")
    save("tests/cassettes/test_old[acme/small].yaml", CASSETTE)
    assert move().status == 0
    assert Path("tests/cassettes/test_new[acme/small].yaml").exists()


NESTED = """
class {}:
    class TestStreaming:
        def test_stream(self): ...
"""


@pytest.mark.parametrize("home", ["test_a", "test_b"])
def test_mv_of_a_class_carries_its_inner_classes_before_or_after_the_source_moved(home):
    save(f"tests/{home}.py", NESTED.format("TestChat"))
    save("tests/cassettes/test_a/TestStreaming.test_stream.yaml", CASSETTE)
    assert reccli("mv", "tests/test_a.py::TestChat", "tests/test_b.py::TestChat").status == 0
    assert Path("tests/cassettes/test_b/TestStreaming.test_stream.yaml").exists()


def test_mv_refuses_a_cassette_that_a_namesake_in_another_class_reads():
    save("tests/test_a.py", NESTED.format("TestOther"))
    save("tests/test_b.py", NESTED.format("TestChat"))
    save("tests/cassettes/test_a/TestStreaming.test_stream.yaml", CASSETTE)
    result = reccli("mv", "tests/test_a.py::TestChat", "tests/test_b.py::TestChat")
    assert result.status == 2
    assert "TestOther::TestStreaming::test_stream reads it too" in result.err


def test_mv_refuses_a_cassette_that_another_test_borrows():
    cassettes("test_old.yaml")
    save("tests/test_other.py", '@pytest.mark.vcr("../test_a/test_old.yaml")\ndef test_borrows(): ...')
    assert move().status == 2
    assert "test_other.py" in move().err


@pytest.mark.parametrize(
    "path",
    [
        "tests/_vcr/test_a/test_old.yaml",
        "tests/tapes/test_a__test_old[x].yaml",
        "tests/cassettes/test_a/openai/test_old.yaml",
        "tests/cassettes/test_a.test_old.yaml",
        "cassettes/tests/test_a/test_old/1.bin",
    ],
)
def test_mv_refuses_to_leave_a_file_of_the_test_behind(path):
    cassettes("test_old.yaml")
    save(path, CASSETTE)
    before = snapshot()
    assert move().status == 2
    assert path in move().err
    assert snapshot() == before


@pytest.mark.parametrize(
    "path",
    [
        "tests/_vcr/test_b/test_old.yaml",
        "tests/_vcr/test_a/test_older.yaml",
        "tests/cassettes/test_a/TestOther.test_old.yaml",
        "tests/deep/cassettes/test_old.yaml",
        "tests/deep/cassettes/test_a/test_old.yaml",
    ],
)
def test_mv_leaves_the_files_of_other_tests_in_peace(path):
    cassettes("test_old.yaml")
    for module in ("tests/test_b.py", "tests/deep/test_a.py"):
        save(module, "def test_old(): ...")
    save(path, CASSETTE)
    assert move().status == 0
    assert Path(path).exists()
