"""Builds the sections of a page: the parts of a review, and exchanges side by side."""

from collections.abc import Iterator, Sequence
from itertools import chain, starmap

from reccli.diff.review import change_blocks, extras, phrases
from reccli.diff.review.arrangement import Entry, Review
from reccli.diff.review.change_kinds import Concern, concern
from reccli.meaning import divergence
from reccli.meaning.compare import Comparison
from reccli.meaning.operands import DiffOperand
from reccli.meaning.tokens import TokenComparison
from reccli.model import Exchange, Token
from reccli.output.blocks import Changes, Heading, Sentence, Title
from reccli.output.html import exchanges
from reccli.output.html.blocks import Folded, LogprobPlot, PageBlock, Panel, Passage, Section, SideBySide
from reccli.output.words import percent, quoted


def review(found: Review, whole: Sequence[Entry]) -> Iterator[Section]:
    """Yield a section for each part of a review, and then one in which each `whole` pair can be opened."""
    for part in found.parts:
        yield Section([Title(part.heading.capitalize()), *chain(*change_blocks.describe_part(part))])
    if found.summed_up:
        yield Section([Title(Concern.EXTRAS.heading.capitalize()), *extras.summarise(found.summed_up)])
    yield Section([Title("Each pair, side by side"), *starmap(_folded, enumerate(whole))])


def _folded(number: int, entry: Entry) -> Folded:
    shown = entry.comparison
    return Folded(phrases.name(phrases.newest_side(shown)), phrases.brief(shown), [pair(shown)], f"pair-{number}")


def pair(comparison: Comparison) -> Section:
    if len(comparison.sides) == 1:
        return side_by_side(comparison.sides, [])
    return side_by_side(comparison.sides, [comparison])


def side_by_side(sides: Sequence[DiffOperand], comparisons: Sequence[Comparison]) -> Section:
    """Return a section with a column for each side. Each of the `comparisons` is of the first side with a later one."""
    forks = list(map(_parting_position, comparisons))
    first_fork = min((fork for fork in forks if fork is not None), default=None)
    panels = list(map(_panel, sides, [first_fork, *forks]))
    names = [side.exchange.model or phrases.name(side) for side in sides]
    title = " against ".join(dict.fromkeys(names))
    if not comparisons:
        title += ": no partner"
    blocks = [Title(title), *exchanges.prompt_blocks(sides[0].exchange), SideBySide(panels)]
    series = [_first_tokens(side.exchange) for side in sides]
    if any(series):
        blocks.append(LogprobPlot(series, first_fork))
    if len(comparisons) == 1:
        blocks += _differences(comparisons[0])
    return Section(blocks)


def _parting_position(comparison: Comparison) -> int | None:
    if comparison.tokens and comparison.tokens.forks:
        return comparison.tokens.shared
    return None


def _first_tokens(shown: Exchange) -> Sequence[Token]:
    if shown.choices:
        return shown.choices[0].tokens
    return ()


def _panel(side: DiffOperand, parting: int | None) -> Panel:
    shown = side.exchange
    blocks = []
    for choice in shown.choices:
        blocks += exchanges.choice_blocks(choice, parting)
        parting = None  # only the first choices are compared token by token
    return Panel(shown.model or shown.kind, phrases.name(side), blocks + exchanges.outcome_blocks(shown))


def _differences(comparison: Comparison) -> list[PageBlock]:
    blocks: list[PageBlock] = []
    if comparison.tokens:
        sentences = phrases.parting(comparison, comparison.tokens)
        if not comparison.prompts_differ:
            sentences += _forks(comparison.tokens)
        blocks += [Heading("where they part"), Passage("\n".join(sentences))]
    if found := divergence.pooled(comparison.positions):
        blocks += change_blocks.describe_divergence(found)
    if listed := sorted(phrases.listed(comparison), key=lambda change: concern(change, comparison)):
        blocks += [Heading("differences"), Changes(change_blocks.describe_changes(listed, comparison))]
    if comparison.same:
        blocks.append(Sentence(["The same in meaning."]))
    return blocks


def _forks(tokens: TokenComparison) -> list[str]:
    if not tokens.forks:
        return []
    sentences = []
    for letter, fork, other in zip("AB", tokens.forks, reversed(tokens.forks), strict=True):
        sentence = f"{letter} chose {quoted(fork.token)} {percent(fork.logprob)}"
        if rival := phrases.others_chance(fork, other):
            sentence += f"; it gave {rival}"
        sentences.append(sentence + ".")
    return sentences
