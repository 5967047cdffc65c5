"""A quick scan for the prune hook, which runs on every commit.

If a test is plainly in its module, neither the module nor the test's recordings are parsed. Nor is a file that the
source alone could never prove unused. The scan may only err towards keeping a file.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from reccli.caching import cached_on_owner
from reccli.containers.common import pytest_names
from reccli.containers.protocol import Ownership
from reccli.errors import ReccliError, Unread
from reccli.evidence.source import overrides, owners
from reccli.evidence.source.owners import PruneCandidate
from reccli.project import load
from reccli.project.find import Target
from reccli.project.settings import SettingsFinder
from reccli.project.source_tree import Project
from reccli.wire import packing

SUFFIXES = (".json", ".yaml", ".toml", ".gz")  # of the recorders that tie a file to a test

_LONG_STRING_OR_DEFINITION = re.compile(
    r"""\"\"\"[^"]*+(?:"(?!"")[^"]*+)*+\"\"\"|'''.*?'''|\n(    )?(?:async )?(def|class) (\w+)""", re.DOTALL
)


def may_have_orphans(files: Sequence[str], project: Project, settings: SettingsFinder) -> bool:
    """Tell whether the test of any of these recordings may be gone from the source."""
    unsettled = [Target(file, named=False) for file in files if not _is_plainly_kept(file, project)]
    for found in load.each(unsettled, owners.make_candidate):
        if isinstance(found, ReccliError) and not isinstance(found, Unread):
            return True
        if not isinstance(found, PruneCandidate) or settings.is_kept(found.path, found.ownership.test_id):
            continue
        if _has_lost_its_test(found, project):
            return True
    return False


def _has_lost_its_test(candidate: PruneCandidate, project: Project) -> bool:
    if candidate.ownership.shared:
        return False
    owner = owners.find_owner(candidate.path, candidate.ownership, project)
    if not owners.look_up_test(owner, project).is_gone:
        return False
    return not owner.cassette or not any(overrides.find_overrides_reaching(project, owner.cassette))


def _is_plainly_kept(path: str, project: Project) -> bool:
    """Tell whether a file stays, whatever else is in it. False means only that a closer look is needed."""
    ownership = load.likely_owner(path)
    if ownership is None:
        return not pytest_names.parse(path) and not _may_name_a_test(path, project)
    if ownership.test_id:
        return _is_defined(project, os.path.dirname(path), ownership.test_id.partition("[")[0], ownership.root)
    assert ownership.cassette
    test_folder = ownership.cassette.test_folder
    if not owners.names_a_module(test_folder, ownership.cassette.module):
        return True
    if overrides.has_rule_above(project, test_folder, "conftest.py"):
        return True
    if _has_its_test(owners.find_owner(path, ownership, project), project):
        return True
    return overrides.has_rule_above(project, test_folder, "*.py")  # last, since it reads more files


def _may_name_a_test(path: str, project: Project) -> bool:
    data = project.read(Path(path)) or b""
    return not data[:1].isalpha() and (b'"test_id"' in data or not packing.is_text(data[:16]))


@cached_on_owner
def _is_defined(project: Project, folder: str, function: str, root: str | None) -> bool:
    """Tell whether a test function is plainly in its module.

    The answer is cached for all of its files and parameters.
    """
    return _has_its_test(owners.find_owner(os.path.join(folder, "any"), Ownership(function, root), project), project)


def _has_its_test(owner: owners.Owner, project: Project) -> bool:
    return any(owner.test.names in _plain_tests(project, module) for module in owner.modules)


@cached_on_owner
def _plain_tests(project: Project, module: Path) -> set[tuple[str, ...]]:
    """Return the names of the functions at the top of a module, and of the methods of its top-level classes."""
    found: set[tuple[str, ...]] = set()
    text, owner = "\n" + project.read_text(module), None
    for indent, keyword, name in _LONG_STRING_OR_DEFINITION.findall(text):
        if keyword == "class" and not indent:
            owner = name
        elif keyword == "def" and not indent:
            owner = None
            found.add((name,))
        elif keyword == "def" and owner:
            found.add((owner, name))
    return found
