"""The two reports of `diff` that judge rather than list: `--summary` and `--close`."""

from collections.abc import Callable, Iterable

from reccli.cli.diff_report import Results, View, report_problems
from reccli.cli.run import Run
from reccli.errors import ReccliError
from reccli.ops.diff import closeness
from reccli.ops.diff.compare import Comparison
from reccli.ops.diff.summary import DiffSummary
from reccli.plurals import counted
from reccli.render import html
from reccli.render.diff import json_lines, tables
from reccli.render.diff import summary as summary_view
from reccli.render.html import sections


class Summaries:
    """Prints the summaries of `diff --summary`. With `gate`, the exit status is that of `--close`."""

    def __init__(self, run: Run, view: View, html_file: str | None, *, full: bool, gate: bool) -> None:
        self.run = run
        self.view = view
        self.html_file = html_file
        self.full = full
        self.gate = gate
        self.count = 0
        self.html_sections: list[str] = []

    def add(self, names: tuple[str, str], results: Results, reruns: Callable[[], Iterable[Comparison]]) -> None:
        summary, pairs = DiffSummary(*names), []
        for comparison in report_problems(self.run, results):
            summary.add(comparison)
            if not self._passes(comparison):
                self.run.found()
            if self.html_file and comparison.a and comparison.b:
                line = tables.line(comparison)
                pairs.append((f"{line.test or line.names()}, turn {line.turn}", sections.pair(comparison)))
        if not summary.pairs and not summary.alone:
            return
        if summary.prompts:
            summary.add_reruns(reruns())
        self.count += 1
        self.html_sections.append(summary_view.as_html(summary, pairs, self.count, full=self.full))
        self._print(summary)

    def _passes(self, comparison: Comparison) -> bool:
        if self.gate:
            return not closeness.find_objection(comparison)
        return comparison.same

    def _print(self, summary: DiffSummary) -> None:
        if self.view is View.JSON:
            self.run.write_json([summary_view.as_json(summary, full=self.full)])
        elif self.view is View.MARKDOWN:
            self.run.write(summary_view.as_markdown(summary, full=self.full).encode() + b"\n")
        elif self.view.is_on_screen:
            if self.count > 1:
                self.run.screen().line()
            summary_view.on_screen(self.run.screen(), summary, full=self.full)

    def close(self) -> None:
        if not self.count and not self.run.status:
            raise ReccliError("there are no recordings to compare")
        if self.html_file:
            self.run.save_page(self.html_file, html.page("reccli diff", self.html_sections))


def gate(run: Run, results: Results, *, as_json: bool) -> None:
    count = failed = 0
    for comparison in report_problems(run, results):
        objection = closeness.find_objection(comparison)
        count, failed = count + 1, failed + bool(objection)
        if as_json:
            run.write_json([json_lines.comparison(comparison) | {"close": not objection, "objection": objection}])
        elif objection:
            run.screen().paragraph(
                [("not close ", "bold red"), f"{tables.line(comparison).names()}: {objection}"], "", "  "
            )
    if not count and not run.status:
        raise ReccliError("there are no recordings to compare")
    if failed:
        run.found()
    if not as_json:
        run.screen().line((f"{count - failed:,} of {counted(count, 'pair')} close", "bold"))
