"""Prints the review on a terminal. The changes and the divergence are blocks, and the rest is shown only here."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from reccli.diff.review import change_blocks, extras, phrases
from reccli.diff.review.arrangement import Review, SharedChange
from reccli.diff.review.change_kinds import Concern
from reccli.meaning import divergence, gists, noise
from reccli.meaning.compare import Comparison
from reccli.meaning.differences import Difference
from reccli.meaning.operands import DiffOperand
from reccli.meaning.tokens import TokenComparison
from reccli.output import terminal
from reccli.output.blocks import Changes, plain_text
from reccli.output.screen import Column, Screen, Spans
from reccli.output.words import decimal, percent, quoted
from reccli.plurals import counted

_MOST_CHANGES = 100
_MOST_NAMES = 8


def verdict(screen: Screen, counts: Counter[str], set_aside: Counter[str], left_out: Counter[str]) -> None:
    """Print the closing line: that a single pair is the same, or the tally of many pairs."""
    if left_out:
        note = f"Not compared, as the two sides differ in streaming or in API: {_names(left_out)}"
        screen.paragraph([(note, "dim")], "")
    if counts == {"identical": 1}:
        screen.line(("same", "bold"))
    elif counts == {"noise": 1}:
        screen.paragraph([("same", "bold"), f": they differ only in {_names(set_aside)} (--raw shows it)"], "")
    elif counts == {"ignored": 1}:
        screen.paragraph([("same", "bold"), f": they differ only in {_names(set_aside)}"], "")
    else:
        if kinds := Counter({kind: count for kind, count in set_aside.items() if kind != noise.IGNORED}):
            screen.paragraph([(f"Set aside as noise: {_names(kinds)}", "dim")], "")
        screen.paragraph([(phrases.tally(counts), "bold")], "")


def _names(counts: Counter[str]) -> str:
    names = [name for name, _ in counts.most_common(_MOST_NAMES)]
    if len(counts) > _MOST_NAMES:
        names.append(f"and {len(counts) - _MOST_NAMES} more")
    return ", ".join(names)


def comparison(
    screen: Screen, shown: Comparison, *, full: bool, notes: Sequence[str] = (), logprobs: bool = True
) -> None:
    if not (shown.a and shown.b):
        _unpaired(screen, shown)
        return
    screen.line(("- A ", "red"), (phrases.name(shown.a), "bold"))
    screen.line(("+ B ", "green"), (phrases.name(shown.b), "bold"))
    if shown.b.exchange.test_id and shown.a.exchange.test_id == shown.b.exchange.test_id:
        screen.paragraph([(shown.b.exchange.test_id, "dim")], "    ")
    listed = phrases.listed(shown)
    terminal.write(screen, [_choose_changes(shown, listed, notes, full=full)])
    if not logprobs:
        return
    if shown.tokens and (shown.tokens.forks or len(listed) < len(shown.changes)):
        _logprobs(screen, shown, shown.tokens)
    _divergence(screen, shown)


def _unpaired(screen: Screen, shown: Comparison) -> None:
    side = phrases.newest_side(shown)
    screen.line((f"{shown.status} ", "bold green" if shown.b else "bold red"), (phrases.name(side), "bold"))
    for line in filter(None, [side.exchange.test_id, gists.gist(side.exchange)]):
        screen.paragraph([(line, "dim")])
    terminal.write(screen, [Changes(change_blocks.describe_changes(shown.changes, shown), full=True)])


def _choose_changes(shown: Comparison, listed: list[Difference], notes: Sequence[str], *, full: bool) -> Changes:
    if full:
        return Changes(change_blocks.describe_changes(listed, shown), notes, full=True)
    shortlist, minor = phrases.shortlist(listed)
    counts = [f"{count:,} more in {topic}" for topic, count in minor.items()]
    if len(shortlist) > _MOST_CHANGES:
        counts.insert(0, counted(len(shortlist) - _MOST_CHANGES, "more change"))
    omitted = f"{', '.join(counts)} (--full)" if counts else ""
    return Changes(change_blocks.describe_changes(shortlist[:_MOST_CHANGES], shown), notes, omitted)


def _logprobs(screen: Screen, shown: Comparison, tokens: TokenComparison) -> None:
    screen.line()
    screen.line(("logprobs", "bold"))
    for sentence in phrases.parting(shown, tokens):
        screen.paragraph([sentence])
    if shown.prompts_differ:
        return
    rows: list[Spans] = []
    for index, label in enumerate((("- A", "red"), ("+ B", "green"))):
        rows.append([label, *_fork(shown.sides[index], tokens, index), decimal(tokens.perplexities[index], 2)])
    columns = [Column(""), Column("chose", least=12), Column("prob", right=True), Column("the other's token", least=20)]
    screen.line()
    screen.table([*columns, Column("self-perplexity", right=True)], rows, "  ")
    screen.paragraph([("Self-perplexity is a model's confidence in its own text, not its quality.", "dim")])


def _divergence(screen: Screen, shown: Comparison) -> None:
    found = divergence.pooled(shown.positions)
    if found is None or not (found.kl_lower_bound or found.rms_change):
        return
    screen.line()
    terminal.write(screen, change_blocks.describe_divergence(found))


def positions(screen: Screen, shown: Comparison) -> None:
    screen.line()
    if not shown.positions:
        screen.paragraph([("No position has logprobs and the same context on both sides.", "dim")], "")
        return
    rows: list[Spans] = []
    for number, each in enumerate(shown.positions, 1):
        change = "" if each.change is None else f"{each.change:+.1%}"
        top = ("differs", "yellow") if each.same_top is False else ""
        a, b = [quoted(each.a.text), percent(each.a.logprob)], [quoted(each.b.text), percent(each.b.logprob)]
        rows.append([str(number), *a, *b, change, "" if each.kl is None else phrases.nats(each.kl), top])
    columns = [Column("#", right=True), Column("A", least=12), Column("prob", right=True), Column("B", least=12)]
    columns += [Column("prob", right=True), Column("change", right=True), Column("KL", right=True), Column("top")]
    screen.table(columns, rows, "  ")


def review(screen: Screen, found: Review, *, full: bool, tokens: bool) -> None:
    for number, part in enumerate(found.parts):
        if number:
            screen.line()
        if part.concern is not None:
            screen.heading(part.heading)
        _shared(screen, part.shared)
        for position, entry in enumerate(part.rest):
            if position or part.concern is not None:
                screen.line()
            comparison(screen, entry.comparison, full=full, notes=phrases.notes(entry), logprobs=entry.has_logprobs)
            if tokens:
                positions(screen, entry.comparison)
    if found.summed_up:
        if found.parts:
            screen.line()
        screen.heading(Concern.EXTRAS.heading)
        screen.line()
        for sentence in extras.summarise(found.summed_up):
            text = "".join(map(plain_text, sentence.parts))
            screen.paragraph([(text, "dim" if sentence.tone == "dim" else "")], "", "  ")


def _shared(screen: Screen, shared: Sequence[SharedChange]) -> None:
    for places, group in groupby(shared, lambda each: phrases.places(each.pairs)):
        changes = list(map(change_blocks.describe_shared_change, group))
        terminal.write(screen, [Changes(changes)])
        screen.paragraph([(places, "dim")], ("  in ", "dim"))


def _fork(side: DiffOperand, tokens: TokenComparison, index: int) -> list[str]:
    if not tokens.forks:
        return ["", "", ""]
    fork, other = tokens.forks[index], tokens.forks[1 - index]
    count = 1
    if tokens.tokenizers_differ:
        count = 4
    following = side.exchange.choices[0].tokens[tokens.shared : tokens.shared + count]
    chosen = " ".join(quoted(token.text) for token in following)
    return [chosen, percent(fork.logprob), phrases.others_chance(fork, other)]
