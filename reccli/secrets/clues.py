"""Finds what one string shows of a secret, by its field's name or by its own content."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from functools import lru_cache, partial
from typing import NamedTuple

from reccli.secrets import account_ids, in_text, names, shapes
from reccli.secrets.names import Role
from reccli.wire.literals import LETTERS_AND_DIGITS

_SCHEME = r"(?i)(?:Bearer|Basic|Token|Api-?Key|Key|AWS4-HMAC-SHA256|Digest|Signature) +"
_COOKIES = {
    Role.COOKIE: re.compile(r"(?:^|;)\s*[^=;]+=([^;]*)"),
    Role.SET_COOKIE: re.compile(r"(?:^|\n|, (?=[\w.-]+=))[^=;]+=([^;]*)"),
}
_DATA_URL_START = r"data:[\w/+.-]+;base64,"
_BASE64_ALPHABET = LETTERS_AND_DIGITS + b"+/"

SHORTEST_SECRET = 6
SHORTEST_ECHO = 8
_MOST_ESCAPINGS = 3
_LONGEST_REMEMBERED = 300


class Kind(Enum):
    """The kinds of private value, the gravest first."""

    SECRET = "secret"
    ACCOUNT = "account"
    COOKIE = "cookie"
    ADDRESS = "address"  # an account id in a URL, in a body, in an ARN, or wherever replay may match on it

    @property
    def noun(self) -> str:
        return {Kind.SECRET: "a secret", Kind.COOKIE: "a cookie"}.get(self, "an account id")


class _Setting(Enum):
    """Where a named value stands, which decides how much its name is believed."""

    SENT = auto()  # in a header, or as a parameter of the request's own URL or form
    LINK = auto()  # as a parameter of a URL that some text mentions
    FIELD = auto()


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind = Kind.SECRET
    is_guess: bool = False  # so the same value in another place is not taken for a secret
    rests_on_a_name: bool = False  # nothing but its field's name speaks for it, which a conversation does not prove


class Clues(NamedTuple):
    headers: frozenset[str]  # in lower case, those that the user calls secret
    is_wary: bool  # each guess is taken for a certainty

    def find(self, text: str, name: str, parent: str) -> tuple[Span, ...]:
        """Return the secrets that a string shows, given its field's name and the name of what holds that."""
        return (_find_remembering if len(text) <= _LONGEST_REMEMBERED else Clues._find)(self, text, name, parent)

    def _find(self, text: str, name: str, parent: str) -> tuple[Span, ...]:
        setting = _Setting.SENT if parent.lower().endswith("headers") else _Setting.FIELD
        spans = self._by_name(text, name, parent, setting)
        if len(text) >= SHORTEST_ECHO and not _is_a_blob(text):
            spans += through_escapes(text, partial(self._by_content, name, parent))
        return tuple(spans)

    def _by_name(self, text: str, name: str, parent: str, setting: _Setting) -> list[Span]:
        is_header = parent.lower().endswith("headers")
        if is_header and name.lower() in self.headers:
            return _unless_placeholder(text, [Span(0, len(text))])
        role = names.role(name, parent)
        if role is Role.NONE:
            return []
        if role is Role.ACCOUNT and not is_header:
            return [Span(0, len(text), Kind.ADDRESS, rests_on_a_name=True)] if shapes.is_account_id(text) else []
        spans = self._by_role(text, role, setting)
        return [span._replace(rests_on_a_name=not shapes.is_random(text[span.start : span.end])) for span in spans]

    def _by_role(self, text: str, role: Role, setting: _Setting) -> list[Span]:
        if role is Role.ACCOUNT:
            return _unless_placeholder(text, [Span(0, len(text), Kind.ACCOUNT)])
        if role in _COOKIES:
            spans = [Span(*match.span(1), Kind.COOKIE) for match in _COOKIES[role].finditer(text)]
            return _unless_placeholder(text, spans or [Span(0, len(text), Kind.COOKIE)])
        scheme = re.match(_SCHEME, text)
        start = scheme.end() if scheme else 0
        value = text[start:]
        if scheme and "=" in value:  # a signed request's list of parameters
            value = value.replace(" ", "")
        if self.is_wary and role is Role.PERHAPS:
            role = Role.LIKELY
        if is_harmless(value) or not _suits(value, role, setting):
            return []
        is_guess = role in (Role.PERHAPS, Role.SIGNATURE, Role.CODE) and setting is not _Setting.SENT
        return [Span(start, len(text), is_guess=is_guess)]

    def _by_content(self, name: str, parent: str, text: str) -> Iterator[Span]:
        for start, end, is_account in shapes.shaped(text):
            yield Span(start, end, Kind.ACCOUNT if is_account else Kind.SECRET)
        yield from (Span(start, end, Kind.ADDRESS) for start, end in account_ids.find_in_arns(text))
        if (parent, name) == ("request", "url"):
            yield from (Span(start, end, Kind.ADDRESS) for start, end in account_ids.find_in_path(text))
        of_parameters = _Setting.SENT if parent == "request" or self.is_wary else _Setting.LINK
        for found in in_text.named_values(text):
            if names.is_told_to_browsers(name, parent):
                break
            setting = of_parameters if found.is_parameter else _Setting.FIELD
            for span in self._by_name(text[found.start : found.end], found.name, "", setting):
                yield span._replace(start=found.start + span.start, end=found.start + span.end)


_find_remembering = lru_cache(1 << 13)(Clues._find)  # the same headers, keys and prompts come in file after file


def through_escapes(text: str, search: Callable[[str], Iterable[Span]], depth: int = _MOST_ESCAPINGS) -> list[Span]:
    spans = list(search(text))
    if depth == 0:
        return spans
    for inner in in_text.unescaped(text):
        for span in through_escapes(inner.text, search, depth - 1):
            spans.append(span._replace(start=inner.in_source(span.start), end=inner.in_source(span.end)))
    return spans


def _is_a_blob(text: str) -> bool:
    """Tell whether a text is a long run of base64, such as an image or a sound, and so not worth searching."""
    if len(text) <= shapes.LONGEST_KEY or not text.isascii():
        return False
    data = text.encode()
    if start := re.match(_DATA_URL_START, text):
        data = data[start.end() :]
    outside_the_alphabet = data.translate(None, _BASE64_ALPHABET)
    is_padding = outside_the_alphabet in (b"", b"=", b"==")
    return is_padding and data.endswith(outside_the_alphabet)


def is_harmless(value: str) -> bool:
    return shapes.is_placeholder(value) or shapes.is_public(value)


def _suits(value: str, role: Role, setting: _Setting) -> bool:
    if len(value) > shapes.LONGEST_KEY and role is not Role.CREDENTIAL:
        return False
    if role in (Role.SIGNATURE, Role.CODE) and setting is _Setting.FIELD:
        return False
    if role is Role.PASSWORD:
        return not shapes.is_stock_password(value)
    if len(value) < SHORTEST_SECRET or shapes.is_words(value) or value[0] in "{[" or "://" in value:
        return False
    if role is Role.CREDENTIAL:
        return True
    if role is Role.CODE:
        return shapes.looks_random(value)
    if setting is _Setting.SENT:
        return not value.replace(".", "").isdigit()
    if role is Role.PERHAPS and shapes.is_id_or_checksum(value):
        return False
    return shapes.looks_random(value)


def _unless_placeholder(text: str, spans: list[Span]) -> list[Span]:
    return [span for span in spans if not shapes.is_placeholder(text[span.start : span.end])]
