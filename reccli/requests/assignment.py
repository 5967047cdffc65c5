"""Settles which exchange of a cassette each request of one test was meant for.

The requests are settled together, since each exchange answers only one of them. Exact matches come first, so a call
that merely changed its place is never taken for a changed prompt.
"""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterator, Sequence

from reccli.requests import nearest
from reccli.requests.identity import SETTINGS, Part
from reccli.requests.nearest import LiveRequest, RecordedTurn
from reccli.requests.parsed_request import ParsedRequest

_AS_RECORDED = Part.PARAMETER_NAMES | Part.EARLIER_IDS  # a request that differs only in these is meant for that turn
_STAGES: Sequence[Callable[[ParsedRequest], Hashable]] = (
    lambda request: request.digest(_AS_RECORDED),
    lambda request: request.digest(SETTINGS),
    lambda _: None,
)
_REACH = 12  # how many exchanges on each side are tried; trying all would be slow on a cassette with thousands


def settle(requests: Sequence[LiveRequest], turns: Sequence[RecordedTurn]) -> dict[LiveRequest, list[RecordedTurn]]:
    """Return for each request the turn that it was meant for, if any, followed by those that are just as near."""
    free = dict.fromkeys(turn for turn in turns if not turn.is_needed)
    settled: dict[LiveRequest, RecordedTurn] = {}
    for key in _STAGES:
        waiting = [request for request in requests if request not in settled]
        for request, turn in _best_pairs_first(waiting, list(free), key):
            if request not in settled and turn in free:
                settled[request] = turn
                del free[turn]
        if key is _STAGES[0]:
            settled |= _find_repeats([request for request in requests if request not in settled], turns)

    claimants = {turn: request for request, turn in settled.items()}
    by_position = {turn.position: turn for turn in turns if turn.has_true_position}
    left = list(free)
    sketches = [turn.asked.sketch for turn in left]
    found = {}
    for request in requests:
        if request in settled:
            found[request] = [settled[request], *_find_rivals(request, settled[request], left, sketches)]
        elif request.sent.position in by_position:
            found[request] = _unless_claimed(request, [by_position[request.sent.position]], claimants)
        else:
            found[request] = _unless_claimed(request, nearest.find(request, turns), claimants)
    return found


def _best_pairs_first(
    requests: Sequence[LiveRequest], turns: Sequence[RecordedTurn], key: Callable[[ParsedRequest], Hashable]
) -> Iterator[tuple[LiveRequest, RecordedTurn]]:
    alike: dict[Hashable, tuple[list[LiveRequest], list[RecordedTurn]]] = {}
    for request in requests:
        alike.setdefault(key(request.parsed), ([], []))[0].append(request)
    for turn in turns if requests else ():
        alike.setdefault(key(turn.asked), ([], []))[1].append(turn)
    for its_requests, its_turns in alike.values():
        ranks = {}
        for number, request in enumerate(its_requests):
            for steps, turn in _within_reach(request, number, its_turns):
                apart = nearest.distance(request, turn)
                if apart.is_near and _could_be_moved(request, turn):
                    ranks[request, turn] = (apart, steps)
        yield from sorted(ranks, key=ranks.__getitem__)


def _within_reach(request: LiveRequest, number: int, turns: Sequence[RecordedTurn]) -> list[tuple[int, RecordedTurn]]:
    """Return the turns around the place where a request is expected, each with its distance from that place.

    A miss has no place in the cassette, so its `number` among the requests stands in.
    """
    played = request.sent.position
    if played is None:
        start = max(0, min(number, len(turns) - 1) - _REACH)
        end = number + _REACH if number else len(turns)  # most tests stop at their first miss, so it may look at all
        return [(abs(index - number), turn) for index, turn in enumerate(turns[start:end], start)]
    middle = bisect_left(turns, played, key=lambda turn: turn.position)
    return [(abs(turn.position - played), turn) for turn in turns[max(0, middle - _REACH) : middle + _REACH]]


def _could_be_moved(request: LiveRequest, turn: RecordedTurn) -> bool:
    """Tell whether a turn is alike enough to take the place of the one that was played for a request."""
    if request.sent.position in (None, turn.position):
        return True
    return turn.asked.roles == request.parsed.roles and turn.asked.has_address_of(request.parsed)


def _find_repeats(requests: Sequence[LiveRequest], turns: Sequence[RecordedTurn]) -> dict[LiveRequest, RecordedTurn]:
    """Return the requests whose exact turn another request got, so that they take no turn that is merely near."""
    by_digest = {turn.asked.digest(_AS_RECORDED): turn for turn in turns} if requests else {}
    repeats = {}
    for request in requests:
        turn = by_digest.get(request.parsed.digest(_AS_RECORDED))
        if turn and turn.asked.has_address_of(request.parsed):
            repeats[request] = turn
    return repeats


def _find_rivals(
    request: LiveRequest, chosen: RecordedTurn, free: Sequence[RecordedTurn], sketches: Sequence[str]
) -> list[RecordedTurn]:
    """Return the free turns that are as near as the chosen one. Their `sketches` rule most of them out quickly."""
    if request.sent.position == chosen.position:
        return []
    least = nearest.distance(request, chosen)
    close = [free[number] for number, _ in request.parsed.find_close_sketches(sketches, least.words)]
    as_near = [turn for turn in close if nearest.distance(request, turn) == least]
    return [turn for turn in as_near if not nearest.is_played_after(turn, chosen)]


def _unless_claimed(
    request: LiveRequest, near: list[RecordedTurn], claimants: dict[RecordedTurn, LiveRequest]
) -> list[RecordedTurn]:
    """Return the turns near a request, unless the nearest is meant for a request that says something else."""
    if near and near[0] in claimants and not claimants[near[0]].parsed.is_same(request.parsed, without=SETTINGS):
        return []
    return near
