"""The trace file: which recordings a test run opened, and how each test ended. Paths start at the project's root."""

import hashlib
import json
import os
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

from reccli.caching import cached_on_owner
from reccli.containers.common import pytest_names
from reccli.errors import Damaged, ReccliError, about
from reccli.evidence import scopes, watch
from reccli.evidence.plays import Plays
from reccli.evidence.project import Project
from reccli.files import load
from reccli.model import Json
from reccli.model.node_ids import NodeId
from reccli.model.sent import SentRequest
from reccli.wire import json_text
from reccli.wire.patches import lookup

FORMAT = "reccli-trace"
VERSION = 2
STALE = "stale"  # in place of how a test ended, once its module has changed

_AGAIN = "Run `reccli trace` again."


@dataclass(frozen=True)
class Module:
    digest: str
    tests: dict[str, str]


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

    def count_tests(self) -> tuple[int, int]:
        """Return how many tests passed, and how many there are."""
        endings: list[str] = []
        for module in self.modules.values():
            endings += module.tests.values()
        return endings.count(watch.PASSED), len(endings)


def digest(data: bytes) -> str:
    """The same in a Windows checkout as in any other."""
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
            return _trace(document)
        except (TypeError, LookupError, ValueError, AttributeError):
            raise ReccliError("the trace is damaged", _AGAIN) from None


def _trace(document: Json) -> Trace:
    modules = {}
    for name, entry in document["modules"].items():
        modules[name] = Module(entry["digest"], dict(entry["tests"]))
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
    )


class Runs:
    """Some traces, held against the project as it is now. Each may be of another configuration."""

    def __init__(self, files: Sequence[str], project: Project) -> None:
        self.project = project
        self.by_file = {file: read(file) for file in files}
        self.traces = list(self.by_file.values())

    @cached_property
    def holes(self) -> list[str]:
        """With any, what one configuration reads is unknown, and no other can stand in for it."""
        found = []
        for file, trace in self.by_file.items():
            found += [f"{file}: {flaw}" for flaw in trace.flaws]
            if changed := self._changed_code(trace):
                found.append(f"{file}: {changed} changed since it was made")
        return found

    def _changed_code(self, trace: Trace) -> str | None:
        if trace.code is None:
            return None
        for name, known in trace.code.items():
            if digest_of(self.project, self.project.root / name) != known:
                return name
        for file in self.project.python_files:
            if file.name == "conftest.py" and self.project.name(file) not in trace.code:
                return self.project.name(file)
        return None

    def opened(self, path: str) -> bool:
        return any(self.name(path) in trace.opened for trace in self.traces)

    def has_changed(self, path: str) -> bool:
        """Whether a recording is not the one that every trace began with."""
        now = digest_of(self.project, Path(os.path.abspath(path)))
        return any(trace.recordings.get(self.name(path)) != now for trace in self.traces)

    @cached_property
    def requests(self) -> list[SentRequest]:
        """Those that no recording held, each once."""
        distinct: dict[str, SentRequest] = {}
        for trace in self.traces:
            distinct |= {repr(sent): sent for sent in trace.requests}
        return list(distinct.values())

    @property
    def blind_spots(self) -> list[str]:
        """Why a request that no recording holds could have gone unseen."""
        found = []
        for file, trace in self.by_file.items():
            if trace.code is None:
                found.append(f"{file}: a version 1 trace holds no requests; make a new one")
            for recorder in trace.unfollowed:
                found.append(f"{file}: this version of {recorder} could not be followed")
        return found

    def plays(self, path: str) -> list[Plays]:
        return [trace.cassettes[self.name(path)] for trace in self.traces if self.name(path) in trace.cassettes]

    def is_only_replayed(self, path: str) -> bool:
        """Whether every run that opened a file did so to replay it, and nothing else."""
        readers = [trace for trace in self.traces if self.name(path) in trace.opened]
        plays = self.plays(path)
        return len(plays) == len(readers) > 0 and not any(each.is_inspected for each in plays)

    def has_passed(self, test_id: str | None) -> bool:
        if not test_id:
            return False
        test, endings = NodeId.parse(test_id), []
        for name in self._module_names:
            if f"/{name}".endswith(f"/{test.file}"):
                endings += self.endings(self.project.root / name).get(test.local, [])
        return STALE not in endings and watch.worst(endings) == watch.PASSED

    def endings(self, module: Path) -> dict[str, list[str]]:
        """For each test of a module, how it ended in each trace that has it."""
        return _endings(self, module)

    def endings_like(self, module: Path, test: NodeId) -> dict[str, list[str]]:
        """Only for the tests that could share its recordings. A module can have thousands of others."""
        return _by_likeness(self, module).get(_likeness(test), {})

    def is_live(self, path: str, test_id: str | None) -> bool | None:
        """Whether replay reads a file under its present name. None if the traces do not settle that."""
        if not self.traces:
            return None
        if self.opened(path):
            return True
        if self.holes or self.has_changed(path) or not self.has_passed(test_id):
            return None
        return False

    @cached_property
    def _module_names(self) -> set[str]:
        return set().union(*(trace.modules for trace in self.traces))

    def name(self, path: str) -> str:
        """As a trace spells it."""
        return self.project.name(os.path.realpath(path)) or ""


@cached_on_owner
def _endings(runs: Runs, module: Path) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for trace in runs.traces:
        traced = trace.modules.get(runs.project.name(module) or "")
        if traced is None:
            continue
        files = _with_imported_tests(runs.project, trace, module)
        is_current = all(_is_unchanged(runs.project, trace, file) for file in files)
        for test, ending in traced.tests.items():
            found.setdefault(test, []).append(ending if is_current else STALE)
    return found


@cached_on_owner
def _by_likeness(runs: Runs, module: Path) -> dict[Hashable, dict[str, list[str]]]:
    found: dict[Hashable, dict[str, list[str]]] = {}
    for test, endings in _endings(runs, module).items():
        found.setdefault(_likeness(NodeId.parse(f"::{test}")), {})[test] = endings
    return found


def _likeness(test: NodeId) -> Hashable:
    """What tests must have in common to share a recording: their function, and parameters as a file name has them."""
    return test.names[-1:], pytest_names.safe(test.parameters)


def _with_imported_tests(project: Project, trace: Trace, module: Path) -> list[Path]:
    """A test module may build on another."""
    files, tree = [module], project.tree(module)
    if trace.code is None or tree is None:
        return files
    for origin in scopes.imports(tree).values():
        files += project.modules_named(origin) + project.modules_named(origin.rpartition(".")[0])
    return [file for file in files if project.name(file) in trace.modules]


def _is_unchanged(project: Project, trace: Trace, module: Path) -> bool:
    return trace.modules[project.name(module) or ""].digest == digest_of(project, module)
