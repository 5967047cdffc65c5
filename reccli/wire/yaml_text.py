"""YAML as plain data. Values are built from parser events, so no tag can construct a Python object."""

import base64
import re
from collections.abc import Iterator
from typing import Any

import yaml

from reccli import limits
from reccli.errors import Damaged, OverLimit, too_deep
from reccli.model import Json

BINARY_TAGS = ("tag:yaml.org,2002:binary", "!binary")  # the second is Ruby's

_scalars = yaml.SafeLoader("")
_TYPED = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}  # dates stay strings
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89abAB]")
_NO_KEY = object()


def events(text: str) -> Iterator[Any]:
    # libyaml is ten times as fast, but rejects escaped surrogates.
    fast = yaml.__with_libyaml__ and not _ESCAPED_SURROGATE.search(text)
    return yaml.parse(text, Loader=yaml.CSafeLoader if fast else yaml.SafeLoader)


def parse(text: str) -> Json:
    try:
        return _build(events(text))
    except (yaml.YAMLError, ValueError, KeyError) as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or str(error).splitlines()[0]
        if "nesting depth" in cause:
            raise too_deep(mark.line + 1 if mark else None, limits.YAML_NESTING) from None
        hint = "Mend that line, or restore the file from version control."
        raise Damaged(f"broken YAML: {cause}", hint, line=mark.line + 1 if mark else None) from None


def scalar(event: Any) -> Json:
    if event.tag in BINARY_TAGS:
        return base64.b64decode(event.value)
    tag = event.tag or _scalars.resolve(yaml.ScalarNode, event.value, event.implicit)  # type: ignore[no-untyped-call]
    if tag in _TYPED and (event.value or tag.endswith("null")):
        return _scalars.yaml_constructors[tag](_scalars, yaml.ScalarNode(tag, event.value))
    return event.value


def key_name(key: Json) -> str:
    if isinstance(key, list) and key:  # a header name stored as a Python str subclass
        key = key[0]
    return key.decode("utf-8", "surrogateescape") if isinstance(key, bytes) else str(key)


def _build(stream: Iterator[Any]) -> Json:
    documents: list[Json] = []
    # Each open collection, its pending key, its anchor, and the size before it.
    stack: list[list[Any]] = [[documents, _NO_KEY, None, 0]]
    anchors: dict[str, tuple[Json, int]] = {}
    size = expansion = 0
    for event in stream:
        anchor, before, line = getattr(event, "anchor", None), size, event.start_mark.line + 1
        if isinstance(event, yaml.ScalarEvent):
            value, size = scalar(event), size + len(event.value) + 16
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(stack) > limits.YAML_NESTING:
                raise too_deep(line, limits.YAML_NESTING)
            stack.append([{} if isinstance(event, yaml.MappingStartEvent) else [], _NO_KEY, anchor, size])
            size += 16
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            value, _, anchor, before = stack.pop()
        elif isinstance(event, yaml.AliasEvent):
            if anchor not in anchors:
                raise Damaged(f"broken YAML: *{anchor} has no finished anchor", line=line)
            value, weight = anchors[anchor]
            size, expansion = size + weight, expansion + weight
            if expansion > limits.ALIAS_EXPANSION:
                raise OverLimit(f"YAML aliases expand past the limit of {limits.ALIAS_EXPANSION // limits.MIB} MiB")
        else:
            continue
        if anchor:
            anchors[anchor] = (value, size - before)
        _attach(stack[-1], value)
    if len(documents) > 1:
        raise ValueError("it holds several documents")
    return documents[0] if documents else None


def _attach(frame: list[Any], value: Json) -> None:
    parent, key = frame[:2]
    if isinstance(parent, list):
        parent.append(value)
    elif key is _NO_KEY:
        frame[1] = key_name(value)
    else:
        frame[1] = _NO_KEY
        merged = value if isinstance(value, list) else [value]
        if key == "<<" and all(isinstance(item, dict) for item in merged):
            for item in merged:
                parent.update(item | parent)
        else:
            parent[key] = value
