"""Carries out `why` and plain `adopt`: finds the requests that no recording holds, and the recordings nearest them."""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from reccli.errors import Damaged
from reccli.evidence import traced_commands, watch
from reccli.evidence.runs import Runs, read_traces
from reccli.meaning import masks
from reccli.mend import adopt, request_file, trial
from reccli.mend.adopt import AdoptOptions, AdoptPlan
from reccli.mend.trial import RunResult
from reccli.model.node_ids import NodeId
from reccli.model.sent import SentRequest
from reccli.project import baseline, find, load
from reccli.project.baseline import RequestEntry
from reccli.project.paths import relative
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording
from reccli.requests import explain, other_cassettes
from reccli.requests.cassette_proof import CassetteProof
from reccli.requests.explanation import Explanation, Remedy
from reccli.requests.nearest import RecordedTurn
from reccli.secrets.scrubber import make_scrubber


def examine_tests(
    workspace: Workspace, commands: Sequence[str], trace_files: Sequence[str] = (), *, use_baseline: bool = True
) -> RunResult:
    """Run some test commands and read some traces, and explain the requests in them all."""
    clean = make_scrubber(workspace.settings.for_current_folder()).clean_sent
    runs, failures = traced_commands.run_tests(workspace, clean, commands, trace_files)
    runs.refuse_empty()
    return examine_runs(workspace, runs, failures, use_baseline=use_baseline)


def examine_runs(
    workspace: Workspace, runs: Runs, failures: Mapping[str, int], *, use_baseline: bool = True
) -> RunResult:
    explained = new = _explain(workspace, runs)
    if use_baseline and (accepted := baseline.load(workspace.root).requests):
        new = [each for each in explained if each.mark not in accepted.get(_entry(each.sent), ())]
    return RunResult(runs, failures, explained, new)


def _explain(workspace: Workspace, runs: Runs) -> list[Explanation]:
    requests = _select_requests(workspace, runs)
    cassettes = {relative(workspace.root / sent.file) for sent in requests if sent.file}
    files = [path for path in sorted(cassettes) if workspace.project.exists(path)]
    if tests := {sent.test_id for sent in requests if sent.key}:
        files += workspace.each(partial(_path_if_turn_of, tests | {None}), excused=(Damaged,))
    masks_for = partial(masks.masks_for_file, workspace.settings)
    scrubber = make_scrubber(workspace.settings.for_current_folder())
    explained = explain.explain_all(requests, map(workspace.load, files), runs, masks_for, scrubber)
    return _with_other_cassettes(workspace, explained, runs)


def _with_other_cassettes(workspace: Workspace, explained: list[Explanation], runs: Runs) -> list[Explanation]:
    """Explain anew the requests of each test whose cassette may have another name."""
    groups = other_cassettes.group_by_cassette(explained)
    if not groups:
        return explained
    suffixes = tuple({os.path.splitext(file)[1] for file in groups})
    targets = find.targets(workspace.paths_or_defaults, workspace.settings, lenient=True, suffixes=suffixes)
    contents = {}
    for found in load.each(targets, other_cassettes.list_contents):
        if isinstance(found, tuple) and (name := runs.name(found[0])):
            contents[name] = found[1]
    proof = CassetteProof(groups, contents, runs, lambda name: workspace.load(relative(workspace.root / name)))
    return list(map(proof.explain, explained))


def _select_requests(workspace: Workspace, runs: Runs) -> list[SentRequest]:
    """Return the requests of some runs, except those whose cassettes are outside the paths that the user gave."""
    if not workspace.paths:
        return runs.requests
    given = {runs.name(file) for file in workspace.find_files()}
    folders = [os.path.realpath(path) for path in workspace.paths]
    for file in {sent.file for sent in runs.requests if sent.file} - given:
        if not workspace.project.exists(path := workspace.root / file) and any(map(path.is_relative_to, folders)):
            given.add(file)  # a cassette that is missing
    return [sent for sent in runs.requests if not sent.file or sent.file in given]


def _path_if_turn_of(tests: Collection[str | None], recording: Recording) -> str | None:
    group = recording.turn_group
    if group and group.test_id in tests:
        return recording.file
    return None


def examine_request(workspace: Workspace, file: str) -> RunResult:
    """Explain the one request in a file, against every recording of the workspace."""
    scrubber = make_scrubber(workspace.settings.for_current_folder())
    sent = scrubber.clean_sent(request_file.read(file))
    masks_for = partial(masks.masks_for_file, workspace.settings)
    distances = list(workspace.each(partial(explain.distance_of_file, sent, file, masks_for)))
    explained = explain.explain_among(sent, map(workspace.load, explain.nearest_files(distances)), masks_for, scrubber)
    return RunResult(read_traces(workspace, ()), {}, explained, explained)


def plan_adoption(result: RunResult, wanted: AdoptOptions, *, is_trial: bool) -> AdoptPlan:
    """Plan one round of adoptions."""

    def veto(turn: RecordedTurn, _: bool) -> str | None:
        if result.runs.is_outdated(turn.recording):
            return "its recording has changed since the trace; make a new one"
        return None

    return adopt.plan(adopt.select(result.new, wanted), result.explained, wanted, veto, is_trial=is_trial)


def list_tests_to_record(result: RunResult) -> list[str]:
    """Return the ids of the tests that only a new recording mends, with paths that start in the current folder."""
    found = set()
    for each in result.new:
        if each.advice.remedy is Remedy.RECORD and each.sent.test_id:
            test = NodeId.parse(each.sent.test_id)
            files = [relative(module) for module in result.runs.find_modules(test)]
            found.add(f"{files[0] if len(files) == 1 else test.file}::{test.local}")
    return sorted(found)


def list_unmended_by_recording(result: RunResult) -> list[Explanation]:
    """Return the findings that are left when the tests of `list_tests_to_record` have been recorded again."""
    recorded = {each.sent.test_id for each in result.new if each.advice.remedy is Remedy.RECORD} - {None}
    return [each for each in result.new if each.sent.test_id not in recorded]


def count_other_failures(result: RunResult) -> int:
    """Return how many tests failed although all their requests are recorded."""
    return trial.count_tests(result, (), ()).failing


def write_baseline(workspace: Workspace, result: RunResult) -> str:
    """Accept the findings of some runs, and return the baseline's path. The entries of tests that did not run stay."""
    accepted, runs = baseline.load(workspace.root, will_write=True), result.runs
    unexamined = set(map(_entry, runs.requests)) - set(map(_entry, _select_requests(workspace, runs)))
    for entry in list(accepted.requests.keys() - unexamined):
        if _has_run_or_gone(workspace, entry, runs):
            del accepted.requests[entry]
    marks: dict[RequestEntry, frozenset[str]] = {}
    for each in result.explained:
        marks[_entry(each.sent)] = marks.get(_entry(each.sent), frozenset()) | {each.mark}
    accepted.requests |= marks
    accepted.save()
    return accepted.path


def _entry(sent: SentRequest) -> RequestEntry:
    return RequestEntry(sent.test_id, None if sent.test_id else sent.file, sent.status)


def _has_run_or_gone(workspace: Workspace, entry: RequestEntry, runs: Runs) -> bool:
    if entry.test is None:
        path = str(workspace.root / (entry.file or ""))
        return runs.opened(path) or not os.path.exists(path)
    module = "/" + NodeId.parse(entry.test).file
    has_module = any(file.as_posix().endswith(module) for file in workspace.project.python_files)
    return runs.ending(entry.test) in (watch.PASSED, watch.FAILED) or not has_module
