"""Forwards a request to its upstream, passes the reply on as it comes, and then has it stored."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import ExitStack, closing
from typing import NamedTuple

from reccli.containers import new_cassettes
from reccli.errors import ReccliError
from reccli.live import client
from reccli.live.client import Client, ConnectionBrokenError
from reccli.meaning.masks import masks_for_file
from reccli.model.http import HttpRequest, HttpResponse
from reccli.project.settings import SettingsFinder
from reccli.recording.reading import Recording
from reccli.requests.parsed_request import RequestReader
from reccli.secrets import keys
from reccli.secrets.scrubber import make_scrubber
from reccli.serve import outcomes, playback, recorder, upstreams
from reccli.serve.calls import Call, StoredItem, Turns, WholeReply
from reccli.serve.outcomes import Handled, RequestResult
from reccli.serve.own_address import AddressSwap
from reccli.serve.responses import Playback, Relay, StreamCutError
from reccli.serve.routing import Routed
from reccli.serve.tally import Tally

_SECONDS_OF_SILENCE = 600  # as long as the SDKs wait
_SECONDS_FOR_AN_EARLIER_CALL = 1
_BAD_GATEWAY = 502
_CLIENT_LEFT = 499
_ASKED_AGAIN = "the client gave it up and asked again"
_MOST_LINKS = 1000


class _Link(NamedTuple):
    """A URL of its own that an upstream gave out."""

    url: str
    keys: frozenset[str]  # that the upstream had been sent, and so may be sent again


class Forwarder:
    def __init__(
        self,
        addresses: Mapping[str, str],
        settings: SettingsFinder,
        store: Callable[[Call, Recording, StoredItem | None], int],
        tally: Tally,
    ) -> None:
        """`store` adds a cassette's one exchange to the call's own cassette, in place of any item that it is given.

        It returns the exchange's position there.
        """
        self._upstreams = addresses
        self._settings = settings
        self._store = store
        self._tally = tally
        self._tls = client.make_tls_context(max(addresses.values()))  # an https address, if there is one
        self._keys: frozenset[str] = frozenset()  # all that were forwarded, since a later request may quote one
        self._links: dict[str, _Link] = {}  # by the URLs that the clients got for them
        self._ending = threading.Lock()  # a call is either stored or given up, never both
        self._turns = Turns()
        self.under_way: set[Call] = set()
        self.unrecorded: set[tuple[str, int]] = set()  # the marks of the calls whose last try was not recorded

    def address(self, routed: Routed, *, is_trusted: bool) -> HttpRequest:
        """Return a request as it goes to its upstream. Raise an error if it has none."""
        if not is_trusted:
            raise ReccliError("it comes from a web page that --allow-origin does not name")
        link = self._links.get(routed.base_url + routed.path)
        if link and link.keys.issuperset(keys.list_sent(routed.http.url, routed.http.headers)):
            return upstreams.follow(routed.http, link.url)  # its path may be of no API
        return upstreams.address(routed.http, routed.upstream, self._upstreams)

    def prepare(self, routed: Routed, outgoing: HttpRequest, path: str) -> Call:
        self._keys = self._keys.union(keys.list_sent(outgoing.url, outgoing.headers))
        scrubber = make_scrubber(self._settings.for_file(path)).with_keys(self._keys).with_credentials_of(outgoing)
        swap = AddressSwap(routed, outgoing.url)
        parsed = RequestReader(None, masks_for_file(self._settings, path)).read(routed.request)
        key = (routed.session, routed.route, path, parsed.address.steps, parsed.address.query, parsed.digest())
        return Call(routed, swap.in_request(outgoing), path, scrubber, swap, key)

    def send(self, call: Call, client_left: threading.Event) -> Playback | Relay:
        call.client_left = client_left
        with self._ending:
            self.under_way.add(call)
            self._turns.add(call)
        try:
            with ExitStack() as opening:
                connection = opening.enter_context(closing(Client(call.outgoing.url, self._tls, _SECONDS_OF_SILENCE)))
                head, chunks = opening.enter_context(connection.stream(call.outgoing))
                relayed = self._relay(call, head, chunks, opening.pop_all())
        except ConnectionBrokenError as error:
            cause = self.give_up(call, _BAD_GATEWAY, error)
            return outcomes.make_refusal(_BAD_GATEWAY, f"reccli got no reply from the upstream: {cause}")
        headers = playback.select_headers(head.headers)
        if not headers.get("content-type", "").startswith("application/json"):
            call.note_delivery()  # a program gets a stream with its head, and JSON only with its body
        self._note_links(call, " ".join(headers.values()).encode())
        return Relay(head.status, call.swap.in_headers(headers), call.swap.in_chunks(relayed, headers))

    def give_up(self, call: Call, status: int, error: ReccliError) -> str:
        """Report that a call is not recorded, and return the reason without any secret."""
        with self._ending:
            if not call.is_over.is_set():
                self._fail(call, status, error)
                self._store_due(call.key)
        return _describe(call, error)

    def _relay(self, call: Call, head: HttpResponse, chunks: Iterator[bytes], opened: ExitStack) -> Iterator[bytes]:
        body = bytearray()
        try:
            with opened:
                for chunk in chunks:
                    body += chunk
                    call.heard_at = time.monotonic()
                    if chunk.strip():  # some providers send white space while the model works
                        call.note_delivery()
                    yield chunk
        except ConnectionBrokenError as error:
            self.give_up(call, head.status, error)
            raise StreamCutError from None
        call.note_delivery()
        response = head._replace(body=bytes(body))
        self._note_links(call, response.body)
        try:
            self._record(call, response)
        except ReccliError as error:
            self.give_up(call, head.status, error)

    def _record(self, call: Call, response: HttpResponse) -> None:
        cassette = recorder.make_cassette(call.path, call.routed.route, call.outgoing, response, call.scrubber)
        redacted = call.scrubber.clean_path(recorder.name_redacted_places(response, cassette))
        self._wait_for_earlier_calls(call)
        with self._ending:
            if not call.is_over.is_set():
                call.is_over.set()
                for earlier in self._turns.complete(call, WholeReply(cassette, response.status, redacted)):
                    if earlier in self.under_way:
                        self._end(
                            earlier,
                            earlier.routed.describe(RequestResult.NOT_RECORDED, _CLIENT_LEFT, cause=_ASKED_AGAIN),
                        )
                self._store_due(call.key)

    def _store_due(self, key: Hashable) -> None:
        for turn, reply in self._turns.take_due(key):
            call = turn.tries[0]
            try:
                position = self._store(call, reply.cassette, turn.stored)
            except ReccliError as error:
                self._fail(call, reply.status, error)
                continue
            turn.stored = StoredItem(position, *new_cassettes.split(reply.cassette.data))
            self.unrecorded.discard(call.mark)
            details = {"file": call.path, "position": position, "redacted": reply.redacted}
            self._end(call, call.routed.describe(RequestResult.RECORDED, reply.status, **details))

    def _fail(self, call: Call, status: int, error: ReccliError) -> None:
        self._turns.remove(call)
        self.unrecorded.add(call.mark)
        self._end(call, call.routed.describe(RequestResult.NOT_RECORDED, status, cause=_describe(call, error)))

    def _wait_for_earlier_calls(self, call: Call) -> None:
        """Keep a cassette in order. A client goes on at a stream's last event, before that stream is stored."""
        deadline = time.monotonic() + _SECONDS_FOR_AN_EARLIER_CALL
        for other in self.under_way.copy():
            if other.path == call.path and other.heard_at is not None and other.heard_at < call.started_at:
                other.is_over.wait(deadline - time.monotonic())

    def _end(self, call: Call, handled: Handled) -> None:
        self._tally.tell(handled)
        self.under_way.discard(call)
        call.is_over.set()

    def _note_links(self, call: Call, data: bytes) -> None:
        if urls := call.swap.list_links(data):
            sent = frozenset(keys.list_sent(call.outgoing.url, call.outgoing.headers))
            links = {ours: _Link(theirs, sent) for ours, theirs in urls.items()}
            self._links = dict([*self._links.items(), *links.items()][-_MOST_LINKS:])


def _describe(call: Call, error: ReccliError) -> str:
    return call.scrubber.clean_text(str(error) if error.file else error.cause)
