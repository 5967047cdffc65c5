"""Plans `restore`, which compares the working tree with `HEAD`."""

import os
from functools import partial

from reccli.diff.git_comparison import compare_with_git
from reccli.diff.restore import choice
from reccli.errors import ReccliError
from reccli.evidence.source.quoted_values import QuotedValues
from reccli.project.workspace import Workspace
from reccli.secrets.policies import policy_for_file


def plan_restore(workspace: Workspace) -> choice.RestorePlan:
    folders = [_folder_to_compare(path) for path in workspace.paths_or_defaults]
    changed = compare_with_git(workspace, "HEAD", folders)
    checkout = choice.Checkout(
        changed.old,
        changed.new,
        workspace.git.read_checked_out,
        partial(policy_for_file, workspace.settings),
        QuotedValues(workspace.project).find,
    )
    return choice.plan(checkout, workspace.paths)


def keep_discarded(workspace: Workspace, planned: choice.RestorePlan) -> str:
    """Store in git the files that a plan will write over, and return the command that brings them back."""
    tree = workspace.git.store_files([change.path for group in planned.groups for change in group])
    return f"git restore --overlay --source={tree} :/"


def _folder_to_compare(path: str) -> str:
    """Return a folder itself, or the folder of a file, since the file's neighbours may be other turns of its test."""
    if not os.path.exists(path):
        raise ReccliError("no such file or folder", file=path)
    if os.path.isdir(path):
        return path
    return os.path.dirname(path) or os.curdir
