"""Compares two replies: choices with their logprobs, embeddings, and lists of models."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from reccli.meaning import differences, tokens
from reccli.meaning.differences import Difference
from reccli.meaning.exchange_meaning import outcome
from reccli.meaning.operands import DEFAULT_TOLERANCE, Rules
from reccli.model import Choice, Exchange, Json, Location, Token
from reccli.plurals import counted
from reccli.wire.patches import identical

_LISTS = ("tool_calls", "provider_tools", "citations", "notes")


def compare_choices(a: Exchange, b: Exchange, xs: list[Json], ys: list[Json], rules: Rules) -> Iterator[Difference]:
    """Yield the differences between two exchanges' choices. `xs` and `ys` are those choices as plain values."""
    for position, (x, y) in enumerate(zip_longest(xs, ys)):
        location = ("choices", position)
        if x is None:
            yield differences.added(location, y)
        elif y is None:
            yield differences.removed(location, x)
        else:
            first, second = a.choices[position], b.choices[position]
            if a.streamed != b.streamed:
                first, second = _without_silent_end(first), _without_silent_end(second)
            if a.dialect != b.dialect:
                x, y = _in_shared_words(x, first, second), _in_shared_words(y, second, first)
            yield from _compare_choice(location, first, second, x, y, rules)


def _without_silent_end(choice: Choice) -> Choice:
    """Return a choice without a last token that has no text.

    llama.cpp lists its end-of-turn token only when it does not stream.
    """
    if choice.tokens and not choice.tokens[-1].text:
        return replace(choice, tokens=choice.tokens[:-1])
    return choice


def _in_shared_words(tree: Json, own: Choice, other: Choice) -> Json:
    """Return a choice's values in a form that another dialect's can be compared with.

    Each dialect has its own words for finish reasons and for output that is not text, and some have none.
    """
    shared = dict(tree)
    if outcome(own) == outcome(other) or None in (outcome(own), outcome(other)):
        shared.pop("finish_reason", None)
    if not own.tokens:
        shared.pop("logprobs", None)
    if "notes" in shared:
        shared["notes"] = [own.media] if own.media else []
    if "citations" in shared:
        shared["citations"] = [citation.url or citation.title for citation in own.citations]
    return shared


def _compare_choice(location: Location, a: Choice, b: Choice, x: Json, y: Json, rules: Rules) -> Iterator[Difference]:
    tolerance = rules.tolerance
    has_same_words = (a.text, a.reasoning, a.refusal) == (b.text, b.reasoning, b.refusal)
    has_same_words &= identical(x.get("tool_calls"), y.get("tool_calls"))
    for key in x:
        if key not in y or (key == "commentary" and a.text != b.text):
            continue
        if key in _LISTS:
            yield from differences.compare_aligned((*location, key), x[key], y[key], tolerance)
        elif key == "logprobs":
            yield from compare_tokens((*location, key), a.tokens, b.tokens, rules, same_text=has_same_words)
        else:
            yield from differences.compare_values((*location, key), x[key], y[key], tolerance)


def compare_tokens(
    location: Location, a: Sequence[Token], b: Sequence[Token], rules: Rules, *, same_text: bool = True
) -> Iterator[Difference]:
    """Yield the differences between two lists of tokens, as far as their texts agree.

    Each kind of difference is reported once, at its first or its worst position.
    """
    found, tolerance = tokens.compare(a, b), rules.logprob_slack
    if found is None:
        if a or b:
            yield Difference(location, counted(len(a), "token"), counted(len(b), "token"))
        return
    if found.largest_gap and found.largest_gap > tolerance and (at := found.largest_gap_at) is not None:
        measures = {"mean_gap": found.mean_gap, "largest_gap": found.largest_gap}
        yield Difference((*location, at), a[at].logprob, b[at].logprob, measures=measures)

    unmeasured, other_rivals = [], []
    for at in range(found.shared):
        if not (a[at].is_measured and b[at].is_measured) and not identical(a[at].logprob, b[at].logprob):
            unmeasured.append(at)
        if not _same_alternatives(a[at], b[at], tolerance):
            other_rivals.append(at)
    if unmeasured:
        at = unmeasured[0]
        yield Difference((*location, at), a[at].logprob, b[at].logprob, measures={"positions": len(unmeasured)})
    if other_rivals:
        at = other_rivals[0]
        tops = dict(a[at].top), dict(b[at].top)
        yield Difference((*location, at, "top"), *tops, measures={"positions": len(other_rivals)})
    if same_text and found.shared < max(len(a), len(b)):
        at = found.shared
        yield Difference((*location, at, "token"), _text_at(a, at), _text_at(b, at))


def _text_at(found: Sequence[Token], position: int) -> str | None:
    if position < len(found):
        return found[position].text
    return None


def _same_alternatives(a: Token, b: Token, tolerance: float) -> bool:
    if a.top == b.top:
        return True
    if len(a.top) != len(b.top):
        return False
    first, second = sorted(a.top), sorted(b.top)
    if tolerance > DEFAULT_TOLERANCE:  # with slack, a near tie may swap which tokens make the list
        first, second = (
            _without_ties_for_last(first, second, tolerance),
            _without_ties_for_last(second, first, tolerance),
        )
    if [text for text, _ in first] != [text for text, _ in second]:
        return False
    pairs = zip(first, second, strict=True)
    return all(identical(x, y) or differences.is_close(x, y, tolerance) for (_, x), (_, y) in pairs)


def _without_ties_for_last(
    own: list[tuple[str, float]], other: list[tuple[str, float]], tolerance: float
) -> list[tuple[str, float]]:
    last, listed = min(logprob for _, logprob in other), dict(other)
    return [(text, logprob) for text, logprob in own if text in listed or not logprob <= last + tolerance]


def compare_embeddings(a: list[list[float]], b: list[list[float]], tolerance: float) -> Iterator[Difference]:
    for position, (x, y) in enumerate(zip_longest(a, b)):
        location = ("embeddings", position)
        if x is None:
            yield differences.added(location, counted(len(y), "dimension"))
        elif y is None:
            yield differences.removed(location, counted(len(x), "dimension"))
        elif len(x) != len(y):
            yield Difference(location, counted(len(x), "dimension"), counted(len(y), "dimension"))
        elif x != y:
            yield from _compare_vectors(location, x, y, tolerance)


def _compare_vectors(location: Location, a: list[float], b: list[float], tolerance: float) -> Iterator[Difference]:
    gaps = list(map(_gap, a, b))
    largest = max(gaps)
    if largest <= tolerance:
        return
    at, cosine = gaps.index(largest), None
    if lengths := math.hypot(*a) * math.hypot(*b):
        cosine = sum(x * y for x, y in zip(a, b, strict=True)) / lengths
    yield Difference((*location, at), a[at], b[at], measures={"cosine_similarity": cosine, "largest_gap": largest})


def _gap(a: float, b: float) -> float:
    if identical(a, b):
        return 0.0
    if math.isnan(a - b):
        return math.inf
    return abs(a - b)


def compare_model_lists(a: dict[str, Json], b: dict[str, Json], tolerance: float) -> Iterator[Difference]:
    for name in sorted(a.keys() - b.keys()):
        yield differences.removed(("models",), name)
    for name in sorted(b.keys() - a.keys()):
        yield differences.added(("models",), name)
    for name in sorted(a.keys() & b.keys()):
        yield from differences.compare_values(("models", name), a[name], b[name], tolerance)
