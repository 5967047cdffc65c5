"""What `prune` says and asks: it prints the verdicts, asks where there is doubt, and says how to undo a deletion."""

import shlex
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from reccli.errors import ReccliError
from reccli.output.run import Run
from reccli.project import deletable
from reccli.prune import view
from reccli.prune.exchanges import Unplayed
from reccli.prune.pruner import Pruner
from reccli.prune.verdicts import Verdict

_MOST_PATHS_IN_A_COMMAND = 3


class PruneDialogue:
    def __init__(self, run: Run, pruner: Pruner, *, dry_run: bool, full: bool) -> None:
        self._run = run
        self._pruner = pruner
        self._dry_run = dry_run
        self._full = full

    def run(self, *, delete: bool, force: bool, verbose: bool, as_json: bool) -> None:
        pruner = self._pruner
        unplayed = pruner.unplayed
        if not as_json:
            self._print_verdicts(unplayed, verbose=verbose)
        dropped_from: list[str] = []
        deleted: list[str] = []
        if delete:
            dropped_from = self._drop_unplayed(unplayed, force=force)
            deleted = self._delete_unused(force=force)
        self._suggest_moves()
        if as_json:
            self._print_json(unplayed, {*deleted, *dropped_from})
        self._suggest_renames(after_deleting=bool(deleted))
        if len(deleted) < len(pruner.unused) or len(dropped_from) < sum(bool(each.change) for each in unplayed):
            self._run.found()

    def _print_verdicts(self, unplayed: Sequence[Unplayed], *, verbose: bool) -> None:
        screen = self._run.screen()
        listed = self._pruner.verdicts if verbose else self._pruner.unused
        view.exchanges(screen, unplayed)
        view.by_test(screen, listed, full=self._full or verbose)
        view.unread(screen, self._pruner.find_unread(), full=self._full or verbose)
        view.summary(screen, self._pruner.verdicts)

    def _print_json(self, unplayed: Sequence[Unplayed], changed: set[str]) -> None:
        for verdict in self._pruner.verdicts:
            is_deleted = bool(verdict.proof) and verdict.candidate.path in changed
            self._run.write_json([view.as_json(verdict, deleted=is_deleted)])
        for each in unplayed:
            self._run.write_json(view.exchanges_as_json(each, deleted=each.verdict.candidate.path in changed))

    def _drop_unplayed(self, unplayed: Sequence[Unplayed], *, force: bool) -> list[str]:
        """Return the cassettes that have lost their unplayed exchanges."""
        changed = []
        for change in self._pruner.drop(unplayed, force=force, dry_run=self._dry_run):
            self._run.note(f"{change.path}: {change.notes[0]}")
            changed.append(change.path)
        if tracked := self._pruner.find_tracked(changed):
            self._run.note(f"to undo:\n  {view.git_command('restore', tracked)}")
        return changed

    def _delete_unused(self, *, force: bool) -> list[str]:
        """Return the paths that are gone."""
        going = self._pruner.find_deletable(force=force)
        if self._dry_run:
            self._run.note(f"would delete {view.amount(going)}")
            return []
        gone = self._delete(going, confirm=lambda doubt: force or self._ask_anyway(doubt))
        suggest_git(self._run, self._pruner.root, "to undo", "restore", self._pruner.find_tracked(gone))
        return gone

    def _delete(self, going: Sequence[Verdict], confirm: Callable[[ReccliError], bool]) -> list[str]:
        gone = self._pruner.delete(going, confirm)
        if gone:
            self._run.note(f"deleted {view.amount(gone)}")
        return [verdict.candidate.path for verdict in gone]

    def _ask_anyway(self, doubt: ReccliError) -> bool:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            return False
        self._run.note(f"\nAs it stands, {doubt.cause}.\nDelete them anyway? [y/N]")
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def _suggest_moves(self) -> None:
        for old, new in self._pruner.find_moved_modules():
            command = shlex.join(["reccli", "mv", old, new])
            self._run.note(f"{old} was renamed, so carry its recordings along with:\n  {command}")

    def _suggest_renames(self, *, after_deleting: bool) -> None:
        first = "undo, then " if after_deleting else ""
        for old, new in self._pruner.find_renamed_tests():
            command = shlex.join(["reccli", "mv", old, new])
            self._run.note(f"if the test was only renamed, {first}keep its recordings with:\n  {command}")


def suggest_git(run: Run, root: Path, purpose: str, verb: str, paths: Sequence[str]) -> None:
    if len(paths) > _MOST_PATHS_IN_A_COMMAND and (listed := deletable.write_pathspec_file(paths, root, verb)):
        run.note(f"{purpose}:\n  git {verb} --pathspec-from-file={shlex.quote(listed)}")
    elif paths:
        run.note(f"{purpose}:\n  {view.git_command(verb, paths)}")
