"""Find the same test and turn under two models."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reccli.errors import ReccliError
from reccli.files.file_sets import Item
from reccli.model import Exchange
from reccli.ops.diff import pairing
from reccli.ops.diff.compare import Comparison, Rules
from reccli.ops.diff.meaning import outcome
from reccli.ops.diff.pairing import Ref, Stage
from reccli.recording.reading import Recording

_MASK = "{model}"

_STAGES = (
    Stage(lambda each: (each.test, each.conversation, each.parameters)),
    Stage(lambda each: (each.test, each.conversation)),
    Stage(lambda each: each.test and (each.test, each.turns, each.questions, each.parameters)),
    Stage(lambda each: each.test and (each.test, each.turns, each.questions)),
    Stage(lambda each: each.test and (each.test, each.turns)),
)


class Call(NamedTuple):
    ref: Ref
    requested: str
    answered: str


class Agreement(NamedTuple):
    text: bool
    tool_calls: bool
    outcome: bool


def calls(recording: Recording) -> list[Call]:
    item = Item(recording.file)
    return [
        Call(pairing.ref(item, recording.file, exchange), exchange.requested_model or exchange.model, exchange.model)
        for exchange in recording.exchanges
        if exchange.model and exchange.kind in ("completion", "error")
    ]


def by_model(found: Sequence[Call]) -> dict[str, list[Call]]:
    """Group calls under their model's name as test ids spell it, with its provider, and mask it in those ids."""
    # Names contain the separators of test ids, so they can only be learnt from the model that was asked for.
    spelled = (re.search(rf"\b(?:txt|vis)=([^=]*?{re.escape(call.requested)})", call.ref.test or "") for call in found)
    names = sorted({match[1] for match in spelled if match} | {call.requested for call in found}, key=len, reverse=True)
    groups: dict[str, list[Call]] = {}
    for call in found:
        owner = call.ref.test or call.ref.name
        name = next((name for name in names if name.endswith(call.requested) and name in owner), call.requested)
        # A cassette's path names its test. Without the model in it, only an equal conversation can be a partner.
        test = (
            owner.replace(name, _MASK)
            if call.ref.test or (name in owner and owner.endswith((".yaml", ".yml")))
            else None
        )
        groups.setdefault(name, []).append(call._replace(ref=call.ref._replace(test=test)))
    return groups


def resolve(wanted: str, groups: dict[str, list[Call]]) -> list[str]:
    """The models that a name stands for: one model under several providers gives several."""
    exact = [name for name, found in groups.items() if wanted in (name, found[0].requested, found[0].answered)]
    names = exact or [name for name in groups if wanted.lower() in name.lower()]
    if not names:
        known = "".join(f"\n  {name}" for name in sorted(groups)) or " none"
        raise ReccliError(f"no recording is of the model {wanted}", f"The models are:{known}")
    return sorted(names)


def compare(a: list[Call], b: list[Call], rules: Rules) -> Iterator[Comparison | ReccliError]:
    """Only tests that both models ran take part."""
    shared = {call.ref.test for call in a} & {call.ref.test for call in b}
    left, right = ([call.ref for call in side if call.ref.test in shared] for side in (a, b))
    pairs, left, right, contested = pairing.match(left, right, _STAGES)
    pairs.sort(key=lambda pair: (pair[0].test or "", pair[0].turns))
    left, right = (sorted(refs, key=lambda each: (each.test or "", each.turns)) for refs in (left, right))
    return pairing.settle(pairs, left, right, contested, rules)


def agreement(comparison: Comparison) -> Agreement:
    a, b = (_aspects(side.exchange) for side in comparison.sides)
    return Agreement(*(first == second for first, second in zip(a, b, strict=True)))


def _aspects(exchange: Exchange) -> tuple[object, object, object]:
    """What each field of an `Agreement` is about."""
    choices = exchange.choices
    return (
        [(choice.text, choice.refusal) for choice in choices],
        [(call.name, call.arguments) for choice in choices for call in choice.tool_calls],
        ([outcome(choice) for choice in choices], bool(exchange.error)),
    )
