"""Writes the Markdown summary for a pull request.

Recorded text goes only into code spans and fences, where it has no effect.
"""

import re
from collections.abc import Sequence

from reccli.ops.diff.compare import Comparison
from reccli.ops.diff.differences import Difference
from reccli.ops.diff.review import Review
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
    side = phrases.newest_side(comparison)
    names = filter(None, [_test(side.exchange.test_id or ""), _shortened(phrases.name(side))])
    return f"{' '.join(map(code, names))}\n\n{_fenced(lines)}"


def _shared(found: Review) -> str:
    lines = []
    for change, count in found.shared[:_MOST_CHANGES]:
        lines += [
            f"@@ {words.one_line(phrases.any_index(change))} @@ in {count:,} pairs",
            *_quoted(change)[:_MOST_CHANGES],
        ]
    if len(found.shared) > _MOST_CHANGES:
        lines.append(f"  … and {len(found.shared) - _MOST_CHANGES:,} more")
    return f"In many pairs:\n\n{_fenced(lines)}"


def _fenced(lines: Sequence[str]) -> str:
    body = "\n".join(lines)
    fence = _backticks(body, 3)
    return f"{fence}diff\n{body}\n{fence}\n"


def _test(test_id: str) -> str:
    path, bracket, parameters = test_id.partition("[")
    return path.rpartition("::")[2] + bracket + parameters


def _shortened(names: str) -> str:
    """Shorten each file name that is a hash to its first digits, which reccli's commands accept."""
    return re.sub(r"\S*?([0-9a-f]{12})[0-9a-f]{52}\S*", r"\1", names)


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


def page(headline: str, found: Review, lines: Sequence[Line]) -> str:
    parts = [f"### Recordings\n\n{headline}\n"]
    if found.shared:
        parts.append(_shared(found))
    if lines:
        parts.append(_table(lines))
    blocks = [details(comparison) for comparison in found.rest if comparison.changes]
    if blocks:
        kept = _fitting(blocks, _MOST_CHARACTERS - sum(map(len, parts)))
        if len(kept) < len(blocks):
            kept.append(f"And {len(blocks) - len(kept):,} more.\n")
        parts += ["<details><summary>Details</summary>\n", *kept, "</details>\n"]
    return "\n".join(parts)


def _table(lines: Sequence[Line]) -> str:
    rows = []
    for line in lines[:_MOST_ROWS]:
        cells = map(code, (_shortened(line.names()), _test(line.test), line.model, line.brief))
        rows.append(f"| {line.status} | {' | '.join(cells)} |")
    rows = _fitting(rows, _MOST_CHARACTERS // 2)
    if len(lines) > len(rows):
        rows.append(f"| | and {len(lines) - len(rows):,} more | | | |")
    return "\n".join(["| Status | Recording | Test | Model | What |", "|---|---|---|---|---|", *rows]) + "\n"


def _fitting(blocks: Sequence[str], room: int) -> list[str]:
    kept = []
    for block in blocks:
        room -= len(block)
        if room <= 0:
            break
        kept.append(block)
    return kept
