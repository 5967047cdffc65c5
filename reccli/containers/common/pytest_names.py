"""Works out which test a cassette belongs to from the cassette's path.

pytest-recording writes `<test folder>/cassettes/<module>/[Class.]test[parameters].yaml`. pytest-vcr leaves out the
module's folder.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from reccli.model.node_ids import NodeId

FOLDER = "cassettes"

_NAME = re.compile(r"(?:(\w+)\.)?(test\w*)(\[.*\])?(\.yaml\.gz|\.ya?ml|\.json|\.toml)", re.DOTALL)
_FORBIDDEN = re.compile(r"""[<>?%*:|"'/\\]""")


@dataclass(frozen=True)
class Cassette:
    test_folder: Path
    module: str | None
    names: tuple[str, ...]  # the innermost class, if any, and the function
    parameters: str
    suffix: str
    own_folder: Path | None = None  # where it is, if the project has a layout of its own

    @property
    def stem(self) -> str:
        return ".".join(self.names) + self.parameters

    @property
    def serves_subfolders(self) -> bool:
        """Whether tests in subfolders use this cassette too, as they do with LangChain's test kit."""
        return self.module is None and self.suffix == ".yaml.gz"

    @property
    def path(self) -> Path:
        folder = self.own_folder or self.test_folder / FOLDER / (self.module or "")
        return folder / (self.stem + self.suffix)

    def is_named_after(self, test: NodeId) -> bool:
        return self._may_be_in(test.file) and self.stem == stem_for(test)

    def is_within(self, group: NodeId) -> bool:
        """Tell whether it is named after a test of some module or class."""
        if not group.names:
            return self.module is not None and group.file.endswith(".py") and self._may_be_in(group.file)
        return self._may_be_in(group.file) and self.names[:-1] == group.names[-1:]

    def _may_be_in(self, file: str) -> bool:
        module = PurePosixPath(file)
        folder = module.parent.parts
        is_beside = self.test_folder.parts[len(self.test_folder.parts) - len(folder) :] == folder
        return is_beside and self.module in (None, module.stem)


def parse(path: str) -> Cassette | None:
    """Return the cassette at a path, with its test as a plugin would name it. Return None for any other path."""
    file = Path(os.path.abspath(path))
    folder = file.parent
    if file.suffix == ".yml":  # no plugin writes that
        return None
    if folder.name == FOLDER:
        return parse_name(file.name, folder.parent, None)
    if folder.parent.name == FOLDER and folder.name.isidentifier():
        return parse_name(file.name, folder.parent.parent, folder.name)
    return None


def parse_name(file_name: str, test_folder: Path, module: str | None) -> Cassette | None:
    """Return the cassette that has a file name, or None if the name is not a test's."""
    name = _NAME.fullmatch(file_name)
    if not name:
        return None
    return Cassette(test_folder, module, tuple(filter(None, name.group(1, 2))), name[3] or "", name[4])


def stem_for(test: NodeId) -> str:
    """Return the name that a plugin gives to a test's cassette, without a suffix."""
    return ".".join(test.names[-2:]) + safe(test.parameters)


def safe(name: str) -> str:
    return _FORBIDDEN.sub("-", name)
