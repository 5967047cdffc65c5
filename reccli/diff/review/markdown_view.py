"""Builds the review for a pull request. A comment has a limit of length, so each part is measured as it is written."""

from collections import Counter
from collections.abc import Sequence

from reccli.diff.review import change_blocks, change_kinds, extras, phrases, table_view
from reccli.diff.review.arrangement import Entry, Review
from reccli.diff.review.change_kinds import Concern
from reccli.output import markdown, words
from reccli.output.blocks import Heading, Inline, Recorded, Sentence, Table, Title, plain_text
from reccli.output.screen import Column
from reccli.plurals import counted

_MOST_ROWS = 150
_MOST_CHARACTERS = 60_000  # GitHub takes 65,536 in a comment
_COLUMNS = [Column("status"), Column("recording"), Column("test"), Column("model"), Column("what")]
_MOST_UNFOLDED = 4_000
_TEST_COLUMN = 2


def page(headlines: Sequence[Sentence], tests: Sequence[Sequence[Entry]], found: Review, *, full: bool = False) -> str:
    """Return a page that leads with credentials and requests. A line for each test follows, and the rest is folded."""
    lead = [markdown.write([Heading("Recordings"), *headlines])]
    table = [markdown.write([_table(tests, full=full)])] if tests else []
    closing = []
    if found.summed_up:
        closing = [markdown.write([Title(Concern.EXTRAS.heading.capitalize()), *extras.summarise(found.summed_up)])]
    room = _MOST_CHARACTERS - sum(map(len, [*lead, *table, *closing]))
    parts = [part for part in found.parts if part.concern is not Concern.UNPAIRED]  # the table has those
    folded = []
    for number, part in enumerate(parts, 1):
        items = list(map(markdown.write, change_blocks.describe_part(part, full=full)))
        if not full:
            items = _fitting(items, room if number == len(parts) else room * 2 // 3)
        room -= sum(map(len, items))
        title = part.heading.capitalize()
        leads = part.concern in (Concern.CREDENTIALS, Concern.SENT)
        if leads and sum(map(len, items)) <= _MOST_UNFOLDED:
            lead += [markdown.write([Title(title)]), *items]
        elif leads:
            lead += markdown.fold(title, items)
        elif items:
            folded += markdown.fold(title, items)
    return "\n".join([*lead, *table, *folded, *closing])


def _fitting(items: Sequence[str], room: int) -> list[str]:
    kept = list(items[: _count_fitting(items, room)])
    if len(kept) < len(items):
        kept.append(markdown.write([Sentence([f"And {len(items) - len(kept):,} more."])]))
    return kept


def _table(tests: Sequence[Sequence[Entry]], *, full: bool) -> Table:
    rows = list(map(_row, tests if full else tests[:_MOST_ROWS]))
    if not full:
        rows = rows[: _count_fitting(list(map(markdown.table_row, rows)), _MOST_CHARACTERS // 2)]
    if len(tests) > len(rows):
        rows.append(["", f"and {len(tests) - len(rows):,} more", "", "", ""])
    columns = list(_COLUMNS)
    if not any(plain_text(row[_TEST_COLUMN]) for row in rows):
        del columns[_TEST_COLUMN]
        for row in rows:
            del row[_TEST_COLUMN]
    return Table(columns, rows)


def _row(turns: Sequence[Entry]) -> list[Inline]:
    lines = [table_view.line(turn.comparison) for turn in turns]
    status, name, what = lines[0].status, lines[0].names(), lines[0].brief
    if len(lines) > 1:
        status = phrases.tally(Counter(line.status for line in lines))
        files = {line.files[-1][0] for line in lines}
        name = counted(len(files), "file") if len(files) > 1 else files.pop()
        what = _topics(turns) or what
    test = phrases.test_name(turns[0].comparison)
    models = dict.fromkeys(line.model for line in lines if line.model)
    return [status, *map(Recorded, [words.short_hashes(name), test, ", ".join(models), what])]


def _topics(turns: Sequence[Entry]) -> str:
    """Return what the changes of some turns are about, the most important first."""
    ranked = []
    for turn in turns:
        for change in turn.comparison.changes:
            ranked.append((change_kinds.rank(change, turn.comparison), change_kinds.topic(change)))
    return ", ".join(dict.fromkeys(topic for _, topic in sorted(ranked)))


def _count_fitting(parts: Sequence[str], room: int) -> int:
    for count, part in enumerate(parts):
        room -= len(part)
        if room <= 0:
            return count
    return len(parts)
