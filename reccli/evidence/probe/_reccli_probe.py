"""The pytest plugin of `reccli trace`, which logs what was collected and how each test ended.

It must run on Python 3.8 without reccli.
"""

from __future__ import annotations

import glob
import os
import sys
from typing import Any

_log = sys.modules["_reccli_log"].log

# pytest has read the variable by now. A pytest that a test starts is not part of the run.
_others = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name and name != __name__]
if _others:
    os.environ["PYTEST_PLUGINS"] = ",".join(_others)


class _Reporter:
    def __init__(self, config: Any) -> None:
        self.config = config

    def pytest_sessionstart(self) -> None:
        _log("start", os.getpid())
        if not hasattr(self.config, "workerinput"):  # which xdist gives its workers
            _log("process", os.getpid(), os.getppid())
        for argument in self.config.args:
            if "::" in argument:  # pytest collects only part of this file, and reports nothing as deselected
                _log("partial", os.path.abspath(argument.partition("::")[0]))
        for path in self.config.getoption("ignore", None) or ():
            _log("partial", os.path.abspath(path))
        for pattern in self.config.getoption("ignore_glob", None) or ():
            for path in glob.glob(os.path.join("**", pattern), recursive=True):
                _log("partial", os.path.abspath(path))
        if self.config.getoption("lf", False) or self.config.getoption("stepwise", False):
            _log("narrowed")
        if self.config.getoption("setuponly", False) or self.config.getoption("collectonly", False):
            _log("only-prepared")

    def pytest_keyboard_interrupt(self) -> None:  # also for `pytest.exit`, which may give any status
        _log("stopped")

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            _log("collection-failed", report.nodeid)
        elif report.skipped:
            _log("partial", os.path.join(str(self.config.rootdir), report.nodeid.partition("::")[0]))

    def pytest_itemcollected(self, item: Any) -> None:
        path = str(getattr(item, "path", None) or item.fspath)
        _log("collected", path, item.nodeid)
        parameters = getattr(getattr(item, "callspec", None), "params", {})
        if any(type(value).__name__ == "NotSetType" for value in parameters.values()):  # its list of them is empty here
            _log("partial", path)

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "???":  # how xdist reports the test that a worker died in
            _log("crashed")
        _log("report", report.nodeid, report.when, report.outcome)

    def pytest_sessionfinish(self, session: Any, exitstatus: int) -> None:
        most_failures = session.config.getoption("maxfail", 0)
        if session.shouldstop or session.shouldfail or 0 < (most_failures or 0) <= session.testsfailed:
            _log("stopped")
            exitstatus = 1
        sys.modules["_reccli_log"].note_unfollowed()
        _log("finish", int(exitstatus))


def pytest_configure(config: Any) -> None:
    if "PYTEST_CURRENT_TEST" not in os.environ:
        config.pluginmanager.register(_Reporter(config))
