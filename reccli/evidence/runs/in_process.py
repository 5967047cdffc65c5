"""Traces the process that reccli itself is loaded in, and all that it starts. `pytest --reccli` uses this."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from reccli.evidence import watch
from reccli.evidence.watch import Observed, PlacedProbe

_PROBE_MODULE = "_reccli_log"
_PYTEST_PLUGIN = "_reccli_probe"


class OwnTrace:
    """The probe in this process. Under `reccli trace` it is there already, and that one is used."""

    def __init__(self) -> None:
        self._cleanup = ExitStack()
        self.pytest_plugin: ModuleType | None = None  # to register, unless pytest has done so
        self._probe: Any = sys.modules.get(_PROBE_MODULE)
        if self._probe is None or not os.path.exists(str(self._probe.__file__)):
            self._probe = self._load_probe(self._cleanup.enter_context(watch.placed_probe()))
        self._folder = Path(self._probe.__file__).parent

    def _load_probe(self, placed: PlacedProbe) -> ModuleType:
        self._cleanup.enter_context(_variable("PYTHONPATH", watch.python_path_with(placed)))
        self._cleanup.enter_context(_variable("PYTEST_CURRENT_TEST", None))
        spec = spec_from_file_location(_PROBE_MODULE, placed.folder / "sitecustomize.py")
        assert spec
        assert spec.loader
        sys.modules[_PROBE_MODULE] = probe = module_from_spec(spec)
        spec.loader.exec_module(probe)
        self._cleanup.callback(setattr, probe, "is_paused", True)  # an audit hook cannot be removed
        self._cleanup.callback(sys.modules.pop, _PYTEST_PLUGIN, None)
        self.pytest_plugin = import_module(_PYTEST_PLUGIN)
        return probe

    @contextmanager
    def paused(self) -> Iterator[Observed]:
        """Yield what was observed so far. What reccli reads within the block is not taken for a test's reading."""
        self._probe.note_unfollowed()
        with unseen(self._folder):
            yield watch.read_logs(PlacedProbe(self._folder, self._probe.key), 0)

    def close(self) -> None:
        self._cleanup.close()


@contextmanager
def unseen(probe_folder: Path) -> Iterator[None]:
    """Keep the probe from logging what this process and its workers read within the block."""
    elsewhere = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if Path(path) != probe_folder]
    probe: Any = sys.modules.get(_PROBE_MODULE, SimpleNamespace())
    probe.is_paused = True
    try:
        with _variable("PYTHONPATH", os.pathsep.join(elsewhere) or None):
            yield
    finally:
        probe.is_paused = False


@contextmanager
def _variable(name: str, value: str | None) -> Iterator[None]:
    def put(text: str | None) -> None:
        os.environ.pop(name, None)
        if text is not None:
            os.environ[name] = text

    before = os.environ.get(name)
    put(value)
    try:
        yield
    finally:
        put(before)
