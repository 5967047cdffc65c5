"""A recorder that names files by request leaves the old one behind. Set each new file against that one."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from rapidfuzz.distance import Indel

from reccli.containers.protocol import NameState
from reccli.errors import ReccliError
from reccli.ops.diff.compare import Comparison, compare
from reccli.ops.diff.operands import DiffOperand, Rules, Source, operand
from reccli.ops.requests.changes import Asked
from reccli.recording.reading import Recording

_FARTHEST = 0.6


class Elders:
    """The files that a revision did not touch. A folder is read when the first new file in it asks."""

    def __init__(self, beside: Callable[[str], Iterable[Source]]) -> None:
        self._beside = beside
        self._by_folder: dict[str, dict[str | None, list[Source]]] = {}

    def of(self, recording: Recording) -> list[Recording]:
        if not recording.test_id or not recording.container.keeps_turns_apart:
            return []
        folder = os.path.dirname(recording.file)
        if folder not in self._by_folder:
            self._by_folder[folder] = {}
            for source in self._beside(recording.file):
                with suppress(ReccliError):
                    self._by_folder[folder].setdefault(source.load().test_id, []).append(source)
        return [source.load() for source in self._by_folder[folder].get(recording.test_id, [])]


def resolved(
    results: Iterable[Comparison | ReccliError], elders: Elders, rules: Rules
) -> Iterator[Comparison | ReccliError]:
    for result in results:
        if isinstance(result, Comparison) and result.status == "added" and result.b:
            older = _nearest(result.b, elders.of(result.b.recording))
            yield compare(operand(older, 0, rules), result.b, rules) if older else result
        else:
            yield result


def _nearest(new: DiffOperand, elders: list[Recording]) -> Recording | None:
    """Of the same turn. Where several are equally near, it is anyone's guess, so none."""
    asked = _asked(new.recording)
    distances = {}
    for elder in elders:
        old = _asked(elder)
        if (old.endpoint, old.model, _roles(old)) == (asked.endpoint, asked.model, _roles(asked)):
            is_misnamed = elder.naming is not None and elder.naming.state is not NameState.RIGHT
            apart = Indel.normalized_distance(old.words, asked.words)
            distances[elder] = (apart, len(old.leaves ^ asked.leaves), is_misnamed)
    if not distances:
        return None
    least = min(distances.values())
    nearest = [elder for elder, distance in distances.items() if distance == least]
    if len(nearest) > 1 or (least[0] > _FARTHEST and len(distances) > 1):
        return None
    return nearest[0]


def _asked(recording: Recording) -> Asked:
    request = recording.exchanges[0].request
    return Asked(request.method, request.url, request.body)


def _roles(asked: Asked) -> list[str]:
    return [message["role"] for message in asked.messages if message["role"] not in ("system", "developer")]
