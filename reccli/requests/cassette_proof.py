"""Decides whether a cassette of another name is proven to be a test's own, and which cassettes a doubt freezes.

Equal requests are no proof by themselves: two rows of `parametrize` may send the same, to get different replies.
"""

from collections.abc import Callable, Collection
from typing import NamedTuple

from reccli.caching import cached_on_owner
from reccli.evidence.runs import Runs
from reccli.meaning.compare import compare
from reccli.meaning.operands import Rules, operand
from reccli.model import Request
from reccli.model.sent import SentRequest
from reccli.recording.reading import Recording
from reccli.requests import other_cassettes
from reccli.requests.explanation import Advice, Explanation, Remedy
from reccli.requests.identity import Part, RequestIdentity
from reccli.requests.other_cassettes import Contents, Groups

CAUSE = "no cassette is proven to be its own"
_MOST_NAMES = 3


class _Doubt(NamedTuple):
    reason: str
    wanted: Collection[str]  # the cassettes that may be the test's own, and so must stay as they are


class CassetteProof:
    """Cassettes go by their names in traces, and `load` reads one."""

    def __init__(self, groups: Groups, contents: Contents, runs: Runs, load: Callable[[str], Recording]) -> None:
        self._groups = groups
        self._contents = contents
        self._runs = runs
        self._read = load
        self._rows: dict[str, list[str]] = {}
        for name in sorted(contents):
            if "[" in name:
                self._rows.setdefault(name.partition("[")[0], []).append(name)
        self._holders: dict[str, str] = {}
        self._doubts: dict[str, _Doubt] = {}
        for file, names in other_cassettes.find_holders(groups, contents, runs).items():
            self._choose(file, sorted(names))
        self._doubt_new_prompts()
        self._freeze_wanted()

    def explain(self, explained: Explanation) -> Explanation:
        file = explained.sent.file or ""
        if doubt := self._doubts.get(file):
            advice = Advice(Remedy.RECORD, doubt.reason, may_be_misnamed=True)
            return Explanation(explained.sent, explained.live, CAUSE, has_passed=explained.has_passed, advice=advice)
        if holder := self._holders.get(file):
            return other_cassettes.explain_by_holder(explained, self._load(holder))
        return explained

    def _choose(self, file: str, names: list[str]) -> None:
        if not all(self._say_the_same(names[0], name) for name in names[1:]):
            self._doubts[file] = _Doubt(f"its requests have different replies in {_spell(names)}", names)
        elif twins := self._find_twins(file):
            reason = f"its present cassette may belong to the test of {_spell(twins)}, which sends those requests"
            self._doubts[file] = _Doubt(reason, names)
        else:
            self._holders[file] = min(names, key=self._is_in_use)

    def _find_twins(self, file: str) -> list[str]:
        """Return the rows that send what a cassette holds, and are content with other replies."""
        twins = [name for name in self._list_rows(file) if self._contents[name] == self._contents.get(file)]
        return [name for name in twins if self._is_in_use(name) and not self._say_the_same(name, file)]

    def _doubt_new_prompts(self) -> None:
        """Doubt each test whose new prompt is the old one of a sibling row, or of a test that has a new one too."""
        asked = {}
        for file, group in self._groups.items():
            if new := {_digest_prompt(each.sent) for each in group if each.live.messages} - self._list_prompts(file):
                asked[file] = new
        by_prompt: dict[bytes, set[str]] = {}
        for name in set(asked).union(*map(self._list_rows, asked)):
            for prompt in self._list_prompts(name):
                by_prompt.setdefault(prompt, set()).add(name)
        for file, prompts in asked.items():
            if file in self._holders or file in self._doubts:
                continue
            names = {name for prompt in prompts for name in by_prompt.get(prompt, ())}
            abandoned = names & asked.keys()
            names = abandoned | names.intersection(self._list_rows(file))
            if abandoned or (names and any(each.advice.changes_the_prompt for each in self._groups[file])):
                self._doubts[file] = _Doubt(f"its prompt was answered in {_spell(names)}", abandoned)

    def _freeze_wanted(self) -> None:
        """Pass each doubt on to the cassettes that it concerns, which could otherwise be overwritten."""
        waiting = list(self._doubts)
        while waiting:
            file = waiting.pop()
            for name in self._doubts[file].wanted:
                if name in self._groups and name not in self._doubts:
                    wanted = [self._holders[name]] if name in self._holders else []
                    self._doubts[name] = _Doubt(f"the test of {_spell([file])} may need its present cassette", wanted)
                    waiting.append(name)

    @cached_on_owner
    def _load(self, name: str) -> Recording:
        return self._read(name)

    def _list_rows(self, file: str) -> list[str]:
        return self._rows.get(file.partition("[")[0], [])

    def _list_prompts(self, name: str) -> set[bytes]:
        if name not in self._contents:
            return set()
        return {_digest_prompt(each.request) for each in self._load(name).exchanges}

    def _is_in_use(self, name: str) -> bool:
        return other_cassettes.is_in_use(name, self._groups, self._runs)

    def _say_the_same(self, name: str, other: str) -> bool:
        a, b, rules = self._load(name), self._load(other), Rules()
        if len(a.exchanges) != len(b.exchanges):
            return False
        numbers = range(len(a.exchanges))
        return all(compare(operand(a, number, rules), operand(b, number, rules), rules).same for number in numbers)


def _digest_prompt(request: Request | SentRequest) -> bytes:
    return RequestIdentity(request.method, request.url, request.body).digest(without=~(Part.WORDS | Part.DETAILS))


def _spell(names: Collection[str]) -> str:
    short = [name.rpartition("/")[2] for name in sorted(names)]
    more = f" and {len(short) - _MOST_NAMES} more" if len(short) > _MOST_NAMES else ""
    return ", ".join(short[:_MOST_NAMES]) + more
