"""Short summaries of the exchanges that are not completions, such as embeddings or uploads."""

import re
import struct

from reccli.dialects import WRONG_SHAPE
from reccli.dialects.common.volatile import Noise, under
from reccli.dialects.summaries import embeddings, generated, management, threads
from reccli.dialects.summaries.call import Call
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


# By kind. In a body of any other kind, nothing is known to be noise.
VOLATILE = {
    "embeddings": {
        "id": Noise.ID,
        "request_id": Noise.MINOR_ID,
        **dict.fromkeys(("created", "created_at"), Noise.MINOR_TIME),
        **dict.fromkeys(("total_duration", "load_duration"), Noise.DURATION),
        **dict.fromkeys(("prompt_eval_duration", "eval_duration"), Noise.TIMINGS),
    },
    "rerank": {"id": Noise.ID, "request_id": Noise.MINOR_ID, "created": Noise.MINOR_TIME},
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


# Where a request that calls a tool has the tool's arguments: in a recorded call, and in one over MCP.
TOOL_ARGUMENTS = (("kwargs",), ("params", "arguments"))


def summarise(method: str | None, url: str | None, request: Json, body: Json) -> Summary | None:
    call = Call(method or "", (url or "").partition("?")[0], request, body)
    for summariser in _SUMMARISERS:
        try:
            if summary := summariser(call):
                return summary
        except (*WRONG_SHAPE, struct.error):
            continue
    return None


def usage(body: Json) -> Usage | None:
    for place in (("usage", "prompt_tokens"), ("prompt_eval_count",), ("meta", "billed_units", "input_tokens")):
        count = lookup(body, *place)
        if type(count) is int or (type(count) is float and count.is_integer()):
            return Usage(int(count))
    return None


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
    holder = call.body.get("output") or call.body  # DashScope wraps every reply
    ranked = holder.get("rankings") or holder.get("results") or holder["data"]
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


# The first to know a call has it.
_SUMMARISERS = (
    *(_tool_result, embeddings.summarise, _models, _rerank, _processed_file, _token_count, _pull),
    *generated.SUMMARISERS,
    *(threads.summarise_messages, threads.summarise_run, management.summarise),
)
