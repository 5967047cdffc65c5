"""What the prune hook does and says: it carries recordings along, deletes the dead ones, and says what to stage."""

import os

from reccli.model.changes import destination
from reccli.model.node_ids import Move
from reccli.output import file_changes
from reccli.output.run import Run
from reccli.output.words import shell_command
from reccli.plurals import counted
from reccli.project import baseline, deletable
from reccli.project.pending_commit import PendingCommit
from reccli.project.workspace import Workspace
from reccli.prune import reused_names, unstaged, view
from reccli.prune.dialogue import suggest_git
from reccli.prune.following import Following, Undecided
from reccli.prune.pruner import Pruner

_MOST_SUCCESSORS = 3


class HookDialogue:
    def __init__(self, run: Run, workspace: Workspace, *, dry_run: bool, full: bool) -> None:
        self._run = run
        self._workspace = workspace
        self._dry_run = dry_run
        self._full = full

    def run(self, pruner: Pruner | None) -> None:
        """Without a pruner, only look for successors that the commit would leave out."""
        changed: list[str] = []
        deleted: list[str] = []
        following = None
        if pruner:
            following = Following(self._workspace, PendingCommit(self._workspace.project), pruner.verdicts)
            pruner.spare(following.spared, "its test has another name now")
            changed = self._carry(following)
            deleted = self._delete(pruner, is_root_right=bool(following.proven))
            self._ask_about_reused([each.move for each in following.reused])
            for each in following.undecided:
                self._ask(each)
        successors = unstaged.find_untracked_successors(self._workspace, following.moved if following else {})
        for new, old in successors.items():
            if new not in changed:
                self._run.note(f"{new} takes the place of {old}, but is not in the commit")
                changed += [old, new]
        self._suggest_staging([*changed, *deleted])
        suggest_git(
            self._run, self._workspace.root, "to undo the deletion" if changed else "to undo", "restore", deleted
        )

    def _carry(self, following: Following) -> list[str]:
        """Return the paths that have changed, the old and the new."""
        paths: list[str] = []
        baseline_file = self._workspace.root / baseline.NAME
        accepted = self._workspace.project.read(baseline_file)
        for each in following.carried:
            self._run.found()
            self._run.note(f"{each.move.old} is now {each.move.new}")
            for warning in each.warnings:
                self._run.warn(warning)
            done = file_changes.apply_and_report(
                self._run, self._workspace, [each.changes], dry_run=self._dry_run, hook=True
            )
            for change in [] if self._dry_run else done:
                paths += filter(None, (change.path, destination(change)))
        if accepted != self._workspace.project.read(baseline_file):
            paths.append(os.path.relpath(baseline_file))
        return paths

    def _delete(self, pruner: Pruner, *, is_root_right: bool) -> list[str]:
        """Delete the tracked orphans. An untracked one passes in silence, since its test may only be unstaged."""
        going = pruner.find_deletable(force=False, quiet=True)
        if not going:
            return []
        self._run.found()
        view.by_test(self._run.screen(), going, full=self._full)
        gone = [] if self._dry_run else pruner.delete(going, confirm=lambda _: is_root_right)
        if gone:
            self._run.note(f"deleted {view.amount(gone)}")
        return [verdict.candidate.path for verdict in gone]

    def _ask(self, undecided: Undecided) -> None:
        note = self._run.note
        self._run.found()
        first, kept = undecided.moves[0], counted(len(undecided.paths), "recording")
        if undecided.obstacles:
            note(f"{first.old} is now {first.new}, but its {kept} cannot follow:")
            for obstacle in undecided.obstacles:
                note(f"  {obstacle}")
            note("mend that, then run:")
        elif not undecided.is_collected:
            note(f"kept {kept} of {first.old}, which may now be {first.new}")
            note("pytest does not collect that, so give `reccli mv` the test that inherits or imports it")
        else:
            note(f"kept {kept} of {first.old}, which may have been renamed\nif it was, run:")
        for number, move in enumerate(undecided.moves[:_MOST_SUCCESSORS] if undecided.is_collected else ()):
            note(("or:\n  " if number else "  ") + shell_command("reccli", "mv", move.old, move.new))
        if tracked := deletable.filter_tracked(undecided.paths, self._workspace.root):
            note(f"if they are no longer needed, run:\n  {view.git_command('rm', tracked)}")

    def _ask_about_reused(self, moves: list[Move]) -> None:
        if not moves:
            return
        note = self._run.note
        self._run.found()
        for move in moves:
            note(f"{move.new} has the body that {move.old} had, but not its recordings")
        note("to carry them along, run this and stage the result:")
        for move in reused_names.order_moves(moves):
            note("  " + shell_command("reccli", "mv", move.old, move.new))
        note("if both tests need them, use `reccli mv --copy`")

    def _suggest_staging(self, paths: list[str]) -> None:
        if not paths:
            return
        self._run.found()
        tracked = set(deletable.filter_tracked(paths, self._workspace.root))
        known = [path for path in dict.fromkeys(paths) if path in tracked or self._workspace.project.exists(path)]
        suggest_git(self._run, self._workspace.root, "to commit that, stage it first", "add", known)
