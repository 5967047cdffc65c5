"""Runs at the start of every Python process under `reccli trace`, in the tests' own environment.

So it uses only the standard library of Python 3.8, and must never let an error reach the tests.
"""

from __future__ import annotations

import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))
_PLUGIN = "_reccli_probe"
_CODE = (".py", ".pyc", ".so", ".pyd")

_seen: set[str] = set()


def log(*fields: object) -> None:
    """Append one record to this process's log. The log is opened anew each time, as servers close what they inherit."""
    handle = os.open(os.path.join(_HERE, f"{os.getpid()}.log"), os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
    try:
        os.write(handle, ascii(fields).encode() + b"\n")
    finally:
        os.close(handle)


def _opened(path: object) -> None:
    if isinstance(path, (str, bytes, os.PathLike)):
        name = os.path.abspath(os.fsdecode(path))
        if name not in _seen and not name.endswith(_CODE) and not name.startswith(_HERE):
            _seen.add(name)
            log("open", name)


def _started(arguments: object, environment: object) -> None:
    """Note a Python child that this file will not reach, since it could read recordings unseen."""
    words = [os.fsdecode(word) for word in arguments] if isinstance(arguments, (list, tuple)) else []
    if not words or not os.path.basename(words[0]).lower().startswith(("python", "pypy", "uvicorn", "gunicorn")):
        return
    variables = environment if isinstance(environment, dict) else os.environ
    is_isolated = any(word in ("-I", "-E", "-S") for word in words[1:3])
    if is_isolated or _HERE not in os.fsdecode(variables.get("PYTHONPATH", "")):
        log("untraced", os.path.basename(words[0]))


def _audit(event: str, arguments: tuple[object, ...]) -> None:
    try:
        if event == "open":
            _opened(arguments[0])
        elif event == "os.rename":
            _opened(arguments[1])
        elif event == "subprocess.Popen":
            _started(arguments[1], arguments[3])
        elif event == "import" and arguments[0] == "_pytest.config":
            # Set only now, and unset by the plugin, or a child without our path would fail to import it.
            os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, [os.environ.get("PYTEST_PLUGINS"), _PLUGIN]))
    except Exception:
        pass


def _run_the_original() -> None:
    """This file hides any other `sitecustomize`, so it hands over to that one."""
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    elsewhere = [entry for entry in sys.path if os.path.abspath(entry) != _HERE]
    spec = PathFinder.find_spec("sitecustomize", elsewhere)
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module = module_from_spec(spec)
        spec.loader.exec_module(module)


sys.modules["_reccli_log"] = sys.modules[__name__]
sys.addaudithook(_audit)
_run_the_original()
