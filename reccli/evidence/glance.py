"""The hook runs on every commit. Where a test is plainly in its module, neither that nor its recordings are parsed."""

import os
import re
from functools import cache
from pathlib import Path

from reccli.containers.protocol import Ownership
from reccli.evidence import owners
from reccli.evidence.project import Project
from reccli.files import load

_LONG_STRING_OR_DEFINITION = re.compile(
    r"""\"\"\"[^"]*+(?:"(?!"")[^"]*+)*+\"\"\"|'''.*?'''|\n(    )?(?:async )?(def|class) (\w+)""", re.DOTALL
)


def has_a_live_test(path: str, project: Project) -> bool:
    """False means only that it takes a closer look."""
    ownership = load.likely_owner(path)
    if ownership is None:
        return False
    if ownership.test_id:
        return _is_defined(os.path.dirname(path), ownership.test_id.partition("[")[0], ownership.root, project)
    return _has_its_test(owners.owner(path, ownership, project), project)


@cache
def _is_defined(folder: str, function: str, root: str | None, project: Project) -> bool:
    """One answer does for all of a test's files and parameters."""
    return _has_its_test(owners.owner(os.path.join(folder, "any"), Ownership(function, root), project), project)


def _has_its_test(owner: owners.Owner, project: Project) -> bool:
    return any(owner.test.names in _plain_tests(project, module) for module in owner.modules)


@cache
def _plain_tests(project: Project, module: Path) -> set[tuple[str, ...]]:
    """The functions at the top of a module, and the methods of its top classes."""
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
