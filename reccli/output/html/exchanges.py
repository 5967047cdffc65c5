"""Builds the parts of a page that show one exchange."""

from reccli.dialects.common import media
from reccli.model import Choice, Exchange, Summary, mean_logprob, perplexity
from reccli.output import exchange_facts, labels
from reccli.output.html import parts
from reccli.output.html.parts import tag
from reccli.output.words import decimal
from reccli.plurals import counted
from reccli.wire import json_text

_FOLD_AFTER = 600


def exchange(shown: Exchange, title: str) -> str:
    body = [tag("h1", title), parts.definitions(exchange_facts.facts(shown)), conversation(shown)]
    for choice in shown.choices:
        body.append(choice_block(choice))
        if choice.tokens:
            body += [parts.legend(), parts.plot([choice.tokens])]
    return f"<section>{''.join(body)}{outcome(shown)}</section>\n"


def conversation(shown: Exchange) -> str:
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


def choice_block(choice: Choice, parting: int | None = None) -> str:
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


def outcome(shown: Exchange) -> str:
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
