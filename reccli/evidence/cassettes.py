"""The test that a cassette's path names.

pytest-recording: `<test folder>/cassettes/<module>/[Class.]test[parameters].yaml`. pytest-vcr has no module folder.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple

from reccli.evidence.node_ids import NodeId

FOLDER = "cassettes"

_NAME = re.compile(r"(?:(\w+)\.)?(test\w*)(\[.*\])?(\.yaml|\.json)", re.DOTALL)
_FORBIDDEN = re.compile(r"""[<>?%*:|"'/\\]""")


class Cassette(NamedTuple):
    test_folder: Path
    module: str | None
    names: tuple[str, ...]  # the innermost class, if any, and the function
    parameters: str
    suffix: str

    @property
    def stem(self) -> str:
        return ".".join(self.names) + self.parameters

    @property
    def path(self) -> Path:
        return self.test_folder / FOLDER / (self.module or "") / (self.stem + self.suffix)


def parse(path: str) -> Cassette | None:
    file = Path(os.path.abspath(path))
    name, folder = _NAME.fullmatch(file.name), file.parent
    if not name:
        return None
    names = tuple(filter(None, name.group(1, 2)))
    if folder.name == FOLDER:
        return Cassette(folder.parent, None, names, name[3] or "", name[4])
    is_module = (
        folder.name.startswith("test")
        or folder.name.endswith("_test")
        or (folder.parent.parent / f"{folder.name}.py").exists()
    )
    if folder.parent.name == FOLDER and folder.name.isidentifier() and is_module:
        return Cassette(folder.parent.parent, folder.name, names, name[3] or "", name[4])
    return None


def safe(name: str) -> str:
    return _FORBIDDEN.sub("-", name)


def renamed(cassette: Cassette, old: NodeId, new: NodeId) -> Cassette | None:
    """The cassette's name once `old` has become `new`; None if it is not one of `old`'s."""
    if not old.names:
        return cassette
    if old.names[-2:] == cassette.names and safe(old.parameters) in ("", safe(cassette.parameters)):
        parameters = safe(new.parameters) if cassette.module else new.parameters
        return cassette._replace(
            names=new.names[-2:], parameters=parameters if old.parameters or parameters else cassette.parameters
        )
    if cassette.names[:-1] == old.names[-1:]:  # a class
        return cassette._replace(names=(new.names[-1], cassette.names[-1]))
    return None
