"""Reads what the probe and `serve` logged: the requests that missed, and the exchanges that were played."""

import hashlib
import json
import os
from dataclasses import dataclass, field

from reccli.evidence.watch import Observed
from reccli.model import Json
from reccli.model.sent import DRIFT, MISS, SentRequest
from reccli.project.source_tree import Project
from reccli.recording.reading import Recording
from reccli.wire import body, packing


@dataclass
class Plays:
    """The record of how one run used a cassette."""

    count: int  # of the exchanges that the recorder loaded; positions fit the file only if it has as many
    tests: list[str | None] = field(default_factory=list)
    played: list[int] = field(default_factory=list)
    exact: list[int] = field(default_factory=list)  # played for the very request that they hold
    is_inspected: bool = False  # something other than replay read it, and may need any of its exchanges
    replies: str | None = None  # from `digest_replies`, if some request was not as recorded


def digest_replies(recording: Recording, plays: Plays) -> str:
    """Return a hash of what `adopt` leaves alone in a cassette: its replies, and the exchanges that tests still need.

    While that is the same, the run's other requests can still be adopted.
    """
    documents = recording.documents
    needed = [documents[position] for position in sorted(plays.exact) if position < len(documents)]
    replies = sorted(ascii(document.get("response")) for document in documents)
    return hashlib.sha256(ascii([needed, replies]).encode()).hexdigest()[:16]


def by_cassette(observed: Observed, project: Project) -> dict[str, Plays]:
    records, found = observed.records, dict[str, Plays]()
    for path, count, test in records["cassette"]:
        plays = found.setdefault(_name(project, path), Plays(count))
        plays.is_inspected |= count != plays.count
        _add(plays.tests, test)
    for path, position, _, is_exact in records["played"]:
        if known := found.get(_name(project, path)):
            _add(known.played, position)
            if is_exact:
                _add(known.exact, position)
    read_otherwise = {_name(project, path) for (path,) in records["open"] + records["inspected"] + records["served"]}
    for name, plays in found.items():
        plays.is_inspected |= name in read_otherwise or bool(records["unfollowed"])
    return {name: plays for name, plays in found.items() if name and plays.count}


def _add(items: list[Json], item: Json) -> None:
    if item not in items:
        items.append(item)


def _name(project: Project, path: str) -> str:
    return project.name(os.path.realpath(path)) or ""


def requests(observed: Observed, project: Project) -> list[SentRequest]:
    """Return the requests that no recording held. Each is listed once, though clients retry after a miss."""
    found = [*_by_key(observed), *_by_cassette(observed, project), *_by_server(observed, project)]
    distinct = {}
    for sent in found:
        distinct[repr((sent.test_id, sent.url, sent.body, sent.file, sent.position))] = sent
    return list(distinct.values())


def _by_key(observed: Observed) -> list[SentRequest]:
    """Return the misses of a recorder that looks requests up by key, except those that the same run then recorded."""
    written = {os.path.basename(path).partition(".")[0] for path in observed.opened}
    misses = [SentRequest(MISS, **json.loads(text)) for (text,) in observed.records["keyed-miss"]]
    return [sent for sent in misses if sent.key not in written and sent.body]  # a list of models asks nothing


def _by_cassette(observed: Observed, project: Project) -> list[SentRequest]:
    found = []
    for path, position, test, method, url, headers, data, is_whole, by_bytes in observed.records["sent"]:
        if isinstance(data, str):
            data = data.encode("utf-8", "surrogatepass")
        frames = body.read(data or b"", packing.UnpackBudget()).frames
        status = MISS if position is None else DRIFT
        file = _name(project, path) or None
        text = frames.data.decode("utf-8", "surrogateescape") if by_bytes and frames.framing == "json" else None
        found.append(
            SentRequest(status, test, method, url, frames.value, file, position, None, is_whole, text, headers=headers)
        )
    return found


def _by_server(observed: Observed, project: Project) -> list[SentRequest]:
    found = []
    for path, text in observed.records["served-miss"]:
        found.append(SentRequest(**json.loads(text) | {"file": (path and _name(project, path)) or None}))
    return found


def served(observed: Observed, project: Project) -> list[str]:
    return sorted({_name(project, path) for (path,) in observed.records["served"]} - {""})


def unfollowed(observed: Observed) -> list[str]:
    return sorted({recorder for recorder, _ in observed.records["unfollowed"]})


def saw_a_recorder(observed: Observed) -> bool:
    return any(observed.records[kind] for kind in ("cassette", "loaded", "sent", "looked-up", "serving"))
