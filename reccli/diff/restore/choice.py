"""`restore`: puts back the files of a re-recording that changed only in noise.

It only ever writes over a file that git tracks. It deletes and renames nothing, since git could not undo that.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from reccli.diff.restore import manual_edits
from reccli.errors import NotARecording, ReccliError
from reccli.meaning.compare import compare
from reccli.meaning.operands import FileVersion, Rules, operand
from reccli.model.changes import FileChange, Replace, fingerprint
from reccli.recording import ids
from reccli.recording.reading import Recording
from reccli.secrets.redaction import Redactor
from reccli.secrets.search import Policy
from reccli.wire import json_text
from reccli.wire.splices import changed_ranges


@dataclass(eq=False)
class Rerecorded:
    """A file as it is now, and its committed version if that says the same."""

    new: Recording
    old: Recording | None = None
    kinds: Sequence[str] = ()  # of noise
    lines: int = 0  # that it adds to the diff

    @property
    def new_ids(self) -> set[str]:
        return set(ids.list_issued(self.new.located)) - set(ids.list_issued(self.old.located) if self.old else ())


@dataclass
class RestorePlan:
    groups: list[list[FileChange]] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # why files that changed only in noise stay
    lines: int = 0
    lines_saved: int = 0


@dataclass(frozen=True)
class Checkout:
    old: Mapping[str, FileVersion]
    new: Mapping[str, FileVersion]
    read_committed: Callable[[str], bytes]  # returns what a checkout would write at a path
    policy_for: Callable[[str], Policy]
    quoting: Callable[[Sequence[str]], str | None]


def plan(checkout: Checkout, wanted: Sequence[str]) -> RestorePlan:
    """Plan putting back the files under the `wanted` paths, or all files if there are none.

    A file that shares ids with a wanted one goes back with it.
    """
    files = []
    for name, source in checkout.new.items():
        if new := _load(source):
            files.append(_hold_against(checkout.old.get(name), new))
    planned = RestorePlan(lines=sum(each.lines for each in files))
    for name in checkout.old.keys() - checkout.new.keys():
        if deleted := _load(checkout.old[name]):
            planned.lines += _lines(_all_text(deleted), b"")
    for group in _linked(files):
        if wanted and not any(_is_within(each.new, wanted) for each in group):
            continue
        if reason := _why_kept(group, checkout):
            planned.kept += [f"{each.new.file} stays: {reason}" for each in group if each.old]
        elif changes := [change for each in group for change in _put_back(each, checkout)]:
            planned.groups.append(changes)
            planned.lines_saved += sum(each.lines for each in group)
    return planned


def _is_within(recording: Recording, paths: Sequence[str]) -> bool:
    for file in (recording.file, *map(recording.path_beside, recording.attached)):
        if any(PurePath(os.path.abspath(file)).is_relative_to(os.path.abspath(path)) for path in paths):
            return True
    return False


def _load(source: FileVersion) -> Recording | None:
    """Load a file, or return None if it is not a recording.

    A damaged file is an error, since it could quote an id that would be taken back.
    """
    try:
        return source.load()
    except NotARecording:
        return None


def _hold_against(committed: FileVersion | None, new: Recording) -> Rerecorded:
    if committed is None:
        return Rerecorded(new, lines=_lines(b"", _all_text(new)))
    try:
        old = committed.load()
    except ReccliError:
        return Rerecorded(new)
    kinds, lines = _noise(old, new), _lines(_all_text(old), _all_text(new))
    if kinds is None:
        return Rerecorded(new, lines=lines)
    return Rerecorded(new, old, kinds, lines)


def _noise(old: Recording, new: Recording) -> list[str] | None:
    """Return the kinds of noise in which two recordings differ, or None if they differ in anything else."""
    if (old.test_id, old.container, len(old.located)) != (new.test_id, new.container, len(new.located)):
        return None
    if old.attached.keys() != new.attached.keys() or new.stored.read_only:  # no body file is renamed or deleted
        return None
    kinds: dict[str, None] = {}
    for number in range(len(new.located)):
        comparison = compare(operand(old, number, Rules()), operand(new, number, Rules()), Rules())
        is_delivered_alike = old.located[number].exchange.streamed == new.located[number].exchange.streamed
        if not comparison.same or comparison.left_out or not is_delivered_alike:
            return None
        kinds |= dict.fromkeys(comparison.set_aside)
    return list(kinds)


def _lines(old: bytes, new: bytes) -> int:
    ranges = changed_ranges(_split_lines(old), _split_lines(new))
    return sum(end - start + other_end - other_start for start, end, other_start, other_end in ranges)


def _all_text(recording: Recording) -> bytes:
    return b"".join([recording.data, *recording.attached.values()])


def _linked(files: Sequence[Rerecorded]) -> Iterator[list[Rerecorded]]:
    """Yield the files in groups. A file whose requests quote another file's new ids is in that file's group."""
    issuers: dict[str, Rerecorded] = {}
    for each in files:
        issuers |= dict.fromkeys(each.new_ids, each)
    groups = {each: [each] for each in files}
    for each in files:
        for id_ in ids.words_in_requests(each.new.documents) & issuers.keys():
            own, other = groups[each], groups[issuers[id_]]
            if own is not other:
                own += other
                groups |= dict.fromkeys(other, own)
    yield from {id(group): group for group in groups.values()}.values()


def _why_kept(group: Sequence[Rerecorded], checkout: Checkout) -> str | None:
    old_ids: dict[str, str] = {}
    for each in group:
        if each.old is None:
            return f"{each.new.file} is new or has really changed, and shares its ids"
        old_ids |= dict(zip(ids.list_issued(each.new.located), ids.list_issued(each.old.located), strict=False))
    for each in group:
        assert each.old
        if _requests(each.new, old_ids) != _requests(each.old, {}):
            return "a request changed in a way that replay may match on"
        if _credentials(each.old, checkout) - _credentials(each.new, checkout):
            return "that would bring back a credential"
        if manual_edits.has_gained_a_redaction(each.old, each.new):
            return "that would undo a redaction"
        if manual_edits.has_gained_a_comment(each.old, each.new):
            return "that would discard a comment"
        if quote := checkout.quoting(sorted(_volatile(each.new) - _volatile(each.old))):
            return quote
    return None


def _requests(recording: Recording, old_ids: Mapping[str, str]) -> list[str]:
    """Return a recording's requests as replay sees them, with the old ids put back.

    An upload is represented by its fields.
    """
    found = []
    for exchange in recording.exchanges:
        body = exchange.request.body
        if isinstance(body, str):
            body = exchange.prompt.parameters
        found.append(ids.with_ids(json_text.readable([exchange.request.url, body], sort_keys=True), old_ids))
    return found


def _split_lines(data: bytes) -> list[str]:
    return [line.decode("latin-1") for line in data.splitlines()]


def _credentials(recording: Recording, checkout: Checkout) -> set[tuple[str, str]]:
    """Return the kind and place of each credential in a recording.

    Values are left out, since a new cookie in place of an old one changes nothing.
    """
    found = Redactor(checkout.policy_for(recording.file), recording).find(recording)
    return {(each.kind.value, each.place) for each in found}


def _volatile(recording: Recording) -> set[str]:
    values: list[object] = [*ids.list_issued(recording.located)]
    for exchange in recording.exchanges:
        for of_a_kind in exchange.rest.volatile.values():
            values += of_a_kind
    return {str(value) for value in values if isinstance(value, str | int)}


def _put_back(each: Rerecorded, checkout: Checkout) -> Iterator[FileChange]:
    new = each.new
    notes = (f"discards new {', '.join(each.kinds) or 'layout'}",)
    on_disk = {new.file: new.data} | {new.path_beside(name): data for name, data in new.attached.items()}
    for path, data in on_disk.items():
        if (committed := checkout.read_committed(path)) != data:
            yield Replace(path, fingerprint(data), committed, notes)
