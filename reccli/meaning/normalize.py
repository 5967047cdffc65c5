"""`normalize`: makes ids and times stable, without breaking the requests that repeat them."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, filterfalse
from typing import NamedTuple

from reccli.containers.protocol import NameState, Renewal
from reccli.dialects.common.volatile import Noise
from reccli.errors import Refused
from reccli.meaning import stable_call_ids, stable_values
from reccli.meaning.stable_values import Ids
from reccli.model import Json, Location
from reccli.model.changes import FileChange
from reccli.recording import writing
from reccli.recording.exchanges import LocatedExchange
from reccli.recording.ids import repeated_in_requests, words_in_requests
from reccli.recording.reading import Recording
from reccli.recording.turns import Conversation
from reccli.rewrite import planning
from reccli.wire.patches import Edit, Patch, Put, apply, gather, identical, lookup

_BY_DEFAULT = (Noise.ID, Noise.TIME, Noise.DURATION)
_WITH_ALL = (*_BY_DEFAULT, Noise.MINOR_ID, Noise.MINOR_TIME, Noise.FINGERPRINT, Noise.PADDING, Noise.TIMINGS)


@dataclass(frozen=True)
class Level:
    everything: bool = False
    tool_ids: bool = False
    renewal: Renewal = Renewal.ALL
    only_check: bool = False  # the caller asks which files would change, and will write none

    @property
    def is_default(self) -> bool:
        """Whether this is the default level, at which no request changes and each file can be normalised alone."""
        return not self.everything and not self.tool_ids


class NormalizePlan(NamedTuple):
    changes: list[FileChange]
    replaced: list[str]  # the old values, where the project's tests may assert them


def plan_as_hook(level: Level, is_asked_for: Callable[[str], bool], conversation: Conversation) -> NormalizePlan:
    """Normalise only files that their recorder normalises too, or that a setting lists.

    Tests assert a cassette's ids and times in more ways than reccli can see, so the hook needs a setting for those.
    """
    first = conversation.recordings[0]
    if _recorders_edits(first, Renewal.UNSTABLE) is None and not is_asked_for(first.file):
        return NormalizePlan([], [])
    return plan_conversation(replace(level, renewal=Renewal.UNSTABLE), conversation)


def plan_conversation(level: Level, conversation: Conversation) -> NormalizePlan:
    """Plan the changes that make a test's recordings stable."""
    if level.is_default and (planned := _as_the_recorder_does(conversation, level.renewal)):
        return planned
    if level.is_default and level.only_check and all(map(planning.changes_only_in_place, conversation.recordings)):
        return _foresee(conversation)
    normalizer = _Normalizer(level, conversation)
    planned = NormalizePlan([], [])
    for recording in conversation.recordings:
        renumbered = stable_call_ids.edits(recording, normalizer.new_tool_ids)
        if renumbered and conversation.damaged:
            cause = f"its tool-call ids may be repeated in {conversation.damaged.file}, which cannot be read"
            raise Refused(cause, "Mend that file first.", file=recording.file)
        patches = normalizer.patches(recording, renumbered)
        notes = ["tool-call ids renumbered"] if renumbered else []
        replaced = _replaced(recording, patches)
        if replaced and level.only_check and planning.changes_only_in_place(recording):
            changes = planning.foresee_edit(recording, notes)
        else:
            changes = planning.plan_edit(recording, _rewrite(recording, patches), notes, keep_keys=not renumbered)
        planned.changes.extend(changes)
        planned.replaced.extend(replaced)
    return planned


def _foresee(conversation: Conversation) -> NormalizePlan:
    """Tell which files would change, as `check` does. The new values need not be made for that."""
    planned = NormalizePlan([], [])
    for recording in conversation.recordings:
        is_normal, replaced = survey(recording, is_asked_for=True)
        if not is_normal:
            planned.changes.extend(planning.foresee_edit(recording))
            planned.replaced.extend(replaced)
    return planned


def _recorders_edits(recording: Recording, renewal: Renewal) -> Iterable[Edit] | None:
    """Return the edits with which the file's own recorder would normalise it, or None if it has no such rules."""
    if not recording.documents:
        return None
    return recording.container.file_naming.normalize(os.path.basename(recording.file), recording.documents[0], renewal)


def _as_the_recorder_does(conversation: Conversation, renewal: Renewal) -> NormalizePlan | None:
    """Plan the recorder's own normalisation, or return None if it has none.

    No test can assert the values that go, as no test ever saw them.
    """
    planned = NormalizePlan([], [])
    for recording in conversation.recordings:
        edits = _recorders_edits(recording, renewal)
        if edits is None:
            return None
        if recording.file in conversation.wanted:
            planned.changes.extend(planning.plan_edit(recording, _rewrite(recording, {0: gather(edits)})))
    return planned


def survey(recording: Recording, *, is_asked_for: bool) -> tuple[bool, list[str]]:
    """Tell whether a recording is normal already, and list the unstable values that tests may assert.

    Unless normalising `is_asked_for`, only the recorder's own rules count.
    """
    if (edits := _recorders_edits(recording, Renewal.UNSTABLE)) is not None:
        return not any(edits), []
    if not is_asked_for:
        return True, []
    ids, others = set(), {}
    for located in _one_of_each(recording):
        for _, noise, value in located.volatile_fields(_BY_DEFAULT):
            if noise is not Noise.ID:
                others[noise, repr(value)] = value  # each chunk of a stream has the same
            elif _is_an_id(value):
                ids.add(value)
    replaced = set(filterfalse(stable_values.is_stable_id, ids))
    replaced -= repeated_in_requests(replaced, recording.documents)
    replaced.update(str(value) for (noise, _), value in others.items() if not stable_values.is_stable(noise, value))
    return not replaced, sorted(replaced)


def _one_of_each(recording: Recording) -> list[LocatedExchange]:
    """Return one exchange for each document. The exchanges of a bare file all share one."""
    return list({located.position: located for located in recording.located}.values())


def _is_an_id(value: Json) -> bool:
    return bool(value) and isinstance(value, str)


def _replaced(recording: Recording, patches: dict[int, Patch]) -> list[str]:
    found: dict[str, None] = {}
    pending = [(recording.stored.exchanges[position].document, patch) for position, patch in patches.items()]
    while pending:
        value, patch = pending.pop()
        if isinstance(patch, dict):
            pending += [(lookup(value, key), inner) for key, inner in patch.items()]
        elif not identical(value, apply(value, patch)):
            found[str(value)] = None
    return list(found)


class _Normalizer:
    def __init__(self, level: Level, conversation: Conversation) -> None:
        self.level = level
        self.wanted = conversation.wanted
        self.ids = Ids()
        self.new_tool_ids: dict[str, str] = {}
        repeated = words_in_requests(chain.from_iterable(each.documents for each in conversation.recordings))
        if level.tool_ids:
            self.new_tool_ids = stable_call_ids.renumber(
                conversation, self.ids, keep=stable_call_ids.find_unchangeable(conversation)
            )
        elif level.everything:
            self.new_tool_ids = stable_call_ids.renumber(conversation, self.ids, keep=repeated)
        self.kept_ids = repeated | self.new_tool_ids.keys()

    def patches(self, recording: Recording, renumbered: dict[int, list[Edit]]) -> dict[int, Patch]:
        edits = {position: list(found) for position, found in renumbered.items()}
        is_wanted = recording.file in self.wanted
        if is_wanted and (self.level.everything or _recorders_edits(recording, self.level.renewal) is None):
            for located in _one_of_each(recording):
                edits.setdefault(located.position, []).extend(self._by_dialect(located))
        if recording.documents and (is_wanted or renumbered):  # the recorder has the last word on its own fields
            so_far = apply(recording.documents[0], gather(edits.setdefault(0, [])))
            name = _name_to_be(recording, renumbered)
            edits[0] += recording.container.file_naming.normalize(name, so_far, self.level.renewal) or ()
        return {position: gather(found) for position, found in edits.items() if found}

    def _by_dialect(self, located: LocatedExchange) -> Iterator[Edit]:
        stored, seed = located.stored, Ids.seed(located.exchange)
        kinds = _WITH_ALL if self.level.everything else _BY_DEFAULT
        for location, noise, value in located.volatile_fields(kinds):
            if noise not in (Noise.ID, Noise.MINOR_ID):
                yield from stable_values.edits(location, noise, value)
            elif _is_an_id(value) and value not in self.kept_ids:
                yield location, Put(self.ids.stable(value, seed, keep_prefix=noise is Noise.ID))
        if self.level.everything:
            for number, event in enumerate(stored.response.events):
                yield from _headers(event, stored.locate(number), "sdk_http_response")
            yield from _headers(stored.document, (), "request")
            yield from _headers(stored.document, (), "response")


def _name_to_be(recording: Recording, renumbered: dict[int, list[Edit]]) -> str:
    """Return the name that a file will have after its tool-call ids are renumbered.

    The recorder's ids follow that name.
    """
    name, document = os.path.basename(recording.file), recording.documents[0]
    if 0 not in renumbered or not recording.naming or recording.naming.state is not NameState.RIGHT:
        return name
    return (
        recording.container.file_naming.name_after(recording.file, document, apply(document, gather(renumbered[0])))
        or name
    )


def _headers(holder: Json, location: Location, key: str) -> Iterator[Edit]:
    return stable_values.header_edits(lookup(holder, key, "headers"), (*location, key, "headers"))


def _rewrite(recording: Recording, patches: dict[int, Patch]) -> Recording:
    normalized = writing.rewrite(recording, patches)
    if normalized is not recording and _replies(normalized) != _replies(recording):
        raise Refused("normalising it would change how its replies read", writing.UNTOUCHED, file=recording.file)
    return normalized


def _replies(recording: Recording) -> list[Json]:
    replies = []
    for exchange in recording.exchanges:
        for choice in exchange.choices:
            replies.append((exchange.number, choice.text, choice.reasoning, [call.name for call in choice.tool_calls]))
    return replies
