"""Carries out `serve`: reads the recordings, listens, and runs a command against the server."""

import gc
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import NamedTuple
from urllib.parse import urlsplit

from reccli.errors import ReccliError
from reccli.evidence import processes
from reccli.evidence.processes import Output
from reccli.live import hosts
from reccli.plurals import counted
from reccli.project.workspace import Workspace
from reccli.serve import environment, trace_log
from reccli.serve.cassette_folder import CassetteFolder
from reccli.serve.handler import RequestHandler
from reccli.serve.library import Library
from reccli.serve.listener import Listener
from reccli.serve.options import RecordingOptions, ServerOptions
from reccli.serve.tally import Observer

_SECONDS_BETWEEN_LOOKS = 0.25
_SECONDS_IN_SILENCE = 0.5
_SECONDS_FOR_REPLIES = 7  # CI runners and container engines kill a process about ten seconds after they ask it to stop
_GATEWAY_TIMEOUT = 504


class Server:
    def __init__(self, workspace: Workspace, options: RecordingOptions) -> None:
        self._workspace = workspace
        self._options = options
        self._environment = dict(os.environ)  # before a trace's probe is taken out of it
        self.library = Library(workspace, _choose_folder(workspace) if options.upstreams else None)

    def load(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        library = self.library
        library.read_all(meanwhile)
        if self._options.upstreams or any(file.entries for file in library.catalog.files.values()):
            return
        if library.damaged:
            raise library.damaged[0]
        raise ReccliError("there are no recordings with requests to serve", "To record some, add --upstream URL.")

    @contextmanager
    def listening(
        self, host: str, port: int, server_options: ServerOptions, observer: Observer
    ) -> Iterator["RunningServer"]:
        """Read the recordings, and answer requests within the block."""
        upstreams = self._options.upstreams
        listener = Listener(host, port)
        _refuse_a_loop(listener, upstreams)
        with trace_log.keeping() as log:
            self.load(meanwhile=_import_for_answering)
            from reccli.serve import web_server

            log.note_served(self.library.catalog.files)
            handler = RequestHandler(self._workspace, self.library, self._options, log, observer)
            gc.freeze()  # the recordings stay, and what each request leaves behind must go soon
            gc.set_threshold(10_000, 10, 10)
            variables = environment.point_at(listener.address, listener.host, self._environment, upstreams)
            try:
                with web_server.serving(listener, handler, server_options), _repeating(handler.look_at_files):
                    yield RunningServer(listener.address, variables, handler)
                    self._wait_for_replies(handler)
            finally:
                if self.library.folder:
                    self.library.folder.tidy()

    def _wait_for_replies(self, handler: RequestHandler) -> None:
        """Wait a little for the replies that are still being recorded. A client may leave before its reply's end."""
        if not (forwarder := handler.forwarder):
            return

        def wait(seconds: float) -> None:
            deadline = time.monotonic() + seconds
            while forwarder.under_way and time.monotonic() < deadline:
                time.sleep(0.01)

        with suppress(KeyboardInterrupt):
            wait(_SECONDS_IN_SILENCE)
            if calls := forwarder.under_way.copy():
                what = f"{counted(len(calls), 'request')} of {', '.join(sorted({call.path for call in calls}))}"
                self._workspace.reporter.note(
                    f"waiting up to {_SECONDS_FOR_REPLIES} s for the upstream to finish {what}"
                )
                wait(_SECONDS_FOR_REPLIES)
        for call in forwarder.under_way.copy():
            forwarder.give_up(call, _GATEWAY_TIMEOUT, ReccliError("the run ended before the reply did"))


class RunningServer(NamedTuple):
    address: str
    environment: dict[str, str]
    handler: RequestHandler

    def run(self, command: str, *, on_standard_error: bool) -> int:
        """Run a shell command with its SDKs pointed at the server, and return its exit status."""
        output = Output.ON_STANDARD_ERROR if on_standard_error else Output.SHOWN
        return processes.run(command, output, self.environment).status


def _import_for_answering() -> None:
    """Import the libraries that take longest, so that neither the start nor the first miss waits for them."""
    import_module("reccli.serve.web_server")
    import_module("deepdiff")


@contextmanager
def _repeating(work: Callable[[], None]) -> Iterator[None]:
    is_over = threading.Event()

    def repeat() -> None:
        while not is_over.wait(_SECONDS_BETWEEN_LOOKS):
            work()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def _choose_folder(workspace: Workspace) -> CassetteFolder:
    first, *others = workspace.paths_or_defaults
    if others or (os.path.lexists(first) and not os.path.isdir(first)):
        raise ReccliError("--upstream needs one folder to record into", "Give that folder as the only PATH.")
    return CassetteFolder(first, workspace.settings)


def _refuse_a_loop(listener: Listener, upstreams: Mapping[str, str]) -> None:
    for url in map(urlsplit, upstreams.values()):
        if url.port == listener.port and hosts.is_loopback(url.hostname or ""):
            raise ReccliError("--upstream is this server's own address", "Give --port another number.")
