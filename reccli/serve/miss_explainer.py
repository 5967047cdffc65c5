"""Explains the requests that `serve` cannot answer, and reports each to any trace."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from reccli.model.node_ids import NodeId
from reccli.model.sent import MISS, SentRequest
from reccli.recording.reading import Recording
from reccli.requests.explanation import Explanation
from reccli.requests.nearest import RecordedTurn
from reccli.secrets.scrubber import Scrubber
from reccli.serve import misses
from reccli.serve.catalog import Catalog
from reccli.serve.entries import Entry
from reccli.serve.routing import Routed
from reccli.serve.trace_log import TraceLog


@dataclass(frozen=True)
class MissExplainer:
    catalog: Catalog
    played: Collection[Entry]
    load: Callable[[str], Recording]
    scrubber: Scrubber
    log: TraceLog

    def explain_refusal(self, routed: Routed, refusal: str, holders: Sequence[Entry] = ()) -> Explanation:
        """Explain a request that no search can help, such as one whose recordings disagree."""
        for entry in holders:
            self.log.note_used(entry.file, self.catalog.files[entry.file].size)
        explanation = misses.explain_request(
            replace(self._without_credentials(routed), refusal=refusal), [], self.scrubber
        )
        self._report(routed, explanation, None)
        return explanation

    def explain_miss(self, routed: Routed) -> Explanation:
        scope = self.catalog.find_scope(routed.name)
        among = [entry for entry in self.catalog.entries if entry.file in scope]
        if routed.name is not None and not among:
            files = [self.catalog.files[path] for path in scope]
            return self.explain_refusal(routed, misses.explain_empty_scope(routed.name, files))

        sent, nearest = self._without_credentials(routed), None
        if among:
            nearest = misses.find_nearest(sent, among, self.catalog.files[among[0].file].reader, self.played)
        if routed.name is not None and not nearest:  # its prompt may have been rewritten completely
            nearest = next((entry for entry in among if entry not in self.played), among[0])
        explanation = self._compare(sent, nearest) if nearest else misses.explain_request(sent, [], self.scrubber)
        self._report(routed, explanation, nearest.file if nearest else None)
        return explanation

    def _without_credentials(self, routed: Routed) -> SentRequest:
        request = routed.request
        sent = SentRequest(MISS, None, request.method, request.url, request.body, headers=dict(request.headers))
        return replace(self.scrubber.clean_sent(sent), is_served=True)

    def _compare(self, sent: SentRequest, nearest: Entry) -> Explanation:
        recording, masks = self.load(nearest.file), self.catalog.files[nearest.file].reader.masks
        turn = RecordedTurn(recording, nearest.find_in(recording)[0], masks, is_played=nearest in self.played)
        return misses.explain_request(misses.restate(sent, nearest, turn), [turn], self.scrubber)

    def _report(self, routed: Routed, explanation: Explanation, meant_for: str | None) -> None:
        if meant_for:
            self.log.note_used(meant_for, self.catalog.files[meant_for].size)
        test_id = routed.name if NodeId.parse(routed.name or "").names else None
        sent = self.scrubber.clean_sent(explanation.sent)  # once more, as it has taken the recording's URL
        self.log.note_miss(replace(sent, test_id=test_id, file=meant_for))
