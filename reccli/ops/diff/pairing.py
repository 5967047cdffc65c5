"""Which exchange to compare with which, between two sets of files. Only small keys are kept while files are read."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from reccli.errors import NotARecording, ReccliError
from reccli.files.file_sets import Item
from reccli.model import Exchange, Json
from reccli.ops.diff.compare import Comparison, DiffOperand, Rules, compare, side
from reccli.ops.diff.meaning import meaning
from reccli.recording.reading import Recording
from reccli.wire import json_text


class Ref(NamedTuple):
    """Enough of an exchange to find its partner by, and to load it again."""

    item: Item
    name: str
    number: int
    test: str | None
    kind: str  # the last step of its URL
    turns: int
    questions: int  # hashes: of what the user and the system said,
    conversation: int  # of all the messages,
    parameters: int  # of the parameters,
    request: int | None  # and of all that with the model


class Stage(NamedTuple):
    key: Callable[[Ref], Hashable]  # None keeps an exchange out of this stage
    in_order: bool = False  # whether several with one key pair up in order, rather than being ambiguous


def ref(item: Item, name: str, exchange: Exchange) -> Ref:
    def digest(value: Json) -> int:
        return hash(json_text.readable(value, sort_keys=True))

    found = meaning(exchange)
    prompt = found.get("prompt", [])
    questions = [message for message in prompt if message["role"] in ("user", "system")]
    request = None if exchange.request is None else digest([prompt, found["parameters"], exchange.requested_model])
    kind = (exchange.url or "").partition("?")[0].rpartition("/")[2]
    return Ref(
        item,
        name,
        exchange.number,
        exchange.test_id,
        kind,
        len(prompt),
        digest(questions),
        digest(prompt),
        digest(found.get("parameters")),
        request,
    )


def match(
    left: Sequence[Ref], right: Sequence[Ref], stages: Iterable[Stage]
) -> tuple[list[tuple[Ref, Ref]], list[Ref], list[Ref], set[Ref]]:
    """The pairs, what is left of each side, and which of those had more than one possible partner."""
    pairs, contested = list[tuple[Ref, Ref]](), set[Ref]()
    for stage in stages:
        groups: dict[Hashable, tuple[list[Ref], list[Ref]]] = defaultdict(lambda: ([], []))
        for index, refs in enumerate((left, right)):
            for each in refs:
                if (key := stage.key(each)) is not None:
                    groups[key][index].append(each)
        for xs, ys in groups.values():
            if stage.in_order or len(xs) == len(ys) == 1:
                pairs += zip(xs, ys, strict=False)
            elif xs and ys:
                contested.update(xs, ys)
        taken = [{pair[index] for pair in pairs} for index in (0, 1)]
        left, right = [x for x in left if x not in taken[0]], [y for y in right if y not in taken[1]]
    return pairs, list(left), list(right), contested


_WITHIN_A_FILE = (
    Stage(lambda each: (each.kind, each.request), in_order=True),
    Stage(lambda each: each.conversation if each.turns else None, in_order=True),
    Stage(lambda each: (each.kind, each.turns), in_order=True),
    Stage(lambda each: each.kind, in_order=True),
    Stage(lambda _: True),
)
# A changed request renames a Llama Stack file, and so does a renamed test.
_ACROSS_FILES = (
    Stage(lambda each: each.test and (each.test, each.kind, each.request), in_order=True),
    Stage(lambda each: each.test and (each.test, each.kind, each.conversation)),
    Stage(lambda each: each.test and (each.test, each.kind, each.turns, each.questions)),
    Stage(lambda each: each.test and (each.test, each.kind, each.turns)),
    Stage(lambda each: each.test and (each.test, each.kind)),
    Stage(lambda each: each.request and (each.kind, each.request)),
)


def compare_sets(a: Mapping[str, Item], b: Mapping[str, Item], rules: Rules) -> Iterator[Comparison | ReccliError]:
    left, right = list[Ref](), list[Ref]()
    for name in sorted(a.keys() | b.keys()):
        try:
            x, y = _load(a.get(name)), _load(b.get(name))
        except ReccliError as error:
            yield error
            continue
        if x and y and len(x.located) == len(y.located) == 1:
            yield compare(side(x, 0, rules), side(y, 0, rules), rules)
            continue
        xs = [ref(a[name], name, exchange) for exchange in x.exchanges] if x else []
        ys = [ref(b[name], name, exchange) for exchange in y.exchanges] if y else []
        if x and y:
            pairs, xs, ys, _ = match(xs, ys, _WITHIN_A_FILE)
            for first, second in sorted(pairs, key=lambda pair: pair[0].number):
                yield compare(side(x, first.number, rules), side(y, second.number, rules), rules)
        left += xs
        right += ys
    yield from settle(*match(left, right, _ACROSS_FILES), rules)


def settle(
    pairs: list[tuple[Ref, Ref]], left: list[Ref], right: list[Ref], contested: set[Ref], rules: Rules
) -> Iterator[Comparison | ReccliError]:
    """Load and compare the outcome of `match`."""
    # Each side's last file, so that a cassette is parsed once, not once an exchange.
    latest: list[tuple[Item, Recording] | None] = [None, None]

    def fetch(index: int, wanted: Ref) -> DiffOperand:
        cached = latest[index]
        latest[index] = cached = cached if cached and cached[0] is wanted.item else (wanted.item, wanted.item.load())
        return side(cached[1], wanted.number, rules)

    try:
        for x, y in pairs:
            yield compare(fetch(0, x), fetch(1, y), rules)
        for x in left:
            yield Comparison(fetch(0, x), None, [], ambiguous=x in contested)
        for y in right:
            yield Comparison(None, fetch(1, y), [], ambiguous=y in contested)
    except ReccliError as error:
        yield error


def _load(item: Item | None) -> Recording | None:
    try:
        return item.load() if item else None
    except NotARecording:
        if item and item.named:
            raise
        return None
