"""The recordings that are served. It keeps their catalog in step with the disk, and adds what is recorded."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice

from reccli.containers import new_cassettes
from reccli.errors import ReccliError, Refused
from reccli.meaning import masks
from reccli.project import find, load
from reccli.project.find import Target
from reccli.project.growing_file import Stamp, read_stamp
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording
from reccli.serve import entries
from reccli.serve.calls import StoredItem
from reccli.serve.cassette_folder import CassetteFolder
from reccli.serve.catalog import Catalog
from reccli.serve.entries import ServedFile

_REST = 50  # times as long as a search of the folders took, so that searching costs a fiftieth of the time at most


class Library:
    """Its caller lets in one thread at a time."""

    def __init__(self, workspace: Workspace, folder: CassetteFolder | None) -> None:
        self.catalog = Catalog()
        self.folder = folder
        self.damaged: list[ReccliError] = []  # the files that could not be read at the start
        self.on_removal: Callable[[ServedFile], None] = lambda _: None
        self.on_damage: Callable[[ReccliError], None] = lambda _: None
        self._workspace = workspace
        self._paths = workspace.paths_or_defaults
        self.masks_for = partial(masks.masks_for_file, workspace.settings)
        self._read = partial(entries.read_served_file, self.masks_for)
        self._recent = load.RecentFiles()
        self._stamps: dict[str, Stamp] = {}  # each is taken before its file is read
        self._next_search = 0.0
        self._unreadable: dict[str, ReccliError] = {}  # by path

    def read_all(self, meanwhile: Callable[[], None]) -> None:
        """Read the recordings. A path that the user named must be readable, unless it is a new folder to record in.

        `meanwhile` is called once any workers have started.
        """
        if self.folder and not os.path.lexists(self.folder.path):
            meanwhile()
            return
        self._stamps = self._read_stamps()
        results = self._workspace.attempt_each(self._read)
        first = list(islice(results, 1))
        meanwhile()
        for result, is_named in chain(first, results):
            if isinstance(result, ReccliError) and (is_named or not os.path.lexists(result.file or "")):
                raise result
            if isinstance(result, ReccliError):
                self.damaged.append(result)
                self._unreadable[result.file or ""] = result
            elif result and not os.path.isfile(result.path):
                raise ReccliError("only a regular file can be served", "Save it to a file first.", file=result.path)
            elif result:
                self._add(result)

    def load(self, path: str) -> Recording:
        return self._recent.load(path)

    def has_changed(self, paths: Iterable[str]) -> bool:
        """Tell whether any of some served files, or a file that holds one of their bodies, is not as it was read."""
        for path in paths:
            for part in self.catalog.files[path].parts:
                if self.is_outdated(part):
                    return True
        return False

    def refresh_if_due(self) -> None:
        if time.monotonic() >= self._next_search:
            self.refresh()

    def refresh(self) -> bool:
        """Take in each file that was added, edited or deleted. Tell whether there was any."""
        start = time.monotonic()
        old, self._stamps = self._stamps, self._read_stamps()
        self._next_search = start + (time.monotonic() - start) * _REST
        if old == self._stamps:
            return False
        changed = {path for path in old.keys() | self._stamps.keys() if old.get(path) != self._stamps.get(path)}
        changed.update(file.path for file in self.catalog.files.values() if not changed.isdisjoint(file.parts))
        self._reread(changed)
        return True

    def is_outdated(self, path: str) -> bool:
        return read_stamp(path) != self._stamps.get(path)

    def check_readable(self, path: str, name: str) -> None:
        """Refuse to record while the file at `path`, or another of that name, cannot be read."""
        for file, error in self._unreadable.items():
            if file == path or name in self.list_names(file):
                raise Refused(f"mend or delete it first ({error.cause})", file=file)

    def store(self, path: str, exchange: Recording) -> ServedFile:
        """Append a cassette's one exchange to a file, and return it as it is served."""
        assert self.folder
        if self.is_outdated(path):
            self.refresh()
        position, stamp = self.folder.append(path, *new_cassettes.split(exchange.data))
        served = self._read(exchange, position)
        known = self.catalog.files.get(path)
        if position == (known.size if known else 0):
            self._stamps[path] = stamp
            self._add(served)
        else:  # another server has added to it just now
            self.refresh()
        return served

    def replace(self, path: str, old: StoredItem, exchange: Recording) -> ServedFile | None:
        """Put a cassette's one exchange in place of one that this server stored, or return None if that has changed."""
        assert self.folder
        (item,) = new_cassettes.split(exchange.data)
        if not self.folder.replace_item(path, old, item):
            return None
        self.refresh()
        return self._read(exchange, old.position)

    def _read_stamps(self) -> dict[str, Stamp]:
        files = [part for file in self.catalog.files.values() for part in file.parts[1:]]
        for path in self._paths:
            files += find.files_in(path) if os.path.isdir(path) else [path]
        if not all(map(os.path.isdir, self._paths)):  # a file may be named by the start of its hash
            files += self.catalog.files
        return {path: read_stamp(path) for path in files}

    def _reread(self, paths: set[str]) -> None:
        self._recent = load.RecentFiles()
        for path in paths:
            self._unreadable.pop(path, None)
        for path in paths & self.catalog.files.keys():
            self.on_removal(self.catalog.files[path])
            self.catalog.remove(path)
        if not any(map(self._stamps.get, paths)):
            return
        targets = [each for each in self._workspace.find_targets() if isinstance(each, Target) and each.path in paths]
        for result in load.each(targets, self._read, parallel=False):
            if isinstance(result, ReccliError):
                self._unreadable[result.file or ""] = result
                self.on_damage(result)
            elif result:
                self._add(result)

    def _add(self, file: ServedFile) -> None:
        for part in file.parts:
            if part not in self._stamps:
                self._stamps[part] = read_stamp(part)
        self.catalog.add(self.list_names(file.path), file)

    def list_names(self, path: str) -> Iterator[str]:
        """Yield a file's path from each served folder that holds it, without its extension."""
        file = os.path.abspath(path)
        for given in map(os.path.abspath, self._paths):
            is_folder = file.startswith(os.path.join(given, "")) or os.path.isdir(given)
            start = os.path.join(given if is_folder else os.path.dirname(given), "")
            if file.startswith(start):
                name = file.removeprefix(start).replace(os.sep, "/")
                yield os.path.splitext(name.removesuffix(".gz"))[0]
