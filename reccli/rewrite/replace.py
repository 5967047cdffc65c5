"""`replace`: changes a text wherever it is wording, and then searches the result for what is left."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from reccli.dialects.common import vocabulary
from reccli.dialects.common.streamed_text import Field
from reccli.errors import Refused
from reccli.model import Location
from reccli.recording import texts, writing
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.recording.texts import StoredText
from reccli.recording.turns import Conversation
from reccli.rewrite import citations, planning, rename_keys, split_text, token_ids
from reccli.rewrite.planning import CheckedPlan
from reccli.rewrite.replaceable_text import ReplaceableText
from reccli.rewrite.split_text import Rewriter, dropped_note
from reccli.wire import json_text, jsonpath
from reccli.wire.patches import Put, gather
from reccli.wire.splices import Splice, differences, splice

_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')


@dataclass(frozen=True)
class Substitution:
    old: str
    new: str

    def find(self, text: str) -> list[Splice]:
        """Return the splices that make the substitution in a text.

        A text that is JSON, as arguments and results are, stays valid JSON.
        """
        if _is_json(text):
            return differences(text, _JSON_STRING.sub(self._in_literal, text))
        return [(*found.span(), self.new) for found in re.finditer(re.escape(self.old), text)]

    def apply(self, text: str) -> str:
        return splice(text, self.find(text))

    def _in_literal(self, literal: re.Match[str]) -> str:
        value = json.loads(literal[0], strict=False)
        if self.old not in _unescaped(value):
            return literal[0]
        return json.dumps(self.apply(value), ensure_ascii="\\u" in literal[0])

    def is_in(self, text: str) -> bool:
        return self.old in _unescaped(text)

    def is_left_in(self, text: str) -> bool:
        """Tell whether a text has the old text, other than as a part of the new one."""
        if self.old in self.new:
            return any(self.old in part for part in _unescaped(text).split(self.new))
        return self.is_in(text)


def _is_json(text: str) -> bool:
    return text.lstrip().startswith(("{", "[")) and isinstance(json_text.parse_or_keep(text), dict | list)


def _unescaped(text: str) -> str:
    """Return a text, with the escapes in its strings undone if it is JSON."""
    if "\\" not in text or not _is_json(text):
        return text
    return _JSON_STRING.sub(lambda literal: f'"{_unescaped(json.loads(literal[0], strict=False))}"', text)


def in_conversation(substitution: Substitution, conversation: Conversation) -> CheckedPlan:
    """Plan the substitution in all of a test's files, if any of those that were asked for has the text."""
    by_file = {recording.file: _in_recording(substitution, recording) for recording in conversation.recordings}
    is_wanted = any(by_file[file].changes for file in conversation.wanted)
    planned = CheckedPlan([], [])
    for file, of_the_file in by_file.items():
        if is_wanted or file in conversation.wanted:
            planned.changes.extend(of_the_file.changes)
            planned.leftovers.extend(of_the_file.leftovers)
    if planned.changes and conversation.damaged:
        cause = f"{conversation.damaged.file} cannot be read, and may be a turn of the same test"
        raise Refused(cause, "Mend or remove it first.", file=planned.changes[0].path)
    return planned


def _in_recording(substitution: Substitution, recording: Recording) -> CheckedPlan:
    rewritten, notes = rewrite(substitution, recording)
    changes = planning.plan_edit(recording, rewritten, notes)
    places = list(_find_leftovers(substitution, rewritten))
    if not places:
        return CheckedPlan(changes, [])
    recording.check_writable()
    return planning.with_leftover(recording, changes, f"the old text is still in {jsonpath.name_places(places)}")


def rewrite(substitution: Substitution, recording: Recording) -> tuple[Recording, list[str]]:
    """Return the recording with the substitution made, and notes on what went with the old text."""
    by_position = {
        position: _ExchangeEdit(substitution, recording, exchanges)
        for position, exchanges in recording.located_by_position.items()
    }
    copies = {text.text for edit in by_position.values() for text in edit.certain}
    for edit in by_position.values():
        edit.change_strings_and_keys(copies)
    patches = {position: gather(edit.rewriter.edits) for position, edit in by_position.items()}
    with_ids = citations.follow(recording, writing.rewrite(recording, patches))
    rewritten = token_ids.drop_stale(recording, with_ids)
    notes = dropped_note(sum(edit.rewriter.dropped_tokens for edit in by_position.values()))
    notes += token_ids.note(with_ids, rewritten)
    return rename_keys.rename(rewritten, {position: edit.new_keys for position, edit in by_position.items()}), notes


class _ExchangeEdit:
    """Collects the substitution's edits of one stored exchange."""

    def __init__(self, substitution: Substitution, recording: Recording, exchanges: Sequence[LocatedExchange]) -> None:
        self._substitution = substitution
        self._replaceable = ReplaceableText(recording.container, exchanges)
        self.rewriter = Rewriter(exchanges[0])
        self.new_keys: dict[Location, str] = {}
        pieces = self._change_streams(exchanges)
        if self.rewriter.stranded_repeats:
            raise Refused("the stream's closing events disagree with its chunks", file=recording.file)
        self._found = [
            text for text in texts.list_strings_and_keys(exchanges[0].stored) if substitution.is_in(text.text)
        ]
        if self._found:
            in_pieces = set(map(self.rewriter.locate_if_stored, pieces))
            self._found = [text for text in self._found if text.is_key or text.location not in in_pieces]
        self.certain = set(filter(self._replaceable.is_certain, self._found))

    def _change_streams(self, exchanges: Sequence[LocatedExchange]) -> list[Field]:
        """Change the texts that are stored in pieces, and return the fields that this has dealt with."""
        find = self._substitution.find
        for located in exchanges:
            for choice in located.builders:
                for streamed in choice.all_texts():
                    if splices := find(streamed.text):
                        self.rewriter.rewrite(choice, streamed, splices)
            self.rewriter.drop_prompt_spelling(located, find)
        pieces = list(split_text.list_streamed_fields(exchanges))
        for location, streamed in split_text.list_unread_streams(exchanges):
            splices = find(streamed.text)
            is_one_text = split_text.is_split(streamed, splices) or _is_json(streamed.text)
            if splices and is_one_text and not self._replaceable.is_spared(StoredText(location, streamed.text)):
                self.rewriter.rewrite_unread(streamed, splices)
                pieces += streamed.pieces
        return pieces

    def change_strings_and_keys(self, copies: Collection[str]) -> None:
        """Change all that is wording. What could be the API's own changes only if it is among the `copies`."""
        for text in self._found:
            if self._replaceable.is_spared(text):
                continue
            if text not in self.certain and self._replaceable.is_doubtful(text) and text.text not in copies:
                continue
            if text.is_key:
                self.new_keys[text.location] = self._substitution.apply(text.text)
            else:
                self.rewriter.edits.append((text.location, Put(self._substitution.apply(text.text))))


def _find_leftovers(substitution: Substitution, recording: Recording) -> Iterator[Location]:
    for exchanges in recording.located_by_position.values():
        replaceable = ReplaceableText(recording.container, exchanges)
        for text in texts.list_all(exchanges[0].stored):
            if not substitution.is_left_in(text.text) or replaceable.is_spared(text):
                continue
            if replaceable.is_certain(text) or not vocabulary.is_api_name(text.text):
                yield text.location
