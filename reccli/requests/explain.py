"""`why`: compares each request with the recording that it was meant for."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from reccli.evidence import watch
from reccli.evidence.runs import Runs
from reccli.meaning.masks import Masks
from reccli.model import Request
from reccli.model.sent import DRIFT, SentRequest
from reccli.recording.reading import Recording
from reccli.requests import assignment, causes, fresh_values, nearest, remedies
from reccli.requests.changes import RequestChange, compare_requests, compare_spelling
from reccli.requests.explanation import Explanation, is_displaced
from reccli.requests.nearest import Distance, LiveRequest, RecordedTurn
from reccli.requests.parsed_request import ParsedRequest, RequestReader
from reccli.secrets.scrubber import Scrubber
from reccli.secrets.shapes import PLACEHOLDER
from reccli.wire.patches import identical

MasksFor = Callable[[str], Masks]  # given a recording's path
_Compare = Callable[[ParsedRequest, ParsedRequest], list[RequestChange]]

_OTHER_ORDER = "the calls come in another order"
_REPEATED = "the recorder repeats an earlier exchange in place of the right one"


def explain_all(
    requests: Iterable[SentRequest],
    recordings: Iterable[Recording],
    runs: Runs,
    masks_for: MasksFor,
    scrubber: Scrubber,
) -> list[Explanation]:
    by_owner: dict[str | None, list[RecordedTurn]] = {}
    for recording in recordings:
        group = recording.turn_group
        turns = nearest.list_recorded_turns(recording, runs, masks_for(recording.file))
        by_owner[runs.name(recording.file)] = turns
        if group:
            by_owner.setdefault(group.test_id, []).extend(turns)
    by_test: dict[tuple[str | None, str | None], list[SentRequest]] = {}
    for sent in requests:
        by_test.setdefault((sent.file, sent.test_id), []).append(sent)

    found = []
    for (file, test_id), its_requests in by_test.items():
        turns = by_owner.get(file or test_id, [])
        if its_requests[0].key and not turns:  # the recorder falls back on those that name no test
            turns = by_owner.get(None, [])
        has_passed = runs.ending(test_id) == watch.PASSED
        repeated = _find_repeated_places(its_requests, runs)
        for request, near in find_nearest(its_requests, turns, masks_for(file or "")).items():
            if explanation := _explain(request, near, turns, runs.has_changed, scrubber):
                if explanation.is_displaced and request.sent.position in repeated and not near[0].is_played:
                    explanation = replace(explanation, cause=_REPEATED, turns=(), is_played_a_repeat=True)
                found.append(replace(explanation, has_passed=has_passed))
    return _with_advice(found, scrubber)


def _find_repeated_places(requests: Sequence[SentRequest], runs: Runs) -> set[int | None]:
    """Return the positions of the exchanges that one test was played for several different requests."""
    if not requests[0].file or requests[0].is_served:
        return set()
    repeated: set[int | None] = set()
    for alone in runs.each_alone:  # two configurations may each play an exchange once
        places = Counter(sent.position for sent in requests if sent.status == DRIFT and alone.has_request(sent))
        for plays in alone.plays(str(runs.project.root / requests[0].file)):
            places.update(plays.exact if len(plays.tests) == 1 else ())
        repeated.update(position for position, count in places.items() if count > 1)
    return repeated


def _with_advice(explained: Sequence[Explanation], scrubber: Scrubber) -> list[Explanation]:
    """Return each explanation with its advice, whose reason may quote a recorded reply."""
    found = []
    for each in remedies.advise_all(explained):
        if each.nearest:
            reason = scrubber.with_secrets_of(each.nearest.recording).clean_text(each.advice.reason)
            each = replace(each, advice=replace(each.advice, reason=reason))
        found.append(each)
    return found


def find_nearest(
    requests: Sequence[SentRequest], turns: Sequence[RecordedTurn], masks: Masks
) -> dict[LiveRequest, list[RecordedTurn]]:
    """Return for each request of one test its nearest turn, if any, followed by those that are just as near."""
    reader = turns[0].reader if turns else RequestReader(None, masks)
    live = [LiveRequest(sent, reader.read(sent)) for sent in requests]
    if requests[0].file:
        return assignment.settle(live, turns)
    return {request: nearest.find(request, turns) for request in live}


def distance_of_file(
    sent: SentRequest, own_file: str, masks_for: MasksFor, recording: Recording
) -> tuple[Distance, str] | None:
    """Return how near a recording comes to a request, with its path, or None if it is not near.

    A request without a test is held against every recording, and this spares keeping them all in memory.
    """
    turns = _list_untraced_turns([recording], masks_for)
    if not turns or os.path.abspath(recording.file) == os.path.abspath(own_file):
        return None
    request = LiveRequest(sent, turns[0].reader.read(sent))
    distances = [nearest.distance(request, turn) for turn in turns]
    near = [distance for distance in distances if distance.is_near]
    if not near:
        return None
    return min(near), recording.file


def nearest_files(distances: Sequence[tuple[Distance, str]]) -> list[str]:
    least = min((distance for distance, _ in distances), default=None)
    return [file for distance, file in distances if distance == least]


def explain_among(
    sent: SentRequest, recordings: Iterable[Recording], masks_for: MasksFor, scrubber: Scrubber
) -> list[Explanation]:
    """Explain a request that comes from no trace."""
    explanation = explain_against(sent, _list_untraced_turns(recordings, masks_for), scrubber)
    return _with_advice([explanation] if explanation else [], scrubber)


def explain_against(sent: SentRequest, turns: Sequence[RecordedTurn], scrubber: Scrubber) -> Explanation | None:
    """Return how a request differs from the nearest of some turns, without advice. Return None if it does not."""
    ((request, near),) = find_nearest([sent], turns, Masks()).items()
    return _explain(request, near, turns, lambda _: True, scrubber)


def _list_untraced_turns(recordings: Iterable[Recording], masks_for: MasksFor) -> list[RecordedTurn]:
    turns = []
    for recording in recordings:
        turns += [RecordedTurn(recording, located, masks_for(recording.file)) for located in recording.located]
    return turns


def _explain(
    request: LiveRequest,
    near: Sequence[RecordedTurn],
    turns: Sequence[RecordedTurn],
    has_changed: Callable[[str], bool],
    scrubber: Scrubber,
) -> Explanation | None:
    """Explain why none of the turns holds a request.

    Return None if one holds it by now, or differs only in noise that replay does not mind.
    """
    sent, live = request.sent, request.parsed
    if sent.refusal:
        return Explanation(sent, live, sent.refusal)
    if named := [turn for turn in turns if sent.key and sent.key in turn.recording.file]:
        if has_changed(named[0].recording.file):
            return None
        return Explanation(sent, live, "its recording is not where the recorder looks; see `reccli check`", named[0])
    if not turns and (sent.test_id or sent.file or sent.key):
        return Explanation(sent, live, "nothing is recorded for the test")
    if not near:
        return Explanation(sent, live, "no recording is near")

    turn, *rivals = near
    unexplained = Explanation(sent, live, "", turn, (), rivals, turns)
    scrubber = scrubber.with_secrets_of(turn.recording).with_credentials_of(turn.exchange.request)
    changes = _compare_without_secrets(compare_requests, turn.asked, live, scrubber)
    if sent.status == DRIFT:
        return _explain_drift(unexplained, turn, changes, scrubber)
    if changes := changes or _compare_without_secrets(compare_spelling, turn.asked, live, scrubber):
        return _with_cause(unexplained, turn, changes, scrubber)
    if sent.is_served or not (sent.key or sent.file):
        return None
    return _explain_equal_miss(unexplained, turn, has_changed(turn.recording.file), scrubber)


def _compare_without_secrets(
    compare: _Compare, stored: ParsedRequest, live: ParsedRequest, scrubber: Scrubber
) -> list[RequestChange]:
    """Return the changes between two requests, with no secret in their values.

    A live request has lost its own secrets, so it is not known whether one has changed. That is only suggested when
    nothing else has.
    """
    changes = compare(stored, live)
    if not changes:
        return changes
    clean_stored, clean_live = _clean(stored, scrubber), _clean(live, scrubber)
    if clean_stored is stored and clean_live is live:
        return changes
    return compare(clean_stored, clean_live) or [replace(each, a=PLACEHOLDER, b=PLACEHOLDER) for each in changes]


def _clean(request: ParsedRequest, scrubber: Scrubber) -> ParsedRequest:
    clean = scrubber.clean_request(Request(request.method, request.url, body=request.body))
    if clean.url == request.url and identical(clean.body, request.body):
        return request
    return ParsedRequest(request.method, clean.url, clean.body)


def _explain_drift(
    drift: Explanation, turn: RecordedTurn, changes: Sequence[RequestChange], scrubber: Scrubber
) -> Explanation | None:
    is_recorded = all(change.is_noise for change in changes)
    if not is_displaced(drift.sent, turn):
        return None if is_recorded else _with_cause(drift, turn, changes, scrubber)
    if turn.is_needed:
        return replace(drift, cause="it is sent more often than it was recorded", turns=())
    if is_recorded:
        return replace(drift, cause=_OTHER_ORDER)
    changed = _with_cause(drift, turn, changes, scrubber)
    return replace(changed, cause=f"{changed.cause}, {_OTHER_ORDER}")


def _with_cause(
    explanation: Explanation, turn: RecordedTurn, changes: Sequence[RequestChange], scrubber: Scrubber
) -> Explanation:
    fresh = fresh_values.find_fresh_values(changes)
    if not fresh:
        return replace(explanation, cause=causes.describe_cause(changes), changes=changes)
    masks = fresh_values.as_masks(fresh)
    stored, live = turn.asked.masked(masks), explanation.live.masked(masks)
    lasting = _compare_without_secrets(compare_requests, stored, live, scrubber)
    phrases = [*dict.fromkeys(f"{shape.name} is new on every run" for shape in fresh), causes.describe_cause(lasting)]
    return replace(explanation, cause=", ".join(filter(None, phrases)), changes=changes, fresh=fresh)


def _explain_equal_miss(
    miss: Explanation, turn: RecordedTurn, has_changed: bool, scrubber: Scrubber
) -> Explanation | None:
    """Explain why the recorder did not find a request that, as far as reccli compares, is recorded."""
    sent, unmasked = miss.sent, RequestReader(turn.recording.container)
    if sent.file and turn.is_played:
        return replace(miss, cause="it is sent more often than it was recorded", turns=())
    stored, live = unmasked.read(turn.exchange.request), unmasked.read(sent)
    if masked := _compare_without_secrets(compare_spelling, stored, live, scrubber):
        return replace(miss, cause="the recorder still compares a masked value", changes=masked, fresh=())
    if sent.key:
        return replace(miss, cause="its recording is misnamed")
    stored_bytes = turn.located.stored.request_data
    if sent.text is not None and stored_bytes and sent.text.encode("utf-8", "surrogateescape") != stored_bytes:
        return replace(miss, cause="the body is spelled differently")
    if has_changed:
        return None
    return replace(miss, cause="its URL and body are as recorded, so the recorder compares something else", turns=())
