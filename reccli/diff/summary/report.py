"""The two reports of `diff` that judge rather than list: `--summary` and `--close`."""

from collections.abc import Callable, Iterable

from reccli.diff.review import json_view, table_view
from reccli.diff.review.report import Results, View, report_problems
from reccli.diff.summary import closeness, gates, scorecard_view, summary_view
from reccli.diff.summary import html_view as summary_page
from reccli.diff.summary.gates import GateResult, Gates
from reccli.diff.summary.scorecard import Tally
from reccli.diff.summary.totals import DiffSummary
from reccli.errors import ReccliError
from reccli.meaning.compare import Comparison
from reccli.output.html import page
from reccli.output.run import Run
from reccli.plurals import counted


class Summaries:
    """Prints the summaries of `diff --summary`. If there are gates, they alone decide the exit status."""

    def __init__(self, run: Run, view: View, html_file: str | None, *, full: bool, wanted: Gates) -> None:
        self.run = run
        self.view = view
        self.html_file = html_file
        self.full = full
        self.wanted = wanted
        self.count = 0
        self.html_sections: list[str] = []

    def add(self, names: tuple[str, str], results: Results, reruns: Callable[[], Iterable[Comparison]]) -> None:
        summary, close_pairs, rows = DiffSummary(*names), Tally(), []
        for comparison in report_problems(self.run, results):
            summary.add(comparison)
            if self.wanted.close:
                close_pairs.add(gates.find_objection_to_close(comparison, summary.pairs))
            if not self.wanted and not comparison.same:
                self.run.found()
            if self.html_file and comparison.a and comparison.b:
                rows.append(summary_page.make_row(comparison))
        if not summary.pairs and not any(summary.alone.values()):
            return
        if summary.prompts:
            summary.add_reruns(reruns())
        judged = gates.judge(self.wanted, summary, close_pairs)
        if not all(result.holds for result in judged):
            self.run.found()
        self.count += 1
        if self.html_file:
            self.html_sections.append(summary_page.section(summary, judged, rows, self.count, full=self.full))
        self._print(summary, judged)

    def _print(self, summary: DiffSummary, judged: list[GateResult]) -> None:
        if self.view is View.JSON:
            self.run.write_json([summary_view.as_json(summary, judged, full=self.full)])
        elif self.view is View.MARKDOWN:
            self.run.write(summary_view.as_markdown(summary, judged, full=self.full).encode() + b"\n")
        elif self.view.is_on_screen:
            if self.count > 1:
                self.run.screen().line()
            summary_view.on_screen(self.run.screen(), summary, judged, full=self.full)
        else:
            for result in judged:
                self.run.note(scorecard_view.gate(result))

    def close(self) -> None:
        if not self.count and not self.run.status:
            raise ReccliError("there are no recordings to compare")
        if self.html_file:
            self.run.save_page(self.html_file, page.build("reccli diff", self.html_sections))


def gate(run: Run, results: Results, *, as_json: bool) -> None:
    count = failed = 0
    for comparison in report_problems(run, results):
        objection = closeness.find_objection(comparison)
        count, failed = count + 1, failed + bool(objection)
        if as_json:
            run.write_json([json_view.comparison(comparison) | {"close": not objection, "objection": objection}])
        elif objection:
            run.screen().paragraph(
                [("not close ", "bold red"), f"{table_view.line(comparison).names()}: {objection}"], "", "  "
            )
    if not count and not run.status:
        raise ReccliError("there are no recordings to compare")
    if failed:
        run.found()
    if not as_json:
        run.screen().line((f"{count - failed:,} of {counted(count, 'pair')} close", "bold"))
