"""Cassettes of Datadog's test agent: one exchange in a JSON file that is named by its request."""

import json
import os
import re

from reccli.containers.common import bodies, headers
from reccli.containers.common.http_fields import HttpFields, exchange
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import yaml_with
from reccli.containers.protocol import Container, FileNaming, NameState, Naming, StoredFile
from reccli.model import Json
from reccli.wire.nodes import Node

_NAME = re.compile(r"(.*_[a-z]+_)([0-9a-f]{8})\.json")
_BINARY = "base64:"


class _DatadogNaming(FileNaming):
    def naming(self, path: str, document: Json) -> Naming | None:
        name = os.path.basename(path)
        if not _NAME.fullmatch(name):
            return None
        if _agents_path(name, document) is None:
            why = "its key covers the agent's own settings, or its form of the body"
            return Naming(NameState.UNCONFIRMED, name, why)
        return Naming(NameState.RIGHT, name)

    def name_after(self, path: str, before: Json, after: Json) -> str | None:
        name = os.path.basename(path)
        old_path, parts = _agents_path(name, before), _NAME.fullmatch(name)
        if old_path is None or parts is None:
            return None
        provider, _, tail = old_path.partition("/")
        base = before["request"]["url"].removesuffix(tail)
        new_path = f"{provider}/{after['request']['url'].split('/', base.count('/'))[-1]}"
        prefix = parts[1].removesuffix(_start(old_path, before))
        return f"{prefix}{_start(new_path, after)}{_key(new_path, after)}.json"


class Datadog(Container):
    name = "datadog"
    syntaxes = (yaml_with(b"code", opening=rb"re(?:quest|sponse):"),)
    json_marks = (rb'"request": *\{\s*"method"',)
    file_naming = _DatadogNaming()

    def read(self, source: Source) -> StoredFile | None:
        request, response = source.root.at("request"), source.root.at("response")
        if not request.has("method", "url", "body") or not response.at("status").has("code"):
            return None
        return StoredFile(self, [exchange(_fields(source, request), _fields(source, response))], source.store)


def _fields(source: Source, message: Node) -> HttpFields:
    node = message.at("body")
    is_binary = str(node.value).startswith(_BINARY)
    return HttpFields(
        method=message.at("method"),
        url=message.at("url"),
        status=message.at("status", "code"),
        headers=headers.mapping(message.at("headers"), lists=False),
        body=bodies.in_base64(node, source.budget, _BINARY) if is_binary else bodies.stored(node, source.budget),
    )


def _agents_path(name: str, document: Json) -> str | None:
    """Return the path that the agent was asked for, or None if no path gives the key in the file's name.

    The path is `provider/` followed by some tail of the recorded URL.
    """
    steps = str(document["request"]["url"]).split("/")
    for first in range(3, len(steps)):
        tail = "/".join(steps[first:])
        before_the_tail, found, _ = name.rpartition(_start(f"/{tail}", document))
        if not found:
            continue
        words = before_the_tail.split("_")
        for start in range(len(words)):
            path = f"{'_'.join(words[start:])}/{tail}"
            if name.endswith(f"{_key(path, document)}.json"):
                return path
    return None


def _start(path: str, document: Json) -> str:
    safe = re.sub(r"[^\w.-]", "_", path)
    return f"{safe}_{str(document['request']['method']).lower()}_"


def _key(path: str, document: Json) -> str:
    request = document["request"]
    body = json.dumps(request["body"] or {}, sort_keys=True)
    import hashlib  # it is slow to load, and every command asks every recorder

    return hashlib.sha256(f"{path}:{request['method']}:{body}".encode()).hexdigest()[:8]


CONTAINER = Datadog()
