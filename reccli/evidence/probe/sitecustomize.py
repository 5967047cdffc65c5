"""Logs the files that a Python process opens. It runs at the start of every Python process under `reccli trace`.

That is the tests' own environment, so it uses only the standard library of Python 3.8, and must never let an error
reach the tests.
"""

from __future__ import annotations

import os
import sys
from contextlib import suppress

TYPE_CHECKING = False  # every process of the run would pay for importing `typing`
if TYPE_CHECKING:
    from typing import Any

_HERE = os.path.dirname(os.path.abspath(__file__))
_PLUGIN = "_reccli_probe"
# The key for requests is an entry of PYTHONPATH, so it reaches every process that the probe does, and no file.
_KEY_ENTRY = os.path.join(_HERE, "key-")
key = os.environ.get("PYTHONPATH", "").partition(_KEY_ENTRY)[2].partition(os.pathsep)[0]
_CODE = (".py", ".pyc", ".so", ".pyd")
# Libraries start these with an environment of their own.
_NEVER_PYTHON = ("git", "uname", "ldconfig", "ld", "gcc", "cc", "objdump", "file", "which", "lscpu", "sysctl", "ps")

_RECORDERS = ("vcr.cassette", "cassetter.cassette", "ogx.testing.api_recorder", "llama_stack.testing.api_recorder")

# Tests may patch these, to fake a file system or to forbid blocking calls.
_os_open, _write, _close, _getcwd, _getpid = os.open, os.write, os.close, os.getcwd, os.getpid

_seen: set[str] = set()
_followed: set[str] = set()
_loaded: dict[str, Any] = {}
loading: list[list[str]] = []  # while a recorder loads a cassette, the files that are opened go here
is_paused = False  # while reccli itself reads recordings in this process


def log(*fields: object) -> None:
    """Append one record to this process's log. The log is opened anew each time, as servers close what they inherit."""
    if is_paused:
        return
    with suppress(OSError):  # the run is over, and its folder gone
        handle = _os_open(os.path.join(_HERE, f"{_getpid()}.log"), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
        try:
            _write(handle, ascii(fields).encode() + b"\n")
        finally:
            _close(handle)


def log_encrypted(*fields: object) -> None:
    """Append a record that may hold a credential."""
    if key:
        log("encrypted", _loaded["_reccli_cipher"].encrypt(key, ascii(fields)))
    else:
        log("unfollowed", "a recorder", "PYTHONPATH was changed")


def absolute(path: Any) -> str:
    name = os.fsdecode(path)
    if not os.path.isabs(name):
        name = os.path.join(_getcwd(), name)
    return os.path.normpath(name)


def _opened(path: object) -> None:
    if not isinstance(path, (str, bytes, os.PathLike)):
        return
    name = absolute(path)
    if name.endswith(_CODE) or name.startswith(_HERE):
        return
    if loading:
        loading[-1].append(name)
    elif name not in _seen:
        _seen.add(name)
        log("open", name)


def _started(arguments: Any, environment: object) -> None:
    """Log a child process that the probe will not reach.

    The child could be a Python that reads recordings, or could start one.
    """
    if not isinstance(arguments, (list, tuple)):
        arguments = [arguments]
    words = " ".join(map(os.fsdecode, arguments)).split()
    if not words or os.path.basename(words[0]) in _NEVER_PYTHON:
        return
    variables: Any = os.environ if environment is None else environment
    path = os.fsdecode(variables.get("PYTHONPATH", ""))
    if _HERE not in path or _drops_the_probe(words) or _drops_the_probe(_interpreter(words[0])):
        log("untraced", os.path.basename(words[0]))


def _drops_the_probe(words: list[str]) -> bool:
    for position, word in enumerate(words):
        program, following = os.path.basename(word).lower(), words[position + 1 : position + 3]
        if word.startswith("PYTHONPATH=") and "$PYTHONPATH" not in word.replace("{", "") and _HERE not in word:
            return True
        if program.startswith(("python", "pypy")) and {"-I", "-E", "-S"}.intersection(following):
            return True
        if program == "env" and (following[:1] == ["-i"] or following == ["-u", "PYTHONPATH"]):
            return True
    return False


def _interpreter(program: str) -> list[str]:
    """Return the words of a script's `#!` line, or none if the program is not a script."""
    import shutil

    path = shutil.which(program)
    if path is None:
        return []
    with open(path, "rb") as script:
        line = script.readline(256)
    if not line.startswith(b"#!"):
        return []
    return os.fsdecode(line[2:]).split()


def _audit(event: str, arguments: tuple[object, ...]) -> None:
    try:
        if event == "open":
            _opened(arguments[0])
        elif event == "os.rename":
            _opened(arguments[1])
        elif event == "subprocess.Popen":
            _started(arguments[1], arguments[3])
        elif event in ("os.exec", "os.posix_spawn"):
            _started(arguments[1], arguments[2])
        elif event == "os.system":
            _started(arguments[0], None)
        elif event == "import" and arguments[0] in _RECORDERS:
            sys.meta_path.sort(key=lambda finder: not isinstance(finder, _RecorderFinder))  # pytest puts its own first
        elif event == "import" and arguments[0] == "_pytest.config":
            # Set only now, and unset by the plugin, or a child without our path would fail to import it.
            os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, [os.environ.get("PYTEST_PLUGINS"), _PLUGIN]))
    except Exception:
        log("missed", event)


class _RecorderFinder:
    """An import hook that has the probe follow each recorder as soon as the recorder's module has run."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if name == _PLUGIN:  # xdist gives its workers a `sys.path` that may lack this folder
            return _own_spec(name)
        if name == "_pytest.helpconfig" and "PYTEST_CURRENT_TEST" not in os.environ:
            log("launch", _getpid())  # pytest imports this as it begins, and may yet fail before its session does
        if name not in _RECORDERS:
            return None
        others = [finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec")]
        spec: Any = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec is None or spec.loader is None:
            return None
        run = spec.loader.exec_module

        def exec_module(module: Any) -> None:
            run(module)
            if module.__name__ == name:
                _followed.add(name)
                _follow(module)

        spec.loader.exec_module = exec_module
        return spec


def _own_spec(name: str) -> Any:
    from importlib.util import spec_from_file_location

    return spec_from_file_location(name, os.path.join(_HERE, f"{name}.py"))


def _load(name: str) -> Any:
    """Import another module of the probe. It is loaded by its path, since tests may have replaced `sys.path`."""
    from importlib.util import module_from_spec

    if name not in _loaded:
        spec = _own_spec(name)
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        _loaded[name] = module
    return _loaded[name]


def _follow(recorder: Any) -> None:
    _load("_reccli_cipher")  # now, since a test may forbid opening files
    _load("_reccli_recorders").follow(recorder)


def _follow_imported() -> None:
    for name in _RECORDERS:
        if name in sys.modules:
            _followed.add(name)
            _follow(sys.modules[name])


def note_unfollowed() -> None:
    for name in _RECORDERS:
        if name in sys.modules and name not in _followed:
            log("unfollowed", name.partition(".")[0], "it was imported unseen")


def _run_the_original() -> None:
    """Run the environment's own `sitecustomize`, which this file hides."""
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    elsewhere = [entry for entry in sys.path if os.path.abspath(entry) != _HERE]
    spec = PathFinder.find_spec("sitecustomize", elsewhere)
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


sys.modules["_reccli_log"] = sys.modules[__name__]
sys.addaudithook(_audit)
sys.meta_path.insert(0, _RecorderFinder())
if __name__ == "sitecustomize":
    _run_the_original()
else:  # `pytest --reccli` loads the probe into a process that is already running
    _follow_imported()
