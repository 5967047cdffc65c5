"""One run of a command: where its output goes, what went wrong so far, and the exit status that adds up to."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from reccli.cli import streams
from reccli.errors import ReccliError, Unread
from reccli.files import find, load
from reccli.model import Json
from reccli.recording.reading import Recording
from reccli.render import json_lines, words

if TYPE_CHECKING:
    from reccli.recording.conversations import Conversation
    from reccli.render.screen import Screen

Item = TypeVar("Item")

FINE, FINDINGS, TROUBLE = range(3)

_PROGRESS_AFTER_SECONDS = 0.5

_MOST_WARNINGS = 5


class Run:
    def __init__(self, exits: ExitStack, color: str, *, paged: bool) -> None:
        self.status = FINE
        self.is_terminal = sys.stdout.isatty()
        self._exits = exits
        self._color = color == "always" or (color == "auto" and streams.wants_color(self.is_terminal))
        self._width = shutil.get_terminal_size().columns
        self._wants_pager = paged and self.is_terminal
        self._progress = ExitStack()
        self._has_output = False

    def screen(self) -> "Screen":
        from reccli.render.screen import Screen

        self._start_output()
        fit = self.is_terminal or "COLUMNS" in os.environ
        return Screen(streams.write, width=self._width, color=self._color, fit=fit)

    def write(self, data: bytes) -> None:
        self._start_output()
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        if self.is_terminal:
            sys.stdout.flush()

    def print(self, line: str) -> None:
        self._start_output()
        streams.write(line + "\n")

    def write_json(self, objects: bytes | Iterable[Json]) -> None:
        if isinstance(objects, bytes):
            data = objects
        else:
            data = json_lines.lines(objects)
        if self.is_terminal:
            data = words.safe_json(data.decode()).encode()
        self.write(data)

    def save_page(self, file: str, page: str) -> None:
        from reccli.files import outputs

        if file == find.STDIN:
            self.write(page.encode())
            return
        outputs.write_page(file, page)
        self.note(f"wrote {file}")

    def _start_output(self) -> None:
        if self.is_terminal:
            self._has_output = True
            self._progress.close()
        if self._wants_pager:
            self._wants_pager = False
            self._exits.enter_context(streams.pager())

    def note(self, message: str, label: str = "") -> None:
        sys.stdout.flush()
        streams.tell(message, label)

    def warn(self, place: str, message: str) -> None:
        self.note(f"{place}: {message}", "warning")

    def warn_of_many(self, messages: Sequence[str], *, full: bool = False) -> None:
        """Warnings that have one cause."""
        shown = messages if full or len(messages) <= _MOST_WARNINGS + 1 else messages[:_MOST_WARNINGS]
        for message in shown:
            self.note(message, "warning")
        if len(shown) < len(messages):
            self.note(f"and {len(messages) - len(shown):,} more such files (--full lists them)", "warning")

    def fail(self, error: ReccliError) -> None:
        self.status = TROUBLE
        self.note(str(error), "error")

    def found(self) -> None:
        """There are findings or differences. Trouble outranks them."""
        self.status = max(self.status, FINDINGS)

    def each(
        self,
        paths: Sequence[str] | None,
        work: Callable[[Recording], Item | None],
        *,
        parallel: bool = True,
        lenient: bool = False,
        excused: tuple[type[ReccliError], ...] = (),
        unread: list[Unread] | None = None,
    ) -> Iterator[Item]:
        """What `work` makes of each recording. One bad file never stops the others.

        An `excused` error is only a warning, unless the user named the file. Files in an unknown format go to `unread`.
        """
        targets = find.targets(paths, lenient=lenient)
        results = self.track(load.each(targets, work, parallel=parallel), len(targets))
        for target, result in zip(targets, results, strict=True):
            is_named = isinstance(target, find.Target) and target.named
            if isinstance(result, Unread) and unread is not None:
                unread.append(result)
            if isinstance(result, Unread) and not is_named:
                continue
            if isinstance(result, excused) and not is_named:
                self.note(str(result), "warning")
            elif isinstance(result, ReccliError):
                self.fail(result)
            elif result is not None:
                yield result

    def each_conversation(
        self,
        paths: Sequence[str] | None,
        work: Callable[["Conversation"], Item],
        *,
        lenient: bool = False,
        excused: tuple[type[ReccliError], ...] = (),
        apart: bool = False,
    ) -> Iterator[Item]:
        """The same for each test's turns together, in all their files, unless files can be taken `apart`."""
        from reccli.files import test_groups

        members = []
        first_pass = partial(test_groups.alone_or_member, work, apart)
        for result in self.each(paths, first_pass, lenient=lenient, excused=excused):
            if isinstance(result, test_groups.Member):
                members.append(result)
            else:
                yield result
        groups = test_groups.gather(members)
        for group in self.track(groups, len(groups)):
            try:
                yield work(group.load())
            except ReccliError as error:
                self.fail(error)

    def track(self, items: Iterable[Item], total: int) -> Iterator[Item]:
        """Show a progress bar once the work turns out long, unless output has begun on the same terminal."""
        due: float | None = time.monotonic() + _PROGRESS_AFTER_SECONDS
        advance = None
        with self._progress:
            for done, item in enumerate(items, 1):
                if due and time.monotonic() > due:
                    due, advance = None, self._show_progress(done, total)
                if advance:
                    advance()
                yield item

    def _show_progress(self, done: int, total: int) -> Callable[[], None] | None:
        if not sys.stderr.isatty() or self._has_output:
            return None
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress

        columns = ("reading", BarColumn(), MofNCompleteColumn(), "files")
        bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        task = self._progress.enter_context(bar).add_task("", total=total, completed=done - 1)
        return lambda: bar.advance(task)


@contextmanager
def running(color: str = "auto", *, paged: bool = False, only_prints: bool = False) -> Iterator[Run]:
    """Run a command's body, then exit with its status. One that `only_prints` stops when its reader does."""
    if not only_prints:
        streams.outlast_the_reader()
    try:
        with ExitStack() as exits:
            run = Run(exits, color, paged=paged)
            yield run
            sys.stdout.flush()
    except BrokenPipeError:
        raise streams.ReaderLeft(run.status) from None
    except KeyboardInterrupt as interrupt:
        raise streams.Interrupted(*interrupt.args) from None
    sys.exit(run.status)
