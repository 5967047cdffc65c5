"""Decides which recordings the hook carries to a renamed test, and which it keeps for a person to decide."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from reccli.containers.common.pytest_names import FOLDER
from reccli.containers.protocol import Ownership
from reccli.errors import ReccliError, Refused
from reccli.evidence.runs import Runs
from reccli.evidence.source import owned_files, owners, presence, quotes
from reccli.evidence.source.owned_files import OwnedFiles
from reccli.evidence.source.owners import PruneCandidate
from reccli.evidence.source.presence import State
from reccli.evidence.source.successors import Comparison, Place
from reccli.model.changes import FileChange, Rename, destination
from reccli.model.node_ids import Move
from reccli.project.pending_commit import PendingCommit
from reccli.project.workspace import Workspace
from reccli.prune import reused_names
from reccli.prune.likely_successors import Guesser
from reccli.prune.unstaged import is_in_scope
from reccli.prune.verdicts import Verdict
from reccli.rewrite import move
from reccli.rewrite.move import RelocatedFile, SharedCall


@dataclass
class Carried:
    move: Move
    changes: list[FileChange]
    warnings: list[str]


@dataclass
class Undecided:
    """Recordings that stay where they are, and stop the commit."""

    moves: list[Move]  # to each likely successor
    paths: list[str]
    obstacles: list[str] = field(default_factory=list)  # if the move is proven, but cannot be made
    is_collected: bool = True  # pytest runs the successors under those names


@dataclass
class _Files:
    """The recordings that one move concerns."""

    move: Move
    by_id: list[RelocatedFile | SharedCall]
    by_path: OwnedFiles


class Following:
    """What becomes of the recordings of the tests that a commit renames or moves."""

    def __init__(self, workspace: Workspace, commit: PendingCommit, verdicts: Sequence[Verdict]) -> None:
        self._workspace = workspace
        self._project = workspace.project
        self._commit = commit
        self._verdicts = verdicts
        self._unused = {os.path.abspath(each.candidate.path) for each in verdicts if each.proof}
        self._settled: set[str] = set()  # absolute paths
        self.carried: list[Carried] = []
        self.undecided: list[Undecided] = []
        self.proven: dict[Place, Place] = {}
        comparisons = [Comparison(*commit.compare_staged(parent)) for parent in commit.parents]
        for comparison in comparisons:
            self.proven |= comparison.proven
        reuses = reused_names.find(comparisons[0], verdicts, self._project, commit) if comparisons else []
        self.reused = [each for each in reuses if not each.is_proven]
        self._follow_proven([(each.old, each.new) for each in reuses if each.is_proven])
        self.moved = dict(self.proven)  # with the tests whose old names live on
        for comparison in comparisons[:1]:
            self.moved |= {old: takers[0] for old, takers in comparison.displaced.items()}
        self._keep_for_likely_successors()

    @property
    def spared(self) -> set[str]:
        """The absolute paths of the recordings that must not be deleted."""
        paths = [change.path for each in self.carried for change in each.changes]
        paths += [path for each in self.undecided for path in each.paths]
        return set(map(os.path.abspath, paths))

    def _follow_proven(self, displaced: list[tuple[Place, Place]]) -> None:
        innermost_first = sorted(self.proven.items(), key=lambda pair: not pair[0].names)
        moved = [(old, new) for old, new in innermost_first if self._has_moved_on_disk(old, new)]
        found = [self._find_files(old, new) for old, new in (*displaced, *moved)]
        wanted = [quote for each in found for quote in move.list_quotes(each.move, each.by_id, each.by_path)]
        has_ids = any(each.by_id for each in found)
        quotes.search(self._project, wanted, in_recordings=has_ids)  # one pass, which each plan then draws on
        for each in found:
            planned = move.plan(each.move, each.by_id, each.by_path, Runs({}, self._project), force=False)
            obstacles = [str(refusal) for refusal in planned.refusals if not self._is_namesake(refusal, each)]
            for change in planned.changes:
                if (target := destination(change)) and self._project.exists(target):
                    obstacles.append(f"{change.path}: its new name is taken by {target}")
            if obstacles:
                paths = [change.path for change in planned.changes] or list(each.by_path.obstacles)
                self.undecided.append(Undecided([each.move], paths, obstacles))
            elif planned.changes:
                self.carried.append(Carried(each.move, planned.changes, planned.warnings))

    def _is_namesake(self, refusal: Refused, files: _Files) -> bool:
        """Tell whether a refusal is only about a recording that keeps the old id, as one of another package does."""
        moving = {each.change.path for each in files.by_id if isinstance(each, RelocatedFile)}
        if not refusal.file or refusal.file in moving:
            return False
        try:
            return bool(files.move.applied_to(self._workspace.load(refusal.file).test_id or ""))
        except ReccliError:
            return False

    def _has_moved_on_disk(self, old: Place, new: Place) -> bool:
        """Tell whether the working tree bears a move out. The old test may also live on, as an inherited one does."""
        project = self._project
        if not old.names:
            return project.exists(new.module) and not project.exists(old.module)
        if presence.find_test(project, new.module, new.names).state is not State.THERE:
            return False
        module = self.proven.get(Place(old.module), old).module
        if not project.exists(module):
            return True
        state = presence.find_test(project, module, old.names).state
        return state is State.GONE or (state is State.UNSURE and not self._may_get_it_back(module, old.names))

    def _may_get_it_back(self, module: Path, names: tuple[str, ...]) -> bool:
        """Tell whether a module may import, assign or inherit a test that it no longer defines."""
        project, name = self._project, names[-1].encode()
        if project.tree(module) is None:
            return True
        if re.search(rb"import \*|(?<!def )(?<!class )\b%b\b" % name, project.read(module) or b""):
            return True
        if len(names) == 1 or presence.find_test(project, module, names[:-1]).state is not State.THERE:
            return False
        method = re.compile(rb"^[ \t]+(?:async )?def %b\(" % name, re.MULTILINE)
        return any(method.search(project.read(file) or b"") for file in project.python_files)

    def _find_files(self, old: Place, new: Place) -> _Files:
        root = self._project.root
        spelled = Move(old.spelled_from(root), new.spelled_from(root))
        by_path = owned_files.find_owned_files(spelled, self._project, ())
        by_path.renames = [each for each in by_path.renames if _serves(each, old) and self._claim(each, old)]
        by_path.obstacles = {path: why for path, why in by_path.obstacles.items() if self._is_open(path, old)}
        by_id: list[RelocatedFile | SharedCall] = []
        for found in self._with_ids:
            start = self._find_start_of_id(found, old)
            if start and new.module.is_relative_to(start):
                spelled = Move(old.spelled_from(start), new.spelled_from(start))
                relocated = spelled.applied_to(found.test_id or "") and self._relocate(spelled, found)
                if isinstance(relocated, RelocatedFile) and self._claim(relocated.change, old):
                    by_id.append(relocated)
        if by_id and old.module.parent != new.module.parent:
            others = [found for found in self._with_ids if found.ownership.shared]
            by_id += [call for found in others if isinstance(call := self._relocate(spelled, found), SharedCall)]
        return _Files(spelled, by_id, by_path)

    def _relocate(self, spelled: Move, found: PruneCandidate) -> RelocatedFile | SharedCall | None:
        return move.relocate(spelled, self._workspace.load(found.path))

    @cached_property
    def _with_ids(self) -> list[PruneCandidate]:
        return [each.candidate for each in self._verdicts if each.candidate.test_id]

    def _find_start_of_id(self, found: PruneCandidate, old: Place) -> Path | None:
        """Return the folder where a recording's test id starts, if the id names the old module."""
        file = (found.test_id or "").partition("::")[0]
        if not old.module.as_posix().endswith(f"/{file}"):
            return None
        start = old.module.parents[file.count("/")]
        owner = owners.find_owner(found.path, Ownership(found.test_id, found.ownership.root), self._project)
        is_inside = self._project.resolve(found.path).is_relative_to(start)
        return start if old.module in owner.modules or (is_inside and not owner.modules) else None

    def _is_open(self, path: str, old: Place) -> bool:
        """Tell whether a move may take a file. A module leaves behind those of the tests that it has lost."""
        absolute = os.path.abspath(path)
        if (
            absolute in self._settled
            or self._workspace.settings.is_kept(path, None)
            or not is_in_scope(self._workspace, path)
        ):
            return False
        return bool(old.names) or absolute not in self._unused

    def _claim(self, change: FileChange, old: Place) -> bool:
        """Settle a file for a move, and tell whether it must be carried. It need not if its successor is there."""
        if not self._is_open(change.path, old):
            return False
        self._settled.add(os.path.abspath(change.path))
        target = destination(change)
        return not (target and self._project.exists(target) and self._commit.is_new(target))

    def _keep_for_likely_successors(self) -> None:
        unsettled = [each for each in self._verdicts if os.path.abspath(each.candidate.path) not in self._settled]
        guesser = Guesser(self._project, self._commit, self._verdicts, self.proven.values())
        for guess, paths in guesser.guess_all(unsettled):
            self.undecided.append(Undecided(list(guess.moves), paths, is_collected=guess.is_collected))


def _serves(change: Rename, old: Place) -> bool:
    """Tell whether a cassette is in or above a module's folder, and so not of a namesake in another package."""
    shared = Path(os.path.commonpath([os.path.abspath(change.path), old.module]))
    return Path(os.path.abspath(change.path)).relative_to(shared).parts[0] == FOLDER
