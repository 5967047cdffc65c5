"""Works out which test a recording belongs to, and whether the source still has that test."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from reccli.caching import cached_on_owner
from reccli.containers.common import pytest_names
from reccli.containers.common.pytest_names import Cassette
from reccli.containers.protocol import Ownership, StoredExchange
from reccli.dialects.common import prompts
from reccli.evidence.source import overrides, presence
from reccli.evidence.source.presence import Presence, State
from reccli.model.changes import fingerprint
from reccli.model.node_ids import NodeId
from reccli.project.source_tree import Project, is_test_module
from reccli.recording.reading import Recording


@dataclass(frozen=True)
class PruneCandidate:
    """The few facts about a recording that `prune` keeps in memory."""

    path: str
    size: int
    fingerprint: str
    ownership: Ownership
    models: frozenset[str]
    is_link: bool
    test_id: str | None = None  # as the file has it, even if other tests share the file


@dataclass(frozen=True)
class Owner:
    label: str
    modules: tuple[Path, ...]  # where the test is or was; pytest-vcr's names leave it open
    test: NodeId
    cassette: Cassette | None = None

    def is_named_by(self, local_id: str, *, any_parameters: bool = False) -> bool:
        if not self.test.names or self.test.names[-1] not in local_id:
            return False
        other = NodeId.parse(f"::{local_id}")
        if self.cassette is None:
            return other.names == self.test.names and (any_parameters or other.parameters == self.test.parameters)
        if not any_parameters and pytest_names.safe(other.parameters) != pytest_names.safe(self.test.parameters):
            return False
        return other.names[-2:] == self.test.names

    def may_be_named_by(self, local_id: str) -> bool:
        """Tell whether a test id could be this cassette's test, going by the function's name alone.

        A cassette has its class's own name, which an id need not show, and it leaves out blocks that are not classes.
        """
        other = NodeId.parse(f"::{local_id}")
        return self.cassette is not None and other.names[-1:] == self.test.names[-1:]


def make_candidate(recording: Recording) -> PruneCandidate:
    ownership, path = recording.ownership(), recording.file
    if ownership.cassette and not names_a_module(ownership.cassette.test_folder, ownership.cassette.module):
        ownership = Ownership(shared="its folder is named after no test module")
    return PruneCandidate(
        path=path,
        size=len(recording.data),
        fingerprint=fingerprint(recording.data),
        ownership=ownership,
        models=list_models(recording.stored.exchanges),
        is_link=os.path.islink(path),
        test_id=recording.test_id,
    )


def list_models(exchanges: Iterable[StoredExchange]) -> frozenset[str]:
    return frozenset(filter(None, (prompts.requested_model(each.request, each.url) for each in exchanges)))


def names_a_module(test_folder: Path, module: str | None) -> bool:
    """Tell whether the folder between `cassettes` and a cassette, if there is one, could be named after a module."""
    if module is None:
        return True
    file = test_folder / f"{module}.py"
    return is_test_module(file) or file.exists()


def find_owner(path: str, ownership: Ownership, project: Project) -> Owner:
    return _find_owner(project, os.path.dirname(path), ownership)


@cached_on_owner
def _find_owner(project: Project, folder: str, ownership: Ownership) -> Owner:
    if ownership.cassette:
        return _find_cassette_owner(ownership.cassette, project)
    assert ownership.test_id
    test = NodeId.parse(ownership.test_id)
    module = _locate(project, os.path.abspath(folder), test.file, ownership.root)
    return Owner(ownership.test_id, tuple(filter(None, [module])), test)


def _find_cassette_owner(cassette: Cassette, project: Project) -> Owner:
    folder = project.resolve(cassette.test_folder)
    cassette = replace(cassette, test_folder=folder)
    place = folder / f"{cassette.module or '*'}.py"
    modules = list_modules_served(cassette, project)
    test = NodeId(Path(os.path.relpath(place, project.root)).as_posix(), cassette.names, cassette.parameters)
    return Owner(f"{test.file}::{test.local}", tuple(modules), test, cassette)


def list_modules_served(cassette: Cassette, project: Project) -> list[Path]:
    """Return the modules that a cassette's test may be in. A project's own rule may serve modules in any folder."""
    if cassette.module:
        namesakes = project.modules_named(cassette.module) if cassette.own_folder else []
        return namesakes or [cassette.test_folder / f"{cassette.module}.py"]
    if cassette.own_folder:
        near = project.python_files
    elif cassette.serves_subfolders:
        near = project.modules_below(cassette.test_folder)
    else:
        near = project.modules_in(cassette.test_folder)
    return [module for module in near if is_test_module(module) or presence.defines(project, module, cassette.names)]


@cached_on_owner
def _locate(project: Project, folder: str, test_file: str, implied_root: str | None) -> Path | None:
    """Return the path where a test id's file is or was, or None.

    Ids start at pytest's root folder, which no recording stores.
    """
    above = [Path(folder), *Path(folder).parents]
    for root in filter(None, [implied_root, *above, project.root]):
        if project.exists(Path(root, test_file)):
            return Path(os.path.realpath(Path(root, test_file)))
    # A missing file counts only under a root that is borne out: by the recording's folder, or by the test's.
    if implied_root:
        return Path(os.path.realpath(Path(implied_root, test_file)))
    for root in above:
        is_likely = (root / test_file).parent.is_dir() and ("/" in test_file or root == project.root)
        if is_likely and root.is_relative_to(project.root):
            return Path(os.path.realpath(root / test_file))
    return None


def look_up_test(owned: Owner, project: Project) -> Presence:
    """Return whether the source has the owner's test: surely, perhaps or not at all."""
    function = NodeId(owned.test.file, owned.test.names)
    return _presence(project, owned.modules, function, by_cassette=bool(owned.cassette))


@cached_on_owner
def _presence(project: Project, modules: tuple[Path, ...], test: NodeId, *, by_cassette: bool) -> Presence:
    if not test.file.endswith(".py"):
        return presence.unsure("its test is not a pytest test")
    if not modules and not by_cassette:
        return presence.unsure(f"{test.file} is not under any folder above it; the root may be another")
    found = []
    for module in filter(project.exists, modules):
        found.append(presence.find_test(project, module, test.names, by_cassette=by_cassette))
    if not all(each.is_gone for each in found):
        return presence.most_present(found)
    for module in modules:
        if doubt := _why_it_may_exist(project, module, test, by_cassette=by_cassette):
            return presence.unsure(doubt)
    if test.file.endswith("*.py"):
        return Presence(State.GONE, f"no module beside it has {'.'.join(test.names)}")
    return next(iter(found), Presence(State.GONE, f"{test.file} is gone"))


def _why_it_may_exist(project: Project, module: Path, test: NodeId, *, by_cassette: bool) -> str | None:
    if not module.is_relative_to(project.root):
        return "its test would be outside this project"
    if conftest := overrides.custom_collector(project, module):
        return f"{conftest.name} collects tests in its own way"
    if by_cassette:
        return None
    for other in project.modules_named(test.file.removesuffix(".py").replace("/", ".")):
        if other != module:
            return f"its test id may start at another root, and mean {project.name(other)}"
    return None


def list_possible_modules(owned: Owner, project: Project) -> list[Path]:
    """Return the modules that the owner's test could be in."""
    if len(owned.modules) == 1:
        return list(owned.modules)
    homes = []
    for module in filter(is_test_module, owned.modules):
        if not presence.find_test(project, module, owned.test.names, by_cassette=True).is_gone:
            homes.append(module)
    return homes


def belongs_to(found: PruneCandidate, test: NodeId, project: Project) -> bool:
    if found.ownership.test_id:
        own = NodeId.parse(found.ownership.test_id)
        is_named = own.local == test.local or (not test.parameters and own.names == test.names)
        return is_named and f"/{own.file}".endswith(f"/{test.file}")
    if not found.ownership.cassette:
        return False
    its = find_owner(found.path, found.ownership, project)
    in_module = any(module.as_posix().endswith(f"/{test.file}") for module in its.modules)
    return in_module and its.is_named_by(test.local, any_parameters=not test.parameters)
