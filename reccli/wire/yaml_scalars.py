"""Gives one YAML scalar a new value. A whole body is often one scalar, so only its changed words are respelled."""

import base64
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import yaml

from reccli.errors import Damaged
from reccli.model import Json
from reccli.wire import packing, yaml_text
from reccli.wire.escapes import respell
from reccli.wire.patches import identical, lookup

_PROPERTIES = re.compile(r"(?:[&!]\S*\s+)*")  # the anchor and the tag
# Each way for a fold to start has a branch that opens with a literal, which lets `re` skip ahead in a long body.
_BREAK = r"\r?\n[ \t\r\n]*"
_FOLD = rf"\n[ \t\r\n]*|\r\n[ \t\r\n]*| (?<![ \t].)[ \t]*{_BREAK}|\t(?<![ \t].)[ \t]*{_BREAK}"
_PLAIN = re.compile(f"({_FOLD})")
_SINGLE = re.compile(f"(''|{_FOLD})")
_DOUBLE = re.compile(r"(\\\r?\n[ \t]*|\\x\w\w|\\u\w{4}|\\U\w{8}|\\.|[ \t]*\r?\n[ \t\r\n]*)")

_BASE64_LINE = 76  # PyYAML folds base64 at this length, and Ruby never does

NUMBER_LIKE = r"[-+.]?\d[\d_.,:eEoObBxXTtZ+\- \t]*"
# reccli reads these as strings, but some recorder's loader would make a date, a number or a symbol of them, or fail.
_TYPED_ELSEWHERE = re.compile(NUMBER_LIKE + r"|:\S.*|=|<<|(?i:y|n|yes|no|on|off|true|false|null)")


def inline(value: Json) -> str:
    """Return any value as YAML on one line, which is valid wherever a scalar is."""
    if isinstance(value, str):
        return f'"{_escape(value)}"'
    if isinstance(value, bytes):
        return f"!!binary {base64.b64encode(value).decode()}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)}: {inline(item)}" for key, item in value.items()) + "}"
    return yaml.safe_dump([value], default_flow_style=True).strip()[1:-1]


def rewrite(source: str, event: Any, old: Json, new: Json, column: int, newline: str, *, in_flow: bool) -> str:
    """Return a scalar's source changed to spell `new`.

    Spellings are tried from the least disturbing to the safest, and the first that reads back right is used.
    """
    properties = _PROPERTIES.match(source)
    prefix = ""
    if properties:
        prefix = properties[0]
    anchor = f"&{event.anchor} " if event.anchor else ""
    if type(old) is type(new) and isinstance(new, str | bytes):
        for spelling in _spellings(source[len(prefix) :], event, new, newline + " " * (column + 2)):
            if in_flow:
                document = f"[{prefix}{spelling}]"
            else:
                document = f"{' ' * column}- {prefix}{spelling}\n"
            try:
                if identical(lookup(yaml_text.parse(document), 0), new):
                    return prefix + spelling
            except (Damaged, UnicodeError):
                continue
    return anchor + inline(new)


def _spellings(source: str, event: Any, new: str | bytes, margin: str) -> Iterator[str]:
    style = event.style
    if style in ("|", ">"):
        yield from _block_spellings(source, new, is_rubys=event.tag == yaml_text.RUBY_BINARY)
    elif isinstance(new, bytes):
        yield f"{style or ''}{base64.b64encode(new).decode()}{style or ''}"
    elif style == '"':
        yield '"' + respell(source[1:-1], new, _DOUBLE, _unescape, _escape) + '"'
        # A space next to a fold is lost unless it is escaped.
        yield '"' + respell(source[1:-1], new, _DOUBLE, _unescape, lambda text: _escape(text).replace(" ", "\\ ")) + '"'
    elif style == "'":
        for inner in _with_fewer_folds(source[1:-1], new, _SINGLE, partial(_single_quoted, margin)):
            yield f"'{inner}'"
    else:
        if not _TYPED_ELSEWHERE.fullmatch(new):
            yield from _with_fewer_folds(source, new, _PLAIN, str)
        yield "'" + _single_quoted(margin, new) + "'"


def _with_fewer_folds(source: str, new: str, escapes: re.Pattern[str], encode: Callable[[str], str]) -> Iterator[str]:
    """Yield a spelling, and then one without the folds that would swallow a space, which has no escape here."""
    spelling = respell(source, new, escapes, _unfold, encode)
    yield spelling
    yield respell(spelling, new, escapes, _unfold, encode, keeps_escapes=False)


def _single_quoted(margin: str, text: str) -> str:
    return re.sub(r"\n+", lambda run: margin.rstrip(" ") * len(run[0]) + margin, text.replace("'", "''"))


def _block_spellings(source: str, new: str | bytes, *, is_rubys: bool) -> Iterator[str]:
    head = re.match(r"([^\r\n]*)(?:\r?\n[ ]*(?=\r?\n))*(\r?\n[ ]*)", source)
    if not head:
        return
    if isinstance(new, str):
        yield from _literal(source, head[1], head[2], new)
        return
    like = source[head.end() :].strip()
    if "\n" not in like and len(like) <= _BASE64_LINE and not is_rubys:  # it was too short to show its folding
        like = "x" * _BASE64_LINE + head[2] + "x"
    yield source[: head.end()] + packing.wrapped_base64(new, like.encode()).decode()


def _literal(source: str, header: str, margin: str, new: str) -> Iterator[str]:
    """Yield spellings of a text as a literal block. `margin` is a line break followed by the block's indent."""
    newline, end = margin.rstrip(" "), len(source)
    if "+" not in header:
        end = len(source.rstrip("\r\n"))
    if "-" not in header:
        new = new.removesuffix("\n")
    breaks = re.compile(rf"(\r?\n {{0,{len(margin) - len(newline)}}})")
    kept = respell(
        source[len(header) : end], "\n" + new, breaks, lambda _: "\n", lambda text: text.replace("\n", margin)
    )
    yield header + kept + source[end:]
    lines = [margin + line if line else newline for line in new.split("\n")]
    yield header + "".join(lines) + source[end:]


def _unfold(run: str) -> str:
    if run == "''":
        return "'"
    return "\n" * (run.count("\n") - 1) or " "


def _unescape(run: str) -> str:
    if not run.startswith("\\"):
        return _unfold(run)
    if run[1] in "\r\n":
        return ""
    if run[1] in "xuU":
        return chr(int(run[2:], 16))
    return yaml.scanner.Scanner.ESCAPE_REPLACEMENTS[run[1]]


_NAMED = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def _escape(text: str) -> str:
    def escape(found: re.Match[str]) -> str:
        code = ord(found[0])
        return _NAMED.get(found[0]) or (f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}")

    return re.sub(r'[^ -~]|["\\]', escape, text)
