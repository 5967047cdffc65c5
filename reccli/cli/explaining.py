"""What `why` and `adopt` share: read the traces, and the recordings of the tests that they complain of."""

from collections.abc import Collection, Sequence
from functools import partial

from reccli.cli.run import Run
from reccli.errors import Damaged
from reccli.evidence.project import Project
from reccli.evidence.traces import Runs
from reccli.files import find, load, settings
from reccli.ops.requests import why
from reccli.recording.reading import Recording


def explained(run: Run, traces: Sequence[str], paths: Sequence[str] | None) -> tuple[Runs, list[why.Explanation]]:
    runs = Runs(traces, Project.of(paths))
    for blind_spot in runs.blind_spots:
        run.note(blind_spot, "warning")
        run.found()

    cassettes = {sent.file: settings.relative(runs.project.root / sent.file) for sent in runs.requests if sent.file}
    wanted = set(cassettes.values())
    if paths:
        given = set(map(runs.name, find.files(paths)))
        wanted = {path for name, path in cassettes.items() if name in given}
    requests = [sent for sent in runs.requests if not sent.file or cassettes[sent.file] in wanted]

    files = [path for path in sorted(wanted) if runs.project.exists(path)]
    if tests := {sent.test_id for sent in requests if sent.key}:
        files += run.each(paths, partial(_if_of, tests | {None}), excused=(Damaged,))
    return runs, why.explain_all(requests, map(load.load, files), runs)


def _if_of(tests: Collection[str | None], recording: Recording) -> str | None:
    if recording.container.keeps_turns_apart and recording.test_id in tests:
        return recording.file
    return None
