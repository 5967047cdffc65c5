"""Llama Stack / OGX recordings: one JSON file per exchange, named after the hash of its request."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from reccli.containers.common.source import Source
from reccli.containers.llama_stack import envelope, folders, ids, keys, on_the_wire
from reccli.containers.protocol import (
    Abbreviation,
    Container,
    NameState,
    Naming,
    Ownership,
    Relocation,
    Renewal,
    StoredExchange,
    StoredFile,
    TurnGroup,
)
from reccli.model import Json, Location, Request
from reccli.wire.patches import Edit, Put, lookup

_OPENING = re.compile(rb'\{\s*"test_id": "([ !#-\[\]-~]+)",')
_ABBREVIATION = re.compile(r"(rec-|models-)?([0-9a-f]{4,64})")
_KEY_IN_A_PATH = re.compile(r"(?:\b|_)(?:[0-9a-f]{64}|[0-9a-f]{12})(?:-[0-9a-f]{8})?\.json$")
_CLASS_NAME = "__type__"
_TEST_ID_PLACES: tuple[Location, ...] = (("test_id",), ("request", "test_id"))


class LlamaStack(Container):
    name = "llama-stack"
    json_marks = (rb'"(?:test_id|is_streaming|__data__)"', rb'"request": *\{\s*"method"')

    def read(self, source: Source) -> StoredFile | None:
        if not envelope.matches(source.root.value):
            return None
        return StoredFile(self, [envelope.read(source.root)], source.store)

    def own_fields(self, document: Json) -> dict[str, Json]:
        return envelope.own_fields(document)

    def without_labels(self, request: Json) -> Json:
        if not isinstance(request, dict) or "test_id" not in request:
            return request
        return {key: value for key, value in request.items() if key != "test_id"}

    def as_sent(self, request: Request) -> Request:
        return on_the_wire.as_sent(replace(request, body=self.without_labels(request.body)))

    def as_received(self, stored: StoredExchange) -> StoredExchange | None:
        return on_the_wire.as_received(stored)

    def is_label(self, location: Location) -> bool:
        return location[-1] == _CLASS_NAME or location in (*_TEST_ID_PLACES, ("request", "provider"))

    def turn_group(self, path: str, stored: StoredFile) -> TurnGroup:
        return TurnGroup(os.path.dirname(os.path.normpath(path)), keys.SUFFIX, stored.exchanges[0].test_id)

    def name_turn(self, path: str, number: int) -> str:
        return os.path.basename(path)[: keys.SHORT]

    def model_in_test_id(self, test_id: str, requested: str) -> str | None:
        """Find the model among the test's parameters, where `txt=` is the text model and `vis=` the vision model."""
        found = re.search(rf"\b(?:txt|vis)=([^=]*?{re.escape(requested)})", test_id)
        return found[1] if found else None

    def key_in_name(self, name: str) -> str | None:
        parsed = keys.parse_name(name)
        return parsed.key if parsed else None

    def parse_abbreviation(self, text: str) -> Abbreviation | None:
        found = _ABBREVIATION.fullmatch(text)
        if not found:
            return None
        kind, digits = found.groups()
        own_id = f'"{text}'.encode() if kind == "rec-" else None  # a renamed file keeps its old id
        return Abbreviation((digits, f"models-{digits}"), keys.SUFFIX, own_id)

    def is_own_path(self, path: str) -> bool:
        return folders.FOLDER in path and bool(_KEY_IN_A_PATH.search(path))

    def owner(self, path: str, stored: StoredFile) -> Ownership:
        document, test_id = stored.exchanges[0].document, stored.exchanges[0].test_id
        if keys.is_tool_call(document):
            return Ownership(shared="shared: any test may make this tool call")
        if keys.is_model_list(document) or os.path.basename(path).startswith("models-"):
            return Ownership(shared="shared: model lists are merged across tests")
        if not test_id:
            return Ownership(shared="shared: it names no test")
        return Ownership(test_id, folders.implied_root(path, test_id))

    def likely_owner(self, path: str, head: bytes) -> Ownership | None:
        found = _OPENING.match(head)
        if not found:
            return None
        test_id = found[1].decode()
        return Ownership(test_id, folders.implied_root(path, test_id))

    def naming(self, path: str, document: Json) -> Naming:
        if keys.is_named_right(path, document):
            return Naming(NameState.RIGHT, os.path.basename(path))
        right_name = keys.right_name(path, document)
        if not keys.parse_name(path):
            return Naming(NameState.NOT_A_KEY, right_name, "the name is no key, so the recorder never looks for it")
        if (scheme := keys.scheme_of(path, document)) is not None:
            older = f"v{scheme}, replaced on {keys.SINCE[scheme + 1]}"
            return Naming(NameState.OUTDATED, right_name, f"the name is the key under an older scheme ({older})")
        if gap := keys.unstored_part(path, document):
            return Naming(NameState.UNCONFIRMED, right_name, f"its key covers {gap}, which the file does not store")
        start = right_name.removeprefix("models-")[: keys.SHORT]
        why = f"the name matches no scheme; its request's key starts {start}"
        return Naming(NameState.UNEXPLAINED, right_name, why)

    def name_after(self, path: str, before: Json, after: Json) -> str | None:
        scheme = keys.scheme_of(path, before)
        if scheme is None:
            return None
        return keys.right_name(path, after, scheme)

    def why_unreachable(self, path: str, stored: StoredFile, shared_folders: Sequence[str]) -> str | None:
        test_id = stored.exchanges[0].test_id
        if folders.is_reachable(path, test_id, shared_folders):
            return None
        if test_id:
            return f"its test looks only in {'/'.join(folders.own_folder(test_id))} and the shared folder"
        return (
            "it names no test, so only a shared folder is searched for it; if this is one, list it in `shared-folders`"
        )

    def relocation(self, path: str, document: Json, old_test: str, new_test: str) -> Relocation:
        edits: list[Edit] = []
        for place in _TEST_ID_PLACES:
            if lookup(document, *place):
                edits.append((place, Put(new_test)))
        return Relocation(folders.after_move(path, old_test, new_test), edits, ids.shifter(old_test, new_test))

    def normalize(self, name: str, document: Json, renewal: Renewal) -> Iterable[Edit]:
        parsed = keys.parse_name(name)
        key = parsed.key if parsed else keys.key(document)
        return ids.normalize(document, key, renewal)

    def error_edits(self, document: Json, status: int, body: Json, headers: Mapping[str, str]) -> Iterable[Edit]:
        return [(("response",), Put(envelope.failed_response(document, status, body)))]

    def request_edits(self, document: Json, method: str | None, url: str | None, body: Json) -> Iterable[Edit]:
        yield from super().request_edits(document, method, url, body)
        request = document["request"]
        if url and "endpoint" in request and not url.endswith(str(request["endpoint"])):
            yield ("request", "endpoint"), Put("/" + url.partition("://")[2].partition("/")[2])
        if request.get("model") and request["model"] == lookup(request, "body", "model"):
            yield ("request", "model"), Put(lookup(body, "model"))

    def mask_request(self, url: str | None, body: Json) -> Json:
        if url is None and lookup(body, "tool_name"):  # a tool's call is hashed as it is
            return body
        return keys.masked_body(url, body)

    def advise_on_masking(self) -> str:
        return "Llama Stack names a file by its whole request, so give the value a fixed form in the test"

    def placeholder(self, secret: str, location: Location, usual: str) -> str | None:
        if location[-1:] == (_CLASS_NAME,):  # replay imports that class
            return None
        if location == ("request", "url") and "bedrock" in secret:  # a host with this word is hashed differently
            return f"{usual}-bedrock"
        return usual


CONTAINER = LlamaStack()
