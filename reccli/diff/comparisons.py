"""Carries out `diff` on files and folders: turns its arguments into the comparisons that they ask for."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from reccli.caching import cached_on_owner
from reccli.diff import file_sets
from reccli.diff.file_sets import DiskFile, FileSet, GitFile, KeptFile
from reccli.diff.pairing import by_files, unchanged
from reccli.diff.review import credentials
from reccli.errors import ReccliError
from reccli.live import send_list
from reccli.meaning import compare, masks
from reccli.meaning.compare import Comparison
from reccli.meaning.operands import DiffOperand, Rules, one_from_each
from reccli.project.settings import SettingsFinder
from reccli.project.workspace import Workspace
from reccli.secrets.policies import policy_for_file

Operand = FileSet | DiskFile | GitFile

_FILES_WORTH_A_FORK = 100


@dataclass(frozen=True)
class ComparisonBatch:
    """The comparisons of one side with another."""

    names: tuple[str, str]
    results: Iterable[Comparison | ReccliError]
    reruns: Callable[[], Iterable[Comparison]] = tuple  # compares the repeats of a request within one side
    lineup: Sequence[DiffOperand] = ()  # every exchange, where the user named single ones
    send_lists: tuple[Sequence[send_list.Entry], Sequence[send_list.Entry]] = ((), ())  # of A and of B
    is_worth_a_fork: bool = False  # it has many files, and none needs the one process that reads from git
    identical: int = 0  # the pairs that are not among the results, since their files are equal
    unshared: int = 0  # A's prompts that are not among the results, since B never ran their tests


def with_masks(workspace: Workspace, rules: Rules) -> Rules:
    return replace(rules, masks_for=lambda file: _find_masks(workspace.settings, os.path.dirname(file)))


@cached_on_owner  # it is asked twice for each pair
def _find_masks(settings: SettingsFinder, folder: str) -> masks.Masks:
    return masks.masks_from(settings.for_folder(os.path.abspath(folder)))


def for_review(workspace: Workspace, batch: ComparisonBatch, rules: Rules, *, are_versions: bool) -> ComparisonBatch:
    """Return a batch in which no secret has its value. Between an old and a new version, a new one is a change."""
    prepare = credentials.for_review if are_versions else credentials.without_secrets
    policy_for = partial(policy_for_file, workspace.settings)
    results: Iterable[Comparison | ReccliError] = (
        prepare(each, rules, policy_for) if isinstance(each, Comparison) else each for each in batch.results
    )
    if not batch.lineup:
        return replace(batch, results=results)
    comparisons = [each for each in results if isinstance(each, Comparison)]
    lineup = [comparisons[0].sides[0], *(each.sides[1] for each in comparisons)]
    return replace(batch, results=comparisons, lineup=lineup)


def compare_paths(workspace: Workspace, exchange: int | None, rules: Rules, *, every_pair: bool) -> ComparisonBatch:
    """Compare two folders, or the first of the workspace's files with each of the others."""
    operands = _find_operands(workspace, exchange)
    ends = workspace.paths[0], workspace.paths[-1]
    if len(operands) == 2 and exchange is None:
        (a, b), identical = _as_sets(operands[0], operands[1]), 0
        if not every_pair and len(a) > 1:
            a, b, identical = unchanged.set_aside(a, b)
        return ComparisonBatch(ends, by_files.compare_sets(a, b, rules), identical=identical)
    files = [operand for operand in operands if not isinstance(operand, dict)]
    if len(files) < len(operands):
        raise ReccliError("a folder can only be compared with one other folder", "Add --summary to compare more.")
    sides = one_from_each(files, exchange, rules)
    return ComparisonBatch(ends, [compare.compare(sides[0], other, rules) for other in sides[1:]], lineup=sides)


def pair_paths(workspace: Workspace, exchange: int | None, rules: Rules) -> Iterator[ComparisonBatch]:
    """Pair the first of the workspace's paths with each of the others, for a summary."""
    first, *others = _find_operands(workspace, exchange)
    sets = [_as_sets(first, other) for other in others]
    partners = sets[0][1] if len(others) == 1 else {}  # with more sides, all of A is needed again
    kept = {file.label: KeptFile(file, is_paired_by_name=key in partners) for key, file in _as_set(first).items()}
    list_of_a = _read_list(workspace.paths[0], first)
    for name, other, (of_a, of_b) in zip(workspace.paths[1:], others, sets, strict=True):
        names = workspace.paths[0], name
        a = {key: kept[file.label] for key, file in of_a.items()}
        b = {key: KeptFile(file, is_paired_by_name=key in a) for key, file in of_b.items()}
        if exchange is None:
            results = by_files.compare_sets(a, b, rules, compare.pair_up)
            reruns = partial(_reruns, [a, b], rules)
            lists, files = (list_of_a, _read_list(name, other)), [*of_a.values(), *of_b.values()]
            is_worth_a_fork = len(files) >= _FILES_WORTH_A_FORK and all(isinstance(each, DiskFile) for each in files)
            yield ComparisonBatch(names, results, reruns, send_lists=lists, is_worth_a_fork=is_worth_a_fork)
        else:
            x, y = one_from_each([*a.values(), *b.values()], exchange, rules)
            yield ComparisonBatch(names, [compare.pair_up(x, y, rules)])


def _find_operands(workspace: Workspace, exchange: int | None) -> list[Operand]:
    if len(workspace.paths) < 2:
        raise ReccliError("diff needs two things to compare", "Name two files or folders, or use --git or --models.")
    operands = [file_sets.find_operand(name, workspace.git, workspace.settings) for name in workspace.paths]
    if exchange is not None and any(isinstance(operand, dict) for operand in operands):
        raise ReccliError("--exchange applies only to files, not to folders", "Name two files, or leave it out.")
    return operands


def _as_sets(a: Operand, b: Operand) -> tuple[FileSet, FileSet]:
    if not isinstance(a, dict) and not isinstance(b, dict):
        return {"": a}, {"": b}
    folders = [operand for operand in (a, b) if isinstance(operand, dict)]
    if len(folders) == 1 and not by_files.holds_results(folders[0]):
        raise ReccliError("a folder can only be compared with one other folder", "Name two folders, or only files.")
    return _as_set(a), _as_set(b)


def _as_set(operand: Operand) -> FileSet:
    return operand if isinstance(operand, Mapping) else {os.path.basename(operand.label): operand}


def _read_list(name: str, operand: Operand) -> list[send_list.Entry]:
    if isinstance(operand, dict) and (file := operand.get(send_list.NAME)):  # perhaps in git
        return send_list.parse(file.data(), file.label).entries
    return send_list.read_for(name) if os.path.exists(name) else []


def _reruns(folders: Sequence[Mapping[str, KeptFile]], rules: Rules) -> Iterator[Comparison]:
    for folder in folders:
        with_logprobs = {name: file for name, file in folder.items() if not file.is_plain}
        yield from by_files.reruns(by_files.refs_of(with_logprobs), rules)
