"""A summary for a pull request. Recorded text goes only into code spans and fences, where it is inert."""

import re
from collections.abc import Sequence

from reccli.ops.diff.compare import Comparison
from reccli.render import words
from reccli.render.diff import phrases
from reccli.render.diff.tables import Line

_LONGEST_VALUE = 600
_MOST_CHANGES = 12
_MOST_ROWS = 150
_MOST_CHARACTERS = 60_000  # GitHub takes 65,536 in a comment


def _backticks(text: str, least: int) -> str:
    return "`" * max(least, *(len(run) + 1 for run in re.findall("`*", text)))


def code(text: str) -> str:
    text = words.one_line(text).replace("|", "\\|")
    ticks = _backticks(text, 1)
    return text and (f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`")


def details(comparison: Comparison) -> str:
    lines = []
    for change in comparison.changes[:_MOST_CHANGES]:
        lines.append(f"@@ {words.one_line(phrases.title(change, comparison))} @@ {phrases.measures(change)}".rstrip())
        start = _first_difference(change.a, change.b) if phrases.is_text(change) else None
        for sign, item, absent in (("-", change.a, "b"), ("+", change.b, "a")):
            text = phrases.value(item) if start is None else "…" * bool(start) + item[start:]
            text = text[:_LONGEST_VALUE] + "…" * (len(text) > _LONGEST_VALUE)
            lines += [f"{sign} {line}" for line in words.safe(text).split("\n") if change.only != absent]
    if len(comparison.changes) > _MOST_CHANGES:
        lines.append(f"  … and {len(comparison.changes) - _MOST_CHANGES:,} more")
    body = "\n".join(lines)
    fence = _backticks(body, 3)
    return f"{code(phrases.name(phrases.present(comparison)))}\n\n{fence}diff\n{body}\n{fence}\n"


def _first_difference(a: str, b: str) -> int:
    """Where to start quoting, so that a late change is not cut off."""
    position = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    return position - 100 if position > _LONGEST_VALUE // 2 else 0


def page(headline: str, lines: Sequence[Line], blocks: Sequence[str]) -> str:
    parts = [f"### Recordings\n\n{headline}\n"]
    if lines:
        rows = [
            f"| {each.status} | {code(each.names())} | {code(words.short_test(each.test))} | {code(each.brief)} |"
            for each in lines[:_MOST_ROWS]
        ]
        rows += [f"| | and {len(lines) - _MOST_ROWS:,} more | | |"] * (len(lines) > _MOST_ROWS)
        parts.append("\n".join(["| Status | Recording | Test | What |", "|---|---|---|---|", *rows, ""]))
    room, kept = _MOST_CHARACTERS - sum(map(len, parts)), []
    for block in blocks:
        if (room := room - len(block)) > 0:
            kept.append(block)
    if blocks:
        rest = [f"And {len(blocks) - len(kept):,} more.\n"] * (len(kept) < len(blocks))
        parts += ["<details><summary>Details</summary>\n", *kept, *rest, "</details>\n"]
    return "\n".join(parts)
