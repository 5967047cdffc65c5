"""The hash of a request that names its recording, under today's scheme and the five before it."""

import hashlib
import json
import os
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from reccli.model import Json
from reccli.wire.patches import walk

# What each scheme added to the one before it.
FIRST, TEST_ID, ROUNDING, BEDROCK, PROJECT_ID, SEARCH_RESULTS = SCHEMES = range(6)
CURRENT = SEARCH_RESULTS
SINCE = ("2025-07-29", "2025-10-04", "2025-10-09", "2026-01-21", "2026-03-18", "2026-04-09")

SHORT = 12  # digits in a name under the first scheme, and in a `rec-` id

_NAME = re.compile(r"(models-)?([0-9a-f]{64}|[0-9a-f]{12})(?(1)-([0-9a-f]{8}))\.json")
_SHARED_PATHS = ("/api/tags", "/v1/models", "/v1/openai/v1/models")
_UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_LONG_DECIMAL = re.compile(r"-?(?<!\d)\d+\.\d{4,}")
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
        return f"models-{self.key}-{self.digest}.json" if self.digest else f"{self.key}.json"


def parse_name(path: str) -> Name | None:
    found = _NAME.fullmatch(os.path.basename(path))
    return Name(found[2], found[3]) if found else None


def is_model_list(document: Json) -> bool:
    request = document["request"]
    return str(request.get("endpoint") or request.get("url")).endswith(_SHARED_PATHS)


def is_tool_call(document: Json) -> bool:
    return "tool_name" in document["request"]


def key(document: Json, scheme: int = CURRENT) -> str:
    text = json.dumps(_hashed(document, scheme), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[: SHORT if scheme == FIRST else None]


def schemes_matching(path: str, document: Json) -> list[int]:
    """The schemes under which the file has the right name, the newest first."""
    name = parse_name(path)
    if name is None:
        return []
    candidates = [FIRST] if len(name.key) == SHORT else reversed(SCHEMES[1:])
    return [scheme for scheme in candidates if key(document, scheme) == name.key]


def scheme_for(path: str) -> int:
    """The scheme that a file's name is held to."""
    name = parse_name(path)
    return FIRST if name and len(name.key) == SHORT else CURRENT


def is_named_right(path: str, document: Json) -> bool:
    name = parse_name(path)
    return name is not None and name.key == key(document, scheme_for(path))


def right_name(path: str, document: Json, scheme: int | None = None) -> str:
    old = parse_name(path)
    digest = old.digest if old and old.digest else _digest(document) if is_model_list(document) else None
    return str(Name(key(document, scheme_for(path) if scheme is None else scheme), digest))


def unstored_part(path: str, document: Json) -> str | None:
    """What went into the key but not into the file, so that the key cannot be worked out again."""
    request = document["request"]
    if "api" in request:
        return "the file processor's options"
    is_unowned = "test_id" not in document and "test_id" not in request and not is_tool_call(document)
    return "a test id" if is_unowned and parse_name(path) and scheme_for(path) != FIRST else None


def _digest(document: Json) -> str:
    field = "model" if str(document["request"].get("endpoint")).endswith("/api/tags") else "id"
    depth = 4 if field == "model" else 3
    ids = {str(value) for at, value in walk(document["response"].get("body")) if len(at) == depth and at[-1] == field}
    return hashlib.sha256("|".join(sorted(ids)).encode()).hexdigest()[:8]


def _hashed(document: Json, scheme: int) -> Json:
    request = document["request"]
    test_id = document.get("test_id", request.get("test_id"))
    method = str(request.get("method")).upper()
    if is_tool_call(document):
        return {field: request.get(field) for field in ("provider", "tool_name", "kwargs")}
    if "payload" in request:
        return {
            "test_id": test_id,
            "url": request.get("url"),
            "method": method,
            "payload": _settled(request["payload"], scheme),
        }
    if "api" in request:
        return {"test_id": test_id, "api": request["api"], "file_id": request.get("file_id")}
    try:
        url = urlsplit(str(request.get("url")))
    except ValueError:
        url = urlsplit("")
    body = _settled(request.get("body"), scheme)
    if scheme >= BEDROCK and "bedrock" in url.netloc and isinstance(body, dict):
        body = {field: value for field, value in body.items() if field != "stream_options"}
    has_test = scheme >= TEST_ID and url.path not in _SHARED_PATHS
    return {"method": method, "endpoint": url.path, "body": body} | ({"test_id": test_id} if has_test else {})


def _settled(value: Json, scheme: int, *, may_hold_extras: bool = True) -> Json:
    """A request body as the recorder hashes it."""
    if scheme < ROUNDING:
        return value
    if isinstance(value, str):
        for word, pattern, replacement in _SEARCH_RESULT_RULES if scheme >= SEARCH_RESULTS else ():
            value = pattern.sub(replacement, value) if word in value else value
        return _LONG_DECIMAL.sub(lambda number: f"{float(number[0]):.5f}", value)
    if isinstance(value, list):
        return [_settled(item, scheme) for item in value]
    if isinstance(value, dict):
        settled = {field: _settled(item, scheme, may_hold_extras=False) for field, item in value.items()}
        for extras in ("extra_body", "extra_query") if may_hold_extras and scheme >= PROJECT_ID else ():
            if isinstance(settled.get(extras), dict):
                settled[extras].pop("project_id", None)
        return settled
    return round(value, 5) if isinstance(value, float) else value
