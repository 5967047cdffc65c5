"""Computes the key that names a recording: a hash of its request, under each scheme that the recorder has had."""

import json
import os
import re
from typing import TYPE_CHECKING, NamedTuple

from reccli.model import Json
from reccli.wire.patches import walk

if TYPE_CHECKING:
    from urllib.parse import SplitResult

# What each scheme added to the one before it.
FIRST, TEST_ID, ROUNDING, BEDROCK, PROJECT_ID, SEARCH_RESULTS, NULL_TEST_ID = SCHEMES = range(7)
# The last came with OGX 1.2, and changes only model lists. Projects on either side of it exist, so both are right.
CURRENT = SEARCH_RESULTS
SINCE = ("2025-07-29", "2025-10-04", "2025-10-09", "2026-01-21", "2026-03-18", "2026-04-09")

SUFFIX = ".json"
SHORT = 12  # digits in a name under the first scheme, and in a `rec-` id

_NAME = r"(models-)?([0-9a-f]{64}|[0-9a-f]{12})(?(1)-([0-9a-f]{8}))\.json"
_SHARED_PATHS = ("/api/tags", "/v1/models", "/v1/openai/v1/models")
_UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_LONG_DECIMAL = re.compile(r"-?(?<!\d)\d+\.\d{4,}")
_FOUR_DECIMALS = re.compile(r"\.\d{4}")
_SEARCH_RESULT_RULES = (  # a word that must be present, to spare running the pattern; the pattern; its replacement
    ("score:", re.compile(r"score:\s*[-+]?\d*\.?\d+(?:[eE][-+]?\d+)?"), "score: __NORMALIZED__"),
    ("attributes:", re.compile(r",?\s*attributes:\s*\{[^}]*\}"), ""),
    ("document_id:", re.compile(rf"document_id:\s*{_UUID}"), "document_id: __NORMALIZED__"),
    ("<|", re.compile(rf"<\|{_UUID}\|>"), "<|__NORMALIZED__|>"),
)


class Name(NamedTuple):
    key: str
    digest: str | None  # of a model list's ids

    def __str__(self) -> str:
        if self.digest:
            return f"models-{self.key}-{self.digest}.json"
        return f"{self.key}.json"


def parse_name(path: str) -> Name | None:
    found = re.fullmatch(_NAME, os.path.basename(path))
    if not found:
        return None
    return Name(found[2], found[3])


def is_model_list(document: Json) -> bool:
    request = document["request"]
    return str(request.get("endpoint") or request.get("url")).endswith((*_SHARED_PATHS, "/models", "/info"))


def is_tool_call(document: Json) -> bool:
    return "tool_name" in document["request"]


def key(document: Json, scheme: int = CURRENT) -> str:
    digits = sha256(json.dumps(_hashed(document, scheme), sort_keys=True))
    if scheme == FIRST:
        return digits[:SHORT]
    return digits


def sha256(text: str) -> str:
    import hashlib  # git's driver starts for every file, and needs no key

    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()


def scheme_of(path: str, document: Json) -> int | None:
    """Return the newest scheme under which the file has the right name, or None if there is none."""
    name = parse_name(path)
    if name is None:
        return None
    for scheme in (CURRENT, NULL_TEST_ID, *reversed(SCHEMES[:CURRENT])):
        if (scheme == FIRST) == (len(name.key) == SHORT) and key(document, scheme) == name.key:
            return scheme
    return None


def scheme_for(path: str) -> int:
    """Return the scheme that a file's name should follow. Only the first scheme gave short names."""
    name = parse_name(path)
    if name and len(name.key) == SHORT:
        return FIRST
    return CURRENT


def is_named_right(path: str, document: Json) -> bool:
    name = parse_name(path)
    if name is None:
        return False
    if name.key == key(document, scheme_for(path)):
        return True
    return is_model_list(document) and name.key == key(document, NULL_TEST_ID)


def right_name(path: str, document: Json, scheme: int | None = None) -> str:
    old = parse_name(path)
    digest = old.digest if old else None
    if digest is None and is_model_list(document):
        digest = _digest(document)
    if scheme is None:
        scheme = scheme_for(path)
    return str(Name(key(document, scheme), digest))


def unstored_part(path: str, document: Json) -> str | None:
    """Name an input of the key that the file does not store, if there is one. Such a key cannot be computed again."""
    request = document["request"]
    if "api" in request:
        return "the file processor's options"
    is_unowned = "test_id" not in document and "test_id" not in request and not is_tool_call(document)
    if is_unowned and parse_name(path) and scheme_for(path) != FIRST:
        return "a test id"
    return None


def _digest(document: Json) -> str:
    field, depth = "id", 3
    if str(document["request"].get("endpoint")).endswith("/api/tags"):
        field, depth = "model", 4
    if str(document["request"].get("endpoint")).endswith("/info"):
        field, depth = "model_id", 1
    ids = set()
    for location, value in walk(document["response"].get("body")):
        if len(location) == depth and location[-1] == field:
            ids.add(str(value))
    return sha256("|".join(sorted(ids)))[:8]


def _hashed(document: Json, scheme: int) -> Json:
    request = document["request"]
    test_id = document.get("test_id", request.get("test_id"))
    method = str(request.get("method")).upper()
    if is_tool_call(document):
        return {field: request.get(field) for field in ("provider", "tool_name", "kwargs")}
    if "payload" in request:
        payload = _masked(request["payload"], scheme)
        return {"test_id": test_id, "url": request.get("url"), "method": method, "payload": payload}
    if "api" in request:
        return {"test_id": test_id, "api": request["api"], "file_id": request.get("file_id")}

    url = _split(request.get("url"))
    body = masked_body(request.get("url"), request.get("body"), scheme)
    hashed = {"method": method, "endpoint": url.path, "body": body}
    if scheme >= NULL_TEST_ID:
        hashed["body"] = body or {}
        hashed["test_id"] = None if _is_shared(url) else test_id
    elif scheme >= TEST_ID and url.path not in _SHARED_PATHS:
        hashed["test_id"] = test_id
    return hashed


def masked_body(url: Json, body: Json, scheme: int = CURRENT) -> Json:
    masked = _masked(body, scheme)
    if scheme >= BEDROCK and "bedrock" in _split(url).netloc and isinstance(masked, dict):
        masked.pop("stream_options", None)
    return masked


def _is_shared(url: "SplitResult") -> bool:
    """Tell whether a URL is a list of models that all tests share."""
    is_remote = url.hostname not in ("0.0.0.0", "127.0.0.1", "localhost")
    return url.path in ("/v1/models", "/info") or (is_remote and url.path.endswith("/models"))


def _split(url: Json) -> "SplitResult":
    from urllib.parse import urlsplit

    try:
        return urlsplit(str(url))
    except ValueError:
        return urlsplit("")


def _masked(value: Json, scheme: int, *, may_hold_extras: bool = True) -> Json:
    """Return a copy of a request body as the recorder hashes it, with unstable values rounded or masked."""
    if scheme < ROUNDING:
        return value
    if isinstance(value, str):
        return _masked_text(value, scheme)
    if isinstance(value, float):
        return round(value, 5)
    if isinstance(value, list):
        return [_masked(item, scheme) for item in value]
    if not isinstance(value, dict):
        return value
    masked = {field: _masked(item, scheme, may_hold_extras=False) for field, item in value.items()}
    if may_hold_extras and scheme >= PROJECT_ID:
        for extras in ("extra_body", "extra_query"):
            if isinstance(masked.get(extras), dict):
                masked[extras].pop("project_id", None)
    return masked


def _masked_text(text: str, scheme: int) -> str:
    if scheme >= SEARCH_RESULTS:
        for word, pattern, replacement in _SEARCH_RESULT_RULES:
            if word in text:
                text = pattern.sub(replacement, text)
    if not _FOUR_DECIMALS.search(text):  # which is far quicker to look for
        return text
    return _LONG_DECIMAL.sub(lambda number: f"{float(number[0]):.5f}", text)
