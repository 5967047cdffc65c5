"""Patches JSON text in place. Layout, escapes and number spelling outside the patch survive."""

import json
import re
from itertools import pairwise
from typing import Any, NamedTuple

from reccli.model import Json
from reccli.wire.escapes import respell
from reccli.wire.patches import REMOVE, Patch, Put, RenameKey, Repeat, additions, identical
from reccli.wire.splices import Splice, splice

_scan = json.JSONDecoder().raw_decode
_GAP = re.compile(r"[ \t\r\n,:]*")
_ESCAPE = re.compile(r"(\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.)")
_SURROGATE = "[\ud800-\udfff]"  # slow to compile, and only edits need it


def patch_text(text: str, patch: Patch) -> str:
    writer = _Writer(text)
    writer.visit(_skip_gap(text, 0), patch)
    return splice(text, writer.splices)


def patch_bytes(data: bytes, patch: Patch) -> bytes:
    return patch_text(data.decode("utf-8", "surrogatepass"), patch).encode("utf-8", "surrogatepass")


def refine(value: Json, patch: Patch) -> Patch:
    """Narrow a patch to what really changes in a value. The result is `{}` if nothing does.

    A patch may reach into a string that holds JSON, such as a stored SSE line. It then becomes a patch of that string.
    """
    if isinstance(patch, Put):
        if patch.is_exact:
            return patch
        by_member = _by_member(value, patch.value)
        if by_member is None:
            if identical(value, patch.value):
                return {}
            return patch
        patch = by_member
    if not isinstance(patch, dict) or not patch:
        return patch
    if isinstance(value, str):
        return _refine_in_string(value, patch)
    refined: dict[Any, Patch] = {}
    for key, child in patch.items():
        if isinstance(value, list):
            is_there = key < len(value)
        else:
            is_there = key in value
        if is_there:
            if change := refine(value[key], child):
                refined[key] = change
        elif child is not REMOVE:
            refined[key] = child
    if all(refined.get(key) is child for key, child in patch.items()):  # a copy of a long stream's would be large
        return patch
    return refined


def _by_member(old: Json, new: Json) -> dict[Any, Patch] | None:
    """Return a new value as patches of the old one's members, or None if the two are not alike enough."""
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() & new.keys():
        return dict.fromkeys(old, REMOVE) | {key: Put(item) for key, item in new.items()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return dict(enumerate(map(Put, new)))
    return None


def _refine_in_string(text: str, patch: Patch) -> Patch:
    start = text.index("{")
    inner = refine(_scan(text, start)[0], patch)
    if not inner:
        return {}
    return Put(text[:start] + patch_text(text[start:], inner))


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    if gap:
        return gap.end()
    return position


class _Member(NamedTuple):
    key: str | int
    start: int
    end: int


class _Writer:
    def __init__(self, text: str) -> None:
        self.text = text
        self.splices: list[Splice] = []
        # New values are written in the style of the text around them.
        self.ascii = text.isascii()
        self.colon, self.comma = ": ", ", "
        if colon := re.search(r'"(\s*:[ \t]*)', text):
            self.colon = colon[1]
        if not self.colon.endswith(" "):
            self.comma = ","
        self.newline = ""
        self.indent: str | None = None
        if indented := re.match(r"\s*[\[{]+[ \t]*(\r?\n)([ \t]*)", text):
            self.newline, self.indent = indented.groups()

    def visit(self, start: int, patch: Patch) -> int:
        """Patch the value that begins at `start`, and return where it ends."""
        if isinstance(patch, dict) and patch:
            return self._visit_members(start, patch)
        old, end = _scan(self.text, start)
        if isinstance(patch, Put) and isinstance(old, str) and isinstance(patch.value, str):
            self.splices.append((start + 1, end - 1, self._respell(self.text[start + 1 : end - 1], old, patch.value)))
        elif isinstance(patch, Put):
            self.splices.append((start, end, self._dump(patch.value, start)))
        return end

    def _visit_members(self, start: int, patch: dict[Any, Patch]) -> int:
        text, members = self.text, list[_Member]()
        is_object = text[start] == "{"
        position = _skip_gap(text, start + 1)
        while text[position] not in "]}":
            key, after_key = len(members), position
            if is_object:
                key, after_key = _scan(text, position)
            change = patch.get(key, {})
            if isinstance(change, RenameKey):
                self.visit(position, Put(change.key))
                change = change.patch
            end = self.visit(_skip_gap(text, after_key), change)
            if isinstance(change, Repeat):
                self.splices.append((end, end, (self._separator(start) + text[position:end]) * change.copies))
            members.append(_Member(key, position, end))
            position = _skip_gap(text, end)
        if REMOVE in patch.values() or not patch.keys() <= {member.key for member in members}:
            self._add_and_remove(start, position + 1, members, patch)
        return position + 1

    def _add_and_remove(self, start: int, end: int, members: list[_Member], patch: dict[Any, Patch]) -> None:
        is_object = self.text[start] == "{"
        added = additions(patch, {member.key for member in members})
        kept = [member for member in members if patch.get(member.key) is not REMOVE]
        if not kept:
            self.splices.append((start, end, self._dump(added if is_object else [*added.values()], start)))
            return
        for member, following in pairwise(members):
            if member.start < kept[-1].start and patch.get(member.key) is REMOVE:
                self.splices.append((member.start, following.start, ""))
        if not added and kept[-1] is members[-1]:
            return
        separator, tail = self._separator(start), ""
        for key, value in added.items():
            tail += separator
            if is_object:
                tail += self._dump(key, start) + self.colon
            tail += self._dump(value, kept[-1].start)
        self.splices.append((kept[-1].end, members[-1].end, tail))

    def _separator(self, start: int) -> str:
        """Return what stands between the members of the object or list that begins at `start`."""
        lead = self.text[start + 1 : _skip_gap(self.text, start + 1)]
        return "," + lead if "\n" in lead else self.comma

    def _escape(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=self.ascii or bool(re.search(_SURROGATE, text)))[1:-1]

    def _respell(self, source: str, old: str, new: str) -> str:
        if self._escape(old) == source:
            return self._escape(new)
        return respell(source, new, _ESCAPE, lambda escape: json.loads(f'"{escape}"'), self._escape)

    def _dump(self, value: Json, position: int) -> str:
        if not value or not isinstance(value, dict | list):  # an indent would only make `json` take its slow way
            return json.dumps(value, ensure_ascii=self.ascii)
        separators = ("," if self.newline else self.comma, self.colon)
        dumped = json.dumps(value, ensure_ascii=self.ascii, indent=self.indent, separators=separators)
        if "\n" not in dumped:
            return dumped
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return dumped.replace("\n", self.newline + line[: len(line) - len(line.lstrip())])
