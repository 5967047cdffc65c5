"""Finds the recorded exchanges that hold a request, within one file, one test or all that is served."""

from collections.abc import Collection, Iterable
from typing import TypeAlias

from reccli.meaning.masks import Masks
from reccli.model import Request
from reccli.model.node_ids import NodeId
from reccli.requests import addresses
from reccli.requests.addresses import Address
from reccli.requests.parsed_request import RequestReader
from reccli.serve import entries
from reccli.serve.entries import Entry, ServedFile

Scope: TypeAlias = Collection[str]  # the paths of the files that may answer


class Catalog:
    def __init__(self) -> None:
        self.files: dict[str, ServedFile] = {}
        self.entries: list[Entry] = []
        self._by_name: dict[str, set[str]] = {}  # by a file's name or a test's id
        self._by_function: dict[tuple[str, ...], list[ServedFile]] = {}  # cassettes that are named after a test
        self._by_spelling: dict[tuple[str, str], list[Entry]] = {}
        self._by_key: dict[bytes, list[Entry]] = {}
        self._readers: dict[tuple[str, Masks], RequestReader] = {}

    def add(self, names: Iterable[str], file: ServedFile) -> None:
        """Add a file, or more exchanges of a file that is there."""
        self.files[file.path] = file
        for each in filter(None, (*names, file.test_id)):
            self._by_name[each] = {*self._by_name.get(each, ()), file.path}
        if cassette := file.ownership.cassette:
            self._by_function.setdefault(cassette.names[-1:], []).append(file)
        self._readers = self._readers | {_label(file.reader): file.reader}  # a new one, as a thread may be reading
        for entry in file.entries:
            self.entries.append(entry)
            self._by_spelling.setdefault((entry.method, entry.spelling), []).append(entry)
            self._by_key.setdefault(entry.masked.key, []).append(entry)

    def find_scope(self, name: str | None) -> Scope:
        """Return the files of a name or of a test, or all files if there is no name."""
        if name is None:
            return self.files
        test = NodeId.parse(name)
        scope = set(self._by_name.get(name, ()))
        for file in self._by_function.get(test.names[-1:], ()):
            if file.ownership.cassette and file.ownership.cassette.is_named_after(test):
                scope.add(file.path)
        return scope

    def find_exact(self, request: Request, scope: Scope) -> list[Entry]:
        """Return the entries whose body is the request's, apart from spacing and the order of keys."""
        equal = self._by_spelling.get((request.method or "", entries.spell(request)), ())
        address, has_body = addresses.read_address(request.url or ""), request.body is not None
        found = [each for each in equal if each.file in scope and each.address.agrees_with(address, has_body=has_body)]
        return _prefer_the_same_path(found, address)

    def find_by_meaning(self, request: Request, scope: Scope) -> list[Entry]:
        """Return the entries that mean the same as a request. Those that need no mask for that are preferred."""
        found: list[Entry] = []
        for label, reader in self._readers.items():
            masked = reader.read(request)
            for entry in self._by_key.get(masked.digest(), ()):
                is_eligible = entry.file in scope and _label(self.files[entry.file].reader) == label
                if is_eligible and entry.masked.address.agrees_with(masked.address, has_body=request.body is not None):
                    found.append(entry)
        address = addresses.read_address(request.url or "")
        return _prefer_the_same_path(_prefer_unmasked(found, request), address)


def _label(reader: RequestReader) -> tuple[str, Masks]:
    """Return what two readers share if they read alike. Each worker process makes readers of its own."""
    return reader.container.name if reader.container else "", reader.masks


def _prefer_unmasked(found: list[Entry], request: Request) -> list[Entry]:
    if len(found) < 2:
        return found
    plain = RequestReader()
    unmasked = plain.read(request)
    return [entry for entry in found if plain.read(entry.read_request()).is_same(unmasked)] or found


def _prefer_the_same_path(found: list[Entry], address: Address) -> list[Entry]:
    """Within one test, the exact path tells its providers apart. Between tests it must not hide a disagreement."""
    owners = {entry.owner for entry in found if entry.address.path == address.path}
    return [entry for entry in found if entry.address.path == address.path or entry.owner not in owners]
