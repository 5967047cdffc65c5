"""Finds named values inside a string: in JSON, XML, forms, URLs and header lines, however they are escaped."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from reccli.wire import json_text
from reccli.wire.literals import LETTERS_AND_DIGITS, Literals

_HINTS = Literals(
    (
        *("key", "token", "secret", "pass", "pwd", "sig", "credential", "auth", "assertion", "bearer", "jwt"),
        *("cookie", "organi", "org_id", "orgid", "org-id", "project", "account", "tenant", "workspace"),
    )
)
_NAME_CHARACTERS = LETTERS_AND_DIGITS.decode() + "_.-"
_QUOTED = r"""(?:"([^"\n]{1,8192})"|'([^'\n]{1,8192})')"""
# What may follow a name. Each has a group for the value.
_SYNTAXES = (
    rf"""["']?\s*,?\s*["']?value["']?\s*[:=]\s*{_QUOTED}""",  # a name and a value, side by side
    rf"""["']?\s*[:=]\s*(?:\[\s*|\{{\s*"(?:value|equalTo)"\s*:\s*)?{_QUOTED}""",  # JSON, code
    r"(?: [^<>]{0,200})?>\s*([^<>\s]{1,8192})\s*</",  # XML
    r'"(?:\r?\n[\w-]+: [^\r\n]*)*\r?\n\r?\n([^\r\n]{1,8192})\r?\n--',  # a multipart field
    r"(?a:=(?P<parameter>[\w.~%+/:=@!*-]{1,8192})(?<![.:!])(?![\w(\[]))",  # a URL or a form
    r"(?a::[ \t]*(?:\r?\n *(?:- |value: ))?((?:\w+ )?[\w.~+/=-]{16,8192})(?=[\s'\"]|\Z))",  # a header, YAML
)
_NAME_END_AND_VALUE = rf"(?a:([\w.-]{{0,40}}+))(?:{'|'.join(_SYNTAXES)})"
_OPEN_FIELD = r"""(?:"([\w.-]+)\\*"\s*:\s*\\*"[^"]*|(?:^|[?&])([\w.-]+)=[^&\s"]*|<([\w.-]+)>[^<>]*)\Z"""
_CODE = re.compile(r"code=(?<=[?&]code=)([\w.~%+/=-]{1,8192})", re.ASCII)  # too common a word to be a hint
_USER_INFO = r"://[^/\s:@\"'<>]*:([^/\s@\"'<>]+)@"
# Each kind of escape, by the mark that it opens with.
_ESCAPES = {
    "\\": r'(\\(?:u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|u[0-9a-fA-F]{4}|["\\/bfnrt]))',
    "%": r"(%(?:[0-7][0-9a-fA-F]|[89a-fA-F][0-9a-fA-F](?:%[89a-fA-F][0-9a-fA-F])*))",
    "&": r"(&(?:quot|amp|lt|gt|apos|#\d{1,6}|#x[0-9a-fA-F]{1,5});)",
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
        for match in re.finditer(_USER_INFO, text):
            yield NamedValue("password", *match.span(1))
    if "code=" in text:
        for match in _CODE.finditer(text):
            yield NamedValue("code", *match.span(1), is_parameter=True)
    end = 0
    lowered = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    hints = _HINTS.find(lowered)
    if not hints:
        return
    name_end_and_value = re.compile(_NAME_END_AND_VALUE)
    for start, hint in hints:
        if start >= end and (value := name_end_and_value.match(text, start + len(hint))):
            before, end = text[max(0, start - 60) : start], value.end(1)
            start -= len(before) - len(before.rstrip(_NAME_CHARACTERS))
            is_parameter = value.lastgroup == "parameter" and (start == 0 or text[start - 1] in "?&")
            yield NamedValue(text[start:end], *value.span(value.lastindex or 0), is_parameter)


class Unescaped:
    """A text with one kind of escape undone, which can map its offsets back to the original's."""

    def __init__(self, source: str, escapes: str) -> None:
        self._parts = re.split(escapes, source)  # the escapes, with the plain stretches around them
        self._decoded = self._parts.copy()
        self._decoded[1::2] = map(_decode, self._parts[1::2])
        self.text = "".join(self._decoded)

    @cached_property
    def _ends(self) -> tuple[list[int], list[int]]:
        """Where each escape ends, in the new text and in the source. Few texts hold a secret, and so need this."""
        in_text, in_source = (list(accumulate(map(len, parts)))[1::2] for parts in (self._decoded, self._parts))
        return [0, *in_text], [0, *in_source]

    def in_source(self, offset: int) -> int:
        in_text, in_source = self._ends
        before = bisect_right(in_text, offset) - 1
        return offset - in_text[before] + in_source[before]


@lru_cache(1 << 10)
def _decode(escape: str) -> str:
    if escape.startswith("\\"):
        return str(json_text.parse_or_keep(f'"{escape}"'))
    import html  # these two are slow to load, and most files need neither
    from urllib.parse import unquote

    return unquote(escape) if escape.startswith("%") else html.unescape(escape)


def may_have_escapes(text: str) -> bool:
    for mark in _ESCAPES:
        if mark in text:
            return True
    return False


def unescaped(text: str) -> Iterator[Unescaped]:
    if "\0" in text:  # binary data, in which anything looks like an escape
        return
    for mark, escapes in _ESCAPES.items():
        if mark in text and re.search(escapes, text):
            yield Unescaped(text, escapes)


def find_field_at(text: str, start: int) -> str | None:
    """Return the name of the field whose value goes on at an offset, if a string holds JSON, XML or a URL."""
    match = re.search(_OPEN_FIELD, text[max(0, start - 200) : start])
    return match[match.lastindex or 0] if match else None
