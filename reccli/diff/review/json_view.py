"""Builds the JSON of `diff`. Keys may be added here, but never renamed or removed."""

from reccli.diff.agreements import Agreement
from reccli.meaning.compare import Comparison
from reccli.meaning.divergence import Divergence, pooled
from reccli.meaning.operands import DiffOperand
from reccli.meaning.tokens import TokenComparison
from reccli.model import Json
from reccli.output import change_text
from reccli.wire.json_text import finite


def comparison_as_json(shown: Comparison, agreement: Agreement | None = None) -> Json:
    row = {
        "a": shown.a and _side(shown.a),
        "b": shown.b and _side(shown.b),
        "same": shown.same,
        "status": shown.status,
        "changes": list(map(change_text.as_json, shown.changes)),
        "set_aside": shown.set_aside,
        "not_compared": shown.left_out,
        "shared_tokens": shown.tokens and shown.tokens.shared,
        "logprobs": shown.tokens and _logprobs(shown.tokens),
    }
    same_context = pooled(shown.positions)
    row["divergence"] = same_context and divergence_as_json(same_context)
    if agreement:
        row["agree"] = agreement.same
    return finite(row)


def _side(side: DiffOperand) -> Json:
    exchange = side.exchange
    return {"file": exchange.file, "exchange": exchange.number, "model": exchange.model, "test_id": exchange.test_id}


def _logprobs(tokens: TokenComparison) -> Json:
    parting = {}
    for letter, fork in zip("ab", tokens.forks or (), strict=False):
        parting[letter] = {"token": fork.token, "logprob": fork.logprob, "other_logprob": fork.other}
    return {
        "parting": parting or None,
        "tokenizers_differ": tokens.tokenizers_differ,
        "mean_gap": tokens.mean_gap,
        "largest_gap": tokens.largest_gap,
        "perplexity": dict(zip("ab", tokens.perplexities, strict=True)),
    }


def divergence_as_json(found: Divergence) -> Json:
    return {
        "positions": found.positions,
        "ranked": found.ranked,
        "same_top": found.same_top,
        "kl_lower_bound": found.kl_lower_bound,
        "coverage": found.coverage,
        "mean_change": found.mean_change,
        "rms_change": found.rms_change,
        "shared_perplexity": dict(zip("ab", found.perplexities, strict=True)),
    }
