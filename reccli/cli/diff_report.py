"""Sends comparisons to the view that was asked for, one at a time, keeping only a line of each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from reccli.cli.run import Run
from reccli.dialects import prompts
from reccli.errors import ReccliError
from reccli.ops.diff import models
from reccli.ops.diff.compare import Comparison, DiffOperand
from reccli.render import html
from reccli.render.diff import json_lines, markdown, phrases, tables, terminal
from reccli.render.html import sections


class Report:
    def __init__(self, run: Run, view: str, html_file: str | None, *, full: bool) -> None:
        self.run = run
        self.view = view
        self.html_file = html_file
        self.full = full
        self.counts: Counter[str] = Counter()
        self.lines: list[tables.Line] = []
        self.headlines: list[str] = []
        self.markdown_blocks: list[str] = []
        self.html_sections: list[str] = []

    def many(self, results: Iterable[Comparison | ReccliError]) -> None:
        for comparison in self._counted(results):
            if self.view == "json":
                self.run.write_json([json_lines.comparison(comparison)])
            elif self.view == "full" and not comparison.same:
                if len(self.lines) > 1:
                    self.run.screen().line()
                terminal.comparison(self.run.screen(), comparison, full=self.full)
        if self.view == "stat":
            tables.stat(self.run.screen(), self.lines)
        speaks_for_itself = self.counts.total() == 1 and self.lines
        only_errors = self.run.status and not self.counts
        if self.view in ("full", "stat") and not (speaks_for_itself or only_errors):
            if self.lines:
                self.run.screen().line()
            self.run.screen().paragraph([(self._verdict(), "bold")], "")

    def _verdict(self) -> str:
        if self.counts == {"noise": 1}:
            return "same: they differ only in noise (--raw shows it)"
        return "same" if self.counts == {"identical": 1} else phrases.tally(self.counts)

    def lineup(self, sides: Sequence[DiffOperand], comparisons: Sequence[Comparison]) -> None:
        if self.view == "full":
            list(self._counted(comparisons))
            tables.lineup(self.run.screen(), sides)
        else:
            self.many(comparisons)
        if self.html_file:
            self.html_sections = [sections.side_by_side(sides, comparisons)]

    def models(self, a: str, b: str, results: Iterable[Comparison | ReccliError]) -> int:
        """Returns how many exchanges took part."""
        lines = []
        for comparison in self._counted(results):
            agreement = models.agreement(comparison) if comparison.a and comparison.b else None
            asked = prompts.conversation(phrases.present(comparison).exchange.request)
            turn = 1 + sum(message.role == "assistant" for message in asked)
            lines.append(tables.line(comparison)._replace(turn=turn, agreement=agreement))
            if self.view == "json":
                self.run.write_json([json_lines.comparison(comparison, agreement)])
        if lines and self.view in ("full", "stat"):
            if self.headlines:
                self.run.screen().line()
            tables.models(self.run.screen(), a, b, lines)
        if lines:
            self.headlines.append(
                f"{markdown.code(a)} against {markdown.code(b)}: {' '.join(tables.agreement_summary(lines))}"
            )
        return len(lines)

    def _counted(self, results: Iterable[Comparison | ReccliError]) -> Iterator[Comparison]:
        for result in results:
            if isinstance(result, ReccliError):
                self.run.fail(result)
                continue
            sides = result.sides
            for side in sides:
                for problem in side.exchange.problems:
                    self.run.warn(phrases.name(side), problem.message)
            self.counts[result.status] += 1
            if not result.same:
                self.run.found()
                self.lines.append(tables.line(result))
            if self.view == "markdown" and result.changes:
                self.markdown_blocks.append(markdown.details(result))
            if self.html_file and (not result.same or self.counts.total() == 1):
                self.html_sections.append(sections.side_by_side(sides, [result] if len(sides) == 2 else []))
            yield result

    def close(self) -> None:
        if self.view == "markdown":
            headline = "\n\n".join(self.headlines) or phrases.tally(self.counts).capitalize() + "."
            self.run.write(markdown.page(headline, self.lines, self.markdown_blocks).encode())
        if self.html_file:
            self.run.save_page(self.html_file, html.page("reccli diff", self.html_sections))
