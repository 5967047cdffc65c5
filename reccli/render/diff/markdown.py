"""A summary for a pull request. Recorded text goes only into code spans and fences, where it is inert."""

import re
from collections.abc import Sequence

from reccli.ops.diff.compare import Comparison
from reccli.ops.diff.values import Difference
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
    if "`" not in text:
        return text and f"`{text}`"
    ticks = _backticks(text, 1)
    return f"{ticks} {text} {ticks}"


def details(comparison: Comparison) -> str:
    shown = phrases.shortlist(comparison.changes)[0][:_MOST_CHANGES]
    lines = []
    for change in shown:
        lines.append(f"@@ {words.one_line(phrases.title(change, comparison))} @@ {phrases.measures(change)}".rstrip())
        lines += _quoted(change)
    if len(comparison.changes) > len(shown):
        lines.append(f"  … and {len(comparison.changes) - len(shown):,} more")
    body = "\n".join(lines)
    fence = _backticks(body, 3)
    return f"{code(phrases.name(phrases.present(comparison)))}\n\n{fence}diff\n{body}\n{fence}\n"


def _quoted(change: Difference) -> list[str]:
    old, new = change.a, change.b
    if not phrases.is_text(change):
        old, new = phrases.value(old), phrases.value(new)
    old, new = phrases.around_the_difference(old, new, _LONGEST_VALUE)
    lines = []
    if change.only != "b":
        lines += [f"- {line}" for line in words.safe(old).split("\n")]
    if change.only != "a":
        lines += [f"+ {line}" for line in words.safe(new).split("\n")]
    return lines


def page(headline: str, lines: Sequence[Line], blocks: Sequence[str]) -> str:
    parts = [f"### Recordings\n\n{headline}\n"]
    if lines:
        parts.append(_table(lines))
    if blocks:
        kept = _fitting(blocks, _MOST_CHARACTERS - sum(map(len, parts)))
        if len(kept) < len(blocks):
            kept.append(f"And {len(blocks) - len(kept):,} more.\n")
        parts += ["<details><summary>Details</summary>\n", *kept, "</details>\n"]
    return "\n".join(parts)


def _table(lines: Sequence[Line]) -> str:
    rows = ["| Status | Recording | Test | What |", "|---|---|---|---|"]
    for line in lines[:_MOST_ROWS]:
        rows.append(
            f"| {line.status} | {code(line.names())} | {code(words.short_test(line.test))} | {code(line.brief)} |"
        )
    if len(lines) > _MOST_ROWS:
        rows.append(f"| | and {len(lines) - _MOST_ROWS:,} more | | |")
    return "\n".join(rows) + "\n"


def _fitting(blocks: Sequence[str], room: int) -> list[str]:
    kept = []
    for block in blocks:
        room -= len(block)
        if room <= 0:
            break
        kept.append(block)
    return kept
