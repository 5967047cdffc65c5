"""Makes llama-server score a given reply, with a grammar that allows only that reply's tokens.

The server takes logprobs before it applies a grammar. Tokens are forced by id, as text can be cut otherwise.
"""

from collections.abc import Sequence
from typing import TypeAlias

from reccli.model import Exchange, Json
from reccli.wire.patches import lookup

TokenIds: TypeAlias = list[tuple[int, str]]  # each with its text, which shows whether two models share a vocabulary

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
    ids = [(lookup(entry, "id"), lookup(entry, "token")) for entry in entries]
    return ids if all(type(id_) is int for id_, _ in ids) else []


def find_obstacle(exchange: Exchange, ids: TokenIds) -> str | None:
    """Return the reason why a recorded reply cannot be followed, or None."""
    if exchange.prompt.tools:
        return "it offers tools, and llama-server then takes no grammar"
    if not ids or not exchange.choices:
        return "its reply has no token ids; rerun it on llama-server with --logprobs first"
    choice = exchange.choices[0]
    is_counted = exchange.usage is not None and exchange.usage.output == len(choice.tokens)
    if not is_counted and "".join(text for _, text in ids) != choice.text:
        return "its logprobs leave out some of its tokens"
    return None


def with_grammar(body: dict[str, Json], ids: TokenIds) -> dict[str, Json]:
    free = {name: value for name, value in body.items() if name not in _OTHER_CONSTRAINTS}
    grammar = "root ::= " + " ".join(f"<[{id_}]>" for id_, _ in ids)
    return free | {"grammar": grammar, "cache_prompt": False}  # the cache moves logprobs more than Q8_0 does
