"""Import the slow libraries once, then run pytest in a fork for each client. Standard input is the listening socket."""

import atexit
import gc
import importlib
import importlib.util
import json
import os
import select
import signal
import socket
import sys

MODULES = [  # those that the interpreter lacks are passed over
    *("pytest", "pdb", "xdist.plugin", "openai.resources", "httpcore", "httpcore2", "anyio._backends._asyncio"),
    *("vcr", "cassetter.pytest_plugin", "aiohttp", "ogx.testing.api_recorder"),
    "ogx.providers.inline.file_processor.pypdf.adapter",
    "ogx.providers.remote.tool_runtime.tavily_search.tavily_search",
]
IMPORTED_ANEW = ("vcr", "cassetter", "ogx.testing", "xdist")  # the probe and pytest hook into these imports


def warm_up():
    from _pytest.config import default_plugins

    for name in [*(f"_pytest.{plugin}" for plugin in default_plugins), *MODULES]:
        if importlib.util.find_spec(name.partition(".")[0]):
            importlib.import_module(name)
    for name, module in list(sys.modules.items()):
        if name.startswith(IMPORTED_ANEW) and module.__file__.endswith(".py"):
            del sys.modules[name]


def start_as_python_would(folder, environment):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.dont_write_bytecode = bool(environment.get("PYTHONDONTWRITEBYTECODE"))
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    sys.modules.pop("sitecustomize", None)
    if importlib.util.find_spec("sitecustomize"):
        importlib.import_module("sitecustomize")
    sys.path.insert(0, folder)


def run_pytest(connection):
    import pytest

    _, streams, _, _ = socket.recv_fds(connection, 1, 3)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    arguments, folder, environment = json.load(connection.makefile("rb"))
    start_as_python_would(folder, environment)
    sys.argv = ["pytest", *arguments]
    # The probe adds its plugin when it sees pytest being imported. Here that was before the probe came.
    is_traced = "_reccli_log" in sys.modules
    return int(pytest.main(plugins=["_reccli_probe"] if is_traced else []))


def exit_with(function, *arguments):
    """Exit with a function's status. Its exit handlers run, but the slow rest of Python's shutdown does not."""
    status = 1

    @atexit.register  # the last to be registered runs first
    def leave():
        sys.stdout.flush()
        os._exit(status)

    status = function(*arguments)
    sys.exit()


def answer(connection):
    """Report how pytest ended. It has a process of its own, since a test may crash it."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    child = os.fork()
    if child == 0:
        exit_with(run_pytest, connection)
    connection.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    return 0


gc.disable()  # collecting the SDK's many classes takes a third of a run
listener = socket.socket(fileno=0)
select.select([listener], [], [])  # a run of tests that start no suite pays nothing
warm_up()
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
while True:
    with listener.accept()[0] as client:
        if os.fork() == 0:
            exit_with(answer, client)
