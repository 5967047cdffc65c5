"""What reccli asks of git. It only ever reads: never the index's lock, never a write."""

import os
import posixpath
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from reccli import limits
from reccli.errors import ReccliError

_REGULAR = "100"  # how the modes of ordinary files start


class GitError(ReccliError):
    pass


@dataclass(frozen=True)
class ChangedFile:
    path: str  # from the top of the repository
    old: str | None  # a blob's id; all zeros for the file in the working tree
    new: str | None


@dataclass(frozen=True)
class Object:
    id: str
    type: str
    path: str  # from the top of the repository


def run(*arguments: str, folder: str = os.curdir, stdin: bytes = b"") -> bytes:
    command = ["git", "--no-optional-locks", *arguments]
    try:
        done = subprocess.run(command, cwd=folder, input=stdin, capture_output=True, check=False)
    except FileNotFoundError:
        raise GitError("git is not installed") from None
    if done.returncode:
        lines = os.fsdecode(done.stderr).strip().splitlines() or ["failed"]
        raise GitError(f"git: {lines[0].removeprefix('fatal: ').rstrip('.')}")
    return done.stdout


def line(*arguments: str, folder: str = os.curdir) -> str:
    return os.fsdecode(run(*arguments, folder=folder)).rstrip("\r\n")


def fields(*arguments: str, folder: str = os.curdir, stdin: bytes = b"") -> list[str]:
    """The output of a command that was given `-z`."""
    return os.fsdecode(run(*arguments, folder=folder, stdin=stdin)).split("\0")[:-1]


def top(folder: str = os.curdir) -> str:
    return line("rev-parse", "--show-toplevel", folder=folder)


@cache
def _reader() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(["git", "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def blob(name: str) -> bytes:
    """An object's content as git stores it, cut off just past the file size limit."""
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


def filtered_blob(name: str, path: str) -> bytes:
    """An object's content as a checkout at that path would have it. This takes a process for each."""
    return run("cat-file", "--filters", f"--path={path}", name, folder=top())


def with_filter(paths: Iterable[str]) -> set[str]:
    """The paths that git stores through a filter, such as LFS or git-crypt."""
    asked = b"".join(os.fsencode(path) + b"\0" for path in paths)
    answers = fields("check-attr", "-z", "--stdin", "filter", folder=top(), stdin=asked)
    filtered = set()
    for path, value in zip(answers[::3], answers[2::3], strict=True):
        if value not in ("unspecified", "unset"):
            filtered.add(path)
    return filtered


def find_object(name: str) -> Object:
    """`REV:path`. The path may be from the top, as in git, or from the current folder."""
    revision, _, path = name.partition(":")
    try:
        prefix = line("rev-parse", "--show-prefix")
    except GitError:
        prefix = ""
    for candidate in (path, posixpath.join(prefix, path)):
        try:
            id_ = line("rev-parse", "--verify", "--end-of-options", f"{revision}:{candidate}")
        except GitError:
            continue
        if candidate.startswith(("./", "../")):
            candidate = posixpath.join(prefix, candidate)
        return Object(id_, line("cat-file", "-t", id_), posixpath.normpath(candidate))
    raise ReccliError("no such file or folder, on disk or in git", file=name)


def tree(id_: str) -> dict[str, str]:
    """Blob ids by path."""
    blobs = {}
    for entry in fields("ls-tree", "-r", "-z", "--full-tree", id_):
        facts, path = entry.split("\t", 1)
        if facts.startswith(_REGULAR):
            blobs[path] = facts.split()[2]
    return blobs


def changed_files(revisions: str, paths: Sequence[str]) -> list[ChangedFile]:
    """Against the working tree, untracked files count, as a re-recording makes new ones."""
    top()  # outside a repository, `git diff` would compare files
    options = ("--raw", "-z", "--no-renames", "--no-abbrev", "--no-relative")
    output = fields("diff", *options, "--end-of-options", revisions, "--", *paths)
    found = {}
    for facts, path in zip(output[::2], output[1::2], strict=True):
        old_mode, new_mode, old, new, _ = facts[1:].split()
        found[path] = ChangedFile(path, _if_regular(old, old_mode), _if_regular(new, new_mode))
    if ".." not in revisions:
        for path in fields("ls-files", "-z", "--others", "--exclude-standard", "--full-name", "--", *paths):
            found[path] = ChangedFile(path, found[path].old if path in found else None, "0")
    return list(found.values())


def _if_regular(id_: str, mode: str) -> str | None:
    if mode.startswith(_REGULAR):
        return id_
    return None


def renamed_since_head(folder: str) -> dict[str, str]:
    """New paths by old, as git detects them among the files that it tracks."""
    output = fields("diff", "--name-status", "-z", "--find-renames", "--diff-filter=R", "HEAD", folder=folder)
    return dict(zip(output[1::3], output[2::3], strict=True))


def older_end(revisions: str) -> str:
    old, dots, new = revisions.partition("...")
    if dots:
        return line("merge-base", "--end-of-options", old or "HEAD", new or "HEAD")
    return revisions.partition("..")[0] or "HEAD"
