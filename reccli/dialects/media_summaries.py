"""Summaries of images, speech, transcripts, moderation and threads. Each keeps the whole body for `diff`."""

from typing import NamedTuple

from reccli.dialects.common import media
from reccli.model import Json, Summary
from reccli.plurals import counted
from reccli.wire import json_text
from reccli.wire.patches import lookup


class Call(NamedTuple):
    method: str
    path: str
    request: Json
    body: Json

    def events(self, kind: str) -> list[Json]:
        if not isinstance(self.body, list):
            return []
        return [event for event in self.body if kind in (lookup(event, "type"), lookup(event, "object"))]


def _images(call: Call) -> Summary | None:
    items = call.body["data"]
    if not items or not all(item.get("b64_json") or (item.get("url") and "/images/" in call.path) for item in items):
        return None
    details = []
    for item in items:
        details.append(str(item.get("url") or media.describe_pieces([item["b64_json"]])))
        if item.get("revised_prompt"):
            details.append(f"revised prompt: {item['revised_prompt']}")
    return Summary("images", counted(len(items), "image"), tuple(details), call.body)


def _speech(call: Call) -> Summary | None:
    if pieces := [event["audio"] for event in call.events("speech.audio.delta")]:
        return Summary("speech", f"speech: {media.describe_pieces(pieces)}", value=call.body)
    if call.path.endswith("/audio/speech") and isinstance(call.body, str):
        return Summary(
            "speech", f"speech: {media.describe(call.body.encode('utf-8', 'surrogateescape'))}", value=call.body
        )
    return None


def _transcription(call: Call) -> Summary | None:
    if pieces := [event["delta"] for event in call.events("transcript.text.delta")]:
        text = "".join(pieces)
    elif not call.path.endswith(("/audio/transcriptions", "/audio/translations")):
        return None
    elif isinstance(call.body, list):
        text = call.events("transcript.text.done")[0]["text"]
    else:
        text = call.body if isinstance(call.body, str) else call.body["text"]
    return Summary(
        "transcription", f"a transcript of {counted(len(text.split()), 'word')}", tuple(text.split("\n")), call.body
    )


def _moderation(call: Call) -> Summary | None:
    results = call.body["results"]
    if not results or not all("category_scores" in result for result in results):
        return None
    flagged = [[name for name, is_hit in result["categories"].items() if is_hit] for result in results]
    details = tuple(", ".join(names) or "nothing flagged" for names in flagged)
    return Summary(
        "moderation", f"{sum(map(bool, flagged))} of {counted(len(results), 'input')} flagged", details, call.body
    )


def _thread_messages(call: Call) -> Summary | None:
    messages = lookup(call.body, "data") or [call.body]
    if not all(message["object"] == "thread.message" for message in messages):
        return None
    details = tuple(f"{message['role']}: {_text_of(message['content'])}" for message in messages)
    return Summary("assistants", counted(len(messages), "thread message"), details, call.body)


def _thread_run(call: Call) -> Summary | None:
    runs = call.events("thread.run")
    if lookup(call.body, "object") == "thread.run":
        runs = [call.body]
    if not runs:
        return None
    details = []
    if text := "".join(_text_of(event["delta"]["content"]) for event in call.events("thread.message.delta")):
        details.append(f"assistant: {text}")
    for wanted in lookup(runs[-1], "required_action", "submit_tool_outputs", "tool_calls") or ():
        details.append(f"→ {wanted['function']['name']}({wanted['function']['arguments']})")
    if error := runs[-1].get("last_error"):
        details.append(f"error: {json_text.readable(error)}")
    return Summary("assistants", f"a run: {runs[-1]['status']}", tuple(details), call.body)


def _text_of(content: Json) -> str:
    return "".join(lookup(part, "text", "value") or f"[{part['type']}]" * (part["type"] != "text") for part in content)


def _compaction(call: Call) -> Summary | None:
    if call.body["object"] != "response.compaction":
        return None
    details = []
    for item in call.body["output"]:
        texts = [str(lookup(part, "text") or "") for part in item.get("content") or ()]
        details.append(f"{item.get('role') or item['type']}: {''.join(texts)}".removesuffix(": "))
    return Summary("compaction", f"compacted to {counted(len(details), 'item')}", tuple(details), call.body)


SUMMARISERS = (_images, _speech, _transcription, _moderation, _thread_messages, _thread_run, _compaction)
