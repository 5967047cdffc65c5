"""Works out which test a cassette belongs to from the cassette's path.

pytest-recording writes `<test folder>/cassettes/<module>/[Class.]test[parameters].yaml`. pytest-vcr leaves out the
module's folder.
"""

import os
import re
from dataclasses import dataclass
from pathlib import Path

FOLDER = "cassettes"

_NAME = re.compile(r"(?:(\w+)\.)?(test\w*)(\[.*\])?(\.yaml\.gz|\.yaml|\.json|\.toml)", re.DOTALL)
_FORBIDDEN = re.compile(r"""[<>?%*:|"'/\\]""")


@dataclass(frozen=True)
class Cassette:
    test_folder: Path
    module: str | None
    names: tuple[str, ...]  # the innermost class, if any, and the function
    parameters: str
    suffix: str

    @property
    def stem(self) -> str:
        return ".".join(self.names) + self.parameters

    @property
    def serves_subfolders(self) -> bool:
        """Whether tests in subfolders use this cassette too, as they do with LangChain's test kit."""
        return self.module is None and self.suffix == ".yaml.gz"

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
    if folder.parent.name == FOLDER and folder.name.isidentifier():
        return Cassette(folder.parent.parent, folder.name, names, name[3] or "", name[4])
    return None


def safe(name: str) -> str:
    return _FORBIDDEN.sub("-", name)
