"""Finds the recorded exchanges that hold a request, within one file, one test or all that is served."""

from collections.abc import Collection, Iterable, Iterator
from typing import TypeAlias

from reccli.meaning.masks import Masks
from reccli.model import Request
from reccli.model.node_ids import NodeId
from reccli.requests import addresses
from reccli.requests.addresses import Address
from reccli.requests.parsed_request import RequestReader
from reccli.requests.placeholders import Blanks
from reccli.serve import entries, file_names
from reccli.serve.entries import Entry, ServedFile

Scope: TypeAlias = Collection[str]  # the paths of the files that may answer


class Catalog:
    def __init__(self) -> None:
        self.files: dict[str, ServedFile] = {}
        self.version = 0  # it grows with each change
        self._by_name: dict[str, set[str]] = {}  # paths, by a file's name or a test's id
        self._by_function: dict[tuple[str, ...], set[str]] = {}  # those of cassettes that are named after a test
        self._by_spelling: dict[tuple[str, str], list[Entry]] = {}
        self._by_key: dict[bytes, list[Entry]] = {}
        self._blanks: dict[str, dict[Blanks, None]] = {}  # of each file that has any, in order
        self._readers: dict[tuple[str, Masks], RequestReader] = {}

    def add(self, names: Iterable[str], file: ServedFile) -> None:
        """Add a file, or more exchanges of a file that is there."""
        self.version += 1
        known = self.files[file.path].entries if file.path in self.files else []
        known += file.entries
        self.files[file.path] = file._replace(entries=known)
        for each in filter(None, (*names, file.test_id)):
            self._by_name.setdefault(each, set()).add(file.path)
        if cassette := file.ownership.cassette:
            self._by_function.setdefault(cassette.names[-1:], set()).add(file.path)
        self._readers.setdefault(_label(file.reader), file.reader)
        for entry in file.entries:
            self._by_spelling.setdefault((entry.method, entry.spelling), []).append(entry)
            self._by_key.setdefault(entry.masked.key, []).append(entry)
            if entry.blanks:
                self._blanks.setdefault(file.path, {})[entry.blanks] = None

    def remove(self, path: str) -> None:
        if not (file := self.files.pop(path, None)):
            return
        self.version += 1
        self._blanks.pop(path, None)
        for paths in (*self._by_name.values(), *self._by_function.values()):
            paths.discard(path)
        for entry in file.entries:
            self._by_spelling[entry.method, entry.spelling].remove(entry)
            self._by_key[entry.masked.key].remove(entry)

    def list_entries(self, scope: Scope) -> list[Entry]:
        return [entry for path in sorted(scope) for entry in self.files[path].entries]

    def find_scope(self, name: str | None) -> Scope:
        """Return the files of a name or of a test, or all files if there is no name."""
        if name is None:
            return self.files
        test = NodeId.parse(name)
        scope = {*self._by_name.get(name, ()), *self._by_name.get(file_names.make_substitute(name), ())}
        for path in self._by_function.get(test.names[-1:], ()):
            cassette = self.files[path].ownership.cassette
            if cassette and cassette.is_named_after(test):
                scope.add(path)
        return scope

    def find_exact(self, request: Request, scope: Scope, route: str | None) -> list[Entry]:
        """Return the entries whose body is the request's, apart from spacing and the order of keys."""
        equal = self._by_spelling.get((request.method or "", entries.spell(request)), ())
        address = addresses.read_address(request.url or "")
        found = [each for each in equal if each.file in scope and _agree(each.address, address, request)]
        return _narrow_to_provider(found, address, route)

    def find_by_meaning(self, request: Request, scope: Scope, route: str | None) -> list[Entry]:
        """Return the entries that mean the same as a request, once their masks are applied."""
        found: list[Entry] = []
        for label, reader in self._readers.items():
            masked = reader.read(request)
            equal = [each for each in self._by_key.get(masked.digest(), ()) if each.file in scope]
            files = {path for path in {each.file for each in equal} if _label(self.files[path].reader) == label}
            found += [e for e in equal if e.file in files and _agree(e.masked.address, masked.address, request)]
        return _narrow_to_provider(found, addresses.read_address(request.url or ""), route)

    def list_blanks(self, scope: Scope) -> Iterator[tuple[Blanks, Masks]]:
        """Yield each way in which some request of the scope holds placeholders, with its file's masks."""
        for path, of_the_file in self._blanks.items():
            if path in scope:
                yield from ((blanks, self.files[path].reader.masks) for blanks in of_the_file)


def _label(reader: RequestReader) -> tuple[str, Masks]:
    """Return what two readers share if they read alike. Each worker process makes readers of its own."""
    return reader.container.name if reader.container else "", reader.masks


def _agree(recorded: Address, live: Address, request: Request) -> bool:
    return recorded == live or recorded.agrees_with(live, has_body=request.body is not None)


def _narrow_to_provider(found: list[Entry], address: Address, route: str | None) -> list[Entry]:
    """Keep the entries of a route. Within one test, the exact path tells providers apart too.

    Between tests, the path must not hide a disagreement.
    """
    found = [entry for entry in found if entry.answers_under(route)]
    owners = {entry.owner for entry in found if entry.address.path == address.path}
    return [entry for entry in found if entry.address.path == address.path or entry.owner not in owners]
