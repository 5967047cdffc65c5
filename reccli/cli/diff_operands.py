"""From `diff`'s arguments to the comparisons that they ask for."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from reccli.cli.run import Run
from reccli.errors import ReccliError
from reccli.evidence.project import Project
from reccli.evidence.traces import Runs
from reccli.files import file_sets, find
from reccli.files.file_sets import FileSet, Item
from reccli.ops.diff import compare, models, pairing, superseded
from reccli.ops.diff.compare import Comparison
from reccli.ops.diff.operands import DiffOperand, Rules, one_from_each


@dataclass(frozen=True)
class Batch:
    """One side against another."""

    names: tuple[str, str]
    results: Iterable[Comparison | ReccliError]
    reruns: Callable[[], Iterable[Comparison]] = tuple
    lineup: Sequence[DiffOperand] = ()  # where single exchanges were named: all of them


def of_models(
    run: Run, wanted: tuple[str, str], paths: list[str] | None, traces: Sequence[str], rules: Rules
) -> Iterator[Batch]:
    runs = Runs(traces, Project.of(paths))
    calls = []
    for found in run.each(paths, partial(models.calls, Item, runs.opened), parallel=False):
        calls += found
    groups = models.by_model(calls)
    for a, b in models.couples(wanted, groups):
        refs = [call.ref for call in groups[a] + groups[b]]
        yield Batch((a, b), models.compare(groups[a], groups[b], rules), partial(pairing.reruns, refs, rules))


def of_revisions(spec: str, paths: list[str] | None, rules: Rules) -> Batch:
    old, new = file_sets.revisions(spec, paths or find.default_paths())
    elders = superseded.Elders(partial(file_sets.untouched_beside, spec, old, new))
    first, _, second = spec.replace("...", "..").partition("..")
    results = superseded.resolved(pairing.compare_sets(old, new, rules), elders, rules)
    return Batch((first or "HEAD", second or "the working tree"), results)


def of_paths(names: list[str], exchange: int | None, rules: Rules) -> Batch:
    if len(names) < 2:
        raise ReccliError("diff needs two things to compare", "Name two files or folders, or use --git or --models.")
    found = list(map(file_sets.operand, names))
    files = [each for each in found if isinstance(each, Item)]
    folders = [each for each in found if isinstance(each, dict)]
    ends = names[0], names[-1]
    if len(folders) == len(found) == 2:
        return Batch(ends, pairing.compare_sets(folders[0], folders[1], rules), partial(_reruns, folders, rules))
    if folders:
        raise ReccliError("a folder can only be compared with one other folder", "Name two folders, or only files.")
    if len(files) == 2 and exchange is None:
        return Batch(ends, pairing.compare_sets({"": files[0]}, {"": files[1]}, rules))
    sides = one_from_each(files, exchange, rules)
    return Batch(ends, [compare.compare(sides[0], other, rules) for other in sides[1:]], lineup=sides)


def _reruns(folders: Sequence[FileSet], rules: Rules) -> Iterable[Comparison]:
    return chain.from_iterable(pairing.reruns(pairing.refs_of(folder), rules) for folder in folders)
