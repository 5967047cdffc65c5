"""`show --chunks`: one line per chunk."""

from collections.abc import Sequence

from reccli.dialects import prompts
from reccli.model import Json
from reccli.ops.chunks import Chunk, Contribution
from reccli.render.screen import Column, Screen, Spans, cut
from reccli.render.words import decimal, quoted
from reccli.wire import json_text

_STYLES = {
    "text": "green",
    "reasoning": "magenta",
    "refusal": "red",
    "call": "cyan",
    "arguments": "cyan",
    "finish": "bold",
}
_ENVELOPE = {
    "id",
    "object",
    "created",
    "created_at",
    "model",
    "system_fingerprint",
    "obfuscation",
    "service_tier",
    "index",
}
_LONGEST_REMAINDER = 160


def table(screen: Screen, chunks: Sequence[Chunk], *, several_choices: bool, full: bool) -> None:
    columns = [
        Column("#", right=True, style="dim"),
        Column("choice", right=True),
        Column("kind", least=14),
        Column("logprob", right=True, least=9),
        Column("content", least=40),
    ]
    screen.table(columns, (_row(chunk, several_choices=several_choices) for chunk in chunks), "  ", whole=full)


def _row(chunk: Chunk, *, several_choices: bool) -> Spans:
    said = [item for item in chunk.contributions if item.kind != "logprobs"]
    logprobs = [value for item in chunk.contributions if item.kind == "logprobs" for value in item.value]
    choices = ",".join(dict.fromkeys(str(item.choice) for item in chunk.contributions)) if several_choices else ""
    logprob = " ".join(map(decimal, logprobs[:3])) + (" …" if len(logprobs) > 3 else "")
    if not said:
        return [str(chunk.number), choices, ("other", "dim"), logprob, (_remainder(chunk.event), "dim")]
    kinds = "+".join(dict.fromkeys(item.kind for item in said))
    return [str(chunk.number), choices, (kinds, _STYLES.get(said[0].kind, "")), logprob, " ".join(map(_spell, said))]


def _spell(item: Contribution) -> str:
    return str(item.value) if item.kind in ("call", "finish") else quoted(prompts.without_data_urls(item.value))


def _remainder(event: Json) -> str:
    """What a chunk that adds no text does hold, without the fields that every chunk has."""
    return cut(prompts.without_base64(json_text.readable(_pruned(event))), _LONGEST_REMAINDER)


def _pruned(value: Json) -> Json:
    if isinstance(value, list):
        return [kept for item in value if (kept := _pruned(item)) != {}]
    if isinstance(value, dict):
        kept = {key: _pruned(item) for key, item in value.items() if key not in _ENVELOPE}
        return {key: item for key, item in kept.items() if item not in (None, "", [], {})}
    return value
