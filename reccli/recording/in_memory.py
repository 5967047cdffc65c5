"""Patches a recording only to read it again, as `diff` does. Its bytes stay as they were, so it cannot be saved."""

from collections.abc import Mapping

from reccli.containers.protocol import StoredExchange
from reccli.model import Json, Location
from reccli.recording.reading import Recording
from reccli.wire import json_text
from reccli.wire.patches import REMOVE, Patch, apply


def patch_recording(recording: Recording, patches: Mapping[int, Patch]) -> Recording:
    """Return the recording with its documents patched, by position. If nothing changes, it is the same object."""
    if not patches:
        return recording
    exchanges = list(recording.stored.exchanges)
    for position, patch in patches.items():
        exchanges[position] = patch_exchange(exchanges[position], patch)
    stored = recording.stored._replace(exchanges=exchanges, read_only="a copy in memory")
    return Recording(
        recording.file, recording.data, recording.decoded, stored, recording.attached, is_named=recording.is_named
    )


def patch_exchange(stored: StoredExchange, patch: Patch) -> StoredExchange:
    frames, events = stored.response, []
    for number, event in enumerate(frames.events):
        change = _within(patch, stored.locate(number))
        if change is not REMOVE:
            events.append(_patch_event(event, change))
    body: Json = events if isinstance(frames.value, list) else next(iter(events), None)
    if len(events) != len(frames.events):
        frames = frames._replace(stops=[len(events)] if frames.stops else [], names={})
    return stored._replace(
        document={"request": {}, "response": {}} | (apply(stored.document, patch) or {}),
        method=apply(stored.method, _within(patch, ("request", "method"))),
        url=apply(stored.url, _within(patch, ("request", "url"))),
        status=apply(stored.status, _within(patch, ("response", "status"))),
        request=apply(stored.request, _within(patch, stored.request_at)),
        response=frames._replace(value=body),
    )


def _patch_event(event: Json, change: Patch) -> Json:
    patched = apply(event, change)
    if isinstance(patched, str) and not isinstance(event, str):  # the document has it as a line of JSON
        return json_text.parse_or_keep(patched)
    return patched


def _within(patch: Patch, location: Location) -> Patch:
    for key in location:
        if isinstance(patch, dict):
            patch = patch.get(key, {})
    return patch
