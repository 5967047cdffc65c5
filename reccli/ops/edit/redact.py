"""`redact`: remove credentials and private values."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reccli.errors import Refused
from reccli.model import Json, Location
from reccli.model.changes import FileChange
from reccli.ops import jsonpath
from reccli.ops.edit import changes, replace
from reccli.ops.secrets import Secrets
from reccli.recording import writing
from reccli.recording.reading import Recording
from reccli.wire.patches import Edit, Patch, Put, strings
from reccli.wire.splices import Splice, splice

_PLACES_NAMED = 4


class Findings(NamedTuple):
    places: list[str]
    replacement: replace.Replacement
    secrets: Secrets


class Outcome(NamedTuple):
    changes: list[FileChange]
    stuck: Refused | None = None  # some secret is where it cannot be reached


def find(patterns: Sequence[re.Pattern[str]], recording: Recording) -> Findings:
    secrets = Secrets(recording.documents, recording.stored.credentials, patterns, recording.container)
    places: list[str] = []

    def noting(text: str, location: Location = ()) -> list[Splice]:
        if splices := secrets.find(text, location):
            place = "the reply"
            if location:
                place = re.sub(r"\[\d+\]", "[*]", jsonpath.expression_for(location))
            places.append(splice(place, secrets.find(place)))  # a key can be a secret too
        return splices

    def in_strings(document: Json) -> Iterator[Edit]:
        for location, text in strings(document):
            if location[-1] != "__type__" and (splices := noting(text, location)):
                yield location, Put(splice(text, splices))

    replacement = replace.everywhere(recording, noting, in_strings)
    if not replacement.patches and _strays(secrets, recording):
        places.append("text outside the exchanges")
    return Findings(list(dict.fromkeys(places)), replacement, secrets)


def describe(places: Sequence[str]) -> str:
    if len(places) > _PLACES_NAMED:
        more = f" and {len(places) - _PLACES_NAMED} more places"
    else:
        more = ""
    return ", ".join(place.removeprefix("$.") for place in places[:_PLACES_NAMED]) + more


def redact(patterns: Sequence[re.Pattern[str]], recording: Recording) -> Outcome:
    places, replacement, secrets = find(patterns, recording)
    rewritten = writing.rewrite(recording, replacement.patches)
    if places:
        recording.check_writable()
        rewritten = _strays(secrets, rewritten) or rewritten
    notes = [f"redacted {describe(places)}", *replace.dropped_note(replacement.dropped_tokens)]
    if _changes_query(recording, replacement.patches):
        notes.append("a request's URL changed, so have the recorder filter or ignore that part when it matches")
    return Outcome(changes.planned(recording, rewritten, notes), _stuck(secrets, rewritten))


def _changes_query(recording: Recording, patches: dict[int, Patch]) -> bool:
    requests = (patch.get("request") for patch in patches.values() if isinstance(patch, dict))
    return "url" in recording.container.matches and any(isinstance(part, dict) and "url" in part for part in requests)


def _strays(secrets: Secrets, recording: Recording) -> Recording | None:
    """Mask what is outside the documents: comments, unreadable events, a HAR file's second copies.

    A mask is as long as what it hides, so every length stays right. If one would change a document, none is used.
    """
    data = recording.decoded.data
    for finder in (secrets, secrets.without_patterns()):
        masks = [(start, end, b"X" * (end - start)) for start, end, _ in finder.find(data.decode("latin-1"))]
        if (masked := splice(data, masks)) == data:
            return None
        try:
            candidate = writing.reread(recording, masked)
        except Refused:
            continue
        if writing.holds(candidate, recording.documents):
            return candidate
    return None


def _stuck(secrets: Secrets, recording: Recording) -> Refused | None:
    certain = secrets.without_patterns()
    texts = [recording.decoded.data, *(capture.response.data for capture in recording.stored.exchanges)]
    if not any(certain.find(text.decode("latin-1")) for text in texts):
        return None
    cause = "a credential remains where it cannot be rewritten, such as in a key or an unreadable event"
    return Refused(cause, "Remove it by hand, or record again.", file=recording.file)
