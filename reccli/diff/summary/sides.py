"""Adds up each side against A. A `SideCount` is plain data, so that several sides can be counted at once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from reccli.diff.comparisons import ComparisonBatch
from reccli.diff.review.report import list_warnings
from reccli.diff.summary.gates import CloseGate, Gates
from reccli.diff.summary.judge import Judge
from reccli.diff.summary.missing import AwaitedResults
from reccli.diff.summary.privacy import Privacy
from reccli.diff.summary.totals import DiffSummary, FirstSide, Trial
from reccli.errors import ReccliError
from reccli.meaning.compare import Comparison, compare
from reccli.meaning.operands import Rules


@dataclass
class SideCount:
    summary: DiffSummary
    close_gate: CloseGate = field(default_factory=CloseGate)
    has_a_difference: bool = False  # which is sought only if there is no gate
    errors: list[ReccliError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass
class SideCounter:
    rules: Rules
    wanted: Gates
    judge: Judge | None
    privacy: Privacy
    first: FirstSide = field(default_factory=FirstSide)

    def count(
        self,
        batch: ComparisonBatch,
        letter: str,
        on_trial: Callable[[Trial], object] = lambda _: None,
        on_pair: Callable[[Comparison, int], object] | None = None,
    ) -> SideCount:
        """Count a batch. `on_pair` gets each pair with its changes worked out, and its number."""
        side = SideCount(DiffSummary(batch.names, letter, self.first, self.judge))
        for trial in filter(None, self._add_up(batch, side, on_pair)):
            on_trial(trial)
        side.summary.prompts_alone += batch.unshared
        if side.summary.prompts:
            side.summary.add_reruns(batch.reruns())
        return side

    def _add_up(
        self, batch: ComparisonBatch, side: SideCount, on_pair: Callable[[Comparison, int], object] | None
    ) -> Iterator[Trial | None]:
        summary, unpaired = side.summary, []
        of_a, of_b = map(AwaitedResults, batch.send_lists)
        for paired in _without_outdated(_without_problems(batch.results, side), of_b):
            comparison, seeks_a_difference = paired, not self.wanted and not side.has_a_difference
            if paired.a and paired.b and (self.wanted.close or on_pair or seeks_a_difference):
                comparison = compare(paired.a, paired.b, self.rules)
            side.has_a_difference |= seeks_a_difference and not comparison.same
            if self.wanted.close:
                side.close_gate.add(comparison)
            for operand, awaited in ((comparison.a, of_a), (comparison.b, of_b)):
                if operand:
                    awaited.tick_off(operand.exchange)
            if not (comparison.a and comparison.b):
                unpaired.append(comparison)
                continue
            yield summary.add_pair(comparison, self.privacy)
            if on_pair:
                on_pair(comparison, summary.pairs)
        for comparison in unpaired:  # last, when every result is ticked off
            digest = (of_b if comparison.a else of_a).claim(comparison.sides[0].exchange)
            yield summary.add_missing(comparison, digest, self.privacy) if digest else summary.add_unpaired(comparison)


def _without_problems(results: Iterable[Comparison | ReccliError], side: SideCount) -> Iterator[Comparison]:
    for result in results:
        if isinstance(result, ReccliError):
            side.errors.append(result)
        else:
            side.warnings += list_warnings(result)
            yield result


def _without_outdated(comparisons: Iterable[Comparison], awaited: AwaitedResults) -> Iterator[Comparison]:
    """Leave out a result that was kept from before its prompt changed, so that it cannot hide a missing one."""
    for comparison in comparisons:
        if comparison.b and awaited.is_outdated(comparison.b.exchange) and comparison.prompts_differ:
            yield Comparison(comparison.a, None)
        else:
            yield comparison
