"""Compare two exchanges, by meaning or as raw documents."""

import math
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from reccli.model import Choice, Exchange, Json, Location
from reccli.ops import jsonpath
from reccli.ops.diff import tokens, values
from reccli.ops.diff.meaning import meaning, outcome
from reccli.ops.diff.tokens import TokenComparison
from reccli.ops.diff.values import Difference
from reccli.recording.exchanges import LocatedExchange, interpret
from reccli.recording.reading import Recording
from reccli.wire import json_text
from reccli.wire.patches import REMOVE, Patch, apply, gather, identical
from reccli.wire.splices import changed_ranges

DEFAULT_TOLERANCE = 1e-6  # OpenAI rounds logprobs to six places in some events and not in others


class Rules(NamedTuple):
    raw: bool = False
    ignore: tuple[str, ...] = ()
    tolerance: float = DEFAULT_TOLERANCE


class DiffOperand(NamedTuple):
    exchange: Exchange
    document: Json
    of: int  # how many exchanges its file has


class Comparison(NamedTuple):
    a: DiffOperand | None
    b: DiffOperand | None
    changes: list[Difference]
    tokens: TokenComparison | None = None
    noise: bool = False  # the same in meaning, but not as stored
    ambiguous: bool = False  # left unpaired, because several partners would fit

    @property
    def sides(self) -> list[DiffOperand]:
        """Both, or the one that has no partner."""
        return [side for side in (self.a, self.b) if side]

    @property
    def same(self) -> bool:
        return bool(self.a and self.b and not self.changes)

    @property
    def status(self) -> str:
        if not (self.a and self.b):
            return "ambiguous" if self.ambiguous else "removed" if self.a else "added"
        return "changed" if self.changes else "noise" if self.noise else "identical"


def side(recording: Recording, number: int, rules: Rules) -> DiffOperand:
    """An exchange, read again without the parts that are ignored."""
    reading = recording.located[number]
    document, exchange = reading.capture.document, reading.exchange
    if patch := _ignoring(document, rules):
        document, exchange = apply(document, patch), _reread(recording, reading, patch)
    return DiffOperand(exchange, document, len(recording.located))


def _ignoring(value: Json, rules: Rules) -> Patch:
    return gather((location, REMOVE) for path in rules.ignore for location in jsonpath.locations(path, value))


def _reread(recording: Recording, reading: LocatedExchange, patch: Patch) -> Exchange:
    capture = reading.capture
    events = capture.response.events
    patches = [_within(patch, capture.locate(i)) for i in range(len(events))]
    kept = [apply(event, change) for event, change in zip(events, patches, strict=True) if change is not REMOVE]
    body = kept if isinstance(capture.response.value, list) else next(iter(kept), None)
    stops = [len(kept)] if capture.response.stops else []
    capture = capture._replace(
        request=apply(capture.request, _within(patch, capture.request_at)),
        response=capture.response._replace(value=body, stops=stops),
    )
    again = list(interpret(recording.file, recording.stored_file._replace(exchanges=[capture])))
    return again[min(reading.exchange.number, len(again) - 1)].exchange._replace(number=reading.exchange.number)


def _within(patch: Patch, location: Location) -> Patch:
    for key in location:
        patch = patch.get(key, {}) if isinstance(patch, dict) else patch
    return patch


def compare(a: DiffOperand, b: DiffOperand, rules: Rules) -> Comparison:
    first, second = (choices[0].tokens if (choices := each.exchange.choices) else () for each in (a, b))
    parting = tokens.compare(first, second)
    if identical(a.document, b.document) and a.exchange.choices == b.exchange.choices:
        return Comparison(a, b, [], parting)
    if rules.raw:
        found = list(values.changes((), a.document, b.document, rules.tolerance))
    else:
        found = list(_changes(a.exchange, b.exchange, rules))
    return Comparison(a, b, found, parting, noise=not found)


def _changes(a: Exchange, b: Exchange, rules: Rules) -> Iterator[Difference]:
    x, y = (apply(tree, _ignoring(tree, rules)) or {} for tree in map(_with_logprobs, (a, b)))
    for key in (key for key in x if key in y):
        if key == "prompt":
            yield from _aligned((key,), x[key], y[key], rules)
        elif key == "choices":
            yield from _choices(a, b, x[key], y[key], rules)
        elif key == "embeddings":
            yield from _embeddings(x[key], y[key], rules)
        elif key == "models":
            yield from (Difference((key,), name, None, "a") for name in sorted({*x[key]} - {*y[key]}))
            yield from (Difference((key,), None, name, "b") for name in sorted({*y[key]} - {*x[key]}))
        elif key in ("usage", "error") and x[key] and y[key]:
            for part in (part for part in x[key] if None not in (x[key][part], y[key].get(part))):
                yield from values.changes((key, part), x[key][part], y[key][part], rules.tolerance)
        elif key != "usage":
            yield from values.changes((key,), x[key], y[key], rules.tolerance)
    if "model" in x and a.model == b.model and a.requested_model and b.requested_model:
        yield from values.changes(("requested_model",), a.requested_model, b.requested_model, 0)


def _with_logprobs(exchange: Exchange) -> Json:
    """The meaning, with a stand-in for each choice's logprobs, so that `--ignore` can name them."""
    tree = meaning(exchange)
    return tree | {"choices": [choice | {"logprobs": True} for choice in tree["choices"]]}


def _aligned(location: Location, a: list[Json], b: list[Json], rules: Rules) -> Iterator[Difference]:
    """Lists in which one added item should not make all the later ones differ."""
    if identical(a, b):
        return
    spelled = ([json_text.readable(item, sort_keys=True) for item in items] for items in (a, b))
    for start, end, other_start, other_end in changed_ranges(*spelled):
        for i, j in zip_longest(range(start, end), range(other_start, other_end)):
            if i is None:
                yield Difference((*location, j), None, b[j], "b")
            elif j is None:
                yield Difference((*location, i), a[i], None, "a")
            elif a[i].get("name") != b[j].get("name"):
                yield Difference((*location, i), a[i], b[j])
            else:
                yield from values.changes((*location, i), a[i], b[j], rules.tolerance)


def _choices(a: Exchange, b: Exchange, xs: list[Json], ys: list[Json], rules: Rules) -> Iterator[Difference]:
    for i, (x, y) in enumerate(zip_longest(xs, ys)):
        if x is None or y is None:
            present = {key: value for key, value in (x or y).items() if key != "logprobs"}
            yield Difference(("choices", i), x and present, y and present, "b" if x is None else "a")
            continue
        first, second = a.choices[i], b.choices[i]
        for key in (key for key in x if key in y):
            location = ("choices", i, key)
            if key == "tool_calls":
                yield from _aligned(location, x[key], y[key], rules)
            elif key == "logprobs":
                yield from _logprobs(location, first, second, rules)
            elif a.dialect == b.dialect or _counts_across_dialects(key, first, second):
                yield from values.changes(location, x[key], y[key], rules.tolerance)


def _counts_across_dialects(key: str, a: Choice, b: Choice) -> bool:
    """Each dialect has its own words for what is not text and for how a reply ends, and some have none."""
    if key == "finish_reason":
        return len({outcome(a), outcome(b)} - {None}) > 1
    return key != "notes"


def _logprobs(location: Location, a: Choice, b: Choice, rules: Rules) -> Iterator[Difference]:
    found = tokens.compare(a.tokens, b.tokens)
    if found and found.largest_gap and found.largest_gap > rules.tolerance and (at := found.largest_gap_at) is not None:
        measures = {"mean_gap": found.mean_gap, "largest_gap": found.largest_gap}
        yield Difference((*location, at), a.tokens[at].logprob, b.tokens[at].logprob, measures=measures)


def _embeddings(a: list[list[float]], b: list[list[float]], rules: Rules) -> Iterator[Difference]:
    for i, (x, y) in enumerate(zip_longest(a, b)):
        if x is None or y is None or len(x) != len(y):
            sizes = (None if vector is None else f"{len(vector):,} dimensions" for vector in (x, y))
            yield Difference(
                ("embeddings", i), next(sizes), next(sizes), "b" if x is None else "a" if y is None else None
            )
        elif x != y:
            gaps = [
                0 if identical(p, q) else math.inf if math.isnan(p - q) else abs(p - q)
                for p, q in zip(x, y, strict=True)
            ]
            at, lengths = gaps.index(max(gaps)), math.hypot(*x) * math.hypot(*y)
            if gaps[at] > rules.tolerance:
                cosine = sum(p * q for p, q in zip(x, y, strict=True)) / lengths if lengths else None
                measures = {"cosine_similarity": cosine, "largest_gap": gaps[at]}
                yield Difference(("embeddings", i, at), x[at], y[at], measures=measures)
