"""Sends summaries and the results of gates to the format that was asked for, and sets the exit status."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from reccli.diff.comparisons import ComparisonBatch
from reccli.diff.review.json_view import comparison_as_json
from reccli.diff.review.report import Results, View, report_error, report_problems
from reccli.diff.summary import gates, json_view, table_view
from reccli.diff.summary.gates import CloseGate, Gates
from reccli.diff.summary.grid import GridBuilder
from reccli.diff.summary.judge import Judge
from reccli.diff.summary.privacy import Privacy
from reccli.diff.summary.sides import SideCount, SideCounter
from reccli.diff.summary.totals import FirstSide, Trial
from reccli.diff.summary.view import SummaryView, fold_pair, gate_blocks
from reccli.errors import ReccliError
from reccli.meaning.compare import Comparison
from reccli.meaning.operands import Rules
from reccli.output import markdown, terminal, words
from reccli.output.blocks import Block, Heading
from reccli.output.html import page, writer
from reccli.output.html.blocks import PageBlock, Section, Written
from reccli.output.run import Run
from reccli.project import workers


class Summaries:
    """Prints the summaries of `diff --summary`. If there are gates, they alone decide the exit status."""

    def __init__(
        self,
        run: Run,
        view: View,
        html_file: str | None,
        rules: Rules,
        privacy: Privacy,
        *,
        full: bool,
        wanted: Gates,
        judge: Judge | None,
    ) -> None:
        self.run = run
        self.view = view
        self.html_file = html_file
        self.rules = rules
        self.privacy = privacy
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
        is_alone, has_a_list = len(batches) == 1, any(batches[0].send_lists)
        for side in self._count_each(batches, grid, pairs):
            summary = side.summary
            self._report_problems(side)
            first.merge(summary.first)
            is_empty = not (summary.pairs or summary.judged or any(summary.alone.values()))
            if is_empty and is_alone and not has_a_list:
                return
            judged = gates.judge(self.wanted, summary, side.close_gate)
            if side.has_a_difference or not all(result.holds for result in judged) or (is_empty and not self.wanted):
                self.run.found()
            views.append(SummaryView(summary, judged, self.count + 1 if is_alone else 0, full=self.full))
        self.count += 1
        if self.html_file:
            self._add_section(first, views, grid, pairs)
        self._print(first, views)

    def _count_each(
        self, batches: list[ComparisonBatch], grid: GridBuilder, pairs: list[PageBlock]
    ) -> Iterator[SideCount]:
        """Count each side. For a page, fill the grid too, and with only one side the list of pairs."""
        counter = SideCounter(self.rules, self.wanted, self.judge, self.privacy)
        waiting = dict(enumerate(batches, 1))
        can_fork = all(batch.is_worth_a_fork for batch in batches) and not (self.html_file or self.judge)
        is_alone = len(batches) == 1
        batches.clear()  # so that the recordings of a side are freed once it is counted

        def add_pair(comparison: Comparison, number: int) -> None:
            pairs.append(Written(writer.write([fold_pair(self.privacy.hide(comparison), self.count + 1, number)])))

        def add_trial(column: int, trial: Trial) -> None:
            hidden = self.privacy.hide(Comparison(trial.a, trial.b))
            grid.add(column, trial._replace(a=hidden.a, b=hidden.b))

        def count(column: int) -> SideCount:
            letter = "B" if self.view is View.JSON else words.side_letter(column)  # each row has an `a` and a `b`
            if not self.html_file:
                return counter.count(waiting.pop(column), letter)
            return counter.count(
                waiting.pop(column), letter, partial(add_trial, column), add_pair if is_alone else None
            )

        return (workers.map_in_forks if can_fork else map)(count, list(waiting))

    def _report_problems(self, side: SideCount) -> None:
        for error in side.errors:
            report_error(self.run, error)
        for warning in side.warnings:
            self.run.warn(warning)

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
