"""Prepares a recording for a review, which names each secret by its place and never shows its value."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from reccli.model import Json
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.secrets import occurrences
from reccli.secrets.clues import Kind, Span
from reccli.secrets.occurrences import Occurrence
from reccli.secrets.search import Policy
from reccli.secrets.shapes import PLACEHOLDER
from reccli.wire.patches import Edit, Patch, Put, RenameKey, gather
from reccli.wire.splices import Splice, splice


class HiddenSecrets:
    def __init__(self, policy: Policy, recording: Recording, *, is_marked: bool = True) -> None:
        """With `is_marked`, placeholders are equal only where the secrets were."""
        self._is_marked = is_marked
        self._original = recording
        self._search = occurrences.start_search(policy, recording)
        in_bytes = list(occurrences.find_in_bytes(self._search, recording))
        by_position = occurrences.find_by_position(self._search, recording, has_leads=bool(in_bytes))
        self._found: dict[int, list[Occurrence]] = {}
        for position, found in by_position.items():
            self._found[position] = [each for each in found if each.kind is not Kind.ADDRESS]
        in_exchanges = "\n".join(each.value for found in by_position.values() for each in found)
        if self._found:  # what stands in a comment goes with the first exchange
            self._found[0] += [each for each in in_bytes if each.value not in in_exchanges]

    def list_places(self, number: int) -> list[str]:
        """Return a phrase for each place in an exchange that holds a secret."""
        found = self._found[self._original.located[number].position]
        return sorted({f"{each.kind.noun} is in {_in_one_spelling(each.place)}" for each in found})

    @cached_property
    def recording(self) -> Recording:
        """The recording with a placeholder for each secret."""
        if not any(self._found.values()):
            return self._original
        from reccli.recording import in_memory  # git's driver starts for every file, and few have a secret
        from reccli.rewrite import everywhere

        replacement = everywhere.plan_replacement(self._original, self._in_joined_text, self._in_strings)
        hidden = in_memory.patch_recording(self._original, replacement.patches)
        patches = {}
        for position, exchanges in hidden.located_by_position.items():
            if patch := self._in_keys(exchanges[0]):
                patches[position] = patch
        return in_memory.patch_recording(hidden, patches)

    def _in_keys(self, located: LocatedExchange) -> Patch:
        edits: list[Edit] = []
        for key, span in occurrences.find_in_keys(self._search, located):
            edits.append((key.location, RenameKey(splice(key.text, self._splices(key.text, [span])), {})))
        return gather(edits)

    def _in_joined_text(self, text: str) -> list[Splice]:
        return self._splices(text, self._search.find(text, in_conversation=True))

    def _in_strings(self, document: Json, exchanges: Sequence[LocatedExchange]) -> Iterator[Edit]:
        searched = occurrences.as_document(exchanges)._replace(tree=document)
        for location, text, spans in self._search.find_in_document(searched):
            if splices := self._splices(text, spans):
                yield location, Put(splice(text, splices))

    def _splices(self, text: str, spans: Sequence[Span]) -> list[Splice]:
        splices = []
        for span in spans:
            if span.kind is not Kind.ADDRESS:
                mark = f"-{occurrences.mark(text[span.start : span.end])}" if self._is_marked else ""
                splices.append((span.start, span.end, PLACEHOLDER + mark))
        return splices


def _in_one_spelling(place: str) -> str:
    """Return a header's place in lower case, and the same whether the file has one value or a list of them."""
    return place.lower().removesuffix("[*]") if ".headers" in place else place
