"""Carries out `diff --models`: compares the recordings of two or more models under the same paths."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from reccli.diff.comparisons import ComparisonBatch
from reccli.diff.file_sets import DiskFile, KeptFile
from reccli.diff.pairing import by_model
from reccli.evidence.runs import read_traces
from reccli.live import send_list
from reccli.meaning import compare
from reccli.meaning.operands import Rules
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording


def compare_models(
    workspace: Workspace, wanted: tuple[str, str], traces: Sequence[str], rules: Rules, *, for_summary: bool = False
) -> Iterator[ComparisonBatch]:
    """Yield a batch for each pair of models that the two names stand for."""
    runs = read_traces(workspace, traces)

    def list_calls(recording: Recording) -> list[by_model.ModelCall]:
        file = DiskFile(recording.file)
        return by_model.list_calls(KeptFile(file, recording) if for_summary else file, runs.opened, recording)

    calls = []
    for found in workspace.each(list_calls, parallel=False):
        calls += found
    groups = by_model.by_model(calls)
    lists = _read_lists_by_model(workspace, groups) if for_summary else {}
    groups = {model: [] for model in lists} | groups  # a model that gave no result at all has only its list
    for names in by_model.pair_models(wanted, groups):
        a, b = groups[names[0]], groups[names[1]]
        of_a, of_b = lists.get(names[0], []), lists.get(names[1], [])
        tests = by_model.find_shared_tests(a, b, [*of_a, *of_b])
        results = by_model.compare(a, b, tests, rules, compare.pair_up if for_summary else compare.compare)
        reruns = partial(by_model.compare_reruns, a, b, rules)
        yield ComparisonBatch(names, results, reruns, send_lists=(of_a, of_b), unshared=by_model.count_others(a, tests))


def _read_lists_by_model(
    workspace: Workspace, groups: Mapping[str, Sequence[by_model.ModelCall]]
) -> dict[str, list[send_list.Entry]]:
    """Return what `rerun` meant to send to each model, going by the lists under the paths and above the results."""
    folders: dict[str, set[Path]] = {}
    for model, calls in groups.items():
        homes = {os.path.dirname(call.ref.name) for call in calls if call.ref.origin}
        folders[model] = set(filter(None, map(send_list.find_folder, homes)))
    for file in workspace.find_files():
        if os.path.basename(file) == send_list.NAME:
            folder = Path(os.path.abspath(file)).parent
            if named := send_list.read(folder).model:
                folders.setdefault(named, set()).add(folder)
    lists: dict[str, list[send_list.Entry]] = {}
    for model, its_folders in folders.items():
        lists[model] = [entry for folder in sorted(its_folders) for entry in send_list.read(folder).entries]
    return lists
