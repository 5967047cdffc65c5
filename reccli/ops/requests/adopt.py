"""`adopt`: stores a live request in the nearest recording, and keeps the reply."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum

from reccli.errors import ReccliError
from reccli.evidence.runs import Runs
from reccli.model import Json
from reccli.model.changes import Create, FileChange, Rename, fingerprint
from reccli.model.sent import MISS
from reccli.ops.edit.planning import path_beside, plan_edit
from reccli.ops.requests import causes, fit
from reccli.ops.requests.changes import compare_requests
from reccli.ops.requests.nearest import RecordedTurn
from reccli.ops.requests.parsed_request import ParsedRequest
from reccli.ops.requests.why import Explanation
from reccli.recording import writing
from reccli.recording.reading import Recording
from reccli.wire import merging
from reccli.wire.patches import Put, gather, identical


class Remedy(Enum):
    ADOPT = "adopt"
    ADOPT_PROMPTS = "adopt --prompts"
    RECORD = "record"


@dataclass(frozen=True)
class Adoption:
    turn: RecordedTurn
    body: Json
    note: str
    key: str | None = None  # that the recorder will look for


@dataclass
class AdoptPlan:
    groups: list[list[FileChange]] = field(default_factory=list)  # one for each test
    left: list[tuple[Explanation, str]] = field(default_factory=list)


def choose_remedy(explained: Explanation) -> tuple[Remedy, str]:
    """Return the weakest command that mends a request, and the reason if plain `adopt` is not enough."""
    if reason := _obstacle(explained):
        return Remedy.RECORD, reason
    if _judge(explained).changes_the_prompt:
        return Remedy.ADOPT_PROMPTS, "the prompt changed, which takes --prompts"
    return Remedy.ADOPT, ""


def _obstacle(explained: Explanation) -> str | None:
    nearest = explained.nearest
    if nearest is None or not explained.can_be_compared:
        return explained.cause
    if explained.rivals:
        return "several recordings are equally near"
    if not explained.sent.is_whole:
        return "the trace has it only in part, since credentials are left out"
    if not nearest.recording.naming:  # the exchange is changed in place, rather than copied under a new name
        if not nearest.has_true_position:
            return "the recorder did not load the cassette as it is stored"
        if nearest.is_needed or (nearest.is_played and explained.sent.status == MISS):
            return "its nearest exchange is played for another request"
        if not isinstance(explained.sent.body, dict):
            return "its body is not JSON"
    return _judge(explained).obstacle


def _judge(explained: Explanation) -> fit.Fit:
    assert explained.nearest
    return fit.judge(explained.nearest.located, explained.nearest.asked, explained.live, explained.changes)


def select(explained: Sequence[Explanation], test: str, cause: str) -> list[Explanation]:
    """Return the explanations that `--test` and `--cause` select.

    A text that is a whole cause selects only that cause, and any other text selects the causes that contain it.
    """
    chosen = [each for each in explained if test in (each.sent.test_id or "")]
    wanted = cause.replace("`", "")
    exact = [each for each in chosen if wanted in _list_wordings(each)]
    return exact or [each for each in chosen if any(wanted in wording for wording in _list_wordings(each))]


def _list_wordings(explained: Explanation) -> list[str]:
    wordings = (explained.cause, causes.summarise_cause(explained.changes))
    return [wording.replace("`", "") for wording in wordings if wording]


def plan(chosen: Sequence[Explanation], everything: Sequence[Explanation], runs: Runs, *, prompts: bool) -> AdoptPlan:
    """Plan adopting the `chosen` requests.

    `everything` is all of the run's requests, since another one may need the same recording.
    """
    planned = AdoptPlan()
    claims = _claims(everything)
    by_test: dict[str | None, list[Explanation]] = {}
    for explained in chosen:
        needed, reason = choose_remedy(explained)
        if explained.nearest and (conflict := _conflict(explained.nearest, claims, runs)):
            planned.left.append((explained, conflict))
        elif needed is Remedy.ADOPT or (prompts and needed is Remedy.ADOPT_PROMPTS):
            by_test.setdefault(explained.sent.file or explained.sent.test_id, []).append(explained)
        else:
            planned.left.append((explained, reason))
    for group in by_test.values():
        try:
            planned.groups.append(_changes(_adoptions(group, claims), claims))
        except ReccliError as error:
            planned.left += [(explained, error.cause) for explained in group]
    return planned


def _conflict(nearest: RecordedTurn, claims: Counter[RecordedTurn], runs: Runs) -> str | None:
    if runs.has_changed(nearest.recording.file):
        return "its recording has changed since the trace; make a new one"
    if claims[nearest] > 1 and not nearest.recording.naming:
        return "several different requests want one exchange"
    return None


def _claims(everything: Sequence[Explanation]) -> Counter[RecordedTurn]:
    distinct = {(each.nearest, repr(each.sent.body), each.sent.key) for each in everything if each.nearest}
    return Counter(nearest for nearest, _, _ in distinct)


def _adoptions(group: Sequence[Explanation], claims: Counter[RecordedTurn]) -> list[Adoption]:
    found, later = [], {}
    held = [turn.asked.body for turn in group[0].turns if turn.recording.naming]
    for explained in group:
        assert explained.nearest
        found.append(Adoption(explained.nearest, explained.sent.body, explained.cause, explained.sent.key))
        if explained.sent.status == MISS:
            for adoption in _later_turns(explained, explained.nearest):
                if not claims[adoption.turn] and adoption.body not in held:
                    later[adoption.turn] = adoption
    return [*found, *later.values()]


def _later_turns(explained: Explanation, first: RecordedTurn) -> Iterator[Adoption]:
    """Yield an adoption for each later turn that needs the same change.

    A test stops at its first miss, so the trace does not have those turns.
    """
    for turn in explained.turns:
        if turn.is_played or not _needs_the_same_change(turn, first):
            continue
        try:
            body = merging.merged(first.asked.body, explained.sent.body, turn.asked.body)
        except merging.Conflict:
            continue
        expected = ParsedRequest(turn.asked.method, turn.asked.url, body)
        found = compare_requests(turn.asked, expected)
        if not identical(body, turn.asked.body) and not fit.judge(turn.located, turn.asked, expected, found).obstacle:
            yield Adoption(turn, body, f"{explained.cause} (a later turn)")


def _needs_the_same_change(turn: RecordedTurn, first: RecordedTurn) -> bool:
    """Tell whether `turn` comes after `first` in its conversation, or is a later call with just the same settings."""
    later, earlier = turn.asked, first.asked
    if not turn.may_follow(first) or turn.recording.is_misnamed or turn.recording.test_id != first.recording.test_id:
        return False
    if later.endpoint != earlier.endpoint or later.model != earlier.model:
        return False
    refers_back = any(name.startswith("previous_") for name in later.parameters)
    return turn.history.extends(first.history) or refers_back or later.parameters == earlier.parameters


def _changes(adoptions: Sequence[Adoption], claims: Counter[RecordedTurn]) -> list[FileChange]:
    found: list[FileChange] = []
    by_cassette: dict[Recording, list[Adoption]] = {}
    taken = set()
    for adoption in adoptions:
        recording = adoption.turn.recording
        if not recording.naming:
            by_cassette.setdefault(recording, []).append(adoption)
            continue
        change = _plan_under_new_name(adoption, is_shared=claims[adoption.turn] > 1)
        if change.new_path not in taken:
            found.append(change)
            taken.add(change.new_path)
    for recording, its_own in by_cassette.items():
        notes = tuple(dict.fromkeys(adoption.note for adoption in its_own))
        found += plan_edit(recording, _rewritten(recording, its_own), notes)
    return found


def _rewritten(recording: Recording, adoptions: Sequence[Adoption]) -> Recording:
    patches = {}
    for adoption in adoptions:
        located = adoption.turn.located
        patches[located.position] = gather([(located.stored.request_at, Put(adoption.body))])
    return writing.rewrite(recording, patches)


def _plan_under_new_name(adoption: Adoption, *, is_shared: bool) -> Create | Rename:
    old = adoption.turn.recording
    new = _rewritten(old, [adoption])
    assert new.naming
    name = new.naming.right_name
    if adoption.key and adoption.key not in name:
        raise ReccliError("the recorder looks for another name than reccli works out for it")
    if name == os.path.basename(old.file):
        raise ReccliError("its recording is there, but not where the recorder looks; see `reccli check`")
    if adoption.turn.is_needed or is_shared or not old.test_id:
        notes = (adoption.note, "the old one is still read")
        return Create(old.file, fingerprint(old.data), path_beside(old.file, name), new.data, notes)
    return Rename(old.file, fingerprint(old.data), path_beside(old.file, name), new.data, (adoption.note,))
