"""A `Workspace` holds all that is remembered about a project. It finds and loads recordings, and applies plans.

Nothing here prints or exits, and all of it may run in any thread.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, TypeVar

from reccli.errors import ReccliError, Unread
from reccli.project import find, load, roots
from reccli.project.body_files import BodyFiles
from reccli.project.find import Target
from reccli.project.selection import may_be_of_test
from reccli.project.settings import SettingsFinder
from reccli.recording.reading import Recording

if TYPE_CHECKING:  # these are imported on first use, since `show` and `ls` need none of them
    from reccli.model.changes import FileChange
    from reccli.project.git import Git
    from reccli.project.source_tree import Project
    from reccli.recording.turns import Conversation

Item = TypeVar("Item")
ErrorTypes = tuple[type[ReccliError], ...]


class Reporter(Protocol):
    """Where a workspace sends what the user should hear while the work goes on."""

    def fail(self, error: ReccliError) -> None:
        """Report that one file failed. The work goes on with the other files."""

    def warn(self, message: str) -> None: ...

    def warn_of_many(self, messages: Sequence[str]) -> None:
        """Report warnings that share one cause, and so may be shortened."""

    def pass_over(self, unread: Unread) -> None:
        """Report a file that looks like a recording but was not read, so that nobody takes it for checked."""

    def note(self, message: str) -> None: ...

    def track(self, items: Iterable[Item], total: int, doing: str = "reading", what: str = "files") -> Iterator[Item]:
        """Yield the items, and show how many are done."""


class Workspace:
    """The recordings under some paths, with their project's settings, git repository and source.

    With no paths, those in the settings count, or else the current folder. A hook is handed every file of a commit, so
    with `lenient` a named file that is no recording is passed over, as it would be in a folder.
    """

    def __init__(
        self,
        paths: Sequence[str] | None,
        reporter: Reporter,
        *,
        lenient: bool = False,
        suffixes: tuple[str, ...] | None = None,
    ) -> None:
        self.paths = list(paths or ())
        self.reporter = reporter
        self._lenient = lenient
        self._suffixes = suffixes  # of the files in a folder that are read

    @cached_property
    def settings(self) -> SettingsFinder:
        return SettingsFinder()

    @cached_property
    def body_files(self) -> BodyFiles:
        return BodyFiles(self.settings)

    @cached_property
    def git(self) -> "Git":
        from reccli.project.git import Git

        return Git()

    @cached_property
    def root(self) -> Path:
        return roots.find_root(self.paths, self.settings)

    @cached_property
    def project(self) -> "Project":
        from reccli.project.source_tree import Project

        return Project(self.root)

    def refresh(self) -> None:
        """Forget all that was read from disk. Call it after anything else has changed files, such as a test run."""
        for name, member in vars(Workspace).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)

    @property
    def paths_or_defaults(self) -> list[str]:
        return self.paths or self.settings.default_paths()

    def find_targets(self) -> list[Target | ReccliError]:
        """Return each file that may be a recording once, and an error for each path that leads nowhere."""
        targets = find.targets(self.paths_or_defaults, self.settings, lenient=self._lenient, suffixes=self._suffixes)
        return self.body_files.merge_into_recordings(targets, add_recordings=self._lenient)

    def find_files(self) -> list[str]:
        """Return every file under the paths, body files included."""
        targets = find.targets(self.paths_or_defaults, self.settings, suffixes=find.ANY_SUFFIX)
        return [target.path for target in targets if isinstance(target, Target)]

    def load(self, name: str) -> Recording:
        """Read one recording, given its path or the start of its hash."""
        return load.load(find.resolve(name, self.settings))

    def attempt_each(
        self, work: Callable[[Recording], Item], *, parallel: bool = True, test: str | None = None
    ) -> Iterator[tuple[Item | ReccliError | None, bool]]:
        """Yield for each file what `work` returns or raises, and whether the user named the file.

        With a `test`, as `--test` gives it, files that are plainly of other tests are not read.
        """
        targets = self.find_targets()
        if test:
            targets = [each for each in targets if not isinstance(each, Target) or may_be_of_test(test, each.path)]
        results = self.reporter.track(load.each(targets, work, parallel=parallel), len(targets))
        for target, result in zip(targets, results, strict=True):
            is_named = isinstance(target, Target) and target.named
            if isinstance(result, Unread) and not is_named:
                self.reporter.pass_over(result)
            yield result, is_named

    def each(
        self,
        work: Callable[[Recording], Item | None],
        *,
        parallel: bool = True,
        excused: ErrorTypes = (),
        on_unread: Callable[[Unread], None] = lambda _: None,
        test: str | None = None,
    ) -> Iterator[Item]:
        """Yield what `work` returns for each recording, other than None. One bad file never stops the others.

        An `excused` error is only a warning, unless the user named the file.
        `on_unread` is given each file in an unknown format.
        """
        for result, is_named in self.attempt_each(work, parallel=parallel, test=test):
            if isinstance(result, Unread):
                on_unread(result)
            if isinstance(result, Unread) and not is_named:
                continue
            if isinstance(result, excused) and not is_named:
                self.reporter.warn(str(result))
            elif isinstance(result, ReccliError):
                self.reporter.fail(result)
            elif result is not None:
                yield result

    def each_conversation(
        self,
        work: Callable[["Conversation"], Item],
        *,
        parallel: bool = True,
        excused: ErrorTypes = (),
        apart: bool = False,
    ) -> Iterator[Item]:
        """Yield what `work` returns for each test's files together. With `apart`, it is given one file at a time."""
        from reccli.project import turn_groups

        deferred = []
        for result in self.each(partial(turn_groups.work_or_defer, work, apart), parallel=parallel, excused=excused):
            if isinstance(result, turn_groups.TurnFile):
                deferred.append(result)
            else:
                yield result
        groups = turn_groups.gather(deferred)
        for group in self.reporter.track(groups, len(groups)):
            try:
                yield work(group.load())
            except ReccliError as error:
                self.reporter.fail(error)

    def apply(
        self,
        groups: Iterable[Sequence["FileChange"]],
        *,
        dry_run: bool = False,
        is_final: bool = True,
        on_change: Callable[["FileChange"], None] = lambda _: None,
    ) -> list["FileChange"]:
        """Make each group of changes whole or not at all, and return the changes that were made, without their content.

        Afterwards the workspace reads the project afresh. If the changes are final, the baseline follows any renames.
        """
        from reccli.project import plan

        done = []
        try:
            for result in plan.carry_out(groups, pretend=dry_run):
                if isinstance(result, ReccliError):
                    self.reporter.fail(result)
                    continue
                done.append(plan.without_content(result))
                on_change(result)
                self._warn_if_shared(result.path)
        finally:
            if not dry_run:
                self.follow_renames(done if is_final else [])
                self.refresh()
        return done

    def follow_renames(self, changes: Sequence["FileChange"]) -> None:
        from reccli.project import baseline

        for file in baseline.follow_renames(changes, self.settings):
            self.reporter.note(f"carried their entries along in {file}")

    def _warn_if_shared(self, path: str) -> None:
        recordings = self.body_files.find_recordings(path)
        if len(recordings) > 1:
            self.reporter.warn(f"{path} is the body of {' and '.join(recordings)}, so the change is to each of them")
