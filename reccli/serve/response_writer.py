"""Sends one response through ASGI: whole, paced, or cut short."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterable, Mapping, MutableMapping
from contextlib import suppress
from typing import Any, TypeAlias

from reccli.serve.responses import Playback
from reccli.wire.body import split_stream

Message: TypeAlias = MutableMapping[str, Any]
Send: TypeAlias = Callable[[Message], Awaitable[None]]
Receive: TypeAlias = Callable[[], Awaitable[Message]]

_WITHOUT_A_BODY = (204, 304)
_SECONDS_BEFORE_A_CUT = 0.05  # Node drops the chunks that arrive together with the end of the connection


class ResponseWriter:
    def __init__(self, send: Send, receive: Receive, extra_headers: Mapping[str, str]) -> None:
        self._send = send
        self._receive = receive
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
            if number and await self._leaves_within(pace):
                return
            await self.write(chunk)

    async def _leaves_within(self, seconds: float) -> bool:
        """Wait some time, unless the client leaves. Its request has been read, so that is the only message left."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                return bool((await self._receive())["type"] == "http.disconnect")
        return False

    async def watch_client(self, client_left: threading.Event) -> None:
        await self._receive()
        client_left.set()

    async def write(self, chunk: bytes) -> None:
        await self._send({"type": "http.response.body", "body": chunk, "more_body": True})

    async def end(self, *, is_cut: bool = False) -> None:
        if is_cut:  # uvicorn closes the connection of a response that is left unfinished
            await asyncio.sleep(_SECONDS_BEFORE_A_CUT)
        else:
            await self._send({"type": "http.response.body", "body": b""})
