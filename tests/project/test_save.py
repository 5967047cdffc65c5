"""Whatever goes wrong while writing, each file is either old or new."""

import os
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

from reccli import signals
from reccli.errors import Refused
from reccli.model.changes import Replace, fingerprint
from reccli.project import save as saving
from tests.support import (
    CAPITAL,
    chat,
    llama_stack,
    only,
    posix_only,
    prompt,
    reccli,
    record,
    run,
    save,
    snapshot,
    start_reccli,
)

pytestmark = posix_only

RECCLI = [sys.executable, "-m", "reccli"]
TEST = "tests/test_tides.py::test_low"


def test_permissions_and_links_survive():
    target = save("real/a.json", CAPITAL)
    target.chmod(0o640)
    os.symlink("real/a.json", "link.json")
    assert reccli("normalize", "link.json", ".").status == 0
    assert Path("link.json").is_symlink()
    assert stat.S_IMODE(target.stat().st_mode) == 0o640
    assert b'"rec-' in target.read_bytes()
    assert sorted(snapshot()) == ["link.json", "real/a.json"]


def test_a_full_disk_leaves_the_old_file_and_no_litter():
    import resource

    save("a.json", CAPITAL)
    result = start_reccli("normalize", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert result.status == 2
    assert snapshot() == {"a.json": CAPITAL.read_bytes()}
    assert "a.json: cannot write" in result.err


WRITERS = {
    "normalize": [],
    "redact": ["-p", "tide"],
    "set": ["$.request.body.model", "other", "."],
    "unset": ["$..created", "."],
    "rekey": [],
    "mv": [TEST, TEST + "er"],
}


@pytest.mark.parametrize(
    ("name", "number"),
    [
        *((name, signal.SIGKILL) for name in WRITERS),
        # All writers share the code that cleans up after a signal, so one that replaces and one that renames will do.
        *((name, number) for name in ("redact", "mv") for number in (signal.SIGINT, signal.SIGTERM)),
    ],
)
def test_killing_a_writer_part_way_loses_no_recording(name, number):
    command = [name, *WRITERS[name]]
    answers = {f"Answer {n}" for n in range(80)}
    for answer in answers:
        path = record(llama_stack(chat(answer), prompt(f"{answer}: low tide?")))
        if command == ["rekey"]:
            path.rename(path.with_name(f"{answer}.json"))
    folder = Path("tests/recordings")
    untouched = folder.stat().st_mtime_ns
    with subprocess.Popen([*RECCLI, *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        while folder.stat().st_mtime_ns == untouched and process.poll() is None:
            time.sleep(0.001)
        time.sleep(0.005)
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()
    assert {only(path).choices[0].text for path in folder.glob("*.json")} == answers
    assert number == signal.SIGKILL or len(snapshot()) == len(answers)


@pytest.mark.parametrize(("start", "status"), [([], 128 + signal.SIGHUP), (["nohup"], 0)])
def test_a_hang_up_cleans_up_unless_it_is_ignored(start, status):
    record(llama_stack(chat("Six"), test_id="test_a.py::test_a"))
    save("test_a.py", "def test_a(): ...")
    os.mkdir("scratch")
    hanging_up = "ls scratch > seen; kill -HUP $(cat pid); echo test_a.py::test_a"
    command = ["sh", "-c", 'echo $$ > pid; exec "$@"', "-", *start, *RECCLI, "prune", "--collect", hanging_up]
    result = run(*command, env={"TMPDIR": os.path.abspath("scratch")})
    assert Path("seen").read_text()
    assert (result.status, os.listdir("scratch")) == (status, [])


def test_a_closed_pipe_does_not_stop_a_writer_half_way():
    for number in range(100):
        save(f"{number:0200}.json", llama_stack(chat("Six")))
    assert run("reccli normalize | true", shell=True).err == "100 files changed\n"
    assert reccli("normalize", "--check").status == 0


def test_two_writers_at_once_never_lose_an_edit_silently():
    for number in range(60):
        save(f"{number}.json", llama_stack(chat("Six"), {"a": 0, "b": 0}))
    commands = {key: [*RECCLI, "set", f"$.request.body.{key}", "1", "."] for key in "ab"}
    processes = {
        key: subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        for key, command in commands.items()
    }
    outputs = {key: process.communicate() for key, process in processes.items()}
    for key, (out, err) in outputs.items():
        for name in snapshot():
            written = only(Path(name)).request.body[key] == 1
            assert (f"changed {name}:" in out) == written
            assert (f"error: {name}: something else changed" in err) == (not written)


def replacing(name):
    return Replace(str(save(name, "old")), fingerprint(b"old"), b"new")


def test_a_writer_waits_for_the_folders_lock_and_then_sees_what_the_other_wrote():
    import fcntl

    changed, updated = replacing("folder/a"), save("folder/b", "old")
    handle = os.open("folder", os.O_RDONLY)
    fcntl.flock(handle, fcntl.LOCK_EX)
    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(saving.commit, [changed]), pool.submit(saving.update, str(updated), bytes.upper)]
        early = wait(writers, timeout=0.3).done
        for name in ("folder/a", "folder/b"):
            save(name, "theirs")
        os.close(handle)
    assert not early
    assert isinstance(writers[0].exception(), Refused)
    assert snapshot() == {"folder/a": b"theirs", "folder/b": b"THEIRS"}


@pytest.mark.parametrize(("step", "content"), [("os.replace", b"new"), ("tempfile.mkstemp", b"old")])
def test_a_signal_leaves_neither_half_a_group_nor_a_temporary_file(monkeypatch, step, content):
    module, name = step.split(".")
    real = getattr(sys.modules[module], name)

    def and_then_a_signal(*arguments):
        result = real(*arguments)
        signal.raise_signal(signal.SIGTERM)
        return result

    changes = [replacing("a"), replacing("b")]
    monkeypatch.setattr(step, and_then_a_signal)
    with signals.handled({signal.SIGTERM: signals.interrupt}), pytest.raises(KeyboardInterrupt):
        saving.commit(changes)
    assert snapshot() == {"a": content, "b": content}
