"""The project around the recordings: its root, and what its other files say about them."""

import ast
import os
import re
from functools import cached_property
from pathlib import Path

from reccli.containers import pytest_names
from reccli.containers.pytest_names import Cassette
from reccli.evidence import source
from reccli.files import find
from reccli.files.settings import Settings
from reccli.model.node_ids import NodeId

_CODE = (".py", ".ts", ".tsx", ".js", ".mjs")
_OVERRIDES = re.compile(
    r"vcr_cassette_dir|cassette_library_dir|default_cassette_name|vcr_cassette_name|func_path_generator|path_transformer"
    r"|register_persister|_get_cassette_name"
)
_NAMING_CALLS = ("use_cassette", "default_cassette", "mark.vcr")
_CUSTOM_COLLECTION = re.compile(r"pytest_pycollect_make|pytest_collect_file|\._nodeid\b")


def find_root(start: Path, configured: Settings) -> Path:
    """The top of the git repository; else the folder of the settings, or of the nearest pytest configuration."""
    folders = [start, *start.parents]
    marks = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")
    top = next((folder for folder in folders if (folder / ".git").exists()), None)
    return top or configured.folder or next((f for f in folders if any((f / mark).exists() for mark in marks)), start)


class Project:
    """Its code is read only once some recording is about to be called unused."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._mentions: dict[str, Path | None] = {}

    @cached_property
    def files(self) -> list[Path]:
        return [Path(path) for path in find.walk(str(self.root)) if isinstance(path, str) and path.endswith(_CODE)]

    @cached_property
    def _texts(self) -> dict[Path, str]:
        return {file: file.read_text("utf-8", "replace") for file in self.files if os.access(file, os.R_OK)}

    @cached_property
    def _computing(self) -> list[Path]:
        """The files that choose cassettes' folders or names by rules of their own."""
        candidates = (
            file for file, text in self._texts.items() if file.suffix == ".py" and ("cassette" in text or "vcr" in text)
        )
        return [file for file in candidates if _OVERRIDES.search(self._texts[file]) or _computes_a_name(file)]

    def namesake(self, relative: str, module: Path) -> Path | None:
        """Another file that has this path from some other root."""
        parts = tuple(relative.split("/"))
        return next((file for file in self.files if file.parts[-len(parts) :] == parts and file != module), None)

    def quoting_test(self, test: NodeId) -> Path | None:
        """Tests in other languages borrow a pytest id to find its recordings."""
        quoted = f"{test.file}::{'::'.join(test.names)}"
        if quoted not in self._mentions:
            pattern = re.compile(re.escape(quoted) + r"(?!\w)")
            found = (file for file, text in self._texts.items() if quoted in text and pattern.search(text))
            self._mentions[quoted] = next(
                (file for file in found if file.suffix != ".py" or _has_string(file, pattern)), None
            )
        return self._mentions[quoted]

    def naming(self, cassette: Cassette) -> Path | None:
        """A file that names the cassette in a string."""
        name = ".".join(cassette.names)
        pattern = re.compile(rf"(?:^|[/\\]){re.escape(name)}(?:$|\[|\.(?:yaml|json))")
        if name not in self._mentions:
            found = (file for file, text in self._texts.items() if file.suffix == ".py" and name in text)
            self._mentions[name] = next((file for file in found if _has_string(file, pattern)), None)
        return self._mentions[name]

    def overriding(self, cassette: Cassette) -> Path | None:
        """A file whose own rules may send some other test to this cassette."""
        return next((file for file in self._computing if self._may_reach(file, cassette)), None)

    def _may_reach(self, file: Path, cassette: Cassette) -> bool:
        text, is_above = self._texts[file], cassette.test_folder.is_relative_to(file.parent)
        if not source.is_test_module(file):  # a conftest.py or a helper, whose rule many tests may follow
            return is_above or pytest_names.FOLDER in text
        if source.defines(file, cassette.names):
            return True
        if cassette.module is None:
            return file.is_relative_to(cassette.test_folder)
        return file == cassette.test_folder / f"{cassette.module}.py" or cassette.module in text

    def custom_collector(self, module: Path) -> Path | None:
        """A conftest.py that may make up tests, or ids, of its own."""
        conftests = (folder / "conftest.py" for folder in module.parents)
        return next((file for file in conftests if _CUSTOM_COLLECTION.search(self._texts.get(file, ""))), None)


def _has_string(file: Path, pattern: re.Pattern[str]) -> bool:
    tree = source.tree(file)
    if tree is None:
        return True  # the name is somewhere in a file that cannot be parsed
    return any(
        isinstance(node, ast.Constant) and isinstance(node.value, str) and pattern.search(node.value)
        for node in ast.walk(tree)
    )


def _computes_a_name(file: Path) -> bool:
    tree = source.tree(file)
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(_NAMING_CALLS):
            named = [*node.args, *(keyword.value for keyword in node.keywords if keyword.arg == "path")]
            if not all(isinstance(argument, ast.Constant) for argument in named):
                return True
            if not named and ast.unparse(node.func).endswith("use_cassette"):
                return True
    return False
