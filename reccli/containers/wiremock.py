"""WireMock stubs: one in a JSON file, or several as YAML documents. A body may be in `__files`, beside `mappings`."""

from pathlib import PurePath

from reccli.containers.common import bodies, headers
from reccli.containers.common.http_fields import HttpFields, exchange
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import YAML_PREAMBLE, Language, Syntax, yaml_with
from reccli.containers.protocol import Container, StoredExchange, StoredFile
from reccli.wire.nodes import Node

_OPENING = YAML_PREAMBLE + rb"request:\r?\n +(?:method|url\w*):"
_BODIES = "__files"
_URL_KEYS = ("url", "urlPath", "urlPattern", "urlPathPattern", "urlPathTemplate")
_OWN_KEYS = {"bodyPatterns", *_URL_KEYS[1:], "bodyFileName", "base64Body", "jsonBody", "uuid", "persistent"}


class WireMock(Container):
    name = "wiremock"
    syntaxes = (
        Syntax(Language.YAML_DOCUMENTS, _OPENING, rb"\nresponse:|\n +bodyPatterns:"),
        yaml_with(b"bodyPatterns"),
        yaml_with(b"response", opening=rb"mappings:"),
    )
    json_marks = (rb'"(?:bodyPatterns|bodyFileName)"', rb'"request"\s*:\s*\{\s*"url\w*"\s*:\s*"/')
    text_marks = (rb"\n +bodyPatterns:",)
    replay_matches = frozenset(("url", "headers", "body"))

    def read(self, source: Source) -> StoredFile | None:
        stubs = [source.root]
        if source.root.has("mappings"):
            stubs = list(source.root.at("mappings").items())
        elif source.syntax and source.syntax.language is Language.YAML_DOCUMENTS:
            stubs = [stub for stub in source.root.items() if stub.value is not None]
        if not stubs or not all(map(_is_a_stub, stubs)):
            return None
        return StoredFile(self, [_exchange(source, stub) for stub in stubs], source.store)

    def recordings_for_bodies(self, folder: PurePath) -> PurePath | None:
        if _BODIES not in folder.parts:
            return None
        return next(above for above in (folder, *folder.parents) if above.name == _BODIES).with_name("mappings")


def _is_a_stub(stub: Node) -> bool:
    request, response = stub.at("request"), stub.at("response")
    if not request.has("method") or type(response.get("status")) is not int:
        return False
    has_only_a_path = str(request.get("url")).startswith("/") and not request.has("body")
    return has_only_a_path or not _OWN_KEYS.isdisjoint({*stub.value, *request.value, *response.value})


def _exchange(source: Source, stub: Node) -> StoredExchange:
    asked, answered = stub.at("request"), stub.at("response")
    request = HttpFields(
        method=asked.at("method"),
        url=asked.first(*_URL_KEYS),
        headers=headers.matchers(asked.at("headers")),
        body=bodies.stored(asked.at("bodyPatterns", 0).first("equalToJson", "equalTo", "binaryEqualTo"), source.budget),
    )
    response = HttpFields(
        status=answered.at("status"),
        headers=headers.mapping(answered.at("headers"), lists=False),
        body=_body(source, answered),
    )
    return exchange(request, response, stub)


def _body(source: Source, response: Node) -> bodies.StoredBody:
    if name := response.get("bodyFileName"):
        return bodies.attached(source, f"../{_BODIES}/{name}")
    if response.get("base64Body"):
        return bodies.in_base64(response.at("base64Body"), source.budget)
    return bodies.stored(response.first("body", "jsonBody"), source.budget)


CONTAINER = WireMock()
