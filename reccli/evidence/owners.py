"""Which test a recording belongs to, and whether the source still has that test."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from reccli.containers import pytest_names
from reccli.containers.protocol import Ownership
from reccli.containers.pytest_names import Cassette
from reccli.evidence import source
from reccli.evidence.project import Project
from reccli.evidence.source import Presence
from reccli.model.changes import fingerprint
from reccli.model.node_ids import NodeId
from reccli.recording.reading import Recording


class Candidate(NamedTuple):
    """All that pruning keeps of a recording."""

    path: str
    size: int
    fingerprint: str
    ownership: Ownership
    is_link: bool = False


class Owner(NamedTuple):
    label: str
    modules: tuple[Path, ...]  # where the test is or was; pytest-vcr's names leave it open
    test: NodeId
    cassette: Cassette | None = None

    def is_named_by(self, local_id: str, *, any_parameters: bool = False) -> bool:
        other = NodeId.parse(f"::{local_id}")
        if self.cassette is None:
            return other.names == self.test.names and (any_parameters or other.parameters == self.test.parameters)
        same_parameters = pytest_names.safe(other.parameters) == pytest_names.safe(self.test.parameters)
        return other.names[-2:] == self.test.names and (any_parameters or same_parameters)


def candidate(recording: Recording) -> Candidate:
    ownership = recording.ownership()
    if ownership.cassette and not names_a_module(ownership.cassette):
        ownership = Ownership(shared="its folder is named after no test module")
    path, data = recording.file, recording.data
    return Candidate(path, len(data), fingerprint(data), ownership, os.path.islink(path))


def names_a_module(cassette: Cassette) -> bool:
    if cassette.module is None:
        return True
    module = cassette.test_folder / f"{cassette.module}.py"
    return source.is_test_module(module) or module.exists()


def owner(found: Candidate, project: Project) -> Owner:
    if test_id := found.ownership.test_id:
        test = NodeId.parse(test_id)
        module = _locate(os.path.dirname(found.path), test.file, found.ownership.root, project.root)
        return Owner(test_id, (module,) if module else (), test)
    cassette = found.ownership.cassette
    assert cassette
    folder = Path(os.path.realpath(cassette.test_folder))
    if cassette.module:
        modules = [folder / f"{cassette.module}.py"]
    else:
        modules = source.modules_in(folder)
    modules = [
        module
        for module in modules
        if cassette.module or source.is_test_module(module) or source.defines(module, cassette.names)
    ]
    place = Path(os.path.relpath(modules[0] if cassette.module else folder / "*.py", project.root)).as_posix()
    test = NodeId(place, cassette.names, cassette.parameters)
    return Owner(f"{place}::{test.local}", tuple(modules), test, replace(cassette, test_folder=folder))


@cache
def _locate(folder: str, test_file: str, implied_root: str | None, root: Path) -> Path | None:
    """Where a test id's file is or was. Ids start at pytest's root folder, which no recording stores."""
    here = Path(os.path.abspath(folder))
    above = [here, *here.parents]
    implied = Path(implied_root) if implied_root else None
    roots = [*([implied] if implied else []), *above, root]
    existing = (base / test_file for base in roots if (base / test_file).is_file())
    # A missing file counts only under a root that is borne out: by the recording's folder, or by the test's.
    likely = (
        base / test_file
        for base in above
        if base.is_relative_to(root) and (base / test_file).parent.is_dir() and ("/" in test_file or base == root)
    )
    module = next(existing, None) or (implied / test_file if implied else next(likely, None))
    if module:
        return Path(os.path.realpath(module))
    return None


def presence(owned: Owner, project: Project) -> Presence:
    """What the source says."""
    if owned.cassette is None:
        layout = "by id"
    else:
        layout = "flat"
        if owned.cassette.module:
            layout = "by module"
    return _presence(owned.modules, replace(owned.test, parameters=""), layout, project)


@cache
def _presence(modules: tuple[Path, ...], test: NodeId, layout: str, project: Project) -> Presence:
    is_cassette = layout != "by id"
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
    if layout == "flat":
        return Presence("gone", f"no module beside it has {'.'.join(test.names)}")
    return found[0]


def borrowed(owned: Owner, project: Project, *, by_rule: bool) -> str | None:
    """Why some other test might read the recording. `by_rule` also counts overridden folders and computed names."""
    if owned.cassette is None:
        file = project.quoting_test(owned.test)
        if file:
            return f"{file.name} quotes its test id"
        return None
    if file := project.naming(owned.cassette):
        return f"{file.name} names it"
    file = None
    if by_rule:
        file = project.overriding(owned.cassette)
    if file:
        return f"{file.name} chooses cassettes by its own rule"
    return None
