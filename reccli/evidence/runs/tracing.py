"""Makes a trace: runs the tests, and notes what they read."""

import os
from collections.abc import Iterable
from contextlib import suppress

from reccli.errors import ReccliError
from reccli.evidence import access_times, watch
from reccli.evidence.processes import Output
from reccli.evidence.runs import plays
from reccli.evidence.runs.traces import Module, Trace, digest, digest_of
from reccli.evidence.watch import Observed
from reccli.project import find, load, roots
from reccli.project.source_tree import Project
from reccli.recording.reading import Recording


def record(command: list[str] | str, project: Project, output: Output, *, any_reader: bool) -> Trace:
    """Run a test command, and return its trace.

    The probe sees what Python opens. With `any_reader`, access times also show what other programs read.
    """
    before = digest_recordings(project, find.files_in(str(project.root)))
    for file in project.python_files:  # as the run begins, in case one is edited meanwhile
        digest_of(project, file)
    if not any_reader:
        return build_trace(watch.watch(command, output), project, before)

    names = {project.root / name: name for name in before}
    with access_times.watching(names) as was_read:
        observed = watch.watch(command, output, extra=access_times.make_git_environment())
    accessed = {name: was_read[file] for file, name in names.items() if file in was_read}
    return build_trace(observed, project, before, accessed)


def build_trace(
    observed: Observed, project: Project, before: dict[str, str], accessed: dict[str, bool] | None = None
) -> Trace:
    """Return the trace of a run, given the digests of the recordings as it began."""
    names = _names(project, observed.opened)
    fresh = [str(project.root / name) for name in sorted(names - before.keys()) if not find.is_never_entered(name)]
    opened = (names & before.keys()) | digest_recordings(project, filter(os.path.isfile, fresh)).keys()
    served = plays.served(observed, project)
    if accessed is not None:  # a server reads every file, so its own report takes the place of access times
        accessed = accessed | {name: name in opened for name in served if name in before}
    modules, partial = {}, observed.partial
    for path, tests in sorted(observed.tests.items()):
        if (name := project.name(path)) and (known := digest_of(project, path)):
            is_whole = not any(map(path.is_relative_to, partial))
            modules[name] = Module(known, dict(sorted(tests.items())), is_whole)

    flaws = [flaw.value for flaw in observed.flaws]
    if not observed.sessions:
        flaws.append("no pytest run was seen")
    if not opened and not any((accessed or {}).values()):
        flaws.append("it saw no recording at all")
    elif not opened and observed.sessions:
        flaws.append("it saw no Python process read a recording")
    trace = Trace(
        before,
        opened,
        modules,
        flaws,
        _code(project, names - opened, modules),
        plays.requests(observed, project),
        plays.by_cassette(observed, project),
        plays.unfollowed(observed),
        plays.saw_a_recorder(observed),
        accessed,
        observed.status,
        served,
        observed.has_failed,
    )
    _digest_replies(trace, project)
    return trace


def _digest_replies(trace: Trace, project: Project) -> None:
    for name in {sent.file for sent in trace.requests if sent.file}.intersection(trace.cassettes):
        with suppress(ReccliError):
            recording = load.load(str(project.root / name))
            if digest(recording.data) == trace.recordings.get(name):  # the run itself may have written to it
                trace.cassettes[name].replies = plays.digest_replies(recording, trace.cassettes[name])


def _digested(recording: Recording) -> tuple[str, str]:
    return recording.file, digest(recording.data)


def digest_recordings(project: Project, paths: Iterable[str]) -> dict[str, str]:
    digests = {}
    for found in load.each([find.Target(path, named=False) for path in paths], _digested):
        if isinstance(found, tuple) and (name := project.name(found[0])):
            digests[name] = found[1]
    return digests


def _names(project: Project, paths: Iterable[str]) -> set[str]:
    """Return the names of the opened files within the project.

    A file that was opened through a link is listed under both names.
    """
    names: set[str | None] = set()
    for path in paths:
        in_real_folder = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        names.update(map(project.name, (path, os.path.realpath(path), in_real_folder)))
    return set(filter(None, names))


def _code(project: Project, opened: set[str], modules: dict[str, Module]) -> dict[str, str]:
    """Return the digests of the other files that decide what the tests read: their code, and data that they opened."""
    code = {}
    for file in project.files:
        name = project.name(file) or ""
        is_data = name in opened and (project.is_tracked(file) or file.name in roots.PROJECT_FILES)
        if (is_data or file.suffix == ".py") and name not in modules and (known := digest_of(project, file)):
            code[name] = known
    return code
