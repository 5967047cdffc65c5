"""Carries out `prune`: judges every recording, and deletes those that are proven unused."""

import os
from collections.abc import Callable, Collection, Sequence

from reccli.errors import Damaged, ReccliError
from reccli.evidence import traced_commands
from reccli.evidence.runs import layouts
from reccli.evidence.source import owners
from reccli.model.changes import FileChange
from reccli.project import deletable
from reccli.project.workspace import Workspace
from reccli.prune import advice, exchanges, gathering, other_readers, vanishing_models
from reccli.prune.exchanges import Unplayed
from reccli.prune.gathering import Sources
from reccli.prune.verdicts import Verdict
from reccli.secrets.scrubber import make_scrubber


class Pruner:
    """The verdict on each recording of a workspace, and the ways to act on them."""

    def __init__(
        self,
        workspace: Workspace,
        sources: Sources,
        *,
        hook: bool = False,
        with_exchanges: bool = False,
        force: bool = False,
    ) -> None:
        self._workspace = workspace
        self.root = workspace.root
        self._reporter = workspace.reporter
        clean = make_scrubber(workspace.settings.for_current_folder()).clean_sent
        runs = traced_commands.run_tests(workspace, clean, sources.test_commands, sources.traces, any_reader=True).runs
        found = workspace.each(owners.make_candidate, excused=(Damaged,) if hook else ())
        candidates = [layouts.with_learned_owner(candidate, runs) for candidate in found]
        self._evidence = gathering.gather(workspace.project, candidates, sources, workspace.settings, runs)
        self.verdicts = other_readers.judge_all(candidates, self._evidence)
        self.unplayed = self._find_unplayed() if with_exchanges else []
        vanishing = vanishing_models.find(self.verdicts, self.unplayed)
        if not force:
            self.verdicts = [vanishing_models.spare(verdict, vanishing) for verdict in self.verdicts]
            self.unplayed = [each for each in self.unplayed if each.lost_models.isdisjoint(vanishing)]
        for warning in advice.warnings(self._evidence, vanishing):
            self._reporter.warn(warning)

    @property
    def unused(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.proof]

    def spare(self, paths: Collection[str], reason: str) -> None:
        """Keep the recordings at some absolute paths, whatever their verdicts were."""
        for number, verdict in enumerate(self.verdicts):
            if os.path.abspath(verdict.candidate.path) in paths:
                self.verdicts[number] = verdict.in_doubt(reason)

    def find_deletable(self, *, force: bool, quiet: bool = False) -> list[Verdict]:
        """Return the unused recordings that git can give back, or with `force` all that are inside the project."""
        staying = deletable.find_obstacles(
            [each.candidate.path for each in self.unused], self._workspace.root, force=force
        )
        if not quiet:
            for path, why in staying.items():
                self._reporter.warn(f"{path}: not deleted: {why}")
        return [verdict for verdict in self.unused if verdict.candidate.path not in staying]

    def delete(self, going: Sequence[Verdict], confirm: Callable[[ReccliError], bool]) -> list[Verdict]:
        """Delete recordings, and return those that are gone.

        If so many would go that the project's root may be wrong, nothing is deleted unless `confirm` returns True.
        """
        if going and (doubt := advice.wrong_root(self.verdicts, self._evidence.project)) and not confirm(doubt):
            raise doubt
        deletions = [[advice.deletion(verdict)] for verdict in going]
        gone = {change.path for change in self._workspace.apply(deletions)}
        return [verdict for verdict in going if verdict.candidate.path in gone]

    def _find_unplayed(self) -> list[Unplayed]:
        """Return, for each cassette that has any, the exchanges that its tests passed without playing."""
        found = []
        served = exchanges.find_partly_served(self.verdicts, self._evidence)
        for verdict in exchanges.find_partly_played(self.verdicts, self._evidence) + served:
            try:
                if unplayed := exchanges.find_unplayed(
                    verdict, self._workspace.load(verdict.candidate.path), self._evidence
                ):
                    found.append(unplayed)
            except ReccliError as error:
                self._reporter.fail(error)
        return found

    def drop(self, unplayed: Sequence[Unplayed], *, force: bool, dry_run: bool) -> list[FileChange]:
        """Take unplayed exchanges out of their cassettes, and return the changes that were made."""
        planned = [each.change for each in unplayed if each.change]
        staying = deletable.find_obstacles([change.path for change in planned], self._workspace.root, force=force)
        for path, why in staying.items():
            self._reporter.warn(f"{path}: not changed: {why}")
        groups = [[change] for change in planned if change.path not in staying]
        changes = self._workspace.apply(groups, dry_run=dry_run)
        return [] if dry_run else changes

    def find_unread(self) -> advice.NotRead:
        return advice.group_unread(self.verdicts, self._evidence.runs)

    def find_moved_modules(self) -> list[tuple[str, str]]:
        return advice.moved_modules(self.verdicts)

    def find_renamed_tests(self) -> list[tuple[str, str]]:
        return advice.renamed_tests(self.verdicts, self._evidence.project)

    def find_tracked(self, paths: Sequence[str]) -> list[str]:
        return deletable.filter_tracked(paths, self._workspace.root)
