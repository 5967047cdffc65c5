"""Exchanges that are no completion, each summed up in a line or a short list."""

import base64
import re
import struct
from typing import NamedTuple

from reccli.dialects import WRONG_SHAPE
from reccli.dialects.noise import Noise
from reccli.model import Json, Summary, Usage
from reccli.plurals import counted
from reccli.wire import json_text
from reccli.wire.patches import lookup

# By kind. A model's or a job's id is its name, so only these have anything to settle.
VOLATILE = {
    "embeddings": {"id": Noise.ID, "total_duration": Noise.DURATION, "load_duration": Noise.DURATION},
    "rerank": {"id": Noise.ID},
    "models": {"models.*.expires_at": Noise.MINOR_TIME, "models.*.size_vram": Noise.TIMINGS},
}


class Call(NamedTuple):
    method: str
    path: str
    request: Json
    body: Json


def summarise(method: str | None, url: str | None, request: Json, body: Json) -> Summary | None:
    call = Call(method or "", (url or "").partition("?")[0], request, body)
    for summariser in (_tool_result, _embeddings, _models, _rerank, _processed_file, _token_count, _pull, _managed):
        try:
            if summary := summariser(call):
                return summary
        except (*WRONG_SHAPE, struct.error):
            continue
    return None


def usage(body: Json) -> Usage | None:
    places = [("usage", "prompt_tokens"), ("prompt_eval_count",), ("meta", "billed_units", "input_tokens")]
    count = next((count for place in places if type(count := lookup(body, *place)) is int), None)
    return None if count is None else Usage(count, None)


def _embeddings(call: Call) -> Summary | None:
    body = call.body
    stored = body.get("embeddings") or body.get("embedding")
    if stored is None:
        stored = [item.get("embedding") or item["embeddings"] for item in body.get("data") or body["predictions"]]
    elif isinstance(stored, dict):  # by number type (Cohere), or one vector under `values` (Gemini)
        stored = next((value for value in stored.values() if isinstance(value, list)), [])
    vectors = [_vector(item) for item in ([stored] if isinstance(stored[0], int | float) else stored)]
    sizes = " or ".join(f"{size:,}" for size in sorted({len(vector) for vector in vectors}))
    details = tuple(f"[{', '.join(f'{number:.4f}' for number in vector[:4])}, …]" for vector in vectors)
    return Summary("embeddings", f"{counted(len(vectors), 'embedding')} of {sizes} dimensions", details, vectors)


def _vector(stored: Json) -> list[float]:
    if isinstance(stored, str):
        return [number for (number,) in struct.iter_unpack("<f", base64.b64decode(stored, validate=True))]
    return list(map(float, stored["values"] if isinstance(stored, dict) else stored))


def _models(call: Call) -> Summary | None:
    body, by_path = call.body, call.path.endswith(("/models", "/api/tags", "/api/ps"))
    entries = body if isinstance(body, list) else body["data"] if "data" in body else body["models"]
    if not by_path and not (entries and all(entry.get("object") == "model" or "digest" in entry for entry in entries)):
        return None
    names = [str(entry.get("id") or entry.get("model") or entry["name"]) for entry in entries]
    noun = "loaded model" if call.path.endswith("/ps") else "model"
    return Summary("models", counted(len(names), noun), tuple(names), names)


def _tool_result(call: Call) -> Summary | None:
    name, content = call.request["tool_name"], call.body.get("content")
    value = json_text.parse_or_keep(content) if isinstance(content, str) else content
    hits = lookup(value, "top_k")
    if isinstance(hits, list):
        details = [f"{hit.get('title')} <{hit.get('url')}>" for hit in hits]
    else:
        details = (value if isinstance(value, str) else json_text.readable(value, indent=2)).split("\n")
    details += [f"error: {call.body['error_message']}"] if call.body.get("error_message") else []
    headline = f"{name}({json_text.readable(call.request.get('kwargs'))})"
    return Summary("tool-result", headline, tuple(details), call.body | {"content": value})


def _rerank(call: Call) -> Summary | None:
    ranked = call.body.get("rankings") or call.body.get("results") or call.body["data"]
    scores = [(entry["index"], entry["relevance_score" if "relevance_score" in entry else "logit"]) for entry in ranked]
    details = tuple(f"document {index}: {score:.4f}" for index, score in scores)
    return Summary("rerank", f"{counted(len(scores), 'document')} ranked", details, [list(pair) for pair in scores])


def _processed_file(call: Call) -> Summary | None:
    if call.request["api"] != "file_processors":
        return None
    texts = [str(chunk["content"]) for chunk in call.body["chunks"]]
    headline = f"{call.request.get('file_id')} cut into {counted(len(texts), 'chunk')}"
    return Summary("file-processing", headline, tuple(texts), texts)


def _token_count(call: Call) -> Summary | None:
    if not re.search("count[-_]?tokens", call.path, re.IGNORECASE):
        return None
    count = call.body.get("input_tokens") or call.body.get("inputTokens") or call.body["totalTokens"]
    return Summary("token-count", counted(count, "token"), value=count)


def _pull(call: Call) -> Summary | None:
    if not call.path.endswith("/api/pull"):
        return None
    last = call.body[-1] if isinstance(call.body, list) else call.body
    return Summary("model-pull", f"model download: {last['status']}", value=last)


# Management calls, LLM Engine's and their namesakes elsewhere: kind, the URL's mark, and keys that give it away alone.
_MANAGED = (
    ("download", "/model-endpoints/download", ()),
    ("endpoint", "/model-endpoints", ("model_endpoints", "inference_framework")),
    ("fine-tune", "/fine[-_]tun", ("fine_tuned_model",)),
    ("batch", "/batch(-completions|es)", ()),
    ("file", "/v1[a-z]*/files", ()),
)
_ACTIONS = {"DELETE": "deleted", "POST": "created"}
_TELLING = ("id", "job_id", "name", "filename", "size", "bytes", "model_name", "fine_tuned_model", "status")


def _managed(call: Call) -> Summary | None:
    body = call.body
    listed = next((value for value in body.values() if isinstance(value, list)), None) if "id" not in body else None
    keys = {*body, *(listed[0] if listed else ())}
    kind = next((kind for kind, mark, own in _MANAGED if re.search(mark, call.path) or keys & set(own)), None)
    if kind is None:
        return None
    if kind == "download":
        return Summary(kind, f"links to {counted(len(body['urls']), 'file')}", tuple(map(str, body["urls"])), body)
    if listed is not None:
        return Summary(kind, counted(len(listed), kind), tuple(map(_describe, listed)), body)
    subject = _describe(body) or call.path.removesuffix("/cancel").rpartition("/")[2]
    action = "cancelled" if call.path.endswith("/cancel") else _ACTIONS.get(call.method, "")
    if False in (body.get("success"), body.get("deleted")):
        action = f"not {action}"
    details = str(body["content"]).split("\n") if "content" in body else lookup(call.request, "content", "prompts")
    return Summary(kind, f"{kind} {subject} {action}".strip(), tuple(map(str, details or ())), body)


def _describe(item: Json) -> str:
    values = [f"{item[key]} bytes" if key in ("size", "bytes") else str(item[key]) for key in _TELLING if item.get(key)]
    return f"{values[0]} ({', '.join(values[1:])})" if len(values) > 1 else "".join(values)
