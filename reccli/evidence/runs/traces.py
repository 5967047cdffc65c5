"""Reads and writes the trace file, which says which recordings a run opened and how each test ended.

Its paths start at the project's root.
"""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

from reccli.caching import cached_on_owner
from reccli.errors import Damaged, ReccliError, about
from reccli.evidence import watch
from reccli.evidence.runs.plays import Plays
from reccli.model import Json
from reccli.model.sent import SentRequest
from reccli.plurals import counted
from reccli.project import load
from reccli.project.source_tree import Project
from reccli.wire import json_text
from reccli.wire.patches import lookup

FORMAT = "reccli-trace"
VERSION = 3

_AGAIN = "Run `reccli trace` again."


@dataclass(frozen=True)
class Module:
    digest: str
    tests: dict[str, str]
    is_whole: bool = False  # pytest collected all of its tests


@dataclass(frozen=True)
class Trace:
    recordings: dict[str, str]  # digests, as the run began
    opened: set[str]
    modules: dict[str, Module]
    flaws: list[str]
    code: dict[str, str] | None = None  # digests of the other files that the run depended on; version 1 has none
    requests: list[SentRequest] = field(default_factory=list)
    cassettes: dict[str, Plays] = field(default_factory=dict)
    unfollowed: list[str] = field(default_factory=list)  # recorders whose requests could not be seen
    saw_a_recorder: bool = True  # if not, the tests read their recordings in a way that shows no requests
    accessed: dict[str, bool] | None = None  # whether each recording's access time moved, where such times work
    status: int = 0
    served: list[str] = field(default_factory=list)  # the recordings that `reccli serve` offered
    has_failed: bool = False  # the command, or any pytest in it

    @cached_property
    def read(self) -> set[str]:
        """The recordings that any program read."""
        return self.opened | {name for name, has_moved in (self.accessed or {}).items() if has_moved}

    def list_caveats(self) -> list[str]:
        """Return the reasons why the access times may mislead about which recordings the tests use."""
        if self.accessed is None:
            return []
        found = []
        if unwatched := len(self.recordings) - len(self.accessed):
            found.append(
                f"access times do not work for {counted(unwatched, 'recording')}, so only Python's reads count"
            )
        if self.accessed and not self.read:
            found.append("no recording was read; a build cache or a program built earlier may have stood in")
        is_explained = bool(self.modules or self.served) and self.read == self.opened
        if self.accessed and all(self.accessed.values()) and not is_explained:
            found.append(
                "every recording was read; a tool that hashes, copies or loads them all would hide unused ones"
            )
        if self.status and self.read and not self.modules:  # pytest's failures are weighed test by test
            found.append(f"the command failed with status {self.status}, so needed recordings may be unread")
        return found

    def count_tests(self) -> tuple[int, int]:
        """Return how many tests passed, and how many there are."""
        endings: list[str] = []
        for module in self.modules.values():
            endings += module.tests.values()
        return endings.count(watch.PASSED), len(endings)


def digest(data: bytes) -> str:
    """Return a short hash of a file's content. Line ends are ignored, so a Windows checkout gives the same hash."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


@cached_on_owner
def digest_of(project: Project, path: Path) -> str | None:
    data = project.read(path)
    return None if data is None else digest(data)


def dump(trace: Trace) -> bytes:
    document = {"format": FORMAT, "version": VERSION, **asdict(trace), "opened": sorted(trace.opened)}
    for request in document["requests"]:
        del request["headers"]
    return json.dumps(document, indent=1).encode() + b"\n"


def read(file: str) -> Trace:
    with about(file):
        try:
            document = json_text.parse(load.read_bytes(file))
        except Damaged as error:
            raise ReccliError(f"not a whole trace: {error.cause}", _AGAIN, line=error.line) from None
        if lookup(document, "format") != FORMAT:
            raise ReccliError("not a trace", "Make one with `reccli trace -o FILE -- pytest`.")
        if document.get("version") not in range(1, VERSION + 1):
            cause = f"the trace has format version {document.get('version')}, and this reccli reads up to {VERSION}"
            raise ReccliError(cause, "Upgrade reccli.")
        try:
            trace = _trace(document)
            return trace if "has_failed" in document else _with_failure_inferred(trace)
        except (TypeError, LookupError, ValueError, AttributeError):
            raise ReccliError("the trace is damaged", _AGAIN) from None


def _trace(document: Json) -> Trace:
    modules = {}
    for name, entry in document["modules"].items():
        modules[name] = Module(entry["digest"], dict(entry["tests"]), bool(entry.get("is_whole")))
        watch.worst(entry["tests"].values())  # rejects unknown endings
    first = Trace(dict(document["recordings"]), set(document["opened"]), modules, list(document["flaws"]))
    if document["version"] == 1:
        return first
    return replace(
        first,
        code=dict(document["code"]),
        requests=[SentRequest(**fields) for fields in document["requests"]],
        cassettes={name: Plays(**fields) for name, fields in document["cassettes"].items()},
        unfollowed=list(document["unfollowed"]),
        saw_a_recorder=document.get("saw_a_recorder", True),  # version 2 does not say
        accessed=None if document.get("accessed") is None else dict(document["accessed"]),
        status=document.get("status", 0),
        served=list(document.get("served", ())),
        has_failed=bool(document.get("has_failed")),
    )


def _with_failure_inferred(trace: Trace) -> Trace:
    """Judge an older trace. It does not say what its command was, so any failure may have been a script's."""
    has_failed_test = any(watch.FAILED in module.tests.values() for module in trace.modules.values())
    if not trace.status and not has_failed_test:
        return trace
    return replace(trace, has_failed=True, flaws=[*trace.flaws, watch.Flaw.COMMAND_FAILED.value])
