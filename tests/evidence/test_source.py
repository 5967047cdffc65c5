from pathlib import Path

import pytest

from tests.support import (
    cassette,
    chat,
    commit_all,
    completion,
    interaction,
    llama_stack,
    reccli,
    record,
    save,
)

TAPE = cassette(interaction(completion("Six")))


def owned(test_id, folder="tests/recordings"):
    return record(llama_stack(chat("Six"), test_id=test_id), folder)


def verdict(path, *arguments):
    return verdicts(*arguments)[Path(path).as_posix()]


def verdicts(*arguments):
    return {Path(row["file"]).as_posix(): row["verdict"] for row in reccli("prune", "--json", *arguments).rows}


@pytest.mark.parametrize(
    ("source", "test", "expected"),
    [
        ("def test_a(): ...", "test_a[x::y/z]", "unknown"),
        ("def test_b(): ...", "test_a", "unused"),
        (None, "test_a", "unused"),
        ("class TestX:\n  async def test_a(self): ...", "TestX::test_a", "unknown"),
        ("class TestX:\n  def test_b(self): ...\ndef test_a(): ...", "TestX::test_a", "unused"),
        ("class TestY:\n  def test_a(self): ...", "TestX::test_a", "unused"),
        ("if True:\n  try:\n    def test_a(): ...\n  finally: ...", "test_a", "unknown"),
        ("class Base:\n  def test_a(self): ...\nclass TestX(Base): ...", "TestX::test_a", "unknown"),
        ("class Base: ...\nclass TestX(Base): ...", "TestX::test_a", "unused"),
        ("from lib import Base\nclass TestX(Base): ...", "TestX::test_a", "unknown"),
        ("class TestX: ...\nTestX.test_a = print", "TestX::test_a", "unknown"),
        ("@add_cases\nclass TestX: ...", "TestX::test_a", "unknown"),
        ("from lib import test_a", "test_a", "unknown"),
        ("from lib import *", "test_a", "unknown"),
        ("test_a = make()", "test_a", "unknown"),
        ("for n in 'ab': globals()['test_' + n] = print", "test_a", "unknown"),
        ("@parameterized.expand([1])\ndef test_a(n): ...", "test_a_0", "unknown"),
        ("def test_b(:", "test_a", "unknown"),
    ],
)
def test_source_calls_a_test_gone_only_beyond_doubt(source, test, expected):
    if source:
        save("tests/test_x.py", source + "\nraise SystemExit('never imported')")
    path = owned(f"tests/test_x.py::{test}")
    tape = save(f"tests/cassettes/test_x/{test.replace('::', '.', 1).partition('[')[0]}.yaml", TAPE)
    assert verdicts() == {path.as_posix(): expected, tape.as_posix(): expected}


def test_another_root_folder_is_not_a_missing_test(monkeypatch):
    save("package/tests/test_x.py", "def test_a(): ...")
    beside, apart = owned("tests/test_x.py::test_a", "package/tests/recordings"), owned("tests/test_x.py::test_a")
    astray = owned("somewhere/else/test_y.py::test_a", "shared")
    assert set(verdicts().items()) == {(path.as_posix(), "unknown") for path in (beside, apart, astray)}


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("test_y.py", "@pytest.mark.vcr('cassettes/test_x/test_a.yaml')\ndef test_b(): ..."),
        ("test_x.py", "@pytest.mark.default_cassette('test_a')\ndef test_b(): ..."),
        ("test_x.py", "def test_b(name):\n  with vcr.use_cassette(f'{name}.yaml'): ..."),
        ("../unit/test_z.py", "tapes = vcr.VCR(cassette_library_dir=FOLDER)\n@tapes.use_cassette\ndef test_a(): ..."),
        ("conftest.py", "def vcr_cassette_dir(): ..."),
        ("test_y.py", "def vcr_cassette_dir(): return 'tests/cassettes/test_x'"),
    ],
)
def test_a_cassette_chosen_by_another_rule_is_unknown(file, source):
    tape = save("tests/cassettes/test_x/test_a.yaml", TAPE)
    assert verdict(tape) == "unused"
    save(f"tests/{file}", source)
    assert verdict(tape) == "unknown"


def test_a_pytest_vcr_cassette_may_belong_to_any_module_beside_it():
    save("tests/test_x.py", "def test_b(): ...")
    save("tests/test_y.py", "class Outer:\n  class TestY:\n    def test_a(s): ...")
    alive, orphan = save("tests/cassettes/TestY.test_a[1].yaml", TAPE), save("tests/cassettes/test_a.yaml", TAPE)
    assert verdicts() == {alive.as_posix(): "unknown", orphan.as_posix(): "unused"}


@pytest.fixture
def orphan():
    save("tests/test_x.py", "def test_alive(): ...\ndef test_low_tides(): ...")
    owned("tests/test_x.py::test_alive")
    path = owned("tests/test_x.py::test_low_tide")
    commit_all()
    return path


def verdict_beside(code, other_files):
    """Return the verdict on a cassette whose own test is gone, beside a test with some more code before it."""
    save("tests/test_a.py", f"import pytest\n@pytest.mark.vcr\ndef test_low(): ...\n{code}\ndef test_high(): ...\n")
    save("tests/cassettes/test_a/test_low.yaml", TAPE)
    for name, text in other_files.items():
        save(name, text)
    return verdict(save("tests/cassettes/test_a/test_gone.yaml", TAPE))


TAPE_HELPER = "def tape(name): return pytest.mark.vcr(f'test_{name}.yaml')\n"


@pytest.mark.parametrize(
    ("code", "other_files"),
    [
        ("@pytest.mark.vcr(NAME)", {}),
        ("@pytest.mark.vcr('test_' 'gone.yaml')", {}),
        ("@pytest.mark.vcr.with_args(NAME)", {}),
        ("@pytest.mark.vcr(allow_playback_repeats=True)(NAME)", {}),
        ("from pytest import mark as m\n@m.vcr(NAME)", {}),
        ("@getattr(pytest.mark, 'vcr')(NAME)", {}),
        ("tape = pytest.mark.vcr\n@tape(NAME)", {}),
        ("@strictly_use_cassette(NAME)", {}),
        ("from helpers import tape as play\n@play(NAME)", {"tests/helpers.py": "tape = pytest.mark.vcr\n"}),
        ("from pkg.testing import tape\n@tape('gone')", {"pkg/testing.py": TAPE_HELPER}),
        ("from test_b import tape\n@tape('gone')", {"tests/test_b.py": TAPE_HELPER + "def test_b(): ..."}),
        ("FILES = (HERE / 'cassettes' / 'test_a').glob('*')", {}),
        ("", {"tides.rs": '#[case("test_gone.yaml")]'}),
        ("", {"tides.h": '#define TAPE "test_gone.yaml"'}),
    ],
)
def test_a_cassette_stays_if_code_may_name_it_in_any_spelling(code, other_files):
    assert verdict_beside(code, other_files) == "unknown"


@pytest.mark.parametrize(
    ("code", "other_files"),
    [
        ("@pytest.mark.vcr()", {}),
        ("@pytest.mark.vcr('test_low.yaml', allow_playback_repeats=True)", {}),
        ("tape = pytest.mark.vcr(allow_playback_repeats=True)\n@tape", {}),
        ("from helpers import tape\n@tape()", {"tests/helpers.py": "tape = pytest.mark.vcr\n"}),
        ("", {"tests/test_b.py": "@pytest.mark.vcr(NAME)\ndef test_b(): ..."}),
        ("", {"tides.rb": "# It was test_gone.yaml once."}),
    ],
)
def test_code_that_cannot_name_it_does_not_keep_it(code, other_files):
    assert verdict_beside(code, other_files) == "unused"
