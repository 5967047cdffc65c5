"""Puts the changes of a request into a few words, which are the same for every request that changed in that way."""

import hashlib
from collections.abc import Iterable, Sequence

from reccli.dialects.common import media
from reccli.meaning import word_changes
from reccli.requests.changes import RequestChange
from reccli.wire.patches import lookup

_MOST_NAMED = 3
_LONGEST_QUOTE = 30
_MEDIA = {"image": "an image", "audio": "a sound", "video": "a video", "document": "a document", "file": "a file"}
_MEDIA_VERBS = {"a": "was removed", "b": "was added"}


def describe_cause(changes: Sequence[RequestChange]) -> str:
    details: dict[str, list[RequestChange]] = {}
    for change in changes:
        details.setdefault(_phrase(change, change.parameter), []).append(change)
    return _joined(phrase + _detail(its_own) for phrase, its_own in details.items())


def summarise_cause(changes: Sequence[RequestChange]) -> str:
    """Describe a cause without its details, and with the names that parameters have in all APIs."""
    return _joined(_phrase(change, change.parameter and str(change.location[1])) for change in changes)


def _joined(phrases: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(phrases))
    if len(distinct) > _MOST_NAMED:
        distinct[_MOST_NAMED:] = ["more"]
    return ", ".join(distinct)


def _phrase(change: RequestChange, parameter: str | None) -> str:
    subject, *inner = change.location
    if subject == "body":
        return "the body is spelled differently"
    if parameter is None:
        return f"the {'URL' if subject == 'url' else subject} changed"
    if len(inner) > 1 or not change.only:
        return f"`{parameter}` changed"
    if change.only == "b":
        return f"`{parameter}` added"
    return f"`{parameter}` removed"


def _detail(changes: Sequence[RequestChange]) -> str:
    """Say what was reworded. If that does not fit, a checksum of all of it keeps different rewordings apart."""
    of_media = dict.fromkeys(filter(None, map(_describe_media, changes)))
    others = [change for change in changes if not change.media]
    if of_media:
        in_words = _describe_words(others) if any(map(_list_rewordings, others)) else ""
        return f": {', '.join(of_media)}{in_words.replace(':', ',', 1)}"
    return _describe_words(others)


def _describe_media(change: RequestChange) -> str | None:
    """Name a change of an image or of other data, whose size and checksum are no words of the prompt."""
    if change.media:
        what = _MEDIA.get(change.media, f"a part of type `{change.media}`")
        is_whole_part = change.only and len(change.location) == 4
        return f"{what} {_MEDIA_VERBS[change.only] if is_whole_part and change.only else 'changed'}"
    if not isinstance(change.a, str) or not isinstance(change.b, str):
        return None
    old, new = (media.DESCRIPTION.findall(text) for text in (change.a, change.b))
    if old == new:
        return None
    return "an image changed" if all("of image/" in each for each in {*old} ^ {*new}) else "binary data changed"


def _describe_words(changes: Sequence[RequestChange]) -> str:
    rewordings = list(dict.fromkeys(pair for change in changes for pair in _list_rewordings(change)))
    if not rewordings:
        return _describe_other_edit(changes[0]) if changes[0].is_in_the_prompt else ""
    old, new = rewordings[0]
    detail = f": {_quoted(old)} → {_quoted(new)}"
    if len(rewordings) == 1 and max(len(old), len(new)) <= _LONGEST_QUOTE:
        return detail
    return f"{detail} ({hashlib.sha256(ascii(sorted(rewordings)).encode()).hexdigest()[:4]})"


def _list_rewordings(change: RequestChange) -> list[tuple[str, str]]:
    old, new = change.a, change.b
    if change.is_in_the_prompt and change.only and len(change.location) == 2:  # a whole message
        old, new = lookup(old, "text") or "", lookup(new, "text") or ""
    if not isinstance(old, str) or not isinstance(new, str):
        return []
    if not change.is_in_the_prompt and (change.parameter is None or " " not in old):
        return []
    old, new = media.DESCRIPTION.sub("data", old), media.DESCRIPTION.sub("data", new)
    return [(each.removed, each.added) for each in word_changes.stretches(old, new) if each.removed or each.added]


def _describe_other_edit(change: RequestChange) -> str:
    steps = [step for step in change.location[1:] if isinstance(step, str)]
    what = f"`{steps[-1]}`" if steps else "a message"
    verb = {"a": "removed", "b": "added"}.get(change.only or "", "differs")
    return f": {what} {verb}"


def _quoted(text: str) -> str:
    if len(text) > _LONGEST_QUOTE:
        text = text[: _LONGEST_QUOTE - 1] + "…"
    return '"' + text.replace("\n", "\\n").replace("\r", "\\r").replace("\t", "\\t") + '"'
