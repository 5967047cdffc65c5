"""Session records of the Azure SDK's test proxy."""

import re

from reccli.containers.common import bodies, headers
from reccli.containers.common.http_fields import HttpFields, exchange, noting_a_cut, with_own
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import yaml_with
from reccli.containers.protocol import Container, StoredExchange, StoredFile
from reccli.wire import packing
from reccli.wire.nodes import Node

_TEXT_TYPE = re.compile(r"text|json|xml|urlencoded|javascript")


class AzureProxy(Container):
    name = "test-proxy"
    syntaxes = (yaml_with(b"RequestUri"),)
    entries_at = ("Entries",)
    json_marks = (rb'"RequestUri"',)
    replay_matches = frozenset(("url", "headers", "body"))
    plays_each_once = True

    def read(self, source: Source) -> StoredFile | None:
        entries = source.root.at("Entries")
        if not entries.at(0).has("RequestUri") and not (entries.value == [] and source.root.has("Variables")):
            return None
        found = [noting_a_cut(source, _exchange(source, entry)) for entry in entries.items()]
        if found and source.root.get("Variables"):  # they may hold keys, so the first exchange's document has them
            first = with_own(found[0], "variables", source.root.at("Variables"))
            found[0] = first._replace(of_whole_file=[("request", "variables")])
        return StoredFile(self, found, source.store)


def _exchange(source: Source, entry: Node) -> StoredExchange:
    request = _message(source, entry, "Request")._replace(method=entry.at("RequestMethod"), url=entry.at("RequestUri"))
    return exchange(request, _message(source, entry, "Response")._replace(status=entry.at("StatusCode")), entry)


def _message(source: Source, entry: Node, side: str) -> HttpFields:
    stored_headers = headers.mapping(entry.at(f"{side}Headers"), lists=False)
    body = _body(source, entry.at(f"{side}Body"), str(stored_headers.value.get("Content-Type") or "text"))
    return HttpFields(headers=stored_headers, body=body)


def _body(source: Source, node: Node, content_type: str) -> bodies.StoredBody:
    if isinstance(node.value, list) and node.value and all(isinstance(line, str) for line in node.value):
        return bodies.in_pieces(node, source.budget, "")
    is_binary = isinstance(node.value, str) and not _TEXT_TYPE.search(content_type)
    if is_binary and packing.decode_text(node.value.encode()):
        return bodies.in_base64(node, source.budget)
    return bodies.stored(node, source.budget)


CONTAINER = AzureProxy()
