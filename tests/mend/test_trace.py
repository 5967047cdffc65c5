"""Evidence from real pytest runs."""

import json
import os
import shlex
import shutil
import sys
import venv
from pathlib import Path

import pytest

from tests.suites import NEW_PYTEST, PYTEST
from tests.support import (
    CAPITAL,
    CASSETTE,
    URL,
    as_bytes,
    cassette,
    chat,
    commit_all,
    completion,
    interaction,
    llama_stack,
    posix_only,
    prompt,
    reccli,
    run,
    save,
)

PLUGINS = ["-p", "recording", "-p", "xdist"]

TESTS = """
import os, subprocess, sys, pytest

def test_direct(): open("tests/recordings/direct.json").close()
def test_server(): subprocess.run([sys.executable, "-c", "open('tests/recordings/server.json')"], check=True)
def test_skipped():
    if not os.environ.get("SERVER_MODE"): pytest.skip()
    open("tests/recordings/skipped.json").close()
def test_failed(): assert not os.environ.get("BROKEN")
def test_last():
    exec(os.environ.get("LAST_WORDS", ""))

@pytest.mark.vcr
@pytest.mark.parametrize("model", ["a/b"])
def test_vcr(model): ...
def test_no_longer_vcr(): ...
"""


@pytest.fixture(autouse=True)
def project(isolated):
    save("pytest.ini", "[pytest]")
    save("tests/test_x.py", TESTS)
    for test in ("direct", "server", "skipped", "failed"):
        for name in (test, f"{test}-stale"):
            save(f"tests/recordings/{name}.json", llama_stack(chat("Six"), test_id=f"tests/test_x.py::test_{test}"))
    for name in ("test_vcr[a-b]", "test_no_longer_vcr"):
        save(f"tests/cassettes/test_x/{name}.yaml", CASSETTE)


def trace(file="t.json", *options, start=PYTEST, **variables):
    return reccli("trace", "-o", file, "--", *start, *PLUGINS, *options, env=variables)


def judged(verdict, *files):
    rows = reccli("prune", "--json", *(part for file in files or ["t.json"] for part in ("--trace", file))).rows
    return {Path(row["file"]).stem for row in rows if row["verdict"] == verdict}


STALE = {"direct-stale", "server-stale", "test_no_longer_vcr"}


@pytest.mark.parametrize("options", [[], ["-n", "2"]])
def test_a_recording_is_unused_when_its_test_passed_without_opening_it(options):
    result = trace("t.json", *options, start=NEW_PYTEST, BROKEN="1")
    assert result.status == 1
    assert "1 failed, 5 passed, 1 skipped" in result.out
    assert judged("used") == {"direct", "server", "test_vcr[a-b]"}
    assert judged("unused") == STALE


def test_a_used_cassette_is_not_listed_as_having_no_test():
    trace()
    report = reccli("prune", "--trace", "t.json", "--verbose").out
    assert "(in use)\n  used: a traced run opened it\n  tests/cassettes/test_x/test_vcr[a-b].yaml" in report


def test_traces_merge_also_from_another_machine(tmp_path, monkeypatch):
    trace("one.json", "-k", "direct or skipped")
    trace("two.json", "-k", "skipped", SERVER_MODE="1")
    assert judged("unused", "one.json") == {"direct-stale"}
    text = Path("two.json").read_text()
    assert json.loads(text)["version"] == 3
    assert str(tmp_path) not in text
    shutil.copytree(tmp_path, tmp_path / "elsewhere")
    monkeypatch.chdir("elsewhere")
    assert judged("unused", "one.json", "two.json") == {"direct-stale", "skipped-stale"}


def test_a_failure_in_any_trace_outweighs_a_pass():
    trace("good.json")
    trace("bad.json", start=NEW_PYTEST, BROKEN="1")
    assert judged("unused", "good.json") - judged("unused", "good.json", "bad.json") == {"failed", "failed-stale"}


@pytest.mark.parametrize(
    ("options", "last_words", "flaw"),
    [
        ([], "raise KeyboardInterrupt", "interrupted"),
        ([], "os._exit(0)", "crashed"),
        (["-n", "2"], "os._exit(0)", "crashed"),
        ([], "subprocess.run([sys.executable, '-I', '-c', ''])", "without the probe"),
        (["-k", "longer"], "", "no recording at all"),
    ],
)
def test_a_flawed_run_proves_nothing(options, last_words, flaw):
    assert flaw in trace("t.json", *options, LAST_WORDS=last_words).err
    assert judged("unused") == set()


@posix_only
@pytest.mark.parametrize(
    ("script", "broken"), [("{}; exit 3", ""), ("{} | cat", "1"), ("{} -k failed; {} -k direct", "1")]
)
def test_a_script_that_failed_proves_nothing(script, broken):
    result = trace(start=["sh", "-c", script.replace("{}", shlex.join([*PYTEST, *PLUGINS])), "sh"], BROKEN=broken)
    assert result.status == (1 if broken else 3)
    assert "may have left out a configuration" in result.err
    assert judged("unused") == set()


@posix_only
def test_a_script_does_not_pass_for_pytest_by_its_name():
    save("pytest", f'#!/bin/sh\n{shlex.join(PYTEST)} "$@" && echo another configuration').chmod(0o755)
    assert "may have left out a configuration" in trace(start=["./pytest"], BROKEN="1").err


@posix_only
def test_pytest_itself_may_fail_in_a_shell_too():
    rows = reccli("prune", "--json", "--run", f"BROKEN=1 {shlex.join([*NEW_PYTEST, *PLUGINS])} > /dev/null 2>&1").rows
    assert {Path(row["file"]).stem for row in rows if row["verdict"] == "unused"} == STALE


def test_an_older_trace_with_a_failure_proves_nothing():
    trace()
    document = json.loads(Path("t.json").read_text())
    del document["has_failed"]
    assert judged("unused", save("t.json", document)) > STALE
    assert judged("unused", save("t.json", document | {"status": 4})) == set()
    document["modules"]["tests/test_x.py"]["tests"]["test_failed"] = "failed"
    for version in (1, 2, 3):
        assert judged("unused", save("t.json", document | {"version": version})) == set()


def test_what_changed_since_the_trace_is_unknown():
    trace()
    stale = Path("tests/recordings/direct-stale.json")
    save("tests/recordings/new.json", stale)
    save(stale, stale.read_bytes() + b"\n")
    assert judged("unused") == STALE - {"direct-stale"} | {"failed", "failed-stale"}
    save("tests/test_x.py", TESTS + "# edited")
    assert judged("unused") == set()


def test_an_opened_or_written_recording_is_used_whoever_owns_it():
    save("tests/recordings/direct.json", llama_stack(chat("Six"), test_id="tests/test_x.py::test_gone"))
    trace(LAST_WORDS="import shutil; shutil.copy('tests/recordings/direct.json', 'tests/recordings/fresh.json')")
    assert {"direct", "fresh"} <= judged("used")


def test_the_tests_need_no_reccli_and_keep_their_sitecustomize(tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    venv.create(other)
    python = next(path for path in (other / "bin/python", other / "Scripts/python.exe") if path.exists())
    save("site/sitecustomize.py", "GREETING = 'still here'")
    script = "import sitecustomize as s, sys; open('tests/recordings/direct.json'); print(s.GREETING); sys.exit(7)"
    assert run(python, "-c", "import reccli").status == 1
    result = reccli("trace", "-o", "t.json", "--", python, "-c", script, env={"PYTHONPATH": os.path.abspath("site")})
    assert result.status == 7
    assert result.out.strip() == "still here"
    assert judged("used") == {"direct"}


def test_a_newer_or_broken_trace_is_refused():
    for content in ({"format": "reccli-trace", "version": 99}, {"format": "reccli-trace", "version": 1}, "{", CAPITAL):
        assert reccli("prune", "--trace", save("t.json", content)).status == 2
    assert trace().status == 2
    assert Path("t.json").read_bytes() == CAPITAL.read_bytes()


def test_a_recorder_that_cannot_be_followed_is_named_and_the_tests_end_as_ever():
    save("ogx/testing/api_recorder.py", "def another_design(): ...")
    result = trace(start=NEW_PYTEST, LAST_WORDS="import ogx.testing.api_recorder")
    assert result.status == 0
    assert "this version of Llama Stack could not be followed" in result.err
    reccli("trace", "-o", "t.json", "--", sys.executable, "-c", "import ogx.testing.api_recorder")
    assert "version of Llama Stack could not be followed" in reccli("why", "--trace", "t.json").err


PLAYS_ONE = """
import urllib.request, pytest
from vcr.errors import CannotOverwriteExistingCassetteException
@pytest.mark.vcr
def test_one(vcr):
    urllib.request.urlopen(vcr.data[0][0].uri, b"{{}}")
    {more}
"""
# The request that missed may have been meant for the exchange that was not played.
MISSES = "with pytest.raises(CannotOverwriteExistingCassetteException): urllib.request.urlopen('http://127.0.0.1:9')"


@pytest.mark.parametrize(
    ("more", "unplayed"),
    [
        ("pass", [1]),
        ("assert vcr.requests", []),
        ("open(vcr._path).close()", []),
        ("assert False", []),
        pytest.param(MISSES, [], id="a miss"),
    ],
)
def test_an_exchange_is_unused_only_if_its_test_passed_and_only_replayed(more, unplayed):
    save("tests/test_y.py", PLAYS_ONE.format(more=more))
    save("tests/cassettes/test_y/test_one.yaml", CASSETTE)
    trace("t.json", "tests/test_y.py", start=NEW_PYTEST if "False" in more else PYTEST)
    rows = reccli("prune", "--trace", "t.json", "--exchanges", "--json").rows
    assert [row["exchange"] for row in rows if "exchange" in row] == unplayed


@pytest.mark.parametrize(("more", "unplayed"), [("pass", [1]), (MISSES, [])], ids=["control", "a miss"])
def test_a_cassette_stays_whole_if_any_tests_request_missed_in_it(more, unplayed):
    module = f"""
import urllib.request, pytest, vcr
from vcr.errors import CannotOverwriteExistingCassetteException
@pytest.fixture(scope="module", autouse=True)
def tape():
    with vcr.use_cassette("tests/cassettes/test_y/test_" + "one.yaml", record_mode="none"): yield
def test_one(): urllib.request.urlopen({URL!r}, b"{{}}")
def test_two():
    {more}
"""
    save("tests/test_y.py", module)
    save("tests/cassettes/test_y/test_one.yaml", cassette(*[interaction(completion("Six."), {})] * 2))
    trace("t.json", "tests/test_y.py")
    rows = reccli("prune", "--trace", "t.json", "--exchanges", "--json").rows
    assert [row["exchange"] for row in rows if "exchange" in row] == unplayed


def test_a_model_loses_its_last_exchanges_only_by_force():
    entries = [interaction(completion("Six."), prompt(model=model)) for model in ("small", "large")]
    save("tests/test_y.py", PLAYS_ONE.format(more="pass"))
    tape = save("tests/cassettes/test_y/test_one.yaml", cassette(*entries))
    commit_all()
    trace("t.json", "tests/test_y.py")
    assert "every recording of large" in reccli("prune", "--trace", "t.json", "--exchanges", "--delete").err
    assert tape.read_bytes() == as_bytes(cassette(*entries))
    reccli("prune", "--trace", "t.json", "--exchanges", "--delete", "--force")
    assert tape.read_bytes() == as_bytes(cassette(entries[0]))


@pytest.mark.parametrize(
    ("second", "unplayed"),
    [("", 1), ("--no-such-option | cat", 0), ("--setup-only", 0), ("-o x=xfail", 0), ("-o x=exit", 0)],
)
def test_no_exchange_goes_after_a_second_configuration_ran_only_in_part(second, unplayed):
    stops = "{'x=xfail': pytest.xfail, 'x=exit': lambda: pytest.exit('', 0)}"
    save("tests/test_y.py", PLAYS_ONE.format(more=f"import sys; {stops}.get(sys.argv[-1], str)()"))
    save("tests/cassettes/test_y/test_one.yaml", CASSETTE)
    whole = shlex.join([*PYTEST, *PLUGINS, "tests/test_y.py"])
    runs = ["--run", whole, "--run", f"{whole} {second}"]
    if "|" in second:
        runs = ["--run", f"{whole}; {shlex.join(NEW_PYTEST)} {second}"]
    assert sum("exchange" in row for row in reccli("prune", *runs, "--exchanges", "--json").rows) == unplayed


def test_only_model_calls_are_taken_out_of_a_cassette():
    def fetched(url, body, status=200):
        entry = interaction(body, url=url, status=status)
        entry["request"] |= {"method": "GET", "body": None}
        return entry

    entries = [
        interaction(completion("Played.")),
        fetched("https://files.example.com/encodings/base.tiktoken", "IQ== 0"),
        fetched("https://files.example.com/tokenizer.json", {"error": "not found"}, status=404),
        fetched("https://api.example.com/v1/models", {"object": "list", "data": [{"id": "demo", "object": "model"}]}),
        interaction({"error": {"message": "Slow down."}}, status=429),
        interaction(completion("Not played.")),
    ]
    save("tests/test_y.py", PLAYS_ONE.format(more="pass"))
    tape = save("tests/cassettes/test_y/test_one.yaml", cassette(*entries))
    trace("t.json", "tests/test_y.py")
    reccli("prune", "--trace", "t.json", "--exchanges", "--delete", "--force")
    assert Path(tape).read_bytes() == as_bytes(cassette(*entries[:4]))


@posix_only
def test_a_cassette_that_another_program_read_keeps_its_exchanges():
    save("tests/test_y.py", PLAYS_ONE.format(more="pass"))
    save("tests/cassettes/test_y/test_one.yaml", CASSETTE)
    trace("t.json", "tests/test_y.py")
    trace("other.json", "-k", "direct or last", LAST_WORDS="os.system('cat tests/cassettes/test_y/*')")
    rows = reccli("prune", "--trace", "t.json", "--trace", "other.json", "--exchanges", "--json").rows
    assert rows
    assert not any("exchange" in row for row in rows)


def test_tests_that_forbid_blocking_calls_are_traced_and_end_as_ever():
    forbidding = "mock.patch.multiple(os, write=None, getcwd=None)"
    script = f"from unittest import mock\nwith {forbidding}: open('tests/recordings/failed-stale.json')"
    assert trace(LAST_WORDS=script).status == 0
    assert "failed-stale" in judged("used")
