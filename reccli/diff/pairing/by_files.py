"""Decides which exchange to compare with which, between two sets of files."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

from reccli.caching import cached_on_owner
from reccli.diff.pairing import call_order
from reccli.diff.pairing.matching import Matching, Ref, Stage, match, ref
from reccli.errors import NotARecording, ReccliError, Unread
from reccli.evidence.liveness import judge_liveness
from reccli.live import send_list
from reccli.meaning.compare import Comparison, compare, pair_up
from reccli.meaning.operands import DiffOperand, FileVersion, Rules, operand
from reccli.model import Exchange
from reccli.recording.reading import Recording
from reccli.wire.patches import identical

Comparer = Callable[[DiffOperand, DiffOperand, Rules], Comparison]

_WITHIN_A_FILE = (
    Stage(lambda each: (each.kind, each.request), in_order=True),
    Stage(lambda each: each.conversation if each.turns else None, in_order=True),
    Stage(lambda each: (each.kind, each.turns), in_order=True),
    Stage(lambda each: each.kind, in_order=True),
    Stage(lambda _: True),
)
# Where files are named after their requests, a changed request renames one, and so does a renamed test.
_ACROSS_FILES = (
    Stage(lambda each: each.stored_reply and (each.test, each.conversation, each.stored_reply)),
    Stage(lambda each: each.test and (each.test, each.kind, each.request), in_order=True),
    Stage(lambda each: each.test and (each.test, each.kind, each.answer)),
    Stage(lambda each: each.test and each.stored_reply and (each.test, each.stored_reply)),
    Stage(lambda each: each.test and (each.test, each.kind, each.conversation)),
    Stage(lambda each: each.test and (each.test, each.kind, each.turns, each.questions)),
    Stage(lambda each: each.test and (each.test, each.kind, each.turns)),
    Stage(lambda each: each.test and (each.test, each.kind)),
    Stage(lambda each: each.request and (each.kind, each.request)),
)
# A result of `rerun` says which exchange it answers. That may have moved or changed since, or lie in another folder.
_BY_ORIGIN = (
    Stage(lambda each: (_place(each), each.conversation), in_order=True),
    Stage(lambda each: (_place(each)[0], each.conversation), in_order=True),
    Stage(lambda each: (_place_by_name(each), each.conversation)),
    Stage(lambda each: _place(each) if each.turns else None),  # `rerun --set` may have changed the conversation
    Stage(lambda each: (_place(each), each.kind)),
)


def _place(each: Ref) -> tuple[str, int]:
    """Return the file and the number of an exchange, or of the one that it is a result of."""
    if each.origin:
        return each.origin.file, each.origin.exchange
    return each.name or PurePath(each.source.label).name, each.number


def _place_by_name(each: Ref) -> tuple[str, int]:
    file, number = _place(each)
    return PurePath(file).name, number


def list_path_endings(file: str) -> list[str]:
    """Return each name that `rerun` could have given a file, by the folder that it was run on. The longest is first."""
    steps = PurePath(os.path.abspath(file)).parts[1:]
    endings = ["/".join(steps[start:]) for start in range(len(steps))]
    if ":" in file:  # REV:path
        endings.append(file.partition(":")[2])
    return sorted(endings, key=len, reverse=True)


def _name_as_results_do(refs: list[Ref], results: Sequence[Ref]) -> list[Ref]:
    """Give recordings the names that results know them by, in case `rerun` was run on a folder above or below."""
    unknown = {each.origin.file for each in results if each.origin} - {_place(each)[0] for each in refs}
    if not unknown:
        return refs
    renamed = []
    for each in refs:
        name = next((name for name in list_path_endings(each.source.label) if name in unknown), each.name)
        renamed.append(replace(each, name=name))
    return renamed


def compare_sets(
    a: Mapping[str, FileVersion], b: Mapping[str, FileVersion], rules: Rules, compare: Comparer = compare
) -> Iterator[Comparison | ReccliError]:
    left: list[Ref] = []
    right: list[Ref] = []
    for name in sorted(a.keys() | b.keys()):
        try:
            x, y = _load_both(a.get(name), b.get(name))
        except ReccliError as error:
            yield error
            continue
        if x and y and _pair_by_position(x, y):
            for number in range(len(x.located)):
                yield compare(operand(x, number, rules), operand(y, number, rules), rules)
            continue
        old, new = _refs(a, name, x), _refs(b, name, y)
        matching = match(old, new, () if _has_results(old, new) else _WITHIN_A_FILE)
        if x and y:
            pairs = sorted(matching.pairs, key=lambda pair: pair[0].number)
            reordered = call_order.find_change(old, new, pairs) if _order_counts(x, y, rules, compare) else {}
            for first, second in pairs:
                found = compare(operand(x, first.number, rules), operand(y, second.number, rules), rules)
                if first in reordered:
                    found = replace(found, changes=[reordered[first], *found.changes], set_aside=())
                yield found
        left += matching.left
        right += matching.right
    stages = _BY_ORIGIN + _ACROSS_FILES if _has_results(left, right) else _ACROSS_FILES
    left, right = _name_as_results_do(left, right), _name_as_results_do(right, left)
    yield from compare_matched(match(left, right, stages), rules, compare)


def _pair_by_position(x: Recording, y: Recording) -> bool:
    """Tell whether two files hold one exchange each, or the same requests in the same order."""
    if len(x.located) != len(y.located):
        return False
    return len(x.located) == 1 or all(map(_ask_the_same, x.exchanges, y.exchanges))


def _ask_the_same(a: Exchange, b: Exchange) -> bool:
    if a.origin or b.origin:  # a result names its partner itself
        return False
    first, second = a.request, b.request
    return (first.method, first.url) == (second.method, second.url) and identical(first.body, second.body)


def _order_counts(x: Recording, y: Recording, rules: Rules, compare: Comparer) -> bool:
    """A summary asks only what the model answered, so to it the order means nothing."""
    is_kept = x.container.keeps_order and y.container.keeps_order
    return is_kept and compare is not pair_up and not rules.ignored_in(dict.fromkeys(call_order.LOCATION, ""))


def _has_results(left: Sequence[Ref], right: Sequence[Ref]) -> bool:
    return any(each.origin for each in (*left, *right))


def _refs(sources: Mapping[str, FileVersion], name: str, recording: Recording | None) -> list[Ref]:
    return [] if recording is None else _list_refs(recording, sources[name], name)


@cached_on_owner  # a summary pairs A's recordings once for each other side
def _list_refs(recording: Recording, source: FileVersion, name: str) -> list[Ref]:
    refs = [ref(source, name, exchange) for exchange in recording.exchanges]
    if not recording.naming:
        return refs
    reply = hash(ascii(recording.documents[0].get("response")))
    return [replace(each, standing=judge_liveness(recording), stored_reply=reply) for each in refs]


def _load_both(a: FileVersion | None, b: FileVersion | None) -> tuple[Recording | None, Recording | None]:
    try:
        return _load(a), _load(b)
    except Unread as unread:
        unread.is_unchanged = bool(a and b and not a.named and a.data() == b.data())
        raise


def _load(source: FileVersion | None) -> Recording | None:
    if source is None:
        return None
    try:
        return source.load()
    except NotARecording as error:
        if source.named or isinstance(error, Unread):
            raise
        return None


class _Loader:
    """Loads operands and keeps the last file, so that a cassette is parsed once rather than once per exchange."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._last: tuple[FileVersion, Recording] | None = None

    def operand(self, wanted: Ref) -> DiffOperand:
        if self._last is None or self._last[0] is not wanted.source:
            self._last = wanted.source, wanted.source.load()
        return operand(self._last[1], wanted.number, self._rules)


def compare_matched(
    matching: Matching, rules: Rules, compare: Comparer = compare
) -> Iterator[Comparison | ReccliError]:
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


def refs_of(sources: Mapping[str, FileVersion]) -> list[Ref]:
    """Return a ref for each exchange in some files.

    A file that cannot be read is left out, as the comparison has reported it.
    """
    found = []
    for name, source in sources.items():
        with suppress(ReccliError):
            found += _refs(sources, name, source.load())
    return found


def holds_results(sources: Mapping[str, FileVersion]) -> bool:
    """Tell whether a folder is the output of `rerun`, going by its list or else its first recording."""
    if send_list.NAME in sources:
        return True
    for source in sources.values():
        with suppress(ReccliError):
            return any(exchange.origin for exchange in source.load().exchanges)
    return False


def reruns(refs: Iterable[Ref], rules: Rules) -> Iterator[Comparison]:
    """Compare each repeat of a request that has logprobs with its first recording. Another server's is no repeat."""
    firsts: dict[tuple[str, bytes], Ref] = {}
    left, right = _Loader(rules), _Loader(rules)
    for each in refs:
        # Results with one request are copies of one answer, and would show no noise at all.
        if not each.has_logprobs or not each.request or each.origin:
            continue
        first = firsts.setdefault((each.server, each.request), each)
        if first is not each:
            yield compare(left.operand(first), right.operand(each), rules)
