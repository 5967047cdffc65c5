"""Summarises the calls that manage files, batches, fine-tunes and endpoints."""

import re

from reccli.dialects.summaries.call import Call
from reccli.model import Json, Summary
from reccli.plurals import counted
from reccli.wire.patches import lookup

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


def summarise(call: Call) -> Summary | None:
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
