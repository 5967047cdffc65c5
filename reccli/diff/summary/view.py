"""Builds the blocks of `diff --summary` and of its gates, for a terminal, Markdown and a page alike."""

from collections.abc import Sequence
from dataclasses import replace

from reccli.diff.review import html_view, phrases
from reccli.diff.summary import rows
from reccli.diff.summary.gates import GateResult
from reccli.diff.summary.scorecard import Example
from reccli.diff.summary.totals import WORST_PROMPTS, DiffSummary
from reccli.diff.summary.verdict import state_verdict
from reccli.meaning.compare import Comparison
from reccli.output import words
from reccli.output.blocks import (
    Block,
    Fields,
    FileList,
    FileLists,
    Heading,
    Item,
    Recorded,
    Sentence,
    SideNames,
    Table,
    Title,
)
from reccli.output.html.blocks import Bar, BarChart, Folded, PageBlock, Section
from reccli.output.screen import Column, abridge

_EXAMPLES = 2
_EXAMPLES_OF_A_GATE = 5
_MOST_BARS = 40
_LONGEST_LABEL = 80


class SummaryView:
    """The parts of one summary, and the order that they stand in."""

    def __init__(self, summary: DiffSummary, gates: Sequence[GateResult], number: int, *, full: bool) -> None:
        """`number` tells this summary's links from those of another on the same page. With 0 it has none."""
        self.summary = summary
        self.gates = gates
        self.number = number
        self.full = full

    def as_text(self) -> list[Block]:
        """Return the blocks for a terminal or Markdown. The gates come last, where a log ends."""
        return [
            *self._head(),
            *self._figures(),
            *self._kl_table(),
            *self._examples(),
            *self._caveats(),
            *self.list_gates(),
        ]

    def as_page(self, grid: Sequence[PageBlock], pairs: Sequence[PageBlock]) -> Section:
        """Return a section of a page. It has the gates on top, adds the grid and charts, and ends with the pairs."""
        blocks: list[PageBlock] = [*self._head(), *self.list_gates(), *self._figures(), *self._caveats()]
        blocks += [*grid, *self._agreement_chart(), *self._kl_chart(), *self._examples(), Heading("pairs"), *pairs]
        return Section(blocks)

    def _head(self) -> list[Block]:
        return [Title(state_verdict(self.summary)), SideNames(self.summary.names)]

    def _figures(self) -> list[Block]:
        blocks: list[Block] = []
        if scores := rows.list_scores(self.summary.scores):
            sides = [Column(words.side_letter(index), right=True) for index in range(len(self.summary.scores))]
            blocks.append(Table([Column("", style="dim"), *sides], scores, by_side=True))
        blocks.append(Fields(rows.list_agreements(self.summary) + rows.list_logprob_figures(self.summary)))
        if self.summary.kl:
            blocks.append(Sentence([rows.KNOWN_DIVERGENCES], "dim"))
        return blocks

    def _caveats(self) -> list[Block]:
        return [Sentence([caveat], "warning") for caveat in rows.list_caveats(self.summary)]

    def list_gates(self, lead: str = "", most: int = _EXAMPLES_OF_A_GATE) -> list[Block]:
        blocks = []
        for result in self.gates:
            blocks += gate_blocks(replace(result, flag=lead + result.flag), self.number, self._limit(most))
        return blocks

    def list_own_examples(self) -> list[FileList]:
        """Return the examples that matter most where several sides share a report."""
        summary = self.summary
        groups = {"faulty replies": summary.scores[1].faulty.failed, "other answers": summary.agree["answer"].failed}
        lists = []
        for title, examples in groups.items():
            if examples:
                lists.append(_list_files(f"{title} of {summary.letter}", examples, self.number, self._limit(_EXAMPLES)))
        return lists

    def _examples(self) -> list[Block]:
        lists = []
        for title, examples in rows.group_examples(self.summary).items():
            lists.append(_list_files(title, examples, self.number, self._limit(_EXAMPLES)))
        return [FileLists("Examples", lists)] if lists else []

    def _kl_table(self) -> list[Block]:
        if not self.summary.kl:
            return []
        columns = [Column("KL", right=True), Column("positions", right=True), Column("prompt, worst first", least=20)]
        cells = []
        for prompt in self.summary.worst_prompts(self._limit(WORST_PROMPTS)):
            cells.append((phrases.nats(prompt.kl), f"{len(prompt.kls):,}", Recorded(_label(prompt.label))))
        return [Table(columns, cells)]

    def _kl_chart(self) -> list[PageBlock]:
        worst = self.summary.worst_prompts(self._limit(_MOST_BARS))
        bars = []
        for prompt in worst:
            length = prompt.kl / (worst[0].kl or 1)
            link = _anchor(self.number, prompt.example.pair)
            bars.append(Bar(_label(prompt.label), length, phrases.nats(prompt.kl), link))
        return [Heading("KL divergence by prompt, worst first"), BarChart(bars)] if bars else []

    def _agreement_chart(self) -> list[PageBlock]:
        bars = []
        for part, tally in self.summary.agree.items():
            if tally.total:
                share = phrases.share(tally.passed, tally.total)
                bars.append(Bar(rows.AGREEMENT_LABELS[part].same, tally.passed / tally.total, share))
        return [Heading("agreement"), BarChart(bars)] if bars else []

    def _limit(self, most: int) -> int | None:
        return None if self.full else most


def gate_blocks(result: GateResult, summary_number: int = 1, most: int | None = None) -> list[Block]:
    """Return the report of a gate: whether it holds, why, and the pairs that fail it."""
    blocks: list[Block] = [Sentence([result.sentence], "success" if result.holds else "failure")]
    if result.examples:
        blocks.append(_list_files("where", result.examples, summary_number, most))
    return blocks


def fold_pair(comparison: Comparison, summary_number: int, pair: int) -> Folded:
    """Return a pair as a page's examples link to it, folded under its last message."""
    side = comparison.sides[0]
    texts = [message.text for message in side.exchange.prompt.messages if message.text]
    title = texts[-1] if texts else phrases.name(side)
    note = phrases.brief(comparison) if comparison.changes else "the same"
    return Folded(_label(title), _label(note), [html_view.pair(comparison)], _anchor(summary_number, pair))


def _list_files(title: str, examples: Sequence[Example], summary_number: int, most: int | None) -> FileList:
    items = []
    for example in examples:
        name = words.label(example.file, example.exchange, example.exchanges_in_file)
        items.append(Item(name, example.why, _anchor(summary_number, example.pair)))
    return FileList(title, items, most)


def _anchor(summary_number: int, pair: int) -> str:
    """Return the anchor of a pair on a page. An exchange with no partner, whose number is 0, is not on the page."""
    return f"pair-{summary_number}-{pair}" if pair and summary_number else ""


def _label(text: str) -> str:
    return abridge(text, _LONGEST_LABEL)
