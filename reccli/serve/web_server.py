"""Takes HTTP requests in a thread of its own, using uvicorn. `application.py` answers them."""

import asyncio
import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from reccli.serve.application import Application
from reccli.serve.handler import RequestHandler
from reccli.serve.listener import BACKLOG, Listener
from reccli.serve.options import ServerOptions

_IDLE_SECONDS = 3600  # a client that reuses a connection just as the server closes it gets an error
_SECONDS_TO_STOP = 1
_LONGEST_HEAD = 1 << 16


class _ParserChooser(asyncio.Protocol):
    """Hands a new connection to the quick parser, unless its client offers to switch protocols.

    Java's client and `curl --http2` offer HTTP/2, and httptools would drop the body of such a request.
    """

    def __init__(self, **arguments: Any) -> None:
        self._arguments = arguments
        self._received = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._received += data
        head, end, _ = self._received.replace(b"\r", b"").partition(b"\n\n")
        if not end and len(head) < _LONGEST_HEAD:
            return
        is_usual = end and b"\nupgrade:" not in head.lower()
        protocol = (HttpToolsProtocol if is_usual else H11Protocol)(**self._arguments)
        self._transport.set_protocol(protocol)
        protocol.connection_made(self._transport)
        protocol.data_received(self._received)


class _Server(uvicorn.Server):
    """Stops as soon as it is told to. Uvicorn's own takes 0.2 s, which each `serve --run` would wait for."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.is_over = threading.Event()

    async def main_loop(self) -> None:
        await asyncio.to_thread(self.is_over.wait)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.shutdown()


@contextmanager
def serving(listener: Listener, handler: RequestHandler, options: ServerOptions) -> Iterator[None]:
    """Answer requests within the block."""
    logging.getLogger("uvicorn.error").disabled = True  # it takes a stream that is cut on purpose for a fault
    config = uvicorn.Config(
        Application(handler, options),
        loop="asyncio",
        http=_ParserChooser,
        ws="none",
        interface="asgi3",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        backlog=BACKLOG,
        timeout_keep_alive=_IDLE_SECONDS,
    )
    config.load()
    server = _Server(config)
    thread = threading.Thread(target=server.run, args=([listener.socket],), daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.is_over.set()
        thread.join(_SECONDS_TO_STOP)
