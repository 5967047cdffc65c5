"""Prints an exchange for `show`: its header, its conversation and its reply, or its tokens and chunks."""

from collections.abc import Sequence

from reccli.dialects.common import media
from reccli.meaning.gists import call_text
from reccli.model import Choice, Exchange, Message, ProviderTool, Summary, Token, ToolCall
from reccli.output import labels, logprobs
from reccli.output.exchange_facts import facts
from reccli.output.screen import Screen, Span, Spans
from reccli.plurals import counted
from reccli.recording.exchanges import LocatedExchange
from reccli.show.offer import list_sections
from reccli.wire import json_text

_SHORT_CHARACTERS = 400
_SHORT_LINES = 8
_SHORT_DETAILS = 12
_SHORT_BODY_LINES = 40
_WORTH_HIDING = 60  # characters
_SHOWN_AS_DATA = ("unknown", "websocket", "grpc")


def header(screen: Screen, exchange: Exchange, title: str) -> None:
    screen.heading(title)
    screen.fields(facts(exchange))


def offer(screen: Screen, located: LocatedExchange) -> None:
    """Print the tools that a request offered, and the schema or pattern that it asked for."""
    for title, paragraphs in list_sections(located):
        section(screen, title, "bold blue")
        for text in paragraphs:
            screen.paragraph([text], "  ", "    ")


def body(screen: Screen, exchange: Exchange, *, full: bool) -> None:
    role = None
    for each in exchange.prompt.messages:
        if each.role != role or role != "assistant":  # some APIs send one turn of the model's as several items
            section(screen, each.role, "bold blue")
        role = each.role
        message(screen, each, full=full)
    if exchange.prompt_tokens:
        screen.line()
        logprobs.overview(screen, exchange.prompt_tokens, " of the prompt")
    for each_choice in exchange.choices:
        choice(screen, each_choice, suffix(exchange, each_choice), full=full)
    outcome(screen, exchange, full=full)


def suffix(exchange: Exchange, shown: Choice) -> str:
    """Return the number to add to a choice's headings, or nothing if it is the only choice."""
    if len(exchange.choices) == 1:
        return ""
    return f" {shown.number}"


def message(screen: Screen, shown: Message, *, full: bool) -> None:
    for part in shown.flattened():
        if isinstance(part, ToolCall):
            call(screen, part, full=full)
        elif text := labels.part(part):
            screen.paragraph(shortened(text, labels.style(part), full=full))


def outcome(screen: Screen, exchange: Exchange, *, full: bool) -> None:
    """Print an exchange's summary or error, if it has one."""
    if exchange.summary:
        _summary(screen, exchange.summary, full=full)
    if exchange.error:
        section(screen, "error", "bold red")
        screen.paragraph([media.without_binary(str(exchange.error))])


def section(screen: Screen, title: str, style: str) -> None:
    screen.line()
    screen.line((title, style))


def choice(screen: Screen, shown: Choice, suffix: str, *, full: bool) -> None:
    if shown.reasoning.strip():
        section(screen, f"reasoning{suffix}", "bold magenta")
        screen.paragraph([(shown.reasoning.strip("\n"), "dim")])
    if shown.provider_tools:
        section(screen, f"run by the provider{suffix}", "bold cyan")
    for tool in shown.provider_tools:
        provider_tool(screen, tool, full=full)
    if shown.commentary:
        section(screen, f"commentary{suffix}", "bold magenta")
        screen.paragraph([shown.commentary.strip("\n")])
    if shown.refusal:
        section(screen, f"refusal{suffix}", "bold red")
        screen.paragraph(logprobs.shaded(shown.refusal, () if shown.text else shown.tokens))
    if shown.text or shown.tool_calls or shown.notes or not shown.refusal:
        section(screen, f"reply{suffix}", "bold green")
        _reply(screen, shown)
    if shown.citations:
        section(screen, f"citations{suffix}", "bold")
        _lines(screen, labels.citations(shown), _SHORT_DETAILS, "  ", full=full)
    if shown.tokens:
        screen.line()
        logprobs.overview(screen, shown.tokens, suffix)


def _reply(screen: Screen, shown: Choice) -> None:
    answer = labels.answer(shown)
    if answer.strip():
        screen.paragraph(_shaded(answer, shown.tokens))
    elif not shown.tool_calls and not shown.refusal:
        screen.paragraph([("(no text)", "dim")])
    for each in shown.tool_calls:
        call(screen, each, full=True)
    for note in shown.notes:
        screen.paragraph([(f"({note})", "dim")])


def _shaded(text: str, tokens: Sequence[Token]) -> Spans:
    return logprobs.shaded(media.without_data_urls(text.rstrip("\n")), tokens)


def call(screen: Screen, shown: ToolCall, *, full: bool) -> None:
    arguments = call_text(shown).removeprefix(shown.name)
    screen.paragraph([(shown.name, "cyan"), *shortened(arguments, full=full)], ("  → ", "cyan"))


def provider_tool(screen: Screen, tool: ProviderTool, *, full: bool) -> None:
    call(screen, ToolCall(None, tool.name, tool.input), full=full)
    if tool.output is not None:
        screen.paragraph(shortened(labels.data(tool.output), "dim", full=full), ("  ← ", "cyan"))


def shortened(text: str, style: str = "", *, full: bool) -> Spans:
    text = media.without_binary(text).strip("\n")
    start = "\n".join(text[:_SHORT_CHARACTERS].split("\n")[:_SHORT_LINES])
    if full or len(text) - len(start) < _WORTH_HIDING:
        return [(text, style)]
    return [(start.rstrip(), style), _more(len(text) - len(start), "more character", " ")]


def _more(count: int, noun: str, lead: str = "") -> Span:
    return f"{lead}… {counted(count, noun)} (--full)", "dim"


def _summary(screen: Screen, summary: Summary, *, full: bool) -> None:
    section(screen, summary.kind, "bold green")
    screen.paragraph([summary.headline])
    if summary.details or summary.kind not in _SHOWN_AS_DATA:
        _lines(screen, summary.details, _SHORT_DETAILS, "    ", full=full)
    elif isinstance(summary.value, str):
        if not media.is_binary(summary.value):
            _lines(screen, summary.value.strip().split("\n"), _SHORT_BODY_LINES, "    ", full=full)
    elif summary.value not in (None, []):
        lines = json_text.readable(summary.value, indent=2).split("\n")
        _lines(screen, lines, _SHORT_BODY_LINES, "    ", full=full)


def _lines(screen: Screen, lines: Sequence[str], most: int, indent: str, *, full: bool) -> None:
    if full:
        most = len(lines)
    for line in lines[:most]:
        screen.paragraph(shortened(line, full=full), indent, indent + "  ")
    if len(lines) > most:
        screen.paragraph([_more(len(lines) - most, "more line")], indent)


def show(screen: Screen, located: LocatedExchange, title: str, *, full: bool, tokens: bool, chunks: bool) -> None:
    exchange = located.exchange
    header(screen, exchange, title)
    if not tokens and not chunks:
        if full:
            offer(screen, located)
        body(screen, exchange, full=full)
        return
    if chunks and (exchange.choices or exchange.streamed):
        from reccli.show import chunks_view

        screen.line()
        chunks_view.table(screen, located, full=full)
    if tokens:
        _tokens(screen, exchange, full=full)
    outcome(screen, exchange, full=full)


def _tokens(screen: Screen, exchange: Exchange, *, full: bool) -> None:
    if exchange.prompt_tokens:
        screen.line()
        logprobs.table(screen, exchange.prompt_tokens, " of the prompt", full=full)
    for choice in exchange.choices:
        screen.line()
        if choice.tokens:
            logprobs.table(screen, choice.tokens, suffix(exchange, choice), full=full)
        else:
            screen.paragraph([("No logprobs were recorded. Ask for them in the request and record again.", "dim")])
