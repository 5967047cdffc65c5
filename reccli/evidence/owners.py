"""Which test a recording belongs to, and whether the source still has that test."""

import os
import stat
from functools import cache
from pathlib import Path
from typing import NamedTuple

from reccli.containers import llama_stack, vcrpy
from reccli.containers.llama_stack import folders, keys
from reccli.evidence import cassettes, source
from reccli.evidence.cassettes import Cassette
from reccli.evidence.node_ids import NodeId
from reccli.evidence.project import Project
from reccli.evidence.source import Presence
from reccli.recording.reading import Recording


class Candidate(NamedTuple):
    """All that pruning keeps of a recording."""

    path: str
    size: int
    modified: int
    test_id: str | None = None
    is_link: bool = False
    ownerless: str | None = None  # why no one test answers for it


class Owner(NamedTuple):
    label: str
    modules: tuple[Path, ...]  # where the test is or was; pytest-vcr's names leave it open
    test: NodeId
    cassette: Cassette | None = None

    def is_named_by(self, local_id: str, *, any_parameters: bool = False) -> bool:
        other = NodeId.parse(f"::{local_id}")
        if self.cassette is None:
            return other.names == self.test.names and (any_parameters or other.parameters == self.test.parameters)
        same_parameters = cassettes.safe(other.parameters) == cassettes.safe(self.test.parameters)
        return other.names[-2:] == self.test.names and (any_parameters or same_parameters)


def candidate(recording: Recording) -> Candidate:
    container, status = recording.stored_file.container, os.lstat(recording.file)
    found = Candidate(recording.file, status.st_size, status.st_mtime_ns, is_link=stat.S_ISLNK(status.st_mode))
    if container == vcrpy.NAME:
        is_named = cassettes.parse(recording.file)
        return (
            found
            if is_named
            else found._replace(ownerless="its path names no test by pytest-recording's or pytest-vcr's rule")
        )
    if container != llama_stack.NAME:
        return found._replace(ownerless=f"there is no rule for which test a {container} file belongs to")
    document, test_id = recording.documents[0], recording.stored_file.exchanges[0].test_id
    if keys.is_tool_call(document):
        return found._replace(ownerless="shared: any test may make this tool call")
    if keys.is_model_list(document) or os.path.basename(recording.file).startswith("models-"):
        return found._replace(ownerless="shared: model lists are merged across tests")
    return found._replace(test_id=test_id, ownerless=None if test_id else "shared: it names no test")


def owner(found: Candidate, project: Project) -> Owner:
    if found.test_id:
        test = NodeId.parse(found.test_id)
        module = _locate(os.path.dirname(found.path), test.file, project.root)
        return Owner(found.test_id, (module,) if module else (), test)
    cassette = cassettes.parse(found.path)
    assert cassette
    folder = Path(os.path.realpath(cassette.test_folder))
    modules = [folder / f"{cassette.module}.py"] if cassette.module else source.modules_in(folder)
    modules = [
        module
        for module in modules
        if cassette.module or source.is_test_module(module) or source.defines(module, cassette.names)
    ]
    place = Path(os.path.relpath(modules[0] if cassette.module else folder / "*.py", project.root)).as_posix()
    test = NodeId(place, cassette.names, cassette.parameters)
    return Owner(f"{place}::{test.local}", tuple(modules), test, cassette._replace(test_folder=folder))


@cache
def _locate(folder: str, test_file: str, root: Path) -> Path | None:
    """Where a test id's file is or was. Ids start at pytest's root folder, which no recording stores."""
    here = Path(os.path.abspath(folder))
    above = [here, *here.parents]
    implied = folders.implied_root(str(here / "_"), test_file)
    roots = [*([implied] if implied else []), *above, root]
    existing = (base / test_file for base in roots if (base / test_file).is_file())
    # A missing file counts only under a root that is borne out: by the recording's folder, or by the test's.
    likely = (
        base / test_file
        for base in above
        if base.is_relative_to(root) and (base / test_file).parent.is_dir() and ("/" in test_file or base == root)
    )
    module = next(existing, None) or (implied / test_file if implied else next(likely, None))
    return Path(os.path.realpath(module)) if module else None


def presence(owned: Owner, project: Project) -> Presence:
    """What the source says."""
    layout = "llama-stack" if owned.cassette is None else "by module" if owned.cassette.module else "flat"
    return _presence(owned.modules, owned.test._replace(parameters=""), layout, project)


@cache
def _presence(modules: tuple[Path, ...], test: NodeId, layout: str, project: Project) -> Presence:
    is_cassette = layout != "llama-stack"
    if not test.file.endswith(".py"):
        return Presence("unsure", "its test is not a pytest test")
    if not modules and not is_cassette:
        return Presence("unsure", f"{test.file} is not under any folder above it; the root may be another")
    missing = Presence("gone", f"{test.file} is gone")
    found = [
        source.presence(module, test.names, nested=is_cassette) if os.path.lexists(module) else missing
        for module in modules
    ]
    if standing := [each for each in found if each.state != "gone"]:
        return min(standing, key=lambda each: each.state != "there")
    for module in modules:
        if not module.is_relative_to(project.root):
            return Presence("unsure", "its test would be outside this project")
        if conftest := project.custom_collector(module):
            return Presence("unsure", f"{conftest.name} collects tests in its own way")
        if not is_cassette and (other := project.namesake(test.file, module)):
            return Presence(
                "unsure",
                f"its test id may start at another root, and mean {other.relative_to(project.root).as_posix()}",
            )
    return Presence("gone", f"no module beside it has {'.'.join(test.names)}") if layout == "flat" else found[0]


def borrowed(owned: Owner, project: Project, *, by_rule: bool) -> str | None:
    """Why some other test might read the recording. `by_rule` also counts overridden folders and computed names."""
    if owned.cassette is None:
        file = project.quoting_test(owned.test)
        return f"{file.name} quotes its test id" if file else None
    if file := project.naming(owned.cassette):
        return f"{file.name} names it"
    file = project.overriding(owned.cassette) if by_rule else None
    return f"{file.name} chooses cassettes by its own rule" if file else None
