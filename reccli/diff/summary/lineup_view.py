"""Builds the table that compares each of three or more single replies with the first."""

from collections.abc import Sequence

from reccli.diff.review import phrases
from reccli.meaning import divergence
from reccli.meaning.compare import Comparison
from reccli.output.blocks import Block, Sentence, Table
from reccli.output.screen import Column


def against_the_first(comparisons: Sequence[Comparison], *, full: bool) -> list[Block]:
    columns = [Column("file", least=16, keep_end=True), Column("shared tokens", right=True)]
    columns += [Column("KL", right=True), Column("difference", least=24)]
    rows = []
    for comparison in comparisons:
        found = divergence.pooled(comparison.positions)
        kl = "" if found is None or found.kl_lower_bound is None else f"≥ {phrases.nats(found.kl_lower_bound)}"
        shared = f"{comparison.tokens.shared:,}" if comparison.tokens else ""
        difference = phrases.brief(comparison) if comparison.changes else "none"
        rows.append([phrases.name(comparison.sides[-1]), shared, kl, difference])
    return [Sentence(["\nAgainst the first:"]), Table(columns, rows, is_whole=full)]
