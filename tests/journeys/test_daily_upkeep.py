"""A suite is rearranged through real git and pre-commit, and nothing has to be recorded again."""

import shlex
import sys
from pathlib import Path

import pytest
import yaml

from tests import warm_pytest
from tests.suites import LEAN, LOOPBACK
from tests.support import ROOT, cassette, commit_all, completion, git, interaction, prompt, reccli, run, save

REPLAY = [*warm_pytest.command(), "-q", *LEAN, "--tb=no", "-p", "recording", "--record-mode=none"]
RUN = ("--run", shlex.join(REPLAY))
CONFTEST = """
import sys
sys.modules.update(dict.fromkeys(["botocore", "httpx", "httpx2", "requests"]))  # VCR.py would import each to patch it
"""
HEAD = f"""
import json, urllib.request, pytest
pytestmark = pytest.mark.vcr(match_on=["method", "uri", "body"])

def ask(text, **parameters):
    body = json.dumps({prompt()!r} | {{"messages": [{{"role": "user", "content": text}}]}} | parameters).encode()
    request = urllib.request.Request({LOOPBACK!r}, body, {{"Content-Type": "application/json"}})
    return json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"]
"""


def case(name, word):
    return f'\ndef test_{name}():\n    assert ask("{word}") == "{word.upper()}"\n'


def rows(*words, check="== words[0].upper()"):
    listed = [[word] for word in words]
    return f'\n@pytest.mark.parametrize("words", {listed})\ndef test_rows(words):\n    assert ask(words[0]) {check}\n'


def tape(name, word, reply=None):
    headers = {"Content-Type": ["application/json"]}
    exchange = interaction(completion(reply or word.upper()), prompt(word), url=LOOPBACK, request_headers=headers)
    return save(f"tests/cassettes/test_a/test_{name}.yaml", cassette(exchange))


def start_rows(*words):
    save("conftest.py", CONFTEST)
    save(".gitignore", "__pycache__\n")
    save("tests/test_a.py", HEAD + rows(*words))
    return [tape(f"rows[words{number}]", word).read_bytes() for number, word in enumerate(words)]


def contents(folder="tests/cassettes"):
    return [path.read_bytes() for path in sorted(Path(folder).rglob("*.yaml"))]


def test_a_rearranged_suite_is_green_in_a_fresh_clone(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.mktemp("pre-commit")))
    hook = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())[0] | {"language": "system"}
    save(".pre-commit-config.yaml", yaml.safe_dump({"repos": [{"repo": "local", "hooks": [hook]}]}))
    start_rows("red", "blue")
    words = ("lake", "river", "sea", "bog")
    save("tests/test_a.py", HEAD + rows("red", "blue") + "".join(case(word, word) for word in words))
    for word in words[:-1]:
        tape(word, word)
    recorded = contents()
    tape("bog", "bog")
    commit_all()
    run(sys.executable, "-m", "pre_commit", "install")

    in_class = "\nclass TestWater:" + case("river", "river").replace("\n", "\n    ").replace("()", "(self)")
    save("tests/test_a.py", HEAD + rows("blue", "red") + case("pond", "lake") + in_class)
    git("add", save("tests/test_b.py", HEAD + case("sea", "sea")))
    assert reccli("adopt", *RUN, "--test", "test_rows").status == 1  # the other tests still fail
    stopped = run("git", "commit", "-am", "rearrange")
    assert stopped.status == 1
    assert run("git", "commit", "-am", "rearrange").status == 1  # which would leave the new files out
    run(next(line for line in stopped.err.splitlines() if line.strip().startswith("git add")), shell=True)
    git("commit", "-am", "rearrange")

    clone = tmp_path_factory.mktemp("clone")
    git("clone", "-q", ".", clone)
    assert "5 passed" in run(*REPLAY, cwd=clone).out
    assert sorted(contents(clone / "tests")) == sorted(recorded)


def test_a_conflict_in_a_cassette_is_mended_by_taking_one_side_and_adopting():
    def send(**parameters):
        arguments = "".join(f", {name}={value}" for name, value in parameters.items())
        save("tests/test_a.py", HEAD + f'\ndef test_lake():\n    assert ask("lake"{arguments}) == "LAKE"\n')

    start_rows()
    path = tape("lake", "lake")
    commit_all()
    for branch, parameters in (("theirs", {"seed": 7}), ("ours", {"top_p": 1})):
        git("checkout", "-qb", branch, "main")
        send(**parameters)
        assert reccli("adopt", *RUN).status == 0
        git("commit", "-am", branch)
    assert path.as_posix() in run("git", "merge", "theirs").out
    send(seed=7, top_p=1)
    git("checkout", "--ours", "--", path)
    assert reccli("adopt", *RUN).status == 0


def test_removing_a_row_moves_the_later_cassettes_up():
    _, *later = start_rows("red", "blue", "green")
    commit_all()
    save("tests/test_a.py", HEAD + rows("blue", "green"))
    explained = reccli("why", *RUN, "--json").rows
    assert [row["nearest"]["file"][-12:] for row in explained] == ["words1].yaml", "words2].yaml"]
    assert reccli("adopt", *RUN).out.endswith("2 tests mended\n")
    assert contents() == later


def test_a_cassette_that_its_test_still_needs_is_copied():
    (red,) = start_rows("red")
    save("tests/test_a.py", HEAD + rows("red") + case("copy", "red"))
    assert reccli("adopt", *RUN).status == 0
    assert contents() == [red, red]


def test_the_cassette_of_a_row_that_was_not_collected_stays():
    _, blue = start_rows("red", "blue")
    commit_all()
    save("tests/test_a.py", HEAD + rows("blue", "blue"))
    assert reccli("adopt", "--run", shlex.join([*REPLAY, "tests/test_a.py::test_rows[words0]"])).status == 0
    assert contents() == [blue, blue]


@pytest.mark.parametrize("words", [["blue"], ["blue", "red"]], ids=["removed", "swapped"])
def test_what_git_cannot_give_back_is_never_lost(words):
    before = start_rows("red", "blue")
    save("tests/test_a.py", HEAD + rows(*words))
    assert reccli("adopt", *RUN).status == (1 if len(words) == 1 else 0)
    assert sorted(contents()) == sorted(before)


def test_two_cassettes_that_hold_the_request_prove_nothing():
    start_rows()
    before = [tape(name, "red", name).read_bytes() for name in ("one", "two")]
    save("tests/test_a.py", HEAD + case("three", "red"))
    assert reccli("adopt", *RUN).status == 1
    assert contents() == before


@pytest.mark.parametrize("words", [["blue", "red", "red", "green"], ["red", "red", "blue"]], ids=["wanted", "content"])
def test_rows_that_send_the_same_for_different_replies_are_left_alone(words):
    start_rows(*words)
    tape(f"rows[words{words.index('red') + 1}]", "red", "CUT")
    commit_all()
    save("tests/test_a.py", HEAD + rows(*words[1:], check=""))
    result = reccli("adopt", *RUN, "--prompts", "--force")
    assert (result.status, git("diff", "tests/cassettes")) == (1, "")
    assert "test_rows[words" in result.err


@pytest.mark.parametrize("words", [["red sea", "red bay"], ["red bay", "red bog"]], ids=["inserted", "removed"])
def test_a_prompt_that_a_sibling_row_holds_is_not_adopted_from_the_wrong_file(words):
    before = start_rows("red bay", "red bog") if "red sea" in words else start_rows("red sea", *words)
    commit_all()
    save("tests/test_a.py", HEAD + rows(*words, check="").replace("(words[0])", "(words[0], seed=1)"))
    result = reccli("adopt", *RUN, "--prompts")
    assert (result.status, contents()) == (1, before)
    assert "its prompt was answered in" in result.err


def test_a_cassette_that_another_row_waits_for_is_not_changed():
    before = start_rows("red bay")
    save("tests/test_a.py", HEAD + rows("red sea", "red bay", check=""))
    assert reccli("adopt", *RUN, "--prompts", "--test", "tests/test_a.py::test_rows[words0]").status == 1
    assert contents() == before


def test_a_cassette_that_holds_only_the_first_request_is_taken_back():
    before = start_rows("red", "blue")
    commit_all()
    save("tests/test_a.py", HEAD + rows("blue", check='and ask("more")'))
    assert reccli("adopt", *RUN).status == 1
    assert contents() == before
