"""Forwards a miss to its upstream, passes the reply on as it comes, and then records it."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from functools import partial
from typing import NamedTuple

from reccli.containers import new_cassettes
from reccli.errors import ReccliError
from reccli.live import client
from reccli.live.client import Client, ConnectionBrokenError
from reccli.meaning import masks
from reccli.model.http import HttpRequest, HttpResponse
from reccli.project.settings import SettingsFinder
from reccli.secrets import keys
from reccli.secrets.scrubber import Scrubber, make_scrubber
from reccli.serve import entries, events, playback, recorder, upstreams
from reccli.serve.cassette_folder import CassetteFolder
from reccli.serve.catalog import Catalog
from reccli.serve.events import Handled, RequestResult
from reccli.serve.responses import Playback, Relay, StreamCutError
from reccli.serve.routing import Routed
from reccli.serve.trace_log import TraceLog

_SECONDS_OF_SILENCE = 600  # as long as the SDKs wait
_BAD_GATEWAY = 502


class _Call(NamedTuple):
    routed: Routed
    outgoing: HttpRequest
    name: str
    path: str  # of its cassette
    scrubber: Scrubber

    @property
    def mark(self) -> int:
        """What a retry of the call has in common with it."""
        return hash((self.path, self.outgoing.method, self.outgoing.url, self.outgoing.body))


class Forwarder:
    def __init__(
        self,
        addresses: Mapping[str, str],
        folder: CassetteFolder,
        settings: SettingsFinder,
        catalog: Catalog,
        log: TraceLog,
        tell: Callable[[Handled], object],
    ) -> None:
        self._upstreams = addresses
        self._folder = folder
        self._settings = settings
        self._catalog = catalog
        self._log = log
        self._tell = tell
        self._tls = client.make_tls_context(max(addresses.values()))  # an https address, if there is one
        self._lock = threading.Lock()
        self._keys: frozenset[str] = frozenset()  # all that were forwarded, since a later request may quote one
        self.unrecorded: set[int] = set()  # the calls whose last try was not recorded

    def forward(self, routed: Routed, *, is_trusted: bool) -> Playback | Relay:
        """Send a request on. Raise an error, and send nothing, if it has no upstream or no cassette to go to."""
        if not is_trusted:
            raise ReccliError("it comes from a web page that --allow-origin does not name")
        outgoing = upstreams.address(routed.http, routed.upstream, self._upstreams)
        name = recorder.DEFAULT_NAME if routed.name is None else routed.name
        path = self._folder.locate(name)
        self._keys = self._keys.union(keys.list_sent(outgoing.url, outgoing.headers))
        scrubber = make_scrubber(self._settings.for_file(path))
        scrubber = scrubber.with_keys(self._keys).with_credentials_of(outgoing)
        call = _Call(routed, outgoing, name, path, scrubber)
        try:
            with ExitStack() as opening:
                connection = opening.enter_context(closing(Client(outgoing.url, self._tls, _SECONDS_OF_SILENCE)))
                head, chunks = opening.enter_context(connection.stream(outgoing))
                relayed = self._relay(call, head, chunks, opening.pop_all())
        except ConnectionBrokenError as error:
            cause = self._give_up(call, _BAD_GATEWAY, error)
            return events.make_refusal(_BAD_GATEWAY, f"reccli got no reply from the upstream: {cause}")
        return Relay(head.status, playback.select_headers(head.headers), relayed)

    def _relay(self, call: _Call, head: HttpResponse, chunks: Iterator[bytes], opened: ExitStack) -> Iterator[bytes]:
        body = bytearray()
        try:
            with opened:
                for chunk in chunks:
                    body += chunk
                    yield chunk
        except ConnectionBrokenError as error:
            self._give_up(call, head.status, error)
            raise StreamCutError from None
        try:
            position = self._record(call, head._replace(body=bytes(body)))
        except ReccliError as error:
            self._give_up(call, head.status, error)
            return
        self.unrecorded.discard(call.mark)
        self._tell(call.routed.describe(RequestResult.RECORDED, head.status, file=call.path, position=position))

    def _record(self, call: _Call, response: HttpResponse) -> int:
        """Append an exchange to its cassette, and return its position."""
        recording = recorder.make_cassette(call.path, call.outgoing, response, call.scrubber)
        with self._lock:
            position = self._folder.append(call.path, *new_cassettes.split(recording.data))
            served = entries.read_served_file(partial(masks.masks_for_file, self._settings), recording, position)
            if not recording.exchanges[0].is_model_call:  # a job that is polled must be asked again
                served = served._replace(entries=[])
            self._catalog.add([call.name], served)
        self._log.note_used(call.path, served.size)
        return position

    def _give_up(self, call: _Call, status: int, error: ReccliError) -> str:
        cause = call.scrubber.clean_text(str(error) if error.file else error.cause)
        self.unrecorded.add(call.mark)
        self._tell(call.routed.describe(RequestResult.NOT_RECORDED, status, cause=cause))
        return cause
