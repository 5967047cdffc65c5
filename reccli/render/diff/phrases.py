"""What the terminal, Markdown and HTML views all say about a comparison."""

from collections import Counter

from reccli.dialects import prompts
from reccli.model import Json
from reccli.ops import jsonpath, listing
from reccli.ops.diff.compare import Comparison, DiffOperand
from reccli.ops.diff.tokens import Fork, TokenComparison
from reccli.ops.diff.values import Difference
from reccli.plurals import counted
from reccli.render import words
from reccli.render.words import decimal, percent, quoted
from reccli.wire import json_text

_TEXT_KEYS = ("text", "reasoning", "refusal")
_LONG_TEXT = 60
_STATUSES = ("changed", "added", "removed", "ambiguous")


def name(side: DiffOperand) -> str:
    return words.label(side.exchange.file, side.exchange.number, side.of)


def present(comparison: Comparison) -> DiffOperand:
    """The newer side, or the only one."""
    return comparison.sides[-1]


def path(change: Difference) -> str:
    return jsonpath.expression_for(change.location).removeprefix("$.")


def title(change: Difference, comparison: Comparison) -> str:
    """The path, without `choices[0].` where there is only one."""
    single = all(len(side.exchange.choices) == 1 for side in comparison.sides)
    return path(change).removeprefix("choices[0]." if single else "")


def is_text(change: Difference) -> bool:
    """Whether to compare word by word."""
    if not isinstance(change.a, str) or not isinstance(change.b, str):
        return False
    is_prose = bool(change.location) and change.location[-1] in _TEXT_KEYS
    return is_prose or max(len(change.a), len(change.b)) > _LONG_TEXT


def is_logprob_gap(change: Difference) -> bool:
    """Whether the logprobs section tells of this change already."""
    return change.location[:3] == ("choices", 0, "logprobs")


def value(item: Json) -> str:
    if isinstance(item, dict) and item.keys() == {"name", "arguments"}:
        return f"{item['name']}({json_text.readable(item['arguments'])})"
    if isinstance(item, dict) and "tool_calls" in item and "text" in item:  # a message or a choice
        parts = [f"{item['role']}:" if "role" in item else "", item["text"], *map(value, item["tool_calls"] or ())]
        return " ".join(str(part) for part in parts if part) or "(no text)"
    return prompts.without_base64(json_text.readable(item))


def measures(change: Difference) -> str:
    return ", ".join(f"{key.replace('_', ' ')} {decimal(number, 6)}" for key, number in (change.measures or {}).items())


def brief(comparison: Comparison) -> str:
    """What differs, in a few words; for an exchange with no partner, its reply."""
    if not comparison.changes:
        return listing.gist(present(comparison).exchange)
    tops = (
        change.location[2 if change.location[:1] == ("choices",) and len(change.location) > 2 else 0]
        if change.location
        else "all"
        for change in comparison.changes
    )
    return ", ".join(str(top).replace("_", " ") for top in dict.fromkeys(tops))


def tally(counts: Counter[str]) -> str:
    parts = [f"{counts[status]:,} {status}" for status in _STATUSES if counts[status]]
    if counts["noise"]:
        parts.append(f"{counts['noise']:,} differ{'s' * (counts['noise'] == 1)} only in noise")
    if counts["identical"]:
        parts.append(f"{counts['identical']:,} identical")
    return ", ".join(parts) or "no recordings differ"


def parting(comparison: Comparison, tokens: TokenComparison) -> list[str]:
    """Sentences about where the replies part."""
    shared = counted(tokens.shared, "token")
    if not tokens.forks:
        lines = [f"The tokens agree as far as both go: {shared}."]
    else:
        lines = [f"The replies part at token {tokens.shared + 1:,}, after {shared} in common."]
        lines = lines if tokens.shared else ["The replies part at the first token."]
        lines += filter(None, [_verdict(tokens.forks, cut_differently=tokens.tokenizers_differ)])
    if any(change.location[:1] == ("prompt",) for change in comparison.changes):
        lines.append("The prompts differ, so the contexts differ from the start.")
    return lines


def _verdict(forks: tuple[Fork, Fork], *, cut_differently: bool) -> str | None:
    if cut_differently:
        return "The tokenizers differ: they cut the same text differently, so these probabilities do not compare."
    near = [fork.nearly_chose_other for fork in forks]
    if all(near):
        return "A near tie: each found the other's token at least half as likely as its own."
    if any(near):
        return f"A near tie for {'A' if near[0] else 'B'} only."
    return "Real disagreement: each clearly preferred its own token." if None not in near else None


def others_chance(fork: Fork, other: Fork) -> str:
    if fork.other is not None:
        return f"{quoted(other.token)} {percent(fork.other)}"
    return (
        "" if fork.floor is None or fork.floor == fork.logprob else f"{quoted(other.token)} under {percent(fork.floor)}"
    )


def gaps(tokens: TokenComparison) -> str | None:
    if tokens.mean_gap is None or tokens.largest_gap_at is None:
        return None
    largest = f"largest {decimal(tokens.largest_gap)} at token {tokens.largest_gap_at + 1:,}"
    return f"Logprob gap over the shared tokens: mean {decimal(tokens.mean_gap)}, {largest}."
