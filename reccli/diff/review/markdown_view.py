"""Builds the review for a pull request. A comment has a limit of length, so each part is measured as it is written."""

from collections import Counter
from collections.abc import Sequence

from reccli.diff.review import change_blocks, change_kinds, phrases, table_view
from reccli.diff.review.arrangement import Entry, Review, SharedChange
from reccli.meaning.compare import Comparison
from reccli.output import markdown, words
from reccli.output.blocks import Changes, Heading, Inline, Recorded, Sentence, Table
from reccli.output.screen import Column
from reccli.plurals import counted

_MOST_CHANGES = 12
_MOST_ROWS = 150
_MOST_CHARACTERS = 60_000  # GitHub takes 65,536 in a comment
_COLUMNS = [Column("status"), Column("recording"), Column("test"), Column("model"), Column("what")]


def page(headlines: Sequence[Sentence], tests: Sequence[Sequence[Entry]], found: Review) -> str:
    """Return a page that has a line for each test, and the changes themselves folded away below."""
    parts = [markdown.write([Heading("Recordings"), *headlines])]
    if tests:
        parts.append(markdown.write([_table(tests)]))
    changed = [entry for entry in found.rest if entry.comparison.changes or entry.quoting]
    pairs = [details(entry.comparison, phrases.notes(entry)) for entry in changed]
    room = _MOST_CHARACTERS - sum(map(len, parts))
    parts += _folded("In several pairs", list(map(_shared, found.shared)), room // 2 if pairs else room)
    parts += _folded("Details", pairs, _MOST_CHARACTERS - sum(map(len, parts)))
    return "\n".join(parts)


def details(comparison: Comparison, notes: Sequence[str] = ()) -> str:
    side = phrases.newest_side(comparison)
    names: list[Inline] = [Recorded(words.short_hashes(phrases.name(side)))]
    if test := _test(side.exchange.test_id or ""):
        names = [Recorded(test), " ", *names]
    shortlist, _ = phrases.shortlist(comparison.changes)
    changes = change_blocks.describe_changes(shortlist[:_MOST_CHANGES], comparison)
    more = len(comparison.changes) - len(changes)
    return markdown.write([Sentence(names), Changes(changes, notes, f"and {more:,} more" if more else "")])


def _shared(shared: SharedChange) -> str:
    return markdown.write([Changes([change_blocks.describe_shared_change(shared)])])


def _test(test_id: str) -> str:
    path, bracket, parameters = test_id.partition("[")
    return path.rpartition("::")[2] + bracket + parameters


def _folded(title: str, parts: Sequence[str], room: int) -> list[str]:
    if not parts:
        return []
    kept = list(parts[: _count_fitting(parts, room)])
    if len(kept) < len(parts):
        kept.append(markdown.write([Sentence([f"And {len(parts) - len(kept):,} more."])]))
    return markdown.fold(title, kept)


def _table(tests: Sequence[Sequence[Entry]]) -> Table:
    rows = list(map(_row, tests[:_MOST_ROWS]))
    written = list(map(markdown.table_row, rows))
    rows = rows[: _count_fitting(written, _MOST_CHARACTERS // 2)]
    if len(tests) > len(rows):
        rows.append(["", f"and {len(tests) - len(rows):,} more", "", "", ""])
    return Table(_COLUMNS, rows)


def _row(turns: Sequence[Entry]) -> list[Inline]:
    lines = [table_view.line(turn.comparison) for turn in turns]
    status, name, what = lines[0].status, lines[0].names(), lines[0].brief
    if len(lines) > 1:
        status = phrases.tally(Counter(line.status for line in lines))
        files = {line.files[-1][0] for line in lines}
        name = counted(len(files), "file") if len(files) > 1 else files.pop()
        what = _topics(turns) or what
    models = dict.fromkeys(line.model for line in lines if line.model)
    return [status, *map(Recorded, [words.short_hashes(name), _test(lines[0].test), ", ".join(models), what])]


def _topics(turns: Sequence[Entry]) -> str:
    """Return what the changes of some turns are about, the most important first."""
    changes = []
    for turn in turns:
        changes += turn.comparison.changes
    changes.sort(key=change_kinds.rank)
    return ", ".join(dict.fromkeys(map(change_kinds.topic, changes)))


def _count_fitting(parts: Sequence[str], room: int) -> int:
    for count, part in enumerate(parts):
        room -= len(part)
        if room <= 0:
            return count
    return len(parts)
