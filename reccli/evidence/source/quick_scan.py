"""A quick scan for the prune hook, which runs on every commit.

If a test is plainly in its module, neither the module nor the test's recordings are parsed.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from reccli.caching import cached_on_owner
from reccli.containers.protocol import Ownership
from reccli.errors import ReccliError, Unread
from reccli.evidence.project import Project
from reccli.evidence.source import owners
from reccli.evidence.source.owners import PruneCandidate
from reccli.files import load
from reccli.files.find import Target

_LONG_STRING_OR_DEFINITION = re.compile(
    r"""\"\"\"[^"]*+(?:"(?!"")[^"]*+)*+\"\"\"|'''.*?'''|\n(    )?(?:async )?(def|class) (\w+)""", re.DOTALL
)


def may_have_orphans(files: Sequence[str], project: Project) -> bool:
    """Tell whether the test of any of these recordings may be gone from the source."""
    unsettled = [Target(file, named=False) for file in files if not _has_a_live_test(file, project)]
    for found in load.each(unsettled, owners.make_candidate):
        if isinstance(found, ReccliError) and not isinstance(found, Unread):
            return True
        if isinstance(found, PruneCandidate) and _has_lost_its_test(found, project):
            return True
    return False


def _has_lost_its_test(candidate: PruneCandidate, project: Project) -> bool:
    if candidate.ownership.shared:
        return False
    return owners.look_up_test(owners.find_owner(candidate.path, candidate.ownership, project), project).is_gone


def _has_a_live_test(path: str, project: Project) -> bool:
    """Tell whether a recording's test is plainly in its module. False means only that a closer look is needed."""
    ownership = load.likely_owner(path)
    if ownership is None:
        return False
    if ownership.test_id:
        return _is_defined(project, os.path.dirname(path), ownership.test_id.partition("[")[0], ownership.root)
    return _has_its_test(owners.find_owner(path, ownership, project), project)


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
    text, owner = "\n" + (project.read(module) or b"").decode("utf-8", "replace"), None
    for indent, keyword, name in _LONG_STRING_OR_DEFINITION.findall(text):
        if keyword == "class" and not indent:
            owner = name
        elif keyword == "def" and not indent:
            owner = None
            found.add((name,))
        elif keyword == "def" and owner:
            found.add((owner, name))
    return found
