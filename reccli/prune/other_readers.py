"""Spares a recording that its own test does not use, if another test may read it by link, by name or by a rule."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reccli.evidence.runs import layouts
from reccli.evidence.source import overrides, plugin_folders, quotes, renames
from reccli.evidence.source.overrides import Override
from reccli.evidence.source.owners import Owner, PruneCandidate
from reccli.evidence.source.quotes import Quote
from reccli.prune import verdicts
from reccli.prune.gathering import Evidence
from reccli.prune.verdicts import Need, Proof, Verdict


def judge_all(candidates: Sequence[PruneCandidate], evidence: Evidence) -> list[Verdict]:
    return spare_if_others_may_read(
        [verdicts.judge_recording(found, evidence) for found in candidates], candidates, evidence
    )


def spare_if_others_may_read(
    first: list[Verdict], candidates: Sequence[PruneCandidate], evidence: Evidence
) -> list[Verdict]:
    if not any(verdict.proof for verdict in first):
        return first
    weighed = list(map(_OtherReaders(evidence, candidates).weigh, first))
    wanted = {quote for verdict in weighed for quote in _quotes_of(verdict)}
    quoted = quotes.search(evidence.project, wanted)  # last, since it reads the whole project
    return [_spare_if_quoted(verdict, quoted, evidence) for verdict in weighed]


def _spare_if_quoted(verdict: Verdict, quoted: dict[Quote, list[Path]], evidence: Evidence) -> Verdict:
    for quote in _quotes_of(verdict):
        if files := quoted.get(quote):
            return verdict.in_doubt(f"{evidence.project.name(files[0])} names it or its test")
    return verdict


def _quotes_of(verdict: Verdict) -> list[Quote]:
    owner = verdict.owner
    if not verdict.proof or owner is None:
        return []
    if owner.cassette is None:
        return [quotes.quote_test(owner.test), *quotes.quote_hashed_name(verdict.candidate.path)]
    found = quotes.quote_cassette(owner.cassette)
    if verdict.proof is Proof.SOURCE and owner.cassette.module:
        found.append(quotes.quote_test(owner.test))
    return found


class _OtherReaders:
    def __init__(self, evidence: Evidence, candidates: Sequence[PruneCandidate]) -> None:
        self.evidence = evidence
        self.project = evidence.project
        self.linked = {self.project.resolve(found.path) for found in candidates if found.is_link}
        self.linked.update(self.project.links.values())

    def weigh(self, verdict: Verdict) -> Verdict:
        if not verdict.proof or verdict.owner is None:
            return verdict
        if move := renames.moved_module(verdict.owner, self.project):
            return replace(verdict.in_doubt(f"its module is now {move[1]}", Need.MOVE), move=move)
        if self._is_linked(verdict.candidate):
            return verdict.in_doubt("it is a link, or a link leads to it, so another test may read it")
        if doubt := self._by_another_rule(verdict.candidate.path, verdict.owner, verdict.proof):
            return verdict.in_doubt(doubt)
        return verdict

    def _is_linked(self, found: PruneCandidate) -> bool:
        if not self.linked:
            return False
        path = self.project.resolve(found.path)
        folders = [folder for folder in path.parents if folder != self.project.root]
        return found.is_link or not self.linked.isdisjoint([path, *folders])

    def _by_another_rule(self, path: str, owner: Owner, proof: Proof) -> str | None:
        """Return the reason why another test's own rule may lead to this cassette, or None.

        A trace shows what computed names came to, but only for the tests that ran.
        """
        if owner.cassette is None:
            return None
        if proof is not Proof.TRACES and (doubt := self._about_its_name(path, owner)):
            return doubt
        for module in overrides.find_modules_with_same_test(self.project, owner.cassette):
            if module not in owner.modules and not verdicts.passed_in([module], owner, self.evidence):
                return f"{self.project.name(module)} may have a test of that name, with a cassette folder of its own"
        return None

    def _about_its_name(self, path: str, owner: Owner) -> str | None:
        """Return the reason why a cassette's name may not be its reader's, or None."""
        assert owner.cassette
        is_learned = layouts.find_cassette(path, self.evidence.runs) is not None
        for override in overrides.find_overrides_reaching(self.project, owner.cassette):
            if not is_learned or not self._is_shown_by_the_traces(override):
                return f"{self.project.name(override.file)} chooses cassettes by its own rule"
        if not is_learned and not plugin_folders.is_plugins_folder(owner, self.project):
            return "nothing shows that a plugin names the files in its folder"
        return None

    def _is_shown_by_the_traces(self, override: Override) -> bool:
        if not override.computes_names:
            return True
        modules = overrides.list_affected_modules(override, self.project)
        return all(layouts.is_accounted_for(module, self.evidence.runs) for module in modules)
