"""The protocols that containers fit, and the values that containers return.

Every recorder has a `Container`. The few that need one also have a `FileNaming` or a `MessageForm`. Commands call these
methods, and never ask which container they have. Only `Container.read` must be written: every other method defaults to
the answer of a recorder with no rules of its own.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, Protocol

from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import Syntax
from reccli.model import Failure, Json, Location, Problem, Request, Summary
from reccli.model.origin import Origin
from reccli.wire import json_text
from reccli.wire.frames import Frames
from reccli.wire.nodes import Node
from reccli.wire.patches import Edit, Patch, Put, distinct_keys, lookup
from reccli.wire.splices import Splice

if TYPE_CHECKING:
    from pathlib import PurePath

    from reccli.containers.common.pytest_names import Cassette


ATTACHED = "\0attached"  # in a patch of a file's tree, the key for new content of the files that hold its bodies


class LookupKey(NamedTuple):
    """A digest of a request, which the recorder stores in the file and finds the exchange by."""

    recorder: str
    digest: Node
    order: Node  # how many earlier exchanges have the same digest
    compute: Callable[[], list[str]]  # returns the digest under each usual setting of the recorder, in a fixed order


class StoredExchange(NamedTuple):
    """One exchange, before any dialect has read it."""

    document: Json  # what JSONPath addresses
    write: Callable[[Patch], Iterable[Edit]]  # turns a patch of the document into edits of the file's tree
    response: Frames
    locate: Callable[[int], Location]  # where an event of the response is in the document
    request: Json = None
    request_at: Location = ("request", "body")
    request_data: bytes = b""  # the bytes of the request's body, if the file has those
    method: str | None = None
    url: str | None = None
    status: int | None = None
    test_id: str | None = None
    error: Failure | None = None
    summary: Summary | None = None
    problems: Sequence[Problem] = ()
    comparable: Callable[[Json], Json] | None = None  # drops from a document what writing it may change on its own
    entries: Sequence[Node] = ()  # the items of the file's tree that the exchange takes up, if it can be taken out
    lookup_key: LookupKey | None = None
    origin: Origin | None = None
    of_whole_file: Sequence[Location] = ()  # parts of the document that go to the next exchange if this one is removed

    def list_keys(self) -> set[str]:
        """Return the keys in the document, and in events that it holds only as text."""
        if lookup(self.document, "response", "body") is self.response.value:
            return distinct_keys(self.document)
        events = enumerate(self.response.events)
        as_text = [event for number, event in events if type(lookup(self.document, *self.locate(number))) is str]
        return distinct_keys([self.document, as_text])


class StoredFile(NamedTuple):
    container: "Container"
    exchanges: Sequence[StoredExchange]
    store: Callable[[Patch], bytes]
    credentials: Sequence[str] = ()  # stored outside the documents, such as a HAR file's cookie lists
    read_only: str | None = None  # what the file is, if that cannot be written back

    def warned(self, problem: Problem) -> "StoredFile":
        exchanges = [exchange._replace(problems=[problem, *exchange.problems]) for exchange in self.exchanges]
        return self._replace(exchanges=exchanges)


class Ownership(NamedTuple):
    """Says which test a file belongs to, by a test id or a cassette's name, or else why no one test owns it."""

    test_id: str | None = None
    root: str | None = None  # where that id starts, if the file's folder shows it
    cassette: "Cassette | None" = None
    shared: str | None = None


class NameState(Enum):
    RIGHT = auto()
    OUTDATED = auto()  # the request's key under an older scheme
    UNCONFIRMED = auto()  # the key covers something that the file does not store
    UNEXPLAINED = auto()  # a key, but no scheme gives it
    NOT_A_KEY = auto()


class Renewal(Enum):
    """Says which values a recorder's own normalisation renews."""

    ALL = auto()
    OWN_IDS = auto()  # only the ids that the recorder derived from the file's name
    UNSTABLE = auto()  # all but those ids, which are stable under any name


class Naming(NamedTuple):
    """Says whether a file's name is the one that its request calls for, and what that name is."""

    state: NameState
    right_name: str
    explanation: str = ""


class Relocation(NamedTuple):
    """The changes that renaming a test makes to a file that stores the test's id."""

    folder: str
    edits: Sequence[Edit]
    shift_ids: Callable[[str], list[Splice]]  # finds in a text the ids that are derived from the test's


class TurnGroup(NamedTuple):
    """The files that hold one test's turns, where a recorder gives each turn a file of its own."""

    folder: str
    suffix: str  # of their names
    test_id: str | None


class Abbreviation(NamedTuple):
    """Says how to find the file that the first few digits of a key stand for."""

    name_prefixes: tuple[str, ...]
    suffix: str
    content: bytes | None  # to look for inside the files with that suffix, if no name has a prefix


class FileNaming(Protocol):
    """The rules of a recorder that gives each request a file, and names the file by a key of that request."""

    def naming(self, path: str, document: Json) -> Naming | None:
        """Hold a file's name against its request. Return None if the recorder does not name files by request."""
        return None

    def name_after(self, path: str, before: Json, after: Json) -> str | None:
        """Return the name that a file needs after an edit, under the scheme that named it, or None if unknown."""
        return None

    def key_in_name(self, name: str) -> str | None:
        """Return the key of a request that a file's name holds, if the recorder could have given that name."""
        return None

    def parse_abbreviation(self, text: str) -> Abbreviation | None:
        """Return how to find a file, if the text could be the start of one of the recorder's keys."""
        return None

    def is_own_path(self, path: str) -> bool:
        """Tell whether a path alone shows that a file is the recorder's, whatever is in it."""
        return False

    def why_unreachable(self, path: str, stored: StoredFile, shared_folders: Sequence[str]) -> str | None:
        """Return the reason why the recorder would not look for the file where it is, or None if it would."""
        return None

    def turn_group(self, path: str, stored: StoredFile) -> TurnGroup | None:
        """Return where the other turns of a file's test are, or None if the file holds all of them."""
        return None

    def model_in_test_id(self, test_id: str, requested: str) -> str | None:
        """Return the requested model's name as a test id spells it, which may be with its provider."""
        return None

    def relocation(self, path: str, document: Json, old_test: str, new_test: str) -> Relocation | None:
        """Return what renaming its test changes in a file, or None if the file does not store the test's id."""
        return None

    def normalize(self, name: str, document: Json, renewal: Renewal) -> Iterable[Edit] | None:
        """Return the edits with which the recorder makes a file of this name stable, or None if it makes none."""
        return None

    def mask_request(self, url: str | None, body: Json) -> Json:
        """Return a request's body without the values that the recorder itself sets aside when it looks for it."""
        return body


class MessageForm(Protocol):
    """The rules of a recorder that stores an SDK's arguments and results in place of HTTP messages."""

    def as_sent(self, request: Request) -> Request:
        """Return the request that went over the wire, where the recorder stores something else."""
        return request

    def as_received(self, stored: StoredExchange) -> StoredExchange | None:
        """Return an exchange with the status and the body that came over the wire, or None if those are unknown."""
        return stored

    def is_label(self, location: Location) -> bool:
        """Tell whether a place in the document holds a label that the recorder added, rather than text."""
        return False

    def without_labels(self, request: Json) -> Json:
        """Return a stored request without the labels that the recorder put inside it."""
        return request

    def error_edits(self, document: Json, status: int, body: Json, headers: Mapping[str, str]) -> Iterable[Edit]:
        """Return the edits that put an API's error in place of an exchange's response."""
        yield ("response", "status"), Put(status)
        yield ("response", "body"), Put(body, json_text.readable(body).encode())
        stored_names = {name.lower(): name for name in document["response"].get("headers") or ()}
        if "content-type" in stored_names:
            yield ("response", "headers", stored_names["content-type"]), Put("application/json")
        for name, value in headers.items():
            yield ("response", "headers", stored_names.get(name.lower(), name)), Put(value)

    def stream_error_edits(self, document: Json, events: Sequence[Json], sse_lines: Sequence[str]) -> Iterable[Edit]:
        """Return the edits that append an error's events to a stream that is stored as a list, and not as bytes."""
        for index, event in enumerate(events, len(document["response"]["body"])):
            yield ("response", "body", index), Put(event)

    def event_type_edits(self, document: Json, event: Location, old: str, new: str) -> Iterable[Edit]:
        """Return the edits of the recorder's own labels, for an event that gets another type."""
        return ()

    def request_edits(self, document: Json, method: str | None, url: str | None, body: Json) -> Iterable[Edit]:
        """Return the edits, other than that of the body, that store a changed request. None stands for no change."""
        if method:
            yield ("request", "method"), Put(method)
        if url:
            yield ("request", "url"), Put(url)

    def placeholder(self, secret: str, location: Location, usual: str) -> str | None:
        """Return what may stand in for a secret without changing what replay matches, or None if it must stay."""
        return usual


class _AnyName(FileNaming):
    """A file's name says nothing about its requests."""


class _HttpMessages(MessageForm):
    """What is stored is what went over the wire."""


class Container(Protocol):
    """One recorder's file format."""

    name: str
    syntaxes: Sequence[Syntax] = ()  # those other than JSON in which its tree may be saved
    entries_at: Location | None = None  # where its tree has the list of exchanges, which a log may keep one to a line
    # Patterns that show a file to be the recorder's even if it is damaged. Some should match early in a file.
    json_marks: Sequence[bytes] = ()
    text_marks: Sequence[bytes] = ()
    replay_matches: frozenset[str] = frozenset()  # what the recorder compares on replay, of url, headers and body
    is_bare: bool = False  # nothing but its bodies shows that a file is a recording
    keeps_order: bool = True  # a file's exchanges stand in the order in which they were made
    plays_each_once: bool = False  # a request that is sent again gets the next exchange that matches it
    file_naming: FileNaming = _AnyName()
    message_form: MessageForm = _HttpMessages()

    @abstractmethod
    def read(self, source: Source) -> StoredFile | None:
        """Return the exchanges in a file, or None if the file is another recorder's."""

    def own_fields(self, document: Json) -> dict[str, Json]:
        """Return the fields that the recorder adds to an exchange, where they can change what a test gets."""
        return {}

    def recordings_for_bodies(self, folder: "PurePath") -> "PurePath | None":
        """If this folder holds the recorder's bodies, return the file or folder of the recordings that name them."""
        return None

    def owner(self, path: str, stored: StoredFile) -> Ownership:
        return Ownership(shared=f"there is no rule for which test a {self.name} file belongs to")

    def likely_owner(self, path: str, head: bytes) -> Ownership | None:
        """Return the only test that could own a file, if its path and its first bytes settle that."""
        return None

    def advise_on_masking(self) -> str:
        """Say what makes the recorder find a request in spite of a value that is new on every run."""
        return "leave the value out where the recorder matches requests, or give it a fixed value in the test"
