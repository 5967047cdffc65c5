"""The JSON contract. Keys may be added here, but never renamed or removed."""

import math
from collections.abc import Iterable

from reccli.model import Choice, Exchange, Json, Token, mean_logprob, perplexity
from reccli.render import words
from reccli.wire import json_text
from reccli.wire.json_text import finite


def lines(objects: Iterable[Json]) -> bytes:
    return b"".join([json_text.dump(item) + b"\n" for item in objects])


def exchange(shown: Exchange) -> Json:
    summary = shown.summary
    return {
        "file": shown.file,
        "exchange": shown.number,
        "container": shown.container,
        "dialect": shown.dialect,
        "kind": shown.kind,
        "test_id": shown.test_id,
        "model": shown.model,
        "endpoint": words.endpoint(shown),
        "status": shown.status,
        "streamed": shown.streamed,
        "chunks": shown.chunks,
        "choices": [_choice(choice) for choice in shown.choices],
        "usage": shown.usage._asdict() if shown.usage else None,
        "timings": finite(shown.timings._asdict()) if shown.timings else None,
        "summary": summary.headline if summary else None,
        "details": summary.details if summary else [],
        "body": finite(summary.value) if summary and shown.kind == "unknown" else None,
        "error": shown.error._asdict() if shown.error else None,
        "warnings": [problem.message for problem in shown.problems],
    }


def _choice(choice: Choice) -> Json:
    return {
        "index": choice.number,
        "text": choice.text,
        "reasoning": choice.reasoning,
        "refusal": choice.refusal,
        "finish_reason": choice.finish_reason,
        "tool_calls": [finite(call._asdict()) for call in choice.tool_calls],
        "tokens": [_token(token) for token in choice.tokens],
        "mean_logprob": finite(mean_logprob(choice.tokens)),
        "perplexity": finite(perplexity(choice.tokens)),
        "notes": choice.notes,
    }


def _token(token: Token) -> Json:
    top = [
        {"token": text, "logprob": logprob if math.isfinite(logprob) else finite(logprob)}
        for text, logprob in token.top
    ]
    return {"token": token.text, "logprob": finite(token.logprob), "top": top}
