"""Computes the `_id` by which Polly.js finds an entry: the MD5 of the parts of the request that it matches on."""

import json
from functools import partial
from itertools import product

from reccli.containers.protocol import LookupKey
from reccli.model import Json
from reccli.wire.nodes import Node


def lookup_key(entry: Node, headers: dict[str, Json]) -> LookupKey | None:
    if not entry.has("_id", "_order"):
        return None
    return LookupKey("Polly.js", entry.at("_id"), entry.at("_order"), partial(_digests, entry.at("request"), headers))


def _digests(request: Node, headers: dict[str, Json]) -> list[str]:
    """Return the `_id` under each usual `matchRequestsBy` setting, since the file does not say which one was used."""
    import hashlib

    all_headers = {name.lower(): value for name, value in headers.items()}
    public_headers = {name: value for name, value in all_headers.items() if name != "authorization"}
    body = request.get("postData", "text") or None
    if parsed := request.get("postData", "textJSON"):
        body = json.dumps(parsed, separators=(",", ":"), ensure_ascii=False, default=repr)
    digests = []
    for matched_headers, matched_body in product((all_headers, public_headers, None), (body, None)):
        parts = {
            "body": matched_body,
            "headers": matched_headers,
            "method": str(request.get("method")).upper(),
            "url": _with_sorted_query(str(request.get("url"))),
        }
        matched = {name: value for name, value in parts.items() if value is not None}
        text = json.dumps(matched, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        digests.append(hashlib.md5(text.encode("utf-8", "replace"), usedforsecurity=False).hexdigest())
    return digests


def _with_sorted_query(url: str) -> str:
    address, mark, query = url.partition("?")
    return address + mark + "&".join(sorted(query.split("&"), key=lambda pair: pair.partition("=")[0]))
