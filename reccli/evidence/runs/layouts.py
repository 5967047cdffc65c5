"""Learns from traces where a project keeps cassettes that are named after its tests."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from reccli.caching import cached_on_owner
from reccli.containers.common import pytest_names
from reccli.containers.common.pytest_names import Cassette
from reccli.containers.protocol import Ownership
from reccli.evidence import watch
from reccli.evidence.runs import Runs
from reccli.evidence.source.owners import PruneCandidate
from reccli.model.node_ids import NodeId

_FolderAndSuffix: TypeAlias = tuple[Path, str]


def with_learned_owner(found: PruneCandidate, runs: Runs) -> PruneCandidate:
    """Give a recording that no test owns to the test of its name, if its folder follows that rule."""
    if found.ownership.shared and not found.is_link and (cassette := find_cassette(found.path, runs)):
        return replace(found, ownership=Ownership(cassette=cassette))
    return found


def find_cassette(path: str, runs: Runs) -> Cassette | None:
    """Return a file as a test's cassette, if each file that was read in its folder is named after its reader."""
    if not runs.traces:
        return None
    file = runs.project.root / runs.name(path)
    modules = _find_readers_by_folder(runs).get((file.parent, file.suffix))
    if not modules:
        return None
    is_one_modules = {module.stem for module in modules} == {file.parent.name}
    test_folder = Path(os.path.commonpath([module.parent for module in modules]))
    cassette = pytest_names.parse_name(file.name, test_folder, file.parent.name if is_one_modules else None)
    return cassette and replace(cassette, own_folder=file.parent)


def is_accounted_for(module: Path, runs: Runs) -> bool:
    """Tell whether each test of a module passed, or has a cassette of its own name.

    Any other test may compute the name of a cassette that looks like another's.
    """
    endings = runs.endings(module)
    for local_id, its_endings in endings.items():
        has_its_own = pytest_names.stem_for(NodeId.parse(f"::{local_id}")) in _list_stems(runs)
        if not has_its_own and set(its_endings) != {watch.PASSED}:
            return False
    return bool(endings)


@cached_on_owner
def _find_readers_by_folder(runs: Runs) -> dict[_FolderAndSuffix, set[Path]]:
    """Return the modules that read from each folder, for the folders whose files are named after their readers."""
    if runs.holes:  # the rule may be another by now, or in a configuration that did not run
        return {}
    readers: dict[_FolderAndSuffix, set[Path]] = {}
    irregular = set()
    for trace in runs.traces:
        for name in trace.read:
            file = runs.project.root / name
            tests = trace.cassettes[name].tests if name in trace.cassettes else [None]
            for test in tests:
                modules = _find_namesakes_modules(file, test, runs)
                readers.setdefault((file.parent, file.suffix), set()).update(modules)
                if not modules:
                    irregular.add(file.parent)
    return {(folder, suffix): modules for (folder, suffix), modules in readers.items() if folder not in irregular}


def _find_namesakes_modules(file: Path, test_id: str | None, runs: Runs) -> list[Path]:
    """Return the modules that a test may be in, if a file is named after it."""
    test = NodeId.parse(test_id or "")
    return runs.find_modules(test) if _stem(file) == pytest_names.stem_for(test) else []


@cached_on_owner
def _list_stems(runs: Runs) -> set[str | None]:
    return {_stem(Path(name)) for trace in runs.traces for name in trace.recordings}


def _stem(file: Path) -> str | None:
    cassette = pytest_names.parse_name(file.name, file.parent, None)
    return cassette.stem if cassette else None
