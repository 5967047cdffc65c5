"""Puts a comparison into words, for the views of the review and of the summary."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from reccli.containers.common import pytest_names
from reccli.diff.review.arrangement import Entry
from reccli.diff.review.change_kinds import in_order, is_minor, topic
from reccli.meaning import gists
from reccli.meaning.compare import Comparison
from reccli.meaning.differences import Difference
from reccli.meaning.divergence import Divergence
from reccli.meaning.operands import DiffOperand
from reccli.meaning.tokens import Fork, TokenComparison
from reccli.output import words
from reccli.output.words import decimal, percent, quoted
from reccli.plurals import counted

_STATUSES = ("changed", "added", "removed", "ambiguous")
_MOST_MINOR = 4
_MOST_NAMED = 3


def name(side: DiffOperand) -> str:
    return words.label(side.exchange.file, side.exchange.number, side.exchanges_in_file)


def newest_side(comparison: Comparison) -> DiffOperand:
    """Return the newer side of a comparison, or its only side."""
    return comparison.sides[-1]


def places(sides: Sequence[DiffOperand]) -> str:
    """Name the first few files of some exchanges, each with the exchanges' numbers."""
    numbers: dict[str, list[str]] = {}
    for side in sides:
        in_file = numbers.setdefault(side.exchange.file, [])
        if side.exchanges_in_file > 1 and f"#{side.exchange.number}" not in in_file:
            in_file.append(f"#{side.exchange.number}")
    names = []
    for file, in_file in list(numbers.items())[:_MOST_NAMED]:
        if len(in_file) > _MOST_NAMED:
            in_file = [f"({len(in_file):,} exchanges)"]
        names.append(" ".join([_short_name(file), *in_file]))
    if len(numbers) > _MOST_NAMED:
        return f"{', '.join(names)} and {counted(len(numbers) - _MOST_NAMED, 'more file')}"
    return ", ".join(names)


def _short_name(file: str) -> str:
    return words.short_hashes(os.path.basename(file))


def test_name(comparison: Comparison) -> str:
    """Return the name of a pair's test, without its module, or nothing. A cassette has that name in its own."""
    exchange = newest_side(comparison).exchange
    if exchange.test_id:
        path, bracket, parameters = exchange.test_id.partition("[")
        return path.rpartition("::")[2] + bracket + parameters
    file_name = os.path.basename(exchange.file).rpartition(":")[2]  # a revision may stand before it
    cassette = pytest_names.parse_name(file_name, Path(), None)
    return "::".join(cassette.names) + cassette.parameters if cassette else ""


def notes(entry: Entry) -> list[str]:
    """Return sentences on the changes of a pair that the review shows elsewhere."""
    found = []
    if entry.quoting:
        messages = dict.fromkeys(f"prompt[{change.location[1]}]" for change in entry.quoting)
        sources = places(entry.quoted).removeprefix(_short_name(newest_side(entry.comparison).exchange.file) + " ")
        found.append(f"{', '.join(messages)}: repeats the change of an earlier reply, in {sources}")
    if entry.shared:
        found.append(f"also has {counted(entry.shared, 'change')} of those in several pairs")
    return found


def shortlist(changes: Sequence[Difference]) -> tuple[list[Difference], Counter[str]]:
    """Return the changes to show, and how many more there are on each minor topic."""
    shown, seen = [], Counter[str]()
    for change in changes:
        if is_minor(change):
            seen[topic(change)] += 1
        if seen[topic(change)] <= _MOST_MINOR:
            shown.append(change)
    return shown, seen - Counter(dict.fromkeys(seen, _MOST_MINOR))


def listed(comparison: Comparison) -> list[Difference]:
    """Return a comparison's changes, except those that the section on logprobs describes."""
    in_logprobs = [change for change in comparison.changes if change.location[:3] == ("choices", 0, "logprobs")]
    gap = next(filter(_is_gap, in_logprobs), None)
    if gap is None:
        return comparison.changes
    in_alternatives = [change for change in in_logprobs if change.location[-1] == "top"]
    return [change for change in comparison.changes if change is not gap and change not in in_alternatives]


def _is_gap(change: Difference) -> bool:
    return "mean_gap" in (change.measures or ())


def brief(comparison: Comparison) -> str:
    """Return a few words on what differs, or the start of the reply for an exchange with no partner."""
    if not comparison.changes:
        return gists.gist(newest_side(comparison).exchange)
    return ", ".join(dict.fromkeys(map(topic, in_order(comparison))))


def tally(counts: Counter[str]) -> str:
    parts = [f"{counts[status]:,} {status}" for status in _STATUSES if counts[status]]
    if counts["noise"]:
        parts.append(f"{counted(counts['noise'], 'differs', 'differ')} only in noise")
    if counts["ignored"]:
        parts.append(f"{counted(counts['ignored'], 'differs', 'differ')} in what --ignore set aside")
    if counts["identical"]:
        parts.append(f"{counts['identical']:,} identical")
    return ", ".join(parts) or "no recordings differ"


def parting(comparison: Comparison, tokens: TokenComparison) -> list[str]:
    """Return sentences that describe where two replies diverge."""
    shared = counted(tokens.shared, "token")
    if not tokens.forks:
        lines = [f"The tokens agree as far as both go: {shared}."]
    elif tokens.shared:
        lines = [f"The replies part at token {tokens.shared + 1:,}, after {shared} in common."]
    else:
        lines = ["The replies part at the first token."]
    if comparison.prompts_differ:
        return [*lines, "The prompts differ, so the contexts do from the start, and the logprobs do not compare."]
    if tokens.forks and (verdict := _verdict(tokens.forks, cut_differently=tokens.tokenizers_differ)):
        lines.append(verdict)

    if tokens.mean_gap is not None and tokens.largest_gap_at is not None:
        largest = f"largest {decimal(tokens.largest_gap)} at token {tokens.largest_gap_at + 1:,}"
        lines.append(f"Logprob gap over the shared tokens: mean {decimal(tokens.mean_gap)}, {largest}.")
    return lines


def _verdict(forks: tuple[Fork, Fork], *, cut_differently: bool) -> str | None:
    if cut_differently:
        return "The tokenizers differ: they cut the same text differently, so these probabilities do not compare."
    first, second = forks[0].nearly_chose_other, forks[1].nearly_chose_other
    if first and second:
        return "A near tie: each found the other's token at least half as likely as its own."
    if first:
        return "A near tie for A only."
    if second:
        return "A near tie for B only."
    if first is None or second is None:
        return None
    return "Real disagreement: each clearly preferred its own token."


def others_chance(fork: Fork, other: Fork) -> str:
    if fork.other is not None:
        return f"{quoted(other.token)} {percent(fork.other)}"
    if fork.floor is None or fork.floor == fork.logprob:
        return ""
    return f"{quoted(other.token)} under {percent(fork.floor)}"


def nats(kl: float) -> str:
    """Return a divergence with at least two significant digits, since a good quantisation's is very small."""
    if not kl:
        return "0"
    return decimal(kl, max(3, 1 - math.floor(math.log10(kl))))


def divergence_rows(found: Divergence, interval: tuple[float, float] | None = None) -> list[tuple[str, str]]:
    rows = []
    if found.kl_lower_bound is not None:
        kl = f"at least {nats(found.kl_lower_bound)} nats"
        if interval:
            kl += f" (95%: {nats(interval[0])} to {nats(interval[1])})"
        rows.append(("KL divergence", f"{kl}, covering {found.coverage:.0%} of A's probability"))
    if found.ranked:
        rows.append(("same top token", share(found.same_top, found.ranked)))
    if found.mean_change is not None and found.rms_change is not None:
        rows.append(("change in probability", f"mean {found.mean_change:+.1%}, RMS {found.rms_change:.1%}"))
    if None not in found.perplexities:
        a, b = decimal(found.perplexities[0], 2), decimal(found.perplexities[1], 2)
        rows.append(("perplexity", f"{a} → {b}, on the tokens that both have"))
    return rows


def share(same: int, total: int) -> str:
    return f"{same:,} of {total:,} ({same / total:.0%})"


def other_prompts(count: int) -> str:
    return f"The prompts differ in {counted(count, 'pair')}, which agreement and logprobs leave out."
