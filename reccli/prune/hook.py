"""Starts `prune --hook` with some quick checks.

On most commits they end the hook, so all else is imported only when it is needed.
"""

from collections.abc import Sequence

from reccli.evidence.source import quick_scan
from reccli.output.run import Run
from reccli.project import find
from reccli.project.find import Target
from reccli.project.pending_commit import PendingCommit
from reccli.project.source_tree import is_test_module
from reccli.project.workspace import Workspace
from reccli.prune import gathering
from reccli.prune.gathering import Configured, Sources

__all__ = ["Configured", "Sources", "run_hook"]


def run_hook(run: Run, paths: Sequence[str] | None, sources: Sources, *, dry_run: bool, full: bool) -> None:
    workspace = Workspace(paths, run, lenient=True, suffixes=quick_scan.SUFFIXES)
    commit = PendingCommit(workspace.project)
    must_judge = _may_have_unused(workspace, sources) or _moves_a_test(commit)
    if not must_judge and not _may_leave_a_successor_out(commit):
        return
    from reccli.prune.hook_dialogue import HookDialogue
    from reccli.prune.pruner import Pruner

    pruner = Pruner(workspace, sources, hook=True) if must_judge else None
    HookDialogue(run, workspace, dry_run=dry_run, full=full).run(pruner)


def _moves_a_test(commit: PendingCommit) -> bool:
    changed = [path for path, letter in commit.staged.items() if letter != "A" and path.suffix == ".py"]
    if not any(map(is_test_module, changed)):
        return False
    from reccli.evidence.source.successors import Comparison

    comparison = Comparison(*commit.compare_staged("HEAD"))
    return bool(comparison.proven or comparison.displaced)


def _may_leave_a_successor_out(commit: PendingCommit) -> bool:
    suffixes = {path.suffix for path, letter in commit.staged.items() if letter == "D"} - {".py"}
    return bool(suffixes) and any(path.suffix in suffixes for path in commit.untracked)


def _may_have_unused(workspace: Workspace, sources: Sources) -> bool:
    """Tell whether any recording could be unused. With only the source as evidence, a test must be gone for that."""
    targets = find.targets(workspace.paths_or_defaults, workspace.settings, lenient=True, suffixes=quick_scan.SUFFIXES)
    files = [target.path for target in targets if isinstance(target, Target)]
    if len(files) < len(targets):  # the full run reports the paths that lead nowhere
        return True
    if sources.traces or sources.lists or gathering.commands(files, sources, workspace.settings):
        return True
    return quick_scan.may_have_orphans(files, workspace.project, workspace.settings)
