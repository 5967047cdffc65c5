"""Builds the section of a page for several exchanges side by side."""

from collections.abc import Sequence

from reccli.diff.review import change_kinds, phrases
from reccli.diff.summary import figures
from reccli.meaning import divergence, word_changes
from reccli.meaning.compare import Comparison
from reccli.meaning.differences import Difference
from reccli.meaning.operands import DiffOperand
from reccli.meaning.tokens import TokenComparison
from reccli.model import Exchange, Token
from reccli.output import change_text
from reccli.output.html import parts
from reccli.output.html.exchanges import choice_block, conversation, outcome
from reccli.output.html.parts import escape, tag
from reccli.output.words import percent, quoted
from reccli.plurals import counted


def pair(comparison: Comparison) -> str:
    if len(comparison.sides) == 1:
        return side_by_side(comparison.sides, [])
    return side_by_side(comparison.sides, [comparison])


def side_by_side(sides: Sequence[DiffOperand], comparisons: Sequence[Comparison]) -> str:
    """Return a section with a column for each side. Each of the `comparisons` is of the first side with a later one."""
    forks = list(map(_parting_position, comparisons))
    first_fork = min((fork for fork in forks if fork is not None), default=None)
    columns = "".join(map(_column, range(len(sides)), sides, [first_fork, *forks]))
    title = " against ".join(dict.fromkeys(side.exchange.model or phrases.name(side) for side in sides))
    if not comparisons:
        title += ": no partner"
    body = [tag("h1", title), conversation(sides[0].exchange), f'<div class="columns">{columns}</div>']
    series = [_first_tokens(side.exchange) for side in sides]
    if any(series):
        body += [parts.legend(), parts.plot(series, first_fork)]
    if len(comparisons) == 1:
        body.append(_differences(comparisons[0]))
    return f"<section>{''.join(body)}</section>\n"


def _parting_position(comparison: Comparison) -> int | None:
    if comparison.tokens and comparison.tokens.forks:
        return comparison.tokens.shared
    return None


def _first_tokens(shown: Exchange) -> Sequence[Token]:
    if shown.choices:
        return shown.choices[0].tokens
    return ()


def _column(index: int, side: DiffOperand, parting: int | None) -> str:
    shown = side.exchange
    title = tag("h2", f"{chr(ord('A') + index % 26)} · {shown.model or shown.kind}", f"s{index % 4}")
    name = tag("p", phrases.name(side), "dim")
    blocks = []
    for choice in shown.choices:
        blocks.append(choice_block(choice, parting))
        parting = None  # only the first choices are compared token by token
    return f"<div><header>{title}{name}</header><div>{''.join(blocks)}{outcome(shown)}</div></div>"


def _differences(comparison: Comparison) -> str:
    blocks = []
    if comparison.tokens:
        sentences = phrases.parting(comparison, comparison.tokens)
        if not comparison.prompts_differ:
            sentences += _forks(comparison.tokens)
        blocks += [tag("h3", "where they part"), tag("div", "\n".join(sentences), "text")]
    if found := divergence.pooled(comparison.positions):
        blocks.append(tag("h3", f"{counted(found.positions, 'position')} with the same context"))
        blocks.append(parts.definitions(figures.divergence(found)))
    rows = ""
    for change in phrases.listed(comparison):
        rows += f"<tr>{tag('th', phrases.title(change, comparison))}<td>{_change(change)}</td></tr>"
    if rows:
        blocks += [tag("h3", "differences"), f"<table>{rows}</table>"]
    if comparison.same:
        blocks.append(tag("p", "The same in meaning."))
    return "".join(blocks)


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


def _change(change: Difference) -> str:
    if measures := phrases.measures(change):
        return escape(measures)
    if change_kinds.is_text(change):
        stretches = word_changes.stretches(change.a, change.b)
        return "".join(escape(each.common) + _marked(each.removed, each.added) for each in stretches)
    old, new = change_text.format_value(change.a), change_text.format_value(change.b)
    if change.only == "a":
        return _marked(old, "")
    if change.only == "b":
        return _marked("", new)
    return _marked(old, new) + escape(phrases.elsewhere(change))


def _marked(removed: str, added: str) -> str:
    return (removed and tag("del", removed)) + (added and tag("ins", added))
