"""Sends summaries and the results of gates to the format that was asked for, and sets the exit status."""

from collections.abc import Iterable, Iterator, Sequence

from reccli.diff.comparisons import ComparisonBatch
from reccli.diff.review.json_view import comparison_as_json
from reccli.diff.review.report import Results, View, report_problems
from reccli.diff.summary import gates, json_view, table_view
from reccli.diff.summary.gates import CloseGate, Gates
from reccli.diff.summary.grid import GridBuilder
from reccli.diff.summary.judge import Judge
from reccli.diff.summary.missing import AwaitedResults
from reccli.diff.summary.totals import DiffSummary, FirstSide, Trial
from reccli.diff.summary.view import SummaryView, fold_pair, gate_blocks
from reccli.errors import ReccliError
from reccli.meaning.compare import Comparison, compare
from reccli.meaning.operands import Rules
from reccli.output import markdown, terminal, words
from reccli.output.blocks import Block, Heading
from reccli.output.html import page, writer
from reccli.output.html.blocks import PageBlock, Section, Written
from reccli.output.run import Run


class Summaries:
    """Prints the summaries of `diff --summary`. If there are gates, they alone decide the exit status."""

    def __init__(
        self,
        run: Run,
        view: View,
        html_file: str | None,
        rules: Rules,
        *,
        full: bool,
        wanted: Gates,
        judge: Judge | None,
    ) -> None:
        self.run = run
        self.view = view
        self.html_file = html_file
        self.rules = rules
        self.full = full
        self.wanted = wanted
        self.judge = judge
        self.count = 0
        self.html_sections: list[str] = []

    def add(self, batches: Iterable[ComparisonBatch]) -> None:
        """Report on some sides that are all compared with the same A."""
        first, grid = FirstSide(), GridBuilder()
        views: list[SummaryView] = []
        pairs: list[PageBlock] = []
        batches = list(batches)
        is_alone = len(batches) == 1
        while batches:
            batch, column = batches.pop(0), len(views) + 1  # which frees the recordings of the side before
            letter = "B" if self.view is View.JSON else words.side_letter(column)  # each row has an `a` and a `b`
            summary, close_gate = DiffSummary(batch.names, letter, first, self.judge), CloseGate()
            shown_pairs = pairs if self.html_file and is_alone else None
            for trial in self._add_up(batch, summary, close_gate, shown_pairs):
                if trial and self.html_file:
                    grid.add(column, trial)
            is_empty = not (summary.pairs or summary.judged or any(summary.alone.values()))
            if is_empty and is_alone and not any(batch.send_lists):
                return
            if summary.prompts:
                summary.add_reruns(batch.reruns())
            judged = gates.judge(self.wanted, summary, close_gate)
            if not all(result.holds for result in judged) or (is_empty and not self.wanted):
                self.run.found()
            views.append(SummaryView(summary, judged, self.count + 1 if is_alone else 0, full=self.full))
        self.count += 1
        if self.html_file:
            self._add_section(first, views, grid, pairs)
        self._print(first, views)

    def _add_up(
        self, batch: ComparisonBatch, summary: DiffSummary, close_gate: CloseGate, pairs: list[PageBlock] | None
    ) -> Iterator[Trial | None]:
        """Count each comparison of a batch. If `pairs` is a list, each pair's part of a page is added to it."""
        of_a, of_b = map(AwaitedResults, batch.send_lists)
        unpaired = []
        for paired in _without_outdated(report_problems(self.run, batch.results), of_b):
            comparison = paired
            if paired.a and paired.b and (self.wanted.close or pairs is not None or self._seeks_a_difference):
                comparison = compare(paired.a, paired.b, self.rules)
            if self._seeks_a_difference and not comparison.same:
                self.run.found()
            if self.wanted.close:
                close_gate.add(comparison)
            for side, awaited in ((comparison.a, of_a), (comparison.b, of_b)):
                if side:
                    awaited.tick_off(side.exchange)
            if not (comparison.a and comparison.b):
                unpaired.append(comparison)
                continue
            yield summary.add_pair(comparison)
            if pairs is not None:
                pairs.append(Written(writer.write([fold_pair(comparison, self.count + 1, summary.pairs)])))
        for comparison in unpaired:  # last, when every result is ticked off
            digest = (of_b if comparison.a else of_a).claim(comparison.sides[0].exchange)
            yield summary.add_missing(comparison, digest) if digest else summary.add_unpaired(comparison)
        summary.prompts_alone += batch.unshared

    @property
    def _seeks_a_difference(self) -> bool:
        """Whether a difference would change the exit status."""
        return not self.wanted and not self.run.status

    def _add_section(
        self, first: FirstSide, views: Sequence[SummaryView], grid: GridBuilder, pairs: Sequence[PageBlock]
    ) -> None:
        names = [views[0].summary.names[0], *(view.summary.names[1] for view in views)]
        answers: list[PageBlock] = [Heading("answers"), grid.build(names)]
        if len(views) == 1:
            section = views[0].as_page(answers, pairs)
        else:
            section = Section([*table_view.build_head(first.score, views), *answers, *table_view.build_details(views)])
        self.html_sections.append(writer.write([section]))

    def _print(self, first: FirstSide, views: Sequence[SummaryView]) -> None:
        if self.view is View.JSON:
            self.run.write_json([json_view.as_json(view.summary, view.gates, full=self.full) for view in views])
        elif self.view is View.MARKDOWN:
            self.run.write(markdown.write(_as_text(first, views)).encode() + b"\n")
        elif self.view.is_on_screen:
            if self.count > 1:
                self.run.screen().line()
            terminal.write(self.run.screen(), _as_text(first, views))
        else:
            for view in views:
                lead = f"{view.summary.names[1]}: " if len(views) > 1 else ""
                for result in view.gates:
                    self.run.note(lead + result.sentence)

    def close(self) -> None:
        if not self.count and not self.run.status:
            raise ReccliError("there are no recordings to compare")
        if self.html_file:
            self.run.save_page(self.html_file, page.build("reccli diff", self.html_sections, has_grid=True))


def _without_outdated(comparisons: Iterable[Comparison], awaited: AwaitedResults) -> Iterator[Comparison]:
    """Leave out a result that was kept from before its prompt changed, so that it cannot hide a missing one."""
    for comparison in comparisons:
        if comparison.b and awaited.is_outdated(comparison.b.exchange) and comparison.prompts_differ:
            yield Comparison(comparison.a, None)
        else:
            yield comparison


def _as_text(first: FirstSide, views: Sequence[SummaryView]) -> list[Block]:
    if len(views) == 1:
        return views[0].as_text()
    return table_view.build_head(first.score, views) + table_view.build_details(views)


def judge_close_alone(run: Run, results: Results, *, as_json: bool) -> None:
    """Apply `--close` without a summary. Its JSON has a row for each pair."""
    gate = CloseGate()
    for comparison in report_problems(run, results):
        objection = gate.add(comparison)
        if as_json:
            run.write_json([comparison_as_json(comparison) | {"close": not objection, "objection": objection}])
    if not gate.tally.total and not run.status:
        raise ReccliError("there are no recordings to compare")
    result = gate.judge()
    if not result.holds:
        run.found()
    if not as_json:
        terminal.write(run.screen(), gate_blocks(result))
