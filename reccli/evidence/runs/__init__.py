"""Evidence from test runs: which recordings the tests opened and played, and which requests they sent."""

import os
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from reccli.caching import cached_on_owner
from reccli.containers.common import pytest_names
from reccli.errors import EmptyRun
from reccli.evidence import watch
from reccli.evidence.runs.plays import Plays, digest_replies
from reccli.evidence.runs.traces import Trace, digest_of, read
from reccli.evidence.source import scopes
from reccli.model.node_ids import NodeId
from reccli.model.sent import MISS, SentRequest
from reccli.project.source_tree import Project
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording

STALE = "stale"  # in place of how a test ended, once its module has changed


class Runs:
    """The traces of some test runs, held against the project as it is now. Each run may be of another configuration."""

    def __init__(self, by_name: Mapping[str, Trace], project: Project) -> None:
        self.project = project
        self.by_name = by_name  # of the trace's file, or of the command that was run
        self.traces = list(by_name.values())

    @cached_property
    def each_alone(self) -> list["Runs"]:
        return [Runs({name: trace}, self.project) for name, trace in self.by_name.items()]

    @cached_property
    def holes(self) -> list[str]:
        """The reasons why some trace is incomplete or outdated.

        If there is any, the traces prove nothing unused, since no other trace can stand in for that one.
        """
        found = []
        for name, trace in self.by_name.items():
            found += [f"{name}: {flaw}" for flaw in trace.flaws]
            if changed := self._changed_code(trace):
                found.append(f"{name}: {changed} changed since it was made")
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

    def was_read(self, path: str) -> bool:
        """Tell whether any program read a file during some run."""
        return any(self.name(path) in trace.read for trace in self.traces)

    def is_unread(self, path: str) -> bool:
        """Tell whether access times or a server show that no run read a file. That is a hint, and proves nothing."""
        is_watched = self.was_served(path) or any(self.name(path) in (trace.accessed or ()) for trace in self.traces)
        return is_watched and not self.was_read(path)

    def was_served(self, path: str) -> bool:
        """Tell whether `reccli serve` offered a file during some run. Any test could have asked for it then."""
        return bool(self._served) and self.name(path) in self._served

    @cached_property
    def _served(self) -> set[str]:
        return set().union(*(trace.served for trace in self.traces))

    def find_unread_folder(self, path: str) -> str | None:
        """Return the highest folder above a file in which no run read anything, or None."""
        found = None
        for folder in Path(path).parents:
            name = self.name(str(folder))
            if name in ("", os.curdir) or name in self._folders_read:
                break
            found = str(folder)
        return found

    @cached_property
    def _folders_read(self) -> set[str]:
        names = set().union(*(trace.read for trace in self.traces))
        return {str(folder) for name in names for folder in PurePosixPath(name).parents}

    def opened_with_no_miss(self, recording: Recording) -> bool:
        """Tell whether a run in which a recording's test found all that it asked for opened the recording."""
        for trace in self.traces:
            has_missed = any(sent.test_id == recording.test_id for sent in trace.requests)
            if not has_missed and self.name(recording.file) in trace.opened:
                return True
        return False

    def has_changed(self, path: str) -> bool:
        """Tell whether a recording differs from the one that any trace began with."""
        now = digest_of(self.project, Path(os.path.abspath(path)))
        return any(trace.recordings.get(self.name(path)) != now for trace in self.traces)

    @cached_on_owner
    def is_outdated(self, recording: Recording) -> bool:
        """Tell whether a recording has changed since the traces in a way that `adopt` would not have changed it."""
        if not self.has_changed(recording.file):
            return False
        with_requests = [plays for plays in self.plays(recording.file) if plays.replies]
        return not with_requests or any(each.replies != digest_replies(recording, each) for each in with_requests)

    @cached_property
    def requests(self) -> list[SentRequest]:
        """The requests that tests sent and no recording held, each listed once."""
        distinct: dict[str, SentRequest] = {}
        for trace in self.traces:
            distinct |= {repr(sent): sent for sent in trace.requests}
        return list(distinct.values())

    def has_request(self, sent: SentRequest) -> bool:
        return repr(sent) in self._spelled_requests

    @cached_property
    def _spelled_requests(self) -> set[str]:
        return set(map(repr, self.requests))

    def has_collected_all(self, module: Path) -> bool:
        """Tell whether some run collected a module, and no run only a part of it."""
        name = self.project.name(module) or ""
        traced = [trace.modules[name] for trace in self.traces if name in trace.modules]
        is_narrowed = any(watch.Flaw.NARROWED.value in trace.flaws for trace in self.traces)
        return bool(traced) and not is_narrowed and all(each.is_whole for each in traced)

    @property
    def blind_spots(self) -> list[str]:
        """The reasons why a trace may lack requests that no recording holds."""
        found = []
        for name, trace in self.by_name.items():
            if trace.code is None:
                found.append(f"{name}: a version 1 trace holds no requests; make a new one")
            if not trace.saw_a_recorder and not trace.requests:
                found.append(f"{name}: the tests used no recorder that reccli follows, so it saw no request")
            for recorder in trace.unfollowed:
                found.append(f"{name}: this version of {recorder} could not be followed")
        return found

    def refuse_empty(self) -> None:
        """Raise an error if some run saw nothing, since it would otherwise pass for one with no misses."""
        for name, trace in self.by_name.items():
            if not trace.opened and not trace.requests:
                hint = "A trace sees Python's recorders and `reccli serve`. Give any other request with --request FILE."
                if trace.unfollowed:
                    hint = f"This version of {trace.unfollowed[0]} could not be followed; a newer one may be."
                raise EmptyRun("the run opened no recording and sent no request", hint, file=name)

    def plays(self, path: str) -> list[Plays]:
        return [trace.cassettes[self.name(path)] for trace in self.traces if self.name(path) in trace.cassettes]

    def is_only_replayed(self, path: str) -> bool:
        """Tell whether every run that opened a file did so only to replay it."""
        readers = [trace for trace in self.traces if self.name(path) in trace.read]
        plays = self.plays(path)
        return len(plays) == len(readers) > 0 and not any(each.is_inspected for each in plays)

    def has_passed(self, test_id: str | None) -> bool:
        """Tell whether a test passed with no miss. One that missed may have skipped what it would otherwise read."""
        return self.ending(test_id) == watch.PASSED and not self.has_missed(test_id)

    def ending(self, test_id: str | None) -> str | None:
        """Return how a test ended, or None if no trace has it."""
        test, endings = NodeId.parse(test_id or ""), []
        for module in self.find_modules(test):
            endings += self.endings(module).get(test.local, [])
        if not endings:
            return None
        return STALE if STALE in endings else watch.worst(endings)

    def find_modules(self, test: NodeId) -> list[Path]:
        """Return the traced modules that a test id may name. Its path starts at pytest's root, which is not known."""
        return _modules_named(self, test.file)

    def find_tests(self, test_id: str | None) -> list[NodeId]:
        """Return the traced tests that an id may name, with their paths from the project's root."""
        test = NodeId.parse(test_id or "")
        return [replace(test, file=self.project.name(module) or "") for module in self.find_modules(test)]

    def list_tests(self, ending: str) -> set[NodeId]:
        """Return the tests whose worst ending in the traces is the given one."""
        endings: dict[NodeId, list[str]] = {}
        for trace in self.traces:
            for name, module in trace.modules.items():
                for test, its_ending in module.tests.items():
                    endings.setdefault(NodeId.parse(f"{name}::{test}"), []).append(its_ending)
        return {test for test, all_of_them in endings.items() if watch.worst(all_of_them) == ending}

    def has_missed(self, test_id: str | None) -> bool:
        return NodeId.parse(test_id or "") in self.tests_that_missed

    @cached_property
    def tests_that_missed(self) -> set[NodeId]:
        return {NodeId.parse(sent.test_id) for sent in self.requests if sent.test_id and sent.status == MISS}

    def endings(self, module: Path) -> dict[str, list[str]]:
        """Return how each test of a module ended, in each trace that has the test."""
        return _endings(self, module)

    def endings_like(self, module: Path, test: NodeId) -> dict[str, list[str]]:
        """Return the endings of only those tests that could share `test`'s recordings.

        A module can have thousands of others.
        """
        return _endings_by_sharing_key(self, module).get(_sharing_key(test), {})

    def is_live(self, path: str, test_id: str | None) -> bool | None:
        """Tell whether replay reads a file under its present name. Return None if the traces do not settle that."""
        if not self.traces:
            return None
        if self.opened(path):
            return True
        if self.holes or self.was_read(path) or self.was_served(path):
            return None
        if self.has_changed(path) or not self.has_passed(test_id):
            return None
        return False

    def name(self, path: str) -> str:
        """Return a path as traces spell it."""
        return self.project.name(os.path.realpath(path)) or ""


def read_traces(workspace: Workspace, files: Iterable[str] | None) -> Runs:
    return Runs({file: read(file) for file in files or ()}, workspace.project)


@cached_on_owner
def _modules_named(runs: Runs, file: str) -> list[Path]:
    names = set().union(*(trace.modules for trace in runs.traces))
    return [runs.project.root / name for name in sorted(names) if f"/{name}".endswith(f"/{file}")]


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
def _endings_by_sharing_key(runs: Runs, module: Path) -> dict[Hashable, dict[str, list[str]]]:
    found: dict[Hashable, dict[str, list[str]]] = {}
    for test, endings in _endings(runs, module).items():
        found.setdefault(_sharing_key(NodeId.parse(f"::{test}")), {})[test] = endings
    return found


def _sharing_key(test: NodeId) -> Hashable:
    """Return what tests must have in common to share a recording.

    That is their function, and their parameters as a file name has them.
    """
    return test.names[-1:], pytest_names.safe(test.parameters)


def _with_imported_tests(project: Project, trace: Trace, module: Path) -> list[Path]:
    """Return a test module together with the traced test modules that it imports."""
    files, tree = [module], project.tree(module)
    if trace.code is None or tree is None:
        return files
    for origin in scopes.imports(tree).values():
        files += project.modules_named(origin) + project.modules_named(origin.rpartition(".")[0])
    return [file for file in files if project.name(file) in trace.modules]


def _is_unchanged(project: Project, trace: Trace, module: Path) -> bool:
    return trace.modules[project.name(module) or ""].digest == digest_of(project, module)
