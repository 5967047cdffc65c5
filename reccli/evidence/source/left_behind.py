"""Checks a move by looking for recordings that would still be named after the old test.

The check knows no recorder's naming rule. It goes by the words of a path, so it also covers a project's own layout.
"""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from reccli.containers.common import pytest_names
from reccli.evidence.source import presence, project_text, scopes
from reccli.model.node_ids import Move, NodeId
from reccli.project.source_tree import Project, is_test_module

_BETWEEN_WORDS = re.compile(r"\W+|__")


def is_among_cassettes(file: Path) -> bool:
    return pytest_names.FOLDER in file.parts[:-1] and file.suffix not in (".py", ".pyc")


def find_inner_classes(move: Move, project: Project) -> set[str]:
    """Return the names of the classes inside a moved class, whether or not the source has been moved yet."""
    found: set[str] = set()
    for moved in map(NodeId.parse, (move.old, move.new)):
        depth = len(moved.names)
        tree = project.tree(_locate(moved, project)) if depth else None
        for names in scopes.tests(tree) if tree else ():
            if names[:depth] == moved.names:
                found.update(names[depth:-1])
    return found


def find(move: Move, project: Project, files: Iterable[Path]) -> Iterator[Path]:
    """Yield the recordings among `files` that belong to the old test, and whose path the move would outdate."""
    old, new = NodeId.parse(move.old), NodeId.parse(move.new)
    if not old.file.endswith(".py"):
        return
    modules = (_locate(old, project), _locate(new, project))
    own_names = {old.names[-1] if old.names else modules[0].stem, *find_inner_classes(move, project)}
    lost_words = _words(move.old) - _words(move.new)
    changes_folder = modules[0].parent != modules[1].parent
    for file in files:
        words = _words(project.name(file) or file.name)
        if not words & own_names:
            continue
        is_outdated = words & lost_words or (changes_folder and file.is_relative_to(modules[0].parent))
        if not is_outdated or not (is_among_cassettes(file) or project_text.is_a_recording(file)):
            continue
        if _is_in_module(file, words, old, modules, project) and _is_of_test(file, words, old, modules[0], project):
            yield file


def _words(text: str) -> set[str]:
    return set(_BETWEEN_WORDS.split(text))


def _locate(test: NodeId, project: Project) -> Path:
    """Return the path of a test's module. Ids start at pytest's root, which is here or at the project's root."""
    from_root = project.root / test.file
    if project.exists(from_root) and not project.exists(test.file):
        return from_root
    return Path(os.path.abspath(test.file))


def _is_in_module(file: Path, words: set[str], old: NodeId, ours: tuple[Path, Path], project: Project) -> bool:
    """Tell whether no other module has a better claim to a file: by being named in its path, or by being nearer."""
    if not ours[0].is_relative_to(project.package_of(file)):
        return False
    others = [module for module in project.python_files if is_test_module(module) and module not in ours]
    named = [module for module in others if module.stem in words and module.stem not in old.names]
    distance = _distance(file, ours[0])
    if ours[0].stem in words:
        return not any(module.stem == ours[0].stem and _distance(file, module) < distance for module in named)
    if named or ours[1].stem in words - set(old.names):
        return False
    nearer = [module for module in others if _distance(file, module) < distance]
    return not any(presence.defines(project, module, old.names[-2:]) for module in nearer)


def _distance(file: Path, module: Path) -> tuple[int, int]:
    """Count the steps from a file up to the folder that it shares with a module, and from there down to the module."""
    shared = len(Path(os.path.commonpath([file, module])).parts)
    return len(file.parts) - shared, len(module.parts) - shared


def _is_of_test(file: Path, words: set[str], old: NodeId, module: Path, project: Project) -> bool:
    """Tell whether a file is the old test's, rather than of other parameters or of a namesake in another class."""
    if not old.names or not old.names[-1].startswith("test"):
        return True
    if old.parameters and not any(form in str(file) for form in (old.parameters, pytest_names.safe(old.parameters))):
        return False
    classes = {word for word in _words(file.name) if word.startswith("Test")}
    if classes:
        return bool(classes & set(old.names))
    return len(old.names) == 1 or not presence.defines(project, module, old.names[-1:])
