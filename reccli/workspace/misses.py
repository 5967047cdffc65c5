"""Carries out `trace` and `why`: finds the requests that no recording holds, and the recordings nearest to them."""

from collections.abc import Collection
from functools import partial

from reccli.errors import Damaged
from reccli.evidence.runs import Runs
from reccli.files import request_file
from reccli.files.paths import relative
from reccli.ops.requests import why
from reccli.ops.requests.why import Explanation
from reccli.recording.reading import Recording
from reccli.workspace import Workspace


def explain_traces(workspace: Workspace, runs: Runs) -> list[Explanation]:
    """Explain each request of the traces that no recording holds, if its recordings are in the workspace."""
    cassettes = {sent.file: relative(workspace.root / sent.file) for sent in runs.requests if sent.file}
    wanted = set(cassettes.values())
    if workspace.paths:
        given = {runs.name(file) for file in workspace.find_files()}
        wanted = {path for name, path in cassettes.items() if name in given}
    requests = [sent for sent in runs.requests if not sent.file or cassettes[sent.file] in wanted]
    files = [path for path in sorted(wanted) if workspace.project.exists(path)]
    if tests := {sent.test_id for sent in requests if sent.key}:
        files += workspace.each(partial(_path_if_turn_of, tests | {None}), excused=(Damaged,))
    return why.explain_all(requests, map(workspace.load, files), runs)


def _path_if_turn_of(tests: Collection[str | None], recording: Recording) -> str | None:
    group = recording.turn_group
    if group and group.test_id in tests:
        return recording.file
    return None


def explain_request(workspace: Workspace, file: str) -> list[Explanation]:
    """Explain the one request in a file, against every recording of the workspace."""
    sent = request_file.read(file)
    distances = list(workspace.each(partial(why.distance_of_file, sent, file)))
    return why.explain_among(sent, map(workspace.load, why.nearest_files(distances)))
