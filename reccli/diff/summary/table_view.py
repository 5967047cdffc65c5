"""Builds the blocks of a summary of three or more sides: the verdicts, and one table with a column for each side."""

from collections.abc import Sequence

from reccli.diff.review import phrases
from reccli.diff.summary import rows
from reccli.diff.summary.scorecard import Score, Tally
from reccli.diff.summary.totals import DiffSummary
from reccli.diff.summary.verdict import state_verdict
from reccli.diff.summary.view import SummaryView
from reccli.output import words
from reccli.output.blocks import Block, Fields, FileLists, Sentence, Table, Title
from reccli.output.screen import Column
from reccli.plurals import counted

_EXAMPLES_OF_A_GATE = 2
_LONGEST_TITLE = 9  # which lets five sides fit in 80 columns


def build_head(first: Score, views: Sequence[SummaryView]) -> list[Block]:
    """Return the verdicts and the table. `first` scores each reply of A that any other side was compared with."""
    summaries = [view.summary for view in views]
    names = [summaries[0].names[0], *(summary.names[1] for summary in summaries)]
    verdicts = [(summary.letter, f"{summary.names[1]}: {state_verdict(summary)}") for summary in summaries]
    blocks: list[Block] = [Title(f"{counted(len(views), 'model')} against A, {names[0]}"), Fields(verdicts)]

    cells = rows.join_columns([{}, *map(_list_gates, views)])
    cells += rows.list_scores([first, *(summary.scores[1] for summary in summaries)], _as_fraction)
    cells += rows.join_columns([{}, *map(_list_likeness, summaries)])
    titles = [f"{words.side_letter(index)} {name}" for index, name in enumerate(names)]
    if max(map(len, titles)) > _LONGEST_TITLE:
        titles = list(map(words.side_letter, range(len(names))))
    columns = [Column("", style="dim"), *(Column(title, right=True) for title in titles)]
    blocks.append(Table(columns, cells, by_side=True))
    if any(summary.kl for summary in summaries):
        blocks.append(Sentence([f"KL is a lower bound, in nats. {rows.KNOWN_DIVERGENCES}"], "dim"))
    return blocks + _list_caveats(summaries)


def build_details(views: Sequence[SummaryView]) -> list[Block]:
    """Return the examples of each side's faults and disagreements, and then the gates."""
    lists = []
    for view in views:
        lists += view.list_own_examples()
    blocks: list[Block] = [FileLists("Examples", lists)] if lists else []
    for view in views:
        blocks += view.list_gates(f"{view.summary.letter}: ", _EXAMPLES_OF_A_GATE)
    return blocks


def _list_caveats(summaries: Sequence[DiffSummary]) -> list[Block]:
    letters: dict[str, list[str]] = {}
    for summary in summaries:
        for caveat in rows.list_caveats(summary):
            letters.setdefault(caveat, []).append(summary.letter)
    return [Sentence([f"{', '.join(sides)}: {caveat}"], "warning") for caveat, sides in letters.items()]


def _list_gates(view: SummaryView) -> dict[str, str]:
    return {result.flag: "holds" if result.holds else "FAILS" for result in view.gates}


def _as_fraction(tally: Tally) -> str:
    return f"{len(tally.failed)}/{tally.total}" if tally.total else rows.NO_FIGURE


def _list_likeness(summary: DiffSummary) -> dict[str, str]:
    column = {"pairs": f"{summary.pairs:,}"}
    for part, tally in summary.agree.items():
        column[rows.AGREEMENT_LABELS[part].same] = f"{tally.passed}/{tally.total}" if tally.total else rows.NO_FIGURE
    if cosines := summary.cosines:
        column |= {"lowest cosine": f"{cosines.lowest:.4f}", "median cosine": f"{cosines.median:.4f}"}
    if (spread := summary.spread) and summary.kl is not None:
        figures = {"mean": summary.kl, "median": spread.median, "99th percentile": spread.p99, "maximum": spread.most}
        column |= {f"KL, {name}": phrases.nats(figure) for name, figure in figures.items()}
    if found := summary.divergence:
        column["positions"] = f"{found.positions:,}"
        if found.ranked:
            column["same top token"] = f"{found.same_top / found.ranked:.1%}"
    if (floor := summary.noise_floor) and floor.kl_lower_bound is not None:
        column["noise floor"] = phrases.nats(floor.kl_lower_bound)
    return column
