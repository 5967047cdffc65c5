"""The JSON contract of `diff`."""

from reccli.model import Json
from reccli.ops.diff.compare import Comparison, DiffOperand
from reccli.ops.diff.models import Agreement
from reccli.ops.diff.tokens import TokenComparison
from reccli.render.diff import phrases
from reccli.wire.json_text import finite


def comparison(shown: Comparison, agreement: Agreement | None = None) -> Json:
    changes = [
        {"path": phrases.path(change), "a": change.a, "b": change.b, **(change.measures or {})}
        for change in shown.changes
    ]
    return finite(
        {
            "a": shown.a and _side(shown.a),
            "b": shown.b and _side(shown.b),
            "same": shown.same,
            "status": shown.status,
            "changes": changes,
            "shared_tokens": shown.tokens and shown.tokens.shared,
            "logprobs": shown.tokens and _logprobs(shown.tokens),
            **({"agree": agreement._asdict()} if agreement else {}),
        }
    )


def _side(side: DiffOperand) -> Json:
    exchange = side.exchange
    return {"file": exchange.file, "exchange": exchange.number, "model": exchange.model, "test_id": exchange.test_id}


def _logprobs(tokens: TokenComparison) -> Json:
    forks = [{"token": fork.token, "logprob": fork.logprob, "other_logprob": fork.other} for fork in tokens.forks or ()]
    return {
        "parting": dict(zip("ab", forks, strict=False)) or None,
        "tokenizers_differ": tokens.tokenizers_differ,
        "mean_gap": tokens.mean_gap,
        "largest_gap": tokens.largest_gap,
        "perplexity": dict(zip("ab", tokens.perplexities, strict=True)),
    }
