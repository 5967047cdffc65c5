"""Finds named values inside a string: in JSON, XML, forms, URLs and header lines, however they are escaped."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from reccli.wire import json_text
from reccli.wire.literals import Literals

_HINTS = Literals(
    (
        *("key", "token", "secret", "pass", "pwd", "sig", "credential", "auth", "assertion", "bearer", "jwt"),
        *("cookie", "organi", "org_id", "orgid", "org-id", "project", "account", "tenant", "workspace"),
    )
)
_NAME_START = re.compile(r"[\w.-]{0,60}\Z", re.ASCII)
_NAME_END = re.compile(r"[\w.-]{0,40}", re.ASCII)
_QUOTED = r"""(?:"(?P<a>[^"\n]{1,8192})"|'(?P<b>[^'\n]{1,8192})')"""
# What may follow a name, and whether that is a header or a URL's parameter rather than a field of a body.
_SYNTAXES = (
    (re.compile(rf"""["']?\s*,?\s*["']?value["']?\s*[:=]\s*{_QUOTED}"""), False),  # a name and a value, side by side
    (re.compile(rf"""["']?\s*[:=]\s*(?:\[\s*|\{{\s*"(?:value|equalTo)"\s*:\s*)?{_QUOTED}"""), False),  # JSON, code
    (re.compile(r"(?: [^<>]{0,200})?>\s*(?P<a>[^<>\s]{1,8192})\s*</"), False),  # XML
    (re.compile(r'"(?:\r?\n[\w-]+: [^\r\n]*)*\r?\n\r?\n(?P<a>[^\r\n]{1,8192})\r?\n--'), False),  # a multipart field
    (re.compile(r"""=(?P<a>[\w.~%+/:=@!*-]{1,8192})(?<![.:!])(?![\w(\[])""", re.ASCII), True),  # a URL or a form
    (
        re.compile(r":[ \t]*(?:\r?\n *(?:- |value: ))?(?P<a>(?:\w+ )?[\w.~+/=-]{16,8192})(?=[\s'\"]|\Z)", re.ASCII),
        False,
    ),
)
_OPEN_FIELD = re.compile(r"""(?:"([\w.-]+)\\*"\s*:\s*\\*"[^"]*|(?:^|[?&])([\w.-]+)=[^&\s"]*|<([\w.-]+)>[^<>]*)\Z""")
_CODE = re.compile(r"code=(?<=[?&]code=)([\w.~%+/=-]{1,8192})", re.ASCII)  # too common a word to be a hint
_USER_INFO = re.compile(r"://[^/\s:@\"'<>]*:([^/\s@\"'<>]+)@")
_ESCAPES: dict[str, tuple[re.Pattern[str], Callable[[str], str]]] = {
    "\\": (
        re.compile(r'\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]'),
        lambda escape: str(json_text.parse_or_keep(f'"{escape}"')),
    ),
    "%": (re.compile(r"%[0-7][0-9a-fA-F]|(?:%[89a-fA-F][0-9a-fA-F])+"), unquote),
    "&": (re.compile(r"&(?:quot|amp|lt|gt|apos|#\d{1,6}|#x[0-9a-fA-F]{1,5});"), html.unescape),
}


class NamedValue(NamedTuple):
    name: str
    start: int
    end: int
    is_parameter: bool = False


def named_values(text: str) -> Iterator[NamedValue]:
    """Yield the values in a text whose names could be those of credentials."""
    if ":" not in text and "=" not in text and "</" not in text:
        return
    if "@" in text:
        for match in _USER_INFO.finditer(text):
            yield NamedValue("password", *match.span(1))
    if "code=" in text:
        for match in _CODE.finditer(text):
            yield NamedValue("code", *match.span(1), is_parameter=True)
    end = 0
    lowered = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    for start, hint in _HINTS.find(lowered):
        if start < end:
            continue
        end = start + len(hint)
        end += _length(_NAME_END.match(text, end))
        if found := _value_after(text, start, end):
            yield found


def _length(match: re.Match[str] | None) -> int:
    return len(match[0]) if match else 0


def _value_after(text: str, hint_start: int, end: int) -> NamedValue | None:
    for syntax, may_be_a_parameter in _SYNTAXES:
        if match := syntax.match(text, end):
            start = hint_start - _length(_NAME_START.search(text[max(0, hint_start - 60) : hint_start]))
            is_parameter = may_be_a_parameter and (start == 0 or text[start - 1] in "?&")
            return NamedValue(text[start:end], *match.span(match.lastgroup or 0), is_parameter)
    return None


class Unescaped:
    """A text with one kind of escape undone, which can map its offsets back to the original's."""

    def __init__(self, source: str, escapes: re.Pattern[str], decode: Callable[[str], str]) -> None:
        parts, position, length = [], 0, 0
        self._ends = [0]  # of each escape, in the new text
        self._shifts = [0]  # how much longer the source is by then
        for escape in escapes.finditer(source):
            parts += [source[position : escape.start()], decode(escape[0])]
            length += len(parts[-2]) + len(parts[-1])
            position = escape.end()
            self._ends.append(length)
            self._shifts.append(position - length)
        self.text = "".join(parts) + source[position:]

    def in_source(self, offset: int) -> int:
        return offset + self._shifts[bisect_right(self._ends, offset) - 1]


def unescaped(text: str) -> Iterator[Unescaped]:
    if "\0" in text:  # binary data, in which anything looks like an escape
        return
    for mark, (escapes, decode) in _ESCAPES.items():
        if mark in text and escapes.search(text):
            yield Unescaped(text, escapes, decode)


def find_field_at(text: str, start: int) -> str | None:
    """Return the name of the field whose value goes on at an offset, if a string holds JSON, XML or a URL."""
    match = _OPEN_FIELD.search(text[max(0, start - 200) : start])
    return match[match.lastindex or 0] if match else None
