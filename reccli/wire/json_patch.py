"""Patch JSON text in place. Layout, escapes and number spelling outside the patch survive."""

import json
import re
from itertools import pairwise
from typing import Any, NamedTuple

from reccli.model import Json
from reccli.wire.patches import REMOVE, Patch, Put, apply, identical
from reccli.wire.splices import Splice, respell, splice

_scan = json.JSONDecoder().raw_decode
_GAP = re.compile(r"[ \t\r\n,:]*")
_ESCAPE = re.compile(r"(\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.)")
_SURROGATE = re.compile("[\ud800-\udfff]")


def patch_text(text: str, patch: Patch) -> str:
    writer = _Writer(text)
    writer.visit(_skip_gap(text, 0), patch)
    return splice(text, writer.splices)


def patch_bytes(data: bytes, patch: Patch) -> bytes:
    return patch_text(data.decode("utf-8", "surrogatepass"), patch).encode("utf-8", "surrogatepass")


def refine(value: Json, patch: Patch) -> Patch:
    """Narrow a patch to what really changes; `{}` if nothing does.

    A patch may reach into a string that holds JSON, such as a stored SSE line. It becomes a patch of that string.
    """
    if isinstance(patch, Put):
        new = patch.value
        if isinstance(value, dict) and isinstance(new, dict) and value.keys() & new.keys():
            patch = dict.fromkeys(value, REMOVE) | {key: Put(item) for key, item in new.items()}
        elif isinstance(value, list) and isinstance(new, list) and len(value) == len(new):
            patch = {i: Put(item) for i, item in enumerate(new)}
        else:
            return {} if identical(value, new) else patch
    if patch is REMOVE or not patch:
        return patch
    if isinstance(value, str):
        start = value.index("{")
        inner = refine(_scan(value, start)[0], patch)
        return Put(value[:start] + patch_text(value[start:], inner)) if inner else {}
    refined: dict[Any, Patch] = {}
    for key, child in patch.items():
        if isinstance(value, list) or key in value:
            if change := refine(value[key], child):
                refined[key] = change
        elif child is not REMOVE:
            refined[key] = child
    return refined


def _skip_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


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
        colon = re.search(r'"(\s*:[ \t]*)', text)
        self.colon = colon[1] if colon else ": "
        self.comma = ", " if self.colon.endswith(" ") else ","
        indented = re.match(r"\s*[\[{]+[ \t]*(\r?\n)([ \t]*)", text)
        self.newline = indented[1] if indented else ""
        self.indent = indented[2] if indented else None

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
            key, after_key = _scan(text, position) if is_object else (len(members), position)
            end = self.visit(_skip_gap(text, after_key), patch.get(key, {}))
            members.append(_Member(key, position, end))
            position = _skip_gap(text, end)

        present = {member.key for member in members}
        added = {key: apply({}, child) for key, child in patch.items() if key not in present and child is not REMOVE}
        kept = [member for member in members if patch.get(member.key) is not REMOVE]
        if not kept:
            self.splices.append((start, position + 1, self._dump(added if is_object else [*added.values()], start)))
            return position + 1
        for member, following in pairwise(members):
            if member.start < kept[-1].start and patch.get(member.key) is REMOVE:
                self.splices.append((member.start, following.start, ""))
        if added or kept[-1] is not members[-1]:
            lead = text[start + 1 : members[0].start]
            separator = "," + lead if "\n" in lead else self.comma
            tail = "".join(
                separator
                + (self._dump(key, start) + self.colon if is_object else "")
                + self._dump(value, kept[-1].start)
                for key, value in added.items()
            )
            self.splices.append((kept[-1].end, members[-1].end, tail))
        return position + 1

    def _escape(self, text: str) -> str:
        return json.dumps(text, ensure_ascii=self.ascii or bool(_SURROGATE.search(text)))[1:-1]

    def _respell(self, source: str, old: str, new: str) -> str:
        if self._escape(old) == source:
            return self._escape(new)
        return respell(source, new, _ESCAPE, lambda escape: json.loads(f'"{escape}"'), self._escape)

    def _dump(self, value: Json, position: int) -> str:
        separators = ("," if self.newline else self.comma, self.colon)
        dumped = json.dumps(value, ensure_ascii=self.ascii, indent=self.indent, separators=separators)
        if "\n" not in dumped:
            return dumped
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return dumped.replace("\n", self.newline + line[: len(line) - len(line.lstrip())])
