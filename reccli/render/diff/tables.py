"""Many comparisons at a glance."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from reccli.model import perplexity
from reccli.ops import listing
from reccli.ops.diff.compare import Comparison, DiffOperand
from reccli.ops.diff.models import Agreement
from reccli.plurals import counted
from reccli.render import words
from reccli.render.diff import phrases
from reccli.render.listing import file_namer
from reccli.render.screen import Column, Screen, Spans
from reccli.render.words import decimal

_STYLES = {"changed": "yellow", "added": "green", "removed": "red", "ambiguous": "magenta"}


class Line(NamedTuple):
    """What is kept of a comparison, once its recordings are let go."""

    status: str
    files: list[tuple[str, int, int]]  # path, exchange, and how many the file has
    test: str
    brief: str
    turn: int = 0
    agreement: Agreement | None = None

    def names(self, shorten: Callable[[str], str] = str) -> str:
        """One name if both sides have the same, whichever folder or revision they are in."""
        labels = [words.label(shorten(file), number, of) for file, number, of in self.files]
        same = len({label.replace("\\", "/").replace(":", "/").rpartition("/")[2] for label in labels}) == 1
        return labels[-1] if same else " → ".join(labels)


def line(comparison: Comparison) -> Line:
    sides = comparison.sides
    files = [(side.exchange.file, side.exchange.number, side.of) for side in sides]
    return Line(comparison.status, files, sides[0].exchange.test_id or "", phrases.brief(comparison))


def _namer(screen: Screen, lines: Sequence[Line]) -> Callable[[str], str]:
    return file_namer([file for each in lines for file, _, _ in each.files]) if screen.fit else str


def stat(screen: Screen, lines: Sequence[Line]) -> None:
    name = _namer(screen, lines)
    columns = [Column(""), Column("", least=24, keep_end=True), Column("", least=16, style="dim"), Column("", least=24)]
    rows: list[Spans] = [
        [(each.status, _STYLES[each.status]), each.names(name), words.short_test(each.test), each.brief]
        for each in lines
    ]
    screen.table(columns, rows)


def lineup(screen: Screen, sides: Sequence[DiffOperand]) -> None:
    """Three or more replies, a row each."""
    name = file_namer([side.exchange.file for side in sides])
    tell_apart = len({side.exchange.model for side in sides} - {None}) < len(sides)
    columns = [Column("file", least=16, keep_end=True), Column("model", least=24, style="cyan"), Column("finish")]
    columns += [Column("tokens", right=True), Column("perplexity", right=True), Column("reply", least=30)]
    rows: list[Spans] = []
    for exchange, _, of in sides:
        choice = next(iter(exchange.choices), None)
        file = words.label(name(exchange.file), exchange.number, of) if tell_apart else ""
        finish, count = str(choice.finish_reason or "") if choice else exchange.kind, listing.output_tokens(exchange)
        score = decimal(perplexity(choice.tokens), 2) if choice and choice.tokens else ""
        rows.append([file, exchange.model or "", finish, str(count or ""), score, listing.gist(exchange)])
    screen.table(columns, rows)


def models(screen: Screen, a: str, b: str, lines: Sequence[Line]) -> None:
    screen.heading(f"{a} against {b}")
    name = _namer(screen, lines)
    paired = [(each, each.agreement) for each in lines if each.agreement]
    columns = [Column("test", least=30), Column("turn", right=True), Column("text"), Column("tools"), Column("outcome")]
    rows: list[Spans] = [
        [
            words.short_test(each.test, without=(a, b)) or "",
            str(each.turn),
            *(("same", "green") if agrees else ("differs", "yellow") for agrees in agreement),
            each.names(name),
        ]
        for each, agreement in paired
    ]
    screen.table([*columns, Column("files", least=20, style="dim")], rows, "  ")
    if ambiguous := [each for each in lines if each.status == "ambiguous"]:
        screen.line()
        screen.paragraph(
            [("ambiguous", "bold magenta"), ": several recordings fit one test and turn, so none was paired"], ""
        )
        groups: dict[tuple[str, int], list[str]] = {}
        for each in ambiguous:
            groups.setdefault((words.short_test(each.test, without=(a, b)), each.turn), []).append(each.names(name))
        for (test, turn), files in groups.items():
            screen.paragraph([f"{test}, turn {turn}: ", (" ".join(files), "dim")], "  ", "    ")
    screen.line()
    for sentence in agreement_summary(lines):
        screen.paragraph([sentence], "")


def agreement_summary(lines: Sequence[Line]) -> list[str]:
    agreements = [each.agreement for each in lines if each.agreement]
    sentences = [f"{counted(len(agreements), 'pair')}."]
    if agreements:
        shares = (f"{sum(column):,} ({sum(column) / len(column):.0%})" for column in zip(*agreements, strict=True))
        sentences[0] += " The same text in {}, the same tool calls in {}, the same outcome in {}.".format(*shares)
    ambiguous = sum(each.status == "ambiguous" for each in lines)
    if alone := len(lines) - len(agreements):
        sentences.append(
            f"Not paired: {ambiguous:,} ambiguous, {alone - ambiguous:,} with no such turn under the other model."
        )
    return sentences
