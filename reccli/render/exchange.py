"""`show`: the header, the conversation and the reply."""

from reccli.dialects import prompts
from reccli.model import Choice, Exchange, Summary, Timings, ToolCall
from reccli.ops.listing import call_text
from reccli.plurals import counted
from reccli.render import logprobs, words
from reccli.render.screen import Screen, Span, Spans
from reccli.wire import json_text

_SHORT_CHARACTERS = 400
_SHORT_LINES = 8
_SHORT_DETAILS = 12
_SHORT_BODY_LINES = 40


def header(screen: Screen, exchange: Exchange, title: str) -> None:
    screen.heading(title)
    screen.fields(facts(exchange))


def facts(exchange: Exchange) -> list[tuple[str, str | None]]:
    model, requested = exchange.model, exchange.requested_model
    if model and requested and requested not in model and model not in requested:
        model = f"{model} (asked for {requested})"
    reasons = ", ".join(str(choice.finish_reason or "–") for choice in exchange.choices)
    has_reason = any(choice.finish_reason for choice in exchange.choices)
    counts = zip(exchange.usage or (), ("in", "out"), strict=False)
    delivery = counted(exchange.chunks, "chunk") if exchange.chunks is not None else "not streamed"
    is_delivered = exchange.choices or exchange.streamed
    return [
        ("model", model),
        ("endpoint", _joined(" ", exchange.method, words.endpoint(exchange)) if exchange.url else None),
        ("test", exchange.test_id),
        ("format", _joined(" · ", exchange.container, exchange.dialect, delivery if is_delivered else None)),
        ("usage", _joined(" · ", *(f"{count:,} {way}" for count, way in counts if count is not None))),
        ("speed", exchange.timings and _speed(exchange.timings)),
        ("finish", reasons if has_reason else None),
    ]


def _joined(separator: str, *parts: str | None) -> str:
    return separator.join(filter(None, parts))


def _speed(timings: Timings) -> str:
    prompt, output, cached, progress = timings
    return _joined(
        " · ",
        f"prompt {prompt:,.1f} tokens/s" if prompt else None,
        f"output {output:,.1f} tokens/s" if output else None,
        counted(cached, "cached token") if cached is not None else None,
        f"{progress[0]:,}/{progress[1]:,} processed" if progress else None,
    )


def body(screen: Screen, exchange: Exchange, *, full: bool) -> None:
    for message in prompts.conversation(exchange.request):
        _section(screen, message.role, "bold blue")
        if message.text:
            screen.paragraph(_shortened(message.text, full=full))
        _calls(screen, message.tool_calls, full=full)
    for choice in exchange.choices:
        _choice(screen, choice, f" {choice.number}" if len(exchange.choices) > 1 else "")
    outcome(screen, exchange, full=full)


def outcome(screen: Screen, exchange: Exchange, *, full: bool) -> None:
    """Whatever the exchange gave that is not a reply."""
    if exchange.summary:
        _summary(screen, exchange.summary, full=full)
    if exchange.error:
        _section(screen, "error", "bold red")
        screen.paragraph([prompts.without_base64(str(exchange.error))])


def _section(screen: Screen, title: str, style: str) -> None:
    screen.line()
    screen.line((title, style))


def _choice(screen: Screen, choice: Choice, suffix: str) -> None:
    if choice.reasoning.strip():
        _section(screen, f"reasoning{suffix}", "bold magenta")
        screen.paragraph([(choice.reasoning.strip("\n"), "dim")])
    if choice.refusal:
        _section(screen, f"refusal{suffix}", "bold red")
        screen.paragraph(logprobs.shaded(choice.refusal, () if choice.text else choice.tokens))
    if choice.text or choice.tool_calls or choice.notes or not choice.refusal:
        _section(screen, f"reply{suffix}", "bold green")
    if choice.text.strip():
        screen.paragraph(logprobs.shaded(prompts.without_data_urls(choice.text.rstrip("\n")), choice.tokens))
    elif not choice.tool_calls and not choice.refusal:
        screen.paragraph([("(no text)", "dim")])
    _calls(screen, choice.tool_calls, full=True)
    for note in choice.notes:
        screen.paragraph([(f"({note})", "dim")])
    if choice.tokens:
        screen.line()
        logprobs.overview(screen, choice.tokens, suffix)


def _calls(screen: Screen, calls: tuple[ToolCall, ...], *, full: bool) -> None:
    for call in calls:
        arguments = prompts.without_base64(call_text(call).removeprefix(call.name))
        screen.paragraph([(call.name, "cyan"), *_shortened(arguments, full=full)], ("  → ", "cyan"))


def _shortened(text: str, *, full: bool) -> Spans:
    text = text.strip("\n")
    start = "\n".join(text[:_SHORT_CHARACTERS].split("\n")[:_SHORT_LINES])
    if full or len(text) - len(start) < 60:
        return [text]
    return [start.rstrip(), _more(len(text) - len(start), "more character", " ")]


def _more(count: int, noun: str, lead: str = "") -> Span:
    return f"{lead}… {counted(count, noun)} (--full)", "dim"


def _summary(screen: Screen, summary: Summary, *, full: bool) -> None:
    _section(screen, summary.kind, "bold green")
    screen.paragraph([summary.headline])
    lines, most = summary.details, _SHORT_DETAILS
    if not lines and summary.kind in ("unknown", "websocket", "grpc") and summary.value not in (None, []):
        is_text = isinstance(summary.value, str)
        text = summary.value if is_text else json_text.readable(summary.value, indent=2)
        is_binary = is_text and ("\0" in text or words.safe(text[:4096]).count("\\udc") > 8)
        lines, most = () if is_binary else tuple(text.strip().split("\n")), _SHORT_BODY_LINES
    for line in lines if full else lines[:most]:
        screen.paragraph(_shortened(prompts.without_base64(line), full=full), "    ", "      ")
    if not full and len(lines) > most:
        screen.paragraph([_more(len(lines) - most, "more line")], "    ")
