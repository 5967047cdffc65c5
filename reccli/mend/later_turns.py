"""Guesses what a test would have sent after a miss. It stops there, so its trace does not have the later turns."""

import json
from collections.abc import Iterator, Sequence
from itertools import product

from reccli.mend.storing import Adoption
from reccli.model import Json, Request
from reccli.requests import fit
from reccli.requests.changes import compare_requests
from reccli.requests.nearest import RecordedTurn
from reccli.wire import json_text, merging
from reccli.wire.patches import identical

_SPELLINGS = list(product([(",", ":"), (", ", ": ")], [False, True]))  # separators, and whether all is escaped to ASCII


def guess_later_turns(adopted: Adoption, *, is_forced: bool) -> Iterator[Adoption]:
    """Yield an adoption for each later turn that seems to need the same change as an adopted miss."""
    first = adopted.turn
    for turn in _list_later_turns(adopted):
        stored = turn.exchange.request
        try:
            body = merging.merged(first.exchange.request.body, adopted.body, stored.body)
        except merging.Conflict:
            continue
        url = adopted.url if stored.url == first.exchange.request.url else None
        if identical(body, stored.body) and not url:
            continue
        expected = turn.reader.read(Request(stored.method, url or stored.url, body=body))
        if (
            is_forced
            or not fit.judge(turn.located, turn.asked, expected, compare_requests(turn.asked, expected)).obstacle
        ):
            yield Adoption(turn, adopted.reason, body, _spelled_like(adopted.text, body), url=url, is_guess=True)


def _list_later_turns(adopted: Adoption) -> list[RecordedTurn]:
    first, turns = adopted.turn, adopted.reason.turns
    candidates = [turn for turn in turns if turn is not first and _needs_the_same_change(turn, first)]
    if first.recording.turn_group:
        return _without_dead_turns(candidates, first, turns)
    return candidates


def _without_dead_turns(
    candidates: Sequence[RecordedTurn], first: RecordedTurn, turns: Sequence[RecordedTurn]
) -> list[RecordedTurn]:
    """Leave out the files that earlier recordings of a test left behind.

    They go on from a reply that is not played, or have a twin whose settings are more like those of the first turn.
    """
    reached = [first, *(turn for turn in turns if turn.is_played)]
    nearest: dict[tuple[str, ...], int] = {first.history.said: -1}
    found = []
    for turn in sorted(candidates, key=lambda turn: (len(turn.history.said), turn.asked.parameters_apart(first.asked))):
        is_a_start = not any(turn.history.extends(other.history) for other in turns)
        if not is_a_start and not any(turn.history.quotes(each.history, every_call=False) for each in reached):
            continue
        apart = turn.asked.parameters_apart(first.asked)
        if nearest.setdefault(turn.history.said, apart) == apart:
            reached.append(turn)
            found.append(turn)
    return found


def _needs_the_same_change(turn: RecordedTurn, first: RecordedTurn) -> bool:
    """Tell whether `turn` comes after `first` in its conversation, or is a later call with just the same settings."""
    if turn.is_played or not turn.may_follow(first):
        return False
    if turn.recording.is_misnamed or turn.recording.test_id != first.recording.test_id:
        return False
    later, earlier = turn.asked, first.asked
    if not later.address.has_operation_of(earlier.address) or later.model != earlier.model:
        return False
    refers_back = any(name.startswith("previous_") for name in later.parameters)
    return turn.history.extends(first.history) or refers_back or later.parameters == earlier.parameters


def _spelled_like(example: str | None, body: Json) -> str | None:
    """Return a body as the client that wrote an example would write it, or None if that cannot be told."""
    if example is None:
        return None
    value = json_text.parse_or_keep(example)
    for separators, is_escaped in _SPELLINGS:
        if json.dumps(value, separators=separators, ensure_ascii=is_escaped) == example:
            is_escaped = is_escaped or (example.isascii() and separators[0] != ",")  # as Python's own default is
            return json.dumps(_ordered_like(value, body), separators=separators, ensure_ascii=is_escaped)
    return None


def _ordered_like(example: Json, value: Json) -> Json:
    """Return a value with its keys in the order of an example's. Other keys stay behind the one that they follow."""
    if not isinstance(example, dict) or not isinstance(value, dict):
        return value
    known = {key: rank for rank, key in enumerate(example)}
    ranks, rank = {}, -1
    for key in value:
        ranks[key] = rank = known.get(key, rank)
    return {key: _ordered_like(example.get(key), value[key]) for key in sorted(value, key=ranks.__getitem__)}
