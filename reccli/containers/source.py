"""What a container is given, and what it gives back."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from reccli.errors import Damaged, Refused
from reccli.model import Failure, Json, Location, Problem, Summary
from reccli.wire import json_text
from reccli.wire.body import STARTS_AS_JSON
from reccli.wire.frames import Frames
from reccli.wire.json_patch import patch_bytes
from reccli.wire.packing import UnpackBudget
from reccli.wire.patches import Edit, Patch, children, lookup

# Only cassettes are parsed as YAML, since a project's other YAML files are many and slow to parse.
YAML_CASSETTE = re.compile(rb"(?:(?:[#%][^\n]*|---[^\n]*|\w+:[^\n]*|[ \t\r]*+)\n){0,40}?(?:http_)?interactions:")


class Node(NamedTuple):
    """A value in the file's tree, and where it is. A missing value is None."""

    value: Json
    location: Location = ()
    has_parent: bool = True

    def at(self, *keys: str | int) -> "Node":
        parent = lookup(self.value, *keys[:-1])
        return Node(lookup(parent, keys[-1]), (*self.location, *keys), isinstance(parent, dict))

    def has(self, *keys: str) -> bool:
        return isinstance(self.value, dict) and all(key in self.value for key in keys)

    def items(self) -> Iterator["Node"]:
        return (Node(child, (*self.location, key)) for key, child in children(self.value))

    def write(self, patch: Patch) -> Iterable[Edit]:
        if patch and not self.has_parent:
            raise Refused(f"the file has no place for {'.'.join(map(str, self.location))}")
        return [(self.location, patch)]


class Source:
    """A file's bytes, parsed at most once however many containers look at them."""

    def __init__(self, data: bytes, budget: UnpackBudget) -> None:
        self.data = data
        self.budget = budget
        self.broken_json: Damaged | None = None
        self.is_yaml = False

    @cached_property
    def root(self) -> Node:
        if STARTS_AS_JSON.match(self.data):
            try:
                return Node(json_text.parse(self.data))
            except Damaged as error:  # it may yet be JSON lines
                self.broken_json = error
        elif YAML_CASSETTE.match(self.data):
            from reccli.wire import yaml_text

            self.is_yaml = True
            try:
                return Node(yaml_text.parse(self.data.decode()))
            except UnicodeDecodeError as error:
                raise json_text.not_utf8(self.data, error) from None
        return Node(None)

    def store(self, patch: Patch) -> bytes:
        """The file with its tree patched."""
        if not self.is_yaml:
            return patch_bytes(self.data, patch)
        from reccli.wire import yaml_patch

        return yaml_patch.patch_text(self.data.decode(), self.root.value, patch).encode()


class StoredExchange(NamedTuple):
    """One exchange as stored, before any dialect has read it."""

    document: Json  # what JSONPath addresses
    write: Callable[[Patch], Iterable[Edit]]  # turns a patch of the document into edits of the file's tree
    response: Frames
    locate: Callable[[int], Location]  # where an event of the response is in the document
    request: Json = None
    request_at: Location = ("request", "body")
    method: str | None = None
    url: str | None = None
    status: int | None = None
    test_id: str | None = None
    error: Failure | None = None
    summary: Summary | None = None
    problems: Sequence[Problem] = ()
    comparable: Callable[[Json], Json] | None = None  # drops from a document what writing it may change on its own


class StoredFile(NamedTuple):
    """A whole file as stored."""

    container: str
    exchanges: Sequence[StoredExchange]
    store: Callable[[Patch], bytes]
    credentials: Sequence[str] = ()  # stored outside the documents, such as a HAR file's cookie lists
    read_only: str | None = None  # what the file is, if that cannot be written back
