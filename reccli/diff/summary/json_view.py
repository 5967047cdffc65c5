"""Builds the JSON of `diff --summary`. Keys may be added here, but never renamed or removed."""

from collections.abc import Sequence

from reccli.diff.review.json_view import divergence_as_json
from reccli.diff.summary import rows
from reccli.diff.summary.gates import GateResult
from reccli.diff.summary.scorecard import Example, Score
from reccli.diff.summary.totals import ENOUGH_PROMPTS, WORST_PROMPTS, DiffSummary
from reccli.diff.summary.verdict import state_verdict
from reccli.model import Json
from reccli.requests.soundness import Fault
from reccli.wire.json_text import finite


def as_json(summary: DiffSummary, gates: Sequence[GateResult], *, full: bool) -> Json:
    agree = {}
    for name, tally in summary.agree.items():
        agree[name] = {"same": tally.passed, "of": tally.total}
    examples = {name: tally.failed for name, tally in summary.agree.items()}
    examples |= summary.alone | {
        "prompts_differ": summary.other_prompts,
        "fewer_input_tokens": summary.shortened_prompts,
    }
    row = {
        "verdict": state_verdict(summary),
        "pairs": summary.pairs,
        "ambiguous": len(summary.alone["ambiguous"]),
        "unpaired": len(summary.alone["unpaired"]),
        "prompts_differ": len(summary.other_prompts),
        "scored": summary.scored,
        "agree": agree,
        "cosine": summary.cosines._asdict() if summary.cosines else None,
        "caveats": rows.list_caveats(summary),
        "logprobs": _logprobs_as_json(summary, full=full),
        "examples": {name: _examples_as_json(found) for name, found in examples.items()},
        "gates": list(map(_gate_as_json, gates)),
    }
    for side, name, score in zip("ab", summary.names, summary.scores, strict=True):
        row[side] = {"name": name, **_score_as_json(score)}
    return finite(row)


def _logprobs_as_json(summary: DiffSummary, *, full: bool) -> Json:
    found, floor = summary.divergence, summary.noise_floor
    if found is None:
        return None
    median, p99, most = summary.spread or (None, None, None)
    worst = summary.worst_prompts(None if full else WORST_PROMPTS)
    return divergence_as_json(found) | {
        "prompts": len(summary.prompts),
        "too_few": len(summary.prompts) < ENOUGH_PROMPTS,
        "kl_median": median,
        "kl_p99": p99,
        "kl_max": most,
        "kl_interval": summary.interval,
        "noise_floor": floor and divergence_as_json(floor),
        "worst": [{"prompt": each.label, "kl_lower_bound": each.kl} for each in worst],
    }


def _score_as_json(score: Score) -> dict[str, Json]:
    failed = {fault.name.lower(): tally.failed for fault, tally in score.faults.items()}
    failed["faulty"] = score.faulty.failed
    return {
        **{name: len(examples) for name, examples in failed.items()},
        "tool_calls": score.faults[Fault.INVALID_TOOL_CALLS].total,
        "input_tokens": score.input,
        "output_tokens": score.output,
        "cache_write_tokens": score.cache_write,
        "speed": score.speed,
        "seconds": score.seconds,
        "examples": {name: _examples_as_json(examples) for name, examples in failed.items()},
    }


def _gate_as_json(result: GateResult) -> Json:
    examples = _examples_as_json(result.examples)
    return {"gate": result.flag, "holds": result.holds, "reason": result.reason, "examples": examples}


def _examples_as_json(examples: Sequence[Example]) -> list[Json]:
    return [{"file": each.file, "exchange": each.exchange, "reason": each.why or None} for each in examples]
