"""Writes the sentence that opens a summary."""

from reccli.diff.review import phrases
from reccli.diff.summary import rows
from reccli.diff.summary.scorecard import CHANCE, Tally
from reccli.diff.summary.totals import ENOUGH_PROMPTS, DiffSummary
from reccli.plurals import counted
from reccli.requests.soundness import Fault

# What a side does that has a fault, and what is counted.
_CLAIMS = {
    Fault.MISSING: ("has no result for", "request", "for"),
    Fault.EMPTY: ("gives no answer in", "reply", "in"),
    Fault.REFUSED: ("refuses in", "reply", "in"),
    Fault.BROKEN_DEMANDS: ("breaks a demand of the request in", "reply", "in"),
    Fault.ERRORS: ("gives an error for", "request", "for"),
    Fault.CUT_OFF: ("is cut off in", "reply", "in"),
    Fault.INVALID_TOOL_CALLS: ("breaks its tool schemas in", "call", "in"),
    Fault.INVALID_FORMAT: ("breaks the requested format in", "reply", "in"),
}


_CLAIM_OF_ANY_FAULT = ("has a fault in", "reply", "in")


def state_verdict(summary: DiffSummary) -> str:
    """Say in which count the sides differ most surely, or else how alike they are, and what that rests on."""
    if not summary.pairs and not summary.judged:
        return "No recording has a partner, so nothing was compared."
    sentences = [f"{_compare_sides(summary)}."]
    answer = summary.agree["answer"]
    if answer.total and not _is_sure(summary):
        sentences.append(f"The answers agree in {answer.passed:,} of {counted(answer.total, 'pair')}.")
    if alone := summary.prompts_alone:
        basis = f"{summary.all_prompts - alone:,} of {counted(summary.all_prompts, 'prompt')}"
        sentences.append(f"This rests on {basis}; {alone:,} {'has' if alone == 1 else 'have'} no partner.")
    return " ".join(sentences)


def _compare_sides(summary: DiffSummary) -> str:
    claim = _claim_surest(summary)
    if claim and _is_sure(summary):
        return claim
    if summary.kl:
        divergence = _state_divergence(summary, summary.kl)
        if not summary.judged:
            return divergence
        return f"{divergence}; {'no count of faults differs beyond chance' if claim else 'neither has more faults'}"
    if claim:
        return f"{claim}, which may be chance"
    if summary.judged:
        has_faults = summary.scores[0].faulty.failed
        return "Both sides have as many faults of each kind" if has_faults else "Neither side has a fault"
    if not summary.scored:
        return "No pair holds a model's reply"
    return "The logprobs show no divergence" if summary.kl == 0 else "No logprobs could be compared"


def _state_divergence(summary: DiffSummary, kl: float) -> str:
    divergence = f"{summary.letter} diverges from A by at least {phrases.nats(kl)} nats a token"
    prompts = len(summary.prompts)
    if summary.pairs_with_logprobs < summary.judged + summary.scored:
        return f"{divergence}, on {summary.pairs_with_logprobs:,} of {counted(summary.all_prompts, 'prompt')}"
    return f"{divergence}, on only {counted(prompts, 'prompt')}" if prompts < ENOUGH_PROMPTS else divergence


def _is_sure(summary: DiffSummary) -> bool:
    discords = [summary.discord[fault] for fault in _list_uneven(summary)]
    return any(discord.chance_of_either < CHANCE for discord in (*discords, summary.discord_in_all))


def _list_uneven(summary: DiffSummary) -> list[Fault]:
    a, b = summary.scores
    return [fault for fault in Fault if len(a.faults[fault].failed) != len(b.faults[fault].failed)]


def _claim_surest(summary: DiffSummary) -> str | None:
    """Name the kind of fault that differs most surely, unless all faults together say more."""
    a, b = summary.scores
    chances = {fault: summary.discord[fault].chance_of_either for fault in _list_uneven(summary)}
    surest = min(chances, key=chances.__getitem__, default=None)
    in_all = summary.discord_in_all.chance_of_either
    if len(a.faulty.failed) != len(b.faulty.failed) and (surest is None or in_all < chances[surest]):
        return _claim(summary.letter, a.faulty, b.faulty, _CLAIM_OF_ANY_FAULT)
    return _claim(summary.letter, a.faults[surest], b.faults[surest], _CLAIMS[surest]) if surest else None


def _claim(letter: str, few: Tally, many: Tally, wording: tuple[str, str, str]) -> str:
    better, worse = "A", letter
    if len(few.failed) > len(many.failed):
        better, worse, few, many = worse, better, many, few
    does, noun, preposition = wording
    things = counted(many.total, noun, "replies" if noun == "reply" else f"{noun}s")
    others = rows.format_failures(few) if few.failed else "none"
    return f"{worse} {does} {len(many.failed):,} of {things}; {better} {preposition} {others}"
