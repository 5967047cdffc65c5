"""Writes the Markdown summary for a pull request.

Recorded text goes only into code spans and fences, where it has no effect.
"""

import re
from collections import Counter
from collections.abc import Sequence

from reccli.diff.review import change_kinds, phrases, table_view
from reccli.diff.review.arrangement import Entry, Review, SharedChange
from reccli.meaning.compare import Comparison
from reccli.meaning.differences import Difference
from reccli.output import change_text, words
from reccli.plurals import counted
from reccli.wire.splices import changed_ranges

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


def details(comparison: Comparison, notes: Sequence[str] = ()) -> str:
    shown = phrases.shortlist(comparison.changes)[0][:_MOST_CHANGES]
    lines = [f"  {words.one_line(note)}" for note in notes]
    for change in shown:
        lines.append(f"@@ {words.one_line(phrases.title(change, comparison))} @@ {phrases.measures(change)}".rstrip())
        lines += _quoted(change)
    if len(comparison.changes) > len(shown):
        lines.append(f"  … and {len(comparison.changes) - len(shown):,} more")
    side = phrases.newest_side(comparison)
    names = filter(None, [_test(side.exchange.test_id or ""), phrases.short_hashes(phrases.name(side))])
    return f"{' '.join(map(code, names))}\n\n{_fenced(lines)}"


def _shared(shared: SharedChange) -> str:
    return _fenced([f"@@ {words.one_line(phrases.shared_title(shared))} @@", *_quoted(shared.change)])


def _fenced(lines: Sequence[str]) -> str:
    body = "\n".join(lines)
    fence = _backticks(body, 3)
    return f"{fence}diff\n{body}\n{fence}\n"


def _test(test_id: str) -> str:
    path, bracket, parameters = test_id.partition("[")
    return path.rpartition("::")[2] + bracket + parameters


def _quoted(change: Difference) -> list[str]:
    old, new = change.a, change.b
    if not change_kinds.is_text(change):
        old, new = change_text.format_value(old), change_text.format_value(new)
    old, new = change_text.cut_around_difference(old, new, _LONGEST_VALUE)
    old_lines = words.safe(old).split("\n") if change.only != "b" else []
    new_lines = words.safe(new).split("\n") if change.only != "a" else []
    lines, position = [], 0
    for start, end, other_start, other_end in changed_ranges(old_lines, new_lines):
        lines += [f"  {line}" for line in old_lines[position:start]]
        lines += [f"- {line}" for line in old_lines[start:end]]
        lines += [f"+ {line}" for line in new_lines[other_start:other_end]]
        position = end
    return [*lines, *(f"  {line}" for line in old_lines[position:])]


def page(headline: str, tests: Sequence[Sequence[Entry]], found: Review) -> str:
    """Return a page that has a line for each test, and the changes themselves folded away below."""
    parts = [f"### Recordings\n\n{headline}\n"]
    if tests:
        parts.append(_table(tests))
    changed = [entry for entry in found.rest if entry.comparison.changes or entry.quoting]
    blocks = [details(entry.comparison, phrases.notes(entry)) for entry in changed]
    room = _MOST_CHARACTERS - sum(map(len, parts))
    parts += _folded("In several pairs", list(map(_shared, found.shared)), room // 2 if blocks else room)
    parts += _folded("Details", blocks, _MOST_CHARACTERS - sum(map(len, parts)))
    return "\n".join(parts)


def _folded(title: str, blocks: Sequence[str], room: int) -> list[str]:
    if not blocks:
        return []
    kept = _fitting(blocks, room)
    if len(kept) < len(blocks):
        kept.append(f"And {len(blocks) - len(kept):,} more.\n")
    return [f"<details><summary>{title}</summary>\n", *kept, "</details>\n"]


def _table(tests: Sequence[Sequence[Entry]]) -> str:
    rows = [_row([entry.comparison for entry in test]) for test in tests[:_MOST_ROWS]]
    rows = _fitting(rows, _MOST_CHARACTERS // 2)
    if len(tests) > len(rows):
        rows.append(f"| | and {len(tests) - len(rows):,} more | | | |")
    return "\n".join(["| Status | Recording | Test | Model | What |", "|---|---|---|---|---|", *rows]) + "\n"


def _row(turns: Sequence[Comparison]) -> str:
    lines = list(map(table_view.line, turns))
    status, name, what = lines[0].status, lines[0].names(), lines[0].brief
    if len(lines) > 1:
        status = phrases.tally(Counter(line.status for line in lines))
        files = {line.files[-1][0] for line in lines}
        name = counted(len(files), "file") if len(files) > 1 else files.pop()
        changes = [change for comparison in turns for change in comparison.changes]
        what = ", ".join(dict.fromkeys(map(change_kinds.topic, sorted(changes, key=change_kinds.rank)))) or what
    models = ", ".join(dict.fromkeys(filter(None, (line.model for line in lines))))
    cells = map(code, (phrases.short_hashes(name), _test(lines[0].test), models, what))
    return f"| {status} | {' | '.join(cells)} |"


def _fitting(blocks: Sequence[str], room: int) -> list[str]:
    kept = []
    for block in blocks:
        room -= len(block)
        if room <= 0:
            break
        kept.append(block)
    return kept
