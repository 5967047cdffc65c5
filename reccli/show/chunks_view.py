"""Prints the table of `show --chunks`, with one line per chunk."""

from reccli.dialects.common import media
from reccli.model import Json
from reccli.output.screen import Column, Screen, Spans, cut
from reccli.output.words import decimal, quoted
from reccli.recording.exchanges import LocatedExchange
from reccli.show.chunks import Chunk, Contribution, chunks
from reccli.wire import json_text

_STYLES = {
    "text": "green",
    "reasoning": "magenta",
    "refusal": "red",
    "call": "cyan",
    "arguments": "cyan",
    "finish": "bold",
}
_ENVELOPE = (
    *("id", "object", "created", "created_at", "model"),
    *("system_fingerprint", "obfuscation", "service_tier", "index"),
)
_LONGEST_REMAINDER = 160
_MOST_LOGPROBS = 3


def table(screen: Screen, located: LocatedExchange, *, full: bool) -> None:
    columns = [
        Column("#", right=True, style="dim"),
        Column("choice", right=True),
        Column("kind", least=14),
        Column("logprob", right=True, least=9),
        Column("content", least=40),
    ]
    several = len(located.exchange.choices) > 1
    screen.table(columns, (_row(chunk, several_choices=several) for chunk in chunks(located)), "  ", whole=full)


def _row(chunk: Chunk, *, several_choices: bool) -> Spans:
    said, logprobs, choices = [], [], ""
    for item in chunk.contributions:
        if item.kind == "logprobs":
            logprobs += item.value
        else:
            said.append(item)
    if several_choices:
        choices = ",".join(dict.fromkeys(str(item.choice) for item in chunk.contributions))
    logprob = " ".join(map(decimal, logprobs[:_MOST_LOGPROBS]))
    if len(logprobs) > _MOST_LOGPROBS:
        logprob += " …"
    if not said:
        return [str(chunk.number), choices, ("other", "dim"), logprob, (_remainder(chunk.event), "dim")]
    kinds = "+".join(dict.fromkeys(item.kind for item in said))
    return [str(chunk.number), choices, (kinds, _STYLES.get(said[0].kind, "")), logprob, " ".join(map(_content, said))]


def _content(item: Contribution) -> str:
    if item.kind in ("call", "finish"):
        return str(item.value)
    return quoted(media.without_data_urls(item.value))


def _remainder(event: Json) -> str:
    """Return the content of a chunk that adds no text, without the fields that every chunk has."""
    return cut(json_text.readable(media.abridged(_pruned(event))), _LONGEST_REMAINDER)


def _pruned(value: Json) -> Json:
    if isinstance(value, list):
        return [item for item in map(_pruned, value) if item != {}]
    if not isinstance(value, dict):
        return value
    kept = {}
    for key, item in value.items():
        if key not in _ENVELOPE and (item := _pruned(item)) not in (None, "", [], {}):
            kept[key] = item
    return kept
