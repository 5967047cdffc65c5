"""Parses YAML as plain data. Values are built from parser events, so no tag can construct a Python object."""

import binascii
import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any, Literal, TypeAlias, TypeVar

import yaml

from reccli import limits
from reccli.errors import MEND_THE_LINE, Damaged, OverLimit, too_deep
from reccli.model import Json

# The version decides what an unquoted scalar means: 1.1 reads `12:30` as 750 and `no` as false, and 1.2 does not.
Version: TypeAlias = Literal["1.1", "1.2"]
Result = TypeVar("Result")

RUBY_BINARY = "!binary"
BINARY_TAGS = ("tag:yaml.org,2002:binary", RUBY_BINARY)

_scalars = yaml.SafeLoader("")
_TYPED = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}  # dates stay strings
_OPENS_A_TYPED_SCALAR = frozenset(_scalars.yaml_implicit_resolvers)  # any other first character makes a string

_LONGEST_CACHED = 100
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")
# No writer gives a number leading zeros, so `007` is a string that its writer saw no need to quote.
_NUMBER_IN_1_2 = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?\Z")
_WORD_IN_1_2 = re.compile(r"|~|null|Null|NULL|true|True|TRUE|false|False|FALSE|[-+]?\.(?:inf|Inf|INF|nan|NaN|NAN)")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89abAB]")


def consume_events(text: str, consume: Callable[[Iterator[Any]], Result]) -> Result:
    """Return what `consume` makes of a text's parser events."""
    if yaml.__with_libyaml__:  # it is ten times as fast, but rejects escaped surrogates
        try:
            return consume(iter(yaml.CSafeLoader(text).get_event, None))
        except yaml.scanner.ScannerError:
            if not _ESCAPED_SURROGATE.search(text):
                raise
    return consume(iter(yaml.SafeLoader(text).get_event, None))


def parse(text: str, version: Version = "1.1") -> Json:
    documents = parse_all(text, version)
    if len(documents) > 1:
        raise Damaged("broken YAML: it holds several documents", MEND_THE_LINE)
    return next(iter(documents), None)


def parse_all(text: str, version: Version = "1.1") -> list[Json]:
    try:
        return consume_events(text, partial(_build, version=version))
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        line = mark.line + 1 if mark else None
        # libyaml looks ahead, so it meets its own limit before `_build` does.
        if mark and _open_brackets(text[: mark.index + 1]) >= limits.YAML_NESTING:
            raise too_deep(line, limits.YAML_NESTING) from None
        raise Damaged(f"broken YAML: {error.problem}", MEND_THE_LINE, line=line) from None
    except (yaml.YAMLError, ValueError, KeyError) as error:
        raise Damaged(f"broken YAML: {str(error).splitlines()[0]}", MEND_THE_LINE) from None


def _open_brackets(text: str) -> int:
    return text.count("[") + text.count("{") - text.count("]") - text.count("}")


def scalar(event: Any, version: Version) -> Json:
    tag, text = event.tag, event.value
    if tag is None and event.implicit[0]:
        if version == "1.2":
            return _plain_in_1_2(text)
        return _plain(text) if len(text) < _LONGEST_CACHED else _plain.__wrapped__(text)
    if tag in BINARY_TAGS:
        return binascii.a2b_base64(text)
    return _typed(tag, text)


@lru_cache(maxsize=1 << 12)  # keys and header values come again and again
def _plain(text: str) -> Json:
    """Return the value of an unquoted scalar in YAML 1.1.

    A short cut comes first, since PyYAML's way takes ten times as long and an embedding has thousands of numbers.
    """
    if _DECIMAL.fullmatch(text):
        return float(text)
    return _typed(_scalars.resolve(yaml.ScalarNode, text, (True, False)), text)


def _plain_in_1_2(text: str) -> Json:
    if _WORD_IN_1_2.fullmatch(text):  # both versions read these alike
        return _plain(text)
    if not _NUMBER_IN_1_2.match(text):
        return text
    if text.lstrip("+-").isdigit():
        return int(text)
    return float(text)


def _typed(tag: str, text: str) -> Json:
    if tag in _TYPED and (text or tag.endswith("null")):
        return _scalars.yaml_constructors[tag](_scalars, yaml.ScalarNode(tag, text))
    return text


def key_name(key: Json) -> str:
    if isinstance(key, list) and key:  # a header name stored as a Python str subclass
        key = key[0]
    if isinstance(key, bytes):
        return key.decode("utf-8", "surrogateescape")
    return str(key)


def _mapping(items: list[Json]) -> dict[str, Json]:
    """Build a mapping from a list that has keys and values by turns."""
    mapping: dict[str, Json] = {}
    pending = iter(items)
    for key in pending:
        value = next(pending)
        if type(key) is not str:
            key = key_name(key)
        if key != "<<" or not _merge(mapping, value):
            mapping[key] = value
    return mapping


def _merge(into: dict[str, Json], item: Json) -> bool:
    mappings = item if isinstance(item, list) else [item]
    if not all(isinstance(mapping, dict) for mapping in mappings):
        return False
    for mapping in mappings:
        into.update(mapping | into)
    return True


def _build(stream: Iterator[Any], version: Version) -> list[Json]:
    items: list[Json] = []  # of the innermost open collection, or else the documents
    stack: list[tuple[str | None, int, list[Json]]] = []  # for each open one: its anchor, the size before, its siblings
    anchors: dict[str, tuple[Json, int]] = {}  # each value, and roughly its size as JSON
    size = expansion = 0
    for event in stream:
        kind, size_before = type(event), size
        if kind is yaml.ScalarEvent:
            value, anchor = event.value, event.anchor
            size += len(value) + 16
            if event.tag or value[:1] in _OPENS_A_TYPED_SCALAR:
                value = scalar(event, version)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            if len(stack) >= limits.YAML_NESTING:
                raise too_deep(event.start_mark.line + 1, limits.YAML_NESTING)
            stack.append((event.anchor, size, items))
            items, size = [], size + 16
            continue
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            value = _mapping(items) if kind is yaml.MappingEndEvent else items
            anchor, size_before, items = stack.pop()
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                raise Damaged(f"broken YAML: *{event.anchor} has no finished anchor", line=event.start_mark.line + 1)
            (value, weight), anchor = anchors[event.anchor], None
            size += weight
            expansion += weight
            if expansion > limits.ALIAS_EXPANSION:
                raise OverLimit(f"YAML aliases expand past the limit of {limits.ALIAS_EXPANSION // limits.MIB} MiB")
        else:
            continue
        if anchor:
            anchors[anchor] = (value, size - size_before)
        items.append(value)
    return items
