"""Carries out `serve`: reads the recordings, listens, and runs a command against the server."""

import gc
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import NamedTuple
from urllib.parse import urlsplit

from reccli.errors import ReccliError
from reccli.evidence import processes
from reccli.evidence.processes import Output
from reccli.live import hosts
from reccli.meaning import masks
from reccli.project.workspace import Workspace
from reccli.serve import entries, environment, trace_log
from reccli.serve.application import Application, ServerOptions
from reccli.serve.cassette_folder import CassetteFolder
from reccli.serve.catalog import Catalog
from reccli.serve.handler import Observer, RequestHandler
from reccli.serve.listener import Listener


class Server:
    def __init__(self, workspace: Workspace, upstreams: Mapping[str, str]) -> None:
        self._workspace = workspace
        self._upstreams = upstreams
        self._environment = dict(os.environ)  # before a trace's probe is taken out of it
        self.folder = _choose_folder(workspace) if upstreams else None
        self.catalog = Catalog()
        self.damaged: list[ReccliError] = []

    def load(self) -> None:
        """Read the recordings. A path that the user named must be readable, unless it is a new folder to record in."""
        workspace = self._workspace
        if self.folder and not os.path.lexists(self.folder.path):
            return
        work = partial(entries.read_served_file, partial(masks.masks_for_file, workspace.settings))
        folders = [path if os.path.isdir(path) else os.path.dirname(path) for path in workspace.paths_or_defaults]
        for result, is_named in workspace.attempt_each(work):
            if isinstance(result, ReccliError) and (is_named or not os.path.lexists(result.file or "")):
                raise result
            if isinstance(result, ReccliError):
                self.damaged.append(result)
            elif result and not os.path.isfile(result.path):
                raise ReccliError("only a regular file can be served", "Save it to a file first.", file=result.path)
            elif result:
                self.catalog.add(list(_list_names(result.path, folders)), result)
        if self.catalog.entries or self._upstreams:
            return
        if self.damaged:
            raise self.damaged[0]
        raise ReccliError("there are no recordings with requests to serve", "To record some, add --upstream URL.")

    @contextmanager
    def listening(
        self, host: str, port: int, server_options: ServerOptions, observer: Observer
    ) -> Iterator["RunningServer"]:
        """Read the recordings, and answer requests within the block."""
        listener = Listener(host, port)
        _refuse_a_loop(listener, self._upstreams)
        with trace_log.keeping() as log:
            self.load()
            log.note_served(self.catalog.files)
            handler = RequestHandler(self._workspace, self.catalog, log, observer)
            if self.folder:
                handler.forward_to(self._upstreams, self.folder)
            import_module("deepdiff")  # or the first miss would wait for it
            gc.freeze()  # the recordings stay, and what each request leaves behind must go soon
            gc.set_threshold(10_000, 10, 10)
            variables = environment.point_at(listener.address, listener.host, self._environment, self._upstreams)
            with listener.serving(Application(handler, server_options)):
                yield RunningServer(listener.address, self._environment | variables, handler)


class RunningServer(NamedTuple):
    address: str
    environment: dict[str, str]
    handler: RequestHandler

    def run(self, command: str, *, on_standard_error: bool) -> int:
        """Run a shell command with its SDKs pointed at the server, and return its exit status."""
        output = Output.ON_STANDARD_ERROR if on_standard_error else Output.SHOWN
        return processes.run(command, output, self.environment).status


def _choose_folder(workspace: Workspace) -> CassetteFolder:
    first, *others = workspace.paths_or_defaults
    if others or (os.path.lexists(first) and not os.path.isdir(first)):
        raise ReccliError("--upstream needs one folder to record into", "Give that folder as the only PATH.")
    return CassetteFolder(first, workspace.settings)


def _list_names(path: str, folders: list[str]) -> Iterator[str]:
    """Yield a file's path from each served folder that holds it, without its extension."""
    file = os.path.abspath(path)
    for folder in folders:
        start = os.path.join(os.path.abspath(folder), "")
        if file.startswith(start):
            name = file.removeprefix(start).replace(os.sep, "/")
            yield os.path.splitext(name.removesuffix(".gz"))[0]


def _refuse_a_loop(listener: Listener, upstreams: Mapping[str, str]) -> None:
    for url in map(urlsplit, upstreams.values()):
        if url.port == listener.port and hosts.is_loopback(url.hostname or ""):
            raise ReccliError("--upstream is this server's own address", "Give --port another number.")
