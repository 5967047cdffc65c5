"""`redact`: removes credentials and private values."""

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from reccli.errors import ReccliError, Refused, Unread
from reccli.model import Json, Location
from reccli.model.changes import FileChange
from reccli.ops import jsonpath
from reccli.ops.edit import everywhere, planning
from reccli.ops.edit.split_text import dropped_note
from reccli.ops.secrets.search import Kind, Policy, Search, Span, fields
from reccli.ops.secrets.shapes import PLACEHOLDER
from reccli.recording import writing
from reccli.recording.reading import Recording
from reccli.wire.patches import Edit, Patch, Put
from reccli.wire.splices import Splice, splice

_PLACES_NAMED = 4
_OUTSIDE = "text outside the exchanges"
_REQUEST_PARTS = {"url": "URL", "headers": "headers", "body": "body"}


@dataclass
class SecretPlaces:
    """The places in a file that hold secrets of one kind."""

    places: dict[str, None] = field(default_factory=dict)
    marks: set[str] = field(default_factory=set)  # tell one value from another, but are too short to give one away

    def add(self, place: str, value: str) -> None:
        self.places[place] = None
        self.marks.add(hashlib.sha256(value.encode("utf-8", "replace")).hexdigest()[:6])

    def describe(self) -> str:
        named = ", ".join(place.removeprefix("$.") for place in list(self.places)[:_PLACES_NAMED])
        if len(self.places) > _PLACES_NAMED:
            return f"{named} and {len(self.places) - _PLACES_NAMED} more places"
        return named


@dataclass(frozen=True)
class RedactPlan:
    changes: list[FileChange]
    stuck: Refused | None = None  # some secret is where it cannot be reached


class Redaction:
    """The secrets found in one recording, and the patches that remove them."""

    def __init__(self, policy: Policy, recording: Recording) -> None:
        self.recording = recording
        self.search = Search(policy, recording.documents, recording.stored.credentials)
        self.found: dict[Kind, SecretPlaces] = {}
        self.replacement = everywhere.plan_replacement(recording, self._in_reply, self._in_strings)
        if not self.found:
            for text, span in self.beyond_the_documents(recording):
                self.found.setdefault(span.kind, SecretPlaces()).add(_OUTSIDE, text[span.start : span.end])

    def beyond_the_documents(self, recording: Recording) -> Iterator[tuple[str, Span]]:
        """Yield the secrets outside a recording's documents: in comments, in keys, and in the recorder's own fields.

        Call it once the documents are clean. Field names are not trusted here, since raw text does not show what holds
        a field.
        """
        bodies = [stored.response.data for stored in recording.stored.exchanges if stored.response.packing]
        for data in (recording.decoded.data, *recording.attached.values(), *bodies):
            text = data.decode("latin-1")
            for span in self.search.find_certain(text):
                yield text, span

    def _in_reply(self, text: str) -> list[Splice]:
        return self._splices(text, self.search.find(text), ())

    def _in_strings(self, document: Json) -> Iterator[Edit]:
        if not self.search.has_leads and not self.found:
            return
        for location, name, parent, text in fields(document):
            spans = self.search.find(text, name, parent, in_request=location[0] == "request")
            if spans and (splices := self._splices(text, spans, location)):
                yield location, Put(splice(text, splices))

    def _splices(self, text: str, spans: list[Span], location: Location) -> list[Splice]:
        splices = []
        for span in spans:
            value = text[span.start : span.end]
            if placeholder := self.recording.container.placeholder(value, location, PLACEHOLDER):
                self.found.setdefault(span.kind, SecretPlaces()).add(self._place(location), value)
                splices.append((span.start, span.end, placeholder))
        return splices

    def _place(self, location: Location) -> str:
        if not location:
            return "the reply"
        place = re.sub(r"\[\d+\]", "[*]", jsonpath.expression_for(location))
        return splice(place, [(span.start, span.end, PLACEHOLDER) for span in self.search.find(place)])  # a key, too


def redact(policy_for: Callable[[str], Policy], recording: Recording) -> RedactPlan:
    policy = policy_for(recording.file)
    redaction = Redaction(policy, recording)
    patches = redaction.replacement.patches
    rewritten = writing.rewrite(recording, patches)
    if redaction.found:
        recording.check_writable()
    rewritten = _masked(redaction.search, rewritten)

    everything = SecretPlaces()
    for found in redaction.found.values():
        everything.places |= found.places
    notes = [f"redacted {everything.describe() or _OUTSIDE}"]
    notes += dropped_note(redaction.replacement.dropped_tokens)
    if parts := _matched_parts(recording, patches):
        notes.append(
            f"replay matches on the request's {' and '.join(parts)}, so have the recorder ignore or filter that"
        )
    stuck = None
    if redaction.found and any(redaction.beyond_the_documents(rewritten)):
        cause = "a credential remains where it cannot be rewritten, such as in a key or a packed comment"
        stuck = Refused(cause, "Remove it by hand, or record again.", file=recording.file)
    return RedactPlan(planning.plan_edit(recording, rewritten, notes, keep_keys=True), stuck)


def _matched_parts(recording: Recording, patches: dict[int, Patch]) -> list[str]:
    changed: set[str] = set()
    for patch in patches.values():
        if isinstance(patch, dict) and isinstance(request := patch.get("request"), dict):
            changed.update(request)
    return [word for part, word in _REQUEST_PARTS.items() if part in changed & recording.container.replay_matches]


def _masked(search: Search, recording: Recording) -> Recording:
    """Return the recording with the secrets outside its documents masked, as in comments or a HAR file's cookie lists.

    A mask is as long as what it hides, so every length stays right. If a mask would change a document, none is used.
    """
    data = recording.decoded.data
    for with_patterns in (True, False):
        spans = search.find_certain(data.decode("latin-1"), with_patterns=with_patterns)
        if not spans or recording.stored.read_only:
            break
        try:
            candidate = writing.reread(recording, splice(data, [(a, b, b"X" * (b - a)) for a, b, _ in spans]))
        except Refused:
            continue
        if writing.holds(candidate, recording.documents):
            return candidate
    return recording


def in_unread(policy: Policy, file: Unread) -> dict[Kind, SecretPlaces]:
    """Search the text of a file that cannot be read as a recording for secrets."""
    found: dict[Kind, SecretPlaces] = {}
    line, position = 1, 0
    for span in Search(policy).find(file.text):
        line, position = line + file.text.count("\n", position, span.start), span.start
        found.setdefault(span.kind, SecretPlaces()).add(f"line {line}", file.text[span.start : span.end])
    return found


def refusal_for(policy: Policy, file: Unread) -> ReccliError | None:
    found = in_unread(policy, file)
    if not found:
        return None
    cause = f"a credential is on {next(iter(found.values())).describe()}, in a format that reccli cannot rewrite"
    return Refused(cause, "Remove it by hand.", file=file.file)
