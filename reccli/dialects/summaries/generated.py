"""Summarises images, speech, transcripts, moderation and compaction. Each summary keeps the whole body for `diff`."""

from reccli.dialects.common import media
from reccli.dialects.summaries.call import Call
from reccli.model import Summary
from reccli.plurals import counted
from reccli.wire.patches import lookup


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
        audio = media.describe_pieces(pieces)
    elif call.path.endswith("/audio/speech") and isinstance(call.body, str):
        audio = media.describe(media.as_bytes(call.body))
    else:
        return None
    return Summary("speech", f"speech: {audio}", value=call.body)


def _transcription(call: Call) -> Summary | None:
    if pieces := [event["delta"] for event in call.events("transcript.text.delta")]:
        text = "".join(pieces)
    elif not call.path.endswith(("/audio/transcriptions", "/audio/translations")):
        return None
    elif isinstance(call.body, list):
        text = call.events("transcript.text.done")[0]["text"]
    elif isinstance(call.body, str):
        text = call.body
    else:
        text = call.body["text"]
    headline = f"a transcript of {counted(len(text.split()), 'word')}"
    return Summary("transcription", headline, tuple(text.split("\n")), call.body)


def _moderation(call: Call) -> Summary | None:
    results = call.body["results"]
    if not results or not all("category_scores" in result for result in results):
        return None
    details, flagged = [], 0
    for result in results:
        names = [name for name, is_hit in result["categories"].items() if is_hit]
        details.append(", ".join(names) or "nothing flagged")
        flagged += bool(names)
    return Summary("moderation", f"{flagged} of {counted(len(results), 'input')} flagged", tuple(details), call.body)


def _compaction(call: Call) -> Summary | None:
    if call.body["object"] != "response.compaction":
        return None
    details = []
    for item in call.body["output"]:
        texts = [str(lookup(part, "text") or "") for part in item.get("content") or ()]
        details.append(f"{item.get('role') or item['type']}: {''.join(texts)}".removesuffix(": "))
    return Summary("compaction", f"compacted to {counted(len(details), 'item')}", tuple(details), call.body)


SUMMARISERS = (_images, _speech, _transcription, _moderation, _compaction)
