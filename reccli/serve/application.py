"""The ASGI application of `serve`: it keeps out what a server must refuse, and sends what a handler answers."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

from reccli import limits
from reccli.errors import ReccliError
from reccli.live import hosts
from reccli.model.http import HttpRequest
from reccli.serve.options import ServerOptions
from reccli.serve.response_writer import Message, Receive, ResponseWriter, Send
from reccli.serve.responses import Playback, Relay, StreamCutError

_TOO_LARGE = f"the request is larger than the limit of {limits.REQUEST_BYTES // limits.MIB} MiB"


class Handler(Protocol):
    def answer_at_once(self, request: HttpRequest) -> Playback | None:
        """Return the answer if it takes no time to find. All other clients wait meanwhile."""

    def answer(self, request: HttpRequest, *, is_trusted: bool, client_left: threading.Event) -> Playback | Relay:
        """Return the answer. This runs in a thread of its own, and so does the reading of a relay."""

    def refuse(self, request: HttpRequest, status: int, cause: str) -> Playback: ...


class Application:
    def __init__(self, handler: Handler, server_options: ServerOptions) -> None:
        self._handler = handler
        self._options = server_options

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        request = _read_head(scope)
        response = ResponseWriter(send, receive, self._allow_origin(request))
        if refusal := self._check(request, own_address=scope["server"][0]):
            await response.play(refusal)
            return
        body = bytearray()
        while (message := await receive())["type"] == "http.request":
            body += message["body"]
            if len(body) > limits.REQUEST_BYTES:
                await response.play(self._handler.refuse(request, 413, _TOO_LARGE))
                return
            if not message["more_body"]:
                await self._answer(request._replace(body=bytes(body)), response)
                return

    def _check(self, request: HttpRequest, own_address: str) -> Playback | None:
        """Return the answer to a request whose body is not to be read."""
        headers = request.headers
        host = hosts.without_port(headers["host"])
        if host != own_address and host not in self._options.hosts and not hosts.is_loopback(host):
            return self._handler.refuse(request, 403, f"the host {host} is not this server; --allow-host admits it")
        if int(headers.get("content-length", 0)) > limits.REQUEST_BYTES:
            return self._handler.refuse(request, 413, _TOO_LARGE)
        if request.method == "OPTIONS" and "access-control-request-method" in headers:
            return self._answer_preflight(request)
        return None

    def _answer_preflight(self, request: HttpRequest) -> Playback:
        """Answer a browser that asks whether its page may send a request."""
        if not self._allow_origin(request):
            cause = f"pages of {request.headers.get('origin')} may not call this server; --allow-origin admits them"
            return self._handler.refuse(request, 403, cause)
        allowed = {
            "access-control-allow-methods": request.headers["access-control-request-method"],
            "access-control-allow-headers": request.headers.get("access-control-request-headers", ""),
        }
        return Playback(204, allowed, b"")

    def _allow_origin(self, request: HttpRequest) -> dict[str, str]:
        """Return the CORS headers for a request, which are none unless the user named its origin."""
        origin = request.headers.get("origin")
        if origin is None or origin not in self._options.origins:
            return {}
        return {"access-control-allow-origin": origin, "access-control-expose-headers": "*"}

    async def _answer(self, request: HttpRequest, response: ResponseWriter) -> None:
        playback = None
        with suppress(Exception):  # the thread meets it again, and reports it
            playback = self._handler.answer_at_once(request)
        if playback:
            await response.play(playback, self._options.pace)
            return
        arrived: asyncio.Queue[Any] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def hand_over(item: object) -> None:
            with suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(arrived.put_nowait, item)

        client_left = threading.Event()
        watching = asyncio.create_task(response.watch_client(client_left))  # it ends with the response at the latest
        threading.Thread(target=self._answer_in_thread, args=(request, client_left, hand_over), daemon=True).start()
        answer = await arrived.get()
        if isinstance(answer, Playback):
            watching.cancel()
            await response.play(answer, self._options.pace)
            return
        await response.start(answer.status, answer.headers)
        while isinstance(item := await arrived.get(), bytes):
            await response.write(item)
        await response.end(is_cut=item is not None)

    def _answer_in_thread(
        self, request: HttpRequest, client_left: threading.Event, hand_over: Callable[[object], None]
    ) -> None:
        """Hand over the answer, then a relay's chunks, and last None or an error. No client can hold this up."""
        is_trusted = "origin" not in request.headers or bool(self._allow_origin(request))
        try:
            answer = self._handler.answer(request, is_trusted=is_trusted, client_left=client_left)
            hand_over(answer)
            for chunk in answer.chunks if isinstance(answer, Relay) else ():
                hand_over(chunk)
            hand_over(None)
        except StreamCutError as cut:
            hand_over(cut)
        except Exception as error:
            cause = str(error) if isinstance(error, ReccliError) else f"a bug in reccli: {error!r}"
            hand_over(self._handler.refuse(request, 400, cause))


def _read_head(scope: Message) -> HttpRequest:
    headers: dict[str, str] = {}
    for name, value in scope["headers"]:
        key, text = name.decode(), value.decode("latin-1")
        headers[key] = f"{headers[key]}, {text}" if key in headers else text
    if "host" not in headers:  # HTTP/1.0 needs none
        host, port = scope["server"]
        headers["host"] = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    target = b"?".join(filter(None, [scope["raw_path"], scope["query_string"]]))
    return HttpRequest(scope["method"], target.decode("latin-1"), headers, b"")
