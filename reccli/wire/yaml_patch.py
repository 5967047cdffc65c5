"""Patches YAML text in place. Comments, quoting and line folding outside the patch survive."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from typing import Any

import yaml

from reccli.errors import Refused
from reccli.model import Json
from reccli.wire import yaml_scalars, yaml_text
from reccli.wire.patches import REMOVE, Patch, Put, RenameKey, Repeat, additions, apply
from reccli.wire.splices import Splice, splice
from reccli.wire.yaml_text import Version

_LINE_END = re.compile(r"\r?\n")
_COLON = re.compile(r"\s*:")


@dataclass
class _Node:
    event: Any
    start: int
    end: int
    children: list["_Node"] = field(default_factory=list)  # in a mapping, keys and values by turns
    target: "_Node | None" = None  # of an alias

    @property
    def is_block(self) -> bool:
        return isinstance(self.event, yaml.CollectionStartEvent) and not self.event.flow_style


@dataclass
class _Member:
    key: str | int
    start: int  # of the key, or of the dash
    lead: int  # just after the colon, or the dash
    node: _Node
    key_node: _Node | None = None


def patch_text(text: str, tree: Json, patch: Patch, version: Version = "1.1") -> str:
    return patch_documents(text, [tree], {0: patch}, version)


def patch_documents(text: str, trees: list[Json], patches: Any, version: Version = "1.1") -> str:
    writer, roots = _Writer(text, version), _compose(text)
    for number, patch in patches.items():
        if patch is REMOVE:
            raise Refused("each exchange is a YAML document here, which reccli does not remove", "Cut it out by hand.")
        writer.visit(_Member("", 0, 0, roots[number]), trees[number], patch, in_flow=False)
    return splice(text, dict.fromkeys(writer.splices))  # an anchor and its alias give the same splice twice


def _compose(text: str) -> list[_Node]:
    return yaml_text.consume_events(text, partial(_compose_from, text))


def _compose_from(text: str, events: Iterator[Any]) -> list[_Node]:
    stack, anchors = [_Node(None, 0, 0)], dict[str, _Node]()
    for event in events:
        if isinstance(event, yaml.CollectionEndEvent):
            node = stack.pop()
            node.end = node.children[-1].end if node.is_block else event.end_mark.index  # type: ignore[union-attr]
        elif isinstance(event, yaml.NodeEvent):
            node = _Node(event, event.start_mark.index, event.end_mark.index)  # type: ignore[union-attr]
            stack[-1].children.append(node)
            if isinstance(event, yaml.AliasEvent):
                node.target = anchors[str(event.anchor)]
            elif event.anchor:
                anchors[event.anchor] = node
            if isinstance(event, yaml.CollectionStartEvent):
                stack.append(node)
            elif getattr(event, "style", None) in ("|", ">"):  # leave its last line break to the layout
                node.end = node.start + len(re.sub(r"\r?\n[ ]*\Z", "", text[node.start : node.end]))
    return stack[0].children


class _Writer:
    def __init__(self, text: str, version: Version) -> None:
        self.text = text
        self.version = version
        self.newline = "\n"
        if text[: text.find("\n")].endswith("\r"):
            self.newline = "\r\n"
        self.splices: list[Splice] = []

    def visit(self, member: _Member, value: Json, patch: Patch, *, in_flow: bool) -> None:
        node = member.node
        if isinstance(patch, Put):
            self._replace(member, value, patch.value, in_flow=in_flow)
        elif isinstance(patch, RenameKey) and member.key_node:
            as_value = _Member(member.key, member.start, member.start, member.key_node)
            self._replace(as_value, member.key, patch.key, in_flow=True)
            self.visit(member, value, patch.patch, in_flow=in_flow)
        elif isinstance(patch, Repeat):
            self._repeat(member, patch.copies, in_flow=in_flow)
        elif isinstance(patch, dict):
            self._visit_members(member, node.target or node, value, patch, in_flow=in_flow)

    def _visit_members(
        self, owner: _Member, node: _Node, value: Json, patch: dict[Any, Patch], *, in_flow: bool
    ) -> None:
        members = self._members(node)
        present = {member.key for member in members}
        added: Json = additions(patch, present)
        kept = [member for member in members if patch.get(member.key) is not REMOVE]
        if "<<" in present and added:
            raise Refused("the value comes from a YAML merge key, which other places share")
        if not kept:
            self._replace(owner, value, apply(value, patch), in_flow=in_flow or not node.is_block)
            return
        last_of_each_key = {member.key: member for member in kept}
        for member in last_of_each_key.values():
            if change := patch.get(member.key):
                self.visit(member, value[member.key], change, in_flow=not node.is_block)

        for member, following in zip_longest(members, members[1:]):
            if patch.get(member.key) is not REMOVE:
                continue
            if node.is_block:
                self._remove_lines(member, following)
            elif member.start < kept[-1].start:
                self.splices.append((member.start, following.start, ""))
        if isinstance(value, list):
            added = list(added.values())
        if not node.is_block:
            tail = ""
            if added:
                tail = f", {yaml_scalars.inline(added)[1:-1]}"
            self.splices.append((kept[-1].node.end, members[-1].node.end, tail))
        elif added:
            margin, end = self.newline + " " * self._column(members[0].start), self._line_end(kept[-1].node.end)
            self.splices.append((end, end, margin + _block(added, margin)))

    def _members(self, node: _Node) -> list[_Member]:
        members = []
        if isinstance(node.event, yaml.SequenceStartEvent):
            for index, item in enumerate(node.children):
                dash = item.start
                if node.is_block:
                    dash = self.text.rfind("-", 0, item.start)
                members.append(_Member(index, dash, dash + 1, item))
            return members
        for key, value in zip(node.children[::2], node.children[1::2], strict=True):
            name = key.target or next(iter(key.children), key)
            lead = key.end
            if colon := _COLON.match(self.text, key.end):
                lead = colon.end()
            key_name = yaml_text.key_name(yaml_text.scalar(name.event, self.version))
            members.append(_Member(key_name, key.start, lead, value, key))
        return members

    def _repeat(self, item: _Member, copies: int, *, in_flow: bool) -> None:
        end, separator = item.node.end, ", "
        if not in_flow:
            end, separator = self._line_end(end), self.newline + " " * self._column(item.start)
        # An anchor may be defined only once.
        without_anchors = [(start - item.start, stop - item.start, "") for start, stop in self._anchors(item.node)]
        copy = splice(self.text[item.start : end], without_anchors)
        self.splices.append((end, end, (separator + copy) * copies))

    def _anchors(self, node: _Node) -> Iterator[tuple[int, int]]:
        if node.event.anchor and not node.target:
            start = self.text.index(f"&{node.event.anchor}", node.start)
            yield start, start + 1 + len(node.event.anchor)
        for child in node.children:
            yield from self._anchors(child)

    def _remove_lines(self, member: _Member, following: _Member | None) -> None:
        line_start = member.start - self._column(member.start)
        if following and (not line_start or self.text[line_start : member.start].strip()):  # shares a dash's line
            self.splices.append((member.start, following.start, ""))
            return
        line_break = line_start - 1
        if self.text[line_break - 1] == "\r":
            line_break -= 1
        self.splices.append((line_break, self._line_end(member.node.end), ""))

    def _replace(self, member: _Member, old: Json, new: Json, *, in_flow: bool) -> None:
        node, column = member.node, self._column(member.start)
        if node.event.anchor and not node.target and not isinstance(node.event, yaml.ScalarEvent):
            raise Refused(f"other places share this value through the YAML anchor &{node.event.anchor}")
        if isinstance(node.event, yaml.ScalarEvent) and node.end > node.start and not isinstance(new, dict | list):
            source = self.text[node.start : node.end]
            respelled = yaml_scalars.rewrite(source, node.event, old, new, column, self.newline, in_flow=in_flow)
            self.splices.append((node.start, node.end, respelled))
        elif in_flow:
            self.splices.append((node.start, node.end, yaml_scalars.inline(new)))
        elif new and isinstance(new, dict | list):
            in_mapping = isinstance(member.key, str)
            margin = self.newline + " " * column
            if not in_mapping or isinstance(new, dict):  # PyYAML does not indent a list under its key
                margin += "  "
            self.splices.append((member.lead, node.end, (margin if in_mapping else " ") + _block(new, margin)))
        else:
            self.splices.append((member.lead, node.end, " " + yaml_scalars.inline(new)))

    def _column(self, position: int) -> int:
        return position - self.text.rfind("\n", 0, position) - 1

    def _line_end(self, position: int) -> int:
        end = _LINE_END.search(self.text, position)
        if end:
            return end.start()
        return len(self.text)


class _Dumper(yaml.SafeDumper):
    """A dumper that also quotes strings which only other YAML readers take for numbers, such as `1e3`."""


_Dumper.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(yaml_scalars.NUMBER_LIKE + r"\Z"), None)


def _block(value: Json, margin: str) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, width=1 << 30).rstrip("\n").replace("\n", margin)
