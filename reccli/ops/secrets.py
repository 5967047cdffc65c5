"""What counts as a credential or a private value. Findings name the kind and the place, never the value."""

import base64
import re
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from functools import lru_cache

from reccli.containers.protocol import Container
from reccli.model import Json, Location
from reccli.wire.patches import strings
from reccli.wire.splices import Splice

PLACEHOLDER = "REDACTED"

_SCRUBBED = re.compile(
    r"(?i).*(?:redacted|filtered|scrubbed).*|dummy|x{3,}|\*+|<.*>|%3C.*%3E|\[.*\]|\$?\{.*\}|null|none|", re.DOTALL
)
_OURS = re.compile(f"{PLACEHOLDER}(?:-bedrock)?")
_HEADER = re.compile(
    r"(?i)(?:^|[-_])(?:authorization|authentication|auth|api[-_]?key|key|secret|password|signature|(?:auth|access)?token)$"
)
_NOT_A_CREDENTIAL = re.compile(
    r"(?i)idempotency|ratelimit|websocket|cache|page|continuation|partition|routing|surrogate"
)
_FIELD_NAMES = (
    r"(?:x[-_])?api[-_]?key|(?:access|refresh|id|session|auth|authorization)[-_]?token|client[-_]?secret"
    r"|(?:aws[-_])?secret[-_]?access[-_]?key|private[-_]?key|authorization"
)
_FIELD = re.compile(f"(?i)(?:{_FIELD_NAMES})")
_PARAMETER = re.compile(
    rf"(?i)(?:(?:^|[?&])(?:{_FIELD_NAMES}|key|token|sig|signature|password|assertion|subscription-key"
    r"|x-(?:amz|goog)-(?:signature|credential|security-token))=)([^&#\s]+)|://(?:[^/\s:@]*:)([^/\s@]+)@"
)
_URL_OR_FORM = re.compile(r"(?:[a-z]+://|/|[\w.-]+=[^\s&]*&)\S+")
_SCHEME = re.compile(r"(?i)(?:Bearer|Basic|Token|Api-?Key|Key) +")
_COOKIES = {
    "cookie": re.compile(r"(?:^|;)\s*[^=;]+=([^;]*)"),
    "set-cookie": re.compile(r"(?:^|\n|, (?=[\w.-]+=))[^=;]+=([^;]*)"),
}

# Each starts with a literal, which is quick to search for.
_SHAPES = {
    "sk-": r"(?=[\w-]*[\dA-Z])[\w-]{20,}",
    "AIza": r"[\w-]{35}(?![\w+/])",
    "AKIA": r"[A-Z0-9]{16}(?![\w+])",
    "ASIA": r"[A-Z0-9]{16}(?![\w+])",
    "ABSK": r"[A-Za-z0-9+/]{60,200}={0,2}(?![\w+/])",
    "ya29.": r"[\w.-]{20,}",
    "eyJ": r"[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}",
    "-----BEGIN ": r"[A-Z ]*PRIVATE KEY-----[^-]+-----END [A-Z ]*PRIVATE KEY-----",
    "github_pat_": r"\w{22,}",
    **dict.fromkeys(
        ("hf_", "gsk_", "r8_", "ghp_", "gho_", "ghs_", "ghu_", "xai-", "pplx-", "csk-"), r"[A-Za-z0-9]{30,}"
    ),
    **dict.fromkeys(("nvapi-", "tvly-", "xoxb-", "xoxp-", "tgp_v1_"), r"[\w-]{24,}"),
}
# A key starts a word, though the `n` of an escaped line break may stand before it.
_SHAPE_PATTERNS = [
    (
        start,
        re.compile(rf"{re.escape(start)}(?:(?<![\w+-].{{{len(start)}}})|(?<=\\[nt].{{{len(start)}}})){rest}", re.ASCII),
    )
    for start, rest in _SHAPES.items()
]
_SHORTEST_SHAPE = 20


class Secrets:
    """The secrets of one recording: those that their place gives away, their echoes, key shapes, and patterns."""

    def __init__(
        self,
        documents: Sequence[Json],
        stored: Sequence[str],
        patterns: Sequence[re.Pattern[str]],
        container: Container,
    ) -> None:
        self.container = container
        self.patterns = patterns
        known = [value for value in stored if len(value) >= 16]
        for document in documents:
            for location, text in strings(document):
                for start, end, least in _by_place(location, text):
                    known += [value for value in _forms(text[start:end]) if len(value) >= least]
        # A made-up key such as `anything` must not be hunted down in the replies.
        self.values = {
            value
            for value in known
            if (len(value) >= 16 or not value.replace("-", "").isalpha()) and not _SCRUBBED.fullmatch(value)
        }

    def without_patterns(self) -> "Secrets":
        certain = copy(self)
        certain.patterns = ()
        return certain

    def find(self, text: str, location: Location = ()) -> list[Splice]:
        """The replacements for a text, in order. A location lets the text's place speak too."""
        if location:
            spans = [span[:2] for span in _by_place(location, text)]
        else:
            spans = []
        if len(text) >= _SHORTEST_SHAPE:
            spans += [
                match.span() for start, shape in _SHAPE_PATTERNS if start in text for match in shape.finditer(text)
            ]
        spans += [
            match.span() for value in self.values if value in text for match in re.finditer(re.escape(value), text)
        ]
        spans += [match.span() for pattern in self.patterns for match in pattern.finditer(text)]
        if not spans:
            return []
        ours = [match.span() for match in _OURS.finditer(text)]
        fresh = [(a, b) for a, b in spans if a < b and not any(start <= a and b <= end for start, end in ours)]
        splices = [
            (start, end, self.container.placeholder(text[start:end], location, PLACEHOLDER))
            for start, end in _merged(fresh)
        ]
        return [splice for splice in splices if text[splice[0] : splice[1]] != splice[2]]


def _by_place(location: Location, text: str) -> list[tuple[int, int, int]]:
    """Spans that are secret because of where they are, each with the length from which to look for it elsewhere."""
    role = _role(*location[-3:])
    if role in _COOKIES:
        spans = [(*match.span(1), 16) for match in _COOKIES[role].finditer(text)] or [(0, len(text), 16)]
    elif role:
        scheme = _SCHEME.match(text)
        spans = [(scheme.end() if scheme else 0, len(text), 8)]
    elif ("=" in text or "@" in text) and _URL_OR_FORM.fullmatch(text):
        spans = [(*match.span(match.lastindex or 0), 8) for match in _PARAMETER.finditer(text)]
    else:
        return []
    return [span for span in spans if not _SCRUBBED.fullmatch(text[span[0] : span[1]])]


@lru_cache(4096)
def _role(*keys: str | int) -> str | None:
    """The lower-case name of a header or field that holds a credential."""
    *outer, name = [key.lower() for key in keys if isinstance(key, str)] or [""]
    is_header = bool(outer) and outer[-1].endswith("headers")
    is_secret_header = name in _COOKIES or (_HEADER.search(name) and not _NOT_A_CREDENTIAL.search(name))
    if (is_header and is_secret_header) or _FIELD.fullmatch(name):
        return name
    return None


def _forms(value: str) -> list[str]:
    """A value, and the user and password inside it if it is HTTP Basic."""
    with suppress(ValueError):
        if ":" in (decoded := base64.b64decode(value, validate=True).decode("ascii")):
            return [value, *decoded.split(":", 1)]
    return [value]


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
