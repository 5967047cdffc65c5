"""Finds the secrets of one recording, and every place that repeats them.

A secret is known by its field's name, by its shape, or by one of the user's patterns.
"""

import base64
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeAlias

from reccli import patterns
from reccli.model import Json, Location
from reccli.secrets import in_text, shapes
from reccli.secrets.clues import SHORTEST_ECHO, SHORTEST_SECRET, Clues, Kind, Span, is_harmless, through_escapes
from reccli.wire import json_text
from reccli.wire.literals import Literals
from reccli.wire.patches import children

_OURS = re.compile(rf"{shapes.PLACEHOLDER}(?:-[a-z\d]+)?")

_OPENINGS_OF_JSON = ('{"', "[{", "{\n", "[\n")
_SHORTEST_COOKIE_ECHO = 16
_PARENTS = (dict, list)

_Field: TypeAlias = tuple[str, str, str]  # a string, its name, and the name of what holds it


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


def _list_fields(
    value: Json, location: Location = (), name: str = "", parent: str = "", seen: Container[_Field] = ()
) -> Iterator[tuple[Location, _Field]]:
    """Yield every string in a tree, but for those `seen` already, with its location.

    A list's items take the list's name.
    """
    if type(value) is dict:
        is_a_token = "token" in value and any("prob" in key.lower() for key in value)
        for key, child in value.items():
            own = value["name"] if key == "value" and type(value.get("name")) is str else key
            if type(child) is str:
                if child and (found := (child, "" if is_a_token else own, name)) not in seen:
                    yield (*location, key), found
            elif child and type(child) in _PARENTS:
                yield from _list_fields(child, (*location, key), own, name, seen)
        return
    by_turns = name.lower().endswith("headers")  # it may have names and values by turns
    for index, child in children(value):
        own, outer = name, parent
        if by_turns and index % 2 and type(value[index - 1]) is str:
            own, outer = value[index - 1], name
        if type(child) is str:
            if child and (child, own, outer) not in seen:
                yield (*location, index), (child, own, outer)
        elif child and type(child) in _PARENTS:
            yield from _list_fields(child, (*location, index), own, outer, seen)


class Search:
    def __init__(
        self, policy: Policy, documents: Iterable[Document] = (), cookies: Iterable[str] = (), *, is_wary: bool = False
    ) -> None:
        """Learn the secrets of some documents. A search that `is_wary` takes each guess for a certainty."""
        self.policy = policy
        self._clues = Clues(frozenset(name.lower() for name in policy.headers), is_wary)
        self.known = dict(policy.known)
        # A stream has the same few strings in every chunk, and a request repeats the one before it.
        self._evident: dict[_Field, tuple[Span, ...]] = {}
        self._without_clues: set[_Field] = set()
        self._by_value: dict[str, list[Span]] = {}
        self._innocent: set[_Field] = set()
        for cookie in cookies:
            self._learn(cookie, Kind.COOKIE)
        for document in documents:
            self._learn_from(document)
        self.has_leads = bool(self.known or policy.patterns or any(self._evident.values()))  # in the documents
        if self.has_leads and not policy.patterns:
            self._rule_out_echoes()

    def _rule_out_echoes(self) -> None:
        """Search the strings that have no clues all at once. Usually none of them repeats a secret."""
        plain = [found for found in self._without_clues if not in_text.may_have_escapes(found[0])]
        if not self._echoes.find("\0".join([text for text, _, _ in plain])):
            self._innocent.update(plain)

    @cached_property
    def _echoes(self) -> Literals:
        return Literals(self.known)

    def find_in_document(self, document: Document) -> Iterator[tuple[Location, str, list[Span]]]:
        """Yield each string of a document that holds secrets, with its location and those secrets."""
        for location, (text, name, parent) in _list_fields(document.tree, seen=self._innocent):
            in_request = location[0] == "request"
            spans = self.find(text, name, parent, in_request=in_request)
            if spans and document.is_in_conversation(location):  # only now, as reading a prompt takes time
                spans = self.find(text, name, parent, in_request=in_request, in_conversation=True)
            if spans:
                yield location, text, spans

    def find(
        self, text: str, name: str = "", parent: str = "", *, in_request: bool = False, in_conversation: bool = False
    ) -> list[Span]:
        """Return the secrets in a text, in order and not overlapping."""
        if (text, name, parent) in self._innocent:
            return []
        spans = list(self._by_name_or_content(text, name, parent))
        echoed = self._by_echo_or_pattern(text) if self.known or self.policy.patterns else []
        if not spans and not echoed:
            self._innocent.add((text, name, parent))
            return []
        spans = [span for span in spans if not (in_conversation and span.rests_on_a_name)] + echoed
        if in_request and not parent.lower().endswith("headers"):
            spans = [span._replace(kind=Kind.ADDRESS) if span.kind is Kind.ACCOUNT else span for span in spans]
        return self._cleaned(text, spans)

    def find_certain(self, text: str, *, thoroughly: bool = False) -> list[Span]:
        """Return the secrets that can be recognised without a field's name.

        This is for a file's raw text, which may be large. So patterns and escaped echoes are sought only `thoroughly`.
        """
        spans = [Span(start, end) for start, end, is_account in shapes.shaped(text) if not is_account]
        echoed = through_escapes(text, self._echoed) if thoroughly and self.known else self._echoed(text)
        spans += [span for span in echoed if span.kind is not Kind.ACCOUNT]
        if thoroughly:
            spans += self._matched(text)
        return self._cleaned(text, spans)

    def _learn_from(self, document: Document, start: Location = ()) -> None:
        for location, found in _list_fields(document.tree, start, seen=self._without_clues):
            text, is_new = found[0], found not in self._evident
            spans = self._by_name_or_content(*found)
            if not spans:
                self._without_clues.add(found)
            for span in spans:
                if span.kind is Kind.ADDRESS or (span.is_guess and not self._clues.is_wary):
                    continue
                if not (span.rests_on_a_name and document.is_in_conversation(location)):
                    self._learn(text[span.start : span.end], span.kind)
            if is_new and text.startswith(_OPENINGS_OF_JSON):  # only its tree tells what holds each field
                self._learn_from(document._replace(tree=json_text.parse_or_keep(text)), location)

    def _learn(self, value: str, kind: Kind) -> None:
        """Remember a secret, so that it is found wherever else it is repeated.

        A short value or a plain word is not remembered, since replies have those by chance.
        """
        shortest = SHORTEST_ECHO if kind is Kind.SECRET else _SHORTEST_COOKIE_ECHO
        for form in _forms(value):
            if len(form) >= shortest and not shapes.is_words(form) and not is_harmless(form):
                self.known.setdefault(form, kind)

    def _by_name_or_content(self, text: str, name: str, parent: str) -> tuple[Span, ...]:
        spans = self._evident.get((text, name, parent))
        if spans is None:
            spans = self._evident[text, name, parent] = self._clues.find(text, name, parent)
        return spans

    def _by_echo_or_pattern(self, text: str) -> list[Span]:
        if len(text) < self._echoes.shortest and not self.policy.patterns:
            return []
        if text not in self._by_value:
            self._by_value[text] = through_escapes(text, lambda plain: [*self._echoed(plain), *self._matched(plain)])
        return self._by_value[text]

    def _echoed(self, text: str) -> Iterator[Span]:
        if self.known and len(text) >= SHORTEST_SECRET:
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
