"""Tells whether someone has worked on a file since an earlier version, in ways that a comparison sets aside."""

import re
from collections import Counter

from reccli.recording import writing
from reccli.recording.reading import Recording
from reccli.wire import jsonpath
from reccli.wire.patches import strings

_REDACTION = re.compile(r"(?i)redacted|filtered|scrubbed|censored|saniti[sz]ed|\*{3,}|x{3,}\b|:0{12}:")
_MASK = re.compile(rb"X{4,}")
# What could be a remark: a comment in YAML, TOML or an event stream, a field for comments, or any new key.
_REMARK = re.compile(
    rb"""(?mx) (?:(?<!\S)\#+|^:) ([^\r\n]+)
    | (?:comment|note)s?"?:[ ]* "?([^"\r\n]+)
    | (?<![\w/$\#-]) ([\w/$\#-]{1,40}) "?:\s"""
)
_MOST_REMARKS_TRIED = 20


def has_gained_a_redaction(old: Recording, new: Recording) -> bool:
    return bool(_count_redactions(new) - _count_redactions(old))


def _count_redactions(recording: Recording) -> Counter[object]:
    """Return for each place the most marks of a redaction that any one of its strings has."""
    counts: Counter[object] = Counter({"anywhere": len(_MASK.findall(recording.decoded.data))})
    for position, document in enumerate(recording.documents):
        for location, text in strings(document):
            if marks := len(_REDACTION.findall(text)):
                place = position, jsonpath.general_path(location).lower()
                counts[place] = max(counts[place], marks)
    return counts


def has_gained_a_comment(old: Recording, new: Recording) -> bool:
    """Tell whether a file has a new remark. It is one if writing over it changes none of the exchanges."""
    known = _find_possible_remarks(old)
    candidates = [span for text, span in _find_possible_remarks(new).items() if text not in known]
    if len(candidates) > _MOST_REMARKS_TRIED:
        return True
    return any(writing.mask_outside_documents(new, [span]) for span in candidates)


def _find_possible_remarks(recording: Recording) -> dict[bytes, tuple[int, int]]:
    found: dict[bytes, tuple[int, int]] = {}
    for match in _REMARK.finditer(recording.decoded.data):
        group = match.lastindex or 0
        found.setdefault(match[group].strip(), match.span(group))
    return found
