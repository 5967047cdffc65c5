"""Makes the quick check with which `prune --hook` begins.

On most commits it ends the hook, so it imports no operation.
"""

from reccli.evidence.source import quick_scan
from reccli.project import find
from reccli.project.find import Target
from reccli.project.workspace import Workspace
from reccli.prune import gathering
from reccli.prune.gathering import Configured, Sources

__all__ = ["Configured", "Sources", "may_have_unused"]


def may_have_unused(workspace: Workspace, sources: Sources) -> bool:
    """Tell whether any recording could be unused. With only the source as evidence, a test must be gone for that."""
    targets = find.targets(workspace.paths_or_defaults, workspace.settings, lenient=True, suffixes=quick_scan.SUFFIXES)
    files = [target.path for target in targets if isinstance(target, Target)]
    if len(files) < len(targets):  # the full run reports the paths that lead nowhere
        return True
    if sources.traces or sources.lists or gathering.commands(files, sources, workspace.settings):
        return True
    return quick_scan.may_have_orphans(files, workspace.project)
