"""Home-made recordings and logs: objects with a request and a response, alone or in a list under any key.

Many projects write their own recorder, and most arrive at this layout. It is tried after every named recorder's.
"""

import re
from collections.abc import Iterator

from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import YAML_PREAMBLE, Language, Syntax
from reccli.containers.protocol import Container, MessageForm, StoredExchange, StoredFile
from reccli.containers.request_response import entries, layouts, logged_fields
from reccli.model import Json, Problem
from reccli.wire.nodes import Node
from reccli.wire.patches import lookup

_DEEPEST_LIST = 3  # levels below the top of the file
_MOST_TRIED = 50  # items of a list, before it is taken for other data
_OPENING = YAML_PREAMBLE + rb"(?:- )?[\w-]+:"
_HTTP_KEYS = b"".join(rb"(?=(?s:.*?)[ \n{]%s:)" % key for key in (rb"method", rb"ur[il]", rb"response"))
_HTTP_IN_YAML = Syntax(Language.YAML, _OPENING, rb"\A(?=(?s:.*)request:(?<!\wrequest:))" + _HTTP_KEYS, is_certain=False)
# How a reply ended, as a value. The description of an API has that only as a key, or in examples.
_ENDING = rb"""eason(?<=[_hp][rR]eason)\\?"?: ?\\?"?(?:stop|end_turn|tool_|length|max_tokens|STOP)"""
_NO_STREAM_OR_API = rb"(?!%s(?:openapi:|swagger:|data: ?\{))" % YAML_PREAMBLE  # which open as YAML does too
_LOG_IN_YAML = Syntax(Language.YAML, _NO_STREAM_OR_API + _OPENING, _ENDING, is_certain=False)
_REQUEST_WORDS = (b"ethod", b"messages", b"contents", b"prompt", b"input")


class _Logged(MessageForm):
    def as_received(self, stored: StoredExchange) -> StoredExchange | None:
        """Return None where a logger has kept its own account of a failure, or has joined the chunks of a stream."""
        is_joined = lookup(stored.request, "stream") is True and isinstance(stored.response.value, dict)
        is_verbatim = bool(stored.document["response"]["headers"]) or (stored.status or 200) >= 400
        if stored.error or (is_joined and not is_verbatim):
            return None
        return stored


class RequestResponse(Container):
    name = "request-response"
    syntaxes = (_HTTP_IN_YAML, _LOG_IN_YAML)
    # It has no marks in YAML, where files of API tests and stubs open in the same way.
    json_marks = (rb'"request"\s*:\s*\{\s*"(?:method|url|uri)"[^{]*"(?:headers|body)"', rb'\{\s*"b64"\s*:')
    replay_matches = frozenset(("url", "body"))  # which is unknown, but likely
    message_form = _Logged()

    def own_fields(self, document: Json) -> dict[str, Json]:
        found = logged_fields.without_noise(lookup(document, "request", "logged")) or {}
        if wrapper := logged_fields.without_noise(lookup(document, "request", "logger")):
            found["logger"] = wrapper
        return found

    def read(self, source: Source) -> StoredFile | None:
        if not may_hold_a_request(source.data) or source.root.value is None:
            return None
        found = [(entry, layouts.find(entry)) for entry in _find_entries(source.root)]
        if not any(layout and layout.is_proof for _, layout in found):
            return None
        exchanges = []
        for entry, layout in found:
            if layout:
                exchanges.append(entries.read(source, entry, layout))
            else:
                problem = Problem(
                    "unknown-dialect", "this entry is no HTTP request and response, so it is kept as data"
                )
                exchanges.append(entries.keep_as_data(entry, problem))
        return StoredFile(self, exchanges, source.store)


def may_hold_a_request(data: bytes) -> bool:
    """Rule out most other data by its bytes, which is much quicker than a search of its tree."""
    return any(re.search(word + rb"""\\*["':]""", data) for word in _REQUEST_WORDS)


def _find_entries(root: Node) -> list[Node]:
    """Return the top of the file if it is an exchange, and otherwise all items of each list that has one."""
    layout = layouts.find(root)
    if layout and layout.is_proof and layout.holder is root:
        return [root]
    if listed := list(_find_in_lists(root, _DEEPEST_LIST)):
        return listed
    if layout and not any(_is_another_call(child, layout) for child in root.items()):
        return [root]
    return [child for child in root.items() if layout]  # they are keyed by a name or an id


def _is_another_call(node: Node, first: layouts.Layout) -> bool:
    layout = layouts.find(node)
    return layout is not None and layout.is_proof and layout.holder.location != first.holder.location


def _find_in_lists(node: Node, depth: int) -> Iterator[Node]:
    if isinstance(node.value, list):
        has_requests = any(isinstance(item, dict) and "request" in item for item in node.value)
        tried = map(layouts.find, Node(node.value[:_MOST_TRIED]).items())
        if has_requests or any(layout and layout.is_proof for layout in tried):
            yield from node.items()
    elif depth:
        for child in node.items():
            yield from _find_in_lists(child, depth - 1)


CONTAINER = RequestResponse()
