"""Sends summaries and the results of gates to the format that was asked for, and sets the exit status."""

from collections.abc import Callable, Iterable

from reccli.diff.review.json_view import comparison_as_json
from reccli.diff.review.report import Results, View, report_problems
from reccli.diff.summary import gates, json_view
from reccli.diff.summary.gates import CloseGate, Gates
from reccli.diff.summary.totals import DiffSummary
from reccli.diff.summary.view import SummaryView, fold_pair, gate_blocks
from reccli.errors import ReccliError
from reccli.meaning.compare import Comparison
from reccli.output import markdown, terminal
from reccli.output.html import page, writer
from reccli.output.html.blocks import Written
from reccli.output.run import Run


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
        summary, close_gate, number = DiffSummary(*names), CloseGate(), self.count + 1
        pairs = []
        for comparison in report_problems(self.run, results):
            summary.add(comparison)
            if self.wanted.close:
                close_gate.add(comparison)
            if not self.wanted and not comparison.same:
                self.run.found()
            if self.html_file and comparison.a and comparison.b:
                folded = fold_pair(comparison, number, summary.pairs)
                pairs.append(Written(writer.write([folded])))
        if not summary.pairs and not any(summary.alone.values()):
            return
        if summary.prompts:
            summary.add_reruns(reruns())
        judged = gates.judge(self.wanted, summary, close_gate)
        if not all(result.holds for result in judged):
            self.run.found()
        self.count += 1
        shown = SummaryView(summary, judged, number, full=self.full)
        if self.html_file:
            self.html_sections.append(writer.write([shown.as_page(pairs)]))
        self._print(shown)

    def _print(self, shown: SummaryView) -> None:
        if self.view is View.JSON:
            self.run.write_json([json_view.as_json(shown.summary, shown.gates, full=self.full)])
        elif self.view is View.MARKDOWN:
            self.run.write(markdown.write(shown.as_text()).encode() + b"\n")
        elif self.view.is_on_screen:
            if self.count > 1:
                self.run.screen().line()
            terminal.write(self.run.screen(), shown.as_text())
        else:
            for result in shown.gates:
                self.run.note(result.sentence)

    def close(self) -> None:
        if not self.count and not self.run.status:
            raise ReccliError("there are no recordings to compare")
        if self.html_file:
            self.run.save_page(self.html_file, page.build("reccli diff", self.html_sections))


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
