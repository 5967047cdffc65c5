"""Talks the user through acting on `prune`'s verdicts: asks where there is doubt, and says how to undo."""

import shlex
import sys
from collections.abc import Collection, Sequence

from reccli.cli.run import Run
from reccli.errors import ReccliError
from reccli.evidence.gathering import Evidence
from reccli.evidence.project import Project
from reccli.files import delete, load, plan
from reccli.model.changes import Delete
from reccli.ops.prune import advice, exchanges
from reccli.ops.prune.exchanges import Unplayed
from reccli.ops.prune.verdicts import Verdict
from reccli.render import prune as view

_MOST_PATHS_IN_A_COMMAND = 3


class Pruning:
    def __init__(self, run: Run, verdicts: list[Verdict], project: Project) -> None:
        self.run = run
        self.verdicts = verdicts
        self.unused = [verdict for verdict in verdicts if verdict.proof]
        self.project = project

    def delete(self, *, force: bool, dry_run: bool) -> list[str]:
        """Returns the paths that are gone."""
        staying = self._obstacles(force=force)
        for path, why in staying.items():
            self.run.warn(path, f"not deleted: {why}")
        going = advice.deletions(self.verdicts, staying)
        if dry_run:
            self.run.note(f"would delete {view.amount(self._of({change.path for change in going}))}")
            return []
        if going and not force:
            self._confirm(may_ask=True)
        gone = self._remove(going)
        self._tell("to undo", "restore", delete.tracked(gone, self.project.root))
        return gone

    def unplayed(self, evidence: Evidence) -> list[Unplayed]:
        found = []
        for verdict in exchanges.suspects(self.verdicts, evidence):
            try:
                found.append(exchanges.unplayed(verdict, load.load(verdict.candidate.path), evidence))
            except ReccliError as error:
                self.run.fail(error)
        return list(filter(None, found))

    def drop(self, unplayed: Sequence[Unplayed], *, force: bool, dry_run: bool) -> list[str]:
        """Returns the files that have lost their unplayed exchanges."""
        staying = delete.obstacles([each.change.path for each in unplayed], self.project.root, force=force)
        for path, why in staying.items():
            self.run.warn(path, f"not changed: {why}")
        groups = [[each.change] for each in unplayed if each.change.path not in staying]
        changed = []
        for result in plan.carry_out(groups, pretend=dry_run):
            if isinstance(result, ReccliError):
                self.run.fail(result)
            elif not dry_run:
                self.run.note(f"{result.path}: {result.notes[0]}")
                changed.append(result.path)
        if tracked := delete.tracked(changed, self.project.root):
            self.run.note(f"to undo:\n  {view.git_command('restore', tracked)}")
        return changed

    def as_hook(self, *, dry_run: bool, full: bool) -> None:
        """An untracked orphan passes in silence: its test may only be unstaged, and so set aside."""
        if self.suggest_moves():
            self.run.found()
        going = advice.deletions(self.verdicts, self._obstacles(force=False))
        if not going:
            return
        self.run.found()
        view.by_test(self.run.screen(), self._of({change.path for change in going}), full=full)
        if not dry_run:
            self._confirm(may_ask=False)
            gone = self._remove(going)
            self._tell("to commit that, stage it first", "add", gone)
            self._tell("to undo", "restore", gone)
        self.suggest_renames(after_deleting=not dry_run)

    def suggest_moves(self) -> bool:
        moves = advice.moved_modules(self.verdicts)
        for old, new in moves:
            self.run.note(
                f"{old} was renamed, so carry its recordings along with:\n  {shlex.join(['reccli', 'mv', old, new])}"
            )
        return bool(moves)

    def suggest_renames(self, *, after_deleting: bool) -> None:
        first = "undo, then " if after_deleting else ""
        for old, new in advice.renamed_tests(self.verdicts, self.project):
            command = shlex.join(["reccli", "mv", old, new])
            self.run.note(f"if the test was only renamed, {first}keep its recordings with:\n  {command}")

    def _of(self, paths: Collection[str]) -> list[Verdict]:
        return [verdict for verdict in self.unused if verdict.candidate.path in paths]

    def _obstacles(self, *, force: bool) -> dict[str, str]:
        return delete.obstacles([verdict.candidate.path for verdict in self.unused], self.project.root, force=force)

    def _confirm(self, *, may_ask: bool) -> None:
        doubt = advice.wrong_root(self.verdicts, self.project)
        if doubt is None:
            return
        if may_ask and sys.stdin.isatty() and sys.stderr.isatty():
            self.run.note(f"\nAs it stands, {doubt.cause}.\nDelete them anyway? [y/N]")
            if sys.stdin.readline().strip().lower() in ("y", "yes"):
                return
        raise doubt

    def _remove(self, going: list[Delete]) -> list[str]:
        gone = []
        for result in plan.carry_out([[change] for change in going], pretend=False):
            if isinstance(result, ReccliError):
                self.run.fail(result)
            else:
                gone.append(result.path)
        if gone:
            self.run.note(f"deleted {view.amount(self._of(set(gone)))}")
        return gone

    def _tell(self, purpose: str, verb: str, paths: list[str]) -> None:
        if len(paths) > _MOST_PATHS_IN_A_COMMAND and (listed := delete.remember(paths, self.project.root)):
            self.run.note(f"{purpose}:\n  git {verb} --pathspec-from-file={shlex.quote(listed)}")
        elif paths:
            self.run.note(f"{purpose}:\n  {view.git_command(verb, paths)}")
