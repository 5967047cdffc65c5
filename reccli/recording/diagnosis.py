"""Explains why a file could not be read, and decides whether it was meant to be a recording at all."""

import re
from collections.abc import Iterator
from itertools import chain

from reccli import containers
from reccli.containers.common.source import Source
from reccli.containers.common.syntaxes import Language, Syntax
from reccli.dialects.common.marks import has_reply_marks
from reccli.errors import Damaged, NotARecording, ReccliError, Unread
from reccli.wire import encoding, eventstream, json_stream, json_text, packing, sse
from reccli.wire.body import STARTS_AS_JSON

_CONFLICT = re.compile(rb"^<{7}(?: [^\n]*)?\r?\n", re.MULTILINE)
_USUAL_SUFFIX = re.compile(r"\.(?:json|jsonl|ya?ml|har|http|sse|httprr|toml)(?:\.gz)?$")
_FORMATS = "reccli reads Llama Stack files, cassettes, HAR, raw HTTP, SSE and LLM API bodies."
_UNKNOWN_FORMAT = "not read: it looks like a recording, but in a format that reccli does not know"
_OTHER_LANGUAGES = (".jsonc", ".json5", ".lock", ".md")  # in which a valid file may open as JSON or YAML does
_OTHER_STARTS = re.compile(rb'^\|\r?$|\A\s*\[\s*\{\s*"candidates"', re.MULTILINE)
_OBJECT_KEYS = rb'"(?:embeddings?|candidates)"|\A\s*\{\s*"(?:log|request)"'
_LOGGED_REQUEST = re.compile(rb'"req(?:uest)?(?:_body|Body)?\\?": ?\\*"?\{(?s:.){0,2000}?"(?:model|messages)\\*":')
_LOGGED_REPLY = re.compile(rb'"(?:choices|candidates|stop_reason)\\*":')
_LOG_SUFFIX = re.compile(r"\.(?:log|ndjson|out)(?:\.\d+)?(?:\.gz)?$")
_HOME_MADE_CASSETTE = re.compile(rb"interactions:(?s:.){0,2000}?_tokens:")
# What any recorder writes, under the usual spellings: a method, where it went, and a status.
# A span of a trace has them too, but under dotted names such as `http.method`.
_HTTP_FIELDS = (
    re.compile(rb"""(?<!\.m)ethod["']?\s*[:=]\s*["':]?(?i:GET|POST|PUT|PATCH|DELETE)\b"""),
    re.compile(rb"""(?:[uU]r[il]|[pP]ath|[pP]attern)["']?\s*[:=]"""),
    re.compile(rb"""(?:[sS]tatus|[cC]ode)["']?\s*[:=]\s*["']?[1-5]\d\d\b"""),
)
# What a model's call leaves in a transcript or a log that has no HTTP: the model's name, and a count of its tokens.
_CALL_FIELDS = (
    re.compile(rb"""model\\*["']?: ?\\*["']?[\w@]"""),
    re.compile(rb"""[ "'](?:output_tokens|completion_tokens|candidatesTokenCount)\\*["']?: ?\d"""),
)
_DESCRIBES_AN_API = re.compile(rb'(?:^|\n|")(?:openapi|swagger)"?:')
# The openings of recordings that reccli has no reader for: mitmproxy's flows, and txtar archives with a request.
_OTHER_FORMATS = re.compile(rb"\d+:\d+:[a-z_]+[;,]|(?:[^\n]*\n){0,20}?-- request --\r?\n")


def could_be_a_recording(blocks: Iterator[bytes]) -> bool:
    """Tell from its blocks whether a large file could be a recording, without holding all of it.

    Only a JSON object is read past its first block.
    """
    head = next(blocks, b"")
    try:
        plain = encoding.plain(head)[: len(head)]
    except Damaged:
        return False
    if eventstream.matches(plain) or _OTHER_FORMATS.match(plain):
        return True
    if not packing.is_text(plain[:16]):
        return False
    if is_marked(plain) or sse.matches(plain) or _OTHER_STARTS.search(plain) or _has_http_fields(plain):
        return True
    if _LOGGED_REQUEST.search(plain):
        return True
    if not plain.lstrip().startswith(b"{") or _is_json_lines(plain):
        return False
    missing = {b'"status"', b'"headers"', b'"body"'}  # which every recorder has, in whatever order it saves them
    tail = b""
    for block in chain([plain], blocks):
        missing = {key for key in missing if key not in tail + block}
        tail = block[-16:]
    return not missing or bool(re.search(_OBJECT_KEYS, plain))


def _has_http_fields(data: bytes) -> bool:
    return all(field.search(data) for field in _HTTP_FIELDS)


def _has_traffic(data: bytes) -> bool:
    if _has_http_fields(data) or _HOME_MADE_CASSETTE.match(data):
        return True
    if _LOGGED_REQUEST.search(data) and _LOGGED_REPLY.search(data):
        return not _DESCRIBES_AN_API.search(data[:4096])
    return all(field.search(data) for field in _CALL_FIELDS) and not _DESCRIBES_AN_API.search(data[:4096])


def is_marked(data: bytes) -> bool:
    """Tell whether a file that could not be read was meant to be a recording, rather than somebody's settings."""
    if containers.has_marks(data):
        return True
    if STARTS_AS_JSON.match(data):
        return has_reply_marks(data)
    return containers.opens_like_a_cassette(data)


def refuse_conflict(file: str, data: bytes, *, named: bool) -> None:
    marker = None
    if b"\n>>>>>>>" in data:
        marker = _CONFLICT.search(data)
    if not marker or not re.search(rb"^={7}\r?$", data, re.MULTILINE):
        return
    is_recording = named or containers.is_recorders_path(file) or is_marked(_CONFLICT.sub(b"", data))
    line = data.count(b"\n", 0, marker.start()) + 1
    hint = "Keep one side whole, with `git checkout --ours` or `--theirs`."
    kind = Damaged if is_recording else NotARecording
    raise kind("unresolved merge conflict", hint, line=line)


def explain_failure(file: str, source: Source, *, whole: bool) -> Exception:
    data = source.data
    is_meant = containers.is_recorders_path(file)  # to be a recording, going by its name
    if data.startswith(b"version https://git-lfs"):
        return _unavailable(file, "a Git LFS pointer, not the recording itself", "Run `git lfs pull`.", is_meant)
    if data.startswith(b"\0GITCRYPT"):
        return _unavailable(file, "encrypted with git-crypt", "Run `git-crypt unlock`.", is_meant)

    kind = Damaged if is_meant or is_marked(data) else NotARecording
    if not whole:
        return kind("the gzip data is cut short or damaged", "Copy or record it again.")
    if not data.strip():
        return kind("the file is empty", "Record it again.")
    if _OTHER_FORMATS.match(data):
        return _unread(data, _UNKNOWN_FORMAT)
    broken = source.broken_json
    if broken and not _is_json_lines(data):
        if kind is NotARecording and _has_traffic(data):
            return _unread(data, f"not read: it looks like a recording, but has {broken.cause}")
        return kind(broken.cause, broken.hint, line=broken.line)
    if sse.matches(data) and has_reply_marks(data):
        return Damaged("an event stream with no readable event", "Record it again.", line=1)
    if (STARTS_AS_JSON.match(data) or _USUAL_SUFFIX.search(file) or _LOG_SUFFIX.search(file)) and _has_traffic(data):
        return _unread(data, _UNKNOWN_FORMAT)
    if source.has_tree and source.root.value is None and containers.has_marks(data):  # YAML can stop at any line
        return Damaged("it opens as a recording, but is cut short or damaged", "Record it again.")
    return NotARecording(f"not a recording: {_what(data)} in no known format", _FORMATS)


def excuse(file: str, data: bytes) -> NotARecording | None:
    """Return a milder error for a file that seemed to be a broken recording, if it is valid as something else."""
    if containers.is_recorders_path(file) or not _is_valid_otherwise(file, data):
        return None
    if _has_traffic(data):
        return _unread(data, _UNKNOWN_FORMAT)
    return NotARecording("not a recording")


def _is_valid_otherwise(file: str, data: bytes) -> bool:
    if file.endswith(_OTHER_LANGUAGES):
        return True
    if _has_http_fields(data) and containers.has_marks(data):  # a recording can be valid, and yet cut short or doubled
        return False
    try:
        if file.endswith((".yaml", ".yml")):
            is_cut_short = containers.opens_like_a_cassette(data) and containers.has_marks(data)
            return not is_cut_short and bool(Syntax(Language.YAML_DOCUMENTS, b"").parse(data.decode()))
        if file.endswith(".toml"):
            return bool(Syntax(Language.TOML, b"").parse(data.decode()))
    except (ReccliError, UnicodeDecodeError):
        return False
    values = json_stream.read(data)
    return values is not None and not values.problems


def _unread(data: bytes, cause: str) -> Unread:
    unread = Unread(cause)
    unread.text = data.decode("utf-8", "replace")
    return unread


def _unavailable(file: str, cause: str, hint: str, is_meant: bool) -> Exception:
    if is_meant:
        return Damaged(cause, hint)
    if _USUAL_SUFFIX.search(file):
        return Unread(cause, hint)
    return NotARecording(cause, hint)


def _what(data: bytes) -> str:
    if STARTS_AS_JSON.match(data):
        return "JSON"
    if packing.is_text(data):
        return "text"
    return "binary data"


def _is_json_lines(data: bytes) -> bool:
    first = data.lstrip().partition(b"\n")[0].decode("utf-8", "replace")
    return isinstance(json_text.parse_or_keep(first), dict | list)
