"""Limits, and files that are odd as files."""

import json
import os
import shlex
import sys
import zlib

import brotli
import pytest
import zstandard

from reccli import limits
from tests.support import (
    CAPITAL,
    as_bytes,
    chat,
    completion,
    http,
    llama_stack,
    posix_only,
    prompt,
    reccli,
    run,
    save,
    sse,
    start_reccli,
)


def capped(*arguments, megabytes=2048):
    import resource

    return start_reccli(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2))


def bomb(compress, finish):
    return b"".join(compress(b" " * limits.MIB) for _ in range(limits.UNPACKED_BYTES // limits.MIB + 20)) + finish()


def gzip_bomb():
    packer = zlib.compressobj(1, wbits=31)
    return bomb(packer.compress, packer.flush)


def zstd_bomb():
    packer = zstandard.ZstdCompressor().compressobj()
    return http(bomb(packer.compress, packer.flush))


def brotli_bomb():
    packer = brotli.Compressor(quality=1)
    return http(bomb(packer.process, packer.finish))


ALIASES = "interactions: []\na0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (gzip_bomb, "256 MiB"),
        (zstd_bomb, "256 MiB"),
        (brotli_bomb, "256 MiB"),
        (lambda: "[" * 200_000, "1,024 levels"),
        (lambda: http("[" * 1100 + "]" * 1100), "1,024 levels"),
        (lambda: sse(chat("Six")) + b'data: {"a":' + b"[" * 300_000, "1,024 levels"),
        (lambda: "interactions: " + "[" * 200_000, "1,000 levels"),
        (lambda: ALIASES, "aliases expand past the limit of 64 MiB"),
    ],
)
def test_past_a_limit_the_file_and_the_limit_are_named(content, limit):
    result = capped("show", save("hostile", content()))
    assert result.status == 2
    assert result.err.startswith("error: hostile")
    assert limit in result.err


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_a_file_that_outgrows_a_memory_cap_is_refused_by_name():
    event = b'data: {"choices": [{"delta": {"content": "a"}}], "x": [%s[]]}\n\n' % (b"[]," * 100_000)
    result = capped("show", save("wide.sse", event * 100), megabytes=400)
    assert result == (2, "", "error: wide.sse: too large for the memory limit of this process\n")


def test_a_huge_file_is_refused_unread_and_passed_over_if_it_is_no_recording():
    for name, start in (("huge.json", CAPITAL.read_bytes()[:200]), ("weights.bin", b"\0\1")):
        os.truncate(save(name, start), limits.FILE_BYTES + 1)
    result = reccli("ls")
    assert result.status == 2
    assert "huge.json: larger than the file size limit of 512 MiB" in result.err
    assert "weights" not in result.err


def test_other_peoples_archives_and_deep_json_are_passed_over_in_a_walk():
    save("data.gz", gzip_bomb())
    save("deep.json", "[" * 2000 + "]" * 2000)
    assert reccli("ls") == (0, "", "no recordings found\n")


def test_nesting_within_the_limit_works_in_every_command():
    deep = "[" * 1000 + "]" * 1000
    text = as_bytes(llama_stack(chat("Six"), prompt(deep="@"))).replace(b'"@"', deep.encode())
    save("a", text)
    save("b", text.replace(b"[[]]", b"[[1]]"))
    for command in (
        ["show", "a"],
        ["get", "--json", "$", "a"],
        ["diff", "a", "b"],
        ["check", "a"],
        ["normalize", "--all", "a"],
    ):
        assert reccli(*command).status in (0, 1)


@posix_only
def test_link_loops_and_pipes_do_not_hang():
    save("folder/a.json", CAPITAL)
    os.symlink("..", "folder/up")
    os.symlink("loop", "loop")
    os.mkfifo("pipe")
    walked = reccli("ls", "--paths")
    assert walked == (0, "folder/a.json\n", "")
    assert [reccli("show", name).status for name in ("loop", "pipe")] == [2, 2]
    assert "Paris" in run("bash", "-c", f'reccli show <(cat "{CAPITAL}")').out
    assert reccli("normalize", "-", stdin=CAPITAL.read_bytes()).status == 2


@pytest.mark.skipif(os.name != "posix" or os.geteuid() == 0, reason="root can read anything")
def test_an_unreadable_file_is_reported_and_stops_nothing():
    save("a.json", CAPITAL).chmod(0)
    save("b.json", CAPITAL)
    result = reccli("ls", "--paths")
    assert result == (2, "b.json\n", "error: a.json: permission denied\n")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid some of these names")
@pytest.mark.parametrize(
    "name", ["with space [1].json", "-dash", "line\nbreak\x1b[2J", "潮.json", os.fsdecode(b"\xff.json"), "x" * 255]
)
def test_odd_names(name):
    save(name, CAPITAL)
    assert reccli("show", "--json", "--", name).rows[0]["file"] == name
    assert reccli("ls", "-0").out == name + "\0"
    for command in ("ls", "check", "normalize", "prune"):
        result = reccli(command)
        assert result.status in (0, 1)
        assert "\x1b" not in result.out + result.err


def test_a_terminal_that_is_not_utf8_gets_stand_ins_and_data_stays_exact():
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}
    path = save("a", sse(chat("潮", logprobs=True)))
    shown = start_reccli("show", path, env=ascii_only)
    assert shown.status == 0
    assert shown.out.isascii()
    assert "\\u6f6e" in shown.out
    assert ">=90%" in shown.out
    assert start_reccli("show", "--text", path, env=ascii_only).out == "潮"
    assert start_reccli("--help", env=ascii_only).status == 0


@posix_only
def test_a_closed_output_is_named():
    result = run(f"reccli show {shlex.quote(str(CAPITAL))} >&-", shell=True)
    assert result.status == 2
    assert result.err.startswith("error: standard output is closed")


@pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs forked workers")
def test_a_killed_worker_is_no_bug():
    for number in range(400):
        save(f"{number}.json", "{}")
    script = (
        "import os; from reccli.cli.main import main; os.register_at_fork(after_in_child=lambda: os._exit(9)); main()"
    )
    result = run(sys.executable, "-c", script, "ls")
    assert result.status == 2
    assert result.err.startswith("error: a worker process was killed")


@pytest.mark.parametrize("name", ["a.py", "a.go", "a.png"])
def test_source_and_pictures_are_passed_over_unless_named(name):
    save(name, completion("Six"))
    assert reccli("ls", "--json").rows == []
    assert [row["reply"] for row in reccli("ls", "--json", name).rows] == ["Six"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("app.log", "12:00:01 INFO {line}\n12:00:02 INFO {line}\n"),
        ("calls.json", "{block}\n{block}\n"),
        ("local.yaml", "interactions:\n  5f1c:\n  - text: Six\n    prompt_tokens: 9\n"),
    ],
)
def test_model_calls_in_an_unknown_format_are_named(name, text):
    call = {"request": prompt(), "response": {"choices": [{"message": {"content": "Six"}}]}}
    save(name, text.format(line=json.dumps(call), block=json.dumps(call, indent=2)))
    assert name in reccli("ls", "--full").err
