"""Explains the requests that `serve` cannot answer, and reports each to any trace."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from reccli.errors import ReccliError
from reccli.meaning.masks import masks_for_file
from reccli.model.node_ids import NodeId
from reccli.model.sent import MISS, SentRequest
from reccli.project import baseline
from reccli.project.workspace import Workspace
from reccli.recording.reading import Recording
from reccli.requests.explanation import Explanation
from reccli.requests.nearest import RecordedTurn
from reccli.requests.parsed_request import RequestReader
from reccli.secrets.scrubber import make_scrubber
from reccli.serve import miss_explanation
from reccli.serve.catalog import Catalog
from reccli.serve.entries import Entry
from reccli.serve.routing import Routed
from reccli.serve.sessions import Session
from reccli.serve.trace_log import TraceLog


class Miss(NamedTuple):
    explanation: Explanation
    is_accepted: bool  # by the baseline


class MissExplainer:
    def __init__(
        self,
        workspace: Workspace,
        catalog: Catalog,
        load: Callable[[str], Recording],
        log: TraceLog,
        use_baseline: bool,
    ) -> None:
        self.workspace = workspace
        self.catalog = catalog
        self.load = load
        self.log = log
        self.scrubber = make_scrubber(workspace.settings.for_current_folder())
        self.use_baseline = use_baseline

    def explain_refusal(self, routed: Routed, refusal: str, holders: Sequence[Entry] = ()) -> Miss:
        """Explain a request that no search can help, such as one whose recordings disagree."""
        for entry in holders:
            self.log.note_used(entry.file, self.catalog.files[entry.file].size)
        explanation = miss_explanation.explain_request(
            replace(self._without_credentials(routed), refusal=refusal), [], self.scrubber
        )
        return self._report(routed, explanation, None)

    def explain_miss(self, routed: Routed, session: Session) -> Miss:
        scope = self.catalog.find_scope(routed.name)
        among = self.catalog.list_entries(scope)
        played = {entry for entry in among if entry.place in session.played}
        if routed.name is not None and not among:
            files = [self.catalog.files[path] for path in scope]
            return self.explain_refusal(routed, miss_explanation.explain_empty_scope(routed.name, files))

        of_its_route = [entry for entry in among if entry.answers_under(routed.route)]
        if len(of_its_route) < len(among):
            others = self.catalog.find_by_meaning(routed.request, scope, None) if of_its_route else among
            if others:
                return self.explain_refusal(routed, miss_explanation.explain_other_route(routed.route, others), others)
            among = of_its_route

        sent, nearest = self._without_credentials(routed), None
        if among:
            nearest = miss_explanation.find_nearest(sent, among, self.catalog.files[among[0].file].reader, played)
        if routed.name is not None and not nearest:  # its prompt may have been rewritten completely
            nearest = next((entry for entry in among if entry not in played), among[0])
        explanation = self._compare(sent, nearest, is_played=nearest in played)
        return self._report(routed, explanation, nearest.file if nearest else None)

    def _without_credentials(self, routed: Routed) -> SentRequest:
        request = routed.request
        sent = SentRequest(MISS, None, request.method, request.url, request.body, headers=dict(request.headers))
        return replace(self.scrubber.clean_sent(sent), is_served=True)

    def _compare(self, sent: SentRequest, nearest: Entry | None, *, is_played: bool) -> Explanation:
        if nearest is None:
            return miss_explanation.explain_request(sent, [], self.scrubber)
        recording, masks = self.load(nearest.file), self.catalog.files[nearest.file].reader.masks
        turn = RecordedTurn(recording, nearest.find_in(recording)[0], masks, is_played=is_played)
        return miss_explanation.explain_request(miss_explanation.restate(sent, nearest, turn), [turn], self.scrubber)

    def _report(self, routed: Routed, explanation: Explanation, meant_for: str | None) -> Miss:
        if meant_for:
            self.log.note_used(meant_for, self.catalog.files[meant_for].size)
        test_id = routed.name if NodeId.parse(routed.name or "").names else None
        sent = self.scrubber.clean_sent(explanation.sent)  # once more, as it has taken the recording's URL
        sent = replace(sent, test_id=test_id, file=meant_for)
        self.log.note_miss(sent)
        return Miss(explanation, self.use_baseline and self._is_accepted(sent))

    def _is_accepted(self, sent: SentRequest) -> bool:
        """Tell whether the baseline lists a miss, which it does as `why` reads it from a trace."""
        with suppress(ReccliError):  # a damaged baseline accepts nothing, and `why` says what is wrong with it
            accepted = baseline.load(self.workspace.root)
            file = accepted.name(os.path.realpath(sent.file)) if sent.file and not sent.test_id else None
            if marks := accepted.requests.get(baseline.RequestEntry(sent.test_id, file, MISS)):
                reader = RequestReader(None, masks_for_file(self.workspace.settings, ""))
                reader = self.catalog.files[sent.file].reader if sent.file else reader
                return Explanation(sent, reader.read(sent), "").mark in marks
        return False
