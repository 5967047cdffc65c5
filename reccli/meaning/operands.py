"""Builds one side of a comparison: an exchange, without the parts that the user asked to ignore."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

from reccli import dialects
from reccli.containers.protocol import StoredExchange
from reccli.meaning.masks import Masks
from reccli.model import Exchange, Json
from reccli.recording import in_memory
from reccli.recording.exchanges import interpret
from reccli.recording.reading import Recording
from reccli.wire import jsonpath
from reccli.wire.nodes import Node
from reccli.wire.patches import REMOVE, Patch, gather, identical, lookup

DEFAULT_TOLERANCE = 1e-6  # OpenAI rounds logprobs to six places in some events and not in others


class FileVersion(Protocol):
    """A file that may be on disk or in git."""

    @property
    def label(self) -> str: ...

    @property
    def named(self) -> bool:
        """Whether the user named the file, rather than it being found in a folder."""

    def data(self) -> bytes: ...

    def load(self) -> Recording: ...


@dataclass(frozen=True)
class Rules:
    raw: bool = False
    ignore: tuple[str, ...] = ()
    tolerance: float = DEFAULT_TOLERANCE
    logprob_tolerance: float = 0.0
    masks_for: Callable[[str], Masks] = lambda _: Masks()  # given a file's path

    @property
    def logprob_slack(self) -> float:
        return max(self.tolerance, self.logprob_tolerance)

    def ignoring(self, value: Json) -> Patch:
        removals = []
        for expression in self.ignore:
            removals += [(location, REMOVE) for location in jsonpath.locations(expression, value)]
        return gather(removals)

    def ignored_in(self, value: Json) -> list[Json]:
        """Return the parts of a value that the user asked to ignore."""
        found = []
        for expression in self.ignore:
            found += [lookup(value, *location) for location in jsonpath.locations(expression, value)]
        return found


@dataclass(frozen=True)
class DiffOperand:
    exchange: Exchange
    stored: StoredExchange
    recording: Recording
    ignored: Sequence[Json] = ()  # the parts of the stored document that were taken out

    @property
    def exchanges_in_file(self) -> int:
        """The number of exchanges in the operand's file."""
        return len(self.recording.located)

    def masked(self, masks: Masks) -> "DiffOperand":
        """Return the operand with the masked values hidden in its request. It is the same object if it has none."""
        request = self.exchange.request
        url, body = masks.hide(request.url, request.body)
        if url == request.url and identical(body, request.body):
            return self
        read_prompt = partial(dialects.read_prompt, Node(body, self.stored.request_at), url)
        exchange = replace(self.exchange, request=replace(request, url=url, body=body), read_prompt=read_prompt)
        return replace(self, exchange=exchange)


def operand(recording: Recording, number: int, rules: Rules) -> DiffOperand:
    located = recording.located[number]
    patch = rules.ignoring(located.stored.document)
    if not patch:
        return DiffOperand(located.exchange, located.stored, recording)
    stored = in_memory.patch_exchange(located.stored, patch)
    stored = stored._replace(response=stored.response._replace(names={}))  # they would restate an ignored `type`
    again = list(interpret(recording.file, recording.stored._replace(exchanges=[stored])))
    exchange = again[min(number, len(again) - 1)].exchange
    return DiffOperand(replace(exchange, number=number), stored, recording, rules.ignored_in(located.stored.document))


def one_from_each(sources: Sequence[FileVersion], number: int | None, rules: Rules) -> list[DiffOperand]:
    """Return exchange `number` of each file. Beside a longer file, a file with one exchange gives that one."""
    recordings = [source.load() for source in sources]
    is_any_longer = any(len(recording.located) > 1 for recording in recordings)
    operands = []
    for recording in recordings:
        gives_its_only_one = is_any_longer and len(recording.located) == 1
        picked = recording.pick_one(None if gives_its_only_one else number)
        operands.append(operand(recording, picked.exchange.number, rules))
    return operands
