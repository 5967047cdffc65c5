"""Pairs exchanges in stages, each by a looser key than the one before. Where several partners fit, none is taken."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from reccli.evidence.liveness import Liveness
from reccli.meaning.operands import FileVersion
from reccli.model import Exchange, Json
from reccli.model.origin import Origin
from reccli.requests.identity import Part, RequestIdentity, list_words
from reccli.wire import json_text

_WHAT_IS_ASKED = Part.WORDS | Part.PARAMETERS | Part.MODEL


@dataclass(frozen=True, eq=False)
class Ref:
    """The keys by which an exchange finds its partner, and the way to load it again.

    Refs spare holding the files in memory.
    """

    source: FileVersion
    name: str
    number: int
    test: str | None
    kind: str  # the last step of its URL
    turns: int
    questions: int  # hashes: of what the user and the system said,
    latest: int  # of what was said since the model last spoke,
    answer: int  # and of the messages with their reply
    conversation: bytes  # digests of the request: of its messages,
    parameters: bytes  # of its parameters,
    request: bytes | None  # of both with the model,
    delivery: bytes  # and of how the reply was asked to come
    has_logprobs: bool
    server: str  # its URL without the path
    origin: Origin | None
    standing: Liveness = Liveness.WELL_NAMED
    stored_reply: int | None = None  # a hash of the whole response, where an edit of the request renames the file


def ref(source: FileVersion, name: str, exchange: Exchange) -> Ref:
    request = exchange.request
    identity = RequestIdentity(request.method, request.url, request.body, exchange.prompt)
    messages = list(map(list_words, identity.messages))
    questions = [message for message in messages if message[0] in ("user", "system", "developer")]
    conversation = identity.digest(without=~Part.WORDS)
    return Ref(
        source=source,
        name=name,
        number=exchange.number,
        test=exchange.test_id,
        kind=(exchange.request.url or "").partition("?")[0].rpartition("/")[2],
        turns=len(messages),
        questions=_hash(questions),
        conversation=conversation,
        parameters=identity.digest(without=~Part.PARAMETERS),
        request=None if request.body is None else identity.digest(without=~_WHAT_IS_ASKED),
        answer=hash((conversation, _hash(_said(exchange)))),
        latest=_hash(list(takewhile(lambda message: message[0] != "assistant", reversed(messages)))),
        delivery=identity.digest(without=~Part.DELIVERY),
        has_logprobs=exchange.has_logprobs,
        server="/".join((exchange.request.url or "").split("/")[:3]),
        origin=exchange.origin,
    )


def _said(exchange: Exchange) -> Json:
    if not exchange.choices:
        return str(exchange.error)
    first = exchange.choices[0]
    return [first.text.strip(), [[call.name, call.arguments] for call in first.tool_calls]]


def _hash(value: Json) -> int:
    return hash(json_text.readable(value, sort_keys=True))


@dataclass(frozen=True)
class Stage:
    key: Callable[[Ref], Hashable]  # None keeps an exchange out of this stage
    in_order: bool = False  # whether several with one key pair up in order, rather than being ambiguous


@dataclass
class Matching:
    left: list[Ref]  # what is not paired
    right: list[Ref]
    pairs: list[tuple[Ref, Ref]] = field(default_factory=list)
    contested: set[Ref] = field(default_factory=set)  # had more than one possible partner
    outranked: tuple[list[Ref], list[Ref]] = field(default_factory=lambda: ([], []))

    def advance(self, stage: Stage) -> None:
        partners = _by_key(self.right, stage)
        taken: set[Ref] = set()
        for key, all_xs in _by_key(self.left, stage).items():
            all_ys = partners.get(key)
            if not all_ys:
                continue
            xs, ys = _highest(all_xs), _highest(all_ys)
            for lower, among, best in zip(self.outranked, (all_xs, all_ys), (xs, ys), strict=True):
                lower += [each for each in among if each not in best]
            if stage.in_order or len(xs) == len(ys) == 1:
                for pair in zip(xs, ys, strict=False):
                    self.pairs.append(pair)
                    taken.update(pair)
            else:
                self.contested.update(xs, ys)
        taken.update(*self.outranked)
        self.left = [each for each in self.left if each not in taken]
        self.right = [each for each in self.right if each not in taken]

    def finish(self) -> None:
        """Put the outranked exchanges back among the unpaired ones, without calling them ambiguous."""
        self.contested.difference_update(*self.outranked)
        self.left += self.outranked[0]
        self.right += self.outranked[1]


def _highest(refs: list[Ref]) -> list[Ref]:
    best = max(each.standing for each in refs)
    return [each for each in refs if each.standing == best]


def match(left: Sequence[Ref], right: Sequence[Ref], stages: Iterable[Stage]) -> Matching:
    matching = Matching(list(left), list(right))
    for stage in stages:
        matching.advance(stage)
    matching.finish()
    return matching


def _by_key(refs: Iterable[Ref], stage: Stage) -> dict[Hashable, list[Ref]]:
    groups: dict[Hashable, list[Ref]] = {}
    for each in refs:
        if (key := stage.key(each)) is not None:
            groups.setdefault(key, []).append(each)
    return groups
