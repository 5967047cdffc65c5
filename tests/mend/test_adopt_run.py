"""`--run`, on a real pytest suite that replays through VCR.py."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from reccli.errors import EmptyRun
from reccli.mend import adopt_rounds, misses
from reccli.mend.adopt import AdoptOptions
from reccli.project.workspace import Workspace
from tests.suites import (
    BY_BODY,
    LOOPBACK,
    NEW_PYTEST,
    PYTEST,
    RUN,
    add_changed_test,
    add_test,
    going_on,
    questions_and_answers,
    stored_request,
    tape,
)
from tests.support import Listener, commit_all, posix_only, prompt, read, reccli, save, snapshot

FRUIT, FISH, TREE = prompt("Name a fruit."), prompt("Which fish lives here?"), prompt("Pick any tall tree for me.")


def test_the_last_line_counts_what_a_real_run_showed():
    add_changed_test("test_miss", {"seed": 1}, match_on=BY_BODY)
    add_changed_test("test_drift", {"seed": 1})
    add_changed_test("test_unfit", {"stop": ["Six"]}, match_on=BY_BODY)
    add_changed_test("test_broken", {"seed": 1}, match_on=BY_BODY, then="assert heard == ['Ten.']")
    result = reccli("adopt", *RUN)
    assert result.status == 1
    assert result.out.splitlines()[-1] == "2 tests mended; 1 needs recording; 1 fails for another reason"
    assert "passed" in result.err
    assert "passed" not in result.out
    assert stored_request("test_unfit") == prompt()
    assert reccli("why", *RUN, "--to-record").out == "test_a.py::test_unfit\n"


@posix_only
def test_record_gets_each_id_as_one_word_and_is_not_run_without_any():
    record = ("--record", "printf '%s\\n' > ids")
    add_changed_test("test_drift", {"seed": 1})
    result = reccli("why", *RUN, *record)
    assert (result.status, "that leaves 1 drifted request" in result.err) == (1, True)
    add_changed_test("test_drift", {})
    add_changed_test("test_unfit", {"stop": ["Six"]}, match_on=BY_BODY)
    marked = 'import pytest\n@pytest.mark.parametrize("_", ["it\'s $a *"])\ndef test_unfit(_)'
    save("test_a.py", Path("test_a.py").read_text().replace("def test_unfit()", marked))
    reccli("trace", "-o", "t.json", "--", *PYTEST)
    assert "test_unfit" in reccli("why", "--trace", "t.json", *record, "--dry-run").out
    assert not Path("ids").exists()
    assert reccli("why", "--trace", "t.json", *record).status == 0
    assert Path("ids").read_text() == "test_a.py::test_unfit[it's $a *]\n"
    assert reccli("why", "--trace", "t.json", "--record", "false").status == 1


def test_it_goes_on_until_every_turn_is_mended_and_takes_back_a_wrong_guess():
    second = going_on(FRUIT, "Pear.", "Sum up.")
    third = going_on(second, "A pear.", "Thanks.")
    recorded = [(FRUIT, "Pear."), (second, "A pear."), (third, "Welcome.")]
    sent = [FRUIT | {"seed": 1}, second, third | {"seed": 2}]
    add_test("test_talk", recorded, sent, match_on=BY_BODY)
    result = reccli("adopt", *RUN)
    assert result.status == 0
    assert "taking back 2 adoptions" in result.err
    assert result.out.endswith("\n1 test mended\n")
    assert [each.request.body for each in read(tape("test_talk")).exchanges] == sent


@posix_only
def test_an_adoption_is_not_blamed_for_a_run_that_a_wrong_guess_cut_short():
    second = going_on(FRUIT, "Pear.", "Sum up.")
    add_test("test_talk", [(FRUIT, "Pear."), (second, "A pear.")], [FRUIT | {"seed": 1}, second], match_on=BY_BODY)
    add_changed_test("test_later", {"seed": 1}, match_on=BY_BODY)
    stops_early_after_the_first_run = f"{RUN[1]} $(test -e ran && echo -x); status=$?; touch ran; exit $status"
    result = reccli("adopt", "--run", stops_early_after_the_first_run)
    assert result.out.endswith("\n2 tests mended\n")


def test_an_adoption_that_the_next_run_does_not_play_is_taken_back():
    add_changed_test("test_a", {"user": "NOISE"}, match_on=BY_BODY)
    before = snapshot("cassettes")
    result = reccli("adopt", *RUN)
    assert result.status == 1
    assert "new on every run" in result.err
    assert result.out == "0 tests mended; 1 needs recording\n"
    assert snapshot("cassettes") == before


def test_an_adoption_that_makes_its_own_test_fail_is_taken_back():
    add_changed_test("test_a", {"seed": 1}, then="assert 'seed' not in open('cassettes/test_a/test_a.yaml').read()")
    add_changed_test("test_b", {"seed": 1})
    result = reccli("adopt", *RUN)
    assert "made a passing test fail" in result.err
    assert result.out.splitlines()[-1] == "1 test mended; 1 needs recording"
    assert stored_request("test_a") == prompt()


def test_an_adoption_that_makes_another_test_fail_is_found_among_the_others():
    add_changed_test("test_a", {"seed": 1})
    add_changed_test("test_b", {"seed": 1})
    add_test("test_reader", [], [], then="assert 'seed' not in open('cassettes/test_a/test_b.yaml').read()")
    result = reccli("adopt", *RUN)
    assert result.out.splitlines()[-1] == "1 test mended; 1 needs recording"
    assert stored_request("test_a") == prompt(seed=1)
    assert stored_request("test_b") == prompt()


def test_a_test_that_fails_without_the_adoption_too_does_not_count_against_it():
    add_changed_test("test_a", {"seed": 1})
    add_test("test_once", [], [], then="os.mkdir('ran')")
    assert reccli("adopt", *RUN).out.splitlines()[-1] == "1 test mended; 1 fails for another reason"
    assert stored_request("test_a") == prompt(seed=1)


def test_a_recorder_that_compares_bytes_gets_them_for_every_turn():
    second = going_on(FRUIT, "Pear.", "Another.")
    sent = [{"model": "demo", "seed": 1} | request for request in (FRUIT, second)]
    add_test("test_a", [(FRUIT, "Pear."), (second, "Fig.")], sent, match_on=["uri", "raw_body"])
    result = reccli("adopt", *RUN)
    assert result.status == 0
    assert result.err.count("running ") == 2


@pytest.mark.parametrize("order", [[1, 0, 2], [2, 0, 1], [1, 2]])
def test_reordered_calls_move_with_their_replies(order):
    recorded = [(FRUIT, "Pear."), (FISH, "Cod."), (TREE, "Oak.")]
    answers = [recorded[position][1] for position in order]
    sent = [recorded[position][0] | ({"seed": 1} if position == 1 else {}) for position in order]
    add_test("test_a", recorded, sent, then=f"assert heard == {answers}")
    pairs = set(questions_and_answers("test_a"))
    assert reccli("adopt", *RUN).status == 0
    assert set(questions_and_answers("test_a")) == pairs


def test_calls_stay_in_place_if_a_new_one_would_get_a_wrong_reply():
    add_test("test_a", [(FRUIT, "Pear."), (FISH, "Cod.")], [TREE, FRUIT])
    before = snapshot("cassettes")
    assert reccli("adopt", *RUN, "--prompts", "--force").out == "0 tests mended; 1 needs recording\n"
    assert snapshot("cassettes") == before


def test_force_takes_a_new_query_for_every_turn():
    second = going_on(FRUIT, "Pear.", "Another.")
    add_test("test_a", [(FRUIT, "Pear."), (second, "Fig.")], [FRUIT, second], query="?region=west")
    assert reccli("adopt", *RUN).status == 1
    result = reccli("adopt", *RUN, "--force")
    assert result.status == 0
    assert "by force" in result.err


def test_a_new_api_version_needs_no_force():
    add_test("test_a", [(FRUIT, "Pear.")], [FRUIT], query="?api-version=2")
    assert reccli("adopt", *RUN).status == 0


def test_a_dry_run_runs_once_and_writes_nothing():
    add_changed_test("test_a", {"seed": 1})
    before = snapshot("cassettes")
    result = reccli("adopt", *RUN, "--dry-run")
    assert result.out.startswith("would change")
    assert result.err.count("running ") == 1
    assert snapshot("cassettes") == before


def test_each_configuration_is_run():
    add_changed_test("test_a", {"seed": 1})
    add_changed_test("test_b", {"seed": 1})
    result = reccli("adopt", "--run", RUN[1] + " -k test_b", "--run", RUN[1] + " -k 'not test_b'", "--json")
    assert [row["file"] for row in result.rows] == [str(tape("test_b")), str(tape("test_a"))]
    assert result.err.endswith("2 tests mended\n")


def test_a_failing_command_is_no_success():
    add_changed_test("test_a", {})
    assert reccli("adopt", "--run", RUN[1] + "; exit 3")[:2] == (1, "0 tests mended; the command still fails\n")
    assert "exited with 3" in reccli("why", "--run", RUN[1] + "; exit 3").err


@posix_only
@pytest.mark.parametrize("command", ["why", "adopt"])
def test_a_pipe_hides_no_failed_test(command):
    add_changed_test("test_a", {}, then="assert False")
    assert reccli(command, "--run", RUN[1] + " | cat").status == 1


@pytest.mark.parametrize("command", ["why", "adopt"])
def test_a_run_that_saw_nothing_is_an_error(command):
    add_changed_test("test_a", {})
    result = reccli(command, "--run", "true")
    assert result.status == 2
    assert "opened no recording" in result.err


def test_a_run_that_used_no_known_recorder_is_not_called_clean():
    add_changed_test("test_a", {})
    result = reccli("why", "--run", shlex.join([sys.executable, "-c", f"open({str(tape('test_a'))!r})"]))
    assert result.status == 1
    assert "no recorder that reccli follows" in result.err


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_takes_back_what_no_run_has_confirmed(number):
    add_changed_test("test_a", {"seed": 1}, match_on=BY_BODY, then="os.mkdir('waiting'); __import__('time').sleep(60)")
    before = snapshot("cassettes")
    as_in_the_foreground = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    command = [sys.executable, "-m", "reccli", "adopt", "--run", shlex.join(NEW_PYTEST)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=as_in_the_foreground) as process:
        while not Path("waiting").exists() and process.poll() is None:
            time.sleep(0.02)
        assert snapshot("cassettes") != before
        os.kill(process.pid, number)
        assert b"1 adoption was not confirmed, and so taken back" in process.communicate(timeout=30)[1]
    assert process.returncode == 128 + number
    assert snapshot("cassettes") == before


@posix_only
def test_an_interrupt_before_any_adoption_takes_nothing_back():
    result = reccli("adopt", "--run", "kill -TERM $PPID; sleep 30")
    assert result.status == 128 + signal.SIGTERM
    assert "taken back" not in result.err


@posix_only
@pytest.mark.parametrize("then", [":", "kill -TERM $PPID; sleep 30"])
def test_an_adoption_that_cannot_be_taken_back_is_not_said_to_be(then):
    add_changed_test("test_a", {"user": "NOISE"}, match_on=BY_BODY)
    file = tape("test_a")
    result = reccli("adopt", "--run", f"{RUN[1]}; if test -e ran; then echo >> {file}; {then}; fi; touch ran")
    assert "user" in stored_request("test_a")
    assert f"{file}: not restored" in result.err
    assert "taken back" not in result.err
    assert "taking back" not in result.err


def test_prune_runs_the_tests_and_keeps_the_exchange_that_a_drifted_request_is_meant_for():
    add_test("test_a", [(FRUIT, "Pear."), (FISH, "Cod."), (TREE, "Oak.")], [])
    call = f"urlopen({LOOPBACK!r}, {json.dumps(FISH).encode()!r})"
    save("test_a.py", f"import pytest\nfrom urllib.request import urlopen\n@pytest.mark.vcr\ndef test_a():\n    {call}")
    Path("plan.json").unlink()
    commit_all()
    assert reccli("prune", "--run", shlex.join([*PYTEST, "-p", "recording"]), "--exchanges", "--delete").status == 0
    assert [answer for _, answer in questions_and_answers("test_a")] == ["Pear.", "Cod."]


def mend_with_blocked_reruns(monkeypatch, *, on_pause):
    """Mend a test with a command that does nothing while the folder `port` exists, which each real run creates."""
    add_changed_test("test_a", {"seed": 1})
    monkeypatch.setattr(adopt_rounds, "time", SimpleNamespace(sleep=on_pause))
    workspace = Workspace(None, Listener())
    run_tests = partial(misses.examine_tests, workspace, [f"mkdir port && {RUN[1]}"])
    return adopt_rounds.AdoptRounds(workspace, run_tests, AdoptOptions()).run(list, list)


def test_a_run_that_could_not_start_is_tried_again_until_it_does(monkeypatch):
    pauses = []

    def free_the_port_at_the_second_pause(seconds):
        pauses.append(seconds)
        if len(pauses) == 2:
            os.rmdir("port")

    result = mend_with_blocked_reruns(monkeypatch, on_pause=free_the_port_at_the_second_pause)
    assert pauses == [1, 2]
    assert result.tally.mended == 1
    assert stored_request("test_a") == prompt(seed=1)


def test_nothing_is_kept_if_the_command_works_only_once(monkeypatch):
    with pytest.raises(EmptyRun, match="twice in a row"):
        mend_with_blocked_reruns(monkeypatch, on_pause=lambda _: None)
    assert stored_request("test_a") == prompt()
