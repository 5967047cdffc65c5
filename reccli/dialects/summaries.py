"""Exchanges that are no completion, each summed up in a line or a short list."""

import base64
import re
import struct

from reccli.dialects import WRONG_SHAPE, media_summaries
from reccli.dialects.common.volatile import Noise, under
from reccli.dialects.media_summaries import Call
from reccli.model import Json, Summary, Usage
from reccli.plurals import counted
from reccli.wire import json_text
from reccli.wire.patches import lookup

_JOB_TIMES = (
    *("created_at", "expires_at", "in_progress_at", "finalizing_at", "completed_at", "ended_at", "finished_at"),
    *("createTime", "updateTime", "expirationTime"),
)
_JOB = under(
    ("", "data.*."),
    {
        **dict.fromkeys(("id", "job_id", "input_file_id", "output_file_id", "error_file_id"), Noise.HANDLE),
        **dict.fromkeys(_JOB_TIMES, Noise.DEADLINE),
    },
)

_PLAUSIBLE = (1e-20, 1e6)  # the size of any number in an embedding

# By kind. In a body of any other kind, nothing is known to be noise.
VOLATILE = {
    "embeddings": {"id": Noise.ID, "total_duration": Noise.DURATION, "load_duration": Noise.DURATION},
    "rerank": {"id": Noise.ID},
    "models": {
        "models.*.expires_at": Noise.MINOR_TIME,
        "models.*.size_vram": Noise.TIMINGS,
        **under(("", "data.*.", "models.*."), {"created": Noise.DEADLINE, "modified_at": Noise.DEADLINE}),
    },
    "error": {"request_id": Noise.HANDLE},
    "images": {"created": Noise.TIME},
    "moderation": {"id": Noise.ID},
    "file": _JOB,
    "batch": _JOB,
    "fine-tune": _JOB,
}


def summarise(method: str | None, url: str | None, request: Json, body: Json) -> Summary | None:
    call = Call(method or "", (url or "").partition("?")[0], request, body)
    own = (_tool_result, _embeddings, _models, _rerank, _processed_file, _token_count, _pull)
    for summariser in (*own, *media_summaries.SUMMARISERS, _managed):
        try:
            if summary := summariser(call):
                return summary
        except (*WRONG_SHAPE, struct.error):
            continue
    return None


def usage(body: Json) -> Usage | None:
    for place in (("usage", "prompt_tokens"), ("prompt_eval_count",), ("meta", "billed_units", "input_tokens")):
        if type(count := lookup(body, *place)) is int:
            return Usage(count)
    return None


def _embeddings(call: Call) -> Summary | None:
    stored = _stored_vectors(call.body)
    if not stored:
        return None
    vectors = [_vector(item, _number_format(call)) for item in stored]
    sizes = " or ".join(f"{size:,}" for size in sorted(set(map(len, vectors))))
    headline = f"{counted(len(vectors), 'embedding')} of {sizes} dimensions"
    return Summary("embeddings", headline, tuple(map(_vector_start, vectors)), vectors, stored)


def _stored_vectors(body: Json) -> list[Json]:
    stored = body.get("embeddings") or body.get("embedding")
    if stored is None:
        stored = [item.get("embedding") or item["embeddings"] for item in body.get("data") or body["predictions"]]
    elif isinstance(stored, dict):  # by number type (Cohere), or one vector under `values` (Gemini)
        stored = next((value for value in stored.values() if isinstance(value, list)), [])
    if isinstance(stored[0], int | float):
        return [stored]
    return [lookup(item, "values") or lookup(item, "embedding") or item for item in stored]


def _number_format(call: Call) -> str:
    """How base64 spells a number. Perplexity's are signed bytes, even where the request does not say so."""
    encoding = str(lookup(call.request, "encoding_format"))
    if "int8" in encoding or str(lookup(call.body, "model")).startswith("pplx-embed"):
        return "B" if "uint8" in encoding or "binary" in encoding else "b"
    return "<f"


def _vector(stored: Json, number_format: str) -> list[float]:
    if not isinstance(stored, str):
        return list(map(float, stored))
    vector = [float(number) for (number,) in struct.iter_unpack(number_format, base64.b64decode(stored, validate=True))]
    if not all(number == 0 or _PLAUSIBLE[0] < abs(number) < _PLAUSIBLE[1] for number in vector):
        raise ValueError("these bytes are not floats")
    return vector


def _vector_start(vector: list[float]) -> str:
    return f"[{', '.join(f'{number:.4f}' for number in vector[:4])}, …]"


def _models(call: Call) -> Summary | None:
    entries = call.body
    if isinstance(entries, dict):
        entries = entries["data" if "data" in entries else "models"]
    are_models = entries and all(entry.get("object") == "model" or "digest" in entry for entry in entries)
    if not are_models and not call.path.endswith(("/models", "/api/tags", "/api/ps")):
        return None
    names = [str(entry.get("id") or entry.get("model") or entry["name"]) for entry in entries]
    by_name = dict(zip(names, entries, strict=True))
    noun = "model"
    if call.path.endswith("/ps"):
        noun = "loaded model"
    return Summary("models", counted(len(names), noun), tuple(names), by_name, list(by_name.values()))


def _tool_result(call: Call) -> Summary | None:
    name, value = call.request["tool_name"], call.body.get("content")
    if isinstance(value, str):
        value = json_text.parse_or_keep(value)
    hits = lookup(value, "top_k")
    if isinstance(hits, list):
        details = [f"{hit.get('title')} <{hit.get('url')}>" for hit in hits]
    elif isinstance(value, str):
        details = value.split("\n")
    else:
        details = json_text.readable(value, indent=2).split("\n")
    if error := call.body.get("error_message"):
        details.append(f"error: {error}")
    headline = f"{name}({json_text.readable(call.request.get('kwargs'))})"
    return Summary("tool-result", headline, tuple(details), call.body | {"content": value})


def _rerank(call: Call) -> Summary | None:
    ranked = call.body.get("rankings") or call.body.get("results") or call.body["data"]
    if not ranked:
        return None
    scores = [[entry["index"], entry.get("relevance_score", entry.get("logit"))] for entry in ranked]
    details = tuple(f"document {index}: {score:.4f}" for index, score in scores)
    return Summary("rerank", f"{counted(len(scores), 'document')} ranked", details, call.body)


def _processed_file(call: Call) -> Summary | None:
    if call.request["api"] != "file_processors":
        return None
    texts = tuple(str(chunk["content"]) for chunk in call.body["chunks"])
    headline = f"{call.request.get('file_id')} cut into {counted(len(texts), 'chunk')}"
    return Summary("file-processing", headline, texts, call.body)


def _token_count(call: Call) -> Summary | None:
    if not re.search("count[-_]?tokens|/input_tokens$", call.path, re.IGNORECASE):
        return None
    count = call.body.get("input_tokens") or call.body.get("inputTokens") or call.body["totalTokens"]
    return Summary("token-count", counted(count, "token"), value=call.body)


def _pull(call: Call) -> Summary | None:
    if not call.path.endswith("/api/pull"):
        return None
    if isinstance(call.body, list):
        last = call.body[-1]
    else:
        last = call.body
    return Summary("model-pull", f"model download: {last['status']}", value=call.body)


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
    if not isinstance(body, dict):
        return None
    listed = None
    if "id" not in body:
        listed = next((value for value in body.values() if isinstance(value, list)), None)
    kind = _managed_kind(call.path, {*body, *(lookup(listed, 0) or ())})
    if kind is None:
        return None
    if kind == "download":
        return Summary(kind, f"links to {counted(len(body['urls']), 'file')}", tuple(map(str, body["urls"])), body)
    if listed is not None:
        return Summary(kind, counted(len(listed), kind), tuple(map(_describe, listed)), body)
    subject = _describe(body) or call.path.removesuffix("/cancel").rpartition("/")[2]
    details = lookup(call.request, "content", "prompts") or ()
    if "content" in body:
        details = str(body["content"]).split("\n")
    return Summary(kind, f"{kind} {subject} {_action(call)}".strip(), tuple(map(str, details)), body)


def _managed_kind(path: str, keys: set[str]) -> str | None:
    for kind, mark, own_keys in _MANAGED:
        if re.search(mark, path) or not keys.isdisjoint(own_keys):
            return kind
    return None


def _action(call: Call) -> str:
    action = _ACTIONS.get(call.method, "")
    if call.path.endswith("/cancel"):
        action = "cancelled"
    if False in (call.body.get("success"), call.body.get("deleted")):
        return f"not {action}"
    return action


def _describe(item: Json) -> str:
    values = []
    for key in filter(item.get, _TELLING):
        values.append(f"{item[key]} bytes" if key in ("size", "bytes") else str(item[key]))
    if len(values) > 1:
        return f"{values[0]} ({', '.join(values[1:])})"
    return "".join(values)
