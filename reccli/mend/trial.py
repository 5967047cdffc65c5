"""Judges adoptions by a run of the tests, and sums up what was mended."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from reccli.evidence import watch
from reccli.evidence.runs import Runs
from reccli.mend.storing import Adoption, Storage
from reccli.model.changes import Create, Delete, FileChange, Rename, Replace, content_of, destination, fingerprint
from reccli.model.node_ids import NodeId
from reccli.requests.explanation import Explanation, Remedy


@dataclass(frozen=True)
class RunResult:
    runs: Runs
    failures: Mapping[str, int]  # the exit status of each command that did not pass; 0 if a pipe hid it
    explained: Sequence[Explanation]
    new: Sequence[Explanation]  # those that the baseline does not accept

    @cached_property
    def failed_tests(self) -> set[NodeId]:
        return self.runs.list_tests(watch.FAILED)

    @cached_property
    def _drifted_places(self) -> set[tuple[str | None, int | None]]:
        return {(each.sent.file, each.sent.position) for each in self.explained}

    def without_other_cassettes(self, files: Collection[str]) -> "RunResult":
        """Return this result with the requests of some cassettes held against those cassettes only."""

        def own(each: Explanation) -> Explanation:
            return each.in_own_cassette if each.in_own_cassette and each.sent.file in files else each

        return replace(self, explained=list(map(own, self.explained)), new=list(map(own, self.new)))

    def find_unplayed(self, storage: Storage) -> list[Adoption]:
        """Return the adoptions that this run did not play for the very request that they hold."""
        if storage.recording.naming:
            is_read = self.runs.opened(destination(storage.changes[0]) or "")
            return [] if is_read else list(storage.adoptions)
        name = self.runs.name(storage.recording.file)
        played = {position for plays in self.runs.plays(storage.recording.file) for position in plays.played}
        played -= {position for file, position in self._drifted_places if file == name}
        return [adoption for adoption in storage.adoptions if adoption.place not in played]

    def find_broken(self, before: "RunResult") -> set[NodeId | str]:
        """Return the tests that passed in an earlier run and fail in this one, or else the commands that do."""
        if tests := self.failed_tests & before.runs.list_tests(watch.PASSED):
            return set(tests)
        return set(self.failures.keys() - before.failures.keys())

    def list_readers(self, storage: Storage) -> set[NodeId]:
        """Return the tests that are known to read a recording."""
        test_ids = {adoption.reason.sent.test_id for adoption in storage.adoptions}
        test_ids.update(*(plays.tests for plays in self.runs.plays(storage.recording.file)))
        return {test for test_id in test_ids for test in self.runs.find_tests(test_id)}


def plan_undoing(storage: Storage) -> list[FileChange]:
    """Return the changes that put a recording back as it was before some adoptions were stored."""
    undoing: list[FileChange] = []
    for change in storage.changes:
        written = fingerprint(content_of(change) or b"")
        if isinstance(change, Create):
            undoing.append(Delete(change.new_path, written))
        elif isinstance(change, Rename):
            undoing.append(Rename(change.new_path, written, change.path, storage.recording.data))
        else:
            undoing.append(Replace(change.path, written, storage.recording.data))
    return undoing


@dataclass(frozen=True)
class Tally:
    """The number of tests in each state after the last run."""

    mended: int
    needing: Mapping[Remedy, int]
    failing: int  # with no request that is not recorded
    has_failed_command: bool


def count_tests(last: RunResult, adopted: Iterable[Explanation], given_up: Collection[Explanation]) -> Tally:
    """Count the tests by what they need. `given_up` are requests that `adopt` should have mended, but could not."""
    needs: dict[str, Remedy] = {}
    for each in last.new:
        remedy = Remedy.RECORD if each in given_up else each.advice.remedy
        needs[each.owner] = max(remedy, needs.get(each.owner, remedy), key=list(Remedy).index)
    mended = set()
    for owner in {each.owner for each in adopted} - needs.keys():
        ending = last.runs.ending(owner)
        if ending == watch.PASSED or (ending is None and not last.failures):
            mended.add(owner)
    explained = {test for owner in needs for test in last.runs.find_tests(owner)}
    return Tally(len(mended), Counter(needs.values()), len(last.failed_tests - explained), bool(last.failures))
