"""Finds the files that belong to a test by their paths alone, and their new paths when the test is renamed."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from reccli.containers.common import pytest_names
from reccli.containers.common.pytest_names import FOLDER
from reccli.evidence.source import left_behind, presence, quotes, scopes
from reccli.evidence.source.quotes import Quote
from reccli.model.changes import Rename, fingerprint
from reccli.model.node_ids import Move, NodeId
from reccli.project.source_tree import Project

_SHORTENED = re.compile(r"\.\.\.[0-9a-f]{32}\.")  # pytest-recording cuts a long name, and adds the whole one's MD5


@dataclass
class OwnedFiles:
    renames: list[Rename] = field(default_factory=list)
    obstacles: dict[str, str] = field(default_factory=dict)  # by path: why it cannot be carried along
    quotes: set[Quote] = field(default_factory=set)  # how other files would name those that move


def find_owned_files(move: Move, project: Project, paths: Iterable[str], *, copying: bool = False) -> OwnedFiles:
    """Plan the renames by the recorders' naming rules, and then look for files that those rules have missed.

    When `copying`, the old files will stay, so it does not matter who else reads them.
    """
    finder = _MovePlanner(move, project, copying=copying)
    files = dict.fromkeys([*map(Path, map(os.path.abspath, paths)), *project.files])
    for file in files:
        if left_behind.is_among_cassettes(file):
            finder.consider(file)
    unsettled = [file for file in files if file not in finder.settled]
    for file in left_behind.find(move, project, unsettled):
        finder.refuse(file, "it is named after the test, but in a way or a folder that the project chose")
    return finder.found


class _MovePlanner:
    def __init__(self, move: Move, project: Project, *, copying: bool) -> None:
        self.project = project
        self.copying = copying
        self.old, self.new = NodeId.parse(move.old), NodeId.parse(move.new)
        self.old_file, self.new_file = PurePosixPath(self.old.file), PurePosixPath(self.new.file)
        self.inner_classes = left_behind.find_inner_classes(move, project)
        self.found = OwnedFiles()
        self.settled: set[Path] = set()  # the files that move, are refused, or are in their new place already

    def consider(self, file: Path) -> None:
        cut = len(file.parts) - file.parts[::-1].index(FOLDER) - 1
        test_folder, inside = Path(*file.parts[:cut]), file.parts[cut + 1 :]
        if self.old_file.suffix != ".py":
            self._in_a_moved_folder(file, test_folder)
            return
        root, cassette = self._root(test_folder), pytest_names.parse(str(file))
        if cassette and cassette.serves_subfolders:
            self._in_a_shared_folder(file, cassette)
        elif root and len(inside) > 1 and inside[0] == self.old_file.stem:
            self._in_the_modules_folder(file, inside[1:], root)
        elif root and (len(inside) == 1 or "[" in inside[0]):  # pytest-vcr makes a folder of a slash in a parameter
            self._without_a_module(file, "/".join(inside), root)

    def _root(self, test_folder: Path) -> Path | None:
        """Return the folder where test ids start, if `test_folder` is the old module's folder, and otherwise None."""
        steps = self.old_file.parent.parts
        cut = len(test_folder.parts) - len(steps)
        if test_folder.parts[cut:] != steps:
            return None
        root = Path(*test_folder.parts[:cut])
        if root == Path.cwd() or self.project.exists(root / self.old_file) or self.project.exists(root / self.new_file):
            return root
        return None

    def _in_a_moved_folder(self, file: Path, test_folder: Path) -> None:
        old_folder = Path(os.path.abspath(self.old_file))
        if test_folder.is_relative_to(old_folder):
            self._move(file, Path(os.path.abspath(self.new_file), file.relative_to(old_folder)))

    def _in_a_shared_folder(self, file: Path, cassette: pytest_names.Cassette) -> None:
        ours = [Path(os.path.abspath(module)) for module in (self.old_file, self.new_file)]
        if not ours[0].is_relative_to(cassette.test_folder):
            return
        name = self._new_name(file, file.name, is_escaped=True)
        if name is None:
            return
        if not ours[1].is_relative_to(cassette.test_folder):
            self.refuse(file, "the test would leave the folder that its cassettes serve")
            return
        if name == file.name:
            return
        for module in () if self.copying else self.project.modules_below(cassette.test_folder):
            if module not in ours and presence.defines(self.project, module, cassette.names):
                self.refuse(file, f"{module.name} has a test of the same name, which reads it too")
                return
        self._move(file, file.with_name(name))

    def _in_the_modules_folder(self, file: Path, inside: tuple[str, ...], root: Path) -> None:
        name = self._new_name(file, inside[0], is_escaped=True)
        if name is None:
            return
        target = root / self.new_file.parent / FOLDER / self.new_file.stem / Path(name, *inside[1:])
        if target != file and not self.copying and (namesake := self._find_namesake(file, root / self.old_file)):
            self.refuse(file, f"{namesake} reads it too")
        else:
            self._move(file, target)

    def _find_namesake(self, file: Path, module: Path) -> str | None:
        """Return a test that stays in the module and has the same cassette, whose name gives only the inner class."""
        cassette, tree = pytest_names.parse(str(file)), self.project.tree(module)
        if not (cassette and tree and self.old.names):
            return None
        for names in scopes.tests(tree):
            if names[-2:] == cassette.names and names[: len(self.old.names)] != self.old.names:
                return "::".join(names)
        return None

    def _without_a_module(self, file: Path, old_name: str, root: Path) -> None:
        """Move a pytest-vcr cassette if it is the renamed test's.

        Its name leaves the module out, so only the source can tell.
        """
        test_folder = root / self.old_file.parent
        without_parameters = old_name.partition("[")[0].removesuffix(file.suffix)
        cassette = pytest_names.parse(str(test_folder / FOLDER / f"{without_parameters}.yaml"))
        name = self._new_name(file, old_name, is_escaped=False)
        if name is None or not (cassette or self.old.names):
            return
        names = cassette.names if cassette else self.old.names[-2:]
        ours = {root / self.old_file, root / self.new_file}
        beside = self.project.modules_in(test_folder)
        defining = [module for module in beside if presence.defines(self.project, module, names)]
        if not self.old.names and not any(presence.defines(self.project, module, names) for module in ours):
            return
        target = root / self.new_file.parent / FOLDER / name
        if target != file and not self.copying and (others := [module for module in defining if module not in ours]):
            self.refuse(file, f"{others[0].name} has a test of the same name, which reads it too")
        else:
            self._move(file, target)

    def _old_stem_ends(self, name: str) -> int:
        """Return how much of a file's name stands for the old test, or 0 if the file is another test's."""
        stems = [".".join(self.old.names[-2:]), self.old.names[-1] + "."]  # a test, or any in a class
        if self.old.parameters:
            stems = [stems[0] + self.old.parameters, stems[0] + pytest_names.safe(self.old.parameters)]
        for stem in stems:
            is_class = stem.endswith(".")
            if name.startswith(stem) and is_class and name[len(stem) :].startswith("test"):
                return len(stem) - 1
            if name.startswith(stem) and not is_class and name[len(stem) : len(stem) + 1] in ("", "[", ".", "-"):
                return len(stem)
        return 0

    def _new_name(self, file: Path, name: str, *, is_escaped: bool) -> str | None:
        if not self.old.names or name.partition(".")[0] in self.inner_classes:
            return name
        end = self._old_stem_ends(name)
        if not end:
            return None
        stem = ".".join(self.new.names[-2:])
        if name[end:].startswith(".test"):
            stem = self.new.names[-1]
        stem += pytest_names.safe(self.new.parameters) if is_escaped else self.new.parameters
        if _SHORTENED.search(name) and stem != name[:end]:
            self.refuse(file, "its name was shortened with a checksum of the whole, which cannot be worked out again")
            return None
        if self.new.parameters and not self.old.parameters and name[end:].startswith("["):
            end = name.rindex("]") + 1
        return stem + name[end:]

    def _move(self, file: Path, target: Path) -> None:
        self.settled.add(file)
        if target == file:
            return
        if self.project.is_off_the_disk(file):
            self.refuse(file, "it is outside the sparse checkout")
            return
        for link, leads_to in self.project.links.items():
            if file.is_relative_to(leads_to) and not target.is_relative_to(leads_to) and not self.copying:
                self.refuse(link, "it is a link to a cassette that would move, or to its folder")
        data = self.project.read(file)
        if data is None:
            self.refuse(file, "it cannot be read")
            return
        self.found.renames.append(Rename(os.path.relpath(file), fingerprint(data), os.path.relpath(target)))
        self.found.quotes.update(quotes.quote_moved_cassette(file, target))

    def refuse(self, file: Path, why: str) -> None:
        self.settled.add(file)
        self.found.obstacles[os.path.relpath(file)] = why
