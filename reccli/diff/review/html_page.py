"""Collects what `diff --html` shows, and builds its page."""

from collections.abc import Iterable, Sequence

from reccli.diff.review import arrangement, html_view
from reccli.meaning.compare import Comparison
from reccli.meaning.operands import DiffOperand
from reccli.output.html import page, writer
from reccli.output.html.blocks import Section


class DiffPage:
    def __init__(self, file: str, *, full: bool) -> None:
        self.file = file
        self._full = full
        self._to_sort: list[Comparison] = []
        self._written: list[str] = []

    def add(self, comparison: Comparison, *, is_of_models: bool) -> None:
        if is_of_models:  # there is nothing to sort, and there may be thousands
            self._written.append(writer.write([html_view.pair(comparison)]))
        else:
            self._to_sort.append(comparison)

    def show_side_by_side(self, sides: Sequence[DiffOperand], comparisons: Sequence[Comparison]) -> None:
        self._written = [writer.write([html_view.side_by_side(sides, comparisons)])]

    def build(self) -> str:
        return page.build("reccli diff", self._written or self._write_sorted())

    def _write_sorted(self) -> list[str]:
        differing = [each for each in self._to_sort if not each.same] or self._to_sort
        whole = arrangement.list_whole(differing)
        sections: Iterable[Section] = (html_view.pair(entry.comparison) for entry in whole)
        if len(whole) > 1 and not self._full:
            sections = html_view.review(arrangement.build_review(differing), whole)
        return [writer.write([section]) for section in sections]
