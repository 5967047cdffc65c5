"""Run a project's pytest in a fork of a process that has imported pytest and the SDK already.

Those imports are most of a small suite's time. A fork has its own folder, environment, streams and exit status, and it
imports the probe and the recorder anew. Tests of start-up or signals use a new interpreter instead.
"""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests import forking

_HERE = Path(__file__).parent
_SOCKETS = "WARM_PYTEST_SOCKETS"
INTERPRETERS = list(filter(None, [sys.executable, os.environ.get("RECORDERS_PYTHON")]))


def command(python=sys.executable):
    """Return the words that stand for `python -m pytest`."""
    if not forking.IS_AVAILABLE:
        return [python, "-m", "pytest"]
    address = Path(os.environ.get(_SOCKETS, ""), str(INTERPRETERS.index(python)))
    return [sys.executable, "-S", str(_HERE / "client.py"), str(address)]


@contextmanager
def servers():
    """Run one server for each interpreter. The workers of pytest-xdist share them."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        os.environ[_SOCKETS] = folder
        for number, python in enumerate(INTERPRETERS):
            with socket.create_server(f"{folder}/{number}", family=socket.AF_UNIX) as listener:
                server = stack.enter_context(subprocess.Popen([python, "-P", _HERE / "server.py"], stdin=listener))
            stack.callback(server.kill)
        yield
