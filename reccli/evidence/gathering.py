"""Gathers the three kinds of evidence for `prune`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reccli.evidence.collection import Collection
from reccli.evidence.project import Project
from reccli.evidence.runs import Runs
from reccli.evidence.source.owners import PruneCandidate
from reccli.files.settings import SettingsFinder


@dataclass(frozen=True)
class Evidence:
    project: Project
    kept: frozenset[str]  # the paths that the settings keep
    collection: Collection | None
    runs: Runs


@dataclass(frozen=True)
class Sources:
    commands: Sequence[str] = ()
    lists: Sequence[str] = ()
    traces: Sequence[str] = ()
    test_commands: Sequence[str] = ()  # to run under a trace
    configured: bool = True  # also run the settings' commands: leaving one out would condemn its recordings


def gather(
    project: Project, candidates: Sequence[PruneCandidate], sources: Sources, settings: SettingsFinder, runs: Runs
) -> Evidence:
    kept = frozenset(found.path for found in candidates if settings.is_kept(found.path, found.ownership.test_id))
    to_run = commands([found.path for found in candidates], sources, settings)
    return Evidence(project, kept, _collection(project, to_run, sources.lists), runs)


def commands(paths: Sequence[str], sources: Sources, settings: SettingsFinder) -> list[tuple[str, Path]]:
    """Return the commands that collect the tests, each with the folder to run it in."""
    found = [(command, Path.cwd()) for command in sources.commands]
    if sources.configured:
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
