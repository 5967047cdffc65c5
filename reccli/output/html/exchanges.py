"""Builds the blocks of a page that show one exchange, for `show` and `diff`."""

from collections.abc import Iterable

from reccli.dialects.common import media
from reccli.model import Choice, Exchange, Json, Summary, mean_logprob, perplexity
from reccli.output import exchange_facts, labels
from reccli.output.blocks import Fields, Heading, Sentence, Title
from reccli.output.html import writer
from reccli.output.html.blocks import LogprobPlot, PageBlock, Passage, Section, ShadedText
from reccli.output.words import decimal
from reccli.plurals import counted
from reccli.wire import json_text


def exchange(shown: Exchange, title: str, offer: Iterable[tuple[str, list[str]]] = ()) -> str:
    """Return a whole exchange as a written section of a page. `offer` has titled texts to put before the prompt."""
    blocks: list[PageBlock] = [Title(title), Fields(exchange_facts.facts(shown))]
    for heading, paragraphs in offer:
        blocks += [Heading(heading), *(Passage(text, "call", folds=True) for text in paragraphs)]
    blocks += prompt_blocks(shown)
    for choice in shown.choices:
        blocks += choice_blocks(choice)
        if choice.tokens:
            blocks.append(LogprobPlot([choice.tokens]))
    blocks += outcome_blocks(shown)
    return writer.write([Section(blocks)])


def prompt_blocks(shown: Exchange) -> list[PageBlock]:
    blocks: list[PageBlock] = []
    for message in shown.prompt.messages:
        text = "\n".join(filter(None, map(labels.part, message.flattened())))
        blocks += [Heading(message.role), Passage(media.without_binary(text), folds=True)]
    return blocks


def choice_blocks(choice: Choice, parting: int | None = None) -> list[PageBlock]:
    blocks: list[PageBlock] = []
    for title, text in (("reasoning", choice.reasoning), ("commentary", choice.commentary)):
        if text:
            blocks += [Heading(title), Passage(text, "dim")]
    for tool in choice.provider_tools:
        blocks += [Heading(f"the provider ran {tool.name}"), Passage(_tool_data(tool.input), "call", folds=True)]
        if tool.output is not None:
            blocks.append(Passage(_tool_data(tool.output), "dim", folds=True))
    blocks.append(Heading("reply" if choice.text or not choice.refusal else "refusal"))
    answer = labels.answer(choice) or choice.refusal
    if answer or choice.tokens:
        blocks.append(ShadedText(media.without_data_urls(answer), choice.tokens, parting))
    blocks += [Passage(labels.part(call), "call") for call in choice.tool_calls]
    if choice.citations:
        blocks += [Heading("citations"), Passage("\n".join(labels.citations(choice)), "dim")]
    blocks.append(Sentence([" · ".join(_facts(choice))], "dim"))
    return blocks


def _tool_data(value: Json) -> str:
    return media.without_binary(labels.data(value))


def _facts(choice: Choice) -> list[str]:
    facts = list(choice.notes)
    if choice.finish_reason:
        facts.insert(0, f"finish: {choice.finish_reason}")
    if choice.tokens:
        facts += [counted(len(choice.tokens), "token"), f"mean logprob {decimal(mean_logprob(choice.tokens))}"]
        facts.append(f"self-perplexity {decimal(perplexity(choice.tokens), 2)}")
    return facts


def outcome_blocks(shown: Exchange) -> list[PageBlock]:
    """Return an exchange's warnings, and its summary or error if it has one."""
    blocks: list[PageBlock] = [Sentence([f"warning: {problem.message}"], "warning") for problem in shown.problems]
    if shown.summary:
        blocks += [Heading(shown.summary.kind), Passage(_summary(shown.summary))]
    if shown.error:
        blocks += [Heading("error"), Passage(str(shown.error), "warning")]
    return blocks


def _summary(summary: Summary) -> str:
    lines = [summary.headline, *map(media.without_binary, summary.details)]
    if summary.kind == "unknown":
        lines.append(json_text.readable(media.abridged(summary.value), indent=2))
    return "\n".join(lines)
