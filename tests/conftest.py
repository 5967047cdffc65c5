import compileall
import contextlib
import gc
import os
import sysconfig

import pytest
from hypothesis import HealthCheck, settings

from tests import forking, warm_pytest

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), derandomize=False, max_examples=3000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


def pytest_configure(config):
    gc.set_threshold(100_000, 20, 20)  # the SDKs' thousands of classes make each collection slow
    if hasattr(config, "workerinput"):
        return
    # Under PYTHONDONTWRITEBYTECODE, every new process would compile reccli again.
    compileall.compile_dir(config.rootpath / "reccli", quiet=2, workers=0)
    if forking.IS_AVAILABLE:
        stack = contextlib.ExitStack()
        stack.enter_context(warm_pytest.servers())
        config.add_cleanup(stack.close)


@pytest.fixture(scope="session", autouse=True)
def fork_server(pytestconfig):
    if forking.IS_AVAILABLE:
        with contextlib.chdir(pytestconfig.rootpath):
            forking.start_server()


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test runs in an empty folder, free of the developer's terminal, git and CI settings."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("GIT_", "PYTEST_XDIST", "PYTEST_ADDOPTS", "RECCLI_")) or name in (
            "BUILD_NUMBER",
            "CI",
            "COLUMNS",
            "FORCE_COLOR",
            "NO_COLOR",
            "VISUAL",
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # a pytest that a test starts names its own plugins
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "tests")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "tests@example.com")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])
