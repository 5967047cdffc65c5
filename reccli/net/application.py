"""The ASGI application of `serve`: it keeps out what a server must refuse, and sends what a handler answers."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, MutableMapping
from contextlib import suppress
from typing import Any, NamedTuple, Protocol, TypeAlias

from reccli import limits
from reccli.errors import ReccliError
from reccli.model.http import Cut, HttpRequest, Playback, Relay
from reccli.net import hosts
from reccli.wire.body import split_stream

Message: TypeAlias = MutableMapping[str, Any]
Receive: TypeAlias = Callable[[], Awaitable[Message]]
Send: TypeAlias = Callable[[Message], Awaitable[None]]

_WITHOUT_A_BODY = (204, 304)
_SECONDS_BEFORE_A_CUT = 0.05  # Node drops the chunks that arrive together with the end of the connection
_TOO_LARGE = f"the request is larger than the limit of {limits.REQUEST_BYTES // limits.MIB} MiB"


class Handler(Protocol):
    def answer_at_once(self, request: HttpRequest) -> Playback | None:
        """Return the answer if it takes no time to find. All other clients wait meanwhile."""

    def answer(self, request: HttpRequest, *, is_trusted: bool) -> Playback | Relay:
        """Return the answer. This runs in a thread of its own, and so does the reading of a relay."""

    def refuse(self, request: HttpRequest, status: int, cause: str) -> Playback: ...


class Manners(NamedTuple):
    hosts: Collection[str] = ()  # the names that it answers to, beside those of this machine
    origins: Collection[str] = ()  # of the web pages that may call it
    pace: float = 0  # seconds between the chunks of a stream


class Application:
    def __init__(self, handler: Handler, manners: Manners) -> None:
        self._handler = handler
        self._manners = manners
        self._threads: set[threading.Thread] = set()

    def wait_for_threads(self) -> None:
        """Wait for the replies that are still being recorded. A client may leave before its reply's very end."""
        for thread in list(self._threads):
            thread.join()

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        request = _read_head(scope)
        response = _Response(send, self._allow_origin(request))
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
        host = hosts.without_port(headers.get("host", own_address))
        if host != own_address and host not in self._manners.hosts and not hosts.is_loopback(host):
            return self._handler.refuse(request, 403, f"the host {host} is not this server; --allow-host admits it")
        if int(headers.get("content-length", 0)) > limits.REQUEST_BYTES:
            return self._handler.refuse(request, 413, _TOO_LARGE)
        if request.method != "OPTIONS" or "access-control-request-method" not in headers:
            return None
        if not self._allow_origin(request):
            cause = f"pages of {headers.get('origin')} may not call this server; --allow-origin admits them"
            return self._handler.refuse(request, 403, cause)
        asked = {"methods": "access-control-request-method", "headers": "access-control-request-headers"}
        return Playback(
            204, {f"access-control-allow-{what}": headers.get(name, "") for what, name in asked.items()}, b""
        )

    def _allow_origin(self, request: HttpRequest) -> dict[str, str]:
        """Return the CORS headers for a request, which are none unless the user named its origin."""
        origin = request.headers.get("origin")
        if origin is None or origin not in self._manners.origins:
            return {}
        return {"access-control-allow-origin": origin, "access-control-expose-headers": "*"}

    async def _answer(self, request: HttpRequest, response: "_Response") -> None:
        if playback := self._handler.answer_at_once(request):
            await response.play(playback, self._manners.pace)
            return
        arrived: asyncio.Queue[Any] = asyncio.Queue()
        loop = asyncio.get_running_loop()

        def hand_over(item: object) -> None:
            with suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(arrived.put_nowait, item)

        thread = threading.Thread(target=self._answer_in_thread, args=(request, hand_over), daemon=True)
        self._threads.add(thread)
        thread.start()
        answer = await arrived.get()
        if isinstance(answer, Playback):
            await response.play(answer, self._manners.pace)
            return
        await response.start(answer.status, answer.headers)
        while isinstance(item := await arrived.get(), bytes):
            await response.write(item)
        await response.end(is_cut=item is not None)

    def _answer_in_thread(self, request: HttpRequest, hand_over: Callable[[object], None]) -> None:
        """Hand over the answer, then a relay's chunks, and last None or an error. No client can hold this up."""
        is_trusted = "origin" not in request.headers or bool(self._allow_origin(request))
        try:
            answer = self._handler.answer(request, is_trusted=is_trusted)
            hand_over(answer)
            for chunk in answer.chunks if isinstance(answer, Relay) else ():
                hand_over(chunk)
            hand_over(None)
        except Cut as cut:
            hand_over(cut)
        except Exception as error:
            cause = str(error) if isinstance(error, ReccliError) else f"a bug in reccli: {error!r}"
            hand_over(self._handler.refuse(request, 400, cause))
        finally:
            self._threads.discard(threading.current_thread())


def _read_head(scope: Message) -> HttpRequest:
    headers: dict[str, str] = {}
    for name, value in scope["headers"]:
        key, text = name.decode(), value.decode("latin-1")
        headers[key] = f"{headers[key]}, {text}" if key in headers else text
    target = b"?".join(filter(None, [scope["raw_path"], scope["query_string"]]))
    return HttpRequest(scope["method"], target.decode("latin-1"), headers, b"")


class _Response:
    def __init__(self, send: Send, extra_headers: Mapping[str, str]) -> None:
        self._send = send
        self._extra_headers = extra_headers

    async def play(self, playback: Playback, pace: float = 0) -> None:
        if playback.status in _WITHOUT_A_BODY:
            await self.start(playback.status, playback.headers)
            await self.end()
        elif playback.is_cut or (pace and playback.is_stream):
            await self.start(playback.status, playback.headers)
            await self._write_paced(split_stream(playback.body), pace)
            await self.end(is_cut=playback.is_cut)
        else:
            await self.start(playback.status, {**playback.headers, "content-length": str(len(playback.body))})
            await self._send({"type": "http.response.body", "body": playback.body})

    async def start(self, status: int, headers: Mapping[str, str]) -> None:
        pairs = [(name.encode(), value.encode("latin-1")) for name, value in {**headers, **self._extra_headers}.items()]
        await self._send({"type": "http.response.start", "status": status, "headers": pairs})

    async def _write_paced(self, chunks: Iterable[bytes], pace: float) -> None:
        for number, chunk in enumerate(chunks):
            await asyncio.sleep(pace if number else 0)
            await self.write(chunk)

    async def write(self, chunk: bytes) -> None:
        await self._send({"type": "http.response.body", "body": chunk, "more_body": True})

    async def end(self, *, is_cut: bool = False) -> None:
        if is_cut:  # uvicorn closes the connection of a response that is left unfinished
            await asyncio.sleep(_SECONDS_BEFORE_A_CUT)
        else:
            await self._send({"type": "http.response.body", "body": b""})
