"""Judges a recording by what the source, the collection and the traces say of its own test.

Any sign of use keeps it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from reccli.evidence import watch
from reccli.evidence.runs import STALE
from reccli.evidence.source import owners
from reccli.evidence.source.owners import Owner, PruneCandidate
from reccli.evidence.source.presence import State
from reccli.model.node_ids import NodeId
from reccli.prune.gathering import Evidence


class Need(Enum):
    """The evidence that would settle a recording whose verdict is unknown."""

    TRACE = "a trace in which their tests pass: `reccli prune --run pytest`"
    COLLECTION = "the collected tests: `reccli prune --collect 'pytest'`, once for each configuration"
    CONFIGURED_COLLECTION = "the tests that the settings' commands collect: `reccli prune --collect-configured`"
    CONFIGURATION = "the configuration of their model too, or `--delete --force` if that model is retired"
    FRESH_TRACE = "a new trace that runs to its end, of pytest itself or of a command that succeeds"
    MOVE = "`reccli mv`, to carry them over to their module's new name"
    RUN = "a run of their tests, in any language: `reccli prune --run COMMAND`"
    A_PERSON = "nothing that reccli can gather, as no one test answers for them"


class Proof(Enum):
    """The kind of evidence that shows a recording to be unused."""

    SOURCE = "source"
    COLLECTION = "collection"
    TRACES = "traces"


@dataclass(frozen=True)
class Verdict:
    candidate: PruneCandidate
    reason: str
    owner: Owner | None = None
    proof: Proof | None = None
    need: Need | None = None
    move: tuple[str, str] | None = None  # the old and the new name of its test's module
    is_unread: bool = False  # going by access times, which is no proof

    @property
    def word(self) -> str:
        if self.proof:
            return "unused"
        if self.need:
            return "unknown"
        return "used"

    def in_doubt(self, reason: str, need: Need = Need.A_PERSON) -> "Verdict":
        return replace(self, reason=reason, proof=None, need=need)


def judge_recording(found: PruneCandidate, evidence: Evidence) -> Verdict:
    runs = evidence.runs
    if runs.opened(found.path):
        return Verdict(found, "a traced run opened it")
    if runs.was_read(found.path):
        return Verdict(found, "its access time shows that a run read it")
    verdict = _judge_without_a_reader(found, evidence)
    return replace(verdict, is_unread=True) if runs.is_unread(found.path) else verdict


def _judge_without_a_reader(found: PruneCandidate, evidence: Evidence) -> Verdict:
    if found.path in evidence.kept:
        return Verdict(found, "it matches `keep` in the settings")
    runs = evidence.runs
    if runs.was_served(found.path):
        need = Need.RUN if runs.find_unread_folder(found.path) else Need.A_PERSON
        return Verdict(found, "not read by this run, but a test that did not run may ask the server for it", need=need)
    if not found.ownership.shared:
        return _OwnTest(found, evidence).verdict()
    if not runs.is_unread(found.path):
        return Verdict(found, found.ownership.shared, need=Need.A_PERSON if runs.traces else Need.RUN)
    need = Need.RUN if runs.find_unread_folder(found.path) else Need.A_PERSON
    return Verdict(found, f"not read by this run, but {found.ownership.shared}", need=need)


class _OwnTest:
    def __init__(self, found: PruneCandidate, evidence: Evidence) -> None:
        self.found = found
        self.evidence = evidence
        self.owner = owners.find_owner(found.path, found.ownership, evidence.project)
        self.in_source = owners.look_up_test(self.owner, evidence.project)
        self.collected = self._collected_ids()
        self.endings = self._endings()

    def verdict(self) -> Verdict:
        is_traced = any(ending != STALE for ending in self.endings)
        if self.in_source.is_gone and not self.collected and not is_traced:
            return self._unused(self.in_source.reason, Proof.SOURCE)
        if self.endings:
            return self._by_traces()
        is_collected = any(map(self.owner.is_named_by, self.collected))
        if not is_collected and (what := self._lacking_from_collection()):
            return self._unused(f"no configuration collects {what}", Proof.COLLECTION)

        collection = Need.CONFIGURED_COLLECTION if self.evidence.has_unrun_commands else Need.COLLECTION
        if is_collected and self.evidence.runs.traces:
            return self._unknown("its test is in no trace", Need.TRACE)
        if self.evidence.runs.traces:
            return self._unknown("its test is in no trace", collection)
        if not is_collected and self.in_source.state is State.UNSURE:
            return self._unknown(self.in_source.reason, collection)
        if not is_collected and self.owner.test.parameters:
            return self._unknown("its test exists, but may have lost these parameters", collection)
        return self._unknown("its test exists, but may not read it", Need.TRACE)

    def _unused(self, reason: str, proof: Proof) -> Verdict:
        return Verdict(self.found, reason, self.owner, proof=proof)

    def _unknown(self, reason: str, need: Need) -> Verdict:
        return Verdict(self.found, reason, self.owner, need=need)

    def _ids_in(self, module: Path) -> set[str]:
        if self.evidence.collection is None:
            return set()
        return self.evidence.collection.tests.get(module, set())

    def _collected_ids(self) -> list[str]:
        """Return the collected ids of the test's function, with whatever parameters."""
        ids = []
        for module in self.owner.modules:
            ids += [id_ for id_ in self._ids_in(module) if self.owner.is_named_by(id_, any_parameters=True)]
        return ids

    def _endings(self) -> list[str]:
        found = []
        for module in self.owner.modules:
            for endings in _endings_by_test(module, self.owner, self.evidence):
                found += endings
        return found

    def _lacking_from_collection(self) -> str | None:
        collection = self.evidence.collection
        if collection is None:
            return None
        homes = owners.list_possible_modules(self.owner, self.evidence.project)
        if not homes or not all(map(collection.is_whole, homes)):
            return None
        if self.collected:
            return "these parameters"
        has_a_namesake = any(any(map(self.owner.may_be_named_by, self._ids_in(home))) for home in homes)
        if self.in_source.state is State.THERE or has_a_namesake:
            return None
        return "its test"

    def _by_traces(self) -> Verdict:
        runs = self.evidence.runs
        if runs.holes:
            return self._unknown(f"the traces have a hole: {runs.holes[0]}", Need.FRESH_TRACE)
        if STALE in self.endings:
            return self._unknown("its test's file changed since the trace", Need.FRESH_TRACE)
        if watch.FAILED in self.endings:
            return self._unknown("its test failed", Need.TRACE)
        if any(self._is_own_test(test) for test in runs.tests_that_missed):
            return self._unknown("its test missed a recording, which may be this one; see `reccli why`", Need.TRACE)
        homes = owners.list_possible_modules(self.owner, self.evidence.project)
        if watch.PASSED not in self.endings or not passed_in(homes, self.owner, self.evidence):
            return self._unknown("its test was skipped, deselected or not reached", Need.TRACE)
        if runs.has_changed(self.found.path):
            return self._unknown("it is new or changed since the trace", Need.FRESH_TRACE)
        return self._unused("its test passed without opening it", Proof.TRACES)

    def _is_own_test(self, test: NodeId) -> bool:
        is_in_module = not set(self.owner.modules).isdisjoint(self.evidence.runs.find_modules(test))
        return is_in_module and self.owner.is_named_by(test.local)


def passed_in(modules: Sequence[Path], owner: Owner, evidence: Evidence) -> bool:
    """Tell whether every test of the owner's name passed, in each of the modules.

    Several tests can share a cassette's name: in two modules, or with parameters that differ in punctuation.
    """
    if evidence.runs.holes:
        return False
    for module in modules:
        tests = _endings_by_test(module, owner, evidence)
        if not tests or any(STALE in endings or watch.worst(endings) != watch.PASSED for endings in tests):
            return False
    return True


def _endings_by_test(module: Path, owner: Owner, evidence: Evidence) -> list[list[str]]:
    """Return the endings of each test in a module that has the owner's name."""
    alike = evidence.runs.endings_like(module, owner.test)
    return [endings for id_, endings in alike.items() if owner.is_named_by(id_)]
