"""Guesses the new name of a test that is gone.

A wrong guess would hand its recordings to another test, so few are made.
"""

import ast
from difflib import SequenceMatcher
from pathlib import Path

from reccli.caching import cached_on_owner
from reccli.evidence.source import presence, scopes
from reccli.evidence.source.owners import Owner
from reccli.project.source_tree import Project, is_test_module

Names = tuple[str, ...]

_NEARLY_THE_SAME_NAME = 0.9
_NEARLY_THE_SAME_BODY = 0.9


def moved_module(owned: Owner, project: Project) -> tuple[str, str] | None:
    """Return the old and the new path of a test's module, as test ids spell them, if git saw it being renamed.

    Return None if the test did not go along.
    """
    if owned.cassette and owned.cassette.module is None:
        return None
    for module in owned.modules:
        if new := _find_new_path(project, module):
            root = Path(*module.parts[: -len(Path(owned.test.file).parts)])
            is_lost = presence.find_test(project, new, owned.test.names, by_cassette=bool(owned.cassette)).is_gone
            if new.is_relative_to(root) and is_test_module(new) and not is_lost:
                return owned.test.file, new.relative_to(root).as_posix()
    return None


@cached_on_owner
def _find_new_path(project: Project, module: Path) -> Path | None:
    return None if project.exists(module) else project.renamed.get(module)


def successor(owned: Owner, project: Project, served: set[tuple[Path, str]]) -> tuple[str, str] | None:
    """Return the old and the new id of a test that seems to be renamed, or None.

    `served` are the tests that have recordings of their own, by module and function.
    """
    for module in owned.modules:
        tree = project.tree(module)
        if tree is None:
            continue
        free = {names: node for names, node in scopes.tests(tree).items() if (module, names[-1]) not in served}
        bases = {
            node.name for node in ast.walk(tree) if isinstance(node, ast.ClassDef) and not scopes.is_test_class(node)
        }
        bases -= set(owned.test.names)  # a class that has recordings is collected, by the project's own rule
        free = {names: node for names, node in free.items() if bases.isdisjoint(names)}
        if new := _likeliest(owned.test.names, free, project.committed_tree(module)):
            file = Path(owned.test.file).with_name(module.name).as_posix()
            return "::".join((file, *owned.test.names)), "::".join((file, *new))
    return None


def _likeliest(old: Names, free: dict[Names, ast.AST], committed: ast.Module | None) -> Names | None:
    before = scopes.tests(committed) if committed else {}
    scores = {}
    if old in before:  # then its successor is new since the last commit, and does what it did
        for names in free.keys() - before.keys():
            if (score := _likeness(_body(before[old]), _body(free[names]))) >= _NEARLY_THE_SAME_BODY:
                scores[names] = score + _likeness(_bare(old), _bare(names))
    else:
        for names in free:
            if (score := _likeness(_bare(old), _bare(names))) >= _NEARLY_THE_SAME_NAME:
                scores[names] = score
    return max(scores, key=scores.__getitem__, default=None)


def _bare(names: Names) -> list[str]:
    return list("::".join(names).replace("test_", ""))


def _body(test: ast.AST) -> list[str]:
    return ast.unparse(test).partition(")")[2].split()


def _likeness(a: list[str], b: list[str]) -> float:
    return SequenceMatcher(None, a, b, autojunk=False).ratio()
