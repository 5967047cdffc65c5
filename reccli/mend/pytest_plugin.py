"""The pytest plugin. pytest imports it on every run, so without `--reccli` it does nothing and imports nothing."""

from typing import Any


def pytest_addoption(parser: Any) -> None:
    explanation = "Explain each request that no recording holds, and fail on drift that no baseline accepts."
    parser.getgroup("reccli").addoption("--reccli", action="store_true", help=explanation)


def pytest_configure(config: Any) -> None:
    is_xdist_worker = hasattr(config, "workerinput")  # it inherits the probe, and the controller reports for it
    if config.getoption("reccli") and not is_xdist_worker:
        from reccli.mend.pytest_report import MissReporter

        config.pluginmanager.register(MissReporter(config))
