"""One run of a command: it prints output, warnings and progress, and keeps track of the exit status."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, TypeVar

from reccli.errors import ReccliError, Unread
from reccli.model import Json
from reccli.output import streams, words
from reccli.output.json_lines import encode_rows
from reccli.plurals import counted

if TYPE_CHECKING:
    from reccli.output.screen import Screen

Item = TypeVar("Item")

FINE, FINDINGS, TROUBLE = range(3)

_PROGRESS_AFTER_SECONDS = 0.5

_MOST_WARNINGS = 5


class Run:
    def __init__(self, exits: ExitStack, color: str, *, paged: bool, full: bool | None) -> None:
        self.status = FINE
        self._full = full  # None if the command has no --full
        self.unread: dict[str, Unread] = {}
        self._warned_of: set[str] = set()
        self.is_terminal = sys.stdout.isatty()
        self._exits = exits
        self._color = color
        self._width = shutil.get_terminal_size().columns
        self._wants_pager = paged and self.is_terminal
        self._progress = ExitStack()
        self._has_output = False

    def screen(self) -> "Screen":
        from reccli.output.screen import Screen

        self._start_output()
        fit = self.is_terminal or "COLUMNS" in os.environ
        return Screen(streams.write, width=self._width, color=self._wants_color(self.is_terminal), fit=fit)

    def screen_for_notes(self) -> "Screen":
        """Return a screen on standard error."""
        from reccli.output.screen import Screen

        is_terminal = sys.stderr.isatty()
        return Screen(sys.stderr.write, width=self._width, color=self._wants_color(is_terminal), fit=is_terminal)

    def _wants_color(self, is_terminal: bool) -> bool:
        return self._color == "always" or (self._color == "auto" and streams.wants_color(is_terminal))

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
            data = encode_rows(objects)
        if self.is_terminal:
            data = words.safe_json(data.decode()).encode()
        self.write(data)

    def save_page(self, file: str, page: str) -> None:
        from reccli.output.html.page import write_page

        if file == "-":
            self.write(page.encode())
            return
        write_page(file, page)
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

    def warn(self, message: str) -> None:
        self.note(message, "warning")

    def warn_of_many(self, messages: Sequence[str]) -> None:
        """Print the first few of some warnings that share one cause, or with --full all of them."""
        shown = messages
        if not self._full and len(messages) > _MOST_WARNINGS + 1:
            shown = messages[:_MOST_WARNINGS]
        for message in shown:
            self.warn(message)
        self._warned_of.update(shown)
        if len(shown) < len(messages):
            self.warn(f"and {len(messages) - len(shown):,} more such files (--full lists them)")

    def pass_over(self, unread: Unread) -> None:
        self.unread[unread.file or ""] = unread

    def count_unread(self) -> None:
        """Say how many files were not read, and with --full which."""
        unnamed = [str(unread) for unread in self.unread.values() if str(unread) not in self._warned_of]
        if self._full:
            self.warn_of_many(unnamed)
        how_many = counted(
            len(self.unread), "file looks like a recording but was", "files look like recordings but were"
        )
        if unnamed and not self._full:
            command = "`reccli ls --full`" if self._full is None else "--full"
            self.note(f"{how_many} not read ({command} lists {'them' if len(self.unread) > 1 else 'it'})")
        elif self.unread:
            self.note(f"{how_many} not read")

    def warn_of_findings(self, messages: Sequence[str]) -> None:
        """Print warnings that also make the exit status 1."""
        for message in messages:
            self.warn(message)
            self.found()

    def fail(self, error: ReccliError) -> None:
        self.status = TROUBLE
        self.note(str(error), "error")

    def found(self) -> None:
        """Make the exit status 1, for findings or differences, unless an error has made it 2."""
        self.status = max(self.status, FINDINGS)

    def track(self, items: Iterable[Item], total: int, doing: str = "reading", what: str = "files") -> Iterator[Item]:
        """Yield the items, with a progress bar if the work takes long and no output has begun on the same terminal."""
        due: float | None = time.monotonic() + _PROGRESS_AFTER_SECONDS
        advance = None
        with self._progress:
            for done, item in enumerate(items, 1):
                if due and time.monotonic() > due:
                    due, advance = None, self._show_progress(done, total, doing, what)
                if advance:
                    advance()
                yield item

    def _show_progress(self, done: int, total: int, doing: str, what: str) -> Callable[[], None] | None:
        if not sys.stderr.isatty() or self._has_output:
            return None
        from rich.console import Console
        from rich.progress import BarColumn, MofNCompleteColumn, Progress

        columns = (doing, BarColumn(), MofNCompleteColumn(), what)
        bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
        task = self._progress.enter_context(bar).add_task("", total=total, completed=done - 1)
        return lambda: bar.advance(task)


@contextmanager
def running(
    color: str = "auto", *, paged: bool = False, full: bool | None = None, only_prints: bool = False
) -> Iterator[Run]:
    """Run a command's body, then exit with its status. A command that `only_prints` stops when its pipe is closed."""
    if not only_prints:
        streams.ignore_closed_pipes()
    try:
        with ExitStack() as exits:
            run = Run(exits, color, paged=paged, full=full)
            yield run
            sys.stdout.flush()
        run.count_unread()  # last, when a pager has closed
    except BrokenPipeError:
        raise streams.ReaderLeft(run.status) from None
    except KeyboardInterrupt as interrupt:
        raise streams.Interrupted(*interrupt.args) from None
    sys.exit(run.status)
