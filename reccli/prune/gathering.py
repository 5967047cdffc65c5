"""Gathers the three kinds of evidence for `prune`."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from reccli.evidence.collection import Collection
from reccli.evidence.runs import Runs
from reccli.evidence.source.owners import PruneCandidate
from reccli.project.settings import SettingsFinder
from reccli.project.source_tree import Project


@dataclass(frozen=True)
class Evidence:
    project: Project
    kept: frozenset[str]  # the paths that the settings keep
    collection: Collection | None
    runs: Runs
    has_unrun_commands: bool = False  # the settings have some that collect, and the user left open whether to run them


class Configured(Enum):
    """What to do about the settings' `collect` commands. They are the project's code, so they run only on request."""

    RUN = auto()
    SKIP = auto()  # the user vouches that the other evidence covers every configuration
    NOT_ASKED = auto()


@dataclass(frozen=True)
class Sources:
    commands: Sequence[str] = ()
    lists: Sequence[str] = ()
    traces: Sequence[str] = ()
    test_commands: Sequence[str] = ()  # to run under a trace
    configured: Configured = Configured.NOT_ASKED


def gather(
    project: Project, candidates: Sequence[PruneCandidate], sources: Sources, settings: SettingsFinder, runs: Runs
) -> Evidence:
    kept = frozenset(found.path for found in candidates if settings.is_kept(found.path, found.ownership.test_id))
    paths = [found.path for found in candidates]
    collection = _collection(project, commands(paths, sources, settings), sources.lists)
    has_unrun_commands = sources.configured is Configured.NOT_ASKED and bool(_configured_commands(paths, settings))
    if collection and has_unrun_commands:
        collection.flaws.append("the settings' `collect` commands did not run (see --collect-configured)")
    return Evidence(project, kept, collection, runs, has_unrun_commands)


def commands(paths: Sequence[str], sources: Sources, settings: SettingsFinder) -> list[tuple[str, Path]]:
    """Return the commands that collect the tests, each with the folder to run it in."""
    found = [(command, Path.cwd()) for command in sources.commands]
    if sources.configured is Configured.RUN:
        found += _configured_commands(paths, settings)
    return found


def _configured_commands(paths: Sequence[str], settings: SettingsFinder) -> list[tuple[str, Path]]:
    found = []
    for nearest in dict.fromkeys(map(settings.for_file, paths)):
        found += [(command, Path(nearest.absolute(""))) for command in nearest.collect]
    return found


def _collection(project: Project, to_run: Sequence[tuple[str, Path]], lists: Sequence[str]) -> Collection | None:
    if not to_run and not lists:
        return None
    collection, roots = Collection(), [Path.cwd(), *Path.cwd().parents, project.root]
    for command, folder in to_run:
        collection.add_command(command, folder, roots)
    for file in lists:
        collection.add_list(file, roots)
    return collection
