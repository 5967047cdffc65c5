"""Finds where an entry keeps the parts of its request and its response, under the names that people give them.

A part may be inside its message, as in `request.headers`, or beside it, as in `request_headers`. A message may be just
its body. The whole may be wrapped in a logger's own object.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reccli.model import Json
from reccli.wire import json_text
from reccli.wire.nodes import Node


def _spellings(sides: str, *parts: str) -> tuple[str, ...]:
    """Return the names of some parts of a message, in snake_case and in camelCase."""
    names = []
    for side in sides.split():
        for part in parts:
            names += [f"{side}_{part}", side + part.title().replace("_", "")]
    return tuple(names)


_REQUEST_KEYS = (
    *_spellings("request req", "body", "json", "payload", "data"),
    *("request", "req", "proxy_server_request", *_spellings("http raw", "request")),
)
_RESPONSE_KEYS = (
    *_spellings("response resp res", "body", "json", "payload", "data"),
    *("response", "resp", "res", *_spellings("http raw", "response")),
)
# Data sets have these names too, so here only a reply in an API's shape shows that an entry is a call.
_INPUT_KEYS = ("body", "params", "payload", "kwargs", "input", "inputs", "modelInput")
_OUTPUT_KEYS = ("output", "outputs", "result", "reply", "completion", "modelOutput")
_ANY_RESPONSE_KEY = frozenset((*_RESPONSE_KEYS, *_OUTPUT_KEYS, "request"))

_BODY_KEYS = ("body", "json", "payload", "inputBodyJson", "outputBodyJson")
_VAGUE_BODY_KEYS = ("data", "content", "text")  # which a body may have itself
_METHOD_KEYS = ("method", *_spellings("request http", "method"))
_URL_KEYS = ("url", "uri", *_spellings("target request", "url", "uri", "path"), "path", "endpoint")
_STATUS_KEYS = ("status", "status_code", "statusCode", "code", *_spellings("response http", "status", "status_code"))
_REQUEST_HEADERS_KEYS = (*_spellings("request req", "headers"), "headers")
_RESPONSE_HEADERS_KEYS = _spellings("response resp res", "headers")
_ENVELOPE_KEYS = frozenset(("method", "url", "uri", "path", "endpoint", "headers", "status_code", "statusCode"))

_PROMPT_KEYS = frozenset(("messages", "contents", "prompt", "input"))
_REPLY_KEYS = frozenset(("choices", "candidates", "usage", "stop_reason", "done_reason", "object"))
# The fields of a request that is spread over its entry, among the logger's own.
_PARAMETER_KEYS = (
    *("model", "messages", "system", "tools", "tool_choice", "parallel_tool_calls", "functions", "response_format"),
    *("temperature", "top_p", "top_k", "seed", "stop", "stop_sequences", "n", "max_tokens", "max_completion_tokens"),
    *("frequency_penalty", "presence_penalty", "logprobs", "top_logprobs", "reasoning_effort", "thinking", "stream"),
)
_GROUPED_PARAMETERS_KEYS = ("model_parameters", "modelParameters", "optional_params", "parameters", "params")

_STATUS = re.compile(r"[1-5]\d\d")
_DEEPEST_WRAPPER = 2
_NOWHERE = Node(None, (), has_parent=False)


class Message(NamedTuple):
    body: Node
    headers: Node
    envelope: Node = _NOWHERE  # the object around the body, if the message is more than its body
    is_spread: bool = False  # the body's fields stand among others, so `body` is only some members of its object


class Layout(NamedTuple):
    top: Node  # the entry, with any wrappers
    holder: Node  # the object in it that has the request and the response
    request: Message
    response: Message
    chunks: Node
    method: Node | None
    url: Node | None
    status: Node | None
    parameters: Node | None  # more fields of the request's body

    def list_parts(self) -> Iterator[Node]:
        for message in (self.request, self.response):
            yield message.headers
            yield from message.body.items() if message.is_spread else [message.body]
        yield from filter(None, (self.chunks, self.method, self.url, self.status, self.parameters))

    @property
    def is_whole_http(self) -> bool:
        request, response = self.request.envelope, self.response.envelope
        has_address = request.has("method") and (request.has("url") or request.has("uri"))
        has_reply = response.has("body") or bool(self.chunks.value)
        return has_address and has_reply and self.status is not None

    @property
    def is_proof(self) -> bool:
        """Whether the entry is surely recorded traffic, rather than some other data with the same names."""
        if self.is_whole_http:
            return True
        sent = _parsed(self.request.body.value)
        if not isinstance(sent, dict) or _PROMPT_KEYS.isdisjoint(sent):
            return False
        if _is_like_a_reply(self.chunks.value or self.response.body.value):
            return True
        is_called_a_request = not self.holder.has() or not self.holder.value.keys().isdisjoint(_REQUEST_KEYS)
        return is_called_a_request and "model" in sent and self.response.body.value is not None


def _parsed(value: Json) -> Json:
    return json_text.parse_or_keep(value) if isinstance(value, str) else value


def _is_like_a_reply(stored: Json) -> bool:
    body = _parsed(stored)
    if isinstance(body, list) and body:
        return any(map(_is_like_a_reply, body[-2:]))
    if isinstance(body, str):
        return body.lstrip().startswith(("data:", "event:"))
    return isinstance(body, dict) and not _REPLY_KEYS.isdisjoint(body)


def find(entry: Node) -> Layout | None:
    """Return the layout of an entry, or None if it has no request."""
    if isinstance(entry.value, list):
        return _in_a_pair(entry)
    for holder in _list_holders(entry, _DEEPEST_WRAPPER):
        if not _ANY_RESPONSE_KEY.isdisjoint(holder.value) and (layout := _in_an_object(entry, holder)):
            return layout
    return None


def _list_holders(node: Node, depth: int) -> Iterator[Node]:
    if not isinstance(node.value, dict):
        return
    yield node
    for key, child in node.value.items():
        if depth and isinstance(child, dict):
            yield from _list_holders(node.at(key), depth - 1)


def _in_a_pair(entry: Node) -> Layout | None:
    """Read `[request, response]`, which may be followed by notes."""
    request = entry.at(0)
    if len(entry.value) not in (2, 3) or not request.has("model") or _PROMPT_KEYS.isdisjoint(request.value):
        return None
    if entry.at(1).has("messages") or entry.at(1).has("prompt") or entry.at(1).has("input"):  # a list of requests
        return None
    sent, received = Message(request, _NOWHERE), Message(entry.at(1), _NOWHERE)
    return Layout(entry, entry, sent, received, _NOWHERE, None, None, None, None)


def _in_an_object(entry: Node, holder: Node) -> Layout | None:
    stored, parameters = _first_filled(holder, _REQUEST_KEYS), None
    request_headers = holder.first(*_REQUEST_HEADERS_KEYS)
    if stored.value is None and isinstance(holder.get("messages"), list):
        request = Message(_only(holder, _PARAMETER_KEYS), request_headers, is_spread=True)
        parameters = next((node for node in map(holder.at, _GROUPED_PARAMETERS_KEYS) if node.has()), None)
    else:
        if stored.value is None:
            stored = _first_filled(holder, _INPUT_KEYS)
        request = _read_message(stored, request_headers)
    if not isinstance(stored.value, dict | str) and not request.is_spread:
        return None

    answer = _first_filled(holder, (*_RESPONSE_KEYS, *_OUTPUT_KEYS))
    if answer.value is None:
        answer = holder.at("response")
    elif answer.get("type") == "succeeded":  # the result of one of Anthropic's batches
        answer = answer.at("message")
    response = _read_message(answer, holder.first(*_RESPONSE_HEADERS_KEYS))
    chunks = response.envelope.at("chunks")
    return Layout(
        entry,
        holder,
        request,
        response,
        chunks=chunks if chunks.value else holder.at("chunks"),
        method=_find_text((request.envelope, holder), _METHOD_KEYS, r"[A-Za-z]{3,7}\Z"),
        url=_find_text((request.envelope,), ("url", "uri"), "")
        or _find_text((request.envelope, holder), _URL_KEYS, r"/|https?://"),
        status=_find_status(response.envelope) or _find_status(holder),
        parameters=parameters,
    )


def _first_filled(holder: Node, keys: Sequence[str]) -> Node:
    return next((holder.at(key) for key in keys if holder.value.get(key)), _NOWHERE)


def _only(holder: Node, keys: Sequence[str]) -> Node:
    return Node({key: value for key, value in holder.value.items() if key in keys}, holder.location)


def _read_message(stored: Node, headers_beside: Node) -> Message:
    if not stored.has():
        return Message(stored, headers_beside)
    keys = stored.value.keys()
    has_a_body = not keys.isdisjoint((*_BODY_KEYS, "chunks"))
    is_a_body = not has_a_body and not keys.isdisjoint((*_REPLY_KEYS, *_PROMPT_KEYS, "error"))
    is_wrapped = not keys.isdisjoint(_ENVELOPE_KEYS) or _find_status(stored) is not None
    headers = stored.at("headers") if headers_beside.value is None or "headers" in keys else headers_beside
    if is_a_body and is_wrapped:
        status = _find_status(stored)
        own_keys = keys - _ENVELOPE_KEYS - {status.location[len(stored.location)] if status else None}
        return Message(_only(stored, list(own_keys)), headers, stored, is_spread=True)
    if is_wrapped:
        return Message(stored.first(*_BODY_KEYS, *_VAGUE_BODY_KEYS), headers, stored)
    if has_a_body:
        return Message(stored.first(*_BODY_KEYS), headers, stored)
    return Message(stored, headers_beside)


def _find_text(holders: Sequence[Node], keys: Sequence[str], pattern: str) -> Node | None:
    for holder in filter(Node.has, holders):
        for key in keys:
            if isinstance(text := holder.value.get(key), str) and re.match(pattern, text):
                return holder.at(key)
    return None


def _find_status(holder: Node) -> Node | None:
    for key in filter(holder.has, _STATUS_KEYS):
        status = holder.at(key)
        if status.has("code"):
            status = status.at("code")
        if isinstance(status.value, int | str) and _STATUS.fullmatch(str(status.value)):
            return status
    return None
