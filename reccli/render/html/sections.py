"""The section of a page for one exchange, or for several side by side."""

from collections.abc import Sequence

from reccli.dialects import prompts
from reccli.model import Choice, Exchange, mean_logprob, perplexity
from reccli.ops.diff import texts
from reccli.ops.diff.compare import Comparison, DiffOperand
from reccli.ops.diff.values import Difference
from reccli.ops.listing import call_text
from reccli.plurals import counted
from reccli.render import exchange as exchange_view
from reccli.render.diff import phrases
from reccli.render.html import parts
from reccli.render.html.parts import escape, tag
from reccli.render.words import decimal, percent, quoted
from reccli.wire import json_text

_FOLD_AFTER = 600


def exchange(shown: Exchange, title: str) -> str:
    facts = "".join(tag("dt", name) + tag("dd", value) for name, value in exchange_view.facts(shown) if value)
    body = [tag("h1", title), f"<dl>{facts}</dl>", _conversation(shown)]
    for choice in shown.choices:
        body.append(_choice(choice))
        body += [parts.legend(), parts.plot([choice.tokens])] if choice.tokens else []
    return f"<section>{''.join(body)}{_outcome(shown)}</section>\n"


def _conversation(shown: Exchange) -> str:
    blocks = []
    for message in prompts.conversation(shown.request):
        text = "\n".join(filter(None, [message.text, *(f"→ {call_text(call)}" for call in message.tool_calls)]))
        block = tag("div", text, "text")
        folded = f"<details>{tag('summary', text[:120] + ' …')}{block}</details>"
        blocks += [tag("h3", message.role), folded if len(text) > _FOLD_AFTER else block]
    return "".join(blocks)


def _choice(choice: Choice, parting: int | None = None) -> str:
    blocks = [tag("h3", "reasoning") + tag("div", choice.reasoning, "text dim")] if choice.reasoning else []
    blocks.append(tag("h3", "reply" if choice.text or not choice.refusal else "refusal"))
    if choice.text or choice.refusal or choice.tokens:
        blocks.append(parts.shaded(prompts.without_data_urls(choice.text or choice.refusal), choice.tokens, parting))
    blocks += [tag("div", f"→ {call_text(call)}", "text call") for call in choice.tool_calls]
    facts = [f"finish: {choice.finish_reason}"] * bool(choice.finish_reason) + list(choice.notes)
    if choice.tokens:
        facts += [counted(len(choice.tokens), "token"), f"mean logprob {decimal(mean_logprob(choice.tokens))}"]
        facts.append(f"perplexity {decimal(perplexity(choice.tokens), 2)}")
    return "".join(blocks) + tag("p", " · ".join(facts), "dim")


def _outcome(shown: Exchange) -> str:
    blocks = [tag("p", f"warning: {problem.message}", "warning") for problem in shown.problems]
    if summary := shown.summary:
        lines = summary.details or ([json_text.readable(summary.value, indent=2)] if summary.kind == "unknown" else [])
        blocks += [
            tag("h3", summary.kind),
            tag("div", prompts.without_base64("\n".join([summary.headline, *lines])), "text"),
        ]
    if shown.error:
        blocks += [tag("h3", "error"), tag("div", str(shown.error), "text warning")]
    return "".join(blocks)


def side_by_side(sides: Sequence[DiffOperand], comparisons: Sequence[Comparison]) -> str:
    """Each comparison is of the first side with a later one."""
    forks = [each.tokens.shared if each.tokens and each.tokens.forks else None for each in comparisons]
    first_fork = min((fork for fork in forks if fork is not None), default=None)
    columns = []
    for index, (side, parting) in enumerate(zip(sides, [first_fork, *forks], strict=True)):
        shown = side.exchange
        heading = tag("h2", f"{chr(ord('A') + index % 26)} · {shown.model or shown.kind}", f"s{index % 4}")
        replies = "".join(_choice(choice, None if i else parting) for i, choice in enumerate(shown.choices))
        columns.append(f"<div>{heading}{tag('p', phrases.name(side), 'dim')}{replies}{_outcome(shown)}</div>")
    title = " against ".join(dict.fromkeys(side.exchange.model or phrases.name(side) for side in sides))
    body = [tag("h1", title if comparisons else f"{title}: no partner"), _conversation(sides[0].exchange)]
    body.append(f'<div class="columns">{"".join(columns)}</div>')
    series = [side.exchange.choices[0].tokens if side.exchange.choices else () for side in sides]
    if any(series):
        body += [parts.legend(), parts.plot(series, first_fork)]
    if len(comparisons) == 1:
        body.append(_differences(comparisons[0]))
    return f"<section>{''.join(body)}</section>\n"


def _differences(comparison: Comparison) -> str:
    blocks = []
    if tokens := comparison.tokens:
        sentences = [*phrases.parting(comparison, tokens), phrases.gaps(tokens) or ""]
        for letter, fork, other in zip("AB", tokens.forks or (), reversed(tokens.forks or ()), strict=False):
            rival = phrases.others_chance(fork, other)
            sentences.append(
                f"{letter} chose {quoted(fork.token)} {percent(fork.logprob)}"
                + (f"; it gave {rival}." if rival else ".")
            )
        blocks += [tag("h3", "where they part"), tag("div", "\n".join(filter(None, sentences)), "text")]
    rows = [
        f"<tr>{tag('th', phrases.title(change, comparison))}<td>{_change(change)}</td></tr>"
        for change in comparison.changes
        if not phrases.is_logprob_gap(change)
    ]
    blocks.append(tag("h3", "differences") + f"<table>{''.join(rows)}</table>" if rows else "")
    return "".join(blocks) + (tag("p", "The same in meaning.") if comparison.same else "")


def _change(change: Difference) -> str:
    def marked(removed: str, added: str) -> str:
        return (tag("del", removed) if removed else "") + (tag("ins", added) if added else "")

    if change.measures:
        return escape(phrases.measures(change))
    if phrases.is_text(change):
        return "".join(escape(common) + marked(*rest) for common, *rest in texts.stretches(change.a, change.b))
    return marked(
        "" if change.only == "b" else phrases.value(change.a), "" if change.only == "a" else phrases.value(change.b)
    )
