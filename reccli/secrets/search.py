"""Finds the secrets of one recording, and every place that repeats them.

A secret is known by its field's name, by its shape, or by one of the user's patterns.
"""

import base64
import re
import string
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property, partial
from typing import NamedTuple

from reccli import patterns
from reccli.model import Json, Location
from reccli.secrets import account_ids, in_text, names, shapes
from reccli.secrets.names import Role
from reccli.wire import json_text
from reccli.wire.literals import Literals
from reccli.wire.patches import children

_SCHEME = re.compile(r"(?i)(?:Bearer|Basic|Token|Api-?Key|Key|AWS4-HMAC-SHA256|Digest|Signature) +")
_COOKIES = {
    Role.COOKIE: re.compile(r"(?:^|;)\s*[^=;]+=([^;]*)"),
    Role.SET_COOKIE: re.compile(r"(?:^|\n|, (?=[\w.-]+=))[^=;]+=([^;]*)"),
}
_OURS = re.compile(rf"{shapes.PLACEHOLDER}(?:-[a-z\d]+)?")
_DATA_URL_START = re.compile(r"data:[\w/+.-]+;base64,")
_BASE64_ALPHABET = f"{string.ascii_letters}{string.digits}+/".encode()

_SHORTEST_SECRET = 6
_SHORTEST_ECHO = 8
_SHORTEST_COOKIE_ECHO = 16
_MOST_ESCAPINGS = 3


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


class Document(NamedTuple):
    """A tree of values to search, with a test of whether a location in it is part of a conversation."""

    tree: Json
    is_in_conversation: Callable[[Location], bool] = lambda _: False


@dataclass(frozen=True)
class Policy:
    """What counts as a secret beside what reccli finds by itself, and which values are allowed."""

    patterns: Sequence[re.Pattern[str]] = ()
    headers: Sequence[str] = ()
    allowed: Sequence[str] = ()
    spares_addresses: bool = False
    known: Mapping[str, Kind] = field(default_factory=dict, repr=False)  # the credentials of a live run


def fields(
    value: Json, location: Location = (), name: str = "", parent: str = ""
) -> Iterator[tuple[Location, str, str, str]]:
    """Yield every string in a tree with its location, its name, and the name of what holds it.

    A list's items take the list's name.
    """
    is_object = type(value) is dict
    is_a_token = is_object and "token" in value and any("prob" in key.lower() for key in value)
    for key, child in children(value):
        if not child:
            continue
        own, outer = name, parent
        if is_object:
            own, outer = key, name
            if key == "value" and type(value.get("name")) is str:
                own = value["name"]
        if type(child) is str:
            yield (*location, key), "" if is_a_token else own, outer, child
        elif type(child) is dict or type(child) is list:
            yield from fields(child, (*location, key), own, outer)


class Search:
    def __init__(
        self, policy: Policy, documents: Iterable[Document] = (), cookies: Iterable[str] = (), *, is_wary: bool = False
    ) -> None:
        """Learn the secrets of some documents. A search that `is_wary` takes each guess for a certainty."""
        self.policy = policy
        self._is_wary = is_wary
        self._headers = {name.lower() for name in policy.headers}
        self.known = dict(policy.known)
        # A stream has the same few strings in every chunk, and a request repeats the one before it.
        self._evident: dict[tuple[str, str, str], list[Span]] = {}
        self._by_value: dict[str, list[Span]] = {}
        for cookie in cookies:
            self._learn(cookie, Kind.COOKIE)
        for document in documents:
            self._learn_from(document)
        self.has_leads = bool(self.known or policy.patterns or any(self._evident.values()))  # in the documents

    @cached_property
    def _echoes(self) -> Literals:
        return Literals(self.known)

    def find_in_document(self, document: Document) -> Iterator[tuple[Location, str, list[Span]]]:
        """Yield each string of a document that holds secrets, with its location and those secrets."""
        for location, name, parent, text in fields(document.tree):
            find = partial(self.find, text, name, parent, in_request=location[0] == "request")
            spans = find()
            if spans and document.is_in_conversation(location):  # only now, as reading a prompt takes time
                spans = find(in_conversation=True)
            if spans:
                yield location, text, spans

    def find(
        self, text: str, name: str = "", parent: str = "", *, in_request: bool = False, in_conversation: bool = False
    ) -> list[Span]:
        """Return the secrets in a text, in order and not overlapping."""
        spans = self._by_name_or_content(text, name, parent)
        if in_conversation:
            spans = [span for span in spans if not span.rests_on_a_name]
        if self.known or self.policy.patterns:
            spans = spans + self._by_echo_or_pattern(text)
        if not spans:
            return []
        if in_request and not parent.lower().endswith("headers"):
            spans = [span._replace(kind=Kind.ADDRESS) if span.kind is Kind.ACCOUNT else span for span in spans]
        return self._cleaned(text, spans)

    def find_certain(self, text: str, *, with_patterns: bool = False) -> list[Span]:
        """Return the secrets that can be recognised without a field's name.

        This is for a file's raw text, which may be large.
        """
        spans = [Span(start, end) for start, end, is_account in shapes.shaped(text) if not is_account]
        spans += [span for span in self._echoed(text) if span.kind is not Kind.ACCOUNT]
        if with_patterns:
            spans += self._matched(text)
        return self._cleaned(text, spans)

    def _learn_from(self, document: Document, start: Location = ()) -> None:
        for location, name, parent, text in fields(document.tree, start):
            is_new = (text, name, parent) not in self._evident
            for span in self._by_name_or_content(text, name, parent):
                if span.kind is Kind.ADDRESS or (span.is_guess and not self._is_wary):
                    continue
                if not (span.rests_on_a_name and document.is_in_conversation(location)):
                    self._learn(text[span.start : span.end], span.kind)
            if is_new and text.startswith(('{"', "[{", "{\n", "[\n")):  # only its tree tells what holds each field
                self._learn_from(document._replace(tree=json_text.parse_or_keep(text)), location)

    def _learn(self, value: str, kind: Kind) -> None:
        """Remember a secret, so that it is found wherever else it is repeated.

        A short value or a plain word is not remembered, since replies have those by chance.
        """
        shortest = _SHORTEST_ECHO if kind is Kind.SECRET else _SHORTEST_COOKIE_ECHO
        for form in _forms(value):
            if len(form) >= shortest and not shapes.is_words(form) and not _is_harmless(form):
                self.known.setdefault(form, kind)

    def _by_name(self, text: str, name: str, parent: str, setting: _Setting) -> list[Span]:
        is_header = parent.lower().endswith("headers")
        if is_header and name.lower() in self._headers:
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
        scheme = _SCHEME.match(text)
        start = scheme.end() if scheme else 0
        value = text[start:]
        if scheme and "=" in value:  # a signed request's list of parameters
            value = value.replace(" ", "")
        if self._is_wary and role is Role.PERHAPS:
            role = Role.LIKELY
        if _is_harmless(value) or not _suits(value, role, setting):
            return []
        is_guess = role in (Role.PERHAPS, Role.SIGNATURE) and setting is not _Setting.SENT
        return [Span(start, len(text), is_guess=is_guess)]

    def _by_name_or_content(self, text: str, name: str, parent: str) -> list[Span]:
        spans = self._evident.get((text, name, parent))
        if spans is None:
            setting = _Setting.SENT if parent.lower().endswith("headers") else _Setting.FIELD
            spans = self._evident[text, name, parent] = self._by_name(text, name, parent, setting)
            if len(text) >= _SHORTEST_ECHO and not _is_a_blob(text):
                spans += _through_escapes(text, partial(self._by_content, name, parent))
        return spans

    def _by_content(self, name: str, parent: str, text: str) -> Iterator[Span]:
        for start, end, is_account in shapes.shaped(text):
            yield Span(start, end, Kind.ACCOUNT if is_account else Kind.SECRET)
        yield from (Span(start, end, Kind.ADDRESS) for start, end in account_ids.find_in_arns(text))
        if (parent, name) == ("request", "url"):
            yield from (Span(start, end, Kind.ADDRESS) for start, end in account_ids.find_in_path(text))
        of_parameters = _Setting.SENT if parent == "request" or self._is_wary else _Setting.LINK
        for found in in_text.named_values(text):
            if names.is_told_to_browsers(name, parent):
                break
            setting = of_parameters if found.is_parameter else _Setting.FIELD
            for span in self._by_name(text[found.start : found.end], found.name, "", setting):
                yield span._replace(start=found.start + span.start, end=found.start + span.end)

    def _by_echo_or_pattern(self, text: str) -> list[Span]:
        if text not in self._by_value:
            self._by_value[text] = _through_escapes(text, lambda plain: [*self._echoed(plain), *self._matched(plain)])
        return self._by_value[text]

    def _echoed(self, text: str) -> Iterator[Span]:
        if self.known and len(text) >= _SHORTEST_SECRET:
            for start, value in self._echoes.find(text):
                yield Span(start, start + len(value), self.known[value])

    def _matched(self, text: str) -> Iterator[Span]:
        for pattern in self.policy.patterns:
            for start, end in patterns.spans(pattern, text):
                yield Span(start, end)

    def _cleaned(self, text: str, spans: list[Span]) -> list[Span]:
        merged: list[Span] = []
        for span in sorted(spans, key=lambda span: span.start):
            if span.start == span.end or text[span.start : span.end] in self.policy.allowed:
                continue
            if text in self.policy.allowed or _is_in_our_placeholder(text, span):
                continue
            if merged and span.start < merged[-1].end:
                last = merged.pop()
                span = Span(last.start, max(last.end, span.end), min(last.kind, span.kind, key=list(Kind).index))
            merged.append(span)
        return merged


def _through_escapes(text: str, search: Callable[[str], Iterable[Span]], depth: int = _MOST_ESCAPINGS) -> list[Span]:
    spans = list(search(text))
    if depth == 0:
        return spans
    for inner in in_text.unescaped(text):
        for span in _through_escapes(inner.text, search, depth - 1):
            spans.append(span._replace(start=inner.in_source(span.start), end=inner.in_source(span.end)))
    return spans


def _is_a_blob(text: str) -> bool:
    """Tell whether a text is a long run of base64, such as an image or a sound, and so not worth searching."""
    if len(text) <= shapes.LONGEST_KEY or not text.isascii():
        return False
    data = text.encode()
    if start := _DATA_URL_START.match(text):
        data = data[start.end() :]
    outside_the_alphabet = data.translate(None, _BASE64_ALPHABET)
    is_padding = outside_the_alphabet in (b"", b"=", b"==")
    return is_padding and data.endswith(outside_the_alphabet)


def _is_harmless(value: str) -> bool:
    return shapes.is_placeholder(value) or shapes.is_public(value)


def _suits(value: str, role: Role, setting: _Setting) -> bool:
    if len(value) > shapes.LONGEST_KEY and role is not Role.CREDENTIAL:
        return False
    if role is Role.SIGNATURE and setting is _Setting.FIELD:
        return False
    if role is Role.PASSWORD:
        return not shapes.is_stock_password(value)
    if len(value) < _SHORTEST_SECRET or shapes.is_words(value) or value[0] in "{[" or "://" in value:
        return False
    if role is Role.CREDENTIAL:
        return True
    if setting is _Setting.SENT:
        return not value.replace(".", "").isdigit()
    if role is Role.PERHAPS and shapes.is_id_or_checksum(value):
        return False
    return shapes.looks_random(value)


def _unless_placeholder(text: str, spans: list[Span]) -> list[Span]:
    return [span for span in spans if not shapes.is_placeholder(text[span.start : span.end])]


def _is_in_our_placeholder(text: str, span: Span) -> bool:
    """Tell whether a span is inside reccli's own placeholder.

    Otherwise a pattern that matches the placeholder would change the file on every run.
    """
    nearby = _OURS.finditer(text, max(0, span.start - 32), span.end + 32)
    return any(ours.start() <= span.start and span.end <= ours.end() for ours in nearby)


def _forms(value: str) -> list[str]:
    """Return a value, and also the user and password inside it if it is HTTP Basic."""
    with suppress(ValueError):
        if ":" in (decoded := base64.b64decode(value, validate=True).decode("ascii")):
            return [value, *decoded.split(":", 1)]
    return [value]
