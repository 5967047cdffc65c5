"""`normalize`: make ids and times stable, without breaking the requests that repeat them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from reccli.containers.llama_stack import keys
from reccli.dialects import summaries
from reccli.dialects.noise import Noise
from reccli.errors import Refused
from reccli.files.save import Change
from reccli.model import Json, Location
from reccli.ops.edit import changes, stable_values
from reccli.ops.edit.changes import is_llama_stack
from reccli.ops.edit.stable_values import EPOCH, Ids
from reccli.recording import writing
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.reading import Recording
from reccli.wire.json_patch import refine
from reccli.wire.patches import Edit, Patch, Put, apply, gather, lookup, strings

_DURATIONS = ("total_duration", "load_duration", "prompt_eval_duration", "eval_duration")
_WORD = re.compile(r"[\w-]+")
_ID_KEY = re.compile(r"(?:^|_)id$|Id$")
_DISTINCTIVE = 12  # an id this long can be told from other text wherever it stands


class Level(NamedTuple):
    everything: bool = False
    tool_ids: bool = False


def alone(level: Level, recording: Recording) -> list[Change]:
    return together([recording], {recording.file}, level)


def together(recordings: Sequence[Recording], wanted: set[str], level: Level) -> list[Change]:
    """Normalise the `wanted` files of a family. The others change only where they repeat a renumbered id."""
    return [
        change
        for recording, found, notes in _patches(recordings, wanted, level)
        for change in changes.planned(recording, _verified(recording, writing.rewrite(recording, found)), notes)
    ]


def is_normal(recording: Recording) -> bool:
    ((_, found, _),) = _patches([recording], {recording.file}, Level())
    return not any(refine(recording.stored_file.exchanges[i].document, patch) for i, patch in found.items())


def _patches(
    recordings: Sequence[Recording], wanted: set[str], level: Level
) -> Iterator[tuple[Recording, dict[int, Patch], list[str]]]:
    ids, by_recorder_alone = Ids(), not any(level) and is_llama_stack(recordings[0])
    repeated = set() if by_recorder_alone else _words_in_requests(recordings)
    tool_ids = _renumbered(recordings, wanted, level, repeated, ids) if any(level) else {}
    kept = repeated | tool_ids.keys()
    for recording in recordings:
        edits = _with_ids(recording, tool_ids)
        notes = ["tool-call ids renumbered"] if any(edits) else []
        if recording.file in wanted and (level.everything or not is_llama_stack(recording)):
            for reading in {reading.position: reading for reading in recording.located}.values():
                edits[reading.position] += _by_dialect(reading, level, kept, ids)
        if is_llama_stack(recording) and (recording.file in wanted or edits[0]):
            edits[0] += _by_recorder(recording, gather(edit for edit in edits[0] if edit[0][0] == "request"))
        yield recording, {i: gather(found) for i, found in enumerate(edits) if found}, notes


def _by_recorder(recording: Recording, earlier: Patch) -> Iterator[Edit]:
    """Exactly what Llama Stack does as it records: the top-level fields of each wrapped object."""
    document, name = recording.documents[0], keys.parse_name(recording.file)
    if name and not (earlier and keys.is_named_right(recording.file, document)):
        key = name.key
    else:  # the name holds no key, or is about to change
        key = keys.key(apply(document, earlier), keys.scheme_for(recording.file))
    stable = {"id": f"rec-{key[: keys.SHORT]}", "created": 0}
    body, is_model_list = document["response"].get("body"), keys.is_model_list(document)
    for index, item in enumerate(body) if isinstance(body, list) else [(None, body)]:
        data = item.get("__data__") if type(item) is dict else None
        if type(data) is not dict:
            continue
        fields: dict[str, Json] = {} if is_model_list or data.get("object") == "model" else stable
        if "created_at" in data or not data.keys().isdisjoint(_DURATIONS):
            fields = fields | {"created_at": EPOCH} | {field: 0 for field in _DURATIONS if data.get(field) is not None}
        for field, value in fields.items():
            if field in data and data[field] != value:
                yield ("response", "body", *(() if index is None else (index,)), "__data__", field), Put(value)


def _by_dialect(reading: LocatedExchange, level: Level, kept: set[str], ids: Ids) -> Iterator[Edit]:
    capture, seed = reading.capture, Ids.seed(reading.exchange)
    table = reading.dialect.VOLATILE if reading.dialect else summaries.VOLATILE.get(reading.exchange.kind, {})
    for number, event in enumerate(capture.response.events):
        place = capture.locate(number)
        for location, noise, value in stable_values.volatile(event, table, place):
            if not level.everything and noise not in stable_values.BY_DEFAULT:
                continue
            if noise not in (Noise.ID, Noise.MINOR_ID):
                yield from stable_values.settled(location, noise, value)
            elif value and isinstance(value, str) and value not in kept and location[-2:] != ("__data__", "id"):
                yield location, Put(ids.stable(value, seed, keep_prefix=noise is Noise.ID))
        if level.everything:
            yield from _headers(event, place, "sdk_http_response")
    if level.everything:
        yield from _headers(capture.document, (), "request", "response")


def _headers(holder: Json, location: Location, *parts: str) -> Iterator[Edit]:
    for part in parts:
        yield from stable_values.headers(lookup(holder, part, "headers"), (*location, part, "headers"))


def _words_in_requests(recordings: Iterable[Recording]) -> set[str]:
    words: set[str] = set()
    for recording in recordings:
        for document in recording.documents:
            for _, text in strings(document["request"]):
                words.update(_WORD.findall(text), [text[:256]])
    return words


def _renumbered(
    recordings: Sequence[Recording], wanted: set[str], level: Level, repeated: set[str], ids: Ids
) -> dict[str, str]:
    """New tool-call ids by old."""
    # A misnamed file may yet be found by its live request, and then no one can work out what to rename it to.
    misnamed = (
        r
        for r in recordings
        if is_llama_stack(r) and keys.parse_name(r.file) and not keys.is_named_right(r.file, r.documents[0])
    )
    kept = _words_in_requests(misnamed) if level.tool_ids else repeated
    found = {
        call.id: ids.stable(call.id, f"call {Ids.seed(exchange)}")
        for recording in recordings
        if recording.file in wanted
        for exchange in recording.exchanges
        for choice in exchange.choices
        for call in choice.tool_calls
        if call.id and call.id not in kept
    }
    return {old: new for old, new in found.items() if old != new}


def _with_ids(recording: Recording, new: dict[str, str]) -> list[list[Edit]]:
    """For each document, the edits that put new tool-call ids in."""

    def quoted(word: re.Match[str]) -> str:
        return new.get(word[0], word[0]) if len(word[0]) >= _DISTINCTIVE else word[0]

    edits: list[list[Edit]] = []
    for capture in recording.stored_file.exchanges:
        edits.append([])
        events = enumerate(capture.response.events)
        parts = (
            [(("request",), capture.document["request"]), *((capture.locate(i), event) for i, event in events)]
            if new
            else []
        )
        for place, part in parts:
            for location, text in strings(part, place):
                if text in new and _ID_KEY.search(str(location[-1])):
                    edits[-1].append((location, Put(new[text])))
                elif place == ("request",) and (replaced := _WORD.sub(quoted, text)) != text:
                    edits[-1].append((location, Put(replaced)))
    return edits


def _verified(old: Recording, new: Recording) -> Recording:
    def replies(recording: Recording) -> Json:
        return [
            [(c.text, c.reasoning, [call.name for call in c.tool_calls]) for c in e.choices]
            for e in recording.exchanges
        ]

    if new is not old and replies(new) != replies(old):
        raise Refused("normalising it would change how its replies read", "The file was left as it is.", file=old.file)
    return new
