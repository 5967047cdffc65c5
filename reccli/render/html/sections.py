"""Builds the section of a page for one exchange, or for several side by side."""

from collections.abc import Sequence

from reccli.dialects.common import media
from reccli.meaning import divergence, word_changes
from reccli.meaning.compare import Comparison
from reccli.meaning.differences import Difference
from reccli.meaning.operands import DiffOperand
from reccli.meaning.tokens import TokenComparison
from reccli.model import Choice, Exchange, Summary, Token, mean_logprob, perplexity
from reccli.ops.diff import topics
from reccli.plurals import counted
from reccli.render import exchange as exchange_view
from reccli.render import labels
from reccli.render.diff import figures, phrases
from reccli.render.html import parts
from reccli.render.html.parts import escape, tag
from reccli.render.words import decimal, percent, quoted
from reccli.wire import json_text

_FOLD_AFTER = 600


def exchange(shown: Exchange, title: str) -> str:
    body = [tag("h1", title), parts.definitions(exchange_view.facts(shown)), _conversation(shown)]
    for choice in shown.choices:
        body.append(_choice(choice))
        if choice.tokens:
            body += [parts.legend(), parts.plot([choice.tokens])]
    return f"<section>{''.join(body)}{_outcome(shown)}</section>\n"


def _conversation(shown: Exchange) -> str:
    blocks = []
    for message in shown.prompt.messages:
        text = "\n".join(filter(None, map(labels.part, message.flattened())))
        blocks += [tag("h3", message.role), _folded(text, "text")]
    return "".join(blocks)


def _folded(text: str, css_class: str) -> str:
    text = media.without_binary(text)
    block = tag("div", text, css_class)
    if len(text) <= _FOLD_AFTER:
        return block
    return f"<details>{tag('summary', text[:120] + ' …')}{block}</details>"


def _choice(choice: Choice, parting: int | None = None) -> str:
    blocks = []
    for title, text in (("reasoning", choice.reasoning), ("commentary", choice.commentary)):
        if text:
            blocks += [tag("h3", title), tag("div", text, "text dim")]
    for tool in choice.provider_tools:
        blocks += [tag("h3", f"the provider ran {tool.name}"), _folded(labels.data(tool.input), "text call")]
        if tool.output is not None:
            blocks.append(_folded(labels.data(tool.output), "text dim"))
    blocks.append(tag("h3", "reply" if choice.text or not choice.refusal else "refusal"))
    if (answer := labels.answer(choice) or choice.refusal) or choice.tokens:
        blocks.append(parts.shaded(media.without_data_urls(answer), choice.tokens, parting))
    blocks += [tag("div", labels.part(call), "text call") for call in choice.tool_calls]
    if choice.citations:
        blocks += [tag("h3", "citations"), tag("div", "\n".join(labels.citations(choice)), "text dim")]
    return "".join(blocks) + tag("p", " · ".join(_facts(choice)), "dim")


def _facts(choice: Choice) -> list[str]:
    facts = list(choice.notes)
    if choice.finish_reason:
        facts.insert(0, f"finish: {choice.finish_reason}")
    if choice.tokens:
        facts += [counted(len(choice.tokens), "token"), f"mean logprob {decimal(mean_logprob(choice.tokens))}"]
        facts.append(f"self-perplexity {decimal(perplexity(choice.tokens), 2)}")
    return facts


def _outcome(shown: Exchange) -> str:
    blocks = [tag("p", f"warning: {problem.message}", "warning") for problem in shown.problems]
    if shown.summary:
        blocks += [tag("h3", shown.summary.kind), tag("div", _summary(shown.summary), "text")]
    if shown.error:
        blocks += [tag("h3", "error"), tag("div", str(shown.error), "text warning")]
    return "".join(blocks)


def _summary(summary: Summary) -> str:
    lines = [summary.headline, *map(media.without_binary, summary.details)]
    if summary.kind == "unknown":
        lines.append(json_text.readable(media.abridged(summary.value), indent=2))
    return "\n".join(lines)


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
    body = [tag("h1", title), _conversation(sides[0].exchange), f'<div class="columns">{columns}</div>']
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
        blocks.append(_choice(choice, parting))
        parting = None  # only the first choices are compared token by token
    return f"<div><header>{title}{name}</header><div>{''.join(blocks)}{_outcome(shown)}</div></div>"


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
    if topics.is_text(change):
        stretches = word_changes.stretches(change.a, change.b)
        return "".join(escape(each.common) + _marked(each.removed, each.added) for each in stretches)
    old, new = phrases.value(change.a), phrases.value(change.b)
    if change.only == "a":
        return _marked(old, "")
    if change.only == "b":
        return _marked("", new)
    return _marked(old, new) + escape(phrases.elsewhere(change))


def _marked(removed: str, added: str) -> str:
    return (removed and tag("del", removed)) + (added and tag("ins", added))
