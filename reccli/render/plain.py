"""Stable plain text for `git diff`: the meaning of each exchange, with no path, id or time."""

from collections.abc import Iterator, Sequence
from zlib import crc32

from reccli.model import Exchange, Json, mean_logprob
from reccli.ops.diff.meaning import meaning
from reccli.render.words import safe
from reccli.wire.json_text import readable


def text(exchanges: Sequence[Exchange]) -> str:
    return safe("\n".join("".join(f"{line}\n" for line in _lines(exchange)) for exchange in exchanges))


def _lines(exchange: Exchange) -> Iterator[str]:
    found = meaning(exchange)
    yield f"== {exchange.kind}" + (f" · {exchange.model}" if exchange.model else "")
    for name, value in sorted(found.get("parameters", {}).items()):
        is_long_list = isinstance(value, list) and any(isinstance(item, dict) for item in value)
        yield from (f"{name}: {readable(item, sort_keys=True)}" for item in (value if is_long_list else [value]))
    for message in found.get("prompt", ()):
        yield from _section(message["role"], message["text"], message["tool_calls"])
    for choice, tree in zip(exchange.choices, found["choices"], strict=True):
        for channel in ("reasoning", "refusal"):
            yield from _section(channel, tree[channel]) if tree[channel] else ()
        yield from _section("reply", choice.text, tree["tool_calls"])
        yield from (f"  ({note})" for note in choice.notes)
        facts = [f"finish: {choice.finish_reason}"]
        if (mean := mean_logprob(choice.tokens)) is not None:
            facts.append(f"mean logprob: {mean:.3f}")
        yield " · ".join(facts)
    for vector in found.get("embeddings", ()):
        rounded = [f"{number:.5f}" for number in vector]
        yield f"{len(vector)} dimensions: {' '.join(rounded[:4])} … (crc {crc32(' '.join(rounded).encode()):08x})"
    yield from found.get("models", ())
    if found.get("result") is not None:
        yield from _section(
            "result", found["result"] if isinstance(found["result"], str) else readable(found["result"], indent=1)
        )
    if found.get("usage"):
        yield "usage: " + " · ".join(f"{count} {way}" for way, count in found["usage"].items())
    if exchange.error:
        yield from _section("error", str(exchange.error))
    if found["damaged"]:
        yield "warning: cut short, or partly unreadable"


def _section(title: str, body: str, calls: Sequence[Json] = ()) -> Iterator[str]:
    yield f"{title}:"
    yield from (f"  {line}" if line else "" for line in body.split("\n") if body)
    yield from (f"  → {call['name']}({readable(call['arguments'], sort_keys=True)})" for call in calls)
