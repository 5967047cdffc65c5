"""Fixtures of nock, the Node.js library."""

from reccli.containers.common import bodies, headers
from reccli.containers.common.http_fields import HttpFields, Joined, exchange, noting_a_cut
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import yaml_with
from reccli.containers.protocol import Container, StoredExchange, StoredFile
from reccli.wire.nodes import Node


class Nock(Container):
    name = "nock"
    syntaxes = (yaml_with(b"scope", opening=rb"- +\w+:"),)
    entries_at = ()
    json_marks = (rb'\A\s*\[\s*\{\s*"scope"\s*:\s*"https?://', rb'"rawHeaders"')
    replay_matches = frozenset(("url", "headers", "body"))
    plays_each_once = True

    def read(self, source: Source) -> StoredFile | None:
        if not isinstance(source.root.value, list) or not source.root.at(0).has("scope", "path", "status"):
            return None
        if source.syntax and not source.root.at(0).has("method", "response"):
            return None
        return StoredFile(self, [_exchange(source, entry) for entry in source.root.items()], source.store)


def _exchange(source: Source, entry: Node) -> StoredExchange:
    request = HttpFields(
        method=entry.at("method"),
        url=Joined(entry.at("scope"), entry.at("path")),
        headers=headers.mapping(entry.at("reqheaders"), lists=False),
        body=bodies.stored(entry.at("body"), source.budget),
    )
    response = HttpFields(
        status=entry.at("status"),
        headers=_response_headers(entry),
        body=bodies.stored(entry.at("response"), source.budget),
    )
    return noting_a_cut(source, exchange(request, response, entry))


def _response_headers(entry: Node) -> headers.Headers:
    stored = entry.at("rawHeaders" if entry.has("rawHeaders") else "headers")
    if isinstance(stored.value, list):
        return headers.flat(stored)
    return headers.mapping(stored, lists=False)


CONTAINER = Nock()
