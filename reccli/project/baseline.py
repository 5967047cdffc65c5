"""The baseline: a file to commit that lists the findings which a project has accepted.

It holds no message and no secret.
"""

import json
import os
import re
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from reccli.errors import Damaged, ReccliError, about
from reccli.model import Json
from reccli.model.changes import Create, FileChange, Rename
from reccli.model.findings import Finding
from reccli.model.sent import DRIFT, MISS
from reccli.project import own_files, paths, roots
from reccli.project.settings import SettingsFinder
from reccli.wire import encoding, json_text

NAME = ".reccli-baseline.json"
FORMAT = "reccli-baseline"
VERSION = 2  # version 1 is the same without the entries of `why`

_CONFLICT_MARK = re.compile(rb"^<{7}", re.MULTILINE)
_COMMON_ANCESTOR = re.compile(rb"^\|{7}.*?^={7}", re.MULTILINE | re.DOTALL)
_FOLLOWING = threading.Lock()  # or two threads would each save the baseline without the other's renames


@dataclass(frozen=True)
class Entry:
    file: str
    code: str
    kind: str | None
    exchange: int | None


@dataclass(frozen=True)
class RequestEntry:
    """A test whose requests are not as recorded. Its marks are hashes of those requests."""

    test: str | None
    file: str | None  # the cassette, for requests that no pytest test sent
    code: str


class Baseline:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.path = paths.relative(root / NAME)
        self.marks: dict[Entry, frozenset[str]] = {}  # the entries of `check`
        self.requests: dict[RequestEntry, frozenset[str]] = {}  # the entries of `why`

    def accepts(self, finding: Finding) -> bool:
        entry = self._entry(finding)
        return entry in self.marks and finding.marks <= self.marks[entry]

    def update(self, findings: Iterable[Finding], was_checked: Callable[[str, str], bool]) -> None:
        """Replace the entries with the given findings.

        An old entry stays if its file still exists but was not checked for its code.
        """
        for entry in list(self.marks):
            path = str(self.root / entry.file)
            if was_checked(path, entry.code) or not os.path.exists(path):
                del self.marks[entry]
        for finding in findings:
            entry = self._entry(finding)
            self.marks[entry] = self.marks.get(entry, frozenset()) | finding.marks

    def save(self) -> None:
        """Write the baseline with one entry a line, sorted, so that git merges it well."""
        lines = []
        for entry, marks in (self.marks | self.requests).items():
            fields = {key: value for key, value in vars(entry).items() if value is not None}
            if marks:
                fields["marks"] = sorted(marks)
            lines.append(json.dumps(fields))
        listed = ",\n".join(sorted(lines))
        text = f'{{"format": "{FORMAT}", "version": {VERSION}, "findings": [\n{listed}\n]}}\n'
        own_files.write(self.path, text.encode())

    def name(self, path: str) -> str:
        return paths.relative(path, str(self.root)).replace(os.sep, "/")

    def _entry(self, finding: Finding) -> Entry:
        return Entry(self.name(finding.file), finding.code, finding.kind, finding.exchange)


def load(root: Path, *, will_write: bool = False) -> Baseline:
    """Read a project's baseline. One with a merge conflict is read only by a command that `will_write` it."""
    found = Baseline(root)
    if not os.path.exists(found.path):
        return found
    with about(found.path):
        data = encoding.plain(Path(found.path).read_bytes())
        is_in_conflict = bool(_CONFLICT_MARK.search(data))
        if is_in_conflict and not will_write:
            raise ReccliError("the baseline has a merge conflict", "`reccli check --write-baseline` mends it.")
        try:
            _read(_join_both_sides(data) if is_in_conflict else json_text.parse(data), found)
        except (Damaged, TypeError, LookupError, AttributeError):
            raise ReccliError("the baseline is damaged", "Mend it, or remove it and write it again.") from None
    return found


def _join_both_sides(data: bytes) -> Json:
    """Return the entries of both sides of a merge conflict, so that none is lost that this run does not check."""
    lines = [line.strip().removesuffix(b",") for line in _COMMON_ANCESTOR.sub(b"", data).splitlines()]
    versions = [int(version) for version in re.findall(rb'"version": (\d+)', data)]
    entries = [json_text.parse(line) for line in lines if line.startswith(b"{") and line.endswith(b"}")]
    return {"format": FORMAT, "version": max(versions, default=VERSION), "findings": entries}


def _read(document: Json, into: Baseline) -> None:
    if document["format"] == FORMAT and not 1 <= document["version"] <= VERSION:
        cause = f"the baseline has format version {document['version']}, and this reccli reads up to {VERSION}"
        raise ReccliError(cause, "Upgrade reccli.")
    for item in document["findings"]:
        marks = frozenset(item.get("marks", ()))
        if item["code"] in (MISS, DRIFT):
            request = RequestEntry(item.get("test"), item.get("file"), item["code"])
            into.requests[request] = into.requests.get(request, frozenset()) | marks
        else:
            entry = Entry(item["file"], item["code"], item.get("kind"), item.get("exchange"))
            into.marks[entry] = into.marks.get(entry, frozenset()) | marks


def follow_renames(changes: Sequence[FileChange], settings: SettingsFinder) -> list[str]:
    """Move the baseline's entries along with renamed and copied files.

    Return the paths of the baselines that changed.
    """
    moves = [change for change in changes if isinstance(change, Rename | Create)]
    if not moves:
        return []
    with _FOLLOWING:
        return _carry_entries(load(roots.find_root([move.path for move in moves], settings)), moves)


def _carry_entries(found: Baseline, moves: Sequence[Rename | Create]) -> list[str]:
    by_name = {found.name(move.path): move for move in moves}
    carried = {}
    for entry, marks in list(found.marks.items()):
        if move := by_name.get(entry.file):
            carried[replace(entry, file=found.name(move.new_path))] = marks
            if isinstance(move, Rename):
                del found.marks[entry]
    if not carried:
        return []
    found.marks |= carried
    found.save()
    return [found.path]
