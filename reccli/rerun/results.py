"""Keeps track of a folder of results: which answers it has, which it lacks, and what each of its files should hold."""

import hashlib
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from reccli.containers import new_cassettes
from reccli.errors import ReccliError
from reccli.model import Request
from reccli.model.origin import Origin, Setup
from reccli.recording.reading import Recording
from reccli.rerun import answers, body_edits
from reccli.rerun.answers import Answer
from reccli.rerun.calls import DIGEST_LENGTH, Call, Question, identify

_LONGEST_NAME = 230  # bytes, which leaves room for the suffix of a temporary file
_ANOTHER = "Give --output a new folder."


class Stored(NamedTuple):
    origin: Origin
    answer: Answer


def read_stored(setup: Setup, recording: Recording) -> list[Stored]:
    """Return the results in a file of the output folder. Refuse a file that this setup did not make."""
    items, exchanges = new_cassettes.split(recording.data), recording.exchanges
    if not exchanges or len(items) != len(exchanges):
        raise ReccliError("it is not a result as `rerun` writes them", _ANOTHER, file=recording.file)
    found = []
    for item, exchange in zip(items, exchanges, strict=True):
        if exchange.origin is None:
            raise ReccliError("it is not a result of `rerun`", _ANOTHER, file=recording.file)
        if exchange.origin.setup != setup:
            raise ReccliError(f"it holds results of {describe(exchange.origin.setup)}", _ANOTHER, file=recording.file)
        origin = _with_current_digest(exchange.origin, exchange.request)
        found.append(Stored(origin, answers.make_answer(item, origin.seconds, exchange)))
    return found


def _with_current_digest(origin: Origin, request: Request) -> Origin:
    """Return a result's origin as it is written today. The first results have a shorter digest, of the spelling."""
    if len(origin.digest) == DIGEST_LENGTH:
        return origin
    return origin._replace(digest=identify(request.url or "", request.headers, request.body))


def describe(setup: Setup) -> str:
    options = []
    if setup.logprobs is not None:
        options.append(f"--logprobs {setup.logprobs}")
    if setup.follow:
        options.append("--follow")
    options += map(body_edits.describe, setup.edits)
    described = f"{setup.model or 'the recorded models'} at {setup.server}"
    return f"{described}, with {' and '.join(options)}" if options else described


def name_result(source: str) -> str:
    """Return the name of the cassette for a recording's results. Both are paths from their own folders."""
    folder, name = posixpath.split(source)
    stem = name.removesuffix(new_cassettes.SUFFIX).encode("utf-8", "surrogateescape")
    if len(stem) > _LONGEST_NAME:
        stem = stem[: _LONGEST_NAME - 20] + b"-" + hashlib.sha256(stem).hexdigest()[:12].encode()
    return posixpath.join(folder, stem.decode("utf-8", "replace") + new_cassettes.SUFFIX)


class Results:
    def __init__(self, setup: Setup, calls: Mapping[str, Sequence[Call]], stored: Mapping[str, list[Stored]]) -> None:
        """Index the recorded calls and the stored results. Each is given by its file's path within its own folder."""
        self._setup = setup
        self._items: dict[str, dict[Origin, bytes]] = {}  # by the name of the result
        for name, found in stored.items():
            self._items[name] = {each.origin: each.answer.item for each in found}
        self.answers = {each.origin.digest: each.answer for found in stored.values() for each in found}
        self.questions: dict[str, Question] = {}  # by digest
        self._sources: dict[str, tuple[str, Sequence[Call]]] = {}  # by the name of the result
        self._files_by_digest: dict[str, set[str]] = {}
        for source, its_calls in calls.items():
            self._add_source(source, its_calls)

    def _add_source(self, source: str, calls: Sequence[Call]) -> None:
        name = name_result(source)
        for call in calls:
            if call.question is None:
                continue
            other, _ = self._sources.setdefault(name, (source, calls))
            if other != source:
                raise ReccliError(f"the results of {other} and {source} would share a name", "Rerun them apart.")
            self.questions.setdefault(call.question.digest, call.question)
            self._files_by_digest.setdefault(call.question.digest, set()).add(name)

    @property
    def files(self) -> list[str]:
        return list(self._sources)

    def take_sample(self, limit: int | None) -> list[Question]:
        """Return some questions, chosen by their content, so that a larger sample holds a smaller one."""
        if limit is None:
            return list(self.questions.values())
        return sorted(self.questions.values(), key=lambda question: question.lot)[:limit]

    def find_files(self, digests: Iterable[str]) -> set[str]:
        return set().union(*(self._files_by_digest.get(digest, ()) for digest in digests))

    def dump(self, name: str) -> bytes:
        """Return a cassette with the answers that its calls have so far.

        Answers to requests that the recording no longer has were paid for, so they stay, at the end.
        """
        source, calls = self._sources[name]
        known = self._items.setdefault(name, {})
        items, used = [], set()
        for call in calls:
            if call.question and (answer := self.answers.get(call.question.digest)):
                file, number = (call.origin.file, call.origin.exchange) if call.origin else (source, call.number)
                origin = Origin(file, number, call.question.digest, answer.seconds, self._setup)
                if origin not in known:
                    known[origin] = new_cassettes.with_origin(answer.item, origin)
                items.append(known[origin])
                used.add(origin.digest)
        items += [item for origin, item in known.items() if origin.digest not in used]
        return new_cassettes.join(items)
