"""`diff --models`: finds the same test and turn under two models."""

import posixpath
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial

from reccli.diff.pairing import by_files, matching
from reccli.diff.pairing.matching import Matching, Ref, Stage
from reccli.errors import ReccliError
from reccli.evidence.liveness import judge_liveness
from reccli.live.send_list import Entry
from reccli.meaning.compare import Comparison
from reccli.meaning.operands import FileVersion, Rules
from reccli.model import Exchange
from reccli.recording import turns
from reccli.recording.reading import Recording
from reccli.recording.turns import History
from reccli.requests.soundness import is_judged

_MASK = "{model}"

_EXACT_STAGES = (
    Stage(lambda each: (each.test, each.conversation, each.parameters, each.delivery)),
    Stage(lambda each: (each.test, each.conversation, each.parameters)),
    Stage(lambda each: (each.test, each.conversation)),
)
# Of the turns that go on from one pair, the most alike pair up first.
_SIMILARITY_KEYS: tuple[Callable[[Ref], Hashable], ...] = (
    lambda each: (each.latest, each.parameters, each.delivery),
    lambda each: each.latest,
    lambda each: (each.parameters, each.delivery),
    lambda _: True,
)
_LOOSE_STAGES = (
    Stage(lambda each: each.test and (each.test, each.turns, each.questions, each.parameters)),
    Stage(lambda each: each.test and (each.test, each.turns, each.questions)),
    Stage(lambda each: each.test and (each.test, each.turns)),
)


@dataclass(frozen=True)
class ModelCall:
    ref: Ref
    requested: str
    answered: str
    history: History
    in_test_id: str | None  # the requested model as its test id spells it
    is_named_by_test: bool  # its file is, rather than by the request


def list_calls(source: FileVersion, was_opened: Callable[[str], bool], recording: Recording) -> list[ModelCall]:
    standing = judge_liveness(recording, was_opened=was_opened(recording.file))
    found = []
    for exchange in recording.exchanges:
        is_unanswered = exchange.kind == "unknown" and is_judged(exchange)
        if exchange.model and (exchange.kind in ("completion", "error", "embeddings") or is_unanswered):
            ref = replace(matching.ref(source, recording.file, exchange), standing=standing)
            requested = exchange.request.model or exchange.model
            in_test_id = recording.container.file_naming.model_in_test_id(exchange.test_id or "", requested)
            history = History.from_exchange(exchange)
            found.append(ModelCall(ref, requested, exchange.model, history, in_test_id, not recording.naming))
    return found


def by_model(found: Sequence[ModelCall]) -> dict[str, list[ModelCall]]:
    """Group calls by their model's name as test ids spell it, and mask that name in the ids."""
    names = _model_names(found)
    groups: dict[str, list[ModelCall]] = {}
    tests_by_place: dict[tuple[str, int], str | None] = {}
    has_results = any(call.ref.origin for call in found)
    for call in sorted(found, key=lambda call: call.ref.origin is not None):
        name, test = _name_model_and_test(call, names)
        if origin := call.ref.origin:  # a result of `rerun` belongs to the test of its recording
            name, test = call.requested, tests_by_place.get((origin.file, origin.exchange))
        elif has_results:
            tests_by_place |= dict.fromkeys(_list_places(call.ref), test)
        groups.setdefault(name, []).append(replace(call, ref=replace(call.ref, test=test)))
    return groups


def _name_model_and_test(call: ModelCall, names: Sequence[str]) -> tuple[str, str | None]:
    owner = call.ref.test or call.ref.name
    name = next((name for name in names if name.endswith(call.requested) and name in owner), call.requested)
    if call.ref.test:
        return name, owner.replace(name, _MASK)
    # A cassette's path names its test. Without the model in it, only an equal conversation can be a partner.
    if name in owner and call.is_named_by_test:
        return name, posixpath.splitext(owner.replace(name, _MASK))[0]
    return name, None


def _model_names(found: Sequence[ModelCall]) -> list[str]:
    """Return every spelling of the models that were asked for, the longest first."""
    names = {call.requested for call in found} | {call.in_test_id for call in found if call.in_test_id}
    return sorted(names, key=lambda name: (-len(name), name))


def pair_models(wanted: tuple[str, str], groups: dict[str, list[ModelCall]]) -> list[tuple[str, str]]:
    """Return the pairs of models to compare. One name may stand for the same model under several providers."""
    left, right = _resolve(wanted[0], groups), []
    for name in [wanted[1]] if wanted[1] in groups else wanted[1].split(","):
        if not name.strip():
            raise ReccliError("the list of models has an empty name", "Write it as 'B,C*'.")
        right += [each for each in _resolve(name.strip(), groups) if each not in right]
    found: list[tuple[str, str]] = []
    for a in left:
        found += [(a, b) for b in right if a != b and (b, a) not in found]
    if not found:
        raise ReccliError(f"both names stand for {left[0]}", "Name two different models.")
    return found


def _resolve(wanted: str, groups: dict[str, list[ModelCall]]) -> list[str]:
    spellings = {name: _list_spellings(name, calls) for name, calls in groups.items()}
    exact = [name for name in groups if wanted in spellings[name]]
    names = exact or [name for name in groups if wanted.lower() in name.lower()]
    for pattern in (wanted, f"*{wanted}"):  # like a plain name, it may leave out the start
        names = names or [name for name in groups if _fits(pattern, [*spellings[name], name.rpartition("/")[2]])]
    if not names:
        known = "".join(f"\n  {name}" for name in sorted(groups)) or " none"
        raise ReccliError(f"no recording is of the model {wanted}", f"The models are:{known}")
    return sorted(names)


def _list_spellings(name: str, calls: Sequence[ModelCall]) -> list[str]:
    return [name, calls[0].requested, calls[0].answered] if calls else [name]


def _fits(pattern: str, spellings: Sequence[str]) -> bool:
    return any(fnmatchcase(spelling.lower(), pattern.lower()) for spelling in spellings)


def find_shared_tests(a: list[ModelCall], b: list[ModelCall], meant: Sequence[Entry]) -> set[str | None]:
    """Return the tests that both models ran, and those for which `rerun` has `meant` to get a result."""
    tests = {call.ref.test for call in a} & {call.ref.test for call in b}
    if places := {(entry.file, entry.exchange) for entry in meant}:
        tests.update(call.ref.test for call in (*a, *b) if not places.isdisjoint(_list_places(call.ref)))
    return tests


def _list_places(ref: Ref) -> list[tuple[str, int]]:
    """Return each name and number by which `rerun` could know an exchange, or the one that it is a result of."""
    if ref.origin:
        return [(ref.origin.file, ref.origin.exchange)]
    return [(ending, ref.number) for ending in by_files.list_path_endings(ref.name)]


def count_others(calls: list[ModelCall], tests: set[str | None]) -> int:
    """Return how many of a model's prompts belong to none of some tests."""
    return len(_without_reruns([call.ref for call in calls if call.ref.test not in tests]))


def compare(
    a: list[ModelCall], b: list[ModelCall], tests: set[str | None], rules: Rules, comparer: by_files.Comparer
) -> Iterator[Comparison | ReccliError]:
    """Pair two models' calls in some tests, and compare each pair."""
    left = _without_reruns([call.ref for call in a if call.ref.test in tests])
    right = _without_reruns([call.ref for call in b if call.ref.test in tests])
    parents = _find_parents(a, left) | _find_parents(b, right)
    matching = Matching(left, right)
    for stage in _EXACT_STAGES:
        matching.advance(stage)
    for stage in _LOOSE_STAGES:
        _pair_later_turns(matching, parents)
        matching.advance(stage)
    matching.finish()
    matching.pairs.sort(key=lambda pair: _by_test_and_turn(pair[0]))
    matching.left.sort(key=_by_test_and_turn)
    matching.right.sort(key=_by_test_and_turn)
    return by_files.compare_matched(matching, rules, comparer)


def compare_reruns(a: list[ModelCall], b: list[ModelCall], rules: Rules) -> Iterator[Comparison]:
    """Compare each model with itself. The two may have one name, so their calls are never pooled."""
    for calls in (a, b):
        yield from by_files.reruns([call.ref for call in calls], rules)


def _without_reruns(refs: Sequence[Ref]) -> list[Ref]:
    """Return the refs with each rerun left out that gave the same answer to the same request."""
    best: dict[object, Ref] = {}
    for each in sorted(refs, key=lambda each: each.standing, reverse=True):
        best.setdefault((each.test, each.request, each.answer), each)
    return list(best.values())


def _find_parents(found: Sequence[ModelCall], wanted: Sequence[Ref]) -> dict[Ref, Ref | None]:
    """Return for each wanted turn the turn of the same test that it goes on from."""
    histories = {call.ref: call.history for call in found}
    by_test: dict[str | None, dict[Ref, History]] = {}
    for ref in wanted:
        by_test.setdefault(ref.test, {})[ref] = histories[ref]
    parents: dict[Ref, Ref | None] = {}
    for of_one_test in by_test.values():
        parents |= turns.find_parents(of_one_test, every_call=True)  # a wrong pair is worse than none
    return parents


def _pair_later_turns(matching: Matching, parents: dict[Ref, Ref | None]) -> None:
    """Pair the turns that go on from an existing pair, however much their conversations differ by then."""
    count = None
    while count != len(matching.pairs):
        count = len(matching.pairs)
        numbers: dict[object, int] = {}
        for number, (x, y) in enumerate(matching.pairs):
            numbers["a", x.test, x.answer] = numbers["b", y.test, y.answer] = number
        following: dict[Ref, int] = {}  # the number of the pair that each unpaired turn goes on from
        for side, unpaired in (("a", matching.left), ("b", matching.right)):
            for each in unpaired:
                if (parent := parents[each]) and (side, each.test, parent.answer) in numbers:
                    following[each] = numbers[side, each.test, parent.answer]
        for likeness in _SIMILARITY_KEYS:
            matching.advance(Stage(partial(_key_by_parent_pair, following, likeness)))


def _key_by_parent_pair(following: dict[Ref, int], likeness: Callable[[Ref], Hashable], each: Ref) -> Hashable:
    if each not in following:
        return None
    return following[each], likeness(each)


def _by_test_and_turn(ref: Ref) -> tuple[str, int]:
    return ref.test or "", ref.turns


def turn(exchange: Exchange) -> int:
    return 1 + sum(message.role == "assistant" for message in exchange.prompt.messages)
