"""Tracks which stored values of a response were read into the model. All other values are the response's rest."""

from collections.abc import Iterable, Sequence

from reccli.dialects.common.builders import ChoiceBuilder, Logprobs, ReplyBuilder
from reccli.dialects.common.streamed_text import Field, StreamedText
from reccli.model import Json
from reccli.wire import json_text
from reccli.wire.patches import identical

_RUNNING_COUNTS = ("output", "reasoning", "total")


class FieldsRead:
    """The fields that dialects read.

    A field counts as read only if it agrees with the model, so a repeat that differs is never lost.
    """

    def __init__(self, replies: Sequence[ReplyBuilder] = (), words: Iterable[Json] = ()) -> None:
        self.words = set(words)  # the model's short values, which events may repeat anywhere: names, reasons, ids
        self.call_ids: list[str] = []
        self.logprobs: list[Logprobs] = []
        self.repeated_logprobs: list[Logprobs] = []
        self._places: set[tuple[int, str]] = set()
        self._objects: set[int] = set()
        self._by_key: dict[str, list[Json]] = {}
        for reply in replies:
            self._add_reply(reply)

    def holds(self, holder: Json, key: Json) -> bool:
        value = holder[key]
        if (id(holder), key) in self._places or id(value) in self._objects:
            return True
        return key in self._by_key and any(identical(value, known) for known in self._by_key[key])

    def add_objects(self, values: Iterable[Json]) -> None:
        self._objects.update(map(id, values))

    def _add(self, field: Field) -> None:
        self._places.add((id(field.holder), field.key))

    def _add_with_copies(self, field: Field) -> None:
        self._add(field)
        self._by_key.setdefault(field.key, []).append(field.value)

    def _add_reply(self, reply: ReplyBuilder) -> None:
        self.words.add(reply.model)
        for field in reply.fields_read:
            self._add(field)
        for choice in reply.choices.values():
            self._add_choice(choice)
        if reply.prompt_logprobs:
            self.logprobs.append(reply.prompt_logprobs)
            self._add_with_copies(reply.prompt_logprobs.field)
        for name, reports in reply.counts.items():
            self._add_counts(name, reports, reply)

    def _add_choice(self, choice: ChoiceBuilder) -> None:
        self.words.add(choice.finish_reason)
        for streamed in choice.all_texts():
            self._add_text(streamed)
        for field in choice.media:
            self._add_with_copies(field)
        for call in choice.calls:
            self.words.update((call.id, call.name))
            self.call_ids.append(call.id or "")
            if call.object and identical(call.object.value, call.parsed_arguments()):
                self._add_with_copies(call.object)
            if call.output:
                self._add_with_copies(call.output)
        self.logprobs += choice.logprobs
        self.repeated_logprobs += choice.repeated_logprobs
        for group in (*choice.logprobs, *choice.repeated_logprobs):
            self._add(group.field)

    def _add_text(self, streamed: StreamedText) -> None:
        pieces = streamed.pieces
        for piece in pieces:
            self._add(piece)
        for repeat, span in streamed.restated([piece.value for piece in pieces]):
            if span or identical(json_text.parse_or_keep(repeat.field.value), json_text.parse_or_keep(streamed.text)):
                self._add(repeat.field)

    def _add_counts(self, name: str, reports: list[Field], reply: ReplyBuilder) -> None:
        last = reports[-1]
        is_explained = name != "total" or _is_a_sum(last.value, reply)
        for report in reports:
            if report.event == last.event or name not in _RUNNING_COUNTS:
                if report.value == last.value and is_explained:
                    self._add(report)
            elif report.value <= last.value:  # how far a count had run depends on where the chunks were cut
                self._add(report)


def _is_a_sum(total: int, reply: ReplyBuilder) -> bool:
    plain = (reply.count("input") or 0) + (reply.count("output") or 0)
    return total in (plain, plain + (reply.count("reasoning") or 0))
