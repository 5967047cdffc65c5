"""Prints many comparisons as a table, one row each. Only a terminal shows these tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from reccli.diff.agreements import Agreement
from reccli.diff.pairing import by_model
from reccli.diff.review import phrases
from reccli.meaning import gists
from reccli.meaning.compare import Comparison
from reccli.meaning.operands import DiffOperand
from reccli.model import perplexity
from reccli.output import words
from reccli.output.file_names import file_namer
from reccli.output.screen import Column, Screen, Span, Spans
from reccli.output.words import decimal
from reccli.plurals import counted

_STYLES = {"changed": "yellow", "added": "green", "removed": "red", "ambiguous": "magenta"}
_AGREES: dict[bool | None, Span] = {True: ("same", "green"), False: ("differs", "yellow"), None: ("–", "dim")}
_PARTS = {"text": "text", "tool_calls": "tool calls", "outcome": "outcome"}
_MOST_AMBIGUOUS = 3


@dataclass(frozen=True)
class Line:
    """The few facts about a comparison that a table needs, kept after its recordings are freed."""

    status: str
    files: list[tuple[str, int, int]]  # path, exchange, and how many the file has
    test: str
    brief: str
    turn: int
    agreement: Agreement | None
    model: str

    def names(self, shorten: Callable[[str], str] = str) -> str:
        """Return both sides' names, or one name if they differ only in their folder or revision."""
        labels = [words.label(shorten(file), number, count) for file, number, count in self.files]
        last_steps = {label.replace("\\", "/").replace(":", "/").rpartition("/")[2] for label in labels}
        if len(last_steps) == 1:
            return labels[-1]
        return " → ".join(labels)


def line(comparison: Comparison, agreement: Agreement | None = None) -> Line:
    exchanges = [side.exchange for side in comparison.sides]
    files = [(side.exchange.file, side.exchange.number, side.exchanges_in_file) for side in comparison.sides]
    models = [exchange.request.model or exchange.model for exchange in exchanges]
    model = " → ".join(dict.fromkeys(filter(None, models)))
    test, turn = exchanges[0].test_id or "", by_model.turn(exchanges[-1])
    return Line(comparison.status, files, test, phrases.brief(comparison), turn, agreement, model)


def _namer(screen: Screen, lines: Sequence[Line]) -> Callable[[str], str]:
    if not screen.fit:
        return str
    files = []
    for each in lines:
        files += [file for file, _, _ in each.files]
    return file_namer(files)


def stat(screen: Screen, lines: Sequence[Line], *, full: bool) -> None:
    name = _namer(screen, lines)
    columns = [Column(""), Column("", least=24, keep_end=True), Column("", least=16, style="dim"), Column("", least=24)]
    rows: list[Spans] = []
    for each in lines:
        rows.append([(each.status, _STYLES[each.status]), each.names(name), words.short_test(each.test), each.brief])
    screen.table(columns, rows, whole=full)


def lineup(screen: Screen, sides: Sequence[DiffOperand], *, full: bool) -> None:
    """Print three or more replies as a table, one row each."""
    name = file_namer([side.exchange.file for side in sides])
    models_tell_apart = len({side.exchange.model for side in sides} - {None}) == len(sides)
    columns = [Column("file", least=16, keep_end=True), Column("model", least=24, style="cyan"), Column("finish")]
    columns += [Column("tokens", right=True), Column("self-perplexity", right=True), Column("reply", least=30)]
    rows: list[Spans] = []
    for side in sides:
        exchange, file, finish, score = side.exchange, "", side.exchange.kind, ""
        if not models_tell_apart:
            file = words.label(name(exchange.file), exchange.number, side.exchanges_in_file)
        if exchange.choices:
            choice = exchange.choices[0]
            finish = str(choice.finish_reason or "")
            if choice.tokens:
                score = decimal(perplexity(choice.tokens), 2)
        count = gists.output_tokens(exchange)
        rows.append([file, exchange.model or "", finish, str(count or ""), score, gists.gist(exchange)])
    screen.table(columns, rows, whole=full)


def models(screen: Screen, a: str, b: str, lines: Sequence[Line], *, full: bool) -> None:
    screen.heading(f"{a} against {b}")
    name = _namer(screen, lines)
    columns = [Column("test", least=30), Column("turn", right=True), Column("text"), Column("tools"), Column("outcome")]
    rows: list[Spans] = []
    ambiguous: dict[tuple[str, int], list[str]] = {}
    for each in lines:
        test = words.short_test(each.test, without=(a, b))
        if each.agreement:
            verdicts = [_AGREES[each.agreement.judged.get(part)] for part in _PARTS]
            rows.append([test, str(each.turn), *verdicts, each.names(name)])
        elif each.status == "ambiguous":
            ambiguous.setdefault((test, each.turn), []).append(each.names(name))
    screen.table([*columns, Column("files", least=20, style="dim")], rows, "  ")
    if ambiguous:
        screen.line()
        heading: Spans = [
            ("ambiguous", "bold magenta"),
            ": several recordings fit one test and turn, so none was paired",
        ]
        screen.paragraph(heading, "")
    shown = list(ambiguous.items())[: None if full else _MOST_AMBIGUOUS]
    for (test, turn), files in shown:
        screen.paragraph([f"{test}, turn {turn}: ", (" ".join(files), "dim")], "  ", "    ")
    if len(shown) < len(ambiguous):
        screen.paragraph(
            [(f"… and {len(ambiguous) - len(shown):,} more (--full lists them; --trace may settle them)", "dim")]
        )
    screen.line()
    for sentence in agreement_summary(lines):
        screen.paragraph([sentence], "")


def agreement_summary(lines: Sequence[Line]) -> list[str]:
    pairs = [each.agreement for each in lines if each.agreement]
    shares = []
    for part, noun in _PARTS.items():
        if verdicts := [pair.counted[part] for pair in pairs if part in pair.counted]:
            shares.append(f"{noun} in {phrases.share(sum(verdicts), len(verdicts))}")
    sentences = [f"{counted(len(pairs), 'pair')}."]
    if shares:
        sentences[0] += f" Where either side has any, they agree on {', '.join(shares)}."
    if other_prompts := sum(pair.prompts_differ for pair in pairs):
        sentences.append(phrases.other_prompts(other_prompts))
    ambiguous = sum(each.status == "ambiguous" for each in lines)
    if alone := len(lines) - len(pairs):
        sentences.append(f"Not paired: {ambiguous:,} ambiguous, {alone - ambiguous:,} superseded or with no such turn.")
    return sentences
