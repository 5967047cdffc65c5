"""`redact`: removes credentials and private values, and then searches the result for what is left."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from reccli.errors import ReccliError, Refused, Unread
from reccli.model import Json, Location
from reccli.recording import texts, writing
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.rewrite import citations, everywhere, planning, rename_keys, token_ids
from reccli.rewrite.planning import CheckedPlan
from reccli.rewrite.split_text import dropped_note
from reccli.secrets import occurrences
from reccli.secrets.clues import Kind, Span
from reccli.secrets.occurrences import Occurrence
from reccli.secrets.search import Policy, Search
from reccli.secrets.shapes import PLACEHOLDER
from reccli.wire import json_text
from reccli.wire.patches import Edit, Put, identical, lookup
from reccli.wire.splices import Splice, splice

_REQUEST_PARTS = {"url": "URL", "headers": "headers", "body": "body"}
_MOST_MASKS_TRIED = 20


class Redactor:
    """Finds the secrets of one recording, and removes them."""

    def __init__(self, policy: Policy, recording: Recording) -> None:
        self._recording = recording
        self._search = occurrences.start_search(policy, recording)
        self.notes: list[str] = []  # on what went with the secrets

    def find(self, recording: Recording) -> list[Occurrence]:
        """Return all that is private in the recording, or in a rewritten form of it."""
        return occurrences.find_all(self._search, recording)

    def is_wanted(self, kind: Kind, value: str) -> bool:
        """Tell whether a value is to go. An account id stays in an address if replay may match on it."""
        if kind is not Kind.ADDRESS:
            return True
        return not self._search.policy.spares_addresses and value not in self._requests

    @cached_property
    def _requests(self) -> str:
        requests = [document.get("request") for document in self._recording.documents]
        return json_text.readable([[lookup(request, "url"), lookup(request, "body")] for request in requests])

    def rewrite(self) -> Recording:
        replacement = everywhere.plan_replacement(self._recording, self._in_joined_text, self._in_strings)
        with_ids = citations.follow(self._recording, writing.rewrite(self._recording, replacement.patches))
        rewritten = token_ids.drop_stale(self._recording, with_ids)
        self.notes = [*dropped_note(replacement.dropped_tokens), *token_ids.note(with_ids, rewritten)]
        return _mask_outside(self._search, rename_keys.rename(rewritten, self._find_new_keys(rewritten)))

    def _in_joined_text(self, text: str) -> list[Splice]:
        return self._splices(text, self._search.find(text, in_conversation=True), ())

    def _in_strings(self, document: Json, exchanges: Sequence[LocatedExchange]) -> Iterator[Edit]:
        searched = occurrences.as_document(exchanges)._replace(tree=document)
        for location, text, spans in self._search.find_in_document(searched):
            splices = self._splices(text, spans, location)
            if splices and texts.is_binary_body(document, location):
                splices = [(start, end, "X" * _count_bytes(text[start:end])) for start, end, _ in splices]
            if splices:
                yield location, Put(splice(text, splices))

    def _find_new_keys(self, recording: Recording) -> dict[int, dict[Location, str]]:
        new_keys: dict[int, dict[Location, str]] = {}
        for position, exchanges in recording.located_by_position.items():
            for key in dict(occurrences.find_in_keys(self._search, exchanges[0])):
                if splices := self._splices(key.text, self._search.find(key.text), key.location):
                    new_keys.setdefault(position, {})[key.location] = splice(key.text, splices)
        return new_keys

    def _splices(self, text: str, spans: Sequence[Span], location: Location) -> list[Splice]:
        splices = []
        for span in spans:
            value = text[span.start : span.end]
            usual = re.sub("[^-]", "0", value) if span.kind is Kind.ADDRESS else PLACEHOLDER  # it keeps its form
            placeholder = self._recording.container.message_form.placeholder(value, location, usual)
            if placeholder and self.is_wanted(span.kind, value):
                splices.append((span.start, span.end, placeholder))
        return splices


def _count_bytes(text: str) -> int:
    return len(text.encode("utf-8", "surrogateescape"))


def redact(policy_for: Callable[[str], Policy], recording: Recording, *, only_check: bool = False) -> CheckedPlan:
    redactor = Redactor(policy_for(recording.file), recording)

    def find_wanted(searched: Recording) -> list[Occurrence]:
        return [each for each in redactor.find(searched) if redactor.is_wanted(each.kind, each.value)]

    found = find_wanted(recording)
    if found and only_check and planning.changes_only_in_place(recording):
        return CheckedPlan(planning.foresee_edit(recording, [f"redacted {occurrences.name_places(found)}"]), [])
    if found:
        recording.check_writable()
    elif not policy_for(recording.file).patterns:  # a pattern may still match in a comment
        return CheckedPlan([], [])
    rewritten = redactor.rewrite()
    left = find_wanted(rewritten) if rewritten is not recording else found

    removed = [each for each in found if each not in left]
    notes = [f"redacted {occurrences.name_places(removed) or occurrences.OUTSIDE}"]
    notes += redactor.notes
    if parts := " and ".join(_list_matched_parts(recording, rewritten)):
        notes.append(f"replay matches on the request's {parts}, so have the recorder ignore or filter that")
    changes = planning.plan_edit(recording, rewritten, notes, keep_keys=True)
    if not left:
        return CheckedPlan(changes, [])
    return planning.with_leftover(recording, changes, f"a credential remains in {occurrences.name_places(left)}")


def _list_matched_parts(old: Recording, new: Recording) -> Iterator[str]:
    """Yield the parts of the requests that changed, and that the recorder compares on replay."""
    pairs = list(zip(old.documents, new.documents, strict=True))
    for part, word in _REQUEST_PARTS.items():
        is_same = all(identical(lookup(a, "request", part), lookup(b, "request", part)) for a, b in pairs)
        if part in old.container.replay_matches and not is_same:
            yield word


def _mask_outside(search: Search, recording: Recording) -> Recording:
    """Return the recording with the secrets outside its documents masked, as in comments or a HAR file's cookie lists.

    A mask is as long as what it hides, so every length stays right. A mask that would change a document is not used.
    """
    text = recording.decoded.data.decode("latin-1")
    ranges = [(span.start, span.end) for span in search.find_certain(text, thoroughly=True)]
    if not ranges or recording.stored.read_only:
        return recording
    if masked := writing.mask_outside_documents(recording, ranges):
        return masked
    by_value: dict[str, list[tuple[int, int]]] = {}
    for start, end in ranges:
        by_value.setdefault(text[start:end], []).append((start, end))
    for of_one_value in list(by_value.values())[:_MOST_MASKS_TRIED]:
        recording = writing.mask_outside_documents(recording, of_one_value) or recording
    return recording


def refusal_for(policy: Policy, file: Unread) -> ReccliError | None:
    found = [each for each in occurrences.find_in_unread(policy, file) if each.kind is not Kind.ADDRESS]
    if not found:
        return None
    cause = f"a credential is on {occurrences.name_places(found)}, in a format that reccli cannot rewrite"
    return Refused(cause, "Remove it by hand.", file=file.file)
