"""Chooses the weakest remedy for each explained request, and says why nothing weaker does."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from reccli.model.sent import DRIFT, MISS
from reccli.requests import fit, renamed_tools
from reccli.requests.explanation import Advice, Explanation, Remedy
from reccli.requests.nearest import RecordedTurn

NEEDS_PROMPTS = "the prompt changed, which takes --prompts"
NEEDS_A_MATCHER = "turn off `allow_playback_repeats`, or add `body` to the recorder's `match_on`"


class Claims:
    """What all the requests of a run want, since one that is adopted may take what another needs."""

    def __init__(self, explained: Sequence[Explanation]) -> None:
        wants = {
            (each.nearest, repr(each.live.body), each.sent.key, each.is_displaced)
            for each in explained
            if each.nearest and each.can_be_compared
        }
        self.on_turn: Counter[RecordedTurn] = Counter(turn for turn, *_ in wants)
        places = {(each.sent.file, each.sent.position, each.nearest) for each in explained if each.sent.status == DRIFT}
        self._on_place = Counter((file, position) for file, position, _ in places)
        self._with_strays = {each.sent.file for each in explained if not each.can_be_compared}
        self._needed_places: set[tuple[str | None, int | None]] = set()
        for file, turns in {each.sent.file: each.turns for each in explained if each.is_displaced}.items():
            self._needed_places.update((file, turn.position) for turn in turns if turn.is_needed)

    def forbid_moving(self, explained: Explanation) -> str | None:
        place = explained.sent.file, explained.sent.position
        if explained.sent.file in self._with_strays:
            return "another request of its cassette has no recording"
        if self._on_place[place] > 1 or place in self._needed_places:
            return "its place in the cassette is played for another request too"
        return None


def advise_all(explained: Sequence[Explanation]) -> list[Explanation]:
    claims = Claims(explained)
    return [replace(each, advice=_advise(each, claims)) for each in explained]


def _advise(explained: Explanation, claims: Claims) -> Advice:
    nearest = explained.nearest
    if explained.is_played_a_repeat:
        return Advice(Remedy.CONFIGURE, NEEDS_A_MATCHER)
    if nearest is None or not explained.can_be_compared:
        return Advice(Remedy.RECORD, explained.cause)
    obstacle = _find_obstacle(explained, nearest, claims)
    verdict = fit.judge(nearest.located, nearest.asked, explained.live, explained.changes)
    advice = Advice(Remedy.ADOPT, "", not obstacle, verdict.changes_the_prompt, verdict.doubts)
    if explained.fresh is not None:
        return replace(advice, remedy=Remedy.MASK, reason="a value is new on every run, which no recording can hold")
    if not explained.rivals and (
        renames := renamed_tools.find_renamed_tools(nearest, explained.live, explained.changes)
    ):
        reason = "a tool was renamed, which takes the `reccli replace` that `why` prints"
        return replace(advice, remedy=Remedy.REPLACE, reason=reason, renamed_tools=renames)
    if obstacle := obstacle or verdict.obstacle:
        return replace(advice, remedy=Remedy.RECORD, reason=obstacle)
    if verdict.changes_the_prompt:
        return replace(advice, remedy=Remedy.ADOPT_PROMPTS, reason=NEEDS_PROMPTS)
    return advice


def _find_obstacle(explained: Explanation, nearest: RecordedTurn, claims: Claims) -> str | None:
    """Return a reason why a request cannot be stored, whatever its user vouches for."""
    if explained.rivals:
        return "several recordings are equally near"
    if not explained.sent.is_whole:
        return "the trace has it only in part, since credentials are left out"
    if nearest.recording.naming:  # it can be copied under a new name, where a cassette is changed in place
        return None
    if not nearest.has_true_position:
        return "the recorder did not load the cassette as it is stored"
    if nearest.is_needed or (nearest.is_played and explained.sent.status == MISS):
        return "its nearest exchange is played for another request"
    if claims.on_turn[nearest] > 1:
        return "several different requests want one exchange"
    if not isinstance(explained.sent.body, dict) and explained.sent.body != nearest.exchange.request.body:
        return "its body is not JSON"
    return claims.forbid_moving(explained) if explained.is_displaced else None
