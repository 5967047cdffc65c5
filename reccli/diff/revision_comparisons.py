"""Carries out `diff --git`: compares the recordings that differ between two revisions."""

from reccli.diff.comparisons import ComparisonBatch
from reccli.diff.git_comparison import compare_with_git
from reccli.diff.pairing import by_files, superseded
from reccli.meaning.operands import Rules
from reccli.project.workspace import Workspace


def compare_revisions(workspace: Workspace, revisions: str, rules: Rules) -> ComparisonBatch:
    changed = compare_with_git(workspace, revisions, workspace.paths_or_defaults)
    untouched = superseded.UntouchedFiles(changed.list_untouched_beside)
    results = superseded.pair_with_older_files(by_files.compare_sets(changed.old, changed.new, rules), untouched, rules)
    return ComparisonBatch((changed.old_name, changed.new_name or "the working tree"), results)
