"""Writes a recording as stable plain text for `git diff`, with all that `diff` would compare and none of the noise."""

from collections.abc import Iterator, Sequence
from zlib import crc32

from reccli.dialects.common.media import abridged
from reccli.meaning import prompt_meaning, urls_and_headers
from reccli.meaning.exchange_meaning import meaning
from reccli.meaning.prompt_meaning import Links, is_empty
from reccli.model import Choice, Exchange, Json, Location, Token, mean_logprob
from reccli.output.words import safe
from reccli.recording.reading import Recording
from reccli.secrets.hiding import HiddenSecrets
from reccli.secrets.search import Policy
from reccli.wire.json_text import readable
from reccli.wire.patches import identical, lookup, walk

_PLACES = 5  # a checksum has no tolerance, so numbers are rounded first


def text(recording: Recording) -> str:
    blocks, secrets = [], HiddenSecrets(Policy(), recording)
    for exchange in secrets.recording.exchanges:
        lines = list(_lines(exchange, meaning(exchange, secrets.recording.issued_ids)))
        lines[1:1] = [f"credential: {place}" for place in secrets.list_places(exchange.number)]
        blocks.append("\n".join(lines) + "\n")
    return safe("\n".join(blocks))


def _lines(exchange: Exchange, found: Json) -> Iterator[str]:
    yield " · ".join(filter(None, [f"== {exchange.kind}", exchange.model]))
    yield from _request(exchange, found)
    if exchange.prompt_tokens:
        yield f"prompt logprobs: {_logprobs(exchange.prompt_tokens)}"
    for choice, tree in zip(exchange.choices, found["choices"], strict=True):
        yield from _choice(choice, tree)
    yield from _result(found)
    if found.get("usage"):
        yield "usage: " + " · ".join(f"{count} {name}" for name, count in found["usage"].items())
    if exchange.error:
        yield from _section("error", str(exchange.error))
    if found["damaged"]:
        yield "warning: cut short, or partly unreadable"
    yield from _rest(exchange, found)


def _request(exchange: Exchange, found: Json) -> Iterator[str]:
    start = [found.get("method"), urls_and_headers.unstreamed(found.get("url", "")), found.get("status")]
    if any(start):
        yield " ".join(str(part) for part in start if part)
    if exchange.request.model not in (None, exchange.model):
        yield f"asked for: {exchange.request.model}"
    yield from _leaves("request header", found.get("request_headers", {}))
    settings = prompt_meaning.settings(exchange.prompt, Links({}, 0))
    for name, value in sorted(found.get("parameters", {}).items()):
        if name in settings:
            name = settings[name].stored_as
        for item in _one_a_line(value):
            yield f"{name}: {readable(item, sort_keys=True)}"
    for message in found.get("prompt", ()):
        yield from _message(dict(message))
    yield from sorted(
        f"empty in {_dotted(('request', *location))}: {readable(fields, sort_keys=True)}"
        for location, fields in _list_empty(exchange.request.body)
    )


def _list_empty(body: Json) -> Iterator[tuple[Location, dict[str, Json]]]:
    """Yield the place of each object in a request's body that has empty fields, with those fields."""
    for location, value in walk(body):
        if isinstance(value, dict) and (empty := {key: item for key, item in value.items() if is_empty(item)}):
            yield location, empty


def _one_a_line(value: Json) -> list[Json]:
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return value
    return [value]


def _message(message: dict[str, Json]) -> Iterator[str]:
    yield from _section(message.pop("role"), message.pop("text"))
    yield from map(_call, message.pop("tool_calls"))
    if message["parts"] in ([], [{"type": "text"}]):
        del message["parts"]
    for key, value in message.items():
        items = value if key == "parts" else [value]
        for item in items:
            yield f"  ({key}: {readable(item, sort_keys=True)})"


def _choice(choice: Choice, tree: Json) -> Iterator[str]:
    for channel in ("reasoning", "refusal", "commentary"):
        if tree[channel]:
            yield from _section(channel, tree[channel])
    yield from _section(f"reply {choice.number}" if choice.number else "reply", tree["text"])
    yield from map(_call, tree["tool_calls"])
    for tool in tree["provider_tools"]:
        yield f"  the provider ran {tool['name']}({readable(tool['input'], sort_keys=True)})"
        yield from _leaves("    output", tool["output"])
    for citation in tree["citations"]:
        yield f"  cites {readable(citation, sort_keys=True)}"
    for note in choice.notes:
        yield f"  ({note})"
    yield f"finish: {choice.finish_reason}"
    if choice.tokens:
        yield f"logprobs: {_logprobs(choice.tokens)}"


def _call(call: dict[str, Json]) -> str:
    line = f"  → {call['name']}({readable(call['arguments'], sort_keys=True)})"
    if rest := {key: value for key, value in call.items() if key not in ("name", "arguments")}:
        line += f" {readable(rest, sort_keys=True)}"
    return line


def _logprobs(tokens: Sequence[Token]) -> str:
    facts = [f"{len(tokens)} tokens"]
    if (mean := mean_logprob(tokens)) is not None:
        facts.append(f"mean {mean:.3f}")
    if unmeasured := sum(not token.is_measured for token in tokens):
        facts.append(f"{unmeasured} unmeasured")
    return " · ".join([*facts, _checksum(tokens)])


def _result(found: Json) -> Iterator[str]:
    for vector in found.get("embeddings", ()):
        start = " ".join(f"{number:.{_PLACES}f}" for number in vector[:4])
        yield f"{len(vector)} dimensions: {start} … ({_checksum(vector)})"
    for name, entry in sorted(found.get("models", {}).items()):
        yield f"{name}: {readable(entry, sort_keys=True)}"
    result = found.get("result")
    if isinstance(result, str):
        yield from _section("result", result)
    elif result is not None:
        yield from _section("result", readable(result, indent=1))


def _rest(exchange: Exchange, found: Json) -> Iterator[str]:
    yield from _leaves("rest", found["rest"])
    for location, value in _leaf_values(found["echo"]):
        if not identical(value, abridged(lookup(exchange.request.body, *location))):
            yield f"echo {_dotted(location)}: {readable(value)}"
    yield from _leaves("response header", found.get("response_headers", {}))
    yield from _leaves("recorder", found["recorder"])
    if layout := _layout(exchange.rest.layout):
        yield f"layout: {layout}"
    if exchange.rest.token_details:
        yield f"token details: {_checksum(sorted(exchange.rest.token_details.items()))}"


def _layout(tree: Json) -> str:
    """Return the words in a reply's layout, without their places.

    A stream then reads like its unstreamed twin, where the API allows.
    """
    found = set()
    for location, value in walk(tree):
        if isinstance(value, str):
            found.add(urls_and_headers.unstreamed(value))
        elif type(value) is int and value not in location:  # an index that is not just the item's place
            found.add(f"{location[-1]}={value}")
    return " ".join(sorted(found))


def _leaves(title: str, tree: Json) -> Iterator[str]:
    for location, value in _leaf_values(tree):
        yield f"{title} {_dotted(location)}".rstrip() + f": {readable(value)}"


def _leaf_values(tree: Json, location: Location = ()) -> Iterator[tuple[Location, Json]]:
    if isinstance(tree, dict):
        for key in sorted(tree):
            yield from _leaf_values(tree[key], (*location, key))
    elif isinstance(tree, list) and any(isinstance(item, dict) for item in tree):
        for position, item in enumerate(tree):
            yield from _leaf_values(item, (*location, position))
    elif tree is not None:
        yield location, tree


def _dotted(location: Location) -> str:
    return ".".join(map(str, location))


def _checksum(value: Json) -> str:
    return f"crc {crc32(ascii(_rounded(value)).encode()):08x}"


def _rounded(value: Json) -> Json:
    if isinstance(value, float):
        return round(value, _PLACES) + 0.0  # and not minus zero
    if isinstance(value, list | tuple):
        return list(map(_rounded, value))
    return value


def _section(title: str, body: str) -> Iterator[str]:
    yield f"{title}:"
    if body:
        for line in body.split("\n"):
            yield line and f"  {line}"
