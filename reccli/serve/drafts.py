"""The cassettes that `--rerecord` makes afresh. They replace the old ones only when the run has ended well."""

from collections.abc import Collection, Iterator

from reccli.containers import new_cassettes
from reccli.errors import ReccliError
from reccli.project.growing_file import Stamp, read_stamp
from reccli.recording import reading
from reccli.recording.reading import Recording
from reccli.serve import entries
from reccli.serve.calls import StoredItem
from reccli.serve.catalog import Catalog
from reccli.serve.entries import ServedFile
from reccli.serve.library import Library


class Drafts:
    def __init__(self, library: Library) -> None:
        self.catalog = Catalog()
        self._library = library
        self._items: dict[str, list[bytes]] = {}
        self._old_stamps: dict[str, Stamp] = {}

    def load(self, path: str) -> Recording:
        return reading.read(path, new_cassettes.join(self._items[path]))

    def store(self, path: str, exchange: Recording) -> ServedFile:
        self._old_stamps.setdefault(path, read_stamp(path))
        items = self._items.setdefault(path, [])
        served = entries.read_served_file(self._library.masks_for, exchange, len(items))
        items += new_cassettes.split(exchange.data)
        self.catalog.add(self._library.list_names(path), served)
        return served

    def replace(self, path: str, old: StoredItem, exchange: Recording) -> ServedFile:
        (self._items[path][old.position],) = new_cassettes.split(exchange.data)
        whole = entries.read_served_file(self._library.masks_for, self.load(path))
        self.catalog.remove(path)
        self.catalog.add(self._library.list_names(path), whole)
        return entries.read_served_file(self._library.masks_for, exchange, old.position)

    def save(self, incomplete: Collection[str], *, has_passed: bool) -> Iterator[str]:
        """Replace the old cassettes. Yield a warning for each that stays."""
        assert self._library.folder
        for path, items in self._items.items():
            stamp = self._old_stamps[path]
            if stamp and path in incomplete:
                yield f"{path} stays as it was, since not all of its requests were recorded"
            elif stamp and not has_passed:
                yield f"{path} stays as it was, since the command failed"
            else:
                try:
                    self._library.folder.replace(path, new_cassettes.join(items), stamp)
                except ReccliError as error:
                    yield f"{path} was not written: {error.cause}"
