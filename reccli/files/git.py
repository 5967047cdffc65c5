"""What reccli asks of git. It only ever reads: never the index's lock, never a write."""

import os
import subprocess
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from reccli import limits
from reccli.errors import ReccliError

_REGULAR = "100"  # how the modes of ordinary files start


class GitError(ReccliError):
    pass


class Difference(NamedTuple):
    path: str  # from the top of the repository
    old: str | None  # a blob's id; all zeros for the file in the working tree
    new: str | None


def run(*arguments: str, folder: str = os.curdir) -> bytes:
    try:
        done = subprocess.run(["git", "--no-optional-locks", *arguments], cwd=folder, capture_output=True, check=False)
    except FileNotFoundError:
        raise GitError("git is not installed") from None
    if done.returncode:
        lines = os.fsdecode(done.stderr).strip().splitlines() or ["failed"]
        raise GitError(f"git: {lines[0].removeprefix('fatal: ').rstrip('.')}")
    return done.stdout


def fields(*arguments: str, folder: str = os.curdir) -> list[str]:
    """The output of a command that was given `-z`."""
    return [os.fsdecode(field) for field in run(*arguments, folder=folder).split(b"\0")[:-1]]


def top(folder: str = os.curdir) -> str:
    return os.fsdecode(run("rev-parse", "--show-toplevel", folder=folder)).rstrip("\r\n")


@cache
def _reader() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(["git", "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def blob(name: str) -> bytes:
    """An object's content, cut off just past the file size limit."""
    process = _reader()
    assert process.stdin
    assert process.stdout
    process.stdin.write(name.encode() + b"\n")
    process.stdin.flush()
    heading = process.stdout.readline().split()
    if len(heading) != 3:
        raise GitError(f"git has no object {name}")
    size = int(heading[2])
    data = process.stdout.read(min(size + 1, limits.FILE_BYTES + 2))
    if size > limits.FILE_BYTES:
        process.kill()
        _reader.cache_clear()
    return data[:-1]


def find_object(name: str) -> tuple[str, str]:
    """The id and type of `REV:path`. The path may be from the top, as in git, or from the current folder."""
    revision, _, path = name.partition(":")
    try:
        id_ = run("rev-parse", "--verify", "--end-of-options", name)
    except GitError:
        try:
            id_ = run("rev-parse", "--verify", "--end-of-options", f"{revision}:./{path}")
        except GitError:
            raise ReccliError("no such file or folder, on disk or in git", file=name) from None
    return id_.decode().strip(), run("cat-file", "-t", id_.decode().strip()).decode().strip()


def tree(id_: str) -> dict[str, str]:
    """Blob ids by path."""
    entries = (entry.split("\t", 1) for entry in fields("ls-tree", "-r", "-z", "--full-tree", id_))
    return {path: facts.split()[2] for facts, path in entries if facts.startswith(_REGULAR)}


def differences(revisions: str, paths: Sequence[str]) -> list[Difference]:
    """The files that differ. Against the working tree, untracked files count, as a re-recording makes new ones."""
    top()  # outside a repository, `git diff` would compare files
    options = ("--raw", "-z", "--no-renames", "--no-abbrev", "--no-relative")
    output = fields("diff", *options, "--end-of-options", revisions, "--", *paths)
    found = {}
    for facts, path in zip(output[::2], output[1::2], strict=True):
        old_mode, new_mode, old, new, _ = facts[1:].split()
        found[path] = Difference(
            path, old if old_mode.startswith(_REGULAR) else None, new if new_mode.startswith(_REGULAR) else None
        )
    if ".." not in revisions:
        for path in fields("ls-files", "-z", "--others", "--exclude-standard", "--full-name", "--", *paths):
            found[path] = found.get(path, Difference(path, None, None))._replace(new="0")
    return list(found.values())
