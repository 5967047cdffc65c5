"""Carries out `adopt --run`: adopts requests, runs the tests again, and keeps only what that run confirms."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from reccli import signals
from reccli.errors import EmptyRun
from reccli.mend import adopt, renaming, trial
from reccli.mend.adopt import AdoptOptions, AdoptPlan
from reccli.mend.renaming import RenamingPlan
from reccli.mend.storing import Adoption, Storage
from reccli.mend.trial import RunResult, Tally
from reccli.mend.unconfirmed import UnconfirmedAdoptions
from reccli.model.changes import FileChange
from reccli.model.node_ids import NodeId
from reccli.plurals import counted
from reccli.project.workspace import Workspace
from reccli.requests.explanation import Explanation, Remedy
from reccli.requests.nearest import RecordedTurn

_UNPLAYED = "it was taken back, as the next run did not play it; a value in it may be new on every run"
_HARMFUL = "it was taken back, as it made a passing test fail"
_STUCK = "no run confirmed its adoption, and its recording could not be restored"
_UNWRITTEN = "its recording could not be written"

# A system keeps the port of a stopped server for up to a minute, and some suites cannot start theirs until it is free.
_SECONDS_BETWEEN_TRIES = (1, 2, 4, 8, 16, 32)


class MendResult(NamedTuple):
    last_run: RunResult
    left: Sequence[tuple[Explanation, str]]
    tally: Tally


class AdoptRounds:
    """Rounds of adopting and testing. They end when no request is left that has not been tried."""

    def __init__(self, workspace: Workspace, run_tests: Callable[[], RunResult], wanted: AdoptOptions) -> None:
        self._workspace = workspace
        self._run_tests = run_tests
        self._wanted = wanted
        self._note = workspace.reporter.note
        self._unconfirmed = UnconfirmedAdoptions(workspace)
        self._rejected: dict[tuple[str, int, bool], str] = {}  # by file, position, and whether it was a guess
        self._not_misnamed: set[str] = set()  # the cassettes for which another file was tried in vain
        self._round_size: int | None = None  # in tests; it shrinks while an adoption that breaks another is sought

    def run(
        self, on_kept: Callable[[Sequence[Storage]], None], on_renamed: Callable[[Sequence[FileChange]], None]
    ) -> MendResult:
        last, renamed = self._rename(self._run_tests())
        on_renamed(renamed.changes)
        adopted = [each for claim in renamed.claims for each in claim.requests]
        while (planned := self._plan(last)).groups:
            try:
                last = self._try(planned.groups[: self._round_size], last)
                adopted += [each.reason for each in self._unconfirmed.adoptions]
                on_kept(self._unconfirmed.keep())
            finally:
                self._unconfirmed.take_all_back()  # after an interrupt or an error
        last = last.without_other_cassettes(self._not_misnamed)
        adoptable = (Remedy.ADOPT, Remedy.ADOPT_PROMPTS) if self._wanted.prompts else (Remedy.ADOPT,)
        given_up = {each for each, _ in planned.left if each.advice.remedy in adoptable}
        return MendResult(last, [*renamed.left, *planned.left], trial.count_tests(last, adopted, given_up))

    def _rename(self, before: RunResult) -> tuple[RunResult, RenamingPlan]:
        """Give cassettes the names of the tests that send their requests, as far as a run bears that out."""
        while True:
            before = before.without_other_cassettes(self._not_misnamed)
            planned = renaming.plan(self._workspace, adopt.select(before.new, self._wanted), before)
            if not planned.claims:
                return before, planned
            wrong, is_made = planned.claims, False
            try:
                with signals.held_back():
                    is_made = bool(self._workspace.apply([planned.changes], is_final=False))
                if is_made:
                    self._note(f"gave {counted(len(planned.claims), 'test')} a cassette of another name on trial")
                    after = self._run_again()
                    wrong = renaming.find_unconfirmed(planned, before, after)
            finally:
                if wrong and is_made:
                    with signals.held_back():
                        for step in planned.undoing:
                            self._workspace.apply([step], is_final=False)
                        self._note("taking that back, as no run has confirmed all of it")
            if not wrong:
                self._workspace.follow_renames(planned.changes)
                return after, planned
            self._not_misnamed.update(claim.name for claim in wrong)

    def _plan(self, last: RunResult) -> AdoptPlan:
        stuck = {each.turn.recording.file for each in self._unconfirmed.stuck}

        def veto(turn: RecordedTurn, is_guess: bool) -> str | None:
            if turn.recording.file in stuck:
                return _STUCK
            return self._rejected.get((turn.recording.file, turn.position, is_guess))

        last = last.without_other_cassettes(self._not_misnamed)
        return adopt.plan(adopt.select(last.new, self._wanted), last.explained, self._wanted, veto, is_trial=True)

    def _try(self, groups: Sequence[Sequence[Storage]], before: RunResult) -> RunResult:
        """Store some adoptions, take back those that a run does not bear out, and return the run after that."""
        for group in groups:
            if not self._unconfirmed.store(group):
                self._reject((each for storage in group for each in storage.adoptions), _UNWRITTEN)
        if not self._unconfirmed.storages:
            return before
        self._note(f"adopted {counted(len(self._unconfirmed.adoptions), 'request')} on trial")
        after = self._run_again()
        while self._unconfirmed.storages:
            if unplayed := [each for storage in self._unconfirmed.storages for each in after.find_unplayed(storage)]:
                # A wrong guess can keep a run from reaching other requests, so those are judged by the next run.
                unplayed = [each for each in unplayed if each.is_guess] or unplayed
                self._reject(unplayed, _UNPLAYED)
                after = self._try_without(unplayed, "that the run did not play")
            elif broken := after.find_broken(before):
                after = self._seek_the_harm(broken, before, after, len(groups))
            else:
                break
        return after

    def _seek_the_harm(self, broken: set[NodeId | str], before: RunResult, after: RunResult, size: int) -> RunResult:
        """Take back the adoptions that may have broken some tests, and reject them if that mends one of the tests.

        If the broken tests read none of the changed recordings, all are suspect, and are tried in smaller rounds.
        """
        read = [storage for storage in self._unconfirmed.storages if broken & after.list_readers(storage)]
        suspects = [each for storage in read or self._unconfirmed.storages for each in storage.adoptions]
        without = self._try_without(suspects, "since a test that had passed now fails")
        if broken <= without.find_broken(before):
            return without
        if read or size == 1:
            self._reject(suspects, _HARMFUL)
            self._round_size = None
        else:
            self._round_size = size // 2
        return without

    def _try_without(self, wrong: Sequence[Adoption], because: str) -> RunResult:
        self._unconfirmed.take_back(set(wrong))
        if undone := set(wrong).difference(self._unconfirmed.stuck):
            self._note(f"taking back {counted(len(undone), 'adoption')} {because}")
        return self._run_again()

    def _run_again(self) -> RunResult:
        """Run the tests. While a run opens no recording, try again after a longer pause each time."""
        for seconds in _SECONDS_BETWEEN_TRIES:
            try:
                return self._run_tests()
            except EmptyRun:
                self._note(f"this run opened no recording; trying again in {seconds} s, in case a port is not yet free")
                time.sleep(seconds)
        try:
            return self._run_tests()
        except EmptyRun as error:
            error.hint = (
                "The first run did, so nothing could be confirmed. Check that the command works twice in a row."
            )
            raise

    def _reject(self, adoptions: Iterable[Adoption], reason: str) -> None:
        for each in adoptions:
            self._rejected[each.turn.recording.file, each.turn.position, each.is_guess] = reason
