"""Makes llama-server score a given reply, with a grammar that allows only that reply's tokens.

The server takes logprobs before it applies a grammar. Tokens are forced by id, as text can be cut otherwise. Only
where the server joined the tokens of a character, and gave no id for most of them, is the text forced.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from reccli.dialects.common import logprobs
from reccli.model import Exchange, Json
from reccli.wire.patches import lookup


class TokenId(NamedTuple):
    id: int
    text: str  # which shows whether two models share a vocabulary
    is_joined: bool


TokenIds: TypeAlias = list[TokenId]

_OTHER_CONSTRAINTS = ("response_format", "json_schema", "n")


def read_token_ids(events: Sequence[Json]) -> TokenIds:
    """Return the tokens of a reply's first choice, without the one that ends it. There are none if any lacks an id."""
    entries: list[Json] = []
    for event in events:
        for choice in lookup(event, "choices") or ():
            if not lookup(choice, "index"):
                entries += lookup(choice, "logprobs", "content") or ()
    if entries and not lookup(entries[-1], "token"):
        entries.pop()
    if not all(type(lookup(entry, "id")) is int for entry in entries):
        return []
    tokens = zip(entries, logprobs.from_entries(entries), strict=True)
    return [TokenId(entry["id"], token.text, token.is_joined) for entry, token in tokens]


def find_obstacle(exchange: Exchange, ids: TokenIds) -> str | None:
    """Return the reason why a recorded reply cannot be followed, or None."""
    if exchange.prompt.tools:
        return "it offers tools, and llama-server then takes no grammar"
    if not ids or not exchange.choices:
        return "its reply has no token ids; rerun it on llama-server with --logprobs first"
    choice = exchange.choices[0]
    is_counted = exchange.usage is not None and exchange.usage.output == len(choice.tokens)
    if not is_counted and _spell(ids) != choice.text:
        return "its logprobs leave out some of its tokens"
    return None


def with_grammar(body: dict[str, Json], ids: TokenIds) -> dict[str, Json]:
    free = {name: value for name, value in body.items() if name not in _OTHER_CONSTRAINTS}
    grammar = "root ::= " + " ".join(map(_force, ids))
    return free | {"grammar": grammar, "cache_prompt": False}  # the cache moves logprobs more than Q8_0 does


def _force(token: TokenId) -> str:
    if not token.is_joined:
        return f"<[{token.id}]>"
    return '"' + "".join(f"\\U{ord(character):08x}" for character in token.text) + '"'


def is_followed(wanted: TokenIds, got: TokenIds) -> bool:
    """Tell whether a server scored these tokens. It may cut a forced text otherwise, and so reach its limit sooner."""
    for number, token in enumerate(wanted):
        if number >= len(got) or (got[number].id, got[number].text) != (token.id, token.text):
            has_forced_text = any(each.is_joined for each in wanted[: number + 1])
            return has_forced_text and bool(got) and _spell(wanted).startswith(_spell(got))
    return len(got) == len(wanted)


def _spell(ids: TokenIds) -> str:
    return "".join(token.text for token in ids)
