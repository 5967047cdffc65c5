"""Tells a plugin's folder of cassettes from one that only has the same name, and whose files tests open by hand."""

from pathlib import Path

from reccli.caching import cached_on_owner
from reccli.containers.common import pytest_names
from reccli.evidence.source import owners, presence, scopes
from reccli.evidence.source.owners import Owner
from reccli.project.source_tree import Project, is_test_module


def is_plugins_folder(owner: Owner, project: Project) -> bool:
    """Tell whether a cassette's folder shows a plugin's rule at work.

    A folder that is named after a module must lie among tests. One that is shared by all modules needs a cassette whose
    test exists. It is also enough that this cassette's test was there at the last commit.
    """
    assert owner.cassette
    test_folder = owner.cassette.test_folder
    has_a_sign = _is_among_tests if owner.cassette.module else _has_a_cassette_with_its_test
    if has_a_sign(project, test_folder):
        return True
    for module in {*owner.modules, *project.deleted_modules_in(test_folder)}:
        tree = project.committed_tree(module)
        if tree and any(names[-2:] == owner.test.names for names in scopes.tests(tree)):
            return True
    return False


@cached_on_owner
def _is_among_tests(project: Project, test_folder: Path) -> bool:
    if test_folder.name in ("test", "tests"):
        return True
    return any(map(is_test_module, project.modules_in(test_folder)))


@cached_on_owner
def _has_a_cassette_with_its_test(project: Project, test_folder: Path) -> bool:
    paths = (test_folder / pytest_names.FOLDER).glob("*")
    for cassette in filter(None, (pytest_names.parse(str(path)) for path in paths)):
        modules = owners.list_modules_served(cassette, project)
        if any(presence.defines(project, module, cassette.names) for module in modules):
            return True
    return False
