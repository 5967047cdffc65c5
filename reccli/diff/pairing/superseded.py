"""Compares each new file with the older file that it replaces.

A recorder that names files by request leaves the older one in place.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from reccli.errors import ReccliError
from reccli.evidence.liveness import judge_liveness
from reccli.meaning.compare import Comparison, compare
from reccli.meaning.operands import DiffOperand, FileVersion, Rules, operand
from reccli.recording.reading import Recording
from reccli.requests.identity import Part
from reccli.requests.parsed_request import FARTHEST, ParsedRequest
from reccli.wire.patches import identical


class UntouchedFiles:
    """The files that a revision did not touch. A folder is read when a new file in it is first looked up."""

    def __init__(self, beside: Callable[[str], Iterable[FileVersion]]) -> None:
        self._beside = beside
        self._by_folder: dict[str, dict[str | None, list[FileVersion]]] = {}

    def find_same_test(self, recording: Recording) -> list[Recording]:
        """Return the untouched recordings in the same folder that hold turns of the same test."""
        group = recording.turn_group
        if group is None or not group.test_id:
            return []
        if group.folder not in self._by_folder:
            self._by_folder[group.folder] = self._index_by_test(recording.file)
        return [source.load() for source in self._by_folder[group.folder].get(group.test_id, [])]

    def _index_by_test(self, file: str) -> dict[str | None, list[FileVersion]]:
        by_test: dict[str | None, list[FileVersion]] = {}
        for source in self._beside(file):
            with suppress(ReccliError):
                by_test.setdefault(source.load().test_id, []).append(source)
        return by_test


def pair_with_older_files(
    results: Iterable[Comparison | ReccliError], untouched: UntouchedFiles, rules: Rules
) -> Iterator[Comparison | ReccliError]:
    for result in results:
        if isinstance(result, Comparison) and result.status == "added" and result.b:
            older = _nearest(result.b, untouched.find_same_test(result.b.recording))
            yield compare(operand(older, 0, rules), result.b, rules) if older else result
        else:
            yield result


def _nearest(new: DiffOperand, untouched: list[Recording]) -> Recording | None:
    """Return the older recording of the same turn that is nearest to a new one, or None if several are equally near."""
    asked, distances = ParsedRequest.from_exchange(new.exchange), {}
    for older in untouched:
        old = ParsedRequest.from_exchange(older.exchanges[0])
        if old.is_same(asked, without=~(Part.ADDRESS | Part.MODEL)) and _list_speakers(old) == _list_speakers(asked):
            has_another_reply = not identical(older.documents[0].get("response"), new.stored.document.get("response"))
            distances[older] = (
                has_another_reply,  # `adopt` keeps the reply in a file that it copies
                old.words_apart(asked),
                -judge_liveness(older),
                old.parameters_apart(asked),
            )
    if not distances:
        return None
    least = min(distances.values())
    nearest = [older for older, distance in distances.items() if distance == least]
    has_another_reply, words_apart, *_ = least
    if len(nearest) > 1 or (has_another_reply and words_apart > FARTHEST and len(distances) > 1):
        return None
    return nearest[0]


def _list_speakers(asked: ParsedRequest) -> list[str]:
    return [role for role in asked.roles if role not in ("system", "developer")]
