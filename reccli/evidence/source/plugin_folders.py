"""Tells a plugin's folder of cassettes from one that only has the same name, and whose files tests open by hand."""

from pathlib import Path

from reccli.caching import cached_on_owner
from reccli.containers.common import pytest_names
from reccli.evidence.project import Project
from reccli.evidence.source import owners, presence, scopes
from reccli.evidence.source.owners import Owner


def is_plugins_folder(owner: Owner, project: Project) -> bool:
    """Tell whether a cassette's folder shows a plugin's rule at work.

    It does if a cassette there has its module or its test where the rule says, or if this one had at the last commit.
    """
    assert owner.cassette
    if _has_a_match(project, owner.cassette.test_folder, by_module=owner.cassette.module is not None):
        return True
    for module in {*owner.modules, *project.deleted_modules_in(owner.cassette.test_folder)}:
        tree = project.committed_tree(module)
        if tree and any(names[-2:] == owner.test.names for names in scopes.tests(tree)):
            return True
    return False


@cached_on_owner
def _has_a_match(project: Project, test_folder: Path, *, by_module: bool) -> bool:
    folder = test_folder / pytest_names.FOLDER
    if by_module:
        return any(project.exists(test_folder / f"{path.name}.py") for path in folder.glob("*/"))
    for cassette in filter(None, (pytest_names.parse(str(path)) for path in folder.glob("*"))):
        modules = owners.list_modules_served(cassette, project)
        if any(presence.defines(project, module, cassette.names) for module in modules):
            return True
    return False
