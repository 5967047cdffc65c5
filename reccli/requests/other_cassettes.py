"""Finds the cassette that holds a test's requests exactly, but has another test's name."""

import hashlib
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from reccli.evidence import watch
from reccli.evidence.runs import Runs
from reccli.meaning import urls_and_headers
from reccli.model import Request
from reccli.model.sent import DRIFT, SentRequest
from reccli.recording.reading import Recording
from reccli.requests.explanation import Advice, Explanation, Remedy
from reccli.requests.nearest import RecordedTurn
from reccli.wire import json_text

CAUSE = "its cassette has another test's name"

Contents = Mapping[str, Sequence[bytes]]  # the digest of each cassette's requests, by the cassette's name in traces
Groups = Mapping[str, Sequence[Explanation]]  # the requests that each cassette fails to hold


def digest(request: Request | SentRequest) -> bytes:
    """Return a key that only the very same request has. A recorder may compare any part, so none is left out."""
    url = urls_and_headers.without_credentials(request.url or "")
    text = json_text.readable([(request.method or "").upper(), url, request.body], sort_keys=True)
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()


def list_contents(recording: Recording) -> tuple[str, list[bytes]] | None:
    if recording.naming or any(each.origin for each in recording.stored.exchanges):
        return None
    return recording.file, [digest(each.request) for each in recording.exchanges]


def group_by_cassette(explained: Sequence[Explanation]) -> dict[str, list[Explanation]]:
    """Return the requests of each cassette that another file could stand in for."""
    groups: dict[str, list[Explanation]] = {}
    for each in explained:
        if each.sent.file:
            groups.setdefault(each.sent.file, []).append(each)
    return {file: group for file, group in groups.items() if _can_be_replaced(group)}


def _can_be_replaced(group: Sequence[Explanation]) -> bool:
    is_of_one_test = len({each.sent.test_id for each in group}) == 1
    return is_of_one_test and all(each.sent.is_whole and not each.sent.refusal for each in group)


def find_holders(groups: Groups, contents: Contents, runs: Runs) -> dict[str, set[str]]:
    """Return for some of the cassettes the others that hold all that its test sent. Its sibling rows go first."""
    by_request: dict[bytes, set[str]] = {}
    for name, requests in contents.items():
        for request in requests:
            by_request.setdefault(request, set()).add(name)
    found = {}
    for file, group in groups.items():
        plays = runs.plays(_path(file, runs))
        own, sent = contents.get(file, ()), {digest(each.sent) for each in group}
        if sent <= set(own) or any(each.count != len(own) or len(each.tests) > 1 for each in plays):
            continue
        sent.update(own[position] for each in plays for position in each.exact)
        holders = set.intersection(*(by_request.get(request, set()) for request in sent))
        holders = {name for name in holders if _suffix(name) == _suffix(file) and contents[name][0] in sent}
        if _has_sent_all(group, runs):
            holders = {name for name in holders if set(contents[name]) == sent}
        rows = {name for name in holders if is_of_same_function(name, file)}
        holders = rows or holders
        # A reply that was recorded for this very test is better than a copy of one that another test uses.
        is_adoptable = all(each.advice.remedy is Remedy.ADOPT for each in group)
        is_own_better = all(is_in_use(name, groups, runs) for name in holders) or (not rows and len(holders) > 1)
        if holders and not (is_adoptable and is_own_better):
            found[file] = holders
    return found


def _has_sent_all(group: Sequence[Explanation], runs: Runs) -> bool:
    return all(each.sent.status == DRIFT for each in group) and runs.ending(group[0].sent.test_id) == watch.PASSED


def is_in_use(name: str, unsatisfied: Collection[str], runs: Runs) -> bool:
    return runs.opened(_path(name, runs)) and name not in unsatisfied


def is_of_same_function(name: str, other: str) -> bool:
    return "[" in name and name.partition("[")[0] == other.partition("[")[0]


def _path(name: str, runs: Runs) -> str:
    return str(runs.project.root / name)


def _suffix(name: str) -> str:
    return os.path.splitext(name)[1]


def explain_by_holder(explained: Explanation, holder: Recording) -> Explanation:
    located = next(each for each in holder.located if digest(each.exchange.request) == digest(explained.sent))
    turn = RecordedTurn(holder, located, has_true_position=False)
    return replace(
        Explanation(explained.sent, explained.live, CAUSE, turn),
        has_passed=explained.has_passed,
        advice=Advice(Remedy.ADOPT),
        in_own_cassette=explained,
    )
