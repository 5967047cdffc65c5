"""Acts on `prune`'s verdicts: asks where there is doubt, deletes, and says how to undo it."""

import shlex
import sys
from pathlib import Path

from reccli.cli.run import Run
from reccli.errors import ReccliError
from reccli.files import delete, save
from reccli.model.changes import Delete
from reccli.ops import prune
from reccli.ops.prune import Verdict
from reccli.render import prune as view


class Pruning:
    def __init__(self, run: Run, verdicts: list[Verdict], root: Path) -> None:
        self.run = run
        self.verdicts = verdicts
        self.unused = [verdict for verdict in verdicts if verdict.verdict == "unused"]
        self.root = root

    def delete(self, *, force: bool, dry_run: bool) -> set[str]:
        """Returns the paths that are gone."""
        going, staying = self._split(force=force)
        for path, why in staying.items():
            self.run.warn(path, f"not deleted: {why}")
        if dry_run:
            self.run.note(f"would delete {view.amount(going)}")
            return set()
        if going and not force:
            self._confirm(may_ask=True)
        paths = self._remove(going)
        self._tell("to undo", "restore", delete.tracked(paths, self.root) if force else paths)
        return set(paths)

    def as_hook(self, *, dry_run: bool) -> None:
        """An untracked orphan passes in silence: its test may only be unstaged, and so set aside."""
        going, _ = self._split(force=False)
        if not going:
            return
        self.run.found()
        view.by_test(self.run.screen(), going)
        if not dry_run:
            self._confirm(may_ask=False)
            paths = self._remove(going)
            self._tell("to commit that, stage it first", "add", paths)
            self._tell("to undo", "restore", paths)
        self.suggest_renames(after_deleting=not dry_run)

    def suggest_renames(self, *, after_deleting: bool) -> None:
        first = ""
        if after_deleting:
            first = "undo, then "
        for old, new in prune.renames(self.verdicts):
            command = shlex.join(["reccli", "mv", old, new])
            self.run.note(f"if the test was only renamed, {first}keep its recordings with:\n  {command}")

    def _split(self, *, force: bool) -> tuple[list[Verdict], dict[str, str]]:
        """What may go, and why the rest must stay."""
        paths = [verdict.candidate.path for verdict in self.unused]
        if paths:
            staying = delete.obstacles(paths, self.root, force=force)
        else:
            staying = {}
        return [verdict for verdict in self.unused if verdict.candidate.path not in staying], staying

    def _confirm(self, *, may_ask: bool) -> None:
        if not prune.looks_like_a_wrong_root(self.verdicts):
            return
        doubt = f"recording of every test would go, which usually means that {self.root} is the wrong root"
        if may_ask and sys.stdin.isatty() and sys.stderr.isatty():
            self.run.note(f"\nEvery {doubt}.\nDelete them anyway? [y/N]")
            if sys.stdin.readline().strip().lower() in ("y", "yes"):
                return
        raise ReccliError(f"every {doubt}", "Nothing was deleted. If it is right, run `reccli prune --delete --force`.")

    def _remove(self, going: list[Verdict]) -> list[str]:
        gone = []
        for verdict in going:
            found = verdict.candidate
            try:
                save.commit([Delete(found.path, found.fingerprint)])
                gone.append(verdict)
            except ReccliError as error:
                self.run.fail(error)
        if gone:
            self.run.note(f"deleted {view.amount(gone)}")
        return [verdict.candidate.path for verdict in gone]

    def _tell(self, purpose: str, verb: str, paths: list[str]) -> None:
        if paths:
            self.run.note(f"{purpose}:\n  {view.git_command(verb, paths)}")
