"""The hook runs on every commit. Where a test is plainly in its module, neither that nor its recordings are parsed."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from reccli import containers
from reccli.containers.protocol import Ownership
from reccli.evidence import owners
from reccli.evidence.project import Project

_HEAD_BYTES = 1024
_LONG_STRING_OR_DEFINITION = re.compile(
    r"""\"\"\"[^"]*+(?:"(?!"")[^"]*+)*+\"\"\"|'''.*?'''|\n(    )?(?:async )?(def|class) (\w+)""", re.DOTALL
)


def has_a_live_test(path: str, project: Project) -> bool:
    """False means only that it takes a closer look."""
    ownership = _likely_owner(path)
    if ownership is None:
        return False
    owner = owners.owner(path, ownership, project)
    return any(owner.test.names in _plain_tests(project, module) for module in owner.modules)


def _likely_owner(path: str) -> Ownership | None:
    with suppress(OSError), open(path, "rb", buffering=0) as file:
        return containers.likely_owner(path, file.read(_HEAD_BYTES))
    return None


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
