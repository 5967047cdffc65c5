"""`prune --exchanges`: finds the exchanges of a cassette that its tests pass without playing."""

from collections.abc import Sequence
from dataclasses import dataclass

from reccli.evidence.runs import Runs
from reccli.evidence.source import owners
from reccli.meaning.gists import gist
from reccli.meaning.masks import Masks
from reccli.model.changes import FileChange
from reccli.prune import other_readers, verdicts
from reccli.prune.gathering import Evidence
from reccli.prune.verdicts import Need, Proof, Verdict
from reccli.recording.reading import Recording
from reccli.rewrite import drop

REASON = "its test passed without playing it"
SERVED_REASON = "not played by this run, but a test that did not run may ask the server for it"


@dataclass(frozen=True)
class Unplayed:
    verdict: Verdict  # of the file, as it would be if no run had opened it
    gists: dict[int, str]  # by exchange
    change: FileChange | None  # None if nothing proves them unused
    lost_models: frozenset[str]  # those that the cassette would no longer have an exchange of


def find_partly_played(found: Sequence[Verdict], evidence: Evidence) -> list[Verdict]:
    """Return the cassettes whose unplayed exchanges nothing else can need.

    Any doubt that would keep a whole file keeps its exchanges too.
    """
    candidates, first = [verdict.candidate for verdict in found], []
    missed = {sent.file for sent in evidence.runs.requests if sent.position is None}
    for candidate in candidates:
        if not candidate.ownership.cassette or candidate.path in evidence.kept:
            continue
        if evidence.runs.name(candidate.path) in missed:  # that request may be meant for one of them
            continue
        if _is_partly_played(candidate.path, evidence.runs):
            owner = owners.find_owner(candidate.path, candidate.ownership, evidence.project)
            if verdicts.passed_in(owners.list_possible_modules(owner, evidence.project), owner, evidence):
                first.append(Verdict(candidate, REASON, owner, Proof.TRACES))
    return [verdict for verdict in other_readers.spare_if_others_may_read(first, candidates, evidence) if verdict.proof]


def find_partly_served(found: Sequence[Verdict], evidence: Evidence) -> list[Verdict]:
    """Return the cassettes that `serve` played from. What it left out is only listed, since a test may be skipped."""
    runs, served = evidence.runs, []
    for verdict in found:
        path = verdict.candidate.path
        if runs.was_served(path) and runs.plays(path) and path not in evidence.kept and not runs.has_changed(path):
            served.append(Verdict(verdict.candidate, SERVED_REASON, need=Need.A_PERSON, is_unread=True))
    return served


def _is_partly_played(path: str, runs: Runs) -> bool:
    """Tell whether only part of a cassette was played, by tests that all passed, in traces that still hold."""
    if runs.holes or not runs.is_only_replayed(path) or runs.has_changed(path):
        return False
    for alone in runs.each_alone:  # a test that one configuration left midway may go on to more in that one
        if any(plays.played and not all(map(alone.has_passed, plays.tests)) for plays in alone.plays(path)):
            return False
    played, count = set(), 0
    for plays in runs.plays(path):
        if not all(map(runs.has_passed, plays.tests)):
            return False
        played.update(plays.played)
        count = max(count, plays.count)
    return 0 < len(played) < count


def find_unplayed(verdict: Verdict, recording: Recording, evidence: Evidence) -> Unplayed | None:
    plays = evidence.runs.plays(recording.file)
    if any(each.count != len(recording.located) for each in plays):
        return None
    played = set().union(*(each.played for each in plays)) | _find_wanted(recording, evidence.runs)
    # Other traffic stays: a download that a warm cache spared in this run is needed on a fresh machine.
    model_calls = [each for each in recording.exchanges if each.is_model_call]
    listed = model_calls if verdict.proof else recording.exchanges
    gists = {each.number: gist(each) for each in listed if each.number not in played}
    if not gists:
        return None
    if not verdict.proof:
        return Unplayed(verdict, gists, None, frozenset())
    staying = [each.stored for each in recording.located if each.exchange.number not in gists]
    lost_models = verdict.candidate.models - owners.list_models(staying)
    return Unplayed(verdict, gists, drop.drop(recording, gists).change, lost_models)


def _find_wanted(recording: Recording, runs: Runs) -> set[int]:
    """Return the positions of the exchanges that drifted requests were meant for, though others were played."""
    from reccli.requests import explain  # slow to import, and plain `prune` does without it
    from reccli.secrets.scrubber import Scrubber
    from reccli.secrets.search import Policy

    name = runs.name(recording.file)
    requests = [sent for sent in runs.requests if sent.file == name]
    explained = explain.explain_all(requests, [recording], runs, lambda _: Masks(), Scrubber(Policy()))
    wanted = set()
    for each in explained:
        if each.nearest:
            wanted |= {turn.position for turn in (each.nearest, *each.rivals)}
    return wanted
