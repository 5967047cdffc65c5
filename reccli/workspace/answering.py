"""Answers the requests that come to `serve`: from a recording, through an upstream, or with the reason for a miss."""

import os
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Protocol

from reccli.errors import ReccliError
from reccli.evidence.runs.serve_log import ServeLog
from reccli.files import load
from reccli.files.cassette_folder import CassetteFolder
from reccli.model.http import HttpRequest, Playback, Relay
from reccli.model.node_ids import NodeId
from reccli.model.sent import MISS, SentRequest
from reccli.ops.requests import scrub
from reccli.ops.requests.explanation import Explanation
from reccli.ops.requests.parsed_request import RequestReader
from reccli.ops.serve import events, misses, routing
from reccli.ops.serve.catalog import Catalog
from reccli.ops.serve.entries import Entry
from reccli.ops.serve.events import Fate, Handled
from reccli.ops.serve.playing import Player, Turns
from reccli.ops.serve.routing import Routed
from reccli.recording import playback
from reccli.workspace import Workspace, policies

if TYPE_CHECKING:  # replay alone needs no HTTP client
    from reccli.workspace.forwarding import Forwarding

_QUICK_BYTES = 1 << 20  # a larger request is parsed in a thread, so that other clients need not wait


class Audience(Protocol):
    def hear(self, handled: Handled) -> None:
        """Take note of a request. This is called from many threads, and must not block."""

    def explain(self, handled: Handled) -> str:
        """Return the text that a client gets for a miss."""


class Answering:
    def __init__(self, workspace: Workspace, catalog: Catalog, log: ServeLog, audience: Audience) -> None:
        self._catalog = catalog
        self._log = log
        self._audience = audience
        self._settings = workspace.settings
        self._policy = policies.policy_from(workspace.settings.for_current_folder())
        self._load = load.RecentFiles().load
        self._player = Player(self._load)
        self._lock = threading.Lock()
        self._forwarding: Forwarding | None = None
        self.counts: Counter[Fate] = Counter()
        self._unanswered = 0

    def forward_to(self, upstreams: Mapping[str, str], folder: CassetteFolder) -> None:
        from reccli.workspace.forwarding import Forwarding

        self._forwarding = Forwarding(upstreams, folder, self._settings, self._catalog, self._log, self._tell)

    def count_failures(self) -> int:
        """Return how many requests would get no recorded answer on the next run."""
        return self._unanswered + (len(self._forwarding.unrecorded) if self._forwarding else 0)

    def rehearse(self) -> None:
        """Explain a made-up miss, so that the first real one need not wait for libraries to load."""
        for entry in self._catalog.entries[:1]:
            sent = SentRequest(MISS, None, entry.method, entry.url, entry.read_request().body)
            with suppress(ReccliError):
                self._explain(scrub.scrub_request(sent, self._policy, os.environ), [entry])
        misses.load_libraries()

    def answer_at_once(self, request: HttpRequest) -> Playback | None:
        if len(request.body) > _QUICK_BYTES or request.body[:1] not in b"{":  # anything else may be packed
            return None
        try:
            routed = routing.route(request)
        except (ReccliError, RecursionError):  # `answer` meets it again, and reports it
            return None
        found = self._catalog.find_exact(routed.request, self._catalog.find_scope(routed.name))
        turns = self._player.recall(found)
        return self._play(routed, turns) if turns and not turns.refusal else None

    def answer(self, request: HttpRequest, *, is_trusted: bool) -> Playback | Relay:
        routed = routing.route(request)
        if found := self._find(routed):
            turns = self._player.arrange(found)
            return self._miss(routed, found, turns.refusal) if turns.refusal else self._play(routed, turns)
        if not self._forwarding:
            return self._miss(routed)
        if not is_trusted:
            return self._miss(routed, not_forwarded="it comes from a web page that --allow-origin does not name")
        try:
            return self._forwarding.forward(routed)
        except ReccliError as error:
            return self._miss(routed, not_forwarded=str(error))

    def refuse(self, request: HttpRequest, status: int, cause: str) -> Playback:
        name, target = routing.split_name(request.url)
        handled = Handled(Fate.REFUSED, request.method, target.partition("?")[0], status, name, cause=cause)
        self._tell(handled)
        return events.make_refusal(status, f"reccli refuses this request: {cause}")

    def _tell(self, handled: Handled) -> None:
        with self._lock:
            self.counts[handled.fate] += 1
            self._unanswered += handled.is_failure
        self._audience.hear(handled)

    def _find(self, routed: Routed) -> list[Entry]:
        """Return the entries that hold a request: as it is, by meaning, or as it is stored without credentials."""
        catalog, scope = self._catalog, self._catalog.find_scope(routed.name)
        if found := catalog.find_exact(routed.request, scope) or catalog.find_by_meaning(routed.request, scope):
            return found
        redacted = misses.as_redacted(routed.request, self._policy)
        return catalog.find_by_meaning(redacted, scope) if redacted else []

    def _play(self, routed: Routed, turns: Turns) -> Playback:
        with self._lock:
            first, *_ = played = self._player.play(turns)
        for entry in played:
            self._log.note_played(entry.file, self._catalog.files[entry.file].size, entry.position)
        response = turns.responses[first]
        self._tell(routed.describe(Fate.PLAYED, response.status, file=first.file, position=first.position))
        return playback.reframe_for(routed.http.url, first.url, response)

    def _miss(
        self, routed: Routed, holders: Sequence[Entry] = (), refusal: str | None = None, not_forwarded: str = ""
    ) -> Playback:
        request, scope = routed.request, self._catalog.find_scope(routed.name)
        test_id = routed.name if NodeId.parse(routed.name or "").names else None
        if routed.name is not None:
            refusal = refusal or misses.explain_empty_scope(routed.name, [self._catalog.files[path] for path in scope])
        sent = SentRequest(MISS, test_id, request.method, request.url, request.body, headers=dict(request.headers))
        sent = replace(scrub.scrub_request(sent, self._policy, os.environ), is_served=True, refusal=refusal)
        among = [] if refusal else [entry for entry in self._catalog.entries if entry.file in scope]
        explanation, file = self._explain(sent, among, is_named=routed.name is not None)

        for path in {entry.file for entry in holders} | set(filter(None, [file])):
            self._log.note_used(path, self._catalog.files[path].size)
        self._log.note_miss(replace(explanation.sent, file=file))
        handled = routed.describe(Fate.MISSED, 400, cause=explanation.cause, explanation=explanation)
        handled = replace(handled, not_forwarded=not_forwarded)
        self._tell(handled)
        return events.make_refusal(400, self._audience.explain(handled))

    def _explain(
        self, sent: SentRequest, among: Sequence[Entry], *, is_named: bool = False
    ) -> tuple[Explanation, str | None]:
        """Return the explanation of a miss, and the file that the request was meant for."""
        masks_for = partial(policies.masks_for_file, self._settings)
        reader = self._catalog.files[among[0].file].reader if among else RequestReader()
        nearest = misses.find_nearest(sent, among, reader, self._player.played)
        if nearest is None and is_named and among:  # `why` may still tell which exchange is left for it
            nearest = among[0]
        if nearest is None:
            return misses.explain(sent, None, masks_for), None
        recording = self._load(nearest.file)
        return misses.explain(misses.restate(sent, nearest, recording), recording, masks_for), nearest.file
