"""Which exchange to compare with which, between two sets of files. Only small keys are kept while files are read."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile

from reccli.errors import NotARecording, ReccliError, Unread
from reccli.model import Exchange, Json
from reccli.ops.diff import prompt_meaning
from reccli.ops.diff.compare import Comparison, compare
from reccli.ops.diff.links import Links
from reccli.ops.diff.operands import DiffOperand, Rules, Source, operand
from reccli.recording.reading import Recording
from reccli.wire import json_text


@dataclass(frozen=True, eq=False)
class Ref:
    """Enough of an exchange to find its partner by, and to load it again."""

    source: Source
    name: str
    number: int
    test: str | None
    kind: str  # the last step of its URL
    turns: int
    questions: int  # hashes: of what the user and the system said,
    conversation: int  # of all the messages,
    parameters: int  # of the parameters,
    request: int | None  # and of all that with the model
    answer: int  # of the messages with their reply
    parent: int | None  # the `answer` of the turn that it goes on from
    latest: int  # of what was said since that turn
    delivery: int  # of how the reply was asked to come
    has_logprobs: bool
    standing: tuple[bool, ...] = ()  # of several that fit one place, the highest is the one that tests use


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
        """The outranked have no partner, but nothing is in doubt about them."""
        self.contested.difference_update(*self.outranked)
        self.left += self.outranked[0]
        self.right += self.outranked[1]


def _highest(refs: list[Ref]) -> list[Ref]:
    best = max(each.standing for each in refs)
    return [each for each in refs if each.standing == best]


def ref(source: Source, name: str, exchange: Exchange) -> Ref:
    links = Links({}, exchange.number)
    messages = []
    for message in prompt_meaning.messages(exchange.prompt, links):
        messages.append([message["role"], message["text"], message["tool_calls"]])
    questions = [message for message in messages if message[0] in ("user", "system", "developer")]
    parameters = {name: setting.value for name, setting in prompt_meaning.settings(exchange.prompt, links).items()}
    request = None
    if exchange.request.body is not None:
        request = _hash([messages, parameters, exchange.request.model])
    return Ref(
        source=source,
        name=name,
        number=exchange.number,
        test=exchange.test_id,
        kind=(exchange.request.url or "").partition("?")[0].rpartition("/")[2],
        turns=len(messages),
        questions=_hash(questions),
        conversation=_hash(messages),
        parameters=_hash(parameters),
        request=request,
        answer=_hash([messages, _said(exchange)]),
        parent=_parent(messages),
        latest=_hash(list(takewhile(lambda message: message[0] != "assistant", reversed(messages)))),
        delivery=_hash([exchange.prompt.parameters.get(name) for name in prompt_meaning.DELIVERY]),
        has_logprobs=any(choice.tokens for choice in exchange.choices),
    )


def _said(exchange: Exchange) -> Json:
    if not exchange.choices:
        return str(exchange.error)
    first = exchange.choices[0]
    return [first.text.strip(), [[call.name, call.arguments] for call in first.tool_calls]]


def _parent(messages: list[Json]) -> int | None:
    for position in reversed(range(len(messages))):
        role, text, calls = messages[position]
        if role == "assistant":
            return _hash([messages[:position], [text.strip(), [[call["name"], call["arguments"]] for call in calls]]])
    return None


def _hash(value: Json) -> int:
    return hash(json_text.readable(value, sort_keys=True))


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


_WITHIN_A_FILE = (
    Stage(lambda each: (each.kind, each.request), in_order=True),
    Stage(lambda each: each.conversation if each.turns else None, in_order=True),
    Stage(lambda each: (each.kind, each.turns), in_order=True),
    Stage(lambda each: each.kind, in_order=True),
    Stage(lambda _: True),
)
# Where files are named after their requests, a changed request renames one, and so does a renamed test.
_ACROSS_FILES = (
    Stage(lambda each: each.test and (each.test, each.kind, each.request), in_order=True),
    Stage(lambda each: each.test and (each.test, each.kind, each.conversation)),
    Stage(lambda each: each.test and (each.test, each.kind, each.turns, each.questions)),
    Stage(lambda each: each.test and (each.test, each.kind, each.turns)),
    Stage(lambda each: each.test and (each.test, each.kind)),
    Stage(lambda each: each.request and (each.kind, each.request)),
)


def compare_sets(a: Mapping[str, Source], b: Mapping[str, Source], rules: Rules) -> Iterator[Comparison | ReccliError]:
    left: list[Ref] = []
    right: list[Ref] = []
    for name in sorted(a.keys() | b.keys()):
        try:
            x, y = _load_both(a.get(name), b.get(name))
        except ReccliError as error:
            yield error
            continue
        if x and y and len(x.located) == len(y.located) == 1:
            yield compare(operand(x, 0, rules), operand(y, 0, rules), rules)
            continue
        matching = match(_refs(a, name, x), _refs(b, name, y), _WITHIN_A_FILE)
        for first, second in sorted(matching.pairs, key=lambda pair: pair[0].number):
            assert x
            assert y
            yield compare(operand(x, first.number, rules), operand(y, second.number, rules), rules)
        left += matching.left
        right += matching.right
    yield from compare_matched(match(left, right, _ACROSS_FILES), rules)


def _refs(sources: Mapping[str, Source], name: str, recording: Recording | None) -> list[Ref]:
    if recording is None:
        return []
    return [ref(sources[name], name, exchange) for exchange in recording.exchanges]


def _load_both(a: Source | None, b: Source | None) -> tuple[Recording | None, Recording | None]:
    try:
        return _load(a), _load(b)
    except Unread:
        if a and b and not a.named and a.data() == b.data():
            return None, None
        raise


def _load(source: Source | None) -> Recording | None:
    if source is None:
        return None
    try:
        return source.load()
    except NotARecording as error:
        if source.named or isinstance(error, Unread):
            raise
        return None


class _Loader:
    """Keeps one side's last file, so that a cassette is parsed once, not once an exchange."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._last: tuple[Source, Recording] | None = None

    def operand(self, wanted: Ref) -> DiffOperand:
        if self._last is None or self._last[0] is not wanted.source:
            self._last = wanted.source, wanted.source.load()
        return operand(self._last[1], wanted.number, self._rules)


def compare_matched(matching: Matching, rules: Rules) -> Iterator[Comparison | ReccliError]:
    left, right = _Loader(rules), _Loader(rules)
    try:
        for x, y in matching.pairs:
            yield compare(left.operand(x), right.operand(y), rules)
        for x in matching.left:
            yield Comparison(left.operand(x), None, ambiguous=x in matching.contested)
        for y in matching.right:
            yield Comparison(None, right.operand(y), ambiguous=y in matching.contested)
    except ReccliError as error:
        yield error


def refs_of(sources: Mapping[str, Source]) -> list[Ref]:
    """What cannot be read is left out; comparing has reported it."""
    found = []
    for name, source in sources.items():
        with suppress(ReccliError):
            found += _refs(sources, name, source.load())
    return found


def reruns(refs: Iterable[Ref], rules: Rules) -> Iterator[Comparison]:
    """Each repeat of a request that has logprobs, against its first recording."""
    firsts: dict[int | None, Ref] = {}
    left, right = _Loader(rules), _Loader(rules)
    for each in refs:
        if each.has_logprobs and each.request and firsts.setdefault(each.request, each) is not each:
            yield compare(left.operand(firsts[each.request]), right.operand(each), rules)
