"""All that is known about which recordings are in use."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reccli.errors import ReccliError, Unread
from reccli.evidence import glance, owners
from reccli.evidence.collection import Collection
from reccli.evidence.owners import Candidate
from reccli.evidence.project import Project
from reccli.evidence.traces import Runs
from reccli.files import find, load, settings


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
    configured: bool = True  # also run the settings' commands: leaving one out would condemn its recordings


def gather(project: Project, candidates: Sequence[Candidate], sources: Sources) -> Evidence:
    kept = frozenset(found.path for found in candidates if settings.is_kept(found.path, found.ownership.test_id))
    runs = Runs(sources.traces, project)
    return Evidence(project, kept, _collection(project, [found.path for found in candidates], sources), runs)


def commands(paths: Sequence[str], sources: Sources) -> list[tuple[str, Path]]:
    """Each with the folder to run it in."""
    found = [(command, Path.cwd()) for command in sources.commands]
    if sources.configured:
        for nearest in dict.fromkeys(map(settings.for_file, paths)):
            found += [(command, Path(nearest.absolute(""))) for command in nearest.collect]
    return found


def _collection(project: Project, paths: Sequence[str], sources: Sources) -> Collection | None:
    to_run = commands(paths, sources)
    if not to_run and not sources.lists:
        return None
    collection, roots = Collection(), [Path.cwd(), *Path.cwd().parents, project.root]
    for command, folder in to_run:
        collection.add_command(command, folder, roots)
    for file in sources.lists:
        collection.add_list(file, roots)
    return collection


def needs_a_closer_look(paths: Sequence[str] | None, project: Project, sources: Sources) -> bool:
    """Whether anything could be unused. With only the source to go by, that takes a test that is gone from it."""
    targets = find.targets(paths, lenient=True)
    files = [target.path for target in targets if isinstance(target, find.Target)]
    if len(files) < len(targets) or sources.traces or sources.lists or commands(files, sources):
        return True
    unsettled = []
    for file in files:
        if not glance.has_a_live_test(file, project):
            unsettled.append(find.Target(file, named=False))
    for found in load.each(unsettled, owners.candidate):
        if isinstance(found, ReccliError) and not isinstance(found, Unread):
            return True
        if isinstance(found, Candidate) and _has_lost_its_test(found, project):
            return True
    return False


def _has_lost_its_test(found: Candidate, project: Project) -> bool:
    if found.ownership.shared:
        return False
    return owners.presence(owners.owner(found.path, found.ownership, project), project).is_gone
