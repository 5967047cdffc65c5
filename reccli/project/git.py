"""The questions that reccli asks git. None of them changes a ref or the index, or takes the index's lock."""

import os
import posixpath
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from reccli import limits
from reccli.errors import ReccliError

_REGULAR = "100"  # how the modes of ordinary files start
_SUBMODULE = "160000"
_WATCHED = "HM"  # git does not look for changes in tracked files that have another mark


class GitError(ReccliError):
    pass


class ChangedFile(NamedTuple):
    path: str  # from the top of the repository
    old: str | None  # a blob's id; all zeros for the file in the working tree
    new: str | None
    is_submodule: bool = False


class GitObject(NamedTuple):
    id: str
    type: str
    path: str  # from the top of the repository


class Git:
    """Runs git in one folder. Several threads may share it."""

    def __init__(self, folder: str | os.PathLike[str] = os.curdir) -> None:
        self._folder = folder
        self._blob_reader: subprocess.Popen[bytes] | None = None
        self._blob_lock = threading.Lock()

    def run(self, *arguments: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        command = ["git", "--no-optional-locks", *arguments]
        try:
            done = subprocess.run(command, cwd=self._folder, env=env, input=stdin, capture_output=True, check=False)
        except FileNotFoundError:
            raise GitError("git is not installed") from None
        if done.returncode:
            lines = os.fsdecode(done.stderr).strip().splitlines() or ["failed"]
            raise GitError(f"git: {lines[0].removeprefix('fatal: ').rstrip('.')}")
        return done.stdout

    def line(self, *arguments: str) -> str:
        return os.fsdecode(self.run(*arguments)).rstrip("\r\n")

    def fields(self, *arguments: str, stdin: bytes = b"") -> list[str]:
        """Run a command that is given `-z`, and return the fields of its output."""
        return os.fsdecode(self.run(*arguments, stdin=stdin)).split("\0")[:-1]

    @cached_property
    def top(self) -> str:
        """The top folder of the repository."""
        return self.line("rev-parse", "--show-toplevel")

    def read_blob(self, id_: str) -> bytes:
        """Return a blob's content as git stores it, cut off just past the file size limit."""
        with self._blob_lock:
            reader = self._blob_reader = self._blob_reader or self._start_blob_reader()
            assert reader.stdin
            assert reader.stdout
            reader.stdin.write(id_.encode() + b"\n")
            reader.stdin.flush()
            heading = reader.stdout.readline().split()
            if len(heading) != 3:
                raise GitError(f"git has no object {id_}")
            size = int(heading[2])
            data = reader.stdout.read(min(size + 1, limits.FILE_BYTES + 2))
            if size > limits.FILE_BYTES:  # the rest of the blob would be taken for the next answer
                _stop(reader)
                self._blob_reader = None
            return data[:-1]

    def _start_blob_reader(self) -> "subprocess.Popen[bytes]":
        """Start the one process that reads every blob. It ends when this object does."""
        command = ["git", "cat-file", "--batch"]
        reader = subprocess.Popen(command, cwd=self._folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        weakref.finalize(self, _stop, reader)
        return reader

    def read_filtered_blob(self, id_: str, path: str) -> bytes:
        """Return a blob's content as a checkout at `path` would have it. Each call starts a process."""
        return self.run("-C", self.top, "cat-file", "--filters", f"--path={path}", id_)

    def read_checked_out(self, path: str) -> bytes:
        """Return what a checkout of `HEAD` would write at a path, with its line ends and through its filters."""
        from_the_top = self._from_the_top(path)
        return self.read_filtered_blob(f"HEAD:{from_the_top}", from_the_top)

    def store_files(self, paths: Iterable[str]) -> str:
        """Put files into the object store as `git add` would, and return the id of a tree that holds only them."""
        listed = b"".join(os.fsencode(self._from_the_top(path)) + b"\0" for path in paths)
        options = ("-C", self.top, "-c", "core.safecrlf=false", "-c", "core.splitIndex=false")
        with tempfile.TemporaryDirectory() as folder:
            env = {**os.environ, "GIT_INDEX_FILE": os.path.join(folder, "index")}
            self.run(*options, "update-index", "--add", "-z", "--stdin", stdin=listed, env=env)
            return self.run(*options, "write-tree", env=env).decode().strip()

    def _from_the_top(self, path: str) -> str:
        return os.path.relpath(os.path.realpath(path), self.top).replace(os.sep, "/")

    def find_filtered(self, paths: Iterable[str]) -> set[str]:
        """Return the paths that git stores through a filter, such as LFS or git-crypt."""
        asked = b"".join(os.fsencode(path) + b"\0" for path in paths)
        answers = self.fields("-C", self.top, "check-attr", "-z", "--stdin", "filter", stdin=asked)
        filtered = set()
        for path, value in zip(answers[::3], answers[2::3], strict=True):
            if value not in ("unspecified", "unset"):
                filtered.add(path)
        return filtered

    def find_object(self, name: str) -> GitObject:
        """Look up `REV:path`. The path may start at the top, as in git, or at the current folder."""
        revision, _, path = name.partition(":")
        try:
            prefix = self.line("rev-parse", "--show-prefix")
        except GitError:
            prefix = ""
        for candidate in (path, posixpath.join(prefix, path)):
            try:
                id_ = self.line("rev-parse", "--verify", "--end-of-options", f"{revision}:{candidate}")
            except GitError:
                continue
            if candidate.startswith(("./", "../")):
                candidate = posixpath.join(prefix, candidate)
            return GitObject(id_, self.line("cat-file", "-t", id_), posixpath.normpath(candidate))
        raise ReccliError("no such file or folder, on disk or in git", file=name)

    def list_blobs(self, tree: str, *paths: str) -> dict[str, str]:
        """Return the id of each regular file in a tree or a revision, by path. `paths` narrow the list."""
        blobs = {}
        for entry in self.fields("--literal-pathspecs", "ls-tree", "-r", "-z", "--full-tree", tree, "--", *paths):
            facts, path = entry.split("\t", 1)
            if facts.startswith(_REGULAR):
                blobs[path] = facts.split()[2]
        return blobs

    def list_changed(self, revisions: str, paths: Sequence[str] = ()) -> list[ChangedFile]:
        """Return the tracked files that differ across `REV..REV`, or between `REV` and the working tree."""
        _ = self.top  # this fails outside a repository, where `git diff` would compare files
        options = ("--raw", "-z", "--no-renames", "--no-abbrev", "--no-relative")
        output = self.fields("diff", *options, "--end-of-options", revisions, "--", *paths)
        changed = []
        for facts, path in zip(output[::2], output[1::2], strict=True):
            old_mode, new_mode, old, new, _ = facts[1:].split()
            is_submodule = _SUBMODULE in (old_mode, new_mode)
            changed.append(ChangedFile(path, _if_regular(old, old_mode), _if_regular(new, new_mode), is_submodule))
        return changed

    def list_untracked(self, paths: Sequence[str]) -> list[str]:
        """Return the files that git neither tracks nor ignores."""
        return self.fields("ls-files", "-z", "--others", "--exclude-standard", "--full-name", "--", *paths)

    def list_watched(self, paths: Sequence[str]) -> list[str]:
        """Return the tracked regular files in which git would notice a change."""
        watched = []
        for entry in self.fields("ls-files", "-z", "--stage", "-v", "--full-name", "--", *paths):
            facts, path = entry.split("\t", 1)
            mark, mode, *_ = facts.split()
            if mark in _WATCHED and mode.startswith(_REGULAR):
                watched.append(path)
        return watched

    def list_committed(self, revision: str, paths: Sequence[str]) -> list[str]:
        """Return the regular files that a revision has under some paths, which may be any of git's pathspecs."""
        empty_tree = self.line("hash-object", "-t", "tree", "--stdin")
        return [file.path for file in self.list_changed(f"{empty_tree}..{revision}", paths) if file.new]

    def find_renames_since_head(self) -> dict[str, str]:
        """Return the new path of each tracked file that git sees as renamed, by its old path."""
        output = self.fields("diff", "--name-status", "-z", "--find-renames", "--diff-filter=R", "HEAD")
        return dict(zip(output[1::3], output[2::3], strict=True))

    def find_older_end(self, revisions: str) -> str:
        """Return the revision that `git diff` takes as the old side of `REV`, `REV..REV` or `REV...REV`."""
        old, dots, new = revisions.partition("...")
        if dots:
            return self.line("merge-base", "--end-of-options", old or "HEAD", new or "HEAD")
        return revisions.partition("..")[0] or "HEAD"


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with process:  # leaving the block closes its pipes and waits for it
        process.kill()


def _if_regular(id_: str, mode: str) -> str | None:
    if mode.startswith(_REGULAR):
        return id_
    return None
