"""A batch's output as the body of a download: each line wraps a whole response in some other dialect."""

from reccli.dialects import anthropic, failures, openai_chat, openai_completions, openai_responses
from reccli.dialects.assembler import Assembler
from reccli.dialects.noise import Noise
from reccli.model import Json
from reccli.wire.patches import lookup

NAME = "batch-results"

_WRAPPED = {
    ("response", "body"): (openai_chat, openai_completions, openai_responses),
    ("result", "message"): (anthropic,),
}

VOLATILE = {
    "id": Noise.ID,
    "response.request_id": Noise.ID,
    **{
        ".".join((*place, path)): noise
        for place, dialects in _WRAPPED.items()
        for dialect in dialects
        for path, noise in dialect.VOLATILE.items()
    },
}


def _unwrap(event: Json) -> tuple[Json, Json] | None:
    for place, dialects in _WRAPPED.items():
        if isinstance(body := lookup(event, *place), dict):
            return next(((dialect, body) for dialect in dialects if dialect.claims(body)), None)
    return None


def claims(event: Json) -> bool:
    return "custom_id" in event and _unwrap(event) is not None


def read(event: Json, out: Assembler) -> None:
    out.begin()
    if found := _unwrap(event):
        found[0].read(found[1], out)
        out.note(f"the batch result for {event['custom_id']}", next(iter(out.reply.choices), 0))
    else:
        out.reply.error = failures.describe(lookup(event, "response", "body") or event.get("result") or event)
