"""`pytest --reccli`: traces the session, and puts the explanations of `why` into pytest's report."""

import contextlib
import shlex
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from reccli.errors import ReccliError, Unread
from reccli.evidence import traced_commands
from reccli.evidence.runs.in_process import OwnTrace
from reccli.mend import misses
from reccli.mend import why_view as view
from reccli.model.node_ids import NodeId
from reccli.model.sent import DRIFT
from reccli.output.screen import Screen
from reccli.output.words import safe
from reccli.project.workspace import Workspace
from reccli.requests.explanation import Explanation
from reccli.secrets.scrubber import make_scrubber

Item = TypeVar("Item")

_TITLE = "reccli"
_TESTS_FAILED = 1


class _Messages:
    """Collects what a workspace has to say, for the end of pytest's report."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def fail(self, error: ReccliError) -> None:
        self.lines.append(f"error: {error}")

    def warn(self, message: str) -> None:
        self.lines.append(f"warning: {message}")

    def warn_of_many(self, messages: Sequence[str]) -> None:
        self.lines += [f"warning: {message}" for message in messages]

    def pass_over(self, unread: Unread) -> None:
        self.warn(str(unread))

    def note(self, message: str) -> None:
        self.lines.append(message)

    def track(self, items: Iterable[Item], total: int, doing: str = "", what: str = "") -> Iterator[Item]:
        return iter(items)


class MissReporter:
    """Explains at the end of the session, since only then are the requests of all workers and servers known."""

    def __init__(self, config: Any) -> None:
        self._config = config
        self._command = shlex.join(["pytest", *(word for word in config.invocation_params.args if word != "--reccli")])
        self._messages = _Messages()
        self._failures: dict[NodeId, Any] = {}  # the report of each test that ran, if it failed
        self._for_the_summary: list[Explanation] = []
        self._own_trace = OwnTrace()
        if self._own_trace.pytest_plugin:
            config.pluginmanager.register(self._own_trace.pytest_plugin)

    def pytest_runtest_logreport(self, report: Any) -> None:
        test = NodeId.parse(report.nodeid)
        self._failures[test] = self._failures.get(test) or (report if report.failed else None)

    def pytest_sessionfinish(self, session: Any) -> None:
        try:
            found = self._explain()
        except ReccliError as error:
            self._messages.fail(error)
            session.exitstatus = session.exitstatus or _TESTS_FAILED
            return
        by_test: dict[NodeId, list[Explanation]] = {}
        for each in found:
            by_test.setdefault(NodeId.parse(each.sent.test_id or ""), []).append(each)
        for test, its_own in by_test.items():
            traceback: Any = getattr(self._failures.get(test), "longrepr", None)
            if hasattr(traceback, "addsection") and self._config.option.tbstyle not in ("no", "line"):
                traceback.addsection(_TITLE, self._render(its_own))
            else:
                self._for_the_summary += its_own
        if drifted := [each for each in found if each.sent.status == DRIFT]:
            self._messages.note(f"The run fails for {view.amount(drifted)}. To accept all findings instead:")
            self._messages.note("  " + shlex.join(["reccli", "why", "--run", self._command, "--write-baseline"]))
            session.exitstatus = session.exitstatus or _TESTS_FAILED

    def _explain(self) -> list[Explanation]:
        with contextlib.chdir(self._config.invocation_params.dir):
            workspace = Workspace(None, self._messages)
            clean = make_scrubber(workspace.settings.for_current_folder()).clean_sent
            with traced_commands.trace_own_process(workspace, clean, self._own_trace, self._command) as runs:
                if any(trace.opened or trace.unfollowed for trace in runs.traces):
                    self._messages.warn_of_many(runs.blind_spots)
                new = misses.examine_runs(workspace, runs, {}).new
        # Under `reccli trace`, the probe has also logged the tests of any earlier session.
        return [each for each in new if not each.sent.test_id or NodeId.parse(each.sent.test_id) in self._failures]

    def _render(self, explained: Sequence[Explanation]) -> str:
        pieces: list[str] = []
        screen = Screen(pieces.append, width=0, color=False, fit=False)
        view.report(screen, explained, ["--run", self._command], full=False, can_accept=False)
        return "".join(pieces).rstrip("\n")

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not self._for_the_summary and not self._messages.lines:
            return
        terminalreporter.section(_TITLE)
        if self._for_the_summary:
            terminalreporter.line(self._render(self._for_the_summary))
        for line in self._messages.lines:
            terminalreporter.line(safe(line))

    def pytest_unconfigure(self) -> None:
        self._own_trace.close()
