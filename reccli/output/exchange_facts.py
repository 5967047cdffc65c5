"""Lists the facts at the top of an exchange, such as its model and its usage."""

from reccli.model import Exchange, Timings, Usage
from reccli.output import words
from reccli.plurals import counted


def facts(exchange: Exchange) -> list[tuple[str, str | None]]:
    return [
        ("model", _model(exchange)),
        ("endpoint", exchange.request.url and _joined(" ", exchange.request.method, words.endpoint(exchange))),
        ("test", exchange.test_id),
        ("format", _joined(" · ", exchange.container, exchange.dialect, _delivery(exchange))),
        ("usage", _usage(exchange.usage or Usage())),
        ("speed", _speed(exchange.timings or Timings())),
        ("finish", _finish(exchange)),
    ]


def _joined(separator: str, *parts: str | None) -> str:
    return separator.join(filter(None, parts))


def _model(exchange: Exchange) -> str | None:
    model, requested = exchange.model, exchange.request.model
    if model and requested and requested not in model and model not in requested:
        return f"{model} (asked for {requested})"
    return model


def _delivery(exchange: Exchange) -> str | None:
    if exchange.chunks is not None:
        return counted(exchange.chunks, "chunk")
    if exchange.choices:
        return "not streamed"
    return None


def _usage(usage: Usage) -> str:
    counts = []
    for count, name in zip(usage, ("in", "out", "cached", "reasoning", "written to cache"), strict=True):
        if count or (count == 0 and name in ("in", "out")):
            counts.append(f"{count:,} {name}")
    return " · ".join(counts)


def _speed(timings: Timings) -> str:
    parts = []
    if timings.prompt_per_second:
        parts.append(f"prompt {timings.prompt_per_second:,.1f} tokens/s")
    if timings.output_per_second:
        parts.append(f"output {timings.output_per_second:,.1f} tokens/s")
    if timings.cached_tokens is not None:
        parts.append(counted(timings.cached_tokens, "cached token"))
    if timings.prompt_progress:
        parts.append("{:,}/{:,} processed".format(*timings.prompt_progress))
    return " · ".join(parts)


def _finish(exchange: Exchange) -> str | None:
    if not any(choice.finish_reason for choice in exchange.choices):
        return None
    return ", ".join(str(choice.finish_reason or "–") for choice in exchange.choices)
