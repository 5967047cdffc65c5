"""Sends comparisons to the view that was asked for.

To save memory, a whole comparison is kept only for a view that has to sort them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum

from reccli.diff import agreements
from reccli.diff.review import arrangement, json_view, phrases, table_view, terminal_view
from reccli.errors import ReccliError, Unread
from reccli.meaning import noise
from reccli.meaning.compare import Comparison
from reccli.meaning.operands import DiffOperand
from reccli.output import terminal
from reccli.output.blocks import Recorded, Sentence
from reccli.output.run import Run

Results = Iterable[Comparison | ReccliError]


def report_problems(run: Run, results: Results) -> Iterator[Comparison]:
    """Yield the comparisons, and report each error and each side's warnings on the way."""
    for result in results:
        if isinstance(result, ReccliError):
            report_error(run, result)
            continue
        for warning in list_warnings(result):
            run.warn(warning)
        yield result


def report_error(run: Run, error: ReccliError) -> None:
    if isinstance(error, Unread):
        run.pass_over(error)
    if not (isinstance(error, Unread) and error.is_unchanged):
        run.fail(error)


def list_warnings(comparison: Comparison) -> Iterator[str]:
    for side in comparison.sides:
        yield from (f"{phrases.name(side)}: {problem.message}" for problem in side.exchange.problems)


class View(Enum):
    JSON = "json"
    MARKDOWN = "markdown"
    STAT = "stat"
    HTML = "html"
    FULL = "full"

    @classmethod
    def chosen(cls, **flags: bool) -> "View":
        for view in cls:
            if flags.get(view.value):
                return view
        return cls.FULL

    @property
    def is_on_screen(self) -> bool:
        return self in (View.FULL, View.STAT)


class DiffReport:
    def __init__(self, run: Run, view: View, html_file: str | None, *, full: bool, tokens: bool) -> None:
        self.run = run
        self.view = view
        self.full = full
        self.tokens = tokens
        self.compares_models = False
        self.counts: Counter[str] = Counter()
        self.set_aside: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()
        self.lines: list[table_view.Line] = []
        self.headlines: list[Sentence] = []
        self.kept: list[Comparison] = []
        self.page = None
        if html_file:
            from reccli.diff.review.html_page import DiffPage  # each view takes a while to import

            self.page = DiffPage(html_file, full=full)

    def many(self, results: Results, identical: int = 0) -> None:
        """Report some comparisons, and count a number of further pairs that are identical."""
        self.counts += Counter(identical=identical)
        for comparison in self._counted(results):
            if self.view is View.JSON:
                self.run.write_json([json_view.comparison_as_json(comparison)])
            elif self.view is View.FULL and (self.tokens or not comparison.same):
                self.kept.append(comparison)
        if self.view is View.FULL:
            self._review()
        if self.view is View.STAT:
            table_view.stat(self.run.screen(), self.lines, full=self.full)
        speaks_for_itself = self.counts.total() == 1 and self.lines
        only_errors = self.run.status and not self.counts
        if self.view.is_on_screen and not (speaks_for_itself or only_errors):
            if self.lines:
                self.run.screen().line()
            terminal_view.verdict(self.run.screen(), self.counts, self.set_aside, self.left_out)

    def _review(self) -> None:
        found = arrangement.build_review(self.kept, fold=not (self.full or self.tokens))
        terminal_view.review(self.run.screen(), found, full=self.full, tokens=self.tokens)

    def lineup(self, sides: Sequence[DiffOperand], comparisons: Sequence[Comparison]) -> None:
        if self.view is View.FULL and len(sides) > 2 and not self.tokens:
            from reccli.diff.summary import lineup_view

            list(self._counted(comparisons))
            table_view.lineup(self.run.screen(), sides, full=self.full)
            terminal.write(self.run.screen(), lineup_view.against_the_first(comparisons, full=self.full))
        else:
            self.many(comparisons)
        if self.page:
            self.page.show_side_by_side(sides, comparisons)

    def models(self, a: str, b: str, results: Results) -> None:
        self.compares_models = True
        lines = []
        for comparison in self._counted(results):
            agreement = agreements.compare_replies(comparison)
            lines.append(table_view.line(comparison, agreement))
            if self.view is View.JSON:
                self.run.write_json([json_view.comparison_as_json(comparison, agreement)])
        if not lines:
            return
        if self.view.is_on_screen:
            if self.headlines:
                self.run.screen().line()
            table_view.models(self.run.screen(), a, b, lines, full=self.full)
        summary = " ".join(table_view.agreement_summary(lines))
        self.headlines.append(Sentence([Recorded(a), " against ", Recorded(b), f": {summary}"]))

    def _counted(self, results: Results) -> Iterator[Comparison]:
        for comparison in report_problems(self.run, results):
            self._keep(comparison)
            yield comparison

    def _keep(self, comparison: Comparison) -> None:
        self.counts["ignored" if noise.IGNORED in comparison.set_aside else comparison.status] += 1
        if comparison.same:
            self.set_aside.update(comparison.set_aside)
            self.left_out.update(comparison.left_out)
        else:
            self.run.found()
            self.lines.append(table_view.line(comparison))
        if self.view is View.MARKDOWN and not comparison.same:
            self.kept.append(comparison)
        if self.page and (not comparison.same or self.counts.total() == 1):
            self.page.add(comparison, is_of_models=self.compares_models)

    def close(self) -> None:
        if self.view is View.MARKDOWN:
            from reccli.diff.review import markdown_view

            headlines = self.headlines or [Sentence([phrases.tally(self.counts).capitalize() + "."])]
            tests = arrangement.by_test(arrangement.list_whole(self.kept))
            found = arrangement.build_review(self.kept, fold=not self.full)
            self.run.write(markdown_view.page(headlines, tests, found, full=self.full).encode())
        if self.page:
            self.run.save_page(self.page.file, self.page.build())
