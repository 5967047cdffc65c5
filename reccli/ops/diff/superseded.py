"""A recorder that names files by request leaves the old one behind. Set each new file against that one."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from reccli.errors import ReccliError
from reccli.ops.diff.compare import Comparison, compare
from reccli.ops.diff.operands import DiffOperand, Rules, Source, operand
from reccli.ops.requests.asked import FARTHEST, Asked
from reccli.recording.reading import Recording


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
    asked, distances = Asked.of(new.exchange.request), {}
    for elder in elders:
        old = Asked.of(elder.exchanges[0].request)
        if _turn(old) == _turn(asked):
            distances[elder] = (old.words_apart(asked), old.parameters_apart(asked), elder.is_misnamed)
    if not distances:
        return None
    least = min(distances.values())
    nearest = [elder for elder, distance in distances.items() if distance == least]
    if len(nearest) > 1 or (least[0] > FARTHEST and len(distances) > 1):
        return None
    return nearest[0]


def _turn(asked: Asked) -> object:
    return asked.endpoint, asked.model, [role for role in asked.roles if role not in ("system", "developer")]
