"""`adopt`: decides which live requests to store in their nearest recordings, whose replies stay."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from reccli.errors import ReccliError
from reccli.mend import later_turns, storing
from reccli.mend.storing import Adoption, Storage
from reccli.model.sent import MISS
from reccli.project import selection
from reccli.requests import causes, remedies
from reccli.requests.explanation import Explanation, Remedy
from reccli.requests.nearest import RecordedTurn
from reccli.requests.remedies import Claims

# Given a turn and whether its adoption would be a guess, this returns any reason to leave the turn alone.
Veto = Callable[[RecordedTurn, bool], str | None]


@dataclass(frozen=True)
class AdoptOptions:
    """What the user asked `adopt` to take."""

    test: str | None = None
    cause: str = ""
    prompts: bool = False
    force: bool = False


@dataclass
class AdoptPlan:
    groups: list[list[Storage]] = field(default_factory=list)  # one for each test
    left: list[tuple[Explanation, str]] = field(default_factory=list)


def select(explained: Sequence[Explanation], wanted: AdoptOptions) -> list[Explanation]:
    """Return the explanations that `--test` and `--cause` select.

    A text that is a whole cause selects only that cause, and any other text selects the causes that contain it.
    """
    chosen = [each for each in explained if not wanted.test or selection.is_part_of(wanted.test, each.owner)]
    sought = wanted.cause.replace("`", "")
    exact = [each for each in chosen if sought in _list_wordings(each)]
    return exact or [each for each in chosen if any(sought in wording for wording in _list_wordings(each))]


def _list_wordings(explained: Explanation) -> list[str]:
    wordings = (explained.cause, causes.summarise_cause(explained.changes))
    return [wording.replace("`", "") for wording in wordings if wording]


def plan(
    chosen: Sequence[Explanation],
    everything: Sequence[Explanation],
    wanted: AdoptOptions,
    veto: Veto,
    *,
    is_trial: bool,
) -> AdoptPlan:
    """Plan adopting the `chosen` requests.

    `everything` is all of the run's requests, since another one may need the same recording. Only a trial, which
    takes back what turns out wrong, may rename a file on a guess.
    """
    planned, claims = AdoptPlan(), Claims(everything)
    by_test: dict[str | None, list[Adoption]] = {}
    claimed = {each.nearest.recording.file for each in everything if each.in_own_cassette and each.nearest}
    for explained in chosen:
        if explained.in_own_cassette:  # it needs another file, and no change to this one
            continue
        turn = explained.nearest
        reason = (turn and veto(turn, False)) or _why_not(explained, wanted)
        if not reason and turn and turn.recording.file in claimed:
            reason = "another test sends what its cassette holds; adopt for that test first"
        if reason or not turn:
            planned.left.append((explained, reason or explained.cause))
        else:
            by_test.setdefault(explained.sent.file or explained.sent.test_id, []).append(
                _adopt(explained, turn, claims)
            )
    for adoptions in by_test.values():
        guesses = [each for each in _guess(adoptions, claims, wanted) if not veto(each.turn, True)]
        guesses = [replace(each, keeps_old_file=not (is_trial and each.turn.recording.test_id)) for each in guesses]
        try:
            if group := storing.plan_storage([*adoptions, *guesses]):
                planned.groups.append(group)
        except ReccliError as error:
            planned.left += [(adoption.reason, error.cause) for adoption in adoptions]
    return planned


def _why_not(explained: Explanation, wanted: AdoptOptions) -> str | None:
    advice = explained.advice
    if advice.remedy not in (Remedy.ADOPT, Remedy.ADOPT_PROMPTS) and not (wanted.force and advice.can_force):
        return advice.reason
    if advice.changes_the_prompt and not wanted.prompts:
        return remedies.NEEDS_PROMPTS
    return None


def _adopt(explained: Explanation, turn: RecordedTurn, claims: Claims) -> Adoption:
    sent, changed = explained.sent, {change.location[0] for change in explained.changes}
    may_be_read = turn.is_needed or claims.on_turn[turn] > 1 or not turn.recording.test_id or not sent.key
    return Adoption(
        turn,
        explained,
        turn.exchange.request.body if explained.is_displaced and not changed else sent.body,
        sent.text,
        sent.method if "method" in changed else None,
        sent.url if "url" in changed else None,
        keeps_old_file=may_be_read,
    )


def _guess(adoptions: Sequence[Adoption], claims: Claims, wanted: AdoptOptions) -> list[Adoption]:
    """Return the guesses at the turns after a test's last miss. A request that comes from no trace has no test."""
    by_test = {each.reason.sent.test_id: each for each in adoptions if each.reason.sent.status == MISS}
    guesses: dict[RecordedTurn, Adoption] = {}
    for adoption in by_test.values():
        if adoption.reason.sent.file or adoption.reason.sent.key:
            guesses |= {each.turn: each for each in later_turns.guess_later_turns(adoption, is_forced=wanted.force)}
    return [guess for turn, guess in guesses.items() if not claims.on_turn[turn]]
