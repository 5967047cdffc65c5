"""Why a file could not be read, and whether it was meant to be a recording at all."""

import re

from reccli.containers.source import YAML_CASSETTE, Source
from reccli.errors import Damaged, NotARecording
from reccli.wire import encoding, eventstream, json_text, packing, sse
from reccli.wire.body import STARTS_AS_JSON
from reccli.wire.http import START_LINE

_CONFLICT = re.compile(rb"^<{7}(?: [^\n]*)?\r?\n", re.MULTILINE)
# What marks unreadable JSON as a recording, rather than as somebody's broken settings.
RECORDING_KEYS = re.compile(
    rb'"(?:test_id|is_streaming|__data__|(?:http_)?interactions|rawHeaders|startedDateTime|custom_id|finish_?[rR]eason'
    rb'|stop_?[rR]eason|usageMetadata|chat\.completion(?:\.chunk)?|text_completion)"'
    rb'|"request": *\{\s*"method"|"choices": *\[\s*\{\s*"(?:index|delta|message)"'
)
_STREAM_START = re.compile(rb"\s*+(?:data: ?\{|event: |httprr trace)")
_KEY_NAME = re.compile(r"(?:\b|_)(?:[0-9a-f]{64}|[0-9a-f]{12})(?:-[0-9a-f]{8})?\.json$")
_FORMATS = "reccli reads Llama Stack files, cassettes, HAR, raw HTTP, SSE and LLM API bodies."
_HEAD_KEYS = re.compile(
    rb'"(?:embeddings?|choices|candidates|log|scope|model|status)"|^(?:< HTTP/|\|\r?$)', re.MULTILINE
)


def could_be_a_recording(head: bytes) -> bool:
    """Judge a large file by its first bytes, to spare reading all of it."""
    try:
        plain = encoding.decode(head, packing.UnpackBudget()).data[: len(head)]
    except Damaged:
        return False
    if eventstream.matches(plain):
        return True
    return packing.is_text(plain[:16]) and (_is_marked(plain) or sse.matches(plain) or bool(_HEAD_KEYS.search(plain)))


def _is_marked(data: bytes) -> bool:
    if STARTS_AS_JSON.match(data):
        return bool(RECORDING_KEYS.search(data))
    return bool(YAML_CASSETTE.match(data) or _STREAM_START.match(data) or START_LINE.match(data.lstrip()))


def refuse_conflict(file: str, data: bytes, *, named: bool) -> None:
    marker = _CONFLICT.search(data) if b"\n>>>>>>>" in data else None
    if not marker or not re.search(rb"^={7}\r?$", data, re.MULTILINE):
        return
    is_recording = named or _KEY_NAME.search(file) or _is_marked(_CONFLICT.sub(b"", data))
    line = data.count(b"\n", 0, marker.start()) + 1
    hint = "Keep one side whole, with `git checkout --ours` or `--theirs`."
    raise (Damaged if is_recording else NotARecording)("unresolved merge conflict", hint, line=line)


def why_not(file: str, source: Source, *, whole: bool) -> Exception:
    data = source.data
    kind = Damaged if _KEY_NAME.search(file) and "recordings" in file else NotARecording
    if not whole:
        kind = Damaged if _is_marked(data) else kind
        return kind("the gzip data is cut short or damaged", "Copy or record it again.")
    if not data.strip():
        return kind("the file is empty", "Record it again.")
    if data.startswith(b"version https://git-lfs"):
        return kind("a Git LFS pointer, not the recording itself", "Run `git lfs pull`.")
    broken = source.broken_json
    if broken and not _is_json_lines(data):
        return (Damaged if _is_marked(data) else kind)(broken.cause, broken.hint, line=broken.line)
    if _STREAM_START.match(data) and b"data:" in data and RECORDING_KEYS.search(data):
        return Damaged("an event stream with no readable event", "Record it again.", line=1)
    what = "JSON" if STARTS_AS_JSON.match(data) else "text" if packing.is_text(data) else "binary data"
    return NotARecording(f"not a recording: {what} in no known format", _FORMATS)


def _is_json_lines(data: bytes) -> bool:
    first = data.lstrip().partition(b"\n")[0].decode("utf-8", "replace")
    return isinstance(json_text.parse_or_keep(first), dict)
