"""Carries out `diff`: turns its arguments into the comparisons that they ask for."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from reccli.diff import file_sets
from reccli.diff.file_sets import DiskFile, FileSet, GitFile
from reccli.diff.git_comparison import compare_with_git
from reccli.diff.pairing import by_files, by_model, superseded
from reccli.diff.review import credentials
from reccli.errors import ReccliError
from reccli.evidence.runs import read_traces
from reccli.meaning import compare, masks
from reccli.meaning.compare import Comparison
from reccli.meaning.operands import DiffOperand, Rules, one_from_each
from reccli.project.workspace import Workspace
from reccli.secrets.policies import policy_for_file


@dataclass(frozen=True)
class ComparisonBatch:
    """The comparisons of one side with another."""

    names: tuple[str, str]
    results: Iterable[Comparison | ReccliError]
    reruns: Callable[[], Iterable[Comparison]] = tuple  # compares the repeats of a request within one side
    lineup: Sequence[DiffOperand] = ()  # every exchange, where the user named single ones


def with_masks(workspace: Workspace, rules: Rules) -> Rules:
    return replace(rules, masks_for=partial(masks.masks_for_file, workspace.settings))


def for_review(workspace: Workspace, batch: ComparisonBatch, rules: Rules) -> ComparisonBatch:
    """Return a batch in which each new credential is a change, and no secret has its value."""
    policy_for = partial(policy_for_file, workspace.settings)
    results: Iterable[Comparison | ReccliError] = (
        credentials.for_review(each, rules, policy_for) if isinstance(each, Comparison) else each
        for each in batch.results
    )
    if not batch.lineup:
        return replace(batch, results=results)
    comparisons = [each for each in results if isinstance(each, Comparison)]
    lineup = [comparisons[0].sides[0], *(each.sides[1] for each in comparisons)]
    return replace(batch, results=comparisons, lineup=lineup)


def compare_models(
    workspace: Workspace, wanted: tuple[str, str], traces: Sequence[str], rules: Rules
) -> Iterator[ComparisonBatch]:
    """Yield a batch for each pair of models that the two names stand for."""
    runs = read_traces(workspace, traces)
    calls = []
    for found in workspace.each(partial(by_model.list_calls, DiskFile, runs.opened), parallel=False):
        calls += found
    groups = by_model.by_model(calls)
    for a, b in by_model.pair_models(wanted, groups):
        reruns = partial(by_model.compare_reruns, groups[a], groups[b], rules)
        yield ComparisonBatch((a, b), by_model.compare(groups[a], groups[b], rules), reruns)


def compare_revisions(workspace: Workspace, revisions: str, rules: Rules) -> ComparisonBatch:
    changed = compare_with_git(workspace, revisions, workspace.paths_or_defaults)
    untouched = superseded.UntouchedFiles(changed.list_untouched_beside)
    results = superseded.pair_with_older_files(by_files.compare_sets(changed.old, changed.new, rules), untouched, rules)
    return ComparisonBatch((changed.old_name, changed.new_name or "the working tree"), results)


def compare_paths(workspace: Workspace, exchange: int | None, rules: Rules) -> ComparisonBatch:
    """Compare two folders, or the first of the workspace's files with each of the others."""
    names = workspace.paths
    if len(names) < 2:
        raise ReccliError("diff needs two things to compare", "Name two files or folders, or use --git or --models.")
    operands = [file_sets.find_operand(name, workspace.git, workspace.settings) for name in names]
    files = [operand for operand in operands if not isinstance(operand, dict)]
    folders = [operand for operand in operands if isinstance(operand, dict)]
    ends = names[0], names[-1]
    if folders and exchange is not None:
        raise ReccliError("--exchange applies only to files, not to folders", "Name two files, or leave it out.")
    if len(folders) == len(operands) == 2:
        return ComparisonBatch(
            ends, by_files.compare_sets(folders[0], folders[1], rules), partial(_reruns, folders, rules)
        )
    if len(folders) == len(files) == 1 and by_files.holds_results(folders[0]):
        return ComparisonBatch(ends, by_files.compare_sets(_as_set(operands[0]), _as_set(operands[1]), rules))
    if folders:
        raise ReccliError("a folder can only be compared with one other folder", "Name two folders, or only files.")
    if len(files) == 2 and exchange is None:
        return ComparisonBatch(ends, by_files.compare_sets({"": files[0]}, {"": files[1]}, rules))
    sides = one_from_each(files, exchange, rules)
    return ComparisonBatch(ends, [compare.compare(sides[0], other, rules) for other in sides[1:]], lineup=sides)


def _as_set(operand: FileSet | DiskFile | GitFile) -> FileSet:
    return operand if isinstance(operand, Mapping) else {os.path.basename(operand.label): operand}


def _reruns(folders: Sequence[FileSet], rules: Rules) -> Iterator[Comparison]:
    for folder in folders:
        yield from by_files.reruns(by_files.refs_of(folder), rules)
